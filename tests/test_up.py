"""Starting and stopping the network, and its settings."""

import json
import shutil
import signal
import socket

import psutil
import pytest
from acnet.live import NODES
from rig import BIN_DIR, SOON, is_gone, wait_for


@pytest.mark.parametrize(
    "stop",
    [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.both_buses)],
    ids=lambda it: it.name,
)
def test_up_says_where_it_listens_and_leaves_nothing_behind(rig, stop):
    up = rig.up()
    for name in ("bus", "dashboard", *NODES):
        assert f"127.0.0.1:{rig.port(name)}" in up.output()
    children = psutil.Process(up.pid).children()
    assert len(children) == 8
    children[-1].suspend()
    up.send_signal(stop)
    assert up.wait() == 0
    assert not any(child.is_running() for child in children)
    assert "died" not in up.output()


def test_even_a_killed_up_leaves_no_orphans(rig):
    up = rig.up()
    children = psutil.Process(up.pid).children()
    up.kill()
    wait_for(lambda: all(map(is_gone, children)), "the children to end")


@pytest.mark.parametrize("name", ["bus", "plant", "bcm", "dashboard"])
def test_a_taken_port_is_named_and_nothing_starts(rig, name):
    with socket.create_server(("127.0.0.1", rig.port(name))) as taken:
        # With `auto`, the bus's port is not first asked whether it is a hub to join.
        refusal = rig.acnet("up", "--bus", "auto", status=2)
        assert f"port {taken.getsockname()[1]} is taken" in refusal.stderr
    assert refusal.stdout == ""


def test_up_names_a_program_that_is_not_beside_it(rig):
    alone = shutil.copy(BIN_DIR / "acnet", rig.folder)
    assert str(rig.folder / "ecu-acamp") in rig.run(alone, "up", status=2).stderr


def test_up_refuses_a_vehicle_that_only_one_process_could_read(rig):
    refusal = rig.run(
        "bash", "-c", '"$0" up --vehicle <("$0" vehicles reference)', BIN_DIR / "acnet", status=2
    )
    assert "not a plain file" in refusal.stderr


def test_up_joins_a_hub_that_is_there(rig):
    rig.start("bus").wait_for_output("ready")
    assert f"joined tcp://127.0.0.1:{rig.port('bus')}" in rig.up().output()
    rig.connect().expect("plant.clutch == true", within=SOON)


def test_an_ecu_with_another_vehicle_names_both_sides(rig):
    edited = rig.folder / "mine.toml"
    edited.write_text(rig.acnet("vehicles", "reference").stdout.replace("3.12", "3.05"))
    rig.up("--without", "ecm")
    message = rig.run(BIN_DIR / "ecu-ecm", "--vehicle", "rogue-2015", status=2).stderr
    assert "the ECM runs rogue-2015, but the plant runs reference" in message
    assert "3.05 here, and 3.12 there" in rig.run(BIN_DIR / "ecu-ecm", "--vehicle", edited, status=2).stderr


def test_a_second_plant_is_refused_and_the_first_goes_on(network, rig):
    # Five ports up is the last of this network's range that is free.
    rig.kill("meter")
    refusal = rig.acnet("plant", "--port-offset", str(rig.offset + 5), status=2)
    assert "another plant" in refusal.stderr
    assert network["plant.clutch"]


def test_flags_beat_variables_and_variables_beat_the_file(rig):
    (rig.folder / "car.toml").write_text(rig.acnet("vehicles", "qx56-2010").stdout)
    config = rig.folder / "acnet.toml"
    config.write_bytes(b'\xef\xbb\xbfvehicle = "car.toml"\r\nlog-format = "JSON"\r\nspeed = 2\r\n')

    def vehicle(*args):
        return rig.acnet("seat", "ecm", "--config", config, *args).stdout.splitlines()[0].split()[-1]

    assert vehicle() == str(rig.folder / "car.toml")
    rig.env["ACNET_VEHICLE"] = "rogue-2015"
    assert vehicle() == "rogue-2015"
    assert vehicle("--vehicle", "altima-2014") == "altima-2014"

    ecm = rig.start("ecm", "--config", config)
    ecm.wait_for_output("}\n")
    line = json.loads(ecm.output().splitlines()[0])
    assert (line["level"], line["span"]["node"]) == ("INFO", "ecm")


@pytest.mark.parametrize(
    ("args", "variables", "file", "message"),
    [
        (["--speed", "0"], {}, "", "--speed: `0` is not a number from 0.01 to 100"),
        (["--speed", "nan"], {}, "", "--speed: `nan`"),
        (["--port-offset", "40000"], {}, "", "from 0 to 35999"),
        (["--without", "plant"], {}, "", "not the plant's"),
        (["--host", "rig:17050"], {}, "", "--port-offset"),
        (["--vehicle", "rouge-2015"], {}, "", "did you mean `rogue-2015`"),
        (["--vehicle", "gone.toml"], {}, "", "cannot read gone.toml"),
        ([], {"ACNET_WITHOUT": "ecm,bmc"}, "", "ACNET_WITHOUT: there is no node `bmc`"),
        ([], {}, "sped = 2", "did you mean `speed`"),
        ([], {}, 'speed = "1,5"', "acnet.toml: speed: `1,5`"),
        ([], {}, "\nspeed = ", "acnet.toml:2: "),
    ],
)
def test_a_bad_setting_names_its_source(rig, args, variables, file, message):
    (rig.folder / "acnet.toml").write_text(file)
    rig.env |= variables
    assert message in rig.acnet("up", "--config", rig.folder / "acnet.toml", *args, status=2).stderr
