"""No change to the record turns a verdict green unasked, and every dead end says what to do."""

import pytest
from playwright.sync_api import expect

from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    checks,
    cleared,
    day,
    points,
    prediction,
    unit,
)
from tests.app.web.engineer import Engineer


@pytest.fixture
def me(visit):
    return Engineer(visit("engineer"))


def sections(mine):
    return [each["verdict"] for each in mine.board()["sections"]]


def test_a_log_chosen_as_points_is_pointed_out_and_is_not_imported_by_one_press(me, mine):
    mine.send("points", points("East", 0.3))
    me.user.open("import")
    expect(me.page.locator("[name=kind]")).to_have_count(6)
    expect(me.page.locator("input:checked")).to_have_count(0)
    me.preview("points", me.user.write("2019.csv", "区段,埋深", "East,480"))
    me.user.sees("2019.csv looks like “Outbursts”, and not “Measuring points”")
    me.use(".confirm")
    me.sees("tick_first")
    assert len(mine.entries("points")) == 3
    me.press("read_as_kind", kind="Outbursts")
    me.user.sees("Preview as “Outbursts”", "▲ Danger")
    me.confirm()
    assert sections(mine) == [DANGER]


def test_a_void_shows_what_it_sets_aside_and_is_shown_again_if_more_would_clear(me, mine):
    mine.send("face", [row | {"section": "East"} for row in cleared()])
    mine.send("points", points("East", 0.3))
    [event] = mine.send("events", [{"section": "East", "depth_m": 480}])["ids"]
    me.user.open("entries?kind=events")
    me.press("void_ticked")
    me.sees("tick_some")
    me.tick("tick_entry", id=event)
    me.press("void_ticked")
    me.type("[name=reason]", "Another mine's")
    me.press("review_it")
    me.user.sees("no longer counts", "480", "would look safer: 2", within="dialog")
    me.use(".confirm")
    me.sees("tick_first", within="dialog")

    mine.send("face", [row | {"section": "East"} for row in cleared("1122")])
    me.tick("tick_eased")
    me.use(".confirm")
    me.user.sees("nothing was stored", "would look safer: 3", within="dialog")
    expect(me.dialog.locator("input:checked")).to_have_count(0)
    assert mine.verdicts() == {"1121": DANGER, "1122": DANGER}

    me.type("[name=reason]", "Logged for the wrong mine")  # which withdraws the review
    expect(me.page.locator(".confirm")).to_have_count(0)
    me.review(eases=True)
    assert mine.verdicts() == {"1121": CLEAR, "1122": CLEAR}
    me.press("open_void")
    me.user.sees("Voided by engineer", "Logged for the wrong mine", within="dialog")


@pytest.mark.parametrize(
    ("slip", "choice", "typed", "verdict"),
    [
        ({"备注": "声音不对"}, "danger", {}, DANGER),
        ({"k1": None, "X1": 0.6}, "rename", {"meaning": "k1"}, DANGER),
        ({"k1": "0..3"}, None, {"corrected": "0.3"}, CLEAR),
        ({"face": None}, None, {"face": "1121"}, CLEAR),
    ],
    ids=["remark", "column", "value", "place"],
)
def test_each_cause_has_its_own_question(me, mine, slip, choice, typed, verdict):
    first, *others = prediction(2)
    mine.send("face", [*prediction(1), *others])
    mine.send("face", [first | slip], 202)
    me.user.open("pending")
    me.press("open_pending")
    expect(me.dialog.locator("input:checked")).to_have_count(0)
    me.press("review_it")
    me.sees("answer_something", within="dialog")
    if choice:
        me.pick_radio("answer-0", choice)
    for name, text in typed.items():
        (me.pick if name == "meaning" else me.type)(f"dialog [name={name}]", text)
    me.press("review_it")
    me.confirm(eases=verdict == CLEAR or "face" in slip)
    assert mine.verdicts() == {"1121": verdict}


