"""The technician: entries at a face."""

import re
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.app.record.support import CLEAR, DANGER, HELD, cleared, day
from tests.app.web.conftest import in_both_languages

STORING = re.compile(r"/record/face\?model=\w+$")  # which a dry run is not


def fill_grid(user, chainage=110, **changed):
    """Three holes under the limits, each read at 10 m. `changed` is of the first."""
    user.page.fill("#entry-chainage_m", str(chainage))
    for hole in (3, 2, 1):
        readings = {"k1": 0.2, "cuttings_kg_m": 3} | (changed if hole == 1 else {})
        for name, text in readings.items():
            user.page.fill(f"#hole-{hole}-5-{name}", str(text))


def green(user):
    return user.page.locator("#view .safe")


@pytest.fixture
def technician(visit, mine):
    """At the face 1121 of seam A, which stands at 105 m and may advance 8 m. Seam B has one too."""
    mine.send("face", [*cleared(seam="A"), *cleared(seam="B")])
    user = visit("technician", screen="phone")
    user.open("shift?seam=A&face=1121")
    user.sees("May advance 8 m")
    return user


def new_entries(mine):
    return mine.entries("face", after=12)


@in_both_languages
def test_a_technicians_day_by_keyboard(visit, mine, language, screen):
    user = visit("technician", language, screen)
    page, say = user.page, user.say

    def enter(box, text):
        user.tabs_to(page.locator(f"#entry-{box}"))
        user.types(text)

    def drill(chainage, highest):
        enter("chainage_m", chainage)
        for hole, k1 in enumerate(("0,18", highest, "0.2"), 1):
            user.tabs_to(page.locator(f"#hole-{hole}-5-k1"))
            for text in (k1, "3.1"):
                user.types(text, "Enter")

    def store(stage, answer):
        user.tabs_to(page.locator("#store"), "Enter")
        expect(user.result).to_be_focused()
        expect(page.locator(".receipt")).to_contain_text(say(f"stage_{stage}"))
        user.sees(answer, within=".state")

    user.open("shift", with_key=False)
    expect(page.locator("#key")).to_be_focused()
    user.types(mine.add_key("dispatch", "reader"), "Enter")
    holder = say("key_holder", name="dispatch", role=say("role_reader"))
    user.sees(say("role_too_low", role=say("role_technician"), holder=holder), within="#view")
    user.types(user.key, "Enter")
    user.tabs_to(page.locator("#new-face"))
    user.types("1121回风巷", "Enter")
    user.sees(say("shift_unknown_face"))
    user.tabs_to(page.locator("#entry-first_cycle"), "Space")
    drill("100", "0.25")
    user.looks("grid")
    store("prediction", say("may_advance", metres="8 m"))
    user.looks("answer")

    enter("advance_m", "8")
    assert green(user).count() == 0
    store("advance", say("do_not_advance"))
    drill("108", "0.62")
    store("prediction", "K1")
    expect(page.locator(".state.danger")).to_be_visible()
    user.looks("danger")
    enter("hole_depth_m", "12")
    store("measure", say("do_not_advance"))
    drill("108", "0.3")
    store("check", say("may_advance", metres="7 m"))
    assert mine.face("1121回风巷")["allowed_to_m"] == 115

    user.tabs_to(page.locator("#stage-advance"), "ArrowRight")
    user.tabs_to(page.locator("#entry-precursor"), "Space")
    enter("remark", "<i>喷孔</i>")
    store("sign", say("do_not_advance"))
    user.sees(say("shift_regional"), "<i>喷孔</i>", say("shift_pending"))
    user.tabs_to(page.get_by_role("link", name=say("shift_other_face")), "Enter")
    user.sees("1121回风巷", within=".tile.danger")
    user.looks("faces")
    assert [row["cycle"] for row in mine.entries("face")] == ["1"] * 4 + ["2"] * 8


