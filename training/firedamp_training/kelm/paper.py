"""The papers' KELM: min-max scaling and an RBF kernel with two parameters, σ and C.

Two departures. The papers do not say on which rows their fitness is taken; as a narrow kernel fits
its own rows perfectly, here it is the leave-one-out error. And σ moves in steps of 12%, as one
eigendecomposition K = QΛQᵀ then serves every C: (K + I/C)⁻¹ = Q (Λ + 1/C)⁻¹ Qᵀ.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import eigh
from scipy.sparse import csr_array

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.card import Tuning
from firedamp_models.inference.kelm import Kelm, KernelTerm
from firedamp_models.inference.kernel import Kernel
from firedamp_training.config import SearchBudget
from firedamp_training.dataset import Dataset, sample_rows
from firedamp_training.grey import SCREEN, grey_grades
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.solvers import Covariance, solver_for
from firedamp_training.search import SEARCHES

POPULATION, ITERATIONS = 30, 100
BOUNDS = ((-1.5, 1.5), (-2.0, 5.0))  # log10 of σ and of C
SIGMA_STEPS = 20  # to a decade
TUNING_ROWS = 400
UNTUNED = "none"  # as a search: σ = C = 1


def screened(dataset: Dataset) -> Mask:
    """Section 3.2.2: factors with a grey relational grade of 0.5 or more. Categories have none."""
    kept, numbers = dataset.factors.is_category.copy(), dataset.factors.numbers
    if len(numbers):
        grades = grey_grades(dataset.x[:, numbers], dataset.y)
        kept[numbers] = grades >= min(SCREEN, grades.max())
    return kept


def stretch(dataset: Dataset, kept: Mask, log_sigma: float) -> Array:
    """What turns a value's share of its range into a place; a category keeps its code."""
    by_number = kept / (np.sqrt(2) * 10**log_sigma)
    return np.where(dataset.factors.is_category, dataset.factors.span, by_number)


def rbf(dataset: Dataset, kept: Mask, log_sigma: float) -> Kernel:
    """exp(-|x - x'|² / 2σ²) on min-max scaled factors, with categories as one-hot columns."""
    factors = dataset.factors
    centres = (dataset.x - factors.low) / factors.span * stretch(dataset, kept, log_sigma)
    centres[:, factors.categories] = dataset.x[:, factors.categories]
    return Kernel("rbf", centres, factors.is_category / 100**log_sigma)


class LeaveOneOut:
    """Mean squared leave-one-out error of points (log σ, log C)."""

    def __init__(self, dataset: Dataset, kept: Mask, rng: Generator) -> None:
        rows = sample_rows(TUNING_ROWS, len(dataset), rng)
        self.dataset, self.kept = replace(dataset, x=dataset.x[rows], y=dataset.y[rows]), kept
        self.spectra: dict[float, tuple[Array, Array, Array]] = {}

    def __call__(self, points: Array) -> Array:
        log_sigmas, errors = self.stepped(points[:, 0]), np.empty(len(points))
        for log_sigma in set(log_sigmas.tolist()):
            values, projected, squares = self._spectrum(log_sigma)
            alike = log_sigmas == log_sigma
            inverses = 1 / (values + 10 ** -points[alike, 1:])
            errors[alike] = ((inverses @ projected / (inverses @ squares)) ** 2).mean(axis=1)
        return errors

    @staticmethod
    def stepped(log_sigma: Array) -> Array:
        return np.rint(log_sigma * SIGMA_STEPS) / SIGMA_STEPS

    def _spectrum(self, log_sigma: float) -> tuple[Array, Array, Array]:
        if log_sigma not in self.spectra:
            kernel = rbf(self.dataset, self.kept, log_sigma)
            gram = kernel(kernel.centres)
            values, vectors = eigh(gram * (gram > 1e-30), driver="evd")  # subnormals are slow
            projected = (vectors * (self.dataset.y @ vectors)).T
            self.spectra[log_sigma] = values.clip(0), projected, vectors.T**2
        return self.spectra[log_sigma]


def fit_paper(
    dataset: Dataset, kept: Mask, search: str, budget: SearchBudget, rng: Generator
) -> FittedKelm:
    """`dataset` is complete, and its target is min-max scaled or ±1."""
    factors, fitness = dataset.factors, LeaveOneOut(dataset, kept, rng)
    log_sigma, log_c, history = 0.0, 0.0, None
    if search != UNTUNED:
        found = SEARCHES[search](fitness, BOUNDS, rng=rng, **budget.limits(POPULATION, ITERATIONS))
        log_sigma, log_c, history = fitness.stepped(found.x)[0], found.x[1], found.history

    kernel = rbf(dataset, kept, log_sigma)
    no_features = csr_array((len(dataset), 1)), np.zeros((1, 0))
    solver = solver_for(Covariance(*no_features, [(kernel, 1.0)], dataset.groups), rng)
    solver.fit(dataset.y, np.full(len(dataset), 10**-log_c))
    solution = solver.solution()

    shares = [np.arange(f.high + 1) / f.high if f.levels else np.arange(2.0) for f in factors.each]
    owners = np.repeat(np.arange(len(factors)), [len(share) for share in shares])
    share = np.concatenate(shares)
    places = share * stretch(dataset, kept, log_sigma)[owners]
    places = np.where(factors.is_category[owners], np.rint(places), places)
    term = KernelTerm(np.arange(len(factors)), *solution.kernels[0])
    kelm = Kelm(share + 2 * owners, places, 0 * places, 0.0, term)
    tuning = Tuning(
        search,
        "leave-one-out",
        0 if history is None else len(history),
        len(fitness.dataset),
        sigma=float(10**log_sigma),
        C=float(10**log_c),
        screened_out=tuple(
            name for name, keep in zip(factors.names, kept, strict=True) if not keep
        ),
    )
    return FittedKelm(kelm, solution.held_out, solution.centres, tuning, history)
