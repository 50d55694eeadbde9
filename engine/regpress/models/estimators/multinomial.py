"""Multinomial logit: the log odds of each level against the first have an equation of their own."""

import numpy as np

from regpress.expressions.vector import Floats, Vector
from regpress.models.estimate import Estimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.likelihood import (
    basis_of,
    categories,
    check_parameter_count,
    empty_categories,
    likelihood_statistics,
    maximum_likelihood,
)
from regpress.models.numerics.least_squares import row_blocks
from regpress.models.numerics.newton import Derivatives
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.response import Response
from regpress.models.results.terms import Labels
from regpress.models.rows.outcome import Outcome
from regpress.models.sample.preparation import ModelData
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined


def _log_probabilities(predictors: Floats, axis: int) -> Floats:
    """Return the log probability of every level, with the base first.

    Along `axis`, `predictors` has an entry for each level but the base.
    """
    base = np.zeros_like(predictors.take([0], axis))
    logs = np.concatenate([base, predictors], axis)
    logs -= logs.max(axis, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis, keepdims=True))


class _MultinomialLikelihood:
    """The multinomial log-likelihood.

    A point holds each equation's coefficients in turn. Arrays have the rows last, which keeps their loops long.
    """

    def __init__(self, data: ModelData, x: Floats) -> None:
        self.x = x.T
        self.weights = data.case_weights
        self.chosen = data.y == np.arange(len(data.outcome_levels))[:, None]

    def _by_parameter(self, by_equation: Floats, rows: slice) -> Floats:
        """Return the product of each equation's values with each column, in a row for each parameter."""
        products = by_equation[:, None, :] * self.x[:, rows]
        return products.reshape(-1, products.shape[-1])

    def _logs(self, point: Floats, rows: slice) -> Floats:
        return _log_probabilities(point.reshape(-1, len(self.x)) @ self.x[:, rows], axis=0)

    def derivatives(self, point: Floats) -> Derivatives:
        width, count = self.x.shape
        value = 0.0
        gradient = np.zeros(len(point))
        # The information is a block for each equation on the diagonal, less a product of all the parameters.
        diagonal = np.zeros((len(point), width))
        information = np.zeros((len(point), len(point)))
        for rows in row_blocks(count, width):
            weights = self.weights[rows]
            roots = np.sqrt(weights)
            logs = self._logs(point, rows)
            probabilities = np.exp(logs[1:])
            value += float((logs * self.chosen[:, rows]).sum(axis=0) @ weights)
            gradient += (((self.chosen[1:, rows] - probabilities) * weights) @ self.x[:, rows].T).ravel()
            products = self._by_parameter(probabilities * roots, rows)
            diagonal += products @ (self.x[:, rows] * roots).T
            information -= products @ products.T
        for start in range(0, len(point), width):
            block = slice(start, start + width)
            information[block, block] += diagonal[block]
        return Derivatives(value, gradient, information)

    def scores(self, point: Floats, rows: slice) -> Floats:
        residuals = self.chosen[1:, rows] - np.exp(self._logs(point, rows)[1:])
        return self._by_parameter(residuals * self.weights[rows], rows).T


class _MultinomialProbabilities(Response):
    quantity = "probability"
    bounds = (0, 1)

    def __init__(self, levels: tuple[str, ...]) -> None:
        self.outcomes = levels
        # By level and equation: whether the equation is that level's.
        self.is_level_of_equation = np.eye(len(levels))[:, 1:]

    def mean(self, predictors: Floats, auxiliary: Floats) -> Floats:
        return np.exp(_log_probabilities(predictors, axis=-1))

    def gradient(self, predictors: Floats, auxiliary: Floats) -> Floats:
        p = self.mean(predictors, auxiliary)
        return p[..., None] * (self.is_level_of_equation - p[..., None, 1:])

    def curvature(self, predictors: Floats, auxiliary: Floats, rates: Floats) -> Floats:
        p = self.mean(predictors, auxiliary)
        slopes = p * (rates @ self.is_level_of_equation.T - (p[..., 1:] * rates).sum(axis=-1, keepdims=True))
        return slopes[..., None] * (self.is_level_of_equation - p[..., None, 1:]) - p[..., None] * slopes[..., None, 1:]


class Multinomial(Estimator):
    name = "multinomial"
    ratios = "models.risk_ratios"
    takes_offsets = False

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        return categories(name, value)

    def fit(self, data: ModelData) -> Estimate:
        equations = data.outcome_levels[1:]
        check_parameter_count(len(equations) * len(data.terms))
        basis = basis_of(data)
        likelihood = _MultinomialLikelihood(data, basis.matrix)
        counts = np.bincount(data.y.astype(np.intp), data.case_weights)
        start = np.kron(np.log(counts[1:] / counts[0]), basis.projection(1.0, data.case_weights))

        def movement(step: Floats) -> Floats:
            return np.max([basis.movement(equation_step) for equation_step in step.reshape(len(equations), -1)], axis=0)

        maximum = maximum_likelihood(data, likelihood.derivatives, start, basis.names, movement)
        to_parameters = np.kron(np.eye(len(equations)), basis.to_terms)
        statistics = likelihood_statistics(data, maximum, lambda: float(counts @ np.log(counts / counts.sum())))
        return Estimate(
            parameters=tuple(
                parameter for equation in equations for parameter in coefficients_of(data.terms, equation)
            ),
            kept=(len(data.terms) * np.arange(len(equations))[:, None] + basis.kept).ravel(),
            coefficients=to_parameters @ maximum.point,
            root=to_parameters @ maximum.root,
            scores=lambda rows: likelihood.scores(maximum.point, rows) @ maximum.root,
            statistics=statistics | {"deviance": -2 * maximum.value},
            details={"levels": list(data.outcome_levels)},
            warnings=empty_categories(data),
        )

    def response(self, fit: Fit) -> Response:
        return _MultinomialProbabilities(tuple(fit.details["levels"]))

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        base = labels.level(fit.outcome, fit.details["levels"][0])
        return {"estimator": phrase("models.multinomial"), "base": phrase("models.base_level", base=base)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        base, *others = fit.details["levels"]

        def log_odds(level: str) -> str:
            return rf"\log \frac{{\Pr({level})}}{{\Pr({tex.level(fit.outcome, base)})}}"

        if estimates:
            return [ModelEquation(log_odds(tex.level(fit.outcome, level)), name=level) for level in others]
        return [ModelEquation(log_odds(f"{tex.variable(fit.outcome)} = j"), name=others[0], subscript="j")]
