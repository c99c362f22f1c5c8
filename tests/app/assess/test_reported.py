"""What a reply says beside its verdict: of each reading, of each rule and of the worst point."""

import pytest

from tests.support import parse_csv

K1 = {"cycle": 1, "holes": 3, "hole_depth_m": 10, "first_cycle": True, "k1": 0.2}
POINT = {"section": "East", "strike_m": 0, "gas_pressure_mpa": 0.3, "gas_content_m3_t": 4}


@pytest.fixture(scope="module")
def client(connect_to, tmp_path_factory):
    return connect_to(tmp_path_factory.mktemp("empty"))


def assess(client, question, rows):
    return client.post(f"/assess/{question}", json={"rows": rows}).raise_for_status().json()


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


@pytest.mark.parametrize(
    ("values", "indices", "warnings"),
    [
        ({"k1": 0.449}, "under_limits", set()),
        ({"k1": 0.45}, "under_limits", {"near_face_limit"}),
        ({"k1": 0.45, "cuttings_kg_m": 3}, "under_limits", {"near_face_limit"}),
        ({"k1": 0.45, "cuttings_kg_m": 6}, "over_limit", set()),
        ({"k1": 0.45, "crosscut": True}, "unsettled", {"near_face_limit"}),
        ({"cuttings_kg_m": 0}, "unsettled", {"zero_measurement"}),
    ],
)
def test_a_readings_own_numbers(client, values, indices, warnings):
    other = K1 | {"face": "2244", "q_l_min": 1}
    result, beside = assess(client, "face", [K1 | {"face": "1121"} | values, other])["results"]
    assert (result["indices"], beside["indices"]) == (indices, "under_limits")
    assert codes(result) & {"near_face_limit", "zero_measurement"} == warnings


def test_only_a_bad_index_unsettles_a_reading(client):
    table = b"cycle,k1,cuttings_kg_m,hole_depth_m\n1,0.2,3,10\n2,0.2,3,-1\n3,0.2,-1,-1"
    rows = parse_csv(client.post("/assess/face/file", files={"file": table}).text)
    assert [row["indices"] for row in rows] == ["under_limits", "under_limits", "unsettled"]


def test_a_reading_lists_the_rules_that_it_has_values_for(client):
    rows = [K1 | {"gas_pressure_mpa": 0.3}, K1 | {"cycle": 2}]
    first, second = (
        {rule["id"] for rule in result["rules"]}
        for result in assess(client, "face", rows)["results"]
    )
    assert first == {"face_k1", "regional_pressure", "four_indices", "firmness_pressure"}
    assert second == {"face_k1"}


@pytest.mark.parametrize(
    ("values", "status"),
    [([0.2, None], "clear"), ([0.2, 0], "not_evaluated"), ([0.2, 0.5], "tripped")],
)
def test_a_sections_rule_is_clear_if_every_point_with_a_value_is(client, values, status):
    [result] = assess(client, "section", [POINT | {"k1": each} for each in values])["results"]
    assert {rule["id"]: rule["status"] for rule in result["rules"]}["face_k1"] == status


@pytest.mark.parametrize(
    ("level", "values"),
    [("depth_m", [400, 500, 500]), ("floor_elevation_m", [0.5, 0, 0])],
)
def test_of_equal_points_the_worst_is_the_deepest_and_then_the_first(client, level, values):
    rows = [POINT | {"id": name, level: at} for name, at in zip("acb", values, strict=True)]
    assert assess(client, "section", rows)["results"][0]["worst_point"] == "b"


def test_a_dangerous_point_is_the_first_cause(client):
    body = {
        "rows": [POINT | {"id": "P7", "depth_m": 400, "gas_pressure_mpa": 0.9}],
        "events": [{"section": "East", "depth_m": 400}],
    }
    [result] = client.post("/assess/section", json=body).json()["results"]
    assert "P7" in result["causes"].split(". ")[0]


@pytest.mark.parametrize(
    ("depths", "strikes", "advice"),
    [([400, 450], [0, 300], "400 to 450 m"), ([400, 450, 500], [105, 100, 108], " 100 m")],
)
def test_the_advice_says_where_the_points_lie(client, depths, strikes, advice):
    rows = [POINT | {"depth_m": d, "strike_m": s} for d, s in zip(depths, strikes, strict=True)]
    assert advice in assess(client, "section", rows)["results"][0]["advice"]


def test_five_columns_may_group_the_points(client):
    def status(by):
        body = {"rows": [POINT | dict.fromkeys(by, "1")]}
        return client.post("/assess/section", json=body, params={"by": list(by)}).status_code

    assert (status("abcde"), status("abcdef")) == (200, 422)


def test_a_content_over_both_limits_needs_no_zone(client):
    [result] = assess(client, "face", [K1 | {"gas_content_m3_t": 8}])["results"]
    assert "structural_zone_unknown" not in codes(result)


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([{"residual_content_m3_t": 4}, {"firmness": 1}], 422),
        ([{"residual_content_m3_t": 4}, {"gas_content_m3_t": 4}], 200),
        ([{"firmness": 1}], 200),
    ],
)
def test_a_section_is_refused_if_its_only_gas_values_are_residuals(client, rows, status):
    assert client.post("/assess/section", json={"rows": rows}).status_code == status


def test_article_11_names_the_highest_pressure_and_the_softest_coal(client):
    indices = {"destruction_type": 3, "initial_velocity_mmhg": 10}
    rows = [
        POINT | {"id": "GASSY", "gas_pressure_mpa": 0.8, "firmness": 0.9} | indices,
        POINT | {"id": "SOFT", "firmness": 0.5, "gas_pressure_mpa": 0.4},
        POINT | {"id": "QUIET", "firmness": 1.2},
    ]
    causes = assess(client, "section", rows)["results"][0]["causes"]
    assert [row["id"] in causes for row in rows] == [True, True, False]


def test_each_reading_keeps_its_id(client):
    assert assess(client, "face", [K1 | {"id": "R1"}])["results"][0]["id"] == "R1"
