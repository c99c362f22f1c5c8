"""What a measurement takes from a map's `below` zone. The field is synthetic, and lean all over."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from benchmarks.fields import ORIGIN, model_of
from firedamp.maps.options import MapOptions
from firedamp.maps.plan import Plan
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from firedamp_models.inference.drilled import Drilled, refuse_degrees
from firedamp_models.messages import FiredampError
from tests.support import readings

SPACING = 200
HOLES = SPACING * np.array([(i, j) for i in range(7) for j in range(7)], float)
SPOT = (600, 600)


@pytest.fixture(scope="module")
def lean():
    east, north = HOLES.T
    content = 2 + np.sin(east / 300) / 2 + np.cos(north / 300) / 2
    columns = {"east_m": east + ORIGIN[0], "north_m": north + ORIGIN[1], "depth_m": 400 + east / 4}
    return model_of(pd.DataFrame(columns | {"gas_content_m3_t": content.round(2)}))


def place(spot, **values):
    return {"east_m": ORIGIN[0] + spot[0], "north_m": ORIGIN[1] + spot[1]} | values


def told(model, *rows):
    return replace(model, other_measurements=(Measurements.of(readings(*rows), "record"),))


def cleared(model, *rows):
    return predict(readings(*rows), STATUTE, model).cleared.tolist()


@pytest.mark.parametrize(
    ("content", "zone", "is_guarded"),
    [(5.99, np.nan, False), (6, np.nan, True), (6, 1, True), (7.99, 0, False), (8, 0, True)],
)
def test_a_hole_is_guarded_from_6_unless_the_ground_is_known_to_be_no_structural_zone(
    lean, content, zone, is_guarded
):
    """The grid's nodes step over this hole's ground, so only its own guard can cut it out."""
    gas_map = GasMap(told(lean, place(SPOT, gas_content_m3_t=content)), STATUTE, {}, zone)
    plan = Plan(gas_map, MapOptions(nodes=8))
    assert len(gas_map.dangerous) == is_guarded
    assert plan.zones["below"].contains(shapely.Point(ORIGIN + SPOT)) != is_guarded
    assert plan.zones["below"].contains(shapely.Point(ORIGIN + 250))
    there = gas_map.at(ORIGIN + np.array([SPOT, (250, 250)]))
    assert there.below.tolist() == [not is_guarded, True]
    if not np.isnan(zone):
        assert there.near_danger.tolist() == [is_guarded, False]


@pytest.mark.parametrize(("zone", "over"), [(np.nan, 2), (0, 1)])
def test_holes_that_cannot_be_placed_are_counted_by_the_same_limit(lean, zone, over):
    rows = [{"gas_content_m3_t": 6, "east_m": ORIGIN[0]}, {"gas_content_m3_t": 8}]
    gas_map = GasMap(told(lean, *rows), STATUTE, {}, zone)
    assert (gas_map.unlocated, gas_map.unlocated_dangerous) == (2, over)


def test_a_dangerous_hole_holds_the_ground_that_is_nearer_to_it_than_to_any_other(lean):
    model = told(lean, place(SPOT, depth_m=550, gas_content_m3_t=8))
    spots = [(695, 695), (700, 700), (705, 705)]
    assert cleared(model, *map(place, spots)) == [False, False, True]


def test_and_half_the_spacing_around_it_whatever_was_measured_there(lean):
    model = told(lean, place((610, 600), depth_m=550, gas_content_m3_t=8))
    assert cleared(model, place((511, 600)), place((509, 600))) == [False, True]


def test_ground_with_no_coordinates_is_held_from_50_m_above_it(lean):
    model = told(lean, place(SPOT, depth_m=550, gas_content_m3_t=8))
    assert cleared(model, {"depth_m": 499}, {"depth_m": 500}) == [True, False]


@pytest.mark.parametrize(
    ("row", "first"),
    [
        (place(SPOT, outburst=1), 530),
        ({"gas_content_m3_t": 8}, 540),
        ({"gas_content_m3_t": 8, "east_m": ORIGIN[0]}, 540),
    ],
)
def test_an_outburst_or_a_hole_with_no_place_holds_its_level_everywhere(lean, row, first):
    model = told(lean, row | {"depth_m": 550})
    far = [place((600, 0), depth_m=depth) for depth in (first - 0.1, first)]
    assert cleared(model, *far) == [True, False]


@pytest.mark.parametrize(("radii", "expected"), [(10.9, True), (11.1, False)])
def test_coordinates_far_beyond_the_drilled_ground_place_nothing(lean, radii, expected):
    spot = (-radii * lean.predictor.imputer.drilled.radius, 0)
    assert cleared(told(lean, place(spot, gas_content_m3_t=8)), place(SPOT)) == [expected]


def test_ground_is_in_domain_up_to_the_radius():
    drilled = Drilled(np.array([[0.0, 0.0], [1024.0, 0.0]]), radius=100.0, spacing=1024.0)
    points = np.array([[0, 100], [0, 150], [1124, 0], [np.nan, 0]])
    assert drilled.excess(points).tolist() == [0, 0.5, 0, 0]
    assert drilled.covers(points[:3]).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("corner", "opposite", "is_refused"),
    [
        ((116.5, 32.5), (116.75, 32.5), True),
        ((180, 32.5), (180, 42.25), True),
        ((116.5, 32.5), (116.75, 42.5), False),
        ((180.5, 32.5), (180.5, 33), False),
        ((116.5, 32.5), (116.5, 32.5), False),
        ((116, 32), (117, 33), False),
    ],
)
def test_what_is_taken_for_degrees(corner, opposite, is_refused):
    points = np.array([*[corner, opposite] * 10, (np.nan, 32.5), (5000, 5000)], float)
    if is_refused:
        with pytest.raises(FiredampError):
            refuse_degrees(points)
    else:
        assert refuse_degrees(points) is None
