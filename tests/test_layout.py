"""The crates depend on each other as docs/development.md says."""

import re
import tomllib

from rig import ROOT

MANIFESTS = [
    path
    for pattern in (
        "crates/core/*",
        "crates/io/*",
        "crates/shelf",
        "crates/acnet",
        "crates/python",
        "ecu-*",
        "proto",
    )
    for path in sorted(ROOT.glob(f"{pattern}/Cargo.toml"))
]
CRATES = {str(path.parent.relative_to(ROOT)): tomllib.loads(path.read_text()) for path in MANIFESTS}
FOLDERS = {crate["package"]["name"]: folder for folder, crate in CRATES.items()}


def documented_folders():
    layout = (ROOT / "docs" / "development.md").read_text().split("## Layout")[1].split("\n## ")[0]
    patterns = re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (.*?) \|", layout, re.M)))
    return [str(path.relative_to(ROOT)) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def needs(folder):
    """The folders of the crates that its library cannot do without, near and far."""
    dependencies = CRATES[folder].get("dependencies", {}).items()
    near = {FOLDERS[name] for name, how in dependencies if name in FOLDERS and not how.get("optional")}
    return near.union(*map(needs, near))


def test_the_docs_list_every_crate_below_all_that_it_needs():
    order = documented_folders()
    assert sorted(order) == sorted(CRATES)
    for place, folder in enumerate(order):
        assert needs(folder) <= set(order[:place]), folder


def test_the_core_does_no_io():
    doors = re.compile(r"\b(fs|net|env|process|thread)::|\b(Instant|SystemTime|println|eprintln|tokio)\b")
    for pattern in ("crates/core/*/src/**/*.rs", "ecu-*/src/**/*.rs"):
        sources = [path for path in ROOT.glob(pattern) if path.name != "main.rs"]
        assert sources
        assert [path for path in sources if doors.search(path.read_text())] == []


def test_an_ecu_and_its_process_know_neither_the_plant_nor_the_whole_car():
    whole = {"crates/core/plant", "crates/core/car", "crates/core/sim", "crates/io/live"}
    for folder in [*(it for it in CRATES if it.startswith("ecu-")), "crates/io/runtime"]:
        assert not needs(folder) & whole, folder
