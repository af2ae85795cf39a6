"""The programs in examples/, run as their users run them."""

import shlex
import sys

import pytest
from rig import PATIENCE_S, ROOT, SOON, codes

EXAMPLES = ROOT / "examples"
JUDGE = ("run", "--live", EXAMPLES / "own-ecm.toml")


def seat_ecm(rig, program):
    up = rig.up("--without", "ecm")
    ecm = rig.spawn(sys.executable, program, "--port", rig.port("bus"), "--dbc", ROOT / "dbc")
    rig.connect().expect("plant.clutch == true", within=SOON)
    return up, ecm


def judge_in_virtual_time(*program):
    return (
        "run",
        EXAMPLES / "own-ecm.toml",
        "--ecu",
        f"ecm={shlex.join(map(str, [sys.executable, *program]))}",
    )


def ecm_that_cuts_late(rig):
    source = (EXAMPLES / "ecm.py").read_text()
    assert source.count("3.12") == 1
    wrong = rig.folder / "ecm.py"
    wrong.write_text(source.replace("3.12", "3.13"))
    return wrong


def test_the_python_ecm_passes_its_scenario_and_ends_when_the_network_does(rig):
    up, ecm = seat_ecm(rig, EXAMPLES / "ecm.py")
    rig.acnet(*JUDGE)
    # The others have taken its counters and checksums.
    assert codes(rig.connect(), ["acamp", "bcm", "ipdm", "meter"]) == {}
    up.terminate()
    assert (ecm.wait(PATIENCE_S), ecm.output()) == (1, "the buses are silent\n")


def test_an_ecm_that_cuts_a_little_late_fails_the_scenario(rig):
    seat_ecm(rig, ecm_that_cuts_late(rig))
    done = rig.acnet(*JUDGE, status=1)
    assert "pin.AcRelayCoil == false" in done.stdout + done.stderr


def test_the_python_ecm_passes_in_virtual_time_with_the_same_bytes_from_any_folder(rig, monkeypatch):
    logs = [rig.folder / "first.log", rig.folder / "second.log"]
    for folder, log in zip([ROOT, rig.folder], logs, strict=True):
        monkeypatch.chdir(folder)
        rig.acnet(*judge_in_virtual_time(EXAMPLES / "ecm.py"), "--candump", log)
    assert logs[0].read_bytes() == logs[1].read_bytes()
    # EngineRequests comes every 10 ms, for the scenario's 15 s.
    assert logs[0].read_text().count(" 1F9#") == pytest.approx(1500, abs=10)


def test_an_ecm_that_cuts_a_little_late_fails_in_virtual_time_too(rig):
    done = rig.acnet(*judge_in_virtual_time(ecm_that_cuts_late(rig), "--dbc", ROOT / "dbc"), status=1)
    assert "pin.AcRelayCoil == false" in done.stdout + done.stderr


def test_the_grpc_client_trips_the_pressure_cut_and_leaves_no_fault(network, rig):
    said = rig.run(sys.executable, EXAMPLES / "grpc_client.py", "--port-offset", str(rig.offset)).stdout
    assert said.splitlines()[1:] == [
        "ipdm.ac_relay is False",
        "the ECM reads 3.5 MPa and cuts for high-pressure",
        "ipdm.ac_relay is True",
    ]
    assert network.faults() == []


@pytest.mark.acnet(vehicle="xtrail-t32", speed=4)
def test_the_uds_tester_does_a_workshops_jobs(network, rig):
    def tester(command, status=0):
        program = [sys.executable, EXAMPLES / "uds_tester.py", "--port", str(rig.port("bus"))]
        return rig.run(*program, *command.split(), status=status)

    network.inject("acamp", "ambient-sensor-open", duration="3s")
    network.expect("acamp.dtcs == B257C", within=SOON)
    network.expect("acamp.current_dtcs == none", within=SOON)
    assert tester("acamp codes").stdout == "B257C history\n"
    tester("acamp clear")
    assert network["acamp.dtcs"] == []

    tester("acamp write 2101 09")
    assert network["acamp.evaporator_target_c"] == 9
    assert tester("acamp read 2101").stdout == "09\n"
    assert "RequestOutOfRange" in tester("acamp write 2101 20", status=1).stderr
    assert tester("acamp routine 3101").stdout == "done\n"

    relay = rig.rpc("bcm", "Control/WatchState")(names=["bcm.defogger_relay"], values_only=True)
    tester("bcm test 1307 01 --seconds 1")
    assert any(state.values["bcm.defogger_relay"] for state in relay)
    relay.cancel()
