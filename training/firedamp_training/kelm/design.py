"""What the default KELM is made of for one dataset, and the prior of each part's variance.

K = intercept + a line and a curve for each factor + level slopes + a kernel for interactions
    + a plane and a kernel for the coordinates + an effect for each group + noise
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array, hstack

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.domain.fields import DEPTH, ELEVATION
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.inference.kelm import Kelm, KernelTerm, LevelSlopes, SpatialTerm
from firedamp_models.inference.kernel import Kernel, Shape
from firedamp_training.dataset import Dataset
from firedamp_training.kelm import priors
from firedamp_training.kelm.curves import Curves
from firedamp_training.kelm.priors import Hyperprior, Prior
from firedamp_training.kelm.solvers import Covariance, Solution

MISMATCH = 2.0  # two levels lie as far apart as two standardised numbers do on average
# The spatial distance sums squared offsets along these. Their weights follow cos 2θ and sin 2θ,
# so any direction can be stretched, and turning the axes changes nothing.
ANGLES = np.arange(8) * np.pi / 8
DIRECTIONS = np.array([np.cos(ANGLES), np.sin(ANGLES)])


class Smoothness(NamedTuple):
    interactions: Shape
    spatial: Shape


SMOOTHNESSES = (Smoothness("cauchy", "cauchy"), Smoothness("laplace", "hyperbolic"))


@dataclass(frozen=True, eq=False)
class KernelPart:
    places: Array  # (rows, k), before any stretch
    is_category: Mask
    strength: int  # indices into the parameters
    inverse_length_scales: Indices
    is_spatial: bool = False

    def shape(self, smoothness: Smoothness) -> Shape:
        return smoothness.spatial if self.is_spatial else smoothness.interactions


class Design:
    """For labels it is monotone: a factor with a dangerous side stays out of the kernel, and its
    curve is a sum of ramps whose weights may not be negative."""

    def __init__(self, dataset: Dataset, hyper: Hyperprior) -> None:
        self.dataset, self.hyper, self.prior = dataset, hyper, Prior()
        factors = dataset.factors
        self.monotone = (factors.side != 0) & hyper.logistic
        self.curves = Curves.of(factors, dataset.x, self.monotone)
        self._positions = factors.along_axis(dataset.x)
        self._share = -np.log(len(factors))  # each factor's share of a kind of variance
        self._coefficients: list[csr_array] = []
        self._bases: list[Array] = []
        self._variances: list[int] = []
        self.kernels: list[KernelPart] = []

        self._add_curves()
        self._add(np.ones((len(dataset), 1)), self.prior.add(np.log(priors.INTERCEPT_VARIANCE)))
        self._sloped = [] if hyper.logistic else self._add_level_slopes()
        self._interacting = np.setdiff1d(np.flatnonzero(~self.monotone), factors.coordinates)
        if len(self._interacting) > (hyper.logistic and self.monotone.any()):
            self._add_interactions()
        if len(factors.coordinates):
            self._add_spatial()
        self.noise = self.prior.add(priors.NOISE, noise=priors.WIDE)
        self.group = self.prior.add(priors.GROUP, group=hyper.spread)

        self.hats = hstack(self._coefficients, format="csr")
        self.basis = block_diag(*self._bases)
        self.feature_variances = np.array(self._variances)  # parameter indices
        self.non_negative = np.zeros(self.basis.shape[1], dtype=bool)
        self.non_negative[: len(self.curves.feature_owner)] = self.monotone[
            self.curves.feature_owner
        ]

    def _add_prior(self, kind: str, mean: float, factor: int) -> int:
        """A factor's relevance scales its line, its curve and its length scale together."""
        spreads = {kind: self.hyper.spread, f"own relevance {factor}": self.hyper.own_spread}
        spreads[f"own {kind} {factor}"] = self.hyper.own_spread
        return self.prior.add(mean + self._share, **spreads)

    def _add(self, coefficients: Array | csr_array, variance: int) -> None:
        self._coefficients.append(csr_array(coefficients))
        self._bases.append(np.eye(coefficients.shape[1]))
        self._variances += [variance] * coefficients.shape[1]

    def _add_curves(self) -> None:
        curves, factors = self.curves, range(len(self.dataset.factors))
        lines = np.array([self._add_prior("line", self.hyper.line, j) for j in factors])
        splines = np.array([self._add_prior("curve", self.hyper.curve, j) for j in factors])
        self._coefficients.append(curves.hats(self.dataset.x))
        self._bases.append(curves.basis)
        owner = curves.feature_owner
        self._variances += np.where(curves.is_spline, splines[owner], lines[owner]).tolist()

    def _add_level_slopes(self) -> list[tuple[int, int]]:
        """Each mine and each seam keeps its own gradient with depth."""
        factors, x = self.dataset.factors, self.dataset.x
        pairs = [
            (category, factor)
            for category in factors.categories.tolist()
            for factor in factors.numbers.tolist()
            if role_of(factors.names[category]) in (Role.MINE, Role.SEAM)
            and factors.names[factor] in (DEPTH.name, ELEVATION.name)
            and len(factors.each[category].levels) > 1
            and np.ptp(x[:, factor])
        ]
        for category, factor in pairs:
            position, levels = self._positions[:, factor], int(factors.high[category])
            depths = (position - position.mean()) / position.std() * (x[:, category] < levels)
            cells = np.arange(len(x)), x[:, category].astype(np.intp)
            variance = self.prior.add(priors.LEVEL_SLOPE, **{f"slope {category}": priors.WIDE})
            self._add(csr_array((depths, cells), (len(x), levels + 1)), variance)
        return pairs

    def _add_interactions(self) -> None:
        chosen, hyper = self._interacting, self.hyper
        scales = [self._add_prior("length", hyper.inverse_length_scale, j) for j in chosen.tolist()]
        places = self.curves.place(self.dataset.x)[:, chosen]
        strength = self.prior.add(hyper.kernel, kernel=hyper.spread)
        is_category = self.dataset.factors.is_category[chosen]
        self.kernels.append(KernelPart(places, is_category, strength, np.array(scales)))

    def _add_spatial(self) -> None:
        """A plane, and a kernel whose range is half the spread of the boreholes."""
        hyper, offsets = (self.hyper, self._centred() * self._to_ground())
        self._add(
            offsets, self.prior.add(hyper.line + priors.PLANE + self._share, plane=hyper.spread)
        )
        scales = [
            self.prior.add(0.0, range=priors.WIDE, east=np.cos(2 * a), north=np.sin(2 * a))
            for a in ANGLES
        ]
        strength = self.prior.add(hyper.line + priors.SPATIAL_KERNEL, spatial=hyper.spread)
        numbers = np.zeros(len(ANGLES), dtype=bool)
        self.kernels.append(
            KernelPart(offsets @ DIRECTIONS, numbers, strength, np.array(scales), True)
        )

    def _centred(self) -> Array:
        positions = self._positions[:, self.dataset.factors.coordinates]
        return positions - positions.mean(axis=0)

    def _to_ground(self) -> Array:
        """From the axis of each coordinate to one unit for both: the spread of the boreholes."""
        span = self.dataset.factors.span[self.dataset.factors.coordinates]
        return span / (np.sqrt(np.mean((self._centred() * span) ** 2)) or 1.0)

    def _stretch(self, part: KernelPart, parameters: Array, shape: Shape) -> Array:
        """What turns the unstretched places into the kernel's; a matrix for the coordinates."""
        scales = parameters[part.inverse_length_scales]
        if part.is_spatial:
            return np.linalg.cholesky((DIRECTIONS * scales) @ DIRECTIONS.T)
        return np.where(part.is_category, 1.0, scales if shape == "laplace" else np.sqrt(scales))

    def covariance(self, parameters: Array, smoothness: Smoothness) -> Covariance:
        kernels = []
        for part in self.kernels:
            stretch = self._stretch(part, parameters, shape := part.shape(smoothness))
            if part.is_spatial:
                kernel = Kernel(shape, self._centred() * self._to_ground() @ stretch, np.zeros(2))
            else:
                mismatch = part.is_category * MISMATCH * parameters[part.inverse_length_scales]
                kernel = Kernel(shape, part.places * stretch, mismatch)
            kernels.append((kernel, float(parameters[part.strength])))
        basis = self.basis * np.sqrt(parameters[self.feature_variances])
        groups = self.dataset.groups
        return Covariance(self.hats, basis, kernels, groups, self._group_variance(parameters))

    def _group_variance(self, parameters: Array) -> float:
        groups = self.dataset.groups
        return parameters[self.group] * (groups.max() + 1 < len(groups))

    def kelm(self, parameters: Array, solution: Solution) -> Kelm:
        sizes = np.cumsum([len(basis) for basis in self._bases])
        effects, intercept, *others = np.split(solution.effects, sizes[:-1])
        slopes = tuple(
            LevelSlopes(category, factor, position.mean(), values / position.std())
            for (category, factor), values in zip(self._sloped, others, strict=False)
            for position in [self._positions[:, factor]]
        )
        stretches, interactions, spatial = np.ones(len(self.dataset.factors)), None, None
        for part, (kernel, weights) in zip(self.kernels, solution.kernels, strict=True):
            stretch = self._stretch(part, parameters, kernel.shape)
            if part.is_spatial:
                columns, metres = self.dataset.factors.coordinates, self._to_ground()
                plane = self._positions[:, columns].mean(axis=0), metres[:, None] * stretch
                noise = parameters[self.noise] + self._group_variance(parameters)
                nugget = float((noise + priors.LEAST_NOISE) / parameters[part.strength])
                spatial = SpatialTerm(columns, kernel, weights, *plane, others[-1] * metres, nugget)
            elif len(weights):
                stretches[self._interacting] = stretch
                interactions = KernelTerm(self._interacting, kernel, weights)
        places = self.curves.places * stretches[self.curves.knot_owner]
        return Kelm(
            self.curves.knots, places, effects, float(intercept[0]), interactions, slopes, spatial
        )
