"""The default KELM: a Gaussian process, tuned, solved and written in KELM form."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import cholesky
from scipy.optimize import nnls

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.card import Tuning
from firedamp_training.kelm.design import Design
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.logistic import find_mode
from firedamp_training.kelm.priors import LEAST_NOISE
from firedamp_training.kelm.pruning import pruned
from firedamp_training.kelm.solvers import Covariance, Solution, solver_for
from firedamp_training.kelm.target import PowerTransform
from firedamp_training.kelm.tuning import Tuned, untuned
from firedamp_training.outliers import gas_pockets

TAIL = 2.0  # degrees of freedom of the errors' Student t
PRUNING = 0.02  # fewer centres may move the scores by this share of the held-out error
LOG_ODDS_ERROR = 0.5  # stands for the held-out error of a classifier


def fit_default(design: Design, tuned: Tuned, search: str, rng: Generator) -> FittedKelm:
    """The dataset is complete. The result gives estimates or log-odds."""
    y, covariance = design.dataset.y, design.covariance(tuned.parameters, tuned.smoothness)
    if design.hyper.logistic:
        solution = _solve_monotone(covariance, y, design.non_negative, rng)
        kelm = design.kelm(tuned.parameters, _pruned(design, solution, LOG_ODDS_ERROR))
        held_out = solution.held_out
    else:
        transform = PowerTransform(y, tuned.power)
        noise = tuned.parameters[design.noise] + LEAST_NOISE
        solution = _solve_robustly(covariance, transform.targets, y, noise, rng)
        residuals = transform.targets - solution.held_out
        kelm = design.kelm(tuned.parameters, _pruned(design, solution, float(residuals.std())))
        held_out = transform.expected(solution.held_out, residuals)
        if tuned.power < 1:
            kelm = replace(kelm, output=transform.output_curve(residuals))
        else:
            kelm = kelm.rescaled(y.std() or 1.0, y.mean())
    tuning = Tuning(
        search,
        "held-out error",
        0 if tuned.history is None else len(tuned.history),
        tuned.rows,
        kernel="+".join(part.shape(tuned.smoothness) for part in design.kernels) or "none",
        power=None if design.hyper.logistic else round(tuned.power, 3),
        trust=round(tuned.trust, 3),
    )
    return FittedKelm(kelm, held_out, solution.centres, tuning, tuned.history, tuned.tuning_size)


def untuned_held_out(design: Design, rng: Generator) -> Array:
    """A regression's held-out estimates under the prior's parameters. No model is built."""
    y, tuned = design.dataset.y, untuned(design)
    transform, noise = PowerTransform(y, tuned.power), tuned.parameters[design.noise] + LEAST_NOISE
    covariance = design.covariance(tuned.parameters, tuned.smoothness)
    scores = _solve_robustly(covariance, transform.targets, y, noise, rng).held_out
    return transform.expected(scores, transform.targets - scores)


def _pruned(design: Design, solution: Solution, error: float) -> Solution:
    """The spatial term keeps every borehole, as intervals go by the distance to the nearest."""
    terms = zip(design.kernels, solution.kernels, strict=True)
    kept = [term if part.is_spatial else pruned(*term, PRUNING * error) for part, term in terms]
    return solution._replace(kernels=kept)


def _solve_robustly(
    covariance: Covariance, targets: Array, y: Array, noise: float, rng: Generator
) -> Solution:
    """A row that misses by far counts for less in the next round, unless it is in a gas pocket."""
    solver, weights = solver_for(covariance, rng), np.ones(len(y))
    for _ in range(3):
        misses = targets - solver.fit(targets, noise * weights)
        weights = (TAIL + misses**2 / (np.mean(misses**2) + 1e-300)) / (TAIL + 1)
        weights[gas_pockets(y, misses) & (misses > 2 * misses.std())] = 1.0
    return solver.solution()


def _solve_monotone(
    covariance: Covariance, y: Array, non_negative: Mask, rng: Generator
) -> Solution:
    """Fit freely, find the nearest weights that are not negative, and drop those that are zero.

    "Nearest" is by the posterior's own precision, so for a normal posterior one round is exact.
    """
    solver, scores = solver_for(covariance, rng), np.full(len(y), np.log(y.mean() / (1 - y.mean())))
    for _ in range(10):
        scores = find_mode(solver.fit, y, scores)
        bounded = np.flatnonzero(non_negative & solver.kept)
        mean, posterior = solver.posterior(bounded)
        if (mean >= 0).all():
            break
        root = cholesky(np.linalg.inv(posterior))
        solver.drop(bounded[nnls(root, root @ mean)[0] == 0])
    else:
        scores = find_mode(solver.fit, y, scores)
    return solver.solution(non_negative)
