"""The question that each task's model answers."""

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.answer import Answer, answer, model_caveats
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.estimate import GasContent, GasPressure
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.outburst import Outburst
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings

PREDICTIONS: dict[Task, type[Modelled]] = {
    Task.GAS_CONTENT: GasContent,
    Task.GAS_PRESSURE: GasPressure,
    Task.OUTBURST: Outburst,
}


def predict(readings: Readings, limits: Limits, model: Model) -> Answer:
    inputs = Inputs({ROWS: readings}, limits, model)
    return answer(PREDICTIONS[model.card.task], inputs, model_caveats(model))
