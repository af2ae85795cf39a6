"""`acnet check`, as a command: its cases, its reports and its refusals; and stand-ins on the live network."""

import os
import re
import signal
import sys

import psutil
import pytest
from acnet import ECUS
from junitparser import JUnitXml
from rig import BIN_DIR, BRISK, PATIENCE_S, ROOT, SOON, is_gone, wait_for
from scenario_files import read, write

FAIL_SAFE = "fsf-2-ipdm-without-ecm"


def cases(report="check.xml"):
    return [case for suite in JUnitXml.fromfile(report) for case in suite]


def rules(case):
    return case.name.split(":")[0].split()


def test_with_no_seat_named_it_checks_all_of_acnets_own_ecus(command):
    said = command("check --junit check.xml").stdout
    assert [suite.name for suite in JUnitXml.fromfile("check.xml")] == list(ECUS)
    assert not re.search("^(warn|skip|FAIL|ERROR)", said, re.M)


@pytest.mark.parametrize("seat", ECUS)
def test_acnets_own_ecu_passes_as_an_outside_program(command, seat):
    said = command(f"check --ecu {seat}=ecu-{seat}").stdout
    assert re.findall("^(warn|skip|FAIL|ERROR)", said, re.M) == []
    assert (said.count("\nThe ") + 1, f"{seat}=stand-in" in said) == (1, True)


@pytest.mark.parametrize("seat", ECUS)
def test_with_the_seat_empty_every_case_fails_and_each_scenario_is_one_case(command, seat):
    command(f"check {seat} --without {seat} --junit check.xml", status=1)
    listed = command(f"check {seat} --list").stdout.splitlines()
    assert len(cases()) == len(listed) == len({case.classname for case in cases()})
    assert [case.name for case in cases() if case.is_passed or case.is_skipped] == []
    # One gap must not hide another.
    apart = [
        {"NET-1"},
        {"NET-3", "NET-6"},
        {"NET-4", "NET-5"},
        {"FSF-2", "FSF-3"},
        {"UDS-1", "UDS-2", "UDS-3"},
    ]
    assert all(sum(bool(group & set(rules(case))) for group in apart) <= 1 for case in cases())


def test_a_failure_says_what_was_expected_and_seen_and_is_plotted(command, c_ipdm, browser):
    line = f"check --ecu ipdm={c_ipdm}/starter --vehicle reference --skip uds,DIA-5"
    said = command(f"{line} --html check.html --junit check.xml", status=1).stdout
    assert re.search(
        r"^FAIL  FSF-2: .*\n.*expected pin.AcRelayCoil == false .* saw pin.AcRelayCoil = true", said, re.M
    )
    assert "ipdm: 4 rules skipped: DIA-5 UDS-1 UDS-2 UDS-3\n" in said
    assert {rules(case)[0] for case in cases() if case.is_skipped} == {"DIA-5", "UDS-1", "UDS-2", "UDS-3"}

    browser.get(f"file://{os.path.abspath('check.html')}")
    row = browser.find_element("css selector", ".rules tbody tr")
    assert row.text.split()[:2] == ["✗", "FSF-2"] and "saw pin.AcRelayCoil = true" in row.text
    link = row.find_element("css selector", "a.fail").get_attribute("href").split("#")[1]
    run = browser.find_element("id", link)
    assert "pin.FanDrive" in run.text and run.find_elements("css selector", "polyline")
    assert browser.get_log("browser") == []


def test_a_missed_figure_that_is_only_assumed_is_a_warning(command, rig):
    vehicle, changes = re.subn(
        r"(\ntimeout_s = \{ value = )2(\.0)?", r"\g<1>3", command("vehicles reference").stdout
    )
    assert changes == 1
    write("patient.toml", vehicle)
    write("patient.sh", f"read hello; (echo acnet 1 ipdm patient.toml; cat) | {BIN_DIR}/ecu-ipdm")
    words = ["--ecu", "ipdm=sh patient.sh", "--vehicle", "reference", "--junit", "check.xml"]
    said = rig.acnet("check", "ipdm", FAIL_SAFE, *words).stdout
    assert "warn  FSF-2" in said and "but for figures that acnet only assumes: FSF-2" in said
    (case,) = cases()
    assert case.is_passed and case.system_out.startswith("warning: ")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("plant", "not the plant's"),
        ("ipdm --skip FSF2", "did you mean `FSF-2`"),
        (f"ipdm {FAIL_SAFE} --skip FSF", "every case of the IPDM E/R is skipped"),
        (f"meter {FAIL_SAFE}", "no case judges the meter"),
        ("ipdm --vehicle mine.toml", "the built-in vehicles' figures"),
        ("ipdm --ecu ipdm=./nothing", "there is no program"),
        ("ipdm --speed 2", "no meaning in virtual time"),
    ],
)
def test_a_check_that_cannot_start_says_why_and_leaves_no_older_report(command, line, cause):
    write("mine.toml", command("vehicles reference").stdout.replace("value = 3.12", "value = 3.2"))
    command(f"check ipdm {FAIL_SAFE} --junit check.xml")
    assert cause in command(f"check {line} --junit check.xml", status=2).stderr
    assert "did not finish" in read("check.xml")


