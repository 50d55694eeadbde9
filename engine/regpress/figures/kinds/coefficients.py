"""Estimates with their confidence intervals: by term, or along the periods of an event study."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import ChoosesModels
from regpress.analyses.derived import model_behind
from regpress.analyses.inputs import Inputs
from regpress.analyses.slope_fits import slopes_apart, term_label
from regpress.data.frame import Frame
from regpress.expressions.notations import Notation, notation_of, read_period
from regpress.expressions.periods import written_periods
from regpress.expressions.vector import Vector, factor, number
from regpress.figures.base import WithAxes
from regpress.figures.descriptions import level_words
from regpress.figures.geoms.points import Marks, Whiskers
from regpress.figures.kinds.coefficient_rows import coefficient_rows
from regpress.figures.layer import Layer
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY
from regpress.figures.plot import Facets, Plot
from regpress.figures.rows import Rows, label_column
from regpress.figures.scales import MAX_CATEGORIES
from regpress.figures.variables import Axis, Variable
from regpress.models.estimators.staggered import Staggered
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Coefficient, Fit, distinct_terms
from regpress.models.results.scale import PURPOSE_OF_EXPONENTIATE, check_not_exponentiated
from regpress.models.results.terms import Labels, picked
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.spec.parts import Many, Word, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# Matches the terms of i(), such as year::2004:treated, and those of staggered adoption, such as period::-2.
_PERIOD_TERM = re.compile(r"(?P<variable>.+?)::(?P<period>[^:]+)(?P<rest>:.*)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
# Outside results with these names count from the treatment, and leave out the period before it.
_RELATIVE_PERIODS = ("period", "event")
# Ratios stay within what a log axis can show.
_LARGEST_EXPONENT = 230


class _TermEstimate(NamedTuple):
    fit: Fit
    term: Term
    row: Coefficient

    @property
    def notation(self) -> Notation | None:
        return _notation(self.fit, self.term)

    @property
    def period(self) -> float | None:
        return _period(self.term, self.notation)


def _level(term: Term) -> str:
    match = _PERIOD_TERM.fullmatch(term.name)
    return match["period"] if match else ""


def _notation(fit: Fit, term: Term) -> Notation | None:
    """Return the notation of the term's levels if they are periods, such as 2020Q1 or a panel's 202003."""
    variable = _period_variable(term)
    if read_period(_level(term)) is None:
        return None
    if (described := fit.design.inputs.get(variable)) and described.span.notation:
        return described.span.notation
    return None if _NUMBER.fullmatch(_level(term)) else notation_of(fit.design.levels.get(variable, ()))


def _period(term: Term, notation: Notation | None) -> float | None:
    """Return the term's period as a number or as a count of periods in this notation, or None if it has none."""
    level = _level(term)
    if notation and (period := read_period(level, notation.unit)):
        return period.tick
    return float(level) if _NUMBER.fullmatch(level) else None


def _as_column(periods: Sequence[float | None], notation: Notation | None) -> Vector:
    counts = number(periods)
    return written_periods(counts.values, notation) if notation else counts


def _period_variable(term: Term) -> str:
    return term.name.partition("::")[0]


def _is_event_study(estimates: Sequence[_TermEstimate]) -> bool:
    """Return whether every term is a period, and each fit has one series of them."""
    matches = [(estimate.fit, _PERIOD_TERM.fullmatch(estimate.term.name)) for estimate in estimates]
    runs = {(fit, match["variable"], match["rest"]) for fit, match in matches if match}
    units = {estimate.notation and estimate.notation.unit for estimate in estimates}
    are_periods = all(estimate.period is not None for estimate in estimates) and len(units) == 1
    return are_periods and len(runs) == len({fit for fit, _ in matches})


def _is_reference(estimate: _TermEstimate) -> bool:
    return estimate.period is not None and estimate.row.estimate == 0 and not estimate.row.std_error


