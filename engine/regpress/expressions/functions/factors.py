"""Factors, and conversions between kinds."""

from dataclasses import replace

import numpy as np

from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call
from regpress.expressions.vector import Floats, Vector, factor, logical, number, text
from regpress.notices import limits
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted

FACTOR_FUNCTIONS = ("factor", "as.factor", "ordered", "relevel", "as.character", "interaction", "i")
_YES = logical(True)


def _labelled(x: Vector, labels: Vector) -> Vector:
    if len(labels) != len(x.levels):
        raise Fault(
            "labels_length",
            "there are {labels_count} labels for {levels_count} levels; give one for each",
            labels_count=len(labels),
            levels_count=len(x.levels),
        )
    return factor(labels.texts()).take_or_missing(x.codes)


@register(Shape.FIRST_ELEMENTWISE, "factor", "as.factor", "ordered")
def as_factor(x: Vector, levels: Vector | None = None, labels: Vector | None = None, *, ordered: Vector = NO) -> Vector:
    wanted = x.used_levels() if levels is None else list(dict.fromkeys(filter(None, levels.texts())))
    result = replace(x.relevelled(wanted), objection=None)
    return result if labels is None else _labelled(result, labels)


@register(Shape.FIRST_ELEMENTWISE, "relevel")
def relevel(x: Vector, ref: Vector) -> Vector:
    levels = list(x.as_factor().levels)
    reference = ref.word("ref")
    # As in R, a number is a position, unless it is itself a level.
    if reference not in levels and ref.kind == "number" and 1 <= ref.scalar("ref") <= len(levels):
        reference = levels[ref.integer("ref") - 1]
    if reference not in levels:
        raise unknown("level", reference, levels)
    return x.relevelled([reference, *(level for level in levels if level != reference)])


@register(Shape.ELEMENTWISE, "interaction")
def interaction(x: Vector, *others: Vector) -> Vector:
    parts = [Vector(np.ravel(v), p.kind, p.levels) for p, v in zip((x, *others), _broadcast(x, *others))]
    cells = Groups.by(parts[::-1])
    names = zip(*(part.take(cells.first_rows).texts() for part in parts))
    return factor(None if None in name else ".".join(map(str, name)) for name in names).take(cells.codes)


def _broadcast(*vectors: Vector) -> tuple[Floats, ...]:
    return np.broadcast_arrays(*(vector.values for vector in vectors))


@register(Shape.WHOLE, "levels")
def levels(x: Vector) -> Vector:
    return text(x.as_factor().levels)


@register(Shape.WHOLE, "nlevels")
def nlevels(x: Vector) -> Vector:
    return number(len(x.as_factor().levels))


def _even_breaks(values: Floats, count: int) -> Floats:
    finite = values[np.isfinite(values)]
    if not len(finite) or finite.min() == finite.max():
        raise Fault("cut_constant", "cut() cannot divide a column that does not vary; give the breaks themselves")
    limits.check_size(1, count, "cut()")
    edges, margin = np.linspace(finite.min(), finite.max(), count + 1), np.ptp(finite) / 1000
    return np.array([edges[0] - margin, *edges[1:-1], edges[-1] + margin])


def _interval_names(edges: Floats, right: bool, closed: bool, digits: int) -> list[str]:
    for precision in range(digits, max(digits, 12) + 1):
        ends = [f"{edge + 0.0:.{precision}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    ends = [" Inf" if end == "Inf" else end for end in ends]
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in zip(ends, ends[1:])]  # noqa: RUF007
    if closed:
        names[0 if right else -1] = f"[{names[0 if right else -1][1:-1]}]"
    return names


@register(Shape.WHOLE, "cut")
def cut(
    scope: Scope,
    call: Call,
    x: Vector,
    breaks: Vector,
    labels: Vector | None = None,
    include_lowest: Vector = NO,
    right: Vector = _YES,
    dig_lab: Vector | None = None,
) -> Vector:
    values, memory = x.numbers().ravel(), {} if scope.memory is None else scope.memory
    if len(breaks) == 1:
        if (key := f"breaks of {call.text}") not in memory:
            memory[key] = Vector(_even_breaks(values, breaks.integer("the number of intervals", 2)))
        breaks = memory[key]
    edges = np.sort(breaks.numbers().ravel())
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise Fault("cut_breaks", "cut() needs two or more distinct breaks; wrap them in unique()")
    to_right, closed = bool(right.scalar("right")), bool(include_lowest.scalar("include.lowest"))
    codes = np.searchsorted(edges, values, "left" if to_right else "right") - 1.0
    if closed:
        codes[values == edges[0]], codes[values == edges[-1]] = 0, len(edges) - 2
    codes[(codes < 0) | (codes > len(edges) - 2)] = np.nan
    if labels is not None and labels.kind == "logical":
        return Vector(codes + 1)
    names = _interval_names(edges, to_right, closed, min(dig_lab.integer("dig.lab"), 15) if dig_lab else 3)
    result = Vector(codes, "factor", tuple(names))
    return result if labels is None else _labelled(result, labels)


def _parsed(word: str) -> float:
    try:
        return np.nan if "_" in word else float(word)
    except ValueError:
        return np.nan


@register(Shape.ELEMENTWISE, "as.numeric", "as.double")
def as_numeric(scope: Scope, x: Vector) -> Vector:
    if x.kind != "text":
        return Vector(x.values.ravel(order="F") + (x.kind == "factor"))
    if lost := [quoted(word) for word in x.used_levels() if np.isnan(_parsed(word))]:
        scope.warn(Notice("made_missing", "as.numeric() made {lost} missing", lost=listed(lost, 4)))
    return Vector(np.array([*map(_parsed, x.levels), np.nan])[x.codes])


@register(Shape.ELEMENTWISE, "as.integer")
def as_integer(scope: Scope, x: Vector) -> Vector:
    return Vector(np.trunc(as_numeric(scope, x).values))


@register(Shape.ELEMENTWISE, "as.logical")
def as_logical(x: Vector) -> Vector:
    if not x.is_categorical:
        return logical(x.values != 0, x.missing)
    truth = [{"TRUE": 1, "T": 1, "FALSE": 0, "F": 0}.get(level.upper(), np.nan) for level in x.levels]
    return Vector(np.array([*truth, np.nan])[x.codes], "logical")


@register(Shape.ELEMENTWISE, "as.character")
def as_character(x: Vector) -> Vector:
    return replace(x.as_text(), objection=None)
