"""Regression tables, figures and reports from a YAML spec."""

from regpress.api import Results, Table, build, table
from regpress.notices.faults import Fault
from regpress.version import VERSION as __version__

__all__ = ["Fault", "Results", "Table", "__version__", "build", "table"]
