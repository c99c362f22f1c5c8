"""`firedamp map` and `GET /map`, as a user meets them."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pandas as pd
import pytest
import shapely
from jsonschema_rs import validate

from benchmarks.fields import ORIGIN, model_of, plan_of
from firedamp.questions.gas_map import map_file
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE
from firedamp_models.messages import FiredampError
from tests.support import CASES, ROOT, english_words
from tests.test_docs import run_example

ODD_SEAM = r"<b>%%d\U+0041&"
SQUARE = [(500, 500), (2500, 500), (2500, 2000), (500, 2000)]


def of_kind(collection, kind):
    return [each for each in collection["features"] if each["properties"]["kind"] == kind]


def boundary(corners, header="east_m,north_m", origin=ORIGIN):
    rows = [c if isinstance(c, str) else "{:.1f},{:.1f}".format(*origin + c) for c in corners]
    Path("boundary.csv").write_text("\n".join([header, *rows]), "utf-8")
    return "--boundary=boundary.csv"


@pytest.fixture(scope="module")
def two_seams(ledger):
    lower = ledger[40:].assign(seam=ODD_SEAM, gas_content_m3_t=ledger.gas_content_m3_t + 3)
    return model_of(pd.concat([ledger[:40].assign(seam="8"), lower]))


def test_the_geojson_is_as_openapi_describes_it(client, ledger):
    response = client.get("/map/gas-content?grid=60&step=1")
    collection, api = response.json(), client.get("/openapi.json").json()
    replies = api["paths"]["/map/gas-content"]["get"]["responses"]["200"]["content"]
    validate(
        replies[response.headers["content-type"]]["schema"] | {"components": api["components"]},
        collection,
    )
    assert (collection["limit"]["value"], collection["limit"]["clears_under"]) == (8, 6)
    assert [note["code"] for note in collection["notes"]] == ["zone_unstated"]
    assert {5, 6, 7, 8} <= {each["properties"]["level"] for each in of_kind(collection, "contour")}
    points = {
        (*each["geometry"]["coordinates"], each["properties"]["value"])
        for each in of_kind(collection, "point")
    }
    assert points == set(ledger.drop(columns="depth_m").itertuples(index=False, name=None))
    assert all(shapely.geometry.shape(each["geometry"]).is_valid for each in collection["features"])


def test_a_boundary_clips_the_map(firedamp, store):
    run = firedamp("map", "gas-content", boundary(SQUARE), "--grid=60", "-o", "map.geojson")
    assert run.code == 0, run.err
    features = json.loads(Path("map.geojson").read_text("utf-8"))["features"]
    drawn = [
        shapely.geometry.shape(f["geometry"])
        for f in features
        if f["properties"]["kind"] != "point"
    ]
    assert shapely.Polygon(ORIGIN + SQUARE).covers(drawn).all()
    assert shapely.area(drawn).sum() == pytest.approx(2000 * 1500, rel=1e-5)


@pytest.mark.parametrize(
    ("corners", "options", "said"),
    [
        ([SQUARE[i] for i in (0, 2, 1, 3)], {}, "crosses or touches itself at easting 39453500"),
        (SQUARE[:2], {}, "encloses no ground"),
        ([(0, 0), (100, 100), (300, 300)], {}, "encloses no ground"),
        ([*SQUARE, "39452400,unknown"], {}, "cannot be read"),
        ([*SQUARE, "39452400,"], {}, "row 6 lacks a coordinate"),
        (SQUARE, {"header": "depth_m,thickness_m"}, "needs the columns"),
        (SQUARE, {"origin": ORIGIN - [39e6, 0]}, "missing zone number"),
        ([*SQUARE, "452400,3622000"], {}, "missing zone number"),
        (SQUARE * 2501, {}, "at most 10,000"),
    ],
)
def test_a_broken_boundary_is_refused_with_its_cause(firedamp, store, corners, options, said):
    run = firedamp("map", "gas-content", boundary(corners, **options), "-o", "map.svg")
    assert (run.code, said in run.err, Path("map.svg").exists()) == (2, True, False), run.err


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("step=0", "bad_step"),
        ("step=nan", "bad_step"),
        ("step=0.001&grid=30", "too_many_levels"),
        ("grid=1001", "invalid_input"),
        ("format=png", "invalid_input"),
        ("where=structural_zone=perhaps", "zone_condition"),
        ("where=east_m=39453000", "one_value"),
        ("where=seam=8", "not_a_models_factor"),
    ],
)
def test_a_bad_request_is_refused(client, query, code):
    response = client.get(f"/map/gas-content?{query}")
    assert (response.status_code, response.json()["error"]["code"]) == (422, code)


@pytest.mark.parametrize(
    ("task", "code"), [("gas-content", "no_coordinates"), ("outburst", "map_task")]
)
def test_other_models_have_no_map(connect, shared_store, task, code):
    assert connect(models=shared_store).get(f"/map/{task}").json()["error"]["code"] == code


def test_a_stranger_gets_no_map(connect):
    assert connect("192.0.2.1").get("/map/gas-content").status_code == 403


def test_each_seam_has_its_own_map(connect, stored, two_seams):
    client = connect(models=stored(two_seams))
    assert client.get("/map/gas-content").json()["error"]["code"] == "which_seam"
    maps = [
        client.get("/map/gas-content", params={"where": f"煤层={seam}", "grid": 40}).json()
        for seam in ("8", ODD_SEAM)
    ]
    assert [len(of_kind(each, "point")) for each in maps] == [40, 50]
    upper, lower = (of_kind(each, "zone")[0]["properties"]["area_m2"] for each in maps)
    assert lower > 2 * upper


def test_a_seams_name_stays_text(connect, stored, two_seams):
    client, query = connect(models=stored(two_seams)), {"where": f"seam={ODD_SEAM}", "grid": 30}
    page, svg, dxf = (
        client.get("/map/gas-content", params=query | {"format": kind}).text
        for kind in ("html", "svg", "dxf")
    )
    assert "<b>" not in page
    assert ODD_SEAM in "".join(ElementTree.fromstring(svg).itertext())
    assert "<b>％％d＼U+0041&" in dxf


def test_a_model_with_no_skill_gets_its_points_and_a_statement(connect, stored, ledger):
    noise = np.random.default_rng(1).permutation(ledger.gas_content_m3_t)
    client = connect(models=stored(model_of(ledger.assign(gas_content_m3_t=noise))))
    collection = client.get("/map/gas-content").json()
    assert collection["no_skill"]
    assert {each["properties"]["kind"] for each in collection["features"]} == {"point"}
    for kind in ("html", "svg", "dxf"):
        assert "show no pattern" in client.get(f"/map/gas-content?format={kind}").text


def test_pressure_is_mapped_against_its_own_limit(connect, stored, ledger):
    pressures = ledger.assign(gas_pressure_mpa=ledger.gas_content_m3_t / 10)
    model = model_of(pressures.drop(columns="gas_content_m3_t"), Task.GAS_PRESSURE)
    collection = connect(models=stored(model)).get("/map/gas-pressure?grid=40").json()
    levels = {
        c["properties"]["level"]: c["properties"]["limit"] for c in of_kind(collection, "contour")
    }
    assert {0.6: False, 0.74: True, 0.8: False}.items() <= levels.items()


def test_the_dxf_is_sound_and_in_the_mines_coordinates(plan, ledger):
    drawing = ezdxf.read(io.StringIO(map_file(plan, "dxf", "zh").decode()))
    audit, space = drawing.audit(), drawing.modelspace()
    assert not audit.errors and not audit.fixes
    over = ledger[ledger.gas_content_m3_t >= 8][["east_m", "north_m"]].to_numpy()
    circles = [
        tuple(each.dxf.center.vec2) for each in space.query('CIRCLE[layer=="瓦斯含量超限点"]')
    ]
    assert set(map(tuple, over)) < set(circles)  # and one in the legend
    limit = space.query('LWPOLYLINE[layer=="瓦斯含量临界值线"]').first
    assert plan.gas_map.at(np.array(limit.get_points("xy"))).estimate == pytest.approx(8, abs=0.02)
    assert limit.dxf.const_width > 0
    assert space.query('HATCH[layer=="瓦斯含量不确定区"]') and space.query(
        '*[layer=="瓦斯含量等值线"]'
    )
    words = " ".join(text.dxf.text for text in space.query("TEXT"))
    assert "瓦斯含量等值线图" in words
    assert not english_words(words)


@pytest.mark.parametrize("kind", ["html", "svg"])
def test_a_picture_stands_alone_and_shows_every_value(plan, ledger, kind):
    chinese, english = (map_file(plan, kind, language).decode() for language in ("zh", "en"))
    assert not english_words(chinese)
    assert all(f">{value:.3g}</text>" in english for value in ledger.gas_content_m3_t)
    assert all(words in english for words in (">N<", "at full size", "Uncertain", "Next borehole"))
    assert not any(link in english for link in ("src=", "href=", "<script"))


def test_the_documented_example_works():
    run = run_example("maps.md", "sh")
    assert run.returncode == 0, run.stderr
    assert "synthetic" in Path("map.html").read_text("utf-8")


def test_geometry_is_loaded_only_for_a_map():
    heavy = {"shapely", "ezdxf", "contourpy"}
    code = f"import sys, firedamp.api, firedamp.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_coordinates_in_degrees_are_refused(firedamp, model):
    run = firedamp("train", "gas-content", CASES / "degrees.csv", "--models", "degrees")
    assert (run.code, "these are degrees" in run.err) == (2, True)
    imputer = model.predictor.imputer
    drilled = replace(imputer.drilled, holes=imputer.drilled.holes / 1e6)
    stored = replace(model.predictor, imputer=replace(imputer, drilled=drilled))
    with pytest.raises(FiredampError, match="degrees"):
        GasMap(replace(model, predictor=stored), STATUTE, {})


def test_geojson_declares_a_local_grid(client):
    name = client.get("/map/gas-content?grid=30").json()["crs"]["properties"]["name"]
    assert name.startswith("LOCAL_CS[")
    assert 'UNIT["metre",1]' in name


def test_holes_over_the_limit_outside_the_boundary_are_counted(model, plan):
    assert "points_outside" not in [warning.code for warning in plan.warnings]
    lean = plan.holes.locations[plan.holes.highest.argmin()]
    part = plan_of(model, shapely.Point(lean).buffer(200), nodes=30)
    [warning] = [each for each in part.warnings if each.code == "points_outside"]
    assert warning.details["count"] == (plan.holes.highest >= 8).sum()


def test_holes_are_named_and_the_two_limit_lines_differ(firedamp, tmp_path):
    holes, models = ROOT / "docs/examples/synthetic-holes.csv", f"--models={tmp_path / 'own'}"
    assert firedamp("train", "gas-content", holes, models, "--folds=0").code == 0
    for name in ("map.svg", "map.dxf"):
        assert firedamp("map", "gas-content", models, "--grid=60", "-o", name).code == 0
    layers = {each.get("id"): each for each in ElementTree.parse("map.svg").getroot()}
    words = {text.text for text in layers["words"]}
    assert {f"ZK{at:02}" for at in range(1, 57)} <= words
    assert {"Limit: 8 m³/t", "Structural limit: 6 m³/t"} <= words
    ordinary, structural = layers["limits"], layers["structural_limits"]
    assert len(ordinary) > 1 and len(structural) > 1  # one of each is in the legend
    assert all(ordinary.get(key) != structural.get(key) for key in ("stroke", "stroke-dasharray"))
    drawing = ezdxf.readfile("map.dxf")
    assert drawing.layers.get("瓦斯含量构造带临界值线").dxf.linetype in drawing.linetypes
    assert not drawing.audit().has_errors
