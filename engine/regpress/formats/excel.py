"""A table as an Excel workbook, whose numbers are unrounded and print as they do in the other formats."""

import io
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import xlsxwriter

from regpress.data.writing import FIXED_TIME
from regpress.formats.excel_numbers import ExcelNumber, Position, as_number, number_formats, padded_tail, utf16_length
from regpress.formats.excel_text import PLAIN, Run, RunFont, cell_runs, legend_runs, line_count, text_of, text_runs
from regpress.formats.look import ThemeLook
from regpress.formats.templates import Templates
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.tables.table import Alignment, Row, Table, placed
from regpress.text.catalogue import word
from regpress.text.markup import plain
from regpress.text.widths import width_of

# From Microsoft's "Excel specifications and limits". A table has too few cells to pass the limit on rows.
_MAX_COLUMNS = 16_384
_MAX_CHARACTERS = 32_767
_LONGEST_SHEET_NAME = 31
_TALLEST_ROW = 409
# With this few indents and 200 number formats, a workbook stays under the limit of 64,000 styles.
_MAX_INDENTS = 12

# Widths are in ems, as `width_of` estimates them.
_GAP = 1.3
_INDENT = 0.6
_WIDEST_TEXT = 22.0
_WIDEST_HEADING = 7.0
_WIDEST_COLUMN = 90.0
# The caption and the notes have lines of at least the first width, and of little more than the second.
_NARROWEST_TABLE = 21.0
_WIDEST_NOTES = 45.0
# What fits an upright page, and what can be shrunk to fit a turned one.
_UPRIGHT_PAGE = 45.0
_TURNED_PAGE = 80.0
# Excel measures a column in digits of its default font. A theme's font may be as wide as Verdana.
_DIGITS_IN_AN_EM = 2.2
_DIGITS_IN_A_THEMES_EM = 2.7
_LINE_POINTS = 15
# XlsxWriter's numbers for a thin and a medium border.
_LIGHT = 1
_HEAVY = 2


class _SheetCell(NamedTuple):
    """A cell of the worksheet, which is merged with those that it spans."""

    runs: list[Run]
    align: Alignment = "left"
    span: int = 1
    indented: int = 0
    ruled: bool = False
    number: ExcelNumber | None = None
    # Whether it holds numbers, which do not wrap even where they are written as text.
    is_numeric: bool = False


@dataclass
class _SheetRow:
    """A row's cells by their first columns, and the weights of the rules above and below it."""

    cells: dict[int, _SheetCell] = field(default_factory=dict)
    top: int = 0
    bottom: int = 0
    is_head: bool = False
    # Whether the next row belongs with it, as standard errors do with estimates.
    is_continued: bool = False


def _sheet_cells(table: Table, row: Row) -> dict[int, _SheetCell]:
    return {
        column: _SheetCell(
            runs=cell_runs(cell),
            align=cell.align,
            span=cell.span,
            indented=cell.indented,
            ruled=cell.ruled,
            number=as_number(cell, table.decimal),
            is_numeric=bool(cell.number),
        )
        for column, cell in placed(row)
    }


def _grid_rows(table: Table) -> list[_SheetRow]:
    """Return the rows of the table's head and body, with their rules."""
    rows = [_SheetRow(_sheet_cells(table, row), is_head=True) for row in table.head]
    for block in table.body:
        if rows and (block.rule_above or rows[-1].is_head):
            rows[-1].bottom = _LIGHT
        if block.title:
            title = _SheetCell(text_runs(block.title, RunFont(italic=True)), span=table.width, indented=block.indented)
            rows.append(_SheetRow({0: title}))
        for index, row in enumerate(block.rows):
            rows.append(_SheetRow(_sheet_cells(table, row), is_continued=index == 0 and len(block.rows) > 1))
    if rows:
        rows[0].top = rows[-1].bottom = _HEAVY
    return rows


def _number_widths(rows: list[_SheetRow], count: int) -> list[float]:
    """Return the width that each column's numbers take once they are aligned on their decimal marks."""
    wholes = [0.0] * count
    tails: list[set[str]] = [set() for _ in range(count)]
    for row in rows:
        for column, cell in row.cells.items():
            if cell.number and cell.span == 1:
                wholes[column] = max(wholes[column], width_of(text_of(cell.runs)) - width_of(cell.number.tail))
                tails[column].add(cell.number.tail)
    return [whole + width_of(padded_tail(column_tails)) for whole, column_tails in zip(wholes, tails)]


