"""One rule for text files and worksheets: find the rectangle of data, then its header, and say what is left out.

`shape` learns from typical rows which columns hold values. `header` finds the rows directly above the first values,
`body` the last row of data and any rows in between that are not data, and `summary` last rows of totals.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from regpress.data.frame import Frame
from regpress.data.reading import body
from regpress.data.reading.area import Area
from regpress.data.reading.cells import read_columns, unique_names
from regpress.data.reading.convention import convention_of_first_rows
from regpress.data.reading.grid import Cells, Grid, Row, filled, first_text, text_at, tidy
from regpress.data.reading.header import Header, HeaderFinder
from regpress.data.reading.names import column_labels, headings
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS, TableShape, starts_as_note
from regpress.data.reading.summary import LastRows, summary_or_data
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed, quoted

SECTION_COLUMN = "section"


class GridLayout(NamedTuple):
    """Where a grid's data start and what their columns are called, as its first rows show."""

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
        """Return the columns that have a heading or a value."""
        return {name: cells for name, cells in columns.items() if name not in self.unnamed or not cells.is_empty}


# The rows that are not data, by kind, with the words that the warning has for them.
_LEFT_OUT = {
    "title": ("line", " above the header"),
    "caption": ("line", " under the names"),
    "empty": ("empty row", ""),
    "repeat": ("repeated header", ""),
    "remark": ("note", " among the data"),
    "heading": ("heading", f" kept as `{SECTION_COLUMN}`"),
    "flags": ("row", " of flags"),
    "summary": ("row", " of totals or means"),
    "note": ("line", " of notes under the data"),
}


def report_left_out(grid: Grid, header: Header, rows: Mapping[str, Sequence[Row]], reading: Reading) -> None:
    """Warn once of these rows, which are listed by kind, and of those in and above the header that name nothing."""
    used = (*header.naming, header.stub)
    captions = [grid.rows[index] for index in range(header.top, header.end) if index not in used]
    titles = grid.rows[reading.options.skip or 0 : header.top]
    rows = {"title": titles, "caption": captions if reading.options.header_rows is None else [], **rows}
    if grid.separator and not any(map(filled, rows["note"])):  # Last rows of separators alone, as in `,,`.
        rows["empty"] = [*rows.get("empty", ()), *(row for row in rows["note"] if len(row) > 1)]
    phrases = []
    for kind, (noun, where) in _LEFT_OUT.items():
        if shown := [row for row in rows.get(kind, ()) if kind == "empty" or filled(row)]:
            example = quoted(first_text(shown[0]), 40) + (", ..." if len(shown) > 1 else "")
            phrases.append(counted(len(shown), noun) + ("" if kind == "empty" else f"{where} ({example})"))
    if phrases:
        wording = "left out {rows}; `layout`, `range` and `header_rows` set another layout"
        reading.warn(Notice("rows_left_out", wording, rows=listed(phrases)))


def find_layout(grid: Grid, reading: Reading, start: int = 0) -> GridLayout:
    """Find a grid's header and names. Only the first SAMPLE_ROWS rows below `start` and `skip` are needed."""
    options = reading.options
    start = max(start, options.skip or 0)
    start = next((index for index in range(start, len(grid.rows)) if filled(grid.rows[index])), len(grid.rows))
    is_fixed = options.skip is not None or options.range is not None
    if start == len(grid.rows):
        cure = "check `skip` or `range`" if is_fixed else "check that it was saved"
        raise Fault("empty_file", "{file} is empty where the data should be; {cure}", file=reading.name, cure=cure)
    shape = TableShape.of(grid.rows[start : start + SAMPLE_ROWS])
    header = HeaderFinder(grid, shape, reading, start, is_fixed=is_fixed or options.layout == "plain").find()
    above = [row for row in grid.rows[start : header.top] if len(shape.values_in(row)) > 1]
    if len(above) > 2:
        raise _several_tables(grid, start, header.top, len(grid.rows), reading)
    heads = headings(grid, header, shape)
    names = unique_names(heads, reading.warn)
    unnamed = frozenset(name for name, head in zip(names, heads) if not head)
    return GridLayout(shape, header, names, column_labels(grid, header, names), unnamed)


def _several_tables(grid: Grid, top: int, second: int, end: int, reading: Reading) -> Fault:
    first_end = max(index for index in range(top, second) if len(filled(grid.rows[index])) > 1) + 1
    upper, lower = grid.range_of(top, first_end), grid.range_of(second, end)
    wording = "{file} has a second table from line {line}; choose one with `range`, such as {first} or {second}"
    return Fault("several_tables", wording, first=upper, second=lower, **grid.place_of(second, reading.name))


