"""Columns that say what the record already knows, or has no use for."""

import pytest

from tests.app.record.support import CLEAR, HELD, cleared


@pytest.fixture
def mine(serving, empty_store):
    (empty_store / "limits.toml").write_text('[own]\nk1 = 0.35\n[loose]\nk1 = 0.7\nsource = "A7"')
    return serving(None)


def assign(mine, limits):
    mine.upload(
        "places", [{"煤层": "13-1", "工作面": "1121", "临界值": limits}, {"工作面": "2244"}]
    )


@pytest.mark.parametrize(
    ("face", "limits", "stated", "verdict"),
    [
        ("1121", "own", 0.35, CLEAR),
        ("1121", "own", 0.5, CLEAR),
        ("1121", "own", 0.3, HELD),
        ("1121", "own", "0.35(喷孔)", HELD),
        ("2244", "own", 0.35, HELD),
        ("1121", "loose", 0.7, CLEAR),
        ("1121", "loose", 0.5, HELD),
    ],
)
def test_a_stated_limit_is_understood_where_it_is_in_force(mine, face, limits, stated, verdict):
    assign(mine, limits)
    reply = mine.upload("face", cleared(face, K1临界值=stated), 201 if verdict == CLEAR else 202)
    assert mine.face(face)["verdict"] == verdict
    assert ("--ignore K1临界值" in str(reply)) == (verdict == HELD)


def test_giving_the_place_that_limit_settles_its_rows(mine):
    mine.upload("face", cleared(K1临界值=0.35, 煤层="13-1"), 202)
    assign(mine, "own")
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("more", "code"), [({}, "unused_position"), ({"日期": "2024-05-01"}, "wrong_kind")]
)
def test_a_depth_in_the_list_of_places_is_named_as_the_cause(mine, more, code):
    (entry,) = mine.upload("places", [{"工作面": "1121", "埋深": 520} | more], 202)["pending"]
    (reason,) = entry["reasons"]
    assert (reason["code"], "埋深" in reason["message"]) == (code, not more)
    mine.amend(entry["id"], "settle", **reason["settle"])
    mine.upload("face", cleared())
    assert mine.face()["verdict"] == CLEAR
