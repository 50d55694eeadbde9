"""Transformations that learn constants from a model's data and reuse them on new data."""

import numpy as np

from regpress.expressions.functions.arithmetic import NO, ONE
from regpress.expressions.functions.summaries import mean
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call
from regpress.expressions.vector import Floats, Vector, logical
from regpress.notices.faults import Fault, InsufficientDataError

_YES = logical(True)
_HIGHEST_DEGREE = 25


@register(Shape.WINDOW, "scale")
def scale(scope: Scope, groups: Groups, call: Call, x: Vector, center: Vector = _YES, scale: Vector = _YES) -> Vector:
    if x.is_matrix and x.values.shape[1] > 1:
        raise Fault("scale_columns", "scale() takes one column at a time")
    values = x.numbers().ravel()
    memory = {} if scope.memory is None else scope.memory
    key = f"constants of {call.text}"
    if key not in memory:
        if center.kind == "logical" and center.scalar("center"):
            centre = mean(groups, Vector(values), na_rm=_YES).values
        else:
            centre = np.full(groups.count, center.scalar("center"))
        if scale.kind != "logical":
            spread = np.full(groups.count, scale.scalar("scale"))
        elif scale.scalar("scale"):
            squares = groups.sum(np.nan_to_num((values - centre[groups.codes]) ** 2))
            spread = np.sqrt(squares / np.maximum(groups.sum(1.0 - np.isnan(values)) - 1, 1))
        else:
            spread = np.ones(groups.count)
        memory[key] = Vector(np.array([centre, spread]))
    centre, spread = memory[key].values
    return Vector((values - centre[groups.codes]) / spread[groups.codes])


def _orthogonal(x: Floats, degree: int, constants: Floats | None) -> tuple[Floats, Floats]:
    """Return orthogonal polynomials and their constants, which are computed from `x` if none are given.

    This is the three-term recurrence of Kennedy and Gentle (1980, 8.4).
    """
    centres, norms = np.zeros((2, degree + 1)) if constants is None else constants
    columns = [np.zeros_like(x), np.ones_like(x)]
    for power in range(degree + 1):
        if constants is None:
            norms[power] = columns[-1] @ columns[-1]
            centres[power] = (x * columns[-1]) @ columns[-1] / norms[power]
        columns.append(
            (x - centres[power]) * columns[-1] - norms[power] / norms[power - 1 if power else 0] * columns[-2]
        )
    return np.column_stack(columns[2:-1]) / np.sqrt(norms[1:]), np.array([centres, norms])


@register(Shape.WHOLE, "poly")
def poly(scope: Scope, call: Call, x: Vector, degree: Vector = ONE, *, raw: Vector = NO) -> Vector:
    values = x.numbers().ravel()
    highest = degree.integer("the degree", 1)
    if highest > _HIGHEST_DEGREE:
        raise Fault("degree_too_high", "poly() goes to degree {highest_degree} at most", highest_degree=_HIGHEST_DEGREE)
    names = tuple(str(power + 1) for power in range(highest))
    if raw.scalar("raw"):
        return Vector(values[:, None] ** np.arange(1, highest + 1), names=names)
    memory = {} if scope.memory is None else scope.memory
    key = f"constants of {call.text}"
    if key not in memory:
        finite = values[np.isfinite(values)]
        if len(np.unique(finite)) <= highest:
            raise InsufficientDataError(
                "too_few_values_for_degree",
                "poly() of degree {highest} needs more than {highest} distinct values; lower the degree",
                highest=highest,
            )
        memory[key] = Vector(_orthogonal(finite, highest, None)[1])
    return Vector(_orthogonal(values, highest, memory[key].values)[0], names=names)
