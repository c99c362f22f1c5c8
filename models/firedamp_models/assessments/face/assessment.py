"""A verdict for each reading, which is its test's."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal

import numpy as np

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Assessment, Inputs
from firedamp_models.assessments.by_place import RowsByMessage
from firedamp_models.assessments.doubts import PENDING_HERE
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.assessments.face.history import RUNNING_HIGH, Entry
from firedamp_models.assessments.face.indices import INDICES
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.outputs import (
    ERROR,
    REASONS,
    VERDICT,
    WARNINGS,
    OneOf,
    Output,
    Sparse,
)
from firedamp_models.assessments.rule_results import RULES, rule_results
from firedamp_models.domain.face_rules import FACE_INDEX_NAMES
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError, Message

_NOT_BY_A_READING = ("advanced_too_far", "structural_zone")


class Face(Assessment):
    """`indices` speaks of the row's own numbers, and is no clearance. `verdict` is its test's."""

    outputs = (
        VERDICT,
        REASONS,
        Output("indices", Literal[INDICES], "indices", "indices"),
        RULES,
        WARNINGS,
        ERROR,
    )
    part_types = {"faces": Faces}  # noqa: RUF012

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self.parts["faces"] = self._faces = faces = Faces(inputs)
        self.findings, self.evidence = faces.indices.findings, np.zeros(self.count, dtype=bool)
        self._found = RowsByMessage(self.count)
        self._dangers = defaultdict[str, list[int]](list)
        # A total that says more than the rows may be of any face.
        of_totals = [Message("unplaced_danger")] * bool(
            self.readings.non_data and not self.readings.notes
        )
        for face, of_names in zip(faces.followed, faces.of_names, strict=True):
            carried = [*of_names, *of_totals]
            for entry in face.entries:
                rows = [row.at for row in entry.visit.rows]
                self._take(entry, rows, carried)
                if faces.unread[rows].any():
                    self._found.add([Message("cycle_not_cleared")], rows, blocks=True)
                    carried = [*of_names, *of_totals, self._why_unsettled(rows)]
        self.dangers = {finding.id: finding.tripped for finding in self.findings}
        self.dangers |= {reason: self._found.mask(rows) for reason, rows in self._dangers.items()}
        self.row_warnings = [*faces.indices.warnings, *self._found.warnings()]
        for row in set(faces.loose) - self.readings.non_data:
            self.errors[row] = self.missing_input(None)
        self._sum_up()

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return {*FACE_INDEX_NAMES, Role.STAGE}

    @classmethod
    def missing_input(cls, model: Model | None) -> FiredampError:
        return FiredampError("no_face_index")

    def _why_unsettled(self, rows: list[int]) -> Message:
        pending = self.readings.pending
        is_pending = pending is not None and pending[rows].any()
        return Message(PENDING_HERE if is_pending else "history_unread")

    def _take(self, entry: Entry, rows: list[int], carried: list[Message]) -> None:
        state, test, indices = entry.state, entry.test, self._faces.indices
        self.evidence[rows] = state.step is Step.ADVANCE
        self._found.add([*state.obstacles, *carried], rows, blocks=True)
        for reason in set(state.dangers).intersection(_NOT_BY_A_READING):
            self._dangers[reason] += rows
        if test.over_limit or test.regional:
            others = [row for row in rows if not (indices.over_limit[row] or indices.regional[row])]
            self._dangers["cycle_dangerous"] += others
            self._found.add([Message("cycle_dangerous")], others, blocks=False)
        elif set(state.dangers).difference(_NOT_BY_A_READING):
            is_regional = state.step is Step.REGIONAL_MEASURE
            reason = "earlier_precursor" if is_regional else "earlier_danger"
            self._dangers[reason] += rows
            self._found.add([Message(reason)], rows, blocks=False)
        if (entry.running or 0) >= RUNNING_HIGH and not test.over_limit:
            read = [row for row in rows if indices.share[row] is not None]
            self._found.add([Message("running_high")], read, blocks=False)

    def _sum_up(self) -> None:
        faces = self._faces
        codes = np.delete(faces.indices.codes, list(self.readings.non_data))
        unsettled, under, over = np.bincount(codes, minlength=3).tolist()
        counts = {"rows": len(codes), "over": over, "under": under, "unsettled": unsettled}
        self.summary = [Message("indices_counted", **counts)]
        lacking = {
            name: None
            for face in faces.followed
            for entry in face.entries
            for message in entry.test.holes.lacks
            for name in message.details.get("fields", ())  # type: ignore[attr-defined]
        }
        if self.count and not {Role.DATE, Role.CYCLE} & faces.filled.values.keys():
            lacking[Role.DATE] = None
        if lacking:
            self.summary.append(Message("ledger_lacks", fields=list(lacking)))

    @property
    def indices(self) -> OneOf:
        return OneOf(INDICES, self._faces.indices.codes)

    @property
    def rules(self) -> Sparse:
        return rule_results(self.findings, self._faces.indices.readings)
