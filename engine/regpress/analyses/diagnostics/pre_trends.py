"""The joint test that an event study's effects before treatment are zero."""

import math
from dataclasses import replace

import numpy as np

from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.models.contrasts import Contrasts
from regpress.models.estimators.staggered import Staggered
from regpress.models.fitting import fit_model
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore


def _event_study(context: DiagnosticContext) -> tuple[Fit, ModelData]:
    """Return the fit by event time and its data, though the model may report other averages."""
    estimator = context.data.estimator
    if not isinstance(estimator, Staggered) or estimator.aggregate == "event":
        return context.fit, context.data
    data = replace(context.data, estimator=estimator.model_copy(update={"aggregate": "event"}))
    return fit_model(context.fit.name, data, ignore), data


def _number(level: str | None) -> float:
    try:
        return float(level or "")
    except ValueError:
        return math.nan


def _before_treatment(fit: Fit) -> list[int]:
    """Return the positions of the negative event times or, in calendar time, of the periods before the reference."""
    indexed = {place: term.pieces[0] for place, term in enumerate(fit.terms) if term.indexed}
    if isinstance(fit.estimator, Staggered):
        indexed = {place: piece for place, piece in indexed.items() if fit.terms[place] in fit.design.derived_terms}
    variables = {piece.variable for piece in indexed.values()}
    if len(variables) != 1:
        raise Fault(
            "test_needs_event_study",
            "pre_trends tests an event study, and {fit} is not one; use sunab(), `kind: did`, or one i(period, ...)",
            fit=fit.name,
        )
    shown = {piece.level for piece in indexed.values()}
    levels = fit.design.levels.get(variables.pop(), ())
    if isinstance(fit.estimator, Staggered) or any(_number(level) < 0 for level in levels):
        return [place for place, piece in indexed.items() if _number(piece.level) < 0]
    reference = max((place for place, level in enumerate(levels) if level not in shown), default=0)
    return [place for place, piece in indexed.items() if piece.level in levels[:reference]]


def pre_trends(context: DiagnosticContext) -> list[Result]:
    """Test that the effects before treatment are zero, under the model's covariance.

    It is an F test, or a chi-squared test if the model's tests use the normal distribution.
    """
    fit, data = _event_study(context)
    before = [place for place in _before_treatment(fit) if fit.coefficients[place].estimate is not None]
    if not before:
        raise context.undefined("it has no period before the reference")
    contrasts = Contrasts(fit, lambda: data, context.warn)
    result = contrasts.wald(fit.estimates[before], np.eye(len(fit.terms))[before])
    if result is None or len(before) > (fit.errors.rank or math.inf):
        raise context.undefined("it has too few clusters, or a singular covariance")
    if fit.errors.df is None:
        return [Result.chi_squared(result.statistic * len(before), len(before))]
    return [Result(*result, symbol="F")]
