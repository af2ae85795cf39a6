"""The car as outside tools see it, on the hub and on kernel vcan alike."""

import can
import cantools
import pytest
from acnet import ECUS
from acnet.live import NODES
from rig import BRISK, ON_KERNEL, PATIENCE_S, SOON, codes, wait_for

pytestmark = pytest.mark.both_buses


def capture(rig, bus, count):
    if not ON_KERNEL:
        reader = rig.can_bus(bus)
        return [reader.recv(PATIENCE_S) for _ in range(count)]
    log = rig.folder / f"{bus}.log"
    log.write_text(rig.run("candump", "-L", "-n", str(count), rig.link(bus)).stdout)
    return list(can.LogReader(log))


def decode(rig, bus, count):
    """Each signal's last value, and the sender that the DBC gives for it."""
    dbc = cantools.database.load_string(rig.acnet("dbc", bus).stdout, "dbc", strict=True)
    seen = {}
    for frame in capture(rig, bus, count):
        message = dbc.get_message_by_frame_id(frame.arbitration_id)
        assert len(frame.data) == message.length
        seen |= {name: (value, *message.senders) for name, value in message.decode(frame.data).items()}
    return seen


def test_the_relay_closes_the_cabin_cools_and_cantools_reads_the_eight_signals(network, rig):
    hot_c = network["plant.cabin_c"]
    network.expect(f"plant.cabin_c < {hot_c - 0.5}", within=SOON)

    network.set({"driver.speed_kph": 50, "panel.temp_c": 18})
    network.force({"plant.high_side_mpa": 1.7})
    network.expect("can.VehicleSpeed == 50", within=SOON)
    network.expect("can.CoolingFanStrength == 100", within=SOON)
    network.expect("can.EcvDuty == 100", within=SOON)
    seen = decode(rig, "vcan0", 300)
    assert {name: seen[name] for name in HEADLINES} == HEADLINES
    pins = decode(rig, "vcan1", 150)
    assert pins["AcRelayCoil"] == (1, "ipdm")
    assert pins["PressureSensor"] == (pytest.approx(2.3), "plant")


HEADLINES = {
    "AcOn": (1, "bcm"),
    "BlowerOn": (1, "bcm"),
    "CompressorRequest": (1, "ecm"),
    "AcRelay": (1, "ipdm"),
    "RefrigerantPressure": (pytest.approx(1.7), "ecm"),
    "VehicleSpeed": (pytest.approx(50), "meter"),
    "EcvDuty": (100, "acamp"),  # CMP-8: full cold
    "CoolingFanStrength": (100, "acamp"),  # FAN-2: speed stage 2, pressure stage 3
}


def test_faults_by_grpcurl_have_their_effects(network, rig):
    rig.grpcurl("ecm", "Control/InjectFault", {"name": "high-pressure"})
    network.expect("can.CompressorRequest == false", within=SOON)
    network.expect("can.AcRelay == false", within=SOON)
    network.expect("plant.clutch == false", within=SOON)
    assert "high-pressure" in rig.status()["compressor"]["why"]
    rig.grpcurl("ecm", "Control/ClearFaults")
    network.expect("plant.clutch == true", within=SOON)

    rig.grpcurl("acamp", "Control/InjectFault", {"name": "ambient-sensor-open"})
    dtcs = wait_for(lambda: rig.grpcurl("acamp", "Control/ReadDtcs").get("dtcs"), "a code")
    assert [(dtc["code"], dtc["failing"]) for dtc in dtcs] == [("B257C", True)]
    assert network["plant.clutch"]
    assert network["acamp.blower_duty_pct"] > 0


def test_road_speed_reaches_the_fan_by_the_meters_frame(network, rig):
    # FAN-2 at pressure stage 1 or 2: 40 % when slow, and none from 80 km/h.
    rig.grpcurl("plant", "Vehicle/Force", {"values": {"plant.high_side_mpa": 1.2}})
    network.expect("can.CoolingFanStrength == 40", within=SOON)
    rig.grpcurl("plant", "Vehicle/Set", {"values": {"driver.speed_kph": 100}})
    network.expect("can.CoolingFanStrength == 0", within=SOON)
    network.inject("meter", "signal-stuck", signal="VehicleSpeed", value=0)
    network.expect("can.CoolingFanStrength == 40", within=SOON)
    assert network["meter.speed_kph"] == 100


