"""Each way to install, each tried in a folder outside the checkout."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import acnet
import pytest
from checkout import in_checkout, snapshot
from rig import ROOT

pytestmark = pytest.mark.install
TARGET_DIR = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target")
PACKAGES = ["acnet", *(f"ecu-{ecu}" for ecu in acnet.ECUS)]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def digests_of_own_programs():
    return [hashlib.sha256((TARGET_DIR / "release" / name).read_bytes()).digest() for name in PACKAGES]


def assert_works(rig, monkeypatch, bin_dir):
    monkeypatch.chdir(rig.folder)
    assert sorted(path.name for path in bin_dir.iterdir()) == sorted(PACKAGES)
    assert_programs_work(rig, bin_dir / "acnet")


def assert_programs_work(rig, command):
    assert rig.run(command, "--version").stdout == f"acnet {VERSION}\n"
    rig.run(command, "run", "seized-fan", "--csv", "run.csv")
    assert Path("run.csv").read_text().startswith("time_s,")
    rig.spawn(command, "up").wait_for_output("\nready")
    with acnet.connect(port_offset=rig.offset) as live:
        live.expect("plant.clutch == true", within="30s")
    assert " 35D " in rig.run(command, "exec", "--", "candump", "-n", "1", "vcan0,35D:7FF").stdout


def test_the_tarball(rig, monkeypatch):
    with tarfile.open(ROOT / in_checkout("scripts/package")) as tarball:
        tarball.extractall(rig.folder, filter="data")
    [unpacked] = rig.folder.glob(f"acnet-{VERSION}-*")
    for name in ("README.md", "LICENSE-MIT", "completions/acnet.bash", "dbc/vcan0.dbc", "examples/ecm.py"):
        assert (unpacked / name).stat().st_size > 0
    assert_works(rig, monkeypatch, unpacked / "bin")


@pytest.fixture
def quick_build(rig):
    """Cargo's settings for a build from git, and the folder that it builds in.

    Such a test shows that the repository holds all that a build needs. The others have optimised programs.
    """
    # cargo moves the programs out of the folder that it builds in. A copy saves compiling the dependencies.
    build_dir, own_programs = rig.folder / "target", digests_of_own_programs()
    for part in (".fingerprint", "build", "deps"):
        shutil.copytree(TARGET_DIR / "release" / part, build_dir / "release" / part)
    members = json.loads(in_checkout("cargo", "metadata", "--no-deps", "--format-version=1"))["packages"]
    settings = rig.folder / ".cargo" / "config.toml"
    settings.parent.mkdir()
    settings.write_text("".join(f"profile.release.package.{it['name']}.opt-level = 0\n" for it in members))
    yield settings, build_dir
    assert digests_of_own_programs() == own_programs


def test_cargo_install_from_git(rig, monkeypatch, quick_build):
    repository, (settings, build_dir) = snapshot(TARGET_DIR / "install-test.git"), quick_build
    places = ["--root", rig.folder, "--target-dir", build_dir, "--config", settings]
    in_checkout("cargo", "install", "--locked", "--git", repository.as_uri(), *places, *PACKAGES)
    assert_works(rig, monkeypatch, rig.folder / "bin")


FIRST_USE = """
import acnet, can, importlib.util, sys

assert [extra for extra in ("pandas", "matplotlib", "dask") if importlib.util.find_spec(extra)] == []
assert acnet.__file__.startswith(sys.prefix)
car = acnet.Car("reference", ambient_c=35, ecus={"ipdm": "ecu-ipdm"})
car.set({"driver.ignition": "run", "panel.fan": 7, "panel.ac": True})
car.expect("plant.clutch == true", within="5s")
with can.Bus(interface="acnet", channel="vcan0", car=car) as bus, acnet.Network() as network:
    assert bus.recv(1) and car.uds("ecm").is_open() and acnet.run("seized-fan")
    network.expect("plant.clutch == true", within="30s")
"""


def assert_pip_installs(rig, monkeypatch, source, **variables):
    """Into a new environment, which is not activated."""
    monkeypatch.chdir(rig.folder)
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    bin_dir = rig.folder / "env" / "bin"
    subprocess.run([bin_dir / "pip", "install", "--quiet", source], env=os.environ | variables, check=True)
    assert set(PACKAGES) <= {path.name for path in bin_dir.iterdir()}
    [package] = rig.folder.glob("env/lib/*/site-packages/acnet")
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {path.name for path in package.iterdir()}
    rig.env["PATH"] = "/usr/bin:/bin"
    rig.run(bin_dir / "python", "-c", FIRST_USE)
    assert_programs_work(rig, bin_dir / "acnet")


def test_the_wheel(rig, monkeypatch):
    in_checkout(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", rig.folder, ".")
    [wheel] = rig.folder.glob(f"acnet-{VERSION}-cp310-abi3-*.whl")
    assert_pip_installs(rig, monkeypatch, wheel)


def test_pip_install_from_git(rig, monkeypatch, quick_build):
    repository, (_, build_dir) = snapshot(TARGET_DIR / "install-test.git"), quick_build
    # pip clones below TMPDIR, so cargo finds the settings above it.
    places = {"TMPDIR": str(rig.folder), "CARGO_TARGET_DIR": str(build_dir)}
    assert_pip_installs(rig, monkeypatch, f"git+{repository.as_uri()}", **places)
