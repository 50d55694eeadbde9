"""Finding terms by name, and labelling them."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call, Name, Number, String, Tree, call_to
from regpress.models.formula.design import INTERCEPT, Term, TermPiece
from regpress.models.results.parameter import Parameter
from regpress.notices.faults import Fault, Faults, unknown
from regpress.spec.loader import is_default
from regpress.text.catalogue import phrase, translated, word
from regpress.text.inline import Text, joined
from regpress.text.machine_numbers import with_readers_mark

_COMPARISONS = {">": ">", "<": "<", ">=": "≥", "<=": "≤", "==": "=", "!=": "≠"}
_SELECTORS: dict[str, Callable[[str, str], bool]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": str.__contains__,
}
_SELECTOR_CALL = re.compile(rf"""({"|".join(_SELECTORS)})\(\s*["']?(.*?)["']?\s*\)""")
# "Residuals" is the last row of an analysis of variance.
_TRANSLATED_TERMS = {INTERCEPT: "models.intercept", "Residuals": "analyses.residuals"}
_POWERS = {2.0: "models.term_squared", 3.0: "models.term_cubed"}
_TRANSLATED_FUNCTIONS = ("log", "log10", "diff", "scale", "sqrt")
_TRANSPARENT = ("I", "(", "factor", "as.factor", "ordered", "relevel", "as.character", "cut")
# Outcomes of two columns, which are known by one of them: the events, or the time until one.
_PAIRED = ("cbind", "Surv")


def _tree(variable: str) -> Tree:
    try:
        return parse(variable)
    except Fault:
        return Name(variable)


def _names_of(piece: TermPiece) -> set[str]:
    """Return the piece's variable, and the columns that it is computed from."""
    return {term_key(name)[0] for name in (piece.variable, *_tree(piece.variable).names())}


def _selected(selector: str, text: str, terms: Sequence[Term]) -> list[Term]:
    test = _SELECTORS[selector]
    return [term for term in terms if test(term.name.replace("`", "").casefold(), text.casefold())]


def _named(name: str, terms: Sequence[Term]) -> list[Term]:
    """Return the terms that match a name, under the strictest rule that matches any."""
    wanted = term_key(INTERCEPT if name.casefold() in ("intercept", "constant") else name)
    spellings = (wanted, term_key(f"I({name})"), term_key(name))

    def is_made_of(variables: list[set[str]]) -> bool:
        return len(variables) == len(wanted) and all(any(part in names for names in variables) for part in wanted)

    readings: list[Callable[[Term], bool]] = [
        lambda term: term.name == name,
        lambda term: term_key(term.name) in spellings,
        # A factor's levels; then transformations too; then, for one variable, any term that it is in.
        lambda term: is_made_of([{term_key(piece.variable)[0]} for piece in term.pieces]),
        lambda term: is_made_of([_names_of(piece) for piece in term.pieces]),
        lambda term: len(wanted) == 1 and any(wanted[0] in _names_of(piece) for piece in term.pieces),
    ]
    for reading in readings:
        if found := list(filter(reading, terms)):
            return found
    return []


def matching(name: str, terms: Sequence[Term]) -> list[Term]:
    """Return the terms that a name selects.

    It may name a term, a variable's levels or transformations, or be a selector such as starts_with().
    """
    if name == "everything()":
        return list(terms)
    if selector := _SELECTOR_CALL.fullmatch(name):
        if found := _selected(selector[1], selector[2], terms):
            return found
        raise unknown("term that matches", name, [term.name for term in terms])
    if found := _named(name, terms):
        return found
    if (interaction := re.sub(r"\s*(#+|\*)\s*", ":", name)) != name and _named(interaction, terms):
        raise Fault(
            "interaction_notation",
            "an interaction's terms are named with a colon; write {interaction}, and list its variables too if you "
            "mean them as well",
            interaction=interaction,
            at=name,
        )
    variables = [piece.variable for term in terms for piece in term.pieces]
    raise unknown("term or variable", name, dict.fromkeys([*(term.name for term in terms), *variables]))


def involving(name: str, terms: Sequence[Term]) -> list[Term]:
    """Return every term that a variable enters, or that all those of `a:b` do; for any other name, its `matching`."""
    wanted = set(term_key(name))

    def parts_of(term: Term) -> set[str]:
        return {term_key(node.text)[0] for piece in term.pieces for node in _tree(piece.variable).walk()}

    return [term for term in terms if wanted <= parts_of(term)] or matching(name, terms)


def _has_parts(term: Term) -> bool:
    return any(piece.level is not None or piece.column is not None for piece in term.pieces)


def picked(names: Sequence[str], terms: Sequence[Term]) -> list[Term]:
    """Return the terms that these names pick out, in their order and each once."""
    found = []
    faults = Faults()
    for name in names:
        with suppress(Fault) if is_default(name) else faults.catching(name):
            found += matching(name, terms)
    faults.check()
    return list(dict.fromkeys(found))


class Labels:
    """Gives the labels of variables, levels and terms. The spec's labels override those that came with the data."""

    def __init__(self, from_spec: Mapping[str, Text], *from_files: Mapping[str, str]) -> None:
        files = {name: Text.literal(label) for labels in from_files for name, label in labels.items()}
        self.exact = {**files, **from_spec}
        self.loose = {term_key(name): label for name, label in self.exact.items()}

    def get(self, name: str) -> Text | None:
        return self.exact.get(name) or self.loose.get(term_key(name))

    def column(self, name: str) -> Text:
        return self.get(name) or Text.literal(name)

    def level(self, variable: str, level: str) -> Text:
        # The rows of a `bacon` analysis name their comparisons in English.
        shown = translated(level, "designs.bacon_") if variable == "comparison" else level
        return self.exact.get(f"{variable}.{level}") or Text.literal(shown)

    def group(self, variable: str, level: str) -> Text:
        """Return a level's label for use as a heading.

        One that says nothing by itself, such as "yes", follows its variable's label.
        """
        says_nothing = level.lower() in ("yes", "no", "true", "false", "0", "1")
        if f"{variable}.{level}" in self.exact or not says_nothing:
            return self.level(variable, level)
        return self.expression(variable) + ": " + self.level(variable, level)

    def part_of_model(self, level: str, split: str) -> Text:
        """Return the label of one of a model's several fits: a group of the column `split`, or else an outcome."""
        # The steps of sw() are known by their numbers, which would say nothing as headings.
        if not level or (level.isdigit() and not split):
            return Text()
        return self.group(split, level) if split else self.expression(level)

    def expression(self, source: str) -> Text:
        """Return the label of a formula's variable, built from its columns' labels where that reads well."""
        return self.get(source) or self._derived(_tree(source)) or Text.literal(_bare(source))

    def _derived(self, node: Tree) -> Text | None:
        """Return a label for a call on a labelled column, or None if there is no label or no good wording."""
        if label := self.get(node.text):
            return label
        if not isinstance(node, Call) or not node.args:
            return None
        if node.function == "interaction":
            return joined(" × ", (self.expression(part.text) for part in node.args))
        first, *others = node.args
        if node.function == "Surv" and len(others) == 2:
            first = others[0]
        inner = self._derived(first)
        if inner is None or node.function in _TRANSPARENT + _PAIRED:
            return inner
        if node.function in ("==", "!=") and isinstance(others[0], String):
            return inner + f" {_COMPARISONS[node.function]} " + self.level(first.text, others[0].value)
        number = others[0] if others and isinstance(others[0], Number) else None
        if node.function == "^" and number:
            key = _POWERS.get(number.value)
            return phrase(key, label=inner) if key else inner + f"^{number.text}"
        if node.function in _COMPARISONS and number:
            return inner + f" {_COMPARISONS[node.function]} {with_readers_mark(number.text)}"
        if node.function in ("lag", "lead") and len(others) <= 1:
            return phrase(f"models.term_{node.function}", label=inner, periods=others[0].text if others else 1)
        if node.function in _TRANSLATED_FUNCTIONS and not others:
            return phrase(f"models.term_{node.function}", label=inner)
        return None

    def _basis_column(self, tree: Tree, column: int) -> Text | None:
        call = call_to(tree, "poly", "ns", "bs")
        inner = self._derived(call.args[0]) if call else None
        if call is None or inner is None:
            return None
        key = "models.term_poly" if call.function == "poly" else "models.term_spline"
        return phrase(key, label=inner, number=column + 1)

    def _piece(self, piece: TermPiece) -> Text | None:
        tree = _tree(piece.variable)
        if piece.column is not None:
            return self._basis_column(tree, piece.column)
        label = self.get(piece.variable) or self._derived(tree)
        if piece.level is None:
            return label
        if whole := self.exact.get(piece.variable + piece.level):
            return whole
        column = tree.names()[0] if tree.names() else piece.variable
        if label is None and f"{column}.{piece.level}" not in self.exact:
            return None
        label = label or Text.literal(column)
        return label if piece.level == "TRUE" else label + ": " + self.level(column, piece.level)

    def parameter(self, parameter: Parameter, outcome: str) -> Text:
        """Return a parameter's label within its equation.

        A threshold is named by the two levels of the outcome that it divides.
        """
        levels = parameter.term.name.split("|")
        if parameter.role == "threshold" and len(levels) == 2 and not self.get(parameter.term.name):
            return joined(" | ", (self.level(outcome, level) for level in levels))
        return self.term(parameter.term)

    def term(self, term: Term) -> Text:
        if label := self.get(term.name):
            return label
        if term.name in _TRANSLATED_TERMS:
            return Text.literal(word(_TRANSLATED_TERMS[term.name]))
        labels = [self._piece(piece) for piece in term.pieces]
        if not any(labels):
            return Text.literal(self._plain(term))
        plain = [_bare(piece.variable) + (f": {piece.level}" if piece.level else "") for piece in term.pieces]
        return joined(" × ", (label or Text.literal(name) for label, name in zip(labels, plain)))

    def term_named(self, name: str) -> Text:
        """Return the label of a term that is known only by its name, as in the rows of an analysis."""
        pieces = () if "::" in name else tuple(map(TermPiece, name.split(":")))
        return self.term(Term(name, pieces))

    @staticmethod
    def _plain(term: Term) -> str:
        """Return the term as R names it, but without I() around arithmetic or backticks around names."""
        if term.indexed or not term.pieces:
            return _bare(term.name)
        if any(piece.column is not None for piece in term.pieces):
            return term.name
        return ":".join(_bare(piece.variable) if piece.level is None else piece.spelled("") for piece in term.pieces)


def _bare(source: str) -> str:
    wrapped = re.fullmatch(r"I\((.*)\)", source) if call_to(_tree(source), "I") else None
    return (wrapped[1] if wrapped else source).replace("`", "")


def term_key(name: str) -> tuple[str, ...]:
    """Return a key that is equal for all the ways of writing one term."""
    plain = "".join(name.split()).replace("`", "").replace("'", '"').casefold()
    return tuple(sorted(plain.replace("::", "\0").split(":")))
