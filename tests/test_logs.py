"""`acnet dump`, `decode` and `replay`, against what python-can and can-utils write and read."""

import subprocess
import time

import can
import psutil
import pytest
from rig import BIN_DIR, PATIENCE_S, wait_for
from traffic import heard, message, notation, receive, send_until, start_bus, write_log

ACNET = BIN_DIR / "acnet"
DECODED = {
    "35D#A100000000000000": " :: BodyRequests IgnitionOn=1, BlowerOn=1, RearDefogger=0, AcOn=1",
    "280#0000000027100000": " :: MeterSpeed VehicleSpeed=100.00 km/h",
    "123#": "",
    "0000035D#1122": "",
    "35D#A1": " :: BodyRequests (wrong length: expected 8 bytes)",
}
SKIPPED = "skipped error frames: 1\n"


def assert_decodes(rig, log, interface, expected=DECODED):
    done = rig.acnet("decode", log)
    lines = [line.split(f"{interface} ")[1] for line in done.stdout.splitlines()]
    assert (lines, done.stderr) == ([frame + signals for frame, signals in expected.items()], SKIPPED)


@pytest.fixture
def python_can_log(rig):
    with can.Logger(rig.folder / "python-can.log") as log:
        log(message("123#", timestamp=1e9, channel="can3", is_error_frame=True))
        for place, frame in enumerate(DECODED):
            log(message(frame, timestamp=1e9 + place / 4, channel="can3", is_rx=place % 2 == 0))
    return rig.folder / "python-can.log"


def test_decode_reads_what_python_can_writes(rig, python_can_log):
    assert_decodes(rig, python_can_log, "can3")


@pytest.mark.both_buses
def test_replay_sends_a_log_in_order_and_no_faster_than_asked(rig, python_can_log):
    start_bus(rig)
    listener = rig.can_bus()
    assert rig.acnet("replay", python_can_log, "--speed", "0.5").stderr == "sent 5 frames\n" + SKIPPED
    frames = receive(listener, len(DECODED))
    assert [notation(frame) for frame in frames] == list(DECODED)
    # The log spans 1 s. A busy machine may stamp the first frame late.
    assert frames[-1].timestamp - frames[0].timestamp > 1.5


def test_replay_sorts_frames_by_interface_and_says_when_it_merges_two(rig):
    start_bus(rig)
    vehicle, harness = rig.can_bus(), rig.can_bus("vcan1")
    log = write_log(rig, ["can0 001#", "vcan1 002#", f"{rig.link('vcan1')} 003#", "can1 004#"])
    assert "took both can0 and can1 for vcan0" in rig.acnet("replay", log).stderr
    assert (heard(vehicle, 2), heard(harness, 2)) == (["001#", "004#"], ["002#", "003#"])
    rig.acnet("replay", log, "--on", "vcan1")
    assert heard(harness, 4) == ["001#", "002#", "003#", "004#"]


def test_replay_announces_a_long_silence(rig):
    start_bus(rig)
    replay = rig.start("replay", write_log(rig, ["(1) can0 001#", "(86401) can0 002#"]))
    replay.wait_for_output("s for its time; `--max-gap 1s` shortens")
    assert "line 2: waiting 86" in replay.output()


@pytest.mark.parametrize(
    ("times", "flags", "least_s", "note"),
    [
        ([41, 1_700_000_000, 1_700_000_000.1], ["--max-gap", "400ms"], 0.5, ""),
        ([0, 0.25, 0.25], ["--delta"], 0.5, ""),
        (
            [0, 0.25, 0.2],
            [],
            0.25,
            "1 of them at once, as their times ran backwards (`candump -t d` needs --delta)\n",
        ),
        (
            [100, 86_400, 100.5],
            [],
            0.5,
            "1 of them at once, as their times lay far ahead of the frames around them\n",
        ),
    ],
)
def test_replay_follows_the_clock_of_the_log(rig, times, flags, least_s, note):
    start_bus(rig)
    listener, began = rig.can_bus(), time.monotonic()
    log = write_log(rig, [f"({time_s}) can0 00{place}#" for place, time_s in enumerate(times)])
    assert rig.acnet("replay", log, *flags).stderr == "sent 3 frames\n" + note
    assert time.monotonic() - began >= least_s
    assert heard(listener, 3) == ["000#", "001#", "002#"]


