"""An entry in the registry: what a question reads, how it judges and what it prints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from firedamp.questions.options import Option
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.assessments.base import ROWS, Assessment
from firedamp_models.assessments.outputs import OUTCOME_NAMES, OWN_OUTPUTS
from firedamp_models.domain.fields import Task


class ModelUse(Enum):
    CLEARS = auto()  # with none, the rules answer alone and clear nothing
    REQUIRED = auto()
    ADVISES = auto()  # if the mine has trained one; a demo has no say


@dataclass(frozen=True, eq=False)
class Question:
    """`judge` is an `Assessment` of rows, or a `Report` on a stored model."""

    verb: str
    subject: str
    summary: str
    judge: Any
    inputs: Mapping[str, ColumnSpec] = field(default_factory=dict)  # by table
    task: Task | None = None  # of its model
    model_use: ModelUse = ModelUse.ADVISES
    obeys_events: bool = False  # the record's
    options: tuple[Option, ...] = ()
    form: str | None = "results.html"  # the template to print and sign
    example: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        judges = (self.judge, *self.judge.part_types.values()) if self.judges_rows else ()
        for output in (output for judge in judges for output in judge.outputs):
            if OUTCOME_NAMES & {output.key, output.column} and output.attribute not in OWN_OUTPUTS:
                raise TypeError(f"{self.path} gives its own verdict, which only the runner may")

    @property
    def path(self) -> str:
        return f"{self.verb}/{self.subject}"

    @property
    def judges_rows(self) -> bool:
        return issubclass(self.judge, Assessment)

    @cached_property
    def may_clear(self) -> bool:
        return not self.judges_rows or self.judge.gives_reasons()

    @property
    def is_about_a_task(self) -> bool:
        return self.subject == self.task

    @property
    def rows_stand_alone(self) -> bool:
        """Then they may be answered in slices, or beside other callers' rows."""
        return self.judges_rows and self.judge.is_by_row and not self.inputs[ROWS].names

    @property
    def takes_one_file(self) -> bool:
        return self.rows_stand_alone or not self.judges_rows

    @property
    def parts(self) -> list[str]:
        """Its further tables of results that a caller may ask for."""
        parts = self.judge.part_types.items() if self.judges_rows else ()
        return [name for name, part in parts if not part.is_by_row]

    @property
    def formats(self) -> tuple[str, ...]:
        if not self.judges_rows:
            return self.judge.formats
        return ("json", "csv", "xlsx", *["html"] * bool(self.form))

    @cached_property
    def all_options(self) -> tuple[Option, ...]:
        flags = (
            Option(n, bool, f"One row for each of the {n}.", default=False) for n in self.parts
        )
        return (*self.options, *flags)
