"""Zones, contours and the next boreholes, against the truth and against single predictions."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import shapely

from benchmarks.fields import ORIGIN, OUTLINE, SIZE, GasField, model_of, plan_of
from firedamp.maps import plan as planning
from firedamp.maps.grid import Grid
from firedamp.maps.holes import Holes, ground_near_danger
from firedamp.maps.levels import levels_between, readable_step
from firedamp.maps.options import MapOptions
from firedamp.maps.plan import Plan
from firedamp_models.assessments.gas_map import GasMap, MeasuredHoles
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.inference.siting import Siting, posterior
from firedamp_models.messages import FiredampError

ANYWHERE = ORIGIN + np.random.default_rng(0).random((4000, 2)) * SIZE
COARSE = MapOptions(nodes=60)


def inside(plan, status, locations=ANYWHERE):
    return shapely.contains_xy(plan.zones[status], locations)


def holes_at(locations):
    return Holes(
        MeasuredHoles(np.array(locations, float), np.ones(len(locations)), [None] * len(locations)),
        100.0,
    )


def test_the_zones_divide_the_outline(plan):
    zones = list(plan.zones.values())
    assert all(zone.is_valid and zone.area > 0 for zone in zones)
    assert sum(zone.area for zone in zones) == pytest.approx(OUTLINE.area, rel=1e-5)
    assert shapely.union_all(zones).area == pytest.approx(OUTLINE.area, rel=1e-5)


@pytest.mark.parametrize("zone", [None, False, True])
def test_a_zone_is_what_a_request_there_is_told(model, client, zone):
    gas_map = GasMap(model, STATUTE, {}, np.nan if zone is None else float(zone))
    plan = Plan(gas_map, MapOptions(nodes=150), OUTLINE)
    rows = [{"east_m": e, "north_m": n, "structural_zone": zone} for e, n in ANYWHERE.tolist()]
    results = client.post("/predict/gas-content/batch", json={"rows": rows}).json()["results"]
    told = np.array([result["limit"]["status"] for result in results])
    assert set(told[inside(plan, "below")]) == {"below"}
    assert np.mean(inside(plan, "above") == (told == "above")) > 0.998
    assert inside(plan, "below")[told == "below"].mean() > 0.97


def test_contours_and_zones_lie_where_the_truth_does(plan, field):
    misses = np.concatenate([field.content(c.line) - c.level for c in plan.contours])
    assert np.sqrt(np.mean(misses**2)) < 0.9  # the field's own spread is 2.4
    for contour in plan.contours:
        assert plan.gas_map.at(contour.line).estimate == pytest.approx(contour.level, abs=0.02)
    assert {c.level for c in plan.contours if c.is_limit} == {8}
    over = field.content(ANYWHERE) >= 8
    assert inside(plan, "below")[over].mean() < 0.025
    assert inside(plan, "below")[~over].mean() > 0.5


def test_ground_around_a_reading_over_the_limit_is_never_below(model, plan):
    """As if the fit had smoothed a lone high reading away, so that the estimate there is low."""
    cases = model.predictor.cases
    lean = cases.target == cases.target.min()
    pocket = replace(cases, target=np.where(lean, 8.0, cases.target))
    drawn = plan_of(replace(model, predictor=replace(model.predictor, cases=pocket)), nodes=40)
    [spot] = cases.measured[lean, :2]
    assert inside(plan, "below", spot[None]).all() and drawn.gas_map.near_danger(spot[None]).all()
    assert drawn.zones["below"].distance(shapely.Point(spot)) > 0.49 * drawn.holes.spacing
    nearest = np.linalg.norm(ANYWHERE[:, None] - cases.measured[:, :2], axis=2).argmin(axis=1)
    assert inside(drawn, "uncertain", ANYWHERE[lean[nearest]]).all()
    assert not drawn.gas_map.at(ANYWHERE[lean[nearest]]).below.any()


def test_the_mines_own_limits_apply(model, plan):
    looser = Plan(GasMap(model, Limits(gas_content_m3_t=9.5), {}), COARSE, OUTLINE)
    assert {c.level for c in looser.contours if c.is_limit} == {9.5, 6}
    assert looser.zones["above"].area < 0.9 * plan.zones["above"].area


def test_ground_far_from_the_holes_is_extrapolated_and_never_below(model):
    wide = plan_of(model, OUTLINE.buffer(3000), nodes=80)
    far = OUTLINE.buffer(wide.gas_map.drilled.radius + 1)
    assert far.contains(wide.zones["below"])
    assert all(
        far.contains(shapely.LineString(c.line)) for c in wide.contours if not c.extrapolated
    )
    assert any(contour.extrapolated for contour in wide.contours)
    assert "beyond_the_holes" in [warning.code for warning in wide.warnings]


def test_without_a_boundary_the_map_keeps_to_the_holes(model):
    plan = plan_of(model, None, nodes=60)
    holes = shapely.multipoints(plan.holes.locations)
    assert plan.outline.contains(holes)
    assert plan.outline.area < 1.2 * holes.convex_hull.area


def test_a_model_with_a_caveat_clears_nothing(model):
    plan = plan_of(replace(model, card=replace(model.card, demo=True)), nodes=40)
    assert plan.zones["below"].is_empty
    assert plan.contours


def test_five_sites_lie_apart_in_uncertain_ground(plan):
    sites = np.array([(site.east, site.north) for site in plan.sites])
    assert [site.rank for site in plan.sites] == [1, 2, 3, 4, 5]
    assert inside(plan, "uncertain", sites).all()
    apart = np.linalg.norm(sites[:, None] - sites, axis=2)[np.triu_indices(5, 1)]
    assert apart.min() >= plan.holes.spacing


def test_sites_are_chosen_as_a_set():
    """Two patches of ground. One hole settles the larger, so the second goes to the smaller."""
    along = np.append(np.linspace(0, 1, 30), np.linspace(50, 51, 10))
    distances, same = np.abs(along[:, None] - along), np.ones(40)
    covariance = np.exp(-((distances / 5) ** 2))
    siting = Siting(covariance, 0.01, same, same, 2 * same, distances, same * np.inf, 0.0)
    assert [site < 30 for site in siting.best(2)] == [True, False]


def test_the_posterior_is_least_at_a_hole(plan):
    gas_map, holes = plan.gas_map, plan.holes.locations
    places = gas_map.kernel_places(np.array([holes[0], holes[0] - 5000]))
    near, far = posterior(gas_map.spatial, gas_map.kernel_places(holes), places).diagonal()
    assert 0 < near < gas_map.spatial.nugget < far


def test_advised_holes_settle_more_than_random_ones():
    settled = []
    for seed in range(4):
        field = GasField(seed)
        ledger = field.measure(field.anywhere(30))
        plan = plan_of(model_of(ledger), nodes=60)
        advised = np.array([(site.east, site.north) for site in plan.sites])
        for sites in (advised, field.anywhere(5)):
            more = model_of(pd.concat([ledger, field.measure(sites)], ignore_index=True))
            after = GasMap(more, STATUTE, {}, 0).at(ANYWHERE)
            settled.append((after.above | after.below)[inside(plan, "uncertain")].mean())
    assert np.mean(settled[::2]) > 1.2 * np.mean(settled[1::2])


def test_a_region_is_traced_finer_than_its_grid_and_from_inside():
    def in_ring(points):
        return np.abs(np.hypot(*points.T) - 60) < 20

    grid = Grid((-100, -100, 100, 100), 30)
    ring = grid.region(in_ring(grid.nodes()), in_ring)
    assert in_ring(shapely.get_coordinates(ring)).all()
    assert ring.area == pytest.approx(np.pi * (80**2 - 40**2), rel=0.01)


def test_holes_on_a_lattice_each_speak_for_their_square():
    holes = np.array([(39e6 + 100 * i, 4e6 + 100 * j) for i in range(5) for j in range(5)])
    gas_map = SimpleNamespace(boreholes=holes, dangerous=holes[[12]], danger_radius=50.0)
    assert ground_near_danger(gas_map, holes_at(holes).hull()).area == pytest.approx(100 * 100)


@pytest.mark.parametrize(
    ("locations", "code"),
    [
        ([(0, 0), (0, 90), (70, 0), (80, 80)] * 3, "too_few_holes"),
        ([(100 * i, 70 * i + i % 2) for i in range(12)], "holes_on_a_line"),
    ],
)
def test_holes_that_cannot_be_mapped_are_refused(locations, code):
    with pytest.raises(FiredampError) as refusal:
        holes_at(locations)
    assert refusal.value.code == code


def test_the_step_is_the_usual_one_unless_that_is_unreadable():
    assert levels_between(0.15, 0.8, readable_step(0.15, 0.8, 0.2, 0.1)) == [0.2, 0.4, 0.6]
    assert (readable_step(1, 3, 2.0, 0.5), readable_step(300, 700, 2.0, 40)) == (0.2, 50)
    assert readable_step(5.1, 5.9, 2.0, interval=9) == 2


def test_too_much_work_is_refused_before_any_is_done(model, monkeypatch):
    monkeypatch.setattr(planning, "MOST_DISTANCES", 10**6)
    with monkeypatch.context() as untouched, pytest.raises(FiredampError) as refusal:
        untouched.delattr(GasMap, "at")
        plan_of(model)
    assert plan_of(model, nodes=refusal.value.message.details["most"]).contours
