"""Tests of a model with instruments: whether they agree with each other, and whether they are needed."""

from dataclasses import replace

import numpy as np

from regpress.analyses.diagnostics.added_columns import added_columns_test
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.models.estimate import LinearEstimate
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import linear_estimate
from regpress.models.numerics.least_squares import combination, triangle
from regpress.notices.faults import Fault


def two_stage(context: DiagnosticContext) -> LinearEstimate:
    if not context.data.endogenous:
        raise Fault(
            "test_needs_instruments",
            "{test} tests a model with instruments, and {fit} has none; leave the test out",
            test=context.test,
            fit=context.fit.name,
        )
    estimate = linear_estimate(context.data, context.test)
    if not estimate.residuals.any():
        raise context.undefined("its fit is perfect")
    return estimate


def overidentification(context: DiagnosticContext) -> list[Result]:
    """Return the test of the overidentifying restrictions.

    It is Sargan's (1958) with classical errors, and otherwise Hansen's (1982) J, computed as Wooldridge's (1995) score
    test.
    """
    data = context.data
    estimate = two_stage(context)
    instruments = estimate.first_stages[0][1].x
    fitted = len(estimate.x)
    spare = len(instruments) - fitted
    if spare < 1:
        raise context.undefined("it has no more instruments than instrumented terms")
    # An orthonormal basis of what the instruments span beyond the fitted regressors.
    r = triangle([*instruments, *estimate.x])[: len(instruments)]
    rotation, _ = np.linalg.qr(r[:, len(instruments) :], mode="complete")
    directions = np.linalg.solve(r[:, : len(instruments)], rotation[:, fitted:])
    basis = [combination(instruments, direction) for direction in directions.T]
    moments = np.array([column @ estimate.pearson for column in basis])
    if data.model.se.covariance.is_classical:
        return [Result.chi_squared(float(moments @ moments) / estimate.score_variance, spare)]
    scores = replace(estimate, x=basis, root=np.eye(spare))
    covariance = estimator_of(data).covariance(data, scores)
    root = covariance.root / np.sqrt(covariance.correction)
    return [Result.chi_squared(spare * context.wald(moments, root, covariance.rank), spare)]


def endogeneity(context: DiagnosticContext) -> list[Result]:
    """Return the Wald test of the first stages' residuals, added to least squares (Wu 1973; Hausman 1978)."""
    result = added_columns_test(context, [stage.residuals for _, stage in two_stage(context).first_stages])
    if result is None:
        raise context.undefined("its instruments predict the instrumented terms perfectly")
    return [result]
