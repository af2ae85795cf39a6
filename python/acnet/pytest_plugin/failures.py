"""Adds each car's state to the report of a test that has failed."""

from collections.abc import Generator
from typing import Any

import pytest

from .. import _native
from .._table import table
from ..car import BaseCar
from ..live import Network
from ..trace import Trace
from .fixtures import RECENT, SECONDS_KEPT


def state_of(car: BaseCar, recent: Trace | None) -> str:
    """The values that the test read last and those that tell most, the faults, and what was last done."""
    now_s = car.time_s
    times_s = [now_s]
    courses = {name: [value] for name, value in car.get(*car._last_reads, *_native.HEADLINES).items()}
    if recent is not None:
        earlier = sum(at_s < now_s for at_s in recent._times_s())
        shown = slice(max(earlier - SECONDS_KEPT, 0), earlier)
        times_s[:0] = recent._times_s()[shown]
        for name in recent.names:
            courses[name][:0] = recent._values(name)[shown]
    codes = car.get(*(f"{ecu}.dtcs" for ecu in _native.ECUS))
    lines = [table(times_s, courses.items()), car.explain(), *(f"fault: {fault}" for fault in car.faults())]
    lines += [f"{name}: {' '.join(stored)}" for name, stored in codes.items() if stored]
    lines += [f"did{'' if at_s is None else f' at {at_s}s'}: {done}" for at_s, done in car._last_commands]
    return "\n".join(lines)


def cars_of(item: pytest.Item, failure: pytest.ExceptionInfo[BaseException]) -> list[tuple[str, BaseCar]]:
    """Those among its fixtures, and those that the test made itself, each under its first name."""
    named = dict(getattr(item, "funcargs", None) or {})
    for entry in failure.traceback.cut(path=item.path)[:1]:
        named |= entry.locals
    cars: dict[int, tuple[str, BaseCar]] = {}
    for name, car in named.items():
        # isinstance would wake a lazy proxy.
        if issubclass(type(car), BaseCar):
            cars.setdefault(id(car), (name, car))
    return list(cars.values())


# The older kind of wrapper, which every pluggy knows.
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo or not (report := outcome.get_result()).failed or call.excinfo is None:
        return
    traced, recent = item.stash.get(RECENT, (None, None))
    for name, car in cars_of(item, call.excinfo):
        try:
            state = state_of(car, recent if car is traced else None)
        except Exception as error:  # It would end the whole session.
            state = f"Its values cannot be read: {error}"
        said = f"\n{car.output()}" if isinstance(car, Network) else ""
        report.sections.append((f"acnet: {name} ({car.vehicle})", state + said))
