"""Shares work on long columns among threads. numpy lets them run at once, and no result depends on their number."""

import os
from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_MIN_ROWS_FOR_THREADS = 100_000
# More threads would only wait for memory.
_MAX_THREADS = 4


def map_in_threads(function: Callable[[T], R], items: Sequence[T], rows: int) -> list[R]:
    """Return the function's result for each item. `rows` is how many rows one call works on."""
    if len(items) < 2 or rows < _MIN_ROWS_FOR_THREADS:
        return [function(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        # The context holds numpy's setting for floating-point errors.
        futures = [pool.submit(copy_context().run, function, item) for item in items]
    return [future.result() for future in futures]
