"""The car as an object."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeVar

from . import _native
from ._convert import NEVER_MS, Path, Time, Value, milliseconds, seed_number, several, text
from ._seating import Seat, Seating
from ._table import table
from .ecu import Ecus
from .errors import BrokeDown, ExpectationFailed
from .trace import Trace

if TYPE_CHECKING:
    from .can_bus import Bus
    from .uds import Connection

SomeCar = TypeVar("SomeCar", bound="BaseCar")


@dataclass(frozen=True)
class Fault:
    node: str
    name: str
    params: dict[str, str]
    remaining_s: float | None
    """None if it lasts until it is cleared."""

    def __str__(self) -> str:
        return " ".join([self.node, self.name, *map("=".join, self.params.items())])


def faults_of(plain: "list[_native._Fault]") -> list[Fault]:
    return [Fault(node, name, dict(params), remaining_s) for node, name, params, remaining_s in plain]


def flat(names: Iterable[str | Iterable[str]]) -> list[str]:
    return [name for one_or_more in names for name in several(one_or_more)]


def cycle_time(time: Time | None) -> str:
    return str(time) if time is None or isinstance(time, str) else f"{milliseconds(time)}ms"


class BaseCar:
    """All that a `Car` in virtual time and a `LiveCar` can do. Times are simulated."""

    def __init__(self, native: _native.Car, seed: int = 0, seats: list[Seat] | None = None) -> None:
        self._native, self._seed, self._seats = native, seed, seats or []
        self._buses: list[Bus] = []
        # For the report of a test that has failed.
        self._last_commands: deque[tuple[float | None, str]] = deque(maxlen=8)
        self._last_reads: deque[str] = deque(maxlen=8)

    @property
    def vehicle(self) -> str:
        """The built-in id, or the file's name."""
        return self._native.vehicle

    @property
    def time_s(self) -> float:
        return self._native.time_ms() / 1000

    @property
    def ecus(self) -> dict[str, Any]:
        """The Python ECUs, by seat. Each is a new object after a loss of power."""
        return {seat.ports.seat: seat.ecu for seat in self._seats}

    def __getitem__(self, name: str) -> Value:
        """One value, such as `car["plant.cabin_c"]`. None if it is unknown."""
        value = self._native.value(name)
        self._last_reads.append(name)
        return value

    def __setitem__(self, name: str, value: object) -> None:
        self.set({name: value})

    # Python would otherwise try car[0], car[1] and so on.
    __iter__ = None

    def get(self, *names: str | Iterable[str]) -> dict[str, Value]:
        """Those values, or whole groups such as "ecm". With no name, all."""
        return dict(self._native.values(flat(names)))

    def set(self, values: Mapping[str, object]) -> None:
        """Sets controls and weather, or moves `plant.` values once. All are checked, then done in order."""
        self._write("set", values)

    def force(self, values: Mapping[str, object]) -> None:
        """Holds `plant.` values until they are released."""
        self._write("force", values)

    def release(self, *names: str) -> None:
        """With no name, all that are forced."""
        self._native.release(list(names))
        self._note("release", *names)

    def inject(self, node: str, fault: str, **params: object) -> None:
        """Starts a fault, with parameters such as `severity=0.5` or `duration="30s"`."""
        if isinstance(duration := params.get("duration"), SupportsFloat):
            params["duration"] = f"{milliseconds(duration)}ms"
        typed = {key: text(value) for key, value in params.items() if value is not None}
        seed = {"seed": str(self._seed)} if self._seed else {}
        self._native.inject(node, fault, list((seed | typed).items()))
        self._note("inject", node, fault, *map("=".join, typed.items()))

    def clear(self, node: str | None = None, fault: str | None = None) -> list[Fault]:
        """Ends every fault, or a node's, or one, and returns them. Their codes stay."""
        ended = faults_of(self._native.clear(node, fault))
        self._note("clear", node, fault)
        return ended

    def clear_codes(self, ecu: str) -> None:
        """Erases the trouble codes of one of acnet's own ECUs. Read them as `car["acamp.dtcs"]`."""
        self._native.clear_codes(ecu)
        self._note("clear_codes", ecu)

    def faults(self) -> list[Fault]:
        return faults_of(self._native.faults())

    def service(
        self, do: str, part: str | None = None, *, grams: float | None = None, wait: bool = False
    ) -> None:
        """Queues a technician's job, which takes time. With `wait`, it runs until every job is done."""
        self._native.service(do, part, None if grams is None else text(grams))
        self._note("service", do, part, grams and f"grams={grams}")
        while wait and self._native.value("workshop.job") != "none":
            self.run(1)

    def park(self, ambient_c: float = 25, humidity_pct: float = 50) -> None:
        """Makes the plant that of a new `Car`: soaked in the shade, with the ignition and the panel off."""
        self._native.park(text(ambient_c), text(humidity_pct))
        self._note("park")

    def send(self, frame: str, bus: str = "vcan0") -> None:
        """Sends one frame as an outsider, written as for cansend: "35D#A100000000000000"."""
        self._native.send_text(bus, frame)
        self._note("send", bus, frame)

    def send_message(
        self,
        message: str,
        signals: Mapping[str, object] | None = None,
        *,
        every: Time | None = None,
        duration: Time | None = None,
    ) -> None:
        """Sends a message of any DBC by its signals, as a scenario's `send` step does."""
        # A string keeps its quotes, since "2" may be a name in a value table.
        typed = [
            (name, f"'{it}'" if isinstance(it, str) else text(it)) for name, it in (signals or {}).items()
        ]
        every_ms, duration_ms = (None if time is None else milliseconds(time) for time in (every, duration))
        self._native.send_message(message, typed, (every_ms, duration_ms))
        self._note("send_message", message, *map("=".join, typed))

    def explain(self) -> str:
        """Why the compressor is on or off."""
        return self._native.explain()

    def run(self, time: Time) -> None:
        """Lets that much time pass."""
        span_ms = milliseconds(time)
        self._native.check_room(span_ms)
        end_ms = self._native.time_ms() + span_ms
        self._pass_time(lambda limit_ms: self._native.run(min(end_ms, limit_ms)) and end_ms <= limit_ms)

    def expect(self, condition: str, within: Time = 0, hold: Time = 0) -> float:
        """Runs on until the condition holds, and then for `hold`, as a scenario's `expect` step does.

        Returns the seconds that it took to hold, or raises `ExpectationFailed`, an AssertionError.
        """
        __tracebackhide__ = True
        within_ms, hold_ms = milliseconds(within), milliseconds(hold)
        self._native.check_room(within_ms + hold_ms)
        expectation = self._native.expect(condition, within_ms, hold_ms)

        def pursue(limit_ms: int) -> bool:
            self._native.pursue(expectation, limit_ms)
            return expectation.verdict() is not None

        while (verdict := expectation.verdict()) is None:
            self._pass_time(pursue)
        passed, took_ms, finding = verdict
        times_s, courses = expectation.states()
        # On a live network, the nodes would otherwise record for as long as the traceback is kept.
        expectation.close()
        if not passed:
            self._last_reads.extend(name for name, _ in courses)
            raise ExpectationFailed(f"expected {condition} {finding}\n{table(times_s, courses)}")
        return took_ms / 1000

    def record(self, *names: str | Iterable[str], every: Time = "100ms") -> Trace:
        """Samples those values or groups from now on, or with no name all."""
        return self._attach(Trace(flat(names), every, self._native.dbcs))

    def can_bus(self, channel: str = "vcan0", **options: Any) -> "Bus":
        """The same as `can.Bus(interface="acnet", channel=channel, car=car)`."""
        from .can_bus import Bus

        return Bus(channel, car=self, **options)

    def uds(self, ecu: str, *, request_timeout: float | None = 5) -> "Connection":
        """A connection to that seat, for `udsoncan.client.Client`.

        That client keeps its `request_timeout` by the wall clock. So on a `Car`, the one given here limits
        how many simulated seconds "response pending" can stretch a request to.
        """
        from .uds import Connection

        return Connection(self, ecu, request_timeout)

    def copy(self: SomeCar) -> SomeCar:
        """A second car, which goes on from the same state. Buses and traces stay with the first."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        seats = [seat.copy({id(self): twin}) for seat in self._seats]
        BaseCar.__init__(twin, self._native.copy(Seating(None).given(seats)), self._seed, seats)
        return twin

    def __copy__(self: SomeCar) -> SomeCar:
        return self.copy()

    def __deepcopy__(self: SomeCar, _memo: object) -> SomeCar:
        return self.copy()

    def close(self) -> None:
        """Shuts its buses down, and ends whatever it has started. So does leaving it as a context manager."""
        for bus in list(self._buses):
            bus.shutdown()
        self._native.close()

    def __enter__(self: SomeCar) -> SomeCar:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, verb: str, values: Mapping[str, object]) -> None:
        if not isinstance(values, Mapping):
            raise TypeError(f'{verb} takes a dict such as {{"panel.fan": 7}}, not {values!r}')
        typed = [(name, text(value)) for name, value in values.items()]
        self._native.write(typed, verb == "force")
        self._note(verb, *map("=".join, typed))

    def _note(self, *words: object) -> None:
        time_s = self.time_s if isinstance(self, Car) else None
        self._last_commands.append((time_s, " ".join(str(word) for word in words if word)))

    def _tell_warnings(self) -> None:
        for warning in self._native.warnings:
            warnings.warn(warning, stacklevel=3)

    def _attach(self, trace: Trace) -> Trace:
        self._native.record(trace._native)
        trace._detach = self._native.stop_recording
        return trace

    def _await_frame(self, listener: _native.Listener, until_ms: int) -> None:
        """Until the listener has one, or until that time of the buses."""

        def wait(limit_ms: int) -> bool:
            is_there = self._native.await_frame(listener, min(until_ms, limit_ms))
            return listener.has_news or (is_there and until_ms <= limit_ms)

        self._pass_time(wait)

    def _pass_time(self, go_on: Callable[[int], bool]) -> None:
        """Calls `go_on` until it is done, with the time at which a bus next has something to do."""
        __tracebackhide__ = True
        try:
            while not go_on(self._attend_buses()):
                pass
            self._attend_buses()
            return
        except BrokeDown:
            seat = next((seat for seat in self._seats if seat.error is not None), None)
            if seat is None or seat.error is None:
                raise
        error, seat.error = seat.error, None
        if sys.version_info >= (3, 11):
            error.add_note(f"in the seat {seat.ports.seat}, at {self.time_s}s")
        raise error

    def _attend_buses(self) -> int:
        return NEVER_MS


class Car(BaseCar):
    """A parked car in virtual time, with the ignition off. The same calls always give the same values.

    `vehicle` is one of `acnet.VEHICLES`, or a file. `timing` is "ideal" or "real". `seed` is that of real
    timing, and of each intermittent fault that gives none.
    `ecus` has whatever takes a seat from acnet's own ECU.
    `dbc`, `restbus` and `cycle_times` are as in a scenario.
    """

    def __init__(
        self,
        vehicle: Path = "reference",
        *,
        ambient_c: float = 25,
        humidity_pct: float = 50,
        seed: int = 0,
        timing: str = "ideal",
        ecus: Ecus | None = None,
        dbc: Path | Iterable[Path] = (),
        restbus: str | Iterable[str] = (),
        cycle_times: Mapping[str, Time | None] | None = None,
    ) -> None:
        seating = Seating(ecus)
        seats = seating.new_seats(uses_instances=True)
        weather = text(ambient_c), text(humidity_pct)
        times = [(name, cycle_time(time)) for name, time in (cycle_times or {}).items()]
        messages = _native.Dbcs(several(dbc)), (several(restbus), times)
        native = _native.Car.parked(
            os.fspath(vehicle), weather, timing, seed_number(seed), seating.given(seats), messages
        )
        super().__init__(native, seed_number(seed), seats)
        self._tell_warnings()
        self.run(0)

    def __repr__(self) -> str:
        return f"<acnet.Car {self.vehicle} at {self.time_s}s>"

    def _attend_buses(self) -> int:
        return min((bus._attend() for bus in list(self._buses)), default=NEVER_MS)