def _column_widths(rows: list[_SheetRow], number_widths: list[float]) -> list[float]:
    """Return widths at which no number is cut short, and only long text wraps."""
    widths = [width + _GAP for width in number_widths]
    cells = [(column, cell, row.is_head) for row in rows for column, cell in row.cells.items() if cell.runs]
    for column, cell, is_head in sorted(cells, key=lambda entry: entry[1].span):
        text = text_of(cell.runs)
        needed = max(map(width_of, text.split("\n")))
        if not cell.is_numeric:
            widest = _WIDEST_HEADING * cell.span if is_head and column else _WIDEST_TEXT
            longest_word = max(map(width_of, re.split("[ \n]", text)))
            needed = min(needed, max(widest, min(longest_word, _WIDEST_TEXT)))
        if any(run.font.bold for run in cell.runs):
            needed *= 1.08
        lacking = needed + _INDENT * cell.indented + _GAP - sum(widths[column : column + cell.span])
        for spanned in range(column, column + cell.span) if lacking > 0 else ():
            widths[spanned] += lacking / cell.span
    return [min(width, _WIDEST_COLUMN) for width in widths]


def _prose_rows(paragraphs: list[list[Run]], widths: list[float]) -> list[_SheetRow]:
    """Return a row for each paragraph, merged across as many columns as make a readable line."""
    span = next((count for count in range(1, len(widths)) if sum(widths[:count]) > _WIDEST_NOTES), len(widths))
    return [_SheetRow({0: _SheetCell(runs, span=span)}) for runs in paragraphs if runs]


class _SheetWriter:
    """Writes rows to a new worksheet."""

    def __init__(self, book: Any, name: str, look: ThemeLook, widths: list[float], number_widths: list[float]) -> None:
        self._book = book
        self._look = look
        self._widths = widths
        self._number_widths = number_widths
        self._styles: dict[tuple[Any, ...], Any] = {}
        self.sheet = book.add_worksheet(name)
        digits = _DIGITS_IN_A_THEMES_EM if look.family else _DIGITS_IN_AN_EM
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, round(width * digits, 1))

    def _style(self, font: RunFont, **properties: Any) -> Any:
        key = (font, *properties.items())
        if key not in self._styles:
            if self._look.family:
                properties["font_name"] = self._look.family
            if self._look.rules:
                properties |= {f"{side}_color": self._look.rules for side in ("top", "bottom") if properties.get(side)}
            self._styles[key] = self._book.add_format(font._asdict() | properties)
        return self._styles[key]

    def _cell_style(self, row: _SheetRow, column: int, cell: _SheetCell, number_format: str | None) -> Any:
        align, indent = cell.align, cell.indented
        if align == "decimal" and number_format and cell.span == 1:
            # An indent brings the numbers under the middle of their heading.
            align, indent = "right", int((self._widths[column] - self._number_widths[column]) / 2 / _INDENT)
        elif align == "decimal":
            align = "center"
        font = cell.runs[0].font if number_format or len(cell.runs) == 1 else PLAIN
        return self._style(
            font,
            align=align,
            valign="bottom" if row.is_head or row.is_continued else "top",
            indent=0 if align == "center" else min(indent, _MAX_INDENTS),
            top=row.top,
            bottom=row.bottom or (_LIGHT if cell.ruled else 0),
            num_format=number_format or "General",
            text_wrap=not cell.is_numeric,
            # Text then stays text even after it has been edited.
            quote_prefix=bool(cell.runs) and not number_format,
        )

    def _write_runs(self, position: Position, runs: list[Run], style: Any) -> None:
        text = text_of(runs)
        if utf16_length(text) > _MAX_CHARACTERS:
            raise Fault(
                "text_too_long_for_cell",
                "the text that starts {start:quoted} has {length:,} characters, and a worksheet's cell holds "
                "{limit:,}; shorten it, or write the table as csv",
                start=text[:30],
                length=utf16_length(text),
                limit=_MAX_CHARACTERS,
            )
        if len(runs) == 1 and text.startswith("<r>"):
            # XlsxWriter would put such text in the file as XML.
            runs = [Run(text[0], runs[0].font), Run(text[1:], runs[0].font)]
        if len(runs) > 1:
            parts = [part for run in runs for part in (self._style(run.font), run.text)]
            self.sheet.write_rich_string(*position, *parts, style)
        elif runs:
            self.sheet.write_string(*position, text, style)
        else:
            self.sheet.write_blank(*position, None, style)

    def _lines(self, column: int, cell: _SheetCell) -> int:
        if cell.is_numeric or not cell.runs:
            return 1
        room = sum(self._widths[column : column + cell.span]) - _INDENT * cell.indented - _GAP / 2
        return line_count(text_of(cell.runs), max(room, 1))

    def write_row(self, index: int, row: _SheetRow, formats: dict[Position, str]) -> None:
        for column, cell in row.cells.items():
            number_format = formats.get((index, column))
            style = self._cell_style(row, column, cell, number_format)
            if cell.span > 1:
                self.sheet.merge_range(index, column, index, column + cell.span - 1, "", style)
            if cell.number and number_format:
                self.sheet.write_number(index, column, cell.number.value, style)
            else:
                self._write_runs((index, column), cell.runs, style)
        # Excel does not fit a row's height to a merged cell.
        lines = max((self._lines(column, cell) for column, cell in row.cells.items()), default=1)
        if lines > 1:
            self.sheet.set_row(index, min(lines * _LINE_POINTS, _TALLEST_ROW))


