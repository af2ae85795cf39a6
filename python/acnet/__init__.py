"""A Nissan air-conditioning network as a Python object, in virtual time or live. See docs/python.md."""

from . import _native
from ._convert import Time, Value
from .car import BaseCar, Car, Fault
from .ecu import Ecu, Program
from .errors import (
    BadInput,
    BrokeDown,
    Error,
    ExpectationFailed,
    InternalError,
    NetworkError,
    NotFitted,
    UnknownName,
    Unsupported,
)
from .live import LiveCar, Network, connect
from .reports import Report, Result, check, run
from .sweeps import sweep
from .trace import Trace

__version__ = _native.VERSION
ECUS = tuple(_native.ECUS)
VEHICLES = tuple(_native.VEHICLES)

__all__ = [
    "ECUS",
    "VEHICLES",
    "BadInput",
    "BaseCar",
    "BrokeDown",
    "Car",
    "Ecu",
    "Error",
    "ExpectationFailed",
    "Fault",
    "InternalError",
    "LiveCar",
    "Network",
    "NetworkError",
    "NotFitted",
    "Program",
    "Report",
    "Result",
    "Time",
    "Trace",
    "UnknownName",
    "Unsupported",
    "Value",
    "check",
    "connect",
    "run",
    "sweep",
]
