"""The headings and labels of factors and splines, whose terms stand together in tables and figures."""

from collections.abc import Sequence

from regpress.expressions.parser import parse
from regpress.models.formula.design import Term, TermPiece
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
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


def level_term(variable: str, level: str, *, indexed: bool) -> Term:
    separator = "::" if indexed else ""
    return Term(variable + separator + level, (TermPiece(variable, level),), indexed)


def levels_without_term(fit: Fit, variable: str) -> list[str]:
    """Return the levels of a factor that have no coefficient, which are those that the others are measured against."""
    with_term = {term.pieces for term in fit.terms}
    return [level for level in fit.design.levels.get(variable, ()) if (TermPiece(variable, level),) not in with_term]
