import pytest

from tests.support import LEAN, QUIET, outburst_frame


def test_a_stated_outburst_is_danger(client):
    reply = client.post("/predict/outburst", json=QUIET | {"outburst": True}).json()
    assert (reply["verdict"], reply["reasons"]) == ("danger", ["outburst"])
    assert reply["rules"][-1]["values"] == {"outburst": True}


@pytest.mark.parametrize(
    ("stated", "reason"),
    [
        ({"gas_pressure_mpa": 0.74}, "regional_pressure"),
        ({"喷孔": True, "顶钻": False}, "precursor"),
        ({"outburst": True}, "outburst"),
        ({"gas_pressure_mpa": 0.0019}, "implausible_measurement"),
        ({"gas_content_m3_t": 7}, "structural_zone_unknown"),
        ({"depth_m": 400, "thickness_m": 5.5}, "structural_zone_unknown"),
        ({"depth_m": 520}, "measured_danger_nearby"),
        ({"depth_m": 575, "structural_zone": False}, "near_limit"),
        ({"depth_m": 100}, "out_of_domain"),
    ],
)
def test_uncertain_always_has_its_reason(client, stated, reason):
    assert client.post("/predict/gas-content", json=LEAN).json()["reasons"] == []
    reply = client.post("/predict/gas-content", json=LEAN | stated).json()
    assert (reply["limit"]["status"], reply["reasons"][0]) == ("uncertain", reason)
    assert reply["warnings"]


@pytest.mark.parametrize("again", ["gas_pressure_mpa", "瓦斯压力"])
def test_a_key_that_is_given_twice_is_refused(client, again):
    body = f'{{"gas_pressure_mpa": 1.9, "{again}": 0.38, "gas_content_m3_t": 4}}'
    assert client.post("/predict/outburst", content=body).status_code == 422


def test_a_key_may_be_any_header_in_the_fields_own_unit(client):
    def ask(**row):
        return client.post("/predict/gas-content", json=row)

    assert ask(**{"埋深": 500, "Thickness (m)": 3}).json() == ask(depth_m=500, thickness_m=3).json()
    assert ask(**{"埋深(ft)": 500}).status_code == ask(depth_m=-500).status_code == 422


def test_imputed_values_posted_back_are_gaps(client):
    row = QUIET | {"gas_content_m3_t": None}
    values = client.post("/impute/outburst", json=row).json()["values"]
    assert values["imputed"] == ["gas_content_m3_t"]
    expected = client.post("/predict/outburst", json=row).json()
    assert client.post("/predict/outburst", json=values).json() == expected
    assert client.post("/impute/outburst", json=values).json()["values"] == values
    assert "imputed" not in client.post("/impute/outburst", json=QUIET).json()["values"]
    assert client.post("/predict/outburst", json=values | {"imputed": ["W"]}).status_code == 422

    columns = {name: [value] for name, value in row.items()}
    filled = client.post("/impute/outburst/batch", json={"columns": columns}).json()["columns"]
    again = {"columns": {name: filled[name] for name in (*row, "imputed")}}
    answered = client.post("/predict/outburst/batch", json=again).json()["columns"]
    assert answered["verdict"] == ["undetermined"]


def test_a_models_own_factor_that_speaks_of_pressure_is_heeded(firedamp, store, connect):
    frame = outburst_frame().assign(最大压力=[0.3, 2.5] * 70)
    frame.to_csv("own.csv", index=False)
    options = ["--factors", "all", "--folds", 0, "--activate", "--models", store]
    assert firedamp("train", "outburst", "own.csv", *options).code == 0
    rows = [QUIET | {"最大压力": pressure} for pressure in (0.3, 1.9)]
    low, high = connect().post("/predict/outburst/batch", json={"rows": rows}).json()["results"]
    assert (low["reasons"], high["reasons"]) == ([], ["unread_danger"])
