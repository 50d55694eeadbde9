"""One rule for text files and worksheets: find the rectangle of data, then its header, and say what is left out.

`shape` learns from typical rows which columns hold values. `header` finds the rows that lie on the first values,
and `body` the last row of data and any rows in between that are not data.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from regpress.data.frame import Frame
from regpress.data.reading import body
from regpress.data.reading.area import Area
from regpress.data.reading.cells import read_columns, unique_names
from regpress.data.reading.grid import Cells, Grid, Row, filled, first_text, tidy
from regpress.data.reading.header import Header, HeaderFinder
from regpress.data.reading.names import column_labels, headings
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS, TableShape, starts_as_note
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed, quoted

SECTION_COLUMN = "section"


class Layout(NamedTuple):
    """What the top of a grid shows: where the data start, and what their columns are called."""

    shape: TableShape
    header: Header
    names: list[str]
    labels: dict[str, str]
    # Columns with an empty heading.
    unnamed: frozenset[str]

    def cells_of(self, rows: Sequence[Row]) -> dict[str, Cells]:
        return {
            name: Cells.of(row[column] if column < len(row) else "" for row in rows)
            for column, name in enumerate(self.names)
        }

    def without_spacers(self, columns: Mapping[str, Cells]) -> dict[str, Cells]:
        """The columns that have a heading or a value."""
        return {name: cells for name, cells in columns.items() if name not in self.unnamed or not cells.is_empty}


@dataclass
class LeftOut:
    """The rows that are not data, as phrases for one warning."""

    phrases: list[str] = field(default_factory=list)

    def add(self, rows: Sequence[Row], noun: str, where: str = "") -> None:
        if used := [row for row in rows if filled(row)]:
            example = quoted(first_text(used[0]), 40) + (", ..." if len(used) > 1 else "")
            self.phrases.append(f"{counted(len(used), noun)}{where} ({example})")

    def add_top(self, grid: Grid, header: Header, reading: Reading) -> None:
        self.add(grid.rows[reading.options.skip or 0 : header.top], "line", " above the header")
        if reading.options.header_rows is None:
            used = (header.describing, header.stub)
            unused = [index for index in range(header.top, header.end) if index not in header.naming]
            self.add([grid.rows[index] for index in unused if index not in used], "line", " under the names")

    def add_empty(self, count: int) -> None:
        if count:
            self.phrases.append(counted(count, "empty row"))

    def add_notes(self, rows: Sequence[Row]) -> None:
        self.add(rows, "line", " of notes under the data")

    def report(self, reading: Reading) -> None:
        if self.phrases:
            reading.warn(
                Notice(
                    "rows_left_out",
                    "left out {rows}; `range` and `header_rows` set another layout",
                    rows=listed(self.phrases),
                )
            )


def find_layout(grid: Grid, reading: Reading, start: int = 0) -> Layout:
    """Needs only the first SAMPLE_ROWS rows below `start` and `skip`."""
    options = reading.options
    start = max(start, options.skip or 0)
    start = next((index for index in range(start, len(grid.rows)) if filled(grid.rows[index])), len(grid.rows))
    is_fixed = options.skip is not None or options.range is not None
    if start == len(grid.rows):
        cure = "check `skip` or `range`" if is_fixed else "check that it was saved"
        raise Fault("empty_file", "{file} is empty where the data should be; {cure}", file=reading.name, cure=cure)
    shape = TableShape.of(grid.rows[start : start + SAMPLE_ROWS])
    header = HeaderFinder(grid, shape, reading, start, is_fixed=is_fixed).find()
    above = [row for row in grid.rows[start : header.top] if len(shape.values_in(row)) > 1]
    if len(above) > 2:
        raise _several_tables(grid, start, header.top, len(grid.rows), reading)
    heads = headings(grid, header, shape)
    names = unique_names(heads, reading.warn)
    unnamed = frozenset(name for name, head in zip(names, heads) if not head)
    return Layout(shape, header, names, column_labels(grid, header, names), unnamed)


def _several_tables(grid: Grid, top: int, second: int, end: int, reading: Reading) -> Fault:
    first_end = max(index for index in range(top, second) if len(filled(grid.rows[index])) > 1) + 1
    return Fault(
        "several_tables",
        "{file} has a second table from line {line}; choose one with `range`, such as {first} or {second}",
        file=reading.name,
        line=grid.lines[second],
        first=grid.range_of(top, first_end),
        second=grid.range_of(second, end),
    )


def is_irregular(row: Row, shape: TableShape) -> bool:
    """Whether a row among the data may be something else. Such a row has no value."""
    return body.could_be_heading(row, shape) or body.could_be_header(row, shape)


@dataclass
class _Body:
    """The rows between the header and the notes, by what they are."""

    data: list[int] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)
    remarks: list[int] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=list)
    other_table: int | None = None


def _sort_rows(grid: Grid, layout: Layout, end: int, reading: Reading) -> _Body:
    shape = layout.shape
    header_rows = grid.rows[layout.header.top : layout.header.end]
    found = _Body()
    lone: list[int] = []
    for index in range(layout.header.end, end):
        row = grid.rows[index]
        if not any(tidy(cell) != "" for cell in row):
            if len(layout.names) == 1 and len(row) == 1:  # In a single column, this is a missing value.
                found.data.append(index)
            else:
                found.empty.append(index)
        elif shape.values and row in header_rows and body.could_be_header(row, shape):
            if lone and lone[-1] == index - 1 and not filled(grid.rows[index - 2]) and reading.options.range is None:
                # Under a title of its own, as annual figures are under monthly ones with the same columns.
                found.other_table = index
                break
            found.repeats.append(index)
        elif not shape.has_value(row) and body.holds_only_flags(row, shape):
            found.flags.append(index)
        elif shape.has_value(row) or not is_irregular(row, shape):
            found.data.append(index)
        elif shape.is_lone(row) and starts_as_note(row):
            found.remarks.append(index)
        elif shape.is_lone(row):
            lone.append(index)
        elif found.data and reading.options.range is None and body.starts_other_table(grid, index, header_rows, shape):
            found.other_table = index
            break
        else:
            found.data.append(index)
    found.headings = body.find_headings(grid, lone, shape)
    found.data = sorted({*found.data, *lone} - {*found.headings})
    return found


def _check_lengths(grid: Grid, data: Sequence[int], layout: Layout, reading: Reading) -> None:
    width = len(layout.names)
    for index in data:
        if len(grid.rows[index]) > width and filled(grid.rows[index][width:]):
            raise Fault(
                "long_row",
                "line {line} of {file} has {cells} cells for {columns}; "
                "put quotes around a value that holds {separator:quoted}, or set `separator`",
                line=grid.lines[index],
                file=reading.name,
                cells=len(grid.rows[index]),
                columns=counted(width, "column"),
                separator=grid.separator,
            )
    needed = max((column + 1 for column, name in enumerate(layout.names) if name not in layout.unnamed), default=0)
    short = [index for index in data if len(grid.rows[index]) < needed]
    if short and grid.separator == " ":
        raise Fault(
            "short_spaced_row",
            "line {line} of {file} has too few cells, and spaces do not show which is lacking; write NA for it",
            line=grid.lines[short[0]],
            file=reading.name,
        )
    if short:
        reading.warn(
            Notice(
                "short_rows",
                "{rows} ended early, first on line {line}; the rest is missing",
                rows=counted(len(short), "row"),
                line=grid.lines[short[0]],
            )
        )


def _sections(grid: Grid, found: _Body) -> Cells:
    """The heading that each row of data stands under."""
    titles = {index: first_text(grid.rows[index]) for index in found.headings}
    title = ""
    cells = []
    for index in sorted([*found.data, *titles]):
        if index in titles:
            title = titles[index].rstrip(":")
        else:
            cells.append(title)
    return Cells.of(cells)


def _report(grid: Grid, header: Header, found: _Body, end: int, reading: Reading) -> None:
    left_out = LeftOut()
    left_out.add_top(grid, header, reading)
    left_out.add_empty(len(found.empty))
    left_out.add([grid.rows[index] for index in found.repeats], "repeated header")
    left_out.add([grid.rows[index] for index in found.remarks], "note", " among the data")
    left_out.add([grid.rows[index] for index in found.headings], "heading", f" kept as `{SECTION_COLUMN}`")
    left_out.add([grid.rows[index] for index in found.flags], "row", " of flags")
    left_out.add([grid.rows[index] for index in found.totals], "row", " of totals")
    left_out.add_notes(grid.rows[end:])
    left_out.report(reading)


def _declared_area(reading: Reading) -> Area | None:
    cells = reading.options.range
    if cells is None:
        return None
    if reading.options.skip is not None:
        raise Fault("skip_with_range", "`range` already says where the table starts; remove `skip`", at=cells)
    return Area.parse(cells)


def read_grid(grid: Grid, reading: Reading, start: int = 0) -> Frame:
    """The table in a grid, from row `start` on."""
    area = _declared_area(reading)
    if area is not None:
        grid = grid.within(area)
    layout = find_layout(grid, reading, start)
    header = layout.header
    has_fixed_end = area is not None and area.end is not None
    end = len(grid.rows) if has_fixed_end else body.find_end(grid, header.end, layout.shape, reading)
    check_size(end - header.end, len(layout.names), reading.name)
    found = _sort_rows(grid, layout, end, reading)
    if found.other_table is not None:
        if len(found.data) == 1 and reading.options.skip is None and not start:
            # Two lines such as `Survey, Households` and `Wave, 3` only look like a table.
            return read_grid(grid, reading, found.other_table)
        raise _several_tables(grid, header.top, found.other_table, end, reading)
    _check_lengths(grid, found.data, layout, reading)

    merged = grid.with_merges_repeated(merge for merge in grid.merges if merge.top >= header.end)
    rows = [merged[index] for index in found.data]
    if not has_fixed_end and body.ends_in_totals(rows, layout.shape):
        rows.pop()
        found.totals.append(found.data.pop())
    elif not has_fixed_end and body.ends_in_totals(
        rows, layout.shape, partial(body.could_be_total, shape=layout.shape)
    ):
        wording = (
            "the last row, on line {line}, is the sum of the others and is kept; `range` or `filter` leaves it out"
        )
        reading.warn(Notice("totals_kept", wording, line=grid.lines[found.data[-1]]))
    _report(grid, header, found, end, reading)

    columns = layout.without_spacers(layout.cells_of(rows))
    if found.headings:
        name = unique_names([*columns, SECTION_COLUMN], reading.warn)[-1]
        columns[name] = _sections(grid, found)
    return Frame(read_columns(columns, reading, grid.separator), layout.labels)
