"""Comparisons, three-valued logic and choices."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regpress.expressions.combining import common
from regpress.expressions.comparison import comparable, split_table_by_comparison
from regpress.expressions.registry import FUNCTIONS, Shape, register
from regpress.expressions.vector import Floats, Vector, logical
from regpress.notices.faults import Fault


def _comparison(name: str, compare: Callable[[Floats, Floats], Any]) -> None:
    @register(Shape.ELEMENTWISE, name)
    def run(x: Vector, y: Vector) -> Vector:
        left, right = comparable(x, y, ordering=name not in ("==", "!="))
        return logical(compare(left, right), np.isnan(left) | np.isnan(right))


for _name, _word in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items():
    _comparison(_name, getattr(operator, _word))


@register(Shape.FIRST_ELEMENTWISE, "%in%")
def within(x: Vector, table: Vector) -> Vector:
    found = x.missing & table.missing.any()
    for part in split_table_by_comparison(x, table):
        left, right = comparable(x, part)
        found |= np.isin(left, right)
    return logical(found)


@register(Shape.ELEMENTWISE, "between")
def between(x: Vector, left: Vector, right: Vector) -> Vector:
    at_most = FUNCTIONS["<="].load()
    return both(at_most(left, x), at_most(x, right))


@register(Shape.ELEMENTWISE, "!")
def negation(x: Vector) -> Vector:
    return logical(x.numbers() == 0, x.missing)


@register(Shape.ELEMENTWISE, "&")
def both(x: Vector, y: Vector) -> Vector:
    false = (x.numbers() == 0) | (y.numbers() == 0)
    return logical(~false, ~false & (x.missing | y.missing))


@register(Shape.ELEMENTWISE, "|")
def either(x: Vector, y: Vector) -> Vector:
    return negation(both(negation(x), negation(y)))


@register(Shape.ELEMENTWISE, "xor")
def xor(x: Vector, y: Vector) -> Vector:
    return logical((x.numbers() != 0) != (y.numbers() != 0), x.missing | y.missing)


@register(Shape.ELEMENTWISE, "is.na")
def is_na(x: Vector) -> Vector:
    return logical(x.missing)


@register(Shape.ELEMENTWISE, "is.finite")
def is_finite(x: Vector) -> Vector:
    return logical(np.isfinite(x.as_codes().without_labels().numbers()))


@register(Shape.ELEMENTWISE, "ifelse", "if_else")
def ifelse(test: Vector, yes: Vector, no: Vector, missing: Vector | None = None) -> Vector:
    yes, no, *others = common([yes, no] if missing is None else [yes, no, missing])
    where_missing = others[0].values if others else np.nan
    chosen = np.where(test.missing, where_missing, np.where(test.numbers() != 0, yes.values, no.values))
    return replace(yes, values=chosen, names=(), per_group=False, objection=yes.objection or no.objection)


@register(Shape.ELEMENTWISE, "case_when")
def case_when(*tests_and_values: Vector, **_: Vector) -> Vector:
    if not tests_and_values:
        raise Fault("no_cases", "case_when() needs at least one case, such as x > 0 ~ 'high'")
    values = common(tests_and_values[1::2])
    tests = [(test.numbers() != 0) & ~test.missing for test in tests_and_values[::2]]
    return values[0].with_values(np.select(tests, [value.values for value in values], np.nan))


@register(Shape.ELEMENTWISE, "coalesce")
def coalesce(x: Vector, *others: Vector) -> Vector:
    values = common([x, *others])
    return values[0].with_values(np.select([~v.missing for v in values], [v.values for v in values], np.nan))


@register(Shape.ELEMENTWISE, "na_if")
def na_if(x: Vector, y: Vector) -> Vector:
    left, right = comparable(x, y)
    return x.with_values(np.where(left == right, np.nan, x.values))
