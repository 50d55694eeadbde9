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
    """Whether a YAML scalar is such a date. In quotes, or with a capital as in `Last month`, it is text."""
    return names_a_date(scalar) and str(scalar)[0].islower() and getattr(scalar, "bare", True)


def unit_of(scalar: object) -> Unit | None:
    """The length of the period that a parameter's default stands for, if it says."""
    return _UNITS[_name(scalar)] if is_relative_date(scalar) else None


def relative_date(text: str, today: date) -> date:
    """The latest such weekday, today included; or the first day of the latest whole week, month, quarter or year."""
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
