"""JSON in, readings out. One row, many rows and columns are all validated as columns."""

import math
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import repeat
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

import jiter
import numpy as np
import orjson
import pydantic
from pydantic import StrictBool, TypeAdapter, ValidationError

from firedamp import input_limits
from firedamp.results.columns import SEPARATOR
from firedamp.results.names import IMPUTED
from firedamp.store.registry import Served
from firedamp.tables.read.custom_factors import check_json_factors
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import FIELDS, ID, Field, field_named
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.units import Conversion, conversion
from firedamp_models.messages import Fault, FiredampError, Message

Text = Annotated[str, pydantic.Field(strict=True, max_length=input_limits.TEXT_LENGTH)]
Finite = Annotated[float, pydantic.Field(strict=True, allow_inf_nan=False)]
Whole = Annotated[int, pydantic.Field(strict=True)]
Name = Text | Whole | Finite | None  # an id or a category: seam 8 is often sent as 8
MOST_CONTAINERS = 3 * input_limits.REQUEST_ROWS  # one a row, and room for brackets inside text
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
        complaint = Message("must_be_text", most=input_limits.TEXT_LENGTH)
        return Check(TypeAdapter(list[Name]), complaint)
    column: Any = GenericAlias(list, value_type(field))
    return Check(TypeAdapter(column), Message(f"must_be_{field.kind}", bounds=field.bounds))


class RowSchema:
    """The keys that a row may hold for one model."""

    def __init__(
        self, model: Model | None, *others: str, at_face: bool = False, fields: Sequence[Field] = ()
    ) -> None:
        """`others` are further keys that hold names, such as roles. `fields` have other bounds
        than the catalogue's."""
        self._at_face = at_face
        self.factors = model.predictor.factors.each if model else ()
        own = {f.name: None if f.levels else f.field for f in self.factors}
        self._by_role = {role_of(name): name for name in (*others, *own)}
        others = tuple(n for n in others if not role_of(n) or self._by_role[role_of(n)] == n)
        # None: the key holds names.
        self.fields: dict[str, Field | None] = {**dict.fromkeys(others), **FIELDS, **own, ID: None}
        self.fields |= {field.name: field for field in fields}
        self.order = {name: at for at, name in enumerate(self.fields)}
        self.name_of = lru_cache(maxsize=1024)(self._name_of)

    def _name_of(self, key: str) -> str | None:
        """A key may be any spelling of a role, or any header of a field in its own unit."""
        if key in self.fields or key == IMPUTED:
            return key
        heading = recognise(key, self._at_face)
        if heading and conversion(heading.field, heading.unit) == Conversion():
            return heading.field.name
        return self._by_role.get(role) if (role := role_of(key)) else None

    def known(self, key: str) -> str | None:
        return self.name_of(key) if len(key) <= input_limits.TEXT_LENGTH else None

    def unknown(self, key: str) -> Fault:
        return Fault(key, Message("unknown_field", nearest=_nearest(key[:50], tuple(self.fields))))


row_schema = lru_cache(maxsize=16)(RowSchema)


def parse(body: bytes) -> Any:
    # Counted first, as parsing turns two bytes of "[]" into an object thirty times their size.
    if len(body) > input_limits.ROW_BODY_BYTES:
        if body.count(b"{") + body.count(b"[") > MOST_CONTAINERS:
            raise FiredampError("too_nested", most=MOST_CONTAINERS, rows=input_limits.REQUEST_ROWS)
        if body.count(b",") > input_limits.CELLS:
            raise FiredampError("too_many_cells", most=input_limits.CELLS)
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


