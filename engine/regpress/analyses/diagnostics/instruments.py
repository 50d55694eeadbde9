"""Tests of a model with instruments: whether they agree with each other, and whether they are needed."""

from dataclasses import replace

import numpy as np

from regpress.analyses.diagnostics.subject import Result, Subject
from regpress.expressions.vector import Floats, number
from regpress.models.estimators.estimate import LinearEstimate, parameter_count
from regpress.models.estimators.least_squares import LeastSquares, ordinary
from regpress.models.fitting import covariance_of, linear_estimate
from regpress.models.formula.design import Term, TermPiece
from regpress.models.numerics.least_squares import combination, triangle
from regpress.models.results.inference import wald
from regpress.models.sample.preparation import ModelData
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


def joint_test(subject: Subject, values: Floats, covariance: Floats, rank: float) -> float:
    """The F statistic that all `values` are zero, under a covariance that can test `rank` restrictions."""
    statistic = wald(values, covariance) if len(values) <= rank else None
    if statistic is None:
        raise subject.undefined("it has too few clusters, or a singular covariance")
    return statistic


def _small_sample_factor(data: ModelData, estimate: LinearEstimate, rank: float) -> float:
    """What the model's kind of covariance multiplies its sandwich by."""
    kind = data.model.se.kind
    rows = len(data.y)
    residual_df = rows - parameter_count(data, estimate.size, discount_nested=kind == "cluster")
    if kind in ("cluster", "driscoll_kraay"):
        return (rank + 1) / rank * (rows - 1) / residual_df
    return 1.0 if kind in ("HC0", "survey") else rows / residual_df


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
    covariance = data.estimator.covariance(data, scores)
    meat = covariance.matrix / _small_sample_factor(data, scores, covariance.rank)
    return [Result.chi_squared(spare * joint_test(subject, moments, meat, covariance.rank), spare)]


def endogeneity(subject: Subject) -> list[Result]:
    """Wu (1973) and Hausman (1978): a Wald test of the first stages' residuals, added to least squares."""
    data = subject.data
    residuals = {}
    terms = []
    for place, (_, stage) in enumerate(two_stage(subject).first_stages):
        variable = f"`first-stage residual {place}`"
        residuals[variable] = number(stage.residuals)
        # Models share their absorbed columns by term, so the name must tell this model's from another's.
        terms.append(Term(f"{variable} of {data.formula}", (TermPiece(variable),)))
    augmented = replace(
        data,
        estimator=LeastSquares.model_construct(),
        terms=data.terms + terms,
        values=data.values | residuals,
        endogenous=[],
    )
    estimate = ordinary(augmented)
    added = np.flatnonzero(estimate.kept >= len(data.terms))
    if not len(added):
        raise subject.undefined("its instruments predict the instrumented terms perfectly")
    covariance = covariance_of(augmented, estimate)
    matrix = covariance.matrix[np.ix_(added, added)]
    statistic = joint_test(subject, estimate.coefficients[added], matrix, covariance.rank)
    return [Result.f(statistic, len(added), covariance.df)]