@pytest.mark.parametrize(("name", "ending"), [("ipdm", signal.SIGINT), ("ipdm.fmu", signal.SIGKILL)])
def test_up_seats_it_on_the_live_network_where_the_same_check_runs(command, rig, c_ipdm, name, ending):
    os.mkdir("tmp")
    rig.env["TMPDIR"] = os.path.abspath("tmp")
    up = rig.up("--speed", BRISK, "--ecu", f"ipdm={c_ipdm / name}")
    network = rig.connect()
    network.expect("plant.clutch == true", within=SOON)
    assert re.search(r"^ipdm +stand-in ", command("status").stdout, re.M)
    assert re.fullmatch(
        r"shadow.AcRelay +true\nlength.PowerStatus +6 bytes\n",
        command("get shadow.AcRelay length.PowerStatus").stdout,
    )
    assert "pin.AcRelayCoil" in command("get").stdout
    network.inject("ecm", "bus-off", duration="3s")
    wait_for(lambda: "U1000" in command("dtc ipdm").stdout, "its code, by UDS")

    named = f"{FAIL_SAFE} net-1-frames-of-ipdm net-8-restart-of-ipdm uds-2-lost-message-code-of-ipdm"
    said = command(f"check ipdm {named} --live").stdout
    assert "4 rules passed" in said and "(live; " in said and "ipdm=stand-in" in said

    family = psutil.Process(up.pid).children(recursive=True)
    up.send_signal(ending)
    up.wait(PATIENCE_S)
    wait_for(lambda: all(map(is_gone, family)), "every process to end")
    assert os.listdir("tmp") == []


def test_a_live_check_fails_a_wrong_ecu_and_skips_what_cannot_reach_an_outsider(command, rig, c_ipdm):
    rig.up("--speed", BRISK, "--ecu", f"ipdm={c_ipdm / 'starter'}", "--without", "meter")
    assert "FAIL  FSF-2" in command(f"check ipdm {FAIL_SAFE} --live", status=1).stdout
    said = command("check meter net-1-frames-of-meter net-8-restart-of-meter --live", status=1).stdout
    assert "FAIL  NET-1" in said and re.search("skip  NET-8.*power-loss is a fault inside the meter", said)
    assert "give it to `acnet up`" in command("check --live --ecu bcm=true", status=2).stderr


def test_a_live_run_waits_for_a_program_that_is_slow_to_start(command, rig):
    write("slow.sh", f"sleep 1.2; exec {sys.executable} {ROOT}/examples/ecm.py")
    write(
        "cools.toml", read(ROOT / "examples" / "own-ecm.toml").split("# At idle")[0].replace('"15s"', '"3s"')
    )
    rig.up("--ecu", "ecm=sh slow.sh")
    assert "ecm=stand-in" in command("run --live cools.toml").stdout


def test_a_live_stand_in_that_breaks_down_says_why_and_the_others_go_on(command, rig, c_ipdm):
    up = rig.up("--ecu", f"ipdm={c_ipdm / 'ipdm'}")
    (program,) = psutil.Process(rig.pid("ipdm")).children()
    program.send_signal(signal.SIGABRT)
    up.wait_for_output("acnet stand-in ipdm died")
    assert re.search(r"at [\d.]+s the IPDM E/R broke down: it crashed with SIGABRT", up.output())
    rig.start("stand-in", "ipdm", "--ecu", f"ipdm={c_ipdm / 'ipdm'}")
    rig.wait_until_ready()
    rig.connect().expect("plant.clutch == true", within=SOON)


def test_the_plant_is_refused_before_a_network_is_looked_for(rig):
    assert "not the plant's" in rig.acnet("check", "plant", "--live", status=2).stderr
