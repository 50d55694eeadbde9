"""Tests of serial correlation."""

import math

import numpy as np

from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.analyses.diagnostics.specification import with_added
from regpress.expressions.vector import Floats, Ints
from regpress.models.sample.preparation import ModelData
from regpress.notices.limits import check_size

# As in R's lmtest, Durbin and Watson's p-value is exact for fewer rows than this.
_EXACT_BELOW = 100


def earlier_rows(data: ModelData, periods: int) -> Ints:
    """Return, for each row of the sample, the position of the row that is `periods` earlier, or -1.

    With no panel, rows are in time order.
    """
    frame = data.workspace.frame
    rows = np.arange(len(data.y))
    if frame.panel_index is None:
        return np.maximum(rows - periods, -1)
    in_sample = np.full(frame.rows + 1, -1)
    in_sample[:-1][data.rows] = rows
    return in_sample[frame.panel_index.earlier(periods)[data.rows]]


def breusch_godfrey(context: DiagnosticContext) -> list[Result]:
    """Return the test of Breusch (1978) and Godfrey (1978).

    Its statistic is n times the R² of the residuals on their lags and the regressors.
    """
    estimate = context.least_squares()
    if context.lags >= (context.fit.statistics["df_residual"] or 0):
        raise context.undefined("it has too few rows for so many `lags`")
    check_size(len(context.data.y), context.lags, "the lagged residuals")
    # A lag from before the sample counts as zero.
    padded = np.append(estimate.pearson, 0.0)
    root_weights = 1.0 if estimate.weights is None else np.sqrt(estimate.weights)
    lagged = [padded[earlier_rows(context.data, lag)] / root_weights for lag in range(1, context.lags + 1)]
    explained = with_added(estimate, lagged).sequential
    if np.isnan(explained).any():
        raise context.undefined("too few of its rows follow one another")
    r_squared = explained.sum() / (estimate.pearson @ estimate.pearson)
    return [Result.chi_squared(len(estimate.pearson) * r_squared, context.lags)]


def durbin_watson(context: DiagnosticContext) -> list[Result]:
    """Return Durbin and Watson's (1950) test against positive correlation.

    With absorbed effects there is no p-value.
    """
    estimate = context.least_squares()
    earlier = earlier_rows(context.data, 1)
    later = np.flatnonzero(earlier >= 0)
    earlier = earlier[later]
    if len(later) < 2 or (context.fit.statistics["df_residual"] or 0) < 2:
        raise context.undefined("too few of its rows follow one another")
    changes = estimate.pearson[later] - estimate.pearson[earlier]
    statistic = float(changes @ changes / (estimate.pearson @ estimate.pearson))
    if estimate.absorber:
        return [Result(statistic)]
    basis = np.column_stack(estimate.x) @ estimate.root
    p_value = _exact_p_value if len(basis) < _EXACT_BELOW else _normal_p_value
    return [Result(statistic, p_value=p_value(statistic, basis, earlier, later), symbol="d")]


def _exact_p_value(statistic: float, basis: Floats, earlier: Ints, later: Ints) -> float:
    """Return the probability that a weighted sum of chi-squares is negative, by Imhof's (1961) integral."""
    residual_space = np.linalg.qr(basis, mode="complete")[0][:, basis.shape[1] :]
    changes = residual_space[later] - residual_space[earlier]
    weights = np.linalg.eigvalsh(changes.T @ changes) - statistic
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.max() <= 0)
    # The integral runs along a line beside the imaginary axis, near the saddle point, so a small chance keeps its
    # digits. In the logarithm of the height, the integrand is smooth and the trapezoid rule converges fast.
    candidates = np.linspace(0.005, 0.995, 199) / (2 * weights.min())
    heights = -np.log1p(-2 * np.outer(candidates, weights)).sum(axis=1) / 2 - np.log(-candidates)
    shift = candidates[heights.argmin()]
    step = 0.02
    imaginary = -shift * np.exp(np.arange(-35, 35, step))
    points = shift + 1j * imaginary
    integrand = np.exp(-np.log(1 - 2 * np.outer(points, weights)).sum(axis=1) / 2) / -points
    return float(np.clip((integrand.real * imaginary).sum() * step / math.pi, 0, 1))


def _normal_p_value(statistic: float, basis: Floats, earlier: Ints, later: Ints) -> float:
    """Return the normal p-value from the statistic's exact mean and variance.

    Below, A is the matrix of its numerator and M is the residual maker.
    """
    rows, df = len(basis), len(basis) - basis.shape[1]
    changes = basis[later] - basis[earlier]
    a_basis = np.zeros_like(basis)
    a_basis[later] += changes
    a_basis[earlier] -= changes
    neighbours = np.bincount(np.concatenate([earlier, later]), minlength=rows)
    trace_ma = 2 * len(later) - (changes**2).sum()
    trace_mama = (neighbours**2).sum() + 2 * len(later) - 2 * (a_basis**2).sum() + ((changes.T @ changes) ** 2).sum()
    mean = trace_ma / df
    variance = 2 * (trace_mama - trace_ma * mean) / (df * (df + 2))
    return math.erfc((mean - statistic) / math.sqrt(2 * variance)) / 2
