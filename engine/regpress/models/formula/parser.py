"""R's model formulas, with fixest's parts for fixed effects and instruments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call, Name, Number, String, Tree, call_to
from regpress.models.registry import BARS, is_special_term
from regpress.notices import limits
from regpress.notices.faults import Fault, unknown

# A term is the variables that it multiplies, each known by its text.
Product = frozenset[str]
# As in `y ~ w + (x = z)`.
_STATA_INSTRUMENTS = re.compile(r"[~+]\s*(?P<written>\((?P<terms>[\w. +]+)=(?P<instruments>[\w. +]+)\))")
STEPWISE = ("sw", "csw", "sw0", "csw0")


def _chain(node: Tree, *operators: str) -> list[tuple[str, Tree]]:
    """Return the operands of a chain such as `a + b - c`, each with the operator before it."""
    links = []
    while (call := call_to(node, *operators)) and len(call.args) == 2:
        links.append((call.function, call.args[1]))
        node = call.args[0]
    return [(operators[0], node), *reversed(links)]


def absent_term(node: Tree) -> Fault:
    return Fault(
        "absent_term_removed",
        "`-` removes a term, and {term} is not in the formula before it; delete `- {term}`, or for a difference "
        "write I(... - {term})",
        term=node.text,
    )


class EffectTerm(NamedTuple):
    """A fixed effect: the variables that `^` combines in it, and those in `[]` on which each group has a slope."""

    variables: tuple[Tree, ...]
    trends: tuple[Tree, ...] = ()

    @property
    def name(self) -> str:
        return "^".join(variable.text for variable in self.variables)


def _effect_term(node: Tree) -> EffectTerm:
    if call := call_to(node, "^", ":"):
        left, right = map(_effect_term, call.args)
        return EffectTerm(left.variables + right.variables, left.trends + right.trends)
    if call := call_to(node, "["):
        indexed, *trends = call.args
        if inner := call_to(indexed, "("):
            indexed = inner.args[0]
        if all(trend.names() for trend in trends):
            return EffectTerm(_effect_term(indexed).variables, tuple(trends))
    if isinstance(node, Name) or (isinstance(node, Call) and node.function[0].isalpha()):
        return EffectTerm((node,))
    raise Fault(
        "not_a_fixed_effect",
        "{node:quoted} is not a fixed effect; list columns with +, combine them with ^, and add trends as unit[year]",
        node=node.text,
    )


def _effect_terms(node: Tree) -> list[EffectTerm]:
    found: dict[str, EffectTerm] = {}
    for sign, link in _chain(node, "+", "-"):
        if inner := call_to(link, "(", *STEPWISE):
            effects = [effect for arg in inner.args for effect in _effect_terms(arg)]
        else:
            effects = [] if link.text in ("0", "1") else [_effect_term(link)]
        for effect in effects:
            if sign == "+":
                earlier = found.get(effect.name, effect).trends
                trends = {trend.text: trend for trend in earlier + effect.trends}
                found[effect.name] = EffectTerm(effect.variables, tuple(trends.values()))
            elif found.pop(effect.name, None) is None:
                raise absent_term(link)
    return list(found.values())


@dataclass(frozen=True, eq=False)
class Formula:
    """`outcome ~ regressors | effects | endogenous ~ instruments`."""

    outcome: Tree | None
    regressors: Tree
    effects: Tree | None = None
    endogenous: Tree | None = None
    instruments: Tree | None = None

    @cached_property
    def _regressor_terms(self) -> "Terms":
        return Terms(self.regressors)

    def offsets(self) -> list[Tree]:
        return self._regressor_terms.offsets

    def special_terms(self) -> tuple[Call, ...]:
        return tuple(self._regressor_terms.special_terms)

    def effect_terms(self) -> list[EffectTerm]:
        return _effect_terms(self.effects) if self.effects else []

    def parts(self) -> list[Tree]:
        parts = (self.outcome, self.regressors, self.effects, self.endogenous, self.instruments)
        return [part for part in parts if part is not None]


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    if stata := _STATA_INSTRUMENTS.search(text):
        raise Fault(
            "stata_instruments",
            "instruments come last in a formula; remove {written}, and end the formula with | {terms} ~ {instruments}",
            written=stata["written"],
            terms=" + ".join(re.findall(r"[\w.]+", stata["terms"])),
            instruments=" + ".join(re.findall(r"[\w.]+", stata["instruments"])),
        )
    top = call_to(parse(text), "~")
    if top is None:
        raise Fault("not_a_formula", "{text:quoted} is not a formula; write it as outcome ~ terms", text=text)
    instruments = None
    if len(top.args) == 2 and (inner := call_to(top.args[0], "~")):
        instruments = top.args[1]
        top = inner
    parts = [part for _, part in _chain(top.args[-1], "|")]
    endogenous = parts.pop() if instruments and len(parts) > 1 else None
    has_stray_instruments = instruments and (call_to(instruments, "|") or not endogenous)
    if len(parts) > 2 or call_to(top.args[0], "~") or has_stray_instruments:
        raise Fault(
            "formula_parts",
            "cannot read {text:quoted}; the order is y ~ x | fixed effects | endogenous ~ instruments",
            text=text,
        )
    outcome = top.args[0] if len(top.args) == 2 else None
    effects = parts[1] if len(parts) == 2 else None
    return Formula(outcome, parts[0], effects, endogenous, instruments)


class Terms:
    """One side of a formula, expanded as R's terms() does. `dot` is the columns that `.` stands for."""

    def __init__(self, node: Tree, dot: Sequence[str] = ()) -> None:
        self.dot = dot
        self.intercept = True
        self.variables: dict[str, Tree] = {}
        self.offsets: list[Tree] = []
        # The calls that an estimator reads itself, such as strata(g).
        self.special_terms: list[Call] = []
        # What follows a minus sign without being there to remove.
        self.absent: list[Tree] = []
        self.products = sorted(self._expand(node, adding=True), key=len)

    def ordered(self, product: Product) -> list[Tree]:
        return [node for text, node in self.variables.items() if text in product]

    def _expand(self, node: Tree, *, adding: bool) -> list[Product]:
        if isinstance(node, Number) and node.value in (0, 1):
            self.intercept = adding == (node.value == 1)
            return []
        if isinstance(node, Call):
            return self._expand_call(node, adding=adding)
        if isinstance(node, Number | String):
            raise _not_a_term(node)
        return self._variables([Name(name) for name in self.dot] if node.text == "." else [node])

    def _variables(self, nodes: list[Tree]) -> list[Product]:
        self.variables |= {node.text: node for node in nodes}
        return [frozenset([node.text]) for node in nodes]

    def _expand_call(self, call: Call, *, adding: bool) -> list[Product]:
        operator = call.function
        if operator in ("+", "-"):
            links = _chain(call, "+", "-") if len(call.args) == 2 else [(operator, call.args[0])]
            return self._sum(links, adding=adding)
        if operator in ("(", *STEPWISE):
            return self._sum([("+", arg) for arg in call.args], adding=adding)
        if operator in (":", "*", "/", "%in%", "^"):
            return self._interaction(call, adding=adding)
        if operator == "offset" or is_special_term(operator):
            self._set_aside(call, adding=adding)
            return []
        if operator == "~":
            raise _not_a_term(call)
        return self._variables([call])

    def _set_aside(self, call: Call, *, adding: bool) -> None:
        held: list[Tree] | list[Call] = self.offsets if call.function == "offset" else self.special_terms
        texts = [node.text for node in held]
        if adding and call.text not in texts:
            held.append(call)
        elif not adding and call.text in texts:
            del held[texts.index(call.text)]
        elif not adding:
            self.absent.append(call)

    def _sum(self, links: list[tuple[str, Tree]], *, adding: bool) -> list[Product]:
        terms: dict[Product, None] = {}
        for sign, link in links:
            found = dict.fromkeys(self._expand(link, adding=adding == (sign == "+")))
            if sign == "+":
                terms |= found
                continue
            if found and not found.keys() & terms.keys():
                self.absent.append(link)
            terms = {term: None for term in terms if term not in found}
        return list(terms)

    def _operand(self, node: Tree, whole: Call, *, adding: bool) -> list[Product]:
        before = [*self.offsets, *self.special_terms]
        products = self._expand(node, adding=adding)
        if found := [call for call in (*self.offsets, *self.special_terms) if call not in before]:
            raise Fault(
                "special_term_in_interaction",
                "{special} cannot be part of {term:quoted}; add it on its own, with +",
                special=found[0].text,
                term=whole.text,
            )
        return products

    def _interaction(self, call: Call, *, adding: bool) -> list[Product]:
        if call.depth > limits.OPERATIONS_IN_A_ROW and not any(call_to(arg, "(") for arg in call.args):
            raise Fault(
                "term_too_long",
                "the term passes the limit of {limit} operations in a row; split it",
                limit=limits.OPERATIONS_IN_A_ROW,
            )
        left = self._operand(call.args[0], call, adding=adding)
        if call.function == "^":
            return _power(call, left)
        _check_no_repeat(call)
        right = self._operand(call.args[1], call, adding=adding)
        if call.function == "%in%":
            return _crossed(left, [frozenset().union(*right)])
        if call.function == "/":
            return list(dict.fromkeys([*left, *_crossed([frozenset().union(*left)], right)]))
        if call.function == "*":
            return list(dict.fromkeys([*left, *right, *_crossed(left, right)]))
        return _crossed(left, right)


