"""JSON in, readings out. One row, many rows and columns are all validated as columns."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import chain
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

import numpy as np
import orjson
import pydantic
from pydantic import StrictBool, StrictFloat, StrictInt, TypeAdapter, ValidationError

from firedamp import ceilings
from firedamp_models.fields import FIELDS, ID, Field, field_named
from firedamp_models.messages import Fault, FiredampError, Message
from firedamp_models.model import Model
from firedamp_models.readings import Readings

Text = Annotated[str, pydantic.Field(strict=True, max_length=ceilings.TEXT_LENGTH)]
Name = Text | StrictInt | StrictFloat | None  # an id or a category: seam 8 is often sent as 8
MOST_CONTAINERS = 3 * ceilings.REQUEST_ROWS  # one a row, and room for brackets inside text
MOST_FAULTS = 10  # listed for one row


class Check(NamedTuple):
    column: TypeAdapter[list[Any]]
    complaint: Message
    numeric: bool


def value_type(field: Field) -> Any:
    if field.kind == "flag":
        return StrictBool | None
    bounds: dict[str, Any] = {"gt" if field.above_low else "ge": field.low, "le": field.high}
    step = 1 if field.kind == "grade" else None
    return Annotated[float, pydantic.Field(strict=True, multiple_of=step, **bounds)] | None


@cache
def _check(field: Field | None) -> Check:
    """For a field's values; with None, for names."""
    if field is None:
        complaint = Message("must_be_text", most=ceilings.TEXT_LENGTH)
        return Check(TypeAdapter(list[Name]), complaint, False)
    column: Any = GenericAlias(list, value_type(field))
    return Check(TypeAdapter(column), Message(f"must_be_{field.kind}", bounds=field.bounds), True)


@lru_cache(maxsize=16)
def accepted_fields(model: Model) -> dict[str, Field | None]:
    """The keys that a row may hold; None for those that hold names."""
    factors = model.predictor.factors.each
    own = {f.name: None if f.levels else field_named(f.name) for f in factors}
    return {**FIELDS, **own, ID: None}


def parse(body: bytes) -> Any:
    # Counted first, as parsing turns two bytes of "[]" into an object thirty times their size.
    if len(body) > ceilings.ROW_BODY_BYTES:
        if body.count(b"{") + body.count(b"[") > MOST_CONTAINERS:
            raise FiredampError("too_nested", most=MOST_CONTAINERS, rows=ceilings.REQUEST_ROWS)
        if body.count(b",") > ceilings.CELLS:
            raise FiredampError("too_many_cells", most=ceilings.CELLS)
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))  # .NET clients send a BOM
    except orjson.JSONDecodeError as error:
        raise FiredampError("invalid_json", cause=str(error)) from None


def check_rows(count: int) -> None:
    if count > ceilings.REQUEST_ROWS:
        raise FiredampError("too_many_rows", most=ceilings.REQUEST_ROWS)


def check_keys(keys: Mapping[str, Any] | set[str]) -> None:
    if len(keys) > ceilings.COLUMNS:
        raise FiredampError("too_many_columns", most=ceilings.COLUMNS)


def read_rows(model: Model, rows: list[Any]) -> tuple[Readings, list[Any]]:
    """The readings and the ids. A bad row gets faults and spoils no other."""
    readings, accepted = Readings(len(rows)), accepted_fields(model)
    objects = [row if type(row) is dict else {} for row in rows]
    keys = set(chain.from_iterable(objects))
    for at, row in enumerate(rows):
        if type(row) is not dict:
            readings.faults[at].append(Fault("row", Message("not_an_object")))
    if not keys <= accepted.keys():
        names = tuple(accepted)
        for at, row in enumerate(objects):
            for key in [key for key in row if key not in accepted][:MOST_FAULTS]:
                readings.faults[at].append(unknown_field(key, names))
    columns = {key: [row.get(key) for row in objects] for key in accepted if key in keys}
    return _validated(accepted, columns, readings)


def read_columns(model: Model, columns: dict[str, Any]) -> tuple[Readings, list[Any]]:
    accepted = accepted_fields(model)
    if unknown := [key for key in columns if key not in accepted][:MOST_FAULTS]:
        raise FiredampError("invalid_input", [unknown_field(k, tuple(accepted)) for k in unknown])
    return _validated(accepted, columns, Readings(len(next(iter(columns.values())))))


def _validated(
    accepted: Mapping[str, Field | None], columns: dict[str, list[Any]], readings: Readings
) -> tuple[Readings, list[Any]]:
    for name, cells in columns.items():
        check = _check(accepted[name])
        try:
            check.column.validate_python(cells)
        except ValidationError as error:
            fault = Fault(name, check.complaint)
            details = error.errors(include_url=False, include_context=False, include_input=False)
            for row in {int(detail["loc"][0]) for detail in details}:
                readings.faults[row].append(fault)
                cells[row] = None
        if name != ID:
            readings.values[name] = (
                np.fromiter(cells, float, len(cells)) if check.numeric else cells
            )
    return readings, columns.get(ID) or [None] * readings.rows


def unknown_field(key: str, names: tuple[str, ...]) -> Fault:
    return Fault(key, Message("unknown_field", nearest=_nearest(key[:50], names)))


@lru_cache(maxsize=1024)
def _nearest(key: str, names: Iterable[str]) -> str:
    spellings = {text.casefold(): name for name in names for text in field_named(name).spellings}
    return spellings[get_close_matches(key.casefold(), spellings, n=1, cutoff=0)[0]]
