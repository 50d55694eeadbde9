"""R's model formulas, with fixest's parts for fixed effects and instruments."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from regpress.expressions.evaluate import check_calls
from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call, Name, Node, Number, String, call_to
from regpress.notices import limits
from regpress.notices.faults import Fault, Faults, unknown
from regpress.spec.loader import Located
from regpress.spec.params import Params
from regpress.spec.parts import Word

# A term is the variables that it multiplies, each known by its text.
Product = frozenset[str]
_DOTS = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|(?<![\w.])(\.\.[\w-]*\w|\.)(?![\w.])""")


def _chain(node: Node, *operators: str) -> list[tuple[str, Node]]:
    """`a + b - c` as its operands, each with the operator before it."""
    links = []
    while (call := call_to(node, *operators)) and len(call.args) == 2:
        links.append((call.function, call.args[1]))
        node = call.args[0]
    return [(operators[0], node), *reversed(links)]


@dataclass(frozen=True, eq=False)
class Formula:
    outcome: Node | None
    regressors: Node
    effects: Node | None = None
    endogenous: Node | None = None
    instruments: Node | None = None

    def effect_variables(self) -> list[list[Node]]:
        """Each fixed effect as the variables that `^` combines in it."""

        def combined(node: Node) -> list[Node]:
            if call := call_to(node, "^", ":"):
                return [variable for arg in call.args for variable in combined(arg)]
            if not isinstance(node, Name) and not (isinstance(node, Call) and node.function[0].isalpha()):
                raise Fault(
                    "not_a_fixed_effect",
                    "{node:quoted} is not a fixed effect; list columns with +, and combine them with ^",
                    node=node.text,
                )
            return [node]

        def effects(node: Node) -> list[list[Node]]:
            found: dict[str, list[Node]] = {}
            for sign, link in _chain(node, "+", "-"):
                inner = call_to(link, "(")
                for effect in effects(inner.args[0]) if inner else [] if link.text in "01" else [combined(link)]:
                    name = "^".join(variable.text for variable in effect)
                    found = found | {name: effect} if sign == "+" else {k: v for k, v in found.items() if k != name}
            return list(found.values())

        return effects(self.effects) if self.effects else []


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    top = call_to(parse(text), "~")
    if top is None:
        raise Fault("not_a_formula", "{text:quoted} is not a formula; write it as outcome ~ terms", text=text)
    instruments = None
    if len(top.args) == 2 and (inner := call_to(top.args[0], "~")):
        top, instruments = inner, top.args[1]
    parts = [part for _, part in _chain(top.args[-1], "|")]
    endogenous = parts.pop() if instruments and len(parts) > 1 else None
    misplaced = call_to(top.args[0], "~") or (instruments and (call_to(instruments, "|") or not endogenous))
    if len(parts) > 2 or misplaced:
        raise Fault(
            "formula_parts",
            "cannot read {text:quoted}; the order is y ~ x | fixed effects | endogenous ~ instruments",
            text=text,
        )
    outcome = top.args[0] if len(top.args) == 2 else None
    return Formula(outcome, parts[0], parts[1] if parts[1:] else None, endogenous, instruments)


def _substituted(text: str, replacement_for: Callable[[str], str | None]) -> str:
    def replace(match: re.Match[str]) -> str:
        if not match[1] or (new := replacement_for(match[1])) is None:
            return match[0]
        before, after = text[: match.start()].rstrip()[-1:], text[match.end() :].lstrip()[:1]
        is_summand = before in "+~|(" and after in "+-|~)" and (before != "+" or "-" not in new)
        return new if is_summand or re.fullmatch(r"[\w.]+", new) else f"({new})"

    return _DOTS.sub(replace, text)


def _with_dot(node: Node | None, base: Node | None) -> str:
    return _substituted(node.text, lambda dots: base.text if base and dots == "." else None) if node else ""


def _joined(outcome: str, regressors: str, effects: str, endogenous: str, instruments: str) -> str:
    parts = [regressors, effects * (effects not in "01"), f"{endogenous} ~ {instruments}" * bool(endogenous)]
    return f"{outcome} ~ {' | '.join(filter(None, parts))}".strip()


def extended(text: str, base_text: str) -> str:
    """Fill each `.` with that side of the base formula. A `.` among the regressors keeps the parts not restated."""
    new, base = parse_formula(text), parse_formula(base_text)
    kept = base if "." in new.regressors.names() else Formula(None, base.regressors)
    return _joined(
        _with_dot(new.outcome or Name("."), base.outcome),
        _with_dot(new.regressors, base.regressors),
        _with_dot(new.effects, base.effects or Number(0)) or _with_dot(kept.effects, None),
        _with_dot(new.endogenous, base.endogenous) or _with_dot(kept.endogenous, None),
        _with_dot(new.instruments, base.instruments) or _with_dot(kept.instruments, None),
    )


