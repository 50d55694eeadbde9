"""Rubin's rules, which combine what was estimated in each of several imputations."""

import math
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats


class Pooled(NamedTuple):
    """Pooled estimates, with their degrees of freedom and their fractions of missing information."""

    estimate: Floats
    std_error: Floats
    df: Floats
    fmi: Floats


def _observed_df(complete_df: Floats | float) -> Floats:
    """Return Barnard and Rubin's (1999) degrees of freedom for the observed data, where no information is missing."""
    return np.asarray(complete_df * (1 - 2 / (complete_df + 3)))


def _barnard_rubin(count: int, missing_share: Floats | float, complete_df: Floats | float) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(1 / (missing_share**2 / (count - 1) + 1 / (_observed_df(complete_df) * (1 - missing_share))))


def pool(estimates: Floats, variances: Floats, complete_df: Floats | float) -> Pooled:
    """Pool estimates, given a row of them and of their variances for each imputation.

    `complete_df` are the degrees of freedom that they would have if nothing were missing.
    """
    count = len(estimates)
    between = (1 + 1 / count) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    missing_share = between / np.where(total > 0, total, np.nan)
    df = _barnard_rubin(count, np.where(total == 0, 0, missing_share), complete_df)
    return Pooled(estimates.mean(axis=0), np.sqrt(total), df, missing_share + (1 - missing_share) * 2 / (df + 3))


def total_covariance(estimates: Floats, covariances: Floats) -> Floats:
    """Return the covariance of the pooled estimates, given a row of estimates and a matrix for each imputation."""
    count = len(estimates)
    deviations = estimates - estimates.mean(axis=0)
    return np.asarray(covariances.mean(axis=0) + (1 + 1 / count) * deviations.T @ deviations / (count - 1))


def joint_df(count: int, restrictions: int, increase: float, complete_df: float) -> float:
    """Return the denominator's degrees of freedom of the test D1.

    `increase` is the average relative increase in variance that the missing data cause.
    """
    t = restrictions * (count - 1)
    if math.isinf(complete_df):
        # Li, Raghunathan and Rubin (1991).
        if increase == 0:
            return math.inf
        if t > 4:
            return 4 + (t - 4) * (1 + (1 - 2 / t) / increase) ** 2
        return t * (1 + 1 / restrictions) * (1 + 1 / increase) ** 2 / 2
    observed = float(_observed_df(complete_df))
    if t > 4:
        # Reiter (2007), equations 1 and 2.
        a = increase * t / (t - 2)
        c1, c2 = observed - 2 * (1 + a), observed - 4 * (1 + a)
        if c2 > 0:
            terms = (
                c1 / ((1 + a) ** 2 * c2)
                + 8 * c1 / ((1 + a) * c2**2)
                + 4 / ((1 + a) * c2)
                + 4 / (c2 * c1)
                + 16 * c1 / c2**3
                + 8 / c2**2
            )
            return 4 + 1 / (1 / c2 + a**2 * terms / (t - 4))
    # Reiter's formula is undefined with so few imputations or degrees of freedom.
    return float(_barnard_rubin(count, increase / (1 + increase), complete_df))


def pool_r_squared(values: Floats) -> float:
    """Return the mean of several R² on the scale of Fisher's z, as in Harel (2009). A negative one keeps its sign."""
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = np.tanh(np.arctanh(np.sign(values) * np.sqrt(np.abs(values))).mean())
    return float(np.sign(correlation) * correlation**2)
