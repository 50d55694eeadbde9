"""Making, ordering and indexing vectors."""

import math
from dataclasses import replace

import numpy as np

from regpress.expressions.combining import concatenate
from regpress.expressions.functions.arithmetic import NO, ONE
from regpress.expressions.functions.dates import calendar_step
from regpress.expressions.groups import Groups
from regpress.expressions.periods import in_time_order
from regpress.expressions.registry import Shape, register
from regpress.expressions.syntax import Call
from regpress.expressions.times import month_starts, months_since_1970
from regpress.expressions.vector import SECONDS_A_DAY, Floats, Ints, Kind, Vector, milliseconds, number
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
    from_: Vector | None = None, to: Vector | None = None, by: Vector | None = None, length_out: Vector | None = None
) -> Vector:
    if from_ is not None and to is None and by is None and length_out is None:
        return seq(ONE, from_) if len(from_) == 1 else seq_along(from_)
    start = None if from_ is None else from_.scalar("the start of a sequence")
    end = None if to is None else to.scalar("the end of a sequence")
    kind: Kind = "date" if any(limit is not None and limit.kind == "date" for limit in (from_, to)) else "number"
    if kind == "date" and by is not None and by.is_categorical:
        months, days = calendar_step(by, has_clock=any(limit is not None and limit.has_clock for limit in (from_, to)))
        if months:
            return Vector(_monthly_sequence(start, end, months, length_out), kind)
        by = number(days)
    step = None if by is None else by.scalar("by")
    if length_out is not None:
        return Vector(_counted_sequence(start, end, step, math.ceil(length_out.scalar("length.out"))), kind)
    if kind == "date" and start is not None and end is not None and step:
        # In fractions of a day, rounding could lose the last time.
        exact = _stepped_sequence(*milliseconds(np.array([start, end, step])))
        return Vector(exact / (SECONDS_A_DAY * 1000), kind)
    return Vector(_stepped_sequence(1 if start is None else start, 1 if end is None else end, step), kind)


def _monthly_sequence(start: float | None, end: float | None, step: int, length_out: Vector | None) -> Floats:
    """Return dates `step` months apart. As in R, a day that a month lacks runs over into the next."""
    first, last = (None if day is None else number(months_since_1970(np.array([day]))) for day in (start, end))
    if length_out is None and (first is None or last is None):
        raise Fault("sequence_settings", "seq() takes three of from, to, by and length.out; add one")
    months = seq(first, last, number(step), length_out).values
    day = np.array([end if start is None else start], dtype=float)
    dates = month_starts(months) + day - month_starts(months_since_1970(day))
    return dates if start is None or end is None else dates[milliseconds(dates - end) * step <= 0]


def _counted_sequence(start: float | None, end: float | None, step: float | None, count: int) -> Floats:
    if count < 0:
        raise Fault("negative_length", "a sequence cannot have {count} values; ask for 0 or more", count=count)
    check_size(count, 1, "seq()")
    if start is not None and end is not None:
        if step is not None:
            raise Fault("sequence_settings", "seq() takes three of from, to, by and length.out; remove one")
        return np.linspace(start, end, count)
    distances = np.arange(float(count)) * (1 if step is None else step)
    if end is not None:
        return end - distances[::-1]
    return (1 if start is None else start) + distances


def _stepped_sequence(start: float, end: float, step: float | None) -> Floats:
    if start == end:
        return np.array([float(start)])
    is_stated = step is not None
    if step is None:
        step = 1.0 if end > start else -1.0
    if step == 0 or not (end - start) / step >= 0:
        raise Fault("sequence_step", "`by` does not lead from the start of the sequence to its end; change its sign")
    check_size((end - start) / step, 1, "the sequence")
    values = start + np.arange(int((end - start) / step + 1e-10) + 1) * step
    # Rounding must not carry the last value past the end: 3 × 0.1 is more than 0.3.
    return np.clip(values, min(start, end), max(start, end)) if is_stated else values


@register(Shape.WHOLE, "seq_len")
def seq_len(length: Vector) -> Vector:
    return seq(length_out=length)


@register(Shape.WHOLE, "seq_along")
def seq_along(x: Vector) -> Vector:
    return number(np.arange(x.values.size) + 1)


@register(Shape.WHOLE, "rep")
def rep(x: Vector, times: Vector = ONE, length_out: Vector | None = None, each: Vector = ONE) -> Vector:
    repeats = each.integer("each")
    check_size(x.values.size * repeats, 1, "rep()")
    values = x.values.ravel(order="F").repeat(repeats)
    if length_out is not None:
        length = length_out.integer("length.out")
        check_size(length, 1, "rep()")
        return x.with_values(np.resize(values if len(values) else np.nan, length))
    if times is ONE:
        return x.with_values(values)
    if len(times) == 1:
        copies = times.integer("times")
        check_size(max(len(values), 1) * copies, 1, "rep()")
        return x.with_values(np.tile(values, copies))
    counts = times.numbers()
    if counts.shape != values.shape or not (counts >= 0).all():
        raise Fault(
            "repeat_counts",
            "rep() needs one count in `times`, or one for each of the {length} values",
            length=len(values),
        )
    check_size(counts.sum(), 1, "rep()")
    return x.with_values(np.repeat(values, counts.astype(np.intp)))


@register(Shape.WHOLE, "rev")
def rev(x: Vector) -> Vector:
    return x.with_values(x.values.ravel(order="F")[::-1])


@register(Shape.WHOLE, "sort")
def sort(x: Vector, decreasing: Vector = NO) -> Vector:
    present = in_time_order(x).values[~x.missing]
    ordered = x.with_values(x.values[~x.missing][np.argsort(present, kind="stable")])
    return rev(ordered) if decreasing.scalar("decreasing") else ordered


@register(Shape.WHOLE, "unique")
def unique(x: Vector) -> Vector:
    return x.take_or_missing(np.sort(Groups.of_values(x.values.ravel()).first_rows))


@register(Shape.WHOLE, "which")
def which(x: Vector) -> Vector:
    return number(np.flatnonzero(x.numbers().ravel(order="F") == 1) + 1)


def _positions(index: Vector, size: int, names: tuple[str, ...]) -> Ints:
    """Return an index as zero-based positions, with -1 for one that is missing or out of range."""
    if index.kind == "text":
        for name in index.used_levels():
            if name not in names:
                raise unknown("element named", name, names)
        return np.array([-1 if name is None else names.index(name) for name in index.texts()], dtype=np.intp)
    index = index.as_codes()
    values = index.values.ravel(order="F")
    if index.kind == "factor":
        values = values + 1
    if index.kind == "logical":
        if len(values) not in (1, size):
            raise Fault(
                "condition_length",
                "the condition in [...] has {length:,} values for {size:,} elements; give one for each",
                length=len(values),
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
    rows = _positions(first, height, x.names if height == width else ())
    columns = _positions(second, width, x.names)
    if (rows < 0).any() or (columns < 0).any():
        raise Fault(
            "index_outside", "the index is outside the matrix, which is {height} × {width}", height=height, width=width
        )
    check_size(len(rows), len(columns), "the matrix")
    block = x.values[np.ix_(rows, columns)]
    if 1 in block.shape:
        return x.with_values(block.ravel())
    return Vector(block, x.kind, x.levels, tuple(x.names[index] for index in columns if x.names))
