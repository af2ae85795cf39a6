"""The user's own DBC files in each tool, with cantools as the judge of every value."""

import json
import math
import random
import shutil

import acnet
import can
import cantools
import pytest
from random_dbc import random_database
from rig import ROOT, SOON
from scenario_files import read, rows, write
from traffic import message, send_until, start_bus

CHASSIS = ROOT / "examples" / "chassis.dbc"
WHEELS = "400#1388DD1F00000050"
"""50 km/h, a yaw of -3.5 °/s, braking, and a counter of 5."""


@pytest.fixture
def chassis(command):
    for name in ("chassis.dbc", "restbus.toml"):
        shutil.copy(ROOT / "examples" / name, name)


def saved(dice):
    """As Vector's tools save one: in Windows-1252, with CRLF."""
    cantools.database.dump_file(random_database(dice, 60), "random.dbc")
    return cantools.database.load_file("random.dbc")


def decoded(command, options):
    return [json.loads(line) for line in command(f"decode frames.log --json {options}").stdout.splitlines()]


def close_to(expected):
    """JSON has no NaN, and a whole number must be exact at any size."""
    if isinstance(expected, int):
        return expected
    return pytest.approx(expected, rel=1e-12, abs=1e-10) if math.isfinite(expected) else None


@pytest.mark.parametrize("seed", range(3))
def test_decode_agrees_with_cantools_on_every_kind_of_signal(command, seed):
    database = saved(dice := random.Random(seed))
    frames = [(it, dice.randbytes(it.length)) for it in database.messages for _ in range(20)]
    with can.CanutilsLogWriter("frames.log") as log:
        for it, data in frames:
            log(
                can.Message(
                    arbitration_id=it.frame_id,
                    is_extended_id=it.is_extended_frame,
                    is_fd=it.length > 8,
                    data=data,
                )
            )
    for line, (it, data) in zip(decoded(command, "--dbc random.dbc"), frames, strict=True):
        assert (line["id"], line["data"], line["message"]) == (it.frame_id, data.hex().upper(), it.name)
        expected = it.decode(data, decode_choices=False)
        assert line["signals"] == {name: close_to(value) for name, value in expected.items()}


def test_a_send_step_makes_the_frames_that_cantools_makes_and_can_values_read_them_back(command):
    database = saved(dice := random.Random(3))
    steps, expected = [], []
    for number, it in enumerate(database.messages):
        values = it.decode(dice.randbytes(it.length), decode_choices=False)
        # A double cannot carry more bits through a scale.
        values |= {
            name: signal.offset
            for name in values
            if (signal := it.get_signal_by_name(name)).length > 33 or not math.isfinite(values[name])
        }
        signals = ", ".join(f"{name} = {value!r}" for name, value in values.items())
        steps.append(
            f'{{ at = "{number + 1}ms", send = {{ message = "{it.name}", signals = {{ {signals} }} }} }}'
        )
        expected.append((it, it.encode(values, strict=False)))
    write("send.toml", 'duration = "100ms"\nstep = [\n' + ",\n".join(steps) + "]")
    command("run send.toml --dbc random.dbc --candump sent.log --csv values.csv")
    sent = {(it.arbitration_id, it.is_extended_id): it for it in can.LogReader("sent.log")}
    last = rows("values.csv")[-1]
    for it, data in expected:
        frame = sent[it.frame_id, it.is_extended_frame]
        assert (bytes(frame.data), frame.is_fd) == (data, it.length > 8), it.name
        for name, value in it.decode(data, decode_choices=False).items():
            assert float(last[f"can.{name}"]) == close_to(float(value))