def read_rows(
    served: Served, rows: list[Any], schema: RowSchema | None = None
) -> tuple[Readings, Each | None]:
    """The readings and the ids. A bad row gets faults and spoils no other."""
    readings, schema = Readings(len(rows)), schema or row_schema(served.model)
    objects = rows
    if set(map(type, rows)) != {dict}:
        objects = [row if type(row) is dict else {} for row in rows]
        for at in (at for at, row in enumerate(rows) if type(row) is not dict):
            readings.faults[at].append(Fault("row", Message("not_an_object")))
    keys = set[str]().union(*objects)
    if unknown := {key for key in keys if not schema.known(key)}:
        for at, row in enumerate(objects):
            for key in [key for key in row if key in unknown][:MOST_FAULTS]:
                readings.faults[at].append(schema.unknown(key))
    columns = {key: list(map(dict.get, objects, repeat(key))) for key in sorted(keys - unknown)}
    return readings, _read_into(readings, columns, schema, served.limits)


def read_columns(
    served: Served, columns: dict[str, Any], schema: RowSchema | None = None
) -> tuple[Readings, Each | None]:
    readings, schema = (
        Readings(len(next(iter(columns.values())))),
        schema or row_schema(served.model),
    )
    if unknown := [key for key in columns if not schema.known(key)][:MOST_FAULTS]:
        raise FiredampError("invalid_input", map(schema.unknown, unknown))
    return readings, _read_into(readings, columns, schema, served.limits)


def _read_into(
    readings: Readings, given: dict[str, list[Any]], schema: RowSchema, limits: Limits
) -> Each | None:
    columns: dict[str, list[Any]] = {}
    for key, cells in given.items():
        if (name := schema.name_of(key)) and name != IMPUTED:
            _blank_bad_values(key, cells, _check(schema.fields[name]), readings)
            cells = cells if schema.fields[name] else _long_numbers_kept(cells, name)
            columns[name] = (
                _one_of(name, columns[name], cells, readings) if name in columns else cells
            )
    for row, names in enumerate(given.get(IMPUTED, ())):
        for name in columns.keys() & _imputed_names(schema, names, row, readings):
            columns[name][row] = None
    ids = columns.pop(ID, None)
    for name in sorted(columns, key=schema.order.__getitem__):
        cells = columns[name]
        readings.values[name] = (
            np.fromiter(cells, float, len(cells)) if schema.fields[name] else cells
        )
    check_json_factors(schema.factors, readings, limits)
    return None if ids is None else Each(ids)


def _long_numbers_kept(cells: list[Any], name: str) -> list[Any]:
    """orjson writes no integer past 64 bits. An id goes back as it came, and a name as text."""
    if int not in map(type, cells):
        return cells
    keep = (lambda cell: orjson.Fragment(str(cell))) if name == ID else str
    return [keep(c) if type(c) is int and not -(2**63) <= c < 2**64 else c for c in cells]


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
    """Two spellings of one field. Of a field that repeats, the worse counts."""
    pairs = list(zip(first, second, strict=True))
    if not (repeats := field_named(name).repeats):
        for row in (row for row, pair in enumerate(pairs) if None not in pair):
            readings.faults[row].append(Fault(name, Message("given_twice")))
    return [b if a is None or (repeats and b and b > a) else a for a, b in pairs]


def _imputed_names(schema: RowSchema, given: Any, row: int, readings: Readings) -> list[str]:
    """As `/impute` lists them, as a reply's object, or joined as in a result column."""
    keys = given.split(SEPARATOR) if type(given) is str else [] if given is None else given
    if type(keys) not in (list, dict) or not all(type(key) is str for key in keys):
        readings.faults[row].append(Fault(IMPUTED, Message("must_be_names")))
        return []
    names = {key: schema.known(key.strip()) for key in keys if key}
    for key in [key for key, name in names.items() if not name][:MOST_FAULTS]:
        readings.faults[row].append(schema.unknown(key))
    return [name for name in names.values() if name]


@lru_cache(maxsize=1024)
def _nearest(key: str, names: Iterable[str]) -> str:
    spellings = {text.casefold(): name for name in names for text in field_named(name).spellings}
    return spellings[get_close_matches(key.casefold(), spellings, n=1, cutoff=0)[0]]
