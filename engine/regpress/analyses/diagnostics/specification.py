"""Tests of a linear model's variance and functional form."""

import numpy as np

from regpress.analyses.auxiliary import SumsOfSquares, sums_of_squares
from regpress.analyses.diagnostics.added_columns import added_columns_test
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate
from regpress.models.formula.design import INTERCEPT
from regpress.models.numerics.absorption import Absorber

_NOTHING_ADDED = "the powers of its fitted values add nothing to its terms"


def with_added(estimate: LinearEstimate, columns: list[Floats]) -> SumsOfSquares:
    """Return the sums of squares from adding `columns` to the model, with its terms, effects and weights."""
    root_weights = 1.0 if estimate.weights is None else np.sqrt(estimate.weights)
    lengths = [float(np.linalg.norm(column * root_weights)) for column in columns]
    absorbed = estimate.absorber.demean(columns) if estimate.absorber else columns
    x = [*estimate.x, *(column * root_weights for column in absorbed)]
    sums = sums_of_squares(x, estimate.pearson, lengths=[0.0] * len(estimate.x) + lengths)
    return SumsOfSquares(sums.sequential[len(estimate.x) :], sums.residual)


def breusch_pagan(context: DiagnosticContext) -> list[Result]:
    """Return Koenker's (1981) form of the test: n times the R² of the squared residuals on the regressors."""
    estimate = context.least_squares()
    data = context.data
    rows = len(data.y)
    squares = estimate.pearson**2 - np.mean(estimate.pearson**2)
    x = data.columns([data.terms[index] for index in estimate.kept])
    if estimate.absorber:
        *x, within = Absorber(estimate.absorber.effects, None).demean([*x, squares])
        sums = sums_of_squares(x, within)
        df = rows - int(context.fit.statistics["df_residual"] or 0) - 1
    else:
        sums = sums_of_squares([np.ones(rows), *(column - column.mean() for column in x)], squares)
        df = int(np.isfinite(sums.sequential).sum()) - 1
    if df < 1:
        raise context.undefined("it has no regressor")
    if np.ptp(squares) <= 1e-12 * np.mean(estimate.pearson**2):
        raise context.undefined("its residuals are all of one size")
    r_squared = max(1 - sums.residual / float(squares @ squares), 0.0)
    return [Result.chi_squared(rows * r_squared, df)]


def _powers_of_fitted(context: DiagnosticContext) -> list[Floats]:
    """Return the squares and cubes of the fitted values."""
    data = context.data
    fitted = data.y - context.least_squares().residuals - data.offset
    if np.ptp(fitted) <= 1e-12 * np.ptp(data.y):
        raise context.undefined(_NOTHING_ADDED)
    if data.effects or data.terms[0].name == INTERCEPT:
        # With a constant in the model, centring changes no result and keeps the powers apart.
        fitted = fitted - fitted.mean()
    return [fitted**2, fitted**3]


def reset(context: DiagnosticContext) -> list[Result]:
    """Return Ramsey's (1969) F test of the squares and cubes of the fitted values."""
    sums = with_added(context.least_squares(), _powers_of_fitted(context))
    added = int(np.isfinite(sums.sequential).sum())
    df = (context.fit.statistics["df_residual"] or 0) - added
    if not added:
        raise context.undefined(_NOTHING_ADDED)
    if df < 1:
        raise context.undefined("it has too few rows")
    return [Result.f(float(np.nansum(sums.sequential)) / added / (sums.residual / df), added, df)]


def robust_reset(context: DiagnosticContext) -> list[Result]:
    """Return the RESET test as a Wald test under the model's covariance."""
    result = added_columns_test(context, _powers_of_fitted(context))
    if result is None:
        raise context.undefined(_NOTHING_ADDED)
    return [result]