def _check_no_repeat(call: Call) -> None:
    """Raise a fault if a product holds a variable twice, which R takes for the variable alone."""

    def factors(node: Tree) -> list[str]:
        product = call_to(node, "*", ":")
        return [factor for operand in product.args for factor in factors(operand)] if product else [node.text]

    *earlier, last = factors(call)
    if last in earlier and not last.startswith("(") and last != ".":
        raise Fault(
            "own_interaction",
            "in a formula {call:quoted} holds {variable} once, and no square of it; for the square, write "
            "{variable} + I({variable}^2)",
            call=call.text,
            variable=last,
        )


def _not_a_term(node: Tree) -> Fault:
    return Fault(
        "not_a_term",
        "{node:quoted} is not a term; put arithmetic in I(), and an odd column name in `backticks`",
        node=node.text,
    )


def _power(call: Call, base: list[Product]) -> list[Product]:
    """Expand a power such as `(a + b + c)^2` to the terms and their interactions up to that order."""
    power = call.args[1]
    if not isinstance(power, Number) or power.value < 1 or power.value % 1:
        raise Fault(
            "power_in_formula", "in a formula ^ makes interactions; for a power, write I({call})", call=call.text
        )
    if len(base) == 1:
        raise Fault(
            "needless_operator",
            "in a formula {call:quoted} is just {base}; for a power, write I({call})",
            call=call.text,
            base=call.args[0].text,
        )
    terms = base
    for _ in range(min(int(power.value), len(base)) - 1):
        terms = _crossed(base, terms)
    return terms


