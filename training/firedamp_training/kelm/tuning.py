"""Choosing the default KELM's parameters.

Gradients of the evidence propose them, once for a smooth kernel and once for a rough one. The
evidence trusts the model's assumptions, and so over-tunes small tables. GASA or PHHO therefore
decides what no gradient can, by the error on held-out groups: which kernel, how far to follow each
part of the proposal, and how much noise to allow. The few best points are averaged.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize

from firedamp_models.arrays import Array, Indices
from firedamp_training.config import SearchBudget
from firedamp_training.kelm.design import SMOOTHNESSES, Design, Smoothness
from firedamp_training.kelm.evidence import Evidence
from firedamp_training.kelm.logistic import log_loss
from firedamp_training.kelm.target import PowerTransform
from firedamp_training.search import Search

POPULATION, ITERATIONS = 8, 8
SEARCH_ROWS = 450
MOST_ROWS = 1500
MOST_BLOCK_ROWS = 1000
MOST_DISTANCES = 20_000_000  # numbers that one block may hold
MOST_DEVIATION = 4.0  # of each deviate from the prior's mean
MOST_NEWTON_STEPS = 20
LEAST_GAIN = 0.25  # in log evidence; a Newton step that promises less is the last
POWER_SPREAD = 0.35  # a power of 1 - POWER_SPREAD × a standard normal deviate
LEAST_CURVED = 0.9  # a power above this is taken as 1
# The kernel; the share of the proposal, for the parameters and for the power; and the logarithm of
# a multiplier for the noise. Shares are clipped to 0 and 1, which makes those ends easy to find.
BOUNDS = ((0.0, len(SMOOTHNESSES) - 1e-9), (-0.25, 1.5), (-0.25, 1.5), (-1.0, 1.0))


class Setting(NamedTuple):
    smoothness: Smoothness
    deviates: Array  # of the prior; the last one is the power's
    log_noise: float = 0.0

    @property
    def power(self) -> float:
        return 1 - POWER_SPREAD * float(self.deviates[-1])


@dataclass(frozen=True, eq=False)
class Tuned:
    smoothness: Smoothness
    parameters: Array
    power: float
    rows: int = 0
    history: Array | None = None  # the search's best fitness after each evaluation
    trust: float = 0.0  # the mean share of the proposal that was followed
    tuning_size: float = 0.0  # how far the parameters moved from their prior, in squared deviates


def untuned(design: Design) -> Tuned:
    return Tuned(SMOOTHNESSES[0], design.prior.parameters(np.zeros(len(design.prior.names))), 1.0)


def tune(design: Design, search: Search | None, budget: SearchBudget, rng: Generator) -> Tuned:
    """With no search, the smooth kernel's proposal is followed in full."""
    order = design.dataset.shuffled(rng)
    refining = len(order) > SEARCH_ROWS  # with this many rows, the evidence can be trusted
    smoothnesses = SMOOTHNESSES if design.kernels and search else SMOOTHNESSES[:1]
    blocks = [Evidence(design, order[:SEARCH_ROWS], each) for each in smoothnesses]
    proposals = list(map(_propose, blocks))
    tried: list[tuple[float, Array]] = []

    def setting_at(genes: Array) -> Setting:
        kernel, (trust, power_trust) = int(genes[0]) % len(blocks), genes[1:3].clip(0, 1)
        deviates = np.append(trust * proposals[kernel][:-1], power_trust * proposals[kernel][-1])
        return Setting(smoothnesses[kernel], deviates, genes[3])

    def fitness(points: Array) -> list[float]:
        for genes in points.copy():
            tried.append((_loss(blocks[int(genes[0]) % len(blocks)], setting_at(genes)), genes))
        return [loss for loss, _ in tried[-len(points) :]]

    genes, history = np.array([0.0, 1.0, 1.0, 0.0]), None
    if search:
        # The prior and each whole proposal are what the search has to beat.
        fitness(np.array([[k, trust, trust, 0.0] for k in range(len(blocks)) for trust in (0, 1)]))
        # Refining will set the trust and the noise anew, which leaves half as much to search.
        iterations = ITERATIONS // 2 if refining else ITERATIONS
        found = search(fitness, BOUNDS, rng=rng, **budget.limits(POPULATION, iterations))
        history = np.minimum.accumulate([loss for loss, _ in tried])[-found.evaluations :]
        genes = _average_of_best(tried)
    setting, rows, trust = setting_at(genes), order[:SEARCH_ROWS], float(genes[1].clip(0, 1))
    if refining:
        rows, trust = order[:MOST_ROWS], 1.0
        setting = _refine(design, setting, rows)
    power = 1.0 if setting.power > LEAST_CURVED else setting.power
    parameters, size = _parameters(design, setting), float(setting.deviates @ setting.deviates)
    return Tuned(setting.smoothness, parameters, power, len(rows), history, trust, size)


