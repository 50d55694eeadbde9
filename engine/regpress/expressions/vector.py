"""The one value type: a float64 array with NaN for missing, tagged with what its numbers mean."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regpress.expressions.collation import alphabetical_order
from regpress.expressions.notations import Notation, read_period
from regpress.expressions.syntax import number_text
from regpress.expressions.value_labels import ValueLabel, ValueLabels
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import quoted

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Kind = Literal["number", "logical", "date", "text", "factor"]
EPOCH = datetime(1970, 1, 1)
SECONDS_A_DAY = 86_400
# The units of R's difftime().
SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": SECONDS_A_DAY, "weeks": 7 * SECONDS_A_DAY}


def time_of_day_cure(word: str) -> str | None:
    """Return advice on how to subtract text such as 06:15, or None if this word is not a time of day."""
    if not re.fullmatch(r"\d\d?(?::\d\d){1,2}", word):
        return None
    layout = "%H:%M:%S" if word.count(":") == 2 else "%H:%M"
    end, start = (f'as.POSIXct({name}, format = "{layout}")' for name in ("end", "start"))
    return f'for the minutes between two times of day, write difftime({end}, {start}, units = "mins")'


class Duration(NamedTuple):
    """The unit of numbers that are lengths of time, and where they came from.

    A `count`, as difftime() or a difference of two dates gives, is also an ordinary number. A `stated` length, such as
    minutes(10), may be multiplied by one. A `difference` of two clock times meets no bare number at all.
    The last two are always in days.
    """

    unit: str
    source: Literal["count", "stated", "difference"]


@dataclass(frozen=True, slots=True, eq=False)
class Vector:
    """A column, a constant or (with two dimensions) a matrix.

    Logicals are 0 and 1, dates count days from 1970, and text and factors index `levels`. Text keeps its levels
    in alphabetical order, or in that of time if it is periods; a factor keeps the order it was given. A date's
    fraction is its clock time, with no zone.

    A labelled column has `value_labels`. It is a factor if every value has a label and a number otherwise, and
    either way `numbers` gives its codes. Make a changed copy with `with_values` or `take`, which keep all this.
    """

    values: Floats
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    # The names of a matrix's columns or of a vector's elements.
    names: tuple[str, ...] = ()
    # Why this text column must not be used as a term or a number: it is numbers but for a few words.
    objection: Notice | None = None
    # One value for each group rather than each row, as a grouped `mean` gives.
    per_group: bool = False
    value_labels: ValueLabels | None = None
    # The file stored it in four bytes, so comparisons are made at that precision.
    single_precision: bool = False
    # Where a file labels codes that are text: the level that each code, or each label, also stands for.
    synonyms: Mapping[str, str] | None = None
    # The values are periods, such as Q1 2020 or 202003, and this is how they are written.
    notation: Notation | None = None
    duration: Duration | None = None
    # The dates are clock times, even those at midnight. Where it is not given, the values decide.
    has_clock: bool | None = None
    # The levels rise, as those of ordered() and cut() do. Figures then colour them from light to dark.
    is_ordered: bool = False

    def __post_init__(self) -> None:
        if self.kind == "date" and self.has_clock is None:
            object.__setattr__(self, "has_clock", bool((self.values > np.floor(self.values)).any()))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("text", "factor")

    @property
    def is_matrix(self) -> bool:
        return self.values.ndim == 2

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values)

    @property
    def codes(self) -> Ints:
        """Positions in `levels`, with -1 for missing. For a labelled column's own codes, see `as_codes`."""
        return np.where(np.isnan(self.values), -1, self.values).astype(np.intp)

    def with_values(self, values: Floats, per_group: bool = False) -> "Vector":
        names = self.names if values.ndim == 2 else ()
        return Vector(
            values,
            self.kind,
            self.levels,
            names,
            self.objection,
            per_group,
            self.value_labels,
            self.single_precision,
            self.synonyms,
            self.notation,
            self.duration,
            self.has_clock,
            self.is_ordered,
        )

    def take(self, rows: Ints | Mask | slice) -> "Vector":
        return self.with_values(self.values[rows])

    def take_or_missing(self, rows: Ints) -> "Vector":
        """Return the values at `rows`, and missing where a row is -1."""
        return self.with_values(np.append(self.values, np.nan)[rows])

    def trusted(self) -> "Vector":
        if self.objection:
            raise Fault.of([self.objection])
        return self

    def as_codes(self) -> "Vector":
        """Return a labelled factor as a number that keeps its labels; anything else as it is."""
        if self.value_labels is None or self.kind != "factor":
            return self
        pairs = self.value_labels.pair_of
        codes = [pairs[level].code if level in pairs else np.nan for level in self.levels]
        return replace(self, values=_recode(codes, self.codes), kind="number", levels=())

    def as_labels(self) -> "Vector":
        """Return a labelled column as a factor, in which a value without a label is written as its number."""
        if self.value_labels is None or self.kind == "factor":
            return self
        distinct, positions = factorize(self.values.ravel())
        known = self.value_labels
        pairs = [ValueLabel(code, known.label_of.get(code, _text_of(code, "number"))) for code in distinct.tolist()]
        complete = ValueLabels.merged([known, ValueLabels(known.column, tuple(pairs))])
        levels = factor(complete.level_of[pair] for pair in pairs)
        return replace(levels.take_or_missing(positions), value_labels=complete)

    def in_words_of(self, other: "Vector") -> "Vector":
        """Return this text with the other vector's level in place of each synonym or differently written period."""
        if not self.is_categorical:
            return self
        synonyms = other.synonyms or {}
        if other.notation:
            unit = other.notation.unit
            levels = {period[:2]: word for word in other.as_factor().levels if (period := read_period(word, unit))}
            periods = {word: period[:2] for word in self.levels if (period := read_period(word, unit))}
            synonyms = {word: levels[period] for word, period in periods.items() if period in levels}
        if synonyms.keys().isdisjoint(self.levels):
            return self
        words = factor(synonyms.get(level, level) for level in self.levels).take_or_missing(self.codes)
        return words if self.kind == "factor" else words.as_text()

    def without_labels(self) -> "Vector":
        """Return a labelled column as the plain factor or number that it looks like."""
        return self if self.value_labels is None else replace(self, value_labels=None)

    def numbers(self) -> Floats:
        """Return the values as quantities.

        Text is refused, and so are refusal codes: take the rows that count first.
        """
        if self.value_labels is not None:
            codes = self.as_codes().values
            if held := [code for code in self.value_labels.refusals if (codes == code).any()]:
                raise self.value_labels.refusal(held)
            return codes
        if self.is_categorical:
            raise self._not_numbers()
        return self.values

    def _not_numbers(self) -> Fault:
        levels = self.trusted().levels
        cure = "compare it with == for a 0 or 1, or give each value a number with case_when()"
        if self.notation and self.notation.unit != "split year":
            cure = "take its parts with year(), quarter() or month(), or its first day with as.Date()"
        elif levels and (for_times := time_of_day_cure(levels[0])):
            cure = for_times
        elif not all(math.isnan(number_spelled(level)) for level in levels):
            # as.numeric() alone gives a factor's positions.
            conversion = "as.numeric(as.character(x))" if self.kind == "factor" else "as.numeric(x)"
            cure = f"convert it with {conversion}, or compare it with =="
        example = f" such as {quoted(levels[0])}" if levels else ""
        return Fault("number_needed", "a number is needed, not text{example}; {cure}", example=example, cure=cure)

    def scalar(self, what: str) -> float:
        if self.values.size != 1 or math.isnan(self.values.item()):
            raise Fault("scalar_needed", "{what} must be one value that is not missing", what=what)
        return float(self.numbers().item())

    def integer(self, what: str, least: int = 0) -> int:
        value = self.scalar(what)
        if not least <= value < 1e18:
            raise Fault(
                "whole_number_needed",
                "{what} must be a whole number of at least {least}, not {value}",
                what=what,
                least=least,
                value=number_text(value),
            )
        return int(value + 1e-9 * (value > 0))

    def word(self, what: str) -> str:
        if self.values.size != 1 or (text := self.texts()[0]) is None:
            raise Fault("word_needed", "{what} must be one piece of text in quotes", what=what)
        return text

    def as_factor(self) -> "Vector":
        """Return any vector as a factor, whose levels are its distinct values in order, written as R writes them."""
        if self.is_categorical:
            return self
        distinct, codes = factorize(self.values.ravel())
        texts = [_text_of(value, self.kind) for value in distinct.tolist()]
        # Numbers that agree to 15 digits are one level, as in R.
        position = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        values = _recode([position[text] for text in texts], codes).reshape(self.values.shape)
        return Vector(values, "factor", tuple(position))

    def relevelled(self, levels: Sequence[str], kind: Kind = "factor") -> "Vector":
        """Return the same values over other levels; a value that is not among them becomes missing."""
        return over_levels([self], levels, kind)[0]

    def as_text(self) -> "Vector":
        if self.kind == "text" and not self.notation:
            return self
        categories = self.as_factor()
        order = alphabetical_order(categories.levels)
        levels = tuple(categories.levels[index] for index in order.tolist())
        positions = np.append(np.argsort(order), np.nan)
        return Vector(positions[categories.codes], "text", levels, objection=self.objection)

    def used_levels(self) -> list[str]:
        categories = self.as_factor()
        counts = np.bincount(categories.codes.ravel() + 1, minlength=len(categories.levels) + 1)[1:]
        return [categories.levels[index] for index in np.flatnonzero(counts)]

    def texts(self) -> list[str | None]:
        categories = self.as_factor()
        lookup = [*categories.levels, None]
        return [lookup[code] for code in categories.codes.ravel().tolist()]

    def tolist(self) -> list[Any]:
        """Return the values as Python's, with None for missing."""
        if self.is_categorical:
            return self.texts()
        convert: Any = {"logical": bool, "date": moment}.get(self.kind, float)
        return [None if value != value else convert(value) for value in self.values.ravel().tolist()]

    def meaning(self) -> dict[str, Any]:
        """Return the vector's kind, levels and other attributes, ready for JSON. `with_meaning` reverses it."""
        record: dict[str, Any] = {"kind": self.kind, "levels": self.levels}
        if self.objection:
            record["objection"] = self.objection.to_record()
        if self.value_labels:
            record["value_labels"] = self.value_labels.to_record()
        if self.single_precision:
            record["single_precision"] = True
        if self.synonyms:
            record["synonyms"] = self.synonyms
        if self.notation:
            record["notation"] = self.notation
        if self.duration:
            record["duration"] = self.duration
        if self.has_clock:
            record["has_clock"] = True
        if self.is_ordered:
            record["is_ordered"] = True
        return record

    @classmethod
    def with_meaning(cls, values: Floats, record: Mapping[str, Any]) -> "Vector":
        notation = None
        if "notation" in record:
            unit, pattern, parts = record["notation"]
            notation = Notation(unit, pattern, tuple(parts))
        return cls(
            values,
            record["kind"],
            tuple(record["levels"]),
            objection=Notice.from_record(record["objection"]) if "objection" in record else None,
            value_labels=ValueLabels.from_record(record["value_labels"]) if "value_labels" in record else None,
            single_precision=record.get("single_precision", False),
            synonyms=record.get("synonyms"),
            notation=notation,
            duration=Duration(*record["duration"]) if "duration" in record else None,
            has_clock=record.get("has_clock", False),
            is_ordered=record.get("is_ordered", False),
        )


