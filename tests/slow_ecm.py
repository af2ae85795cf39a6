"""A stand-in that withdraws its compressor request too late: slow_ecm.py PORT DELAY_S, in real time."""

import logging
import sys
import time
from pathlib import Path

import can
from cantools.database import Database

HIGH_PRESSURE_V = 3.7

logging.getLogger("can").setLevel(logging.CRITICAL)
port, delay_s = int(sys.argv[1]), float(sys.argv[2])
dbc = Database()
for name in ("vcan0", "vcan1"):
    dbc.add_dbc_file(Path(__file__).resolve().parent.parent / "dbc" / f"{name}.dbc")
inputs, requests = dbc.get_message_by_name("EcmInputs"), dbc.get_message_by_name("EngineRequests")
vehicle_bus, harness = (
    can.Bus(name, "socketcand", host="127.0.0.1", port=port, tcp_tune=True) for name in ("vcan0", "vcan1")
)

cut_at = None
while True:
    while vehicle_bus.recv(0):
        pass
    time.sleep(0.002)
    while frame := harness.recv(0):
        if frame.arbitration_id == inputs.frame_id:
            volts = inputs.decode_simple(bytes(frame.data))["PressureSensor"]
            is_high = isinstance(volts, float) and volts > HIGH_PRESSURE_V
            cut_at = (cut_at or time.monotonic() + delay_s) if is_high else None
    is_requested = cut_at is None or time.monotonic() < cut_at
    data = requests.encode({it.name: 0 for it in requests.signals} | {"CompressorRequest": int(is_requested)})
    vehicle_bus.send(can.Message(arbitration_id=requests.frame_id, data=data, is_extended_id=False))
