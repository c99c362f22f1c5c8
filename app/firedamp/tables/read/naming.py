"""The name that each column goes by: a field's, a model's own factor's, or else its header."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from firedamp.results.columns import SEPARATOR
from firedamp.tables.read.column import Column
from firedamp_models.domain.fields import ADSORPTION, FIELDS, ID
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.units import folded
from firedamp_models.messages import FiredampError


def name_by_role(columns: Sequence[Column], expected: Collection[str]) -> None:
    """A model that knows 煤层 reads a column headed "seam", if that is the only one."""
    for name in expected:
        alike = [column for column in columns if column.role and column.role is role_of(name)]
        if len(alike) == 1 and alike[0].name not in expected:
            alike[0].name = name


def are_headers(texts: Sequence[str]) -> bool:
    """A file of one row may be an empty log, or an event with no header over it."""
    return 2 * sum(bool(role_of(text) or recognise(text)) for text in texts) > len(texts)


def own_names(expected: Collection[str]) -> dict[str, str]:
    return {folded(name): name for name in (ID, *expected) if name not in FIELDS}


def keep_twin_analyses_apart(columns: Sequence[Column]) -> None:
    """Ash is often given on two bases, Ad and Aad. Each then goes by its header."""
    for analysis in ADSORPTION:
        twins = [column for column in columns if column.name == analysis.name]
        if len({column.header for column in twins}) > 1:
            for column in twins:
                column.name = column.header


def name_of(header: str, own: Mapping[str, str], at_face: bool = False) -> str:
    heading = recognise(header, at_face)
    plain = " ".join(header.replace(SEPARATOR, ",").split())  # names are listed with SEPARATOR
    return own.get(folded(plain)) or (heading.field.name if heading else plain)


def new_name(text: str, own: Mapping[str, str]) -> str:
    """A misspelt field would turn a measurement into a column that nothing reads."""
    name, known = name_of(text, own), [*FIELDS, *own.values()]
    if name not in known and (close := get_close_matches(name.lower(), known, 1, cutoff=0.85)):
        raise FiredampError("unknown_rename", name=text, nearest=close[0])
    return name
