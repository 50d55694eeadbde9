"""The ways to write a period, such as 2020Q1, Q1 2020, Mar-2020, 202003 or 2019/20: reading them and writing more."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
# A split year is a school or fiscal year, whose first month is unknown.
Unit = Literal["day", "month", "quarter", "year", "split year"]
MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12, "split year": 12}
# A number such as 202003 is taken for a year and its part only within these years.
FIRST_YEAR = 1700
LAST_YEAR = 2200

_EPOCH = date(1970, 1, 1)
_YEAR = r"(?P<year>[0-9]{4})"
_MONTH_NAME = r"(?P<part>[A-Za-z]{3,9})"
_SPLIT_YEAR = re.compile(_YEAR + r"[-/–](?P<part>[0-9]{2}|[0-9]{4})")
# French and Spanish offices write T for a quarter.
_FORMS: tuple[tuple[Unit, re.Pattern[str]], ...] = (
    ("quarter", re.compile(_YEAR + r"(?:[-: /]?[QqT])?(?P<part>[1-4])")),
    ("quarter", re.compile(r"[QqT](?P<part>[1-4])[- /]?" + _YEAR)),
    ("month", re.compile(_YEAR + r"(?:[-: /]?[Mm]|[-: /]|(?=[0-9]{2}))(?P<part>0?[1-9]|1[0-2])")),
    ("month", re.compile(_MONTH_NAME + r"[- /]?" + _YEAR)),
    ("month", re.compile(_YEAR + r"[- /]?" + _MONTH_NAME)),
    ("day", re.compile(_YEAR + r"-?(?P<part>[0-9]{2})-?(?P<day>[0-9]{2})")),
    ("year", re.compile(_YEAR)),
)
_MONTH_NUMBERS = {name.lower(): number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])}
_MONTH_NUMBERS["sept"] = 9


class WrittenPeriod(NamedTuple):
    """One period. `tick` counts days from 1970, and longer periods from the year 0."""

    unit: Unit
    tick: int
    # Where its year and its part of the year stand in the text.
    match: re.Match[str]


class Notation(NamedTuple):
    """How a column writes its periods: a `pattern` for `str.format`, and the names of a year's `parts`."""

    unit: Unit
    pattern: str
    parts: tuple[str, ...] = ()

    @property
    def is_packed(self) -> bool:
        """Whether it is all digits, as 202003 is."""
        return self.write(0).isdecimal()

    def write(self, tick: int) -> str:
        if self.unit == "day":
            return self.pattern.format(day=_EPOCH + timedelta(days=tick))
        year, part = divmod(tick, len(self.parts) or 1)
        name = self.parts[part] if self.parts else ""
        return self.pattern.format(year=year, part=name, next=year + 1, short_next=(year + 1) % 100)


def _split_year(word: str) -> WrittenPeriod | None:
    match = _SPLIT_YEAR.fullmatch(word)
    if match is None or not str(int(match["year"]) + 1).endswith(match["part"]):
        return None
    return WrittenPeriod("split year", int(match["year"]), match)


def _calendar_period(word: str) -> WrittenPeriod | None:
    for unit, form in _FORMS:
        if (match := form.fullmatch(word)) is None:
            continue
        year = int(match["year"])
        if word.isdecimal() and not FIRST_YEAR <= year <= LAST_YEAR:
            return None
        if unit == "year":
            return WrittenPeriod(unit, year, match)
        if unit == "day":
            with suppress(ValueError):
                return WrittenPeriod(unit, (date(year, int(match["part"]), int(match["day"])) - _EPOCH).days, match)
        elif part := int(match["part"]) if match["part"].isdecimal() else _MONTH_NUMBERS.get(match["part"].lower()):
            return WrittenPeriod(unit, year * 12 // MONTHS_IN[unit] + part - 1, match)
    return None


@lru_cache(maxsize=4096)
def read_period(word: str, likely: Unit | None = None) -> WrittenPeriod | None:
    """Return the period that a text names, or None. 2011-12 is December unless a split year is `likely`."""
    if likely == "split year":
        return _split_year(word) or _calendar_period(word)
    return _calendar_period(word) or _split_year(word)


class PeriodText(str):
    """A period for prose and templates. It prints as it is written, and sorts by time among periods of its length."""

    unit: Unit

    def __new__(cls, word: str, unit: Unit = "month") -> Self:
        self = super().__new__(cls, word)
        self.unit = unit
        return self

    def _compared(self, other: str, compare: Callable[[Any, Any], bool]) -> bool:
        first, second = (read_period(str(word), self.unit) for word in (self, other))
        if first and second and first.unit == second.unit:
            return compare(first.tick, second.tick)
        return compare(str(self), other)

    def __lt__(self, other: str) -> bool:
        return self._compared(other, operator.lt)

    def __le__(self, other: str) -> bool:
        return self._compared(other, operator.le)

    def __gt__(self, other: str) -> bool:
        return self._compared(other, operator.gt)

    def __ge__(self, other: str) -> bool:
        return self._compared(other, operator.ge)

    def lower(self) -> "PeriodText":
        """Return the period in lower case, as Jinja's `sort` asks for, so that it still sorts by time."""
        return PeriodText(super().lower(), self.unit)


def notation_of(words: Sequence[str]) -> Notation | None:
    """Return the notation of the first of these texts, if they are all periods of one length."""
    likely: Unit | None = "split year" if len(words) > 1 and all(map(_split_year, words)) else None
    periods: list[WrittenPeriod] = []
    for word in words:
        period = read_period(word, likely)
        if period is None or (periods and period.unit != periods[0].unit):
            return None
        periods.append(period)
    if not periods:
        return None
    unit, _, match = periods[0]
    if unit == "day":
        return Notation(unit, "{day:%Y%m%d}" if words[0].isdecimal() else "{day:%Y-%m-%d}")
    if unit == "year":
        return Notation(unit, "{year}")
    if unit == "split year":
        return Notation(unit, _pattern(match, "{short_next:02}" if len(match["part"]) == 2 else "{next}"))
    return Notation(
        unit, _pattern(match, "{part}"), _names_of_parts(unit, [period.match["part"] for period in periods])
    )


def _pattern(match: re.Match[str], part: str) -> str:
    """Return the matched text with a placeholder for its year and one for its part."""
    pattern = match.string
    for (start, end), placeholder in sorted([(match.span("year"), "{year}"), (match.span("part"), part)], reverse=True):
        pattern = pattern[:start] + placeholder + pattern[end:]
    return pattern


def _names_of_parts(unit: Unit, examples: Sequence[str]) -> tuple[str, ...]:
    """Return the names of a year's quarters or months, with the length and letter case of the examples."""
    if examples[0].isdecimal():
        digits = min(map(len, examples))
        return tuple(f"{number:0{digits}}" for number in range(1, 12 // MONTHS_IN[unit] + 1))
    is_long = any(len(example) > 3 and example.title() in MONTHS for example in examples)
    names = MONTHS if is_long else [month[:3] for month in MONTHS]
    if examples[0].isupper():
        return tuple(map(str.upper, names))
    return tuple(map(str.lower, names) if examples[0].islower() else names)
