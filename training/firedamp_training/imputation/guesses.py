"""The cheap guesses that start each gap, and how far to trust each of them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize, nnls

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.imputer import Donors, Gaussian, Guesses, Imputer
from firedamp_training.dataset import Dataset, assign_folds, sample_rows
from firedamp_training.sites import drilled_ground

MOST_DONORS = 1500
EM_ROUNDS = 12
PRIOR_ROWS = 8.0  # pseudo-rows, which shrink a small table's chance correlations
PRIOR_LEVEL_ROWS = 8.0  # a level shifts its rows' numbers by half once it has this many
PRIOR_BLEND = np.array([0.25, 0.5, 0.0, 0.25])
PRIOR_CELLS = 60.0
FOLDS = 5
HIDDEN_SHARE = 0.2
NARROWING_SPREADS = np.array([1.0, 0.5])  # priors of its logarithm and its power, both about 0


def fit_guesses(dataset: Dataset, rows: Indices, rng: Generator) -> Imputer:
    """An imputer with no forests yet, whose blend and ranges are fitted on hidden cells."""
    factors = dataset.factors
    mean = np.where(factors.is_category, 0.0, np.nanmean(dataset.x, axis=0))
    spread = np.nanstd(dataset.x, axis=0)
    scale = np.where(factors.is_category | (factors.high == factors.low), 1.0, spread)
    if len(factors.coordinates):  # one scale for both, so that a distance is one on the ground
        scale[factors.coordinates] = np.sqrt(np.mean(spread[factors.coordinates] ** 2)) or 1.0
    x, groups = dataset.x[rows], dataset.groups[rows]
    imputer = _unblended(factors, mean, scale, x, rng)
    imputer = replace(imputer, drilled=drilled_ground(dataset.x[:, factors.coordinates]))
    if not len(factors.numbers):
        return imputer

    folds = assign_folds(groups, FOLDS, rng)
    tried, incomplete, truths = [], [], []
    for fold in np.unique(folds):
        truth, hidden = hide_cells(factors, x[folds == fold], rng)
        rest = _unblended(factors, mean, scale, x[folds != fold], rng)
        incomplete.append(np.where(hidden, np.nan, truth))
        tried.append(rest.guess(incomplete[-1]))
        truths.append(np.where(hidden, (truth - mean) / scale, np.nan)[:, factors.numbers])
    guesses = Guesses(*(np.concatenate(parts, axis=-2) for parts in zip(*tried, strict=True)))
    return _calibrated(imputer, guesses, np.vstack(incomplete), np.vstack(truths), len(x))


def refitted(imputer: Imputer, x: Array, rng: Generator) -> Imputer:
    """With the same blend, on fewer rows."""
    return replace(
        _unblended(imputer.factors, imputer.mean, imputer.scale, x, rng), blend=imputer.blend
    )


def hide_cells(factors: Factors, x: Array, rng: Generator) -> tuple[Array, Mask]:
    """The rows, repeated if they are few, and the cells to hide. On a map, only coordinates are
    known, so half of the rows hide all else."""
    truth = np.tile(x, (int(np.clip(300 // max(1, len(x)), 1, 8)), 1))
    hidden = rng.random(truth.shape) < HIDDEN_SHARE
    if 0 < len(factors.coordinates) < len(factors):
        hidden[rng.random(len(truth)) < 0.5] = ~np.isin(
            np.arange(len(factors)), factors.coordinates
        )
    return truth, hidden


def _calibrated(imputer: Imputer, guesses: Guesses, x: Array, truth: Array, rows: int) -> Imputer:
    """`guesses` are for the cells hidden in `x`, which holds copies of `rows` distinct rows."""
    weight = min(rows / (len(x) * HIDDEN_SHARE), 1.0)  # so that copies count once
    misses, scored = guesses.numbers - truth, ~np.isnan(truth)
    shared = _convex_weights(misses[:, scored], PRIOR_BLEND, weight)
    blends = [_convex_weights(misses[:, own, j], shared, weight) for j, own in enumerate(scored.T)]
    imputer = replace(imputer, blend=np.array(blends).T)
    errors = -(misses * imputer.blend[:, None]).sum(axis=0)
    if imputer.drilled:
        located = ~np.isnan(x[:, imputer.factors.coordinates]).any(axis=1)
        columns = enumerate(scored.T & located)
        narrowing = [_narrowing(guesses, errors, own, j, rows) for j, own in columns]
        imputer = replace(imputer, narrowing=np.array(narrowing).T)
    spread, ends = imputer.spread(x, guesses), []
    least = 2.0 if imputer.drilled else 0.5  # a narrowed spread was fitted to these very cells
    for j, own in enumerate(scored.T):
        # A normal's own tails keep the range sane where few cells could be hidden.
        scores = np.append(errors[own, j] / spread[own, j], [-2.0, 2.0])
        low, high = np.quantile(scores, [0.025, 0.975])
        ends.append([min(low, -least), max(high, least)])
    return replace(imputer, range_ends=np.array(ends).T)


def _narrowing(guesses: Guesses, errors: Array, cells: Mask, number: int, rows: int) -> Array:
    """The factor and the power under which one number's errors are likeliest, as normal ones."""
    own = guesses._replace(
        spread=guesses.spread[cells, number],
        donor_distance=guesses.donor_distance[cells, 0],
        unmeasured=guesses.unmeasured[cells, number],
    )
    missed, weight = errors[cells, number], min(1.0, rows / max(1, int(cells.sum())))

    def loss(shape: Array) -> float:
        spread = own.narrowed(np.array([np.exp(shape[0]), shape[1]]))
        normal = ((missed / spread) ** 2 / 2 + np.log(spread)).sum()
        return weight * normal + ((shape / NARROWING_SPREADS) ** 2).sum() / 2

    logarithm, power = minimize(loss, np.zeros(2), bounds=[(-3, 3), (0, 1)]).x
    return np.array([np.exp(logarithm), power])


