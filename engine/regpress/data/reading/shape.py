"""Finds which columns of a grid hold values, and from that whether a row is data, names or a note."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, Literal

from regpress.data.reading import notation
from regpress.data.reading.grid import Row, filled, first_text, text_at, tidy, written

# The layout is judged from this many rows at the top, and a last row of totals beside as many at the bottom.
SAMPLE_ROWS = 300

# A year may be a quantity or a period. A mark stands where a value is lacking, as `..` does.
CellKind = Literal["empty", "number", "year", "period", "mark", "word"]
_VALUES: tuple[CellKind, ...] = ("number", "year", "period")
_LABELS: tuple[CellKind, ...] = ("word", "year", "period")

_YEAR = r"(?:1[5-9]|2[01])\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What makes a year provisional, or sends to a footnote: 2020*, 2020 (p), 2020 [note 1].
_MARKED_YEAR = re.compile(rf"{_YEAR} ?(?:\*+|[(\[](?:[a-z]|note \d+)[)\]])", re.I)
_PERIOD = re.compile(
    rf"{_YEAR}(?:[- ]?[QTMSHW]\d\d?|[-/–]\d\d|[-/–]{_YEAR}|[- ]{_MONTH})|(?:[QT][1-4]|{_MONTH})[- ]{_YEAR}", re.I
)
_NOTE_WORD = r"sources?|(?:foot)?notes?|quelle|fuente|fonte|stand|data from|last updated?|generated|exported|downloaded"
_NOTE = re.compile(
    rf"(?:{_NOTE_WORD})\b.*:|©|\(c\).* \d{{4}}|copyright\b|# (?!of )|[_=+-]{{4,}}$|\(?\d+ rows|f(?:n|ootnote)SeqID$",
    re.I,
)
_NOTE_TITLE = re.compile(_NOTE_WORD, re.I)
# What offices write down the first column, above a time series, to describe it. Some of these are numbers.
_ATTRIBUTE = re.compile(r"id ?bank|cdid|series(?: \w+)?|(?:pre)?units?|unité|einheit|frequency|ticker|code|id", re.I)
NUMERIC_ATTRIBUTE = re.compile(
    r"(?:transform(?:ation)?|t?codes?|id|series(?: no\.?)?|factors|decimals|multiplier|scale|no\. obs"
    r"|weights?|pondérations?|gewicht(?:ung)?|base (?:year|period)):?",
    re.I,
)


@lru_cache(maxsize=4096)
def _kind_of_text(cell: str) -> CellKind:
    if not cell:
        return "empty"
    if re.fullmatch(_YEAR, cell):
        return "year"
    if _MARKED_YEAR.fullmatch(cell):
        return "period"
    if flagged := notation.FLAGGED.fullmatch(cell):
        return "mark" if flagged["value"] == ":" else "number"
    if notation.is_number(cell) or cell.lower() in ("true", "false"):
        return "number"
    if notation.is_missing(cell) or cell in notation.DASHES:
        return "mark"
    return "period" if _PERIOD.fullmatch(cell) or notation.is_date(cell) else "word"


def kind_of(cell: Any) -> CellKind:
    return "period" if isinstance(cell, date) else _kind_of_text(written(tidy(cell)))


def kind_at(row: Row, column: int) -> CellKind:
    return kind_of(row[column]) if column < len(row) else "empty"


def is_word(cell: Any) -> bool:
    return kind_of(cell) == "word"


def is_attribute(key: str) -> bool:
    return bool(_ATTRIBUTE.fullmatch(key) or NUMERIC_ATTRIBUTE.fullmatch(key))


def starts_as_note(row: Row) -> bool:
    """Return whether a row opens as no observation does: `Source:`, `©`, a rule."""
    return bool(_NOTE.match(first_text(row))) or (first_text(row) == "#" and len(filled(row)) == 1)


def is_titled_as_note(row: Row) -> bool:
    return bool(_NOTE_TITLE.fullmatch(first_text(row)))


def opens_notes(row: Row) -> bool:
    """Return whether a row has a single cell, such as `Notes` or a rule, that notes of any look may follow."""
    return len(filled(row)) == 1 and (starts_as_note(row) or is_titled_as_note(row))


def _above_notes(rows: list[Row]) -> list[Row]:
    """Return the rows before the first notes that have most of the numbers above them."""
    openings = [index for index, row in enumerate(rows) if opens_notes(row)]
    if not openings:
        return rows
    numbers = [sum(kind_of(cell) == "number" for cell in row) for row in rows]
    return next((rows[:index] for index in openings if sum(numbers[:index]) > sum(numbers[index:])), rows)


def _below_attributes(rows: list[Row]) -> list[Row]:
    """Return the rows of a time series, which may be fewer than those above it that describe it."""
    first = next((index for index, row in enumerate(rows) if kind_of(first_text(row)) != "word"), 0)
    is_series = len(rows) > first + 1 and all(kind_at(row, 0) in ("year", "period") for row in rows[first:])
    is_described = any(is_attribute(first_text(row)) for row in rows[1:first])
    return rows[first:] if is_series and is_described else rows


def _typical_rows(rows: Sequence[Row]) -> list[Row]:
    """Return rows that are very likely data: the later ones from the first to the last that holds a value."""
    used = _above_notes([row for row in rows if filled(row)])
    candidates = [row for row in used if len(filled(row)) > 1 and not starts_as_note(row)]
    valued = [index for index, row in enumerate(candidates) if any(kind_of(cell) in _VALUES for cell in row)]
    if not valued and len(candidates) < len(used) / 3:
        candidates = used  # A single column, perhaps under a title of several cells.
    elif len(valued) > 1 or (valued and len(candidates) < 5):
        candidates = candidates[valued[0] : valued[-1] + 1]
    candidates = _below_attributes(candidates)
    return (candidates or used)[len(candidates) // 3 :][:100]


@dataclass(frozen=True)
class TableShape:
    """What the typical rows of a table hold, by column number."""

    used: tuple[int, ...]
    # Columns of numbers, dates or truth values, and those among them that hold years or dates.
    values: frozenset[int]
    periods: frozenset[int]
    # Columns that every typical row fills.
    always: frozenset[int]
    # The usual number of filled cells in a row, and the fewest cells that one has.
    width: int
    shortest: int
    rows: Sequence[Row]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "TableShape":
        """Find the shape from these rows, at least one of which must hold something."""
        typical = _typical_rows(rows)
        used = sorted({column for row in typical for column in filled(row)})
        kinds = {column: Counter(kind_at(row, column) for row in typical) for column in used}
        counts = {column: sum(kinds[column][kind] for kind in _VALUES) for column in used}
        values = frozenset(column for column in used if counts[column] >= kinds[column]["word"])
        periods = frozenset(column for column in values if kinds[column]["number"] < counts[column] / 4)
        always = frozenset(column for column in used if not kinds[column]["empty"])
        sizes = sorted(len(filled(row)) for row in typical)
        return cls(tuple(used), values, periods, always, sizes[len(sizes) * 3 // 4], min(map(len, typical)), typical)

    @property
    def key(self) -> int:
        """The first column, which usually says what a row is about."""
        return self.used[0]

    @cached_property
    def measures(self) -> list[int]:
        """The columns of values to the right of those that identify a row."""
        later = [column for column in self.used[1:] if column in self.values]
        quantities = [column for column in later if not any(map(notation.CODE.fullmatch, self.texts_in(column)))]
        return [column for column in quantities if column not in self.periods] or later

    def is_wide(self, row: Row) -> bool:
        """Return whether a row fills most columns, or all but the first, which often has no heading."""
        columns = filled(row)
        if len(self.used) > 2 and columns == list(self.used[1:]):
            return True
        return len(columns) >= min(max(2, 0.75 * self.width), self.width)

    def is_lone(self, row: Row) -> bool:
        """Return whether a row has a single cell in a table of several columns."""
        return len(self.used) > 1 and len(filled(row)) == 1

    def _is_value(self, row: Row, column: int) -> bool:
        return kind_at(row, column) in (_VALUES if column in self.periods else ("number",))

    def values_in(self, row: Row) -> list[int]:
        """Return the columns in which a row has a value of the column's own kind."""
        return [column for column in sorted(self.values) if self._is_value(row, column)]

    def has_value(self, row: Row) -> bool:
        return any(self._is_value(row, column) for column in self.values)

    def labels_in(self, row: Row) -> list[int]:
        """Return the columns of values in which a row has a possible name: a word, or a period over numbers."""
        return [at for at in sorted(self.values) if kind_at(row, at) in _LABELS and not self._is_value(row, at)]

    def texts_in(self, column: int) -> list[str]:
        return [text for row in self.rows if (text := text_at(row, column))]
