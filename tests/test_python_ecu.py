"""The user's ECU in a seat of a `Car`: a Python class, a program or an FMU."""

import bdb
import subprocess
import sys
import threading
import traceback

import acnet
import can
import cantools
import psutil
import pytest
from junitparser import JUnitXml
from rig import PATIENCE_S, ROOT

sys.path.insert(0, str(ROOT / "examples" / "python"))
from my_ipdm import Ipdm  # noqa: E402

COOLING = {"driver.ignition": "run", "panel.fan": 7, "panel.ac": True}
UNATTEMPTED = "UDS,DIA-5"


def cooling(**ecus):
    car = acnet.Car(ambient_c=35, ecus=ecus)
    car.set(COOLING)
    car.expect("plant.clutch == true", within="5s")
    return car


class Counting(Ipdm):
    def start(self):
        self.times_s = []

    def step(self):
        self.times_s.append(self.time_s)
        super().step()


def test_it_is_stepped_at_its_period_and_does_what_acnets_own_would():
    car = cooling(ipdm=Counting)
    car.run(20 - car.time_s)
    assert car.ecus["ipdm"].times_s == [step / 100 for step in range(2001)]
    car.expect("pin.AcRelayCoil == shadow.AcRelayCoil and period.PowerStatus == 0.1", hold="5s")
    car.inject("ecm", "high-pressure")
    car.expect("plant.clutch == false", within="200ms")
    assert car.ecus["ipdm"].outputs["AcRelayCoil"] is False


def test_what_only_acnets_own_ecu_tells_is_unknown_and_cannot_be_expected():
    car = cooling(ipdm=Ipdm)
    assert car["ipdm.ac_relay"] is None
    for condition, advice in ("ipdm.ac_relay == true", "use a can. or pin."), ("ipdm.dtcs == none", "uds"):
        with pytest.raises(acnet.BadInput, match=advice):
            car.expect(condition)


def test_the_example_passes_the_check_and_the_report_is_written(tmp_path):
    report = acnet.check("ipdm", Ipdm, skip=UNATTEMPTED, junit=tmp_path / "a.xml", html=tmp_path / "a.html")
    report.assert_passed()
    assert report and set(report.rules.values()) == {"pass", "skip"}
    cases = [case.name for suite in JUnitXml.fromfile(tmp_path / "a.xml") for case in suite]
    assert cases == [result.title for result in report]
    assert "FSF-2" in (tmp_path / "a.html").read_text()
    assert {acnet.check("ipdm", Ipdm).rules[rule] for rule in ("UDS-1", "DIA-5")} == {"fail"}


def test_a_planted_bug_fails_its_rule():
    class WithoutFailSafe(Ipdm):
        def step(self):
            super().step()
            self.outputs["FanDrive"] = self.inputs["CoolingFanDemand"] * (self.inputs["IpdmIgnition"] == "on")

    report = acnet.check(ecus={"ipdm": WithoutFailSafe()}, skip=UNATTEMPTED.split(","))
    assert not report and (report.rules["FSF-2"], report.rules["REQ-2"]) == ("fail", "pass")
    assert "FSF-2" in repr(report)
    with pytest.raises(AssertionError, match="expected pin.FanDrive"):
        report.assert_passed()


class Dividing(Ipdm):
    def step(self):
        super().step()
        self.share = 1 / (not self.inputs["lost.EngineRequests"])


def test_an_exception_arrives_as_it_was_raised_and_stops_the_cars_time():
    car = cooling(ipdm=Dividing)
    car.inject("ecm", "bus-off")
    with pytest.raises(ZeroDivisionError) as raised:
        car.run("1m")
    assert traceback.extract_tb(raised.tb)[-1].line.startswith("self.share = 1 /")
    assert raised.value.__notes__ == [f"in the seat ipdm, at {car.time_s}s"] and car.time_s < 4
    assert car["driver.ignition"] == "run"
    with pytest.raises(acnet.BrokeDown, match="IPDM E/R broke down: it raised ZeroDivisionError"):
        car.run(1)


def test_in_a_check_an_exception_fails_only_its_runs():
    report = acnet.check("ipdm", Dividing, skip=UNATTEMPTED)
    assert (report.rules["FSF-2"], report.rules["FAN-3"]) == ("fail", "pass")
    assert "self.share = 1 /" in report.failures[0].remarks[0]


