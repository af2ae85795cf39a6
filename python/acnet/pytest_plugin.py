"""The fixtures `car` and `network`, scenario files as tests, and the values near a failure."""

import re
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _native
from ._convert import seed_number
from ._table import table
from .car import BaseCar, Car
from .ecu import Seating
from .errors import BadInput, Error
from .live import Network
from .reports import play
from .trace import Trace

CAR_OPTIONS = {"vehicle", "ecus", "seed", "ambient_c", "humidity_pct", "timing"}
NETWORK_OPTIONS = {"vehicle", "ecus", "speed", "bus"}

# By its text, so that a scenario with a mistake in it is an error, and is not passed over.
STEPS = re.compile(rb"^(\xef\xbb\xbf)?\s*(\[\[\s*step\s*\]\]|step\s*=\s*\[).*?\bat\s*=", re.M | re.S)
SECONDS_SHOWN = 4
MOST_SCENARIO_SAMPLES = 10_000
RECENT = pytest.StashKey[tuple[Car, Trace]]()


def pytest_configure(config: pytest.Config) -> None:
    names = ", ".join(sorted(CAR_OPTIONS | NETWORK_OPTIONS))
    config.addinivalue_line("markers", f"acnet(**options): for the fixtures car and network; any of {names}")


@pytest.fixture
def acnet_options() -> dict[str, Any]:
    """Override it to give options to `car`, `network` and scenario files. The marker `acnet` goes over it."""
    return {}


def options_for(request: pytest.FixtureRequest, shared: dict[str, Any], names: set[str]) -> dict[str, Any]:
    options = dict(shared)
    for marker in reversed(list(request.node.iter_markers("acnet"))):
        if marker.args:
            raise BadInput(
                f'the marker acnet takes only keywords, as in vehicle="altima-2014", not {marker.args}'
            )
        options |= marker.kwargs
    if unknown := options.keys() - CAR_OPTIONS - NETWORK_OPTIONS:
        known = ", ".join(sorted(CAR_OPTIONS | NETWORK_OPTIONS))
        raise BadInput(f"there is no option `{min(unknown)}`; the options are {known}")
    return {name: value for name, value in options.items() if name in names}


@pytest.fixture
def car(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> Iterator[Car]:
    """A parked car in virtual time."""
    with Car(**options_for(request, acnet_options, CAR_OPTIONS)) as car:
        request.node.stash[RECENT] = car, car._attach(Trace(_native.HEADLINES, "1s", SECONDS_SHOWN))
        yield car
        del request.node.stash[RECENT]


@pytest.fixture
def network(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> Iterator[Network]:
    """Real processes on free ports, idling on a 35 °C day with the A/C on."""
    with Network(**options_for(request, acnet_options, NETWORK_OPTIONS)) as network:
        yield network


def state_of(car: BaseCar, recent: Trace | None) -> str:
    """The values that the test read last and those that tell most, the faults, and what was last done."""
    time_s, values = car.time_s, car.get(*car._last_reads, *_native.HEADLINES)
    earlier_s = [at_s for at_s in recent._times_s() if at_s < time_s] if recent else []
    shown = slice(max(len(earlier_s) - SECONDS_SHOWN, 0), len(earlier_s))
    courses = {name: [value] for name, value in values.items()}
    for name in recent.names if recent else []:
        courses[name][:0] = recent._values(name)[shown] if recent else []
    codes = {ecu: car.get(f"{ecu}.dtcs").popitem()[1] for ecu in _native.ECUS}
    lines = [table([*earlier_s[shown], time_s], courses.items()), car.explain()]
    lines += [f"fault: {fault}" for fault in car.faults()]
    lines += [f"codes: {ecu} {' '.join(stored)}" for ecu, stored in codes.items() if stored]
    lines += [f"did{'' if at_s is None else f' at {at_s}s'}: {done}" for at_s, done in car._last_commands]
    return "\n".join(lines)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if not report.failed or call.excinfo is None:
        return report
    # The cars among its fixtures, and those that the test made itself.
    named = dict(getattr(item, "funcargs", None) or {})
    for entry in call.excinfo.traceback.cut(path=item.path)[:1]:
        named |= entry.locals
    cars = {id(car): (name, car) for name, car in reversed(named.items()) if issubclass(type(car), BaseCar)}
    traced, recent = item.stash.get(RECENT, (None, None))
    for name, car in reversed(cars.values()):
        try:
            state = state_of(car, recent if car is traced else None)
        except Error as error:
            state = f"Its values cannot be read: {error}"
        said = f"\n{car.output()}" if isinstance(car, Network) else ""
        report.sections.append((f"acnet: {name} ({car.vehicle})", state + said))
    return report


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".toml":
        return None
    with file_path.open("rb") as file:
        is_scenario = parent.session.isinitpath(file_path) or STEPS.search(file.read(1 << 20))
    return ScenarioFile.from_parent(parent, path=file_path) if is_scenario else None


class ScenarioFile(pytest.File):
    """A test for each of its vehicles."""

    def collect(self) -> Iterator[pytest.Item]:
        try:
            vehicles = [
                vehicle
                for vehicle, _, _ in _native.Batch.of_scenarios([self.path], None, 0, [], NO_REPORTS).runs
            ]
        except BadInput as error:
            raise self.CollectError(str(error)) from error
        for place, vehicle in enumerate(vehicles):
            yield ScenarioTest.from_parent(self, name=Path(vehicle).name, callobj=player(self.path, place))


class ScenarioTest(pytest.Function):
    """As a function, it has the fixtures of the conftest.py beside it."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name} on {self.name}"


NO_REPORTS = (None, None)


def player(path: Path, place: int) -> Callable[..., None]:
    def play_scenario(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> None:
        options = options_for(request, acnet_options, {"ecus", "seed"})
        seating = Seating(options.get("ecus"))
        seats, seed = seating.given(seating.new_seats()), seed_number(options.get("seed", 0))
        batch = _native.Batch.of_scenarios([path], None, seed, seats, NO_REPORTS).only(place)
        [(_, duration_ms, judged)] = batch.runs
        every_ms = max(100, duration_ms // MOST_SCENARIO_SAMPLES)
        trace = Trace([*judged, *_native.HEADLINES], f"{every_ms}ms")
        [result] = play(batch, seating, [trace])
        if result.verdict == "fail":
            times_s = trace._times_s()
            after = bisect_left(times_s, min(result.missed_at_s, default=times_s[-1] if times_s else 0))
            near = slice(max(after - 3, 0), after + 3)
            values = table(times_s[near], [(name, trace._values(name)[near]) for name in trace.names])
            pytest.fail("\n".join([*result.remarks, values]), pytrace=False)

    return play_scenario
