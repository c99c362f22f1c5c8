"""Nothing that may state danger is turned away, and what is settled once is remembered."""

from datetime import date, timedelta
from pathlib import Path

import openpyxl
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
from tests.support import parse_csv

NEXT_WEEK = str(date.today() + timedelta(7))


@pytest.mark.parametrize(
    ("change", "code", "settlement", "others"),
    [
        ({"备注": "煤体发软"}, "unread", {"ignore": ["煤体发软"]}, CLEAR),
        ({"k1": "0.2O"}, "bad_value", {"cells": {"k1": 0.2}}, CLEAR),
        ({"k1": -1}, "bad_value", {"K1": 0.2}, CLEAR),
        ({"k1": None, "KI": 0.2}, "unread", {"rename": {"KI": "k1"}}, CLEAR),
        ({"k1": None, "K1(furlong)": 0.2}, "unread", {"K1(furlong)": None, "k1": 0.2}, CLEAR),
        ({"face": None, "hole": None, "holes": 3}, "no_place", {"face": "1121", "hole": 1}, HELD),
        ({"face": "1121(片帮)"}, "unread", {"row": {"工作面": "1121"}}, HELD),
        ({"date": NEXT_WEEK}, "future_date", {"date": "2025-03-04"}, CLEAR),
        ({"date": "2025-02-30"}, "bad_value", {"date": "2025-03-04"}, CLEAR),
    ],
)
def test_a_pending_row_holds_its_places_until_it_is_settled(mine, change, code, settlement, others):
    first, *rest = prediction(3)
    first |= change
    mine.send("face", [*cleared(), *cleared("2244"), *rest])
    [pending] = mine.send("face", [first], 202)["pending"]
    assert [reason["code"] for reason in pending["reasons"]] == [code]
    assert mine.board()["pending"] == [pending]
    mine.send("face", prediction(4))
    assert mine.verdicts()["1121"] != CLEAR
    assert mine.verdicts()["2244"] == others
    assert mine.amend(pending["id"], "settle", 422)["error"]["code"] == "still_pending"
    mine.amend(pending["id"], "settle", **settlement)
    assert (mine.verdicts(), mine.board()["pending"]) == ({"1121": CLEAR, "2244": CLEAR}, [])
    assert mine.send("face", [first])["added"] == 0
    mine.amend(pending["id"], "settle", 409, **settlement)
    mine.amend(pending["id"], "void", 409, reason="Its successor stands")


@pytest.mark.parametrize(
    "change",
    [{"k1": ">0.6"}, {"k1": 0.6, "备注": "煤体发软"}, {"k1": 0.6, "date": NEXT_WEEK}, {"k1": 99}],
)
def test_readable_danger_in_a_pending_row_shows_at_once(mine, change):
    mine.send("face", cleared())
    assert mine.send("face", prediction(3, **change), 202)["faces"][0]["verdict"] == DANGER


def test_correcting_one_column_of_an_index_keeps_the_others(mine):
    [entry] = mine.upload("face", b"face,K1 2m,K1 4m\n1121,?x,0.7\n", 202)["ids"]
    assert mine.amend(entry, "settle", **{"K1 2m": 0.2})["faces"][0]["verdict"] == DANGER


def test_a_note_holds_every_face_until_it_is_found_harmless(mine):
    mine.send("face", cleared("2244"))
    ledger = as_csv(cleared()) + "注：下月更换钻机\n".encode()
    [note] = mine.upload("face", ledger, 202)["pending"]
    assert set(mine.verdicts().values()) == {HELD}
    mine.amend(note["id"], "settle", **note["reasons"][0]["settle"])
    assert set(mine.verdicts().values()) == {CLEAR}
    assert mine.upload("face", ledger)["added"] == 0


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("points", {"section": "East 2", "gas_pressure_mpa": "漏气"}),
        ("points", {"section": "East 2", "residual_content_m3_t": 5}),
        ("events", {"depth_m": 900}),
        ("units", unit("U2", from_m=200, to_m="?x")),
        ("drainage", {"unit": "U1", "residual_content_m3_t": "?x"}),
        ("places", {"face": "1121", "precursor": True}),
    ],
)
def test_a_pending_row_of_any_kind_holds_the_faces_on_its_ground(mine, kind, row):
    for name, rows in (
        ("face", cleared(section="East 2")),
        ("units", [unit()]),
        ("drainage", checks()),
    ):
        mine.send(name, rows)
    [entry] = mine.send(kind, [row], 202)["ids"]
    assert (mine.face()["verdict"], mine.face()["metres_left"]) == (HELD, 0)
    mine.amend(entry, "void", reason="A slip")
    assert mine.face()["verdict"] == CLEAR


def test_a_headers_meaning_is_remembered_and_settles_what_was_pending(mine, firedamp):
    def renamed(rows):
        return [{key.replace("k1", "X1"): cell for key, cell in row.items()} for row in rows]

    mine.upload("face", renamed(cleared()), 202)
    assert mine.upload("face", renamed(cleared()), rename="column_G=k1")["added"] == 0
    assert mine.face()["verdict"] == CLEAR
    assert mine.send("face", renamed(prediction(3, k1=0.7)))["faces"][0]["verdict"] == DANGER
    Path("next.csv").write_bytes(as_csv(renamed(prediction(1, k1=0.7))))
    for command in (("assess", "face"), ("predict", "outburst")):
        assert parse_csv(firedamp(*command, "next.csv").out)[0]["verdict"] == DANGER
        reply = mine.client.post(
            "/{}/{}/file".format(*command), files={"file": Path("next.csv").read_bytes()}
        )
        assert parse_csv(reply.text)[0]["verdict"] == DANGER
    [answer] = mine.entries("answers")
    mine.amend(answer["id"], "void", reason="X1 is something else now")
    mine.send("face", renamed(prediction(4)), 202)


