"""The dashboard in real Chromium, worked with the mouse and the keyboard."""

import re

import pytest
from acnet.live import NODES
from rig import SOON

pytestmark = pytest.mark.acnet(speed=1)
ECM_LINK = '.link[data-label="Compressor request"]'


def test_high_pressure_breaks_the_chain_and_a_killed_ecu_turns_dead(network, rig, page):
    network.expect("acamp.ac_on == true", within=SOON)
    network["panel.ac"] = False
    page.open(network)
    page.expect("#verdict", r"compressor is off\..*switched off")

    page.click('[name="panel.ac"][aria-pressed="false"]')
    page.expect('[name="panel.ac"][aria-pressed="true"]')
    page.expect("#verdict", r"compressor is on\.")
    page.expect_no('.link:not([data-state="ok"])')

    page.click('[data-fault="high-pressure"] .toggle')
    page.expect(f'{ECM_LINK}[data-state="blocked"]', r"high.pressure.*3\.30 MPa")
    page.expect("#verdict", r"compressor is off\..*high.pressure")
    page.expect(".lane.faults", "ECM: Pressure sensor reads high")
    page.expect('tr[data-id="1F9"]', "CompressorRequest 0")
    assert network["ipdm.ac_relay"] is False

    page.click("#clear-all")
    page.expect_no('.link:not([data-state="ok"])')
    page.expect("#verdict", r"compressor is on\.")

    page.expect(".legend li", r"ECM reads\d")
    rig.kill("ecm")
    page.expect('.ecu[data-node="ecm"]', "Dead")
    page.expect(f'{ECM_LINK}[data-state="blocked"]', "not running")
    page.expect('.ecu[data-node="ipdm"]', "Running.*U1000")
    page.expect('tr[data-id="1F9"]', r"silent \d+ s$")
    page.expect(".legend li", "ECM reads—")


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
    network = rig.connect()
    network.inject("acamp", "ambient-sensor-open")
    page.open(rig)
    press = page.press

    page.choose_circuit("ambient-sensor")
    press('#wiring [value="volts"]')
    press('[data-point="acamp-9"]')
    page.expect(".meter output", r"^(4\.9|5\.0)\d*V")
    press('[data-connector="ambient-sensor"]')
    page.expect('[data-connector="ambient-sensor"]', "unplugged")
    press('#wiring [value="ohms"]')
    press('[data-point="ambient-sensor-1-part"]')
    press('.leads [value="black"]')
    press('[data-point="ambient-sensor-2-part"]')
    page.expect('.leads [value="black"]', "Ambient sensor, terminal 2, part's side")
    page.expect(".meter output", "^OL$")
    press('#scan [value="acamp"]')
    page.expect("#scan .code summary", "B257C.*current")
    page.expect(".display", "Codes 41")
    assert page.texts("#network, #faults, .lane.faults") == []

    press('#scan [value="ipdm"]')
    press('#scan [value="tests"]')
    page.type('.job[data-name="ipdm.cooling_fan_pct"] input', "13")
    page.expect("#scan .job", "Cooling fan duty.*Held at 13.0 %")
    network.expect("pin.FanDrive == 13", within=SOON)
    press("#scan .job small button")
    network.expect("pin.FanDrive != 13", within=SOON)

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
    page.expect("#faults .active", "Car: Low charge low-charge severity=0.25")
    page.expect_no("#refusal")


