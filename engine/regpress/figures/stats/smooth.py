"""Fitted lines through points, with confidence bands."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns
from regpress.models.results.inference import critical_value
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice

Method = Literal["lm", "loess"]
CONFIDENCE = 0.95
_POINTS = 120
# Loess's standard errors take time and memory in the square of the rows.
_MAX_FOR_LOESS_BAND = 2000


def _with_band(grid: Floats, fitted: Floats, std_error: Floats, df: float) -> Columns:
    margin = critical_value(df, CONFIDENCE) * std_error
    return {"x": grid, "y": fitted, "ymin": fitted - margin, "ymax": fitted + margin}


def _straight_line(x: Floats, y: Floats, weights: Floats, *, band: bool) -> Columns:
    if np.ptp(x) == 0:
        raise Fault("line_needs_two_values", "a line needs two different values of x")
    grid = np.linspace(x.min(), x.max(), _POINTS)
    x_mean, y_mean = np.average(x, weights=weights), np.average(y, weights=weights)
    centred = x - x_mean
    spread = weights @ centred**2
    slope = (weights * centred) @ (y - y_mean) / spread
    fitted = y_mean + slope * (grid - x_mean)
    df = len(x) - 2
    if not band or df < 1:
        return {"x": grid, "y": fitted}
    residuals = y - y_mean - slope * centred
    variance = weights @ residuals**2 / df * (1 / weights.sum() + (grid - x_mean) ** 2 / spread)
    return _with_band(grid, fitted, np.sqrt(variance), df)


def _weighted_errors(x: Floats, weights: Floats, span: float, grid: Floats) -> Floats:
    """Return the standard errors of a weighted loess line, for residuals of scale 1.

    These are R's, which take a row's variance as 1 over its weight; scikit-misc's differ. The line is linear in y, so
    fitting it to one row's indicator gives that row's share in it.
    """
    from skmisc.loess import loess

    variances = np.zeros(len(grid))
    for row, weight in enumerate(weights):
        model = loess(x, (np.arange(len(x)) == row).astype(float), weights, span=span, trace_hat="approximate")
        model.fit()
        variances += np.array(model.predict(grid).values) ** 2 / weight
    return np.sqrt(variances)


def _local_regression(x: Floats, y: Floats, weights: Floats, span: float, *, band: bool) -> Columns:
    """Return the line that R's loess() fits with its defaults: local quadratics, interpolated."""
    from skmisc.loess import loess

    if len(np.unique(x)) < 4 or len(x) * span < 5:
        raise Fault("loess_too_few_values", "loess needs more rows and at least four different values of x; use lm")
    grid = np.linspace(x.min(), x.max(), _POINTS)
    band = band and len(x) <= _MAX_FOR_LOESS_BAND
    try:
        model = loess(x, y, weights, span=span, trace_hat="exact" if band else "approximate")
        model.fit()
        predicted = model.predict(grid, stderror=band)
    except ValueError:
        raise Fault(
            "loess_tied_values", "too many rows share a value of x for loess; raise `span`, or use lm"
        ) from None
    if not band:
        return {"x": grid, "y": np.array(predicted.values)}
    errors = np.array(predicted.stderr)
    if (weights != 1).any():
        errors = predicted.residual_scale * _weighted_errors(x, weights, span, grid)
    return _with_band(grid, np.array(predicted.values), errors, predicted.df)


@dataclass(frozen=True)
class Smoother(Stat):
    method: Method
    band: bool = True
    span: float = 0.75
    # Where the line is only an aid, as among residuals, its absence needs no warning.
    is_optional: bool = False

    def compute(self, columns: Columns, context: Context) -> Columns | None:
        x, y = columns["x"], columns["y"]
        weights = columns.get("weight", np.ones(len(x)))
        try:
            if self.method == "lm":
                return _straight_line(x, y, weights, band=self.band)
            return _local_regression(x, y, weights, self.span, band=self.band)
        except Fault as fault:
            if not self.is_optional:
                context.warn(
                    Notice(
                        "no_fitted_line",
                        "no {method} line for {label}: {reason}",
                        method=self.method,
                        label=context.label or "these rows",
                        reason=fault,
                    )
                )
            return None
