"""Choosing a ledger's target, factors and groups, and setting aside what cannot be learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from firedamp.tables.frame import as_frame
from firedamp.tables.ledger import Ledger
from firedamp.tables.survey import Survey, data_names, first_few, overview
from firedamp_models.arrays import Array, Indices
from firedamp_models.fields import CONTENT, FIELDS, ID, LARGEST, OUTBURST, Task
from firedamp_models.headers import Quantity, names_another_quantity, quantity_of
from firedamp_models.messages import FiredampError, Message, quoted
from firedamp_models.roles import Role
from firedamp_training.validation import Table

ALL = "all"


@dataclass
class Lesson:
    table: Table
    survey: Survey
    target: str
    group: str | None
    notes: list[Message]  # what a reader of the report should know

    @property
    def account(self) -> list[Message]:
        return [*overview(self.survey.ledger), *self.survey.account, *self.survey.bad, *self.notes]

    @property
    def provenance(self) -> dict[str, object]:
        mines = [column for column in self.survey.ledger.columns if column.role is Role.MINE]
        return {
            "source": quoted(self.survey.ledger.source.name),
            "target": self.target,
            "group": self.group,
            "mines": sorted({name for column in mines for name in column.levels() if name}),
        }

    def rule_measurements(self) -> pd.DataFrame:
        """The fields that the statutory rules read, for the table's rows."""
        ledger, rows = self.survey.ledger, _row_names(self.survey.ledger)
        stated = [field for field in self.table.task.rule_fields if ledger.holding(field.name)]
        values = {
            field.name: ledger.numbers(ledger.holding(field.name), field).worst for field in stated
        }
        return pd.DataFrame(values, index=rows)


def prepare(
    ledger: Ledger, task: Task, target: str | None, factors: Sequence[str], group: str | None
) -> Lesson:
    survey, notes = Survey(ledger), list[Message]()
    target = ledger.named(target)[0].name if target else task.target.name
    if not ledger.holding(target):
        raise FiredampError("no_target", field=target, headers=ledger.layout.headers)
    y = _target(survey, task, target, notes)
    group = ledger.named(group)[0].name if group else None

    names = _factor_names(ledger, task, factors, taken={target, group})
    for name in names:
        survey.read(name)
    if left_out := [
        c.header or c.name for c in ledger.columns if c.name not in (*names, target, group)
    ]:
        notes.append(Message("left_out", columns=left_out))
    if not group and (
        boreholes := [column.header for column in ledger.columns if column.role is Role.SITE]
    ):
        notes.append(Message("maybe_group", header=boreholes[0]))
    if survey.bad:
        notes.append(Message("cells_set_aside", count=len(survey.bad)))

    usable, overlong = ~np.isnan(y), ledger.overlong()
    if not usable.all():
        lines = np.array(ledger.layout.lines)[~usable].tolist()
        notes.append(Message("rows_without_target", count=len(lines), rows=first_few(lines)))
    usable[list(overlong)] = False
    survey.bad += overlong.values()

    frame = as_frame(survey, names).set_axis(_row_names(ledger))[usable]
    if usable.any() and (empty := [name for name in names if frame[name].isna().all()]):
        notes.append(Message("empty_factors", columns=empty))
        frame = frame.drop(columns=empty)
    if frame.columns.empty:
        raise FiredampError("no_usable_factor")
    groups = None if group is None else _groups(ledger, group)[usable]
    return Lesson(Table(task, frame, y[usable], groups), survey, target, group, notes)


def _target(survey: Survey, task: Task, name: str, notes: list[Message]) -> Array:
    if task is Task.OUTBURST:
        return survey.numbers(name, OUTBURST)
    if names_another_quantity(name, CONTENT) and quantity_of(name) is not Quantity.OTHER:
        raise FiredampError("wrong_target", column=name, task=task.value)
    if name in FIELDS:
        return survey.numbers(name, FIELDS[name])
    # A mine's own column is held to a gas content's bounds, unless it plainly is something else.
    unbounded = replace(CONTENT, low=-LARGEST, high=LARGEST)
    values = survey.ledger.numbers(survey.ledger.holding(name), unbounded).values
    stated = values[~np.isnan(values)]
    if 20 * (~CONTENT.admits(stated)).sum() <= len(stated):
        return survey.numbers(name, CONTENT)
    notes.append(Message("not_gas_content", column=name))
    return survey.numbers(name, unbounded)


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
