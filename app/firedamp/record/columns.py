"""What the rows of each kind may hold, for a form or a list of choices."""

from dataclasses import dataclass, replace
from functools import cache

from firedamp.record.kinds import KINDS, PLACES, POINTS, Kind
from firedamp.store.registry import Served
from firedamp.tables.read.column_choices import OTHER_UNITS
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import CHOICES
from firedamp_models.domain.roles import Role


@dataclass(frozen=True)
class KindColumn:
    """`type` is a field's kind, or text. `units` begin with the field's own."""

    name: str
    type: str
    units: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class RecordKind:
    """`names` are the columns that say where a row is."""

    name: str
    names: tuple[str, ...]
    columns: list[KindColumn]


def stored_spec(kind: Kind, served: Served) -> ColumnSpec:
    """What the record keeps. Of a point, that is also what training may want."""
    spec = kind.spec(served)
    if kind is PLACES:
        return replace(spec, limits=None)
    if kind is POINTS:
        fields = dict.fromkeys((*spec.fields, *f.GAS_FACTORS, f.OUTBURST))
        kept = [field for field in fields if field not in f.RESIDUALS]
        return replace(spec, fields=kept, names=(*spec.names, Role.ROOF, Role.SAMPLING))
    return replace(spec, names=tuple(dict.fromkeys((*kind.names, *spec.names))))


@cache
def record_kinds() -> list[RecordKind]:
    return [RecordKind(kind.name, tuple(kind.names), _columns(kind)) for kind in KINDS.values()]


def _columns(kind: Kind) -> list[KindColumn]:
    spec = stored_spec(kind, Served(None))
    choices = {str(role): tuple(map(str, values)) for role, values in CHOICES.items()}
    names = dict.fromkeys(map(str, (*kind.names, *spec.names)))
    return [
        *(KindColumn(name, "text", choices=choices.get(name, ())) for name in names),
        *(KindColumn(field.name, field.kind, _units(field)) for field in spec.fields),
    ]


def _units(field: f.Field) -> tuple[str, ...]:
    return (field.unit, *OTHER_UNITS.get(field.unit, ())) if field.unit else ()
