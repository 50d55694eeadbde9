"""Factors and splines, whose terms stand under one heading and are tested together."""

from collections.abc import Sequence

import numpy as np

from regpress.expressions.parser import parse
from regpress.models.formula.design import Term
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.tables.regression.shown_fits import Slot
from regpress.text.inline import Text, joined

_CODINGS = ("factor", "as.factor", "ordered", "relevel", "as.character", "cut", "poly", "ns", "bs")


def factor_variables(term: Term) -> tuple[str, ...]:
    """Return a term's variables if one of them is a factor or a spline. A condition that is TRUE is one row alone."""
    has_levels = any(piece.level not in (None, "TRUE") or piece.column is not None for piece in term.pieces)
    return tuple(piece.variable for piece in term.pieces) if has_levels else ()


def _columns_in(variable: str) -> Sequence[str]:
    try:
        return parse(variable).names() or [variable]
    except Fault:
        return [variable]


def factor_label(variables: Sequence[str], labels: Labels) -> Text:
    """Return the heading of a factor or a spline, which names its column and not the call that codes it."""

    def label(variable: str) -> Text:
        names = _columns_in(variable)
        is_coded = len(names) == 1 and variable.partition("(")[0] in _CODINGS
        return labels.get(variable) or labels.expression(names[0] if is_coded else variable)

    return joined(" × ", map(label, variables))


def level_label(term: Term, usual: Text, labels: Labels) -> Text:
    """Return a term's label under its heading: its levels alone, unless the author labelled the term itself."""
    if labels.get(term.name) or any(piece.column is not None for piece in term.pieces):
        return usual
    levels = [piece for piece in term.pieces if piece.level not in (None, "TRUE")]
    return joined(" × ", (labels.level(_columns_in(piece.variable)[0], str(piece.level)) for piece in levels))


def factor_test(variables: Sequence[str], slot: Slot, warn: Warn) -> float | None:
    """Return the p-value of the Wald test that a factor's terms are all zero, in the slot's fit that shows them."""
    from regpress.analyses.hypotheses import Restrictions, wald_test
    from regpress.models.contrasts import Contrasts

    for column in slot.columns:
        fit = column.shown
        positions = [
            index
            for index, (term, row) in enumerate(zip(fit.terms, fit.coefficients))
            if set(factor_variables(term)) == set(variables)
            and row.role == "coefficient"
            and row.estimate is not None
            and term.identity not in column.shared_terms
        ]
        if len(positions) == 1:
            return fit.coefficients[positions[0]].p_value
        if not positions:
            continue
        try:
            fit.covariance()  # Raises for a fit that has none.
            tested = Restrictions(fit.estimates[positions], np.eye(len(fit.terms))[positions])
            return wald_test(Contrasts(fit, column.sample, warn), tested, warn).p_value
        except Fault as fault:
            wording = "the test of {factor} is left blank: {reason}"
            warn(Notice("factor_not_tested", wording, factor=":".join(variables), reason=fault.notices[0].message))
    return None
