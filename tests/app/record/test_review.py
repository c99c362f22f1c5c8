"""Previews, corrections, and what else an engineer looks at before changing the record."""

import pytest

from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    as_csv,
    checks,
    cleared,
    points,
    prediction,
    unit,
)
from tests.support import ROOT


def tried(mine, path, **body):
    """The preview. The record stays as it was."""
    before = mine.client.get("/board").headers["etag"], mine.entries("face")
    reply = mine.client.post(path, params={"dry_run": True}, json=body)
    assert reply.status_code == 200, reply.text
    assert (mine.client.get("/board").headers["etag"], mine.entries("face")) == before
    return reply.json()["preview"]


def moves(preview):
    return [
        (*each["place"].values(), *((each[t] or {}).get("verdict") for t in ("before", "after")))
        for each in preview["changes"]
        if each["eases"]
    ]


def test_a_void_is_previewed_with_the_verdict_that_it_would_ease(mine):
    mine.send("face", [*cleared(), *cleared("1122")])
    [slip] = mine.send("face", [prediction(2, k1=0.9, hole=4)[0]])["ids"]
    preview = tried(mine, f"/record/entries/{slip}/void", reason="A slip")
    assert moves(preview) == [("1121", DANGER, CLEAR)]
    assert [(e["id"], e["cells"]["k1"], e["is_replaced"]) for e in preview["withdrawn"]] == [
        (slip, 0.9, False)
    ]
    harsher = tried(mine, "/record/entries/12/void", reason="A slip")["changes"]
    assert [(each["after"]["verdict"], each["eases"]) for each in harsher] == [(HELD, False)]


def test_a_warning_that_leaves_the_board_eases_and_a_clearance_that_does_so_does_not(mine):
    mine.send("points", [*points("East", 0.9), *points("West", 0.3)])
    assert moves(tried(mine, "/record/entries/1/void", reason="x", also=[2, 3])) == [
        ("East", DANGER, None)
    ]
    assert moves(tried(mine, "/record/entries/4/void", reason="x", also=[5, 6])) == []


def test_more_metres_or_more_depth_ease_a_place_that_was_clear(mine):
    mine.send("face", cleared())
    assert moves(tried(mine, "/record/face", rows=prediction(3))) == [("1121", CLEAR, CLEAR)]
    advance = {"face": "1121", "date": "2025-03-04", "stage": "advance", "chainage_m": 107}
    assert [each["eases"] for each in tried(mine, "/record/face", rows=[advance])["changes"]] == [
        False
    ]
    mine.send("points", points("East", 0.3))
    deepest = points("East", 0.3)[-1] | {"borehole": "B9", "depth_m": 600}
    assert ("East", CLEAR, CLEAR) in moves(tried(mine, "/record/points", rows=[deepest]))


def test_a_settlement_is_previewed_with_all_else_that_its_answer_settles(mine):
    for face in ("1121", "1122"):
        mine.send("face", [*prediction(1, face), *prediction(2, face, 备注="钻机检修")], 202)
    [reason] = mine.board()["pending"][0]["reasons"]
    assert (reason["header"], reason["cell"]) == ("备注", "钻机检修")
    preview = tried(mine, "/record/entries/4/settle", **reason["settle"])
    assert moves(preview) == [("1121", HELD, CLEAR), ("1122", HELD, CLEAR)]
    assert [each["id"] for each in preview["withdrawn"]] == [4, 10]
    assert preview["remembered"] == [{"remark": "钻机检修"}]
    assert mine.entries("answers") == []
    mine.send("face", prediction(3, 备注="钻机检修"), 202)  # nothing was learned from the trial


def test_a_correction_takes_the_rows_place_and_the_old_ledger_adds_nothing(mine):
    ledger = [*prediction(1), *prediction(2, k1=2.1)]
    mine.upload("face", ledger)
    assert mine.verdicts() == {"1121": DANGER}
    [new] = mine.amend(4, "correct", cells={"k1": "0.21"}, reason="The point slipped")["ids"]
    assert mine.verdicts() == {"1121": CLEAR}
    latest, *_, old = mine.entries("face", newest=True, limit=4)
    assert (latest["id"], latest["k1"], latest["line"]) == (new, 0.21, old["line"])
    assert (latest["cells"]["k1"], old["cells"]["k1"]) == ("0.21", "2.1")
    assert (old["void"]["reason"], old["void"]["replaced_by"]) == ("The point slipped", new)
    assert mine.upload("face", ledger)["added"] == 0
    mine.amend(new, "correct", cells={"k1": "0.8"}, reason="Read again")
    assert mine.verdicts() == {"1121": DANGER}


def test_a_correction_that_cannot_be_read_holds_the_face(mine):
    mine.send("face", cleared())
    [new] = mine.amend(4, "correct", 202, cells={"k1": "0..3"}, reason="x")["ids"]
    assert mine.verdicts() == {"1121": HELD}
    for entry, status, code, body in [
        (new, 409, "not_correctable", {"cells": {"k1": 0.3}, "reason": "x"}),
        (4, 409, "entry_replaced", {"cells": {"k1": 0.3}, "reason": "x"}),
        (1, 422, "corrects_nothing", {"cells": {"k1": "0.210"}, "reason": "x"}),
        (1, 422, "invalid_input", {"cells": {"k1": 0.3}}),
        (1, 422, "invalid_input", {"cells": [], "reason": "x"}),
    ]:
        assert mine.amend(entry, "correct", status, **body)["error"]["code"] == code


