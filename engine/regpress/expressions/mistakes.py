"""Calls that R computes without complaint, though they hardly ever mean what was intended."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from regpress.expressions.syntax import Call, Name, Number, String, Tree, call_to
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault

CONNECTIVES = ("|", "&", "xor")
ORDERINGS = ("<", "<=", ">", ">=")
_MATCHES = ("==", "!=", "%in%")


def is_condition(x: Vector) -> bool:
    """Return whether it holds only true and false, or 1 and 0."""
    codes = x.as_codes()
    if codes.kind != "number":
        return codes.kind == "logical"
    return bool(np.isin(codes.values[~codes.missing], (0, 1)).all())


def _is_literal(tree: Tree) -> bool:
    """Return whether it is numbers or text, written out."""
    if call := call_to(tree, "(", "-", "+", "!", "c", ":"):
        return all(map(_is_literal, call.args))
    return isinstance(tree, Number | String)


def _is_missing(tree: Tree) -> bool:
    return isinstance(tree, Name) and tree.name == "NA"


def joined_parts(tree: Tree) -> Iterator[Tree]:
    """Yield the operands of a run of `|` and `&`, from left to right."""
    if call := call_to(tree, *CONNECTIVES):
        for operand in call.args:
            yield from joined_parts(operand)
    else:
        yield tree


def check_written_conditions(call: Call) -> None:
    """Refuse a number or a text that is written out beside `|` or `&`, as in `x == 12 | 16`."""
    parts = list(joined_parts(call))
    for position, part in enumerate(parts):
        follows_match = position > 0 and call_to(parts[position - 1], *_MATCHES) is not None
        if _is_literal(part) or (follows_match and _is_missing(part)):
            values = takewhile(lambda tree: _is_literal(tree) or _is_missing(tree), parts[position:])
            raise _not_a_condition(call, parts[position - 1] if position else None, list(values), are_constants=True)


def check_conditions(call: Call, values: Sequence[Vector], are_constants: Sequence[bool]) -> None:
    """Refuse an operand of `|` or `&` that is not true or false. After `==`, neither is a parameter that is 0 or 1."""
    for position, (operand, value) in enumerate(zip(call.args, values)):
        before = [*joined_parts(call.args[0])][-1] if position else None
        is_listed = are_constants[position] and value.kind != "logical" and before and call_to(before, *_MATCHES)
        if is_listed or not is_condition(value):
            raise _not_a_condition(call, before, [operand], are_constants=are_constants[position])


def _not_a_condition(call: Call, before: Tree | None, values: Sequence[Tree], *, are_constants: bool) -> Fault:
    """Return the fault for values that stand where a condition is needed.

    `before` is the operand to the left of the values, which they were probably meant to continue.
    """
    cure = "give each side a comparison of its own, as in x > 1 & x < 5, or list the values, as in x %in% c(1, 5)"
    match = call_to(before, *_MATCHES) if before else None
    if match and are_constants:
        subject, first = match.args
        written = ", ".join(value.text for value in (first, *values))
        cure = f"to match any of the values, write {subject.text} %in% c({written})"
        if match.function == "!=":
            each = " & ".join(
                f"!is.na({subject.text})" if _is_missing(value) else f"{subject.text} != {value.text}"
                for value in (first, *values)
            )
            cure = f"to leave out all of the values, write {each}; !({subject.text} %in% c({written})) is the same "
            cure += "where nothing is missing"
    elif not are_constants:
        cure = f"give it a comparison of its own, as in {values[0].text} > 0 or {values[0].text} %in% c(1, 2)"
    return Fault(
        "operand_not_a_condition",
        "in {call:quoted}, {operand} is not a condition; {cure}",
        call=call.text,
        operand=values[0].text,
        cure=cure,
    )


def chained(first: Call, operator: str, last: Tree) -> Fault:
    """Return the fault for `a < x < b`, where `first` is `a < x`."""
    return Fault(
        "chained_comparison",
        "{source:quoted} chains comparisons; write {first} & {second}",
        source=f"{first.text} {operator} {last.text}",
        first=first.text,
        second=Call(operator, (first.args[1], last)).text,
    )


def check_not_chained(call: Call, values: Sequence[Vector]) -> None:
    """Refuse `(a < x) < b`, which compares true or false with a number that neither can reach."""
    for position, operand in enumerate(call.args):
        bracket = call_to(operand, "(")
        inner = call_to(bracket.args[0], *ORDERINGS) if bracket else None
        other = values[1 - position]
        if inner is None or other.kind != "number" or not (np.abs(other.values - 0.5) > 0.5).any():
            continue
        if position == 0:
            raise chained(inner, call.function, call.args[1])
        raise chained(Call(call.function, (call.args[0], inner.args[0])), inner.function, inner.args[1])


def extreme_of_columns(call: Call) -> Fault:
    """Return the fault for `max(x, 5)` where a value for each row may be meant."""
    values = ", ".join(arg.text for keyword, arg in zip(call.keywords, call.args) if not keyword)
    settings = "".join(f", {keyword} = {arg.text}" for keyword, arg in zip(call.keywords, call.args) if keyword)
    return Fault(
        "extreme_of_columns",
        "{call:quoted} gives one value for all the rows; write p{call_text} for each row's own, "
        "or {function}(c({values}){settings}) for the one",
        call=call.text,
        call_text=call.text,
        function=call.function,
        values=values,
        settings=settings,
    )
