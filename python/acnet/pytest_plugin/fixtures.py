"""The fixtures `car` and `network`, and their options."""

from collections.abc import Iterator
from typing import Any

import pytest

from .. import _native
from ..car import Car
from ..errors import BadInput
from ..live import Network
from ..trace import Trace

OPTIONS = {
    "car": {
        "vehicle",
        "ecus",
        "seed",
        "ambient_c",
        "humidity_pct",
        "timing",
        "dbc",
        "restbus",
        "cycle_times",
    },
    "network": {"vehicle", "ecus", "speed", "bus", "dbc"},
}
ALL_OPTIONS = OPTIONS["car"] | OPTIONS["network"]

# For the report of a test that fails.
SECONDS_KEPT = 4
RECENT = pytest.StashKey[tuple[Car, Trace]]()


def pytest_configure(config: pytest.Config) -> None:
    names = ", ".join(sorted(ALL_OPTIONS))
    config.addinivalue_line("markers", f"acnet(**options): for the fixtures car and network; any of {names}")


@pytest.fixture
def acnet_options() -> dict[str, Any]:
    """Override it to give options to `car`, `network` and scenario files. The marker `acnet` goes over it."""
    return {}


def options_for(request: pytest.FixtureRequest, shared: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Shared options apply where they can. One in a test's own marker is meant for it, and so must apply."""
    options = dict(shared)
    used = names.union(*(OPTIONS.get(fixture, ()) for fixture in request.fixturenames))
    for marker in reversed(list(request.node.iter_markers("acnet"))):
        if marker.args:
            raise BadInput(
                f'the marker acnet takes only keywords, such as vehicle="qx56-2010": {marker.args}'
            )
        if marker in request.node.own_markers and (idle := (marker.kwargs.keys() & ALL_OPTIONS) - used):
            raise BadInput(
                f"no fixture of this test takes `{min(idle)}`; they take {', '.join(sorted(used))}"
            )
        options |= marker.kwargs
    if unknown := options.keys() - ALL_OPTIONS:
        raise BadInput(
            f"there is no option `{min(unknown)}`; the options are {', '.join(sorted(ALL_OPTIONS))}"
        )
    return {name: value for name, value in options.items() if name in names}


@pytest.fixture
def car(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> Iterator[Car]:
    """A parked car in virtual time."""
    with Car(**options_for(request, acnet_options, OPTIONS["car"])) as car:
        request.node.stash[RECENT] = (
            car,
            car._attach(Trace(_native.HEADLINES, "1s", car._native.dbcs, SECONDS_KEPT)),
        )
        yield car
        del request.node.stash[RECENT]


@pytest.fixture
def network(request: pytest.FixtureRequest, acnet_options: dict[str, Any]) -> Iterator[Network]:
    """Real processes on free ports, idling on a 35 °C day with the A/C on."""
    with Network(**options_for(request, acnet_options, OPTIONS["network"])) as network:
        yield network