@pytest.mark.parametrize("wish", [KeyboardInterrupt, SystemExit, bdb.BdbQuit, pytest.fail.Exception])
def test_a_wish_to_stop_ends_the_whole_check(wish):
    class Interrupted(acnet.Ecu):
        def step(self):
            raise wish

    with pytest.raises(wish):
        acnet.check("ipdm", Interrupted)


def test_a_check_says_whom_it_judged_and_none_is_an_empty_seat():
    own, empty = acnet.check("ipdm", vehicle="reference"), acnet.check("ipdm", None, vehicle="reference")
    assert own and "ipdm=acnet" in str(own)
    assert len(empty.failures) == len(own.results) and "ipdm=empty" in str(empty)


DEBUGGED = """
import acnet
from my_ipdm import Ipdm

class Mine(Ipdm):
    def step(self):
        if self.time_s == 6:
            breakpoint()
        super().step()

car = acnet.Car(ambient_c=35, ecus={"ipdm": Mine})
car.set({"driver.ignition": "run", "panel.fan": 7, "panel.ac": True})
car.run("20s")
print("ended", car.time_s, car["plant.clutch"], car["ecm.dtcs"])
"""


def test_pdb_stops_the_cars_clock(tmp_path):
    (tmp_path / "debugged.py").write_text(DEBUGGED)
    typed = "p car\np self.inputs['CompressorRequest']\np car['plant.clutch']\np 'still', car.time_s\nc\n"
    env = {"PYTHONPATH": str(ROOT / "examples" / "python")}
    command = [sys.executable, tmp_path / "debugged.py"]
    said = subprocess.run(
        command, input=typed, env=env, capture_output=True, text=True, timeout=PATIENCE_S
    ).stdout
    for text in "at 6.0s>", "(Pdb) True", "middle of an ECU's turn", "('still', 6.0)", "ended 20.0 True []":
        assert text in said


def test_another_thread_sees_the_clock_stand_while_an_ecu_waits():
    class Waiting(Ipdm):
        def __init__(self):
            self.waits, self.may_go_on = threading.Event(), threading.Event()

        def step(self):
            if self.time_s == 3:
                self.waits.set()
                self.may_go_on.wait(PATIENCE_S)

    ecu = Waiting()
    car = acnet.Car(ecus={"ipdm": ecu})
    runner = threading.Thread(target=car.run, args=[5])
    runner.start()
    assert ecu.waits.wait(PATIENCE_S) and car.time_s == 3
    ecu.may_go_on.set()
    runner.join()
    assert car.time_s == 5
    with pytest.raises(acnet.Unsupported, match="Waiting cannot be copied"):
        car.copy()


def test_a_copy_has_an_ecu_of_its_own():
    car = cooling(ipdm=Counting)
    twin = car.copy()
    twin.inject("ecm", "high-pressure")
    twin.run(1)
    assert len(twin.ecus["ipdm"].times_s) == len(car.ecus["ipdm"].times_s) + 100
    assert (twin["plant.clutch"], car.ecus["ipdm"].inputs["CompressorRequest"]) == (False, True)

    twin = car.copy()
    for each in car, twin:
        each.run(30)
    assert (twin.get(), twin.time_s) == (car.get(), car.time_s)


@pytest.mark.parametrize(
    "given", [Counting, Counting(), lambda: Counting()], ids=["class", "instance", "function"]
)
def test_a_loss_of_power_makes_it_anew(given):
    car = cooling(ipdm=given)
    car.run(5 - car.time_s)
    first = car.ecus["ipdm"]
    car.inject("ipdm", "power-loss", duration="1s")
    car.expect("plant.clutch == false", within="200ms")
    car.expect("plant.clutch == true", within="3s")
    assert (first.times_s[-1], car.ecus["ipdm"].times_s[0]) == (5, 6)
    with pytest.raises(acnet.BadInput, match="has a seat already"):
        acnet.run("high-pressure", ecus={"ipdm": first})


def test_a_copy_follows_a_reference_to_the_car_and_refuses_one_that_it_cannot_follow():
    class Closing(Ipdm):
        def start(self):
            self.request = lambda: self.inputs["CompressorRequest"]

        def step(self):
            self.outputs["AcRelayCoil"] = self.request()

    car = cooling(ipdm=Closing)
    car.ecus["ipdm"].car = car
    twin = car.copy()
    assert twin.ecus["ipdm"].car is twin
    with pytest.raises(acnet.BadInput, match="another ECU's inputs"):
        twin.run(1)


