"""Each drainage unit as a face's region takes it, and what it shows of the ground around."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from firedamp.record.kinds import FACES
from firedamp.record.places import key_of
from firedamp.record.rows import RowCells
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.assessments.drainage.unit import FAILED_REACH_M, CheckPoint
from firedamp_models.assessments.events import Event
from firedamp_models.assessments.ground import FoundAtAFace, UnitState
from firedamp_models.domain.choices import RegionalMeasure
from firedamp_models.domain.days import Days, earliest, latest
from firedamp_models.domain.fields import DEPTH, EARLIER_PRECURSOR, PRECURSOR, WIDTH
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place

BEFORE_DRAINAGE = Days(0, 0)  # a day before any other
_STRIPS = (
    RegionalMeasure.STRIP_CROSS_STRATA,
    RegionalMeasure.STRIP_IN_SEAM,
    RegionalMeasure.STRIP_DIRECTIONAL,
)


class RecordedUnit(NamedTuple):
    result: dict[str, Any]
    limits: Limits
    names: Sequence[RowCells]  # one that is listed twice has not passed, and holds each one's face
    listed: Sequence[RowCells]
    rows: Sequence[RowCells]  # of its check points
    points: Sequence[CheckPoint]
    trips_a_rule: bool  # in any of its rows, as its original content mostly does

    @property
    def _places(self) -> list[Place]:
        own = {name: text for name, text in self.result["unit"].items() if text}
        return [key_of(names | own, FACES.names) for names in self.names]

    def states(self) -> Iterator[UnitState]:
        result, days = self.result, [point.day for point in self.points if point.day]
        is_dated = bool(days) and len(days) == len(self.points)
        # A precursor in its own row has no date.
        has_an_end = len(days) == len(self.points) and not any(
            row.get(PRECURSOR.name) for row in self.listed
        )
        residual = max(
            result[k] or 0 for k in ("max_residual_content_m3_t", "calculated_content_m3_t")
        )
        for place in self._places:
            yield UnitState(
                result["unit"]["unit"] or "?",
                place,
                result["verdict"],
                any(PENDING in row for row in (*self.listed, *self.rows)),
                result["measure"] == RegionalMeasure.CROSSCUT,
                *self._ends(),
                checked=earliest(days),
                is_dated=is_dated,
                last_checked=self._last_day() if has_an_end else None,
                is_strip=result["measure"] in _STRIPS,
                width=_number(self.listed[0].get(WIDTH.name)) if self.listed else None,
                passes_in_zone=residual < self.limits.structural_gas_content_m3_t,
            )

    def _last_day(self) -> Days:
        """Once it has failed at a point, a later sample that passes changes nothing."""
        points, limit = self.points, self.limits.structural_gas_content_m3_t
        if any(point.failures for point in points):
            points = [p for p in points if not (p.passes and (p.content or 0) < limit)]
        return latest([point.day for point in points if point.day]) or BEFORE_DRAINAGE

    def _ends(self) -> tuple[float | None, float | None]:
        """Article 70: the 100 m around a failure do not end where its unit does."""
        start, end = self.result["from_m"] if len(self.listed) == 1 else None, self.result["to_m"]
        if start is None or end is None or end <= start:
            return None, None
        failed = [p.chainage for p in self.points if p.failures and p.chainage is not None]
        return (
            min([start, *(at - FAILED_REACH_M for at in failed)]),
            max([end, *(at + FAILED_REACH_M for at in failed)]),
        )

    def dangers(self) -> Iterator[FoundAtAFace]:
        """What was over the limit here may be so in the ground beside it, which was not drained."""
        seen = [row for row in (*self.listed, *self.rows) if _states_a_precursor(row)]
        failed = [point.day for point in self.points if point.failures]
        if not (seen or failed or self.trips_a_rule):
            return
        day = None if None in failed else latest([*filter(None, failed)]) or BEFORE_DRAINAGE
        depths = {_number(row.get(DEPTH.name)) for row in seen}
        for place in self._places:
            events = tuple(Event("", None, place, depth, None, None) for depth in depths)
            yield FoundAtAFace(place, awaits_check=False, day=day, events=events)


def _number(cell: object) -> float | None:
    return cell if isinstance(cell, int | float) else None


def _states_a_precursor(row: RowCells) -> bool:
    return any(row.get(of.name) is True for of in (PRECURSOR, EARLIER_PRECURSOR))
