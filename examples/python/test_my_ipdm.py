"""Tests of an ECU of your own: pytest examples/python"""

from typing import Any

import acnet
import pytest
from my_ipdm import Ipdm

COOLING = {"driver.ignition": "run", "panel.fan": 7, "panel.ac": True}


@pytest.fixture
def acnet_options() -> dict[str, Any]:
    return {"ecus": {"ipdm": Ipdm}, "ambient_c": 35}


def test_without_the_ecm_the_relay_opens_and_the_fan_runs(car: acnet.Car) -> None:
    car.set(COOLING)
    car.expect("plant.clutch == true", within="5s")
    car.inject("ecm", "bus-off")
    car.expect("pin.AcRelayCoil == false and pin.FanDrive == 100", within="5s", hold="10s")


def test_it_keeps_the_rules_that_it_attempts() -> None:
    acnet.check("ipdm", Ipdm, skip="UDS,DIA-5").assert_passed()
