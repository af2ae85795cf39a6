"""Puts what the user has named into the seats, and drives each Python ECU."""

import atexit
import bdb
import copy
import os
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from . import _native, _programs
from ._convert import milliseconds
from .ecu import Ecu, Ecus, Program
from .errors import BadInput, Unsupported

atexit.register(_native.stop_turns)


def as_program(seat: str, occupant: object) -> Program:
    if isinstance(occupant, Program):
        return occupant
    if isinstance(occupant, str | os.PathLike | list | tuple):
        return Program(occupant)
    raise TypeError(f"the seat {seat} takes an acnet.Ecu, a command, an FMU or None, not {occupant!r}")


def is_python(occupant: object) -> bool:
    return isinstance(occupant, Ecu) or callable(occupant)


def copied(ecu: Ecu, memo: dict[int, Any] | None = None) -> Ecu:
    try:
        return copy.deepcopy(ecu, memo)
    except (TypeError, copy.Error) as cause:
        raise Unsupported(f"the ECU {type(ecu).__name__} cannot be copied: {cause}") from cause


def require_unseated(ecu: Ecu, but_for: _native.Ports | None = None) -> None:
    if getattr(ecu, "_ports", but_for) is not but_for:
        raise BadInput(f"this {type(ecu).__name__} has a seat already; pass its class, or a new one")


class Seat:
    """One car's Python ECU. The native module calls `power_on`, `take_turn` and `fail`."""

    ecu: Ecu

    def __init__(self, ports: _native.Ports, make: Callable[[], Ecu], first: Ecu | None = None) -> None:
        self.ports, self._make, self._first = ports, make, first
        self.error: BaseException | None = None

    def power_on(self, vehicle: str) -> tuple[int, bool, bool]:
        """Returns the period in milliseconds, whether the ECU takes frames, and whether all of them."""
        ecu, self._first = self._make() if self._first is None else self._first, None
        if not isinstance(ecu, Ecu):
            raise TypeError(f"the seat {self.ports.seat} takes an acnet.Ecu, not {ecu!r}")
        require_unseated(ecu, self.ports)
        self.ecu = ecu
        ecu.seat, ecu.vehicle = self.ports.seat, vehicle
        ecu._ports = self.ports
        ecu.start()
        if not (period_ms := milliseconds(ecu.period)):
            raise BadInput("an ECU's period must be 1ms or more")
        return period_ms, type(ecu).on_message is not Ecu.on_message, bool(ecu.hears_all)

    def take_turn(self, frames: "list[_native._Frame]") -> None:
        if frames:
            from .can_bus import message_of

            for frame in frames:
                self.ecu.on_message(message_of(frame))
        self.ecu.step()

    def fail(self, error: BaseException) -> str:
        """Keeps the exception, and tells it for a report."""
        self.error = error
        below_acnet = error.__traceback__ and error.__traceback__.tb_next
        lines = traceback.format_exception(type(error), error, below_acnet)
        return f"it raised {type(error).__name__}: {error}\n{''.join(lines) if below_acnet else ''}"

    def wants_to_stop(self) -> bool:
        """Ctrl-C, `sys.exit`, a test's timeout and a debugger's `quit` are no fault of the ECU's."""
        return not isinstance(self.error, Exception) or isinstance(self.error, bdb.BdbQuit)

    def copy(self, memo: dict[int, Any]) -> "Seat":
        """`memo` has the copies of what the ECU may refer to, as for `copy.deepcopy`."""
        twin = Seat(self.ports.copy(), self._make)
        twin.ecu = copied(self.ecu, memo | {id(self.ports): twin.ports})
        return twin


def copier(ecu: Ecu) -> Callable[[], Ecu]:
    """Makes copies of an instance as it is now. That it cannot be copied matters only once one is needed."""
    try:
        pristine = copied(ecu)
    except Unsupported as error:
        cause = f"{error}; pass its class, so that it can start anew"

        def refuse() -> Ecu:
            raise Unsupported(cause)

        return refuse
    return lambda: copied(pristine)


class Seating:
    """What a user has named for the seats, checked once. Each car or run takes its own `Seat`s from it."""

    def __init__(self, ecus: Ecus | None) -> None:
        self._makers: dict[str, Callable[[], Ecu]] = {}
        self._instances: dict[str, Ecu] = {}
        self._others: list[tuple[str, _native.Program | None]] = []
        for seat, occupant in dict(ecus or {}).items():
            if isinstance(occupant, Ecu):
                require_unseated(occupant)
                self._instances[seat], self._makers[seat] = occupant, copier(occupant)
            elif callable(occupant):
                self._makers[seat] = occupant
            else:
                self._others.append(
                    (seat, None if occupant is None else find(seat, as_program(seat, occupant)))
                )
        self.has_python = bool(self._makers)

    def new_seats(self, *, uses_instances: bool = False) -> list[Seat]:
        firsts = self._instances if uses_instances else {}
        return [Seat(_native.Ports(seat), make, firsts.get(seat)) for seat, make in self._makers.items()]

    def given(self, seats: list[Seat]) -> "_native._Seats":
        return [*self._others, *((seat.ports.seat, (seat.ports, seat)) for seat in seats)]

    def play(self, play: "Callable[[_native._Seats], Any]") -> Any:
        """Does one run of a scenario, in which an ECU's exception only fails that run."""
        seats = self.new_seats()
        played = play(self.given(seats))
        for seat in seats:
            if seat.error is not None and seat.wants_to_stop():
                raise seat.error
        return played


def find(seat: str, program: Program) -> _native.Program:
    limit_ms = None if program.turn_limit is None else milliseconds(program.turn_limit)
    found = _native.Program(seat, program.line(), limit_ms, _programs.folder())
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=4)
    return found
