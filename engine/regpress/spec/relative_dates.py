"""Dates that are named from the day of the build: `today`, `last monday`, `last month` and the like."""

from datetime import date, timedelta
from typing import Literal

Unit = Literal["week", "month", "quarter", "year"]
MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# How far apart each name's dates are. `today` has no unit, since a report of any frequency may use it.
_UNITS: dict[str, Unit | None] = {
    "today": None,
    "yesterday": None,
    **{f"last {weekday}": "week" for weekday in _WEEKDAYS},
    "last week": "week",
    **{f"last {unit}": unit for unit in MONTHS_IN},
}


def _name(text: object) -> str:
    return " ".join(str(text).lower().split())


def names_a_date(text: object) -> bool:
    return _name(text) in _UNITS


def is_relative_date(scalar: object) -> bool:
    """Return whether a YAML scalar is a relative date. In quotes or capitalised, it is ordinary text."""
    return names_a_date(scalar) and str(scalar)[0].islower() and getattr(scalar, "bare", True)


def unit_of(scalar: object) -> Unit | None:
    """Return the length of period that a relative date implies, or None."""
    return _UNITS[_name(scalar)] if is_relative_date(scalar) else None


def relative_date(text: str, today: date) -> date:
    """Return the date that a relative date means on the day `today`.

    A weekday means the latest such day, today included. A week, month, quarter or year means the first day of the
    latest complete one.
    """
    name = _name(text)
    last_word = name.split()[-1]
    if name in ("today", "yesterday"):
        return today - timedelta(days=name == "yesterday")
    if last_word in _WEEKDAYS:
        return today - timedelta(days=(today.weekday() - _WEEKDAYS.index(last_word)) % 7)
    unit = _UNITS[name]
    if unit not in MONTHS_IN:
        return today - timedelta(days=today.weekday() + 7)
    months = MONTHS_IN[unit]
    year, month = divmod(((12 * today.year + today.month - 1) // months - 1) * months, 12)
    return date(year, month + 1, 1)
