"""Anderson and Rubin (1949): a test of the instrumented terms that holds however weak the instruments are."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regpress.analyses.diagnostics.confidence_sets import ConfidenceSet
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.analyses.diagnostics.instruments import two_stage
from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimators.base import estimator_of
from regpress.models.estimators.least_squares import ordinary
from regpress.models.fitting import covariance_of
from regpress.models.results.inference import wald


def anderson_rubin(context: DiagnosticContext) -> list[Result]:
    """Test that every instrumented term's coefficient is zero. If there is one term, also give its confidence set."""
    from scipy.special import fdtri

    data = context.data
    estimate = two_stage(context)
    stage, first = estimate.first_stages[0]
    # The first stage may have been fitted for a model whose errors differ.
    reduced_data = replace(
        stage, model=data.model, clusters=data.clusters, outcome=data.outcome, y=data.y, offsets=data.offsets
    )
    reduced = ordinary(reduced_data)
    excluded = [place for place, index in enumerate(reduced.kept) if stage.terms[index] not in data.terms]
    covariance = covariance_of(reduced_data, reduced)
    statistic = context.wald(reduced.coefficients[excluded], covariance.root[excluded], covariance.rank)
    result = Result.f(statistic, len(excluded), covariance.df)
    if len(data.endogenous) > 1:
        return [result]

    # Values are measured from the estimate in units of its classical standard error, which keeps the roots accurate.
    place = estimate.kept.tolist().index(data.terms.index(data.endogenous[0]))
    centre = float(estimate.coefficients[place])
    unit = math.sqrt(estimate.dispersion) * float(np.linalg.norm(estimate.root[place]))
    start = reduced.coefficients[excluded] - centre * first.coefficients[excluded]
    slope = -unit * first.coefficients[excluded]
    critical = float(fdtri(len(excluded), covariance.df, context.fit.confidence))

    def covariance_at(step: float) -> Covariance:
        """Return the covariance in the regression of the outcome less a multiple of the term."""
        shifted = reduced.with_residuals(reduced.pearson - (centre + step * unit) * first.pearson)
        return estimator_of(data).covariance(reduced_data, shifted)

    def excess(step: float) -> float:
        """Return how far the F statistic is above the critical value."""
        return (wald(start + step * slope, covariance_at(step).root[excluded]) or 0.0) - critical

    # The covariance is a quadratic in the step, unless it is two-way and so may have been repaired.
    if len(data.clusters) > 1:
        ends = _searched_ends(excess)
    else:
        below, at, above = (covariance_at(step).matrix[np.ix_(excluded, excluded)] for step in (-1, 0, 1))
        ends = _exact_ends((start, slope), (at, (above - below) / 2, (above + below) / 2 - at), critical)
    steps = _not_rejected(ends, excess)
    return [result._replace(confidence_set=tuple((centre + low * unit, centre + high * unit) for low, high in steps))]


def _searched_ends(excess: Callable[[float], float]) -> list[float]:
    """Return where the function changes sign, from a grid that is fine near zero and reaches far from it."""
    from scipy.optimize import brentq

    grid = np.sinh(np.linspace(-12, 12, 121)).tolist()
    is_rejected = [excess(step) > 0 for step in grid]
    brackets = [ends for ends, (first, second) in zip(pairwise(grid), pairwise(is_rejected)) if first != second]
    return [brentq(excess, *ends) for ends in brackets]


def _exact_ends(
    values: tuple[Floats, Floats], covariance: tuple[Floats, Floats, Floats], critical: float
) -> list[float]:
    """Return where the Wald F equals `critical`. The arguments are the coefficients of a line and of a quadratic.

    With k values v and their covariance V, F equals `critical` where k · critical · V − v v' is singular. That matrix
    is quadratic too, so the set's ends are eigenvalues, and no grid is searched.
    """
    from scipy.linalg import eigvals

    start, slope = values
    size = len(start)
    products = (np.outer(start, start), np.outer(start, slope) + np.outer(slope, start), np.outer(slope, slope))
    scale = np.sqrt(np.abs(covariance[0].diagonal()))
    constant, linear, quadratic = (
        (size * critical * matrix - product) / np.outer(scale, scale) for matrix, product in zip(covariance, products)
    )
    zero = np.zeros((size, size))
    identity = np.eye(size)
    roots = eigvals(np.block([[zero, identity], [-constant, -linear]]), np.block([[identity, zero], [zero, quadratic]]))
    return np.unique(roots.real[(roots.imag == 0) & (np.abs(roots) < 1e9)]).tolist()


def _not_rejected(ends: list[float], excess: Callable[[float], float]) -> ConfidenceSet:
    """Return those of the intervals between the `ends` in which the test does not reject."""
    beyond = 2 * max(map(abs, ends), default=0.0) + 1
    intervals: list[tuple[float, float]] = []
    for low, high in pairwise([-math.inf, *ends, math.inf]):
        if excess((max(low, -beyond) + min(high, beyond)) / 2) > 0:
            continue
        adjoins = bool(intervals) and intervals[-1][1] == low
        intervals.append((intervals.pop()[0] if adjoins else low, high))
    return tuple(intervals)
