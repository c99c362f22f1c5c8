import numpy as np
import pytest

from firedamp_models.domain.limits import Limits
from firedamp_models.domain.rules import apply_rules
from tests.support import readings


def under(limit):
    return np.nextafter(limit, 0)


def over(limit):
    return np.nextafter(limit, np.inf)


def status(rule, limits=None, **row):
    finding = next(f for f in apply_rules(readings(row), limits or Limits()) if f.id == rule)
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
