"""`acnet sweep`, on this machine or on any executor."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from . import _native
from ._convert import Path, Time, Value, milliseconds, path_if_any, seed_number, several, text
from ._seating import Seating
from ._work import Stop, do_all, do_all_here
from .ecu import Ecus
from .errors import Unsupported

# Each task carries the scenario's files, and a worker that dies loses only those that it had in hand.
MOST_TASKS = 1000


class Grid:
    """All that a worker needs. The native module reads its attributes."""

    def __init__(
        self,
        scenario: str,
        vary: list[tuple[str, list[str]]],
        vehicle: str | None,
        seed: int | None,
        timing: str | None,
        dbcs: list[str],
        sample_ms: int,
        ecus: Ecus | None,
    ) -> None:
        self.scenario, self.vary, self.vehicle, self.seed = scenario, vary, vehicle, seed
        self.timing, self.dbcs = timing, dbcs
        self.sample_ms, self.ecus, self.version = sample_ms, ecus, _native.VERSION
        self.files: dict[str, str] | None = None

    def open(self, shard: str) -> tuple[_native.Sweep, Seating]:
        if self.version != _native.VERSION:
            raise Unsupported(
                f"a worker has acnet {_native.VERSION}, and the sweep comes from {self.version}"
            )
        seating = Seating(self.ecus)
        return _native.Sweep(self, seating.given(seating.new_seats()), shard), seating


def setting_text(name: str, value: Any) -> str:
    """A figure that is a list or a curve keeps its brackets, as on the command line."""
    is_figure = name.strip().lower().startswith("vehicle.")
    if is_figure and isinstance(value, Iterable) and not isinstance(value, str):
        # NumPy's arrays and numbers become plain ones.
        return json.dumps(
            list(value), default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item)
        )
    return text(value).strip()


def play_shard(grid: Grid, shard: str, stop: Stop) -> list[list[Value]]:
    grid_part, seating = grid.open(shard)
    rows = []
    for point in grid_part.points:
        stop()
        rows.append(seating.play(partial(grid_part.play, point, stop)))
    return rows


def sweep(
    scenario: Path,
    vary: Mapping[str, Any],
    *,
    executor: Executor | None = None,
    vehicle: Path | None = None,
    seed: int | None = None,
    timing: str | None = None,
    dbc: Path | Iterable[Path] = (),
    ecus: Ecus | None = None,
    sample: Time = "100ms",
) -> list[dict[str, Value]]:
    """Plays a scenario at every point of a grid, such as `{"env.ambient_c": [30, 35], "severity": [0.5, 1]}`.

    A name such as `vehicle.amp.ecv.target_c` varies a figure of the vehicle.

    Returns a row for each point, in order, with the columns of `acnet sweep --csv`. The whole grid is checked
    first. Without an `executor` it runs on this machine's cores.
    """
    axes: dict[str, dict[str, object]] = {}
    sides = []
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"{name} is varied over a list of values, not over {values!r}")
        given = [(setting_text(name, value), value) for value in values]
        axes[name.strip()] = dict(given)
        sides.append((name, [typed for typed, _ in given]))
    chosen = path_if_any(vehicle), (None if seed is None else seed_number(seed))
    grid = Grid(os.fspath(scenario), sides, *chosen, timing, several(dbc), milliseconds(sample), ecus)
    whole, seating = grid.open("1/1")
    for note in whole.notes:
        warnings.warn(note, stacklevel=2)
    grid.scenario, grid.files = whole.source, whole.files()

    count = min(len(whole.points), MOST_TASKS)
    work, shards = partial(play_shard, grid), [f"{first}/{count}" for first in range(1, count + 1)]
    if executor is None:
        parts = do_all_here(work, shards, runs_python=seating.has_python)
    else:
        parts = do_all(work, shards, executor)
    columns = whole.columns
    rows = [dict(zip(columns, cells, strict=True)) for part in parts for cells in part]
    for row in rows:
        # The settings come back as text.
        row.update({name: values[row[name]] for name, values in axes.items()})
        if "seed" in row:
            row["seed"] = int(row["seed"])
    return sorted(rows, key=lambda row: row["point"])
