"""Dates in templates behave as R's do: they compare with ISO text, and add and subtract in days."""

import contextlib
from datetime import date, datetime, time, timedelta
from typing import Any

_DAY = timedelta(days=1)


def comparable(left: Any, right: Any) -> tuple[Any, Any]:
    """Return both values as datetimes if either is a date, and otherwise unchanged.

    To Python, a date is neither before, after nor equal to a datetime or text.
    """

    def moment(value: Any) -> Any:
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                return datetime.fromisoformat(value).replace(tzinfo=None)
        return datetime.combine(value, time()) if type(value) is date else value

    if isinstance(left, date) or isinstance(right, date):
        return moment(left), moment(right)
    return left, right


def shifted(day: date, sign: int, other: Any) -> Any:
    """Return a date plus or minus a number of days, or minus another date."""
    if isinstance(other, int | float):
        return day + sign * other * _DAY
    day, other = comparable(day, other)
    return (day - other) / _DAY if sign < 0 else day + other
