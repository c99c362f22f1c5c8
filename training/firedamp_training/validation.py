"""Held-out validation. Everything a model learns, it learns inside the fold."""

import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from firedamp_models.arrays import Array, Indices
from firedamp_models.fields import Task
from firedamp_models.messages import FiredampError
from firedamp_training.pipeline import FEWEST_ROWS, require_rows
from firedamp_training.sample import Sample

FEWEST_TO_TRAIN = 10  # a 90% interval needs nine held-out errors
FEWEST_OF_A_CLASS = 3
MOST_WORKERS = 2
PARALLEL_FROM = 8000  # rows × jobs; below it, starting workers costs more than it saves

Progress: TypeAlias = Callable[[int, int], None]  # jobs done, jobs in all


@dataclass(frozen=True, eq=False)
class Table:
    """A clean table. The index of `frame` names the rows."""

    task: Task
    frame: pd.DataFrame
    y: Array
    groups: Indices | None = None

    @property
    def floor(self) -> float:
        """No gas content is negative. A target that has negative values is some other quantity."""
        return self.task.target.low if self.y.min() >= self.task.target.low else -np.inf

    def take(self, rows: Indices) -> "Table":
        groups = None if self.groups is None else self.groups[rows]
        return Table(self.task, self.frame.iloc[rows], self.y[rows], groups)

    def sample(self) -> Sample:
        return Sample.of(self.frame, self.y, self.groups)

    def check(self) -> None:
        require_rows(len(self.y), FEWEST_TO_TRAIN)
        if np.ptp(self.y) == 0:
            raise FiredampError("one_class" if self.task is Task.OUTBURST else "constant_target")
        outbursts = int(self.y.sum())
        rarer = min(outbursts, len(self.y) - outbursts)
        if self.task is Task.OUTBURST and rarer < FEWEST_OF_A_CLASS:
            raise FiredampError("rare_class", rows=rarer, fewest=FEWEST_OF_A_CLASS)
        if self.groups is not None and len(set(self.groups)) < 2:
            raise FiredampError("one_group")


@dataclass(frozen=True)
class Protocol:
    """`repeats` rounds of `folds` folds, or of one 8:2 split each if `holdout`."""

    folds: int | None = None  # None: ten on a small table, else five
    repeats: int = 1
    holdout: bool = False


class Split(NamedTuple):
    train: Indices
    test: Indices


# Learns from a table and answers for new rows. Gas content: estimate, lower, upper. Outburst:
# probability, alarm. What a contender cannot give is NaN.
Contender: TypeAlias = Callable[[Table, pd.DataFrame], Array]


class HeldOut(NamedTuple):
    """One contender's answers, pooled over the splits."""

    rows: Indices
    folds: Indices
    answers: Array
    seconds: float


def make_splits(table: Table, protocol: Protocol, seed: int) -> list[Split]:
    groups = table.sample().groups
    wanted = 5 if protocol.holdout else protocol.folds or (10 if len(groups) < 100 else 5)
    folds = min(wanted, int(groups.max()) + 1)
    # Stratifying needs a class as large as the number of folds.
    stratify = table.task is Task.OUTBURST and np.bincount(table.y.astype(int)).max() >= folds
    splitter = StratifiedGroupKFold if stratify else GroupKFold
    splits = []
    for repeat in range(protocol.repeats):
        dealer = splitter(folds, shuffle=True, random_state=(seed + repeat) % 2**32)
        with warnings.catch_warnings(action="ignore"):  # a class may be rarer than the folds
            dealt = [Split(*s) for s in dealer.split(groups, table.y, groups) if len(s[1])]
        splits += dealt[:1] if protocol.holdout else dealt
    for train, _ in splits:
        if len(train) < FEWEST_ROWS or (table.task is Task.OUTBURST and not np.ptp(table.y[train])):
            raise FiredampError("unsplittable")
    return splits


def hold_out(
    table: Table, splits: list[Split], contenders: Mapping[str, Contender], progress: Progress
) -> dict[str, HeldOut]:
    """Run every contender on the same splits."""
    jobs = [
        partial(contender, table.take(train), table.frame.iloc[test])
        for contender in contenders.values()
        for train, test in splits
    ]
    results = iter(run_jobs(jobs, len(table.y), progress))
    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    pooled = {}
    for name in contenders:
        answers, seconds = zip(*islice(results, len(splits)), strict=True)
        pooled[name] = HeldOut(rows, folds, np.vstack(answers), sum(seconds))
    return pooled


def run_jobs(
    jobs: Sequence[Callable[[], Array]], rows: int, progress: Progress
) -> list[tuple[Array, float]]:
    """Each job's result and its seconds, in order."""
    # Each worker holds a fold's matrices, so their number is bounded.
    workers = min(cpu_count(), MOST_WORKERS) if rows * len(jobs) >= PARALLEL_FROM else 1
    results = []
    progress(0, len(jobs))
    for result in Parallel(workers, return_as="generator")(delayed(_timed)(job) for job in jobs):
        results.append(result)
        progress(len(results), len(jobs))
    return results


def _timed(job: Callable[[], Array]) -> tuple[Array, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start
