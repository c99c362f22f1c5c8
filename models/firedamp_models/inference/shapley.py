"""Shapley values as one linear map from the answers at sets of factors."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask

MOST_CELLS = 20_000  # of the kernel, for one row: so 100,000 rows are explained in seconds
MOST_EXACT_FACTORS = 12


class Coalitions(NamedTuple):
    members: Mask  # (coalitions, factors): those that take the row's values
    weights: Array  # (coalitions, factors): contributions = answers @ weights


@lru_cache(maxsize=16)
def coalitions(factors: int, cost: int) -> Coalitions:
    """All of them where that is affordable. The choice never depends on the size of a batch."""
    affordable = MOST_CELLS // max(cost, 10 * factors)
    if factors <= MOST_EXACT_FACTORS and 2**factors <= max(affordable, 2 * factors):
        return _exact(factors)
    return _sampled(factors, walks=int(np.clip(affordable // (2 * factors), 1, 16)))


def _exact(factors: int) -> Coalitions:
    """φⱼ = Σ over S without j of |S|! (d - |S| - 1)! / d! · (v(S + j) - v(S))"""
    members = (np.arange(2**factors)[:, None] >> np.arange(factors)) & 1 == 1
    others = members.sum(axis=1, keepdims=True) - members
    shares = np.array([1 / (factors * math.comb(factors - 1, size)) for size in range(factors)])
    return Coalitions(members, np.where(members, 1, -1) * shares[others])


def _sampled(factors: int, walks: int) -> Coalitions:
    """Add the factors one at a time in a fixed random order, and then in its reverse.

    Each such pair is exact wherever factors interact in pairs at most.
    """
    rng = np.random.RandomState(0)  # unlike Generator, it promises one stream in every NumPy
    ranks = [rng.permutation(factors) for _ in range(walks)]
    rank = np.array([*ranks, *(factors - 1 - each for each in ranks)])[:, None]
    size = np.arange(factors + 1)[:, None]
    weights = ((rank == size - 1) * 1.0 - (rank == size)) / len(rank)
    return Coalitions((rank < size).reshape(-1, factors), weights.reshape(-1, factors))
