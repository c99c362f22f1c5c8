"""The default KELM: a line and splines for each factor, plus a kernel with a width for each."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.sparse import hstack

from firedamp_models.arrays import Array, Indices
from firedamp_models.artifact.card import Tuning
from firedamp_models.inference.kelm import Kelm
from firedamp_models.inference.kernel import Kernel
from firedamp_training.config import SearchBudget
from firedamp_training.dataset import Dataset
from firedamp_training.kelm.curves import Curves
from firedamp_training.kelm.evidence import MISMATCH, Evidence, feature_variances
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.logistic import find_mode
from firedamp_training.kelm.priors import LEAST_NOISE, SHARED, Parameters, Prior
from firedamp_training.kelm.solvers import Covariance, Solution, solver_for
from firedamp_training.search import SEARCHES

POPULATION, ITERATIONS = 10, 12
SEARCH_ROWS = 120
BLOCK_ROWS = 450
MOST_BLOCKS = 6
TAIL = 3.0  # degrees of freedom of the errors' Student t


def fit_default(
    dataset: Dataset, prior: Prior, search: str, budget: SearchBudget, rng: Generator
) -> FittedKelm:
    """`dataset` is complete, and its target is standardised or 0 and 1."""
    factors, curves = dataset.factors, Curves.of(dataset.factors, dataset.x)
    lean = prior.lean / np.sqrt(len(factors)) * factors.side[curves.knot_owner] * curves.places
    hats = curves.hats(dataset.x)
    offset = hats @ lean
    parameters, tuning = _tune(dataset, prior, curves, offset, search, budget, rng)

    stretch = (
        parameters.inverse_length_scales
        if prior.shape == "laplace"
        else np.sqrt(parameters.inverse_length_scales)
    )
    stretch = np.where(factors.is_category, 1.0, stretch)
    mismatch = factors.is_category * MISMATCH * parameters.inverse_length_scales
    kernel = Kernel(prior.shape, curves.place(dataset.x) * stretch, mismatch)
    basis = curves.basis * np.sqrt(feature_variances(curves, parameters))
    covariance = Covariance(
        hats=hstack([hats, np.ones((len(dataset), 1))], format="csr"),  # the last is the intercept
        basis=block_diag(basis, np.sqrt(prior.intercept_variance)),
        kernel=kernel,
        strength=parameters.strength,
        groups=dataset.groups,
        group_variance=parameters.group * (dataset.groups.max() + 1 < len(dataset)),
    )
    solution = _solve(covariance, dataset.y, offset, prior, parameters, rng)
    kelm = Kelm(
        curves.knots,
        curves.places * stretch[curves.knot_owner],
        solution.effects[:-1] + lean,
        replace(kernel, centres=kernel.centres[solution.centres]),
        solution.weights,
        float(solution.effects[-1]),
    )
    return FittedKelm(kelm, solution.held_out + offset, solution.centres, tuning)


def _tune(
    dataset: Dataset,
    prior: Prior,
    curves: Curves,
    offset: Array,
    search: str,
    budget: SearchBudget,
    rng: Generator,
) -> tuple[Parameters, Tuning]:
    """The search finds the basin of the shared parameters, and gradients polish them all."""

    def evidence_on(rows: Indices) -> Evidence:
        x, y, groups = dataset.x[rows], dataset.y[rows], dataset.groups[rows]
        return Evidence(prior, curves, x, y, offset[rows], groups)

    order, size = dataset.shuffled(rng), prior.size(len(dataset.factors))
    scout = evidence_on(order[:SEARCH_ROWS])

    def fitness(points: Array) -> list[float]:
        padded = np.pad(points, ((0, 0), (0, size - SHARED)))
        return [scout.value(prior.parameters(point)) + point @ point / 2 for point in padded]

    box = [(-2.5, 2.5)] * SHARED
    found = SEARCHES[search](fitness, box, rng=rng, **budget.limits(POPULATION, ITERATIONS))

    # Blocks taken as independent keep the cost linear. A block holds a distance for each factor.
    order = order[: BLOCK_ROWS * int(np.clip(120 // len(dataset.factors), 2, MOST_BLOCKS))]
    blocks = [evidence_on(rows) for rows in np.array_split(order, -(-len(order) // BLOCK_ROWS))]

    def fitness_and_gradient(point: Array) -> tuple[float, Array]:
        parameters = prior.parameters(point)
        value = sum(block.value(parameters) for block in blocks) + float(point @ point) / 2
        return value, sum(prior.pull_back(block.gradient()) for block in blocks) + point

    polished = minimize(
        fitness_and_gradient,
        np.pad(found.x, (0, size - SHARED)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-4, 4)] * size,
        options={"maxfun": 50, "ftol": 1e-5},
    )
    return prior.parameters(polished.x), Tuning(search, "evidence", found.evaluations, len(order))


def _solve(
    covariance: Covariance,
    y: Array,
    offset: Array,
    prior: Prior,
    parameters: Parameters,
    rng: Generator,
) -> Solution:
    solver = solver_for(covariance, rng)
    if prior.logistic:
        start = np.full(len(y), np.log(y.mean() / (1 - y.mean())))
        find_mode(solver.fit, y, offset, start, within=0.01)
        return solver.solution()
    noise = np.full(len(y), parameters.noise + LEAST_NOISE)
    weights = np.ones(len(y))
    for _ in range(3):  # a row that misses by far counts for less in the next round
        misses = (y - offset - solver.fit(y - offset, noise * weights)) ** 2
        weights = (TAIL + misses / (misses.mean() + 1e-300)) / (TAIL + 1)
    return solver.solution()
