"""`acnet.connect` and `acnet.Network`."""

import signal
import sys
import threading

import acnet
import can
import psutil
import pytest
from acnet.live import is_free
from rig import PATIENCE_S, is_gone, wait_for
from udsoncan.client import Client

pytestmark = pytest.mark.both_buses
GENEROUS = "60s"


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def test_both_kinds_of_car_have_the_same_methods():
    assert public(acnet.Car) == public(acnet.LiveCar) > {"set", "run", "copy", "inject", "expect", "time_s"}


@pytest.mark.parametrize("kind", ["car", "network"])
def test_one_story_holds_on_both(request, kind):
    car = request.getfixturevalue(kind)
    car.park(ambient_c=30)
    car.expect("plant.clutch == false and env.ambient_c == 30", within=GENEROUS)
    car.set({"driver.ignition": "run", "panel.fan": 7, "panel.ac": True})
    car.expect("plant.clutch == true", within=GENEROUS)
    car.force({"plant.high_side_mpa": 1.7})
    car.expect("ecm.pressure_mpa == 1.7 and age.PowerStatus < 1", within=GENEROUS)
    car.release()

    car.inject("ecm", "high-pressure", mpa=3.5)
    car.inject("acamp", "ambient-sensor-open")
    car.expect("ipdm.ac_relay == false and acamp.dtcs has B257C", within=GENEROUS, hold="500ms")
    assert car.get("ecm.cut_reason", "panel.fan") == {"ecm.cut_reason": "high-pressure", "panel.fan": 7}
    assert "high-pressure" in car.explain()
    assert car.clear("ecm") == [acnet.Fault("ecm", "high-pressure", {"mpa": "3.5"}, None)]
    assert [fault.name for fault in car.faults()] == ["ambient-sensor-open"]

    with Client(car.uds("acamp"), request_timeout=PATIENCE_S, config={"p2_timeout": PATIENCE_S}) as tester:
        assert [dtc.id for dtc in tester.get_dtc_by_status_mask(0xFF).service_data.dtcs] == [0xA57C00]
    with car.can_bus(can_filters=[{"can_id": 0x123, "can_mask": 0x7FF}]) as bus:
        car.send("123#AB")
        assert bus.recv(PATIENCE_S).data == b"\xab"

    trace, before_s = car.record("plant.cabin_c", "ecm.engine_rpm", every="200ms"), car.time_s
    car.run(2)
    assert car.time_s >= before_s + 2 - 1e-9
    assert len(trace) > 1 and min(trace["ecm.engine_rpm"]) > 500
    with pytest.raises(acnet.ExpectationFailed, match="it never held"):
        car.expect("plant.cabin_c < 0", within="300ms")
    with pytest.raises(acnet.NotFitted):
        car.set({"panel.rear_temp_c": 20})


def test_a_hold_sees_a_change_of_one_frame_from_another_client(network):
    def glitch():
        while not has_ended.wait(0.05):
            other.send("280#0000000027100000")

    has_ended = threading.Event()
    with acnet.connect(port_offset=network.port_offset, bus=network.env["ACNET_BUS"]) as other:
        with pytest.raises(acnet.Unsupported, match="virtual time"):
            other.copy()
        network.expect("can.VehicleSpeed == 0", within=GENEROUS, hold="500ms")
        outsider = threading.Thread(target=glitch)
        outsider.start()
        try:
            with pytest.raises(AssertionError, match="it held from .* saw can.VehicleSpeed = 100"):
                network.expect("can.VehicleSpeed == 0", within=GENEROUS, hold=GENEROUS)
        finally:
            has_ended.set()
            outsider.join()


@pytest.mark.acnet(ecus={"meter": None, "ipdm": "ecu-ipdm"})
def test_a_seat_that_is_not_acnets_is_unknown_and_a_dead_node_is_an_error(network):
    assert network.get("meter.speed_kph", "ipdm.ac_relay") == {"meter.speed_kph": None, "ipdm.ac_relay": None}
    for condition in "meter.speed_kph == 0", "ipdm.ac_relay == true":
        with pytest.raises(acnet.BadInput, match="cannot be seen"):
            network.expect(condition)
    network.expect("pin.AcRelayCoil == shadow.AcRelayCoil and plant.clutch == true", within=GENEROUS)

    [bcm] = [it for it in psutil.Process(network._process.pid).children() if it.name() == "ecu-bcm"]
    bcm.kill()
    wait_for(lambda: is_free(network.port("bcm")), "the BCM to die")
    with pytest.raises(acnet.NetworkError, match="the BCM"):
        network["bcm.ac_on"]
    network.expect("plant.clutch == false", within=GENEROUS)


def test_a_node_that_has_restarted_between_two_calls_answers_the_second(network, rig):
    for _ in range(3):
        assert network["meter.powered"] is not None
        rig.kill("meter")
        rig.start("meter")
        rig.wait_until_ready()
    assert network["meter.powered"] is not None


def test_a_bus_that_has_gone_does_not_pass_for_a_quiet_one():
    network = acnet.Network()
    with acnet.connect(port_offset=network.port_offset, bus=network.env["ACNET_BUS"]) as live:
        with network:
            bus = live.can_bus(can_filters=[{"can_id": 0x123, "can_mask": 0x7FF}])
            assert bus.recv(0.1) is None
        with pytest.raises(can.CanOperationError):
            bus.recv(PATIENCE_S)


def test_what_cannot_start_or_is_not_there_says_why(rig):
    with pytest.raises(ConnectionError, match=f"not running at 127.0.0.1:{17050 + rig.offset}"):
        acnet.connect(port_offset=rig.offset, host="127.0.0.1")
    with pytest.raises(acnet.BadInput, match="--port-offset: `-1` is not a whole number"):
        acnet.connect(port_offset=-1)
    with pytest.raises(acnet.BadInput, match="from 0.01 to 100"):
        acnet.Network(speed=1000)
    with pytest.raises(acnet.Unsupported, match="only in virtual time"):
        acnet.Network(ecus={"ipdm": acnet.Ecu})


def test_a_network_does_not_outlive_a_python_that_is_killed(rig):
    python = rig.spawn(
        sys.executable, "-uc", "import acnet, time; n = acnet.Network(); print(n); time.sleep(600)"
    )
    python.wait_for_output("<acnet.Network reference>")
    family = psutil.Process(python.pid).children(recursive=True)
    assert len(family) == 9
    python.send_signal(signal.SIGKILL)
    wait_for(lambda: all(map(is_gone, family)), "the network to end")
