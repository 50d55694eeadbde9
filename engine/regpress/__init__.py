"""Regression tables, figures and reports, from a YAML spec or from Python."""

from importlib import import_module
from typing import TYPE_CHECKING

from regpress import plugin
from regpress.notices.faults import Fault
from regpress.version import VERSION as __version__

if TYPE_CHECKING:
    from regpress.api import Figure, Fit, Fits, Results, Table, build, figure, fit, table

__all__ = [
    "Fault",
    "Figure",
    "Fit",
    "Fits",
    "Results",
    "Table",
    "__version__",
    "build",
    "figure",
    "fit",
    "plugin",
    "table",
]


# Type checkers would take any misspelt name for an attribute if they saw this.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import the API on first use. It needs numpy, which the command avoids when there is nothing to build."""
        if name not in __all__:
            raise AttributeError(f"module 'regpress' has no attribute {name!r}")
        return getattr(import_module("regpress.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
