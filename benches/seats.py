"""The user's ECU in virtual time: the C example as a program and as FMUs, each beside its target.

It runs the installed package's `acnet`, for about two minutes. Use a release build and an idle Linux machine
with two cores or more. Figures are medians, and include the start of the processes. The exit status is 1 if
a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from virtual import CORES, REPEATS, ratio, seconds

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bench_table import Row, report  # noqa: E402
from c_programs import compile_c, make_ipdm  # noqa: E402
from rig import BIN_DIR  # noqa: E402

PROGRAM_HOURS = 0.1
FMU_HOURS = 3
FMUS = {
    "ipdm.fmu": "FMI 3 with FMI-LS-BUS",
    "ipdm-ports.fmu": "FMI 3 with plain ports",
    "ipdm-ports-fmi2.fmu": "FMI 2 with plain ports",
}


def round_trips_per_s(round_trip: Path, cores: int) -> float:
    os.sched_setaffinity(0, CORES[:cores])
    return float(subprocess.run([round_trip], stdout=subprocess.PIPE, check=True).stdout)


def steps_per_s(built: Path) -> float:
    """acnet has every core to choose from, and places itself and the program."""
    step_count = PROGRAM_HOURS * 3_600_000
    return step_count / seconds(len(CORES), PROGRAM_HOURS, "run", "--ecu", f"ipdm={built / 'ipdm'} 1")


def program(built: Path) -> Iterator[Row]:
    """The three take turns, since a machine's own speed wanders."""
    round_trip = compile_c(Path(__file__).with_name("round_trip.c"), built)
    rounds = [
        (round_trips_per_s(round_trip, len(CORES)), round_trips_per_s(round_trip, 1), steps_per_s(built))
        for _ in range(REPEATS)
    ]
    unpinned, pinned, steps = zip(*rounds, strict=True)

    def rate(what: str, rates: tuple[float, ...]) -> Row:
        return Row(what, f"{statistics.median(rates):,.0f} /s ({min(rates):,.0f} to {max(rates):,.0f})")

    def against(pair: tuple[float, ...]) -> tuple[float, str]:
        gains = [ours / bare for ours, bare in zip(steps, pair, strict=True)]
        gain = statistics.median(gains)
        return gain, f"{gain:.2f} × ({min(gains):.2f} to {max(gains):.2f})"

    yield rate("bare round trips on a socket pair, unpinned", unpinned)
    yield rate("the same, pinned to one core", pinned)
    yield rate("steps of the C program, every 1 ms, with the whole car cooling", steps)
    gain, measured = against(unpinned)
    yield Row("the same, against the unpinned pair", measured, "2.5 ×", gain >= 2.5)
    yield Row("the same, against the pinned pair", against(pinned)[1])


def fmus(built: Path) -> Iterator[Row]:
    built_in_s = partial(seconds, 1, FMU_HOURS, "run")
    for name, kind in FMUS.items():
        share, spread = ratio(built_in_s, partial(built_in_s, "--ecu", f"ipdm={built / name}"))
        what = f"{kind}, every 10 ms, against the built-in ECU"
        yield Row(what, f"{share:.2f} × {spread}", "0.5 ×", share >= 0.5)


def check_s(built: Path) -> float:
    os.sched_setaffinity(0, CORES)
    started_at = time.monotonic()
    words = [str(BIN_DIR / "acnet"), "check", "ipdm", "--ecu", f"ipdm={built / 'ipdm'}"]
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started_at


def check(built: Path) -> Iterator[Row]:
    took_s = statistics.median(check_s(built) for _ in range(3))
    yield Row("`acnet check ipdm` with the C program", f"{took_s:.1f} s", "20 s", took_s < 20)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        built = make_ipdm(Path(folder))
        sys.exit(report(*(partial(benchmark, built) for benchmark in (program, fmus, check))))
