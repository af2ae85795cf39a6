"""`docker compose up`, seen from the host through its published ports."""

import json
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest
from rig import NODES, PORTS, ROOT, Rig, is_free, wait_for

pytestmark = pytest.mark.compose
SERVICES = {"bus", "dashboard", *NODES}


class Containers(Rig):
    """A rig on the standard ports, where `acnet bus` picks the transport."""

    def __init__(self):
        super().__init__()
        del self.env["ACNET_BUS"]

    def _claim_offset(self):
        return 0

    def compose(self, *args):
        """It has no time limit, since it may compile."""
        command = ["docker", "compose", "--project-name", "acnet-test", *args]
        done = subprocess.run(command, cwd=ROOT, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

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
def composed(**variables):
    with Containers() as containers:
        containers.env |= variables
        try:
            containers.compose("up", "--wait", "--wait-timeout", "180")
            yield containers
        finally:
            print(containers.compose("logs"))
            containers.compose("down")


def test_it_becomes_healthy_takes_faults_and_stops_cleanly(image):
    with composed() as car:
        assert car.report("Health") == dict.fromkeys(SERVICES, "healthy")
        car.expect("plant.clutch", True)
        assert car.codes() == {}

        car.grpcurl("ecm", "Control/InjectFault", {"name": "high-pressure"})
        car.expect("can.CompressorRequest", False)
        car.expect("can.AcRelay", False)
        car.grpcurl("ecm", "Control/ClearFaults")
        car.expect("plant.clutch", True)
        car.grpcurl("acamp", "Control/InjectFault", {"name": "ambient-sensor-open"})
        dtcs = wait_for(lambda: car.grpcurl("acamp", "Control/ReadDtcs").get("dtcs"), "a code")
        assert [dtc["code"] for dtc in dtcs] == ["B257C"] and car.get("plant.clutch")

        assert "AcRelay=1" in car.acnet("dump", "vcan0,625:7FF", "--decode", "-n", "1").stdout
        assert " 35D " in car.compose("exec", "bus", "acnet", "dump", "vcan0,35D:7FF", "-n", "1")
        assert "candump" in car.compose("exec", "bus", "which", "candump")
        assert car.compose("exec", "ecm", "whoami") == "nobody\n"
        car.compose("exec", "bus", "acnet", "run", "scenarios/high-pressure.toml")
        with build_opener(ProxyHandler({})).open("http://localhost:8080/") as page:
            assert "text/html" in page.headers["Content-Type"]

        car.grpcurl("acamp", "Control/ClearFaults")
        car.expect("acamp.current_dtcs", [])
        before = car.grpcurl("acamp", "Control/ReadDtcs")["dtcs"]
        car.compose("restart", "acamp")
        car.wait_until_ready()
        assert car.grpcurl("acamp", "Control/ReadDtcs")["dtcs"] == before

        car.compose("kill", "ecm")
        car.expect("ipdm.ac_relay", False)
        car.compose("start", "ecm")
        car.expect("ipdm.ac_relay", True)

        car.compose("stop")
        assert car.report("ExitCode") == dict.fromkeys(SERVICES, 0)


def test_a_program_on_the_host_takes_an_empty_seat(image):
    with composed(ACNET_WITHOUT="ecm") as car:
        assert "The seat of ecm is empty" in car.compose("logs", "ecm")
        car.compose("exec", "bus", "acnet", "status")
        assert not car.get("plant.clutch")
        car.spawn(sys.executable, ROOT / "examples" / "ecm.py", "--dbc", ROOT / "dbc")
        car.expect("plant.clutch", True)
