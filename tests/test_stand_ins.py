"""The user's program or FMU in a seat, in virtual time: the protocol, and all the ways to break down."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from acnet import ECUS
from junitparser import Failure, JUnitXml
from rig import BIN_DIR, PATIENCE_S, ROOT, is_gone, wait_for
from scenario_files import read, rows, write

COOLING = 'set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true }'
# A program takes its turns in `turn`, and notes its process and all that it is told.
FRAME = """
import os, signal, subprocess, sys, time
def turn(now):
{body}
print(os.getpid(), file=open("pids", "a"), flush=True)
told = open("told", "a")
for line in sys.stdin:
    print(line, end="", file=told, flush=True)
    if line.startswith("step"):
        turn(int(line.split()[1]))
        sys.stdout.flush()
print("the end", file=told)
"""


@pytest.fixture
def run(rig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return rig.acnet


def scenario(*steps, duration="2s", head=""):
    steps = "".join(f"  {{ {step} }},\n" for step in [f'at = "0s", {COOLING}', *steps])
    write("my.toml", f'{head}\nduration = "{duration}"\nstep = [\n{steps}]\n')
    return "my.toml"


def program(*lines):
    write("my ecu.py", FRAME.format(body="\n".join(f"    {line}" for line in lines)))
    return f"--ecu=ipdm={sys.executable} -S 'my ecu.py'"


def started():
    return [int(pid) for pid in read("pids").split()] if os.path.exists("pids") else []


def assert_all_are_gone():
    def has_ended(pid):
        return not psutil.pid_exists(pid) or is_gone(psutil.Process(pid))

    assert started()
    wait_for(lambda: all(map(has_ended, started())), "the programs to end")


def steps_told():
    return [int(line.split()[1]) for line in read("told").splitlines() if line.startswith("step")]


def ids_told(bus, after="acnet"):
    lines = read("told").split(after, 1)[1].splitlines()
    return {line.split()[2].split("#")[0] for line in lines if line.startswith(f"frame {bus}")}


def test_a_program_is_told_its_seat_its_frames_and_the_time_and_its_frames_are_sent(run):
    ecu = program('print("frame vcan1 380#00C880\\r\\n")', 'print("wake", now + 499_500)')
    my = scenario('at = "1s", expect = "pin.EcvDrive == 100 and pin.AcRelayCoil == true"')
    assert "ipdm=stand-in" in run("run", my, ecu, "--vehicle", "rogue-2015").stdout
    told = read("told").splitlines()
    assert (told[0], told[-1]) == ("acnet 1 ipdm rogue-2015", "the end")
    assert steps_told() == [0, 500_000, 1_000_000, 1_500_000, 2_000_000]
    assert ids_told("vcan0") == {"1F9", "540", "552", "60D"}
    assert ids_told("vcan1") == {"010", "011", "300"}
    # None is lost while it sleeps: 10 ms apart.
    assert read("told").split("step 1000000")[1].split("step")[0].count(" 1F9#") == 50


def test_it_chooses_what_it_hears_and_may_be_woken_by_a_frame(run):
    ecu = program(
        'now or print("hear vcan0 123,1FFFFFFF\\nhear vcan1")', 'print("wake", 5_000_000, "or-frame")'
    )
    frames = [("500ms", "123#01"), ("600ms", "124#02"), ("700ms", "1FFFFFFF#03")]
    run("run", scenario(*(f'at = "{at}", send = {{ frame = "{it}" }}' for at, it in frames)), ecu)
    assert read("told").split("step 0\n")[1].splitlines() == [
        "frame vcan0 123#01",
        "step 501000",
        "frame vcan0 1FFFFFFF#03",
        "step 701000",
        "the end",
    ]


def test_one_that_hears_all_and_sleeps_for_long_gets_every_frame_but_its_own(run):
    ecu = program('print("hear vcan0 all\\nframe vcan0 625#000000000000\\nwake", now + 60_000_000)')
    run("run", scenario(duration="60s"), ecu, "--candump", "bus.log")
    on_the_bus = [
        line.split()[2] for line in read("bus.log").splitlines() if not line.startswith("(0000000060")
    ]
    heard = [line.split()[2] for line in read("told").splitlines() if line.startswith("frame vcan0")]
    assert len(heard) > 15_000 and heard == [it for it in on_the_bus if not it.startswith("625")]


def test_a_loss_of_power_starts_it_anew_at_the_present_time(run):
    loss = 'at = "500ms", inject = { node = "ipdm", fault = "power-loss", duration = "750ms" }'
    run("run", scenario(loss), program('print("wake", now + 400_000)'))
    assert (len(set(started())), read("told").count("acnet 1 ipdm")) == (2, 2)
    assert steps_told() == [0, 400_000, 1_250_000, 1_650_000]
    assert_all_are_gone()


BREAKDOWNS = {
    "os.kill(os.getpid(), signal.SIGSEGV)": "it crashed with SIGSEGV",
    "sys.exit(0)": "it exited with status 0",
    "1 / 0": "ZeroDivisionError",
    "os.close(1); time.sleep(600)": "it closed its standard output",
    "time.sleep(600)": "it hangs: its turn has taken 1s",
    "os.kill(os.getpid(), signal.SIGSTOP)": "it hangs",
    "[print('frame vcan0 123#00') for _ in iter(int, 1)]": "it floods",
    "[print() for _ in iter(int, 1)]": "it floods",
    "print('x' * 100_000)": "a line of over 16384 bytes",
    "print('relay is on')": "it talks nonsense: `relay is on`",
    "os.write(1, b'\\xff\\x1b[2J\\n')": "it talks nonsense",
    "print('frame vcan0 123#001')": "pairs of hex digits",
    "print('wake', now)": "`wake 1000000` is not later than its step, 1000000",
}


@pytest.mark.parametrize(("deed", "cause"), BREAKDOWNS.items())
def test_a_breakdown_fails_that_run_alone_with_its_time_cause_and_log(run, deed, cause):
    ecu = program(
        "if now == 1_000_000 and 'qx56' in open('told').read() and not os.path.exists('done'):",
        "    open('done', 'w')",
        "    helper = subprocess.Popen(['sleep', '600'], stdout=subprocess.DEVNULL)",
        "    print(helper.pid, file=open('pids', 'a'), flush=True)",
        "    print('my last words', file=sys.stderr, flush=True)",
        f"    {deed}",
        "print('wake', now + 500_000)",
    )
    my = scenario(head='vehicles = ["qx56-2010", "reference"]')
    # On one core the runs go in turn, so it is known which of them breaks down.
    words = ["run", my, ecu, "--turn-limit", "1s", "--junit", "report.xml"]
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    said = subprocess.run([*one_core, BIN_DIR / "acnet", *words], capture_output=True, text=True)
    assert said.returncode == 1 and "\x1b" not in said.stdout, said
    for part in ("my.toml: at 1s the IPDM E/R broke down: ", cause, "| my last words", "1 passed, 1 failed"):
        assert part in said.stdout
    broken, sound = next(iter(JUnitXml.fromfile("report.xml")))
    assert isinstance(broken.result[0], Failure) and "my last words" in broken.result[0].text
    assert sound.is_passed
    assert_all_are_gone()


def test_a_flood_that_is_spread_over_its_turns_is_one_too(run):
    ecu = program("print('frame vcan0 123#00\\n' * 25, 'wake', now + 1000)")
    assert "at 0.8s the IPDM E/R broke down: it floods" in run("run", scenario(), ecu, status=1).stdout


def test_one_that_never_reads_or_fills_its_log_cannot_block_acnet(run):
    write("deaf.sh", "seq -f 'wake %.0f' 1000 1000 900000000")
    said = run("run", scenario(duration="600s"), "--ecu=ipdm=sh deaf.sh", "--turn-limit=1s", status=1)
    assert "it hangs" in said.stdout
    ecu = program("print('x' * 200_000, file=sys.stderr)", "print('wake', now + 100_000)")
    assert run("run", scenario(), ecu).stderr == ""
    assert len(run("run", scenario(), ecu, "--ecu-log").stderr) == 21 * 200_001


def test_time_waits_for_a_program_that_is_stopped_if_the_limit_is_lifted(run, rig):
    ecu = program("now == 500_000 and os.kill(os.getpid(), signal.SIGSTOP)", "print('wake', now + 100_000)")
    rig.env["ACNET_TURN_LIMIT"] = "100ms"
    assert "it hangs" in run("run", scenario(), ecu, status=1).stdout
    os.remove("pids")
    os.remove("told")
    waiting = rig.start("run", scenario(), ecu, "--turn-limit", "none")
    wait_for(lambda: started() and psutil.Process(started()[0]).status() == "stopped", "the stop")
    with pytest.raises(subprocess.TimeoutExpired):
        waiting.wait(0.5)
    os.kill(started()[0], signal.SIGCONT)
    assert waiting.wait(PATIENCE_S) == 0
    assert steps_told() == list(range(0, 2_000_001, 100_000))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_program_outlives_acnet(run, rig, ending):
    ecu = program("signal.signal(signal.SIGTERM, signal.SIG_IGN)", "time.sleep(600)")
    waiting = rig.start("run", scenario(), ecu, "--turn-limit", "none")
    wait_for(lambda: started() and os.path.exists("told") and steps_told(), "its first turn")
    waiting.send_signal(ending)
    assert waiting.wait(PATIENCE_S) == -ending
    assert_all_are_gone()


def test_acnets_own_ecus_as_programs_give_the_same_bytes_each_time_and_every_fault_reaches_them(run):
    faults = ["bus-off", "message-drop", "bad-checksum", "bad-counter", "wrong-length", "power-loss"]
    steps = []
    for place, fault in enumerate(faults, 1):
        steps += [
            f'at = "{6 * place}s", expect = "plant.clutch == true"',
            f'at = "{6 * place}s", inject = {{ node = "ecm", fault = "{fault}", duration = "3s" }}',
            f'at = "{6 * place}s", expect = "ipdm.current_dtcs == U1000", within = "2.5s"',
        ]
    my, everyone = scenario(*steps, duration="42s"), [f"--ecu={ecu}=ecu-{ecu}" for ecu in ECUS]
    for name in "ab":
        said = run("run", my, *everyone, "--candump", f"{name}.log", "--csv", f"{name}.csv").stdout
        assert said.count("=stand-in") == len(ECUS)
    assert read("a.log") == read("b.log") and read("a.csv") == read("b.csv")


def test_a_sweep_has_a_row_for_a_point_that_broke_down(run):
    ecu = program("now == 1_000_000 and sys.exit(3)", "print('wake', now + 500_000)")
    run("sweep", scenario(), ecu, "--vary", "env.ambient_c=20,30", "--csv", "grid.csv", status=1)
    for row, ambient in zip(rows("grid.csv"), ("20", "30"), strict=True):
        assert (row["verdict"], row["env.ambient_c.last"]) == ("fail", ambient)
        assert row["failure"].endswith("at 1s the IPDM E/R broke down: it exited with status 3")
        assert "ipdm=stand-in" in row["seats"]


def test_a_settings_file_names_a_command_that_runs_in_its_own_folder(run, rig):
    os.mkdir("bench")
    os.chdir("bench")
    command = program("print('wake', now + 500_000)").removeprefix("--ecu=ipdm=") + " a,b"
    os.chdir("..")
    for form in (f'ecu = ["ipdm={command}"]', f'[ecu]\nipdm = "{command}"'):
        write("bench/acnet.toml", form)
        assert "ipdm=stand-in" in run("run", scenario(), "--config", "bench/acnet.toml").stdout
    assert len(read("bench/pids").split()) == 2
    assert "ipdm=empty" in run("run", "my.toml", "--config=bench/acnet.toml", "--without=ipdm").stdout
    write("my.toml", f'ecu = ["ipdm={command}"]\nduration = "1s"')
    assert "unknown key `ecu`" in run("run", "my.toml", status=2).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--ecu=./mine"], "names no seat"),
        (["--ecu=ipmd=true"], "did you mean `ipdm`"),
        (["--ecu=plant=true"], "not the plant's"),
        (["--ecu=ipdm="], "the command is empty"),
        (["--ecu=ipdm='true"], "a quote that is not closed"),
        (["--ecu=ipdm=./nothing"], "there is no program `./nothing`"),
        (["--ecu=ipdm=./mine"], "is not executable"),
        (["--ecu=ipdm=mine"], "write ./mine"),
        (["--ecu=ipdm=nothing.fmu"], "nothing.fmu"),
        (["--ecu=ipdm=true", "--ecu=ipdm=false"], "given twice"),
        (["--ecu=ipdm=true", "--without=ipdm"], "both name the seat ipdm"),
        (["--ecu=ipdm=true", "--turn-limit=0s"], "1ms or more"),
        (["--ecu=ipdm=sh mine", "--candump=mine"], "the same file as the input"),
    ],
)
def test_what_cannot_take_a_seat_is_refused_before_anything_runs(run, words, cause):
    write("mine", "exit")
    said = run("run", scenario(), *words, status=2)
    assert cause in said.stderr and (said.stdout, read("mine")) == ("", "exit")


def fmu_that(deed):
    """The example's, which does that in its step from 3 s, if the compressor is asked for."""
    shutil.copytree(ROOT / "examples" / "ipdm", "ipdm", ignore=shutil.ignore_patterns("build"))
    source, place = read("ipdm/control.c"), "    bool on = is_on(in->ignition);\n"
    assert source.count(place) == 1
    planted = f'if (now_ms > 3000 && in->compressor_request) {{ printf("my last words\\n"); {deed}; }}\n'
    includes = "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    write("ipdm/control.c", includes + source.replace(place, planted + place))
    subprocess.run(["make", "-s", "-C", "ipdm", "build/ipdm.fmu"], check=True)
    return "--ecu=ipdm=ipdm/build/ipdm.fmu"


