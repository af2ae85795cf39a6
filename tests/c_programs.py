"""Compiles the tests' C program."""

import subprocess
from pathlib import Path


def compile_sockets(folder, *flags):
    program = folder / "sockets"
    strict = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"]
    source = Path(__file__).with_name("sockets.c")
    subprocess.run(["cc", *strict, *flags, "-pthread", "-o", program, source], check=True)
    return program
