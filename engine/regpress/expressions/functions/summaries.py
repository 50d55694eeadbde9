"""Functions that give one value for a column, or for each of its groups."""

import numpy as np

from regpress.expressions.combining import concatenate
from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.functions.windows import rank
from regpress.expressions.groups import Groups
from regpress.expressions.periods import in_time_order
from regpress.expressions.registry import Shape, cure_for_several_columns, register
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats, Vector, logical, number, text
from regpress.notices.faults import Fault, unknown

_QUARTILES = number([0, 0.25, 0.5, 0.75, 1])
_EVERYTHING = text(["everything"])
_PEARSON = text(["pearson"])
# Whether each `use` of cor() and cov() leaves out incomplete pairs.
_USES = {"everything": False, "complete.obs": True, "na.or.complete": True, "pairwise.complete.obs": True}


def _flat(groups: Groups, x: Vector) -> Floats:
    if x.values.size != len(groups.codes):
        raise Fault(
            "lengths_differ",
            "the arguments have different lengths ({first:,} and {other:,}); take the same rows of each",
            first=len(groups.codes),
            other=x.values.size,
        )
    return x.values.ravel()


def _kept(groups: Groups, na_rm: Vector, *vectors: Vector) -> tuple[Groups, list[Floats]]:
    """Return the groups and values of the rows that count: all, or under `na.rm` the complete ones."""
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
    values = _flat(groups, _numeric(x))
    weights = _flat(groups, _numeric(w))
    used = weights != 0
    if na_rm.scalar("na.rm"):
        used &= ~np.isnan(values)
    return Vector(groups.sum(np.where(used, values * weights, 0)) / groups.sum(np.where(used, weights, 0)))


@register(Shape.SUMMARY, "var")
def var(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    if x.is_matrix and x.values.shape[1] > 1:
        return cov(groups, x, use=text(["complete.obs"]) if na_rm.scalar("na.rm") else _EVERYTHING)
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return Vector(_covariances(groups, values, values))


@register(Shape.SUMMARY, "sd")
def sd(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    return Vector(np.sqrt(var(groups, Vector(x.numbers().ravel()), na_rm=na_rm).values))


def _choice(argument: Vector, what: str, choices: list[str]) -> str:
    """Return the one choice that starts as the argument does, as R matches them."""
    start = argument.word(what)
    matching = [choice for choice in choices if choice.startswith(start)]
    if len(matching) != 1:
        raise unknown(f"`{what}`", start, choices)
    return matching[0]


def _paired(groups: Groups, x: Vector, y: Vector | None, use: Vector) -> tuple[Groups, list[Floats]]:
    if y is None:
        raise Fault("correlation_arguments", "give two columns, as in cor(x, y), or one matrix")
    drops_missing = _USES[_choice(use, "use", list(_USES))]
    return _kept(groups, logical(drops_missing), _numeric(x), _numeric(y))


def _covariance_matrix(x: Vector, use: Vector) -> Floats:
    values = x.numbers()
    choice = _choice(use, "use", list(_USES))
    is_incomplete = np.isnan(values).any(axis=1)
    if choice == "pairwise.complete.obs" and is_incomplete.any():
        raise Fault(
            "pairwise_matrix",
            "a matrix cannot leave out missing values pair by pair; take two columns at a time, or write use = "
            '"complete.obs" to leave out every incomplete row',
        )
    if _USES[choice]:
        values = values[~is_incomplete]
    centred = values - values.sum(axis=0) / len(values)
    return centred.T @ centred / (len(values) - 1)


@register(Shape.SUMMARY, "cov")
def cov(groups: Groups, x: Vector, y: Vector | None = None, use: Vector = _EVERYTHING) -> Vector:
    if y is None and x.is_matrix:
        return Vector(_covariance_matrix(x, use), names=x.names)
    groups, (first, second) = _paired(groups, x, y, use)
    return Vector(_covariances(groups, first, second))


@register(Shape.SUMMARY, "cor")
def cor(
    groups: Groups, x: Vector, y: Vector | None = None, use: Vector = _EVERYTHING, method: Vector = _PEARSON
) -> Vector:
    is_of_ranks = _choice(method, "method", ["pearson", "spearman"]) == "spearman"
    if y is None and x.is_matrix and not is_of_ranks:
        matrix = _covariance_matrix(x, use)
        return Vector(matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())), names=x.names)
    groups, pair = _paired(groups, x, y, use)
    if is_of_ranks:
        pair = [rank(groups, Vector(values), na_last=text(["keep"])).values for values in pair]
    first, second = pair
    spread = np.sqrt(_covariances(groups, first, first) * _covariances(groups, second, second))
    return Vector(_covariances(groups, first, second) / spread)


def _quantiles(groups: Groups, values: Floats, probability: Floats | float) -> Floats:
    """Return each group's quantile, of type 7 in Hyndman and Fan (1996), which is R's default."""
    ordered = np.sort(values) if groups.count == 1 else values[np.lexsort((values, groups.codes))]
    # An empty last group starts past the end.
    ordered = np.append(ordered, np.nan)
    position = np.maximum(groups.sizes - 1, 0) * probability
    low = ordered[groups.starts + np.floor(position).astype(np.intp)]
    high = ordered[groups.starts + np.ceil(position).astype(np.intp)]
    fraction = position % 1
    result = np.where(low == high, low, (1 - fraction) * low + fraction * high)
    return np.where((groups.sizes == 0) | (groups.sum(np.isnan(values) * 1.0) > 0), np.nan, result)


