"""An ECM of your own for the reference vehicle, after `acnet up --without ecm`. See docs/own-ecu.md."""

import argparse
import itertools
import logging
import math
import sys
import time
from contextlib import suppress
from typing import Any

import can
from cantools.database import Database
from crccheck.crc import Crc8SaeJ1850

HIGH_MPA, HIGH_FROM_1500_RPM_MPA, LOW_MPA = 3.12, 2.74, 0.14  # CMP-1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, default=29536, help="the port of `acnet bus`")
parser.add_argument("--dbc", default="dbc", help="the folder with vcan0.dbc and vcan1.dbc")
args = parser.parse_args()
logging.getLogger("can").setLevel(logging.CRITICAL)  # It warns of each record that TCP splits.
dbcs = {"vcan0": Database(), "vcan1": Database()}
for channel, dbc in dbcs.items():
    dbc.add_dbc_file(f"{args.dbc}/{channel}.dbc")
buses = {it: can.Bus(it, "socketcand", host="127.0.0.1", port=args.port, tcp_tune=True) for it in dbcs}
heard: dict[tuple[str, int], tuple[float, bytes]] = {}


def read(channel: str, name: str) -> Any:
    """A message's signals. After 2 s without it they are 0, so a lost request counts as off."""
    message = dbcs[channel].get_message_by_name(name)
    when, data = heard.get((channel, message.frame_id), (0.0, b""))
    is_good = time.monotonic() - when < 2 and len(data) == message.length
    return message.decode(data if is_good else bytes(message.length), decode_choices=False)


def send(channel: str, name: str, **signals: float) -> None:
    message = dbcs[channel].get_message_by_name(name)
    data = bytearray(message.encode({it.name: signals.get(it.name, 0) for it in message.signals}))
    if f"{name}Counter" in signals:
        data[-1] = Crc8SaeJ1850.calc(data[:-1])
    with suppress(OSError):  # A lost bus is left to the watchdog.
        buses[channel].send(can.Message(arbitration_id=message.frame_id, data=data, is_extended_id=False))


cut, start = False, time.monotonic()
for tick in itertools.count():
    time.sleep(max(0, start + tick * 0.01 - time.monotonic()))
    for channel, bus in buses.items():
        with suppress(can.CanError):
            while (frame := bus.recv(timeout=0)) is not None:
                heard[channel, frame.arbitration_id] = time.monotonic(), bytes(frame.data)
    if time.monotonic() - max([start, *(when for when, _ in heard.values())]) > 3:
        sys.exit("the buses are silent")  # The watchdog: python-can does not notice that its server has gone.
    pins, body = read("vcan1", "EcmInputs"), read("vcan0", "BodyRequests")
    if tick % 10 == 0:
        send("vcan1", "EcmOutputs", MalfunctionLamp=0)
    if not pins["EcmIgnition"]:
        continue
    rpm, mpa = min(pins["CrankSpeed"], 8000), round(pins["PressureSensor"] - 0.6, 3)
    high = HIGH_MPA if rpm < 1500 else HIGH_FROM_1500_RPM_MPA
    cut = not (LOW_MPA + 0.03 < mpa < high - 0.5 if cut else LOW_MPA < mpa < high)
    request = body["AcOn"] and body["BlowerOn"] and rpm > 500 and not cut
    send("vcan0", "EngineData", EngineSpeed=rpm)
    send("vcan0", "EngineRequests", CompressorRequest=request, EngineSpeedMirror=rpm)
    if tick % 10 == 0:
        volts = min(max(pins["CoolantSensor"], 0.1), 4.8)  # A thermistor under a 1.5 kOhm pull-up.
        celsius = 1 / (1 / 318.15 + math.log(1.5 * volts / (5 - volts) / 1.07) / 3385) - 273.15
        fan = 100 if celsius > 100 else read("vcan0", "AmpClimate")["CoolingFanStrength"]
        pressure = {"RefrigerantPressure": mpa, "RefrigerantPressureValid": 1} if -0.1 <= mpa <= 4.3 else {}
        send("vcan0", "EngineTemperature", CoolantTemperature=celsius)
        send("vcan0", "EcmClimate", **pressure, CoolingFanDemand=fan, EcmClimateCounter=tick // 10 % 16)
