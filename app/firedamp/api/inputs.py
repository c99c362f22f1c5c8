"""JSON in, readings out. One row, many rows and columns are all validated as columns."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import repeat
from operator import itemgetter
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

import jiter
import numpy as np
import orjson
import pydantic
from pydantic import StrictBool, TypeAdapter, ValidationError

from firedamp import input_limits
from firedamp.api.json_names import check_ids, check_places
from firedamp.results.columns import SEPARATOR, as_list
from firedamp.results.names import IMPUTED
from firedamp.tables.read.custom_factors import check_json_factors, may_state_danger
from firedamp.tables.read.logged_outbursts import add_outbursts, is_stated, places_an_outburst
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.arrays import Array
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import FIELDS, ID, OF_DRAINAGE, Field, field_named
from firedamp_models.domain.harmless import cell_test, remark_key
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, Values
from firedamp_models.domain.roles import PLACES, Role, has_role, role_of
from firedamp_models.domain.units import Conversion, conversion
from firedamp_models.domain.wording import has_words
from firedamp_models.messages import Fault, FiredampError, Message

Text = Annotated[str, pydantic.Field(strict=True, max_length=input_limits.TEXT_LENGTH)]
Finite = Annotated[float, pydantic.Field(strict=True, allow_inf_nan=False)]
Whole = Annotated[int, pydantic.Field(strict=True)]
Name = Text | Whole | Finite | None  # an id or a category: seam 8 is often sent as 8
MOST_CONTAINERS = 3 * input_limits.REQUEST_ROWS  # one a row, and room for brackets inside text
_OF_DRAINAGE = frozenset(field.name for field in OF_DRAINAGE)
LONG_COLUMN = 300
MOST_FAULTS = 10  # listed for one row


class Validator(NamedTuple):
    validate: Callable[[list[Any]], object]
    complaint: Message


def value_type(field: Field) -> Any:
    if field.kind == "flag":
        return StrictBool | None
    bounds: dict[str, Any] = {"gt" if field.above_low else "ge": field.low, "le": field.high}
    step = 1 if field.kind == "grade" else None
    return Annotated[float, pydantic.Field(strict=True, multiple_of=step, **bounds)] | None


@cache
def _check(field: Field | None) -> Validator:
    """For a field's values; with None, for names."""
    if field is None:
        complaint = Message("must_be_text", most=input_limits.TEXT_LENGTH)
        return Validator(TypeAdapter(list[Name]).validator.validate_python, complaint)
    column: Any = GenericAlias(list, value_type(field))
    complaint = Message(f"must_be_{field.kind}", bounds=field.bounds)
    return Validator(TypeAdapter(column).validator.validate_python, complaint)


class _Column(NamedTuple):
    key: str  # as it was sent
    name: str
    field: Field | None  # None: it holds names
    check: Validator
    places_an_outburst: bool
    is_bare_place: bool  # no factor and no name of the question's: it only says whose limits hold


class RowSchema:
    """The keys that a row may hold for one model."""

    def __init__(
        self, model: Model | None, spec: ColumnSpec | None = None, ignored: Sequence[str] = ()
    ) -> None:
        """With a `spec`, rows may also hold names and remarks, as a ledger's do."""
        self.spec, self.ignored = spec, frozenset(map(remark_key, ignored))
        self.factors = model.predictor.factors.each if model else ()
        own = {f.name: None if f.levels else f.field for f in self.factors}
        names = (
            [name for name in spec.names if role_of(name) not in map(role_of, own)] if spec else []
        )
        # None: the key holds names.
        self.fields: dict[str, Field | None] = {**dict.fromkeys(names), **FIELDS, **own, ID: None}
        self.fields |= {field.name: field for field in (spec.fields if spec else ())}
        self.own_factors = [factor for factor in self.factors if may_state_danger(factor)]
        self.name_of = lru_cache(maxsize=1024)(self._name_of)
        self.columns = lru_cache(maxsize=64)(self._columns)

    def _columns(self, keys: tuple[str, ...]) -> list[_Column]:
        """Those that these known keys name, in the order of `fields`."""
        order = {name: at for at, name in enumerate(self.fields)}
        names = {key: self.name_of(key) for key in keys}
        columns = [self._column(key, n) for key, n in names.items() if n and n != IMPUTED]
        return sorted(columns, key=lambda column: order.get(column.name, len(order)))

    def _column(self, key: str, name: str) -> _Column:
        field, spec = self.fields.get(name), self.spec
        is_judged = spec is None or bool(spec.limits and not spec.is_log)
        is_logged = is_judged and places_an_outburst(key, role_of(key), field)
        is_place = spec is None and name in PLACES and name not in self.fields
        return _Column(key, str(name), field, _check(field), is_logged, is_place)

    def _name_of(self, key: str) -> str | None:
        """A key may be any spelling of a role, or any header of a field in its own unit."""
        if key in self.fields or key == IMPUTED:
            return key
        names = self.spec.names if self.spec else ()
        heading = recognise(key, at_face=Role.HOLE in names)
        if heading and conversion(heading.field, heading.unit) == Conversion():
            return heading.field.name
        for name in (name for name, field in self.fields.items() if field is None):
            role = name if isinstance(name, Role) else role_of(name)
            if role and has_role(key, role):
                return name
        if not self.spec and (role := role_of(key)) in PLACES:
            return role
        return key if self.spec and (cell_test(key, names) or role_of(key)) else None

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


