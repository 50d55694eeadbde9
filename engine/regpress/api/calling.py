"""What every call from Python shares: how it raises faults and gives warnings, and how many threads it uses."""

import inspect
import warnings
from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import scipy.linalg  # noqa: F401 (its BLAS and numpy's must be loaded before they can be limited)
from threadpoolctl import ThreadpoolController

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.pipeline.batch import BUILD_LOCK

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _thread_pools() -> ThreadpoolController:
    """Return the libraries' thread pools. Finding them takes longer than a small fit, so it is done once."""
    return ThreadpoolController()


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Run a function with one BLAS thread, as the command does, and leave the engine out of its faults' tracebacks.

    Calls from several threads take turns, since each changes settings of the process and then restores them.
    """

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            with BUILD_LOCK, _thread_pools().limit(limits=1):
                return function(*arguments, **keywords)
        except Fault as fault:
            raise fault.with_traceback(None) from fault.__cause__

    return call


def warn(warning: Notice) -> None:
    """Give a Python warning that points to the user's own line."""
    frame = inspect.currentframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith(("regpress.", "contextlib")):
        frame = frame.f_back
        level += 1
    warnings.warn(warning.message, stacklevel=level)
