"""Questions that answer for places, each from many rows, in plain code over typed records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any, cast, get_type_hints

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.assessments.base import Assessment, Inputs
from firedamp_models.assessments.outputs import (
    REASONS,
    UNREAD_CELLS,
    VERDICT,
    WARNINGS,
    Each,
    Output,
)
from firedamp_models.domain.places import Place, PlaceIndex, Places, has_no_other_name
from firedamp_models.domain.readings import RowWarning
from firedamp_models.messages import Message, Sentences

MOST_WORDED = 10  # faults or causes of one place, and the other names that it may have


@dataclass(frozen=True)
class UnmatchedName:
    """A place is held back because its `name` may mean the same as `other`."""

    column: str
    name: str
    other: str


@dataclass
class Judgement:
    """What the rules found of one place. A warning's only detail is the `fields` that it names."""

    result: Any  # a dataclass, as it stands unless the place clears
    rows: dict[str, list[int]]  # all that it rests on, by table
    dangers: list[str] = field(default_factory=list)
    obstacles: list[Message] = field(default_factory=list)  # each stands in the way
    warnings: list[Message] = field(default_factory=list)
    evidence: bool = False
    if_cleared: dict[str, Any] = field(default_factory=dict)  # what then changes in the result
    superseded: Sequence[int] = ()  # rows whose doubtful values a later test has replaced
    causes: list[Message] = field(default_factory=list)  # which rows or names, in sentences
    unmatched: list[UnmatchedName] = field(default_factory=list)

    def note_other_name(self, places: Places, place: Place, unsafe: PlaceIndex) -> None:
        """Danger in a place that may be this one keeps it from clearing."""
        others = (each for each in unsafe.possibly(place) if each != place)
        for other in dict.fromkeys(islice(others, MOST_WORDED)):
            if has_no_other_name(place, other):
                self.obstacles.append(Message("unplaced_danger"))
            else:
                self.note_unmatched(places, place, other)

    def note_unmatched(self, places: Places, place: Place, other: Place) -> None:
        own = places.shown(place)
        for column, other_name in places.shown(other).items():
            if (name := own.get(column)) and other_name and name != other_name:
                self.unmatched.append(UnmatchedName(column, name, other_name))
        if all(each.code != "unmatched_name" for each in self.obstacles):
            self.obstacles.append(Message("unmatched_name"))
            self.causes.append(Message("may_be_same", name=places.text(other)))


def outputs_of(result: type, only_in_json: Sequence[str] = ()) -> tuple[Output, ...]:
    """From a dataclass whose first field holds the place's names."""
    kinds = get_type_hints(result)
    place, *others = (each.name for each in fields(result))
    return (
        Output(place, kinds[place], place, "{}"),
        VERDICT,
        REASONS,
        *(Output(name, kinds[name], name, name * (name not in only_in_json)) for name in others),
        WARNINGS,
        Output("causes", Message | None, "causes", "causes"),
        UNREAD_CELLS,
    )


class RowsByMessage:
    """Collects which results each warning is about."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._rows = defaultdict[tuple[str, tuple[str, ...], bool], list[int]](list)

    def add(self, messages: Sequence[Message], rows: Sequence[int], *, blocks: bool) -> None:
        for message in messages:
            named = tuple(cast(Sequence[str], message.details.get("fields", ())))
            self._rows[message.code, named, blocks] += rows

    def mask(self, rows: Sequence[int]) -> Mask:
        mask = np.zeros(self._count, dtype=bool)
        mask[list(rows)] = True
        return mask

    def warnings(self) -> Iterator[RowWarning]:
        for (code, named, blocks), rows in self._rows.items():
            if rows:
                where = np.tile(self.mask(rows), (len(named), 1)) if named else self.mask(rows)
                yield RowWarning(code, where, named, blocks)


class ByPlace(Assessment):
    is_by_row = False

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self.judgements = judgements = self.judge()
        self.count, self.errors = len(judgements), {}
        self.evidence = np.array([each.evidence for each in judgements], dtype=bool)
        dangers, found = defaultdict(list), RowsByMessage(self.count)
        for at, each in enumerate(judgements):
            for reason in each.dangers:
                dangers[reason].append(at)
            found.add(each.obstacles, [at], blocks=True)
            found.add(each.warnings, [at], blocks=False)
        self.dangers = {reason: found.mask(results) for reason, results in dangers.items()}
        self.row_warnings = list(found.warnings())

    def judge(self) -> list[Judgement]:
        raise NotImplementedError

    def faults_of(self, rows: dict[str, list[int]]) -> Message | None:
        found = []
        for readings, row in ((self.inputs.tables[t], r) for t, some in rows.items() for r in some):
            for name, message in readings.faults.get(row, ()):
                if message.code != "at_cell":  # which names its own place
                    cause = Message("at_field", field=name, message=message)
                    message = Message("at_point", point=readings.label(row), cause=cause)
                found.append(message)
        return Sentences(found[:MOST_WORDED]) if found else None

    @property
    def causes(self) -> Each:
        return Each(
            [
                Sentences(each.causes[:MOST_WORDED]) if each.causes else None
                for each in self.judgements
            ]
        )

    def result(self, attribute: str, cleared: Mask) -> Any:
        if hasattr(type(self), attribute):
            return getattr(self, attribute)
        values = [getattr(each.result, attribute) for each in self.judgements]
        for at in np.flatnonzero(cleared).tolist():
            values[at] = self.judgements[at].if_cleared.get(attribute, values[at])
        if attribute != self.outputs[0].attribute:
            return Each(values)
        return {name: Each([place[name] for place in values]) for name in next(iter(values), ())}
