"""What a question is given, and what it offers: results, danger and evidence, but no verdict."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.outputs import Output
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.messages import FiredampError, Message

ROWS = "rows"  # the table that every question reads


@dataclass
class Inputs:
    tables: Mapping[str, Readings]
    limits: Limits = STATUTE
    model: Model | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def readings(self) -> Readings:
        return self.tables[ROWS]


class Assessment:
    """Has one result for each row, unless `sources` says otherwise."""

    outputs: ClassVar[tuple[Output, ...]]
    explains: ClassVar[tuple[Output, ...]] = ()  # further columns of an explanation
    outcomes: ClassVar[Sequence[str]] = ("undetermined", "no_danger_indicated", "danger")
    part_types: ClassVar[Mapping[str, type["Assessment"]]] = {}  # its further tables of results
    is_by_row: ClassVar[bool] = True
    name: ClassVar[str] = ""  # in the audit log, if not the question's subject

    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.limits, self.model = inputs, inputs.limits, inputs.model
        self.readings = readings = inputs.readings
        self.count = readings.rows  # of results
        self.findings: list[Finding] = []
        self.dangers: dict[str, Mask] = {}  # by reason
        self.evidence = readings.no_row  # of safety
        self.row_warnings: list[RowWarning] = []
        self.errors = {
            row: FiredampError("invalid_input", faults) for row, faults in readings.faults.items()
        }
        self.parts: dict[str, Assessment] = {}
        self.summary: list[Message] = []
        self.notes: list[Message] = []  # warnings about the request as a whole

    @classmethod
    @cache
    def gives_reasons(cls) -> bool:
        """One that only fills gaps does not, and no doubt bears on it."""
        return any(output.attribute in ("outcome", "reasons") for output in cls.outputs)

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str] | None:
        """A table needs a column for one of these. None if any will do."""
        return None

    @classmethod
    def missing_input(cls, model: Model | None) -> FiredampError:
        return FiredampError("no_factors", factors=list(cls.sufficient_fields(model) or ()))

    def warn(
        self, code: str, where: Mask, fields: Sequence[str] = (), *, blocks: bool = False
    ) -> None:
        if np.count_nonzero(where):
            self.row_warnings.append(RowWarning(code, where, fields, blocks))

    def result(self, attribute: str, cleared: Mask) -> Any:
        return getattr(self, attribute)