def _refine(design: Design, setting: Setting, rows: Indices) -> Setting:
    """In blocks taken as independent, where one would be too large or, for labels, too slow."""
    places = max(1, sum(part.places.shape[1] for part in design.kernels))
    size = min(MOST_BLOCK_ROWS, MOST_DISTANCES // (places * len(rows)))
    size = SEARCH_ROWS if design.hyper.logistic else size
    parts = np.array_split(rows, -(-len(rows) // max(size, SEARCH_ROWS // 2)))
    blocks = [Evidence(design, part, setting.smoothness) for part in parts]
    y, deviates = design.dataset.y, setting.deviates.copy()
    targets = y if design.hyper.logistic else PowerTransform(y, setting.power).targets
    deviates[:-1] = _newton(blocks, targets, deviates[:-1])
    return Setting(setting.smoothness, deviates)


def _newton(blocks: list[Evidence], targets: Array, deviates: Array) -> Array:
    """The most probable deviates, from a start near them. Each evaluation inverts a large matrix,
    and Newton's method needs a few where L-BFGS needs dozens."""
    prior, least, step = blocks[0].design.prior, np.inf, np.zeros(len(deviates))
    for _ in range(MOST_NEWTON_STEPS):
        trial = (deviates + step).clip(-MOST_DEVIATION, MOST_DEVIATION)
        parameters = prior.parameters(trial)
        value = sum(block.value(parameters, targets) for block in blocks) + trial @ trial / 2
        if value > least:
            step /= 2
            continue
        deviates, least = trial, value
        slopes = sum(block.gradient() for block in blocks)
        # Along a logarithm the slope adds to the curvature. Without it, the steps overshoot.
        curvature = sum(block.information() for block in blocks) + np.diag(np.abs(slopes) / 2)
        gradient = prior.loadings.T @ slopes + deviates
        hessian = prior.loadings.T @ curvature @ prior.loadings + np.eye(len(deviates))
        free = (np.abs(deviates) < MOST_DEVIATION) | (gradient * deviates > 0)
        step = np.zeros(len(deviates))
        step[free] = -np.linalg.solve(hessian[free][:, free], gradient[free])
        if -gradient @ step / 2 < LEAST_GAIN:
            return (deviates + step).clip(-MOST_DEVIATION, MOST_DEVIATION)
        step /= max(1.0, np.abs(step).max())
    return deviates


def _parameters(design: Design, setting: Setting) -> Array:
    parameters = design.prior.parameters(setting.deviates[:-1])
    if design.hyper.logistic:  # labels have no noise to scale, so all variances shrink instead
        parameters[design.feature_variances] *= np.exp(-setting.log_noise)
        parameters[[part.strength for part in design.kernels]] *= np.exp(-setting.log_noise)
    parameters[design.noise] *= np.exp(setting.log_noise)
    return parameters


def _propose(block: Evidence) -> Array:
    """The most probable deviates, the power's among them, by L-BFGS from the prior."""
    design, rows = block.design, block.rows
    prior, y = design.prior, design.dataset.y

    def value_and_gradient(deviates: Array) -> tuple[float, Array]:
        parameters, power = prior.parameters(deviates[:-1]), 1 - POWER_SPREAD * deviates[-1]
        transform = None if design.hyper.logistic else PowerTransform(y, power)
        value = block.value(parameters, transform.targets if transform else y)
        gradient = np.append(prior.loadings.T @ block.gradient(), 0.0)
        if transform:
            value += transform.log_stretch[rows].sum()
            nudged = PowerTransform(y, power - POWER_SPREAD * 1e-6)
            moved = block.alpha @ (nudged.targets - transform.targets)[rows]
            gradient[-1] = (moved + (nudged.log_stretch - transform.log_stretch)[rows].sum()) / 1e-6
        return float(value + deviates @ deviates / 2), gradient + deviates

    found = minimize(
        value_and_gradient,
        np.zeros(len(prior.names) + 1),
        jac=True,
        method="L-BFGS-B",
        bounds=[*[(-MOST_DEVIATION, MOST_DEVIATION)] * len(prior.names), (0, 1 / POWER_SPREAD)],
        options={"maxfun": 40, "ftol": 1e-5},
    )
    return found.x


def _loss(block: Evidence, setting: Setting) -> float:
    """The negative log likelihood of the held-out errors, each group counting as one row."""
    design, y, groups = block.design, block.design.dataset.y, block.groups.max() + 1
    if design.hyper.logistic:
        block.value(_parameters(design, setting), y)
        loss = log_loss(block.held_out(), block.y) * groups / len(block.y)
    else:
        transform = PowerTransform(y, setting.power)
        block.value(_parameters(design, setting), transform.targets)
        scores = block.held_out()
        errors = transform.expected(scores, block.y - scores) - y[block.rows]
        loss = groups * np.log(np.abs(errors).mean() + 1e-300)  # Laplace's, as tails are heavy
    # The proposal was tuned on the rows that now judge it, so its prior is added as a penalty.
    return float(loss + setting.deviates @ setting.deviates / 2 + setting.log_noise**2)


def _average_of_best(tried: list[tuple[float, Array]]) -> Array:
    """Of the points with the best one's kernel, weighted by their likelihood."""
    least, best = min(tried, key=lambda point: point[0])
    alike = [(loss, genes) for loss, genes in tried if int(genes[0]) == int(best[0])]
    weights = np.exp(least - np.array([loss for loss, _ in alike]))
    return np.average([genes for _, genes in alike], axis=0, weights=weights)
