"""Times, values and paths, from what users pass to what the native module takes."""

import math
import os
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, SupportsFloat, TypeAlias

from . import _native
from .errors import BadInput

Time: TypeAlias = str | SupportsFloat | timedelta
"""Text such as "200ms" or "1m 30s", seconds, or a timedelta."""

Value: TypeAlias = Any
"""A bool, an int, a float, a name or a list of names, as the value's name decides. None if it is unknown."""

Path: TypeAlias = str | os.PathLike[str]

# The harness carries the time in 40 bits.
LONGEST_MS = 30 * 365 * 24 * 3_600_000
NEVER_MS = 2**63


def seconds(number: SupportsFloat) -> float:
    """By way of its digits, so that a 0.1 of 32 bits is 0.1."""
    return float(str(number) if hasattr(number, "dtype") else number)


def milliseconds(time: Time) -> int:
    if isinstance(time, str):
        exact_ms: float = _native.parse_time(time)
    elif isinstance(time, timedelta):
        exact_ms = time / timedelta(milliseconds=1)
    elif isinstance(time, SupportsFloat) and not isinstance(time, bool):
        exact_ms = math.inf if isinstance(time, int) and abs(time) > LONGEST_MS else seconds(time) * 1000
    else:
        raise TypeError(f'a time is seconds, a timedelta or text such as "200ms", not {time!r}')
    if not 0 <= exact_ms <= LONGEST_MS:
        raise BadInput(f"a time goes from 0 to 30 years, and {time} is outside that")
    if not math.isclose(exact_ms, round(exact_ms), rel_tol=1e-12, abs_tol=1e-4):
        raise BadInput(f"`{time}` is finer than the clock's step of 1ms")
    return round(exact_ms)


def deadline_ms(now_ms: int, timeout_s: float | None) -> int:
    """For another library's timeout, which is rounded up. None is no limit."""
    if timeout_s is None or not timeout_s * 1000 < LONGEST_MS:
        return NEVER_MS
    return now_ms + math.ceil(round(max(timeout_s, 0) * 1000, 4))


def text(value: object) -> str:
    """As it would be typed for the command."""
    if isinstance(value, timedelta):
        return f"{milliseconds(value)}ms"
    if isinstance(value, list | tuple | set | frozenset):
        return " ".join(map(text, value))
    return str(value)


def seed_number(seed: int) -> int:
    if not (str(seed).isdecimal() and seed < 2**64):
        raise BadInput(f"a seed is a whole number from 0, not `{seed}`")
    return int(seed)


def path_if_any(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def several(one_or_more: Path | Iterable[Path]) -> list[str]:
    given = [one_or_more] if isinstance(one_or_more, str | os.PathLike) else one_or_more
    return [os.fspath(each) for each in given]
