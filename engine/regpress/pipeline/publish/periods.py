"""Sorts the values of a report's `period`, tests whether one follows another, and writes them in words."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from regpress.spec.relative_dates import MONTHS_IN, Unit
from regpress.text.catalogue import word
from regpress.text.number_formats import write_date

PeriodOrder = list[tuple[str, float]]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(_MONTHS.split(), start=1) for spelling in (name, name[:3], name[:4])
}
_SHORTEST_MONTH = 28


def period_order(value: object) -> PeriodOrder:
    """Return the sort key of a period.

    Numbers and dates sort by size. Text sorts by its year, its month's name, and then its other words and numbers. So
    W9 comes before W10, Q4 2025 before Q1 2026, and March before April.
    """
    if isinstance(value, int | float):
        return [("", value)]
    tokens = re.findall(r"\d+|[^\W\d_]+", str(value).lower())
    tokens.sort(key=lambda token: (not re.fullmatch(r"(19|20)\d\d", token), token not in _MONTH_NUMBERS))
    tokens = [str(_MONTH_NUMBERS.get(token, token)) for token in tokens]
    return [("", float(token)) if token.isdecimal() else (token, 0) for token in tokens]


def as_date(value: object) -> date | None:
    """Return the date that a recorded parameter holds, or None if it is not a date."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            return date.fromisoformat(str(value))
    return None


def _are_months_apart(earlier: date, later: date, months: int) -> bool:
    are_last_days = all((day + timedelta(days=1)).day == 1 for day in (earlier, later))
    apart = 12 * (later.year - earlier.year) + later.month - earlier.month
    return apart == months and (earlier.day == later.day or are_last_days)


def _dates_follow(earlier: date, later: date, unit: Unit | None, others: Iterable[date]) -> bool:
    days = (later - earlier).days
    if unit is not None:
        return _are_months_apart(earlier, later, MONTHS_IN[unit]) if unit in MONTHS_IN else days == 7
    # A daily, weekly or monthly report is told by its dates. Four weeks may be a month, or three missed weeks.
    is_a_month = _are_months_apart(earlier, later, 1) and days % 7 != 0
    if days not in (1, 7) and not is_a_month:
        return False
    start = earlier - timedelta(days=min(days, _SHORTEST_MONTH))
    return not any(start < other < later and other != earlier for other in others)


def follows(earlier: object, later: object, unit: Unit | None, archived: Iterable[object]) -> bool:
    """Return whether `later` is known to be the very next period.

    `archived` has the periods of all runs, failed ones too.
    """
    first, second = as_date(earlier), as_date(later)
    if first and second:
        return _dates_follow(first, second, unit, filter(None, map(as_date, archived)))
    before, after = period_order(earlier), period_order(later)
    steps = [(old, new) for old, new in zip(before, after) if old != new]
    return (
        len(before) == len(after)
        and len(steps) == 1
        and steps[0][1] == ("", steps[0][0][1] + 1)
        # Q1 2025 and Q1 2026 differ by one as well.
        and steps[0][1] == after[-1]
        and not any(before < period_order(other) < after for other in archived)
    )


def period_in_words(value: object, unit: Unit | None, label: str) -> str:
    """Return a period for a reader: a date in their language, text as it is, or a number after `label`."""
    if day := as_date(value):
        is_whole = unit in MONTHS_IN and day.day == 1 and (day.month - 1) % MONTHS_IN[unit] == 0
        return write_date(day, word(f"changes.{unit}") if is_whole else "")
    return value if isinstance(value, str) else f"{label} {value}"
