"""Functions whose value in a row depends on other rows: running totals, ranks and panel lags."""

import numpy as np

from regpress.expressions.combining import common
from regpress.expressions.functions.arithmetic import ONE
from regpress.expressions.groups import Groups
from regpress.expressions.periods import in_time_order
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, Kind, Vector, logical, number, text
from regpress.notices.faults import Fault, unknown

PANEL_FUNCTIONS = ("lag", "lead", "diff")
_LAST = logical(True)
_AVERAGE = text(["average"])


def _running(name: str, combine: np.ufunc) -> None:
    @register(Shape.WINDOW, name)
    def run(groups: Groups, x: Vector) -> Vector:
        kind: Kind = "date" if x.kind == "date" and name in ("cummin", "cummax") else "number"
        if groups.count == 1:
            return Vector(combine.accumulate(x.numbers().ravel()), kind)
        values = x.numbers().ravel()[groups.order]
        position = groups.position[groups.order]
        # A doubling scan (Hillis and Steele 1986): no loop over groups, and none leaks rounding into the next.
        for reach in 2 ** np.arange(int(groups.sizes.max(initial=1) - 1).bit_length()):
            rows = np.flatnonzero(position >= reach)
            values[rows] = combine(values[rows - reach], values[rows])
        return Vector(values[np.argsort(groups.order)], kind)


_running("cumsum", np.add)
_running("cumprod", np.multiply)
_running("cummin", np.minimum)
_running("cummax", np.maximum)


def _sort_key(x: Vector) -> Floats:
    return x.numbers().ravel() if x.value_labels else in_time_order(x.trusted()).values.ravel()


def _ranks(groups: Groups, values: Floats) -> Floats:
    """Return the ranks within groups, from 1. Row order breaks ties, and missing values come last."""
    places = np.empty(len(values))
    places[np.lexsort((values, groups.codes))] = np.arange(len(values)) - np.repeat(groups.starts, groups.sizes) + 1
    return places


@register(Shape.WINDOW, "row_number")
def row_number(groups: Groups, x: Vector | None = None) -> Vector:
    if x is None:
        return number(groups.position + 1)
    values = _sort_key(x)
    return Vector(np.where(np.isnan(values), np.nan, _ranks(groups, values)))


@register(Shape.WINDOW, "rank")
def rank(groups: Groups, x: Vector, na_last: Vector = _LAST, ties_method: Vector = _AVERAGE) -> Vector:
    values = _sort_key(x)
    places = _ranks(groups, values)
    ties = groups.crossed(Groups.of_values(values))
    lowest = places[ties.first_rows][ties.codes]
    others = ties.sizes[ties.codes] - 1
    methods = {"average": lowest + others / 2, "first": places, "min": lowest, "max": lowest + others}
    method = ties_method.word("ties.method")
    if method not in methods:
        raise unknown("`ties.method`", method, methods)
    placing = na_last.texts()
    if placing not in (["TRUE"], ["keep"]):
        raise Fault(
            "rank_of_missing",
            'rank() takes na.last = TRUE or "keep"; to rank missing values first, write rank(coalesce(x, -Inf))',
        )
    return Vector(np.where(np.isnan(values), places if placing == ["TRUE"] else np.nan, methods[method]))


@register(Shape.WINDOW, "min_rank")
def min_rank(groups: Groups, x: Vector) -> Vector:
    return rank(groups, x, na_last=text(["keep"]), ties_method=text(["min"]))


@register(Shape.WINDOW, "ntile")
def ntile(groups: Groups, x: Vector, n: Vector) -> Vector:
    """As in dplyr, the first tiles take one row more where the rows do not divide evenly."""
    before = row_number(groups, x).values - 1
    present = groups.sum(1.0 - np.isnan(before))[groups.codes]
    size, larger_tiles = np.divmod(present, n.integer("the number of tiles", 1))
    in_larger = larger_tiles * (size + 1)
    return Vector(1 + np.where(before < in_larger, before // (size + 1), larger_tiles + (before - in_larger) // size))


@register(Shape.ELEMENTWISE, "desc")
def desc(x: Vector) -> Vector:
    return Vector(-in_time_order(x.trusted()).as_codes().values)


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
    periods = lag.integer("the lag", 1)
    change = Vector(x.numbers().ravel())
    for _ in range(min(differences.integer("differences", 1), len(x))):
        change = Vector(change.values - _shifted(scope, groups, change, periods, default=None).values)
    return change
