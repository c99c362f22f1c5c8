"""The edges of a clearance. Each model here answers by a formula and has no error, so the right
verdict is known to the metre. Seam A is sampled from 300 to 900 m, and seam B from 500 to 700 m."""

from dataclasses import fields, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.readings import Readings
from firedamp_models.inference.predictor import Estimates, Regressor
from tests.support import GAS, trained

NEAR, WITHIN, ABOVE = "near_limit", "limit_within_ranges", "uncertain_above"
NEARBY, DEEPER = "measured_danger_nearby", "deeper_than_sampled"
ODD = 4.44  # a thickness that no training row has
COLUMNS = ["seam", "depth_m", "thickness_m"]


@cache
def fitted(columns, names, deepest):
    rng = np.random.default_rng(0)
    depth = np.append(np.linspace(300, deepest, 31), np.linspace(500, 700, 21))
    frame = pd.DataFrame({"depth_m": depth, "thickness_m": rng.uniform(1, 6, 52).round(1)})
    frame["seam"] = frame["mine"] = np.repeat(names, [31, 21])
    frame["floor_elevation_m"] = np.resize([0, 100], 52) - depth
    frame["east_m"], frame["north_m"], frame["ash_pct"] = rng.uniform(
        0, [2000, 2000, 30], (52, 3)
    ).T
    content = depth / 300 + frame.thickness_m / 5 + rng.normal(0, 0.1, 52)
    return trained(GAS, frame[list(columns)].assign(gas_content_m3_t=content))[0]


def as_readings(rows):
    frame = pd.DataFrame(rows)
    values = {
        name: [row.get(name) for row in rows]
        if name in ("mine", "seam")
        else column.to_numpy(float)
        for name, column in frame.items()
    }
    return Readings(len(rows), values)


def listed(*rows):
    return Measurements.of(as_readings(rows), "ledger")


def model_of(formula=lambda *x: 3, *measured, columns=COLUMNS, names=("A", "B"), deepest=900):
    """`formula` takes the columns in order, with 0 for the first name and 1 for the second."""

    class Exact(Regressor):
        def score(self, filled, nearest=None):
            at = [self.factors.names.index(name) for name in columns]
            return formula(*filled.T[at]) + np.zeros(len(filled))

        def _bounded(self, score, scale, quantile):
            return Estimates(score, score, score, 0 * scale)

    model = fitted(tuple(columns), names, deepest)
    parts = {f.name: getattr(model.predictor, f.name) for f in fields(Regressor) if f.init}
    own = listed(*measured) if measured else model.measurements
    return replace(model, predictor=Exact(**parts), ledger_measurements=own)


def reasons(model, *rows, columns=COLUMNS, zone=0, limits=STATUTE):
    """One text for each row, which is empty if it clears."""
    rows = [dict(zip(columns, row, strict=True)) | {"structural_zone": zone} for row in rows]
    answer = predict(as_readings(rows), limits, model)
    codes, masks = np.array(answer.reasons.items), np.array(answer.reasons.masks)
    found = [" ".join(codes[masks[:, row]]) for row in range(len(rows))]
    assert answer.cleared.tolist() == [not each for each in found]
    return found


def clears_down_to(model, seam, thickness=np.nan):
    """Outside a structural zone, and in one."""
    given = {"seam": {"A": 0, "B": 1, None: np.nan}[seam], "thickness_m": thickness}
    row = [given.get(name, np.nan) for name in model.predictor.factors.names]
    return model.clearing_rules(STATUTE).clears_down_to(np.array([row]))[:, 0].tolist()


def between(values, low, high):
    return (low <= values) & (values <= high)


@pytest.mark.parametrize(("zone", "limit"), [(0, 8), (1, 6)])
def test_a_gap_that_may_just_reach_the_limit_does_not_clear(zone, limit):
    model = model_of(lambda s, d, t: np.where(t > 5, limit - 0.01 * (d < 600), 3))
    rows = ("A", 650, 2), ("A", 650, None), ("A", 400, None)
    assert reasons(model, *rows, zone=zone) == ["", WITHIN, ""]


@pytest.mark.parametrize(("zone", "limit"), [(0, 8), (1, 6)])
def test_close_to_the_limit_a_narrow_peak_in_a_gap_is_found(zone, limit):
    model = model_of(lambda s, d, t: limit - 0.1 * ~(between(t, 2.1, 2.5) & (d > 600)) - (d < 400))
    rows = ("A", 350, None), ("A", 500, None), ("A", 650, None)
    assert reasons(model, *rows, zone=zone) == ["", "", WITHIN]


def test_a_seam_clears_down_to_its_last_sample():
    model, rows = model_of(), [("B", 700, 2), ("B", 700.1, 2), ("A", 900, 2), (None, 700.1, 2)]
    assert reasons(model, *rows) == ["", DEEPER, "", DEEPER]
    assert clears_down_to(model, "B") == clears_down_to(model, None) == [700, 700]


