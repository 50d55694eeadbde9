"""The columns of a large file's rows of data.

Arrow splits the rows and converts the ordinary numbers and dates. The general reader judges every other cell, along
with some ordinary ones, on which the two must agree.
"""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from regpress.data.reading import body, bulk, notation
from regpress.data.reading.cells import read_columns, without_codes
from regpress.data.reading.convention import convention_of_first_rows
from regpress.data.reading.grid import Cells, Row, filled, first_text
from regpress.data.reading.layout import GridLayout
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS, kind_at
from regpress.data.stacks import ALWAYS_READ
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Ints, Vector
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice


class IrregularError(Exception):
    """The file needs the general reader."""


class NeedsAllColumnsError(Exception):
    """What the cells in use mean depends on the other columns."""


@dataclass(frozen=True)
class Rectangle:
    """The text of the rows between the header and the notes."""

    buffer: Any
    separator: str
    layout: GridLayout
    header_rows: Sequence[Row]
    has_quotes: bool
    may_hold_commas: bool
    is_plain: bool

    @property
    def skips_blank_lines(self) -> bool:
        """Whether blank lines are dropped, as under `layout: plain`. In a single column they are missing values."""
        return self.is_plain and len(self.layout.names) > 1

    def table(self, names: Sequence[str], fractions: Sequence[str] = (), missing: Sequence[str] = ()) -> Any:
        """Return an Arrow table of these columns, as text except for the `fractions`.

        Raises ArrowInvalid for a ragged row or a stray word.
        """
        return csv.read_csv(
            self.buffer,
            csv.ReadOptions(column_names=self.layout.names),
            csv.ParseOptions(
                delimiter=self.separator, newlines_in_values=self.has_quotes, ignore_empty_lines=self.skips_blank_lines
            ),
            csv.ConvertOptions(
                column_types={name: pa.float64() if name in fractions else pa.string() for name in names},
                include_columns=names,
                null_values=["", *missing],
                check_utf8=False,
            ),
        )

    def empty_among(self, rows: Ints) -> Ints:
        """Return the empty rows among these, in which no value was found.

        Raises IrregularError if any of the others may not be data.
        """
        if not len(rows):
            return rows
        table = self.table(self.layout.names)
        cells = _cells_in(table, rows)
        # In a single column, an empty cell is a missing value, and Arrow does not tell it from an empty line.
        if len(self.layout.names) == 1 and not all(map(filled, cells)):
            raise IrregularError
        irregular = {row for row in set(cells) if body.is_irregular(row, self.layout.shape)}
        if irregular:
            doubtful = rows[np.array([row in irregular for row in cells])]
            above = _cells_in(table, np.maximum(doubtful - 1, 0))
            is_set_apart = doubtful[0] == 0 or any(len(filled(row)) < 2 for row in above)
            if is_set_apart or not all(map(self._only_seems_a_header, irregular)):
                raise IrregularError
        return rows[np.array([not filled(row) for row in cells])]

    def _only_seems_a_header(self, row: Row) -> bool:
        """Return whether a row that looks like a header is data.

        A number such as 1776 could be a year that heads a column, but not in the midst of other rows.
        """
        shape = self.layout.shape
        has_only_years = all(kind_at(row, column) == "year" for column in shape.labels_in(row))
        is_repeat = any(list(row) == list(names) for names in self.header_rows)
        return has_only_years and not shape.is_lone(row) and not is_repeat


def _cells_in(table: Any, rows: Ints) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in bulk.rows_of(table, rows).columns)))


def _chosen_names(layout: GridLayout, reading: Reading) -> list[str]:
    """Return the columns that the spec uses or describes."""
    if not reading.wanted:
        return layout.names
    options = reading.options
    described = [*options.types, *(options.missing if isinstance(options.missing, dict) else ())]
    known = dict.fromkeys(layout.names)
    wanted = {match_column(name, known) for name in [*reading.wanted, *described]}
    return [name for name in layout.names if name in wanted or None in wanted or name in ALWAYS_READ]


def _has_plain_fractions(cells: Cells) -> bool:
    """Return whether a column is plain numbers with decimal points. Whole numbers could be codes, such as 007."""
    present = [cell for cell in cells.distinct if not notation.is_missing(cell)]
    return any("." in cell for cell in present) and all(map(notation.PLAIN_NUMBER["."].fullmatch, present))


