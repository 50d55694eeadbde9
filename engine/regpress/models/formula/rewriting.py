"""Formulas made from formulas: by `extends`, `outcomes`, term sets and sw()."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Call, Name, Number, Tree, call_to
from regpress.models.formula.parser import STEPWISE, Formula, parse_formula
from regpress.notices import limits
from regpress.notices.faults import Fault, unknown

MAX_FITS = 500
# `.` and `..name`, outside quotes.
_DOTS = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|(?<![\w.])(\.\.[\w-]*\w|\.)(?![\w.])""")


def _bracketed_if_needed(before: str, new: str, after: str) -> str:
    """Return the text to insert between `before` and `after`, in brackets if its meaning needs them."""
    left = before.rstrip()[-1:]
    right = after.lstrip()[:1]
    is_summand = left in "+~|(" and right in "+-|~)" and (left != "+" or "-" not in new)
    return new if is_summand or re.fullmatch(r"[\w.]+", new) else f"({new})"


def _substituted(text: str, replacement_for: Callable[[str], str | None]) -> str:
    def replace(match: re.Match[str]) -> str:
        new = replacement_for(match[1]) if match[1] else None
        if new is None:
            return match[0]
        return _bracketed_if_needed(text[: match.start()], new, text[match.end() :])

    return _DOTS.sub(replace, text)


def with_dot(text: str, replacement: str) -> str:
    """Return the text with `replacement`, in brackets, in place of each `.`."""
    return _DOTS.sub(lambda match: f"({replacement})" if match[1] == "." else match[0], text)


def _text(part: Tree | None, dot: Tree | None = None) -> str:
    """Return the text of a part of a formula, with `dot` in place of each `.`."""
    if part is None:
        return ""
    return _substituted(part.text, lambda dots: dot.text if dot and dots == "." else None)


def _joined(outcome: str, regressors: str, effects: str, endogenous: str, instruments: str) -> str:
    parts = [regressors]
    if effects not in ("", "0", "1"):
        parts.append(effects)
    if endogenous:
        parts.append(f"{endogenous} ~ {instruments}")
    return f"{outcome} ~ {' | '.join(parts)}".strip()


def _with_left_side(formula: Formula, outcome: str) -> str:
    right = (formula.regressors, formula.effects, formula.endogenous, formula.instruments)
    return _joined(outcome, *map(_text, right))


def _written_out(text: str) -> str:
    """Return the formula with each part spaced as its syntax tree writes it."""
    formula = parse_formula(text)
    return _with_left_side(formula, _text(formula.outcome))


def extended(text: str, base_text: str) -> str:
    """Fill each `.` with that side of the base formula. A `.` among the regressors keeps the parts not restated."""
    new = parse_formula(text)
    base = parse_formula(base_text)
    kept = base if "." in new.regressors.names() else Formula(None, base.regressors)
    return _joined(
        _text(new.outcome or Name("."), base.outcome),
        _text(new.regressors, base.regressors),
        _text(new.effects, base.effects or Number(0)) or _text(kept.effects),
        _text(new.endogenous, base.endogenous) or _text(kept.endogenous),
        _text(new.instruments, base.instruments) or _text(kept.instruments),
    )


def with_outcome(text: str, outcome: str) -> str:
    formula = parse_formula(text)
    uses_dot = formula.outcome is not None and "." in formula.outcome.names()
    return _with_left_side(formula, _text(formula.outcome, parse(outcome)) if uses_dot else outcome)


def with_term_sets(text: str, sets: Mapping[str, Sequence[str]]) -> str:
    def members(dots: str) -> str | None:
        if dots == ".":
            return None
        name = dots.removeprefix("..")
        if name not in sets:
            raise unknown("term set", name, sets)
        return " + ".join(sets[name]) or "1"

    for _ in range(len(sets) + 1):
        expanded = _substituted(text, members)
        if expanded == text:
            return text
        if len(expanded) > limits.SPEC_BYTES // 50:
            break
        text = expanded
    raise Fault("term_set_cycle", "the term sets in this formula contain each other without end; remove the loop")


def _stepwise_calls(text: str) -> list[Call]:
    nodes = (node for part in parse_formula(text).parts() for node in part.walk())
    return [call for node in nodes if (call := call_to(node, *STEPWISE))]


def _steps(call: Call) -> list[str]:
    """Return the text that replaces a stepwise call in each fit. An empty text stands for no term."""
    if not call.args or any(call.keywords):
        raise Fault(
            "stepwise_arguments",
            "{call:quoted} must list terms; write {function}(a, b)",
            call=call.text,
            function=call.function,
        )
    steps = [arg.text for arg in call.args]
    if call.function.startswith("csw"):
        steps = [" + ".join(steps[:count]) for count in range(1, len(steps) + 1)]
    return ["", *steps] if call.function.endswith("0") else steps


def _with_step(before: str, step: str, after: str) -> str:
    if step:
        return before + _bracketed_if_needed(before, step, after) + after
    if before.endswith(" + "):
        return before.removesuffix(" + ") + after
    if after.startswith(" + "):
        return before + after.removeprefix(" + ")
    return f"{before}1{after}"


def check_fit_count(count: int) -> None:
    if count > MAX_FITS:
        raise Fault(
            "too_many_fits",
            "the model makes {count:,} fits and the limit is {limit}; split it into several models",
            count=count,
            limit=MAX_FITS,
        )


def stepwise(text: str) -> list[str]:
    """Return the formulas that sw(), csw(), sw0() and csw0() stand for.

    A later call changes more slowly than an earlier.
    """
    return [formula for formula, _ in formulas_with_steps(text)]


def formulas_with_steps(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """Return each of `stepwise(text)` with the step that it takes in each call, from left to right."""
    calls = _stepwise_calls(text)
    if not calls:
        return [(text, ())]
    check_fit_count(math.prod(len(_steps(call)) for call in calls))
    before, _, after = _written_out(text).rpartition(calls[-1].text)
    return [
        (formula, (*earlier, step))
        for step in _steps(calls[-1])
        for formula, earlier in formulas_with_steps(_written_out(_with_step(before, step, after)))
    ]


def is_stepwise(text: str) -> bool:
    return bool(_stepwise_calls(text))
