"""Someone at the review page, who has a keyboard, a mouse and a finger."""

import time

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

NAMED = {
    "←": Keys.LEFT,
    "→": Keys.RIGHT,
    "↑": Keys.UP,
    "↓": Keys.DOWN,
    "Esc": Keys.ESCAPE,
    "Enter": Keys.ENTER,
}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Reviewer:
    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads
        self.run = browser.execute_script

    def open(self, page):
        """Open an address, or an audit folder's report.html."""
        self.check()
        self.browser.get(page if isinstance(page, str) else (page / "report.html").as_uri())

    def check(self):
        assert self.run("return document.body?.dataset.error") is None

    def as_another(self):
        """Go on as if in someone else's browser."""
        self.run("localStorage.clear(); sessionStorage.clear()")
        self.browser.refresh()

    def press(self, keys):
        chain = ActionChains(self.browser, duration=0)
        for key in keys.split():
            if key.startswith("⇧"):
                chain.key_down(Keys.SHIFT).send_keys(NAMED.get(key[1:], key[1:])).key_up(Keys.SHIFT)
            else:
                chain.send_keys(NAMED.get(key, key))
        chain.perform()

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def find(self, selector, text=""):
        """Return the first element whose text starts so, in the middle of the window."""
        script = """const found = [...document.querySelectorAll(arguments[0])]
                .find((e) => e.textContent.startsWith(arguments[1]));
            found?.scrollIntoView({block: "center"}); return found"""
        found = self.run(script, selector, text)
        assert found, f"no {selector} with {text!r}"
        return found

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def drag(self, selector, first, last):
        start, end = self.find(selector, first), self.find(selector, last)
        chain = ActionChains(self.browser, duration=0).move_to_element_with_offset(
            start, 1 - start.size["width"] // 2, 0
        )
        chain.click_and_hold().move_to_element(end).release().perform()

    def tap(self, target, times, kind="touch"):
        """Tap where the element is now, several times with no pause."""
        box = self.run("return arguments[0].getBoundingClientRect().toJSON()", target)
        actions = ActionBuilder(self.browser, mouse=PointerInput(kind, kind), duration=0)
        for _ in range(times):
            actions.pointer_action.move_to_location(
                int(box["x"]) + 10, int(box["y"]) + 10
            ).pointer_down().pointer_up()
            actions.pointer_action.pause(0.1)
        actions.perform()

    def sees(self, selector):
        """Whether the element is in the window, and nothing covers it."""
        script = """const e = document.querySelector(arguments[0]), box = e.getClientRects()[0];
            return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + Math.min(box.height / 2, 10)))"""
        return self.run(script, selector)

    def counts(self):
        """Return how many issues are corrected, kept and undecided."""
        return tuple(int(part.split()[0].replace(",", "")) for part in self.text("#counts").split("·"))

    def export(self, target):
        """Export, and move the file that the page's command names to `target`."""
        self.click("#export")
        name = self.text("#result code").split()[3]
        eventually(
            lambda: (self.downloads / name).exists() and (self.downloads / name).read_bytes().endswith(b"}\n")
        )
        return (self.downloads / name).replace(target)

    def load(self, *paths):
        self.browser.find_element("id", "import-files").send_keys("\n".join(map(str, paths)))
        eventually(lambda: paths[-1].name in self.text("#result"))

    def saved(self):
        eventually(lambda: self.text("#saved") == "All saved")
