"""Why did the model give each row its answer?"""

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.arrays import Array
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.outputs import Each, Nullable, OneOf, Output, Value
from firedamp_models.inference.explanation import explain

DECIMALS = 4


class Case(TypedDict):
    case: str
    values: dict[str, Value]
    target: float


class Swing(TypedDict):
    """The lowest and highest answer as a missing factor crosses its range."""

    low: float
    high: float
    swing: float


class Contributions(TypedDict):
    """The baseline, a typical row's answer, and the contributions add up to the answer."""

    baseline: float
    contributions: dict[str, float]
    similar_cases: list[Case]
    missing: dict[str, Swing]


class ExplanationResults:
    outputs = (
        Output("reply", Contributions | None, "explanation"),
        Output("baseline", float | None, column="baseline"),
        Output("contributions", float | None, column="contribution_{}"),
        Output("swings", float | None, column="swing_{}"),
        Output("case_names", list[str], column="similar_cases"),
    )

    def __init__(self, assessment: Modelled) -> None:
        assert assessment.model and assessment.rows
        self._modelled, self._predictor = assessment.modelled, assessment.model.predictor
        self._why = why = explain(self._predictor, assessment.rows)
        self.baseline = np.where(self._modelled, round(why.baseline, DECIMALS), np.nan)
        self.contributions = self._by_factor(why.contributions)
        self.swings = self._by_factor(why.high - why.low)

    def _by_factor(self, matrix: Array) -> dict[str, Array]:
        shown = np.where(self._modelled, matrix.T, np.nan).round(DECIMALS) + 0.0  # never -0.0
        return dict(zip(self._predictor.factors.names, shown, strict=True))

    @property
    def case_names(self) -> Each:
        names = np.array(self._predictor.cases.names, dtype=object)[self._why.similar].tolist()
        return Each(
            [row if shown else [] for row, shown in zip(names, self._modelled, strict=True)]
        )

    @property
    def reply(self) -> Nullable:
        used, places = np.unique(self._why.similar, return_inverse=True)
        cases = [self._case(at) for at in used.tolist()]
        reply = {
            "baseline": round(self._why.baseline, DECIMALS),
            "contributions": self.contributions,
            "similar_cases": [OneOf(cases, rank) for rank in places.T],
            "missing": self._missing(),
        }
        return Nullable(reply, self._modelled)

    def _case(self, at: int) -> Case:
        cases = self._predictor.cases
        cells = zip(self._predictor.factors.each, cases.measured[at].tolist(), strict=True)
        values = {f.name: None if value != value else f.decode(value) for f, value in cells}
        return {"case": cases.names[at], "values": values, "target": float(cases.target[at])}

    def _missing(self) -> Each:
        """Each row's gaps, the widest swing first."""
        why, names = self._why, self._predictor.factors.names
        gaps = np.nonzero(~np.isnan(why.low))
        ends = (end[gaps].round(DECIMALS) for end in (why.low, why.high, why.high - why.low))
        missing: list[dict[str, Swing]] = [{} for _ in self._modelled]
        cells = zip(*(column.tolist() for column in (*gaps, *ends)), strict=True)
        for row, j, low, high, swing in sorted(cells, key=lambda gap: -gap[-1]):
            missing[row][names[j]] = {"low": low, "high": high, "swing": swing}
        return Each(missing)
