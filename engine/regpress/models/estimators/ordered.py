"""Ordered outcomes (McCullagh 1980): the chance of a level or a lower one is F(threshold - x b), as in MASS::polr."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Vector
from regpress.models.estimate import Estimate, weighted_mean
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.likelihood import (
    Basis,
    basis_of,
    categories,
    empty_categories,
    likelihood_statistics,
    maximum_likelihood,
)
from regpress.models.formula.design import Term
from regpress.models.links import LOGIT, PROBIT, LinkFunction
from regpress.models.numerics.newton import Derivatives, Maximum
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import Parameter, coefficients_of
from regpress.models.results.response import Response
from regpress.models.rows.outcome import Outcome
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class _RowDensities(NamedTuple):
    """Each row's probability, and the density and its slope at its upper and lower threshold, over that probability."""

    probability: Floats
    upper: Floats
    lower: Floats
    upper_slope: Floats
    lower_slope: Floats


class _OrderedLikelihood:
    """The log-likelihood of an ordered model. A point holds the coefficients of `x`, then the thresholds."""

    def __init__(self, data: ModelData, x: Floats, link: LinkFunction) -> None:
        self.x = x
        self.link = link
        self.weights = data.case_weights
        self.offset = data.offset
        self.levels = Groups(data.y.astype(np.intp), len(data.outcome_levels))

    def rows(self, point: Floats) -> _RowDensities:
        width = self.x.shape[1]
        eta = self.x @ point[:width] + self.offset
        thresholds = np.concatenate([[-np.inf], point[width:], [np.inf]])
        upper = thresholds[1:][self.levels.codes] - eta
        lower = thresholds[self.levels.codes] - eta
        probability = _between(self.link, lower, upper)
        return _RowDensities(
            probability,
            self.link.slope(upper) / probability,
            self.link.slope(lower) / probability,
            self.link.curvature(upper) / probability,
            self.link.curvature(lower) / probability,
        )

    def _by_threshold(self, as_upper: Floats, as_lower: Floats) -> Floats:
        """Return the sums of the rows' values for each threshold.

        It is the upper threshold of the level below it, and the lower one of the level above.
        """
        return self.levels.sum(as_upper)[:-1] + self.levels.sum(as_lower)[1:]

    def derivatives(self, point: Floats) -> Derivatives:
        rows = self.rows(point)
        upper = self.weights * rows.upper
        lower = self.weights * rows.lower
        gradient = np.concatenate([(lower - upper) @ self.x, self._by_threshold(upper, -lower)])

        # Minus each row's second derivatives in its two thresholds.
        upper_upper = upper * rows.upper - self.weights * rows.upper_slope
        lower_lower = lower * rows.lower + self.weights * rows.lower_slope
        upper_lower = -upper * rows.lower
        with_upper = upper_upper + upper_lower
        with_lower = lower_lower + upper_lower
        slopes = (self.x.T * (with_upper + with_lower)) @ self.x
        crossed = np.zeros((len(slopes), self.levels.count - 1))
        for index, column in enumerate(self.x.T):
            crossed[index] = -self._by_threshold(column * with_upper, column * with_lower)
        neighbours = np.diag(self.levels.sum(upper_lower)[1:-1], 1)
        thresholds = np.diag(self._by_threshold(upper_upper, lower_lower)) + neighbours + neighbours.T
        information = np.block([[slopes, crossed], [crossed.T, thresholds]])
        return Derivatives(float(self.weights @ np.log(rows.probability)), gradient, information)

    def scores(self, rows: _RowDensities, block: slice) -> Floats:
        upper = (self.weights[block] * rows.upper[block])[:, None]
        lower = (self.weights[block] * rows.lower[block])[:, None]
        level = self.levels.codes[block, None] == np.arange(self.levels.count)
        return np.hstack([self.x[block] * (lower - upper), level[:, :-1] * upper - level[:, 1:] * lower])


def _between(link: LinkFunction, lower: Floats, upper: Floats) -> Floats:
    """Return F(upper) - F(lower), computed from whichever tail keeps its digits. Both links are symmetric."""
    sign = np.where(lower > 0, -1.0, 1.0)
    return np.abs(link.mean(sign * upper) - link.mean(sign * lower)) * np.sign(upper - lower)


