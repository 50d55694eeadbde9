"""Regression tables, figures and reports from a YAML spec."""

# Importing the API loads the `build` package first, so that the function of the same name is what stays bound here.
from regpress.api import Results, Table, build, table
from regpress.spec.faults import Fault
from regpress.version import VERSION as __version__

__all__ = ["Fault", "Results", "Table", "__version__", "build", "table"]
