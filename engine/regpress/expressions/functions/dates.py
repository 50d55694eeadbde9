"""Dates and their parts."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np

from regpress.expressions.registry import Shape, register
from regpress.expressions.vector import Floats, Vector, days_of, moment, number, text
from regpress.notices.faults import Fault

_FIRST = number(1)


@register(Shape.FIRST_ELEMENTWISE, "as.Date")
def as_date(x: Vector, format: Vector | None = None, origin: Vector | None = None) -> Vector:
    if not x.is_categorical and format is None:
        return Vector(np.floor(x.values) + (as_date(origin).scalar("origin") if origin else 0), "date")
    words, pattern = x.as_factor(), format and format.word("format")
    used, days = set(words.used_levels()), []
    for word in words.levels:
        try:
            instant = datetime.strptime(word, pattern) if pattern else datetime.fromisoformat(word.replace("/", "-"))
            days.append(days_of(instant.date()))
        except (ValueError, re.error):
            if word in used:
                raise Fault(
                    "not_a_date",
                    "{word:quoted} is not a date like {pattern}; "
                    'give its layout, as in as.Date(x, format = "%d/%m/%Y")',
                    word=word,
                    pattern=pattern or "2026-03-31",
                ) from None
            days.append(np.nan)
    return Vector(np.array([*days, np.nan])[words.codes], "date")


def months_since_1970(days: Floats) -> Floats:
    whole = np.floor(np.nan_to_num(days, posinf=0, neginf=0)).astype("datetime64[D]")
    return np.where(np.isfinite(days), whole.astype("datetime64[M]").astype(float), np.nan)


def month_starts(months: Floats) -> Floats:
    whole = np.nan_to_num(months, posinf=0, neginf=0).astype("datetime64[M]")
    return np.where(np.isfinite(months), whole.astype("datetime64[D]").astype(float), np.nan)


def _days(x: Vector) -> Floats:
    if x.kind in ("number", "logical") and not x.missing.all():
        raise Fault("date_needed", "a date is needed, not a number; make one with as.Date() or make_date()")
    return as_date(x).values


def _iso_week(days: Floats) -> Floats:
    thursday = days - (days + 3) % 7 + 3
    return (thursday - month_starts(months_since_1970(thursday) // 12 * 12)) // 7 + 1


def _part(name: str, extract: Callable[[Floats, Floats], Any]) -> None:
    register(Shape.ELEMENTWISE, name)(lambda x: Vector(extract(_days(x), months_since_1970(_days(x)))))


_part("year", lambda days, months: months // 12 + 1970)
_part("quarter", lambda days, months: months % 12 // 3 + 1)
_part("month", lambda days, months: months % 12 + 1)
_part("day", lambda days, months: days - month_starts(months) + 1)
_part("yday", lambda days, months: days - month_starts(months // 12 * 12) + 1)
_part("week", lambda days, months: (days - month_starts(months // 12 * 12)) // 7 + 1)
_part("isoweek", lambda days, months: _iso_week(days))
_part("wday", lambda days, months: (days + 4) % 7 + 1)


@register(Shape.ELEMENTWISE, "make_date")
def make_date(year: Vector, month: Vector = _FIRST, day: Vector = _FIRST) -> Vector:
    months = (year.numbers() - 1970) * 12 + month.numbers() - 1
    days = month_starts(months) + day.numbers() - 1
    real = (months_since_1970(days) == months) & (month.values >= 1) & (month.values <= 12)
    return Vector(np.where(real, days, np.nan), "date")


@register(Shape.FIRST_ELEMENTWISE, "floor_date")
def floor_date(x: Vector, unit: Vector) -> Vector:
    days, name = _days(x), unit.word("unit")
    if name in ("day", "week"):
        return Vector(days - (days + 4) % 7 * (name == "week"), "date")
    length = {"month": 1, "quarter": 3, "year": 12}.get(name)
    if length is None:
        raise Fault(
            "unknown_date_unit",
            "floor_date() has no unit {name:quoted}; choose from day, week, month, quarter or year",
            name=name,
        )
    return Vector(month_starts(months_since_1970(days) // length * length), "date")


@register(Shape.FIRST_ELEMENTWISE, "format")
def format_date(x: Vector, format: Vector) -> Vector:
    pattern = format.word("format")
    return text(None if day != day else moment(day).strftime(pattern) for day in _days(x).ravel().tolist())
