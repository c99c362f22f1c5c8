"""What is asked, apart from the rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from firedamp import input_limits
from firedamp.store.registry import Served
from firedamp_models.assessments import Assessment
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.inference.cost import seconds_for
from firedamp_models.messages import Language


class Question(NamedTuple):
    assessment: type[Assessment]
    served: Served
    language: Language = "en"
    explained: bool = False

    def ask(self, readings: Readings) -> Assessment:
        if self.served.is_fallback:
            readings.warnings.append(RowWarning("fallback_model", readings.every_row))
        return self.assessment(readings, self.served.limits, self.served.model)

    def check_work(self, parts: Iterable[Readings]) -> float:
        """About how many seconds the answer takes. Past the limits it is refused, unstarted."""
        if not (model := self.served.model):
            return 0.0
        names, rows, holed, gaps = model.predictor.factors.names, 0, 0, 0
        for readings in parts:
            stated = [readings.stated(name) for name in names if name in readings.values]
            missing = len(names) - np.sum([readings.no_row, *stated], axis=0)
            rows, holed = rows + readings.rows, holed + int(np.count_nonzero(missing))
            gaps += int(missing.sum())
        seconds = seconds_for(model.predictor, rows, holed, gaps, self.explained)
        input_limits.check_work(rows, seconds, rows * len(names) * (4 if self.explained else 1))
        return seconds

    def can_answer(self, readings: Readings) -> bool:
        """Whether there is any column to answer from."""
        return not readings.values.keys().isdisjoint(self.assessment.enough(self.served.model))