def _convex_weights(misses: Array, prior: Array, weight: float) -> Array:
    """The least-squares blend of the guesses, drawn toward `prior`."""
    if not misses.size:
        return prior
    typical = np.sqrt((misses**2).mean(axis=1).min()) + 1e-9
    penalty = np.sqrt(PRIOR_CELLS) * (np.eye(len(prior)) - prior[:, None])
    system = np.vstack([misses.T * np.sqrt(weight) / typical, penalty, np.ones(len(prior))])
    weights = nnls(system, np.eye(1, len(system), len(system) - 1)[0])[0]
    return weights / weights.sum()


def _unblended(factors: Factors, mean: Array, scale: Array, x: Array, rng: Generator) -> Imputer:
    z = ((x - mean) / scale)[:, factors.numbers]
    codes, unseen = factors.codes(x), factors.high[factors.categories].astype(np.intp)
    gaussian, completed = _fit_gaussian(z, codes, unseen)
    sampled = sample_rows(MOST_DONORS, len(x), rng)
    donor_codes = np.where(codes == unseen, 0, codes)  # 0 is the commonest level
    gaps = np.isnan(z[sampled]).astype(float) if len(factors.coordinates) else None
    donors = Donors(completed[sampled], donor_codes[sampled], gaps)
    blend, range_ends = (
        np.outer(PRIOR_BLEND, np.ones(z.shape[1])),
        np.outer([-2.0, 2.0], [1] * len(z.T)),
    )
    return Imputer(factors, mean, scale, gaussian, donors, blend, (), np.empty(0), 0, range_ends)


def _fit_gaussian(z: Array, codes: Indices, levels: Indices) -> tuple[Gaussian, Array]:
    """Expectation-maximisation. Also returns `z` with its gaps at their expected values."""
    gaps, identity = np.isnan(z), np.eye(z.shape[1])
    shifts = tuple(np.zeros((count + 1, z.shape[1])) for count in levels)
    gaussian = Gaussian(np.zeros(z.shape[1]), identity, shifts)
    for _ in range(EM_ROUNDS if gaps.any() or shifts else 1):
        centre = gaussian.centre(codes)
        deviations = gaussian.expect(z - centre, gaps)[0]
        completed = centre + deviations
        mean = gaussian.mean + deviations.mean(axis=0)
        deviations -= deviations.mean(axis=0)
        for shift, code in zip(shifts, codes.T, strict=True):
            deviations += shift[code]
            shift[:] = 0
            np.add.at(shift, code, deviations)
            shift /= np.bincount(code, minlength=len(shift))[:, None] + PRIOR_LEVEL_ROWS
            shift[-1] = 0
            deviations -= shift[code]
        scatter = deviations.T @ deviations + 0.3 * identity
        for _, columns, covariance in gaussian.patterns(gaps):
            np.add.at(scatter, (columns[:, :, None], columns[:, None]), covariance)
        gaussian = Gaussian(mean, np.linalg.inv(_shrunk(scatter, len(z))).astype(float), shifts)
    return gaussian, completed


def _shrunk(scatter: Array, rows: int) -> Array:
    """The covariance. The pseudo-rows keep only near-perfect correlations, which are real."""
    deviation = np.sqrt(scatter.diagonal())
    correlation = scatter / np.outer(deviation, deviation)
    return scatter / rows * (rows + PRIOR_ROWS * correlation**8) / (rows + PRIOR_ROWS)
