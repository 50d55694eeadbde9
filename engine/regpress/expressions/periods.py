"""Columns of periods, which sort and compare by time and keep the way they were written.

Such a column has a `notation`. Text has its levels in the order of time, and a number such as 202003 stays a number.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regpress.expressions.collation import collation_key
from regpress.expressions.notations import FIRST_YEAR, LAST_YEAR, MONTHS_IN, Notation, Unit, notation_of, read_period
from regpress.expressions.times import month_starts, months_since_1970
from regpress.expressions.vector import Floats, Vector, factorize
from regpress.notices.faults import Fault

_SHORTEST_FIRST: tuple[Unit, ...] = ("day", "month", "quarter", "year", "split year")
_MONTHS_BEFORE_1970 = 1970 * 12


def as_periods(x: Vector) -> Vector:
    """Return the column with its notation if all its values are periods of one length, and otherwise as it is.

    Plain years need none. A factor keeps an order that it was given, since its first level is a model's reference.
    """
    if x.notation or x.value_labels or x.objection or x.kind not in ("number", "text", "factor"):
        return x
    if x.kind == "number" and not _may_be_packed(x):
        return x
    notation = notation_of(x.used_levels())
    if notation is None or notation.unit == "year":
        return x
    marked = replace(x, notation=notation)
    has_given_order = x.kind == "factor" and list(x.levels) != sorted(x.levels, key=collation_key)
    return marked if x.kind == "number" or has_given_order else _over_shared_levels([marked], notation)[0]


def _may_be_packed(x: Vector) -> bool:
    """Return whether the least and greatest numbers look like periods such as 202003.

    This spares most columns of numbers from being read as text.
    """
    present = x.values[~x.missing]
    if not len(present) or present.min() <= LAST_YEAR:
        return False
    return notation_of(Vector(np.array([present.min(), present.max()])).used_levels()) is not None


def in_time_order(x: Vector) -> Vector:
    """Return a column whose values sort as it should: this one, unless it is a factor of periods in another order."""
    return _over_shared_levels([x], x.notation)[0] if x.notation and x.kind == "factor" else x


def ticks_of(x: Vector, unit: Unit) -> Floats:
    """Return each value's count of periods, or NaN where it is not a period of this length."""
    words = x.as_factor()
    return np.append(_ticks_of_levels(words.levels, unit), np.nan)[words.codes]


def _ticks_of_levels(levels: Sequence[str], unit: Unit) -> Floats:
    periods = (read_period(level, unit) for level in levels)
    return np.array([period.tick if period and period.unit == unit else np.nan for period in periods], dtype=float)


def written_periods(ticks: Floats, notation: Notation) -> Vector:
    """Return a column of the periods with these counts: numbers if the notation is all digits, and else text."""
    distinct, codes = factorize(ticks)
    names = tuple(notation.write(int(tick)) for tick in distinct.tolist())
    if notation.is_packed:
        return Vector(np.array(names, dtype=float), notation=notation).take_or_missing(codes)
    return Vector(np.arange(float(len(names))), "text", names, notation=notation).take_or_missing(codes)


def _over_shared_levels(columns: Sequence[Vector], notation: Notation) -> list[Vector]:
    """Return the columns over one set of levels in the order of time, spelt as the first column spells them."""
    ticks = [_ticks_of_levels(column.levels, notation.unit) for column in columns]
    distinct = factorize(np.concatenate(ticks)).distinct
    names = dict(zip(ticks[0].tolist()[::-1], columns[0].levels[::-1]))
    levels = tuple(names.get(tick) or notation.write(int(tick)) for tick in distinct.tolist())
    results = []
    for column, level_ticks in zip(columns, ticks):
        positions = np.where(np.isnan(level_ticks), np.nan, np.searchsorted(distinct, level_ticks))
        results.append(Vector(np.append(positions, np.nan)[column.codes], columns[0].kind, levels, notation=notation))
    return results


def common_periods(vectors: Sequence[Vector]) -> list[Vector] | None:
    """Return the vectors in the notation of the first that has one, or None unless all are periods of its length."""
    first = next((vector for vector in vectors if vector.notation), None)
    if first is None or first.notation is None:
        return None
    notation = first.notation
    ticks = [ticks_of(vector, notation.unit) for vector in vectors]
    if any(
        vector.kind == "date" or (np.isnan(vector_ticks) != vector.missing).any()
        for vector, vector_ticks in zip(vectors, ticks)
    ):
        return None
    if not first.is_categorical:
        return [written_periods(vector_ticks, notation) for vector_ticks in ticks]
    if first.kind == "factor" and all(vector.levels == first.levels for vector in vectors):
        return [first.with_values(vector.values) for vector in vectors]
    return _over_shared_levels([first, *(vector.as_factor() for vector in vectors)], notation)[1:]


