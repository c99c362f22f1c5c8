"""How an assessment describes its results, once for JSON replies, tables and OpenAPI.

A result holds a value for every row. It is an array, one of the classes below, a constant that
all rows share, or a dict or list of any of these.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.artifact.card import Identity, Notice
from firedamp_models.domain.fields import Field
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import FiredampError, Message

Value = float | bool | str | None
Verdict = Literal["undetermined", "no_danger_indicated", "danger"]


class Output(NamedTuple):
    attribute: str  # of the assessment, holding the result
    kind: Any  # its type in one reply
    key: str = ""  # its place in a reply, such as "interval.lower"
    column: str = ""  # its name in a table; "{}" gives each key of a dict its own column


# The runner gives these, whatever the question.
VERDICT = Output("outcome", Verdict, "verdict", "verdict")
REASONS = Output("reasons", list[str], "reasons", "reasons")
WARNINGS = Output("warnings", list[Notice], "warnings", "warnings")
ERROR = Output("error", str | None, column="error")
IDENTITY = Output("identity", Identity | None, "model")
UNREAD_CELLS = Output("unread_cells", Message | None, "unread_cells", "unread_cells")
OWN_OUTPUTS = {
    each.attribute for each in (VERDICT, REASONS, WARNINGS, ERROR, IDENTITY, UNREAD_CELLS)
}
OUTCOME_NAMES = {"verdict", "limit.status", "limit_status"}


class Warned(NamedTuple):
    """A row's warnings of one code make one message, which names all their fields."""

    code: str
    field: str | None = None


@dataclass(eq=False, slots=True)
class OneOf:
    options: Sequence[Any]
    codes: Indices


@dataclass(eq=False, slots=True)
class Each:
    values: Sequence[Any]


@dataclass(eq=False, slots=True)
class Texts:
    """Words for some of the rows, and null for the rest."""

    by_row: Mapping[int, Message | FiredampError]


@dataclass(eq=False, slots=True)
class Listing:
    """Each row lists the items whose masks hold. A table joins them, and gives a warning's code."""

    items: Sequence[str] | Sequence[Warned]
    masks: Sequence[Mask]


@dataclass(eq=False, slots=True)
class Sparse:
    """Each row holds the entries whose masks hold. A table joins their keys."""

    entries: dict[str, Any] | list[Any]
    masks: Sequence[Mask]


@dataclass(eq=False, slots=True)
class Nullable:
    value: Any
    present: Mask


def as_result(of: Factor | Field, values: Array) -> Array | OneOf:
    """Numbers as they are; flags, grades and categories as what their codes stand for."""
    if isinstance(of, Factor) and of.levels:
        options: Sequence[Value] = of.levels
    else:
        field = of.field if isinstance(of, Factor) else of
        if field.kind == "number":
            return values
        options = (False, True) if field.kind == "flag" else range(int(field.high) + 1)
    return OneOf([*options, None], np.fmin(values, len(options)).astype(np.intp))
