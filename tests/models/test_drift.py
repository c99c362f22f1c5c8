"""Each test of drift, on both sides of the evidence that it asks for."""

from types import SimpleNamespace

import numpy as np
import pytest

from firedamp_models.inference import drift


def first(count, of):
    return np.arange(of) < count


@pytest.mark.parametrize("finds", [drift.clears_wrongly, drift.misses_outbursts])
@pytest.mark.parametrize(("fewest", "of"), [(2, 2), (2, 4), (3, 5), (4, 20), (11, 100)])
def test_missed_danger_is_drift_once_a_rate_of_5_percent_cannot_explain_it(finds, fewest, of):
    """The counts are from the binomial distribution, at a significance of 2%."""
    assert finds(first(fewest, of))
    assert not finds(first(fewest - 1, of))
    assert not finds(first(0, of))


@pytest.mark.parametrize(("above", "below"), [(7, 0), (0, 9), (4, 5)])
def test_intervals_miss_on_fewer_rows_above_them_than_below(above, below):
    assert drift.intervals_miss(first(above, 20), first(below, 20)[::-1])
    assert not drift.intervals_miss(first(above - 1, 20), first(below - 1, 20)[::-1])


def is_biased(deviations, training_rows):
    """A held-out error is 2 × 3 × 0.05 here."""
    intervals = SimpleNamespace(scores=np.array([2.0, -2.0]), skew=(3.0, 3.0))
    errors = 0.3 * np.array(deviations)
    return drift.is_biased(errors, np.full(len(errors), 0.05), intervals, training_rows)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("rows", "training_rows", "allowed"),
    [(5, 20, 2.2 / 2), (20, 80, 2.2 / 4), (1000, 1000, 1 / 3)],
)
def test_a_bias_must_be_more_than_chance_and_more_than_harmless(sign, rows, training_rows, allowed):
    assert is_biased([sign * allowed * 1.01] * rows, training_rows)
    assert not is_biased([sign * allowed * 0.99] * rows, training_rows)


def test_a_wild_row_counts_for_three_deviations():
    assert not is_biased([100, 0.6, 0.6, 0.6, 0.6], 20)
    assert is_biased([100, 0.65, 0.65, 0.65, 0.65], 20)


@pytest.mark.parametrize(
    ("probability", "rows", "allowed", "too_many"),
    [(0.2, 100, 31, 33), (0.0, 10, 1, 2), (0.1, 10_000, 1624, 1626)],
    ids=["three deviations", "certainty counts as 98%", "a Brier score 0.05 too high"],
)
def test_probabilities_are_miscalibrated_when_they_are_wrong_too_often(
    probability, rows, allowed, too_many
):
    for wrong, expected in ((too_many, True), (allowed, False)):
        stated, outbursts = np.full(rows, probability), first(wrong, rows)
        assert drift.is_miscalibrated(stated, outbursts) == expected
        assert drift.is_miscalibrated(1 - stated, ~outbursts) == expected
