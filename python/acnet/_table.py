"""Values over time, as text for a failure's message."""

from collections.abc import Iterable, Sequence

from ._convert import Value


def cell(value: Value) -> str:
    """As it would be written in an expectation."""
    if isinstance(value, bool):
        return str(value).lower()
    return (
        "unknown" if value is None else (" ".join(value) if isinstance(value, list) else str(value)) or "none"
    )


def table(times_s: Sequence[float], courses: Iterable[tuple[str, Sequence[Value]]]) -> str:
    """A row for each value, and a column for each time. A short row has only the last times."""
    rows = [["time_s", *(f"{time_s:.3f}" for time_s in times_s)]]
    rows += [[name, *[""] * (len(times_s) - len(values)), *map(cell, values)] for name, values in courses]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([f"  {name:{first}}", *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
