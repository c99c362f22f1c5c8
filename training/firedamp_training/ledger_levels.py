"""Whether some ledgers read lower than others on the same ground.

Each ledger gets an offset, by generalised least squares under the default model's covariance. A
difference that the factors could explain, as between ledgers of two mines, has a large standard
error and so counts for nothing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_training.config import SearchBudget
from firedamp_training.dataset import Dataset
from firedamp_training.imputation.fit import fit_imputer
from firedamp_training.kelm.default import untuned_held_out
from firedamp_training.kelm.design import Design
from firedamp_training.kelm.evidence import Evidence
from firedamp_training.kelm.priors import REGRESSION
from firedamp_training.kelm.target import PowerTransform
from firedamp_training.kelm.tuning import MOST_ROWS, tune
from firedamp_training.outliers import decimal_errors

SIGNIFICANCE = 0.05  # over all pairs of ledgers
LEAST_DIFFERENCE = 0.1  # of the target's deviation; on many rows a harmless one is significant
FEWEST_GROUPS = 3  # one or two high boreholes are a gas pocket, and no ledger's level


class Levels(NamedTuple):
    offsets: Array  # of each ledger, in the target's unit; only their differences have a meaning
    is_lower: Mask  # of each ledger: another clearly reads higher


def compare_levels(dataset: Dataset, ledgers: Indices, rng: Generator) -> Levels:
    """`ledgers` numbers each row's ledger from 0."""
    count = int(ledgers.max()) + 1
    with threadpool_limits(1):
        filled = replace(dataset, x=fit_imputer(dataset, rng, forests=False).fill(dataset.x)[0])
        rows = _sample(filled, ledgers, rng)
        sample, members = filled.take(rows), np.eye(count)[ledgers[rows]]
        design = Design(sample, REGRESSION)
        tuned = tune(design, None, SearchBudget(), rng)
        targets = PowerTransform(sample.y, tuned.power).targets
        evidence = Evidence(design, np.arange(len(rows)), tuned.smoothness)
        evidence.value(tuned.parameters, targets)
        columns = np.column_stack([members, targets, sample.y])
        whitened = solve_triangular(evidence.lower, columns, lower=True)
    members, values = whitened[:, :count], whitened[:, count:]
    covariance = np.linalg.inv(members.T @ members + 1e-9 * np.eye(count))
    tested, offsets = (covariance @ members.T @ values).T

    # In each matrix below, [i, j] sets ledger i against ledger j.
    variance = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    critical = norm.isf(SIGNIFICANCE / (count * (count - 1)))
    higher = tested[:, None] - tested > critical * np.sqrt(variance.clip(0))
    higher &= offsets[:, None] - offsets > LEAST_DIFFERENCE * sample.y.std()
    groups = pd.Series(dataset.groups).groupby(ledgers).nunique().to_numpy()
    return Levels(offsets, higher[groups >= FEWEST_GROUPS].any(axis=0))


def _sample(filled: Dataset, ledgers: Indices, rng: Generator) -> Indices:
    """Each ledger gives a row in turn, so a small one is whole. Slipped decimal points are left
    out, as one of them would move a small ledger's level."""
    order = filled.shuffled(rng)
    turn = pd.Series(order).groupby(ledgers[order]).cumcount().to_numpy()
    rows = np.sort(order[np.argsort(turn, kind="stable")][:MOST_ROWS])
    held_out = untuned_held_out(Design(filled.take(rows), REGRESSION), rng)
    return rows[~decimal_errors(filled.y[rows], held_out)]