class ConvertedColumns:
    """The columns of a rectangle, with their ordinary cells converted. `top` is its first rows."""

    def __init__(self, rectangle: Rectangle, top: Sequence[Row], reading: Reading) -> None:
        self.rectangle = rectangle
        self.reading = reading
        layout = rectangle.layout
        split = [row for row in top if row or not rectangle.skips_blank_lines]
        first_rows = split if rectangle.is_plain else [row for row in split if first_text(row)]
        if len(first_rows) < SAMPLE_ROWS:
            raise IrregularError
        # The first cells of every column, as Arrow will split them.
        self.examples = layout.cells_of(split[:SAMPLE_ROWS])
        is_unbroken = first_rows[:SAMPLE_ROWS] == split[:SAMPLE_ROWS]
        first_cells = self.examples if is_unbroken else layout.cells_of(first_rows[:SAMPLE_ROWS])
        self.first = convention_of_first_rows(first_cells, reading, rectangle.separator)

        self.chosen = _chosen_names(layout, reading)
        # One column of values shows that a row is data, and one of quantities that the last is no total.
        needed = {
            min(layout.shape.values, default=layout.shape.key),
            min(layout.shape.values - layout.shape.periods, default=None),
        }
        names = [name for column, name in enumerate(layout.names) if name in self.chosen or column in needed]
        self.table = self._read_table(names)
        check_size(self.table.num_rows, len(names), reading.name)
        if self.table.num_rows < SAMPLE_ROWS:
            raise IrregularError
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            conversions = pool.map(
                lambda name: _convert(self.table[name], self.examples[name], self.first.decimal), names
            )
            self.converted = {name: column for name, column in zip(names, conversions) if column is not None}
        self.empty = np.empty(0, np.intp) if rectangle.is_plain else rectangle.empty_among(self._rows_without_values())

    def _read_table(self, names: Sequence[str]) -> Any:
        """Read these columns as text, except those of plain fractions, which Arrow converts as it splits them."""
        examples = self.examples
        declared = {match_column(name, examples) for name in self.reading.options.types}
        fractions = [name for name in names if self.first.decimal == "." and _has_plain_fractions(examples[name])]
        fractions = [name for name in fractions if name not in declared]
        missing = {cell for name in fractions for cell in examples[name].distinct if notation.is_missing(cell)}
        try:
            table = self.rectangle.table(names, fractions, sorted(missing | {"NA"}))
        except pa.ArrowInvalid:
            return self.rectangle.table(names)
        # Arrow does not say how a NaN was spelled, which the general reader must judge.
        if with_nan := [name for name in fractions if bulk.has_nan(table[name])]:
            strings = self.rectangle.table(with_nan)
            return pa.table({name: (strings if name in with_nan else table)[name] for name in names})
        return table

    def _rows_without_values(self) -> Ints:
        layout = self.rectangle.layout
        has_value = np.zeros(self.table.num_rows, dtype=bool)
        for column in layout.shape.values:
            if column < len(layout.names) and not has_value.all() and layout.names[column] in self.converted:
                values = self.converted[layout.names[column]].values
                has_value |= _holds_value(values, is_period=column in layout.shape.periods)
        if not layout.shape.values and self.table[0].type == pa.string():
            # Among words alone, any row that is not empty is data.
            has_value = bulk.has_letters(self.table[0])
        return np.flatnonzero(~has_value)

    def numbers(self, column: int) -> Floats:
        """Return each row's cell in this column as a number, or NaN.

        A column that is not in use is read for the purpose.
        """
        name, decimal = self.rectangle.layout.names[column], self.first.decimal
        converted = self.converted.get(name) or bulk.numbers_in(self.rectangle.table([name])[name], decimal, "")
        values = converted.values.copy()
        values[converted.rows] = converted.cells.numbers(decimal)
        return np.delete(values, self.empty)

    def vectors(self) -> dict[str, Vector]:
        """Return the chosen columns as the general reader makes them.

        Where that reader disagrees with Arrow's conversion of a column, it reads every cell of it.
        """
        quick = {name: self.converted[name] for name in self.chosen if name in self.converted}
        cells = {name: quick[name].cells if name in quick else bulk.cells_of(self.table[name]) for name in self.chosen}
        cells = self.rectangle.layout.without_spacers(cells)
        is_partial = len(self.chosen) < len(self.examples)
        # Unless the first rows have settled the decimal mark, every cell of the file that has a mark counts.
        is_open = not self.first.is_settled and (self.rectangle.may_hold_commas or self.rectangle.separator == ";")
        marked = [name for name in cells if is_open and self._has_marked_numbers(name, cells[name])]
        if is_partial and marked:
            raise NeedsAllColumnsError
        to_reread = [name for name in marked if name in quick] if marked and self._suggests_commas(cells) else []
        while True:
            if to_reread:
                strings = self.rectangle.table(to_reread)
                cells |= {name: bulk.cells_of(strings[name]) for name in to_reread}
                quick = {name: converted for name, converted in quick.items() if name not in to_reread}
            notices: list[Notice] = []
            columns = read_columns(
                cells, self.reading._replace(warn=notices.append), self.rectangle.separator, self.first
            )
            complete = {
                name: _completed(name, quick[name], columns[name], self.first.decimal, self.reading) for name in quick
            }
            to_reread = [name for name, column in complete.items() if column is None]
            if not to_reread:
                break
        if is_partial and any(self._depends_on_others(cells[name]) for name in cells if columns[name].kind == "text"):
            raise NeedsAllColumnsError
        for notice in notices:
            self.reading.warn(notice)
        columns |= {name: column for name, column in complete.items() if column is not None}
        if len(self.empty):
            kept = np.delete(np.arange(self.table.num_rows), self.empty)
            columns = {name: column.take(kept) for name, column in columns.items()}
        return columns

    def _has_marked_numbers(self, name: str, judged: Cells) -> bool:
        """Return whether a column has numbers with a point or a comma."""
        column = self.table[name]
        if column.type == pa.float64():
            return True
        return any(readings.is_number for readings in judged.readings) and bulk.has_point_or_comma(column)

    def _suggests_commas(self, judged: Mapping[str, Cells]) -> bool:
        """Return whether anything suggests decimal commas.

        A number that needs one is never among the ordinary cells.
        """
        if self.rectangle.separator == ";" or self.first.decimal == ",":
            return True
        return any(number.is_number and number.point is None for cells in judged.values() for number in cells.readings)

    def _depends_on_others(self, text: Cells) -> bool:
        """Return whether text has a cell such as `NULL` or `3 b`, whose meaning depends on other columns."""
        doubtful = notation.MISSING - {"", "na", "#n/a"} - self.first.missing_codes
        return any(cell.lower() in doubtful or notation.FLAGGED.fullmatch(cell) for cell in text.distinct)


