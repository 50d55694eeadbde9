"""P-values and intervals that allow for a family of comparisons, as emmeans adjusts them."""

import math
from typing import Literal

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.results.inference import critical_value, infer

Adjustment = Literal["tukey", "dunnett", "holm", "bonferroni", "sidak", "none"]
# In a family with more different degrees of freedom than this, the critical values are interpolated.
_MAX_QUANTILES = 12


def _tukey(statistic: float, count: int, df: float) -> float:
    """Return the chance that the largest |t| of `count` pairwise comparisons is below `statistic`."""
    from scipy.stats import studentized_range

    # The number of means that have this many pairs. It is fractional where some pairs cannot be estimated.
    means = (1 + math.sqrt(1 + 8 * count)) / 2
    return float(studentized_range.cdf(math.sqrt(2) * statistic, means, df))


def _dunnett(statistic: float, count: int, df: float) -> float:
    """Return the same for comparisons with one control, by the approximation that emmeans calls `dunnettx`."""
    (single,) = 1 - infer(np.array([statistic]), np.ones(1), df, 0.95).p_value
    return float(((count - 1) * _tukey(statistic, count, df) + single**count) / count)


_DISTRIBUTIONS = {"tukey": _tukey, "dunnett": _dunnett}


def _p_values(method: Adjustment, statistics: Floats, single: Floats, df: Floats) -> Floats:
    count = len(single)
    if method == "sidak":
        return -np.expm1(count * np.log1p(-single))
    if method == "holm":
        order = np.argsort(single)
        stepped = np.maximum.accumulate(single[order] * np.arange(count, 0, -1))
        return np.minimum(stepped, 1)[np.argsort(order)]
    bonferroni = np.minimum(count * single, 1)
    if method == "bonferroni":
        return bonferroni
    below = [_DISTRIBUTIONS[method](abs(statistic), count, degrees) for statistic, degrees in zip(statistics, df)]
    # The true value lies between these two. Far in the tail they are closer to it than the integral's error is.
    return np.clip(1 - np.array(below), single, bonferroni)


def _critical_values(method: Adjustment, df: Floats, confidence: float) -> Floats:
    count = len(df)
    if method == "sidak":
        return critical_value(df, confidence ** (1 / count))
    if method not in _DISTRIBUTIONS:
        # Holm's steps give no intervals, so those are Bonferroni's.
        return critical_value(df, 1 - (1 - confidence) / count)

    from scipy.optimize import brentq

    def quantile(degrees: float) -> float:
        low, high = (float(critical_value(degrees, 1 - (1 - confidence) / tests)) for tests in (1, count))
        return float(brentq(lambda t: _DISTRIBUTIONS[method](t, count, degrees) - confidence, low, high, xtol=1e-7))

    distinct, positions = np.unique(df.round(9), return_inverse=True)
    if len(distinct) <= _MAX_QUANTILES:
        return np.array([quantile(degrees) for degrees in distinct])[positions]
    # Each quantile takes several double integrals, and its logarithm is nearly linear in 1 / df.
    curve = np.polynomial.Chebyshev.interpolate(
        lambda inverses: np.log([quantile(1 / inverse) for inverse in inverses]),
        _MAX_QUANTILES - 1,
        domain=[1 / distinct[-1], 1 / distinct[0]],
    )
    return np.exp(curve(1 / df))


def adjusted(method: Adjustment, tests: dict[str, Floats], df: Floats, confidence: float) -> dict[str, Floats]:
    """Return one family's columns of `INFERENCE`, with adjusted p-values and intervals.

    A row without a p-value does not count among the comparisons.
    """
    rows = np.flatnonzero(~np.isnan(tests["p_value"]))
    if method == "none" or len(rows) < 2:
        return tests
    result = {name: values.copy() for name, values in tests.items()}
    margins = _critical_values(method, df[rows], confidence) * tests["std_error"][rows]
    result["p_value"][rows] = _p_values(method, tests["statistic"][rows], tests["p_value"][rows], df[rows])
    result["conf_low"][rows] = tests["estimate"][rows] - margins
    result["conf_high"][rows] = tests["estimate"][rows] + margins
    return result
