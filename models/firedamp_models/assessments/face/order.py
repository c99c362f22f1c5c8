"""Which rows make one test, and in which order a face's tests were made."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from firedamp_models.assessments.face.rows import Row
from firedamp_models.domain.calendar import cycle_number, read_date
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.days import Days, possible_days

Span: TypeAlias = tuple[float, float]  # the earliest and the latest that it may be
ANY_TIME = (-math.inf, math.inf)
# A night shift may open its day or close it, and a crew's letter tells no time.
_SHIFTS = {
    0: r"零点|0?0点", 1: r"早|白|八点|0?8点|day|morning|early", 2: r"中|四点|十六点|16点|afternoon",
    3: r"晚|evening|late",
}  # fmt: skip


class When(NamedTuple):
    days: Span
    minute: Span
    shift: Span
    cycle: Span
    chainage: Span


@dataclass
class Visit:
    """The rows of one stage at one time."""

    rows: list[Row]
    when: When
    shift: str | None
    cycle: int | None

    @property
    def stage(self) -> Stage:
        return self.rows[0].stage

    @property
    def day(self) -> Span:
        return self.when.days

    @property
    def possible_days(self) -> Days | None:
        """By its own date alone, to compare with what other ledgers say."""
        return possible_days(self.rows[0].date)


def visits_of(rows: Sequence[Row], days: Mapping[int, Span]) -> list[Visit]:
    """`days` has each dated row's. What could not be read still groups the rows that share it."""
    alike = defaultdict[object, list[Row]](list)
    for row in rows:
        shift = row.shift or (row.date and read_date(row.date).shift)
        cycle = row.cycle and (cycle_number(row.cycle) or row.cycle)
        alike[row.stage, days.get(row.at, row.date), shift and shift.rstrip("班"), cycle].append(
            row
        )
    apart = (
        some for same in alike.values() for here in _by_chainage(same) for some in _by_clock(here)
    )
    visits = [_visit(rows, days) for rows in apart]
    return _joined_over_midnight(sorted(visits, key=lambda v: (v.when, v.stage, v.shift or "")))


def _by_chainage(rows: list[Row]) -> list[list[Row]]:
    """A face that has moved is being tested again."""
    chainages = sorted({row.chainage for row in rows if row.chainage is not None})
    if len(chainages) < 2:
        return [rows]
    found = defaultdict[float | None, list[Row]](list)
    for row in rows:
        found[row.chainage].append(row)
    return list(found.values())


def _by_clock(rows: list[Row]) -> list[list[Row]]:
    """Each hole may have a time of its own. The same hole at a later time is another test."""
    by_minute = defaultdict[int | None, list[Row]](list)
    for row in rows:
        by_minute[read_date(row.date).minute if row.date else None].append(row)
    if len(by_minute) == 1 or None in by_minute:
        return [rows]
    found: list[list[Row]] = [[]]
    for _, some in sorted(by_minute.items()):
        drilled = {(row.hole, row.hole and row.depth) for row in found[-1]}
        if any((row.hole, row.hole and row.depth) in drilled for row in some):
            found.append([])
        found[-1] += some
    return found


def _visit(rows: list[Row], days: Mapping[int, Span]) -> Visit:
    first, written = rows[0], [read_date(row.date) for row in rows if row.date]
    shift = first.shift or (written[0].shift if written else None)
    cycle = cycle_number(first.cycle) if first.cycle else None
    when = When(
        days.get(first.at, ANY_TIME),
        _span([each.minute for each in written if each.minute]),  # Excel gives a day as 00:00
        _span_of_shift(shift or ""),
        _span([] if cycle is None else [cycle]),
        _span([row.chainage for row in rows if row.chainage is not None]),
    )
    return Visit(rows, when, shift, cycle)


@lru_cache(maxsize=256)
def _span_of_shift(shift: str) -> Span:
    name = shift.lower()
    return _span(
        [n for n, names in _SHIFTS.items() if re.fullmatch(f"({names})(班| shift)?", name)]
    )


def _span(values: Sequence[float]) -> Span:
    return (min(values), max(values)) if values else ANY_TIME


def _joined_over_midnight(visits: list[Visit]) -> list[Visit]:
    """A numbered cycle may run into the next shift or day with its remaining holes."""
    joined: list[Visit] = []
    for visit in visits:
        if joined and _goes_on(joined[-1], visit):
            joined[-1].rows += visit.rows
        else:
            joined.append(visit)
    return joined


def _goes_on(first: Visit, second: Visit) -> bool:
    holes = [{row.hole for row in each.rows} for each in (first, second)]
    places = {each.when.chainage for each in (first, second)} - {ANY_TIME}
    return (
        first.cycle is not None
        and (first.stage, first.cycle) == (second.stage, second.cycle)
        and second.day[1] - first.day[0] <= 1
        and len(places) < 2
        and None not in holes[0] | holes[1]
        and holes[0].isdisjoint(holes[1])
    )


def in_order(visits: list[Visit]) -> Iterator[list[Visit]]:
    """In time, as groups within which the order cannot be told."""
    for criterion, name in enumerate(When._fields):
        groups = _split(visits, lambda visit, at=criterion: visit.when[at])  # type: ignore[misc]
        if len(groups) > 1 and _is_credible(groups, criterion, restarts=name == "cycle"):
            for group in groups:
                yield from in_order(group) if len(group) > 1 else [group]
            return
    yield visits


def _split(visits: list[Visit], span: Callable[[Visit], Span]) -> list[list[Visit]]:
    groups: list[list[Visit]] = []
    end = -math.inf
    for visit in sorted(visits, key=span):
        if not groups or span(visit)[0] > end:
            groups.append([])
        groups[-1].append(visit)
        end = max(end, span(visit)[1])
    return groups


def _is_credible(groups: list[list[Visit]], criterion: int, *, restarts: bool) -> bool:
    """A clock or a shift orders only one day. Cycles and chainages must agree with the days, and
    cycle numbers that come twice may start again with each day or shift."""
    days = {visit.day for group in groups for visit in group}
    if When._fields[criterion] in ("minute", "shift"):
        return len(days) == 1 and ANY_TIME not in days
    latest_start = -math.inf
    for group in groups:
        if any(visit.day[1] < latest_start for visit in group):
            return False
        latest_start = max(latest_start, *(visit.day[0] for visit in group))
        if restarts and sum(visit.stage is Stage.PREDICTION for visit in group) > 1:
            return False
    return True
