"""A row that contradicts the list of places is pending, and holds the listed place."""

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, cleared, day, points, prediction, unit

LISTED = [{"煤层": "13-1", "区段": "东一", "工作面": "1121"}]


def in_seam(seam, rows):
    return [row | {"煤层": seam} for row in rows]


def by_seam(mine):
    return {each["face"]["seam"]: each["verdict"] for each in mine.board()["faces"]}


def codes(mine):
    return {reason["code"] for entry in mine.board()["pending"] for reason in entry["reasons"]}


@pytest.mark.parametrize(("pressure", "verdict"), [(0.9, DANGER), (0.3, CLEAR)])
def test_tests_under_another_seam_make_no_second_face(mine, pressure, verdict):
    mine.upload("places", LISTED)
    mine.upload("points", in_seam("13-1", points("东一", pressure)))
    pending = mine.upload("face", in_seam("11-2", cleared()), 202)["pending"]
    assert mine.upload("face", in_seam("11-2", cleared()), 202)["added"] == 0
    assert by_seam(mine) == {"13-1": DANGER if verdict == DANGER else HELD}
    mine.amend(pending[0]["id"], "settle", 422)
    for each in pending:
        mine.amend(each["id"], "settle", **each["reasons"][0]["settle"])
    assert mine.upload("face", in_seam("11-2", cleared()))["added"] == 0
    assert (by_seam(mine), codes(mine)) == ({"13-1": verdict}, set())


def test_the_corrected_ledger_settles_them(mine):
    mine.upload("places", LISTED)
    mine.upload("face", in_seam("11-2", cleared()), 202)
    mine.upload("face", in_seam("13-1煤", cleared()))
    assert (by_seam(mine), codes(mine)) == ({"13-1": CLEAR}, set())


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("face", prediction(3, 喷孔="是")),
        ("events", [{"face": "1121", "date": day(3)}]),
        ("units", [unit(drained_m3=10)]),
    ],
)
def test_danger_under_another_seam_holds_the_listed_face_until_both_are_listed(mine, kind, rows):
    mine.upload("places", [*LISTED, {"工作面": "1121", "别名": "1121风巷"}])
    mine.upload("face", in_seam("13-1", cleared()))
    assert by_seam(mine) == {"13-1": CLEAR}
    mine.upload(kind, in_seam("11-2", rows), 202)
    assert (mine.face()["metres_left"], codes(mine)) == (0, {"listed_elsewhere"})
    other = mine.upload("places", [{"煤层": "11-2", "工作面": "1121"}])["ids"][0]
    assert (by_seam(mine)["13-1"], codes(mine)) == (CLEAR, set())
    mine.amend(other, "void", reason="There is no such face")
    assert (mine.face()["metres_left"], codes(mine)) == (0, {"listed_elsewhere"})


def test_a_list_that_comes_later_holds_too(mine):
    mine.upload("face", in_seam("11-2", cleared()))
    entry = mine.upload("places", LISTED)["ids"][0]
    assert (by_seam(mine), codes(mine)) == ({"13-1": HELD}, {"listed_elsewhere"})
    mine.amend(entry, "correct", cells={"seam": "11-2"}, reason="A slip")
    assert (by_seam(mine), codes(mine)) == ({"11-2": CLEAR}, set())


def test_a_row_that_fits_neither_of_two_listed_faces_holds_both(mine):
    mine.upload("places", [*LISTED, {"煤层": "11-2", "工作面": "1121"}])
    mine.upload("face", in_seam("13-1", cleared()) + in_seam("11-2", cleared()))
    assert set(by_seam(mine).values()) == {CLEAR}
    mine.upload("face", in_seam("8", prediction(3, 喷孔="是")), 202)
    assert CLEAR not in by_seam(mine).values()
