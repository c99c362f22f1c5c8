"""`train` on synthetic ledgers that were measured in two ways, or whose columns it cannot tell."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import SHARED, english_words, needs_shared, outburst_frame, parse_csv

BOTH = ("地勘.csv", "井下.csv")


def ledger(rows, seed=0, lost=0.0, seams=("8", "13-1")):
    rng = np.random.default_rng(seed)
    depth = rng.uniform(300, 900, rows).round()
    content = (1 + depth / 80 - lost + rng.normal(0, 0.3, rows)).round(2)
    return pd.DataFrame({"煤层": rng.choice(seams, rows), "埋深": depth, "瓦斯含量": content})


CORES, UNDERGROUND = ledger(60, 1, 3.0, ("8", "13-1", "4")), ledger(40)


@pytest.fixture
def train(firedamp):
    CORES.to_csv(BOTH[0], index=False)
    UNDERGROUND.to_csv(BOTH[1], index=False)
    Path("ask.csv").write_text(
        "煤层,埋深,是否构造带\n8,350,否\n8,650,否\n4,350,否\n", encoding="utf-8"
    )

    def train(*arguments, task="gas-content"):
        folds = () if "--folds" in arguments else ("--folds", 0)
        run = firedamp("train", task, *folds, "--json", *arguments)
        return json.loads(run.out) if run.code == 0 else None, run.err

    return train


def statuses(firedamp):
    rows = parse_csv(firedamp("predict", "gas-content", "ask.csv").out)
    return [row["limit_status"] for row in rows]


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--sampling", "./地勘.csv=core"],
        ["--sampling", "地勘＝地勘", "--sampling", "underground"],
        ["--sampling", "井下.csv=underground"],
    ],
)
def test_ground_where_cores_read_under_the_limit_is_not_cleared(train, firedamp, options):
    card, said = train(*BOTH, *options)
    assert (card["rows"], card["sampling"]["auxiliary_ledgers"]) == (40, ["地勘.csv"])
    assert ("disagree in level" in said) == (not options)
    assert statuses(firedamp) == ["below", "above", "uncertain"]


def test_the_reports_the_card_and_the_profile_say_so(train, firedamp):
    train(*BOTH)
    english, chinese = sorted(Path("models").rglob("report.*.html"))
    assert "lower than 井下.csv" in english.read_text("utf-8")
    assert english_words(chinese.read_text("utf-8")) == {"csv"}
    shown = firedamp("models", "show", "gas-content", "--lang", "zh").out
    assert "数值较高的台账: 井下.csv" in shown
    profiles = json.loads(firedamp("profile", "gas-content", "--json").out)["profiles"]
    clears = {p["where"]["seam"]: p["critical"][0]["clears_down_to"] for p in profiles}
    assert clears["4"] is None
    assert 400 < clears["8"] < 560


@pytest.mark.parametrize("options", [[], ["--factors", "all"]])
def test_a_column_tells_each_row_and_is_no_factor(train, firedamp, options):
    words = ["地勘钻孔"] * 57 + ["其他"] * 3 + ["井下实测", "同上"] * 20
    pd.concat([CORES, UNDERGROUND]).assign(测定方法=words).to_csv("one.csv", index=False)
    card, said = train("one.csv", *options)
    assert {factor["name"] for factor in card["factors"]} == {"depth_m", "煤层"}
    assert "underground: 40 rows. Surface cores: 57. Not stated: 3." in said
    assert "never count as underground: 其他." in said
    assert statuses(firedamp) == ["below", "above", "uncertain"]


def test_a_column_about_something_else_leaves_it_to_the_option(train):
    UNDERGROUND.assign(测定方法="直接法").to_csv("one.csv", index=False)
    assert "sampling" not in train("one.csv")[0]
    assert train("one.csv", "--sampling", "井下")[0]["sampling"]["answers_for"] == "underground"


def test_cores_alone_never_clear(train, firedamp, connect):
    train(BOTH[0])
    assert statuses(firedamp)[0] == "below"
    CORES.assign(sampling=["core"] * 40 + [None] * 20).to_csv("one.csv", index=False)
    for arguments in ([BOTH[0], "--sampling", "core"], ["one.csv"]):
        assert "Warning (cores_only)" in train(*arguments)[1]
        assert "below" not in statuses(firedamp)
    client = connect(models=Path("models/trained"))
    reply = client.post("/predict/gas-content", json={"depth_m": 350, "seam": "8"}).json()
    assert "cores_only" in reply["reasons"]


def test_files_of_one_name_are_told_apart_by_their_paths(train):
    for folder, frame in {"a": UNDERGROUND, "b": CORES}.items():
        Path(folder).mkdir()
        frame.to_csv(f"{folder}/gas.csv", index=False)
    card, _ = train("a/gas.csv", "b/gas.csv", "--sampling", "b/gas.csv=core")
    assert card["sampling"]["auxiliary_rows"] == 60


def test_compare_scores_the_underground_rows(train, firedamp):
    options = ["--folds", 2, "--population", 4, "--iterations", 2, "--json"]
    run = firedamp("compare", "gas-content", *BOTH, *options)
    assert {scores["rows"] for scores in json.loads(run.out)["models"].values()} == {40}
    assert "ledgers_disagree" in run.err


def test_a_map_is_of_the_underground_level(train, firedamp):
    for name, frame in zip(BOTH, (CORES, UNDERGROUND), strict=True):
        north = np.random.default_rng(len(frame)).uniform(0, 900, len(frame)).round()
        frame.assign(煤层="8", east_m=frame["埋深"] * 2, north_m=north).to_csv(name, index=False)
    train(*BOTH)
    assert firedamp("map", "gas-content", "-o", "map.geojson").code == 0
    assert "above" in Path("map.geojson").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sampling", "直接法"], "no kind of sampling"),
        (["--sampling", "other.csv=core"], "exactly one of the ledgers: 地勘.csv, 井下.csv"),
        (["--sampling", "core", "--sampling", "underground"], "contradicts"),
    ],
)
def test_an_unclear_option_is_refused(train, options, cause):
    card, said = train(*BOTH, *options)
    assert card is None
    assert cause in said


def test_outbursts_have_no_sampling(train):
    outburst_frame(30).to_csv("one.csv", index=False)
    assert "not for outbursts" in train("one.csv", "--sampling", "core", task="outburst")[1]


def test_likely_columns_are_named(train):
    UNDERGROUND.set_axis(["煤层", "样品深度", "CH4含量"], axis=1).to_csv("one.csv", index=False)
    assert train("one.csv")[1].endswith("Likely columns: CH4含量.\n")
    assert train("one.csv", "--target", "CH4")[1].endswith("Likely columns: CH4含量.\n")
    said = train("one.csv", "--target", "CH4含量", "--factors", "煤层")[1]
    assert "no depth profile" in said
    assert "No depth was recognised. Likely columns: 样品深度." in said
    said = train(BOTH[1], "one.csv", "--rename", "CH4含量=gas_content_m3_t")[1]
    assert "one.csv: No depth was recognised" in said
    assert "no depth profile" not in said
    outburst_frame(30).rename(columns={"outburst": "Y"}).to_csv("one.csv", index=False)
    assert train("one.csv", task="outburst")[1].endswith("Likely columns: Y.\n")


def test_a_ledger_that_adds_a_factor_is_activated_and_one_that_drops_it_is_not(train, firedamp):
    ledger(30, 2).assign(煤厚=np.linspace(1, 5, 30)).to_csv("thick.csv", index=False)
    train(BOTH[1])
    assert "is active" in train(BOTH[1], "thick.csv")[1]
    assert statuses(firedamp)[:2] == ["below", "above"]
    assert "other factors" in train(BOTH[1])[1]


@needs_shared
def test_real_cores_do_not_lower_a_model_of_underground_samples(train):
    cores, underground = (SHARED / "sampling" / f"{name}.csv" for name in ("cores", "underground"))
    alone, both = (
        train(*tables, "--folds", 5)[0]["validation"]["scores"]
        for tables in ([underground], [cores, underground])
    )
    assert both["rows"] == alone["rows"]
    assert both["rmse"] <= 1.03 * alone["rmse"]
