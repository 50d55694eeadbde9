"""Estimates with their confidence intervals: by term, or along the periods of an event study."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from regpress.analyses.base import ChoosesModels
from regpress.analyses.inputs import Inputs
from regpress.data.reading.notation import read_number
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats, number
from regpress.figures.base import Canvas, WithAxes, reference_line
from regpress.figures.lines import intervals
from regpress.figures.series import Series, mark_axis
from regpress.figures.theme import GREY, lettering
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Fit
from regpress.models.results.summary import confidence_levels
from regpress.models.results.terms import Labels, distinct_terms, picked
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, Word, key
from regpress.text.inline import Text

_MOST_TERMS = 150


def _period(term: Term) -> float | None:
    return read_number(term.pieces[0].level or "", ".") if term.indexed else None


def _is_event_study(terms: Sequence[Term]) -> bool:
    shapes = {(term.pieces[0].variable, term.pieces[1:]) for term in terms if _period(term) is not None}
    return len(shapes) == 1 and all(_period(term) is not None for term in terms)


class Coefficients(WithAxes, ChoosesModels):
    """Estimates with their intervals. The terms of one i() over periods are drawn as an event study."""

    terms: Many[Word] = key((), "The terms or variables to show; by default, an i() term's, or all but the intercept.")
    omit: Many[Word] = key((), "Terms or variables to leave out.")
    exponentiate: bool = key(False, "Show ratios, such as odds ratios.")

    def _terms(self, fits: Sequence[Fit]) -> list[Term]:
        known = distinct_terms(fits)
        periods, slopes = [term for term in known if term.indexed], [term for term in known if term.name != INTERCEPT]
        usual, hidden = periods if _is_event_study(periods) else slopes or known, picked(self.omit, known)
        terms = [term for term in picked(self.terms, known) or usual if term not in hidden]
        if not 0 < len(terms) <= _MOST_TERMS:
            raise Fault(
                "too_many_terms",
                "the figure has {terms_count:,} terms and takes 1 to {most_terms}; choose some with `terms`",
                terms_count=len(terms),
                most_terms=_MOST_TERMS,
            )
        return terms

    def usual_height(self, inputs: Inputs) -> float:
        fits = [fit for _, fit in self.chosen.fits(inputs)]
        terms = self._terms(fits)
        rows = 1.1 + len(terms) * max(0.28, 0.12 * len(fits)) + 0.4 * (len(fits) > 1)
        return super().usual_height(inputs) if _is_event_study(terms) else float(np.clip(rows, 2.2, 8))

    def _numbers(self, fit: Fit, terms: Sequence[Term]) -> Floats:
        """Each term's estimate and the ends of its interval."""
        found = {
            term.identity: (row.estimate, row.conf_low, row.conf_high) for term, row in zip(fit.terms, fit.coefficients)
        }
        values = np.array([found.get(term.identity, (None,) * 3) for term in terms], dtype=float).T
        return np.exp(np.minimum(values, 700)) if self.exponentiate else values

    def _mark_references(self, axes: Any, fits: Sequence[Fit], terms: Sequence[Term]) -> None:
        variable = terms[0].pieces[0].variable
        estimated = {term.pieces[0].level for fit in fits for term in fit.terms if term.indexed}
        left_out = {level for fit in fits for level in fit.design.levels.get(variable, ()) if level not in estimated}
        periods = np.array([*map(_period, terms)], dtype=float)
        reach = np.diff(np.unique(periods)).min(initial=np.inf) if len(periods) > 1 else 1
        # fixest's users give the never-treated a far-off period such as -1000, which is no point on the path.
        near = [
            p
            for level in sorted(left_out)
            if (p := read_number(level, ".")) is not None and np.abs(periods - p).min() <= 2 * reach
        ]
        axes.plot(
            near,
            [1.0 * self.exponentiate] * len(near),
            "o",
            markersize=4.5,
            color=GREY,
            markerfacecolor="white",
            zorder=4,
        )
        if len(ticks := sorted({*periods.tolist(), *near})) <= 14:
            axes.set_xticks(ticks, [number_text(tick).replace("-", "−") for tick in ticks])

    def _by_term(self, axes: Any, terms: Sequence[Term], labels: Labels, canvas: Canvas) -> None:
        names = [lettering(labels.term(term), canvas.width * 6) for term in terms]
        axes.set_yticks(range(len(terms)), names, size=min(9.5, canvas.height * 55 / len(terms)))
        axes.set_ylim(len(terms) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    def draw(self, canvas: Canvas) -> Text:
        inputs = canvas.inputs
        headed = [(heading, fit) for heading, name in self.chosen for fit in inputs.fits(name)]
        fits, (axes,) = [fit for _, fit in headed], canvas.panels(1)
        terms, labels = self._terms(fits), self.labelling(inputs, *(fit.labels for fit in fits))
        is_path = _is_event_study(terms)
        places = np.array([*map(_period, terms)] if is_path else range(len(terms)), dtype=float)
        room = 0.6 * (np.diff(np.unique(places)).min() if len(places) > 1 else 1)
        for index, (heading, fit) in enumerate(headed):
            level = labels.part_of_model(fit.level, str(inputs.model(fit.name).split or ""))
            label = heading + (": " + level if level else "") if heading else level or labels.column(fit.name)
            label = labels.column(fit.name) if label in canvas.keys else label
            estimates, low, high = self._numbers(fit, terms)
            series = Series(axes, np.isfinite(estimates), label, index, len(fits))
            canvas.keys[label] = intervals(series, places, estimates, (low, high), not is_path, room)
        reference_line(axes, "y" if is_path else "x", 1.0 * self.exponentiate)
        axes.grid(True, axis="y" if is_path else "x")
        levels = confidence_levels(fits)
        scale = Text(f"{'Ratio' if self.exponentiate else 'Estimate'} and {levels} confidence interval")
        if not is_path:
            self._by_term(axes, terms, labels, canvas)
            self.finish(canvas, [axes], scale, Text())
            return Text(f"Coefficients with {levels} confidence intervals")
        mark_axis(axes, "x", number(places), canvas.width)
        self._mark_references(axes, fits, terms)
        across = labels.expression(terms[0].pieces[0].variable)
        self.finish(canvas, [axes], across, scale)
        return "Estimates by " + across + f", with {levels} confidence intervals; the hollow point is the reference"
