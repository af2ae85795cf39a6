"""One suite for unchanged SocketCAN programs. It must give the same results under `acnet exec`, on the hub
and on links of other names, as on the kernel's own vcan0 and vcan1, which is the oracle."""

import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from c_programs import compile_sockets
from rig import BIN_DIR, EXEC, ON_KERNEL, PATIENCE_S, Rig, wait_for
from traffic import heard, message, send_until, start_bus, write_log

pytestmark = pytest.mark.both_buses


class OnRealVcan(Rig):
    def __init__(self):
        super().__init__()
        self.env |= {"ACNET_CAN_INTERFACE": "vcan0", "ACNET_HARNESS_INTERFACE": "vcan1"}

    def link(self, bus="vcan0"):
        return bus


@pytest.fixture(params=[OnRealVcan, Rig] if ON_KERNEL else [Rig], ids=lambda it: it.__name__)
def rig(request):
    """With buses, and nothing on them."""
    with request.param() as rig:
        rig.server = start_bus(rig)
        yield rig
        rig.print_outputs()


@pytest.fixture(scope="session")
def sockets(tmp_path_factory):
    return compile_sockets(tmp_path_factory.mktemp("c"))


def listening(rig, *command):
    """Starts a program that prints frames, and returns once it has printed one."""
    process = rig.spawn(*EXEC, *command)
    send_until(rig.can_bus(), ["7FF#"], lambda: "7FF" in process.output())
    return process


def test_the_kernel_is_the_oracle_only_where_the_links_are_real(rig):
    preloaded = rig.run(*EXEC, "sh", "-c", "echo $LD_PRELOAD").stdout.strip()
    assert bool(preloaded) != isinstance(rig, OnRealVcan)


def test_preloaded_everywhere_as_in_the_image_a_program_needs_no_exec(rig):
    library = rig.folder / "libacnet-preload.so"
    library.write_bytes(subprocess.check_output([BIN_DIR / "acnet", "exec", "--library"]))
    rig.server.terminate()
    rig.server.wait(PATIENCE_S)
    rig.env["LD_PRELOAD"] = str(library)
    start_bus(rig)
    dumps = [rig.spawn("candump", "-n", "1", "vcan1"), rig.start("dump", "-n", "1", "vcan1")]
    wait_for(lambda: rig.run("cansend", "vcan1", "123#") and all(it.output() for it in dumps), "both dumps")
    assert [it.output() for it in dumps] == ["  vcan1  123   [0] \n"] * 2
    # The kernel's own links are left to the kernel, with all that they can do.
    rig.run("cansend", "vcan0", "20000004#00", status=0 if isinstance(rig, OnRealVcan) else 1)


CASES = """links who_hears any filters options bad_writes remote_frames fd_frames every_call waiting
    timestamps slow_reader sharing threads"""


@pytest.mark.parametrize("case", CASES.split())
def test_a_c_program(rig, sockets, case):
    rig.run(*EXEC, sockets, case)


def test_the_last_frames_of_a_program_that_is_killed_arrive(rig, sockets):
    listener = rig.can_bus()
    rig.run(*EXEC, sockets, "sends_and_dies", status=-signal.SIGKILL)
    assert heard(listener, 200) == [f"{number:03X}#A100FF" for number in range(200)]


def test_a_read_fails_when_the_network_goes_and_works_when_it_is_back(rig, sockets):
    program = rig.spawn(*EXEC, sockets, "loses_the_network")
    program.wait_for_output("bound\n")
    if ON_KERNEL:
        rig.run("ip", "link", "set", rig.link(), "down")
        program.wait_for_output("lost\n")
        rig.run("ip", "link", "set", rig.link(), "up")
    else:
        rig.server.kill()
        program.wait_for_output("lost\n")
        start_bus(rig)
    send_until(rig.can_bus(), ["123#A100FF"], lambda: program.poll() is not None)
    assert program.returncode == 0


def test_candump_takes_filters_any_and_times(rig):
    dumps = [
        listening(rig, "candump", *options.split())
        for options in ["-L any", "-ta vcan0,7FF:7FF,120:7F0", "-tz -x vcan0,123~7FF,400~7FF,j,#FFFFFFFF"]
    ]
    rig.can_bus("vcan1").send(message("121#21"))
    dumps[0].wait_for_output("121#21")
    sender = rig.can_bus()
    for frame in ["123#A1", "400#", "12345678#0102030405060708", "12F#FF"]:
        sender.send(message(frame))
    wait_for(lambda: all("12F" in it.output() for it in dumps), "the last frame")

    def lines(dump):
        timed = [re.fullmatch(r" ?\(\d+\.\d{6}\) +(.*)", line)[1] for line in dump.output().splitlines()]
        return [" ".join(line.split()) for line in timed if "7FF" not in line]

    assert [lines(dump) for dump in dumps] == [
        ["vcan1 121#21", "vcan0 123#A1", "vcan0 400#", "vcan0 12345678#0102030405060708", "vcan0 12F#FF"],
        ["vcan0 123 [1] A1", "vcan0 12F [1] FF"],
        ["vcan0 TX - - 12345678 [8] 01 02 03 04 05 06 07 08", "vcan0 TX - - 12F [1] FF"],
    ]


