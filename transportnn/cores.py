"""Threads for work that releases the GIL. Results never depend on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_THREAD_NAME = "transportnn"
_limit: int | None = None


def available() -> int:
    """The number of cores that this process is to use."""
    if _limit is not None:
        return _limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use(count: int | None) -> None:
    """Use ``count`` cores in this process from now on, or all of them for ``None``."""
    global _limit
    _limit = count


def each(work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """``[work(item) for item in items]``, spread over the cores."""
    items = list(items)
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if nested or len(items) < 2 or available() == 1:
        return [work(item) for item in items]
    return list(_pool(available(), os.getpid()).map(work, items))


def chunks(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into slices of at most ``size``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Threads do not survive a fork, so each process has a pool of its own.
    return ThreadPoolExecutor(threads, _THREAD_NAME)
