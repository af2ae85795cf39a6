"""What `acnet run` and `sweep` leave behind when a pipe closes, a disk fills or a signal comes."""

import os
import resource
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import junitparser
import pytest
from rig import BIN_DIR, PATIENCE_S, ROOT, wait_for
from scenario_files import FAILING, ONE_VEHICLE, read, rows, write

ENDLESS = ONE_VEHICLE.replace('"40s"', '"7days"')
CYCLE = "time_s,driver.speed_kph\n0,0\n10,50\n"


def draft_sizes():
    for name in Path().glob(".*"):
        # A run first tries whether it can write there, with a file that is gone at once.
        with suppress(FileNotFoundError):
            yield os.path.getsize(name)


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def counts(name):
    report = junitparser.JUnitXml.fromfile(name)
    return report.tests, report.failures, report.errors


def run(rig, line, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([BIN_DIR / "acnet", *line.split()], env=rig.env, timeout=4 * PATIENCE_S, **options)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_changes_no_verdict_and_stops_no_report(command, rig, closed_pipe):
    write("suite/a.toml", ONE_VEHICLE)
    command("run suite --junit r.xml --html r.html")
    write("suite/b.toml", FAILING)
    for stderr in (subprocess.PIPE, closed_pipe):
        assert (
            run(rig, "run suite --junit r.xml --html r.html", stdout=closed_pipe, stderr=stderr).returncode
            == 1
        )
        assert counts("r.xml") == (2, 1, 0) and "1 of 2 runs failed" in read("r.html")
    assert run(rig, "run suite/a.toml", stdout=closed_pipe).returncode == 0
    assert run(rig, "run suite/b.toml --csv /dev/stdout --junit r.xml", stdout=closed_pipe).returncode == 1
    assert counts("r.xml") == (1, 1, 0)
    assert run(rig, "sweep suite/a.toml --vary mpa=3.2,3.3,3 --csv s.csv", stdout=closed_pipe).returncode == 1
    assert [row["verdict"] for row in rows("s.csv")] == ["pass", "pass", "fail"]


def test_a_closed_pipe_does_not_make_a_dead_network_healthy(rig, closed_pipe):
    assert run(rig, "status --json", stdout=closed_pipe).returncode == 1


def test_a_full_standard_output_is_an_error_after_the_reports_are_written(command, rig):
    write("a.toml", FAILING)
    with open("/dev/full", "w") as full:
        done = run(rig, "run a.toml --junit r.xml", stdout=full)
    assert (done.returncode, counts("r.xml")) == (2, (1, 1, 0)) and "No space left" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_the_good_data_and_leaves_no_green_report(command, rig, stop):
    line = "run a.toml --csv a.csv --candump a.log --labels l.csv --junit r.xml --html r.html"
    write("a.toml", ONE_VEHICLE)
    command(line)
    write("a.toml", ENDLESS)
    before = files()
    running = rig.start(*line.split())
    wait_for(lambda: sum(size > 10**6 for size in draft_sizes()) >= 2, "drafts")
    running.send_signal(stop)
    assert running.wait(PATIENCE_S) == -stop
    after = files()
    assert [name for name in before if before[name] != after[name]] in (
        ["r.xml", "r.html"],
        ["r.html", "r.xml"],
    )
    assert stop == signal.SIGKILL or after.keys() == before.keys()
    assert (
        counts("r.xml") == (1, 0, 1) and "did not finish" in read("r.html") and "passed" not in read("r.html")
    )


def test_a_run_under_nohup_outlasts_a_hangup(rig, command):
    write("a.toml", ENDLESS)
    running = rig.spawn("nohup", BIN_DIR / "acnet", "run", "a.toml", "--csv", "a.csv")

    wait_for(lambda: sum(draft_sizes()) > 10**6, "a draft")
    running.send_signal(signal.SIGHUP)
    before = sum(draft_sizes())
    wait_for(lambda: sum(draft_sizes()) > before + 10**7, "the draft to grow")
    running.terminate()
    assert running.wait(PATIENCE_S) == -signal.SIGTERM


@pytest.mark.parametrize(
    "line",
    [
        "run typo.toml",
        "run a.toml --speed 2",
        "run a.toml --port-offset x",
        "run a.toml --live",
        "run a.toml --sample 0",
        "run --no-such-flag a.toml",
    ],
)
def test_a_run_that_cannot_start_leaves_no_green_report(command, line):
    write("a.toml", ONE_VEHICLE)
    write("typo.toml", "duration = ")
    command("run a.toml --junit r.xml --html r.html")
    cause = command(f"{line} --junit r.xml --html=r.html", status=None).stderr.removeprefix("error: ")[:20]
    [[case]] = junitparser.JUnitXml.fromfile("r.xml")
    assert isinstance(case.result[0], junitparser.Error) and cause in case.result[0].message
    assert "did not finish" in read("r.html")


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_cuts_no_file(command, rig):
    write("a.toml", ONE_VEHICLE)
    line = "run a.toml --csv a.csv --sample 10s --candump a.log"
    command(f"{line} --seed 1")
    write("a.toml", ONE_VEHICLE.replace("35", "30"))
    before = files()
    done = run(rig, line, preexec_fn=limit_files(100_000))
    assert (done.returncode, files()) == (2, before) and "cannot write a.log" in done.stderr

    command("run a.toml --junit r.xml")
    assert run(rig, "run a.toml --junit r.xml", preexec_fn=limit_files(10)).returncode == 2
    assert files() == before

    sweep = "sweep a.toml --vary seed=1,2,3,4,5,6 --csv s.csv"
    command(sweep)
    whole = read("s.csv").splitlines(keepends=True)
    assert run(rig, sweep, preexec_fn=limit_files(100)).returncode == 2
    assert read("s.csv") == "".join(whole)
    assert run(rig, sweep, preexec_fn=limit_files(len("".join(whole[:4])) + 50)).returncode == 2
    assert read("s.csv") == "".join(whole[:4])


def test_an_interrupted_sweep_keeps_its_finished_rows(command, rig):
    write("a.toml", ONE_VEHICLE.replace('"40s"', '"10m"'))
    sweep = rig.start(
        "sweep", "a.toml", "--vary", "seed=" + ",".join(map(str, range(5000))), "--csv", "s.csv"
    )
    wait_for(lambda: os.path.exists("s.csv") and read("s.csv").count("\n") > 3, "three rows")
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait(PATIENCE_S) == -signal.SIGINT
    kept = rows("s.csv")
    assert [(row["point"], row["mode"]) for row in kept] == [
        (str(n + 1), "virtual") for n in range(len(kept))
    ]
    assert set(files()) == {"a.toml", "s.csv"}


def test_a_file_keeps_its_link_and_its_permissions(command):
    write("a.toml", ONE_VEHICLE)
    write("far/a.csv", "old")
    os.chmod("far/a.csv", 0o640)
    os.symlink("far/a.csv", "link.csv")
    command("run a.toml --csv link.csv --junit new.xml")
    assert os.path.islink("link.csv") and len(rows("far/a.csv")) == 401
    assert [os.stat(name).st_mode for name in ("far/a.csv", "new.xml")] == [
        0o100640,
        os.stat("a.toml").st_mode,
    ]


def test_a_smaller_sweep_removes_the_larger_ones_points_and_nothing_else(command):
    write("a.toml", ONE_VEHICLE.replace('"40s"', '"26s"'))
    command("sweep a.toml --vary seed=1,2,3,4 --csv s.csv --out kept --sample 10s")
    mine = {
        "kept/point-000004.csv": "my,own\n",
        "kept/point-000009.log": "(1700000000.000000) vcan0 123#00\n",
        "kept/point-000010.log": "",
        "kept/point-000003.png": "a plot",
        "kept/point-of-it.csv": read("kept/point-000001.csv"),
    }
    for name, text in mine.items():
        write(name, text)
    command("sweep a.toml --vary seed=1,2 --shard 1/2 --csv s.csv --out kept --sample 10s")
    points = {f"kept/point-00000{n}.{kind}" for n in (1, 2) for kind in ("csv", "log", "labels.csv")}
    assert set(files()) == {"a.toml", "s.csv", *points, *mine}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run --junit a.toml b.toml", ".toml stands for a scenario"),
        ("run a.toml --html car.toml", ".toml stands for a scenario"),
        ("run a.toml --junit scenario", "would overwrite a scenario"),
        ("run a.toml --csv cycle.csv", "would overwrite a drive cycle"),
        ("run a.toml --csv flawed.csv", "would overwrite a drive cycle"),
        ("sweep a.toml --vary seed=1 --csv cycle.csv", "would overwrite a drive cycle"),
        ("run a.toml --candump x.asc", ".asc stands for Vector ASC; name it .log"),
        ("run a.toml --candump x.BLF", "Vector BLF; name it .log, or write that format with --frames"),
        ("run a.toml --csv x.mf4", "with --mf4"),
        ("run a.toml --mf4 x.csv", "name it .mf4"),
        ("run a.toml --frames x.trc", "name it .log, .asc or .blf"),
        ("run a.toml --frames x.log --candump x.log", "same file as the output"),
        ("run a.toml --csv epa.txt", "would overwrite a drive cycle"),
        ("run a.toml --candump x.csv", "would hold a candump log"),
        ("run a.toml --csv x.csv.gz", "compressed"),
        ("run a.toml --junit r.html", "name it .xml"),
        ("run a.toml --csv /dev/stdout --junit /dev/fd/1", "same file as the output"),
    ],
)
def test_an_output_may_be_neither_a_source_nor_named_for_another_format(command, line, cause):
    for name in ("a.toml", "b.toml", "scenario"):
        write(name, ONE_VEHICLE)
    write("car.toml", (ROOT / "vehicles" / "reference.toml").read_text())
    write("cycle.csv", "\ufeff" + CYCLE)
    write("epa.txt", "MINE.TXT\tA schedule\nTest Time, secs Target Speed, mph\n0\t0\n")
    write("flawed.csv", "My cycle\nTime_s;driver.sped_kph\n0;0\n")
    before = files()
    assert cause in command(line, status=2).stderr
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [f"run a.toml --sample 10s --csv a.csv --{kind}" for kind in ("candump", "labels", "html")]
    + ["run a.toml --csv", "sweep a.toml --vary seed=1,2 --csv"],
)
def test_an_output_has_standard_output_to_itself_and_appends(command, rig, line):
    write("a.toml", ONE_VEHICLE)
    command(f"{line} plain")
    piped = command(f"{line} /dev/stdout")
    assert piped.stdout == read("plain") and "0 failed" in piped.stderr
    write("appended", "before\n")
    with open("appended", "a") as appended:
        assert run(rig, f"{line} /dev/stdout", stdout=appended).returncode == 0
    assert read("appended") == "before\n" + read("plain")


def test_junit_on_standard_output_is_one_document(command):
    report = junitparser.JUnitXml.fromstring(command("run high-pressure --junit /dev/stdout").stdout.encode())
    assert (report.tests, report.errors) == (2, 0)