def test_out_of_domain_is_the_only_reason_given_there():
    rows = ("A", 950, 2), ("C", 400, 2), ("A", 400, 2), ("B", 800, 2)
    assert reasons(model_of(), *rows) == ["out_of_domain", "unseen_category", "", DEEPER]


@pytest.mark.parametrize("first", [301, 338, 340, 341, 777])
def test_a_profile_ends_a_metre_above_the_first_ground_that_reaches_the_limit(first):
    model = model_of(lambda s, d, t: 3 + 3 * (d >= first) + 2 * between(d, first + 50, first + 60))
    assert clears_down_to(model, "A", 2) == [first + 49, first - 1]
    rows = ("A", first + 49, None), ("A", first + 49.5, None), ("A", first + 70, None)
    assert reasons(model, *rows) == ["", ABOVE, ABOVE]


@pytest.mark.parametrize(
    ("thickness", "first", "expected"),
    [(np.nan, 501, 500), (np.nan, 500, -np.inf), (2, 401, 400), (2, 400, -np.inf)],
)
def test_a_profile_must_reach_its_seams_samples_or_come_within_100_m(thickness, first, expected):
    model = model_of(lambda s, d, t: 3 + 5 * (d >= first))
    assert clears_down_to(model, "B", thickness)[0] == expected


@pytest.mark.parametrize(("zone", "base"), [(0, 2), (1, 0)])
def test_ground_does_not_clear_under_a_peak_that_just_reaches_the_limit(zone, base):
    model = model_of(lambda s, d, t: base + t / 2 + 3.5 * between(d, 500, 520))
    rows = ("A", 800, 5), ("A", 800, 4.9), ("A", 480, 5), ("A", 521, 5), ("A", 330, 6)
    assert reasons(model, *rows, zone=zone) == [ABOVE, "", "", ABOVE, ""]


@pytest.mark.parametrize(
    "formula",
    [
        lambda s, d, t: 4 + between(d, 500, 520) * np.where(t == ODD, 4, 2),
        lambda s, d, t: 7.8 + (t == ODD) * (d < 700),
        lambda s, d, t: 4 + 3 * between(d, 400, 415) + between(d, 600, 615) * (2 + 2 * (t == ODD)),
        lambda s, d, t: 4 + (d < 305) * np.where(t == ODD, 4, 2),
    ],
    ids=["twice the usual peak", "next to nothing to spare", "the lesser peak", "at the top"],
)
def test_a_peak_is_found_that_only_this_rows_conditions_raise_so_high(formula):
    assert reasons(model_of(formula), ("A", 800, ODD), ("A", 800, 2)) == [ABOVE, ""]


@pytest.mark.parametrize(("peak", "expected"), [(400, ABOVE), (410, "")])
def test_a_row_far_above_its_seams_samples_must_clear_to_within_100_m_of_them(peak, expected):
    model = model_of(lambda s, d, t: 3 + 5 * between(d, peak, peak + 5))
    assert reasons(model, ("B", 320, 2)) == [expected]


def test_a_row_that_names_no_seam_must_clear_in_each():
    model = model_of(lambda s, d, t: 3 + 5 * (s == 1) * (d >= 400) * (d <= 420))
    rows = ("A", 320, 2), ("B", 320, 2), (None, 320, 2)
    assert reasons(model, *rows) == ["", ABOVE, WITHIN]


def test_a_profile_that_names_no_seam_ends_where_any_seams_does():
    model = model_of(lambda s, d, t: 7 + (d >= 450))
    assert [clears_down_to(model, seam)[0] for seam in ("A", "B", None)] == [449, -np.inf, -np.inf]


def test_one_stated_condition_of_two_lets_a_profile_end_above_its_samples():
    model = model_of(lambda s, d, t, ash: 3 + 5 * (d >= 450), columns=[*COLUMNS, "ash_pct"])
    assert clears_down_to(model, "B", 2)[0] == 449


def test_a_long_profile_is_still_exact_to_the_metre():
    assert clears_down_to(model_of(lambda s, d, t: 3 + 5 * (d >= 510), deepest=1200), "A")[0] == 509


def test_a_gap_is_searched_where_the_mine_has_one_limit():
    model = model_of(lambda s, d, t: np.where(t > 5, 6, 3))
    rows = ("A", 650, 2), ("A", 650, None)
    assert reasons(model, *rows, limits=Limits(gas_content_m3_t=6)) == ["", WITHIN]


def test_a_row_that_states_only_its_level_is_held_by_any_step_of_the_profile():
    narrow = model_of(lambda s, d, t: 7.8 + (d == 505))
    assert reasons(narrow, ("A", 800, None), ("A", 400, 2)) == [ABOVE, ""]
    columns = ["seam", "depth_m"]
    narrow = model_of(lambda s, d: 3 + 5 * (d == 505), columns=columns)
    assert reasons(narrow, ("A", 800), ("A", 400), columns=columns) == [ABOVE, ""]