def test_acnet_adds_counters_and_crcs_and_sends_only_what_was_written():
    class Ecm(acnet.Ecu):
        period = 1

        def step(self):
            if self.time_s >= 2:
                self.outputs["CoolingFanDemand"] = 0 if self.time_s < 4 else 250

    car = acnet.Car(ecus={"ecm": Ecm})
    car.set(COOLING)
    car.expect("age.EcmClimate == unknown", hold="1.9s")
    car.expect("period.EcmClimate == 0.1", within="200ms", hold="3s")
    car.expect(
        "can.CoolingFanDemand == 100 and counter_errors.EcmClimate == 0 and crc_errors.EcmClimate == 0"
    )
    assert car["age.EngineRequests"] is None


def test_it_can_take_and_make_raw_frames():
    dbc = cantools.database.load_file(ROOT / "dbc" / "vcan0.dbc")

    class Raw(acnet.Ecu):
        def start(self):
            self.request, self.ids = 0, set()

        def on_message(self, message):
            self.ids.add((message.channel, message.arbitration_id))
            if message.arbitration_id == 0x1F9:
                self.request = dbc.decode_message(0x1F9, message.data)["CompressorRequest"]
            if message.arbitration_id == 0x74D:
                self.send(can.Message(arbitration_id=0x76D, is_extended_id=False, data=b"\x02\x7e\x00"))

        def step(self):
            pins = [0, 0, self.request << 7]
            self.send(can.Message(arbitration_id=0x380, is_extended_id=False, data=pins, channel="vcan1"))

    car = cooling(ipdm=Raw)
    with car.uds("ipdm") as tester:
        tester.send(b"\x3e\x00")
        assert tester.wait_frame(0.05) == b"\x7e\x00"
    assert ("vcan1", 0x300) in car.ecus["ipdm"].ids and ("vcan0", 0x280) not in car.ecus["ipdm"].ids
    Raw.hears_all = True
    assert ("vcan0", 0x280) in cooling(ipdm=Raw).ecus["ipdm"].ids


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("AcRelais", 1, "did you mean `AcRelay`"),
        ("CompressorRequest", 1, "does not send that signal"),
        ("lost.EcmClimate", 1, "only for inputs"),
        ("FanDrive", float("nan"), "takes 0 to 100 %, not nan"),
        ("FanDrive", None, "not None"),
    ],
)
def test_a_wrong_output_is_named(name, value, cause):
    class Wrong(acnet.Ecu):
        def step(self):
            self.outputs[name] = value

    with pytest.raises(acnet.BadInput, match=cause):
        acnet.Car(ecus={"ipdm": Wrong})


@pytest.mark.parametrize("name", ["ipdm", "starter", "ipdm.fmu", "ipdm-ports.fmu", "ipdm-ports-fmi2.fmu"])
def test_a_program_or_an_fmu_gets_the_commands_verdicts(rig, c_ipdm, name):
    words = ["check", "ipdm", "--vehicle", "reference", "--ecu", f"ipdm={c_ipdm / name}"]
    said = rig.acnet(*words, status=None).stdout
    report = acnet.check("ipdm", c_ipdm / name, vehicle="reference")
    assert "".join(f"{result.text}\n" for result in report) in said
    assert report.passed == (name in ("ipdm", "ipdm.fmu"))


def test_a_program_outlives_the_thread_that_started_it_and_ends_with_its_car():
    cars, before = [], set(psutil.Process().children())
    starter = threading.Thread(target=lambda: cars.append(acnet.Car(ambient_c=35, ecus={"ipdm": "ecu-ipdm"})))
    starter.start()
    starter.join()
    with cars[0] as car:
        car.set(COOLING)
        car.expect("plant.clutch == true", within="5s", hold="1m")
        assert [child.name() for child in set(psutil.Process().children()) - before] == ["ecu-ipdm"]
        with pytest.raises(acnet.Unsupported, match="cannot be copied"):
            car.copy()
    assert set(psutil.Process().children()) <= before


def test_an_fmu_that_dies_or_a_program_that_hangs_does_not_take_python_along(c_ipdm):
    before = set(psutil.Process().children())
    with cooling(ipdm=c_ipdm / "ipdm.fmu") as car:
        [host] = set(psutil.Process().children()) - before
        host.send_signal(11)
        with pytest.raises(acnet.BrokeDown, match="crashed with SIGSEGV"):
            car.run(1)

    hanging = acnet.Program(["sh", "-c", "echo wake 1000; exec sleep 60"], turn_limit="100ms")
    with acnet.Car(ecus={"ipdm": hanging}) as car, pytest.raises(acnet.BrokeDown, match="it hangs"):
        car.run(1)
