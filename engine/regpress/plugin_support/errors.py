"""Turns the exceptions and warnings of a plug-in's code into faults and notices."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn

_MAX_FRAMES = 12


def _failure(subject: str, module: str, error: BaseException) -> Fault:
    """Return a fault with the exception, and those frames of its traceback that are in the module's package."""
    package = module.partition(".")[0]
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] == package
    ]
    lines = [*traceback.StackSummary.extract(frames[-_MAX_FRAMES:]).format(), *traceback.format_exception_only(error)]
    return Fault("plugin_failed", "{subject} failed:\n{details}", subject=subject, details="".join(lines).rstrip())


def _from_plugin(notice: Notice, subject: str) -> Notice:
    """Return a notice that names the plug-in. `Fault("text")` has the text as its code, and no wording."""
    if not notice.arguments and not notice.prefix:
        # The text may have braces, which a wording would take for arguments.
        notice = Notice("plugin_fault", "{text}", text=notice.wording or notice.code, at=notice.place)
    return notice.prefixed(f"{subject}: ")


@contextmanager
def reporting_errors(subject: str, module: str) -> Iterator[None]:
    """Raise any exception as a fault. `subject` names the plug-in, and `module` is where its code is."""
    try:
        yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        if not isinstance(error, Fault) or not error.notices:
            raise _failure(subject, module, error) from error
        if not error.is_plugin_failure and not error.notices[0].prefix.startswith(subject):
            error.notices = [_from_plugin(notice, subject) for notice in error.notices]
        raise


@contextmanager
def reporting_warnings(subject: str, warn: Warn) -> Iterator[None]:
    """Pass Python's warnings on as notices, which the cache keeps. Those meant for programmers are dropped."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        yield
    for warning in caught:
        warn(Notice("plugin_warning", "{subject}: {text}", subject=subject, text=warning.message))
