"""Ordinary and weighted least squares, with or without absorbed fixed effects."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimate import (
    LinearEstimate,
    information_criteria,
    residual_df,
    scaled,
    sum_of_squares,
)
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.collinearity import absorbed_floors, tolerances
from regpress.models.formula.design import INTERCEPT
from regpress.models.links import IDENTITY
from regpress.models.numerics.absorption import Absorber
from regpress.models.numerics.least_squares import LeastSquaresSolution, combination, solve
from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.sample.preparation import ModelData


class LeastSquares(Estimator):
    name = "least_squares"
    title = "models.least_squares"
    offers = ("scores", "leverage", "least_squares")
    weights_are_counts = False
    takes_effects = True
    is_least_squares = True
    is_linear = True
    link = IDENTITY
    usual_statistics = ("r_squared", "adj_r_squared", "nobs")

    def fit(self, data: ModelData) -> LinearEstimate:
        return ordinary(data)

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        return [linear_equation(tex.variable(fit.outcome), estimates=estimates)]


class Transformed(NamedTuple):
    """A model's columns and outcome, absorbed and weighted."""

    x: list[Floats]
    y: Floats
    # With fixed effects: the lengths below which a column counts as collinear.
    floors: Floats | None
    absorber: Absorber | None


def transformed(data: ModelData) -> Transformed:
    x = data.columns(data.terms)
    y = data.y_less_offset
    absorber = None
    floors = None
    if data.effects:
        absorber = data.absorber
        floors = absorbed_floors(x, data.weights)
        named: dict[Hashable, Floats] = dict(zip(data.terms, x))
        named["outcome", data.outcome, data.offsets, None] = y
        *x, y = absorber.demean_named(named)
    *x, y = scaled([*x, y], data.weights)
    return Transformed(x, y, floors, absorber)


def ordinary(data: ModelData) -> LinearEstimate:
    columns = transformed(data)
    solution = solve(columns.x, columns.y, tolerances(data.terms), columns.floors)
    return linear_estimate(data, columns, solution, columns.x)


def linear_estimate(
    data: ModelData, columns: Transformed, solution: LeastSquaresSolution, x: list[Floats]
) -> LinearEstimate:
    """Return the estimate for a least-squares solution.

    The residuals come from `columns` and the scores from `x`, which differ if there are instruments.
    """
    kept = solution.kept.tolist()
    rows = len(columns.y)
    df = residual_df(data, len(kept))
    has_intercept = data.terms[0].name == INTERCEPT
    has_constant = has_intercept or bool(data.effects)
    slopes = len(kept) - has_intercept

    pearson = columns.y - combination([columns.x[index] for index in kept], solution.coefficients)
    residual_sum = float(pearson @ pearson)
    total_sum = sum_of_squares(data.y_less_offset, data.weights, centred=has_constant)
    # With fixed effects this is the sum of squares within them.
    outcome_sum = float(columns.y @ columns.y)
    rounding = max(1e-29 * outcome_sum, 1e-22 * total_sum if data.effects else 0.0)
    if residual_sum <= rounding:
        pearson = np.zeros(rows)
        residual_sum = 0.0

    unexplained = math.nan
    if total_sum > 1e-28 * outcome_sum:
        unexplained = residual_sum / total_sum if slopes else 1.0
    statistics: dict[str, float | None] = {
        "r_squared": 1 - unexplained,
        "adj_r_squared": 1 - unexplained * (rows - has_constant) / df,
        "sigma": math.sqrt(residual_sum / df),
    }
    if data.effects:
        statistics["within_r_squared"] = 1 - residual_sum / outcome_sum if outcome_sum else None

    classical_f = None
    if residual_sum and not data.endogenous:
        log_weights = 0.0 if data.weights is None else float(np.log(data.weights).sum())
        likelihood = (log_weights - rows * (math.log(2 * math.pi * residual_sum / rows) + 1)) / 2
        statistics |= information_criteria(likelihood, rows - df + 1, rows)
        if slopes:
            explained_sum = (outcome_sum if data.effects else total_sum) - residual_sum
            classical_f = explained_sum / slopes / (residual_sum / df)

    residuals = pearson if data.weights is None else pearson / np.sqrt(data.weights)
    return LinearEstimate(
        parameters=coefficients_of(data.terms),
        kept=solution.kept,
        coefficients=solution.coefficients,
        root=solution.root,
        dispersion=residual_sum / df,
        df=df,
        statistics=statistics,
        x=[x[index] for index in kept],
        pearson=pearson,
        residuals=residuals,
        predictor=data.y - residuals,
        weights=data.weights,
        absorber=columns.absorber,
        classical_f=classical_f,
    )
