"""Each place on the board is judged under its own limits."""

import pytest

from firedamp.record import clock
from tests.app.record.support import CLEAR, DANGER, checks, cleared, points, prediction, unit

LIMITS = """
[strict]
k1 = 0.2
gas_pressure_mpa = 0.25
gas_content_m3_t = 5

[loose]
k1 = 0.7
source = "Approval 7"
"""


@pytest.fixture
def mine(serving, empty_store):
    (empty_store / "limits.toml").write_text(LIMITS)
    return serving(None)


def in_seam(seam, rows):
    return [row | {"seam": seam} for row in rows]


def assign(mine, limits="strict", status=201):
    return mine.upload("places", [{"煤层": "13-1煤", "临界值": limits}, {"煤层": "11-2"}], status)


def test_faces_of_two_seams_have_their_own_limits_until_the_row_is_voided(mine):
    mine.send("face", cleared(seam="13-1") + cleared("2244", seam="11-2"))
    assert mine.verdicts() == {"1121": CLEAR, "2244": CLEAR}
    before, entry = clock.now().isoformat(), assign(mine)["ids"][0]
    assert mine.verdicts() == {"1121": DANGER, "2244": CLEAR}
    assert mine.verdicts(at=clock.now().isoformat()) == mine.verdicts()
    assert mine.verdicts(at=before)["1121"] == CLEAR
    history = mine.client.get("/board/face", params={"face": "1121"}).json()
    assert (history["limits"]["k1"], history["steps"][0]["verdict"]) == (0.2, DANGER)
    assert "≥ 0.2" in mine.client.get("/board/face?face=1121&format=html").text
    mine.amend(entry, "void", reason="Of another seam")
    assert mine.verdicts() == {"1121": CLEAR, "2244": CLEAR}


def test_so_have_sections_and_units(mine):
    for seam, name in (("11-2", "U1"), ("13-1", "U2")):
        mine.send("points", in_seam(seam, points("East 1", 0.3)))
        mine.send("units", [unit(name, seam=seam)])
        mine.send("drainage", checks(name))
    assert {each["verdict"] for each in mine.board()["sections"] + mine.board()["units"]} == {CLEAR}
    assign(mine)
    for table in ("sections", "units"):
        assert [each["verdict"] for each in mine.board()[table]] == [CLEAR, DANGER]
    assert "0.25" in mine.client.get("/board/section?seam=13-1&section=East 1&format=html").text


@pytest.mark.parametrize(
    ("limits", "seam", "k1", "verdict"),
    [("strict", None, 0.21, DANGER), ("loose", None, 0.6, DANGER), ("loose", "13-1", 0.6, CLEAR)],
)
def test_a_face_that_only_may_lie_there_gets_the_stricter(mine, limits, seam, k1, verdict):
    assign(mine, limits)
    mine.send("face", in_seam(seam, cleared() + prediction(3, k1=k1)))
    assert mine.face()["verdict"] == verdict


def test_the_narrowest_row_decides(mine):
    assign(mine)
    mine.send("places", [{"seam": "13-1", "face": "1121", "limits": "loose"}])
    assert mine.client.get("/board/face?face=1121").json()["limits"]["k1"] == 0.7
    mine.send("face", cleared() + cleared("2244", seam="13-1"))
    assert mine.verdicts() == {"1121": CLEAR, "2244": DANGER}


@pytest.mark.parametrize("own", [{"区段": "东一"}, {"工作面": "1121"}])
@pytest.mark.parametrize(("seam", "verdict"), [({}, DANGER), ({"煤层": "13-1"}, CLEAR)])
def test_a_looser_row_replaces_only_one_that_it_lies_within(mine, own, seam, verdict):
    assign(mine)
    mine.upload("places", [seam | own | {"临界值": "loose"}], name="own.csv")
    mine.send("face", cleared(seam="13-1", section="东一"))
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize("wider", ["seam", "default"])
@pytest.mark.parametrize(("pressure", "verdict"), [(0.3, DANGER), (0.2, CLEAR)])
def test_a_table_keeps_the_stricter_limits_around_it_that_it_does_not_set(
    serving, empty_store, wider, pressure, verdict
):
    tables = LIMITS.replace("[strict]", "[default]") if wider == "default" else LIMITS
    (empty_store / "limits.toml").write_text(f"{tables}\n[heading]\nk1 = 0.35")
    mine = serving(None)
    assign(mine, "strict" if wider == "seam" else "")
    mine.upload("places", [{"煤层": "13-1", "工作面": "1121", "临界值": "heading"}], name="b.csv")
    mine.send("face", cleared() + prediction(3, gas_pressure_mpa=pressure))
    assert mine.face()["verdict"] == verdict
    limits = mine.client.get("/board/face?face=1121").json()["limits"]
    assert (limits["k1"], limits["wet_k1"]) == (0.35, 0.2)


def test_limits_that_do_not_exist_are_never_passed_over(mine, empty_store):
    assert "strct" in str(assign(mine, "strct", 422))
    assert mine.entries("places") == []
    assign(mine)
    (empty_store / "limits.toml").unlink()
    mine.client.app.state.service.registry.refresh(at_once=True)
    assert "strict" in mine.send("face", cleared())["warnings"][0]["message"]
    assert mine.client.get("/board").status_code == 503
