"""`acnet run` and `acnet check`, as functions."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Literal

from . import _native
from ._convert import Path, Time, path_if_any, seed_number, several
from ._seating import Seating
from ._work import Stop, do_all_here
from .ecu import Ecus, Occupant
from .errors import BadInput, ExpectationFailed
from .trace import Trace


@dataclass(frozen=True)
class Result:
    """One run of a scenario, or one case of a check."""

    verdict: Literal["pass", "warn", "skip", "fail"]
    title: str
    remarks: list[str]
    """Why it failed, or else its warnings."""
    text: str = field(repr=False)
    """What the command prints for it."""
    missed_at_s: list[float] = field(repr=False)
    """When each expectation that failed was decided."""
    trace: Trace | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class Report:
    """It is true if nothing failed, and prints as the command does."""

    results: list[Result]
    rules: dict[str, str]
    """In a check, the worst verdict among each rule's cases."""
    totals: str
    seats: str
    """Who sat where, such as `acamp=acnet ecm=empty bcm=stand-in …`."""

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.verdict == "fail"]

    @property
    def passed(self) -> bool:
        return not self.failures

    def assert_passed(self) -> None:
        """Raises `ExpectationFailed`, an AssertionError, with all that failed."""
        __tracebackhide__ = True
        if self.failures:
            raise ExpectationFailed("\n".join([self._count(), *(result.text for result in self.failures)]))

    def __bool__(self) -> bool:
        return self.passed

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __str__(self) -> str:
        return "\n".join(
            [*(result.text for result in self.results), "", f"{self.totals}{self._count()} ({self.seats})"]
        )

    def __repr__(self) -> str:
        failed = [rule for rule, verdict in self.rules.items() if verdict == "fail"]
        names = ", ".join(failed or (result.title for result in self.failures))
        return f"<acnet.Report: {self._count()}{names and ': '}{names}>"

    def _count(self) -> str:
        judged = sum(result.verdict != "skip" for result in self.results)
        return f"{judged - len(self.failures)} passed, {len(self.failures)} failed"


def play(batch: _native.Batch, seating: Seating, traces: list[Trace] | None = None) -> Report:
    """`traces` has one for each run, if any."""
    for note in batch.notes:
        warnings.warn(note, stacklevel=3)

    def play_one(place: int, stop: Stop) -> None:
        seating.play(lambda seats: batch.play(place, seats, traces[place]._native if traces else None, stop))

    do_all_here(play_one, range(len(batch.runs)), runs_python=seating.has_python)
    results, rules, totals, seats = batch.finish()
    return Report(
        [Result(*it, traces[place] if traces else None) for place, it in enumerate(results)],
        dict(rules),
        totals,
        seats,
    )


def run(
    scenarios: Path | Iterable[Path],
    *,
    vehicle: Path | None = None,
    timing: str | None = None,
    dbc: Path | Iterable[Path] = (),
    seed: int = 0,
    ecus: Ecus | None = None,
    record: str | Iterable[str] | None = None,
    every: Time = "100ms",
    junit: Path | None = None,
    html: Path | None = None,
) -> Report:
    """Plays files, folders or built-in scenarios in virtual time, each on its vehicles or else on `vehicle`.

    `timing` takes the place of theirs. With `record`, each result has a trace of those values or groups.
    """
    if not (names := several(scenarios)):
        raise BadInput("no scenario is named")
    seating, reports = Seating(ecus), (path_if_any(junit), path_if_any(html))
    seats = seating.given(seating.new_seats())
    batch = _native.Batch.of_scenarios(
        names, (path_if_any(vehicle), timing, several(dbc)), seed_number(seed), seats, reports
    )
    if record is None:
        return play(batch, seating)
    recorded = several(record)
    return play(
        batch, seating, [Trace(recorded, every, batch.dbcs(place)) for place in range(len(batch.runs))]
    )


def check(
    seat: str | None = None,
    ecu: Occupant | EllipsisType = ...,
    *,
    ecus: Ecus | None = None,
    vehicle: Path | None = None,
    timing: str | None = None,
    dbc: Path | Iterable[Path] = (),
    skip: str | Iterable[str] = (),
    scenarios: Path | Iterable[Path] = (),
    junit: Path | None = None,
    html: Path | None = None,
) -> Report:
    """Judges `ecu` in that seat by the rules, as `acnet check` does. An exception fails only its own run.

    With no `ecu`, it judges what `ecus` has there, or else acnet's own.
    `skip` takes rules and families, such as "DIA-5,UDS".
    """
    if not isinstance(seat, str | None):
        raise TypeError(f'the seat comes first, as in acnet.check("ipdm", MyIpdm), and not {seat!r}')
    if not isinstance(ecu, EllipsisType):
        if seat is None or seat in (ecus or {}):
            raise BadInput("`ecu` needs its seat to be named, and that not to be in `ecus` too")
        ecus = {seat: ecu, **(ecus or {})}
    seating, reports = Seating(ecus), (path_if_any(junit), path_if_any(html))
    rules = [rule for names in several(skip) for rule in names.replace(",", " ").split()]
    seats = seating.given(seating.new_seats())
    return play(
        _native.Batch.of_check(
            seat, several(scenarios), (path_if_any(vehicle), timing, several(dbc)), rules, seats, reports
        ),
        seating,
    )
