"""Standardised coefficients."""

import numpy as np

from regpress.analyses.inputs import Inputs, sample_of
from regpress.expressions.vector import Floats, Vector, number
from regpress.models.estimate import weighted_mean
from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault


def standardized(estimate: float | None, term: Term, data: ModelData) -> float:
    """Return a coefficient times its column's standard deviation over the outcome's, with the model's weights.

    It is NaN for the intercept, and for a term that is not a column of the model.
    """

    def spread(values: Floats) -> float:
        return (
            float(np.sqrt(weighted_mean((values - weighted_mean(values, data.weights)) ** 2, data.weights))) or np.nan
        )

    if estimate is None or not term.pieces or not all(piece.variable in data.values for piece in term.pieces):
        return np.nan
    return estimate * spread(data.columns([term])[0]) / spread(data.y)


def standardized_column(fit: Fit, inputs: Inputs) -> Vector:
    """Return all of a fit's standardised coefficients, or raise a fault if it has none."""
    data = sample_of(fit, inputs)
    if data is None or not fit.estimator.is_least_squares:
        raise Fault(
            "standardized_needs_least_squares",
            "`standardized` is for a least-squares model that this spec fits, and {fit} is not one; remove the key",
            fit=fit.name,
        )
    return number([standardized(row.estimate, term, data) for row, term in zip(fit.coefficients, fit.terms)])
