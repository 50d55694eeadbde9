"""Finding terms by name, and labelling them."""

import re
from collections.abc import Mapping, Sequence

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call, Name, Number, Tree, call_to
from regpress.models.formula.design import INTERCEPT, Piece, Term
from regpress.models.results.fit import Fit, term_key
from regpress.notices.faults import Fault, Faults, unknown
from regpress.text.inline import Text, joined

_COMPARISONS = {">": ">", "<": "<", ">=": "≥", "<=": "≤", "==": "=", "!=": "≠"}
_TRANSPARENT = ("factor", "as.factor", "ordered", "relevel", "as.character", "cut")


def _tree(variable: str) -> Tree:
    try:
        return parse(variable)
    except Fault:
        return Name(variable)


def _names_of(piece: Piece) -> set[str]:
    return {term_key(name)[0] for name in (piece.variable, *_tree(piece.variable).names())}


def matching(name: str, terms: Sequence[Term]) -> list[Term]:
    """The terms that a name picks out: the term itself or else, for a variable, its levels or transformations."""
    wanted = term_key(INTERCEPT if name.casefold() in ("intercept", "constant") else name)

    def is_made_of(term: Term, loosely: bool) -> bool:
        variables = [_names_of(p) if loosely else {term_key(p.variable)[0]} for p in term.pieces]
        return len(variables) == len(wanted) and all(any(part in own for own in variables) for part in wanted)

    for found in (
        [term for term in terms if term.name == name],
        [term for term in terms if term_key(term.name) in (wanted, term_key(f"I({name})"), term_key(name))],
        [term for term in terms if is_made_of(term, False)],
        [term for term in terms if is_made_of(term, True)],
        [term for term in terms if len(wanted) == 1 and any(wanted[0] in _names_of(piece) for piece in term.pieces)],
    ):
        if found:
            return found
    variables = [piece.variable for term in terms for piece in term.pieces]
    raise unknown("term or variable", name, dict.fromkeys([*(term.name for term in terms), *variables]))


def distinct_terms(fits: Sequence[Fit]) -> list[Term]:
    """In the order of first appearance, with `a:b` and `b:a` as one."""
    found: dict[object, Term] = {}
    for fit in fits:
        for term in fit.terms:
            found.setdefault(term.identity, term)
    return list(found.values())


def picked(names: Sequence[str], terms: Sequence[Term]) -> list[Term]:
    found, faults = [], Faults()
    for name in names:
        with faults.catching(name):
            found += matching(name, terms)
    faults.check()
    return list(dict.fromkeys(found))


class Labels:
    """Labels from the spec, over those that came with the data."""

    def __init__(self, own: Mapping[str, Text], *from_files: Mapping[str, str]) -> None:
        files = {name: Text.literal(label) for labels in from_files for name, label in labels.items()}
        self.exact = {**files, **own}
        self.loose = {term_key(name): label for name, label in self.exact.items()}

    def get(self, name: str) -> Text | None:
        return self.exact.get(name) or self.loose.get(term_key(name))

    def column(self, name: str) -> Text:
        return self.get(name) or Text.literal(name)

    def level(self, variable: str, level: str) -> Text:
        return self.exact.get(f"{variable}.{level}") or Text.literal(level)

    def group(self, variable: str, level: str) -> Text:
        """A level as a heading. One that says nothing by itself, such as "yes", follows its variable's label."""
        if f"{variable}.{level}" in self.exact or level.lower() not in ("yes", "no", "true", "false", "0", "1"):
            return self.level(variable, level)
        return self.expression(variable) + ": " + self.level(variable, level)

    def part_of_model(self, level: str, split: str) -> Text:
        """Which of a model's several fits this is: a group of the column `split`, or else an outcome."""
        if not level:
            return Text()
        return self.group(split, level) if split else self.expression(level)

    def expression(self, source: str) -> Text:
        """A variable of a formula, with its columns' labels in place of their names where that reads well."""
        return self.get(source) or self._derived(_tree(source)) or Text.literal(_bare(source))

    def _derived(self, node: Tree) -> Text | None:
        if (own := self.get(node.text)) or not isinstance(node, Call) or not node.args:
            return own
        if (inner := self._derived(node.args[0])) is None:
            return None
        if node.function in ("I", "(", *_TRANSPARENT):
            return inner
        if node.function == "^" and isinstance(power := node.args[1], Number):
            return inner + {2: " squared", 3: " cubed"}.get(int(power.value) * (power.value % 1 == 0), f"^{power.text}")
        if node.function in _COMPARISONS and isinstance(bound := node.args[1], Number):
            return inner + f" {_COMPARISONS[node.function]} {bound.text}"
        if node.function in ("lag", "lead") and len(node.args) <= 2:
            return inner + f" ({node.function} {node.args[1].text if node.args[1:] else 1})"
        words = {"log": "log", "diff": "change", "scale": "standardized", "sqrt": "square root", "log10": "log10"}
        return inner + f" ({words[node.function]})" if node.function in words and len(node.args) == 1 else None

    def _piece(self, piece: Piece) -> Text | None:
        tree = _tree(piece.variable)
        if piece.column is not None:
            inner = self._derived(call.args[0]) if (call := call_to(tree, "poly")) else None
            return inner and inner + f" (degree {piece.column + 1})"
        label = self.get(piece.variable) or self._derived(tree)
        if piece.level is None:
            return label
        column = tree.names()[0] if tree.names() else piece.variable
        if own := self.exact.get(piece.variable + piece.level):
            return own
        if label is None and f"{column}.{piece.level}" not in self.exact:
            return None
        label = label or Text.literal(column)
        return label if piece.level == "TRUE" else label + ": " + self.level(column, piece.level)

    def term(self, term: Term) -> Text:
        if own := self.get(term.name):
            return own
        labels = [self._piece(piece) for piece in term.pieces]
        if not any(labels):
            return Text.literal(_bare(term.name) if term.indexed or not term.pieces else ":".join(self._plain(term)))
        plain = [_bare(p.variable) + (f": {p.level}" if p.level else "") for p in term.pieces]
        return joined(" × ", (label or Text.literal(name) for label, name in zip(labels, plain)))

    def term_named(self, name: str) -> Text:
        """For a term that is known only by its name, as in the rows of an analysis."""
        return self.get(name) or self.term(Term(name, tuple(map(Piece, name.split(":"))) if "::" not in name else ()))

    @staticmethod
    def _plain(term: Term) -> list[str]:
        """Each piece as R names it, but without I() around arithmetic or backticks around names."""
        if any(piece.column is not None for piece in term.pieces):
            return [term.name]
        return [_bare(p.variable) if p.level is None else p.variable.replace("`", "") + p.level for p in term.pieces]


def _bare(source: str) -> str:
    wrapped = re.fullmatch(r"I\((.*)\)", source) if call_to(_tree(source), "I") else None
    return (wrapped[1] if wrapped else source).replace("`", "")
