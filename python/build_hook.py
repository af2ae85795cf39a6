"""Builds the native module and the six programs with one `cargo build`, and puts them in the wheel."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MODULE = "acnet/_native.abi3.so"
# The same as the feature `abi3-py310` in Cargo.toml, and `requires-python`.
OLDEST_PYTHON = "cp310"


def build(root: str) -> tuple[Path, list[Path]]:
    """Returns the module and the programs."""
    if sys.platform == "win32":
        raise SystemExit("acnet needs Linux or macOS; on Windows, use WSL")
    if not shutil.which("cargo"):
        raise SystemExit(
            "building acnet needs Rust 1.95 or later, and there is no `cargo`: see https://rustup.rs"
        )
    profile = os.environ.get("ACNET_CARGO_PROFILE", "release")
    command = ["cargo", "build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"]
    said = subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE).stdout
    built = [line for line in map(json.loads, said.splitlines()) if line["reason"] == "compiler-artifact"]
    [module] = [Path(it["filenames"][0]) for it in built if it["target"]["name"] == "acnet_python"]
    programs = [Path(it["executable"]) for it in built if it["executable"]]
    return module, [path for path in programs if path.name == "acnet" or path.name.startswith("ecu-")]


def platform_tag() -> str:
    """A Mac's Python may be universal, and what cargo builds is not."""
    system = "macosx_11_0" if sys.platform == "darwin" else sysconfig.get_platform().partition("-")[0]
    return f"{system}_{platform.machine()}"


# Its type parameters differ between hatchling's releases.
class BuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        module, programs = build(self.root)
        build_data["pure_python"], build_data["tag"] = False, f"{OLDEST_PYTHON}-abi3-{platform_tag()}"
        build_data["shared_scripts"] |= {str(program): program.name for program in programs}
        if version == "editable":
            # A link, so that each later `cargo build` takes effect.
            link = Path(self.root, "python", MODULE)
            link.unlink(missing_ok=True)
            link.symlink_to(module)
        else:
            build_data["force_include"][str(module)] = MODULE
