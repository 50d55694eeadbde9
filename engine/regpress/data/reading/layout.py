"""Finds the table in a sheet of cells: below any titles, above any notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading import notation
from regpress.data.reading.cells import Cells, declared_types, find_convention, read_columns, tidy, unique_names
from regpress.data.reading.options import Reading
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, quoted

Row = Sequence[Any]
SAMPLE_ROWS = 300
_NOTE = re.compile(
    r"(sources?|notes?|quelle|fuente|data from|last updated|generated|exported)\b.*:|[*†©]|# |\(?\d+ rows", re.I
)
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)


def filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if tidy(cell) != ""]


def is_word(cell: Any) -> bool:
    return isinstance(cell, str) and not notation.is_number(tidy(cell)) and not notation.is_missing(tidy(cell))


def _first(row: Row) -> str:
    return str(tidy(row[filled(row)[0]]))


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    balance: dict[int, int] = {}
    for row in rows:
        for index in filled(row):
            balance[index] = balance.get(index, 0) + 2 * notation.is_number(tidy(row[index])) - is_word(row[index])
    return {index for index, surplus in balance.items() if surplus >= 0}


@dataclass(frozen=True)
class Layout:
    header: int
    names: list[str]
    # Columns with an empty heading, which are dropped if they hold nothing.
    unnamed: frozenset[str]
    numeric: set[int]


def _header_row(rows: Sequence[Row], numeric: set[int]) -> int:
    used = [index for index, row in enumerate(rows) if filled(row)]
    sizes = {index: len(filled(rows[index])) for index in used}
    width = sorted(sizes.values())[len(sizes) * 3 // 4]

    def names_columns(index: int) -> bool:
        cells = [rows[index][column] for column in filled(rows[index]) if column in numeric]
        return bool(cells) and all(map(is_word, cells))

    position = next(p for p, index in enumerate(used) if sizes[index] >= min(max(2, 0.75 * width), width))
    while position + 1 < len(used) and names_columns(below := used[position + 1]):
        here = used[position]
        is_title = below > here + 1 or _NOTE.match(_first(rows[here])) or _first(rows[here]).startswith("#")
        if not (is_title or sizes[here] < sizes[below] or len(rows[here]) > len(rows[below]) == width):
            break
        position += 1
    above = used[position - 1] if position else None
    headless = not names_columns(used[position]) and not any(map(_is_year, rows[used[position]]))
    return (
        above
        if above == used[position] - 1
        and headless
        and above is not None
        and names_columns(above)
        and (sizes[above] > 1 or filled(rows[above]) != [0])
        else used[position]
    )


def _is_year(cell: Any) -> bool:
    return bool(re.fullmatch(r"(1[5-9]|2[01])\d\d(\.0)?", str(tidy(cell))))


def find_layout(rows: Sequence[Row], reading: Reading) -> Layout:
    rows, skip = rows[: SAMPLE_ROWS + (reading.options.skip or 0)], reading.options.skip
    used = [index for index, row in enumerate(rows) if index >= (skip or 0) and filled(row)]
    if not used:
        raise Fault(
            "empty_file",
            "{reading} is empty{detail}; check that it was saved",
            reading=reading.name,
            detail=" below `skip`" if skip else "",
        )
    numeric = _numeric_columns([rows[index] for index in used[len(used) // 2 :][:40]])
    header = used[0] if skip is not None else _header_row(rows, numeric)
    heads, body = list(rows[header]), [rows[index] for index in used if index > header][:20]
    numbers = [tidy(cell) for cell in heads if notation.is_number(tidy(cell)) and not _is_year(cell)]
    fractions = any(re.search(r"[.,]\d*[1-9]", str(cell)) for cell in numbers)
    if skip is None and numbers and (fractions or len(numbers) == len(filled(heads))):
        raise Fault(
            "number_in_header",
            "line {header} of {reading} has the number {numbers} where column names should be; "
            "add a header, or give the number of lines above it as `skip`",
            header=header + 1,
            reading=reading.name,
            numbers=numbers[0],
        )
    # R's write.table gives the row names no heading.
    is_one_short = body and all(len(row) == len(heads) + 1 and tidy(row[-1]) != "" for row in body)
    if is_one_short and len({row[0] for row in body}) == len(body) and (is_word(body[0][0]) or body[0][0] == "1"):
        heads.insert(0, "")
    if above := [index for index in used if index < header]:
        reading.warn(
            Notice(
                "skipped_lines_above",
                "skipped {lines} above the header, from {rows}",
                lines=counted(len(above), "line"),
                rows=quoted(_first(rows[above[0]]), 40),
            )
        )
    names = unique_names(heads, reading.warn)
    return Layout(header, names, frozenset(n for n, head in zip(names, heads) if tidy(head) == ""), numeric)


def count_footer(rows: Sequence[Row], layout: Layout, reading: Reading) -> int:
    """How many of the last rows are notes or empty."""
    width = len(layout.names) - len(layout.unnamed)

    def holds_data(row: Row) -> bool:
        cells = filled(row)
        if not cells or (_NOTE.match(_first(row)) and (len(cells) != width or ":" in _first(row))):
            return False
        if not layout.numeric:
            return len(cells) >= min(2, width)
        sentence_first = cells[0] in layout.numeric and is_word(row[cells[0]]) and " " in _first(row)
        return not sentence_first and any(i in layout.numeric and not is_word(row[i]) for i in cells)

    def is_note(index: int) -> bool:
        row = rows[index]
        set_apart = index > 0 and not filled(rows[index - 1])
        lone = len(filled(row)) == 1 < width and (len(row) < width or len(_first(row).split()) >= 4)
        in_numbers = filled(row)[0] in layout.numeric and " " in _first(row)
        return bool(set_apart or lone or in_numbers or _NOTE.match(_first(row)))

    start = len(rows)
    while start and not holds_data(rows[start - 1]):
        start -= 1
    written = [index for index in range(start, len(rows)) if filled(rows[index])]
    end = next((index for index in written if is_note(index)), len(rows))
    if notes := [index for index in written if index >= end]:
        reading.warn(
            Notice(
                "skipped_notes",
                "skipped {lines} of notes under the data, from {rows}",
                lines=counted(len(notes), "line"),
                rows=quoted(_first(rows[end]), 40),
            )
        )
    while end and not filled(rows[end - 1]) and (width > 1 or not rows[end - 1]):
        end -= 1
    return len(rows) - end


def is_units_row(row: Row, layout: Layout) -> bool:
    """A line under the header that has words, such as kg or USD, in the columns of numbers."""
    cells = [row[index] for index in filled(row) if index in layout.numeric]
    return len(cells) >= max(len(layout.numeric) / 2, 2) and all(map(is_word, cells))


def has_total_label(row: Row) -> bool:
    return bool(filled(row) and _TOTAL.fullmatch(_first(row)))


def _adds_up(frame: Frame) -> bool:
    return any(
        column.kind == "number"
        and column.values[-1]
        and np.isclose(np.nansum(column.values[:-1]), column.values[-1], 1e-3)
        for column in frame.columns.values()
    )


def _frame(rows: Sequence[Row], layout: Layout, reading: Reading, separator: str) -> Frame:
    cells = {name: Cells.of(row[i] if i < len(row) else "" for row in rows) for i, name in enumerate(layout.names)}
    cells = {
        name: column
        for name, column in cells.items()
        if name not in layout.unnamed or any(c != "" for c in column.distinct)
    }
    convention = find_convention(cells.values(), reading, separator)
    return Frame(read_columns(cells, convention, reading, declared_types(layout.names, reading)))


def read_grid(rows: Sequence[Row], lines: Sequence[int], reading: Reading, separator: str = "") -> Frame:
    """The frame in these rows, which start on these lines."""
    layout = find_layout(rows, reading)
    width, start = len(layout.names), layout.header + 1
    end = len(rows) - count_footer(rows[start:], layout, reading)
    check_size(end - start, width, reading.name)
    kept = [i for i in range(start, end) if any(tidy(c) != "" for c in rows[i]) or (width == 1 and rows[i])]
    if repeats := {index for index in kept if rows[index] == rows[layout.header] and layout.numeric}:
        reading.warn(
            Notice(
                "skipped_repeated_header",
                "skipped the header where it is repeated, first on line {lines}",
                lines=lines[min(repeats)],
            )
        )
    if len(kept) < end - start:
        reading.warn(
            Notice(
                "skipped_empty_rows", "skipped {empty_rows}", empty_rows=counted(end - start - len(kept), "empty row")
            )
        )
    kept = [index for index in kept if index not in repeats]
    for index in (index for index in kept if len(rows[index]) > width and filled(rows[index][width:])):
        raise Fault(
            "long_row",
            "line {lines} of {reading} has {rows_count} cells for {columns}; "
            "put quotes around a value that holds {separator:quoted}, or set `separator`",
            lines=lines[index],
            reading=reading.name,
            rows_count=len(rows[index]),
            columns=counted(width, "column"),
            separator=separator,
        )
    if short := [index for index in kept if len(rows[index]) < width - len(layout.unnamed)]:
        reading.warn(
            Notice(
                "short_rows",
                "{rows} ended early, first on line {lines}; the rest is missing",
                rows=counted(len(short), "row"),
                lines=lines[short[0]],
            )
        )
    if len(kept) > 2 and is_units_row(rows[kept[0]], layout):
        reading.warn(
            Notice(
                "skipped_units",
                "skipped line {lines}, which has units or descriptions where the numbers should be",
                lines=lines[kept.pop(0)],
            )
        )
    body = [rows[index] for index in kept]
    if len(body) > 2 and has_total_label(body[-1]) and not has_total_label(body[-2]):
        quiet = Reading(reading.name, reading.options.model_copy(update={"types": {}}), lambda message: None)
        if _adds_up(_frame(body, layout, quiet, separator)):
            reading.warn(Notice("skipped_totals", "skipped the row of totals on line {lines}", lines=lines[kept[-1]]))
            body.pop()
    return _frame(body, layout, reading, separator)
