"""An ECM of your own for the reference vehicle. See docs/own-ecu.md.

In virtual time, acnet starts it: acnet run examples/own-ecm.toml --ecu "ecm=python examples/ecm.py"
On a live bus, you do, after `acnet up --without ecm`.
"""

import argparse
import itertools
import logging
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import can
from cantools.database import Database
from crccheck.crc import Crc8SaeJ1850

HIGH_MPA, HIGH_FROM_1500_RPM_MPA, LOW_MPA = 3.12, 2.74, 0.14  # CMP-1's cuts; manual
HIGH_HYSTERESIS_MPA, LOW_HYSTERESIS_MPA = 0.5, 0.03  # assumed
TIMEOUT_S = 2  # assumed
STEP_US = 10_000
BUSES = ("vcan0", "vcan1")

# Sends a frame, given its bus, ID and data.
Transmit = Callable[[str, int, bytes], None]


class Ecm:
    """The logic. It reads no clock and does no I/O, so it is the same in virtual time and live."""

    def __init__(self, dbcs: dict[str, Database], transmit: Transmit) -> None:
        self.dbcs, self.transmit = dbcs, transmit
        self.now_s = 0.0
        self.step_count = 0
        self.is_cut = False
        # The last frame of each bus and ID, and when it came.
        self.heard: dict[tuple[str, int], tuple[float, bytes]] = {}

    def read(self, bus: str, name: str) -> Any:
        """A message's signals. Once it has timed out they are 0, so a lost request counts as off."""
        message = self.dbcs[bus].get_message_by_name(name)
        heard_s, data = self.heard.get((bus, message.frame_id), (0.0, b""))
        is_good = self.now_s - heard_s < TIMEOUT_S and len(data) == message.length
        return message.decode(data if is_good else bytes(message.length), decode_choices=False)

    def send(self, bus: str, name: str, **signals: float) -> None:
        message = self.dbcs[bus].get_message_by_name(name)
        data = bytearray(message.encode({it.name: signals.get(it.name, 0) for it in message.signals}))
        if f"{name}Counter" in signals:
            data[-1] = Crc8SaeJ1850.calc(data[:-1])
        self.transmit(bus, message.frame_id, bytes(data))

    def step(self, now_s: float, frames: dict[tuple[str, int], bytes]) -> None:
        """Every 10 ms, with the frames that have come since."""
        self.now_s = now_s
        self.heard |= {key: (now_s, data) for key, data in frames.items()}
        slow_count, phase = divmod(self.step_count, 10)
        self.step_count += 1
        pins, body = self.read("vcan1", "EcmInputs"), self.read("vcan0", "BodyRequests")
        if phase == 0:
            self.send("vcan1", "EcmOutputs", MalfunctionLamp=0)
        if not pins["EcmIgnition"]:
            return
        rpm, mpa = min(pins["CrankSpeed"], 8000), round(pins["PressureSensor"] - 0.6, 3)
        low_mpa, high_mpa = LOW_MPA, HIGH_MPA if rpm < 1500 else HIGH_FROM_1500_RPM_MPA
        if self.is_cut:
            low_mpa, high_mpa = low_mpa + LOW_HYSTERESIS_MPA, high_mpa - HIGH_HYSTERESIS_MPA
        self.is_cut = not low_mpa < mpa < high_mpa
        request = body["AcOn"] and body["BlowerOn"] and rpm > 500 and not self.is_cut
        self.send("vcan0", "EngineData", EngineSpeed=rpm)
        self.send("vcan0", "EngineRequests", CompressorRequest=request, EngineSpeedMirror=rpm)
        if phase == 0:
            self.send_climate(mpa, coolant_c(pins["CoolantSensor"]), slow_count % 16)

    def send_climate(self, mpa: float, celsius: float, counter: int) -> None:
        fan_pct = 100 if celsius > 100 else self.read("vcan0", "AmpClimate")["CoolingFanStrength"]
        pressure = {"RefrigerantPressure": mpa, "RefrigerantPressureValid": 1} if -0.1 <= mpa <= 4.3 else {}
        self.send("vcan0", "EngineTemperature", CoolantTemperature=celsius)
        self.send("vcan0", "EcmClimate", **pressure, CoolingFanDemand=fan_pct, EcmClimateCounter=counter)


def coolant_c(volts: float) -> float:
    """A thermistor under a 1.5 kOhm pull-up."""
    volts = min(max(volts, 0.1), 4.8)
    return 1 / (1 / 318.15 + math.log(1.5 * volts / (5 - volts) / 1.07) / 3385) - 273.15


def run_in_virtual_time(dbcs: dict[str, Database]) -> None:
    """Takes turns with acnet, in lines on standard input and output."""
    ecm = Ecm(dbcs, lambda bus, frame_id, data: print(f"frame {bus} {frame_id:03X}#{data.hex().upper()}"))
    frames: dict[tuple[str, int], bytes] = {}
    for line in sys.stdin:
        match line.split():
            case ["frame", bus, frame]:
                frame_id, _, data = frame.partition("#")
                # Extended, remote and CAN FD frames are not for this ECU.
                if len(frame_id) == 3 and not data.startswith(("R", "#")):
                    frames[bus, int(frame_id, 16)] = bytes.fromhex(data)
            case ["step", now_us]:
                ecm.step(int(now_us) / 1e6, frames)
                frames.clear()
                print(f"wake {int(now_us) + STEP_US}", flush=True)


def run_live(dbcs: dict[str, Database], port: int) -> None:
    """Keeps time by the wall clock, as a client of `acnet bus`."""
    logging.getLogger("can").setLevel(logging.CRITICAL)  # It warns of each record that TCP splits.
    clients = {bus: can.Bus(bus, "socketcand", host="127.0.0.1", port=port, tcp_tune=True) for bus in BUSES}

    def transmit(bus: str, frame_id: int, data: bytes) -> None:
        with suppress(OSError):  # A lost bus is left to the watchdog.
            clients[bus].send(can.Message(arbitration_id=frame_id, data=data, is_extended_id=False))

    ecm = Ecm(dbcs, transmit)
    start_s = heard_s = time.monotonic()
    for step_count in itertools.count():
        time.sleep(max(0, start_s + step_count * STEP_US / 1e6 - time.monotonic()))
        frames = {}
        for bus, client in clients.items():
            with suppress(can.CanError):
                while (frame := client.recv(timeout=0)) is not None:
                    if not frame.is_extended_id:
                        frames[bus, frame.arbitration_id] = bytes(frame.data)
        now_s = time.monotonic()
        if frames:
            heard_s = now_s
        if now_s - heard_s > 3:  # The watchdog: python-can does not notice that its server has gone.
            sys.exit("the buses are silent")
        ecm.step(now_s, frames)


def main() -> None:
    beside = Path(__file__).resolve().parent.parent / "dbc"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=29536, help="the port of `acnet bus`")
    parser.add_argument("--dbc", default=beside if beside.is_dir() else "dbc", help="the DBC files' folder")
    args = parser.parse_args()
    dbcs = {bus: Database() for bus in BUSES}
    for bus, dbc in dbcs.items():
        dbc.add_dbc_file(f"{args.dbc}/{bus}.dbc")
    if "ACNET_SEAT" in os.environ:
        run_in_virtual_time(dbcs)
    else:
        run_live(dbcs, args.port)


if __name__ == "__main__":
    main()
