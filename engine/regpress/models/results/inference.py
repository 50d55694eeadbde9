"""Reference distributions and Wald tests."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from regpress.expressions.vector import Floats

# An eigenvalue of a correlation matrix is rounding error below this share of the largest.
_ROUNDING = 1e-14
# A restriction repeats the earlier ones if less than this share of its standard error lies outside theirs.
_SINGULAR = 1e-10


class Inference(NamedTuple):
    statistic: Floats
    p_value: Floats
    conf_low: Floats
    conf_high: Floats


def critical_value(df: Floats | float, confidence: float) -> Floats:
    from scipy.special import ndtri, stdtrit

    return np.where(np.isinf(df), ndtri((1 + confidence) / 2), stdtrit(np.minimum(df, 1e15), (1 + confidence) / 2))


def infer(
    estimate: Floats, std_error: Floats, df: Floats | float, confidence: float, null: Floats | float = 0.0
) -> Inference:
    from scipy.special import ndtr, stdtr

    statistic = (estimate - null) / np.where(std_error > 0, std_error, np.nan)
    tail = np.where(np.isinf(df), ndtr(-np.abs(statistic)), stdtr(np.minimum(df, 1e15), -np.abs(statistic)))
    margin = critical_value(df, confidence) * std_error
    return Inference(statistic, 2 * tail, estimate - margin, estimate + margin)


def covariance_root(matrix: Floats) -> Floats:
    """Return a matrix R with R R' equal to this covariance. Eigenvalues that are only rounding error count as zero."""
    scale = np.sqrt(np.abs(matrix.diagonal()))
    scale[scale == 0] = 1.0
    values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    is_positive = values > _ROUNDING * values.max(initial=0)
    return scale[:, None] * vectors * np.sqrt(np.where(is_positive, values, 0))


def wald(values: Floats, root: Floats) -> float | None:
    """Return the F statistic that all `values` are zero, or None if their covariance, `root @ root.T`, is singular."""
    scale = np.linalg.norm(root, axis=1)
    if not 0 < len(values) <= root.shape[1] or not (scale > 0).all() or not np.isfinite(scale).all():
        return None
    triangle = np.linalg.qr((root / scale[:, None]).T).R
    if np.abs(triangle.diagonal()).min() < _SINGULAR:
        return None
    standardized = np.linalg.solve(triangle.T, values / scale)
    return float(standardized @ standardized / len(values))


def f_p_value(statistic: float, df1: float, df2: float) -> float:
    from scipy.special import chdtrc, fdtrc

    return float(chdtrc(df1, statistic * df1) if math.isinf(df2) else fdtrc(df1, df2, statistic))


class ContrastDf(Protocol):
    """Degrees of freedom that depend on what is tested. `gradients` has a row for each linear combination."""

    def single(self, gradients: Floats) -> Floats:
        """Return each combination's degrees of freedom."""

    def joint(self, gradients: Floats) -> tuple[float, float]:
        """Return the factor for the Wald F statistic of all the combinations, and its denominator's degrees."""
