"""What a measurement takes from a map's `below` zone. The field is synthetic, and lean all over."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from benchmarks.fields import ORIGIN, model_of
from firedamp.maps.grid import Grid
from firedamp.maps.holes import Holes
from firedamp.maps.options import MapOptions
from firedamp.maps.plan import Plan
from firedamp_models.assessments.gas_map import GasMap, MeasuredHoles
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
    assert ("measured_danger_nearby" in codes(plan.warnings)) == is_guarded
    there = ORIGIN + np.array([SPOT, (250, 250)])
    assert gas_map.at(there).below.tolist() == [not is_guarded, True]
    assert gas_map.near_danger(there).tolist() == [is_guarded, False]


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
        with pytest.raises(FiredampError) as refusal:
            refuse_degrees(points)
        assert refusal.value.message.details["east"] > 100
    else:
        assert refuse_degrees(points) is None


@pytest.fixture(scope="module")
def two_seams():
    """Seam A has the lattice, a row with no north and one with no seam. Thick coal holds more."""
    rows = [place(hole, seam="A") for hole in HOLES] + [place(h, seam="B") for h in HOLES[:20] + 50]
    rows += [{"east_m": ORIGIN[0], "seam": "A"}, place((100, 100))]
    frame = pd.DataFrame(rows).assign(thickness_m=np.resize([1.0, 2, 3], len(rows)))
    swell = np.sin((frame.east_m - ORIGIN[0]) / 300) / 2
    return model_of(frame.assign(gas_content_m3_t=(1 + frame.thickness_m + swell).round(2)))


def test_a_map_draws_its_own_seams_points_and_other_lists_danger(two_seams):
    others = [place((10, 10), gas_content_m3_t=content) for content in (3, 9)]
    points = GasMap(told(two_seams, *others), STATUTE, {"seam": ["A"]}).points
    assert (len(points.values), points.values.max(), points.names[-1]) == (50, 9, "row 2")


def test_a_row_with_half_its_coordinates_hides_no_danger(two_seams):
    gas_map = GasMap(told(two_seams, place(SPOT, gas_content_m3_t=8)), STATUTE, {"seam": ["A"]})
    assert gas_map.at(ORIGIN + np.array([SPOT, (250, 250)])).below.tolist() == [False, True]


def test_a_map_is_drawn_for_its_conditions(two_seams):
    thin, thick = (
        GasMap(two_seams, STATUTE, {"seam": ["A"], "thickness_m": [each]}).at(ORIGIN + HOLES[:1])
        for each in "13"
    )
    assert thick.estimate - thin.estimate == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("where", "code"),
    [({}, "which_seam"), ({"seam": ["A"], "thickness_m": ["1", "2"]}, "one_value")],
)
def test_a_map_is_of_one_seam_and_one_value(two_seams, where, code):
    with pytest.raises(FiredampError) as refusal:
        GasMap(two_seams, STATUTE, where)
    assert refusal.value.code == code


@pytest.mark.parametrize(("most", "listed"), [(2, ["A", "B"]), (1, ["A", "…"])])
def test_only_so_many_seams_are_offered(two_seams, monkeypatch, most, listed):
    monkeypatch.setattr("firedamp_models.assessments.gas_map.MOST_LISTED", most)
    with pytest.raises(FiredampError) as refusal:
        GasMap(two_seams, STATUTE, {})
    assert refusal.value.message.details["values"] == listed


def test_a_seam_that_the_model_does_not_know_is_not_offered(two_seams):
    predictor, seam = two_seams.predictor, two_seams.predictor.factors.names.index("seam")
    measured = predictor.cases.measured.copy()
    measured[measured[:, seam] == 1, seam] = predictor.factors.unseen[seam]
    predictor = replace(predictor, cases=replace(predictor.cases, measured=measured))
    assert GasMap(replace(two_seams, predictor=predictor), STATUTE, {}).where == {"seam": "A"}


def test_coordinates_alone_make_a_map():
    frame = pd.DataFrame(map(place, HOLES)).assign(gas_content_m3_t=3 + np.sin(HOLES[:, 0] / 300))
    assert GasMap(model_of(frame), STATUTE, {}).at(ORIGIN + HOLES[:1]).below.all()


def test_a_map_needs_a_model_that_varies_over_the_ground(lean):
    flat = replace(lean.predictor, kelm=replace(lean.predictor.kelm, spatial=None))
    with pytest.raises(FiredampError) as refusal:
        GasMap(replace(lean, predictor=flat), STATUTE, {})
    assert refusal.value.code == "no_spatial_term"


def codes(messages):
    return [each.code for each in messages]


@pytest.mark.parametrize(("zone", "notes"), [(np.nan, ["zone_unstated"]), (0, []), (1, [])])
def test_a_map_notes_that_its_zone_is_unstated(lean, zone, notes):
    assert codes(Plan(GasMap(lean, STATUTE, {}, zone), MapOptions(nodes=8)).notes) == notes


def test_a_map_with_no_zones_has_no_such_note(lean):
    no_skill = replace(lean, card=replace(lean.card, no_skill=True))
    assert Plan(GasMap(no_skill, STATUTE, {}), MapOptions(nodes=8)).notes == []


def test_a_map_warns_of_danger_and_of_a_coarse_grid(lean):
    gas_map = GasMap(told(lean, place(SPOT, gas_content_m3_t=8)), STATUTE, {}, 0)
    fine, coarse = (Plan(gas_map, MapOptions(nodes=nodes)) for nodes in (20, 8))
    assert (codes(fine.warnings), fine.has_boundary) == (["measured_danger_nearby"], False)
    assert codes(coarse.warnings) == ["measured_danger_nearby", "coarse_grid"]


def test_below_keeps_a_tenth_of_a_cell_from_ground_that_does_not_clear(lean):
    wide = shapely.box(*(ORIGIN - 800), *(ORIGIN + 2000))
    plan = Plan(GasMap(lean, STATUTE, {}, 0), MapOptions(nodes=30), wide)
    reach = ORIGIN[0] - plan.zones["below"].bounds[0]
    assert 0.1 <= (plan.gas_map.drilled.radius - reach) / plan.grid.cell < 0.25


@pytest.mark.parametrize(("size", "decimals"), [(1, 3), (10, 2), (100, 2)])
def test_the_grid_reaches_half_a_cell_beyond_its_bounds(size, decimals):
    grid = Grid((0, 0, 8 * size, 4 * size), 10)
    assert (grid.shape, grid.decimals) == ((6, 10), decimals)
    assert (grid.nodes()[[0, -1]] / size).tolist() == [[-0.5, -0.5], [8.5, 4.5]]


@pytest.mark.parametrize(("length", "width"), [(100, 2.1), (10_000, 51)])
def test_five_holes_that_spread_2_percent_or_half_their_spacing_are_mapped(length, width):
    def holes(width):
        corners = np.array([(0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]) * (length, width)
        return Holes(MeasuredHoles(corners, np.ones(5), [None] * 5), spacing=100.0)

    assert holes(width).hull().bounds[2] == pytest.approx(length + 50, abs=1)
    assert holes(width).distance(np.array([[0.0, 3.0]])).tolist() == [3]
    with pytest.raises(FiredampError):
        holes(width * 0.9)


def test_every_location_of_a_large_map_is_answered(lean):
    assert len(GasMap(lean, STATUTE, {}).at(np.tile(ORIGIN + SPOT, (25_000, 1))).below) == 25_000


def test_the_cost_of_a_location_counts_every_hole(lean):
    """Each of them once as drilled ground, as a borehole and as a donor of depths."""
    assert GasMap(lean, STATUTE, {}).cost == lean.predictor.cost + 3 * len(HOLES)


def test_ground_that_would_not_clear_anyway_is_not_put_down_to_a_hole(lean, monkeypatch):
    gas_map = GasMap(told(lean, place(SPOT, gas_content_m3_t=8)), STATUTE, {}, 0)
    assert gas_map.near_danger((ORIGIN + SPOT)[None]).all()
    monkeypatch.setattr(type(lean.predictor), "highest", lambda _, at, limit: at.value * 0 + limit)
    assert not gas_map.near_danger((ORIGIN + SPOT)[None]).any()
