"""Slips at the face, and forms that have gone out of date: none of them gives green."""

from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.app.record.support import CLEAR, DANGER, HELD, cleared, day, prediction
from tests.app.web.test_shift import fill_grid, green
from tests.support import wait_until

POLL = "dispatchEvent(new Event('online'))"


@pytest.fixture
def user(visit, mine):
    """At the heading 1121, which may advance 8 m."""
    mine.send("face", cleared())
    user = visit("technician")
    user.open("shift?face=1121")
    user.sees("May advance 8 m")
    return user


def held(user, *texts):
    user.page.click("#store")
    user.sees("Not stored yet", *texts, within="#trouble")
    assert green(user).count() == 0


def from_now(mine, minutes):
    now = datetime.fromisoformat(mine.client.get("/record/user").json()["now"])
    return f"{now + timedelta(minutes=minutes):%Y-%m-%dT%H:%M}"


def test_a_wrong_box_depth_kind_or_time_is_held_and_the_sound_test_clears(user, mine):
    page = user.page
    user.sees("Kind of face: Heading", within=".face-title")
    page.check("#stage-measure")
    page.fill("#entry-hole_depth_m", "150")
    held(user, "far deeper")
    page.fill("#entry-hole_depth_m", "")
    page.check("#stage-prediction")
    fill_grid(user)
    page.click("summary")
    for slip, messages in [
        ({"hole-1-5-k1": "", "hole-1-5-cuttings_kg_m": "0.62"}, ["has no K1", "very small"]),
        ({"hole-1-4-cuttings_kg_m": "3", "hole-2-angle": "0.62"}, ["has no K1", "very small"]),
        ({"hole-1-4-hole_depth_m": "88"}, ["far deeper", "no deeper than 88"]),
        ({"hole-1-5-hole_depth_m": "14"}, ["jumps from 8 to 14"]),
        ({"entry-date": from_now(mine, 10)}, ["in the future"]),
    ]:
        right = {box: page.input_value(f"#{box}") for box in slip}
        for box, text in slip.items():
            page.fill(f"#{box}", text)
        held(user, *messages)
        for box, text in right.items():
            page.fill(f"#{box}", text)
    page.select_option("#entry-face_type", "crosscut")
    held(user, "kind is “Heading”, and the entry says “Cross-cut”")
    page.select_option("#entry-face_type", "")
    for hole in (1, 2, 3):  # S every metre, and K1 every other
        page.fill(f"#hole-{hole}-4-hole_depth_m", "9")
        page.fill(f"#hole-{hole}-4-cuttings_kg_m", "3")
    page.click("#store")
    user.sees("Stored", "May advance 8 m")
    assert [row["face_type"] for row in mine.entries("face", after=6)] == ["heading"] * 6


def test_danger_under_an_earlier_time_never_leaves_the_face_clear(user, mine):
    page = user.page
    ahead = from_now(mine, 10).replace("T", " ")
    for face, answer, verdict in [("2", "latest", DANGER), ("3", "late", HELD), ("4", "", DANGER)]:
        rows = [row | {"date": day(3)} for row in prediction(2, face, k1=0.7)]
        measure = {"face": face, "cycle": 2, "stage": "measure", "hole_depth_m": 15}
        measure["date"] = day(4) if answer else ahead
        check = {"stage": "check", "date": measure["date"]}
        mine.send("face", [*rows, measure, *(row | check for row in prediction(2, face))])
        assert mine.face(face)["verdict"] == CLEAR
        user.open(f"shift?face={face}")
        expect(page.locator(".face-title h2")).to_contain_text(f"{face} ")
        user.sees("May advance")
        page.check("#stage-prediction")
        fill_grid(user, 105, k1=0.62)
        if answer:
            page.click("summary")
            page.fill("#entry-date", f"{day(3)}T08:00")
            held(user, "shows danger")
            assert page.locator("#insist").count() == 0
        page.click(f"#{answer or 'store'}")
        user.sees("Stored", "shows danger", "Do not advance")
        assert mine.face(face)["verdict"] == verdict


def test_a_remark_that_is_not_understood_is_asked_about_and_stored_either_way(user, mine):
    page = user.page
    page.check("#stage-sign")
    page.fill("#entry-remark", "喷孔")
    held(user, "Does it tell of a precursor")
    page.click("#no_precursor")
    user.sees("An engineer must settle", "An entry waits for an engineer", within=".state")
    expect(page.locator(".state")).not_to_contain_text("pending")
    user.open("board")
    user.sees("An engineer must settle", within="#faces")
    page.click("#language")
    user.sees("“喷孔”（备注）", within="#waiting")
    user.open("shift?face=1121")
    user.sees("须由工程师确认")
    page.check("#stage-sign")
    page.fill("#entry-remark", "顶钻了")
    page.click("#store")
    page.click("#precursor")
    user.sees("已保存")
    assert mine.face("1121")["verdict"] == DANGER


def test_a_form_follows_the_record_and_is_refused_beside_a_draft(user, mine):
    page, form = user.page, user.page.locator("#preview .document")
    page.fill("#entry-advance_m", "3")
    for view, words in [("history?face=1121", "Form to sign"), ("board", "Daily sheet")]:
        user.open(view)
        user.press(words)
        user.sees("not stored, so the form may be wrong", within="#view")
    page.evaluate("localStorage.clear(); printed = []; void (print = () => printed.push(1))")
    user.press("Daily sheet")
    expect(form).to_contain_text("No danger indicated")
    page.context.set_offline(True)
    user.press("Print")
    user.sees("No contact", within="#preview")
    assert (form.count(), page.evaluate("printed")) == (0, [])
    page.context.set_offline(False)
    expect(form).not_to_contain_text("K1")
    mine.send("face", prediction(3, k1=0.7))
    page.evaluate(POLL)
    expect(form).to_contain_text("K1")
    with page.expect_response("**/board?*format=html"):
        user.press("Print")
    wait_until(lambda: page.evaluate("printed"))


def test_limits_that_are_gone_are_chosen_again_and_danger_is_sent_when_contact_returns(user, mine):
    page = user.page
    page.evaluate("""localStorage.setItem("record's limits", '"old"')""")
    page.evaluate(POLL)
    user.sees("Choose other limits", within="#lost")
    assert green(user).count() == 0
    page.select_option("#record-limits", "default")
    user.sees("May advance 8 m")
    page.check("#stage-prediction")
    for k1, said in [(0.2, "The service answers again"), (0.62, "Stored: Prediction")]:
        fill_grid(user, k1=k1)
        assert len(mine.entries("face")) == 6
        page.context.set_offline(True)
        page.click("#store")
        user.sees("Not stored.", within="#trouble")
        page.context.set_offline(False)
        user.sees(said, within="#view")
        expect(page.locator("#trouble")).not_to_contain_text("Not stored.")
    assert mine.face("1121")["verdict"] == DANGER
