"""Many runs at once, which all stop at Ctrl-C or at the first error."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


class Stop:
    """A run calls it now and then. It reaches only the threads of this process."""

    def __init__(self) -> None:
        self.is_set = False

    def __call__(self) -> None:
        if self.is_set:
            raise CancelledError


def do_all(work: Callable[[Item, Stop], Done], items: Iterable[Item], executor: Executor) -> list[Done]:
    stop = Stop()
    futures: list[Future[Done]] = []
    try:
        futures.extend(executor.submit(work, item, stop) for item in items)
        return [future.result() for future in futures]
    except BaseException:
        stop.is_set = True
        for future in futures:
            future.cancel()
        raise


def do_all_here(
    work: Callable[[Item, Stop], Done], items: Iterable[Item], *, runs_python: bool
) -> list[Done]:
    """On every core. Python code would gain nothing from threads, and its breakpoints want the caller's."""
    if runs_python:
        return [work(item, Stop()) for item in items]
    with ThreadPoolExecutor(os.cpu_count(), "acnet") as threads:
        return do_all(work, items, threads)
