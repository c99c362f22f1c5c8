"""The replies' shapes, for OpenAPI. Replies are plain dicts; the tests hold them to these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from firedamp.api.inputs import Name

Value = float | str | None


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid")


class FieldError(Shape):
    field: str
    message: str


class Notice(Shape):
    code: str
    message: str


class Problem(Notice):
    fields: list[FieldError]


class Error(Shape):
    error: Problem


class ModelIdentity(Shape):
    name: str
    version: str
    demo: bool


class Case(Shape):
    case: str
    values: dict[str, Value]
    target: float


class Swing(Shape):
    """The lowest and highest answer as a missing factor crosses its range."""

    low: float
    high: float
    swing: float


class Explanation(Shape):
    """The baseline, a typical row's answer, and the contributions add up to the answer."""

    baseline: float
    contributions: dict[str, float]
    similar_cases: list[Case]
    missing: dict[str, Swing]


class Answer(Shape):
    id: Name
    in_domain: bool
    imputed: dict[str, Value]
    warnings: list[Notice]
    model: ModelIdentity


class Interval(Shape):
    lower: float
    upper: float
    level: float


class Limit(Shape):
    value: float
    status: Literal["above", "below", "uncertain"]


class GasContent(Answer):
    gas_content_m3_t: float
    interval: Interval
    limit: Limit
    reasons: list[str]
    explanation: Explanation | None = None


class Prediction(Shape):
    outburst: bool
    probability: float
    threshold: float


class Rule(Shape):
    id: str
    source: str
    status: Literal["tripped", "clear", "not_evaluated"]
    values: dict[str, float | bool]
    limits: dict[str, Any]


class Outburst(Answer):
    """`undetermined` is to be treated as dangerous."""

    verdict: Literal["danger", "no_danger_indicated", "undetermined"]
    prediction: Prediction | None
    rules: list[Rule]
    measure_next: list[str]
    reasons: list[str]
    explanation: Explanation | None = None


class Imputation(Answer):
    """A number's range is [low, high]; a category's lists its levels."""

    values: dict[str, Value | list[str]]
    ranges: dict[str, list[Value]]


class Columns(Shape):
    """`warnings` explains the codes in the column of that name."""

    columns: dict[str, list[Any]]
    warnings: list[Notice]
    model: ModelIdentity


class Upload(Columns):
    headers: list[str]
    cells: list[list[str]]
    sheet_rows: list[int]
    unread_columns: list[str]
    missing_factors: list[str]
    skipped_rows: list[dict[str, int | str]]
    reading: list[str]


class Models(Shape):
    models: list[dict[str, Any]]
    faults: list[Notice]


class Health(Shape):
    status: Literal["live", "ready"]
    faults: list[Notice] = []
