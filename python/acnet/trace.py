"""Values over time, as arrays, a DataFrame or a plot."""

import math
from array import array
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._convert import Time, Value, milliseconds
from ._table import cell

if TYPE_CHECKING:
    import numpy
    import pandas
    from matplotlib.axes import Axes
    from numpy.typing import NDArray


class Trace:
    """It comes from `car.record`, and grows while the car runs; or from `acnet.run(record=…)`."""

    def __init__(
        self, names: Iterable[str], every: Time, dbcs: _native.Dbcs, rows_wanted: int | None = None
    ) -> None:
        self._native = _native.Trace(list(names), milliseconds(every), rows_wanted, dbcs)
        self.units: dict[str, str] = dict(self._native.units)
        self.names: list[str] = list(self.units)
        self._detach: Callable[[_native.Trace], None] | None = None

    def stop(self) -> None:
        """It takes no more samples. So does leaving it as a context manager."""
        if self._detach:
            self._detach(self._native)
        self._detach = None

    def __enter__(self) -> "Trace":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        names = ", ".join(self.names) if len(self.names) <= 5 else f"{len(self.names)} values"
        return f"<acnet.Trace of {names}: {len(self)} samples>"

    @property
    def time_s(self) -> "NDArray[numpy.float64]":
        import numpy

        return numpy.frombuffer(self._native.times_s()).copy()

    def __getitem__(self, name: str) -> "NDArray[Any]":
        """Numbers, and flags as 0 and 1, with NaN for unknown. Or text, with None for unknown."""
        import numpy

        if name == "time_s":
            return self.time_s
        kind, packed, texts = self._native.column(name)
        numbers = numpy.frombuffer(packed).copy()
        if kind != "text":
            return numbers
        places = numpy.nan_to_num(numbers, nan=len(texts)).astype(int)
        return numpy.array([*texts, None], dtype=object).take(places)

    def to_dataframe(self) -> "pandas.DataFrame":
        """Indexed by `time_s`, with the units in `attrs`. It needs pandas."""
        import pandas

        columns = {name: self[name] for name in self.names}
        frame = pandas.DataFrame(columns, index=pandas.Index(self.time_s, name="time_s"))
        frame.attrs["units"] = dict(self.units)
        return frame

    def plot(self, *names: str) -> "list[Axes]":
        """Draws those values, or all, with a panel for each unit, flag or name. It needs matplotlib."""
        from matplotlib import pyplot

        panels: dict[tuple[str, str], list[str]] = {}
        for name in Trace(names, 1, self._native.dbcs).names if names else self.names:
            kind: str = self._native.column(name)[0]
            panels.setdefault((kind, self.units[name] or name), []).append(name)
        inches = [2.2 if kind == "number" else 0.9 for kind, _ in panels]
        size: dict[str, Any] = {
            "figsize": (9, 0.5 + sum(inches)),
            "height_ratios": inches,
            "layout": "constrained",
        }
        axes = list(pyplot.subplots(len(panels), sharex=True, squeeze=False, **size)[1][:, 0])
        for panel, ((kind, _), members) in zip(axes, panels.items(), strict=True):
            for name in members:
                heights = [cell(it) for it in self._values(name)] if kind == "text" else self[name]
                style = "default" if kind == "number" else "steps-post"
                panel.plot(self.time_s, heights, drawstyle=style, label=name)
            if kind == "flag":
                panel.set_yticks([0, 1], ["false", "true"])
            panel.set_ylabel(self.units[members[0]])
            panel.margins(y=0.05 if kind == "number" else 0.2)
            panel.grid(alpha=0.3)
            panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        axes[-1].set_xlabel("time (s)")
        return axes

    def _times_s(self) -> list[float]:
        return list(array("d", self._native.times_s()))

    def _values(self, name: str) -> list[Value]:
        """As a car would have given them, but for a list, which stays text."""
        kind, packed, texts = self._native.column(name)

        def plain(number: float) -> Value:
            return texts[int(number)] if kind == "text" else bool(number) if kind == "flag" else number

        return [None if math.isnan(number) else plain(number) for number in array("d", packed)]
