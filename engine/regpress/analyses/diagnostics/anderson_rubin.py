"""Anderson and Rubin (1949): a test of the instrumented terms that holds however weak the instruments are."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regpress.analyses.diagnostics.confidence_sets import ConfidenceSet
from regpress.analyses.diagnostics.instruments import joint_test, two_stage
from regpress.analyses.diagnostics.subject import Result, Subject
from regpress.expressions.vector import Floats
from regpress.models.estimators.least_squares import ordinary
from regpress.models.fitting import covariance_of
from regpress.models.results.inference import wald


def anderson_rubin(subject: Subject) -> list[Result]:
    """The test that every instrumented term's coefficient is zero and, if there is one term, its confidence set."""
    from scipy.special import fdtri

    data = subject.data
    estimate = two_stage(subject)
    stage, first = estimate.first_stages[0]
    # The first stage may have been fitted for a model whose errors differ.
    reduced_data = replace(
        stage, model=data.model, clusters=data.clusters, outcome=data.outcome, y=data.y, offsets=data.offsets
    )
    reduced = ordinary(reduced_data)
    excluded = [place for place, index in enumerate(reduced.kept) if stage.terms[index] not in data.terms]
    block = np.ix_(excluded, excluded)
    covariance = covariance_of(reduced_data, reduced)
    statistic = joint_test(subject, reduced.coefficients[excluded], covariance.matrix[block], covariance.rank)
    result = Result.f(statistic, len(excluded), covariance.df)
    if len(data.endogenous) > 1:
        return [result]

    def covariance_at(value: float) -> Floats:
        """Of the instruments' coefficients, in the regression of the outcome less `value` times the term."""
        residuals = reduced.pearson - value * first.pearson
        shifted = replace(reduced, pearson=residuals, dispersion=float(residuals @ residuals) / reduced.df)
        return data.estimator.covariance(reduced_data, shifted).matrix[block]

    # Values are measured from the estimate in units of its classical standard error, which keeps the roots accurate.
    place = estimate.kept.tolist().index(data.terms.index(data.endogenous[0]))
    centre = float(estimate.coefficients[place])
    unit = math.sqrt(estimate.dispersion) * float(np.linalg.norm(estimate.root[place]))
    below, at, above = (covariance_at(centre + step * unit) for step in (-1, 0, 1))
    steps = _not_rejected(
        values=(
            reduced.coefficients[excluded] - centre * first.coefficients[excluded],
            -unit * first.coefficients[excluded],
        ),
        covariance=(at, (above - below) / 2, (above + below) / 2 - at),
        critical=float(fdtri(len(excluded), covariance.df, subject.fit.confidence)),
    )
    return [result._replace(confidence_set=tuple((centre + low * unit, centre + high * unit) for low, high in steps))]


def _not_rejected(
    values: tuple[Floats, Floats], covariance: tuple[Floats, Floats, Floats], critical: float
) -> ConfidenceSet:
    """Where the Wald F is at most `critical`. The arguments are the coefficients of a line and of a quadratic.

    With k values v and their covariance V, F equals `critical` where k · critical · V − v v' is singular. That matrix
    is quadratic too, so the set's ends are eigenvalues, and no grid is searched.
    """
    from scipy.linalg import eigvals

    start, slope = values
    size = len(start)
    products = (np.outer(start, start), np.outer(start, slope) + np.outer(slope, start), np.outer(slope, slope))
    scale = np.sqrt(np.abs(covariance[0].diagonal()))
    constant, linear, quadratic = (
        (size * critical * own - product) / np.outer(scale, scale) for own, product in zip(covariance, products)
    )
    zero = np.zeros((size, size))
    identity = np.eye(size)
    roots = eigvals(np.block([[zero, identity], [-constant, -linear]]), np.block([[identity, zero], [zero, quadratic]]))
    ends = np.unique(roots.real[(roots.imag == 0) & (np.abs(roots) < 1e9)]).tolist()

    def is_rejected(step: float) -> bool:
        statistic = wald(start + step * slope, covariance[0] + step * covariance[1] + step**2 * covariance[2])
        return statistic is not None and statistic > critical

    beyond = 2 * max(map(abs, ends), default=0.0) + 1
    intervals: list[tuple[float, float]] = []
    for low, high in pairwise([-math.inf, *ends, math.inf]):
        if is_rejected((max(low, -beyond) + min(high, beyond)) / 2):
            continue
        adjoins = bool(intervals) and intervals[-1][1] == low
        intervals.append((intervals.pop()[0] if adjoins else low, high))
    return tuple(intervals)
