import numpy as np
import pytest

from firedamp_models.domain.limits import Limits
from firedamp_models.domain.rules import apply_rules
from tests.support import readings


def under(limit):
    return np.nextafter(limit, 0)


def over(limit):
    return np.nextafter(limit, np.inf)


def finding_of(rule, *rows, limits=None):
    return next(f for f in apply_rules(readings(*rows), limits or Limits()) if f.id == rule)


def status(rule, limits=None, **row):
    finding = finding_of(rule, row, limits=limits)
    assert not (finding.tripped[0] and finding.clear[0])
    return "tripped" if finding.tripped[0] else "clear" if finding.clear[0] else "not_evaluated"


@pytest.mark.parametrize(
    ("pressure", "expected"),
    [(0.74, "tripped"), (under(0.74), "clear"), (0, "not_evaluated"), (None, "not_evaluated")],
)
def test_regional_pressure_at_its_edge(pressure, expected):
    assert status("regional_pressure", gas_pressure_mpa=pressure) == expected


@pytest.mark.parametrize(
    ("content", "zone", "expected"),
    [
        (8, False, "tripped"),
        (under(8), False, "clear"),
        (6, True, "tripped"),
        (under(6), True, "clear"),
        (8, None, "tripped"),
        (under(8), None, "not_evaluated"),
        (6, None, "not_evaluated"),
        (under(6), None, "clear"),
        (0, False, "not_evaluated"),
    ],
)
def test_regional_content_at_its_edges(content, zone, expected):
    assert status("regional_content", gas_content_m3_t=content, structural_zone=zone) == expected


ALL_FOUR = {
    "gas_pressure_mpa": 0.74,
    "firmness": 0.5,
    "destruction_type": 3,
    "initial_velocity_mmhg": 10,
}


@pytest.mark.parametrize(
    ("field", "safe"), list(zip(ALL_FOUR, [under(0.74), over(0.5), 2, under(10)], strict=True))
)
def test_four_indices_need_all_four(field, safe):
    assert status("four_indices", **ALL_FOUR) == "tripped"
    assert status("four_indices", **ALL_FOUR | {field: safe}) == "clear"
    assert status("four_indices", **ALL_FOUR | {field: None}) == "not_evaluated"


@pytest.mark.parametrize(
    ("firmness", "pressure"),
    [(0.3, 0.74), (over(0.3), 1), (0.5, 1), (over(0.5), 1.5), (0.8, 1.5), (over(0.8), 2)],
)
def test_each_firmness_band_trips_at_its_own_pressure(firmness, pressure):
    assert status("firmness_pressure", firmness=firmness, gas_pressure_mpa=pressure) == "tripped"
    just_under = under(pressure)
    assert status("firmness_pressure", firmness=firmness, gas_pressure_mpa=just_under) == "clear"


def test_two_megapascals_trip_without_a_firmness():
    assert status("firmness_pressure", gas_pressure_mpa=2) == "tripped"
    assert status("firmness_pressure", gas_pressure_mpa=under(2)) == "not_evaluated"


@pytest.mark.parametrize(
    ("seen", "expected"), [(True, "tripped"), (False, "clear"), (None, "not_evaluated")]
)
def test_precursor(seen, expected):
    assert status("precursor", precursor=seen) == expected


def test_a_mines_limits_replace_the_regional_ones_only():
    own = Limits(0.9, 11.0, 7.0, "approval")
    assert status("regional_pressure", own, gas_pressure_mpa=under(0.9)) == "clear"
    assert status("regional_pressure", own, gas_pressure_mpa=0.9) == "tripped"
    assert status("regional_content", own, gas_content_m3_t=11) == "tripped"
    assert status("regional_content", own, gas_content_m3_t=7, structural_zone=True) == "tripped"
    assert status("regional_content", own, gas_content_m3_t=under(7)) == "clear"
    assert status("four_indices", own, **ALL_FOUR) == "tripped"


@pytest.mark.parametrize(
    ("residual", "zone", "expected"),
    [
        (8, False, "tripped"),
        (under(8), False, "clear"),
        (6, None, "not_evaluated"),
        (under(6), None, "clear"),
        (0, False, "not_evaluated"),
    ],
)
def test_a_residual_is_held_to_the_same_limits(residual, zone, expected):
    row = {"residual_content_m3_t": residual, "structural_zone": zone}
    assert status("residual_content", **row) == expected
    assert finding_of("residual_content", row).limits == {"gas_content_m3_t": 8}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"k1": 0.4}, "clear"),
        ({"k1": 0.4, "wet": True}, "tripped"),
        ({"k1": under(0.4), "wet": True}, "clear"),
        ({"k1": 0.4, "crosscut": True}, "not_evaluated"),
        ({"k1": 0.4, "crosscut": True, "wet": False}, "clear"),
        ({"k1": 0}, "not_evaluated"),
    ],
)
def test_k1_in_coal_that_is_or_may_be_wet(row, expected):
    assert status("face_k1", **row) == expected


def test_either_measure_of_cuttings_decides():
    rows = [{"cuttings_kg_m": 3, "cuttings_l_m": 5.4}, {"cuttings_kg_m": 3}, {"k1": 0.2}]
    found = finding_of("face_cuttings", *rows)
    assert found.tripped.tolist() == [True, False, False]
    assert found.clear.tolist() == [False, True, False]
    assert found.listed.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("own", "regional", "of_k1"),
    [
        ({}, "source_regional", "source_face_k1"),
        ({"source": "approval"}, "source_mine", "source_face_k1"),
        ({"source": "approval", "gas_pressure_mpa": 0.9}, "source_mine", "source_face_k1"),
        ({"source": "approval", "k1": 0.6}, "source_regional", "source_mine"),
    ],
)
def test_a_mines_source_is_cited_for_the_limits_that_it_set(own, regional, of_k1):
    for rule, expected in (("regional_pressure", regional), ("face_k1", of_k1)):
        assert finding_of(rule, {"k1": 0.2}, limits=Limits(**own)).source.code == expected
