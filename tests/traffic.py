"""Helpers for the tests of a bus with no ECUs on it."""

import io

import can
from rig import PATIENCE_S, wait_for


def message(notation, **fields):
    """From cansend's notation."""
    identifier, data = notation.split("#")
    identity = {"arbitration_id": int(identifier, 16), "is_extended_id": len(identifier) == 8}
    return can.Message(data=bytes.fromhex(data), **identity, **fields)


def python_can_reads(frames):
    return list(can.CanutilsLogReader(io.StringIO("".join(f"(0.0) vcan0 {it}\n" for it in frames))))


def notation(frame):
    return f"{frame.arbitration_id:0{8 if frame.is_extended_id else 3}X}#{frame.data.hex().upper()}"


def receive(bus, count):
    frames = []
    while len(frames) < count:
        frame = bus.recv(PATIENCE_S)
        assert frame is not None, f"only {len(frames)} of {count} frames came"
        frames.append(frame)
    return frames


def heard(bus, count):
    return [notation(frame) for frame in receive(bus, count)]


def send_until(bus, frames, condition):
    """For a listener that gives no sign of having joined."""

    def send_and_ask():
        for frame in frames:
            bus.send(message(frame))
        return condition()

    wait_for(send_and_ask, "a listener to have enough")


def write_log(rig, lines):
    log = rig.folder / "frames.log"
    log.write_text("".join(f"{line}\n" for line in lines))
    return log


def start_bus(rig):
    server = rig.start("bus")
    server.wait_for_output("ready\n")
    return server
