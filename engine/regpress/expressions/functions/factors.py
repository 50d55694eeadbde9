"""Factors, and conversions between kinds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regpress.expressions.comparison import comparable
from regpress.expressions.durations import microseconds
from regpress.expressions.functions.arithmetic import NO
from regpress.expressions.functions.dates import counted_in
from regpress.expressions.groups import Groups
from regpress.expressions.registry import Shape, register
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Call
from regpress.expressions.vector import (
    Floats,
    Vector,
    at_single_precision,
    factor,
    logical,
    number,
    number_spelled,
    text,
)
from regpress.notices import limits
from regpress.notices.faults import Fault, unknown
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed, quoted

FACTOR_FUNCTIONS = ("factor", "as.factor", "ordered", "relevel", "as.character", "interaction", "i")
_YES = logical(True)
_TRUTH = dict.fromkeys(("TRUE", "true", "True", "T"), 1) | dict.fromkeys(("FALSE", "false", "False", "F"), 0)


def _renamed(x: Vector, labels: Vector) -> Vector:
    if len(labels) != len(x.levels):
        raise Fault(
            "labels_length",
            "there are {labels_count} labels for {levels_count} levels; give one for each",
            labels_count=len(labels),
            levels_count=len(x.levels),
        )
    return factor(labels.texts()).take_or_missing(x.codes)


def _levels_when_fitted(scope: Scope, call: Call, levels: Sequence[str]) -> list[str]:
    """Return the levels that this call met in a model's own data, which give new data the same positions and labels."""
    if scope.memory is None:
        return list(levels)
    key = f"levels of {call.text}"
    if key not in scope.memory:
        scope.memory[key] = Vector(np.zeros(0), "factor", tuple(levels))
    return list(scope.memory[key].levels)


def _refuse_new_levels(x: Vector, known: Sequence[str]) -> None:
    if new := set(x.used_levels()) - set(known):
        raise unknown("level", min(new), known)


def _over_given_levels(x: Vector, levels: Vector) -> Vector:
    """Return a factor with these levels. Numbers among them match codes, and match a float column at its precision."""
    levels = levels.take(~levels.missing)
    if levels.kind != "number" or not (x.value_labels or x.single_precision):
        words = x.as_labels() if levels.is_categorical else x
        return words.relevelled(list(dict.fromkeys(map(str, levels.in_words_of(x).texts()))))
    values, wanted = comparable(x, levels)
    positions = np.full(len(x), -1)
    for position, value in enumerate(wanted):
        positions[values == value] = position
    return factor(levels.texts()).take_or_missing(positions)


@register(Shape.FIRST_ELEMENTWISE, "factor", "as.factor", "ordered")
def as_factor(
    scope: Scope,
    call: Call,
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    *,
    ordered: Vector = NO,
) -> Vector:
    if levels is None:
        present = x.used_levels()
        known = _levels_when_fitted(scope, call, present)
        if labels is not None:
            _refuse_new_levels(x, known)
        result = x.relevelled(list(dict.fromkeys([*known, *present])))
    else:
        result = _over_given_levels(x, levels)
    result = replace(result, objection=None, value_labels=None)
    is_ordered = call.function == "ordered" or bool(ordered.values.any())
    return replace(result if labels is None else _renamed(result, labels), is_ordered=is_ordered)


def level_named(x: Vector, wanted: Vector) -> str:
    """Return the level of `x` that one value names: by its text or, in a labelled column, by its code or label."""
    word = wanted.in_words_of(x).word("a level")
    levels = x.as_factor().levels
    if x.value_labels and x.kind == "factor" and (wanted.kind == "number" or word not in levels):
        code = wanted.values.item() if wanted.kind == "number" else x.value_labels.code_of(word)
        for level, pair in x.value_labels.pair_of.items():
            if pair.code == code and level in levels:
                return level
    if word not in levels:
        raise unknown("level", word, levels)
    return word


@register(Shape.FIRST_ELEMENTWISE, "relevel")
def relevel(x: Vector, ref: Vector) -> Vector:
    levels = x.as_factor().levels
    # As in R, a number is a position, unless it is itself a level or a code.
    is_position = ref.kind == "number" and ref.word("ref") not in levels and not x.value_labels
    if is_position and 1 <= ref.scalar("ref") <= len(levels):
        reference = levels[ref.integer("ref") - 1]
    else:
        reference = level_named(x, ref)
    return x.relevelled([reference, *(level for level in levels if level != reference)])


