"""A model's held-out record beside other contenders: what `train` and `compare` both report."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import pandas as pd

from firedamp_models.fields import Task
from firedamp_training.comparison.baselines import (
    TRIVIAL,
    random_forest,
    simple_baselines,
    statutory_rules,
)
from firedamp_training.comparison.imputers import compare_imputers
from firedamp_training.comparison.systems import BEFORE_FILLING, firedamp, paper_systems
from firedamp_training.pipeline import Method, Recipe
from firedamp_training.scores import Scores, has_skill, score
from firedamp_training.validation import (
    Contender,
    HeldOut,
    Progress,
    Protocol,
    Table,
    hold_out,
    make_splits,
)


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    recipe: Recipe
    protocol: Protocol  # with the folds really made; 0 for closed-form held-out answers
    held_out: dict[str, HeldOut]  # the model itself comes first
    imputers: dict[str, Scores] = field(default_factory=dict)

    @property
    def subject(self) -> str:
        return next(iter(self.held_out))

    @property
    def trivial(self) -> str:
        return TRIVIAL[self.table.task]

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return {name: score(self.table, answers) for name, answers in self.held_out.items()}

    @cached_property
    def no_skill(self) -> bool:
        ours, trivial = self.held_out[self.subject], self.held_out[self.trivial]
        # Closed-form answers share their tuning with the rows they answer, so they flatter.
        strictness = 1.0 if self.protocol.folds else 4.0
        y, rows = self.table.y[ours.rows], len(set(ours.rows))
        return not has_skill(y, ours.answers[:, 0], trivial.answers[:, 0], rows, strictness)


def validate(table: Table, recipe: Recipe, protocol: Protocol, progress: Progress) -> Study:
    """The recipe's model beside the simple baselines."""
    contenders: dict[str, Contender] = {
        recipe.method.value: partial(firedamp, recipe),
        **simple_baselines(table),
    }
    splits = make_splits(table, protocol, recipe.seed)
    protocol = replace(protocol, folds=len(splits) // protocol.repeats)
    return Study(table, recipe, protocol, hold_out(table, splits, contenders, progress))


def compare(
    table: Table, measurements: pd.DataFrame, recipe: Recipe, protocol: Protocol, progress: Progress
) -> Study:
    """Every system on the same folds. `measurements` holds the fields that the rules read."""
    table.check()
    methods = dict.fromkeys([recipe.method, Method.DEFAULT])
    contenders: dict[str, Contender] = {
        **{method.value: partial(firedamp, replace(recipe, method=method)) for method in methods},
        **paper_systems(table.task, recipe),
        **simple_baselines(table),
        "random-forest": random_forest(table.task, recipe.seed),
    }
    if table.task is Task.OUTBURST:
        contenders["rules"] = partial(statutory_rules, measurements)
    splits = make_splits(table, protocol, recipe.seed)
    protocol = replace(protocol, folds=len(splits) // protocol.repeats)
    # On a table without gaps, "before filling" is the same run as after.
    twins = {} if table.frame.isna().any(axis=None) else _unfilled_twins(contenders)
    distinct = {name: contender for name, contender in contenders.items() if name not in twins}
    answers = hold_out(table, splits, distinct, progress)
    held_out = {name: answers[twins.get(name, name)] for name in contenders}
    imputers = compare_imputers(table, splits[: protocol.folds], recipe.seed, progress)
    return Study(table, recipe, protocol, held_out, imputers)


def _unfilled_twins(names: Iterable[str]) -> dict[str, str]:
    return {name: name.removesuffix(BEFORE_FILLING) for name in names if BEFORE_FILLING in name}
