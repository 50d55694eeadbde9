"""Functions that give one value for a column, or for each of its groups."""

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.groups import Groups
from regpress.expressions.registry import FUNCTIONS, Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, Vector, concatenate, logical, number
from regpress.notices.faults import Fault

_QUARTILES = number([0, 0.25, 0.5, 0.75, 1])


def _flat(groups: Groups, x: Vector) -> Floats:
    if x.values.size != len(groups.codes):
        raise Fault(
            "lengths_differ",
            "the arguments have different lengths ({codes_count:,} and {values_size:,})",
            codes_count=len(groups.codes),
            values_size=x.values.size,
        )
    return x.values.ravel()


def _kept(groups: Groups, na_rm: Vector, *vectors: Vector) -> tuple[Groups, list[Floats]]:
    columns = [_flat(groups, vector) for vector in vectors]
    if not na_rm.scalar("na.rm"):
        return groups, columns
    present = ~np.any([np.isnan(column) for column in columns], axis=0)
    return Groups(groups.codes[present], groups.count), [column[present] for column in columns]


def _numeric(x: Vector) -> Vector:
    return Vector(x.numbers(), "date" if x.kind == "date" else "number")


def _means(groups: Groups, values: Floats) -> Floats:
    rough = groups.sum(values) / groups.sizes
    # A second pass recovers the digits that a running sum loses.
    return np.where(np.isfinite(rough), rough + groups.sum(values - rough[groups.codes]) / groups.sizes, rough)


def _covariances(groups: Groups, x: Floats, y: Floats) -> Floats:
    products = (x - _means(groups, x)[groups.codes]) * (y - _means(groups, y)[groups.codes])
    return np.where(groups.sizes > 1, groups.sum(products) / (groups.sizes - 1), np.nan)


@register(Shape.SUMMARY, "n")
def n(scope: Scope, groups: Groups) -> Vector:
    if scope.rows is None:
        raise Fault("no_rows_to_count", "n() counts a dataset's rows, and there are none yet; give the number itself")
    return number(groups.sizes)


@register(Shape.SUMMARY, "length")
def length(groups: Groups, x: Vector) -> Vector:
    return number(groups.sizes)


@register(Shape.SUMMARY, "n_distinct")
def n_distinct(groups: Groups, x: Vector, *others: Vector, na_rm: Vector = NO) -> Vector:
    groups, columns = _kept(groups, na_rm, x, *others)
    cells = groups.crossed(Groups.by([Vector(column) for column in columns]))
    return number(np.bincount(groups.codes[cells.first_rows], minlength=groups.count))


