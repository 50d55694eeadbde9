"""Making, ordering and indexing vectors."""

from dataclasses import replace

import numpy as np

from regpress.expressions.functions.arithmetic import NO, ONE
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.syntax import Call
from regpress.expressions.vector import Ints, Vector, concatenate, number
from regpress.notices.faults import Fault, unknown
from regpress.notices.limits import check_size


@register(Shape.WHOLE, "c")
def combine(call: Call, *values: Vector, **_: Vector) -> Vector:
    check_size(sum(value.values.size for value in values), 1, "c()")
    result = concatenate(values)
    return replace(result, names=call.keywords) if all(call.keywords) and len(result) == len(values) else result


@register(Shape.WHOLE, ":")
def colon(start: Vector, end: Vector) -> Vector:
    return seq(start, end)


@register(Shape.WHOLE, "seq")
def seq(
    from_: Vector = ONE, to: Vector | None = None, by: Vector | None = None, length_out: Vector | None = None
) -> Vector:
    start, kind = from_.scalar("the start of a sequence"), from_.kind if from_.kind == "date" else "number"
    if length_out is not None:
        check_size(count := length_out.integer("length.out"), 1, "seq()")
        if to is not None:
            return Vector(np.linspace(start, to.scalar("the end of a sequence"), count), kind)
        return Vector(start + np.arange(count) * (by or ONE).scalar("by"), kind)
    start, end = (1.0, start) if to is None else (start, to.scalar("the end of a sequence"))
    step = by.scalar("by") if by is not None else 1.0 if end >= start else -1.0
    if step == 0 or not (end - start) / step >= 0:
        raise Fault("sequence_step", "`by` does not lead from the start of the sequence to its end; change its sign")
    check_size((end - start) / step, 1, "the sequence")
    return Vector(start + np.arange(int((end - start) / step + 1e-10) + 1) * step, kind)


@register(Shape.WHOLE, "seq_len")
def seq_len(length: Vector) -> Vector:
    return seq(length_out=length)


@register(Shape.WHOLE, "seq_along")
def seq_along(x: Vector) -> Vector:
    return number(np.arange(x.values.size) + 1)


@register(Shape.WHOLE, "rep")
def rep(x: Vector, times: Vector = ONE, length_out: Vector | None = None, each: Vector = ONE) -> Vector:
    check_size(x.values.size * (repeats := each.integer("each")), 1, "rep()")
    values = x.values.ravel(order="F").repeat(repeats)
    if length_out is not None:
        check_size(count := length_out.integer("length.out"), 1, "rep()")
        return x.with_values(np.resize(values if len(values) else np.nan, count))
    if times is ONE:
        return x.with_values(values)
    if len(times) == 1:
        check_size(max(len(values), 1) * (count := times.integer("times")), 1, "rep()")
        return x.with_values(values if count == 1 else np.tile(values, count))
    if times.values.shape != values.shape or not (times.numbers() >= 0).all():
        raise Fault(
            "repeat_counts",
            "rep() needs one count in `times`, or one for each of the {values_count} values",
            values_count=len(values),
        )
    check_size(times.values.sum(), 1, "rep()")
    return x.with_values(np.repeat(values, times.values.astype(np.intp)))


@register(Shape.WHOLE, "rev")
def rev(x: Vector) -> Vector:
    return x.take(slice(None, None, -1))


@register(Shape.WHOLE, "sort")
def sort(x: Vector, decreasing: Vector = NO) -> Vector:
    ordered = x.with_values(np.sort(x.values[~x.missing]))
    return rev(ordered) if decreasing.scalar("decreasing") else ordered


@register(Shape.WHOLE, "unique")
def unique(x: Vector) -> Vector:
    return x.take_or_missing(np.sort(Groups.of_values(x.values.ravel()).first_rows))


@register(Shape.WHOLE, "which")
def which(x: Vector) -> Vector:
    return number(np.flatnonzero(x.numbers().ravel(order="F") == 1) + 1)


def _position_of(name: str, sign: int) -> None:
    @register(Shape.WHOLE, name)
    def run(x: Vector) -> Vector:
        return number([] if x.missing.all() else np.nanargmax(sign * x.numbers().ravel(order="F")) + 1)


_position_of("which.max", 1)
_position_of("which.min", -1)


def _positions(index: Vector, size: int, names: tuple[str, ...]) -> Ints:
    """Zero-based positions, with -1 for one that is missing or out of range."""
    if index.kind == "text":
        for name in index.used_levels():
            if name not in names:
                raise unknown("element named", name, names)
        return np.array([-1 if name is None else names.index(name) for name in index.texts()], dtype=np.intp)
    values = index.values.ravel() + (index.kind == "factor")
    if index.kind == "logical":
        if len(values) not in (1, size):
            raise Fault(
                "condition_length",
                "the condition in [...] has {values_count:,} values for {size:,} elements",
                values_count=len(values),
                size=size,
            )
        values = np.broadcast_to(values, size)
        return np.where(np.isnan(values), -1, np.arange(size))[values != 0]
    if (values < 0).any():
        if not (values <= 0).all():
            raise Fault("mixed_positions", "[...] cannot mix positive and negative positions")
        return np.setdiff1d(np.arange(size), -np.trunc(values) - 1)
    values = values[np.trunc(values) != 0]
    return np.where(values < size + 1, values - 1, -1).astype(np.intp)


@register(Shape.WHOLE, "[")
def subset(x: Vector, first: Vector, second: Vector | None = None) -> Vector:
    if second is None:
        flat = x.with_values(x.values.ravel(order="F"))
        return flat.take_or_missing(_positions(first, len(flat), () if x.is_matrix else x.names))
    if not x.is_matrix:
        raise Fault("needs_matrix", "[rows, columns] needs a matrix; for a vector, give one index")
    height, width = x.values.shape
    rows, columns = _positions(first, height, x.names if height == width else ()), _positions(second, width, x.names)
    if (rows < 0).any() or (columns < 0).any():
        raise Fault(
            "index_outside", "the index is outside the matrix, which is {height} × {width}", height=height, width=width
        )
    check_size(len(rows), len(columns), "the matrix")
    block = x.values[np.ix_(rows, columns)]
    if 1 in block.shape:
        return x.with_values(block.ravel())
    return Vector(block, x.kind, x.levels, tuple(x.names[index] for index in columns if x.names))
