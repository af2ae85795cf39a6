"""A connection for udsoncan, over ISO-TP on the vehicle bus. On a `Car` it waits in simulated time."""

from collections import deque
from collections.abc import Iterable

from udsoncan.connections import BaseConnection
from udsoncan.exceptions import TimeoutException

from . import _native
from ._convert import NEVER_MS, deadline_ms
from .car import BaseCar, Car

NEGATIVE, RESPONSE_PENDING = b"\x7f", b"\x78"


class Connection(BaseConnection):
    """It comes from `car.uds(ecu)`, and is open at first."""

    def __init__(self, car: BaseCar, ecu: str, request_timeout: float | None) -> None:
        super().__init__(f"acnet {ecu}")
        self._car, self._ecu = car, ecu
        self._link = _native.IsoTp(ecu)
        self._replies: deque[bytes] = deque()
        self._request_timeout = request_timeout if isinstance(car, Car) else None
        self._sent_at_ms, self._give_up_ms = 0, NEVER_MS
        self._is_open = False
        self.open()

    def open(self) -> "Connection":
        if not self._is_open:
            self._listener = self._car._native.listen("vcan0", False)
            self._listener.set_filters([(self._link.response_id, 0x7FF, False)])
            self._is_open = True
        return self

    def close(self) -> None:
        self._is_open = False
        self._listener.close()

    def is_open(self) -> bool:
        return self._is_open

    def __enter__(self) -> "Connection":
        return self.open()

    def __exit__(self, *_: object) -> None:
        self.close()

    def empty_rxqueue(self) -> None:
        while self._listener.take():
            pass
        self._link = _native.IsoTp(self._ecu)
        self._replies.clear()

    def specific_send(self, payload: bytes, timeout: float | None = None) -> None:
        """A long request is all sent when this returns, since no wait may follow."""
        self._sent_at_ms, self._give_up_ms = self._car._native.bus_time_ms(), NEVER_MS
        self._send(self._link.send(self._sent_at_ms, bytes(payload)))
        while self._link.deadline_ms is not None:
            self._go_on(NEVER_MS)

    def specific_wait_frame(self, timeout: float | None = None) -> bytes:
        """The timeout is for the reply to begin, as P2 is in ISO 14229."""
        end_ms = min(deadline_ms(self._car._native.bus_time_ms(), timeout), self._give_up_ms)
        while not self._replies:
            self.check_connection_opened()
            now_ms = self._go_on(end_ms)
            if now_ms >= end_ms and not self._replies and self._link.deadline_ms is None:
                raise TimeoutException(f"the {self._ecu} did not answer in time")
        reply = self._replies.popleft()
        is_pending = (reply[:1], reply[2:]) == (NEGATIVE, RESPONSE_PENDING)
        self._give_up_ms = deadline_ms(self._sent_at_ms, self._request_timeout) if is_pending else NEVER_MS
        return reply

    def _go_on(self, end_ms: int) -> int:
        """Waits for a frame, or for the link's next deadline if a message is on its way. Returns the time."""
        self._car._await_frame(self._listener, self._link.deadline_ms or end_ms)
        now_ms = self._car._native.bus_time_ms()
        while taken := self._listener.take():
            (_, _, (_, _, data, remote_length, fd_flags)), _ = taken
            if remote_length is not None or fd_flags is not None:
                continue
            frames, reply = self._link.receive(now_ms, data)
            self._send(frames)
            if reply is not None:
                self._replies.append(reply)
        self._send(self._link.poll(now_ms))
        return now_ms

    def _send(self, frames: Iterable[bytes]) -> None:
        for data in frames:
            self._car._native.send(self._listener, (self._link.request_id, False, data, None, None))
