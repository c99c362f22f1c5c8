"""A row's own pressure and adsorption constants may imply a content over the limit."""

import pytest

COAL = {"吸附常数b": 1.5, "灰分": 10, "水分": 1}
SITE = {"瓦斯压力": 0.4, "瓦斯含量": 4, "坚固性系数": 0.9, "瓦斯放散初速度": 5, **COAL}
CASES = [
    (10, "no_danger_indicated", ""),
    (24, "undetermined", "structural_zone_unknown"),
    (35, "danger", "calculated_content"),
]


@pytest.mark.parametrize(("a", "verdict", "reasons"), CASES)
def test_a_location_in_a_ledger(predict, a, verdict, reasons):
    row = SITE | {"吸附常数a": a}
    [result] = predict(f"{','.join(row)}\n{','.join(map(str, row.values()))}").rows
    assert (result["verdict"], result["reasons"]) == (verdict, reasons)


@pytest.mark.parametrize(("a", "verdict", "reasons"), CASES)
def test_a_location_in_json(connect, example_store, a, verdict, reasons):
    reply = connect(models=example_store).post("/predict/outburst", json=SITE | {"吸附常数a": a})
    assert (reply.json()["verdict"], ";".join(reply.json()["reasons"])) == (verdict, reasons)


@pytest.mark.parametrize(("a", "is_tripped"), [(10, False), (35, True)])
def test_an_estimate(predict, a, is_tripped):
    table = f"埋深,瓦斯压力,吸附常数a,吸附常数b,灰分,水分\n450,0.4,{a},1.5,10,1"
    [result] = predict(table, "gas-content").rows
    assert ("calculated_content" in result["reasons"]) == is_tripped


@pytest.mark.parametrize(("a", "verdict"), [(10, "no_danger_indicated"), (35, "danger")])
def test_a_face(client, a, verdict):
    test = {"工作面": "1121回风巷", "孔深": 10, "K1": 0.2, "cuttings_kg_m": 3, "瓦斯压力": 0.4}
    rows = [
        test | COAL | {"吸附常数a": a, "日期": f"2026-03-0{day}", "孔号": hole}
        for day in (1, 2)
        for hole in (1, 2, 3)
    ]
    [face] = client.post("/assess/face", json={"rows": rows}).json()["faces"]
    assert face["verdict"] == verdict


@pytest.mark.parametrize("task", ["outburst", "gas-content"])
@pytest.mark.parametrize(("a", "is_held"), [(10, False), (35, True)])
def test_leaving_out_the_moisture_clears_no_more(predict, task, a, is_held):
    row = SITE | {"埋深": 450, "吸附常数a": a, "水分": ""}
    [result] = predict(f"{','.join(row)}\n{','.join(map(str, row.values()))}", task).rows
    assert ("analysis_missing" in result["reasons"]) == is_held
