"""Fitted lines through points, with 95% bands."""

from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.results.inference import critical_value
from regpress.notices.faults import Fault

_POINTS = 120
# Loess's standard errors take time and memory in the square of the rows.
_MOST_FOR_LOESS_BAND = 2000


class Smooth(NamedTuple):
    x: Floats
    y: Floats
    margin: Floats | None


def straight_line(x: Floats, y: Floats, band: bool) -> Smooth:
    if np.ptp(x) == 0:
        raise Fault("line_needs_two_values", "a line needs two different values of x")
    grid, centred = np.linspace(x.min(), x.max(), _POINTS), x - x.mean()
    slope = centred @ y / (centred @ centred)
    fitted, residuals = y.mean() + slope * (grid - x.mean()), y - y.mean() - slope * centred
    if not band or len(x) < 3:
        return Smooth(grid, fitted, None)
    variance = residuals @ residuals / (len(x) - 2) * (1 / len(x) + (grid - x.mean()) ** 2 / (centred @ centred))
    return Smooth(grid, fitted, critical_value(len(x) - 2, 0.95) * np.sqrt(variance))


def local_regression(x: Floats, y: Floats, band: bool, span: float = 0.75) -> Smooth:
    """R's loess() with its defaults: local quadratics, interpolated."""
    from skmisc.loess import loess

    if len(np.unique(x)) < 4 or len(x) * span < 5:
        raise Fault("loess_too_few_values", "loess needs more rows and at least four different values of x")
    grid, is_small = np.linspace(x.min(), x.max(), _POINTS), len(x) <= _MOST_FOR_LOESS_BAND
    try:
        model = loess(x, y, span=span, trace_hat="exact" if is_small and band else "approximate")
        model.fit()
        predicted = model.predict(grid, stderror=band and is_small)
    except ValueError:
        raise Fault("loess_tied_values", "too many rows share a value of x for loess with this `span`") from None
    margin = critical_value(predicted.df, 0.95) * np.array(predicted.stderr) if band and is_small else None
    return Smooth(grid, np.array(predicted.values), margin)