def _set_up_view(sheet: Any, table: Table, first_row: int, width: float) -> None:
    """Keep the headings and the labels in sight, on the screen and on every printed page."""
    end_of_head = first_row + len(table.head) if table.head else 0
    has_labels = table.width > 1 and not any(row[0].number for row in table.rows())
    if end_of_head or has_labels:
        sheet.freeze_panes(end_of_head, int(has_labels))
    if table.head:
        sheet.repeat_rows(first_row, end_of_head - 1)
    if table.landscape or (table.landscape is None and width > _UPRIGHT_PAGE):
        sheet.set_landscape()
    if width <= _TURNED_PAGE:
        sheet.fit_to_pages(1, 0)
    elif has_labels:
        sheet.repeat_columns(0)
    sheet.hide_gridlines(2)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _sheet_name(name: str) -> str:
    allowed = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", "-", name)[:_LONGEST_SHEET_NAME]
    while utf16_length(allowed) > _LONGEST_SHEET_NAME:
        allowed = allowed[:-1]
    # Excel keeps this name for a sheet of its own.
    return f"{allowed}_" if allowed.lower() == "history" else allowed or word("document.table")


def write(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    if table.width > _MAX_COLUMNS:
        raise Fault(
            "worksheet_too_large",
            "the table has {columns:,} columns, and a worksheet holds {limit:,}; show fewer, or write it as csv",
            columns=table.width,
            limit=_MAX_COLUMNS,
        )
    grid = _grid_rows(table)
    number_widths = _number_widths(grid, max(table.width, 1))
    widths = _column_widths(grid, number_widths)
    if table.caption or table.notes or table.legend:
        widths[0] += max(_NARROWEST_TABLE - sum(widths), 0)
    caption = _prose_rows([text_runs(table.caption, RunFont(bold=True))], widths)
    notes = _prose_rows([*map(text_runs, table.notes), legend_runs(table)], widths)
    rows = [*grid, *notes, *caption] if table.caption_below else [*caption, *grid, *notes]

    cells = {(index, column): cell for index, row in enumerate(rows) for column, cell in row.cells.items()}
    numbers = {position: cell.number for position, cell in cells.items() if cell.number}
    aligned = {position for position in numbers if cells[position].align == "decimal" and cells[position].span == 1}
    formats = number_formats(numbers, aligned)

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"title": plain(table.caption), "created": FIXED_TIME})
        writer = _SheetWriter(book, _sheet_name(name), ThemeLook.of(templates.theme), widths, number_widths)
        for index, row in enumerate(rows):
            writer.write_row(index, row, formats)
        _set_up_view(writer.sheet, table, 0 if table.caption_below else len(caption), sum(widths))
    return buffer.getvalue()
