"""The commands that look at a running network, and change it."""

import json
import re
import subprocess

import pytest
from acnet import ECUS
from rig import BIN_DIR, BRISK, PATIENCE_S, SOON, wait_for


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "get",
        "get --watch",
        "set panel.fan=1",
        "release",
        "dtc",
        "fault list",
        "service recover",
        "wait --timeout 100ms",
    ],
)
def test_without_a_network_the_status_is_1(rig, command):
    assert "127.0.0.1:" in rig.acnet(*command.split(), status=1).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("get plant.cabin", "did you mean `plant.cabin_c`"),
        ("set panel.fan=9", "from 0 to 7"),
        ("set panel.fan", "NAME=VALUE"),
        ("set ipdm.ac_relay=true", "can only be read"),
        ("force driver.speed_kph=10", "not forced"),
        ("fault inject ecm ambient-sensor-open", "acamp has"),
        ("fault clear emc", "did you mean `ecm`"),
        ("service replace ac-fuze", "did you mean `ac-fuse`"),
        ("service charge 550", "as `grams`"),
        ("service charge oz=19", "takes `grams=`"),
        ("service replace ac-fuse ac-relay", "`ac-relay` is too much"),
        ("seat plant", "not the plant's"),
    ],
)
def test_bad_input_is_status_2_with_or_without_a_network(rig, command, message):
    assert message in rig.acnet(*command.split(), status=2).stderr


