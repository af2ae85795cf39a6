"""Virtual time: speed, use of a second core, and growth with simulated time, each beside its target.

It runs the installed package's `acnet`, for about three minutes, and the first time it builds the last
release. Use a release build and an idle Linux machine with two cores or more. Figures are medians, and
include the start of the process. The exit status is 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bench_table import Row, report  # noqa: E402
from rig import BIN_DIR, ROOT  # noqa: E402

REPEATS = 9
RELEASE = "a6698ab"
CORES = sorted(os.sched_getaffinity(0))

# The last step shows that the car really cooled.
COOLING = """
duration = "{hours}h"
step = [
    {{ at = "0s", set = {{ env.ambient_c = 35, env.sun_wm2 = 700, driver.ignition = "run" }} }},
    {{ at = "0s", set = {{ panel.auto = true }} }},
    {{ at = "{hours}h", expect = "plant.vent_c < env.ambient_c - 5" }},
]
"""


def start(
    folder: str, cores: int, hours: float, command: str, *options: str, acnet: Path = BIN_DIR / "acnet"
) -> subprocess.Popen[bytes]:
    Path(folder, "cooling.toml").write_text(COOLING.format(hours=hours))
    os.sched_setaffinity(0, CORES[:cores])
    words = [str(acnet), command, "cooling.toml", "--vehicle", "reference", *options]
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)


def seconds(cores: int, hours: float, command: str, *options: str, acnet: Path = BIN_DIR / "acnet") -> float:
    with tempfile.TemporaryDirectory() as folder:
        started_at = time.monotonic()
        if start(folder, cores, hours, command, *options, acnet=acnet).wait() != 0:
            sys.exit(f"acnet {command} failed")
        return time.monotonic() - started_at


def ratio(first_s: Callable[[], float], second_s: Callable[[], float]) -> tuple[float, str]:
    """The median, and the range as text. The sides take turns, since a machine's own speed wanders."""
    ratios = [first_s() / second_s() for _ in range(REPEATS)]
    return statistics.median(ratios), f"({min(ratios):.2f} to {max(ratios):.2f})"


def peak_megabytes_of(process: subprocess.Popen[bytes]) -> float:
    """Watched from outside, since the kernel's peak for a child takes in this process's own."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.01)
    if process.returncode != 0:
        sys.exit(f"{process.args!r} failed")
    return peak / 1e6


def peak_megabytes(hours: int, *options: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return peak_megabytes_of(start(folder, 1, hours, "run", *options))


def speed() -> Iterator[Row]:
    times = 3600 / statistics.median(seconds(1, 1, "run") for _ in range(REPEATS))
    what = "`reference` cooling for an hour, on one core"
    yield Row(what, f"{times:,.0f} × real time", "2,500 ×", times >= 2500)


def released_acnet() -> Path:
    """Built from this repository's history, the first time."""
    folder = BIN_DIR.parent / RELEASE
    program = folder / "target" / "release" / "acnet"
    if not program.exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        build = ["cargo", "build", "--release", "--locked", "--package", "acnet", "--target-dir", "target"]
        os.sched_setaffinity(0, CORES)
        subprocess.run(build, cwd=folder, check=True)
    return program


def against_the_release() -> Iterator[Row]:
    released = released_acnet()
    gain, spread = ratio(lambda: seconds(1, 1, "run", acnet=released), lambda: seconds(1, 1, "run"))
    yield Row(f"the same, against release {RELEASE}", f"{gain:.2f} × {spread}", "1.5 ×", gain >= 1.5)


def real_timing() -> Iterator[Row]:
    """Ten hours, so that the start of the process flatters neither side."""
    share, spread = ratio(lambda: seconds(1, 10, "run"), lambda: seconds(1, 10, "run", "--timing", "real"))
    what = "ten such hours with `--timing real`: its speed against ideal timing's"
    yield Row(what, f"{share:.2f} × {spread}", "0.33 ×", share >= 1 / 3)


def two_cores() -> Iterator[Row]:
    grid = ["--vary", "env.ambient_c=30,32,34,36", "--vary", "env.humidity_pct=30,50,70", "--csv", "grid.csv"]
    gain, spread = ratio(lambda: seconds(1, 1, "sweep", *grid), lambda: seconds(2, 1, "sweep", *grid))
    yield Row("a sweep of 12 such hours, on two cores", f"{gain:.2f} × {spread}", "1.8 ×", gain >= 1.8)


def growth() -> Iterator[Row]:
    csv = ["--csv", "values.csv"]
    times, spread = ratio(
        lambda: seconds(1, 10, "run", *csv),
        lambda: statistics.mean(seconds(1, 1, "run", *csv) for _ in range(10)),
    )
    what = "ten hours against one, with --csv: time"
    yield Row(what, f"{times:.2f} × {spread}", "10 ×, + 10 %", times <= 11)
    short_mb, long_mb = (peak_megabytes(hours, *csv) for hours in (1, 10))
    measured = f"{short_mb:.1f} MB, {long_mb:.1f} MB"
    yield Row("the same: memory", measured, "the same, + 10 %", long_mb <= 1.1 * short_mb)


if __name__ == "__main__":
    sys.exit(report(speed, against_the_release, real_timing, two_cores, growth))
