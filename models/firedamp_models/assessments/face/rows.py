"""A face's ledger as typed records, with what a form states only once handed down its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import FaceType, Stage, choice_of
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.measurements import LEVELS
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.wording import is_gap, plain

FACE_NAMES = (Role.MINE, Role.SEAM, Role.SECTION, Role.FACE)
WHEN = (Role.DATE, Role.SHIFT, Role.CYCLE, Role.STAGE)
FACE_ROLES = (*FACE_NAMES, Role.LOCATION, Role.HOLE, *WHEN, Role.FACE_TYPE)
FACE_FIELDS = (
    *f.FACE_INDICES,
    *f.FACE_CONDITIONS,
    *f.FACE_LAYOUT,
    *f.RESIDUALS,
    f.PRECURSOR,
    f.ZONE,
)
# A name such as 1121综采工作面 says that the face is no heading, which is the default.
_NOT_A_HEADING = re.compile(r"(采|综放|采煤)(工作)?面?$|揭煤|揭\w{0,8}煤|longwall$", re.I)
_MAY_UNCOVER = re.compile(r"揭煤|揭\w{0,8}煤|石门$|cross-?cut$", re.I)


class Row(NamedTuple):
    at: int
    date: str | None
    shift: str | None
    cycle: str | None
    stage: Stage
    face_type: FaceType | None
    hole: str | None
    position: tuple[str, ...]  # the numbers in its face's and location's names
    holes: float | None
    depth: float | None
    angle: float | None
    chainage: float | None
    advance: float | None
    driven: float | None
    approved: float | None
    face_length: float | None
    inclined: float | None
    first_cycle: float | None
    burial_depth: float | None  # of the face, where `depth` is its hole's
    elevation: float | None


def rows_of(readings: Readings) -> list[Row]:
    def choices(role: Role, default: StrEnum | None) -> list[Any]:
        return [(name and choice_of(role, name)) or default for name in _texts(readings, role)]

    holes = [name and level_key(name, Role.HOLE) for name in _texts(readings, Role.HOLE)]
    # Of a range, the end that allows less.
    numbers = [readings.numbers(field, worst=True) for field in (*f.FACE_LAYOUT, *LEVELS)]
    columns = [_texts(readings, role) for role in (Role.DATE, Role.SHIFT, Role.CYCLE)]
    stages, types = choices(Role.STAGE, Stage.PREDICTION), choices(Role.FACE_TYPE, None)
    for row in np.flatnonzero(readings.measured(f.CROSSCUT) == 1).tolist():
        types[row] = types[row] or FaceType.CROSSCUT
    names = _texts(readings, Role.FACE), _texts(readings, Role.LOCATION)
    positions = map(_position, *names)
    return list(map(Row, range(readings.rows), *columns, stages, types, holes, positions, *numbers))


@lru_cache(maxsize=8192)
def _position(face: str | None, location: str | None) -> tuple[str, ...]:
    """1121风巷120m and J5点前10m say where the face stands, in words that are not read."""
    return (
        *metres_in_name(face),
        *re.findall(r"\d+", location if location and location != face else ""),
    )


def metres_in_name(face: str | None) -> list[str]:
    return re.findall(r"[\d.+]+(?=[m米]处?$)", face or "")


def is_named_as_no_heading(name: str) -> bool:
    return bool(_NOT_A_HEADING.search(name))


def may_uncover_coal(name: object) -> bool:
    return name is not None and bool(_MAY_UNCOVER.search(str(name)))


def filled_down(readings: Readings) -> Readings:
    """With a name and a time on every row. With no column for the face, the location names it."""
    if readings.is_from_record:
        return readings
    columns = {role: _texts(readings, role) for role in FACE_ROLES}
    depths = readings.numbers(f.HOLE_DEPTH)
    for _, group in groupby(range(readings.rows), readings.files.__getitem__):
        rows = [row for row in group if row not in readings.non_data]
        if not any(columns[Role.FACE][row] for row in rows):
            for row in rows:
                columns[Role.FACE][row] = columns[Role.LOCATION][row]
        _fill_file(columns, depths, rows)
    values = {name: c for name, c in readings.values.items() if name not in FACE_ROLES}
    stated = {str(role): column for role, column in columns.items() if any(column)}
    return replace(readings, values=stated | values)


def _fill_file(
    columns: dict[Role, list[str | None]], depths: Sequence[float | None], rows: list[int]
) -> None:
    """A blank is the name above only in a file that never repeats that name within a test.
    Anywhere else it may be a slip, and the row may be of any face."""
    face, date, cycle, hole = (columns[r] for r in (Role.FACE, Role.DATE, Role.CYCLE, Role.HOLE))
    pairs = list(pairwise(rows))

    def never_repeats(roles: Sequence[Role], among: list[int]) -> bool:
        keys = Counter(tuple(columns[role][row] for role in roles) for row in among)
        return max(keys.values(), default=0) == 1

    def hand_down(roles: Sequence[Role], above: int, row: int) -> None:
        for column in (columns[role] for role in roles):
            column[row] = column[row] or column[above]

    def goes_deeper(above: int, row: int) -> bool:
        return (depths[row] or 0) > (depths[above] or float("inf"))

    # A cell merged over all of a face's rows, saved as text, leaves its name in the first alone.
    named = [row for row in rows if face[row]]
    if 2 * len(named) <= len(rows) and never_repeats(FACE_NAMES, named):
        for above, row in pairs:
            if not face[row]:
                hand_down(FACE_NAMES, above, row)
    # A test's later holes leave its face, or its face and time, to its first row.
    for roles, is_stated in (
        (FACE_NAMES + WHEN, date),
        (FACE_NAMES + WHEN, cycle),
        (FACE_NAMES, face),
    ):
        stated = [row for row in rows if is_stated[row]]
        if len(stated) == len(rows) or not never_repeats(FACE_NAMES + WHEN, stated):
            continue
        for above, row in pairs:
            same_test = all(columns[r][row] in (None, columns[r][above]) for r in FACE_NAMES + WHEN)
            if same_test and not is_stated[row] and (hole[row] or goes_deeper(above, row)):
                hand_down(roles, above, row)
    # A hole's later depths leave its number to its first row.
    for above, row in pairs:
        if hole[row] or not goes_deeper(above, row):
            continue
        if all(columns[r][row] == columns[r][above] for r in FACE_NAMES + WHEN):
            hand_down([Role.HOLE], above, row)


def _texts(readings: Readings, role: Role) -> list[str | None]:
    cells = readings.names(role)
    stated = (cell for cell in set(cells) if cell is not None and not is_gap(plain(cell)))
    texts = {cell: level_name(cell).removesuffix(".0") for cell in stated}  # as pandas saves 1
    return list(map(texts.get, cells))