@in_both_languages
def test_a_regional_danger_ends_by_a_residual_or_an_engineers_word(visit, mine, language, screen):
    for face in ("1121", "1122"):
        mine.send("face", [*cleared(face), {"face": face, "date": day(3), "precursor": "yes"}])
    days = count(4)

    def enter(user, question=None, **typed):
        """On the next day. The question, if there is one, is left open."""
        if not user.page.is_visible("#entry-date"):
            user.page.click("summary")
        for name, text in {"date": f"{day(next(days))}T08:00", **typed}.items():
            user.page.fill(f"#entry-{name}", text)
        user.page.click("#store")
        if question:
            user.sees(question, within="#trouble")

    def stored(user, stage, face, verdict, step):
        user.sees(user.say(f"stage_{stage}"), within=".receipt")
        assert (mine.face(face)["verdict"], mine.face(face)["next_step"]) == (verdict, step)

    engineer = visit("engineer", language, screen)
    page, say = engineer.page, engineer.say
    engineer.open("shift?face=1121")
    engineer.sees(say("shift_regional_yours"))
    page.check("#stage-regional_check")
    enter(engineer, residual_pressure_mpa="0.9")
    stored(engineer, "regional_check", "1121", DANGER, "regional_measure")
    expect(page.locator("#stage-regional_measure")).to_be_checked()
    enter(engineer, say("shift_measure_word"))
    page.click("#insist")
    stored(engineer, "regional_measure", "1121", DANGER, "regional_measure")

    expect(page.locator("#stage-regional_check")).to_be_checked()
    page.check("#entry-structural_zone")  # a lesser danger, which must not slip the check through
    enter(engineer, say("shift_check_word"))
    page.uncheck("#entry-structural_zone")
    enter(engineer, say("shift_too_small", text="0.9"), residual_content_m3_t="0.9")
    enter(engineer, say("shift_residual_in_doubt"), residual_content_m3_t="7")
    engineer.looks("regional")
    assert mine.face()["next_step"] == "regional_measure"
    page.check("#entry-undisturbed")
    enter(engineer)
    stored(engineer, "regional_check", "1121", HELD, "predict")

    def unmeasured_check(user, question):
        user.open("shift?face=1122")
        user.sees("1122", within=".face-title")
        user.sees(say("do_not_advance"))
        user.page.check("#stage-regional_check")
        enter(user, say(question))
        user.page.click("#insist")

    unmeasured_check(technician := visit("technician", language, screen), "shift_check_unmeasured")
    stored(technician, "regional_check", "1122", DANGER, "regional_measure")
    technician.sees(say("shift_pending"))
    [pending] = mine.board()["pending"]
    mine.amend(pending["id"], "void", reason="Not measured")
    unmeasured_check(engineer, "shift_check_word")
    stored(engineer, "regional_check", "1122", HELD, "predict")


def test_a_draft_outlasts_a_reload_is_never_green_and_keeps_to_its_face(technician, mine):
    user, page = technician, technician.page
    page.check("#stage-prediction")
    fill_grid(user, k1=0.31)
    expect(page.locator("#stage-advance")).to_be_disabled()
    expect(page.locator("#index-k1")).to_be_disabled()
    page.context.set_offline(True)
    page.click("#store")
    user.sees("Not stored", "kept on this device", within="#trouble")
    page.context.set_offline(False)
    page.reload()
    user.sees("Entry not stored")
    assert green(user).count() == 0

    page.click("text=Another face")
    user.sees("Seam A", within="#drafts")
    user.sees("Seam A", "Entry not stored", within=".tile.plain")
    page.click(".tile.safe")
    user.sees("Seam B", within=".face-title")
    expect(page.locator("#stage-advance")).to_be_checked()  # once the face's state has come
    page.check("#stage-prediction")
    expect(page.locator("#hole-1-5-k1")).to_have_value("")
    page.go_back()
    page.click("#drafts a")
    expect(page.locator("#hole-1-5-k1")).to_have_value("0.31")
    page.click("#store")
    user.sees("Stored", "Allowed to 118 m")
    assert [(row["seam"], row["cycle"]) for row in new_entries(mine)] == [("A", "3")] * 3