@register(Shape.SUMMARY, "quantile")
def quantile(scope: Scope, groups: Groups, x: Vector, probs: Vector = _QUARTILES, na_rm: Vector = NO) -> Vector:
    probabilities = probs.numbers().ravel()
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise Fault("quantile_range", "quantile() takes probabilities from 0 to 1")
    if scope.groups is not None and len(probs) != 1:
        raise Fault("grouped_quantiles", "under `by`, quantile() takes one probability at a time")
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return _numeric(x).with_values(_quantiles(groups, values, probabilities))


def _check_is_switch(na_rm: Vector, name: str) -> None:
    """Raise a fault unless `na.rm` is true or false. R takes the second of several columns for it."""
    if len(na_rm) != 1 or na_rm.values[0] not in (0, 1):
        wording = "the second argument of {name}() is na.rm; for several columns, {cure}"
        raise Fault("column_for_switch", wording, name=name, cure=cure_for_several_columns(name))


@register(Shape.SUMMARY, "median")
def median(groups: Groups, x: Vector, na_rm: Vector = NO) -> Vector:
    _check_is_switch(na_rm, "median")
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return _numeric(x).with_values(_quantiles(groups, values, 0.5))


@register(Shape.SUMMARY, "IQR")
def iqr(groups: Groups, x: Vector, na_rm: Vector = NO) -> Vector:
    _check_is_switch(na_rm, "IQR")
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    return Vector(_quantiles(groups, values, 0.75) - _quantiles(groups, values, 0.25))


def _extreme(groups: Groups, vectors: list[Vector], na_rm: Vector, name: str) -> Vector:
    x = vectors[0]
    if len(vectors) > 1 and groups.count > 1:
        rows = len(groups.codes)
        x = concatenate([part.with_values(np.broadcast_to(part.values, rows)) for part in vectors])
        groups = Groups(np.tile(groups.codes, len(vectors)), groups.count)
    elif len(vectors) > 1:
        x = concatenate(vectors)
        groups = Groups.single(len(x))
    x = in_time_order(x)
    if x.value_labels or x.kind == "logical":
        x = _numeric(x)
    groups, (values,) = _kept(groups, na_rm, x.trusted())
    choose = np.minimum if name == "min" else np.maximum
    result = np.append(values, np.nan)[groups.first_rows]
    choose.at(result, groups.codes, values)
    return x.with_values(result)


@register(Shape.SUMMARY, "min")
def min_(groups: Groups, x: Vector, *others: Vector, na_rm: Vector = NO) -> Vector:
    return _extreme(groups, [x, *others], na_rm, "min")


@register(Shape.SUMMARY, "max")
def max_(groups: Groups, x: Vector, *others: Vector, na_rm: Vector = NO) -> Vector:
    return _extreme(groups, [x, *others], na_rm, "max")


def _position_of_extreme(scope: Scope, groups: Groups, x: Vector, name: str) -> Vector:
    """Return the position of each group's least or greatest value.

    Under `by`, a group that has only missing values gets a missing position.
    """
    values = (in_time_order(x).values if x.notation else x.numbers()).ravel(order="F")
    extremes = _extreme(groups, [Vector(values)], logical(True), name).values
    rows = np.flatnonzero(values == extremes[groups.codes])
    first_of_each = Groups(groups.codes[rows], groups.count).first_rows
    positions = number(groups.position[rows] + 1).take_or_missing(first_of_each)
    return positions if scope.groups is not None else positions.take(~positions.missing)


@register(Shape.SUMMARY, "which.min")
def which_min(scope: Scope, groups: Groups, x: Vector) -> Vector:
    return _position_of_extreme(scope, groups, x, "min")


@register(Shape.SUMMARY, "which.max")
def which_max(scope: Scope, groups: Groups, x: Vector) -> Vector:
    return _position_of_extreme(scope, groups, x, "max")


@register(Shape.SUMMARY, "any")
def any_(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, _numeric(x))
    found = groups.sum(1.0 * (np.abs(values) > 0)) > 0
    return logical(found, ~found & (groups.sum(1.0 * np.isnan(values)) > 0))


@register(Shape.SUMMARY, "all")
def all_(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    return Vector(1 - any_(groups, logical(x.numbers() == 0, x.missing), na_rm=na_rm).values, "logical")


@register(Shape.SUMMARY, "first")
def first(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, x)
    return x.with_values(values).take_or_missing(groups.first_rows)


@register(Shape.SUMMARY, "last")
def last(groups: Groups, x: Vector, *, na_rm: Vector = NO) -> Vector:
    groups, (values,) = _kept(groups, na_rm, x)
    return x.with_values(values).take_or_missing(groups.rows_at(groups.sizes - 1))


@register(Shape.WHOLE, "range")
def range_(x: Vector, *, na_rm: Vector = NO) -> Vector:
    whole = Groups.single(x.values.size)
    return concatenate([min_(whole, x, na_rm=na_rm), max_(whole, x, na_rm=na_rm)])
