"""Average slopes in the shape of a fit, so that they can be a column of a regression table or a coefficient plot."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from regpress.analyses.base import only_fit
from regpress.analyses.columns import INFERENCE
from regpress.analyses.marginal.rows import input_tree, variables_reading
from regpress.analyses.marginal.slopes import estimands_of
from regpress.analyses.marginal.targets import Estimand
from regpress.data.frame import Frame
from regpress.models.estimators.base import Estimator
from regpress.models.formula.design import Design, Term, TermPiece
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.response import RELATIVE_QUANTITIES
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels, involving
from regpress.notices.faults import Fault
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class AverageSlopes(Estimator):
    """The estimator of a fit that is made of average slopes.

    Its estimates are differences, not logarithms of ratios.
    """

    name = "average_slopes"
    ratios = ""
    has_f_statistic = False
    usual_statistics = ("nobs",)
    # The fit whose slopes these are.
    source: Any
    # What they are slopes of, where a reader would not expect it: "link", "risk" or "odds".
    scale: str = ""
    # Whether each of them compares two levels of a variable, so that none is a derivative.
    are_contrasts: bool = False

    @property
    def written(self) -> str:
        return "`kind: slopes`"

    def _slopes_from(self, estimator: Text) -> Text:
        key = f"analyses.average_slopes_{self.scale}" if self.scale else "analyses.average_slopes"
        return phrase(key, estimator=estimator)

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return self._slopes_from(self.source.estimator.describe(self.source, labels))

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        facts: dict[str, Text] = self.source.estimator.facts(self.source, labels)
        return facts | {"estimator": self._slopes_from(facts["estimator"])}

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        is_of_risks = self.source.has_binary_outcome and not self.scale and not self.source.design.offsets
        if is_of_risks and self.are_contrasts:
            return phrase("models.measure_risk_difference")
        return phrase("models.measure_average_marginal_effect")

    def heading(self, fit: Fit) -> Text:
        return self.source.estimator.heading(self.source)

    def statistic(self, name: str) -> Statistic:
        return self.source.estimator.statistic(name)


def slopes_apart(fits: Sequence[Fit]) -> set[tuple[Fit, Term]]:
    """Return the average slopes that need a row of their own, since a coefficient of that name is only part of a slope.

    That is so where another of the fits also has the variable in a power or an interaction.
    """
    slope_fits = [fit for fit in fits if isinstance(fit.estimator, AverageSlopes)]
    of_slopes = {term.identity for fit in slope_fits for term in fit.terms}
    partial = {
        term.identity
        for fit in fits
        if fit not in slope_fits
        for term in fit.terms
        if term.identity in of_slopes and term.pieces and not _stands_alone(term.pieces[0].variable, fit)
    }
    return {(fit, term) for fit in slope_fits for term in fit.terms if term.identity in partial}


def term_label(term: Term, labels: Labels, *, is_apart: bool) -> Text:
    """Return a term's label, which says that it is an average slope if it is one of `slopes_apart`."""
    return phrase("analyses.average_slope", label=labels.term(term)) if is_apart else labels.term(term)


def _stands_alone(variable: str, fit: Fit) -> bool:
    return all([piece.variable for piece in term.pieces] == [variable] for term in involving(variable, fit.terms))


def as_fits(name: str, frame: Frame, fits: Callable[[str], list[Fit]]) -> list[Fit]:
    """Return the slopes of the analysis `name`, whose rows are `frame`, as one fit for each that it analysed.

    They keep that fit's sample and statistics.
    """
    if not frame.provenance.slopes_of:
        raise Fault(
            "analysis_as_model",
            "{name} is an analysis, and only one of `kind: slopes` can stand for a model; show it in a table of "
            "`kind: data`",
            name=name,
            at=name,
        )
    models: dict[str, str] = frame.provenance.models
    results = []
    for heading, model in models.items():
        source = only_fit(fits(model), model)
        rows = frame.take(frame["model"].values == frame["model"].levels.index(heading))
        fit = _as_fit(name, rows, source, _unusual_scale(source, frame.provenance.scale))
        if len(models) > 1:
            level = source.level if heading == source.name and source.level else heading
            fit = replace(fit, name=f"{name}.{level}", level=level)
        results.append(fit)
    return results


def _unusual_scale(source: Fit, scale: str) -> str:
    """Return the name of the slopes' scale, or "" if it is the outcome's mean or its probability."""
    if scale == "link" and not source.estimator.is_linear:
        return scale
    return source.estimator.quantity if source.estimator.quantity in RELATIVE_QUANTITIES else ""


def _as_fit(name: str, rows: Frame, source: Fit, scale: str) -> Fit:
    estimands = {
        (term, estimand.contrast): estimand
        for term in rows["term"].used_levels()
        for estimand in estimands_of(term, source)
    }
    contrasts, outcomes = (
        [text or "" for text in rows[column].texts()] if column in rows.columns else [""] * rows.rows
        for column in ("contrast", "outcome")
    )
    terms = [
        _term(estimands[term or "", contrast], source.design) for term, contrast in zip(rows["term"].texts(), contrasts)
    ]
    if len(set(zip(terms, outcomes))) < len(terms):
        raise Fault(
            "slopes_not_averaged",
            "{name} has several slopes for each variable, and a model's column takes one; remove `over`, `at` and "
            "`new_data`, or show it in a table of `kind: data`",
            name=name,
            at=name,
        )
    numbers = zip(*(rows[column].tolist() for column in INFERENCE))
    coefficients = [
        Coefficient(term.name, df=source.errors.df, equation=outcome, **dict(zip(INFERENCE, row)))
        for term, outcome, row in zip(terms, outcomes, numbers)
    ]
    equations = list(dict.fromkeys(outcomes))
    are_contrasts = not any(estimand.along for estimand in estimands.values())
    errors = source.errors
    if errors.draws:
        # The slopes' tests use the covariance, not the resampling.
        errors = replace(errors, kind="cluster" if errors.clusters else "HC1", draws=None, wording=None)
    return replace(
        source,
        name=name,
        level="",
        coefficients=tuple(sorted(coefficients, key=lambda row: equations.index(row.equation))),
        design=Design(tuple(dict.fromkeys(terms)), source.design.levels),
        errors=errors,
        vcov=None,
        estimator=AverageSlopes.model_construct(source=source, scale=scale, are_contrasts=are_contrasts),
        first_stages=(),
    )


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
