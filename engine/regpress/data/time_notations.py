"""The ways in which a column says when: plain numbers, dates, 202003, 2020Q1 or 2019/20."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from regpress.expressions.functions.dates import month_starts, months_since_1970
from regpress.expressions.scope import MONTHS
from regpress.expressions.vector import Floats, Vector, factor, number, text
from regpress.notices.faults import Fault

# French and Spanish offices write T for a quarter.
_QUARTER_NAME = re.compile(r"(\d{4})([-: /]?[QqT])([1-4])")
_MONTH_NAME = re.compile(r"(\d{4})([-: /]?[Mm]?)(0?[1-9]|1[0-2])")
# The part before the year, or a month in letters: Q1 2020, Feb-1978, 2023 OCT.
_PART_FIRST = re.compile(r"(?P<part>[QqT][1-4]|[A-Za-z]{3,9})(?P<gap>[- /]?)(?P<year>\d{4})")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?P<gap>[- /]?)(?P<part>[A-Za-z]{3,9})")
_SPLIT_YEAR_NAME = re.compile(r"(\d{4})([-/–])(\d{2}|\d{4})")
# A number such as 202003 is taken for a year and its part only within these years.
_FIRST_YEAR = 1700
_LAST_YEAR = 2200


@dataclass(frozen=True)
class Timeline:
    """A column of times as `ticks` on an even scale, and the way to `write` other ticks as that column would.

    Days count from 1970, and quarters and months from the year 0.
    """

    ticks: Floats
    tick: Literal["number", "quarter", "month", "day"]
    write: Callable[[Floats], Vector]


def read_timeline(time: Vector, *, numbers_are_plain: bool) -> Timeline:
    """With `numbers_are_plain`, 202003 is a count like any other and not March 2020."""
    time = time.trusted().as_codes()
    if time.kind == "date":
        return Timeline(time.values, "day", partial(Vector, kind="date"))
    values = time.values
    if time.is_categorical:
        if not all(level.isdecimal() for level in time.used_levels()):
            return _named_times(time)
        values = _by_level(time, {level: int(level) for level in time.used_levels()})
    packed = None if numbers_are_plain else _packed_times(values)
    return packed or Timeline(values, "number", number)


def are_years_with_parts(values: Floats, base: int, parts: int) -> bool:
    """Whether each value is year × `base` + a part from 1 to `parts`, as 202003 is."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < _FIRST_YEAR * base or known.max() > _LAST_YEAR * base:
        return False
    part = known % base
    return bool(((part >= 1) & (part <= parts) & (part % 1 == 0)).all())


def _packed_times(values: Floats) -> Timeline | None:
    """yyyyq, yyyymm or yyyymmdd."""
    if are_years_with_parts(values, base=10, parts=4):
        return Timeline(_unpacked(values, 10, 4), "quarter", lambda ticks: number(_packed(ticks, 10, 4)))
    if are_years_with_parts(values, base=100, parts=12):
        return Timeline(_unpacked(values, 100, 12), "month", lambda ticks: number(_packed(ticks, 100, 12)))
    if are_years_with_parts(values, base=10_000, parts=1231):
        days = month_starts(_unpacked(values // 100, 100, 12) - 1970 * 12) + values % 100 - 1
        if np.array_equal(_packed_days(days).values, values, equal_nan=True):
            return Timeline(days, "day", _packed_days)
    return None


def _unpacked(values: Floats, base: int, parts: int) -> Floats:
    return values // base * parts + values % base - 1


def _packed(ticks: Floats, base: int, parts: int) -> Floats:
    return ticks // parts * base + ticks % parts + 1


def _packed_days(days: Floats) -> Vector:
    months = months_since_1970(days)
    return number(_packed(months + 1970 * 12, 100, 12) * 100 + days - month_starts(months) + 1)


def _by_level(time: Vector, ticks: dict[str, int]) -> Floats:
    return np.array([*(ticks.get(level, np.nan) for level in time.levels), np.nan])[time.codes]


def _named_times(time: Vector) -> Timeline:
    names = time.used_levels()
    if all(map(_is_split_year, names)) and (len(names) > 1 or not _MONTH_NAME.fullmatch(names[0])):
        return _split_years(time, names)
    if (spelled := _spelled_times(time, names)) is not None:
        return spelled
    is_quarterly = bool(_QUARTER_NAME.fullmatch(names[0]))
    pattern = _QUARTER_NAME if is_quarterly else _MONTH_NAME
    parts = 4 if is_quarterly else 12
    matches = []
    for name in names:
        match = pattern.fullmatch(name)
        if match is None:
            raise Fault(
                "not_a_period",
                "{name:quoted} is not a period, or not written as the others are; use numbers, dates, "
                "or text such as 2020Q1, 2020-03 or 2019/20",
                name=name,
            )
        matches.append(match)
    ticks = {match[0]: int(match[1]) * parts + int(match[3]) - 1 for match in matches}
    separator = matches[0][2]
    digits = min(len(match[3]) for match in matches)

    def write(ticks: Floats) -> Vector:
        return text(f"{tick // parts}{separator}{tick % parts + 1:0{digits}}" for tick in map(int, ticks))

    return Timeline(_by_level(time, ticks), "quarter" if is_quarterly else "month", write)


def _parts_of_a_year(example: str) -> list[list[str]]:
    """Each way to name all of a year's quarters or months, in the letter case of the example."""
    months = [month.upper() if example.isupper() else month.lower() if example.islower() else month for month in MONTHS]
    return [[f"{example[0]}{quarter}" for quarter in "1234"], [month[:3] for month in months], months]


def _spelled_times(time: Vector, names: list[str]) -> Timeline | None:
    pattern = _PART_FIRST if _PART_FIRST.fullmatch(names[0]) else _YEAR_FIRST
    matches = [match for name in names if (match := pattern.fullmatch(name))]
    if len(matches) < len(names):
        return None
    written = {match["part"] for match in matches}
    parts = next((parts for parts in _parts_of_a_year(matches[0]["part"]) if written <= set(parts)), None)
    if parts is None:
        return None
    ticks = {match[0]: int(match["year"]) * len(parts) + parts.index(match["part"]) for match in matches}

    def name_of(tick: int) -> str:
        year, part = divmod(tick, len(parts))
        pieces = (parts[part], str(year)) if pattern is _PART_FIRST else (str(year), parts[part])
        return matches[0]["gap"].join(pieces)

    def write(ticks: Floats) -> Vector:
        return factor(name_of(int(tick)) for tick in ticks)

    return Timeline(_by_level(time, ticks), "quarter" if len(parts) == 4 else "month", write)


def _is_split_year(name: str) -> bool:
    match = _SPLIT_YEAR_NAME.fullmatch(name)
    return match is not None and str(int(match[1]) + 1).endswith(match[3])


def _split_years(time: Vector, names: list[str]) -> Timeline:
    """School and fiscal years, as 2019/20 or 2019-2020."""
    separator = names[0][4]
    digits = len(names[0][5:])

    def write(years: Floats) -> Vector:
        return text(f"{year}{separator}{str(year + 1)[-digits:]}" for year in map(int, years))

    return Timeline(_by_level(time, {name: int(name[:4]) for name in names}), "number", write)