def test_values_are_set_forced_released_and_watched(network, rig):
    watch = rig.start("get", "--watch", "--json", "driver.ignition", "plant.engine_rpm")
    watch.wait_for_output("run")
    rig.acnet("force", "plant.engine_rpm=1600")
    watch.wait_for_output('"plant.engine_rpm":1600')
    assert re.fullmatch(
        r"plant.engine_rpm  1600(\.0)? rpm \(forced\)\n", rig.acnet("get", "plant.engine_rpm").stdout
    )
    rig.acnet("release", "plant.engine_rpm")
    rig.acnet("set", "Driver.Ignition=OFF", "env.ambient_c=-5")
    watch.wait_for_output('"driver.ignition":"off","plant.engine_rpm":0')
    assert json.loads(rig.acnet("get", "env", "--json").stdout)["env.ambient_c"] == -5

    command = [BIN_DIR / "acnet", "get", "--watch"]
    with subprocess.Popen(command, env=rig.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as piped:
        piped.stdout.readline()
        piped.stdout.close()
        assert (piped.wait(PATIENCE_S), piped.stderr.read()) == (0, b"")


def test_a_code_is_current_then_history_then_cleared(network, rig):
    def codes():
        return " ".join(rig.acnet("dtc", "acamp").stdout.split()[:3])

    rig.acnet("fault", "inject", "acamp", "ambient-sensor-short", "--for", "1h")
    assert "ambient-sensor-short ACTIVE" in " ".join(rig.acnet("fault", "list", "acamp").stdout.split())
    wait_for(lambda: codes() == "acamp B257B current", "the code")
    assert rig.acnet("fault", "clear").stdout == "cleared acamp ambient-sensor-short duration=1h\n"
    wait_for(lambda: codes() == "acamp B257B history", "the fault to heal")
    rig.acnet("dtc", "--clear")
    assert codes() == "acamp no codes"


def expect_break(rig, label, words):
    def is_there():
        compressor = rig.status()["compressor"]
        blocked = [link["label"] for link in compressor["links"] if link["state"] == "blocked"]
        return blocked == [label] and compressor["on"] is False and words in compressor["why"]

    wait_for(is_there, lambda: f"a break at {label}, not {rig.status()['compressor']}")


def test_status_names_the_link_that_each_fault_breaks(network, rig):
    for fault, label, words in [
        ("acamp intake-sensor-open", "A/C ON", "intake sensor"),
        ("bcm blower-wire-open", "Request wires", "blower ON wire"),
        ("bcm power-loss", "Requests on CAN", "BCM has no power"),
        ("ecm high-load", "Compressor request", "pedal"),
        ("ipdm bus-off", "A/C relay", "does not receive"),
        ("ipdm ac-fuse-blown", "Contacts and fuse", "fuse"),
        ("ipdm clutch-wire-open", "Clutch", "its wire"),
    ]:
        network.inject(*fault.split())
        expect_break(rig, label, words)
        network.clear()
    network["panel.fan"] = 0
    expect_break(rig, "Blower ON", "fan is switched off")
    network.inject("ipdm", "ac-relay-welded")
    wait_for(lambda: "not by the usual path" in rig.status()["compressor"]["why"], "the welded relay")


@pytest.mark.parametrize(
    ("vehicle", "nodes"),
    [
        ("altima-2014", "plant acamp acamp ecm ipdm ipdm plant"),
        ("xtrail-2003", "plant acamp acamp ecm ecm ipdm ipdm plant"),
        ("xtrail-2003-diesel", "plant acamp acamp meter meter ecm ipdm ipdm plant"),
    ],
)
def test_status_follows_the_vehicles_own_path(rig, vehicle, nodes):
    rig.up("--vehicle", vehicle, "--speed", BRISK)
    wanted = [(node, "ok") for node in nodes.split()]
    wait_for(
        lambda: [(it["node"], it["state"]) for it in rig.status()["compressor"]["links"]] == wanted,
        "the path",
    )


@pytest.mark.parametrize("ecu", ECUS)
def test_an_empty_seat_is_no_failure_and_its_wires_can_still_break(rig, ecu):
    fault, pin, broken = {
        "acamp": ("ambient-sensor-open", "pin.AmbientSensor", "> 4.9"),
        "ecm": ("high-pressure", "pin.PressureSensor", "== 3.9"),
        "bcm": ("ac-wire-open", "pin.BcmAcWire", "> 4.5"),
        "ipdm": ("ac-relay-welded", "plant.clutch", "== true"),
        "meter": ("speed-input-lost", "pin.SpeedSensorBias", "> 4.9"),
    }[ecu]
    rig.up("--without", ecu, "--speed", BRISK)
    for command in ("wait", "dtc", "get", "status"):
        rig.acnet(command)
    assert rig.status()["nodes"][ecu]["state"] == "empty seat"
    network = rig.connect()
    network.expect("plant.engine_rpm > 500", within=SOON)
    sound = network[pin]

    rig.acnet("fault", "inject", ecu, fault)
    network.expect(f"{pin} {broken}", within=SOON)
    assert network[pin] != sound
    assert [it["name"] for it in rig.status()["nodes"][ecu]["faults"]] == [fault]
    assert rig.acnet("fault", "clear", ecu).stdout == f"cleared {ecu} {fault}\n"
    assert rig.grpcurl("plant", "Control/InjectFault", {"name": fault})["fault"]["node"] == ecu
    assert "inside the" in rig.acnet("fault", "inject", ecu, "bus-off", status=2).stderr


def test_status_follows_a_stand_in_by_its_frames_and_notices_its_end(rig):
    rig.up("--without", "ecm", "--speed", BRISK)
    # On a spare port `status` cannot ask it, as with a program that has no gRPC.
    stand_in = rig.start("ecm", "--port-offset", str(rig.offset + 4))
    wait_for(lambda: rig.status()["compressor"]["why"] == "The compressor is on.", "the compressor")
    stand_in.kill()
    expect_break(rig, "Compressor request", "no stand-in is heard")


def test_a_seat_lists_the_frames_and_pins_of_that_vehicle(rig):
    def seat(vehicle):
        return rig.acnet("seat", "ecm", "--vehicle", vehicle).stdout.split("It may read:")

    sends, reads = seat("reference")
    assert "vcan0 1F9 EngineRequests, length 8, every 10 ms" in sends
    assert "PressureSensor" in reads and "EcmAcWire" not in reads
    assert "EcmAcWire" in seat("xtrail-2003")[1]


@pytest.mark.acnet(speed=1)
def test_status_waits_for_a_change_to_reach_the_clutch(network, rig):
    network.inject("ecm", "high-pressure")
    assert rig.status()["compressor"]["why"].startswith("The compressor is off. The ECM cuts it")
