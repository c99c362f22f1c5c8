"""An engineer who uses no mouse."""

from playwright.sync_api import expect

from tests.support import ROOT

EXAMPLES = ROOT / "docs/examples"
MOST_TABS = 60
COMES_BEFORE_THE_FOCUS = "(element) => document.activeElement.compareDocumentPosition(element) & 2"


class Engineer:
    def __init__(self, user):
        self.user, self.page, self.say = user, user.page, user.say
        self.dialog = self.page.locator("dialog")

    def reach(self, control):
        control = self.page.locator(control) if isinstance(control, str) else control
        self.user.tabs_to(control)
        return control

    def use(self, control, key="Enter"):
        self.reach(control)
        self.page.keyboard.press(key)

    def press(self, text, within="body", **details):
        buttons = self.page.locator(within).locator("button:visible, a:visible")
        self.use(buttons.get_by_text(self.say(text, **details), exact=True).first)

    def tick(self, text, **details):
        self.use(self.page.get_by_label(self.say(text, **details)), "Space")

    def type(self, control, text):
        self.use(control, "ControlOrMeta+A")
        self.page.keyboard.insert_text(text)

    def pick(self, control, value):
        self.reach(control).select_option(value)

    def pick_radio(self, group, value):
        """Tab stops once in a group, and the arrows move within it."""
        expect(self.page.locator(f"[name={group}]").first).to_be_visible()
        is_after = self.page.locator(f"[name={group}]").first.evaluate(COMES_BEFORE_THE_FOCUS)
        for _ in range(MOST_TABS):
            if self.page.evaluate("document.activeElement.name") == group:
                break
            self.page.keyboard.press("Shift+Tab" if is_after else "Tab")
        self.page.keyboard.press("Space")
        ticked = self.page.locator(f"[name={group}]:checked")
        while ticked.get_attribute("value") != value:
            self.page.keyboard.press("ArrowDown")

    def go(self, view):
        self.use(f"#to-{view}")

    def choose(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.use("#file", "Space")
        chooser.value.set_files(path)

    def sees(self, text, within="main", **details):
        self.user.sees(self.say(text, **details), within=within)

    def confirm(self, *, eases=False):
        """The tick is asked for exactly when a place would look safer."""
        expect(self.page.locator(".confirm")).to_be_visible()
        expect(self.page.locator(".consent input")).to_have_count(int(eases))
        self.user.check_screen()
        if eases:
            self.tick("tick_eased")
        self.use(".confirm")
        expect(self.page.locator(".confirm")).to_have_count(0)

    def review(self, *, eases=False):
        self.press("review_it")
        self.confirm(eases=eases)

    def preview(self, kind, path):
        self.pick_radio("kind", kind)
        self.choose(path)
        expect(self.page.locator(".chip")).to_contain_text(path.name)
        self.sees("import_preview", kind=self.say(f"kind_{kind}"))
