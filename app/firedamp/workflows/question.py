"""What is asked, apart from the rows."""

from typing import NamedTuple

from firedamp.store.registry import Served
from firedamp_models.assessments import Assessment
from firedamp_models.domain.readings import Readings, RowWarning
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

    def can_answer(self, readings: Readings) -> bool:
        """Whether there is any column to answer from."""
        return not readings.values.keys().isdisjoint(self.assessment.enough(self.served.model))
