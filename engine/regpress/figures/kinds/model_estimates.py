"""Chooses the models' estimates that a coefficient plot or a forest plot shows, and the series of each."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from regpress.analyses.inputs import Inputs
from regpress.analyses.slope_fits import slopes_apart, term_label
from regpress.expressions.notations import Notation, notation_of, read_period
from regpress.figures.scales import MAX_CATEGORIES
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Coefficient, Fit, distinct_terms
from regpress.models.results.scale import check_not_exponentiated
from regpress.models.results.terms import Labels, picked
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, ModelName, Part, Word, key
from regpress.tables.regression.model_list import ListedModels, TableModels
from regpress.tables.regression.shown_fits import Column, Slot
from regpress.text.inline import Text

# Matches the terms of i(), such as year::2004:treated, and those of staggered adoption, such as period::-2.
_PERIOD_TERM = re.compile(r"(?P<variable>.+?)::(?P<period>[^:]+)(?P<rest>:.*)?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


class TermEstimate(NamedTuple):
    fit: Fit
    term: Term
    row: Coefficient

    @property
    def notation(self) -> Notation | None:
        return _notation(self.fit, self.term)

    @property
    def period(self) -> float | None:
        return period_of(self.term, self.notation)


def _level(term: Term) -> str:
    match = _PERIOD_TERM.fullmatch(term.name)
    return match["period"] if match else ""


def _notation(fit: Fit, term: Term) -> Notation | None:
    """Return the notation of the term's levels if they are periods, such as 2020Q1 or a panel's 202003."""
    variable = period_variable(term)
    if read_period(_level(term)) is None:
        return None
    if (described := fit.design.inputs.get(variable)) and described.span.notation:
        return described.span.notation
    return None if _NUMBER.fullmatch(_level(term)) else notation_of(fit.design.levels.get(variable, ()))


def period_of(term: Term, notation: Notation | None) -> float | None:
    """Return the term's period as a number or as a count of periods in this notation, or None if it has none."""
    level = _level(term)
    if notation and (period := read_period(level, notation.unit)):
        return period.tick
    return float(level) if _NUMBER.fullmatch(level) else None


def period_variable(term: Term) -> str:
    return term.name.partition("::")[0]


def are_event_study(estimates: Sequence[TermEstimate]) -> bool:
    """Return whether every term is a period, and each fit has one series of them."""
    matches = [(estimate.fit, _PERIOD_TERM.fullmatch(estimate.term.name)) for estimate in estimates]
    runs = {(fit, match["variable"], match["rest"]) for fit, match in matches if match}
    units = {estimate.notation and estimate.notation.unit for estimate in estimates}
    are_periods = all(estimate.period is not None for estimate in estimates) and len(units) == 1
    return are_periods and len(runs) == len({fit for fit, _ in matches})


def term_labels(estimates: Sequence[TermEstimate], labels: Labels) -> list[Text]:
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


def check_ratios(fits: Iterable[Fit]) -> None:
    """Raise a fault unless the estimates of all these fits can be exponentiated."""
    for fit in fits:
        check_not_exponentiated(fit)
        if not fit.estimator.ratios:
            raise Fault(
                "ratios_beside_slopes",
                "{name} has average slopes or other functions of coefficients, which cannot share an axis with "
                "ratios; give it a figure of its own, with `exponentiate: false`",
                name=fit.name,
            )


def _are_separate_steps(slots: Sequence[Slot]) -> bool:
    """Return whether these are fits of sw() in which each step has slopes, and none of another step's."""
    columns = [slot.columns[0].without_step() for slot in slots]
    slopes = [
        [
            (column.fit.level, term.identity)
            for term, row in zip(column.shown.terms, column.shown.coefficients)
            if term.name != INTERCEPT and row.role == "coefficient"
        ]
        for column in columns
    ]
    counts = Counter(slope for of_fit in slopes for slope in set(of_fit))
    return all(column.step for column in columns) and all(slopes) and max(counts.values()) == 1


def _without_shared_terms(column: Column) -> Fit:
    """Return a merged fit without the terms that it has in common with the others."""
    fit = column.shown
    rows = (row for term, row in zip(fit.terms, fit.coefficients) if term.identity not in column.shared_terms)
    return replace(fit, coefficients=tuple(rows))


class ChoosesEstimates(Part):
    model: ModelName | None = key(None, "The model.")
    models: TableModels | None = key(
        None, "Several models, as a list or as `name: model`. `{merge: [a, b]}` makes one series of several."
    )
    terms: Many[Word] = key(
        (), "The terms or variables to show; by default, the periods of an event study, or all slopes."
    )
    omit: Many[Word] = key((), "Terms or variables to leave out.")

    @property
    def listed(self) -> Sequence[ListedModels]:
        return self.models or ([ListedModels(None, (self.model,))] if self.model else [])

    def _slots(self, inputs: Inputs) -> Iterator[Slot]:
        for item in self.listed:
            if not item.names:
                raise Fault("blank_model", "only a table has blank columns; remove the `null` from `models`")
            slots = TableModels([item]).slots(inputs)
            if item.heading and not item.is_merged and _are_separate_steps(slots):
                slots = TableModels([item._replace(is_merged=True)]).slots(inputs)
            yield from slots

    def series(self, inputs: Inputs, spec_labels: Mapping[str, Text]) -> dict[Fit, Text]:
        """Return each fit to show, with the name of its series. Only merged fits share a name."""
        slots = list(self._slots(inputs))
        labels = Labels(spec_labels, *(column.fit.labels for slot in slots for column in slot.columns))
        names: dict[Fit, Text] = {}
        for slot in slots:
            column = slot.models[0]
            fit = column.shown
            is_merged = len(slot.columns) > 1
            level = fit.estimator.heading(fit) or labels.part_of_model(fit.level, column.split)
            name = slot.heading + ": " + level if slot.heading and level else slot.heading or level
            if slot.heading and not level and fit.level:
                name += f" ({fit.level})"
            if not name or name in names.values():
                name = labels.column(column.model if is_merged and not name else fit.name)
            for member in map(_without_shared_terms, slot.columns) if is_merged else [fit]:
                names.setdefault(member, name)
        return names

    def estimates(self, fits: Sequence[Fit]) -> list[TermEstimate]:
        """Return the estimates to show, in the order of their terms."""
        everything = [TermEstimate(fit, *pair) for fit in fits for pair in zip(fit.terms, fit.coefficients)]
        coefficients = [estimate for estimate in everything if estimate.row.role == "coefficient"]
        periods = [estimate for estimate in coefficients if estimate.period is not None]
        slopes = [estimate for estimate in coefficients if estimate.term.name != INTERCEPT]
        usual = periods if are_event_study(periods) else slopes or coefficients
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