def test_what_is_said_of_a_known_header_stays_with_its_kind(mine):
    mine.upload(
        "drainage", "评价单元,瓦斯含量\nU1,5\n".encode(), rename="瓦斯含量=residual_content_m3_t"
    )
    mine.upload("drainage", "评价单元,瓦斯含量\nU2,6\n".encode())
    mine.upload("points", "区段,瓦斯含量\n东一,4\n".encode())
    assert mine.entries("drainage")[1]["residual_content_m3_t"] == 6
    assert mine.entries("points")[0]["gas_content_m3_t"] == 4


def test_a_remark_is_remembered_by_its_exact_text_and_a_column_of_text_never(mine):
    mine.upload("face", prediction(1, 备注="更换钻头"), ignore="更换钻头")
    mine.upload("face", prediction(2, 备注="更换钻杆", 工号=17), ignore="备注,工号")
    mine.upload("face", prediction(3, 备注="更换钻头", 工号=18))
    for cycle, change in enumerate(
        [{"备注": "更换钻头后喷煤"}, {"备注": "更换钻杆"}, {"工号": "夹钻"}], 4
    ):
        mine.upload("face", prediction(cycle, **change), 202)
    rows = [*prediction(1), *prediction(2, 备注="更换钻头")]
    assert (
        mine.client.post("/assess/face", json={"rows": rows}).json()["faces"][0]["verdict"] == CLEAR
    )


def test_two_names_are_two_places_unless_one_is_a_respelling(mine):
    mine.send("face", cleared("1121风巷"))
    mine.send("face", prediction(3, "2244运输巷", k1=0.6))
    assert mine.face("1121风巷")["verdict"] == CLEAR
    mine.send("face", prediction(3, "1121回风巷", k1=0.6))
    assert mine.face("1121风巷")["reasons"] == ["unmatched_name"]
    mine.send("face", cleared("1121风巷"), params={"distinct": "all"})
    assert mine.face("1121风巷")["verdict"] == CLEAR
    assert [each["name"] for each in mine.entries("places")] == ["1121风巷"]


@pytest.mark.parametrize("how", ["listed", "said"])
def test_a_names_spelling_is_remembered_for_rows_before_and_after(mine, how):
    mine.send("face", prediction(1, "北二"))
    if how == "listed":
        mine.send("places", [{"face": "1121", "aliases": ["北二", "老巷"]}])
    mine.send("face", prediction(2), params={"same": "北二=1121"} if how == "said" else {})
    assert mine.verdicts() == {"1121": CLEAR}
    assert mine.send("face", prediction(1, "北二"))["added"] == 0
    rows = [*prediction(1), *prediction(2), *prediction(3, "北二", k1=0.6)]
    assert len(mine.client.post("/assess/face", json={"rows": rows}).json()["faces"]) == 1
    mine.send("face", rows)
    assert mine.verdicts() == {"1121": DANGER}


def test_a_listed_face_lends_its_rows_its_section_and_layout(mine):
    mine.send("face", cleared())
    mine.send("points", [*points("East 1", 0.3), *points("East 2", 0.9)])
    assert mine.face()["reasons"] == ["regional_danger_unplaced"]
    mine.send("places", [{"section": "East 1", "face": name} for name in ("1121", "2244")])
    assert mine.verdicts() == {"1121": CLEAR, "2244": HELD}
    mine.send(
        "places", [{"section": "East 1", "face": "1121", "face_type": "回采", "face_length_m": 150}]
    )
    assert "holes_lacking" in mine.face()["reasons"]


def test_a_listed_name_is_understood_as_a_name_and_nowhere_else(mine):
    odd = "1121试采外延段落"
    mine.send("face", cleared(odd), 202)
    mine.send("places", [{"section": "1"}, {"name": odd}])
    assert mine.verdicts() == {odd: CLEAR}
    for cycle, cell in enumerate(["1", odd], 3):
        mine.send("face", prediction(cycle, odd, 异响=cell), 202)


def test_another_sheet_is_asked_about_each_time(mine):
    book = openpyxl.Workbook()
    for row in (list(cleared()[0]), *(list(row.values()) for row in cleared())):
        book.active.append(row)
    book.create_sheet("交班").append(["下月更换钻机"])
    book.save("a.xlsx")
    for _ in range(2):
        [sheet] = mine.upload("face", Path("a.xlsx").read_bytes(), 202, "a.xlsx")["pending"]
        assert mine.verdicts()["1121"] == HELD
        mine.amend(sheet["id"], "settle", 422)
        mine.amend(sheet["id"], "settle", **sheet["reasons"][0]["settle"])
        assert mine.verdicts() == {"1121": CLEAR}


def test_settling_a_remark_leaves_a_change_to_be_settled(mine):
    mine.send("face", cleared())
    [entry] = mine.send("face", prediction(2, k1=0.3, 备注="煤体发软")[:1], 202)["ids"]
    [entry] = mine.amend(entry, "settle", 202, ignore="煤体发软")["ids"]
    assert mine.amend(entry, "settle", replace=True)["faces"][0]["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"gas_pressure_mpa": 0.4}, "pending_here"), ({"备注": "煤体发软"}, "unread_danger")],
)
def test_a_section_says_whether_a_cell_was_not_understood(serving, change, reason):
    mine = serving(None)
    mine.send("points", points("East 1", 0.3))
    mine.send("points", [points("East 1", 0.3)[0] | change], 202)
    assert mine.board()["sections"][0]["reasons"] == [reason]