class _OrderedProbabilities(Response):
    quantity = "probability"
    bounds = (0, 1)

    def __init__(self, levels: tuple[str, ...], distribution: LinkFunction) -> None:
        self.outcomes = levels
        self.distribution = distribution
        # From the cumulative probabilities to each level's: a row for each level, and a column for each threshold.
        self.differences = -np.diff(np.eye(len(levels)), axis=1)

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        edges = np.pad(auxiliary, [(0, 0)] * (auxiliary.ndim - 1) + [(1, 1)], constant_values=(-np.inf, np.inf))
        return _between(self.distribution, edges[..., :-1] - predictors, edges[..., 1:] - predictors)

    def _chained(self, by_threshold: Floats) -> Floats:
        """Return each level's derivatives in the predictor and the thresholds.

        Raising the predictor is the same as lowering every threshold.
        """
        by_level = self.differences * by_threshold[..., None, :]
        return np.concatenate([-by_level.sum(axis=-1, keepdims=True), by_level], axis=-1)

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        return self._chained(self.distribution.slope(auxiliary - predictors))

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        return self._chained(-self.distribution.curvature(auxiliary - predictors) * rates)


class Ordered(Estimator):
    has_intercept = False
    distribution: ClassVar[LinkFunction]

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        outcome = categories(name, value)
        if value.kind == "text" and len(outcome.levels) > 2:
            raise Fault(
                "outcome_unordered",
                "the outcome {name} is text, whose levels have no order; list them from lowest to highest in the "
                "dataset's `factors`, as `{name}: [{levels}]`",
                name=name,
                levels=", ".join(outcome.levels),
            )
        return outcome

    def _maximum(self, data: ModelData, basis: Basis, likelihood: _OrderedLikelihood) -> Maximum:
        """Maximise the likelihood, starting from the levels' shares and coefficients that cancel the offset."""
        weights = data.case_weights
        offset = data.offset + np.zeros(len(weights))
        shares = np.cumsum(likelihood.levels.sum(weights))[:-1] / weights.sum()
        thresholds = self.distribution.link(shares) + weighted_mean(offset, weights)
        start = np.concatenate([-basis.projection(offset, weights), thresholds])
        width = len(basis.kept)
        return maximum_likelihood(
            data, likelihood.derivatives, start, basis.names, lambda step: basis.movement(step[:width])
        )

    def _null(self, data: ModelData, levels: Groups) -> float:
        if data.offsets:
            empty = basis_of(replace(data, terms=[]))
            return self._maximum(data, empty, _OrderedLikelihood(data, empty.matrix, self.distribution)).value
        counts = levels.sum(data.case_weights)
        return float(counts @ np.log(counts / counts.sum()))

    def fit(self, data: ModelData) -> Estimate:
        basis = basis_of(data, within=Groups.single(len(data.y)))
        likelihood = _OrderedLikelihood(data, basis.matrix, self.distribution)
        maximum = self._maximum(data, basis, likelihood)
        rows = cache(lambda: likelihood.rows(maximum.point))

        # The search saw centred terms, so each threshold moves by the predictor at their means.
        width = len(basis.kept)
        to_parameters = np.eye(len(maximum.point))
        to_parameters[:width, :width] = basis.to_terms
        to_parameters[width:, :width] = basis.means @ basis.to_terms
        thresholds = [Parameter(Term(f"{low}|{high}"), role="threshold") for low, high in pairwise(data.outcome_levels)]
        statistics = likelihood_statistics(data, maximum, lambda: self._null(data, likelihood.levels))
        return Estimate(
            parameters=(*coefficients_of(data.terms), *thresholds),
            kept=np.concatenate([basis.kept, len(data.terms) + np.arange(len(thresholds))]),
            coefficients=to_parameters @ maximum.point,
            root=to_parameters @ maximum.root,
            scores=lambda block: likelihood.scores(rows(), block) @ maximum.root,
            statistics=statistics | {"deviance": -2 * maximum.value},
            details={"levels": list(data.outcome_levels)},
            warnings=empty_categories(data),
        )

    def response(self, fit: Fit) -> Response:
        return _OrderedProbabilities(tuple(fit.details["levels"]), self.distribution)

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        left = rf"{self.distribution.tex} \Pr({tex.variable(fit.outcome)} \le j)"
        return [ModelEquation(left, before=(r"\tau_j",), is_negated=True)]


class OrderedLogit(Ordered):
    name = "ordered_logit"
    title = "models.ordered_logit"
    ratios = "models.odds_ratios"
    distribution = LOGIT


class OrderedProbit(Ordered):
    name = "ordered_probit"
    title = "models.ordered_probit"
    distribution = PROBIT

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        return phrase("models.measure_exponentiated_coefficient" if is_exponentiated else "models.measure_estimate")