def test_the_users_dbc_wins_in_decode_and_the_cars_names_the_rest(command, chassis):
    frames = [
        WHEELS,
        "280#0000000027100000",
        "625#008000000000",
        "18FEF1FE#0F0000C07F00",
        "400#01",
        "401#0100",
        "401#R1",
        "123#",
    ]
    write("frames.log", "".join(f"(1.5) can0 {frame}\n" for frame in frames))
    assert [
        line.partition(" :: ")[2]
        for line in command("decode frames.log --dbc chassis.dbc").stdout.splitlines()
    ] == [
        "Wheels FrontLeft=50.00 km/h, Yaw=-3.5 °/s, Braking=1, Counter=5",
        "RoadSpeed Speed=100.00 km/h",
        "PowerStatus AcRelay=1",
        "Gearbox Gear=Not available, Counter=0, Ratio=NaN",
        "Wheels (wrong length: expected 8 bytes)",
        "Crash Airbag=1 (wrong length: expected 1 bytes)",
        "",
        "",
    ]
    lines = decoded(command, "")
    place = {"time_s": 1.5, "bus": "vcan0", "interface": "can0", "extended": False}
    speed = {"message": "MeterSpeed", "signals": {"VehicleSpeed": 100}}
    assert lines[1] == place | {"id": 0x280, "data": "0000000027100000"} | speed
    assert lines[6] == place | {
        "id": 0x401,
        "data": "",
        "remote": True,
        "length": 1,
        "message": None,
        "signals": {},
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_unit_reads_the_same_however_the_file_was_saved(command, encoding):
    with open("saved.dbc", "w", encoding=encoding, newline="\r\n") as file:
        file.write(CHASSIS.read_text())
    write("frames.log", f"can0 {WHEELS}\n")
    done = command("decode frames.log --dbc saved.dbc")
    assert ("Yaw=-3.5 °/s" in done.stdout, done.stderr) == (True, "")


def test_an_oddity_warns_and_a_file_that_is_no_dbc_is_refused(command):
    write("odd.dbc", CHASSIS.read_text().replace("2566844926", "419361278"))
    write("frames.log", "can0 18FEF1FE#030000C03F00\n")
    done = command("decode frames.log --dbc odd.dbc")
    assert "odd.dbc:21: Gearbox has the ID 18FEF1FE but no extended flag" in done.stderr
    assert "Gear=Drive" in done.stdout
    assert "frames.log:1: this is no DBC" in command("decode frames.log --dbc frames.log", status=2).stderr
    assert "cannot read gone.dbc" in command("up --dbc gone.dbc", status=2).stderr


def test_a_settings_file_names_dbcs_beside_itself_and_no_output_overwrites_one(command, chassis):
    write("bench/acnet.toml", 'dbc = ["a, b.dbc"]')
    shutil.copy("chassis.dbc", "bench/a, b.dbc")
    write("frames.log", f"can0 {WHEELS}\n")
    assert decoded(command, "--config bench/acnet.toml")[0]["message"] == "Wheels"
    for line in ("run restbus.toml", "run seized-fan --vehicle reference --dbc chassis.dbc"):
        assert "chassis.dbc" in command(f"{line} --labels chassis.dbc", status=2).stderr
    assert read("chassis.dbc") == CHASSIS.read_text()


def test_a_sweep_and_a_hunt_take_the_files_along(command, chassis):
    command("sweep restbus.toml --vary env.ambient_c=20 --csv rows.csv --html page.html")
    assert rows("rows.csv")[0]["can.FrontLeft.max"] == "50"
    assert "can.FrontLeft.max" in read("page.html")
    write(
        "hunted.toml",
        """duration = "10s"
        restbus = ["TCM"]
        step = [{ at = "0s", set = { driver.ignition = "run" } }]
        always = [{ expect = "can.Speed < 1 and can.Gear == Park" }]
        explore.values = { "driver.speed_kph" = [50] }""",
    )
    write("found/.keep", "")
    command("hunt hunted.toml --dbc chassis.dbc --runs 50 --found found/it.toml", status=1)
    assert "saw can.Speed = " in command("run found/it.toml", status=1).stdout
    [row] = acnet.sweep("hunted.toml", {"env.ambient_c": [20]}, dbc="chassis.dbc")
    assert (row["verdict"], row["can.OilTemperature.mean"]) == ("pass", 20)


def test_an_fmu_sits_among_the_restbus_and_the_report_plots_the_users_signals(command, chassis, c_ipdm):
    command(f"run restbus.toml --ecu ipdm={c_ipdm}/ipdm.fmu --html report.html")
    assert "<span>can.Yaw</span>" in read("report.html")


def test_a_python_car_has_the_restbus_and_its_values():
    with pytest.warns(UserWarning, match="does not send Crash"):
        car = acnet.Car(dbc=CHASSIS, restbus=["ABS", "TCM"])
    database, bus, trace = cantools.database.load_file(CHASSIS), car.can_bus(), car.record("can.Yaw", every=1)
    car.send_message("Wheels", {"FrontLeft": 50, "Yaw": -3.5, "Braking": True, "Counter": 5})
    car.run(1)
    wheels = [frame for frame in iter(lambda: bus.recv(0), None) if frame.arbitration_id == 0x400]
    assert [frame.data.hex().upper() for frame in wheels] == [WHEELS[4:]] * 50
    assert (
        database.decode_message(0x400, wheels[0].data)["Yaw"]
        == car["can.Yaw"]
        == trace["can.Yaw"][-1]
        == -3.5
    )
    twin = car.copy()
    twin.send_message("Gearbox", {"Gear": "Drive"}, every=0.1)
    assert twin.expect("can.Gear == Drive and can.Braking == true", within=1) <= 0.001
    assert (car["can.Gear"], car.get("can")["can.Gearbox.Counter"]) == (0, 0)
    with pytest.raises(acnet.BadInput, match="RoadSpeed has the ID 280"):
        acnet.Car(dbc=CHASSIS, restbus="Gateway")
    car.close()
    acnet.Car(dbc=CHASSIS, restbus="Gateway", cycle_times={"RoadSpeed": None})


def test_a_python_car_with_no_dbc_sends_its_own_messages_by_name():
    car = acnet.Car(ecus={"meter": None})
    car.send_message("MeterSpeed", {"VehicleSpeed": 100}, every="20ms", duration=2)
    car.run(1)
    assert (car["can.VehicleSpeed"], car["rate.MeterSpeed"]) == (100, 50)
    assert car.expect("can.VehicleSpeed == unknown", within=3) == pytest.approx(1.98, abs=0.002)


def test_dump_names_the_users_signals(rig):
    start_bus(rig)
    dump = rig.start("dump", "-n", "1", "--dbc", CHASSIS)
    send_until(rig.can_bus(), [WHEELS], lambda: dump.poll() is not None)
    assert ":: Wheels FrontLeft=50.00 km/h, Yaw=-3.5 °/s" in dump.output()


@pytest.mark.acnet(ecus={"meter": None})
def test_a_live_network_plays_the_restbus_and_judges_the_users_signals(network, command, chassis):
    scenario = """duration = "2.5s"
        restbus = ["ABS", "TCM", "Gateway"]
        step = [
          { at = "1s", send = { signals = { FrontLeft = 50 }, duration = "1s" } },
          { at = "1s", expect = "can.FrontLeft == 50", within = "200ms", hold = "700ms" },
          { at = "2s", expect = "rate.RoadSpeed > 40 and rate.RoadSpeed < 60 and can.OilTemperature == 20" },
        ]"""
    write("live.toml", scenario)
    command("run --live live.toml --dbc chassis.dbc")
    write("live.toml", scenario.replace('"700ms"', '"1.3s"'))
    assert "saw can.FrontLeft = 0 km/h" in command("run --live live.toml --dbc chassis.dbc", status=1).stdout


@pytest.mark.acnet(dbc=CHASSIS, speed=1)
def test_python_get_and_the_dashboard_read_the_users_signals_on_a_live_network(network, rig, page, request):
    assert network["can.Yaw"] is None
    network.send_message("Gearbox", {"Gear": "Drive"})
    network.expect("age.Gearbox >= 0", within=SOON)
    request.addfinalizer(rig.can_bus().send_periodic(message(WHEELS), 0.02).stop)
    network.expect("can.Yaw == -3.5 and rate.Wheels > 0", within=SOON, hold="100ms")
    assert network.get("can.FrontLeft", "can.Braking") == {"can.FrontLeft": 50, "can.Braking": True}
    assert rig.acnet("get", "can.Yaw", "--dbc", CHASSIS).stdout == "can.Yaw  -3.5 °/s\n"
    page.open(network)
    page.expect('#bus [data-id="400"]', "WheelsABS.*Yaw -3.5 °/s")