def test_several_entries_are_voided_together_or_not_at_all(mine):
    mine.send("face", cleared())
    mine.send("points", points("East", 0.9))
    for also, status in (([2, 7], 404), ([2, 99], 404), (["2"], 422), (2, 422), ([2**40], 422)):
        mine.amend(1, "void", status, reason="x", also=also)
    assert mine.entries("face", status="void") == []
    assert mine.amend(1, "void", reason="x", also=[3, 2, 1])["ids"] == [1, 2, 3]
    assert len(mine.entries("face", status="void")) == 3


def test_the_newest_come_first_page_after_page(mine):
    mine.send("face", cleared())
    first = mine.client.get("/record/face?newest=true&limit=4").json()
    last = mine.client.get(first["next"]).json()
    assert [row["id"] for row in (*first["rows"], *last["rows"])] == [6, 5, 4, 3, 2, 1]
    assert last["next"] is None


@pytest.mark.parametrize(
    ("own", "content"),
    [
        ("face", as_csv(cleared())),
        ("points", as_csv(points("East", 0.3))),
        ("points", (ROOT / "docs/examples/boreholes.csv").read_bytes()),
        ("units", as_csv([unit()])),
        ("drainage", as_csv(checks())),
        ("events", "煤层,区段,埋深\n8,东一,500".encode()),
        ("events", "煤层,突出日期,埋深,瓦斯压力\n8,2020-01-02,500,0.5".encode()),
        ("events", "历次突出统计表,,\n煤层,埋深,瓦斯含量\n8,500,5".encode()),
        ("places", "煤层,工作面,别名\n8,1121,1121风巷".encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_a_misfit_as_every_kind_but_its_own(mine, own, content):
    for kind in ("places", "face", "points", "events", "units", "drainage"):
        misfits = mine.upload(kind, content, 200, dry_run=True)["misfits"]
        assert misfits == [{"source": "ledger.csv", "looks_like": [own]}] * (kind != own)


def test_numbers_under_unknown_headers_are_not_taken_for_a_log(mine):
    reply = mine.upload("points", "煤层,埋深,X1\n8,500,4.2".encode(), 200, dry_run=True)
    assert (reply["misfits"], reply["pending_count"]) == ([], 1)


def test_a_file_is_inspected_as_the_record_would_read_it(mine):
    def meanings(kind, content):
        reply = mine.client.post(f"/record/{kind}/inspect", files={"file": content.encode()})
        return [column["meaning"] for column in reply.json()["files"][0]["columns"]]

    table = "煤层,煤厚,顶板,X1,残余瓦斯含量\n8,2,泥岩,0.3,4"
    assert meanings("points", table) == ["seam", "thickness_m", "roof", None, None]
    mine.upload("points", table.encode(), 202, rename="X1=gas_pressure_mpa")
    assert meanings("points", table)[3] == "gas_pressure_mpa"
    assert meanings("events", "工作面,埋深\n1121,500") == ["face", "depth_m"]
    assert meanings("places", "工作面,别名\n1121,1121风巷") == ["face", "aliases"]


def test_names_are_in_doubt_until_they_are_said_to_be_one_or_two(mine):
    def doubts():
        names = mine.client.get("/record/names").json()["names"]
        return {each["name"]: each["may_be"] for each in names if each["of"] == "section"}

    mine.send("points", [*points("东一", 0.3), *points("西二", 0.9)])
    assert doubts() == {"东一": [], "西二": []}
    mine.send("face", [*cleared(section="一号区"), *cleared("1122", section="三号区")])
    assert doubts()["一号区"] == ["东一", "西二"]
    same = [{"section": "东一", "aliases": "一号区"}]
    assert moves(tried(mine, "/record/places", rows=same)) == [("东一", "1121", HELD, CLEAR)]
    mine.send("places", same)
    assert doubts() == {"东一": [], "三号区": ["西二"], "西二": ["三号区"]}
    assert mine.verdicts() == {"1121": CLEAR, "1122": HELD}
    mine.send("places", [{"section": "三号区", "distinct": "yes"}])
    assert not any(doubts().values())
    assert mine.verdicts() == {"1121": CLEAR, "1122": CLEAR}


def test_a_name_is_told_apart_from_the_spellings_known_and_from_no_later_one(mine):
    def own():
        return next(
            n for n in mine.client.get("/record/names").json()["names"] if n["name"] == "东一"
        )

    mine.send("points", [*points("东一", 0.3), *points("东一上", 0.9)])
    assert own()["may_be"] == ["东一上"]
    mine.send("places", [{"section": "东一", "distinct": own()["distinct"]}])
    assert own()["may_be"] == []
    mine.send("points", points("东一下", 0.9))
    assert own()["may_be"] == ["东一下"]
