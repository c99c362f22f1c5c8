"""Held-out answers. Everything a model learns, it learns inside the fold."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_training.config import Progress
from firedamp_training.evaluation.splits import Split
from firedamp_training.table import Table

MOST_WORKERS = 2
PARALLEL_FROM = 8000  # rows × fits; below it, starting workers costs more than it saves
T = TypeVar("T")


class Predictions(NamedTuple):
    """What a candidate cannot give is NaN."""

    value: Array  # an estimate or a probability
    lower: Array
    upper: Array
    alarm: Array  # 0 or 1
    cleared: Array  # 0 or 1: an estimate that rules out a measurement at the limit

    @classmethod
    def of(cls, value: Array, **others: Array | Mask) -> Self:
        """Unless it says otherwise, a probability raises the alarm from one half."""
        given = {"value": value, "alarm": value >= 0.5} | others
        absent = np.full(len(value), np.nan)
        return cls(*(np.array(given.get(name, absent), dtype=float) for name in cls._fields))

    def take(self, rows: Mask | Indices) -> Self:
        return type(self)(*(column[rows] for column in self))


Candidate: TypeAlias = Callable[[Table, pd.DataFrame], Predictions]  # learns, then answers new rows


class HeldOut(NamedTuple):
    """One candidate's answers, pooled over the splits."""

    rows: Indices
    folds: Indices
    predictions: Predictions
    seconds: float

    def without(self, rows: Collection[int]) -> "HeldOut":
        kept = ~np.isin(self.rows, list(rows))
        return HeldOut(self.rows[kept], self.folds[kept], self.predictions.take(kept), self.seconds)


def hold_out(
    table: Table,
    splits: list[Split],
    candidates: Mapping[str, Candidate],
    progress: Progress,
    final_fit: Callable[[], T] | None = None,
) -> tuple[dict[str, HeldOut], T | None]:
    """Run every candidate on the same splits. Those of one split share its encoded table.

    `final_fit` runs among them, so that no worker idles through the last fold.
    """
    jobs = [partial(_run, candidates, table.take(a), table.frame.iloc[b]) for a, b in splits]
    every_job: list[Callable[[], Any]] = [*jobs, final_fit] if final_fit else [*jobs]
    results = run_jobs(every_job, len(table.y) * len(candidates), progress)
    final = results.pop() if final_fit else None
    rows = np.concatenate([split.test for split in splits])
    folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    pooled = {}
    for name in candidates:
        parts, seconds = zip(*(result[name] for result in results), strict=True)
        pooled[name] = HeldOut(rows, folds, Predictions(*np.hstack(parts)), sum(seconds))
    return pooled, final


def _run(
    candidates: Mapping[str, Candidate], table: Table, new: pd.DataFrame
) -> dict[str, tuple[Predictions, float]]:
    return {name: timed(partial(candidate, table, new)) for name, candidate in candidates.items()}


def run_jobs(jobs: Sequence[Callable[[], T]], rows: int, progress: Progress) -> list[T]:
    # Each worker holds a fold's matrices, so their number is bounded.
    workers = min(cpu_count(), MOST_WORKERS) if rows * len(jobs) >= PARALLEL_FROM else 1
    results = []
    progress(0, len(jobs))
    for result in Parallel(workers, return_as="generator")(delayed(job)() for job in jobs):
        results.append(result)
        progress(len(results), len(jobs))
    return results


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start
