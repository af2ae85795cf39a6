"""python-can's interface `acnet`. On a `Car`, nothing in it reads the wall clock."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import can
from can.broadcastmanager import CyclicSendTaskABC
from can.typechecking import CanFilters

from . import _native
from ._convert import NEVER_MS, deadline_ms
from .car import BaseCar, Car
from .errors import BadInput, NetworkError

NS_PER_MS = 1_000_000
# About what a bus of 1 Mbit/s can carry.
SHORTEST_PERIOD_S = 0.0001


def message_of(frame: "_native._Frame", is_own: bool = False) -> can.Message:
    time_us, bus, (frame_id, is_extended, data, remote_length, fd_flags) = frame
    message = can.Message(time_us / 1e6, frame_id, is_extended, channel=bus, data=data, is_rx=not is_own)
    if remote_length is not None:
        message.is_remote_frame, message.dlc = True, remote_length
    if fd_flags is not None:
        message.is_fd = True
        message.bitrate_switch, message.error_state_indicator = fd_flags
    return message


def frame_of(message: can.Message) -> "_native._FrameFields":
    if message.is_error_frame:
        raise BadInput("no node can send an error frame")
    remote_length = message.dlc if message.is_remote_frame else None
    fd_flags = (bool(message.bitrate_switch), bool(message.error_state_indicator)) if message.is_fd else None
    return message.arbitration_id, bool(message.is_extended_id), bytes(message.data), remote_length, fd_flags


class Bus(can.BusABC):
    """`can.Bus(interface="acnet", channel="vcan0", car=car)`.

    On a `Car`, timeouts, periods and timestamps are simulated time, and `recv` moves the car's clock.
    On a live network they are real time.
    """

    def __init__(
        self,
        channel: str | None = "vcan0",
        can_filters: CanFilters | None = None,
        *,
        car: BaseCar | None = None,
        receive_own_messages: bool = False,
        **others: Any,
    ) -> None:
        if not isinstance(car, BaseCar):
            raise can.CanInitializationError(
                "the interface acnet needs car=acnet.Car() or car=acnet.connect()"
            )
        self.channel = str(channel or "vcan0")
        self.channel_info = f"{self.channel} of {car!r}"
        self._car, self._is_virtual = car, isinstance(car, Car)
        self._listener = car._native.listen(self.channel, bool(receive_own_messages))
        self._tasks: list[CyclicTask] = []
        super().__init__(self.channel, can_filters, **others)
        car._buses.append(self)

    def send(self, msg: can.Message, timeout: float | None = None) -> None:
        self._require_open()
        try:
            self._car._native.send(self._listener, frame_of(msg))
        except (BadInput, NetworkError) as cause:
            raise can.CanOperationError(str(cause)) from cause

    def recv(self, timeout: float | None = None) -> can.Message | None:
        if self._notifiers():
            # A Notifier's thread must not move the clock. `_attend` feeds its listeners instead.
            time.sleep(0.02)
            return None
        if not self._listener.has_news:
            try:
                self._car._await_frame(self._listener, deadline_ms(self._car._native.bus_time_ms(), timeout))
            except NetworkError as cause:
                raise can.CanOperationError(str(cause)) from cause
        self._require_open()
        return self._take()

    def shutdown(self) -> None:
        super().shutdown()
        self._tasks.clear()
        self._listener.close()
        self._car._buses = [bus for bus in self._car._buses if bus is not self]

    def _apply_filters(self, filters: CanFilters | None) -> None:
        def plain(given: Any) -> tuple[int, int, bool | None]:
            is_extended = bool(given["extended"]) if "extended" in given else None
            return given["can_id"] & 0xFFFF_FFFF, given["can_mask"] & 0xFFFF_FFFF, is_extended

        self._listener.set_filters([plain(given) for given in filters or []])

    def _send_periodic_internal(
        self,
        msgs: Sequence[can.Message] | can.Message,
        period: float,
        duration: float | None = None,
        autostart: bool = True,
        modifier_callback: Callable[[can.Message], None] | None = None,
    ) -> CyclicSendTaskABC:
        if not self._is_virtual:
            return super()._send_periodic_internal(msgs, period, duration, autostart, modifier_callback)
        task = CyclicTask(self, msgs, period, duration, modifier_callback)
        if autostart:
            task.start()
        return task

    def _require_open(self) -> None:
        if self._is_shutdown:
            raise can.CanOperationError("the bus has been shut down")

    def _take(self) -> can.Message | None:
        if lost := self._listener.take_lost():
            raise can.CanOperationError(f"{lost} frames were lost unread; read more often, or set filters")
        taken = self._listener.take()
        return message_of(*taken) if taken else None

    def _notifiers(self) -> list[can.Notifier]:
        # `Notifier.find_instances` would miss one that holds this bus inside a `ThreadSafeBus`.
        pairs = list(can.Notifier._registry.pairs) if self._is_virtual else []
        return [notifier for bus, notifier in pairs if getattr(bus, "__wrapped__", bus) is self]

    def _attend(self) -> int:
        """Does what is due by the car's clock, and returns when it next has something to do."""
        now_ms = self._car._native.time_ms()
        next_ms = min((task.send_due(now_ms) for task in list(self._tasks)), default=NEVER_MS)
        for notifier in self._notifiers():
            while (message := self._take()) is not None:
                notifier._on_message_received(message)
            next_ms = now_ms + 1
        return next_ms


class CyclicTask(
    can.ModifiableCyclicTaskABC, can.RestartableCyclicTaskABC, can.LimitedDurationCyclicSendTaskABC
):
    """Sends by the car's clock. A frame that falls due between two milliseconds goes out in the later."""

    def __init__(
        self,
        bus: Bus,
        messages: Sequence[can.Message] | can.Message,
        period: float,
        duration: float | None,
        modifier_callback: Callable[[can.Message], None] | None,
    ) -> None:
        if not period >= SHORTEST_PERIOD_S:
            raise BadInput(f"a period is {SHORTEST_PERIOD_S} s or more, not {period}")
        super().__init__(messages, period, duration)
        self.bus, self.modifier_callback = bus, modifier_callback
        self._started_ms = self._sent = 0

    def start(self) -> None:
        if self not in self.bus._tasks:
            self._started_ms, self._sent = self.bus._car._native.time_ms(), 0
            self.bus._tasks.append(self)
            self.send_due(self._started_ms)

    def stop(self) -> None:
        if self in self.bus._tasks:
            self.bus._tasks.remove(self)

    def send_due(self, now_ms: int) -> int:
        """Returns when the next frame is due."""
        while self in self.bus._tasks:
            elapsed_ns = self._sent * self.period_ns
            if self.duration and elapsed_ns >= round(self.duration * 1e9):
                break
            if (due_ms := self._started_ms + (elapsed_ns + NS_PER_MS - 1) // NS_PER_MS) > now_ms:
                return due_ms
            message = self.messages[self._sent % len(self.messages)]
            self._sent += 1
            try:
                if self.modifier_callback:
                    self.modifier_callback(message)
                self.bus.send(message)
            except Exception:
                CyclicTask.stop(self)
                raise
        CyclicTask.stop(self)
        return NEVER_MS
