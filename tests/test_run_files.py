"""`acnet run --mf4` and `--frames`, as asammdf, python-can and can-utils read them; and a cycle's notes."""

import os
import shutil
import subprocess
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import acnet
import can
import cantools
import pytest
from asammdf import MDF
from rig import BIN_DIR, PATIENCE_S, ROOT
from scenario_files import read, rows, write

START = datetime(2024, 1, 1, tzinfo=UTC)
HARNESS = cantools.database.load_file(ROOT / "dbc" / "vcan1.dbc")
PIN_PERIODS_MS = {it.frame_id: it.cycle_time for it in HARNESS.messages if it.cycle_time}
# The ECM's signals are unknown while it has no power, and its diagnostic reply has a twin on the harness.
BUSY = """duration = "8s"
step = [
  { at = "0s", set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true } },
  { at = "0s", inject = { node = "acamp", fault = "ambient-sensor-open" } },
  { at = "1s", inject = { node = "acamp", fault = "in-vehicle-sensor-open" } },
  { at = "1s", send = { frame = "1ABCDEF0#0102" } },
  { at = "1s", send = { frame = "123#R" } },
  { at = "2s", send = { frame = "7E8#037F3E11", bus = "vcan1", every = "1ms", duration = "20ms" } },
  { at = "2s", uds = { node = "ecm", request = "3E 00", reply = "7E 00" } },
  { at = "3s", inject = { node = "ecm", fault = "power-loss", duration = "2s" } },
]
"""


def frames_of(name):
    """Each as its time in microseconds from the start, its bus, and its content."""
    asc = {"relative_timestamp": False} if name.endswith(".asc") else {}
    with can.LogReader(name, **asc) as log:
        frames = list(log)
    # python-can takes the date of an ASC or BLF file for local time.
    start_s = frames[0].timestamp // 900 * 900
    assert abs(start_s - START.timestamp()) <= 14 * 3600 or name == "vcan0.log"
    return [
        (
            round((it.timestamp - start_s) * 1e6),
            int(str(it.channel)[-1]),
            (it.arbitration_id, it.is_extended_id, it.is_remote_frame, bytes(it.data)),
        )
        for it in frames
    ]


def assert_same_values(mf4, csv):
    table = rows(csv)
    with MDF(mf4) as mdf:
        assert [it.name for it in mdf.groups[0].channels] == list(table[0])
        for signal in mdf.select(list(table[0])[1:], validate=True):
            is_text = signal.samples.dtype.kind == "S"
            samples = [it.decode() if is_text else float(it) for it in signal.samples]
            seen = {
                f"{time:.3f}": it for time, it in zip(signal.timestamps, samples, strict=True) if it != ""
            }
            cells = {row["time_s"]: row[signal.name] for row in table if row[signal.name]}
            assert seen == {time: it if is_text else float(it) for time, it in cells.items()}, signal.name


@pytest.mark.parametrize("timing", ["ideal", "real"])
def test_asammdf_reads_what_the_csv_holds(command, timing):
    write("a.toml", BUSY)
    command(f"run a.toml --timing {timing} --mf4 a.mf4 --csv a.csv --sample 250ms")
    assert_same_values("a.mf4", "a.csv")
    with MDF("a.mf4") as mdf:
        assert mdf.header.start_time == START
        speed, ambient = mdf.get("driver.speed_kph"), mdf.get("env.ambient_c")
        assert (speed.unit, speed.comment, ambient.unit, ambient.samples[-1]) == (
            "km/h",
            "Road speed.",
            "°C",
            35,
        )
        codes = mdf.get("acamp.dtcs").samples
        assert codes[0] == b"" and {b"B2579", b"B257C"} <= set(codes[-1].split())
        assert {2.5, 4.5, 7} - set(mdf.get("can.EngineSpeed").timestamps) == {4.5}
        assert mdf.get("plant.cabin_c").timestamps[-1] == 8


@pytest.mark.parametrize("timing", ["ideal", "real"])
def test_each_format_holds_both_buses_in_order_and_changes_no_other_output(command, timing):
    write("a.toml", BUSY)
    line = f"run a.toml --timing {timing} --candump vcan0.log --labels labels.csv --csv a.csv"
    command(line)
    alone = [read(name) for name in ("vcan0.log", "labels.csv", "a.csv")]
    for kind in ("log", "asc", "blf"):
        command(f"{line} --frames both.{kind}")
    assert [read(name) for name in ("vcan0.log", "labels.csv", "a.csv")] == alone

    frames = frames_of("both.log")
    assert read("both.log").startswith(f"({START.timestamp():.0f}.")
    assert frames_of("both.asc") == frames and frames_of("both.blf") == frames
    assert [it[0] for it in frames] == sorted(it[0] for it in frames)
    assert [it for it in frames if it[1] == 0] == frames_of("vcan0.log")
    counts = Counter(
        content[0] for time_us, bus, content in frames if bus == 1 and 500_000 <= time_us < 2_500_000
    )
    assert counts.pop(0x7E8) == 20
    # Each is sent at its period, and at a change.
    assert len(counts.keys() & PIN_PERIODS_MS) >= 10 and all(
        counts[id] >= 2000 // PIN_PERIODS_MS[id] - 1 for id in counts.keys() & PIN_PERIODS_MS
    )


