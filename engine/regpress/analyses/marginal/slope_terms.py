"""Average slopes as a fit, whose terms share their rows with the coefficients of a linear model."""

from collections.abc import Mapping
from dataclasses import replace

from regpress.analyses.derived import coefficients_in, derived_fit, errors_without_resampling
from regpress.analyses.marginal.rows import input_tree, variables_reading
from regpress.analyses.marginal.targets import Estimand
from regpress.analyses.slope_fits import AverageSlopes
from regpress.data.frame import Frame
from regpress.models.formula.design import Design, Term, TermPiece
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import Parameter
from regpress.models.results.response import RELATIVE_QUANTITIES


def _unusual_scale(source: Fit, scale: str) -> str:
    """Return the name of the slopes' scale, or "" if it is the outcome's mean or its probability."""
    if scale == "link" and not source.estimator.is_linear:
        return scale
    return source.estimator.quantity if source.estimator.quantity in RELATIVE_QUANTITIES else ""


def slopes_fit(rows: Frame, source: Fit, estimands: Mapping[tuple[str, str], Estimand]) -> Fit:
    """Return the slopes of one fit as a fit that keeps its statistics. `estimands` are by term and contrast."""
    contrasts, outcomes = (
        [text or "" for text in rows[column].texts()] if column in rows.columns else [""] * rows.rows
        for column in ("contrast", "outcome")
    )
    terms = [
        _term(estimands[term or "", contrast], source.design) for term, contrast in zip(rows["term"].texts(), contrasts)
    ]
    parameters = list(map(Parameter, terms, outcomes))
    estimator = AverageSlopes.model_construct(
        source=source,
        scale=_unusual_scale(source, rows.provenance.scale),
        are_contrasts=not any(estimand.along for estimand in estimands.values()),
    )
    coefficients = coefficients_in(
        rows, parameters, rows.provenance.df.get(source.name) or [source.errors.df] * rows.rows
    )
    fit = derived_fit(estimator, parameters, coefficients, errors_without_resampling(source))
    return replace(fit, level="", statistics=source.statistics)


def _term(estimand: Estimand, design: Design) -> Term:
    """Return the term whose coefficient would be this slope in a linear model, so that the two share a row."""
    if estimand.along:
        return _plain_term(TermPiece(input_tree(design, estimand.along).text))
    ((name, level),) = estimand.level.items()
    levels = tuple(design.inputs[name].span.texts()) if name in design.inputs else design.levels[name]
    for variable in variables_reading(design, name):
        if design.levels.get(variable) == levels:
            return _plain_term(TermPiece(variable, level.texts()[0]))
    is_indicator = level.kind == "number" and levels == ("0", "1")
    return _plain_term(TermPiece(input_tree(design, name).text, None if is_indicator else level.texts()[0]))


def _plain_term(piece: TermPiece) -> Term:
    return Term(piece.variable + (piece.level or ""), (piece,))
