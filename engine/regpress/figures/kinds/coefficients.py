"""Estimates with their confidence intervals: by term, or along the periods of an event study."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.analyses.base import ChoosesModels
from regpress.analyses.inputs import Inputs
from regpress.analyses.slope_fits import slopes_apart, term_label
from regpress.data.frame import Frame
from regpress.expressions.notations import Notation, notation_of, read_period
from regpress.expressions.periods import written_periods
from regpress.expressions.vector import Vector, factor, number
from regpress.figures.base import WithAxes
from regpress.figures.descriptions import level_words
from regpress.figures.geoms.points import Marks, Whiskers
from regpress.figures.layer import Layer
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY
from regpress.figures.plot import Facets, Plot
from regpress.figures.rows import Rows, worded
from regpress.figures.scales import MOST_CATEGORIES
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

# As i() names its terms, year::2004:treated, and as the estimators for staggered adoption do, period::-2.
_PERIOD_TERM = re.compile(r"(?P<variable>.+?)::(?P<period>[^:]+)(?P<rest>:.*)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
# Outside results with these names count from the treatment, and leave out the period before it.
_RELATIVE_PERIODS = ("period", "event")
_LARGEST_EXPONENT = 700


class _Estimate(NamedTuple):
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
    """How the levels of the term's variable are written, if they are periods such as 2020Q1 or a panel's 202003."""
    variable = _period_variable(term)
    if read_period(_level(term)) is None:
        return None
    if (described := fit.design.inputs.get(variable)) and described.span.notation:
        return described.span.notation
    return None if _NUMBER.fullmatch(_level(term)) else notation_of(fit.design.levels.get(variable, ()))


def _period(term: Term, notation: Notation | None) -> float | None:
    """The term's period as a number, or as a count of periods in this notation; None if it has no period."""
    level = _level(term)
    if notation and (period := read_period(level, notation.unit)):
        return period.tick
    return float(level) if _NUMBER.fullmatch(level) else None


def _as_column(periods: Sequence[float | None], notation: Notation | None) -> Vector:
    counts = number(periods)
    return written_periods(counts.values, notation) if notation else counts


def _period_variable(term: Term) -> str:
    return term.name.partition("::")[0]


def _is_event_study(estimates: Sequence[_Estimate]) -> bool:
    """Every term is a period, and each fit has one run of them."""
    matches = [(own.fit, _PERIOD_TERM.fullmatch(own.term.name)) for own in estimates]
    runs = {(fit, match["variable"], match["rest"]) for fit, match in matches if match}
    units = {own.notation and own.notation.unit for own in estimates}
    are_periods = all(own.period is not None for own in estimates) and len(units) == 1
    return are_periods and len(runs) == len({fit for fit, _ in matches})


def _is_reference(own: _Estimate) -> bool:
    return own.period is not None and own.row.estimate == 0 and not own.row.std_error


def _reference_periods(fit: Fit, shown: Sequence[_Estimate]) -> set[float]:
    """The periods against which this fit measures the others."""
    if isinstance(fit.estimator, Staggered):
        return set(map(float, fit.details["reference"]))
    variable = _period_variable(shown[0].term)
    notation = shown[0].notation
    terms = [term for term in fit.terms if _period_variable(term) == variable]
    estimated = {_period(term, notation) for term in terms}
    left_out = {_period(Term(f"{variable}::{level}"), notation) for level in fit.design.levels.get(variable, ())}
    if variable in _RELATIVE_PERIODS and not left_out:
        left_out = {-1.0}
    periods = np.unique([own.period or 0.0 for own in shown])
    reach = np.diff(periods).min() if len(periods) > 1 else 1
    # fixest's users give the never-treated a far-off period such as -1000, which is no point on the path.
    near = {p for p in left_out - estimated if p is not None and np.abs(periods - p).min() <= 2 * reach}
    return near | {own.period or 0.0 for own in shown if _is_reference(own)}


def _term_labels(estimates: Sequence[_Estimate], labels: Labels) -> list[Text]:
    """Terms with the same label share a row, unless one model has both."""
    apart = slopes_apart(list(dict.fromkeys(own.fit for own in estimates)))
    usual = [term_label(own.term, labels, is_apart=(own.fit, own.term) in apart) for own in estimates]
    counts = Counter((own.fit, own.row.equation, label) for own, label in zip(estimates, usual))
    repeated = {label for (_, _, label), count in counts.items() if count > 1}
    return [label + f" ({own.term.name})" if label in repeated else label for own, label in zip(estimates, usual)]


