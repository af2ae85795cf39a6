"""The Python package: its speed against the command's, new cars and copies, and a Python ECU.

It takes about a minute. Use a release build and an idle Linux machine. Figures are medians. The exit
status is 1 if a target is missed.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import acnet
from virtual import REPEATS, ratio, seconds

sys.path += [str(Path(__file__).resolve().parent.parent / folder) for folder in ("tests", "examples/python")]
from bench_table import Row, report  # noqa: E402
from my_ipdm import Ipdm  # noqa: E402


def seconds_of(work: Callable[[], object]) -> float:
    started_at = time.perf_counter()
    work()
    return time.perf_counter() - started_at


def cooled(hours: int, ecus: acnet.ecu.Ecus | None = None) -> acnet.Car:
    """The same steps as the command's scenario."""
    car = acnet.Car("reference", ambient_c=35, ecus=ecus)
    car.set({"env.sun_wm2": 700, "driver.ignition": "run", "panel.auto": True})
    car.run(hours * 3600)
    car.expect("plant.vent_c < env.ambient_c - 5")
    return car


def against_the_command() -> Iterator[Row]:
    def row(hours: int) -> Row:
        share, spread = ratio(lambda: seconds_of(lambda: cooled(hours)), lambda: seconds(1, hours, "run"))
        return Row(
            f'`car.run("{hours}h")` against `acnet run`: time',
            f"{share:.2f} × {spread}",
            "1.1 ×",
            share <= 1.1,
        )

    # In ten hours, the start of the command's process no longer counts.
    yield from map(row, (1, 10))


def new_cars() -> Iterator[Row]:
    def row(what: str, makers: list[Callable[[], object]]) -> Row:
        slowest_ms = 1000 * max(statistics.median(seconds_of(make) for _ in range(1000)) for make in makers)
        return Row(what, f"{slowest_ms:.3f} ms", "1 ms", slowest_ms < 1)

    yield row(
        "a new car, of the slowest vehicle", [partial(acnet.Car, vehicle) for vehicle in acnet.VEHICLES]
    )
    yield row("a copy, after an hour", [cooled(1).copy])
    yield row("the same with a Python ECU", [cooled(1, {"ipdm": Ipdm}).copy])


def python_ecu() -> Iterator[Row]:
    times = 3600 / statistics.median(seconds_of(lambda: cooled(1, {"ipdm": Ipdm})) for _ in range(REPEATS))
    yield Row(
        "with the Python IPDM E/R, stepped every 10 ms", f"{times:,.0f} × real time", "1,000 ×", times >= 1000
    )


if __name__ == "__main__":
    sys.exit(report(against_the_command, new_cars, python_ecu))
