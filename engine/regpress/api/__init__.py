"""The Python API. Each function writes a spec in memory, or takes one, and runs the pipeline that the command runs."""

from regpress.api.figures import Figure
from regpress.api.fits import Fit, Fits
from regpress.api.functions import build, figure, fit, table
from regpress.api.results import Results
from regpress.api.tables import Table

__all__ = ["Figure", "Fit", "Fits", "Results", "Table", "build", "figure", "fit", "table"]