def with_outcome(text: str, outcome: str) -> str:
    formula = parse_formula(text)
    uses_dot = formula.outcome is not None and "." in formula.outcome.names()
    others = (formula.regressors, formula.effects, formula.endogenous, formula.instruments)
    left = _with_dot(formula.outcome, parse(outcome)) if uses_dot else outcome
    return _joined(left, *(_with_dot(part, None) for part in others))


def with_term_sets(text: str, sets: Mapping[str, Sequence[str]]) -> str:
    def members(dots: str) -> str | None:
        if dots == ".":
            return None
        if dots[2:] not in sets:
            raise unknown("term set", dots[2:], sets)
        return " + ".join(sets[dots[2:]]) or "1"

    for _ in range(len(sets) + 1):
        if (expanded := _substituted(text, members)) == text:
            return text
        if len(text := expanded) > limits.SPEC_BYTES // 50:
            break
    raise Fault("term_set_cycle", "the term sets in this formula contain each other without end; remove the loop")


class Terms:
    """One side of a formula, expanded as R's terms() does."""

    def __init__(self, node: Node, dot: Sequence[str] = ()) -> None:
        self.variables: dict[str, Node] = {}
        self.offsets: list[Node] = []
        self.intercept, self.dot = True, dot
        self.products = sorted(self.expand(node, True), key=len)

    def ordered(self, product: Product) -> list[Node]:
        return [node for text, node in self.variables.items() if text in product]

    def expand(self, node: Node, adding: bool) -> list[Product]:
        call = node if isinstance(node, Call) else None
        operator = call.function if call else ""
        if call and operator in ("+", "-") and len(call.args) == 2:
            terms: dict[Product, None] = {}
            for sign, link in _chain(node, "+", "-"):
                found = dict.fromkeys(self.expand(link, adding == (sign == "+")))
                terms = terms | found if sign == "+" else {term: None for term in terms if term not in found}
            return list(terms)
        if call and operator in ("(", "+", "-"):
            return self.expand(call.args[0], adding == (operator != "-")) * (operator != "-")
        if call and operator in (":", "*", "/", "%in%", "^"):
            if call.depth > limits.OPERATIONS_IN_A_ROW and not any(call_to(arg, "(") for arg in call.args):
                raise Fault(
                    "term_too_long",
                    "the term passes the limit of {limit} operations in a row",
                    limit=limits.OPERATIONS_IN_A_ROW,
                )
            return self.combine(call, adding)
        if isinstance(node, Number) and node.value in (0, 1):
            self.intercept = adding == (node.value == 1)
            return []
        if call and operator == "|" and isinstance(call.args[0], Number):
            raise Fault(
                "no_random_effects",
                "there are no random effects; for fixed ones, end the formula with `| {args}`",
                args=call.args[1].text,
            )
        if isinstance(node, Number | String) or operator in ("|", "~"):
            raise Fault(
                "not_a_term",
                "{node:quoted} is not a term; put arithmetic in I(), and an odd column name in `backticks`",
                node=node.text,
            )
        if operator == "offset":
            self.offsets.append(node)
            return []
        nodes = [Name(name) for name in self.dot] if node.text == "." else [node]
        self.variables |= {part.text: part for part in nodes}
        return [frozenset([part.text]) for part in nodes]

    def combine(self, call: Call, adding: bool) -> list[Product]:
        left = self.expand(call.args[0], adding)
        if call.function == "^":
            power = call.args[1]
            if not isinstance(power, Number) or power.value < 1 or power.value % 1:
                raise Fault(
                    "power_in_formula",
                    "in a formula ^ makes interactions; for a power, write I({call})",
                    call=call.text,
                )
            if len(left) == 1:
                raise Fault(
                    "needless_operator",
                    "in a formula {call:quoted} is just {args}; for a power, write I({call})",
                    call=call.text,
                    args=call.args[0].text,
                )
            terms = left
            for _ in range(min(int(power.value), len(left)) - 1):
                terms = _crossed(left, terms)
            return terms
        right = self.expand(call.args[1], adding)
        if call.function == "%in%":
            return _crossed(left, [frozenset().union(*right)])
        if call.function == "/":
            return list(dict.fromkeys([*left, *_crossed([frozenset().union(*left)], right)]))
        return list(dict.fromkeys([*(left + right) * (call.function == "*"), *_crossed(left, right)]))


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


def operands(variable: Node) -> list[Node]:
    """The expressions to evaluate for a variable: itself, or the columns that an i() crosses."""
    if not (call := call_to(variable, "i")):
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


def variables_in(formula: Formula) -> list[Node]:
    """Every expression that the formula evaluates."""
    sides = [Terms(side) for side in (formula.regressors, formula.endogenous, formula.instruments) if side]
    variables = [part for side in sides for node in side.variables.values() for part in operands(node)]
    variables += [node for side in sides for node in side.offsets]
    variables += [node for effect in formula.effect_variables() for node in effect]
    return [formula.outcome, *variables] if formula.outcome else variables


class FormulaText(Word):
    """A formula in a spec, checked when the spec is read."""

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        faults = Faults()
        for node in variables_in(parse_formula(str(value))):
            with faults.catching():
                check_calls(node, params)
        faults.check()
        return cls(value, value.place)
