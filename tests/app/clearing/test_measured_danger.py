"""A measurement that reached a limit outranks an estimate. Every ledger here is synthetic."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely.geometry import shape

from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import Store
from firedamp_models import artifact
from firedamp_models.assessments.prediction import predict
from firedamp_models.assessments.profile import Profile
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.readings import Readings
from tests.support import CASES, ROOT, english_words, parse_csv

NEARBY, STORE = "measured_danger_nearby", Path("models/trained")
PRESSURES = (CASES / "pressure-base.csv").read_text("utf-8-sig").splitlines()
HEADER = "煤矿,煤层,埋深(m),瓦斯压力(MPa),瓦斯含量(m³/t),构造带,喷孔"
CONTENTS = ["mine,seam,depth,gas content"] + [
    f"潘一,13-1,{depth},{depth / 200 + depth % 3 / 10:.2f}" for depth in range(300, 801, 20)
]
HOLES = (CASES / "map-over-10-dropped.csv").read_text("utf-8-sig").splitlines()[:-1]
SPOT = shapely.Point(39452150, 3621750)


@pytest.fixture
def train(firedamp):
    def train(task, lines, *options):
        Path("ledger.csv").write_text("\n".join(lines), encoding="utf-8")
        run = firedamp("train", task, "ledger.csv", "--folds", 0, *options)
        assert run.code == 0, run.err

    return train


@pytest.fixture
def ask(firedamp):
    """The reasons at each depth in seam 13-1, after checking them against its profile."""

    def ask(task, *depths):
        rows = "".join(f"潘一矿,13-1,{depth},否\n" for depth in depths)
        Path("ask.csv").write_text(f"煤矿,煤层,埋深,构造带\n{rows}", encoding="utf-8")
        answers = parse_csv(firedamp("predict", task, "ask.csv").out)
        where = ["--where", "煤层=13-1"]
        seam, *_ = json.loads(firedamp("profile", task, *where, "--json").out)["profiles"]
        clear_to = seam["critical"][0]["clears_down_to"] or 0
        assert [row["limit_status"] == "below" for row in answers] == [
            d <= clear_to for d in depths
        ]
        return [row["reasons"] for row in answers]

    return ask


def with_row(row):
    return [HEADER, *(f"{line},,," for line in PRESSURES[1:]), row]


@pytest.mark.parametrize("name", ["over-2-dropped", "range", "suspect"])
def test_the_cases_do_not_clear_at_500_m(train, ask, firedamp, name):
    train("gas-pressure", (CASES / f"pressure-{name}.csv").read_text("utf-8-sig").splitlines())
    assert ask("gas-pressure", 400, 495, 500, 520) == ["", NEARBY, NEARBY, NEARBY]
    [row] = parse_csv(firedamp("predict", "gas-pressure", CASES / "ask-500m.csv").out)
    assert row["limit_status"] == "uncertain"
    reply = json.loads(firedamp("profile", "gas-pressure", "--json").out)
    critical = reply["profiles"][0]["critical"][0]
    assert (critical["first_measured"], critical["measured_danger"]["row"]) == (500, "row 42")
    assert [warning["code"] for warning in reply["warnings"]] == [NEARBY]


@pytest.mark.parametrize(
    ("row", "clearing"),
    [
        ("潘一矿,13-1,500,0.22,5,否,无", [400, 485, 700]),
        ("潘一矿,13-1,500,<2,,,", [400, 485, 700]),
        ("潘一矿,13-1,500,＞0.5,,,", [400, 485]),
        ("潘一矿,13-1,500,5.2(含水压),,,", [400, 485]),
        ("潘一矿,13-1,500,喷孔,,,", [400]),
        ("潘一矿,13-1,500,0.22,,,有", [400]),
        ("潘一矿,13-1,500,,8,,", [400, 485]),
        ("潘一矿,13-1,500,,6.5,是,", [400, 485]),
        ("潘一矿,13-1,500,,6.5,否,", [400, 485, 700]),
        ("潘一矿,13-1,480~520,>2,,,", [400]),
        ("潘一矿,13-1,,>2,,,", []),
        ("潘一矿,13-1,约500,>2,,,", []),
        ("潘一矿,,500,>2,,,", [400, 485]),
        ("潘1,C13,500,>2,,,", [400, 485]),
        ("潘一矿,8,500,>2,,,", [400, 485, 700]),
        ("张集矿,13-1,500,>2,,,", [400, 485, 700]),
    ],
)
def test_a_row_counts_at_its_worst_case_wherever_it_may_lie(train, ask, row, clearing):
    train("gas-pressure", with_row(row), "--factors", "煤矿,煤层,埋深")
    depths = [400, 485, 700]
    assert ask("gas-pressure", *depths) == ["" if d in clearing else NEARBY for d in depths]


def test_a_range_of_depths_is_near_danger_by_its_lower_end(train, firedamp):
    train("gas-pressure", with_row("潘一矿,13-1,500,>2,,,"))
    Path("ask.csv").write_text("埋深\n440~480\n460~500\n", encoding="utf-8")
    answers = parse_csv(firedamp("predict", "gas-pressure", "ask.csv").out)
    assert [row["reasons"] for row in answers] == ["", NEARBY]


def test_a_lowered_limit_finds_the_measurements_that_reach_it(train, ask):
    train("gas-pressure", with_row("潘一矿,13-1,500,,7,否,"), "--factors", "煤矿,煤层,埋深")
    assert ask("gas-pressure", 600) == [""]
    (STORE / "limits.toml").write_text("[default]\ngas_content_m3_t = 7.0\n")
    assert ask("gas-pressure", 400, 600) == ["", NEARBY]


def test_the_other_quantitys_model_counts_as_soon_as_it_is_stored(train, ask, connect):
    train("gas-content", CONTENTS)
    client = connect(models=STORE, api_key="k" * 20, audit_log=Path("audit.jsonl"))
    client.headers["X-API-Key"] = "k" * 20

    def served():
        reply = client.post("/predict/gas-content", json={"depth_m": 680, "structural_zone": False})
        return reply.json()["reasons"]

    train("gas-pressure", PRESSURES)
    assert (ask("gas-content", 680), served()) == ([""], [])
    assert "measured danger outside" not in client.get("/models/gas-content/report").text
    train("gas-pressure", [*PRESSURES, "潘一矿,13-1,651,2.8"])
    assert (ask("gas-content", 600, 680), served()) == (["", NEARBY], [NEARBY])
    assert "measured danger outside" in client.get("/models/gas-content/report").text
    assert NEARBY in Path("audit.jsonl").read_text("utf-8").splitlines()[-1]
    page = client.get("/profile/gas-content", params={"format": "html", "lang": "zh"}).text
    assert "651 m 处 2.8 MPa" in page
    assert english_words(page) <= {"ledger", "csv"}


def test_a_model_that_was_held_back_still_holds_measurements(train, ask):
    train("gas-content", CONTENTS)
    noise = (f"潘一,13-1,{700 + n},{1 + n * 7 % 5 / 10}" for n in range(20))
    train("gas-pressure", ["mine,seam,depth,gas pressure", *noise])
    assert not (STORE / "gas-pressure/default/active").exists()
    assert ask("gas-content", 600, 720) == ["", NEARBY]


def test_nothing_clears_while_the_other_model_cannot_be_read(train, ask):
    train("gas-content", CONTENTS)
    train("gas-pressure", PRESSURES)
    next(STORE.glob("gas-pressure/default/*/model.joblib")).write_bytes(b"torn")
    assert ask("gas-content", 400) == ["measurements_unavailable"]
    shutil.rmtree(STORE / "gas-pressure")
    assert ask("gas-content", 400) == [""]


def roll_back(task):
    history = Store(STORE).history(Task(task), "default")
    history.activate(history.versions()[0])
    return history


@pytest.mark.parametrize(
    ("row", "reason"),
    [("潘一矿,13-1,651,2.8", NEARBY), ("潘一矿,13-1,651,0.3", ""), ("潘一矿,8,651,2.8", "")],
)
def test_a_rollback_keeps_the_danger_of_newer_versions(train, ask, row, reason):
    train("gas-content", CONTENTS)
    train("gas-pressure", PRESSURES)
    train("gas-pressure", [*PRESSURES, row], "--activate")
    roll_back("gas-pressure")
    assert ask("gas-pressure", 600, 680) == ask("gas-content", 600, 680) == ["", reason]


def test_only_an_engineer_lets_a_new_version_drop_that_danger(train, ask):
    train("gas-pressure", PRESSURES)
    train("gas-pressure", [*PRESSURES, "潘一矿,13-1,651,>2"])
    roll_back("gas-pressure")
    train("gas-pressure", PRESSURES)
    assert ask("gas-pressure", 680) == [NEARBY]
    train("gas-pressure", PRESSURES, "--activate")
    assert ask("gas-pressure", 680) == [""]


@pytest.mark.parametrize(("pressure", "reason"), [(2.8, NEARBY), (0.3, "")])
def test_a_version_that_is_not_active_obeys_the_active_one(train, firedamp, pressure, reason):
    def reasons():
        run = firedamp("predict", "gas-pressure", "ask.csv", "--version", history.versions()[-1])
        return [row["reasons"] for row in parse_csv(run.out)]

    train("gas-pressure", [*PRESSURES, f"潘一矿,13-1,651,{pressure}"])
    train("gas-pressure", PRESSURES)
    history = roll_back("gas-pressure")
    Path("ask.csv").write_text("煤矿,煤层,埋深\n潘一矿,13-1,600\n潘一矿,13-1,680\n", "utf-8")
    assert reasons() == ["", reason]
    history.activate(history.versions()[-1])
    assert reasons() == ["", ""]


def test_a_newer_version_is_read_once_and_holds_all_while_it_cannot_be(train, ask):
    train("gas-pressure", PRESSURES)
    train("gas-pressure", [*PRESSURES, "潘一矿,13-1,651,>2"])
    history, registry = roll_back("gas-pressure"), ModelRegistry(Store(STORE))
    served = registry.get(Task.GAS_PRESSURE, "default").model
    registry.refresh()
    assert registry.get(Task.GAS_PRESSURE, "default").model is served
    newer = history.folder / history.versions()[-1]
    (newer / "model.joblib").write_bytes(b"torn")
    assert ask("gas-pressure", 400) == ["measurements_unavailable"]
    shutil.rmtree(newer)
    assert ask("gas-pressure", 680) == [""]


def test_a_server_whose_store_has_gone_keeps_the_danger_that_it_knew(train, connect):
    train("gas-content", CONTENTS)
    train("gas-pressure", [*PRESSURES, "潘一矿,13-1,651,2.8"], "--activate")
    client = connect(models=STORE)
    shutil.rmtree(STORE)
    reply = client.post("/predict/gas-content", json={"depth_m": 680, "structural_zone": False})
    assert reply.json()["reasons"] == [NEARBY]


def test_points_and_outbursts_can_join_a_served_model(train):
    train("gas-content", CONTENTS)
    model = ModelRegistry(Store(STORE)).get(Task.GAS_CONTENT, "default").model

    def clears_to(**stated):
        values = {name: np.array([float(value)]) for name, value in stated.items()}
        more = Measurements.of(Readings(1, values | {"seam": ["13-1煤"]}), "record")
        told = replace(model, other_measurements=(more,))
        return Profile(told, STATUTE, {}).profiles[0].critical[0].clears_down_to

    assert clears_to(depth_m=600, gas_pressure_mpa=0.5) == 800
    assert clears_to(depth_m=600, gas_pressure_mpa=0.74) == 589
    assert clears_to(depth_m=600, outburst=1) == 579
    assert clears_to(floor_elevation_m=-580, outburst=1) is None  # at a depth that is not known


def test_validation_does_not_know_the_rows_that_it_holds_out(firedamp):
    run = firedamp("train", "gas-pressure", CASES / "pressure-range.csv", "--json")
    assert json.loads(run.out)["clearing"]["cleared_share"] < 0.6
    Path("pocket.csv").write_text("\n".join([*PRESSURES, "潘一矿,13-1,500,0.75"]), "utf-8")
    clearing = json.loads(firedamp("train", "gas-pressure", "pocket.csv", "--json").out)["clearing"]
    assert (clearing["rows_over"], clearing["false_clear_rate"]) == (1, 1)


def test_nor_does_it_know_them_by_their_holes_names(firedamp):
    header, *rows = [*PRESSURES, "潘一矿,13-1,500,0.75"]
    named = [f"{header},孔号", *(f"{row},K{at}" for at, row in enumerate(rows))]
    Path("holes.csv").write_text("\n".join(named), "utf-8")
    clearing = json.loads(firedamp("train", "gas-pressure", "holes.csv", "--json").out)["clearing"]
    assert (clearing["rows_over"], clearing["false_clear_rate"]) == (1, 1)


@pytest.mark.parametrize("file", ["1/gas-content", "2/gas-content", "2/gas-pressure"])
def test_a_released_model_takes_its_list_from_its_rows(file):
    model = artifact.load(ROOT / f"tests/models/released/{file}.joblib")
    target, cases = model.card.task.target, model.predictor.cases
    assert (model.measurements.values(target) == cases.target).all()
    over = cases.measured[cases.target >= STATUTE.both(target)[0]]
    values = {
        factor.name: list(map(factor.decode, column)) if factor.levels else column
        for factor, column in zip(model.predictor.factors.each, over.T, strict=True)
    }
    rows = model.predictor.transform(over)
    found = model.clearing_rules(STATUTE).obstacles(rows, model.predictor.estimate(rows))
    assert found[NEARBY].all()
    assert not predict(Readings(len(over), values), STATUTE, model).cleared.any()


@pytest.fixture
def mapped(train, firedamp):
    def mapped(lines):
        train("gas-content", lines)
        assert firedamp("map", "gas-content", "--grid", 60, "-o", "m.geojson").code == 0
        found = json.loads(Path("m.geojson").read_bytes())
        features = [(each["properties"], shape(each["geometry"])) for each in found["features"]]
        below = shapely.union_all([g for p, g in features if p.get("status") == "below"])
        drawn = [p["value"] for p, g in features if p["kind"] == "point" and g == SPOT]
        Path("ask.csv").write_text(f"东坐标,北坐标\n{SPOT.x},{SPOT.y}\n", encoding="utf-8")
        [row] = parse_csv(firedamp("predict", "gas-content", "ask.csv").out)
        assert (row["limit_status"] == "below") == below.contains(SPOT)
        return below, drawn, [warning["code"] for warning in found["warnings"]]

    return mapped


@pytest.mark.parametrize(
    ("name", "values"), [("over-10-dropped", [10]), ("second-sample-blank-coords", [1.5, 8.5])]
)
def test_a_hole_over_the_limit_is_drawn_and_is_not_below(mapped, name, values):
    below, drawn, warnings = mapped((CASES / f"map-{name}.csv").read_text("utf-8-sig").splitlines())
    assert (drawn, warnings) == (values, [NEARBY])
    assert below.distance(SPOT) > 100
    assert below.area > 3e6


@pytest.mark.parametrize(("zone", "held"), [(None, True), ("是", True), ("否", False)])
def test_a_hole_over_the_structural_limit_is_warned_of_where_it_counts(train, firedamp, zone, held):
    train("gas-content", [*HOLES, f"ZK99,13-1,{SPOT.x},{SPOT.y},5~7"])
    where = ["--where", f"构造带={zone}"] if zone else []
    assert firedamp("map", "gas-content", "--grid", 60, "-o", "m.geojson", *where).code == 0
    warnings = json.loads(Path("m.geojson").read_bytes())["warnings"]
    assert [warning["code"] for warning in warnings] == [NEARBY] * held


def test_its_safe_twin_is_below(mapped):
    below, drawn, warnings = mapped([*HOLES, f"ZK99,13-1,{SPOT.x},{SPOT.y},1.5"])
    assert (below.contains(SPOT), drawn, warnings) == (True, [1.5], [])


@pytest.mark.parametrize("coordinates", [",", "452150,3621750"])
def test_danger_that_cannot_be_placed_may_lie_anywhere_on_the_map(mapped, coordinates):
    below, _, warnings = mapped([*HOLES, f"ZK99,13-1,{coordinates},>10"])
    assert (below.is_empty, warnings) == (True, ["unlocated_rows", NEARBY])


def test_a_pressure_keeps_its_hole_from_clearing_on_a_map_of_content(mapped):
    lines = [f"{HOLES[0]},瓦斯压力", *(f"{line}," for line in HOLES[1:])]
    below, drawn, warnings = mapped([*lines, f"ZK99,13-1,{SPOT.x},{SPOT.y},,1.2"])
    assert (below.contains(SPOT), drawn, warnings) == (False, [], [NEARBY])
    assert below.area > 3e6
