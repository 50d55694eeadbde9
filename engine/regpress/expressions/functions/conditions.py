"""Comparisons, three-valued logic and choices."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from regpress.expressions.functions.dates import as_date
from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import Floats, Vector, common, logical
from regpress.notices.faults import Fault


def comparable(x: Vector, y: Vector, ordering: bool = False) -> tuple[Floats, Floats]:
    """Numbers that compare as the values do."""
    kinds = {x.kind, y.kind}
    if "date" in kinds and "text" in kinds:
        return as_date(x).values, as_date(y).values
    if x.is_categorical != y.is_categorical:
        words, other = (x, y) if x.is_categorical else (y, x)
        if ordering and len(words.trusted()) > 1 and not other.missing.all():
            words.numbers()
        if other.kind == "number" and len(words.trusted()) == 1 and (parsed := _number_in(words)) is not None:
            return (parsed, y.values) if words is x else (x.values, parsed)
    if ordering and "factor" in kinds and x.is_categorical and y.is_categorical:
        levels = x.levels if x.kind == "factor" else y.levels
        if outside := {*x.used_levels(), *y.used_levels()} - set(levels):
            raise Fault(
                "unordered_level",
                "{outside:quoted} is not a level of the factor, so it has no place in its order",
                outside=min(outside),
            )
        return x.relevelled(levels).values, y.relevelled(levels).values
    first, second = common([x, y])
    return first.values, second.values


def _number_in(word: Vector) -> Floats | None:
    try:
        return np.array([float(word.texts()[0] or "nan")])
    except ValueError:
        return None


def _comparison(name: str, compare: Callable[[Floats, Floats], Any]) -> None:
    @register(Shape.ELEMENTWISE, name)
    def run(x: Vector, y: Vector) -> Vector:
        left, right = comparable(x, y, ordering=name not in ("==", "!="))
        return logical(compare(left, right), np.isnan(left) | np.isnan(right))


for _name, _word in {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}.items():
    _comparison(_name, getattr(operator, _word))


@register(Shape.FIRST_ELEMENTWISE, "%in%")
def within(x: Vector, table: Vector) -> Vector:
    left, right = comparable(x, table)
    return logical(np.isin(left, right) | (np.isnan(left) & np.isnan(right).any()))


@register(Shape.ELEMENTWISE, "between")
def between(x: Vector, left: Vector, right: Vector) -> Vector:
    (low, above), (below, high) = comparable(left, x, True), comparable(x, right, True)
    return both(logical(low <= above, np.isnan(low + above)), logical(below <= high, np.isnan(below + high)))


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
    return logical(np.isfinite(x.numbers()))


@register(Shape.ELEMENTWISE, "ifelse", "if_else")
def ifelse(test: Vector, yes: Vector, no: Vector) -> Vector:
    yes, no = common([yes, no])
    chosen = np.where(test.missing, np.nan, np.where(test.numbers() != 0, yes.values, no.values))
    return Vector(chosen, yes.kind, yes.levels, objection=yes.objection or no.objection)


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
