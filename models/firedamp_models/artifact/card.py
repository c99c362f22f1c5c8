"""The model card: what a model is and how far to trust it. Its keys are public."""

from dataclasses import dataclass, field
from typing import Any, Literal

from firedamp_models.domain.fields import Task


def _if_any() -> Any:
    """A key that a card leaves out where it does not apply."""
    return field(default=None, metadata={"omit_none": True})


@dataclass(frozen=True)
class Notice:
    code: str
    message: str


@dataclass(frozen=True)
class Identity:
    name: str
    version: str
    demo: bool


@dataclass(frozen=True)
class FactorCard:
    name: str
    unit: str
    gaps: int
    kind: Literal["number", "grade", "flag", "category"]
    range: tuple[float, ...] | None = _if_any()
    dangerous_side: Literal["low", "unknown", "high"] | None = _if_any()
    levels: tuple[str, ...] | None = _if_any()


@dataclass(frozen=True)
class Tuning:
    search: str
    fitness: str
    evaluations: int
    rows: int
    kernel: str | None = _if_any()
    power: float | None = _if_any()
    trust: float | None = _if_any()
    sigma: float | None = _if_any()
    C: float | None = _if_any()
    screened_out: tuple[str, ...] | None = _if_any()


@dataclass(frozen=True)
class Approximation:
    """Where fewer than all rows were used."""

    tuned_on_rows: int | None = _if_any()
    landmarks: int | None = _if_any()


@dataclass(frozen=True)
class EstimateScores:
    rows: int
    rmse: float | None = None
    mae: float | None = None
    mean_relative_error: float | None = None
    rmse_spread: float | None = None
    coverage: float | None = None
    interval_width: float | None = None
    above_upper: float | None = None

    @property
    def error(self) -> float | None:
        return self.rmse


@dataclass(frozen=True)
class AlarmScores:
    rows: int
    caught: float | None = None
    caught_interval: tuple[float, ...] | None = None
    false_alarms: float | None = None
    false_alarms_interval: tuple[float, ...] | None = None
    accuracy: float | None = None
    kappa: float | None = None
    auc: float | None = None
    brier: float | None = None

    @property
    def error(self) -> float | None:
        return self.brier


Scores = EstimateScores | AlarmScores


@dataclass(frozen=True)
class Validation:
    """If `skipped`, the scores are optimistic, as the model was tuned on the scored rows."""

    skipped: bool
    folds: int
    repeats: int
    holdout: bool
    scores: Scores
    baselines: dict[str, Scores]
    rmse_with_suspects: float | None = _if_any()


@dataclass(frozen=True)
class Clearing:
    """What became of the held-out rows at one limit."""

    limit: float
    rows_under: int
    rows_over: int
    cleared_share: float | None  # of the rows under the limit
    false_clear_rate: float | None  # of the rows at or over it
    false_clear_interval: tuple[float, ...] | None


@dataclass(frozen=True)
class Compared:
    scores: Scores
    clearing: Clearing | None


@dataclass(frozen=True)
class SideBySide:
    """A new version and the active one, on the same rows."""

    rows: int
    new: Compared
    active: Compared


@dataclass(frozen=True)
class Suspect:
    """A target that looks like a slipped decimal point. It was neither learned from nor scored."""

    row: str
    value: float
    expected: float


@dataclass(frozen=True)
class Alarm:
    threshold: float
    caught: float | None = _if_any()
    false_alarm_rate: float | None = _if_any()


@dataclass(frozen=True)
class SamplingCard:
    """What kind of measurement a model answers for, and what it took from rows of other kinds."""

    answers_for: Literal["underground", "core", "unstated"]
    ledgers: tuple[str, ...]  # of the reference rows, which the card's `rows` counts
    auxiliary_rows: int = 0
    auxiliary_ledgers: tuple[str, ...] = ()
    auxiliary_weight: float = 0.0  # the share of their trend that proved to help
    higher_ledgers: tuple[str, ...] | None = _if_any()  # where ledgers were found to disagree
    level_difference: float | None = _if_any()
    too_few_higher: bool = False  # so the model could not answer for the higher ledgers

    @property
    def caveats(self) -> list[str]:
        holding = {"cores_only": self.answers_for == "core", "may_read_low": self.too_few_higher}
        return [code for code, holds in holding.items() if holds]


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a model is called, and what it was trained on."""

    name: str = "default"
    version: str = ""
    source: str
    target: str
    group: str | None = None
    mines: tuple[str, ...] = ()
    where: tuple[str, ...] = ()  # the conditions that picked its rows
    demo: bool = False
    synthetic: bool = False


@dataclass(frozen=True, kw_only=True)
class Card(Provenance):
    task: Task
    method: str
    trained_at: str
    firedamp: str
    seed: int
    rows: int
    data_digest: str
    factors: tuple[FactorCard, ...]
    tuning: Tuning
    approximation: Approximation | None
    validation: Validation | None
    alarm: Alarm | None = _if_any()
    clearing: Clearing | None = _if_any()
    limits_at_training: dict[str, float] | None = _if_any()  # the regional ones
    sampling: SamplingCard | None = _if_any()
    suspects: tuple[Suspect, ...] = ()
    no_skill: bool
    contradicted_sides: tuple[str, ...] = ()
    warnings: tuple[Notice, ...]
