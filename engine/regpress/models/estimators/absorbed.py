"""What absorbed fixed effects add to predictions, and to their errors.

A weighted sum of the rows' effects is a parameter like any other: its score is one more column, orthogonal to the
regressors, times the residuals. With that column appended, every covariance gives the errors that dummies would.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate, weighted_mean
from regpress.models.links import LOG
from regpress.models.numerics.least_squares import combination
from regpress.models.sample.preparation import ModelData


class EffectsSum(NamedTuple):
    """A weighted sum of the rows' effects, plus `means` times the coefficients, is `estimate`'s last parameter."""

    estimate: LinearEstimate
    # One for each of the model's terms.
    means: Floats


def row_effects(data: ModelData, estimate: LinearEstimate) -> Floats:
    """Return the sum of each row's fixed effects."""
    columns = data.columns([data.terms[index] for index in estimate.kept])
    return estimate.predictor - combination(columns, estimate.coefficients) - data.offset


def _with_column(estimate: LinearEstimate, column: Floats, length: float) -> LinearEstimate:
    """Return the estimate with one more column of `x`. `column` times `length` must have length 1."""
    root = np.pad(estimate.root, (0, 1))
    root[-1, -1] = length
    return replace(estimate, x=[*estimate.x, column], root=root, spanned=1)


def effects_sum(data: ModelData, estimate: LinearEstimate, shares: Floats) -> EffectsSum:
    """Return the sum of each row's effects times its share, as one more parameter of the estimate."""
    assert estimate.absorber is not None
    weights = data.case_weights if estimate.weights is None else estimate.weights
    (unexplained,) = estimate.absorber.demean([shares / weights])
    projected = shares / weights - unexplained
    means = np.array([(projected * weights) @ column for column in data.columns(data.terms)])
    influence = projected * np.sqrt(weights)
    length = float(np.linalg.norm(influence))
    return EffectsSum(_with_column(estimate, influence / length**2 if length else influence, length), means)


def centred(data: ModelData, estimate: LinearEstimate) -> tuple[LinearEstimate, tuple[float, ...]]:
    """Return the estimate with the effects' average as one more parameter, and the fit's `centre`."""
    weights = data.case_weights
    if data.estimator.is_linear:
        means = [weighted_mean(column, data.weights) for column in data.columns(data.terms)]
        column = weights if data.weights is None else np.sqrt(weights)
        level = weighted_mean(data.y_less_offset, data.weights)
        return _with_column(estimate, column, float(weights.sum()) ** -0.5), (*means, level)
    effects = row_effects(data, estimate)
    if data.estimator.link is LOG:
        # Multiplicative effects are averaged as multipliers, so that the prediction is the groups' mean.
        multipliers = weights * np.exp(effects - effects.max())
        shares = multipliers / multipliers.sum()
        average = effects.max() + np.log(multipliers.sum() / weights.sum())
    else:
        shares = weights / weights.sum()
        average = shares @ effects
    extended, centre = effects_sum(data, estimate, shares)
    return extended, (*centre.tolist(), float(average + centre[estimate.kept] @ estimate.coefficients))
