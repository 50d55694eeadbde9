"""Tests of a linear model's variance and functional form."""

import numpy as np

from regpress.analyses.auxiliary import SumsOfSquares, sums_of_squares
from regpress.analyses.diagnostics.added_columns import added_columns_test
from regpress.analyses.diagnostics.subject import Result, Subject
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate
from regpress.models.formula.design import INTERCEPT
from regpress.models.numerics.absorption import Absorber

_NOTHING_ADDED = "the powers of its fitted values add nothing to its terms"


def with_added(estimate: LinearEstimate, columns: list[Floats]) -> SumsOfSquares:
    """What more `columns` would explain of the model's residuals, beside its own terms, effects and weights."""
    root_weights = 1.0 if estimate.weights is None else np.sqrt(estimate.weights)
    lengths = [float(np.linalg.norm(column * root_weights)) for column in columns]
    absorbed = estimate.absorber.demean(columns) if estimate.absorber else columns
    x = [*estimate.x, *(column * root_weights for column in absorbed)]
    sums = sums_of_squares(x, estimate.pearson, lengths=[0.0] * len(estimate.x) + lengths)
    return SumsOfSquares(sums.sequential[len(estimate.x) :], sums.residual)


def breusch_pagan(subject: Subject) -> list[Result]:
    """Koenker's (1981) form: n times the R² of the squared residuals on the regressors."""
    estimate = subject.least_squares()
    data = subject.data
    rows = len(data.y)
    squares = estimate.pearson**2 - np.mean(estimate.pearson**2)
    x = data.columns([data.terms[index] for index in estimate.kept])
    if estimate.absorber:
        *x, within = Absorber(estimate.absorber.effects, None).demean([*x, squares])
        sums = sums_of_squares(x, within)
        df = rows - int(subject.fit.statistics["df_residual"] or 0) - 1
    else:
        sums = sums_of_squares([np.ones(rows), *(column - column.mean() for column in x)], squares)
        df = int(np.isfinite(sums.sequential).sum()) - 1
    if df < 1:
        raise subject.undefined("it has no regressor")
    if np.ptp(squares) <= 1e-12 * np.mean(estimate.pearson**2):
        raise subject.undefined("its residuals are all of one size")
    r_squared = max(1 - sums.residual / float(squares @ squares), 0.0)
    return [Result.chi_squared(rows * r_squared, df)]


def _powers_of_fitted(subject: Subject) -> list[Floats]:
    """Return the squares and cubes of the fitted values."""
    data = subject.data
    fitted = data.y - subject.least_squares().residuals - data.offset
    if np.ptp(fitted) <= 1e-12 * np.ptp(data.y):
        raise subject.undefined(_NOTHING_ADDED)
    if data.effects or data.terms[0].name == INTERCEPT:
        # With a constant in the model, centring changes no result and keeps the powers apart.
        fitted = fitted - fitted.mean()
    return [fitted**2, fitted**3]


def reset(subject: Subject) -> list[Result]:
    """Ramsey (1969): an F test of the squares and cubes of the fitted values."""
    sums = with_added(subject.least_squares(), _powers_of_fitted(subject))
    added = int(np.isfinite(sums.sequential).sum())
    df = (subject.fit.statistics["df_residual"] or 0) - added
    if not added:
        raise subject.undefined(_NOTHING_ADDED)
    if df < 1:
        raise subject.undefined("it has too few rows")
    return [Result.f(float(np.nansum(sums.sequential)) / added / (sums.residual / df), added, df)]


def robust_reset(subject: Subject) -> list[Result]:
    """The same test as a Wald test under the model's own covariance."""
    result = added_columns_test(subject, _powers_of_fitted(subject))
    if result is None:
        raise subject.undefined(_NOTHING_ADDED)
    return [result]
