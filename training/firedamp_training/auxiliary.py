"""Rows of another kind of measurement than a model answers for, and what it takes from them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from firedamp_models.arrays import Array, Indices
from firedamp_models.artifact.card import Suspect
from firedamp_models.inference.auxiliary import AuxiliaryTrend, UnsampledSeams
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.predictor import Cases, Regressor
from firedamp_models.inference.seams import mine_and_seam
from firedamp_training.dataset import Dataset, encode

PROOF = 2.0  # standard errors by which a weight must exceed zero


@dataclass(frozen=True, eq=False)
class Auxiliary:
    """Their model has seen no reference row, nor any row of its group, so it serves every fold."""

    frame: pd.DataFrame
    y: Array
    model: Regressor | None = None
    suspects: tuple[Suspect, ...] = ()

    def trend(self, factors: Factors) -> AuxiliaryTrend | None:
        """Their model, for rows in the coding of `factors`."""
        if not self.model:
            return None
        own, given = self.model.factors, dict(zip(factors.names, factors.each, strict=True))
        columns = [factors.names.index(name) if name in given else -1 for name in own.names]
        codes = tuple(
            np.array([*map(factor.code_of, given.get(factor.name, factor).levels), factor.high])
            for factor in own.each
            if factor.levels
        )
        return AuxiliaryTrend(own, self.model.kelm, np.array(columns), codes)

    def unsampled_seams(self, reference: Dataset, sensitivity: Array) -> UnsampledSeams | None:
        """Such a seam's doubt is how far its rows lie from all the auxiliary rows, with the
        standard error of that. A name that no reference row has adds the doubt of an unseen one."""
        factors = reference.factors
        if not (columns := mine_and_seam(factors.each)):
            return None
        last = factors.high[columns].astype(np.intp)
        sampled, others = (
            np.fmin(x[:, columns], last).astype(np.intp)
            for x in (reference.x, encode(factors, self.frame))
        )
        named, variance = (others < last).all(axis=1), self.y.var() or reference.y.var()
        counts, sums = np.zeros((2, *(last + 1)))
        np.add.at(counts, tuple(others[named].T), 1)
        np.add.at(sums, tuple(others[named].T), self.y[named] - self.y.mean())
        rows = counts.clip(1)
        variances = (sums / rows) ** 2 + variance / rows
        unsampled = counts > 0
        unsampled[tuple(sampled.T)] = False
        for axis, column in enumerate(columns):
            unseen = np.setdiff1d(np.arange(last[axis]), sampled[:, axis])
            unsampled.swapaxes(0, axis)[unseen] = True
            variances.swapaxes(0, axis)[unseen] += sensitivity[column] ** 2
        doubts = np.sqrt(variances) * unsampled
        return UnsampledSeams(np.array(columns), doubts) if unsampled.any() else None

    def added_to(self, cases: Cases, factors: Factors, most_named: int) -> Cases:
        """As they were measured: a core that is over the limit is still evidence of danger."""
        return replace(
            cases,
            names=(*cases.names, *map(str, self.frame.index))[:most_named],
            measured=np.vstack([cases.measured, encode(factors, self.frame)]),
            target=np.append(cases.target, self.y),
        )


def proven_weight(y: Array, without: Array, with_trend: Array, groups: Indices) -> float:
    """How much of the trend to add, from held-out estimates without it and with all of it.

    Least squares gives the best blend of the two. It counts only if chance would seldom give as
    much, and is then shrunk by its own variance. Rows of one group err together.
    """
    change, missed = with_trend - without, y - without
    if (size := change @ change) == 0:
        return 0.0
    weight = missed @ change / size
    left = missed - weight * change
    variance = max((np.bincount(groups, left * change) ** 2).sum() / size, left.var()) / size
    if weight <= PROOF * np.sqrt(variance):
        return 0.0
    return float(min(weight - variance / weight, 1.0))
