"""lme4's notation for random effects: `(1 | g)`, `(x | g)`, `(x || g)` and `(1 | a/b)`."""

from collections.abc import Sequence
from typing import NamedTuple

from regpress.expressions.syntax import Call, Tree, call_to
from regpress.models.formula.parser import Terms, operands
from regpress.notices.faults import Fault


class RandomTerm(NamedTuple):
    """Effects that vary between the groups of one grouping, and may be correlated with each other."""

    effects: Terms
    # The variables whose combinations are the groups.
    grouping: tuple[Tree, ...]

    @property
    def group_name(self) -> str:
        return ":".join(node.text for node in self.grouping)

    @property
    def effect_variables(self) -> list[Tree]:
        nodes = [node for product in self.effects.products for node in self.effects.ordered(product)]
        return [part for node in nodes for part in operands(node)]


def _groupings(node: Tree, bar: Call) -> list[tuple[Tree, ...]]:
    """Return the groupings in the right side of a bar, innermost first.

    They are named from the inside out, as in lme4: `a/b` is `b:a` and `a`.
    """
    if call := call_to(node, "("):
        return _groupings(call.args[0], bar)
    if call := call_to(node, "/"):
        outer, inner = (_groupings(arg, bar) for arg in call.args)
        return [grouping + outer[0] for grouping in inner] + outer
    if call := call_to(node, ":"):
        left, right = (_groupings(arg, bar) for arg in call.args)
        return [first + second for first in left for second in right]
    is_operation = isinstance(node, Call) and not node.function[0].isalpha()
    if is_operation or not node.names() or node.text == ".":
        raise Fault(
            "not_a_grouping",
            "cannot read the groups of ({bar}); write (1 | a), (1 | a/b) if b is nested in a, or (1 | a) + (1 | b) "
            "if they are crossed",
            bar=bar.text,
        )
    return [(node,)]


def _effects(bar: Call) -> list[Terms]:
    """Return a bar's sets of correlated effects.

    `|` gives one set, and `||` gives one for the intercept and each term.
    """
    whole = Terms(bar.args[0])
    if whole.offsets or whole.special_terms or "." in bar.args[0].names() or not (whole.intercept or whole.products):
        raise Fault(
            "not_random_effects",
            "cannot read the effects of ({bar}); write 1 for an intercept, x for a slope too, or 0 + x for the "
            "slope alone",
            bar=bar.text,
        )
    if bar.function == "|":
        return [whole]
    parts = [[product] for product in whole.products]
    if whole.intercept:
        parts.insert(0, [])
    sets = []
    for products in parts:
        alone = Terms(bar.args[0])
        alone.products = products
        alone.intercept = not products
        sets.append(alone)
    return sets


def random_terms(bars: Sequence[Call]) -> list[RandomTerm]:
    """Return the random terms that a formula's bars stand for."""
    return [
        RandomTerm(effects, grouping)
        for bar in bars
        for grouping in _groupings(bar.args[1], bar)
        for effects in _effects(bar)
    ]
