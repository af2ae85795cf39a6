"""The dashboard's page in a browser, as its tests work it."""

import re

from rig import PATIENCE_S, wait_for
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

# Each state can move the cards after the driver has aimed. A click beside its target must not reach the page.
CATCH_MISSES = """
const [target] = arguments;
window.aim = new AbortController();
const judge = (event) => {
  if (target.contains(event.target)) return aim.abort();
  event.preventDefault();
  event.stopPropagation();
};
addEventListener("click", judge, { capture: true, signal: aim.signal });
"""
TOO_SMALL = """
const controls = document.querySelectorAll("button, select, summary, a, .check, input:not([type=checkbox])");
const isSmall = ({ width, height }) => Math.min(width, height) < 43.9;
const shown = [...controls].filter((it) => it.checkVisibility());
return shown.filter((it) => isSmall(it.getBoundingClientRect())).map((it) => it.outerHTML);
"""
SCROLLING_SIDEWAYS = """
const boxes = [document.documentElement, ...document.querySelectorAll(".card, .scroller")];
return boxes.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.id || it.className);
"""


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, network):
        """It takes a rig as well."""
        self.browser.get(f"http://localhost:{network.port('dashboard')}/")
        self.expect("#connection", "Live|No car")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].filter((it) => it.checkVisibility())"
        return self.browser.execute_script(f"{script}.map((it) => it.textContent)", selector)

    def expect(self, selector, pattern="", timeout_s=PATIENCE_S):
        """Waits until something visible matches the selector, with the pattern in its text."""
        wait_for(
            lambda: any(re.search(pattern, text) for text in self.texts(selector)),
            lambda: f"`{pattern}` in {selector}, which has {self.texts(selector)}",
            timeout_s,
        )

    def expect_no(self, selector):
        wait_for(lambda: not self.texts(selector), lambda: f"no {selector}, which has {self.texts(selector)}")

    def find(self, selector):
        self.expect(selector)
        element = self.browser.find_element(By.CSS_SELECTOR, selector)
        self.browser.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
        return element

    def click(self, selector):
        element = self.find(selector)
        self.browser.execute_script(CATCH_MISSES, element)

        def hits():
            element.click()
            return self.browser.execute_script("return aim.signal.aborted")

        wait_for(hits, f"a click to land on {selector}")

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)

    def press(self, selector):
        self.find(selector).send_keys(Keys.ENTER)

    def choose_circuit(self, name):
        Select(self.find('[name="circuit"]')).select_by_value(name)
        self.expect(f'[data-circuit="{name}"]')

    def choose_units(self, *symbols):
        self.click('[popovertarget="units"]')
        for symbol in symbols:
            self.click(f'#units [value="{symbol}"]')
        self.click('[popovertarget="units"]')

    def be_touch_screen(self, width):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": True}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def misfits(self, width):
        """What is too small for a finger, or too wide for a screen of that width."""
        assert self.browser.execute_script("return innerWidth") == width
        return self.browser.execute_script(TOO_SMALL) + self.browser.execute_script(SCROLLING_SIDEWAYS)

    def new_window(self):
        """Goes to it. Unlike a tab behind another, it stays in sight."""
        self.browser.switch_to.new_window("window")
        return self.browser.current_window_handle

    def close(self):
        """Leaves the browser as it was found, and returns the page's script errors."""
        self.browser.execute_script("localStorage.clear()")
        for window in self.browser.window_handles[1:]:
            self.browser.switch_to.window(window)
            self.browser.close()
        self.browser.switch_to.window(self.browser.window_handles[0])
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
        return [entry for entry in self.browser.get_log("browser") if entry["source"] != "network"]