class Coefficients(WithAxes, ChoosesModels):
    """Estimates with their intervals. Terms over periods, of one model or of several, are drawn as an event study."""

    terms: Many[Word] = key(
        (), "The terms or variables to show; by default, the periods of an event study, or all slopes."
    )
    omit: Many[Word] = key((), "Terms or variables to leave out.")
    exponentiate: bool = key(False, "Show ratios, such as odds ratios.")

    def _fits(self, inputs: Inputs) -> dict[Fit, Text | None]:
        """Each with the heading that the spec gave its model."""
        return {fit.estimator.displayed(fit): heading for heading, name in self.chosen for fit in inputs.fits(name)}

    def _estimates(self, fits: Sequence[Fit]) -> list[_Estimate]:
        """Those to show, in the order of their terms."""
        everything = [_Estimate(fit, *pair) for fit in fits for pair in zip(fit.terms, fit.coefficients)]
        coefficients = [own for own in everything if own.row.role == "coefficient"]
        periods = [own for own in coefficients if own.period is not None]
        slopes = [own for own in coefficients if own.term.name != INTERCEPT]
        usual = periods if _is_event_study(periods) else slopes or coefficients
        known = distinct_terms(fits)
        wanted = picked(self.terms, known) or [own.term for own in usual]
        hidden = {term.identity for term in picked(self.omit, known)}
        identities = dict.fromkeys(term.identity for term in wanted if term.identity not in hidden)
        if not 0 < len(identities) <= MOST_CATEGORIES:
            raise Fault(
                "too_many_terms",
                "the figure has {count:,} terms and takes 1 to {most}; choose some with `terms`",
                count=len(identities),
                most=MOST_CATEGORIES,
            )
        candidates = everything if self.terms else usual
        return [own for identity in identities for own in candidates if own.term.identity == identity]

    def _headings(self, fits: Mapping[Fit, Text | None], inputs: Inputs, labels: Labels) -> dict[Fit, Text]:
        headings: dict[Fit, Text] = {}
        for fit, heading in fits.items():
            level = fit.estimator.heading(fit) or labels.part_of_model(
                fit.level, str(inputs.model(fit.name).split or "")
            )
            label = heading + ": " + level if heading and level else heading or level or labels.column(fit.name)
            headings[fit] = labels.column(fit.name) if label in headings.values() else label
        return headings

    def _numbers(self, estimates: Sequence[_Estimate]) -> dict[str, Vector]:
        rows = [own.row for own in estimates]
        values = np.array([(row.estimate, row.conf_low, row.conf_high) for row in rows], dtype=float)
        if self.exponentiate:
            is_ratio = np.array([row.role == "coefficient" for row in rows])
            values[is_ratio] = np.exp(np.minimum(values[is_ratio], _LARGEST_EXPONENT))
        return dict(zip(("estimate", "conf_low", "conf_high"), map(number, values.T)))

    def _rows_of(self, estimates: Sequence[_Estimate], fits: Mapping[Fit, Text | None], inputs: Inputs) -> Rows:
        """One row for each estimate, which layers can read."""
        from_files = {name: label for fit in fits for name, label in fit.labels.items()}
        labels = Labels({**inputs.labels, **self.labels}, from_files)
        headings = self._headings(fits, inputs, labels)
        equations = [
            labels.level(own.fit.outcome, own.row.equation) if own.row.equation else labels.expression(own.fit.outcome)
            for own in estimates
        ]
        models = worded([headings[own.fit] for own in estimates])
        is_event_study = _is_event_study(estimates)
        columns = {
            "model": models.relevelled([heading.source for heading in headings.values()]),
            "equation": worded(equations),
            "term": worded(_term_labels(estimates, labels)),
            "fit_name": factor(own.fit.name for own in estimates),
            "term_name": factor(own.term.name for own in estimates),
            "period": _as_column([own.period for own in estimates], estimates[0].notation if is_event_study else None),
            **self._numbers(estimates),
        }
        mapping = {"x": "period", "y": "estimate"} if is_event_study else {"x": "estimate", "y": "term"}
        has_equations = any(own.row.equation for own in estimates)
        if len(fits) > 1:
            mapping["color"] = "model"
        if has_equations:
            mapping["facet" if len(fits) > 1 else "color"] = "equation"
        rows = self.rows_of(Frame(columns, from_files), inputs, **mapping)
        outcome = labels.expression(estimates[0].fit.outcome)
        return replace(rows, worded={"model": Text(), "equation": outcome, "term": Text()})

    def rows(self, inputs: Inputs) -> Rows:
        fits = self._fits(inputs)
        self.check_effect("exponentiate", any(fit.estimator.ratios for fit in fits), PURPOSE_OF_EXPONENTIATE)
        for fit in fits if self.exponentiate else ():
            check_not_exponentiated(fit)
            if not fit.estimator.ratios:
                raise Fault(
                    "ratios_beside_slopes",
                    "{name} has average slopes, which cannot share an axis with ratios; give it a figure of its own, "
                    "with `exponentiate: false`",
                    name=fit.name,
                )
        shown = self._estimates(list(fits))
        estimates = [own for own in shown if own.row.estimate is not None and not _is_reference(own)]
        if not estimates:
            raise Fault("nothing_to_draw", "none of these terms has an estimate; choose others with `terms`")
        for fit in (fit for fit in fits if all(own.fit is not fit for own in estimates)):
            inputs.warn(
                Notice("model_not_drawn", "{name} has none of the terms shown; remove it from `models`", name=fit.name)
            )
        return self._rows_of(estimates, fits, inputs)

    def preset(self, rows: Rows) -> Plot:
        fits = list(self._fits(rows.inputs))
        level = level_words(fit.confidence for fit in fits)
        if rows.defaults["x"] == "period":
            return self._along_periods(rows, self._estimates(fits), level)
        return self._by_term(rows, level, {fit.estimator.ratios for fit in fits})

    @property
    def _no_effect(self) -> float:
        return 1.0 if self.exponentiate else 0.0

    def _scale_title(self, level: Text) -> Text:
        return phrase(
            "figures.ratio_and_interval" if self.exponentiate else "figures.estimate_and_interval", level=level
        )

    def _by_term(self, rows: Rows, level: Text, ratios: set[str]) -> Plot:
        mapping = rows.mapped(x="estimate", y="term", xmin="conf_low", xmax="conf_high")
        whiskers = Layer(Whiskers(has_marks=True), mapping, is_horizontal=True, position="dodge")
        terms, series, panels = (
            len(mapping[name].values.used_levels()) if name in mapping else 1 for name in ("y", "color", "facet")
        )
        columns = min(panels, 3)
        panel_height = terms * max(0.28, 0.12 * series) + (0.5 if panels > 1 else 0)
        height = 1.1 + math.ceil(panels / columns) * panel_height + (0.4 if series > 1 else 0)
        title = self._scale_title(level)
        description = phrase("figures.ratios" if self.exponentiate else "figures.coefficients", level=level)
        if self.exponentiate and len(ratios) == 1:
            title = phrase("figures.named_ratios", ratios=phrase(*ratios), level=level).capitalised()
            description = title
        return Plot(
            (fixed_guide("x", self._no_effect), whiskers),
            description,
            x=Axis(title),
            facets=Facets(columns),
            height=float(np.clip(height, 2.2, 8)),
        )

    def _along_periods(self, rows: Rows, shown: Sequence[_Estimate], level: Text) -> Plot:
        mapping = rows.mapped(x="period", y="estimate", ymin="conf_low", ymax="conf_high")
        layers = [fixed_guide("y", self._no_effect), Layer(Whiskers(has_marks=True), mapping, position="dodge")]
        references: set[float] = set()
        for fit in dict.fromkeys(own.fit for own in shown):
            references |= _reference_periods(fit, [own for own in shown if own.fit is fit])
        if references:
            periods = _as_column(sorted(references), shown[0].notation)
            places = {"x": Variable(periods), "y": Variable.of([self._no_effect] * len(references))}
            layers.append(Layer(Marks(is_hollow=True), places, label=phrase("figures.reference_period"), color=GREY))
        variables = list(dict.fromkeys(_period_variable(own.term) for own in shown))
        across = rows.labels.expression(variables[0])
        # sunab names its terms after the calendar's column, though they count from the treatment.
        is_relative = any(isinstance(own.fit.estimator, Staggered) and own.fit.details["reference"] for own in shown)
        if is_relative or (variables[0] in _RELATIVE_PERIODS and not rows.labels.get(variables[0])):
            across = phrase("figures.relative_period")
        entry = "figures.event_study_with_reference" if references else "figures.event_study"
        return Plot(
            tuple(layers),
            phrase(entry, x=self.axis_words("x", across), level=level),
            x=Axis(across, marks_each_value=True),
            y=Axis(self._scale_title(level)),
        )
