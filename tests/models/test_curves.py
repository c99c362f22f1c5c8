import numpy as np
import pytest

from firedamp_models.inference.curves import PiecewiseLinear


@pytest.mark.parametrize("seed", range(20))
def test_the_table_gives_what_a_search_gives(seed):
    rng = np.random.default_rng(seed)
    knots = np.unique(rng.random(rng.integers(1, 200)) ** rng.choice([1, 20]))  # even, or crowded
    values = rng.normal(size=len(knots)) + 1j * rng.normal(size=len(knots))
    beside = [np.nextafter(knots, side) for side in (-1, 2)]
    positions = np.concatenate([rng.uniform(-0.1, 1.1, 500), knots, *beside, [-1e300, 1e300]])
    positions = np.stack([positions, positions[::-1]], axis=1).T
    found = PiecewiseLinear(knots, values)(positions)
    np.testing.assert_allclose(found, np.interp(positions, knots, values), atol=1e-12)
