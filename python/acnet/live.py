"""The car as six real processes: a network that is running, or one started for the purpose."""

import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from . import _convert, _native, _programs
from ._seating import as_program, is_python
from .car import BaseCar
from .ecu import Ecus
from .errors import BadInput, NetworkError, Unsupported

NODES = ("plant", *_native.ECUS)
PORTS = {"dashboard": 8080, "bus": 29536} | {node: 17050 + place for place, node in enumerate(NODES)}
# They keep every port below Linux's ephemeral range, and the dashboard off 10080, which browsers refuse.
OFFSETS = [offset for offset in range(1000, 3230, 10) if PORTS["dashboard"] + offset != 10080]


class LiveCar(BaseCar):
    """A running network. Its time is the plant's, and passes by itself. It comes from `acnet.connect`."""

    def __repr__(self) -> str:
        return f"<acnet.{type(self).__name__} {self.vehicle}>"


def connect(
    *,
    port_offset: int | None = None,
    host: str | None = None,
    bus: str | None = None,
    config: _convert.Path | None = None,
    dbc: _convert.Path | Iterable[_convert.Path] = (),
) -> LiveCar:
    """The network of `acnet up` or compose. What is left out comes from the `ACNET_*` settings."""
    flags = {"port-offset": port_offset, "host": host, "bus": bus, "config": config}
    words = [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
    car = LiveCar(_native.Car.live([*words, *dbc_flags(dbc)]))
    car._tell_warnings()
    return car


def dbc_flags(dbc: _convert.Path | Iterable[_convert.Path]) -> list[str]:
    return [f"--dbc={path}" for path in _convert.several(dbc)]


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return True
    return False


class FreePorts:
    """A port offset that no other `FreePorts` here has, even while nothing listens on its ports."""

    def __init__(self) -> None:
        # Not the shared generator, which a test may have seeded.
        for offset in random.SystemRandom().sample(OFFSETS, len(OFFSETS)):
            # The port after the bus's is the lock.
            self._lock = socket.socket()
            with suppress(OSError):
                self._lock.bind(("127.0.0.1", PORTS["bus"] + offset + 1))
                if all(is_free(port + offset) for port in PORTS.values()):
                    self.offset = offset
                    return
            self._lock.close()
        raise NetworkError("there are no free ports for another network")

    def close(self) -> None:
        self._lock.close()


class Network(LiveCar):
    """Starts `acnet up` on free ports of loopback, idling on a 35 °C day with the A/C on. `close` ends it.

    `ecus` takes programs, FMUs, and None for a seat that is left to whatever joins the buses. `bus` is the
    command's `--bus`; by default it is acnet's own hub, which needs nothing of the kernel.
    """

    def __init__(
        self,
        vehicle: _convert.Path = "reference",
        *,
        speed: float = 1,
        ecus: Ecus | None = None,
        bus: str | None = None,
        dbc: _convert.Path | Iterable[_convert.Path] = (),
    ) -> None:
        dbcs = dbc_flags(dbc)
        flags = [f"--vehicle={os.fspath(vehicle)}", f"--speed={speed}", *seat_flags(ecus or {}), *dbcs]
        with ExitStack() as cleanup:
            ports = FreePorts()
            cleanup.callback(ports.close)
            self.port_offset = ports.offset
            settings = {"PORT_OFFSET": str(ports.offset), "BUS": bus or f"tcp://127.0.0.1:{self.port('bus')}"}
            self.env = {name: value for name, value in os.environ.items() if not name.startswith("ACNET_")}
            """The environment in which `acnet` and other programs find this network."""
            self.env |= {f"ACNET_{name}": value for name, value in settings.items()}
            self._log = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="acnet-"))) / "up.log"
            self._start(flags)
            cleanup.callback(self._stop)
            self._wait_until_ready()
            links = [f"--can-interface=vcan{ports.offset}", f"--harness-interface=vcan{ports.offset + 1}"]
            place = [f"--port-offset={ports.offset}", f"--bus={settings['BUS']}", "--host=127.0.0.1", *links]
            super().__init__(_native.Car.live([*place, *dbcs]))
            self._tell_warnings()
            self._cleanup = cleanup.pop_all()

    def port(self, name: str) -> int:
        """Of a node's gRPC server, of the "bus", which speaks socketcand, or of the "dashboard"."""
        return PORTS[name] + self.port_offset

    def output(self) -> str:
        """What its processes have said so far."""
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def close(self) -> None:
        with self._cleanup:
            super().close()

    def _start(self, flags: list[str]) -> None:
        # It ends with its input, so not even `kill -9` of Python leaves it behind. In a session of its own,
        # it outlasts an interrupted cell of a notebook.
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [_programs.folder() / "acnet", "up", *flags],
                env=self.env | {"ACNET_PARENT_PIPE": "1"},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def _wait_until_ready(self) -> None:
        """`acnet up` gives up by itself."""
        while "\nready: " not in self.output():
            if (status := self._process.poll()) is not None:
                raise (BadInput if status == 2 else NetworkError)(
                    self.output().strip().removeprefix("error: ")
                )
            time.sleep(0.01)

    def _stop(self) -> None:
        with self._process:
            self._process.terminate()
            self._process.wait()


def seat_flags(ecus: Ecus) -> list[str]:
    flags = []
    for seat, occupant in ecus.items():
        if is_python(occupant):
            raise Unsupported(
                f"a Python class can take the seat {seat} only in virtual time, in an acnet.Car"
            )
        flags.append(
            f"--without={seat}" if occupant is None else f"--ecu={seat}={as_program(seat, occupant).line()}"
        )
    return flags