@pytest.mark.parametrize(
    ("deed", "cause"),
    [
        ("raise(SIGSEGV)", "it crashed with SIGSEGV"),
        ("exit(0)", "it exited with status 0"),
        ("for (volatile int ever = 1; ever;) {}", "it hangs"),
    ],
)
def test_an_fmu_that_takes_its_process_down_fails_that_run_alone(run, rig, deed, cause):
    os.mkdir("tmp")
    rig.env["TMPDIR"] = os.path.abspath("tmp")
    words = ["--vary", "panel.ac=true,false", "--csv", "grid.csv", "--out", "kept", "--turn-limit", "1s"]
    hot_engine = 'at = "0s", force = { plant.coolant_c = 80 }'
    said = run("sweep", scenario(hot_engine, duration="4s"), fmu_that(deed), *words, status=1).stdout
    assert f"the IPDM E/R broke down: {cause}" in said and "at 3s" in said and "| my last words" in said
    assert [row["verdict"] for row in rows("grid.csv")] == ["fail", "pass"]
    assert {path.name.split(".")[0] for path in Path("kept").iterdir()} == {"point-000002"}
    assert os.listdir("tmp") == []


def test_nothing_is_left_of_a_daemon_or_of_a_program_beside_an_fmu_that_crashes(run):
    ecu = program(
        "for alone in [True, False] * (now == 0):",
        "    print(subprocess.Popen(['sleep', '600'], start_new_session=alone).pid, file=open('pids', 'a'))",
        "print('wake', now + 500_000)",
    )
    run("run", scenario(duration="4s"), ecu)
    said = run("run", "my.toml", ecu.replace("ipdm=", "meter="), fmu_that("abort()"), status=1).stdout
    assert "the IPDM E/R broke down: it crashed with SIGABRT" in said and len(started()) == 6
    assert_all_are_gone()


def test_ctrl_c_leaves_nothing_of_an_fmu(run, rig):
    os.mkdir("tmp")
    rig.env["TMPDIR"] = os.path.abspath("tmp")
    ecu = fmu_that("for (volatile int ever = 1; ever;) {}")
    waiting = rig.start("run", scenario(duration="4s"), ecu, "--turn-limit", "none", "--ecu-log")
    waiting.wait_for_output("my last words")
    (worker,) = psutil.Process(waiting.pid).children()
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(PATIENCE_S) == -signal.SIGINT
    wait_for(lambda: is_gone(worker), "the worker to end")
    assert os.listdir("tmp") == []