def test_replay_fails_without_a_bus_and_when_it_loses_one(rig):
    log = write_log(rig, [f"({tenths / 10}) vcan0 123#" for tenths in range(3000)])
    assert "is `acnet up` or `acnet bus` running?" in rig.acnet("replay", log, status=1).stderr
    server, listener = start_bus(rig), rig.can_bus()
    replay = rig.start("replay", log)
    receive(listener, 1)
    server.kill()
    assert replay.wait(PATIENCE_S) == 1 and "stopped at line" in replay.output()


@pytest.mark.parametrize("command", ["decode", "replay"])
def test_a_broken_line_is_named_and_an_empty_log_is_pointed_out(rig, command):
    start_bus(rig)
    log = write_log(rig, ["(1.0) vcan0 123#00", "", "(1.1) vcan0 123#0"])
    assert f"{log}: line 3: expected pairs of hex digits" in rig.acnet(command, log, status=2).stderr
    assert "holds no frames" in rig.acnet(command, write_log(rig, [])).stderr


def test_decode_needs_no_more_memory_for_a_long_log():
    with subprocess.Popen([ACNET, "decode", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as decode:

        def bytes_used_after(lines):
            decode.stdin.write(b"(1.0) vcan0 35D#A100000000000000\n" * lines)
            return psutil.Process(decode.pid).memory_info().rss

        early, late = bytes_used_after(10_000), bytes_used_after(100_000)
    assert decode.returncode == 0 and late < early + 1_000_000


@pytest.mark.both_buses
def test_python_can_reads_what_dump_writes_through_a_filter(rig):
    start_bus(rig)
    dump = rig.start("dump", "vcan0,280:7FF,123:7FF", "-L", "-n", "4")
    send_until(rig.can_bus(), DECODED, lambda: dump.poll() is not None)
    frames = [notation(frame) for frame in can.CanutilsLogReader(dump.log)]
    assert (dump.returncode, sorted(frames)) == (0, ["123#"] * 2 + ["280#0000000027100000"] * 2)


@pytest.mark.parametrize(
    ("sink", "status", "output"),
    [
        ("| head -n 1", 0, "  vcan0  123   [1]  45\n"),
        (">/dev/full", 2, "error: cannot write to /dev/full: No space left on device (os error 28)\n"),
    ],
)
def test_dump_ends_quietly_on_a_closed_pipe_and_names_a_full_disk(rig, sink, status, output):
    start_bus(rig)
    shell = rig.spawn("bash", "-o", "pipefail", "-c", f'"$0" dump {sink}', ACNET)
    send_until(rig.can_bus(), ["123#45"], lambda: shell.poll() is not None)
    assert (shell.returncode, shell.output()) == (status, output)


def wait_for_listeners(link, count):
    def listeners():
        with open("/proc/net/can/rcvlist_all") as table:
            return sum(line.split()[:1] == [link] for line in table)

    wait_for(lambda: listeners() >= count, f"{count} listeners on {link}")


@pytest.mark.vcan
def test_decode_reads_each_format_of_candump(rig):
    link = rig.link()
    rig.run("ip", "link", "add", link, "up", "mtu", "72", "type", "vcan")
    expected = {"35D#R8": "", "35D##0A100000000000000": "", **DECODED}
    frames = ["20000004#0004000000000000", *expected]
    formats = ["", "-L", "-L -x", "-ta -a", "-tz", "-td -d", "-tA -x -e"]
    dumps = [rig.spawn("candump", *it.split(), f"-n{len(frames)}", f"{link},0:0,#FFFFFFFF") for it in formats]
    wait_for_listeners(link, len(dumps))
    for frame in frames:
        rig.run("cansend", link, frame)
    for dump in dumps:
        assert dump.wait(PATIENCE_S) == 0
        assert_decodes(rig, dump.log, link, expected)


@pytest.mark.vcan
@pytest.mark.parametrize("flags", [[], ["-L"]])
def test_dump_writes_the_same_bytes_as_candump(rig, flags):
    start_bus(rig)
    link, sender = rig.link(), rig.can_bus()
    ours, theirs = rig.start("dump", *flags), rig.spawn("candump", *flags, link)
    send_until(sender, ["7FF#"], lambda: ours.output() and theirs.output())
    for frame in DECODED:
        sender.send(message(frame))
    wait_for(lambda: all(it.output().endswith("A1\n") for it in (ours, theirs)), "the last frame")
    our_lines, their_lines = (it.output().splitlines()[-len(DECODED) :] for it in (ours, theirs))
    assert our_lines == [line.replace(link, "vcan0") for line in their_lines]
