"""JSON in, readings out. One row, many rows and columns are all validated as columns."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import chain
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

import jiter
import numpy as np
import pydantic
from pydantic import StrictBool, TypeAdapter, ValidationError

from firedamp import ceilings
from firedamp.results import IMPUTED, SEPARATOR
from firedamp.tables.unread import heed_own_factors
from firedamp_models.fields import FIELDS, ID, PRECURSOR, Field, field_named
from firedamp_models.headers import recognise
from firedamp_models.limits import Limits
from firedamp_models.messages import Fault, FiredampError, Message
from firedamp_models.model import Model
from firedamp_models.readings import Readings
from firedamp_models.units import Conversion, conversion

Text = Annotated[str, pydantic.Field(strict=True, max_length=ceilings.TEXT_LENGTH)]
Finite = Annotated[float, pydantic.Field(strict=True, allow_inf_nan=False)]
Whole = Annotated[int, pydantic.Field(strict=True, ge=-(2**63), le=2**64 - 1)]
STATUTORY = Limits()
Name = Text | Whole | Finite | None  # an id or a category: seam 8 is often sent as 8
MOST_CONTAINERS = 3 * ceilings.REQUEST_ROWS  # one a row, and room for brackets inside text
MOST_FAULTS = 10  # listed for one row


class Check(NamedTuple):
    column: TypeAdapter[list[Any]]
    complaint: Message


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
        return Check(TypeAdapter(list[Name]), complaint)
    column: Any = GenericAlias(list, value_type(field))
    return Check(TypeAdapter(column), Message(f"must_be_{field.kind}", bounds=field.bounds))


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
        # Of a key that is given twice, either value might be the dangerous one.
        return jiter.from_json(
            body.removeprefix(b"\xef\xbb\xbf"),  # .NET clients send a BOM
            allow_inf_nan=False,
            catch_duplicate_keys=True,
            cache_mode="keys",
        )
    except ValueError as error:
        raise FiredampError("invalid_json", cause=str(error)) from None


def check_keys(keys: Mapping[str, Any] | set[str]) -> None:
    ceilings.check_columns(len(keys))


def read_rows(
    model: Model, rows: list[Any], limits: Limits = STATUTORY
) -> tuple[Readings, list[Any]]:
    """The readings and the ids. A bad row gets faults and spoils no other."""
    readings = Readings(len(rows))
    objects = [row if type(row) is dict else {} for row in rows]
    for at, row in enumerate(rows):
        if type(row) is not dict:
            readings.faults[at].append(Fault("row", Message("not_an_object")))
    keys = dict.fromkeys(chain.from_iterable(objects))
    if unknown := {key for key in keys if not _name_of(model, key)}:
        names = tuple(accepted_fields(model))
        for at, row in enumerate(objects):
            for key in [key for key in row if key in unknown][:MOST_FAULTS]:
                readings.faults[at].append(unknown_field(key, names))
    columns = {key: [row.get(key) for row in objects] for key in keys if key not in unknown}
    return _validated(model, columns, readings, limits)


def read_columns(
    model: Model, columns: dict[str, Any], limits: Limits
) -> tuple[Readings, list[Any]]:
    if unknown := [key for key in columns if not _name_of(model, key)][:MOST_FAULTS]:
        names = tuple(accepted_fields(model))
        raise FiredampError("invalid_input", [unknown_field(key, names) for key in unknown])
    return _validated(model, columns, Readings(len(next(iter(columns.values())))), limits)


@lru_cache(maxsize=4096)
def _name_of(model: Model, key: str) -> str | None:
    """A key may be any header of a field, in the field's own unit."""
    if key in accepted_fields(model) or key == IMPUTED:
        return key
    heading = recognise(key[: ceilings.TEXT_LENGTH])
    if heading and conversion(heading.field, heading.unit) == Conversion():
        return heading.field.name
    return None


def _validated(
    model: Model, given: dict[str, list[Any]], readings: Readings, limits: Limits
) -> tuple[Readings, list[Any]]:
    accepted, columns = accepted_fields(model), dict[str, list[Any]]()
    for key, cells in given.items():
        if (name := _name_of(model, key)) and name != IMPUTED:
            _blank_bad_values(key, cells, _check(accepted[name]), readings)
            if name in columns:
                cells = _one_of(name, columns[name], cells, readings)
            columns[name] = cells
    for row, names in enumerate(given.get(IMPUTED, ())):
        for name in _imputed_names(model, names, row, readings):
            if name in columns:
                columns[name][row] = None
    for name in (name for name in accepted if name in columns and name != ID):
        cells = columns[name]
        readings.values[name] = np.fromiter(cells, float, len(cells)) if accepted[name] else cells
    heed_own_factors(model.predictor.factors.each, readings, limits)
    return readings, columns.get(ID) or [None] * readings.rows


def _blank_bad_values(key: str, cells: list[Any], check: Check, readings: Readings) -> None:
    try:
        check.column.validate_python(cells)
    except ValidationError as error:
        details = error.errors(include_url=False, include_context=False, include_input=False)
        for row in {int(detail["loc"][0]) for detail in details}:
            if type(cells[row]) is float and math.isinf(cells[row]):
                raise FiredampError("invalid_json", cause="a number is out of range") from None
            readings.faults[row].append(Fault(key, check.complaint))
            cells[row] = None


def _one_of(name: str, first: list[Any], second: list[Any], readings: Readings) -> list[Any]:
    """Two spellings of one field. Only precursors may both be given, and combine by "any"."""
    pairs = list(zip(first, second, strict=True))
    if name != PRECURSOR.name:
        for row in (row for row, pair in enumerate(pairs) if None not in pair):
            readings.faults[row].append(Fault(name, Message("given_twice")))
    return [b if a is None or (b and name == PRECURSOR.name) else a for a, b in pairs]


def _imputed_names(model: Model, given: Any, row: int, readings: Readings) -> list[str]:
    """As `/impute` lists them, as a reply's object, or joined as in a result column."""
    keys = given.split(SEPARATOR) if type(given) is str else [] if given is None else given
    if type(keys) not in (list, dict) or not all(type(key) is str for key in keys):
        readings.faults[row].append(Fault(IMPUTED, Message("must_be_names")))
        return []
    names = {key: _name_of(model, key.strip()) for key in keys if key}
    for key in [key for key, name in names.items() if not name][:MOST_FAULTS]:
        readings.faults[row].append(unknown_field(key, tuple(accepted_fields(model))))
    return [name for name in names.values() if name]


def unknown_field(key: str, names: tuple[str, ...]) -> Fault:
    return Fault(key, Message("unknown_field", nearest=_nearest(key[:50], names)))


@lru_cache(maxsize=1024)
def _nearest(key: str, names: Iterable[str]) -> str:
    spellings = {text.casefold(): name for name in names for text in field_named(name).spellings}
    return spellings[get_close_matches(key.casefold(), spellings, n=1, cutoff=0)[0]]
