"""Choosing the target, factors and groups, and setting aside what cannot be learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from firedamp.tables.read.conditions import pick_rows
from firedamp.tables.read.coordinates import ask_which_axis
from firedamp.tables.read.inspection import ColumnReader, data_names, first_few, overview
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger, no_such_column
from firedamp.tables.read.likely_columns import depth_notes, with_likely_targets
from firedamp.tables.read.stated_above import with_ground_stated_above
from firedamp.tables.read.training_doubts import doubts_in_ledger
from firedamp.tables.read.training_measurements import (
    measurement_labels,
    places_in_titles,
    read_measurements,
    with_rows_that_may_belong,
)
from firedamp.tables.read.training_sampling import LedgerSampling
from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.artifact.card import Provenance
from firedamp_models.domain.fields import FIELDS, ID, LARGEST, OUTBURST, PRESSURE, Task
from firedamp_models.domain.headers import Quantity, names_another_quantity, quantity_of
from firedamp_models.domain.levels import level_key, spellings
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import QUANTITIES, Measurements
from firedamp_models.domain.roles import GEOLOGY, Role, role_of
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.messages import FiredampError, Message, quoted
from firedamp_training.table import Table

ALL, NO_GROUP = "all", "none"
FEWEST_GROUPS = 5  # with fewer names, a column of locations is no list of boreholes


@dataclass(frozen=True)
class Choices:
    """What the user said. What is left unsaid is chosen here."""

    target: str | None = None
    factors: Sequence[str] = ()
    group: str | None = None
    where: Sequence[str] = ()
    sampling: Sequence[str] = ()  # each is [TABLE=]underground or [TABLE=]core


class TrainingData:
    """Ledgers stacked by field. A ledger that lacks a factor has gaps in it."""

    def __init__(
        self, ledgers: Sequence[Ledger], task: Task, choices: Choices, limits: Limits
    ) -> None:
        ledgers = with_ground_stated_above(ledgers)
        self.ledgers, self.task, self.choices = ledgers, task, choices
        self.notes: list[Message] = []  # what a reader of the report should know
        self._picked = pick_rows(ledgers, choices.where)
        self._readers = list(map(ColumnReader, ledgers, self._picked))
        self.target = self._named_target()
        targets = list(map(self._target, self._readers))
        self._usable = np.concatenate(list(map(self._usable_rows, self._readers, targets)))
        y = np.concatenate(targets)[self._usable]

        named_group = choices.group not in (None, NO_GROUP) and self._named(choices.group or "")
        self._sampling = LedgerSampling(ledgers, task, choices.sampling)
        names = self._factor_names(taken={self.target, named_group or ""})
        self.group = named_group or (None if choices.group else self._default_group(y, names))
        frame = self._frame(names)
        self._note_what_is_left(names)
        measurements = None if task.is_classification else self._measurements(names, limits)
        self.notes += self._sampling.notes
        self.depth_warnings = [] if task.is_classification else depth_notes(ledgers, list(frame))
        self.notes += self.depth_warnings
        groups = self._groups(self.group) if self.group else None
        sources = [ledger.source.name for ledger in ledgers for _ in range(ledger.rows)]
        labels = [label for ledger in ledgers for label in measurement_labels(ledger)]
        self.table = Table(
            task,
            frame,
            y,
            groups,
            limits,
            sampling=list(compress(self._sampling.rows, self._usable)),
            ledgers=list(map(quoted, compress(sources, self._usable))),
            measurements=measurements,
            measurement_labels=dict(zip(frame.index, compress(labels, self._usable), strict=True)),
        )

    @property
    def read_log(self) -> list[Message]:
        read = [[*overview(r.ledger), *r.read_log, *r.bad] for r in self._readers]
        return [*(message for messages in read for message in messages), *self.notes]

    @property
    def provenance(self) -> Provenance:
        mines = self._levels(self._with_role(Role.MINE))
        return Provenance(
            source=", ".join(quoted(ledger.source.name) for ledger in self.ledgers),
            target=self.target,
            group=self.group,
            mines=tuple(sorted(level[0] for level in spellings(mines, Role.MINE))),
            where=tuple(map(quoted, self.choices.where)),
        )

    def rule_measurements(self) -> pd.DataFrame:
        """The fields that the statutory rules read, for the table's rows."""
        frames = [
            pd.DataFrame(
                {
                    field.name: ledger.numbers(columns, field).worst
                    for field in RULE_FIELDS
                    if field.name not in (OUTBURST.name, self.target)
                    and (columns := ledger.holding(field.name))
                },
                index=ledger.row_names(with_file=ledger.options.shared),
            )
            for ledger in self.ledgers
        ]
        return pd.concat(frames)

    def _measurements(self, factors: Sequence[str], limits: Limits) -> Measurements:
        target, parts = self.task.target, []
        # A column of some other quantity has no limit to reach.
        name = target.name if names_another_quantity(self.target, target) else self.target
        for ledger, picked in zip(self.ledgers, self._picked, strict=True):
            doubts = doubts_in_ledger(ledger, (self.target, *factors), limits)
            kept = with_rows_that_may_belong(ledger, picked)
            parts.append(read_measurements(ledger, kept, target, name, doubts.rows))
            parts.append(places_in_titles(ledger))
            if doubts.has_notes:
                parts.append(Measurements.of_a_note(quoted(ledger.source.name)))
            self.notes += (Message("training_unread", advice=each) for each in doubts.advice)
        return Measurements.joined(parts)

    def _named(self, text: str) -> str:
        found = [column.name for ledger in self.ledgers for column in ledger.find(text)]
        if not found:
            raise no_such_column(text, self.ledgers)
        return found[0]

    def _named_target(self) -> str:
        try:
            return (
                self._named(self.choices.target) if self.choices.target else self.task.target.name
            )
        except FiredampError as error:
            raise with_likely_targets(error, self.ledgers, self.task) from None

    def _with_role(self, role: Role) -> str | None:
        columns = (ledger.with_role(role) for ledger in self.ledgers)
        return next((column.name for column in columns if column), None)

    def _target(self, reader: ColumnReader) -> Array:
        ledger, field = reader.ledger, self.task.target
        name = self.target if ledger.holding(self.target) else field.name
        if not ledger.holding(name) and self._only_lends_measurements(ledger):
            return np.full(ledger.rows, np.nan)
        if not ledger.holding(name) or (name != self.target and len(self.ledgers) == 1):
            error = FiredampError("no_target", field=self.target, headers=ledger.layout.headers)
            error = with_likely_targets(error, [ledger], self.task)
            raise error.within(ledger.source.name) if ledger.options.shared else error
        if self.task.is_classification:
            return reader.numbers(name, OUTBURST)
        if names_another_quantity(name, field) and quantity_of(name) is not Quantity.OTHER:
            raise FiredampError("wrong_target", column=name, task=self.task.value)
        if name in FIELDS:
            return reader.numbers(name, FIELDS[name])
        # A mine's own column is held to the field's bounds, unless it plainly is something else.
        unbounded = replace(field, low=-LARGEST, high=LARGEST)
        values = ledger.numbers(ledger.holding(name), unbounded).values
        stated = values[~np.isnan(values)]
        if 20 * (~field.admits(stated)).sum() <= len(stated):
            return reader.numbers(name, field)
        self.notes.append(Message("not_the_target", column=name, field=field.name, unit=field.unit))
        return reader.numbers(name, unbounded)

    def _only_lends_measurements(self, ledger: Ledger) -> bool:
        """Pressures beside a ledger of contents teach the model nothing, but may show danger."""
        has_target = any(each.holding(self.target) for each in self.ledgers)
        has_gas = any(ledger.holding(quantity.name) for quantity in QUANTITIES)
        return has_target and has_gas and not self.task.is_classification

    def _usable_rows(self, reader: ColumnReader, y: Array) -> Mask:
        ledger, overlong = reader.ledger, reader.ledger.overlong()
        assert reader.picked is not None
        failed = (y >= 0) & ~PRESSURE.is_real(y) & (self.task.target is PRESSURE)
        for code, rows in (("rows_without_target", np.isnan(y)), ("failed_pressures", failed)):
            if lines := np.array(ledger.layout.lines)[rows & reader.picked].tolist():
                note = Message(code, count=len(lines), rows=first_few(lines))
                in_file = Message("in_file", file=ledger.source.name, cause=note)
                self.notes.append(in_file if ledger.options.shared else note)
        usable = reader.picked & ~np.isnan(y) & ~failed
        usable[list(overlong)] = False
        reader.bad += overlong.values()
        return usable

    def _factor_names(self, taken: set[str]) -> list[str]:
        if len(self.ledgers) > 1:  # where each calls the target by its own name
            taken = {*taken, self.task.target.name}
        present = dict.fromkeys(name for ledger in self.ledgers for name in data_names(ledger))
        free, asked = [name for name in present if name not in (*taken, ID)], self.choices.factors
        for ledger in self.ledgers if not asked else ():
            ask_which_axis([column for column in ledger.in_use if column.name in free])
        if asked and list(asked) != [ALL]:
            names = list(dict.fromkeys(map(self._named, asked)))
            if barred := [name for name in names if name not in free]:
                raise FiredampError("not_a_factor", columns=barred)
            return names
        free = [name for name in free if name not in self._sampling.columns]
        if asked:
            return free
        if known := [field.name for field in self.task.known_factors if field.name in free]:
            return known + [name for role in GEOLOGY if (name := self._with_role(role)) in free]
        columns = {c.name: c for ledger in reversed(self.ledgers) for c in ledger.in_use}
        answers = (self.task.target.name, OUTBURST.name)
        return [name for name in free if name not in answers and not columns[name].is_identifier]

    def _default_group(self, y: Array, factors: Sequence[str]) -> str | None:
        """A borehole or site, if every fold can then still learn."""
        if not (name := self._with_role(Role.SITE)):
            return None
        groups = self._groups(name)
        labels = [y == 0, y == 1] if self.task.is_classification else []
        spread = all(len(set(groups[rows])) >= 3 for rows in labels)
        if spread and len(set(groups)) >= FEWEST_GROUPS and name not in factors:
            self.notes.append(Message("default_group", header=name))
            return name
        self.notes.append(Message("maybe_group", header=name))
        return None

    def _levels(self, name: str | None) -> list[str | None]:
        """Of the usable rows. An ignored column may still name the groups."""
        names: list[str | None] = []
        for ledger in self.ledgers:
            column = next((column for column in ledger.columns if column.name == name), None)
            names += column.levels() if column else [None] * ledger.rows
        return list(compress(names, self._usable))

    def _groups(self, name: str) -> Indices:
        """A row with no group is a group of its own."""
        keys = [level and level_key(level, role_of(name)) for level in self._levels(name)]
        codes = pd.factorize(np.array(keys, dtype=object))[0]
        return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)

    def _frame(self, names: Sequence[str]) -> pd.DataFrame:
        rows = [
            row
            for ledger in self.ledgers
            for row in ledger.row_names(with_file=ledger.options.shared)
        ]
        frame = pd.DataFrame(dict(zip(names, map(self._factor, names), strict=True)))
        if len(frame) and (empty := [name for name in names if frame[name].isna().all()]):
            self.notes.append(Message("empty_factors", columns=empty))
            frame = frame.drop(columns=empty)
        if frame.columns.empty:
            raise FiredampError("no_usable_factor")
        return frame.set_axis(list(compress(rows, self._usable)))

    def _factor(self, name: str) -> "Array | pd.Categorical":
        readers = [reader for reader in self._readers if reader.ledger.holding(name)]
        is_text = any(reader.ledger.holding(name)[0].is_category for reader in readers)
        for reader in readers:
            reader.read(name, as_text=is_text)
        if not is_text:
            parts = [r.values.get(name, np.full(r.ledger.rows, np.nan)) for r in self._readers]
            return np.concatenate([np.asarray(part, float) for part in parts])[self._usable]
        levels = self._levels(name)
        for level in spellings(levels, role_of(name)):
            if len(level) > 1:
                merged = Message("merged_levels", column=name, level=level[0], others=level[1:])
                self.notes.append(merged)
        return pd.Categorical(levels)  # or seams 8 and 13 would later pass for numbers

    def _note_what_is_left(self, factors: Sequence[str]) -> None:
        used = (*factors, self.target, self.group, *self._sampling.columns)
        left_out = [
            column.header or column.name
            for reader in self._readers
            for column in reader.ledger.columns
            if column.name not in (*used, *reader.values) and column.header != RECORD_ENTRY
        ]
        if left_out:
            self.notes.append(Message("left_out", columns=list(dict.fromkeys(left_out))))
        if bad := sum(len(reader.bad) for reader in self._readers):
            self.notes.append(Message("cells_set_aside", count=bad))
