"""Choosing a ledger's target, factors and groups, and setting aside what cannot be learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from firedamp.tables.read.frame import as_frame
from firedamp.tables.read.inspection import ColumnReader, data_names, first_few, overview
from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Array, Indices
from firedamp_models.artifact.card import Provenance
from firedamp_models.assessments.outburst import Outburst
from firedamp_models.domain.fields import CONTENT, FIELDS, ID, LARGEST, OUTBURST, Task
from firedamp_models.domain.headers import Quantity, names_another_quantity, quantity_of
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError, Message, quoted
from firedamp_training.table import Table

ALL = "all"


@dataclass
class TrainingData:
    table: Table
    reader: ColumnReader
    target: str
    group: str | None
    notes: list[Message]  # what a reader of the report should know

    @property
    def account(self) -> list[Message]:
        return [*overview(self.reader.ledger), *self.reader.account, *self.reader.bad, *self.notes]

    @property
    def provenance(self) -> Provenance:
        ledger = self.reader.ledger
        columns = [column for column in ledger.columns if column.role is Role.MINE]
        mines = sorted({name for column in columns for name in column.levels() if name})
        source = quoted(ledger.source.name)
        return Provenance(source=source, target=self.target, group=self.group, mines=tuple(mines))

    def rule_measurements(self) -> pd.DataFrame:
        """The fields that the statutory rules read, for the table's rows."""
        ledger, rows = self.reader.ledger, _row_names(self.reader.ledger)
        stated = [field for field in Outburst.fields if ledger.holding(field.name)]
        values = {
            field.name: ledger.numbers(ledger.holding(field.name), field).worst for field in stated
        }
        return pd.DataFrame(values, index=rows)


def prepare(
    ledger: Ledger, task: Task, target: str | None, factors: Sequence[str], group: str | None
) -> TrainingData:
    reader, notes = ColumnReader(ledger), list[Message]()
    target = ledger.named(target)[0].name if target else task.target.name
    if not ledger.holding(target):
        raise FiredampError("no_target", field=target, headers=ledger.layout.headers)
    y = _target(reader, task, target, notes)
    group = ledger.named(group)[0].name if group else None

    names = _factor_names(ledger, task, factors, taken={target, group})
    for name in names:
        reader.read(name)
    if left_out := [
        c.header or c.name for c in ledger.columns if c.name not in (*names, target, group)
    ]:
        notes.append(Message("left_out", columns=left_out))
    if not group and (
        boreholes := [column.header for column in ledger.columns if column.role is Role.SITE]
    ):
        notes.append(Message("maybe_group", header=boreholes[0]))
    if reader.bad:
        notes.append(Message("cells_set_aside", count=len(reader.bad)))

    usable, overlong = ~np.isnan(y), ledger.overlong()
    if not usable.all():
        lines = np.array(ledger.layout.lines)[~usable].tolist()
        notes.append(Message("rows_without_target", count=len(lines), rows=first_few(lines)))
    usable[list(overlong)] = False
    reader.bad += overlong.values()

    frame = as_frame(reader, names).set_axis(_row_names(ledger))[usable]
    if usable.any() and (empty := [name for name in names if frame[name].isna().all()]):
        notes.append(Message("empty_factors", columns=empty))
        frame = frame.drop(columns=empty)
    if frame.columns.empty:
        raise FiredampError("no_usable_factor")
    groups = None if group is None else _groups(ledger, group)[usable]
    return TrainingData(Table(task, frame, y[usable], groups), reader, target, group, notes)


def _target(reader: ColumnReader, task: Task, name: str, notes: list[Message]) -> Array:
    if task.is_classification:
        return reader.numbers(name, OUTBURST)
    if names_another_quantity(name, CONTENT) and quantity_of(name) is not Quantity.OTHER:
        raise FiredampError("wrong_target", column=name, task=task.value)
    if name in FIELDS:
        return reader.numbers(name, FIELDS[name])
    # A mine's own column is held to a gas content's bounds, unless it plainly is something else.
    unbounded = replace(CONTENT, low=-LARGEST, high=LARGEST)
    values = reader.ledger.numbers(reader.ledger.holding(name), unbounded).values
    stated = values[~np.isnan(values)]
    if 20 * (~CONTENT.admits(stated)).sum() <= len(stated):
        return reader.numbers(name, CONTENT)
    notes.append(Message("not_gas_content", column=name))
    return reader.numbers(name, unbounded)


def _factor_names(
    ledger: Ledger, task: Task, asked: Sequence[str], taken: set[str | None]
) -> list[str]:
    free = [name for name in data_names(ledger) if name not in taken and name != ID]
    if list(asked) == [ALL]:
        return free
    if asked:
        names = list(dict.fromkeys(ledger.named(text)[0].name for text in asked))
        if barred := [name for name in names if name not in free]:
            raise FiredampError("not_a_factor", columns=barred)
        return names
    if known := [field.name for field in task.known_factors if field.name in free]:
        return known
    answers = (task.target.name, OUTBURST.name)
    return [n for n in free if n not in answers and not ledger.holding(n)[0].is_identifier]


def _groups(ledger: Ledger, name: str) -> Indices:
    """A row with no group is a group of its own."""
    levels = ledger.named(name)[0].levels()
    codes = pd.factorize(np.array([level and level.casefold() for level in levels], object))[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _row_names(ledger: Ledger) -> list[str]:
    """By sheet row, which is unique and can be found again, with the id where there is one."""
    ids = next((c.levels() for c in ledger.in_use if c.name == ID), [None] * ledger.rows)
    lines = zip(ledger.layout.lines, ids, strict=True)
    return [f"{name} (row {line})" if name else f"row {line}" for line, name in lines]