def _crossed(left: list[Product], right: list[Product]) -> list[Product]:
    terms: dict[Product, None] = {}
    for first in left:
        terms |= dict.fromkeys(first | second for second in right)
        if len(terms) > limits.TERMS:
            raise Fault(
                "formula_too_large",
                "the formula expands past the limit of {limit:,} terms; use fewer interactions",
                limit=limits.TERMS,
            )
    return list(terms)


def operands(variable: Tree) -> list[Tree]:
    """Return the expressions to evaluate for a variable: itself, or the columns that an i() crosses."""
    call = call_to(variable, "i")
    if call is None:
        return [variable]
    if extra := [keyword for keyword in call.keywords if keyword not in ("", "var", "ref", "keep")]:
        raise unknown("argument of i() named", extra[0], ["ref", "keep"])
    columns = [arg for keyword, arg in zip(call.keywords, call.args) if keyword in ("", "var")]
    if len(columns) not in (1, 2) or isinstance(columns[-1], Number | String):
        raise Fault(
            "unreadable_interaction",
            "cannot read {call:quoted}; write i(period, treated, ref = -1) or i(group, ref = 'a')",
            call=call.text,
        )
    return columns


def variables_in(formula: Formula) -> list[Tree]:
    """Return every expression that the formula evaluates, in any of the fits that stepwise calls such as sw() make."""
    variables: list[Tree] = []
    if formula.outcome:
        several = call_to(formula.outcome, "sw")
        variables += several.args if several else [formula.outcome]
    sides = [Terms(side) for side in (formula.regressors, formula.endogenous, formula.instruments) if side]
    sides += [Terms(side) for call in formula.special_terms() if call.function in BARS for side in call.args]
    variables += [part for side in sides for node in side.variables.values() for part in operands(node)]
    variables += [node for side in sides for node in side.offsets]
    calls = [call for call in formula.special_terms() if call.function not in BARS]
    variables += [arg for call in calls for arg in call.args if arg.names()]
    variables += [node for effect in formula.effect_terms() for node in effect.variables + effect.trends]
    return variables