def _reference_periods(fit: Fit, shown: Sequence[_TermEstimate]) -> set[float]:
    """Return the periods against which this fit measures the others."""
    fit = model_behind(fit) or fit
    if isinstance(fit.estimator, Staggered):
        return set(map(float, fit.details["reference"]))
    variable = _period_variable(shown[0].term)
    notation = shown[0].notation
    terms = [term for term in fit.terms if _period_variable(term) == variable]
    estimated = {_period(term, notation) for term in terms}
    left_out = {_period(Term(f"{variable}::{level}"), notation) for level in fit.design.levels.get(variable, ())}
    if variable in _RELATIVE_PERIODS and not left_out:
        left_out = {-1.0}
    periods = np.unique([estimate.period or 0.0 for estimate in shown])
    reach = np.diff(periods).min() if len(periods) > 1 else 1
    # fixest's users give the never-treated a far-off period such as -1000, which is no point on the path.
    near = {p for p in left_out - estimated if p is not None and np.abs(periods - p).min() <= 2 * reach}
    return near | {estimate.period or 0.0 for estimate in shown if _is_reference(estimate)}


def _term_labels(estimates: Sequence[_TermEstimate], labels: Labels) -> list[Text]:
    """Return each estimate's label. Terms with the same label share a row, unless one model has both."""
    fits = list(dict.fromkeys(estimate.fit for estimate in estimates))
    apart = slopes_apart(fits)
    # A typed `gendermale` takes the label of a model's term, which knows its variable and level.
    known = {term.identity: term for term in distinct_terms(fits)}
    usual = [term_label(known[term.identity], labels, is_apart=(fit, term) in apart) for fit, term, _ in estimates]
    counts = Counter((estimate.fit, estimate.row.equation, label) for estimate, label in zip(estimates, usual))
    repeated = {label for (_, _, label), count in counts.items() if count > 1}
    return [
        label + f" ({estimate.term.name})" if label in repeated else label for estimate, label in zip(estimates, usual)
    ]


