"""The quick way through a large, regular delimited file.

The layout comes from the file's two ends, by the general rule. Arrow splits what lies between and converts the
ordinary numbers and dates. The general reader judges every other cell, along with some ordinary ones, on which
the two must agree. A file that cannot be vouched for in this way is left to the general reader.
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

from regpress.data.frame import Frame
from regpress.data.reading import body, bulk, notation
from regpress.data.reading.cells import read_columns, without_codes
from regpress.data.reading.convention import find_convention
from regpress.data.reading.grid import Cells, Row, filled
from regpress.data.reading.layout import Layout, LeftOut, find_layout, is_irregular
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS, kind_at
from regpress.data.reading.splitting import head_of, split_rows
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Ints, Vector
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice

_TAIL_BYTES = 100_000


class _IrregularError(Exception):
    """The file needs the general reader."""


def read_large(data: bytes, separator: str, reading: Reading) -> Frame | None:
    """The table in UTF-8 text whose lines end in a line feed, or None to leave it to the general reader."""
    if separator == " " or not separator.isascii() or reading.options.range is not None:
        return None
    # The general reader alone skips a space before a quote, and says where a quote is not closed.
    if b'"' in data and (data.count(b'"') % 2 or f'{separator} "'.encode() in data):
        return None
    notices: list[Notice] = []
    try:
        frame = _read(data, separator, reading._replace(warn=notices.append))
    except (_IrregularError, pa.ArrowInvalid):
        return None
    finally:
        # Arrow would keep as much memory as the file takes, while the models are fitted.
        pa.default_memory_pool().release_unused()
    for notice in notices:
        reading.warn(notice)
    return frame


def _read(data: bytes, separator: str, reading: Reading) -> Frame:
    head = split_rows(head_of(data, 2 * SAMPLE_ROWS + (reading.options.skip or 0)).decode(), separator)
    layout = find_layout(head, reading)
    sample = head.rows[layout.header.end : -1][:SAMPLE_ROWS]
    has_only_lone_cells = len(layout.shape.used) == 1 and len(layout.names) > 1
    if len(sample) < SAMPLE_ROWS or has_only_lone_cells:
        raise _IrregularError
    start = len(head_of(data, head.lines[layout.header.end] - 1))
    end, notes = _find_end(data, start, separator, layout, reading)
    rectangle = _Rectangle(
        pa.py_buffer(data)[start:end],
        separator,
        layout,
        head.rows[layout.header.top : layout.header.end],
        has_quotes=b'"' in data,
    )
    examples = layout.cells_of(sample)
    columns, empty_rows = _read_rectangle(rectangle, examples, reading)
    left_out = LeftOut()
    left_out.add_top(head, layout.header, reading)
    left_out.add_empty(empty_rows)
    left_out.add_notes(notes)
    left_out.report(reading)
    return Frame(columns, layout.labels)


def _find_end(data: bytes, start: int, separator: str, layout: Layout, reading: Reading) -> tuple[int, Sequence[Row]]:
    """The byte at which the data end, and the rows under them."""
    first = data.find(b"\n", max(start - 1, len(data) - _TAIL_BYTES)) + 1
    while first and data.count(b'"', first) % 2:  # This line starts inside a quoted cell.
        first = data.find(b"\n", first) + 1
    if not first:
        raise _IrregularError
    tail = split_rows(data[first:].decode(), separator)
    try:
        end = body.find_end(tail, 0, layout.shape, reading)
    except Fault:
        raise _IrregularError from None  # The general reader can name the line.
    if not end or body.has_total_label(tail.rows[end - 1]):
        raise _IrregularError
    if end == len(tail.rows):
        return len(data), []
    return first + len(head_of(data[first:], tail.lines[end] - 1)), tail.rows[end:]


@dataclass(frozen=True)
class _Rectangle:
    """The text of the rows between the header and the notes."""

    buffer: Any
    separator: str
    layout: Layout
    header_rows: Sequence[Row]
    has_quotes: bool

    def table(self, names: Sequence[str], fractions: Sequence[str] = (), missing: Sequence[str] = ()) -> Any:
        """These columns as text, but for the `fractions`. Raises ArrowInvalid for a ragged row or a stray word."""
        return csv.read_csv(
            self.buffer,
            csv.ReadOptions(column_names=self.layout.names),
            csv.ParseOptions(delimiter=self.separator, newlines_in_values=self.has_quotes, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types={name: pa.float64() if name in fractions else pa.string() for name in names},
                include_columns=names,
                null_values=["", *missing],
                check_utf8=False,
            ),
        )

    def empty_among(self, rows: Ints) -> Ints:
        """Which of these rows, in which no value was found, are empty. The others must be data."""
        if not len(rows):
            return rows
        table = self.table(self.layout.names)
        cells = _cells_in(table, rows)
        # In a single column, an empty cell is a missing value, and Arrow does not tell it from an empty line.
        if len(self.layout.names) == 1 and not all(map(filled, cells)):
            raise _IrregularError
        irregular = {row for row in set(cells) if is_irregular(row, self.layout.shape)}
        if irregular:
            doubtful = rows[np.array([row in irregular for row in cells])]
            above = _cells_in(table, np.maximum(doubtful - 1, 0))
            is_set_apart = doubtful[0] == 0 or any(len(filled(row)) < 2 for row in above)
            if is_set_apart or not all(map(self._only_seems_a_header, irregular)):
                raise _IrregularError
        return rows[np.array([not filled(row) for row in cells])]

    def _only_seems_a_header(self, row: Row) -> bool:
        """A number such as 1776 could be a year that heads a column, but not in the midst of other rows."""
        shape = self.layout.shape
        has_only_years = all(kind_at(row, column) == "year" for column in shape.labels_in(row))
        is_repeat = any(list(row) == list(names) for names in self.header_rows)
        return has_only_years and not shape.is_lone(row) and not is_repeat


def _cells_in(table: Any, rows: Ints) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in bulk.rows_of(table, rows).columns)))


def _chosen_names(layout: Layout, reading: Reading) -> list[str]:
    """The columns that the spec uses or describes, and one of values, which shows that a row is data."""
    if not reading.wanted:
        return layout.names
    options = reading.options
    described = [*options.types, *(options.missing if isinstance(options.missing, dict) else ())]
    known = dict.fromkeys(layout.names)
    wanted = {match_column(name, known) for name in [*reading.wanted, *described]}
    if None in wanted:
        return layout.names
    first_values = min(layout.shape.values, default=layout.shape.key)
    return [name for column, name in enumerate(layout.names) if name in wanted or column == first_values]


def _has_plain_fractions(cells: Cells) -> bool:
    """Whether a column is plain numbers with decimal points. Whole numbers could be codes, such as 007."""
    present = [cell for cell in cells.distinct if not notation.is_missing(cell)]
    return any("." in cell for cell in present) and all(map(notation.PLAIN_NUMBER["."].fullmatch, present))


def _read_rectangle(
    rectangle: _Rectangle, examples: Mapping[str, Cells], reading: Reading
) -> tuple[dict[str, Vector], int]:
    """The columns, and the number of empty rows left out. `examples` holds the first cells of every column."""
    layout = rectangle.layout
    names = _chosen_names(layout, reading)
    decimal = "."
    with suppress(Fault):  # Later rows may settle it.
        decimal = find_convention(examples.values(), reading, rectangle.separator).decimal
    declared = {match_column(name, examples) for name in reading.options.types}
    fractions = [name for name in names if decimal == "." and _has_plain_fractions(examples[name])]
    fractions = [name for name in fractions if name not in declared]
    missing = {cell for name in fractions for cell in examples[name].distinct if notation.is_missing(cell)}
    try:
        table = rectangle.table(names, fractions, sorted(missing | {"NA"}))
    except pa.ArrowInvalid:
        fractions = []
        table = rectangle.table(names)
    check_size(table.num_rows, len(names), reading.name)
    if table.num_rows < SAMPLE_ROWS:
        raise _IrregularError

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        conversions = pool.map(lambda name: _convert(table[name], examples[name], decimal), names)
        converted = dict(zip(names, conversions))
    has_value = np.zeros(table.num_rows, dtype=bool)
    for column in layout.shape.values:
        if column < len(layout.names) and not has_value.all() and (own := converted.get(layout.names[column])):
            has_value |= _holds_value(own.values, is_period=column in layout.shape.periods)
    if not layout.shape.values and names[0] not in fractions:
        # Among words alone, any row that is not empty is data.
        has_value = bulk.has_letters(table[names[0]])
    empty = rectangle.empty_among(np.flatnonzero(~has_value))

    # Columns that the spec does not use still show how the file writes its numbers.
    others = {name: cells for name, cells in examples.items() if name not in names}
    columns = _judged(table, converted, others, rectangle, reading)
    if len(empty):
        kept = np.delete(np.arange(table.num_rows), empty)
        columns = {name: column.take(kept) for name, column in columns.items()}
    return columns, len(empty)


def _holds_value(values: Any, *, is_period: bool) -> Any:
    """Years over a column of quantities may be the names of a second table."""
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


def _judged(
    table: Any,
    converted: Mapping[str, bulk.Converted | None],
    others: Mapping[str, Cells],
    rectangle: _Rectangle,
    reading: Reading,
) -> dict[str, Vector]:
    """The columns as the general reader makes them. Where it disagrees with a conversion, it reads every cell."""
    quick = {name: own for name, own in converted.items() if own is not None}
    cells = {name: quick[name].cells if name in quick else bulk.cells_of(table[name]) for name in converted}
    cells = rectangle.layout.without_spacers(cells)
    while True:
        notices: list[Notice] = []
        columns = read_columns(cells, reading._replace(warn=notices.append), rectangle.separator, others.values())
        complete = {name: _completed(name, own, columns[name], reading) for name, own in quick.items()}
        disputed = [name for name, column in complete.items() if column is None]
        if not disputed:
            break
        strings = rectangle.table(disputed)
        for name in disputed:
            cells[name] = bulk.cells_of(strings[name])
            del quick[name]
    for notice in notices:
        reading.warn(notice)
    return columns | {name: column for name, column in complete.items() if column is not None}


def _completed(name: str, converted: bulk.Converted, judged: Vector, reading: Reading) -> Vector | None:
    """The whole column, from its ordinary cells and the judged ones; None if they do not go together."""
    # What brackets and per cent signs mean depends on all of a column's other cells.
    if judged.kind not in ("number", "date") or any(cell.endswith((")", "%")) for cell in converted.cells.distinct):
        return None
    values = converted.values
    if judged.kind == "number":
        values = without_codes(values, reading, name).values
    elif any(map(notation.is_date, reading.options.missing_marks(name))):
        return None
    ordinary = converted.rows[converted.is_ordinary]
    if not np.array_equal(values[ordinary], judged.values[converted.is_ordinary], equal_nan=True):
        return None
    values[converted.rows] = judged.values
    return Vector(values, judged.kind)
