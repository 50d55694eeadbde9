"""The outcome among the rows that got none of the treatments that a table shows."""

from collections.abc import Sequence

import numpy as np

from regpress.models.formula.design import INTERCEPT, Term
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.tables.descriptive.variables import mean, standard_deviation
from regpress.tables.regression.shown_fits import Column


def control_moments(column: Column, terms: Sequence[Term]) -> tuple[float, float] | None:
    """Return the outcome's mean and standard deviation, with the fit's rows and weights, where its terms are zero."""
    if column.fit.statistics.get("outcome_mean") is None:
        return None
    shown = {term.identity for term in terms if term.name != INTERCEPT}
    treatments = [
        parameter.term
        for parameter in column.shown.parameters
        if parameter.role == "coefficient" and parameter.term.identity in shown
    ]
    data = column.data()
    if not treatments or not all(
        term.pieces and all(piece.variable in data.values for piece in term.pieces) for term in treatments
    ):
        return None
    is_control = np.ones(len(data.y), dtype=bool)
    for term in treatments:
        is_control &= data.columns([term])[0] == 0
    if not is_control.any():
        raise Fault(
            "no_control_rows",
            "no row of {model} has {terms} all zero, so it has no control mean; list only the treatments under `terms`",
            model=column.fit.name,
            terms=listed(term.name for term in treatments),
        )
    outcome, weights = data.y[is_control], data.case_weights[is_control]
    return mean(outcome, weights), standard_deviation(outcome, weights)
