"""The dashboard in real Chromium, worked with the mouse and the keyboard."""

import re

import pytest
from rig import NODES, wait_for
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ECM_LINK = '.link[data-label="Compressor request"]'


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, rig):
        self.browser.get(f"http://localhost:{rig.port('dashboard')}/")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].filter((it) => it.checkVisibility())"
        return self.browser.execute_script(f"{script}.map((it) => it.textContent)", selector)

    def expect(self, selector, pattern=""):
        """Waits until something visible matches the selector, with the pattern in its text."""
        wait_for(
            lambda: any(re.search(pattern, text) for text in self.texts(selector)),
            lambda: f"`{pattern}` in {selector}, which has {self.texts(selector)}",
        )

    def expect_no(self, selector):
        wait_for(lambda: not self.texts(selector), lambda: f"no {selector}, which has {self.texts(selector)}")

    def find(self, selector):
        self.expect(selector)
        element = self.browser.find_element(By.CSS_SELECTOR, selector)
        self.browser.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
        return element

    def click(self, selector):
        self.find(selector).click()

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)


@pytest.fixture
def page(browser, rig):
    """A test fails on any script error or breach of the content security policy."""
    yield Page(browser)
    browser.get("about:blank")
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_high_pressure_breaks_the_chain_and_a_killed_ecu_turns_dead(rig, page):
    rig.up()
    rig.expect("acamp.ac_on", True)
    rig.acnet("set", "panel.ac=false")
    page.open(rig)
    page.expect("#verdict", r"compressor is off\..*switched off")

    page.click('[name="panel.ac"][aria-pressed="false"]')
    page.expect('[name="panel.ac"][aria-pressed="true"]')
    page.expect("#verdict", r"compressor is on\.")
    page.expect_no('.link:not([data-state="ok"])')

    page.click('[data-fault="high-pressure"] .toggle')
    page.expect(f'{ECM_LINK}[data-state="blocked"]', r"high.pressure.*3\.30 MPa")
    page.expect("#verdict", r"compressor is off\..*high.pressure")
    page.expect(".lane.faults", "ecm high-pressure")
    page.expect('tr[data-id="1F9"]', "CompressorRequest 0")
    assert rig.get("ipdm.ac_relay") is False

    page.click("#clear-all")
    page.expect_no('.link:not([data-state="ok"])')
    page.expect("#verdict", r"compressor is on\.")

    page.expect('[name="pin.MalfunctionLamp"]', "off")
    rig.kill("ecm")
    page.expect('.ecu[data-node="ecm"]', "Dead")
    page.expect(f'{ECM_LINK}[data-state="blocked"]', "not running")
    page.expect('.ecu[data-node="ipdm"]', "Running.*U1000")
    page.expect('tr[data-id="1F9"]', r"silent \d+ s$")
    page.expect('[name="pin.MalfunctionLamp"]', "—")


def test_the_page_outlives_its_server_and_its_car(rig, page):
    dashboard = rig.start("dashboard")
    dashboard.wait_for_output("\nready")
    page.open(rig)
    page.expect("#outage", "no car")
    first = rig.start_each()
    page.expect(".gauge.high .reading", r"\d")

    dashboard.kill()
    page.expect("#connection", "Offline")
    assert page.texts(".gauge .reading") == ["—", "—"]
    assert page.texts(".ecu .status") == ["Unknown"] * 5
    rig.start("dashboard")
    page.expect("#connection", "Live")

    for node in NODES:
        first[node].kill()
        first[node].wait()
    page.expect("#connection", "No car")
    rig.env["ACNET_VEHICLE"] = "rogue-2015"
    rig.start_each(NODES)
    page.expect("#vehicle", "Rogue")
    page.expect('[name="panel.max_ac"]')
    page.expect_no('[name="panel.auto"]')


def test_a_student_follows_the_symptoms_by_keyboard(rig, page):
    rig.env["ACNET_STUDENT"] = "true"
    rig.up("--vehicle", "qx56-2010")
    rig.acnet("fault", "inject", "acamp", "ambient-sensor-open")
    page.open(rig)

    def press(selector):
        page.find(selector).send_keys(Keys.ENTER)

    press('#multimeter [value="acamp"]')
    page.expect(".meter", r"AmbientSensor.*(4\.9|5\.0)\d*V")
    press('#scan [value="acamp"]')
    page.expect("#scan .code summary", "B257C.*current")
    page.expect(".display", "Codes 41")
    assert page.texts("#network, #faults, .lane.faults") == []

    press('#scan [value="ipdm"]')
    press('#scan [value="tests"]')
    page.type('.job[data-name="ipdm.cooling_fan_pct"] input', "13")
    page.expect("#scan .job", "Held at 13 %")
    rig.expect("pin.FanDrive", 13)
    press("#scan .job small button")
    rig.expect("pin.FanDrive", lambda duty: duty != 13)

    press('#driving [value="off"]')
    page.expect('.display[data-lit="false"]')
    press('[name="panel.held"]')
    press('#driving [value="acc"]')
    page.expect(".display .test", "Switch test")
    page.expect_no('.key[aria-pressed="false"]')


def test_text_from_a_file_and_from_a_field_stays_text(rig, page):
    markup = "<b id=planted>x</b>"
    vehicle = rig.folder / "mine.toml"
    printed = rig.acnet("vehicles", "reference").stdout
    vehicle.write_text(re.sub(r"(?m)^name = .*", f'name = "{markup}"', printed))
    rig.up("--vehicle", vehicle)
    page.open(rig)
    page.expect("#vehicle", markup)

    page.click('#faults [value="plant"]')
    page.click('[data-fault="low-charge"] .unfold')
    page.type('[data-fault="low-charge"] [name="severity"]', markup)
    page.expect("#refusal", f"severity.*{markup}")
    assert page.texts("#planted, #faults .active li") == []

    page.type('[data-fault="low-charge"] [name="severity"]', "0.25")
    page.expect("#faults .active", "low-charge severity=0.25")
    page.expect_no("#refusal")
