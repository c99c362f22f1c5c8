"""The last word. A result clears only on evidence, with no danger and nothing in doubt.

The doubts are taken from the readings before the question sees them, so it cannot drop one.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, compress
from operator import or_
from typing import Any, NamedTuple, TypeVar

import numpy as np

from firedamp_models.arrays import Indices, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import ROWS, Assessment, Inputs
from firedamp_models.assessments.by_place import ByPlace
from firedamp_models.assessments.doubts import LASTING, UNREAD, doubts_in
from firedamp_models.assessments.outputs import (
    OWN_OUTPUTS,
    Each,
    Listing,
    OneOf,
    Output,
    Sparse,
    Texts,
    Warned,
)
from firedamp_models.domain.face_rules import FACE_INDEX_NAMES
from firedamp_models.domain.fields import FACE_INDICES
from firedamp_models.domain.limits import LIMITS, Limits, Scope
from firedamp_models.domain.readings import RowWarning, constant_columns
from firedamp_models.messages import Message, Sentences

MOST_NOTES, MOST_QUOTED = 20, 8  # that one result names, and cells that it quotes
Item = TypeVar("Item")
UNDETERMINED, CLEARED, DANGER = range(3)  # places in `Assessment.outcomes`


class Caveat(NamedTuple):
    """Holds for every result."""

    code: str
    blocks: bool = False
    fields: Sequence[str] = ()

    @property
    def message(self) -> Message:
        return Message(self.code, fields=self.fields)


def model_caveats(model: Model | None) -> list[Caveat]:
    """Where a clearance rests on the model."""
    return [Caveat(code, blocks=True) for code in (model.caveats if model else ["no_model"])]


def looser_limits(limits: Limits, scope: Scope) -> list[Caveat]:
    keys = [key for key in limits.looser if LIMITS[key].scope is scope]
    return [Caveat("looser_limits", fields=keys)] if keys else []


class _Doubts(NamedTuple):
    """Of one table."""

    warnings: list[RowWarning]
    failed: list[int]
    unintelligible: frozenset[int]


def answer(judge: type[Assessment], inputs: Inputs, caveats: Sequence[Caveat] = ()) -> "Answer":
    doubts, notes = {}, list[str]()
    for name, readings in inputs.tables.items():
        warnings = doubts_in(readings, inputs.limits)
        doubts[name] = _Doubts(warnings, list(readings.faults), frozenset(readings.unintelligible))
        notes += readings.notes
    if notes:
        caveats = [*caveats, Caveat(UNREAD, True, notes[:MOST_NOTES])]
    return Answer(judge(inputs), doubts, caveats)


class Answer:
    def __init__(
        self, assessment: Assessment, doubts: Mapping[str, _Doubts], caveats: Sequence[Caveat]
    ) -> None:
        self.assessment, self.count, self.errors = assessment, assessment.count, assessment.errors
        self.model, self.limits = assessment.model, assessment.limits
        _, no_row, every_row = constant_columns(self.count)
        self._by_place = assessment if isinstance(assessment, ByPlace) else None
        self.row_warnings = [_everywhere(caveat, every_row) for caveat in caveats]
        if assessment.gives_reasons():
            self.row_warnings += self._of_results(doubts)
        else:
            self.row_warnings += assessment.readings.warnings
        self.row_warnings += assessment.row_warnings
        if self.limits.looser:
            self.row_warnings += self._looser_face_limits()
        blocked = (each.blocked for each in self.row_warnings if each.blocks)
        self.danger: Mask = reduce(or_, assessment.dangers.values(), no_row)
        self.cleared: Mask = assessment.evidence & ~reduce(or_, blocked, self.danger)
        if failed := [*self.errors, *(() if self._by_place else doubts[ROWS].failed)]:
            self.cleared[failed] = False
            general = {each.code for each in caveats} | {
                w.code for w in assessment.readings.warnings
            }
            self._leave_failed_rows_their_error(failed, general - {UNREAD})
        self.outcome_codes: Indices = self.cleared.astype(np.intp)
        self.outcome_codes[self.danger] = DANGER
        self.parts = {
            name: Answer(part, doubts, caveats) for name, part in assessment.parts.items()
        }
        self.stricter: list[tuple[Mask, Answer]] = []  # results that another answer gives

    def hold(self, warning: RowWarning) -> None:
        """Results that had cleared, for what is known beyond the question's tables."""
        self.row_warnings.append(warning)
        self.cleared = self.cleared & ~warning.rows
        self.outcome_codes[warning.rows] = UNDETERMINED

    def defer(self, results: Mask, to: "Answer") -> None:
        """To the same rows under stricter limits. In this answer they no longer clear."""
        self.stricter.append((results, to))
        self.cleared = self.cleared & ~results
        self.outcome_codes[results & ~self.danger] = UNDETERMINED

    @property
    def shares(self) -> list[tuple[Mask, "Answer"]]:
        """This answer and those that it defers to, each with the results that it gives."""
        own = constant_columns(self.count)[2]
        for results, _ in self.stricter:
            own = own & ~results
        return [(own, self), *self.stricter]

    def giving(self, result: int) -> "Answer":
        return next((other for results, other in self.stricter if results[result]), self)

    def merged(self, by_result: Callable[["Answer"], list[Item]]) -> list[Item]:
        """Each result's item, from the answer that gives it."""
        items = by_result(self)
        for results, other in self.stricter:
            theirs = by_result(other)
            for at in np.flatnonzero(results).tolist():
                items[at] = theirs[at]
        return items

    @property
    def summary(self) -> list[Message]:
        """Without any count that holds only under the looser limits."""
        others = [{m.text() for m in other.assessment.summary} for _, other in self.stricter]
        return [m for m in self.assessment.summary if all(m.text() in said for said in others)]

    def _of_results(self, doubts: Mapping[str, _Doubts]) -> Iterator[RowWarning]:
        """Each row's doubt goes to the results that rest on it, or to all if none says it does."""
        for table, (warnings, failed, unintelligible) in doubts.items():
            if table == ROWS and not self._by_place:
                yield from warnings
                continue
            rows = self.assessment.inputs.tables[table].rows
            for some, lasts in ((failed, False), (unintelligible, True)):
                where = np.isin(np.arange(rows), list(some))
                yield from self._spread(table, RowWarning("failed_point", where, (), True), lasts)
            for each in warnings:
                yield from self._spread(table, each, lasts=each.code in LASTING)

    def _spread(self, table: str, warning: RowWarning, lasts: bool) -> Iterator[RowWarning]:
        """A doubt `lasts` if no later test can replace it, as its row may say anything."""
        if not warning.where.any():
            return
        (results, rows, superseded), spread = self._sources(table), []
        for marked in np.atleast_2d(warning.where):
            hit = marked[rows] & (lasts | ~superseded)
            is_orphan = warning.blocks and np.delete(marked, rows).any()
            spread.append(np.isin(np.arange(self.count), results[hit]) | is_orphan)
        yield warning._replace(where=np.array(spread) if warning.fields else spread[0])

    def _sources(self, table: str) -> tuple[Indices, Indices, Mask]:
        """Pairs of a result and a row that it rests on, and whether that row is superseded."""
        judgements = self._by_place.judgements if self._by_place else []
        members = [each.rows.get(table, ()) for each in judgements]
        rows = np.fromiter(chain(*members), np.intp)
        results = np.repeat(np.arange(len(members)), [len(each) for each in members]).astype(
            np.intp
        )
        superseded = [row for each in judgements for row in each.superseded if table == ROWS]
        return results, rows, np.isin(rows, superseded)

    def _looser_face_limits(self) -> Iterator[RowWarning]:
        readings = self.assessment.readings
        if not FACE_INDEX_NAMES.isdisjoint(readings.values):
            rows = np.any([readings.supplied(index) for index in FACE_INDICES], axis=0)
            for caveat in looser_limits(self.limits, Scope.FACE):
                yield from self._of_results(
                    {ROWS: _Doubts([_everywhere(caveat, rows)], [], frozenset())}
                )

    def _leave_failed_rows_their_error(self, failed: list[int], general: set[str]) -> None:
        """It says it all, and a warning about their values would mislead."""
        valid = ~np.isin(np.arange(self.count), failed)
        kept = (
            each._replace(where=each.where & valid) if each.code not in general else each
            for each in self.row_warnings
        )
        self.row_warnings = [each for each in kept if each.where.any()]

    def result(self, output: Output) -> Any:
        """The verdict and its reasons are never the question's."""
        if output.attribute in OWN_OUTPUTS:
            return getattr(self, output.attribute)
        return self.assessment.result(output.attribute, self.cleared)

    @property
    def outcome(self) -> OneOf:
        return OneOf(self.assessment.outcomes, self.outcome_codes)

    @property
    def reasons(self) -> Listing:
        """Why each result does not clear: what tripped, or else what stood in the way."""
        assessment = self.assessment
        reasons = {each.id: each.tripped for each in assessment.findings} | assessment.dangers
        doubtful = self.outcome_codes == UNDETERMINED
        for row, error in self.errors.items():
            if error.code not in reasons:
                reasons[error.code] = np.zeros(self.count, dtype=bool)
            reasons[error.code][row] = doubtful[row]
        for warning in self.row_warnings:
            if warning.blocks:
                rows = doubtful & warning.rows
                reasons[warning.code] = (
                    rows | reasons[warning.code] if warning.code in reasons else rows
                )
        return Listing(list(reasons), list(reasons.values()))

    @property
    def warnings(self) -> Listing:
        items: list[Warned] = []
        masks: list[Mask] = []
        for code, where, fields, *_ in self.row_warnings:
            items += [Warned(code, name) for name in fields] or [Warned(code)]
            masks += list(where) if fields else [where]
        return Listing(items, masks)

    @property
    def legend(self) -> list[Message]:
        """What each code in a `warnings` column means."""
        named: dict[str, list[str]] = {}
        warnings = self.row_warnings
        if self.stricter:
            given = (
                each._replace(where=each.where & results)
                for results, own in self.shares
                for each in own.row_warnings
            )
            warnings = [each for each in given if each.where.any()]
        for code, where, fields, *_ in warnings:
            found = np.logical_or.reduce(where, axis=1).tolist() if fields else ()
            named.setdefault(code, []).extend(compress(fields, found))
        return [Message(code, fields=list(dict.fromkeys(each))) for code, each in named.items()]

    @property
    def error(self) -> Texts:
        return Texts(self.errors)

    @property
    def identity(self) -> dict[str, Any] | None:
        return self.model.identity if self.model else None

    @property
    def unread_cells(self) -> Each:
        """The first few that stand in each result's way, quoted."""
        tables = self.assessment.inputs.tables
        notes = [quote for each in tables.values() for quote in each.notes.values()][::-1]
        quotes = (
            [
                *notes[:1],  # a sheet, if any, which only this column carries into the next run
                *(
                    q
                    for name, some in rows.items()
                    for r in some
                    for q in tables[name].quotes.get(r, ())
                ),
                *notes[:0:-1][:MOST_QUOTED],
            ]
            for rows in self.sources
        )
        return Each([Sentences(each[:MOST_QUOTED], "; ") if each else None for each in quotes])

    @property
    def sources(self) -> list[Mapping[str, Sequence[int]]]:
        """The rows that each result rests on, by table."""
        if self._by_place:
            return [each.rows for each in self._by_place.judgements]
        return [{ROWS: [row]} for row in range(self.count)]

    @property
    def audited_inputs(self) -> Sparse:
        """What each result was made from."""
        tables = self.assessment.inputs.tables
        if not self._by_place:
            values = tables[ROWS].values
            columns = {n: c if isinstance(c, np.ndarray) else Each(c) for n, c in values.items()}
            return Sparse(columns, list(map(tables[ROWS].stated, values)))
        rows = {name: readings.as_rows() for name, readings in tables.items()}
        own = Each([[rows[ROWS][row] for row in each.get(ROWS, ())] for each in self.sources])
        # Any other table is the same for every result, so only the first line repeats it.
        first = np.arange(self.count) == 0
        return Sparse(rows | {ROWS: own}, [first | (name == ROWS) for name in rows])


def _everywhere(caveat: Caveat, rows: Mask) -> RowWarning:
    where = np.tile(rows, (len(caveat.fields), 1)) if caveat.fields else rows
    return RowWarning(caveat.code, where, caveat.fields, caveat.blocks)
