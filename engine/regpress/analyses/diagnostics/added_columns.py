"""A Wald test of columns that are added to a linear model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.expressions.vector import Floats, number
from regpress.models.estimators.least_squares import LeastSquares, ordinary
from regpress.models.fitting import covariance_of
from regpress.models.formula.design import Term, TermPiece


def added_columns_test(context: DiagnosticContext, columns: Sequence[Floats]) -> Result | None:
    """Test these columns in least squares, under the model's covariance. Returns None if all are collinear."""
    data = context.data
    values = {f"`{context.test} {place}`": number(column) for place, column in enumerate(columns)}
    # Models share their absorbed columns by term, so the name must tell this model's from another's.
    terms = [Term(f"{variable} of {data.formula}", (TermPiece(variable),)) for variable in values]
    augmented = replace(
        data,
        estimator=LeastSquares.model_construct(),
        terms=data.terms + terms,
        values=data.values | values,
        endogenous=[],
    )
    estimate = ordinary(augmented)
    added = np.flatnonzero(estimate.kept >= len(data.terms))
    if not len(added):
        return None
    covariance = covariance_of(augmented, estimate)
    statistic = context.wald(estimate.coefficients[added], covariance.root[added], covariance.rank)
    factor, df = 1.0, covariance.df
    if covariance.contrast_df:
        factor, df = covariance.contrast_df.joint(np.eye(len(estimate.kept))[added])
    return Result.f(factor * statistic, len(added), df)