@pytest.mark.parametrize(("choice", "left"), [("correct", 4), ("stands", 8)])
def test_a_backdated_row_gets_its_right_date_or_stands(me, mine, choice, left):
    mine.send("face", cleared())
    mine.send("face", [{"face": "1121", "date": day(1), "stage": "advance", "advance_m": 4}], 202)
    me.user.open("pending")
    me.press("open_pending")
    me.pick_radio("answer-0", choice)
    if choice == "correct":
        me.type("dialog [name=corrected]", day(3))
    me.review(eases=True)
    assert mine.face()["metres_left"] == left


def test_a_row_that_contradicts_the_list_of_places_gets_its_right_name(me, mine):
    mine.send("places", [{"seam": "13-1", "face": "1121"}])
    mine.send("face", [*prediction(1), *prediction(2, seam="11-2")], 202)
    me.user.open("pending")
    me.press("open_pending")
    me.type("dialog [name=corrected]", "13-1")
    me.review(eases=True)
    assert mine.verdicts() == {"1121": CLEAR}


def test_a_changed_row_stands_beside_the_earlier_one(me, mine):
    mine.send("face", [*prediction(1), *prediction(2, k1=0.8)])
    mine.send("face", prediction(2)[:1], 202)
    me.user.open("pending")
    me.press("open_pending")
    expect(me.dialog.locator(".marked")).to_contain_text("0.8")
    me.pick_radio("answer-0", "keep")
    me.press("review_it")
    me.sees("review_no_change", within="dialog")
    me.pick_radio("answer-0", "replace")
    me.press("review_it")
    me.user.sees("Entry 4 no longer counts", within="dialog")
    me.confirm(eases=True)
    assert mine.verdicts() == {"1121": CLEAR}


def test_a_row_that_may_be_an_outburst_stands_only_when_that_is_said(me, mine):
    mine.upload("points", [{"section": "East", "depth_m": 480}], 202)
    me.user.open("pending")
    me.press("open_pending")
    me.press("review_it")
    expect(me.dialog.locator("[name=answer-0]")).to_be_focused()
    me.pick_radio("answer-0", "stands")
    me.review()
    me.sees("pending_none")


def test_an_import_is_undone_by_its_file_and_a_place_is_typed(me, mine):
    mine.upload("points", points("East", 0.3), name="right.csv")
    mine.upload("points", points("West", 0.3), name="wrong.csv")
    me.user.open("entries?kind=points&source=wrong.csv")
    me.press("void_found")
    me.type("[name=reason]", "Another mine's")
    me.review()
    me.sees("voided_count", count=3)
    assert sections(mine) == [CLEAR]

    me.go("places")
    me.press("add_entry")
    me.type("[name=face]", "1121")
    me.type("[name=aliases]", "<i>return</i>")
    me.pick("[name=face_type]", "longwall")
    me.review()
    me.user.sees("Longwall", "<i>return</i>")
    assert mine.verdicts() == {"1121": HELD}


def test_a_training_that_fails_or_is_stopped_says_so(me, mine):
    me.user.open("profile")
    me.press("go_train")
    me.use("#start-training")
    me.press("train_stop")
    me.user.sees("Stopped. The active model is unchanged.", within="#job")
    me.use("#start-training")
    me.sees("train_needs_points", within="#job")
    me.page.reload()
    me.press("go_import", within="#job")
    expect(me.page.locator("[name=kind]:checked")).to_have_value("points")


def test_drainage_is_for_any_key_and_shows_no_verdict_without_the_service(visit, mine):
    mine.send("units", [unit()])
    mine.send("drainage", checks())
    user = visit("reader")
    user.page.clock.install()
    user.open("drainage")
    user.sees("○ No danger indicated")
    user.page.route("**/board?*", lambda route: route.abort())
    user.page.clock.run_for(6000)
    user.sees("could not be reached")
    expect(user.page.locator(".safe")).to_have_count(0)
    user.page.click("#to-pending")
    expect(user.page.locator("#key")).to_be_visible()
