import numpy as np
import pytest

from firedamp_models.inference.curves import Curve, CurvePair


@pytest.mark.parametrize("seed", range(20))
def test_the_table_gives_what_a_search_gives(seed):
    rng = np.random.default_rng(seed)
    knots = np.unique(rng.random(rng.integers(1, 200)) ** rng.choice([1, 20]))  # even, or crowded
    values = rng.normal(size=(2, len(knots)))
    beside = [np.nextafter(knots, side) for side in (-1, 2)]
    positions = np.concatenate([rng.uniform(-0.1, 1.1, 500), knots, *beside, [-1e300, 1e300]])
    positions = np.stack([positions, positions[::-1]], axis=1).T
    expected = [np.interp(positions, knots, each) for each in values]
    np.testing.assert_allclose(CurvePair(knots, *values)(positions), expected, atol=1e-12)
    np.testing.assert_allclose(Curve(knots, values[0])(positions), expected[0], atol=1e-12)