def _holds_value(values: Any, *, is_period: bool) -> Any:
    """Return a mask of the cells that show their row to be data.

    Years over a column of quantities may be the names of a second table.
    """
    if is_period:
        return ~np.isnan(values)
    return (values < 1500) | (values >= 2200)


def _convert(column: bulk.Column, example: Cells, decimal: str) -> bulk.Converted | None:
    if column.type == pa.float64():
        rows = np.arange(len(example.codes))
        return bulk.Converted(bulk.floats_of(column), rows, example, is_ordinary=np.ones(len(rows), dtype=bool))
    if example.is_numeric:
        currencies = (cell[0] for cell in example.distinct if cell.startswith(("$", "€", "£", "¥")))
        return bulk.numbers_in(column, decimal, currency=next(currencies, ""))
    if any(re.match(r"\d{4}-\d\d-\d\d", cell) for cell in example.distinct):
        with suppress(pa.ArrowInvalid):
            return bulk.times_in(column)
    return None


def _completed(name: str, converted: bulk.Converted, judged: Vector, decimal: str, reading: Reading) -> Vector | None:
    """Return the whole column, from its ordinary cells and the judged ones; None if they do not go together."""
    # What brackets and per cent signs mean depends on all of a column's other cells.
    if judged.kind not in ("number", "date") or any(cell.endswith((")", "%")) for cell in converted.cells.distinct):
        return None
    values = converted.values
    marks = reading.options.missing_marks(name)
    # A code such as -99,0 is found by its spelling, which the ordinary cells have lost.
    if any("," in mark or (decimal == "," and "." in mark) for mark in marks if notation.is_number(mark)):
        return None
    if judged.kind == "number":
        values = without_codes(values, reading, name).values
    elif any(map(notation.is_date, marks)):
        return None
    ordinary = converted.rows[converted.is_ordinary]
    if not np.array_equal(values[ordinary], judged.values[converted.is_ordinary], equal_nan=True):
        return None
    values[converted.rows] = judged.values
    return Vector(values, judged.kind)
