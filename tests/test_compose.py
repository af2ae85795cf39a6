"""`docker compose up`, seen from the host through its published ports."""

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from acnet.live import NODES, PORTS, is_free
from checkout import snapshot
from classroom import Client
from rig import ROOT, SOON, Rig, codes, wait_for
from terminal import Terminal
from traffic import heard

pytestmark = pytest.mark.compose
SERVICES = {"bus", "dashboard", *NODES}


class Containers(Rig):
    """A rig on the standard ports, where `acnet bus` picks the transport."""

    def __init__(self, checkout=ROOT):
        super().__init__(offset=0)
        self.checkout = checkout
        del self.env["ACNET_BUS"]
        self.env |= {"COMPOSE_PROJECT_NAME": "acnet-test", "BUILDKIT_PROGRESS": "plain"}

    def compose(self, *args):
        """It has no time limit, since it may compile."""
        command = ["docker", "compose", *args]
        done = subprocess.run(command, cwd=self.checkout, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr if args[0] == "build" else done.stdout

    def report(self, field):
        lines = self.compose("ps", "--all", "--format", "json").splitlines()
        return {row["Service"]: row[field] for row in map(json.loads, lines)}


def succeeds(command):
    return subprocess.run(command, shell=True, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def image():
    if not succeeds("docker info && docker compose version"):
        pytest.skip("needs a Docker engine and `docker compose`")
    for base in ("rust:1.95-bookworm", "debian:bookworm-slim"):
        if not succeeds(f"docker image inspect {base} || docker pull {base}"):
            pytest.skip(f"cannot pull {base}; scripts/stand-in-images builds a stand-in")
    with Containers() as containers:
        containers.compose("down")
        if not all(map(is_free, PORTS.values())):
            pytest.skip("another network has the standard ports")
        containers.compose("build")


@contextmanager
def composed(checkout=ROOT, **variables):
    with Containers(checkout) as containers:
        containers.env |= variables
        try:
            containers.compose("up", "--wait", "--wait-timeout", "180")
            yield containers
        finally:
            print(containers.compose("logs"))
            containers.compose("down", "--volumes")


def test_the_first_screen_of_the_readme_word_for_word(image):
    first_screen = (ROOT / "README.md").read_text().split("\n## ")[0]
    up, *lines = "".join(re.findall(r"```sh\n(.*?)```", first_screen, re.DOTALL)).splitlines()
    shown = {
        "docker compose exec bus candump": r"vcan0  35D   \[8\]  A1 00",
        "alias": "",
        "acnet dump": r":: EngineData",
        "acnet exec": r"(vcan0  625   \[6\]  00 80 00 00 00 00\s+){5}",
        "acnet fault": "high-pressure",
        "acnet status": r"BLOCKED",
        "acnet run": "1 passed, 0 failed",
        "grpcurl": "ambient-sensor-open",
    }
    # As on a new machine, `up` must build the image itself.
    subprocess.run(["docker", "image", "rm", "--no-prune", "acnet:local"], check=True)
    with Containers() as car, Terminal(car.env) as first, Terminal(car.env) as second:
        try:
            first.type(up)
            first.wait_for(r"dashboard-1 .*http://", timeout_s=600)
            car.wait_until_ready()
            car.connect().expect("plant.clutch == true", within=SOON)
            for line, (beginning, pattern) in zip(lines, shown.items(), strict=True):
                assert line.startswith(beginning)
                second.type(line)
                if "until Ctrl-C" in line:
                    second.wait_for(pattern)
                    second.interrupt()
                status, output = second.finish()
                assert status == 0 and re.search(pattern, output), f"{line}: {status}\n{output}"
            first.interrupt()
            first.finish()
            assert car.report("ExitCode") == dict.fromkeys(SERVICES, 0)
        finally:
            car.compose("down", "--volumes")


def test_the_class_runs_alone_on_loopback_and_its_students_outlast_its_container(image):
    def started(room):
        room.compose("up", "--wait", "class")
        return re.findall(r"students: http://localhost:8085/\?code=(\S+)", room.compose("logs", "class"))

    with Containers() as room:
        room.env["CLASS_LAB"] = "labs/qx56-clutch.toml"
        try:
            [code] = wait_for(lambda: started(room), "the students' address")
            assert room.report("Health") == {"class": "healthy"}
            assert room.compose("port", "class", "8085").strip() == "127.0.0.1:8085"
            seat = Client(8085).does("join", code=code, name="Ada")["seat"]
            room.compose("down", "class")
            assert wait_for(lambda: started(room), "the students' address") == [code]
            assert "QX56" in Client(8085, f"seat={seat}").gets("lobby")["lab"]["name"]
        finally:
            room.compose("--profile", "class", "down", "--volumes")


def test_every_program_in_the_containers_has_the_buses(image):
    with composed() as car:
        listener = car.can_bus()
        listener.set_filters([{"can_id": 0x7A0, "can_mask": 0x7F0}])
        car.compose("exec", "ecm", "sh", "-c", "cansend vcan0 7A1#01 && /usr/bin/cansend vcan0 7A2#02")
        car.compose("exec", "bus", "acnet", "exec", "cansend", "vcan0", "7A3#03")
        assert heard(listener, 3) == ["7A1#01", "7A2#02", "7A3#03"]
        assert " vcan1 " in car.compose("exec", "dashboard", "candump", "-L", "-n", "100", "any")


@pytest.fixture(scope="module")
def clone(image, tmp_path_factory):
    """As Windows and a strict umask leave it, and owned by somebody who is none of the containers' users."""
    folder = tmp_path_factory.mktemp("clone")
    clone = folder / "acnet"
    command = [
        "git",
        "clone",
        "--quiet",
        "--config",
        "core.autocrlf=true",
        snapshot(folder / "origin"),
        clone,
    ]
    subprocess.run(command, check=True, umask=0o077)
    assert b"\r" not in (clone / "scripts" / "up").read_bytes()
    # An older clone, or an editor, may still have done this.
    seat = clone / "scripts" / "seat"
    seat.write_bytes(seat.read_bytes().replace(b"\n", b"\r\n"))
    compose_file = clone / "docker-compose.yml"
    compose_file.write_text(compose_file.read_text().replace("acnet:local", "acnet:test-clone"))
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "1234:1234", clone], check=True)
    with Containers(clone) as containers:
        containers.compose("build")
    yield clone
    subprocess.run(["docker", "image", "rm", "acnet:test-clone"], check=True)


