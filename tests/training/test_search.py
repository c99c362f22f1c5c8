import numpy as np
import pytest

from benchmarks.optimisers import PROBLEMS
from firedamp_training.search import SEARCHES, gasa, phho
from firedamp_training.search.phho import piecewise_map

every_search = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
BOX = np.array([[10, 20], [-7, -3], [0, 1.0]])


def bowl(points):
    return ((points - [17, -4, 0.2]) ** 2).sum(axis=1) - 5


def run(search, objective=bowl, budget=3000, bounds=BOX, seed=0):
    return search(objective, bounds, budget=budget, rng=np.random.default_rng(seed))


@every_search
def test_an_optimum_away_from_the_origin_is_found(search):
    result = run(search)
    assert result.x == pytest.approx([17, -4, 0.2], abs=0.05)
    assert result.value == bowl(result.x[None])[0] == result.history[-1]
    assert (np.diff(result.history) <= 0).all()
    assert (run(search).x == result.x).all()


@every_search
@pytest.mark.parametrize("budget", [1, 7, 31, 500])
def test_the_budget_and_the_bounds_are_kept(search, budget):
    seen = []
    result = run(search, lambda points: seen.append(points.copy()) or bowl(points), budget)
    points = np.vstack(seen)
    assert len(points) == result.evaluations == len(result.history) == budget
    assert ((BOX[:, 0] <= points) & (points <= BOX[:, 1])).all()


@every_search
def test_failed_evaluations_are_passed_over(search):
    result = run(search, lambda points: np.where(points[:, 0] < 15, np.nan, bowl(points)))
    assert result.value == pytest.approx(-5, abs=0.01)


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_rastrigin(problem):
    objective, bounds = problem
    values = {
        s: [run(s, objective, 10_000, bounds, i).value for i in range(20)] for s in (gasa, phho)
    }
    assert np.mean(values[gasa]) < 2.8e-4
    assert np.median(values[phho]) < 1e-3


def test_the_chaotic_map_on_each_of_its_four_pieces():
    assert piecewise_map(np.array([0.1, 0.45, 0.58, 0.9])) == pytest.approx([0.25, 0.5, 0.2, 0.25])
