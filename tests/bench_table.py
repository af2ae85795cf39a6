"""The table that each benchmark prints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass
class Row:
    what: str
    measured: str
    # A figure that is only there for comparison has none.
    target: str = ""
    is_met: bool = True


def report(*benchmarks: Callable[[], Iterator[Row]]) -> int:
    """Prints each row as it comes. The result is the exit status: 1 if a target is missed."""
    print("| what | measured | target | |\n|---|---|---|---|")
    missed = False
    for benchmark in benchmarks:
        for row in benchmark():
            verdict = "MISSED" if not row.is_met else "met" if row.target else ""
            print(f"| {row.what} | {row.measured} | {row.target} | {verdict} |", flush=True)
            missed |= not row.is_met
    return int(missed)
