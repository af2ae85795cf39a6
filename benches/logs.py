"""`acnet decode` against python-can with cantools, and its memory on a log of 1 GB.

It takes about six minutes, and 1 GB of the temporary folder. Use a release build and an idle Linux machine.
The exit status is 1 if a target is missed.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import can
import cantools
from virtual import peak_megabytes_of, ratio

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bench_table import Row, report  # noqa: E402
from random_dbc import random_database  # noqa: E402
from rig import BIN_DIR, ROOT  # noqa: E402

FRAMES = 300_000
OWN_DBC = ROOT / "dbc" / "vcan0.dbc"
DRIVE = """duration = "15m"
step = [{ at = "0s", set = { driver.ignition = "run", driver.speed_kph = 87.65, panel.auto = true } }]"""


def own_frames(folder: Path) -> list[can.Message]:
    (folder / "drive.toml").write_text(DRIVE)
    words = [str(BIN_DIR / "acnet"), "run", "drive.toml", "--candump", "drive.log"]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return list(can.LogReader(folder / "drive.log"))


def users_frames(dbc: Path) -> Iterator[can.Message]:
    """Of a hundred messages with every kind of signal, and random bytes."""
    dice = random.Random(0)
    database = random_database(dice, 100)
    cantools.database.dump_file(database, dbc)
    for number, it in enumerate(dice.choices(database.messages, k=FRAMES)):
        data, is_fd = dice.randbytes(it.length), it.length > 8
        yield can.Message(number / 1000, it.frame_id, it.is_extended_frame, data=data, is_fd=is_fd)


def save(frames: Iterable[can.Message], log: Path) -> Path:
    with can.Logger(log) as writer:
        for frame in frames:
            frame.timestamp, frame.channel = frame.timestamp % 1e6 + 1.7e9, 1
            writer(frame)
    return log


def python_s(log: Path, dbc: Path, prints: bool) -> float:
    """Python's start and the reading of the DBC are left out."""
    database = cantools.database.load_file(dbc)
    assert isinstance(database, cantools.database.Database)
    started_at = time.perf_counter()
    with open(os.devnull, "w") as out:
        for frame in can.LogReader(log):
            data, is_extended = bytes(frame.data), frame.is_extended_id
            signals = database.decode_message(frame.arbitration_id, data, force_extended_id=is_extended)
            if prints:
                out.write(f"({frame.timestamp:.6f}) {frame.arbitration_id:03X}#{data.hex()} {signals}\n")
    return time.perf_counter() - started_at


def decode(log: Path, *options: str) -> subprocess.Popen[bytes]:
    words = [str(BIN_DIR / "acnet"), "decode", str(log), *options]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def acnet_s(log: Path, *options: str) -> float:
    """The whole process, with all its output."""
    started_at = time.perf_counter()
    if decode(log, *options).wait() != 0:
        sys.exit(f"acnet decode {log.name} failed")
    return time.perf_counter() - started_at


def speed(folder: Path) -> Iterator[Row]:
    def row(what: str, log: Path, dbc: Path, *options: str) -> Row:
        (times, spread), (bare_times, _) = (
            ratio(partial(python_s, log, dbc, prints), partial(acnet_s, log, *options))
            for prints in (True, False)
        )
        return Row(
            what, f"{times:.0f} × {spread}; {bare_times:.0f} × if Python prints nothing", "20 ×", times >= 20
        )

    frames = own_frames(folder)
    for extension in ("log", "log.gz", "asc", "blf", "trc", "csv"):
        yield row(f"the car's frames, as .{extension}", save(frames, folder / f"own.{extension}"), OWN_DBC)
    yield row("the same .log, with `--json`", folder / "own.log", OWN_DBC, "--json")
    dbc = folder / "random.dbc"
    yield row("a .log with `--dbc`", save(users_frames(dbc), folder / "users.log"), dbc, "--dbc", str(dbc))


def memory(folder: Path) -> Iterator[Row]:
    part, peaks = save(own_frames(folder), folder / "part.log").read_bytes(), []
    for size in (1e8, 1e9):
        with (folder / "long.log").open("wb") as log:
            while log.tell() < size:
                log.write(part)
        peaks.append(peak_megabytes_of(decode(folder / "long.log")))
    measured = f"{peaks[1]:.1f} MB, against {peaks[0]:.1f} MB"
    yield Row("1 GB against 0.1 GB: peak memory", measured, "the same, + 10 %", peaks[1] <= 1.1 * peaks[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(report(partial(speed, Path(name)), partial(memory, Path(name))))
