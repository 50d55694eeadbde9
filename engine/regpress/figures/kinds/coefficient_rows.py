"""The rows of a coefficient plot, in which a factor's levels stand under its heading, after its reference level."""

from collections.abc import Mapping, Sequence

from regpress.figures.scales import MAX_CATEGORIES
from regpress.figures.variables import Category
from regpress.models.formula.design import Term
from regpress.models.results.factors import factor_label, factor_variables, level_label, level_term, levels_without_term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


def _reference(term: Term, fits: Sequence[Fit]) -> Term | None:
    """Return the one level against which all the fits measure this term's factor, or None if there is no such level."""
    piece, *others = term.pieces
    if others or piece.level is None:
        return None
    users = [fit for fit in fits if (piece.variable,) in map(factor_variables, fit.terms)]
    levels = {tuple(levels_without_term(fit, piece.variable)) for fit in users}
    if len(levels) != 1 or len(left_out := levels.pop()) != 1:
        return None
    return level_term(piece.variable, left_out[0], indexed=term.indexed)


def _plain_words(term: Term, label: Text, labels: Labels) -> Text:
    """Return the words of a row without a heading: its label, but a condition without the TRUE that R appends."""
    is_condition = len(term.pieces) == 1 and term.pieces[0].level == "TRUE"
    return labels.expression(term.pieces[0].variable) if is_condition and str(label).endswith("TRUE") else label


def coefficient_rows(
    terms: Mapping[Text, Term], fits: Sequence[Fit], labels: Labels
) -> tuple[list[Category], list[Text]]:
    """Return the rows for these terms, which are given by their labels, and the labels of the reference levels."""
    groups: dict[tuple[str, ...] | Text, list[Text]] = {}
    for label, term in terms.items():
        # A label that says more than the term's own, as that of an average slope does, stays whole.
        factor = factor_variables(term) if label == labels.term(term) else ()
        groups.setdefault(factor or label, []).append(label)
    rows = []
    references = []
    for variables, members in groups.items():
        first = terms[members[0]]
        # So does the label that an author gave to a factor's only term, such as "Union member".
        if not isinstance(variables, tuple) or (len(members) == 1 and labels.get(first.name)):
            rows += [Category(label, _plain_words(terms[label], label, labels)) for label in members]
            continue
        heading = factor_label(variables, labels)
        rows.append(Category(Text.literal(":".join(variables) + ":"), heading, is_heading=True))
        if (reference := _reference(first, fits)) and (label := labels.term(reference)) not in terms:
            words = level_label(reference, label, labels) + " (" + phrase("tables.reference") + ")"
            rows.append(Category(label, words, heading))
            references.append(label)
        rows += [Category(label, level_label(terms[label], label, labels), heading) for label in members]
    return (rows, references) if len(rows) <= MAX_CATEGORIES else ([], [])
