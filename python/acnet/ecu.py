"""Your own ECU in a seat: a Python class, a program or an FMU."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, SupportsFloat, TypeAlias

from . import _native
from ._convert import Path, Time, Value, several

if TYPE_CHECKING:
    import can


class Inputs(Protocol):
    def __getitem__(self, name: str, /) -> Value: ...


class Outputs(Inputs, Protocol):
    def __setitem__(self, name: str, value: SupportsFloat | str, /) -> None: ...


class Ecu(ABC):
    """Subclass it, and write `step`. It runs in the car's own thread, so the car's clock waits for it."""

    period: Time = "10ms"
    """The time between two steps."""

    hears_all: bool = False
    """Whether `on_message` gets every frame of both buses, or only those that are meant for the seat."""

    # acnet sets these before `start`.
    seat: str
    vehicle: str
    _ports: _native.Ports

    def start(self) -> None:  # noqa: B027
        """At power-on, before the first step."""

    @abstractmethod
    def step(self) -> None:
        """Once in each period, the first at power-on."""

    def on_message(self, message: "can.Message") -> None:  # noqa: B027
        """Before a step, for each frame that has come since the last. Its `channel` is the bus."""

    def send(self, message: "can.Message") -> None:
        """Sends a frame of your own making, now. Its `channel` is the bus, by default vcan0."""
        from .can_bus import frame_of

        self._ports.send(str(message.channel or "vcan0"), frame_of(message))

    @property
    def inputs(self) -> Inputs:
        """Any other node's signal, as last heard; `lost.MESSAGE`; and `age.MESSAGE` in seconds."""
        return self._ports

    @property
    def outputs(self) -> Outputs:
        """The seat's signals. acnet sends each message that has been written, with its counter and CRC."""
        return self._ports

    @property
    def time_s(self) -> float:
        """The car's time at this step."""
        return self._ports.time_ms / 1000


@dataclass(frozen=True)
class Program:
    """A command or an FMU, as for `--ecu`, and the real time that a turn may take: None for a debugger."""

    command: Path | Sequence[Path]
    turn_limit: Time | None = "5s"

    def line(self) -> str:
        if isinstance(self.command, os.PathLike):
            return shlex.quote(os.path.abspath(self.command))
        return self.command if isinstance(self.command, str) else shlex.join(several(self.command))


Occupant: TypeAlias = Callable[[], Ecu] | Ecu | Program | Path | Sequence[Path] | None
"""A class or an instance of `Ecu`; a command or an FMU's path; or None for an empty seat."""

Ecus: TypeAlias = Mapping[str, Occupant]
