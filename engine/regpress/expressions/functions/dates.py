"""Dates, times, their parts and lengths of time, under the names that base R and lubridate give them."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regpress.expressions.durations import COUNT_OF_DAYS, DIFFERENCE, STATED
from regpress.expressions.periods import first_days, ticks_of
from regpress.expressions.registry import Shape, register
from regpress.expressions.times import as_times, month_starts, months_since_1970
from regpress.expressions.vector import (
    SECONDS_A_DAY,
    SECONDS_IN,
    Duration,
    Floats,
    Vector,
    factorize,
    milliseconds,
    moment,
    number,
    text,
)
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed

_FIRST = number(1)
_SUNDAY = number(7)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MILLISECONDS_A_DAY = SECONDS_A_DAY * 1000
# R's own name for each unit of fixed length.
_FIXED_UNITS = {"second": "secs", "minute": "mins", "hour": "hours", "day": "days", "week": "weeks"}
_MONTHS_IN = {"month": 1, "bimonth": 2, "quarter": 3, "halfyear": 6, "year": 12}
_SHORT_UNITS = {"sec": "second", "min": "minute"}
_UNIT = re.compile(r"\s*([1-9]\d{0,3})?\s*([a-z]+?)s?\s*")


@register(Shape.FIRST_ELEMENTWISE, "as.Date")
def as_date(x: Vector, format: Vector | None = None, origin: Vector | None = None) -> Vector:
    if x.kind == "date" or x.is_categorical or format is not None or (x.notation and origin is None):
        return Vector(_days(_times(x, format)), "date")
    start = as_date(origin).scalar("origin") if origin else 0
    return Vector(np.floor(x.numbers()) + start, "date")


@register(Shape.FIRST_ELEMENTWISE, "as.POSIXct")
def as_posixct(x: Vector, *, format: Vector | None = None) -> Vector:
    return replace(_times(x, format), has_clock=True)


def _times(x: Vector, format: Vector | None = None) -> Vector:
    """Return dates from text that spells them, periods (their first days), or numbers (seconds since 1970)."""
    if x.kind == "date":
        return x
    if x.notation and x.notation.unit != "split year" and format is None:
        return Vector(first_days(ticks_of(x, x.notation.unit), x.notation.unit), "date")
    if not x.is_categorical and format is None:
        return Vector(x.numbers() / SECONDS_A_DAY, "date")
    return as_times(x, format.word("format") if format else None)


def _instants(x: Vector) -> Floats:
    """Return the times as milliseconds since 1970."""
    if x.kind in ("number", "logical") and not x.notation and not x.missing.all():
        raise Fault(
            "date_needed",
            'a date is needed, not a number; write as.Date(x, format = "%Y%m%d") for one such as 20200131, '
            'as.Date(x, origin = "1899-12-30") for a spreadsheet\'s count of days, or make_date(year, month, day)',
        )
    return milliseconds(_times(x).values)


def _days(x: Vector) -> Floats:
    """Return the times as whole days since 1970."""
    return np.floor(_instants(x) / _MILLISECONDS_A_DAY)


def _day_of_year(days: Floats) -> Floats:
    return days - month_starts(months_since_1970(days) // 12 * 12) + 1


def _thursday_of_week(days: Floats) -> Floats:
    """Return the day that decides which year an ISO week belongs to."""
    return days - (days + 3) % 7 + 3


def _calendar_part(name: str, extract: Callable[[Floats], Floats]) -> None:
    register(Shape.ELEMENTWISE, name)(lambda x: Vector(extract(_days(x))))


def _clock_part(name: str, extract: Callable[[Floats], Floats]) -> None:
    register(Shape.ELEMENTWISE, name)(lambda x: Vector(extract(_instants(x) % _MILLISECONDS_A_DAY)))


_calendar_part("year", lambda days: months_since_1970(days) // 12 + 1970)
_calendar_part("quarter", lambda days: months_since_1970(days) % 12 // 3 + 1)
_calendar_part("month", lambda days: months_since_1970(days) % 12 + 1)
_calendar_part("day", lambda days: days - month_starts(months_since_1970(days)) + 1)
_calendar_part("yday", _day_of_year)
_calendar_part("week", lambda days: (_day_of_year(days) - 1) // 7 + 1)
_calendar_part("isoweek", lambda days: (_day_of_year(_thursday_of_week(days)) - 1) // 7 + 1)
_calendar_part("isoyear", lambda days: months_since_1970(_thursday_of_week(days)) // 12 + 1970)
_clock_part("hour", lambda since_midnight: since_midnight // 3_600_000)
_clock_part("minute", lambda since_midnight: since_midnight // 60_000 % 60)
_clock_part("second", lambda since_midnight: since_midnight % 60_000 / 1000)


def _days_into_week(days: Floats, week_start: Vector) -> Floats:
    word = week_start.word("week_start").lower()
    for position, name in enumerate(_WEEKDAYS, start=1):
        if word in (str(position), name, name[:3]):
            # 1970 began on a Thursday, the fourth day.
            return (days + 4 - position) % 7
    raise Fault(
        "unknown_week_start", "week_start cannot be {word:quoted}; give 1 for Monday, up to 7 for Sunday", word=word
    )


@register(Shape.FIRST_ELEMENTWISE, "wday")
def wday(x: Vector, *, week_start: Vector = _SUNDAY) -> Vector:
    return Vector(_days_into_week(_days(x), week_start) + 1)


@register(Shape.ELEMENTWISE, "make_date")
def make_date(year: Vector, month: Vector = _FIRST, day: Vector = _FIRST) -> Vector:
    month_of_year = np.trunc(month.numbers())
    months = (np.trunc(year.numbers()) - 1970) * 12 + month_of_year - 1
    days = month_starts(months) + np.trunc(day.numbers()) - 1
    is_real = (months_since_1970(days) == months) & (month_of_year >= 1) & (month_of_year <= 12)
    return Vector(np.where(is_real, days, np.nan), "date")


def _count_and_unit(unit: Vector, known: list[str]) -> tuple[int, str]:
    """Return a span such as "15 minutes", as its count and its unit in the singular."""
    word = unit.word("the unit")
    match = _UNIT.fullmatch(word)
    if match is None or (name := _SHORT_UNITS.get(match[2], match[2])) not in known:
        raise Fault(
            "unknown_date_unit",
            "there is no unit {word:quoted}; choose from {units}",
            word=word,
            units=listed(known, 10),
        )
    return int(match[1] or 1), name


def calendar_step(by: Vector, *, has_clock: bool) -> tuple[int, float]:
    """Return a step of seq(), such as "quarter" or "-2 weeks", as its months and its days. One of them is 0."""
    word = by.word("by").strip()
    known = [*(_FIXED_UNITS if has_clock else ("day", "week")), "month", "quarter", "year"]
    count, name = _count_and_unit(text([word.removeprefix("-")]), known)
    count *= -1 if word.startswith("-") else 1
    if name in _MONTHS_IN:
        return count * _MONTHS_IN[name], 0
    return 0, count * SECONDS_IN[_FIXED_UNITS[name]] / SECONDS_A_DAY


def _floored(values: Floats, step: float, cycle: float) -> Floats:
    """Round down to a multiple of `step`, counted afresh in each cycle, as minutes are in each hour."""
    return values - values % cycle % step


@register(Shape.FIRST_ELEMENTWISE, "floor_date")
def floor_date(x: Vector, unit: Vector, week_start: Vector = _SUNDAY) -> Vector:
    count, name = _count_and_unit(unit, [*_FIXED_UNITS, *_MONTHS_IN])
    days = _days(x)
    if name == "week":
        if count != 1:
            raise Fault(
                "several_weeks",
                "floor_date() takes one week at a time; from a first day `start`, write "
                "start + weeks({count} * ((x - start) %/% weeks({count})))",
                count=count,
            )
        return Vector(days - _days_into_week(days, week_start), "date")
    months = months_since_1970(days)
    if name == "day":
        return Vector(days - (days - month_starts(months)) % count, "date")
    if name == "year":
        return Vector(month_starts(months - (months + 1970 * 12) % (12 * count)), "date")
    if name in _MONTHS_IN:
        return Vector(month_starts(_floored(months, count * _MONTHS_IN[name], cycle=12)), "date")
    length = SECONDS_IN[_FIXED_UNITS[name]] * 1000
    cycle = _MILLISECONDS_A_DAY if name == "hour" else 60 * length
    return Vector(_floored(_instants(x), count * length, cycle) / _MILLISECONDS_A_DAY, "date")


@register(Shape.ELEMENTWISE, "difftime")
def difftime(time1: Vector, time2: Vector, *, units: Vector | None = None) -> Vector:
    """Without `units` it is the same as `time1 - time2`."""
    elapsed = _instants(time1) - _instants(time2)
    if units is None:
        has_clock = _times(time1).has_clock or _times(time2).has_clock
        return Vector(elapsed / _MILLISECONDS_A_DAY, duration=DIFFERENCE if has_clock else COUNT_OF_DAYS)
    return counted_in(elapsed, units)


def counted_in(elapsed: Floats, units: Vector) -> Vector:
    """Convert milliseconds to a count of the unit that `units` names."""
    count, name = _count_and_unit(units, list(_FIXED_UNITS))
    unit = _FIXED_UNITS[name]
    return Vector(elapsed / (count * SECONDS_IN[unit] * 1000), duration=Duration(unit, "count") if count == 1 else None)


def _length_of_time(name: str, unit: str) -> None:
    @register(Shape.ELEMENTWISE, name)
    def run(x: Vector = _FIRST) -> Vector:
        return Vector(x.numbers() * SECONDS_IN[unit] / SECONDS_A_DAY, duration=STATED)


for _name, _unit in _FIXED_UNITS.items():
    _length_of_time(f"{_name}s", _unit)


@register(Shape.FIRST_ELEMENTWISE, "format")
def format_date(x: Vector, format: Vector) -> Vector:
    pattern = format.word("format")
    distinct, positions = factorize(_instants(x).ravel() / _MILLISECONDS_A_DAY)
    return text(moment(days).strftime(pattern) for days in distinct.tolist()).take_or_missing(positions)