def read_rows(rows: list[Any], schema: RowSchema, limits: Limits) -> tuple[Readings, Each | None]:
    """The readings and the ids. A bad row gets faults and spoils no other."""
    readings = Readings(len(rows))
    objects = rows
    if set(map(type, rows)) != {dict}:
        objects = [row if type(row) is dict else {} for row in rows]
        for at in (at for at, row in enumerate(rows) if type(row) is not dict):
            readings.faults[at].append(Fault("row", Message("not_an_object")))
            readings.unintelligible.add(at)
    keys = set[str]().union(*objects)
    if schema.ignored:
        keys = {key for key in keys if remark_key(key) not in schema.ignored}
    if unknown := {key for key in keys.difference(schema.fields) if not schema.known(key)}:
        for at, row in enumerate(objects):
            for key in [key for key in row if key in unknown][:MOST_FAULTS]:
                readings.faults[at].append(schema.unknown(key))
                readings.unintelligible.add(at)
    columns = {key: list(map(dict.get, objects, repeat(key))) for key in sorted(keys - unknown)}
    return readings, _read_into(readings, columns, schema, limits)


def read_columns(
    columns: dict[str, Any], schema: RowSchema, limits: Limits
) -> tuple[Readings, Each | None]:
    readings = Readings(len(next(iter(columns.values()))))
    if schema.ignored:
        columns = {k: cells for k, cells in columns.items() if remark_key(k) not in schema.ignored}
    if unknown := [key for key in columns if not schema.known(key)][:MOST_FAULTS]:
        raise FiredampError("invalid_input", map(schema.unknown, unknown))
    return readings, _read_into(readings, columns, schema, limits)


def _read_into(
    readings: Readings, given: dict[str, list[Any]], schema: RowSchema, limits: Limits
) -> Each | None:
    columns: dict[str, Any] = {}
    for column in (layout := schema.columns(tuple(given))):
        key, name, field, _, _, _ = column
        cells: Any = given[key]
        if not field:
            _blank_bad_values(column, cells, readings)
            cells = _long_numbers_kept(cells, name)
        elif len(cells) < LONG_COLUMN or (cells := _valid_numbers(column, cells)) is None:
            _blank_bad_values(column, given[key], readings)
            cells = np.array(given[key], float)
        columns[name] = _one_of(name, columns[name], cells, readings) if name in columns else cells
    for row, names in enumerate(given.get(IMPUTED, ())):
        for name in columns.keys() & _imputed_names(schema, names, row, readings):
            columns[name][row] = None
    ids = columns.pop(ID, None)
    readings.values |= columns
    for column in layout:
        if column.places_an_outburst:
            add_outbursts(readings, np.fromiter(map(is_stated, given[column.key]), bool))
        elif column.is_bare_place:
            check_places(readings, column.key, given[column.key])
    if schema.own_factors:
        check_json_factors(schema.own_factors, readings, limits, with_names=not schema.spec)
    if not _OF_DRAINAGE.isdisjoint(columns):  # only the question that asks understands them
        unasked = (f for f in OF_DRAINAGE if not (schema.spec and f in schema.spec.fields))
        readings.add_unread({field.name: readings.supplied(field) for field in unasked})
    if ids:
        check_ids(readings, ids, schema.ignored)
    return None if ids is None else Each(ids)


def _valid_numbers(column: _Column, cells: list[Any]) -> Array | None:
    """A short cut for a long column with no gap or fault: it is within bounds if its ends are."""
    if not column.field or column.field.kind != "number":
        return None
    numbers = np.empty(len(cells))
    try:
        struct.pack_into(f"{len(cells)}d", numbers.data, 0, *cells)
        maybe_flags = (numbers * numbers == numbers).nonzero()[0].tolist()  # true packs as 1
        telling = itemgetter(numbers.argmin(), numbers.argmax(), *maybe_flags)
        column.check.validate(list(telling(cells)))
    except (struct.error, ValidationError):
        return None
    return numbers


def _long_numbers_kept(cells: list[Any], name: str) -> list[Any]:
    """orjson writes no integer past 64 bits. An id goes back as it came, and a name as text."""
    if int not in map(type, cells):
        return cells
    keep = (lambda cell: orjson.Fragment(str(cell))) if name == ID else str
    return [keep(c) if type(c) is int and not -(2**63) <= c < 2**64 else c for c in cells]


def _blank_bad_values(column: _Column, cells: list[Any], readings: Readings) -> None:
    try:
        column.check.validate(cells)
    except ValidationError as error:
        details = error.errors(include_url=False, include_context=False, include_input=False)
        for row in {int(detail["loc"][0]) for detail in details}:
            if type(cells[row]) is float and math.isinf(cells[row]):
                raise FiredampError("invalid_json", cause="a number is out of range") from None
            readings.faults[row].append(Fault(column.key, column.check.complaint))
            if has_words(cells[row]):
                readings.unintelligible.add(row)
            cells[row] = None


def _one_of(name: str, first: Values, second: Values, readings: Readings) -> Values:
    """Two spellings of one field. Of a field that repeats, the worse counts."""
    pairs = list(zip(as_list(first), as_list(second), strict=True))
    if not (repeats := field_named(name).repeats):
        for row in (row for row, pair in enumerate(pairs) if None not in pair):
            readings.faults[row].append(Fault(name, Message("given_twice")))
    cells = [b if a is None or (repeats and b and b > a) else a for a, b in pairs]
    return np.array(cells, float) if isinstance(first, np.ndarray) else cells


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