class Coefficients(WithAxes, ChoosesModels):
    """Estimates with their intervals. Terms over periods, of one model or of several, are drawn as an event study."""

    terms: Many[Word] = key(
        (), "The terms or variables to show; by default, the periods of an event study, or all slopes."
    )
    omit: Many[Word] = key((), "Terms or variables to leave out.")
    exponentiate: bool = key(False, "Show ratios, such as odds ratios.")

    def _fits(self, inputs: Inputs) -> dict[Fit, Text | None]:
        """Return each fit to show, with the heading that the spec gave its model."""
        return {fit.estimator.displayed(fit): heading for heading, name in self.chosen for fit in inputs.fits(name)}

    def _estimates(self, fits: Sequence[Fit]) -> list[_TermEstimate]:
        """Return the estimates to show, in the order of their terms."""
        everything = [_TermEstimate(fit, *pair) for fit in fits for pair in zip(fit.terms, fit.coefficients)]
        coefficients = [estimate for estimate in everything if estimate.row.role == "coefficient"]
        periods = [estimate for estimate in coefficients if estimate.period is not None]
        slopes = [estimate for estimate in coefficients if estimate.term.name != INTERCEPT]
        usual = periods if _is_event_study(periods) else slopes or coefficients
        known = distinct_terms(fits)
        wanted = picked(self.terms, known) or [estimate.term for estimate in usual]
        hidden = {term.identity for term in picked(self.omit, known)}
        identities = dict.fromkeys(term.identity for term in wanted if term.identity not in hidden)
        if not 0 < len(identities) <= MAX_CATEGORIES:
            raise Fault(
                "too_many_terms",
                "the figure has {count:,} terms and takes 1 to {most}; choose some with `terms`",
                count=len(identities),
                most=MAX_CATEGORIES,
            )
        candidates = everything if self.terms else usual
        return [estimate for identity in identities for estimate in candidates if estimate.term.identity == identity]

    def _headings(self, fits: Mapping[Fit, Text | None], inputs: Inputs, labels: Labels) -> dict[Fit, Text]:
        headings: dict[Fit, Text] = {}
        for fit, heading in fits.items():
            level = fit.estimator.heading(fit) or labels.part_of_model(
                fit.level, str(inputs.model(fit.name).split or "")
            )
            label = heading + ": " + level if heading and level else heading or level or labels.column(fit.name)
            headings[fit] = labels.column(fit.name) if label in headings.values() else label
        return headings

    def _numbers(self, estimates: Sequence[_TermEstimate]) -> dict[str, Vector]:
        rows = [estimate.row for estimate in estimates]
        values = np.array([(row.estimate, row.conf_low, row.conf_high) for row in rows], dtype=float)
        if self.exponentiate:
            is_ratio = np.array([row.role == "coefficient" for row in rows])
            values[is_ratio] = np.exp(np.clip(values[is_ratio], -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        return dict(zip(("estimate", "conf_low", "conf_high"), map(number, values.T)))

    def _rows_of(self, estimates: Sequence[_TermEstimate], fits: Mapping[Fit, Text | None], inputs: Inputs) -> Rows:
        """Return the rows that layers can read, one for each estimate."""
        from_files = {name: label for fit in fits for name, label in fit.labels.items()}
        labels = Labels({**inputs.labels, **self.labels}, from_files)
        headings = self._headings(fits, inputs, labels)
        equations = [
            labels.level(estimate.fit.outcome, estimate.row.equation)
            if estimate.row.equation
            else labels.expression(estimate.fit.outcome)
            for estimate in estimates
        ]
        models = label_column([headings[estimate.fit] for estimate in estimates])
        is_event_study = _is_event_study(estimates)
        columns = {
            "model": models.relevelled([heading.source for heading in headings.values()]),
            "equation": label_column(equations),
            "term": label_column(_term_labels(estimates, labels)),
            "fit_name": factor(estimate.fit.name for estimate in estimates),
            "term_name": factor(estimate.term.name for estimate in estimates),
            "period": _as_column(
                [estimate.period for estimate in estimates], estimates[0].notation if is_event_study else None
            ),
            **self._numbers(estimates),
        }
        mapping = {"x": "period", "y": "estimate"} if is_event_study else {"x": "estimate", "y": "term"}
        has_equations = any(estimate.row.equation for estimate in estimates)
        if len(fits) > 1:
            mapping["color"] = "model"
        if has_equations:
            mapping["facet" if len(fits) > 1 else "color"] = "equation"
        rows = self.rows_of(Frame(columns, from_files), inputs, **mapping)
        outcome = labels.expression(estimates[0].fit.outcome)
        return replace(rows, label_columns={"model": Text(), "equation": outcome, "term": Text()})

    def rows(self, inputs: Inputs) -> Rows:
        fits = self._fits(inputs)
        self.check_effect("exponentiate", any(fit.estimator.ratios for fit in fits), PURPOSE_OF_EXPONENTIATE)
        for fit in fits if self.exponentiate else ():
            check_not_exponentiated(fit)
            if not fit.estimator.ratios:
                raise Fault(
                    "ratios_beside_slopes",
                    "{name} has average slopes or other functions of coefficients, which cannot share an axis with "
                    "ratios; give it a figure of its own, with `exponentiate: false`",
                    name=fit.name,
                )
        shown = self._estimates(list(fits))
        estimates = [
            estimate for estimate in shown if estimate.row.estimate is not None and not _is_reference(estimate)
        ]
        if not estimates:
            raise Fault("nothing_to_draw", "none of these terms has an estimate; choose others with `terms`")
        for fit in (fit for fit in fits if all(estimate.fit is not fit for estimate in estimates)):
            inputs.warn(
                Notice("model_not_drawn", "{name} has none of the terms shown; remove it from `models`", name=fit.name)
            )
        return self._rows_of(estimates, fits, inputs)

    def preset(self, rows: Rows) -> Plot:
        fits = list(self._fits(rows.inputs))
        level = level_words(fit.confidence for fit in fits)
        shown = self._estimates(fits)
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

    def _value_axis(self, title: Text, shown: Sequence[_TermEstimate]) -> Axis:
        """Return the axis of the estimates. For ratios it is logarithmic, so that 0.5 and 2 are as far from 1."""
        return Axis(title, is_log=self.exponentiate and all(row.role == "coefficient" for _, _, row in shown))

    def _by_term(self, rows: Rows, shown: Sequence[_TermEstimate], fits: Sequence[Fit], level: Text) -> Plot:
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

    def _along_periods(self, rows: Rows, shown: Sequence[_TermEstimate], level: Text) -> Plot:
        mapping = rows.mapped(x="period", y="estimate", ymin="conf_low", ymax="conf_high")
        layers = [fixed_guide("y", self._no_effect), Layer(Whiskers(has_marks=True), mapping, position="dodge")]
        references: set[float] = set()
        for fit in dict.fromkeys(estimate.fit for estimate in shown):
            references |= _reference_periods(fit, [estimate for estimate in shown if estimate.fit is fit])
        if references:
            periods = _as_column(sorted(references), shown[0].notation)
            places = {"x": Variable(periods), "y": Variable.of([self._no_effect] * len(references))}
            layers.append(Layer(Marks(is_hollow=True), places, label=phrase("figures.reference_period"), color=GREY))
        variables = list(dict.fromkeys(_period_variable(estimate.term) for estimate in shown))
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
