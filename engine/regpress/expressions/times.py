"""Reads dates and times from text in an expression, and counts the months of the calendar."""

import re
from datetime import datetime

import numpy as np

from regpress.expressions.vector import Floats, Vector, days_of, time_of_day_cure
from regpress.notices.faults import Fault

_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]+(\d\d?)(:.*))?")
_CLOCK_ALONE = re.compile(r"(?:[^%]*%[HIMSpRT])+[^%]*")
# Shorthands that R's strptime has and Python's lacks.
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%e": "%d", "%h": "%b"}


def months_since_1970(days: Floats) -> Floats:
    whole = np.floor(np.nan_to_num(days, posinf=0, neginf=0)).astype("datetime64[D]")
    return np.where(np.isfinite(days), whole.astype("datetime64[M]").astype(float), np.nan)


def month_starts(months: Floats) -> Floats:
    """Return the first day of each month, from months since January 1970."""
    whole = np.nan_to_num(months, posinf=0, neginf=0).astype("datetime64[M]")
    return np.where(np.isfinite(months), whole.astype("datetime64[D]").astype(float), np.nan)


def _instant(word: str, pattern: str | None) -> datetime:
    word = word.strip()
    if pattern is not None:
        return datetime.strptime(word, re.sub("%.", lambda match: _SHORTHANDS.get(match[0], match[0]), pattern))
    if match := _YEAR_FIRST.fullmatch(word.removesuffix(" UTC")):
        year, month, day, hour, rest = match.groups()
        word = f"{year}-{month:0>2}-{day:0>2}"
        if hour:
            word += f"T{hour:0>2}{rest}"
    return datetime.fromisoformat(word)


def as_times(x: Vector, pattern: str | None = None) -> Vector:
    """Parse text as dates with their clock times. Without a `pattern` the year comes first and has four digits.

    A pattern of a clock time alone puts every time on one day, so that their differences are R's.
    """
    if pattern is not None and not re.search("%[YyFG]", pattern) and not _CLOCK_ALONE.fullmatch(pattern):
        raise Fault(
            "format_without_year",
            "the format {pattern:quoted} has no year; add %Y to it, and paste() a year to text that has none",
            pattern=pattern,
        )
    words = x.as_factor()
    days = dict.fromkeys(words.levels, np.nan)
    # paste() writes a missing part as NA.
    for word in (word for word in words.used_levels() if "NA" not in word.split()):
        try:
            days[word] = days_of(_instant(word, pattern))
        except (ValueError, re.error):
            if pattern is None and (cure := time_of_day_cure(word)):
                raise Fault("not_a_date", "{word:quoted} has no date; {cure}", word=word, cure=cure) from None
            raise Fault(
                "not_a_date",
                '{word:quoted} is not a date like {pattern}; give its layout, as in as.Date(x, format = "%d/%m/%Y") '
                'or, to keep the clock time, as.POSIXct(x, format = "%d/%m/%Y %H:%M")',
                word=word,
                pattern=pattern or "2026-03-31",
            ) from None
    return Vector(np.array(list(days.values()), dtype=float), "date").take_or_missing(words.codes)
