"""What is stored, what is not stored twice, and corrections."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    as_csv,
    checks,
    cleared,
    day,
    points,
    prediction,
    unit,
)


def test_an_entry_keeps_its_cells_their_reading_and_who_entered_them(mine, monkeypatch):
    monkeypatch.setenv("FIREDAMP_TIMEZONE", "Asia/Shanghai")
    mine.upload("points", "区段,瓦斯压力(kPa),测定人\n东一,７４０,张三\n".encode(), name="压力.csv")
    [entry] = mine.entries("points")
    assert entry["cells"] == {"区段": "东一", "瓦斯压力(kPa)": "７４０", "测定人": "张三"}
    assert (entry["section"], entry["gas_pressure_mpa"]) == ("东一", 0.74)
    assert (entry["source"], entry["line"], entry["entered_by"]) == ("压力.csv", 2, "terminal")
    assert datetime.fromisoformat(entry["entered_at"]).utcoffset() == timedelta(hours=8)


def test_the_reply_has_the_ids_and_the_new_state_of_the_rows_places(mine):
    mine.send("face", cleared("1122"))
    reply = mine.send("face", cleared(section="East 2"))
    assert reply["ids"] == [7, 8, 9, 10, 11, 12]
    assert [(each["face"]["face"], each["metres_left"]) for each in reply["faces"]] == [("1121", 8)]
    reply = mine.send("points", points("East 2", 0.9))
    assert [each["verdict"] for each in (*reply["sections"], *reply["faces"])] == [
        DANGER,
        HELD,
        DANGER,
    ]
    mine.send("units", [unit()])
    assert [each["verdict"] for each in mine.send("drainage", checks())["units"]] == [CLEAR]


def test_a_retry_and_a_grown_ledger_add_only_what_is_new(mine):
    first = mine.send("face", cleared())
    assert mine.send("face", cleared()) == first | {"added": 0}
    assert mine.upload("face", [*prediction(3), *cleared()])["added"] == 3
    assert len(mine.entries("face")) == 9


def test_a_row_that_a_ledger_holds_twice_is_stored_twice(mine):
    row = {"face": "1121", "date": day(1), "k1": 0.2, "cuttings_kg_m": 3}
    assert [mine.upload("face", [row] * count)["added"] for count in (2, 2, 3)] == [2, 0, 1]


def test_an_idempotency_key_tells_a_retry_from_a_second_advance(mine):
    mine.send("face", cleared())
    advance = [{"face": "1121", "date": day(3), "stage": "advance", "advance_m": 3}]
    sent = [mine.send("face", advance, headers={"Idempotency-Key": key}) for key in "aab"]
    assert [(each["ids"], each["faces"][0]["metres_left"]) for each in sent] == [
        ([7], 5),
        ([7], 5),
        ([8], 2),
    ]
    refusal = mine.send("face", prediction(4), 409, headers={"Idempotency-Key": "a"})
    assert refusal["error"]["code"] == "idempotency_key_reused"


@pytest.mark.parametrize(
    ("change", "at_once"),
    [({"k1": 0.61}, DANGER), ({"k1": 0.11}, HELD), ({"hole_depth_m": 9}, HELD)],
)
def test_a_row_that_has_changed_is_put_to_the_engineer(mine, change, at_once):
    mine.upload("face", cleared())
    edited = [*prediction(1), *prediction(2, **change)]
    [pending] = mine.upload("face", edited, 202)["pending"]
    assert [reason["code"] for reason in pending["reasons"]] == ["changed"]
    assert mine.face()["verdict"] == at_once
    assert mine.upload("face", edited, 202)["added"] == 0
    mine.amend(pending["id"], "settle", replace=True)
    assert mine.face()["verdict"] == (DANGER if at_once == DANGER else CLEAR)
    assert [each["id"] for each in mine.entries("face", status="void")] == [4, 7]
    assert mine.upload("face", edited)["added"] == 0


def test_a_danger_that_was_edited_away_stays_until_it_is_replaced(mine):
    mine.upload("face", [*prediction(1), *prediction(2, k1=0.6)])
    [pending] = mine.upload("face", cleared(), 202)["pending"]
    mine.amend(pending["id"], "settle")
    assert mine.face()["verdict"] == DANGER


def test_a_void_needs_a_reason_and_both_stay_visible(mine):
    rows = [*prediction(1), *prediction(2, k1=0.6)]
    wrong = mine.upload("face", rows)["ids"][3]
    for body in ({}, {"reason": " "}, {"reason": 1}):
        mine.amend(wrong, "void", 422, **body)
    mine.amend(99, "void", 404, reason="No such entry")
    assert mine.amend(wrong, "void", reason="误录\0")["faces"][0]["verdict"] == HELD
    assert mine.amend(wrong, "void", reason="A retry")["ids"] == [wrong]
    entry = mine.entries("face")[3]
    assert (entry["k1"], entry["status"], entry["void"]["reason"]) == (0.6, "void", "误录")
    again = mine.upload("face", rows)
    assert (again["added"], again["voided_before"]) == (0, 1)
    assert mine.send("face", [rows[3]])["faces"][0]["verdict"] == DANGER  # who sends it means it


def test_a_late_entry_takes_its_place_in_time(mine):
    for cycle in (1, 2, *range(4, 12)):
        mine.send("face", prediction(cycle))
    assert mine.face()["reasons"] == ["advanced_too_far"]
    mine.send("face", prediction(3))
    assert mine.face()["verdict"] == CLEAR
    mine.send("face", [prediction(3, hole=4, precursor=True)[0]])
    assert (mine.face()["next_step"], mine.face()["verdict"]) == ("regional_measure", DANGER)


def test_a_request_is_stored_whole_or_not_at_all(mine, monkeypatch):
    mine.send("face", prediction(1))
    files = [("file", ("a.csv", as_csv(prediction(2)))), ("file", ("b.xlsx", b"PK\3\4 torn"))]
    assert mine.client.post("/record/face/file", files=files).status_code == 422
    with monkeypatch.context() as patch:
        patch.setattr("firedamp.record.change.Change.finish", lambda _: Path("absent").read_text())
        assert mine.send("face", prediction(2, "1122"), 503)["error"]["code"] == "record_unwritable"
    assert len(mine.entries("face")) == 3
    assert mine.send("face", prediction(2, "1122"))["ids"] == [4, 5, 6]


def test_a_dry_run_shows_the_outcome_and_stores_nothing(mine, record):
    for _ in range(2):  # before there is a record, and after
        reply = mine.upload("face", [*cleared(), *prediction(3, 备注="底鼓")], 200, dry_run=True)
        assert (reply["added"], reply["pending_count"], reply["faces"][0]["verdict"]) == (
            9,
            1,
            HELD,
        )
        assert mine.entries("face") == []
        assert Path(record).exists() <= bool(mine.entries("points"))
        mine.send("points", points("East 2", 0.3))


def test_entries_come_in_pages_and_can_be_chosen(mine):
    mine.send(
        "face",
        [row for cycle in range(1, 101) for row in prediction(cycle) + prediction(cycle, "1122")],
    )
    ids, address = [], "/record/face?where=工作面=1122工作面&limit=120"
    while address:
        page = mine.client.get(address).json()
        ids, address = ids + [row["id"] for row in page["rows"]], page["next"]
    assert len(set(ids)) == len(ids) == 300
    assert len(mine.entries("face")) == 500
    assert len(mine.entries("face", **{"from": day(3), "to": day(4)})) == 12


def test_a_time_with_a_zone_is_taken_into_the_mines(mine, monkeypatch):
    monkeypatch.setenv("FIREDAMP_TIMEZONE", "Asia/Shanghai")
    mine.send("face", prediction(1, date="2025-03-01T22:30:00Z")[:1])
    assert mine.entries("face")[0]["date"] == "2025-03-02 06:30"


@pytest.mark.parametrize("cell", ["a\0b", "x" * 5000, 10**30, [1, {"a": 2}], {"a": None}, "=1+1"])
def test_any_cell_is_stored_and_exported(mine, cell):
    mine.send(
        "face", [{"face": cell, "k1": cell, "hole": cell, "date": cell, str(cell): cell}, cell], 202
    )
    assert mine.board()["pending_count"] == 2
    for kind in ("csv", "xlsx"):
        assert mine.client.get("/record/face", params={"format": kind}).status_code == 200
    assert mine.client.get("/board?format=html").status_code == 200


def test_a_ledger_of_too_many_places_is_refused_whole(mine, monkeypatch):
    monkeypatch.setattr("firedamp.input_limits.NEW_PLACES", 1)
    reply = mine.send("face", cleared("1121") + cleared("2244"), 413)
    assert (reply["error"]["code"], mine.entries("face")) == ("too_many_places", [])
    mine.send("face", cleared("1121"))
    assert mine.verdicts() == {"1121": CLEAR}
