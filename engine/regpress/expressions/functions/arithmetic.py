"""Arithmetic and mathematical functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from regpress.expressions.periods import common_periods, in_time_order
from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import (
    SECONDS_A_DAY,
    Floats,
    Kind,
    Vector,
    logical,
    milliseconds,
    number,
    survives_single_precision,
)
from regpress.notices.faults import Fault

ZERO = number(0)
ONE = number(1)
NO = logical(False)
_SIGNIFICANT_DIGITS = number(6)


def _result(values: Floats, *sources: Vector, kind: Kind = "number") -> Vector:
    """Return the values as a vector, with the names of the first source that has as many."""
    for source in sources:
        if source.names and len(source.names) == values.shape[-1]:
            return Vector(values, kind, names=source.names)
    return Vector(values, kind)


@register(Shape.ELEMENTWISE, "(", "I", "offset")
def identity(x: Vector) -> Vector:
    return x


@register(Shape.ELEMENTWISE, "+")
def plus(x: Vector, y: Vector = ZERO) -> Vector:
    if x.kind == y.kind == "date":
        raise Fault("dates_added", "two dates cannot be added; add days() or hours(), or subtract one from the other")
    return _result(x.numbers() + y.numbers(), x, y, kind="date" if "date" in (x.kind, y.kind) else "number")


@register(Shape.ELEMENTWISE, "-")
def minus(x: Vector, y: Vector | None = None) -> Vector:
    if y is None:
        return replace(_result(-x.numbers(), x), single_precision=x.single_precision)
    if x.kind == y.kind == "date":
        return _result((milliseconds(x.values) - milliseconds(y.values)) / (SECONDS_A_DAY * 1000), x, y)
    return _result(x.numbers() - y.numbers(), x, y, kind="date" if x.kind == "date" else "number")


@register(Shape.ELEMENTWISE, "abs")
def absolute(x: Vector) -> Vector:
    return replace(_result(np.abs(x.numbers()), x), single_precision=x.single_precision)


def _binary(name: str, operation: Callable[[Floats, Floats], Floats]) -> None:
    register(Shape.ELEMENTWISE, name)(lambda x, y: _result(operation(x.numbers(), y.numbers()), x, y))


def _unary(name: str, operation: Callable[[Floats], Floats]) -> None:
    register(Shape.ELEMENTWISE, name)(lambda x: _result(operation(x.numbers()), x))


def _special(name: str) -> Callable[..., Floats]:
    def run(*args: Any) -> Floats:
        from scipy import special

        return getattr(special, name)(*args)

    return run


_binary("*", np.multiply)
_binary("/", np.divide)
_binary("^", np.power)
_binary("%%", np.mod)
_binary("%/%", np.floor_divide)
for _name in ("exp", "expm1", "log1p", "log2", "log10", "sqrt", "sign", "floor", "trunc"):
    _unary(_name, getattr(np, _name))
for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _unary(_name, getattr(np, _name))
    _unary(f"a{_name}", getattr(np, f"arc{_name}"))
_unary("ceiling", np.ceil)
_unary("lgamma", _special("gammaln"))


@register(Shape.ELEMENTWISE, "gamma")
def gamma(x: Vector) -> Vector:
    values = x.numbers()
    return _result(np.where(values == 0, np.nan, _special("gamma")(values)), x)


@register(Shape.ELEMENTWISE, "log")
def log(x: Vector, base: Vector | None = None) -> Vector:
    if base is None:
        return _result(np.log(x.numbers()), x)
    # log10 and log2 are exact at their own powers, where a ratio of logarithms is not.
    exact = {10.0: np.log10, 2.0: np.log2}.get(base.numbers().item()) if base.values.size == 1 else None
    return _result(exact(x.numbers()) if exact else np.log(x.numbers()) / np.log(base.numbers()), x)


def _rounded(values: Floats, digits: Floats) -> Floats:
    """Round as R 4 does: to the nearer of the two neighbours with so many digits, and on a tie to the even one."""
    scale = 10.0**digits
    below = np.floor(values * scale)
    down = below / scale
    up = np.ceil(values * scale) / scale
    rise = (up - values < values - down) | ((up - values == values - down) & (below % 2 == 1))
    return np.where(np.abs(values * scale) >= 1e15, values, np.where(rise, up, down))


@register(Shape.ELEMENTWISE, "round")
def round_(x: Vector, digits: Vector = ZERO) -> Vector:
    return _result(_rounded(x.numbers(), np.floor(digits.numbers() + 0.5)), x)


@register(Shape.ELEMENTWISE, "signif")
def signif(x: Vector, digits: Vector = _SIGNIFICANT_DIGITS) -> Vector:
    values = x.numbers()
    places = np.maximum(np.rint(digits.numbers()), 1) - 1 - np.floor(np.log10(np.abs(values)))
    up = 10.0 ** np.maximum(places, 0)
    down = 10.0 ** np.maximum(-places, 0)
    rounded = np.rint(values * up / down) * down / up
    return _result(np.where(np.isfinite(rounded) | digits.missing, rounded, values), x)


def _parallel(name: str, keeping_missing: np.ufunc, skipping_missing: np.ufunc) -> None:
    @register(Shape.ELEMENTWISE, name)
    def extreme(x: Vector, *others: Vector, na_rm: Vector = NO) -> Vector:
        choose = skipping_missing if na_rm.scalar("na.rm") else keeping_missing
        if periods := common_periods([in_time_order(part) for part in (x, *others)]):
            return periods[0].with_values(reduce(choose, [part.values for part in periods]))
        values = reduce(choose, [other.numbers() for other in others], x.numbers())
        if any(part.kind == "date" for part in (x, *others)):
            return Vector(values, "date")
        has_single = any(part.single_precision for part in (x, *others))
        return Vector(values, single_precision=has_single and survives_single_precision(values))


_parallel("pmin", np.minimum, np.fmin)
_parallel("pmax", np.maximum, np.fmax)
