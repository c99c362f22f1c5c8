import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.support import QUIET

# The page's timers, kept for the test to set off.
TIMERS = "window.timers = []; window.setTimeout = (callback) => timers.push(callback)"


def answer_from(user, client):
    """Serves the page's calls from another store, in this process."""

    def relay(route):
        sent = route.request
        path, language = sent.url.removeprefix(user.address), sent.headers["accept-language"]
        headers = {"Accept-Language": language}
        reply = client.request(sent.method, f"/{path}", content=sent.post_data, headers=headers)
        route.fulfill(status=reply.status_code, body=reply.content)

    user.page.route(re.compile(r"/setup\?|/predict/"), relay)


def test_a_wrong_key_is_named_and_escape_leaves_the_page_alive(user):
    user.open("location", with_key=False)
    key = user.page.locator("#key")
    expect(key).to_be_focused()
    expect(user.page.locator("#key-error")).to_be_empty()
    key.fill("wrong")
    key.press("Enter")
    user.sees("That key was not accepted.", within="#key-error")
    key.press("Escape")
    key.fill(user.key)
    key.press("Enter")
    expect(user.page.locator("#assess")).to_be_visible()


def test_a_key_in_the_link_is_used_and_leaves_the_address(user):
    user.page.goto(f"{user.address}#key={quote(user.key)}")
    expect(user.page.locator("#assess")).to_be_visible()
    assert "key" not in user.page.url


def test_an_error_ends_with_its_cause_and_leaves_the_demo_notice(user, connect):
    answer_from(user, connect(models=None))
    user.open("location", "outburst/default")
    user.page.route("**/typed*", lambda route: route.abort(), times=1)
    user.assess(gas_pressure_mpa=0.3, gas_content_m3_t=4)
    user.sees("✕ No answer", "could not be reached")
    user.sees("This is a demo model", within="#notices")
    user.press("Try again")
    user.sees("? Undetermined", "Demo model, version demo.")
    expect(user.page.locator("main")).not_to_contain_text("could not be reached")


def test_a_hung_service_is_given_up_on(user):
    user.page.add_init_script(TIMERS)
    user.open("location", "outburst/default")
    hung = []
    user.page.route(re.compile(r"/setup\?"), lambda route: hung.append(route))
    user.assess(**QUIET)
    user.sees("Working…")
    user.page.evaluate("timers.pop()()")
    user.sees("✕ No answer", "no answer in 15 seconds")
    user.press("Try again")
    user.press("Cancel")
    user.sees("This was cancelled.")
    for route in hung:
        route.abort()


def test_an_empty_store_still_answers_by_the_rules(user, connect, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    answer_from(user, connect(models=empty))
    user.open("location")
    user.assess(gas_pressure_mpa="740 kPa")
    user.sees("▲ Danger", "Gas pressure: 0.74 MPa", "No model: the rules alone")
    user.page.click("#to-map")
    user.sees("This needs a model", within="#view")
    user.page.click("#to-section")
    user.sees("Add ledgers of measuring points", within="#view")


def test_a_failed_background_check_is_shown_until_one_succeeds(visit):
    user = visit(None)
    user.open("location")
    expect(user.page.locator("#assess")).to_be_visible()
    user.page.route(re.compile(r"/setup\?"), lambda route: route.abort(), times=1)
    user.page.evaluate("dispatchEvent(new Event('focus'))")
    user.sees("may be out of date", "could not be reached", within="#notices")
    user.press("Try again")
    expect(user.page.locator("#notices")).not_to_contain_text("out of date")


def test_a_key_is_named_changed_kept_on_the_device_and_forgotten(visit, mine):
    user = visit("reader")
    user.open("ledger")
    user.sees("reader (reader)", within="#holder")
    user.page.click("#holder")
    user.page.check("#key-keep")
    user.page.fill("#key", mine.add_key("<b>张</b>", "engineer"))
    user.page.keyboard.press("Enter")
    user.sees("<b>张</b> (engineer)", within="#holder")
    other_tab = user.page.context.new_page()
    other_tab.goto(user.address)
    expect(other_tab.locator("#holder")).to_contain_text("张")
    user.page.click("#holder")
    user.press("Forget the key")
    expect(user.page.locator("#holder")).to_have_text("Key")
    assert (
        user.page.evaluate("localStorage.getItem('key') ?? sessionStorage.getItem('key')") is None
    )
