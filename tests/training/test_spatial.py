"""Coordinates as one spatial term, on a synthetic field."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.fields import ORIGIN, GasField, model_of
from firedamp_training.dataset import Dataset, encode
from firedamp_training.far_points import far_points
from tests.support import GAS, trained

PLACE = ["east_m", "north_m"]


@pytest.fixture(scope="module")
def ledgers():
    field = GasField(1)
    return [field.measure(field.anywhere(count), depth=True) for count in (100, 1000)]


def ask(model, frame):
    """With coordinates alone. Returns the rows as filled, their estimates, and the RMSE."""
    predictor = model.predictor
    rows = predictor.transform(encode(predictor.factors, frame.assign(depth_m=np.nan)))
    estimates = predictor.estimate(rows)
    return rows, estimates, np.sqrt(np.mean((estimates.value - frame.gas_content_m3_t) ** 2))


def coverage(estimates, frame):
    return frame.gas_content_m3_t.between(estimates.lower, estimates.upper).mean()


def turned(frame):
    moved = (frame[PLACE].to_numpy() - ORIGIN) @ [[0.8, -0.6], [0.6, 0.8]] - 700
    return frame.assign(east_m=moved[:, 0], north_m=moved[:, 1])


@pytest.mark.parametrize("unused", [[], ["depth_m"]])
def test_turning_and_shifting_the_axes_changes_next_to_nothing(ledgers, unused):
    known, new = (frame.drop(columns=unused) for frame in ledgers)
    error = ask(model_of(known), new)[2]
    assert ask(model_of(turned(known)), turned(new))[2] == pytest.approx(error, rel=0.02)


def test_depth_comes_from_the_surrounding_holes_with_its_doubt(ledgers):
    known, new = ledgers
    rows, filled, _ = ask(model := model_of(known), new)
    misses = rows.filled[:, 2] - new.depth_m
    assert misses.std() < new.depth_m.std() / 5
    assert 0.7 < np.sqrt(np.mean((misses / rows.spread[:, 2]) ** 2)) < 1.4
    assert 0.82 < coverage(filled, new) < 0.96
    stated = model.predictor.estimate(model.predictor.transform(rows.filled))
    assert (filled.scale > stated.scale).all()


def test_holes_that_did_not_measure_depth_lend_no_confidence(ledgers):
    known, new = ledgers
    middle = known.east_m.median()
    rows = ask(model_of(known.assign(depth_m=known.depth_m.where(known.east_m < middle))), new)[0]
    west, east = (rows.spread[side, 2] for side in (new.east_m < middle, new.east_m > middle + 500))
    assert np.median(east) > 1.5 * np.median(west)


def test_the_domain_is_near_the_holes_and_not_their_box(ledgers):
    known, new = ledgers
    east, north = (known[PLACE].to_numpy() - ORIGIN).T
    model = model_of(known[(east < 1200) | (north < 1000)])  # an L
    corners = ORIGIN + np.array([[3000, 2600], [600, 600]])
    asked = new[:2].assign(east_m=corners[:, 0], north_m=corners[:, 1])
    assert ask(model, asked)[0].out_of_domain.tolist() == [True, False]


def test_holes_at_one_site_do_not_vouch_for_the_ground_between_sites(ledgers):
    field = GasField(1)
    model = model_of(field.measure(field.at_sites(30, 5)))
    rows, estimates, _ = ask(model, new := ledgers[1])
    assert model.predictor.imputer.drilled.spacing > 200
    assert rows.out_of_domain.mean() < 0.1
    assert coverage(estimates, new) > 0.8


def test_many_rows_without_coordinates_do_not_narrow_a_located_interval(ledgers):
    known, new = ledgers
    unlocated = new[:200].assign(east_m=np.nan, north_m=np.nan)
    _, estimates, _ = ask(model_of(pd.concat([known[:40], unlocated])), new := new[200:])
    assert coverage(estimates, new) > 0.8


def test_a_point_without_its_zone_number_is_named_and_does_no_harm(ledgers):
    known, new = (frame.drop(columns="depth_m") for frame in ledgers)
    suspected = known.rename(index={7: "ZK08"})
    suspected.loc["ZK08", "east_m"] -= 39e6
    model, _ = trained(GAS, suspected, folds=3)
    [warning] = [each for each in model.card.warnings if each.code == "far_point"]
    assert warning.message.startswith("ZK08 lies 39,00")
    assert not model.card.no_skill
    assert ask(model, new)[2] == pytest.approx(ask(model_of(known), new)[2], rel=0.05)


@pytest.mark.parametrize(
    ("moved", "by", "named"), [(1, 1e5, 1), (30, -39e6, 30), (15, 4e4, 0), (1, 4000, 0)]
)
def test_another_district_or_an_outlying_hole_is_no_stray(ledgers, moved, by, named):
    frame = ledgers[0][PLACE].copy()
    frame.loc[: moved - 1, "east_m"] += by
    assert list(far_points(Dataset.of(frame, ledgers[0].gas_content_m3_t))) == list(range(named))