def test_chosen_units_are_remembered_and_apply_to_what_is_read_and_typed(network, page):
    network.force({"plant.high_side_mpa": 1.5, "plant.low_side_mpa": -0.05})
    page.open(network)
    page.choose_units("psi", "°F", "mph", "oz")
    page.open(network)
    # 1 MPa is 145.04 psi or 295.3 inHg; by CoolProp, R-134a boils at 57.9 °C under 1.5 MPa, gauge.
    page.expect(".gauge.high", "218psi.*boils at 136 °F")
    page.expect(".gauge.low", r"14\.8inHg vacuum")
    page.expect("#charts .legend", "Pressurepsi.*High side218")
    page.expect('[data-pin="pin.ShowTemp"]', "^77$")
    page.expect('[data-value="superheat"]', "°F$")
    page.expect(".charge-label", r"\d\.\d oz")

    page.type('[name="env.ambient_c"]', "104")
    network.expect("env.ambient_c == 40", within=SOON)
    page.type('[name="driver.speed_kph"]', "50")
    network.expect("driver.speed_kph >= 80.42 and driver.speed_kph <= 80.52", within=SOON)
    page.click('[name="panel.temp_c"][value="down"]')
    page.expect('[data-pin="pin.ShowTemp"]', "^76$")

    network.release()
    network.force({"plant.high_side_mpa": 1.5, "plant.evaporator_c": 15})
    page.click('[data-fault="high-pressure"] .unfold')
    page.type('[data-fault="high-pressure"] [name="mpa"]', "500")
    page.expect("#verdict", "reads 500 psi")
    page.click('#scan [value="ecm"]')
    page.click('#scan [value="data"]')
    page.expect("#scan .readings", r"Refrigerant pressure(499\.9|500\.\d) psi.*Vehicle speed50\.0 mph")

    # An error of 18 °F is one of 10 K.
    page.click('#faults [value="acamp"]')
    page.click('[data-fault="ambient-sensor-offset"] .unfold')
    page.type('[data-fault="ambient-sensor-offset"] [name="celsius"]', "18")
    page.expect("#faults .active", "celsius=10")
    page.choose_units("bar")
    page.expect(".gauge.high", r"15\.0bar")
    page.expect("#scan .readings", r"34\.\d+ bar")


@pytest.mark.acnet(vehicle="xtrail-2003")
def test_the_xtrails_self_diagnosis_takes_each_press_as_one_step(network, page):
    page.open(network)
    page.click('#driving [value="off"]')
    page.expect('.display[data-lit="false"]')
    page.click('[name="panel.held"]')
    page.click('#driving [value="on"]')
    page.expect(".display .test", "Step 1")
    page.click('[name="panel.held"]')
    for _ in range(2):
        page.click('[name="panel.temp_c"][value="up"]')
    page.expect(".display .test", "Step 3")
    network.run(1.5)
    page.click('[name="panel.temp_c"][value="up"]')
    page.expect(".display .test", "Step 4")
    page.click('[name="panel.temp_c"][value="down"]')
    page.expect(".display .test", "Step 3")


# A wire that the router found no way for is one stroke, where the others go a cell at a time.
WIRES_WITH_NO_WAY = """
const [chooser, found] = [document.querySelector("[name=circuit]"), []];
for (const { value } of chooser.options) {
  chooser.value = value;
  chooser.dispatchEvent(new Event("change"));
  const wires = [...document.querySelectorAll(`[data-circuit="${value}"] [data-wire]`)];
  if (wires.length === 0) found.push(value);
  const isOneStroke = (it) => it.getAttribute("d").split("L").length < 3;
  found.push(...wires.filter(isOneStroke).map((it) => it.dataset.wire));
}
return found;
"""


@pytest.mark.parametrize("vehicle", ["qx56-2010", "xtrail-t32", "xtrail-2003-diesel", "altima-2014"])
def test_it_fits_a_phone_a_tablet_and_a_finger_and_every_wire_is_drawn(rig, page, vehicle):
    rig.up("--vehicle", vehicle)
    for width in (360, 768, 1366):
        page.be_touch_screen(width)
        page.open(rig)
        # On an emulated screen the driver now and then scrolls after it has aimed a click.
        page.press('#scan [value="acamp"]')
        page.press('#scan [value="tests"]')
        page.expect("#scan", "Blower duty")
        page.expect("#bus tbody tr")
        assert page.misfits(width) + page.browser.execute_script(WIRES_WITH_NO_WAY) == [], width
