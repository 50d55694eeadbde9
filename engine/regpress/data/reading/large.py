"""Reads a large, regular delimited file quickly.

The layout comes from the file's two ends, by the general rule, and `large_columns` reads what lies between. A file
that cannot be read reliably in this way is left to the general reader.
"""

from dataclasses import dataclass, replace
from functools import cache

import pyarrow as pa

from regpress.data.frame import Frame
from regpress.data.reading import body
from regpress.data.reading.area import Area
from regpress.data.reading.grid import Grid, Row, first_text
from regpress.data.reading.large_columns import ConvertedColumns, IrregularError, NeedsAllColumnsError, Rectangle
from regpress.data.reading.layout import GridLayout, find_layout, report_left_out
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS
from regpress.data.reading.splitting import head_of, split_rows
from regpress.data.reading.summary import LastRows, summary_or_data
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice

# Lines that are split at each end of the file. A row may take several.
_END_LINES = 2 * SAMPLE_ROWS


def read_large(data: bytes, separator: str, reading: Reading) -> Frame | None:
    """Return the table in UTF-8 text whose lines end in a line feed, or None to leave it to the general reader."""
    options = reading.options
    if separator == " " or not separator.isascii() or options.range is not None or options.layout == "sections":
        return None
    # The general reader alone skips a space before a quote, and says where a quote is not closed.
    if b'"' in data and (data.count(b'"') % 2 or f'{separator} "'.encode() in data):
        return None
    notices: list[Notice] = []
    try:
        try:
            frame = _read(data, separator, reading._replace(warn=notices.append))
        except NeedsAllColumnsError:
            frame = _read(data, separator, reading._replace(warn=notices.append, wanted=None))
    except (IrregularError, pa.ArrowInvalid):
        return None
    finally:
        # Arrow would keep as much memory as the file takes, while the models are fitted.
        pa.default_memory_pool().release_unused()
    for notice in notices:
        reading.warn(notice)
    return frame


def _read(data: bytes, separator: str, reading: Reading) -> Frame:
    is_plain = reading.options.layout == "plain"
    head = split_rows(head_of(data, _END_LINES + (reading.options.skip or 0)).decode(), separator)
    layout = find_layout(head, reading)
    if len(head.rows) <= layout.header.end + SAMPLE_ROWS or (len(layout.shape.used) == 1 and len(layout.names) > 1):
        raise IrregularError
    start = len(head_of(data, head.lines[layout.header.end] - 1))
    tail = _Tail.of(data, start, separator)
    end = len(tail.grid.rows) if is_plain else tail.end_of_data(layout, reading)
    rectangle = Rectangle(
        pa.py_buffer(data)[start : tail.offset_of(end)],
        separator,
        layout,
        head.rows[layout.header.top : layout.header.end],
        has_quotes=b'"' in data,
        may_hold_commas=b'"' in data if separator == "," else b"," in data,
        is_plain=is_plain,
    )
    top = head.rows[layout.header.end : -1]
    columns = ConvertedColumns(rectangle, top, reading)
    left_out: dict[str, list[Row]] = {"empty": [[]] * len(columns.empty), "note": list(tail.grid.rows[end:])}
    if not is_plain and (last_row := _last_row_above_summaries(columns, tail, end, reading)) is not None:
        left_out["summary"] = list(tail.grid.rows[last_row + 1 : end])
        shorter = pa.py_buffer(data)[start : tail.offset_of(last_row + 1)]
        columns = ConvertedColumns(replace(rectangle, buffer=shorter), top, reading)
    vectors = columns.vectors()
    report_left_out(head, layout.header, left_out, reading)
    return Frame(vectors, layout.labels)


@dataclass(frozen=True)
class _Tail:
    """The last lines of a file, from the byte `first` on."""

    data: bytes
    first: int
    grid: Grid

    @classmethod
    def of(cls, data: bytes, start: int, separator: str) -> "_Tail":
        """Split the last lines of a file.

        `start` is the byte at which the rows under the header begin.
        """
        first = len(data)
        for _ in range(_END_LINES):
            first = max(start, data.rfind(b"\n", start, first - 1) + 1)
        while first and data.count(b'"', first) % 2:  # This line starts inside a quoted cell.
            first = data.find(b"\n", first) + 1
        if not first:
            raise IrregularError
        return cls(data, first, split_rows(data[first:].decode(), separator))

    def end_of_data(self, layout: GridLayout, reading: Reading) -> int:
        """Return the row after the last one of data."""
        try:
            end = body.find_end(self.grid, 0, layout.shape, reading, is_bare=layout.header.end == 1)
        except Fault:
            raise IrregularError from None  # The general reader can name the line.
        if sum(bool(first_text(row)) for row in self.grid.rows[:end]) < SAMPLE_ROWS:
            raise IrregularError
        return end

    def offset_of(self, row: int) -> int:
        """Return the byte of the file at which this row starts."""
        if row == len(self.grid.rows):
            return len(self.data)
        return self.first + len(head_of(self.data[self.first :], self.grid.lines[row] - 1))


def _last_row_above_summaries(columns: ConvertedColumns, tail: _Tail, end: int, reading: Reading) -> int | None:
    """Return the tail's last observation, if totals or means follow it.

    Refuses those that could be observations too.
    """
    layout = columns.rectangle.layout
    data = [index for index in range(end) if first_text(tail.grid.rows[index])][-SAMPLE_ROWS:]
    rows = [tail.grid.rows[index] for index in data]
    count, is_certain = LastRows(rows, layout.shape, columns.first.decimal, cache(columns.numbers)).count_summaries()
    if count and not is_certain:
        rows_under = end - 1 - data[-count - 1]
        last_row = layout.header.end + columns.table.num_rows - rows_under
        without = Area(layout.header.top, 0, last_row, len(layout.names) - 1)
        line = tail.data.count(b"\n", 0, tail.offset_of(data[-count])) + 1
        raise summary_or_data(rows[-count], line, without, last_row + rows_under, reading)
    return data[-count - 1] if count else None