def test_candump_counts_what_it_loses_while_it_is_stopped(rig):
    dump = listening(rig, "candump", "-d", "vcan0")
    witness = listening(rig, "candump", "vcan0,7FF:7FF,101:7FF")
    family = [psutil.Process(dump.pid), *psutil.Process(dump.pid).children(recursive=True)]
    [candump] = [it for it in family if it.name() == "candump"]
    sender = rig.can_bus()
    send_until(sender, ["7FE#"], lambda: "7FE" in dump.output())
    candump.suspend()
    rig.run(*EXEC, "cangen", "vcan0", "-I", "100", "-L", "0", "-g", "0.5", "-n", "1000")
    sender.send(message("101#"))
    witness.wait_for_output(" 101 ")
    candump.resume()
    send_until(sender, ["102#"], lambda: " 102 " in dump.output())
    printed = len(re.findall(r" 10[01] ", dump.output()))
    dropped = int(re.findall(r"total drops (\d+)", dump.output())[-1])
    # Some of the closing frames may have found the queue full, too.
    assert 150 < printed < 600 and 1001 <= printed + dropped < 1001 + 50


def test_cansend_cangen_and_canplayer_are_heard_in_order(rig):
    vehicle, harness = rig.can_bus(), rig.can_bus("vcan1")
    rig.run(*EXEC, "cansend", "vcan0", "35D#A1")
    rig.run(*EXEC, "cangen", "vcan0", "-g", "0", "-n", "100", "-I", "i", "-L", "1", "-D", "55")
    log = write_log(rig, [f"(1.000000) {it}" for it in ["vcan0 1FFFFFFF#", "vcan1 002#02", "can7 003#03"]])
    rig.run(*EXEC, "canplayer", "-I", log, "vcan0=vcan0", "vcan1=vcan1", "vcan0=can7")
    counted = [f"{number:03X}#55" for number in range(100)]
    assert heard(vehicle, 103) == ["35D#A1", *counted, "1FFFFFFF#", "003#03"]
    assert heard(harness, 1) == ["002#02"]


def test_cansniffer_and_canbusload_show_the_traffic(rig):
    sender = rig.can_bus()
    load = rig.spawn(*EXEC, "stdbuf", "-oL", "canbusload", "-i", "vcan0@500000")
    # It takes the end of its input for a key, and would spin.
    os.mkfifo(rig.folder / "keys")
    sniffer = rig.spawn(*EXEC, "sh", "-c", 'exec stdbuf -oL cansniffer vcan0 <>"$0"', rig.folder / "keys")
    shown = re.compile(r"\d+ \| 35D \| A1 [0-9A-F]{2}")
    counted = re.compile(r"vcan0@500000 +([1-9]\d*) +(\d+) +(\d+)")
    frames = ["35D#A100", "35D#A101"]
    send_until(sender, frames, lambda: shown.search(sniffer.output()) and counted.search(load.output()))
    count, bits, data_bits = map(int, counted.search(load.output()).groups())
    assert (bits, data_bits) == (count * (47 + 16), count * 16)
    # canbusload waits with a signal mask that it never sets, so it may need a frame to notice a signal.
    load.terminate()
    send_until(sender, frames, lambda: load.poll() is not None)


PYTHON_CAN = """
import can, time
filters = [{"can_id": 0x7E8, "can_mask": 0x7FF, "extended": False}]
with (
    can.Bus(interface="socketcan", channel="vcan0", can_filters=filters, fd=True) as bus,
    can.Bus(interface="socketcan", channel="", receive_own_messages=True) as both,
):
    both.send(can.Message(arbitration_id=1, channel="vcan1"))
    own = both.recv(60)
    for number in range(200):
        bus.send(can.Message(arbitration_id=number, is_extended_id=False))
    answer = bus.recv(60)
    print(own.channel, answer.channel, answer.data.hex(), abs(answer.timestamp - time.time()) < 60)
"""


def test_python_cans_socketcan_interface(rig):
    other = rig.can_bus()
    program = rig.spawn(*EXEC, sys.executable, "-c", PYTHON_CAN)
    assert heard(other, 200) == [f"{number:03X}#" for number in range(200)]
    for frame in ["7E9#01", "000007E8#02", "7E8#03"]:
        other.send(message(frame))
    assert (program.wait(PATIENCE_S), program.output()) == (0, "vcan1 vcan0 03 True\n")


@pytest.mark.parametrize("source", ["any", "vcan0,120:7F0,123~7FF,j", "any,#FFFFFFFF", "vcan0,7FF:7FF,#4,J"])
def test_acnet_dump_shows_what_candump_does(rig, source):
    frames = ["7FF#", "121#", "123#", "400#"]
    senders = rig.can_bus(), rig.can_bus("vcan1")
    dumps = [rig.spawn(*EXEC, "candump", "-L", source), rig.start("dump", "-L", source)]

    def seen(dump):
        return {
            tuple(line.split()[1:]) for line in dump.output().splitlines(keepends=True) if line[-1] == "\n"
        }

    def have_seen_two_rounds():
        for sender in senders:
            for frame in frames:
                sender.send(message(frame))
        return all(it.output().count("\n") >= 24 for it in dumps)

    wait_for(have_seen_two_rounds, "both dumps")
    wait_for(lambda: seen(dumps[0]) == seen(dumps[1]), lambda: f"the same, not {list(map(seen, dumps))}")
