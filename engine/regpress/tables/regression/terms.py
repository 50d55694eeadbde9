"""Which parameters a regression table shows, and which of them share a row."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from regpress.analyses.slope_fits import slopes_apart, term_label
from regpress.models.formula.design import INTERCEPT, Term
from regpress.models.results.fit import Coefficient, Fit, distinct_terms
from regpress.models.results.parameter import Parameter, Role
from regpress.models.results.terms import Labels, matching
from regpress.notices.faults import Faults
from regpress.tables.regression.columns import Column
from regpress.tables.regression.options import PanelOptions, RegressionOptions
from regpress.tables.regression.ordering import merged_order
from regpress.text.inline import Text

_ROLES: tuple[Role, ...] = get_args(Role)
_ROLE_NAMES = {"thresholds": "threshold", "variances": "variance"}


class KnownTerms:
    """The terms of some columns, among which a table's keys pick."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._fits = [column.shown for column in columns]
        self.all = distinct_terms(self._fits)

    def with_role(self, role: str) -> list[Term]:
        identities = {own.term.identity for fit in self._fits for own in fit.parameters if own.role == role}
        return [term for term in self.all if term.identity in identities]

    def picked(self, names: Sequence[str]) -> list[Term]:
        """In the order of the names. One that matches nothing is a fault."""
        found = []
        faults = Faults()
        for name in names:
            of_role = self.with_role(_ROLE_NAMES[name]) if name in _ROLE_NAMES else []
            with faults.catching(name):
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
    """The terms of one panel, in order. `known` has those of every panel."""
    hidden = {term.identity for term in known.picked([*options.omit, *_indicated(options)])}
    own = KnownTerms(columns)
    if options.terms:
        # Variance components describe the model, as its statistics do, so they stay until they are omitted.
        terms = list(dict.fromkeys([*known.picked(options.terms), *own.with_role("variance")]))
    elif options.rows == "outcomes":
        is_needed = any(map(has_intercept_alone, columns))
        terms = [term for term in own.all if term.name != INTERCEPT or is_needed]
    elif options.style != "texreg":
        terms = sorted(own.all, key=lambda term: term.name == INTERCEPT)
    elif columns[0].fit.estimator.has_intercept:
        terms = own.all
    else:
        terms = sorted(own.all, key=lambda term: term.name != INTERCEPT)
    return [term for term in terms if term.identity not in hidden]


@dataclass
class TermRow:
    """One row of estimates, by column and equation. It has several terms where their labels are the same."""

    label: Text
    role: Role
    terms: list[Term]
    coefficients: dict[tuple[Column, str], Coefficient] = field(default_factory=dict)

    def columns(self) -> set[Column]:
        return {column for column, _ in self.coefficients}

    def has_any(self, terms: Sequence[Term]) -> bool:
        return any(own.identity == term.identity for own in self.terms for term in terms)


def term_rows(columns: Sequence[Column], terms: Sequence[Term], labels: Labels) -> list[TermRow]:
    """Coefficients in the order of `terms`, then thresholds, scales and variances."""
    position = {term.identity: index for index, term in enumerate(terms)}
    rows: dict[Hashable, TermRow] = {}
    apart = slopes_apart([column.shown for column in columns])
    for column in columns:
        fit = column.shown
        equations = column.equations
        for parameter, coefficient in zip(fit.parameters, fit.coefficients):
            if parameter.term.identity not in position:
                continue
            # A parameter that belongs to no equation with coefficients stands under the first, in a row of its own.
            has_column = parameter.equation in equations
            is_apart = (fit, parameter.term) in apart
            identity = (parameter.role, parameter.term.identity, "" if has_column else parameter.equation, is_apart)
            if identity not in rows:
                label = _label(fit, parameter, labels, is_apart=is_apart)
                rows[identity] = TermRow(label, parameter.role, [parameter.term])
            rows[identity].coefficients[column, parameter.equation if has_column else equations[0]] = coefficient
    # By first appearance, the residual's variance would come before a later fit's other components.
    variances = merged_order(
        [own.term.identity for own in column.shown.parameters if own.role == "variance"] for column in columns
    )

    def place(row: TermRow) -> tuple[int, int]:
        identity = row.terms[0].identity
        return _ROLES.index(row.role), variances.index(identity) if row.role == "variance" else position[identity]

    return _merged_by_label(sorted(rows.values(), key=place))


def _label(fit: Fit, parameter: Parameter, labels: Labels, *, is_apart: bool) -> Text:
    if parameter.role == "coefficient":
        return term_label(parameter.term, labels, is_apart=is_apart)
    return fit.estimator.parameter_label(fit, parameter, labels)


def _merged_by_label(rows: Sequence[TermRow]) -> list[TermRow]:
    merged = []
    by_label: dict[tuple[Role, Text], list[TermRow]] = {}
    for row in rows:
        namesakes = by_label.setdefault((row.role, row.label), [])
        host = next((other for other in namesakes if not other.columns() & row.columns()), None)
        if host is None:
            namesakes.append(row)
            merged.append(row)
        else:
            host.terms += row.terms
            host.coefficients |= row.coefficients
    return merged