@pytest.mark.parametrize("by_another", [False, True])
def test_an_advance_whose_reply_is_lost_is_stored_once(technician, mine, by_another):
    user, page = technician, technician.page

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route(STORING, lose_the_reply)
    page.fill("#entry-advance_m", "3")
    page.click("#store")
    user.sees("has not confirmed this entry", within="#trouble")
    expect(page.locator("#entry-advance_m")).to_be_disabled()
    assert green(user).count() == 0
    page.unroute(STORING)
    if by_another:
        key = mine.add_key("relief", "technician")
        page.evaluate("(key) => sessionStorage.setItem('key', JSON.stringify(key))", key)
    page.reload()
    user.sees("Stored", "May advance 5 m")
    page.fill("#entry-advance_m", "3")  # the same again, and meant
    page.click("#store")
    user.sees("May advance 2 m")
    assert len(new_entries(mine)) == 2


def test_a_typo_is_named_at_its_box_and_stores_nothing(technician, mine):
    user, page = technician, technician.page
    page.check("#stage-prediction")
    page.click("#store")
    user.sees("Type the holes' readings", within="#trouble")
    fill_grid(user)
    page.click("summary")
    for box, typo, message in [
        ("hole-1-5-k1", "o.2", "Hole 1, line 5, Desorption index K1"),
        ("hole-2-5-cuttings_kg_m", "3..1", "“3..1” is not a valid value"),
        ("hole-2-4-k1", ".", "“.” is not a number"),
        ("hole-2-4-k1", "0.", "Is a digit missing?"),
        ("hole-3-5-hole_depth_m", "", "must be filled in"),
        ("hole-3-angle", "250", "“250” is not a valid value"),
        ("entry-chainage_m", "", "must be filled in"),
        ("entry-chainage_m", "11", "chainage"),
        ("entry-date", "2999-01-01T08:00", "in the future"),
        ("entry-date", "2024-01-01T08:00", "earlier than the face's last entry"),
    ]:
        right = page.input_value(f"#{box}")
        page.fill(f"#{box}", typo)
        page.click("#store")
        user.sees("Not stored yet", message, within="#trouble")
        expect(page.locator("[aria-invalid=true]").first).to_have_id(box)
        assert green(user).count() == 0
        if typo == "o.2":
            user.looks("typo")
        page.fill(f"#{box}", right)
    assert new_entries(mine) == []
    page.click("#store")
    user.sees("Stored", "May advance 8 m")


def test_a_test_with_too_few_holes_may_be_stored_and_clears_once_it_is_made_again(technician, mine):
    user, page = technician, technician.page
    page.check("#stage-prediction")
    fill_grid(user, k1="", cuttings_kg_m="")
    page.click("#store")
    user.sees("holes", within="#trouble")
    page.click("#insist")
    user.sees("Stored", "Make a prediction")
    fill_grid(user)
    page.click("#store")
    user.sees("Stored", "May advance 8 m")
    assert {row["cycle"] for row in new_entries(mine)} == {"3"}


@pytest.mark.parametrize("seen", ["a reading", "a precursor"])
def test_danger_is_stored_at_once_whatever_else_is_wrong(technician, mine, seen):
    user, page = technician, technician.page
    page.check("#stage-prediction")
    if seen == "a reading":
        fill_grid(user, k1=0.7, cuttings_kg_m="3..1")
    else:
        page.check("#entry-precursor")
    page.click("#store")
    user.sees("Stored", "▲ Danger", "Do not advance")
    assert [face["verdict"] for face in mine.board()["faces"]] == [DANGER, CLEAR]


def test_two_tabs_share_a_draft_and_clearing_asks_first(technician, mine):
    user, page = technician, technician.page
    page.evaluate("localStorage.setItem('key', sessionStorage.getItem('key'))")
    other = page.context.new_page()
    other.goto(page.url)
    page.fill("#entry-advance_m", "3")
    expect(other.locator("#entry-advance_m")).to_have_value("3")
    other.click("#store")
    user.sees("May advance 5 m")
    expect(page.locator("#entry-advance_m")).to_have_value("")
    page.fill("#entry-advance_m", "4")
    user.press("Clear")
    user.press("Throw it away")
    user.sees("May advance 5 m")
    assert len(new_entries(mine)) == 1
