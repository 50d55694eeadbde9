"""Calls to `rdrobust` and `rddensity`, which are an optional extra because they are under the GPL."""

import io
import warnings
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any, Literal, NamedTuple

from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice

# The packages adjust for ties by default, and say so each time.
_TIE_MESSAGES = ("Mass points detected", "There are repeated observations")


class PackageOutput(NamedTuple):
    result: Any
    warnings: tuple[Notice, ...]


def call_package(package: Literal["rdrobust", "rddensity"], *arguments: object, **options: object) -> PackageOutput:
    """Call the function that has its package's name. What it prints or raises becomes a warning or a fault."""
    # Importing them changes Python's warning filters, which this restores.
    with warnings.catch_warnings():
        try:
            function = getattr(import_module(package), package)
        except ImportError:
            raise Fault(
                "rd_extra_missing", "discontinuities need the `rd` extra; run pip install '.[rd]' in regpress's folder"
            ) from None
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", UserWarning)
        try:
            result = function(*arguments, **options)
        # They raise plain `Exception`s.
        except Exception as error:
            raise InsufficientDataError(
                "rd_package_failed",
                "{package} cannot work with these rows ({reason}); it needs more distinct values near the cutoff, "
                "an outcome that varies there, or a wider `bandwidth`",
                package=package,
                reason=" ".join(str(error).split()).rstrip("."),
            ) from None
    messages = [*printed.getvalue().splitlines(), *(str(warning.message) for warning in caught)]
    notices = (
        Notice("rd_package_warns", "{package} warns: {text}", package=package, text=" ".join(text.split()))
        for text in dict.fromkeys(messages)
        if text.strip() and not text.startswith(_TIE_MESSAGES)
    )
    return PackageOutput(result, tuple(notices))
