"""An FMU made by pythonfmu, in the IPDM E/R's seat."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from scenario_files import write

MODEL = """
from pythonfmu import Boolean, Fmi2Causality, Fmi2Slave, Fmi2Variability, Real, String


class Ipdm(Fmi2Slave):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.vehicle, self.CompressorRequest, self.AcRelayCoil, self.uptime_s = "", False, False, 0.0
        self.register_variable(
            String("vehicle", causality=Fmi2Causality.parameter, variability=Fmi2Variability.fixed)
        )
        self.register_variable(Boolean("CompressorRequest", causality=Fmi2Causality.input))
        self.register_variable(Boolean("AcRelayCoil", causality=Fmi2Causality.output))
        self.register_variable(Real("uptime_s", causality=Fmi2Causality.output))

    def do_step(self, time_s, step_s):
        import numpy  # It is an extension, and only the tests' own environment has it.

        self.AcRelayCoil = self.CompressorRequest
        self.uptime_s = float(numpy.add(self.uptime_s, step_s))
        # MORE
        return True
"""
SCENARIO = """
name = "The relay follows the request, also after a restart"
vehicles = ["reference"]
duration = "30s"
step = [
  { at = "0s", set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true } },
  { at = "10s", expect = "plant.clutch == true" },
  { at = "10s", expect = "pin.FanDrive == 10" },
  { at = "11s", inject = { node = "ipdm", fault = "power-loss", duration = "1s" } },
  { at = "11s", expect = "plant.clutch == false", within = "500ms" },
  { at = "13s", inject = { node = "ipdm", fault = "power-loss", duration = "1s" } },
  { at = "15s", inject = { node = "ipdm", fault = "power-loss", duration = "5s" } },
  { at = "29s", expect = "plant.clutch == true" },
  { at = "29s", expect = "pin.FanDrive == 9" },
]
"""
RUN = "run relay.toml --ecu ipdm=Ipdm.fmu"


def put_first_on_path(rig, folder):
    rig.env["PATH"] = f"{folder}{os.pathsep}{rig.env['PATH']}"


@pytest.fixture(autouse=True)
def own_python_first(rig):
    """As in an active virtual environment."""
    put_first_on_path(rig, Path(sys.executable).parent)


def export(more=""):
    write("ipdm.py", MODEL.replace("# MORE", more))
    subprocess.run([sys.executable, "-m", "pythonfmu", "build", "--file", "ipdm.py"], check=True)
    write("Ipdm.map.toml", 'ports.uptime_s = "FanDrive"')
    write("relay.toml", SCENARIO)


def test_it_cools_the_car_and_survives_losses_of_power(command):
    export()
    done = command(RUN)
    assert "no port feeds these signals: AcRelay, EcvDrive" in done.stderr


def test_an_exception_fails_the_run_and_shows_what_the_model_printed(command):
    export("if time_s >= 2: print('on', self.vehicle); raise ValueError('100%s too hot')")
    done = command(RUN, status=1)
    for expected in ("fmi2DoStep returned", "100%s too hot", "on reference"):
        assert expected in done.stdout + done.stderr


def test_without_pythons_library_it_says_how_to_get_it(command, rig, tmp_path):
    export()
    write("bin/python3", "#!/bin/sh\necho /opt/static/python3\n")
    os.chmod("bin/python3", 0o755)
    put_first_on_path(rig, tmp_path / "bin")
    refusal = command(RUN, status=2).stderr
    assert "/opt/static/python3 has none" in refusal and "apt install python3 libpython3-dev" in refusal