def test_a_clone_with_autocrlf_and_umask_077_runs_its_own_files(clone):
    assert (clone / "vehicles").stat().st_mode & 0o077 == 0
    with composed(clone, ACNET_VEHICLE="vehicles/altima-2014.toml") as car:
        assert car.report("Health") == dict.fromkeys(SERVICES, "healthy")
        assert "vehicles/altima-2014.toml" in car.compose("logs", "ecm")
        car.connect().expect("plant.clutch == true", within=SOON)
        assert " 35D " in car.compose("exec", "bus", "candump", "-n", "1", "vcan0,35D:7FF")
        car.compose("exec", "bus", "acnet", "run", "scenarios/high-pressure.toml")


def test_an_edited_doc_compiles_nothing_and_a_scenario_only_the_command(clone):
    def compiled_after_editing(*names):
        for name in names:
            with (clone / name).open("a") as file:
                file.write(f"\n# {uuid.uuid4()}\n")
        with Containers(clone) as containers:
            return re.findall(r"Compiling\S* (\S+) v", containers.compose("build"))

    assert compiled_after_editing("README.md", "docs/buses.md", "examples/ecm.py") == []
    assert compiled_after_editing("scenarios/high-pressure.toml") == ["acnet-shelf", "acnet"]


def test_it_becomes_healthy_takes_faults_and_stops_cleanly(image):
    with composed() as car:
        assert car.report("Health") == dict.fromkeys(SERVICES, "healthy")
        network = car.connect()
        network.expect("plant.clutch == true", within=SOON)
        assert codes(network) == {}

        car.grpcurl("ecm", "Control/InjectFault", {"name": "high-pressure"})
        network.expect("can.CompressorRequest == false", within=SOON)
        network.expect("can.AcRelay == false", within=SOON)
        car.grpcurl("ecm", "Control/ClearFaults")
        network.expect("plant.clutch == true", within=SOON)
        car.grpcurl("acamp", "Control/InjectFault", {"name": "ambient-sensor-open"})
        dtcs = wait_for(lambda: car.grpcurl("acamp", "Control/ReadDtcs").get("dtcs"), "a code")
        assert [dtc["code"] for dtc in dtcs] == ["B257C"] and network["plant.clutch"]

        assert "AcRelay=1" in car.acnet("dump", "vcan0,625:7FF", "--decode", "-n", "1").stdout
        assert " 35D " in car.compose("exec", "bus", "acnet", "dump", "vcan0,35D:7FF", "-n", "1")
        assert car.compose("exec", "ecm", "whoami") == "nobody\n"
        car.compose("exec", "bus", "acnet", "run", "scenarios/high-pressure.toml")
        with build_opener(ProxyHandler({})).open("http://localhost:8080/") as page:
            assert "text/html" in page.headers["Content-Type"]

        car.grpcurl("acamp", "Control/ClearFaults")
        network.expect("acamp.current_dtcs == none", within=SOON)
        before = car.grpcurl("acamp", "Control/ReadDtcs")["dtcs"]
        car.compose("restart", "acamp")
        car.wait_until_ready()
        assert car.grpcurl("acamp", "Control/ReadDtcs")["dtcs"] == before

        car.compose("kill", "ecm")
        network.expect("ipdm.ac_relay == false", within=SOON)
        car.compose("start", "ecm")
        network.expect("ipdm.ac_relay == true", within=SOON)

        car.compose("stop")
        assert car.report("ExitCode") == dict.fromkeys(SERVICES, 0)


def test_a_program_on_the_host_takes_an_empty_seat(image):
    with composed(ACNET_WITHOUT="ecm") as car:
        assert "The seat of ecm is empty" in car.compose("logs", "ecm")
        car.compose("exec", "bus", "acnet", "status")
        network = car.connect()
        assert not network["plant.clutch"]
        car.spawn(sys.executable, ROOT / "examples" / "ecm.py", "--dbc", ROOT / "dbc")
        network.expect("plant.clutch == true", within=SOON)
