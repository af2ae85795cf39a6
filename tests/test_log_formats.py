"""`acnet decode` on each format of log, against what python-can and can-utils write and read."""

import gzip
import io
import random
import subprocess

import can
import psutil
import pytest
from rig import BIN_DIR

START_S = 1_700_000_000.25
FD_LENGTHS = [*range(9), 12, 16, 20, 24, 32, 48, 64]
TWO_FRAMES = "(1700000000.000000) can0 123#01\n(1700000000.100000) can1 124#02\n"


def random_frames(count):
    """Of every kind, on three channels."""
    dice = random.Random(1)
    for place in range(count):
        is_extended = dice.random() < 0.5
        kinds = [
            {"data": dice.randbytes(dice.randrange(9))},
            {"is_remote_frame": True, "dlc": dice.randrange(9)},
            {"is_error_frame": True},
            {
                "is_fd": True,
                # python-can reads an empty one from ASC as a remote frame.
                "data": dice.randbytes(dice.choice(FD_LENGTHS[1:])),
                "bitrate_switch": dice.random() < 0.5,
                "error_state_indicator": dice.random() < 0.5,
            },
        ]
        yield can.Message(
            timestamp=START_S + place * 0.001237,
            channel=dice.randrange(3),
            arbitration_id=dice.getrandbits(dice.choice([11, 29]) if is_extended else 11),
            is_extended_id=is_extended,
            is_rx=dice.random() < 0.5,
            **dice.choices(kinds, [5, 1, 1, 3])[0],
        )


def write(path, frames):
    with can.Logger(path) as log:
        for frame in frames:
            log(frame)
    return path


def fields(frame):
    flags = frame.is_extended_id, frame.is_remote_frame, frame.bitrate_switch, frame.error_state_indicator
    # python-can's CSV has no mark for CAN FD.
    return frame.arbitration_id, frame.dlc, bytes(frame.data), frame.is_fd or frame.dlc > 8, *flags


def decoded(output):
    """What `decode` prints before a frame's signals is a candump log."""
    lines = "".join(line.split(" :: ")[0] + "\n" for line in output.splitlines())
    return list(can.CanutilsLogReader(io.StringIO(lines)))


def assert_same(ours, theirs):
    assert [fields(it) for it in ours] == [fields(it) for it in theirs]
    assert max(abs(one.timestamp - other.timestamp) for one, other in zip(ours, theirs, strict=True)) < 1e-6


@pytest.mark.parametrize("name", ["a.log", "a.asc", "a.blf", "a.trc", "a.csv", "a.asc.gz", "A.BLF"])
def test_decode_agrees_with_python_can_frame_for_frame(rig, name):
    # Enough for several of BLF's containers.
    log = write(rig.folder / name, random_frames(5000))
    theirs, done = list(can.LogReader(log)), rig.acnet("decode", log)
    frames = [it for it in theirs if not it.is_error_frame]
    assert len(frames) > 2000
    assert_same(decoded(done.stdout), frames)
    if errors := len(theirs) - len(frames):
        assert f"skipped error frames: {errors}\n" in done.stderr


@pytest.mark.parametrize("flags", [[], ["-f"], ["-n"]])
def test_decode_gets_back_what_log2asc_was_given(rig, flags):
    log = write(rig.folder / "a.log", (it for it in random_frames(300) if not it.is_error_frame))
    rig.run("log2asc", "-I", log, "-O", rig.folder / "a.asc", *flags, "can0", "can1", "can2")
    ours, given = decoded(rig.acnet("decode", rig.folder / "a.asc").stdout), list(can.LogReader(log))
    for frame in ours:
        frame.timestamp += given[0].timestamp
    assert_same(ours, given)
    assert [it.channel for it in ours] == [it.channel for it in given]


@pytest.mark.parametrize("extension", ["asc", "blf", "trc"])
def test_a_channel_is_picked_by_the_name_that_decode_shows(rig, extension):
    frames = [it for it in random_frames(100) if it.data and not it.is_fd]
    log = write(rig.folder / f"a.{extension}", frames)
    assert "for vcan0; pick one with --channel" in rig.acnet("decode", log).stderr
    done = rig.acnet("decode", log, "--channel", "can1")
    assert [fields(it) for it in decoded(done.stdout)] == [fields(it) for it in frames if it.channel == 1]
    assert done.stderr == ""
    refusal = rig.acnet("decode", log, "--channel", "2", status=2).stderr
    assert all(text in refusal for text in ("no frames on `2`", "can0", "can1", "can2"))


def test_standard_input_and_an_odd_extension_need_the_format(rig):
    log = write(rig.folder / "a.blf", random_frames(10))
    expected = rig.acnet("decode", log).stdout
    odd = log.rename(log.with_suffix(".bin"))
    assert (
        "a Vector BLF log, and not a candump log; add --format blf"
        in rig.acnet("decode", odd, status=2).stderr
    )
    piped = rig.run("sh", "-c", 'gzip <"$1" | "$0" decode - --format blf', BIN_DIR / "acnet", odd)
    assert piped.stdout == expected != ""


@pytest.mark.parametrize("flags", [[], ["--skip-bad"]])
def test_a_format_that_is_not_read_is_named(rig, flags):
    log = write(rig.folder / "a.db", random_frames(1))
    refusal = rig.acnet("decode", log, *flags, status=2).stderr
    assert "SQLite database, which acnet does not read" in refusal and "no frames" not in refusal


def test_a_bad_line_names_the_flag_that_skips_and_counts_it(rig):
    log = rig.folder / "a.log"
    log.write_text(TWO_FRAMES.replace("\n", "\n^Z\n(1.05) can0 00123#80:00:00000000#1122\n"))
    refusal = rig.acnet("decode", log, status=2).stderr
    assert "line 2: expected" in refusal and "--skip-bad" in refusal
    done = rig.acnet("decode", log, "--skip-bad")
    assert done.stdout == TWO_FRAMES
    assert "skipped CAN XL frames: 2\nskipped bad lines: 2; the first is line 2: " in done.stderr


@pytest.mark.parametrize("name", ["a.blf", "a.log.gz"])
def test_a_file_that_is_cut_off_gives_its_first_frames_and_fails(rig, name):
    log = write(rig.folder / name, random_frames(2000))
    whole = rig.acnet("decode", log).stdout
    log.write_bytes(log.read_bytes()[:-2000])
    done = rig.acnet("decode", log, status=2)
    assert whole.startswith(done.stdout) and len(done.stdout) > 0.9 * len(whole) and "cut off" in done.stderr


def test_a_long_blf_log_in_gzip_needs_no_more_memory(rig):
    whole = write(rig.folder / "a.blf", random_frames(2000)).read_bytes()
    command = [BIN_DIR / "acnet", "decode", "-", "--format", "blf"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as decode:
        decode.stdin.write(gzip.compress(whole[:144]))
        containers = gzip.compress(whole[144:])

        def bytes_used_after(repeats):
            decode.stdin.write(containers * repeats)
            return psutil.Process(decode.pid).memory_info().rss

        early, late = bytes_used_after(15), bytes_used_after(60)
    assert decode.returncode == 0 and late < early + 1_000_000
