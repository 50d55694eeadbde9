"""Estimates with their confidence intervals: by term, or along the periods of an event study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.derived import model_behind
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.notations import Notation
from regpress.expressions.periods import written_periods
from regpress.expressions.vector import Vector, factor, number
from regpress.figures.base import WithAxes
from regpress.figures.descriptions import level_words
from regpress.figures.geoms.points import Marks, Whiskers
from regpress.figures.kinds.coefficient_rows import coefficient_rows
from regpress.figures.kinds.model_estimates import (
    ChoosesEstimates,
    TermEstimate,
    are_event_study,
    check_ratios,
    period_of,
    period_variable,
    term_labels,
)
from regpress.figures.layer import Layer
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY
from regpress.figures.plot import Facets, Plot
from regpress.figures.rows import Rows, label_column
from regpress.figures.variables import Axis, Variable
from regpress.models.estimators.staggered import Staggered
from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit, distinct_terms
from regpress.models.results.scale import PURPOSE_OF_EXPONENTIATE
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# Outside results with these names count from the treatment, and leave out the period before it.
_RELATIVE_PERIODS = ("period", "event")
# Ratios stay within what a log axis can show.
_LARGEST_EXPONENT = 230


def _as_column(periods: Sequence[float | None], notation: Notation | None) -> Vector:
    counts = number(periods)
    return written_periods(counts.values, notation) if notation else counts


def _is_reference(estimate: TermEstimate) -> bool:
    return estimate.period is not None and estimate.row.estimate == 0 and not estimate.row.std_error


def _reference_periods(fit: Fit, shown: Sequence[TermEstimate]) -> set[float]:
    """Return the periods against which this fit measures the others."""
    fit = model_behind(fit) or fit
    if isinstance(fit.estimator, Staggered):
        return set(map(float, fit.details["reference"]))
    variable = period_variable(shown[0].term)
    notation = shown[0].notation
    terms = [term for term in fit.terms if period_variable(term) == variable]
    estimated = {period_of(term, notation) for term in terms}
    left_out = {period_of(Term(f"{variable}::{level}"), notation) for level in fit.design.levels.get(variable, ())}
    if variable in _RELATIVE_PERIODS and not left_out:
        left_out = {-1.0}
    periods = np.unique([estimate.period or 0.0 for estimate in shown])
    reach = np.diff(periods).min() if len(periods) > 1 else 1
    # fixest's users give the never-treated a far-off period such as -1000, which is no point on the path.
    near = {p for p in left_out - estimated if p is not None and np.abs(periods - p).min() <= 2 * reach}
    return near | {estimate.period or 0.0 for estimate in shown if _is_reference(estimate)}


class Coefficients(WithAxes, ChoosesEstimates):
    """Estimates with their intervals. Terms over periods, of one model or of several, are drawn as an event study."""

    exponentiate: bool = key(False, "Show ratios, such as odds ratios.")

    def check(self) -> None:
        super().check()
        if (self.model is None) == (self.models is None):
            raise Fault("model_and_models", "give either `model` or `models`")

    def _fits(self, inputs: Inputs) -> dict[Fit, Text]:
        return self.series(inputs, {**inputs.labels, **self.labels})

    def _numbers(self, estimates: Sequence[TermEstimate]) -> dict[str, Vector]:
        rows = [estimate.row for estimate in estimates]
        values = np.array([(row.estimate, row.conf_low, row.conf_high) for row in rows], dtype=float)
        if self.exponentiate:
            is_ratio = np.array([row.role == "coefficient" for row in rows])
            values[is_ratio] = np.exp(np.clip(values[is_ratio], -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        return dict(zip(("estimate", "conf_low", "conf_high"), map(number, values.T)))

    def _rows_of(self, estimates: Sequence[TermEstimate], fits: Mapping[Fit, Text], inputs: Inputs) -> Rows:
        """Return the rows that layers can read, one for each estimate."""
        from_files = {name: label for fit in fits for name, label in fit.labels.items()}
        labels = Labels({**inputs.labels, **self.labels}, from_files)
        headings = list(dict.fromkeys(fits.values()))
        equations = [
            labels.level(estimate.fit.outcome, estimate.row.equation)
            if estimate.row.equation
            else labels.expression(estimate.fit.outcome)
            for estimate in estimates
        ]
        models = label_column([fits[estimate.fit] for estimate in estimates])
        is_event_study = are_event_study(estimates)
        columns = {
            "model": models.relevelled([heading.source for heading in headings]),
            "equation": label_column(equations),
            "term": label_column(term_labels(estimates, labels)),
            "fit_name": factor(estimate.fit.name for estimate in estimates),
            "term_name": factor(estimate.term.name for estimate in estimates),
            "period": _as_column(
                [estimate.period for estimate in estimates], estimates[0].notation if is_event_study else None
            ),
            **self._numbers(estimates),
        }
        mapping = {"x": "period", "y": "estimate"} if is_event_study else {"x": "estimate", "y": "term"}
        has_equations = any(estimate.row.equation for estimate in estimates)
        if len(headings) > 1:
            mapping["color"] = "model"
        if has_equations:
            mapping["facet" if len(headings) > 1 else "color"] = "equation"
        rows = self.rows_of(Frame(columns, from_files), inputs, **mapping)
        outcome = labels.expression(estimates[0].fit.outcome)
        return replace(rows, label_columns={"model": Text(), "equation": outcome, "term": Text()})

    def rows(self, inputs: Inputs) -> Rows:
        fits = self._fits(inputs)
        self.check_effect("exponentiate", any(fit.estimator.ratios for fit in fits), PURPOSE_OF_EXPONENTIATE)
        check_ratios(fits if self.exponentiate else ())
        shown = self.estimates(list(fits))
        estimates = [
            estimate for estimate in shown if estimate.row.estimate is not None and not _is_reference(estimate)
        ]
        if not estimates:
            raise Fault("nothing_to_draw", "none of these terms has an estimate; choose others with `terms`")
        drawn = {fits[estimate.fit] for estimate in estimates}
        for fit in {heading: fit for fit, heading in fits.items() if heading not in drawn}.values():
            inputs.warn(
                Notice("model_not_drawn", "{name} has none of the terms shown; remove it from `models`", name=fit.name)
            )
        return self._rows_of(estimates, fits, inputs)

    def preset(self, rows: Rows) -> Plot:
        fits = list(self._fits(rows.inputs))
        level = level_words(fit.confidence for fit in fits)
        shown = self.estimates(fits)
        is_event_study = rows.defaults["x"] == "period"
        plot = self._along_periods(rows, shown, level) if is_event_study else self._by_term(rows, shown, fits, level)
        if any(row.conf_low is not None or row.conf_high is not None for _, _, row in shown):
            return plot
        title = phrase("analyses.bare_ratios" if self.exponentiate else "analyses.bare_estimates")
        plot = replace(plot, description=title)
        if is_event_study:
            return replace(plot, y=replace(plot.y, title=title))
        return replace(plot, x=replace(plot.x, title=title))

    @property
    def _no_effect(self) -> float:
        return 1.0 if self.exponentiate else 0.0

    def _scale_title(self, level: Text) -> Text:
        return phrase(
            "figures.ratio_and_interval" if self.exponentiate else "figures.estimate_and_interval", level=level
        )

    def _value_axis(self, title: Text, shown: Sequence[TermEstimate]) -> Axis:
        """Return the axis of the estimates. For ratios it is logarithmic, so that 0.5 and 2 are as far from 1."""
        return Axis(title, is_log=self.exponentiate and all(row.role == "coefficient" for _, _, row in shown))

    def _by_term(self, rows: Rows, shown: Sequence[TermEstimate], fits: Sequence[Fit], level: Text) -> Plot:
        mapping = rows.mapped(x="estimate", y="term", xmin="conf_low", xmax="conf_high")
        whiskers = Layer(Whiskers(has_marks=True), mapping, is_horizontal=True, position="dodge")
        layers = [fixed_guide("x", self._no_effect), whiskers]
        known = {term.identity: term for term in distinct_terms(fits)}
        names = zip(mapping["y"].values.texts(), rows.columns["term_name"].texts())
        identities = {estimate.term.name: estimate.term.identity for estimate in shown}
        terms = {Text(label or ""): known[identities[name or ""]] for label, name in names}
        categories, references = coefficient_rows(terms, fits, rows.labels)
        if references:
            places = {
                "x": Variable.of([self._no_effect] * len(references)),
                "y": replace(mapping["y"], values=label_column(references)),
            }
            layers.append(Layer(Marks(is_hollow=True), places, role="support", color=GREY))
        panels = len(mapping["facet"].values.used_levels()) if "facet" in mapping else 1
        ratios = {fit.estimator.ratios_name(fit) for fit in fits}
        title = self._scale_title(level)
        description = phrase("figures.ratios" if self.exponentiate else "figures.coefficients", level=level)
        if self.exponentiate and len(ratios) == 1:
            title = phrase("figures.named_ratios", ratios=next(iter(ratios)), level=level).capitalised()
            description = title
        return Plot(
            tuple(layers),
            description,
            x=self._value_axis(title, shown),
            y=Axis(categories=tuple(categories)),
            facets=Facets(min(panels, 3)),
            is_list_of_rows=True,
        )

    def _along_periods(self, rows: Rows, shown: Sequence[TermEstimate], level: Text) -> Plot:
        mapping = rows.mapped(x="period", y="estimate", ymin="conf_low", ymax="conf_high")
        layers = [fixed_guide("y", self._no_effect), Layer(Whiskers(has_marks=True), mapping, position="dodge")]
        references: set[float] = set()
        for fit in dict.fromkeys(estimate.fit for estimate in shown):
            references |= _reference_periods(fit, [estimate for estimate in shown if estimate.fit is fit])
        if references:
            periods = _as_column(sorted(references), shown[0].notation)
            places = {"x": Variable(periods), "y": Variable.of([self._no_effect] * len(references))}
            layers.append(Layer(Marks(is_hollow=True), places, label=phrase("figures.reference_period"), color=GREY))
        variables = list(dict.fromkeys(period_variable(estimate.term) for estimate in shown))
        x_title = rows.labels.expression(variables[0])
        # sunab names its terms after the calendar's column, though they count from the treatment.
        models = {model_behind(estimate.fit) or estimate.fit for estimate in shown}
        is_relative = any(isinstance(fit.estimator, Staggered) and fit.details["reference"] for fit in models)
        if is_relative or (variables[0] in _RELATIVE_PERIODS and not rows.labels.get(variables[0])):
            x_title = phrase("figures.relative_period")
        entry = "figures.event_study_with_reference" if references else "figures.event_study"
        return Plot(
            tuple(layers),
            phrase(entry, x=self.axis_words("x", x_title), level=level),
            x=Axis(x_title, marks_each_value=True),
            y=self._value_axis(self._scale_title(level), shown),
        )
