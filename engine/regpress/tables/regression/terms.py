"""Which parameters a regression table shows, and which of them share a row."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

from regpress.analyses.slope_fits import slopes_apart, term_label
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Coefficient, Fit, distinct_terms
from regpress.models.results.parameter import Parameter, Role
from regpress.models.results.terms import Labels, matching
from regpress.notices.faults import Fault, Faults
from regpress.spec.loader import is_default
from regpress.tables.regression.options import PanelOptions, RegressionOptions
from regpress.tables.regression.ordering import merged_order
from regpress.tables.regression.shown_fits import Column, Slot, columns_in
from regpress.text.inline import Text

_ROLES: tuple[Role, ...] = get_args(Role)
_ROLE_NAMES = {"thresholds": "threshold", "variances": "variance"}


class KnownTerms:
    """The terms of some columns, among which a table's keys pick."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._fits = [column.shown for column in columns]
        self.all = distinct_terms(self._fits)

    def with_role(self, role: str) -> list[Term]:
        identities = {
            parameter.term.identity for fit in self._fits for parameter in fit.parameters if parameter.role == role
        }
        return [term for term in self.all if term.identity in identities]

    def picked(self, names: Sequence[str]) -> list[Term]:
        """Return the terms in the order of the names. One that matches nothing is a fault, unless it is a default."""
        found = []
        faults = Faults()
        for name in names:
            of_role = self.with_role(_ROLE_NAMES[name]) if name in _ROLE_NAMES else []
            with suppress(Fault) if is_default(name) else faults.catching(name):
                found += of_role or matching(name, self.all)
        faults.check()
        return list(dict.fromkeys(found))


def check_names(options: PanelOptions, known: KnownTerms) -> None:
    """Report at once every name in these keys that matches no term."""
    known.picked([*options.terms, *options.omit, *_indicated(options)])


def _indicated(options: PanelOptions) -> list[str]:
    return [name for names in options.indicate.values() for name in names]


def has_intercept_alone(column: Column) -> bool:
    return all(row.term == INTERCEPT for row in column.shown.coefficients if row.role == "coefficient")


def shown_terms(columns: Sequence[Column], known: KnownTerms, options: RegressionOptions) -> list[Term]:
    """Return the terms of one panel, in order. `known` has those of every panel."""
    hidden = {term.identity for term in known.picked([*options.omit, *_indicated(options)])}
    of_panel = KnownTerms(columns)
    if known.picked(options.terms):
        # Variance components describe the model, as its statistics do, so they stay until they are omitted.
        terms = list(dict.fromkeys([*known.picked(options.terms), *of_panel.with_role("variance")]))
    elif options.style == "medical" and not any(map(has_intercept_alone, columns)):
        terms = [term for term in of_panel.with_role("coefficient") if term.name != INTERCEPT]
    elif options.rows != "terms":
        is_needed = any(map(has_intercept_alone, columns))
        terms = [term for term in of_panel.all if term.name != INTERCEPT or is_needed]
    elif options.style not in ("texreg", "apa"):
        terms = sorted(of_panel.all, key=lambda term: term.name == INTERCEPT)
    elif columns[0].fit.estimator.has_intercept:
        terms = of_panel.all
    else:
        terms = sorted(of_panel.all, key=lambda term: term.name != INTERCEPT)
    return [term for term in terms if term.identity not in hidden]


@dataclass
class TermRow:
    """One row of estimates, by column and equation. It has several terms where their labels are the same."""

    label: Text
    role: Role
    terms: list[Term]
    coefficients: dict[tuple[Column, str], Coefficient] = field(default_factory=dict)
    # Which of `terms` each column has.
    term_of: dict[Column, Term] = field(default_factory=dict)

    def has_any(self, terms: Sequence[Term]) -> bool:
        return not {term.identity for term in self.terms}.isdisjoint(term.identity for term in terms)


def term_rows(slots: Sequence[Slot], terms: Sequence[Term], labels: Labels) -> list[TermRow]:
    """Return the rows of coefficients in the order of `terms`, then of thresholds, scales and variances."""
    columns = columns_in(slots)
    position = {term.identity: index for index, term in enumerate(terms)}
    rows: dict[Hashable, TermRow] = {}
    apart = slopes_apart([column.shown for column in columns])
    for column in columns:
        fit = column.shown
        equations = column.equations
        for parameter, coefficient in zip(fit.parameters, fit.coefficients):
            if parameter.term.identity not in position or parameter.term.identity in column.shared_terms:
                continue
            # A parameter that belongs to no equation with coefficients stands under the first, in a row of its own.
            has_column = parameter.equation in equations
            is_apart = (fit, parameter.term) in apart
            identity = (parameter.role, parameter.term.identity, "" if has_column else parameter.equation, is_apart)
            if identity not in rows:
                label = _label(fit, parameter, labels, is_apart=is_apart)
                rows[identity] = TermRow(label, parameter.role, [parameter.term])
            rows[identity].coefficients[column, parameter.equation if has_column else equations[0]] = coefficient
            rows[identity].term_of[column] = parameter.term
    # By first appearance, the residual's variance would come before a later fit's other components.
    variances = merged_order(
        [parameter.term.identity for parameter in column.shown.parameters if parameter.role == "variance"]
        for column in columns
    )

    def place(row: TermRow) -> tuple[int, int]:
        identity = row.terms[0].identity
        return _ROLES.index(row.role), variances.index(identity) if row.role == "variance" else position[identity]

    return _merged_by_label(sorted(rows.values(), key=place), slots)


def _label(fit: Fit, parameter: Parameter, labels: Labels, *, is_apart: bool) -> Text:
    if parameter.role == "coefficient":
        return term_label(parameter.term, labels, is_apart=is_apart)
    return fit.estimator.parameter_label(fit, parameter, labels)


def _merged_by_label(rows: Sequence[TermRow], slots: Sequence[Slot]) -> list[TermRow]:
    """Return the rows with those of one label joined, unless one slot has an estimate in both."""
    slot_of = {column: slot for slot in slots for column in slot.columns}

    def slots_in(row: TermRow) -> set[Slot]:
        return {slot_of[column] for column in row.term_of}

    merged = []
    by_label: dict[tuple[Role, Text], list[TermRow]] = {}
    for row in rows:
        namesakes = by_label.setdefault((row.role, row.label), [])
        host = next((other for other in namesakes if not slots_in(other) & slots_in(row)), None)
        if host is None:
            namesakes.append(row)
            merged.append(row)
        else:
            host.terms += row.terms
            host.coefficients |= row.coefficients
            host.term_of |= row.term_of
    return merged
