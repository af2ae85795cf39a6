"""Both ways to install, each tried in a folder outside the checkout."""

import hashlib
import json
import os
import shutil
import tarfile
import tomllib
from pathlib import Path

import pytest
from checkout import in_checkout, snapshot
from rig import ECUS, ROOT

pytestmark = pytest.mark.install
TARGET_DIR = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target")
PACKAGES = ["acnet", *(f"ecu-{ecu}" for ecu in ECUS)]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def digests_of_own_programs():
    return [hashlib.sha256((TARGET_DIR / "release" / name).read_bytes()).digest() for name in PACKAGES]


def assert_works(rig, monkeypatch, bin_dir):
    monkeypatch.chdir(rig.folder)
    assert sorted(path.name for path in bin_dir.iterdir()) == sorted(PACKAGES)
    acnet = bin_dir / "acnet"
    assert rig.run(acnet, "--version").stdout == f"acnet {VERSION}\n"
    rig.run(acnet, "run", "seized-fan", "--csv", "run.csv")
    assert Path("run.csv").read_text().startswith("time_s,")
    rig.spawn(acnet, "up").wait_for_output("\nready")
    rig.expect("plant.clutch", True)
    assert " 35D " in rig.run(acnet, "exec", "--", "candump", "-n", "1", "vcan0,35D:7FF").stdout


def test_the_tarball(rig, monkeypatch):
    with tarfile.open(ROOT / in_checkout("scripts/package")) as tarball:
        tarball.extractall(rig.folder, filter="data")
    [unpacked] = rig.folder.glob(f"acnet-{VERSION}-*")
    for name in ("README.md", "LICENSE-MIT", "completions/acnet.bash", "dbc/vcan0.dbc", "examples/ecm.py"):
        assert (unpacked / name).stat().st_size > 0
    assert_works(rig, monkeypatch, unpacked / "bin")


def test_cargo_install_from_git(rig, monkeypatch):
    repository = snapshot(TARGET_DIR / "install-test.git")
    # cargo moves the programs out of the folder that it builds in. A copy saves compiling the dependencies.
    build_dir, own_programs = rig.folder / "target", digests_of_own_programs()
    for part in (".fingerprint", "build", "deps"):
        shutil.copytree(TARGET_DIR / "release" / part, build_dir / "release" / part)
    places = ["--root", rig.folder, "--target-dir", build_dir]
    # This tests that the repository holds all that a build needs. The tarball has the optimised programs.
    members = json.loads(in_checkout("cargo", "metadata", "--no-deps", "--format-version=1"))["packages"]
    quick = [f"--config=profile.release.package.{member['name']}.opt-level=0" for member in members]
    in_checkout("cargo", "install", "--locked", "--git", repository.as_uri(), *places, *quick, *PACKAGES)
    assert_works(rig, monkeypatch, rig.folder / "bin")
    assert digests_of_own_programs() == own_programs
