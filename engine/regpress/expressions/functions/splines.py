"""Regression splines with the bases of R's splines package. New data reuse the knots of a model's own."""

from typing import Any

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call
from regpress.expressions.vector import Floats, Vector, number
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError

MAX_COLUMNS = 200
_CUBIC = number(3)


def _too_few_values(call: Call) -> Fault:
    return InsufficientDataError(
        "too_few_values_for_spline",
        "{call} has too few distinct values between its ends for its knots; lower `df`, or give `knots` inside them",
        call=call.text,
    )


def _quantile_knots(x: Floats, count: int, ends: Floats, call: Call) -> Floats:
    """Return knots at equally spaced quantiles. Any that fall on an end move an eighth of the way to the next knot."""
    inside = x[(ends[0] <= x) & (x <= ends[1])]
    if not len(inside):
        raise _too_few_values(call)
    knots = np.quantile(inside, np.linspace(0, 1, count + 2)[1:-1])
    for end in ends:
        is_on_end = knots == end
        if is_on_end.any():
            if is_on_end.all():
                raise _too_few_values(call)
            others = knots[~is_on_end]
            knots[is_on_end] += (others[np.abs(others - end).argmin()] - end) / 8
    return knots


def _knots(
    scope: Scope, call: Call, x: Floats, fewest: int, df: Vector | None, knots: Vector | None, ends: Vector | None
) -> Floats:
    """Return the lower end, the interior knots and the upper end.

    With no interior knot the basis has `fewest` columns.
    """
    memory = {} if scope.memory is None else scope.memory
    key = f"knots of {call.text}"
    if key in memory:
        return memory[key].values
    count = 0 if df is None else df.integer("`df`", fewest) - fewest
    columns = fewest + (count if knots is None else len(knots))
    if columns > MAX_COLUMNS:
        raise Fault(
            "too_many_spline_columns",
            "the spline would have {columns:,} columns and the limit is {limit}; {cure}",
            columns=columns,
            limit=MAX_COLUMNS,
            cure="lower `df`" if knots is None else "give fewer `knots`",
        )
    finite = x[np.isfinite(x)]
    if not len(finite):
        raise _too_few_values(call)
    boundary = np.array([finite.min(), finite.max()]) if ends is None else np.sort(ends.numbers())
    if boundary.shape != (2,):
        raise Fault("boundary_knots", "`Boundary.knots` is two numbers; write it as c(low, high)")
    interior = _quantile_knots(finite, count, boundary, call) if knots is None else np.sort(knots.numbers())
    if not (boundary[0] < boundary[1] and ((boundary[0] < interior) & (interior < boundary[1])).all()):
        raise _too_few_values(call)
    memory[key] = Vector(np.concatenate([boundary[:1], interior, boundary[1:]]))
    return memory[key].values


def _b_splines(knots: Floats, degree: int, rows: int) -> Any:
    """Return the whole basis as one function, which beyond the ends continues the outermost polynomials."""
    from scipy.interpolate import BSpline

    count = len(knots) + degree - 1
    limits.check_size(rows, count, "the spline")
    return BSpline(np.pad(knots, degree, mode="edge"), np.eye(count), degree)


def _numbered(basis: Floats) -> Vector:
    return Vector(basis, names=tuple(str(number) for number in range(1, basis.shape[1] + 1)))


@register(Shape.WHOLE, "bs")
def b_spline(
    scope: Scope,
    call: Call,
    x: Vector,
    df: Vector | None = None,
    knots: Vector | None = None,
    degree: Vector = _CUBIC,
    intercept: Vector = NO,
    boundary_knots: Vector | None = None,
) -> Vector:
    values = x.numbers().ravel()
    power = degree.integer("the degree", 1)
    if power > 25:
        raise Fault("degree_too_high", "bs() goes to degree 25 at most; for more flexibility, raise `df`")
    first = 0 if intercept.scalar("intercept") else 1
    fewest = power + 1 - first
    basis = _b_splines(_knots(scope, call, values, fewest, df, knots, boundary_knots), power, len(values))
    return _numbered(basis(values)[:, first:])


@register(Shape.WHOLE, "ns")
def natural_spline(
    scope: Scope,
    call: Call,
    x: Vector,
    df: Vector | None = None,
    knots: Vector | None = None,
    intercept: Vector = NO,
    boundary_knots: Vector | None = None,
) -> Vector:
    """Cubic between the ends, and linear beyond them."""
    values = x.numbers().ravel()
    first = 0 if intercept.scalar("intercept") else 1
    fewest = 2 - first
    all_knots = _knots(scope, call, values, fewest, df, knots, boundary_knots)
    ends = all_knots[[0, -1]]
    basis = _b_splines(all_knots, 3, len(values))
    nearest = np.clip(values, *ends)
    columns = basis(nearest) + (values - nearest)[:, None] * basis(nearest, nu=1)
    # The combinations whose second derivative is zero at both ends. Adding 0.0 turns -0.0, which would flip a
    # reflection and so change which combinations they are, into 0.0.
    rotation, _ = np.linalg.qr(basis(ends, nu=2)[:, first:].T + 0.0, mode="complete")
    return _numbered(columns[:, first:] @ rotation[:, 2:])
