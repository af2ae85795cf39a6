"""Compiles the C programs that tests and benchmarks run."""

import subprocess
from pathlib import Path

from rig import ROOT

IPDM_SOURCE = ROOT / "examples" / "ipdm"


def compile_c(source: Path, folder: Path, *flags: str) -> Path:
    program = folder / source.stem
    strict = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"]
    subprocess.run(["cc", *strict, *flags, "-o", program, source], check=True)
    return program


def compile_sockets(folder: Path, *flags: str) -> Path:
    return compile_c(Path(__file__).with_name("sockets.c"), folder, *flags, "-pthread")


def make_ipdm(folder: Path, *arguments: str, source: Path = IPDM_SOURCE) -> Path:
    """Builds the C example into `folder`, which it returns."""
    subprocess.run(["make", "--silent", "-C", source, f"OUT={folder}", *arguments], check=True)
    return folder
