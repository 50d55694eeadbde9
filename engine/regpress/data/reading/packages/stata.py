"""Stata's .dta files."""

import re
from datetime import date
from functools import partial

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading.options import Reading
from regpress.data.reading.packages.columns import Calendar
from regpress.data.reading.packages.readstat import read_with
from regpress.expressions.times import month_starts
from regpress.expressions.vector import SECONDS_A_DAY, Floats, days_of

_EPOCH_DAY = days_of(date(1960, 1, 1))
_EPOCH_MONTH = (1960 - 1970) * 12
# A display format is %td or the older %d, perhaps with a minus to align it left, and then any layout.
_DATE_FORMAT = re.compile(r"%-?(?:t([cCdwmqh])|d)")
# The years in which a leap second came just before 1 January, and just before 1 July (IERS Bulletin C).
_LEAPS_BEFORE_JANUARY = (1973, 1974, 1975, 1976, 1977, 1978, 1979, 1980, 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)
_LEAPS_BEFORE_JULY = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)


def read_dta(data: bytes, reading: Reading) -> Frame:
    import pyreadstat

    return read_with(pyreadstat.read_dta, _calendar_of, data, reading)


def _from_milliseconds(counts: Floats) -> Floats:
    return (counts / 1000 + _EPOCH_DAY * SECONDS_A_DAY) / SECONDS_A_DAY


def _from_milliseconds_with_leap_seconds(counts: Floats) -> Floats:
    leaps = [date(year, 1, 1) for year in _LEAPS_BEFORE_JANUARY] + [date(year, 7, 1) for year in _LEAPS_BEFORE_JULY]
    seconds_at_leaps = [
        (days_of(day) - _EPOCH_DAY) * SECONDS_A_DAY + earlier for earlier, day in enumerate(sorted(leaps))
    ]
    passed = np.searchsorted(seconds_at_leaps, counts / 1000, side="right")
    return _from_milliseconds(counts - 1000 * passed)


def _from_weeks(counts: Floats) -> Floats:
    """Convert Stata's weeks to days since 1970.

    Every year has 52 of Stata's weeks: the first starts on 1 January, and the last takes the days left over.
    """
    years, weeks = np.divmod(np.floor(counts), 52)
    return month_starts(_EPOCH_MONTH + 12 * years) + 7 * weeks


def _from_months(length: int, counts: Floats) -> Floats:
    return month_starts(_EPOCH_MONTH + length * np.floor(counts))


# Years (%ty) are stored as themselves, and business days (%tb) need a calendar that is not in the file.
_CALENDARS = {
    "d": Calendar(lambda counts: np.floor(counts) + _EPOCH_DAY),
    "c": Calendar(_from_milliseconds),
    "C": Calendar(_from_milliseconds_with_leap_seconds),
    "w": Calendar(_from_weeks, period="week"),
    "m": Calendar(partial(_from_months, 1), period="month"),
    "q": Calendar(partial(_from_months, 3), period="quarter"),
    "h": Calendar(partial(_from_months, 6), period="half-year"),
}


def _calendar_of(display_format: str) -> Calendar | None:
    match = _DATE_FORMAT.match(display_format)
    return _CALENDARS[match[1] or "d"] if match else None
