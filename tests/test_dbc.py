"""Both DBC files, and our codec, against cantools."""

import random

import cantools
import pytest
from crccheck.crc import Crc8SaeJ1850
from rig import ROOT

each_bus = pytest.mark.parametrize("bus", ["vcan0", "vcan1"])


def load(bus):
    return cantools.database.load_file(ROOT / "dbc" / f"{bus}.dbc", strict=True)


@each_bus
def test_the_command_prints_the_file(rig, bus):
    assert rig.acnet("dbc", bus).stdout == (ROOT / "dbc" / f"{bus}.dbc").read_text()


@each_bus
def test_every_message_is_described_and_every_range_fits_its_bits(bus):
    database = load(bus)
    nodes = {node.name for node in database.nodes}
    for message in database.messages:
        assert message.comment and len(message.senders) == 1, message.name
        assert {*message.senders, *message.receivers} <= nodes, message.name
        if bus == "vcan0" and message.signals:
            assert message.cycle_time, message.name
            assert message.dbc.attributes["Origin"].value in ("related", "assumed")
        for signal in message.signals:
            highest = signal.offset + signal.scale * (2**signal.length - 1)
            assert signal.offset <= signal.minimum < signal.maximum <= highest + 1e-6, signal.name
            assert signal.comment, signal.name


def test_the_headline_signals_have_their_units_and_owners():
    found = {
        it.name: (it.unit, *message.senders) for message in load("vcan0").messages for it in message.signals
    }
    expected = {
        "AcOn": (None, "bcm"),
        "BlowerOn": (None, "bcm"),
        "CompressorRequest": (None, "ecm"),
        "AcRelay": (None, "ipdm"),
        "RefrigerantPressure": ("MPa", "ecm"),
        "VehicleSpeed": ("km/h", "meter"),
        "EcvDuty": ("%", "acamp"),
        "CoolingFanStrength": ("%", "acamp"),
    }
    assert {name: found[name] for name in expected} == expected


@each_bus
def test_random_frames_decode_as_in_cantools(rig, bus):
    draw, frames = random.Random(1), []
    for message in filter(lambda message: message.signals, load(bus).messages):
        drawn = [draw.randbytes(message.length) for _ in range(40)]
        sealed = [data[:-1] + Crc8SaeJ1850.calcbytes(data[:-1]) for data in drawn]
        extremes = [bytes([byte] * message.length) for byte in (0, 255)]
        frames += [(message, data) for data in drawn + sealed + extremes]
    log = rig.folder / "random.log"
    log.write_text("".join(f"(1.0) {bus} {message.frame_id:03X}#{data.hex()}\n" for message, data in frames))

    for line, (message, data) in zip(rig.acnet("decode", log).stdout.splitlines(), frames, strict=True):
        is_protected = any(signal.name.endswith("Checksum") for signal in message.signals)
        assert line.endswith(" (bad checksum)") == (is_protected and Crc8SaeJ1850.calc(data[:-1]) != data[-1])
        name, signals = line.removesuffix(" (bad checksum)").split(" :: ")[1].split(" ", 1)
        ours, theirs = dict(part.split("=") for part in signals.split(", ")), message.decode(data)
        assert (name, ours.keys()) == (message.name, theirs.keys())
        for signal in message.signals:
            value, _, unit = ours[signal.name].partition(" ")
            assert unit == (signal.unit or ""), line
            if isinstance(theirs[signal.name], int | float):
                assert float(value) == pytest.approx(theirs[signal.name], abs=signal.scale / 50), line
            else:
                assert value == str(theirs[signal.name]), line
