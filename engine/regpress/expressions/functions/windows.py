"""Functions whose value in a row depends on other rows: running totals, ranks and panel lags."""

import numpy as np

from regpress.expressions.functions.arithmetic import ONE
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, Vector, common, number
from regpress.notices.faults import Fault

PANEL_FUNCTIONS = ("lag", "lead", "diff")


def _running(name: str, combine: np.ufunc) -> None:
    @register(Shape.WINDOW, name)
    def run(groups: Groups, x: Vector) -> Vector:
        if groups.count == 1:
            return Vector(combine.accumulate(x.numbers().ravel()))
        values, position = x.numbers().ravel()[groups.order], groups.position[groups.order]
        # A doubling scan (Hillis and Steele 1986): no loop over groups, and none leaks rounding into the next.
        for reach in 2 ** np.arange(int(groups.sizes.max(initial=1) - 1).bit_length()):
            rows = np.flatnonzero(position >= reach)
            values[rows] = combine(values[rows - reach], values[rows])
        return Vector(values[np.argsort(groups.order)])


for _name, _combine in {"cumsum": np.add, "cumprod": np.multiply, "cummin": np.minimum, "cummax": np.maximum}.items():
    _running(_name, _combine)


def _ranks(groups: Groups, x: Vector) -> tuple[Floats, Groups]:
    """Ranks within groups that break ties by row order, and the groups of ties."""
    values = x.trusted().values.ravel()
    order = np.lexsort((values, groups.codes))
    ranks = np.empty(len(values))
    ranks[order] = np.arange(len(values)) - np.repeat(groups.starts, groups.sizes) + 1
    return np.where(np.isnan(values), np.nan, ranks), groups.crossed(Groups.of_values(values))


@register(Shape.WINDOW, "row_number")
def row_number(groups: Groups, x: Vector | None = None) -> Vector:
    return number(groups.position + 1 if x is None else _ranks(groups, x)[0])


@register(Shape.WINDOW, "rank")
def rank(groups: Groups, x: Vector) -> Vector:
    ranks, ties = _ranks(groups, x)
    return Vector((ties.sum(ranks) / ties.sizes)[ties.codes])


@register(Shape.WINDOW, "min_rank")
def min_rank(groups: Groups, x: Vector) -> Vector:
    ranks, ties = _ranks(groups, x)
    return Vector(ranks[ties.first_rows][ties.codes])


@register(Shape.WINDOW, "ntile")
def ntile(groups: Groups, x: Vector, n: Vector) -> Vector:
    ranks, tiles = _ranks(groups, x)[0] - 1, n.integer("the number of tiles", 1)
    size, larger = np.divmod(groups.sum(1.0 - np.isnan(ranks))[groups.codes], tiles)
    boundary = larger * (size + 1)
    return Vector(1 + np.where(ranks < boundary, ranks // (size + 1), larger + (ranks - boundary) // size))


@register(Shape.ELEMENTWISE, "desc")
def desc(x: Vector) -> Vector:
    return Vector(-x.trusted().values)


def _shifted(scope: Scope, groups: Groups, x: Vector, periods: int, default: Vector | None) -> Vector:
    if scope.earlier is None:
        raise Fault(
            "lag_without_panel",
            "lag(), lead() and diff() need to know units and periods; "
            "give the dataset `panel: {{unit: ..., time: ...}}`, and under `by` compute them in a `mutate` of their "
            "own",
        )
    rows = scope.earlier(periods)
    if len(rows) != x.values.size:
        raise Fault("lag_needs_column", "lag(), lead() and diff() take a column of the dataset")
    rows = np.where(groups.codes[rows] == groups.codes, rows, -1)
    if default is None:
        return x.take_or_missing(rows)
    if len(default) != 1:
        raise Fault("default_not_scalar", "`default` must be one value")
    x, default = common([x, default])
    return x.with_values(np.append(x.values, default.values)[rows])


@register(Shape.WINDOW, "lag")
def lag(scope: Scope, groups: Groups, x: Vector, n: Vector = ONE, default: Vector | None = None) -> Vector:
    if len(n) > 1:
        raise Fault("several_lags", "lag() takes one lag; write a term for each, as lag(x, 1) + lag(x, 2)")
    return _shifted(scope, groups, x, n.integer("the lag"), default)


@register(Shape.WINDOW, "lead")
def lead(scope: Scope, groups: Groups, x: Vector, n: Vector = ONE, default: Vector | None = None) -> Vector:
    return _shifted(scope, groups, x, -n.integer("the lead"), default)


@register(Shape.WINDOW, "diff")
def diff(scope: Scope, groups: Groups, x: Vector, lag: Vector = ONE, differences: Vector = ONE) -> Vector:
    for _ in range(min(differences.integer("differences", 1), len(x))):
        x = Vector(x.numbers().ravel() - _shifted(scope, groups, x, lag.integer("the lag", 1), None).values)
    return x