@pytest.mark.parametrize(
    "formula",
    [
        lambda s, d, t: 4 + 4 * between(d, 500, 520) * (t > 5),
        lambda s, d, t: 4 + 4 * between(d, 885, 890),
    ],
    ids=["in thick coal only", "just above the last sample"],
)
def test_a_peak_is_found_whatever_else_is_asked(formula):
    assert reasons(model_of(formula), ("A", 400, None), ("A", 900, 5.5)) == ["", ABOVE]


def test_a_peak_within_100_m_of_the_samples_holds_no_row_above_it():
    assert reasons(model_of(lambda s, d, t: 7.8 + between(d, 410, 590)), ("B", 320, 2)) == [""]


def test_coordinates_tell_ground_apart_from_a_peak_above_it():
    columns = ["east_m", "north_m", "depth_m"]
    model = model_of(lambda e, n, d: 3 + 5 * between(d, 500, 520), columns=columns)
    rows = (1000, 1000, 800), (None, None, 800)
    assert reasons(model, *rows, columns=columns) == ["", ABOVE]


def at(depth, content=8, **names):
    return {"depth_m": depth, "gas_content_m3_t": content} | names


def test_measured_danger_counts_from_10_m_above_it_in_its_own_seam():
    model = model_of(lambda *x: 3, at(600, seam="A"), at(600, 6, seam="B"))
    rows = ("A", 589.9, 2), ("A", 590, 2), ("A", None, 2), ("B", 590, 2)
    assert reasons(model, *rows) == ["", NEARBY, f"deeper_than_sampled {NEARBY}", ""]
    assert reasons(model, ("B", 589.9, 2), ("B", 590, 2), zone=1) == ["", NEARBY]


def test_danger_at_a_seams_first_sample_may_begin_anywhere_above_it():
    for depth, expected in ((500, NEARBY), (520, "")):
        assert reasons(model_of(lambda *x: 3, at(depth, seam="B")), ("B", 320, 2)) == [expected]


def test_a_model_with_no_level_cannot_keep_clear_of_any_danger():
    columns = ["seam", "thickness_m"]
    model = model_of(lambda *x: 3, at(600, seam="A"), at(600, 3, seam="B"), columns=columns)
    assert reasons(model, ("A", 2), ("B", 2), columns=columns) == [NEARBY, ""]


def test_a_level_that_is_left_out_is_as_low_as_the_other_allows():
    """The surface lies between 0 and 100 m."""
    columns = ["depth_m", "floor_elevation_m"]
    model = model_of(lambda *x: 3, at(700, floor_elevation_m=-600), columns=columns)
    rows = (620, -520), (620, None), (560, None), (None, -400), (None, -620)
    assert reasons(model, *rows, columns=columns) == ["", NEARBY, "", "", NEARBY]


@pytest.mark.parametrize(
    ("role", "rows", "expected"), [("mine", 10, ""), ("mine", 9, NEARBY), ("seam", 10, NEARBY)]
)
def test_mines_with_like_names_are_two_once_each_has_ten_rows(role, rows, expected):
    names = ("潘一", "潘一东") if role == "mine" else ("13-1", "C13")
    ledger = [at(600, 3, **{role: names[0]})] * 10 + [at(600, **{role: names[1]})] * rows
    columns = [role, "depth_m"]
    model = model_of(lambda *x: 3, *ledger, columns=columns, names=names)
    assert reasons(model, *((name, 650) for name in names), columns=columns) == [expected, NEARBY]


def test_ground_with_no_name_may_be_in_any_seam_of_the_ledger():
    columns = ["depth_m", "thickness_m"]
    model = model_of(lambda *x: 3, at(600, seam="A"), at(600, 3, seam="B"), columns=columns)
    assert reasons(model, (580, 2), (600, 2), columns=columns) == ["", NEARBY]


def test_another_list_adds_the_points_that_reach_a_limit_and_are_new():
    others = listed(at(600, seam="A"), at(610, 6, seam="A"), at(620, 5.9, seam="A"))
    model = replace(model_of(lambda *x: 3, at(600, seam="A")), other_measurements=(others,))
    assert model.clearing_rules(STATUTE).danger.shown.tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("names", "expected"), [(["A", "B", None], [True, False, False]), (["A", None], [True, True])]
)
def test_a_point_with_no_seam_is_of_the_ledgers_only_one(names, expected):
    rules = model_of(lambda *x: 3, *(at(600, seam=name) for name in names)).clearing_rules(STATUTE)
    assert rules.danger.is_in(rules.seams[0]).tolist() == expected
