"""The sample mine's rows. They are synthetic: nothing here was measured."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from firedamp.record.kinds import CHECKS, FACES, PLACES, POINTS, UNITS, Kind
from firedamp.record.rows import RowCells

SEAM = {"seam": "13-1"}
LAST_SHIFT = datetime(2026, 3, 12, 9)
SECTION_OF = {"1121": "E1", "1123": "E1", "1125": "E1", "1127": "E1", "1322": "E2"}


def _test(stage: str, cycle: int, chainage: float, k1: float, cuttings: float) -> list[RowCells]:
    """Three holes, of which the middle one reads highest."""
    return [
        {"stage": stage, "cycle": cycle, "chainage_m": chainage, "hole": hole, "hole_depth_m": 10}
        | {"k1": round(k1 * share, 2), "cuttings_kg_m": round(cuttings * share, 1), "wet": "no"}
        for hole, share in ((1, 0.8), (2, 1.0), (3, 0.9))
    ]


def _measure(cycle: int, chainage: float) -> list[RowCells]:
    return [{"stage": "measure", "cycle": cycle, "chainage_m": chainage, "hole_depth_m": 15}]


def _advance(cycle: int, metres: float) -> list[RowCells]:
    return [{"stage": "advance", "cycle": cycle, "advance_m": metres}]


_VISITS = {
    "1121": [  # met danger, took its measures, and goes on
        _test("prediction", 1, 100, 0.21, 2.8),
        _test("prediction", 2, 107, 0.27, 3.0),
        _test("prediction", 3, 114, 0.36, 3.4),
        _test("prediction", 4, 121, 0.58, 4.6),
        _measure(4, 121),
        _test("check", 4, 121, 0.31, 3.1),
        _test("prediction", 5, 128, 0.28, 3.0),
        _measure(5, 128),
        _test("check", 5, 128, 0.21, 2.8),
        _test("prediction", 6, 135, 0.24, 2.9),
        _advance(6, 3),
    ],
    "1123": [  # over the limit now
        _test("prediction", 1, 40, 0.25, 3.1),
        _test("prediction", 2, 47, 0.34, 3.6),
        _test("prediction", 3, 54, 0.43, 4.4),
        _test("prediction", 4, 61, 0.62, 5.1),
    ],
    "1125": [  # driven past what was allowed
        _test("prediction", 1, 210, 0.18, 2.6),
        _test("prediction", 2, 217, 0.2, 2.7),
        _test("prediction", 3, 224, 0.22, 2.9),
        _advance(3, 11),
    ],
    "1127": [  # has used up its metres
        _test("prediction", 1, 12, 0.16, 2.5),
        _test("prediction", 2, 20, 0.19, 2.4),
        _advance(2, 8),
    ],
    "1322": [  # in a dangerous section, on ground that was drained
        _test("prediction", 1, 60, 0.3, 3.3),
        _test("prediction", 2, 67, 0.26, 3.2),
        _test("prediction", 3, 74, 0.29, 3.5),
    ],
}
# A section, then each point's place along strike, depth, pressure and content.
_POINTS = {
    "E1": [(0, 455, 0.31, 3.6), (0, 510, 0.38, 4.2), (420, 560, 0.44, 4.7), (420, 612, 0.48, 5.1)],
    "E2": [(900, 590, 0.62, 6.4), (900, 655, 0.81, 9.2)],
    "W1": [(-600, 470, 0.29, 3.9), (-600, 525, 0.35, 4.4)],
}
_UNIT = {"unit": "U1", "face": "1322"}
_DRAINED = {
    "measure": "strip_cross_strata", "from_m": 0, "to_m": 200, "gas_content_m3_t": 11.2,
    "reserves_t": 29_400, "drained_m3": 176_000, "longest_days": 210, "shortest_days": 180,
}  # fmt: skip
_RESIDUALS = {40: 5.1, 80: 5.4, 120: 4.9, 160: 5.3}


def _face_rows() -> Iterator[RowCells]:
    for face, visits in _VISITS.items():
        for at, rows in enumerate(visits, 1):
            time = LAST_SHIFT - timedelta(hours=16 * (len(visits) - at))
            yield from ({"face": face, "date": f"{time:%Y-%m-%d %H:%M}"} | row for row in rows)


def _point_rows() -> Iterator[RowCells]:
    names = ("strike_m", "depth_m", "gas_pressure_mpa", "gas_content_m3_t")
    for section, points in _POINTS.items():
        for at, values in enumerate(points, 1):
            place: RowCells = {"section": section, "borehole": f"{section}-{at}"}
            yield place | dict(zip(names, values, strict=True))


def sample_rows() -> dict[Kind, list[RowCells]]:
    rows: dict[Kind, list[RowCells]] = {
        PLACES: [{"section": section, "face": face} for face, section in SECTION_OF.items()],
        POINTS: list(_point_rows()),
        UNITS: [_UNIT | _DRAINED],
        CHECKS: [
            _UNIT | {"chainage_m": at, "residual_content_m3_t": content}
            for at, content in _RESIDUALS.items()
        ],
        FACES: list(_face_rows()),
    }
    return {kind: [SEAM | row for row in some] for kind, some in rows.items()}
