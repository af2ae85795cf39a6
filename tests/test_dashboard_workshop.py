"""Whole jobs in real Chromium: a diagnosis and its repair, the cart, and the performance test."""

import pytest
from rig import PATIENCE_S, SOON, codes

pytestmark = pytest.mark.acnet(speed=1)
# A busy machine fast-forwards at a few times real time.
SKIPPING_S = 10 * PATIENCE_S
BATTERY_V = r"^1[2-4]\.\d+V"


def do_job(page, group, part):
    page.click(f'.counter [value="{group}"]')
    page.click(f'.parts [value="{part}"]')
    page.click('[name="skip-job"]:enabled')
    page.expect(".job-line", "No job in hand", SKIPPING_S)


def probe(page, point, reading):
    page.click(f'[data-point="{point}"]')
    page.expect(f'[data-point="{point}"][data-lead~="red"]')
    page.expect(".meter output", reading)


def test_a_student_traces_a_short_and_a_new_fuse_only_lasts_once_it_is_mended(rig, page):
    rig.env["ACNET_STUDENT"] = "true"
    rig.up("--vehicle", "qx56-2010")
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    network.inject("ipdm", "clutch-wire-shorted")
    page.open(rig)
    page.expect("#senses", "plate stands still")
    page.expect_no('[name="new-car"]')
    page.click('#wiring [value="volts"]')
    probe(page, "ac-fuse-1", BATTERY_V)
    probe(page, "ac-fuse-2", r"^0\.0")

    do_job(page, "Fuses, relays and switches", "ac-fuse")
    probe(page, "ac-fuse-2", r"^0\.0")

    page.click('#driving [value="off"]')
    for connector in ("ipdm", "compressor"):
        page.click(f'[data-connector="{connector}"] .box')
        page.expect(f'[data-connector="{connector}"]', "unplugged")
    page.click('#wiring [value="ohms"]')
    probe(page, "compressor-1-part", r"^3\.\d+Ω")
    probe(page, "ipdm-11", r"^0\.\d+Ω")
    do_job(page, "Wiring", "clutch-wire")
    page.expect(".meter output", "^OL$")

    for connector in ("ipdm", "compressor"):
        page.click(f'.loose [value="{connector}"]')
        page.expect_no(f'.loose [value="{connector}"]')
    do_job(page, "Fuses, relays and switches", "ac-fuse")
    page.click('#driving [value="run"]')
    page.expect("#senses", "plate turns with the pulley")
    page.click('#wiring [value="amps"]')
    probe(page, "compressor-1", r"^3\.\d+A")
    assert network.faults() == []


def test_the_cart_warns_before_a_charged_circuit_is_opened_and_a_new_car_is_sound(network, page):
    network.inject("plant", "refrigerant-leak", place="condenser", severity=0.1)
    network.inject("ecm", "bus-off")
    page.open(network)
    page.click('#leaks [value="evaporator"]')
    page.expect("#leaks .status", "Quiet")
    page.click('#leaks [value="condenser"]')
    page.expect("#leaks .status", "Alarm")

    page.click('.counter [value="Refrigerant circuit"]')
    page.click('.parts [value="condenser"]')
    page.expect("dialog", "lets its refrigerant out")
    assert network["workshop.job"] == "none"
    page.click('[name="recover-first"]')
    page.expect(".job-line", "Recovering.*then 1 more")
    page.expect(".recovered", r"[1-9]\d* g")
    page.expect('.ecu[data-node="ipdm"]', "U1000")

    page.click('[name="new-car"]')
    page.expect('[name="new-car"]', r"\?")
    page.click('[name="new-car"]')
    page.expect(".job-line", "No job in hand")
    page.expect("#verdict", r"compressor is on\.")
    page.expect_no("#faults .active li, .ecu .chip")
    network.run(3)
    assert codes(network) == {}

    page.click('[name="heat-soak"]')
    page.expect('#driving [value="off"][aria-pressed="true"]')
    page.expect('[data-value="plant.cabin_c"]', r"5\d\.\d°C")


def test_the_performance_test_passes_a_sound_car_and_fails_a_worn_compressor(network, page):
    network.set({"env.ambient_c": 30, "env.humidity_pct": 20})
    page.open(network)
    page.expect("#test-state", "not met:.*shade.*humidity")
    page.expect("#performance .whose", "GT-R")
    page.click('[name="performance-test"]')
    page.expect("#test-state", "Settling")
    page.expect('.band-plot[data-value="plant.high_side_mpa"]', r"Should be 1\.30 to 1\.59 MPa")
    assert page.texts(".band-plot .status") == [""] * 3

    page.click('[name="skip-test"]')
    page.expect("#test-state", "Ready", SKIPPING_S)
    page.expect("#clock", "at ×1")
    assert page.texts(".band-plot .status") == ["in band"] * 3
    network.inject("plant", "compressor-worn")
    page.expect('.band-plot[data-value="plant.low_side_mpa"] .status', "high")