def first_days(ticks: Floats, unit: Unit) -> Floats:
    """Return the day on which each period starts, counted from 1970. A split year is placed in its first January."""
    return ticks if unit == "day" else month_starts(ticks * MONTHS_IN[unit] - _MONTHS_BEFORE_1970)


def start_days(x: Vector, likely: Unit) -> Floats:
    """Return the first day of the period, of whatever length, that each value names, or NaN where it names none."""
    days = np.full(len(x), np.nan)
    for unit in dict.fromkeys(filter(None, units_in(x, likely).values())):
        ticks = ticks_of(x, unit)
        days = np.where(np.isnan(days), first_days(ticks, unit), days)
    return days


def ticks_holding(days: Floats, unit: Unit) -> Floats:
    """Return the period that holds each day."""
    return np.floor(days) if unit == "day" else (months_since_1970(days) + _MONTHS_BEFORE_1970) // MONTHS_IN[unit]


def units_in(x: Vector, likely: Unit) -> dict[str, Unit | None]:
    """Return, for each value that occurs, as text, the length of the period that it names, or None."""
    periods = {word: read_period(word, likely) for word in x.used_levels()}
    return {word: period.unit if period else None for word, period in periods.items()}


def compares_by_time(x: Vector, y: Vector) -> bool:
    """Return whether `x` is periods, unless it is numbers such as 202003 and `y` is other numbers than years."""
    if x.notation is None:
        return False
    if x.kind != "number" or y.kind != "number":
        return True
    if y.notation:
        return y.notation.unit != x.notation.unit
    are_years = (y.values >= FIRST_YEAR) & (y.values <= LAST_YEAR) & (y.values % 1 == 0)
    return bool((are_years | y.missing).all())


def unit_of(x: Vector, likely: Unit) -> Unit:
    """Return the length of the periods that these values name. It is the `likely` one if they name none."""
    if x.notation:
        return x.notation.unit
    if x.kind == "date":
        return "day"
    examples = {unit: word for word, unit in units_in(x, likely).items() if unit}
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise Fault(
            "periods_of_two_lengths",
            "{first:quoted} and {second:quoted} are periods of different lengths; write them all in one way",
            first=first,
            second=second,
        )
    return next(iter(examples), likely)


def longest_unit(units: Sequence[Unit]) -> Unit:
    return max(units, key=_SHORTEST_FIRST.index)


def comparable_periods(x: Vector, y: Vector, *, ordering: bool) -> tuple[Floats, Floats]:
    """Return two arrays that compare as the periods of `x` do with `y`.

    A shorter period counts as the one that holds it.
    """
    assert x.notation is not None
    y = y.as_labels() if y.is_categorical else y
    x_unit = x.notation.unit
    y_unit = unit_of(y, x_unit)
    if x_unit != y_unit and "split year" in (x_unit, y_unit):
        raise Fault(
            "split_year_compared",
            "a year such as 2019/20 does not say when it starts, so it compares only with another; "
            'write both in that way, as in >= "2019/20"',
        )
    x_ticks = ticks_of(x, x_unit)
    y_ticks = np.floor(y.values) if y.kind == "date" else ticks_of(y, y_unit)
    is_no_period = np.isnan(y_ticks) & ~y.missing
    if ordering and is_no_period.any():
        raise Fault(
            "no_place_among_periods",
            "{word:quoted} is not a period, so it is neither before nor after one; write it as {example:quoted}, "
            "or make it missing with na_if() if it stands for never",
            word=y.take(is_no_period).used_levels()[0],
            example=x.notation.write(int(np.nanmax(x_ticks, initial=0))),
        )
    if x_unit != y_unit:
        unit = longest_unit([x_unit, y_unit])
        x_ticks = ticks_holding(first_days(x_ticks, x_unit), unit)
        y_ticks = ticks_holding(first_days(y_ticks, y_unit), unit)
    # Text that names no period equals none, and is not missing either.
    return x_ticks, np.where(is_no_period, np.inf, y_ticks)
