"""Predictions at the sample's own rows, for a model with absorbed fixed effects."""

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.estimators.absorbed import effects_sum, row_effects
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import linear_estimate
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData

_PURPOSE = "predicting with fixed effects"


def deviations(data: ModelData, fit: Fit) -> Floats:
    """Return each row's fixed effects less their average, which is what a `Predictor` takes as part of the offset."""
    *means, level = fit.centre
    average = level - np.dot(means, np.nan_to_num(fit.estimates))
    return row_effects(data, linear_estimate(data, _PURPOSE)) - average


def average_variance(data: ModelData, fit: Fit, jacobian: Floats, by_offset: Floats) -> float:
    """Return the variance of an average over the sample's rows, with each effect as uncertain as its dummy would be.

    `jacobian` and `by_offset` are the average's derivatives, as a `Predictor` gives them.
    """
    extended, means = effects_sum(data, linear_estimate(data, _PURPOSE), by_offset)
    by_coefficient = jacobian[:-1] + jacobian[-1] * np.array(fit.centre[:-1]) - means
    gradient = np.append(by_coefficient[extended.kept], 1.0)
    spread = gradient @ estimator_of(data).covariance(data, extended).root
    return float(spread @ spread)
