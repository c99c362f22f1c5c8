"""Why a row got its answer: each factor's part, the nearest cases, and what the gaps hide."""

from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, chunks
from firedamp_models.inference.kernel import Kernel
from firedamp_models.inference.predictor import Predictor
from firedamp_models.inference.rows import Rows
from firedamp_models.inference.sensitivity import answers_if_measured
from firedamp_models.inference.shapley import coalitions

SIMILAR_CASES = 3


class Explanation(NamedTuple):
    baseline: float  # the answer for a typical training row
    contributions: Array  # (rows, factors); with the baseline they add up to the answer
    similar: Indices  # (rows, SIMILAR_CASES) into the predictor's cases, nearest first
    low: Array  # (rows, factors): the answer's range over each gap
    high: Array


def explain(predictor: Predictor, rows: Rows) -> Explanation:
    typical = predictor.factors.typical[None]
    baseline = float(predictor.answer(typical, None)[0])
    return Explanation(
        baseline,
        _contributions(predictor, rows, baseline),
        _similar_cases(predictor, rows),
        *answers_if_measured(predictor, rows),
    )


def _contributions(predictor: Predictor, rows: Rows, baseline: float) -> Array:
    """Shapley values, with a factor that is left out taking its typical value."""
    factors = predictor.factors
    members, weights = coalitions(len(factors), predictor.cost)
    parts = np.empty(rows.filled.shape)
    for chunk in chunks(len(parts), members.size):
        scores = predictor.score_mixtures(rows.filled[chunk], factors.typical[None], members)
        if rows.has_out_of_domain and (excess := rows.excess[chunk]).any():
            scores += members @ predictor.added_trend(excess[:, None] * np.eye(len(factors))).T
        parts[chunk] = predictor.link(scores).T @ weights
    if rows.has_gaps:  # averaging over the gaps' spread moved the answer, so they share that move
        moved = predictor.predict(rows) - baseline - parts.sum(axis=1)
        parts += rows.gaps * (moved / np.maximum(rows.gaps.sum(axis=1), 1))[:, None]
    return parts


def _similar_cases(predictor: Predictor, rows: Rows) -> Indices:
    factors, cases = predictor.factors, predictor.cases
    scale = np.where(factors.is_category, 1.0, cases.relevance / predictor.imputer.scale)
    mismatch = factors.is_category * (2 * cases.relevance**2)
    kernel = Kernel("cauchy", (cases.x - factors.low) * scale, mismatch)
    similar = np.empty((len(rows.filled), SIMILAR_CASES), dtype=np.intp)
    for chunk in chunks(len(similar), len(cases.x)):
        similarity = kernel((rows.filled[chunk] - factors.low) * scale)
        similarity = similarity.astype(np.float32)  # rounded, so that ties break alike in any batch
        for rank in range(SIMILAR_CASES):
            similar[chunk, rank] = nearest = similarity.argmax(axis=1)
            similarity[np.arange(len(nearest)), nearest] = -1
    return similar
