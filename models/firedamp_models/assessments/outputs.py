"""How an assessment describes its results, once for JSON replies, tables and OpenAPI.

A result holds a value for every row. It is an array, one of the classes below, a constant that
all rows share, or a dict or list of any of these.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from firedamp_models.arrays import Indices, Mask
from firedamp_models.messages import FiredampError, Message


class Output(NamedTuple):
    attribute: str  # of the assessment, holding the result
    kind: Any  # its type in one reply
    key: str = ""  # its place in a reply, such as "interval.lower"
    column: str = ""  # its name in a table; "{}" gives each key of a dict its own column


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
    """Each row lists the items whose masks hold. A table joins them, and gives a message's code."""

    items: Sequence[str | Message]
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