@register(Shape.SUMMARY, "sum")
def sum_(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return number(values.sum() if groups.count == 1 else groups.sum(values))


@register(Shape.SUMMARY, "prod")
def prod(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    products = np.ones(groups.count)
    np.multiply.at(products, groups.codes, values)
    return Vector(products)


@register(Shape.SUMMARY, "mean")
def mean(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return _numeric(x).with_values(_means(groups, values))


@register(Shape.SUMMARY, "weighted.mean")
def weighted_mean(groups: Groups, x: Vector, w: Vector, *, na_rm: Vector = NO) -> Vector:
    used = ~(np.isnan(_flat(groups, x)) & bool(na_rm.scalar("na.rm"))) & (_flat(groups, _numeric(w)) != 0)
    weighted = np.where(used, x.numbers().ravel() * w.values.ravel(), 0)
    return Vector(groups.sum(weighted) / groups.sum(np.where(used, w.values.ravel(), 0)))


@register(Shape.SUMMARY, "var")
def var(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    if x.is_matrix and x.values.shape[1] > 1:
        return cov(groups, x)
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return Vector(_covariances(groups, values, values))


@register(Shape.SUMMARY, "sd")
def sd(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    return Vector(np.sqrt(var(groups, Vector(x.numbers().ravel()), na_rm=na_rm).values))


def _paired(groups: Groups, x: Vector, y: Vector | None, use: Vector | None) -> tuple[Groups, list[Floats]]:
    if y is None:
        raise Fault("correlation_arguments", "give two columns, as in cor(x, y), or one matrix")
    complete = use is not None and "complete" in use.word("use")
    return _kept(groups, logical(complete), _numeric(x), _numeric(y))


@register(Shape.SUMMARY, "cov")
def cov(groups: Groups, x: Vector, y: Vector | None = None, use: Vector | None = None) -> Vector:
    if y is None and x.is_matrix:
        centred = x.numbers() - x.values.sum(axis=0) / len(x)
        return Vector(centred.T @ centred / (len(x) - 1), names=x.names)
    groups, (first, second) = _paired(groups, x, y, use)
    return Vector(_covariances(groups, first, second))


@register(Shape.SUMMARY, "cor")
def cor(groups: Groups, x: Vector, y: Vector | None = None, use: Vector | None = None) -> Vector:
    if y is None and x.is_matrix:
        matrix = cov(groups, x).values
        return Vector(matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())), names=x.names)
    groups, (first, second) = _paired(groups, x, y, use)
    spread = np.sqrt(_covariances(groups, first, first) * _covariances(groups, second, second))
    return Vector(_covariances(groups, first, second) / spread)


def _quantiles(groups: Groups, values: Floats, probability: Floats | float) -> Floats:
    """Type 7 of Hyndman and Fan (1996), R's default."""
    ordered = np.append(np.sort(values) if groups.count == 1 else values[np.lexsort((values, groups.codes))], np.nan)
    rank = np.maximum(groups.sizes - 1, 0) * probability
    low, high = (ordered[groups.starts + edge(rank).astype(np.intp)] for edge in (np.floor, np.ceil))
    result = np.where(low == high, low, (1 - rank % 1) * low + rank % 1 * high)
    return np.where((groups.sizes == 0) | (groups.sum(np.isnan(values) * 1.0) > 0), np.nan, result)


@register(Shape.SUMMARY, "quantile")
def quantile(scope: Scope, groups: Groups, x: Vector, probs: Vector = _QUARTILES, na_rm: Vector = NO) -> Vector:
    if not ((probs.numbers() >= 0) & (probs.values <= 1)).all():
        raise Fault("quantile_range", "quantile() takes probabilities from 0 to 1")
    if scope.groups is not None and len(probs) != 1:
        raise Fault("grouped_quantiles", "under `by`, quantile() takes one probability at a time")
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return _numeric(x).with_values(_quantiles(groups, values, probs.values.ravel()))


@register(Shape.SUMMARY, "median")
def median(groups: Groups, x: Vector, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return _numeric(x).with_values(_quantiles(groups, values, 0.5))


@register(Shape.SUMMARY, "IQR")
def iqr(groups: Groups, x: Vector, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return Vector(_quantiles(groups, values, 0.75) - _quantiles(groups, values, 0.25))


def _extreme(name: str, choose: np.ufunc, start: float) -> None:
    @register(Shape.SUMMARY, name)
    def run(groups: Groups, x: Vector, *others: Vector, na_rm: Vector = NO) -> Vector:
        if others:
            if groups.count > 1:
                raise Fault(
                    "grouped_columns", "under `by`, {name}() takes one column; for row by row, use p{name}()", name=name
                )
            x = concatenate([x, *others])
            groups = Groups.single(len(x))
        groups, (values,) = _kept(groups, na_rm, x.trusted())
        result = np.full(groups.count, start)
        choose.at(result, groups.codes, values)
        result[groups.sizes == 0] = np.nan
        return Vector(result) if x.kind == "logical" else x.with_values(result)


_extreme("min", np.minimum, np.inf)
_extreme("max", np.maximum, -np.inf)


@register(Shape.SUMMARY, "any")
def any_(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    found = groups.sum(1.0 * (np.abs(values) > 0)) > 0
    return logical(found, ~found & (groups.sum(1.0 * np.isnan(values)) > 0))


@register(Shape.SUMMARY, "all")
def all_(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    return Vector(1 - any_(groups, logical(x.numbers() == 0, x.missing), na_rm=na_rm).values, "logical")


@register(Shape.SUMMARY, "first")
def first(groups: Groups, x: Vector) -> Vector:
    return x.take_or_missing(groups.first_rows)


@register(Shape.SUMMARY, "last")
def last(groups: Groups, x: Vector) -> Vector:
    return x.take_or_missing(np.append(groups.order, -1)[groups.starts + groups.sizes - 1])


@register(Shape.WHOLE, "range")
def range_(x: Vector, *, na_rm: Vector = NO) -> Vector:
    whole = Groups.single(x.values.size)
    return concatenate([FUNCTIONS[name].run(whole, x, na_rm=na_rm) for name in ("min", "max")])
