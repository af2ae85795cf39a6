"""`acnet run --live`: the same files, against real processes."""

import csv

import can
import pytest
from rig import BIN_DIR, BRISK, PATIENCE_S

COOL = '{ at = "0s", set = { env.ambient_c = 31, driver.ignition = "run", panel.fan = 7, panel.ac = true } }'

EVERY_KIND_OF_STEP = [
    '{ at = "0s", expect = "driver.ignition == off" }',
    '{ at = "0s", expect = "acamp.dtcs == none" }',
    COOL,
    '{ at = "0s", expect = "ipdm.ac_relay == true", within = "4s" }',
    '{ at = "4s", inject = { node = "ecm", fault = "high-pressure" } }',
    '{ at = "4s", expect = "ipdm.ac_relay == false", within = "2s", hold = "1s" }',
    '{ at = "4s", force = { plant.battery_v = 13 } }',
    '{ at = "4s", expect = "plant.battery_v == 13" }',
    '{ at = "4s", drive = "cycle.csv" }',
    '{ at = "6s", expect = "can.VehicleSpeed == 40", within = "2s" }',
    '{ at = "7s", send = { frame = "123#AB", every = "100ms", duration = "1s" } }',
    '{ at = "7s", release = ["plant.battery_v"] }',
    '{ at = "7s", clear = { fault = "high-pressure" } }',
    '{ at = "7s", expect = "ipdm.ac_relay == true", within = "3s" }',
]


def scenario(rig, duration, steps, head=""):
    path = rig.folder / "live.toml"
    path.write_text(f'{head}\nduration = "{duration}"\nstep = [\n' + ",\n".join(steps) + "\n]\n")
    return path


def test_a_file_plays_live_as_it_does_in_virtual_time(rig):
    rig.up()
    rig.acnet("fault", "inject", "acamp", "ambient-sensor-open")
    rig.expect("acamp.dtcs", ["B257C"])
    (rig.folder / "cycle.csv").write_text("time_s,driver.speed_kph\n0,0\n2,40\n")
    path = scenario(rig, "10s", EVERY_KIND_OF_STEP, 'vehicles = ["altima-2014", "reference"]')
    rig.acnet("run", path)
    table, log = rig.folder / "live.csv", rig.folder / "live.log"
    done = rig.acnet("run", path, "--live", "--csv", table, "--sample", "1s", "--candump", log)
    assert "[reference]\n1 passed, 0 failed: 7 expectations" in done.stdout

    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [float(row["time_s"]) for row in rows] == list(range(11))
    assert float(rows[0]["plant.cabin_c"]) == pytest.approx(31, abs=0.5)
    assert (rows[6]["ecm.cut_reason"], rows[10]["acamp.dtcs"]) == ("high-pressure", "")
    frames = list(can.CanutilsLogReader(log))
    assert [it.timestamp for it in frames] == sorted(it.timestamp for it in frames)
    assert [it.timestamp for it in frames if it.arbitration_id == 0x123] == pytest.approx([7.5] * 10, abs=1.5)


def test_a_failure_is_status_1_and_so_is_a_node_that_dies(network):
    path = scenario(network, "1s", ['{ at = "0s", expect = "ipdm.ac_relay == true", within = "1s" }'])
    assert "live.toml:4: expected" in network.acnet("run", path, "--live", status=1).stdout
    path = scenario(network, "1h", [COOL, '{ at = "0s", expect = "ecm.powered == true", hold = "1h" }'])
    run = network.spawn(BIN_DIR / "acnet", "run", path, "--live")
    network.expect("env.ambient_c", 31)
    network.kill("ecm")
    assert run.wait(PATIENCE_S) == 1 and "the ECM" in run.output() and "pass" not in run.output()
    assert "ECM is not running" in network.acnet("run", path, "--live", status=1).stderr


def test_what_the_network_cannot_play_is_refused_before_it_is_reset(rig):
    assert "plant is not running" in rig.acnet("run", "high-pressure", "--live", status=1).stderr
    rig.up("--without", "meter", "--speed", BRISK)
    rig.expect("driver.ignition", "run")
    for step, options, cause in [
        (COOL, ["--vehicle", "qx56-2010"], "qx56-2010, but the network runs reference"),
        (COOL, ["--labels", rig.folder / "labels.csv"], "--labels needs virtual time"),
        ('{ at = "0s", expect = "meter.speed_kph == 0" }', [], "live.toml:4: meter.speed_kph cannot be seen"),
        ('{ at = "0s", inject = { node = "meter", fault = "bus-off" } }', [], "whose seat is empty"),
    ]:
        assert cause in rig.acnet("run", scenario(rig, "1s", [step]), "--live", *options, status=2).stderr
    assert rig.get("env.ambient_c") == 35

    through_the_plant = '{ at = "0s", inject = { node = "meter", fault = "speed-offset", kph = 30 } }'
    seen_on_a_pin = '{ at = "0s", expect = "pin.SpeedPulses > 0", within = "1s" }'
    rig.acnet(
        "run", scenario(rig, "1s", [through_the_plant, seen_on_a_pin]), "--live", "--out", rig.folder / "kept"
    )
    assert sorted(path.name for path in (rig.folder / "kept").iterdir()) == [
        "live.reference.csv",
        "live.reference.log",
    ]
