"""The table that each benchmark prints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass
class Row:
    what: str
    measured: str
    target: str
    is_met: bool


def report(*benchmarks: Callable[[], Iterator[Row]]) -> int:
    """Prints each row as it comes. The result is the exit status: 1 if a target is missed."""
    print("| what | measured | target | |\n|---|---|---|---|")
    missed = False
    for benchmark in benchmarks:
        for row in benchmark():
            verdict = "met" if row.is_met else "MISSED"
            print(f"| {row.what} | {row.measured} | {row.target} | {verdict} |", flush=True)
            missed |= not row.is_met
    return int(missed)
