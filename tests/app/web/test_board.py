"""The dispatcher: the board, a face's history, and the sample mine."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.record.support import checks, cleared, points, prediction, unit
from tests.app.web.conftest import in_both_languages

BOARD = re.compile(r"/board\?")
MARKUP = "2244<b>&seam=#"


def wait(user, seconds):
    user.page.clock.fast_forward(1000 * seconds)


def next_poll(user):
    wait(user, 5)


def faces_shown(user):
    return user.page.locator("#faces h3")


def green(user):
    return user.page.locator("#view .safe")


@pytest.fixture
def watching(visit, mine):
    """A dispatcher whose board has one face that clears and one in danger."""
    mine.send("face", [*cleared("1121"), *prediction(1, "2244", k1=0.6)])
    user = visit("reader")
    user.page.clock.install()
    user.open("")
    user.sees("May advance 8 m", within=".tile.safe")
    return user


@in_both_languages
def test_a_dispatchers_day(visit, mine, language, screen):
    user = visit("reader", language, screen)
    page, say = user.page, user.say
    page.clock.install()
    user.open("board", with_key=False)
    user.sees(say("role_needed", role=say("role_reader")), within="#view")
    user.types(user.key, "Enter")
    user.sees(say("board_empty"), within="#view")

    mine.send("places", [{"face": MARKUP}], params={"ignore": MARKUP})
    mine.send("face", [*cleared("1121"), *prediction(1, "3355"), *cleared(MARKUP)])
    next_poll(user)
    expect(faces_shown(user)).to_have_count(3)
    user.sees(say("may_advance", metres="8 m"), within="#faces")
    with page.expect_response(BOARD) as unchanged:
        next_poll(user)
    assert unchanged.value.status == 304

    mine.send("face", prediction(3, MARKUP, k1=0.6))
    mine.send("face", prediction(2, "3355", 备注="煤体发软"), 202)
    mine.send("points", points("E1", 0.3))
    mine.send("units", [unit()])
    mine.send("drainage", checks())
    next_poll(user)
    expect(faces_shown(user)).to_have_text([MARKUP, "3355", "1121"])
    for part, text in {"sections": "E1", "units": "U1", "waiting": "煤体发软"}.items():
        user.sees(text, within=f"#{part}")
    user.sees(say("board_no_models"), within="#in-service")
    user.looks("board")

    user.tabs_to(page.get_by_role("button", name=say("board_sheet")), "Enter")
    user.sees("3355", within=".document")
    user.types("", "Escape")
    user.tabs_to(page.locator("a.tile.danger"), "Enter")
    user.sees(MARKUP, within=".face-title")
    user.sees("▲ K1 0.6", within=".steps")
    expect(page.locator(".chainage circle")).to_have_count(6)
    expect(page.locator(".chainage circle.over")).to_have_count(1)
    user.tabs_to(page.get_by_role("link", name=say("history_back")), "Enter")

    expect(green(user)).not_to_have_count(0)
    page.context.set_offline(True)
    next_poll(user)
    user.sees(say("lost_title"), within="#lost")
    expect(green(user)).to_have_count(0)
    user.looks("board-lost")
    page.context.set_offline(False)
    expect(page.locator("#lost")).to_be_empty()
    expect(green(user)).not_to_have_count(0)


def test_however_the_service_is_lost_the_board_says_so_and_shows_no_green(watching):
    user, page, hung = watching, watching.page, []
    unreadable = {"error": {"code": "record_unreadable", "message": "The record cannot be read."}}

    def hide(hidden):
        page.evaluate(
            """(value) => {
              Object.defineProperty(document, "hidden", { value, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    def is_lost(why):
        user.sees("No contact with the service", why, within="#lost")
        assert green(user).count() == 0
        expect(page.locator("#view")).not_to_contain_text("May advance")
        user.sees("2244", within=".tile.danger")

    for answer, why in [
        (lambda route: route.fulfill(status=503, json=unreadable), "cannot be read"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway"), "could not be reached"),
        (lambda route: route.fulfill(body="<h1>Log in to this network"), "could not be reached"),
        (lambda route: hung.append(route), "no answer in 15 seconds"),
    ]:
        page.route(BOARD, answer)
        with page.expect_request(BOARD):
            next_poll(user)
        wait(user, 11 * ("no answer" in why))
        is_lost(why)
        page.unroute(BOARD)
        page.evaluate("dispatchEvent(new Event('online'))")
        user.sees("May advance 8 m", within=".tile.safe")

    hide(True)
    is_lost("was not on screen")
    hide(False)
    user.sees("May advance 8 m", within=".tile.safe")

    page.route(BOARD, lambda route: hung.append(route))
    wait(user, 7200)  # a lid that was closed
    is_lost("no answer")


def test_a_board_that_opens_on_a_failure_comes_up_by_itself_and_ends_with_its_key(watching, mine):
    user = watching
    user.page.route("**/record/user?*", lambda route: route.abort(), times=1)
    user.page.goto(user.address)
    user.sees("No answer", within="#view")
    next_poll(user)
    user.sees("May advance 8 m", within=".tile.safe")
    mine.remove_key("reader")
    next_poll(user)
    user.sees("That key was not accepted.", within="#key-error")
    assert green(user).count() == 0


def test_the_board_its_faces_and_the_shift_share_the_chosen_limits(visit, mine):
    (mine.store / "limits.toml").write_text("[strict]\nk1 = 0.2\n")
    mine.send("face", cleared())
    user = visit("technician")
    user.open("board")
    user.sees("May advance", within="#faces")
    user.page.select_option("#record-limits", "strict")
    user.page.click("a.tile.danger")
    user.sees("Limit: 0.2", within=".chainage")
    user.page.click("text=Make an entry here")
    user.sees("Take a local measure")


def test_a_long_history_comes_in_pages_and_its_form_is_of_the_days_chosen(visit, mine):
    mine.send("face", [row for cycle in range(1, 41) for row in prediction(cycle)])
    user = visit("reader")
    user.open("history?face=1121")
    user.sees("Steps 11 to 40 of 40", within="#view")
    user.press("Earlier")
    user.sees("Steps 1 to 10 of 40", within="#view")
    user.page.fill("[name=to]", "2025-03-04")
    user.press("Form to sign")
    user.sees("1121", "2025-03-02", "2025-03-04", within=".document")
    expect(user.page.locator(".document")).not_to_contain_text("2025-03-05")
    user.open("history?face=9")
    user.sees("There is no such face", within="#view")


@in_both_languages
def test_the_sample_needs_no_key_is_marked_and_enters_no_record(visit, mine, language, screen):
    user = visit(None, language, screen)
    page, say = user.page, user.say
    user.open("")
    expect(page.locator("#assess")).to_be_visible()  # home, while there is no board
    page.click("#for-board")
    page.click("#to-sample")
    expect(faces_shown(user)).to_have_text(["1123", "1125", "1127", "1121", "1322"])
    assert page.locator(".tile .synthetic").count() == page.locator(".tile").count()
    user.sees(say("sample_notice"), within="#view")
    user.looks("sample")
    page.click("a.tile:has-text('1125')")
    user.sees(say("sample_notice"), say("history_too_far"), within="#view")
    driven, too_far = (page.locator(f"rect.{x}").last.bounding_box() for x in ("driven", "too-far"))
    assert too_far["width"] / driven["width"] == pytest.approx(3 / 11, abs=0.01)
    user.looks("too-far")
    user.open("sample_history?face=1121")
    user.sees(say("history_measures"), within=".chainage")
    user.looks("history")
    assert not mine.settings.record.exists()


def test_the_sample_is_open_on_a_service_with_a_key_and_opens_nothing_else(connect, tmp_path):
    client = connect(api_key="key", peer="192.0.2.1")
    board = client.get("/sample/board").json()
    assert board["synthetic"] and board["models"] == board["pending"] == []
    assert client.get("/sample/board/face?face=1121").json()["synthetic"]
    assert client.get("/sample/board/face?face=9").status_code == 404
    assert {client.get(path).status_code for path in ("/board", "/record/user")} == {401}
    assert not (tmp_path / "record").exists()