def test_python_can_turns_the_log_into_mdf(command):
    write("a.toml", BUSY.replace('"8s"', '"3s"'))
    command("run a.toml --frames both.log")
    frames = list(can.LogReader("both.log"))
    with can.MF4Writer("frames.mf4") as writer:
        for frame in frames:
            writer(frame)
    again = list(can.LogReader("frames.mf4"))
    assert Counter(it.arbitration_id for it in again) == Counter(it.arbitration_id for it in frames)
    assert again[-1].timestamp - again[0].timestamp == pytest.approx(
        frames[-1].timestamp - frames[0].timestamp
    )


@pytest.mark.skipif(not shutil.which("log2asc"), reason="needs can-utils")
def test_log2asc_converts_the_log(command):
    write("a.toml", BUSY)
    command("run a.toml --frames both.log")
    subprocess.run(["log2asc", "-I", "both.log", "-O", "theirs.asc", "vcan0", "vcan1"], check=True)
    assert read("theirs.asc").count("date ") == 1
    assert frames_of("theirs.asc") == frames_of("both.log")


def test_a_stream_gets_the_same_bytes_as_a_file(command, rig):
    write("a.toml", BUSY)
    os.symlink("/dev/stdout", "piped.blf")
    for option, name, stream in [
        ("--mf4", "a.mf4", "/dev/stdout"),
        ("--frames", "a.log", "/dev/stdout"),
        ("--frames", "a.blf", "piped.blf"),
    ]:
        command(f"run a.toml {option} {name}")
        line = [BIN_DIR / "acnet", "run", "a.toml", option, stream]
        piped = subprocess.run(line, env=rig.env, capture_output=True, timeout=PATIENCE_S, check=True)
        assert piped.stdout == Path(name).read_bytes()


def test_an_fmu_in_its_own_process_leaves_whole_files(command, c_ipdm):
    write("a.toml", BUSY)
    command(
        f"run a.toml --ecu ipdm={c_ipdm}/ipdm.fmu --mf4 a.mf4 --csv a.csv --frames a.blf --candump vcan0.log"
    )
    assert_same_values("a.mf4", "a.csv")
    assert [it for it in frames_of("a.blf") if it[1] == 0] == frames_of("vcan0.log")


@pytest.mark.acnet(speed=4)
def test_a_live_log_has_both_buses_but_not_the_pacing(network, command):
    write("a.toml", 'duration = "3s"\nstep = [{ at = "0s", set = { driver.ignition = "run" } }]')
    command("run a.toml --live --frames both.log --candump vcan0.log --mf4 a.mf4 --csv a.csv --sample 1s")
    assert_same_values("a.mf4", "a.csv")
    frames = frames_of("both.log")
    assert [it[0] for it in frames] == sorted(it[0] for it in frames)
    assert [it for it in frames if it[1] == 0] == frames_of("vcan0.log")
    command("run a.toml --frames virtual.log")
    assert {(bus, it[0]) for _, bus, it in frames} == {
        (bus, it[0]) for _, bus, it in frames_of("virtual.log")
    }


def test_memory_does_not_grow_with_the_run(command, rig):
    def peak_kib(duration):
        write("a.toml", BUSY.replace('"8s"', f'"{duration}"'))
        line = [
            BIN_DIR / "acnet",
            "run",
            "a.toml",
            "--mf4",
            "/dev/null",
            "--frames",
            "a.blf",
            "--sample",
            "20ms",
        ]
        with subprocess.Popen(line, env=rig.env, stdout=subprocess.DEVNULL) as run:
            peak = 0
            while run.poll() is None:
                peak = max([peak, *high_water_kib(run.pid)])
        assert run.returncode == 0
        return peak

    assert peak_kib("4m") < peak_kib("30s") + 2048


def high_water_kib(pid):
    """Nothing, once the process has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return [int(line.split()[1]) for line in lines if line.startswith("VmHWM")]


def test_a_cycles_unused_columns_are_named_once_by_every_tool(command):
    write("c.csv", "cycSecs,cycMps,cycGrade\n0,0,0\n1,5,0\n")
    steps = 'step = [{ at = "0s", drive = "c.csv" }, { at = "1s", expect = "driver.speed_kph == 18" }]\n'
    hunt = 'always = [{ expect = "driver.speed_kph < 19" }]\nexplore.values."panel.ac" = [true, false]\n'
    for name in ("a.toml", "b.toml"):
        write(name, f'duration = "2s"\nseats = ["ipdm"]\nrules = ["MINE-1"]\n{steps}{hunt}')
    note = "c.csv: these columns are not used: `cycGrade`"
    for line in (
        "run a.toml b.toml",
        "sweep a.toml --vary seed=1,2 --csv s.csv",
        "hunt a.toml --runs 2 --found f.toml",
        "check ipdm a.toml",
    ):
        assert command(line).stderr.count(note) == 1, line
    for call in (lambda: acnet.run(["a.toml", "b.toml"]), lambda: acnet.sweep("a.toml", {"seed": [1, 2]})):
        with pytest.warns(UserWarning, match=note) as warnings:
            call()
        assert [it.filename for it in warnings] == [__file__]