def _kind_of_row(grid: Grid, index: int, layout: GridLayout, reading: Reading) -> str:
    """Return a key of _LEFT_OUT, "data", "lone" for one cell that may be a heading, or "table" for another header."""
    row, shape, options = grid.rows[index], layout.shape, reading.options
    if not any(tidy(cell) != "" for cell in row):
        if options.layout == "plain":
            return "data" if len(row) > 1 or len(layout.names) == 1 else "blank"
        # In a single column, an empty cell is a missing value.
        return "data" if len(layout.names) == 1 == len(row) else "empty"
    if options.layout == "sections" and shape.is_lone(row) and not starts_as_note(row):
        return "heading"
    if options.takes_every_row or shape.has_value(row):
        return "data"
    if body.holds_only_flags(row, shape):
        return "flags"
    if not body.is_irregular(row, shape):
        return "data"
    header_rows = grid.rows[layout.header.top : layout.header.end]
    # Statistics Canada gives a new unit in a row like the header's last.
    is_unit = len(header_rows) > 1 and not text_at(row, shape.key) and filled(row) == filled(header_rows[-1])
    if shape.is_lone(row):
        return "remark" if is_unit or starts_as_note(row) else "lone"
    if row in header_rows:
        # Under a title of its own, as annual figures are under monthly ones with the same columns.
        has_title = shape.is_lone(grid.rows[index - 1]) and not filled(grid.rows[index - 2])
        return "table" if has_title and options.range is None else "repeat"
    is_other_table = options.range is None and body.starts_other_table(grid, index, header_rows, shape)
    return "table" if is_other_table else "remark" if is_unit else "data"


def _check_lengths(grid: Grid, data: Sequence[int], layout: GridLayout, reading: Reading) -> None:
    width = len(layout.names)
    for index in data:
        if len(grid.rows[index]) > width and filled(grid.rows[index][width:]):
            wording = (
                "line {line} of {file} has {cells} cells for {columns}; "
                "put quotes around a value that holds {separator:quoted}, or set `separator` or `widths`"
            )
            place, cells, columns = grid.place_of(index, reading.name), len(grid.rows[index]), counted(width, "column")
            raise Fault("long_row", wording, separator=grid.separator, cells=cells, columns=columns, **place)
    needed = max((column + 1 for column, name in enumerate(layout.names) if name not in layout.unnamed), default=0)
    short = [index for index in data if len(grid.rows[index]) < needed]
    if short and grid.separator == " ":
        wording = "line {line} of {file} has too few cells, and spaces do not show which; write NA, or set `widths`"
        raise Fault("short_spaced_row", wording, **grid.place_of(short[0], reading.name))
    if short:
        wording = "{rows} ended early, first on line {line}; the rest is missing"
        reading.warn(Notice("short_rows", wording, rows=counted(len(short), "row"), line=grid.lines[short[0]]))


def read_grid(grid: Grid, reading: Reading, start: int = 0) -> Frame:
    """Return the table in a grid, from row `start` on."""
    options = reading.options
    if options.area is not None:
        if options.skip is not None:
            wording = "`range` already says where the table starts; remove `skip`"
            raise Fault("skip_with_range", wording, at=options.range)
        grid = grid.within(options.area)
    layout = find_layout(grid, reading, start)
    header, shape, is_bare = layout.header, layout.shape, layout.header.end == 1
    end = (
        len(grid.rows) if options.takes_every_row else body.find_end(grid, header.end, shape, reading, is_bare=is_bare)
    )
    check_size(end - header.end, len(layout.names), reading.name)
    found: dict[str, list[int]] = defaultdict(list)
    for index in range(header.end, end):
        kind = _kind_of_row(grid, index, layout, reading)
        if kind == "table" and len(found["data"]) == 1 and options.skip is None and not start:
            # Two lines such as `Survey, Households` and `Wave, 3` only look like a table.
            return read_grid(grid, reading, index)
        if kind == "table" and found["data"]:
            raise _several_tables(grid, header.top, index, end, reading)
        found["data" if kind == "table" else kind].append(index)
    # A heading has data under it. Under a bare header, a cell outside the first column is an answer.
    last = max(found["data"], default=0)
    lone = [at for at in found["lone"] if at < last and (not is_bare or filled(grid.rows[at]) == [shape.key])]
    titles = found["heading"] = found["heading"] or body.find_headings(grid, lone, header.end, shape, reading)
    data = sorted({*found["data"], *found["lone"]} - {*titles})
    _check_lengths(grid, data, layout, reading)

    merged = grid.with_merges_repeated(merge for merge in grid.merges if merge.top >= header.end)
    columns = layout.cells_of([merged[index] for index in data])
    decimal = convention_of_first_rows(columns, reading, grid.separator).decimal
    last_section = [merged[index] for index in data[-SAMPLE_ROWS:] if not titles or index > titles[-1]]
    last_rows = LastRows(last_section, shape, decimal, lambda column: columns[layout.names[column]].numbers(decimal))
    count, is_certain = (0, False) if options.takes_every_row else last_rows.count_summaries()
    data, summaries = data[: len(data) - count], data[len(data) - count :]
    if count and not is_certain:
        without = Area(header.top, 0, data[-1] + 1, len(layout.names) - 1).moved(*grid.origin)
        row, line = grid.rows[summaries[0]], grid.lines[summaries[0]]
        raise summary_or_data(row, line, without, grid.origin[0] + summaries[-1] + 1, reading)
    left_out = found | {"summary": summaries, "note": range(end, len(grid.rows))}
    report_left_out(grid, header, {kind: [grid.rows[at] for at in rows] for kind, rows in left_out.items()}, reading)

    columns = layout.without_spacers({name: cells.first(len(data)) for name, cells in columns.items()})
    if titles:
        sections = ["", *(first_text(grid.rows[index]).rstrip(":") for index in titles)]
        name = unique_names([*columns, SECTION_COLUMN], reading.warn)[-1]
        columns[name] = Cells.of(sections[bisect(titles, index)] for index in data)
    return Frame(read_columns(columns, reading, grid.separator), layout.labels)
