"""Tests of a model with instruments: whether they agree with each other, and whether they are needed."""

from dataclasses import replace

import numpy as np

from regpress.analyses.diagnostics.added_columns import added_columns_test
from regpress.analyses.diagnostics.subject import Result, Subject
from regpress.models.estimate import LinearEstimate
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import linear_estimate
from regpress.models.numerics.least_squares import combination, triangle
from regpress.notices.faults import Fault


def two_stage(subject: Subject) -> LinearEstimate:
    if not subject.data.endogenous:
        raise Fault(
            "test_needs_instruments",
            "{test} tests a model with instruments, and {fit} has none; leave the test out",
            test=subject.test,
            fit=subject.fit.name,
        )
    estimate = linear_estimate(subject.data, subject.test)
    if not estimate.residuals.any():
        raise subject.undefined("its fit is perfect")
    return estimate


def overidentification(subject: Subject) -> list[Result]:
    """Sargan (1958) with classical errors, and otherwise Hansen's (1982) J as Wooldridge's (1995) score test."""
    data = subject.data
    estimate = two_stage(subject)
    instruments = estimate.first_stages[0][1].x
    fitted = len(estimate.x)
    spare = len(instruments) - fitted
    if spare < 1:
        raise subject.undefined("it has no more instruments than instrumented terms")
    # An orthonormal basis of what the instruments span beyond the fitted regressors.
    r = triangle([*instruments, *estimate.x])[: len(instruments)]
    rotation, _ = np.linalg.qr(r[:, len(instruments) :], mode="complete")
    directions = np.linalg.solve(r[:, : len(instruments)], rotation[:, fitted:])
    basis = [combination(instruments, direction) for direction in directions.T]
    moments = np.array([column @ estimate.pearson for column in basis])
    if data.model.se.kind == "iid":
        return [Result.chi_squared(float(moments @ moments) / estimate.score_variance, spare)]
    scores = replace(estimate, x=basis, root=np.eye(spare))
    covariance = estimator_of(data).covariance(data, scores)
    root = covariance.root / np.sqrt(covariance.correction)
    return [Result.chi_squared(spare * subject.wald(moments, root, covariance.rank), spare)]


def endogeneity(subject: Subject) -> list[Result]:
    """Wu (1973) and Hausman (1978): a Wald test of the first stages' residuals, added to least squares."""
    result = added_columns_test(subject, [stage.residuals for _, stage in two_stage(subject).first_stages])
    if result is None:
        raise subject.undefined("its instruments predict the instrumented terms perfectly")
    return [result]
