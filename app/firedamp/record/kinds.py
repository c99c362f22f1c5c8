"""The kinds of entry. Each is a table that a question reads, but for places and answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from firedamp.questions.question import Question
from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.questions.run import Run
from firedamp.store.registry import Served
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain import fields as f
from firedamp_models.domain.roles import PLACES as PLACE_NAMES
from firedamp_models.domain.roles import Role

# A row of places may give other spellings of its last name, or of a bare `name` of any kind.
NAME, ALIASES, DISTINCT = SPELLING = ("name", "aliases", "distinct")
OWN_LIMITS = "limits"  # and the name in limits.toml under which its ground is judged
LAYOUT = (str(Role.FACE_TYPE), f.FACE_LENGTH.name, f.INCLINED.name)


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    question: Question | None
    table: str
    names: Sequence[str]  # of its place
    placed_by: Sequence[str]  # a row needs one of these
    identity: Sequence[str] = ()  # rows of one place that agree in these are one measurement,
    identified_by: Sequence[str] = ()  # if they state one of each of these groups

    def spec(self, served: Served) -> ColumnSpec:
        if not self.question:
            return ColumnSpec(
                (f.FACE_LENGTH, f.INCLINED),
                (*PLACE_NAMES, Role.FACE_TYPE, *SPELLING, OWN_LIMITS),
                limits=served.limits,
            )
        return replace(Run(self.question, served).spec(self.table), comes_back=False)


# fmt: off
_GROUND = ("mine", "seam", "section")
PLACES = Kind(
    "places", None, ROWS, (*_GROUND, "face", "unit"), (*_GROUND, "face", "unit", NAME),
    identity=(NAME, ALIASES),
)
FACES = Kind(
    "face", FACE, ROWS, (*_GROUND, "face"), ("face",),
    identity=("id", "date", "shift", "cycle", "stage", "chainage_m", "hole", "hole_depth_m"),
    identified_by=("date cycle", "hole holes"),
)
POINTS = Kind(
    "points", SECTION, ROWS, _GROUND, _GROUND,
    identity=("id", "borehole", "date", "depth_m", "floor_elevation_m", "strike_m"),
    identified_by=("id borehole",),
)
EVENTS = Kind(
    "events", SECTION, "events", (*_GROUND, "face"), (*_GROUND, "face"),
    identity=("id", "borehole", "location", "date"),
    identified_by=("date", "id borehole location face section"),
)
UNITS = Kind("units", DRAINAGE, "units", (*_GROUND, "face", "unit"), ("unit",))
CHECKS = Kind(
    "drainage", DRAINAGE, ROWS, ("mine", "seam", "face", "unit"), ("unit",),
    identity=("id", "borehole", "date", "chainage_m", "offset_m"),
    identified_by=("id borehole chainage_m",),
)
# fmt: on
KINDS = {kind.name: kind for kind in (PLACES, FACES, POINTS, EVENTS, UNITS, CHECKS)}
# Each entry of these may bear on a model. A unit's says where its check points lie.
EVIDENCE_KINDS = frozenset({POINTS, EVENTS, PLACES, UNITS, CHECKS})
# What users have settled. These are listed and voided like any entry, and made only by settling.
ANSWERS = Kind("answers", None, ROWS, (), ())
STORED_KINDS = KINDS | {ANSWERS.name: ANSWERS}
