"""`acnet bus`: its clients, good and bad, and the kernel's back-pressure."""

import re
import socket
from contextlib import ExitStack, suppress

import can
import pytest
from can.interfaces.socketcand.socketcand import detect_beacon
from rig import PATIENCE_S, wait_for
from traffic import heard, message, start_bus, write_log

RAW_MODE = b"< open vcan0 >< rawmode >"


def socketcand_client(rig):
    return can.Bus(interface="socketcand", channel="vcan0", host="127.0.0.1", port=rig.port("bus"))


@pytest.mark.both_buses
def test_python_can_is_heard_once_and_not_by_itself(rig):
    start_bus(rig)
    frames = ["005#", "7FF#0102030405060708", "00000123#0A", "1FFFFFFF#"]
    other = rig.can_bus()
    with socketcand_client(rig) as client:
        for sender, listener in [(client, other), (other, client), (client, other)]:
            for frame in frames:
                sender.send(message(frame))
            assert heard(listener, len(frames)) == frames
            frames = frames[1:]


@pytest.mark.both_buses
@pytest.mark.parametrize("high_byte", ["ffffffffffffffa1", "-5f"], ids=["Qt 5", "Qt 6"])
def test_savvycans_signed_bytes_arrive(rig, high_byte):
    start_bus(rig)
    listener = rig.can_bus()
    with socket.create_connection(("127.0.0.1", rig.port("bus"))) as client:
        client.sendall(RAW_MODE + f"< send 35d 2 {high_byte} 7f >".encode() * 150)
        assert heard(listener, 150) == ["35D#A17F"] * 150


def test_a_client_that_sends_error_frames_stays_and_is_logged_once(rig):
    server = start_bus(rig)
    listener = rig.can_bus()
    with socket.create_connection(("127.0.0.1", rig.port("bus"))) as client:
        client.sendall(RAW_MODE + b"< send 20000004 0 >" * 150 + b"< send 124 1 1 >")
        assert heard(listener, 1) == ["124#01"]
    [logged] = server.output().split("ready\n")[1].splitlines()
    assert "ignoring error frames from client" in logged


def test_python_can_finds_the_buses_by_the_beacon_which_is_off_by_default(rig):
    def announced():
        return [it for it in detect_beacon() if it["port"] == rig.port("bus")]

    silent = start_bus(rig)
    assert announced() == []
    silent.terminate()
    silent.wait(PATIENCE_S)
    rig.up("--beacon")
    vehicle, harness = wait_for(announced, "the beacon")
    assert (vehicle["host"], vehicle["channel"], harness["channel"]) == ("127.0.0.1", "vcan0", "vcan1")
    with can.Bus(**vehicle) as bus:
        assert heard(bus, 1)


def test_each_bad_client_is_dropped_with_its_reason_and_the_others_lose_nothing(rig):
    server = start_bus(rig)
    sender, listener = rig.can_bus(), rig.can_bus()
    bad_clients = {
        "it opened no bus within 10s": b"",
        "it left a record unfinished for 10s": RAW_MODE + b"< send 123 1",
        "it sent a record of over 256 bytes": RAW_MODE + b"< send " + b"0" * 100_000,
        "it sent bytes that are not a socketcand record": b"GET / HTTP/1.1\r\n\r\n",
        "it sent 100 bad records in a row": RAW_MODE + b"< nonsense >" * 100,
        # Each echo is answered, and it reads none of the answers.
        "it is not reading, and is 4 MiB behind": b"< open vcan1 >" + b"< echo >" * 3_000_000,
    }
    expected, numbers = [], iter(range(2**32))

    def traffic_flows_and_all_are_dropped():
        frame = f"100#{next(numbers):08X}"
        sender.send(message(frame))
        assert heard(listener, 1) == [frame]
        return all(line in server.output() for line in expected)

    with ExitStack() as clients:
        for reason, text in bad_clients.items():
            client = clients.enter_context(socket.create_connection(("127.0.0.1", rig.port("bus"))))
            expected.append(f"dropped client 127.0.0.1:{client.getsockname()[1]}: {reason}")
            with suppress(ConnectionError):
                client.sendall(text)
        wait_for(traffic_flows_and_all_are_dropped, server.output, 10 + PATIENCE_S)
    assert server.output().count("dropped client") == len(bad_clients)


def test_a_port_that_is_taken_is_named_and_sigterm_is_a_clean_end(rig):
    server = start_bus(rig)
    assert f"cannot listen on 127.0.0.1:{rig.port('bus')}" in rig.acnet("bus", status=2).stderr
    server.terminate()
    assert server.wait(PATIENCE_S) == 0


def throttle(rig, queue_bytes):
    """A short queue refuses frames with ENOBUFS. A long one fills the socket first, which gives EAGAIN."""
    shape = ["tbf", "rate", "64kbit", "burst", "160", "limit", str(queue_bytes)]
    rig.run("tc", "qdisc", "add", "dev", rig.link(), "root", *shape)


each_refusal = pytest.mark.parametrize("queue_bytes", [160, 1_000_000], ids=["ENOBUFS", "EAGAIN"])
BURST = [f"100#{number:08X}" for number in range(2000)]


@pytest.mark.vcan
@each_refusal
def test_replay_waits_for_room_and_loses_nothing(rig, queue_bytes):
    start_bus(rig)
    throttle(rig, queue_bytes)
    dump = rig.spawn("candump", "-L", "-r", "4000000", rig.link())
    wait_for(lambda: rig.run("cansend", rig.link(), "7FF#") and dump.output(), "candump")
    rig.acnet("replay", write_log(rig, [f"(1.0) vcan0 {frame}" for frame in BURST]))
    dump.wait_for_output(BURST[-1])
    assert re.findall(r"100#\w+", dump.output()) == BURST


@pytest.mark.vcan
@each_refusal
def test_the_bridge_counts_the_frames_that_find_no_room(rig, queue_bytes):
    server = start_bus(rig)
    throttle(rig, queue_bytes)
    with socket.create_connection(("127.0.0.1", rig.port("bus"))) as client:
        client.sendall(b"< open vcan0 >" + b"< send 100 0 >" * len(BURST))
        client.shutdown(socket.SHUT_WR)
        server.wait_for_output("frames in all")
    dropped = int(re.search(r"dropped (\d+) frames in all", server.output())[1])

    def carried():
        return int(
            re.search(
                r"Sent \d+ bytes (\d+) pkt", rig.run("tc", "-s", "qdisc", "show", "dev", rig.link()).stdout
            )[1]
        )

    wait_for(lambda: carried() + dropped == len(BURST), lambda: f"{carried()} carried and {dropped} dropped")
    assert "lost" not in server.output()
