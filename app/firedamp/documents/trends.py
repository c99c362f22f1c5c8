"""Each index of a face along its chainage, or else over its dates."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from firedamp.documents.charts import BOTTOM, LEFT, RIGHT, TOP, Axis, Chart
from firedamp.documents.rendering import figure
from firedamp_models.assessments.face.history import Entry
from firedamp_models.domain.calendar import NO_YEAR, day_numbers

LONGEST_DAYS_WITHOUT_YEAR = 200


class Reading(NamedTuple):
    """One index of one row, under the limits that the rules applied to that row."""

    verdict: str
    value: float
    trips_from: float
    clears_under: float


class Scale(NamedTuple):
    """What the tests are drawn against, and where each stands on it."""

    name: str  # chainage, date, cycle or order
    positions: Sequence[float]

    def tick(self, position: float) -> str:
        if self.name != "date":
            return figure(position, 7)
        day = date.fromordinal(min(max(round(position), 1), date.max.toordinal()))
        is_long = max(self.positions) - min(self.positions) > LONGEST_DAYS_WITHOUT_YEAR
        return day.isoformat()[:7] if is_long and day.year > NO_YEAR else day.isoformat()[5:]


class Trend(NamedTuple):
    header: str
    scale: Scale
    readings: Sequence[Reading]  # each test's gravest

    @property
    def chart(self) -> Chart:
        xs = self.scale.positions
        if self.scale.name != "chainage":  # so that every tick is a whole day or cycle
            xs = [*xs, min(xs) + 4]
        ys = [0, *(max(each.value, each.trips_from) * 1.05 for each in self.readings)]
        return Chart(Axis.around(xs, LEFT, RIGHT), Axis.around(ys, BOTTOM, TOP))

    def steps(self, chart: Chart, limit: str) -> str:
        """A limit as a line, which moves halfway between two tests that it differs for."""
        xs = chart.x.places(self.scale.positions)
        ys = chart.y.places([getattr(each, limit) for each in self.readings])
        path = f"M{LEFT} {ys[0]}"
        for at in range(1, len(xs)):
            path += f"H{(xs[at - 1] + xs[at]) / 2:.1f}V{ys[at]}" * (ys[at] != ys[at - 1])
        return f"{path}H{RIGHT}"


def scale_of(tests: Sequence[Entry], numbers: Sequence[int]) -> Scale:
    """The first that every test states, that tells some apart and that never runs backward."""
    scales: dict[str, Sequence[float | None]] = {
        "chainage": [test.state.chainage for test in tests],
        "date": _days(tests),
        "cycle": [test.visit.cycle for test in tests],
    }
    for name, positions in scales.items():
        stated = [each for each in positions if each is not None]
        if len(stated) == len(tests) and stated == sorted(stated) and stated[0] < stated[-1]:
            return Scale(name, stated)
    return Scale("order", numbers)


def _days(tests: Sequence[Entry]) -> list[float | None]:
    """The tests of one day share it out."""
    dates = [test.visit.rows[0].date for test in tests]
    certain = {text: first for text, (first, last) in day_numbers(dates).items() if first == last}
    days = [certain.get(text) for text in dates]
    counts, before, found = Counter(days), Counter[int | None](), list[float | None]()
    for day in days:
        found.append(day and day + before[day] / counts[day])
        before[day] += 1
    return found
