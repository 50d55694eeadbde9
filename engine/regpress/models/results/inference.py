"""Reference distributions and Wald tests."""

import math
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats


class Inference(NamedTuple):
    statistic: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats


def critical_value(df: Floats | float, confidence: float) -> Floats:
    from regpress.special import ndtri, stdtrit

    return np.where(np.isinf(df), ndtri((1 + confidence) / 2), stdtrit(np.minimum(df, 1e15), (1 + confidence) / 2))


def infer(estimate: Floats, std_error: Floats, df: Floats | float, confidence: float) -> Inference:
    from regpress.special import ndtr, stdtr

    statistic = estimate / np.where(std_error > 0, std_error, np.nan)
    tail = np.where(np.isinf(df), ndtr(-np.abs(statistic)), stdtr(np.minimum(df, 1e15), -np.abs(statistic)))
    margin = critical_value(df, confidence) * std_error
    return Inference(statistic, 2 * tail, estimate - margin, estimate + margin)


def standard_errors(variances: Floats) -> Floats:
    """Missing where a variance is negative, as a two-way one can be."""
    return np.sqrt(np.where(variances >= 0, variances, np.nan))


def wald(values: Floats, covariance: Floats) -> float | None:
    """The F statistic that all `values` are zero; None if their covariance is not positive definite."""
    scale = standard_errors(covariance.diagonal())
    if not len(values) or not (scale > 0).all() or not np.isfinite(covariance).all():
        return None
    eigenvalues, vectors = np.linalg.eigh(covariance / np.outer(scale, scale))
    if eigenvalues[0] < 1e-13 * eigenvalues[-1]:
        return None
    return float((((values / scale) @ vectors) ** 2 / eigenvalues).sum() / len(values))


def f_p_value(statistic: float, df1: float, df2: float) -> float:
    from regpress.special import chdtrc, fdtrc

    return float(chdtrc(df1, statistic * df1) if math.isinf(df2) else fdtrc(df1, df2, statistic))