def number_spelled(word: str) -> float:
    """Return the number that a piece of text is, or NaN."""
    try:
        return math.nan if "_" in word else float(word)
    except ValueError:
        return math.nan


def over_levels(vectors: Sequence[Vector], levels: Sequence[str], kind: Kind) -> list[Vector]:
    levels = tuple(levels)
    position = {level: index for index, level in enumerate(levels)}
    results = []
    for vector in vectors:
        categories = vector.as_factor()
        values = _recode([position.get(level, np.nan) for level in categories.levels], categories.codes)
        value_labels = categories.value_labels if kind == "factor" else None
        results.append(
            Vector(
                values,
                kind,
                levels,
                objection=vector.objection,
                value_labels=value_labels,
                synonyms=categories.synonyms,
            )
        )
    return results


def _recode(new_codes: Sequence[float], codes: Ints) -> Floats:
    return np.array([*new_codes, np.nan], dtype=float)[codes]


def milliseconds(days: Floats) -> Floats:
    """Return times as whole milliseconds, without the rounding error that a fraction of a day has."""
    return np.rint(days * (SECONDS_A_DAY * 1000))


def moment(days: float) -> date:
    """Return a date, or a datetime if there is a clock time. Parts of a second are cut off, as R shows them."""
    try:
        instant = EPOCH + timedelta(seconds=round(days * SECONDS_A_DAY * 1000) // 1000)
    except OverflowError:
        raise Fault(
            "date_out_of_range",
            "{days} days from 1970 is not a date between the years 1 and 9999",
            days=number_text(days),
        ) from None
    return instant if days % 1 else instant.date()


def days_of(day: date) -> float:
    """Return the days since 1970 by the calendar and clock that `day` shows, whatever its zone."""
    instant = day.replace(tzinfo=None) if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
    return (instant - EPOCH) / timedelta(days=1)


def _text_of(value: float, kind: Kind) -> str:
    if kind == "logical":
        return "TRUE" if value else "FALSE"
    if kind == "date":
        return str(moment(value))
    # R writes 100000 as 1e+05 only for doubles; whole numbers read from a file are integers there.
    return str(int(value)) if value.is_integer() and abs(value) < 2**53 else number_text(value)


class Factorized(NamedTuple):
    distinct: Floats
    codes: Ints


def factorize(values: Floats) -> Factorized:
    """Return the sorted distinct values and each value's position among them, with -1 for missing."""
    absent = np.isnan(values)
    if absent.any():
        distinct, present_codes = factorize(values[~absent])
        codes = np.full(len(values), -1)
        codes[~absent] = present_codes
        return Factorized(distinct, codes)
    if not len(values):
        return Factorized(values, np.zeros(0, dtype=np.intp))
    low = float(values.min())
    high = float(values.max())
    if low.is_integer() and high - low <= 4 * len(values) and abs(high) < 2**53:
        # Identifiers are dense whole numbers, for which counting is much faster than sorting.
        whole = values.astype(np.intp)
        if (whole == values).all():
            whole -= int(low)
            seen = np.bincount(whole) > 0
            return Factorized(np.flatnonzero(seen) + low, whole if seen.all() else (np.cumsum(seen) - 1)[whole])
    return Factorized(*np.unique(values, return_inverse=True))


def number(values: Any) -> Vector:
    return Vector(np.atleast_1d(np.asarray(values, dtype=float)))


def logical(truth: Any, missing: Any = False) -> Vector:
    return Vector(np.atleast_1d(np.where(missing, np.nan, truth).astype(float)), "logical")


def text(strings: Iterable[str | None]) -> Vector:
    return factor(strings).as_text()


def factor(strings: Iterable[str | None]) -> Vector:
    """Return a factor whose levels are in order of first appearance."""
    items = list(strings)
    distinct = set(items)
    if len(distinct) == len(items) and None not in distinct:
        return Vector(np.arange(len(items), dtype=float), "factor", tuple(map(str, items)))
    position: dict[str, int] = {}
    codes = [np.nan if item is None else position.setdefault(item, len(position)) for item in items]
    return Vector(np.array(codes, dtype=float), "factor", tuple(map(str, position)))


def constant(value: object) -> Vector:
    if isinstance(value, bool):
        return logical(value)
    if isinstance(value, date):
        return Vector(np.array([days_of(value)]), "date")
    return number(value) if isinstance(value, int | float) else text([str(value)])


def labelled(codes: Vector, value_labels: ValueLabels) -> Vector:
    """Return numbers with their labels: a factor in code order if every value has one, and otherwise a number."""
    column = replace(codes, value_labels=value_labels)
    present = codes.values[~codes.missing]
    if len(present) and np.isin(present, list(value_labels.label_of)).all():
        return column.as_labels()
    return column


def survives_single_precision(values: Floats) -> bool:
    """Return whether four bytes keep these numbers apart: they are exact there, or short decimals such as 0.7."""
    inexact = values[np.isfinite(values) & (at_single_precision(values) != values)]
    return all(float(f"{value:.6g}") == value for value in np.unique(inexact).tolist())


@np.errstate(over="ignore")
def at_single_precision(values: Floats) -> Floats:
    return values.astype(np.float32).astype(float)
