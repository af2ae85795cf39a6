"""Scenario files as tests."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from .. import _native
from .._convert import seed_number
from .._seating import Seating
from .._table import table
from ..errors import BadInput
from ..reports import play
from ..trace import Trace
from .fixtures import options_for

# A scenario has a key of each group. It is told by its text, so that one with a mistake is not passed over.
KEYS = ("steps?|always", "duration|at", "set|force|release|drive|inject|clear|service|send|expect|uds")
MOST_BYTES_READ = 1 << 20
MOST_SAMPLES = 10_000
NO_REPORTS = (None, None)


def is_scenario(path: Path) -> bool:
    with path.open("rb") as file:
        # Without its zeros UTF-16 is told too, and then refused by name.
        text = file.read(MOST_BYTES_READ).replace(b"\0", b"")
    return all(re.search(rf"""(?i)(?<![\w-])({group})["']?\s*[=.\]]""".encode(), text) for group in KEYS)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ScenarioFile | None":
    if file_path.suffix.lower() == ".toml" and (
        parent.session.isinitpath(file_path) or is_scenario(file_path)
    ):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


class ScenarioFile(pytest.File):
    """A test for each of its vehicles."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            runs = _native.Batch.of_scenarios([self.path], (None, None, []), 0, [], NO_REPORTS).runs
        except BadInput as error:
            raise self.CollectError(str(error)) from error
        for place, (vehicle, _, _) in enumerate(runs):
            yield ScenarioTest.from_parent(self, name=Path(vehicle).name, callobj=player(self.path, place))


class ScenarioTest(pytest.Function):
    """As a function, it has the fixtures of the conftest.py beside it."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name} on {self.name}"


def player(path: Path, place: int) -> Callable[..., None]:
    def play_scenario(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> None:
        options = options_for(request, acnet_options, {"ecus", "seed", "timing"})
        seating = Seating(options.get("ecus"))
        seats, seed = seating.given(seating.new_seats()), seed_number(options.get("seed", 0))
        batch = _native.Batch.of_scenarios(
            [path], (None, options.get("timing"), []), seed, seats, NO_REPORTS
        ).only(place)
        [(_, duration_ms, judged)] = batch.runs
        every_ms = max(100, duration_ms // MOST_SAMPLES)
        trace = Trace([*judged, *_native.HEADLINES], f"{every_ms}ms", batch.dbcs(0))
        [result] = play(batch, seating, [trace])
        if result.verdict == "fail":
            times_s = trace._times_s()
            after = bisect_left(times_s, min(result.missed_at_s, default=times_s[-1] if times_s else 0))
            near = slice(max(after - 3, 0), after + 3)
            values = table(times_s[near], [(name, trace._values(name)[near]) for name in trace.names])
            pytest.fail("\n".join([*result.remarks, values]), pytrace=False)

    return play_scenario
