"""The questions that Firedamp answers: columns of readings in, columns of results out."""

from firedamp_models.assessments.base import Assessment
from firedamp_models.assessments.decision import Decision
from firedamp_models.assessments.estimate import GasContent, GasPressure
from firedamp_models.assessments.imputation import Imputation
from firedamp_models.assessments.outburst import Outburst

ASSESSMENTS: dict[str, type[Decision]] = {
    each.name: each for each in (GasContent, GasPressure, Outburst)
}

__all__ = ["ASSESSMENTS", "Assessment", "Decision", "Imputation"]