@register(Shape.ELEMENTWISE, "interaction")
def interaction(x: Vector, *others: Vector) -> Vector:
    vectors = (x, *others)
    arrays = np.broadcast_arrays(*(vector.values for vector in vectors))
    parts = [vector.with_values(array.ravel()) for vector, array in zip(vectors, arrays)]
    cells = Groups.by(parts[::-1])
    names = zip(*(part.take(cells.first_rows).texts() for part in parts))
    return factor(None if None in name else ".".join(map(str, name)) for name in names).take(cells.codes)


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
    edges = np.linspace(finite.min(), finite.max(), count + 1)
    margin = np.ptp(finite) / 1000
    return np.array([edges[0] - margin, *edges[1:-1], edges[-1] + margin])


def _interval_names(edges: Floats, *, right: bool, closed: bool, digits: int) -> list[str]:
    for precision in range(digits, max(digits, 12) + 1):
        ends = [f"{edge + 0.0:.{precision}g}".replace("inf", "Inf") for edge in edges]
        if len(set(ends)) == len(ends):
            break
    ends = [" Inf" if end == "Inf" else end for end in ends]
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if closed:
        outermost = 0 if right else -1
        names[outermost] = f"[{names[outermost][1:-1]}]"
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
    values = x.as_codes().without_labels().numbers().ravel()
    if len(breaks) == 1:
        memory = {} if scope.memory is None else scope.memory
        if (key := f"breaks of {call.text}") not in memory:
            memory[key] = Vector(_even_breaks(x.numbers(), breaks.integer("the number of intervals", 2)))
        breaks = memory[key]
    edges = np.sort(breaks.numbers().ravel())
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise Fault("cut_breaks", "cut() needs two or more distinct breaks; wrap them in unique()")
    to_right = bool(right.scalar("right"))
    closed = bool(include_lowest.scalar("include.lowest"))
    bounds = at_single_precision(edges) if x.single_precision else edges
    codes = np.searchsorted(bounds, values, "left" if to_right else "right") - 1.0
    if closed:
        codes[values == bounds[0]] = 0
        codes[values == bounds[-1]] = len(edges) - 2
    codes[(codes < 0) | (codes > len(edges) - 2)] = np.nan
    if x.value_labels:
        # A refusal code may fall outside the intervals, but not in one.
        is_counted = ~np.isnan(codes)
        if scope.rows_used is not None and len(scope.rows_used) == len(x):
            is_counted &= scope.rows_used
        x.take(is_counted).numbers()
    if labels is not None and labels.kind == "logical":
        return Vector(codes + 1)
    digits = min(dig_lab.integer("dig.lab"), 15) if dig_lab else 3
    names = _interval_names(edges, right=to_right, closed=closed, digits=digits)
    result = Vector(codes, "factor", tuple(names))
    return replace(result if labels is None else _renamed(result, labels), is_ordered=True)


def _length_in(units: Vector, x: Vector) -> Vector:
    if x.duration is None:
        raise Fault("units_without_duration", "`units` is for a length of time, such as end - start; remove it here")
    return Vector(counted_in(microseconds(x) / 1000, units).values)


@register(Shape.ELEMENTWISE, "as.numeric", "as.double")
def as_numeric(scope: Scope, call: Call, x: Vector, *, units: Vector | None = None) -> Vector:
    if units is not None:
        return _length_in(units, x)
    if x.value_labels:
        return replace(x.as_codes(), value_labels=x.value_labels.of_refusals())
    if x.single_precision:
        return x
    if x.kind == "factor":
        known = _levels_when_fitted(scope, call, x.levels)
        _refuse_new_levels(x, known)
        return Vector(x.relevelled(known).values.ravel(order="F") + 1)
    if x.kind != "text":
        return Vector(x.values.ravel(order="F"))
    if lost := [quoted(word) for word in x.used_levels() if np.isnan(number_spelled(word))]:
        scope.warn(Notice("made_missing", "as.numeric() made {lost} missing", lost=listed(lost, 4)))
    return number([number_spelled(level) for level in x.levels]).take_or_missing(x.codes)


@register(Shape.ELEMENTWISE, "as.integer")
def as_integer(scope: Scope, call: Call, x: Vector) -> Vector:
    numbers = as_numeric(scope, call, x)
    return numbers.with_values(np.where(np.isfinite(numbers.values), np.trunc(numbers.values), np.nan))


@register(Shape.ELEMENTWISE, "as.logical")
def as_logical(x: Vector) -> Vector:
    if x.value_labels or not x.is_categorical:
        return logical(x.numbers() != 0, x.missing)
    truth = np.array([_TRUTH.get(level, np.nan) for level in x.levels], dtype=float)
    return Vector(truth, "logical").take_or_missing(x.codes)


@register(Shape.ELEMENTWISE, "as.character")
def as_character(x: Vector) -> Vector:
    return replace(x.as_text(), objection=None)
