"""Each factor's knots, its scaled place at them, and the shapes its own effect may take."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.inference.factors import Factors

KNOTS = 33
RAMP_HEIGHT = 0.6  # one ramp alone can then make a clear threshold
SPLINE_BASIS_SIZE = 10
POWERS = np.linspace(-2, 3, 21)
STIFFNESS = 1.0  # a penalty on the power, or chance skew would bend a true line


@dataclass(frozen=True, eq=False)
class Curves:
    factors: Factors
    knots: Array  # on the factors' shared axis
    knot_owner: Indices
    places: Array  # at each knot: a standardised number, or a category's code
    basis: Array  # (knots, features)
    feature_owner: Indices
    is_spline: Mask  # of features; the others are a straight line or a category's levels

    @classmethod
    def of(cls, factors: Factors, x: Array, monotone: Mask) -> Self:
        knots, places, bases, splines = [], [], [], []
        for j, factor in enumerate(factors.each):
            if factor.levels:
                values = place = np.arange(factor.high + 1)
                basis = np.eye(len(values), len(factor.levels))
            elif factor.is_coordinate:  # only the spatial term uses it
                values = np.array([factor.low, factor.low + factors.span[j]])
                place, basis = np.zeros(2), np.zeros((2, 0))
            else:
                values, place = _unskewed(x[:, j], factor.low, factor.high)
                shapes = factor.side * _ramps(len(place)) if monotone[j] else _splines(place)
                means = [np.interp(x[:, j], values, shape).mean() for shape in shapes.T]
                line = place * (factor.side if monotone[j] else 1)
                basis = np.column_stack([line, shapes - means])
            knots.append(factors.along_axis(values[:, None])[:, j])
            places.append(place)
            bases.append(basis)
            splines.append((np.arange(basis.shape[1]) > 0) & (not factor.levels))
        owners = np.arange(len(factors))
        return cls(
            factors,
            np.concatenate(knots),
            np.repeat(owners, [len(k) for k in knots]),
            np.concatenate(places),
            block_diag(*bases),
            np.repeat(owners, [len(b) for b in splines]),
            np.concatenate(splines),
        )

    def place(self, x: Array) -> Array:
        return np.interp(self.factors.along_axis(x), self.knots, self.places)

    def hats(self, x: Array) -> csr_array:
        """Interpolation as a matrix: hats @ (a value for each knot) sums each row's curves."""
        at = np.interp(self.factors.along_axis(x), self.knots, np.arange(len(self.knots)))
        left = at.astype(np.intp)
        columns = np.hstack([left, np.minimum(left + 1, len(self.knots) - 1)])
        rows = np.repeat(np.arange(len(x)), columns.shape[1])
        shares = np.hstack([1 - (at - left), at - left])
        return csr_array((shares.ravel(), (rows, columns.ravel())), (len(x), len(self.knots)))


def _unskewed(column: Array, low: float, high: float) -> tuple[Array, Array]:
    """Knots evenly spaced after a Yeo-Johnson transform, and their standardised places."""
    if np.ptp(column) == 0:
        return np.array([low]), np.zeros(1)
    mean, deviation = column.mean(), column.std()
    z = (column - mean) / deviation
    jacobian = (np.sign(z) * np.log1p(np.abs(z))).mean()
    likelihood = [(p - 1) * jacobian - np.log(stats.yeojohnson(z, p).std()) for p in POWERS]
    power = POWERS[np.argmax(len(z) * np.array(likelihood) - STIFFNESS * np.abs(POWERS - 1))]
    grid = np.union1d(np.linspace(low, high, 257), np.quantile(column, np.linspace(0, 1, 257)))
    warped = stats.yeojohnson((grid - mean) / deviation, power)
    place = np.linspace(warped[0], warped[-1], KNOTS)
    values = np.interp(place, warped, grid)
    placed = np.interp(column, values, place)
    return values, (place - placed.mean()) / placed.std()


def _splines(place: Array) -> Array:
    """The leading eigenfunctions of a Matérn 3/2 kernel over the place."""
    apart = np.sqrt(3) * np.abs(place[:, None] - place)
    variances, shapes = np.linalg.eigh((1 + apart) * np.exp(-apart))
    return (shapes * np.sqrt(variances.clip(0)))[:, -SPLINE_BASIS_SIZE:]


def _ramps(knots: int) -> Array:
    """One rise between each two knots. Their sum is a random walk, and can make a threshold."""
    return np.tri(knots, knots - 1, -1) * RAMP_HEIGHT