def lose(network, rig, victim, effects):
    """Kills an ECU, and returns the simulated seconds until every effect is there."""
    # Supervision starts 3 s after the key is turned.
    wait_for(lambda: network.time_s > 3.5, "supervision")
    rig.kill(victim)
    killed_at_s = network.time_s
    for name, value in effects.items():
        network.expect(f"{name} == {value}", within=SOON)
    return network.time_s - killed_at_s


def bring_back(network, rig, victim):
    rig.start(victim)
    rig.wait_until_ready()
    network.expect("plant.clutch == true", within=SOON)
    for ecu in ECUS:
        network.expect(f"{ecu}.current_dtcs == none", within=SOON)


def test_a_killed_ecm_opens_the_relay_and_rejoins_when_restarted(rig):
    up = rig.up()
    network = rig.connect()
    network.force({"plant.high_side_mpa": 1.2})
    network.expect("plant.clutch == true", within=SOON)
    network.expect("ipdm.cooling_fan_pct < 100", within=SOON)
    assert lose(network, rig, "ecm", {"pin.AcRelayCoil": False, "pin.FanDrive": 100}) == pytest.approx(
        2, abs=0.7
    )
    others = [ecu for ecu in ECUS if ecu != "ecm"]
    wait_for(lambda: codes(network, others) == dict.fromkeys(others, ["U1000"]), "U1000 in the other four")
    up.wait_for_output("ecu-ecm died")
    assert "The ECM is not running" in rig.acnet("status", status=1).stdout
    assert "only a running ecu-ecm" in rig.acnet("fault", "inject", "ecm", "bus-off", status=1).stderr

    bring_back(network, rig, "ecm")
    assert codes(network) == dict.fromkeys(others, ["U1000"])


@pytest.mark.parametrize(
    ("victim", "effects", "missed_by"),
    [
        ("acamp", {"plant.clutch": False, "bcm.blower_on": False, "ipdm.ecv_duty_pct": 0}, ["ecm", "ipdm"]),
        ("bcm", {"ecm.ac_on": False, "plant.clutch": False, "acamp.ac_on": True}, ["ecm", "ipdm", "meter"]),
        ("ipdm", {"plant.clutch": False, "ecm.compressor_request": True}, ["ecm"]),
        ("meter", {"ecm.speed_kph": 0, "acamp.speed_stage": 1, "plant.clutch": True}, ["acamp", "ecm"]),
    ],
)
def test_the_loss_of_each_other_ecu(network, rig, victim, effects, missed_by):
    network["driver.speed_kph"] = 30
    network.expect("acamp.speed_stage == 2", within=SOON)
    lose(network, rig, victim, effects)
    others = [ecu for ecu in ECUS if ecu != victim]
    wanted = dict.fromkeys(missed_by, ["U1000"])
    wait_for(lambda: codes(network, others) == wanted, lambda: f"{wanted}, not {codes(network, others)}")
    bring_back(network, rig, victim)


@pytest.mark.parametrize(
    "order", [("bus", *NODES), (*reversed(NODES), "bus")], ids=["plant-first", "bus-last"]
)
def test_no_start_order_and_no_turn_of_the_key_sets_a_code(rig, order):
    for name in order:
        process = rig.start(name, "--speed", BRISK)
        process.wait_for_output("ready" if name == "bus" else "running reference")
    rig.wait_until_ready()
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    network.run(3.5)
    if order[0] == "bus":
        network["driver.ignition"] = "off"
        network.expect("plant.clutch == false", within=SOON)
        # REQ-6: the bus sleeps 3 s later, and a lost message would show 2 s after that.
        network.run(5.5)
        assert rig.can_bus().recv(0.3) is None
        network["driver.ignition"] = "run"
        network.expect("plant.clutch == true", within=SOON)
        network.run(3.5)
    assert codes(network) == {}
