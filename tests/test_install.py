"""Both ways to install, each tried in a folder outside the checkout."""

import json
import os
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest
from rig import ECUS, ROOT

pytestmark = pytest.mark.install
TARGET_DIR = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target")
PACKAGES = ["acnet", *(f"ecu-{ecu}" for ecu in ECUS)]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def in_checkout(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def assert_works(rig, monkeypatch, bin_dir):
    monkeypatch.chdir(rig.folder)
    assert sorted(path.name for path in bin_dir.iterdir()) == sorted(PACKAGES)
    acnet = bin_dir / "acnet"
    assert rig.run(acnet, "--version").stdout == f"acnet {VERSION}\n"
    rig.run(acnet, "run", "seized-fan", "--csv", "run.csv")
    assert Path("run.csv").read_text().startswith("time_s,")
    rig.spawn(acnet, "up").wait_for_output("\nready")
    rig.expect("plant.clutch", True)


def test_the_tarball(rig, monkeypatch):
    with tarfile.open(ROOT / in_checkout("scripts/package")) as tarball:
        tarball.extractall(rig.folder, filter="data")
    [unpacked] = rig.folder.glob(f"acnet-{VERSION}-*")
    for name in ("README.md", "LICENSE-MIT", "completions/acnet.bash", "dbc/vcan0.dbc", "examples/ecm.py"):
        assert (unpacked / name).stat().st_size > 0
    assert_works(rig, monkeypatch, unpacked / "bin")


def test_cargo_install_from_git(rig, monkeypatch):
    # A repository of its own holds the files as they are now, committed or not.
    repository = TARGET_DIR / "install-test.git"
    in_checkout("git", "init", "--quiet", "--bare", repository)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email="]
    in_checkout(*git, "add", "--all")
    in_checkout(*git, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Snapshot")

    places = ["--root", rig.folder, "--target-dir", TARGET_DIR]
    # This tests that the repository holds all that a build needs. The tarball has the optimised programs.
    members = json.loads(in_checkout("cargo", "metadata", "--no-deps", "--format-version=1"))["packages"]
    quick = [f"--config=profile.release.package.{member['name']}.opt-level=0" for member in members]
    in_checkout("cargo", "install", "--locked", "--git", repository.as_uri(), *places, *quick, *PACKAGES)
    assert_works(rig, monkeypatch, rig.folder / "bin")
