"""A table as fixed-width text, Markdown and CSV."""

import codecs
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from regpress.data.writing import as_spreadsheet_text, csv_bytes
from regpress.formats.templates import Templates
from regpress.tables.table import Cell, Row, Table, placed
from regpress.text.inline import Text
from regpress.text.machine_numbers import with_english_marks
from regpress.text.markup import inline, plain
from regpress.text.nodes import Code, Leaf, Math, Node
from regpress.text.number_formats import decimal_mark

_GAP = "  "
_NARROWEST_PROSE = 60
_MARKDOWN_MARKS = {"emphasis": "*", "strong": "**", "struck": "~~"}


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _width(text: str) -> int:
    """Return how many places the text takes in a terminal."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _padded(text: str, width: int, align: str) -> str:
    spare = width - _width(text)
    before = {"left": 0, "right": spare}.get(align, spare // 2)
    return " " * before + text + " " * (spare - before)


def legend_text(table: Table) -> str:
    return "; ".join(f"{symbol} p < {level}" for symbol, level in table.legend)


class _CharacterGrid:
    """The widths of a table's columns in characters, and its rows as lines."""

    def __init__(self, table: Table) -> None:
        self.table = table
        cells = [pair for row in table.rows() for pair in placed(row)]
        # The room that numbers need on either side of the decimal mark.
        self.wholes = [0] * table.width
        self.tails = [0] * table.width
        for start, cell in cells:
            if cell.align == "decimal":
                whole, tail = self._halves(cell)
                self.wholes[start] = max(self.wholes[start], len(whole))
                self.tails[start] = max(self.tails[start], len(tail))
        self.widths = [0] * table.width
        # A cell over several columns widens them in turn, once their own cells have been measured.
        for start, cell in sorted(cells, key=lambda pair: pair[1].span):
            for step in range(_width(self._text(start, cell)) - self.room(start, cell.span)):
                self.widths[start + step % cell.span] += 1

    def room(self, start: int, span: int) -> int:
        return sum(self.widths[start : start + span]) + len(_GAP) * (span - 1)

    def _halves(self, cell: Cell) -> tuple[str, str]:
        whole, fraction = self.table.halves(cell)
        return whole, " ".join([fraction, *filter(None, (cell.beside, cell.stars))])

    def _text(self, start: int, cell: Cell) -> str:
        if cell.align != "decimal":
            return "  " * cell.indented + (cell.number or plain(cell.text))
        whole, tail = self._halves(cell)
        return whole.rjust(self.wholes[start]) + tail.ljust(self.tails[start])

    def lines(self, rows: Iterable[Row]) -> list[str]:
        """Return a line for each row, and one more for the rules under its headings."""
        lines = []
        for row in rows:
            texts = [_padded(self._text(at, cell), self.room(at, cell.span), cell.align) for at, cell in placed(row)]
            lines.append(_GAP.join(texts).rstrip())
            if any(cell.ruled for cell in row):
                rules = [("-" if cell.ruled else " ") * self.room(at, cell.span) for at, cell in placed(row)]
                lines.append(_GAP.join(rules).rstrip())
        return lines


def _wrapped(texts: Iterable[Text], width: int) -> list[str]:
    prose = " ".join(map(plain, texts))
    return textwrap.wrap(prose, max(width, _NARROWEST_PROSE), break_long_words=False, break_on_hyphens=False)


def as_text(table: Table, templates: Templates) -> str:
    grid = _CharacterGrid(table)
    width = grid.room(0, table.width)
    blocks = [
        (block.rule_above, [plain(block.title)] if block.title else grid.lines(block.rows)) for block in table.body
    ]
    return templates.render(
        "table.txt",
        width=width,
        caption=_wrapped([table.caption], width),
        head=grid.lines(table.head),
        blocks=blocks,
        legend=legend_text(table),
        notes=_wrapped(table.notes, width),
    )


def _row_of_one_cell(text: str, table: Table) -> list[str]:
    return [text, *[""] * (table.width - 1)]


def _text_rows(table: Table, cell_text: Callable[[Cell], str], title_text: Callable[[Text], str]) -> list[list[str]]:
    """Return the table as rows of text, for a format without spans. A cell over several columns goes in the first."""

    def texts(row: Row) -> list[str]:
        return [text for cell in row for text in (cell_text(cell), *[""] * (cell.span - 1))]

    rows = [texts(row) for row in table.head]
    for block in table.body:
        if block.title:
            rows.append(_row_of_one_cell(title_text(block.title), table))
        rows += map(texts, block.rows)
    return rows


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|$&~@#]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def _node_as_markdown(node: Node) -> str:
    if isinstance(node, Math):
        return "$" + node.text.replace("|", r"\vert ") + "$"
    if isinstance(node, Code):
        return "`" + node.text.replace("|", r"\|") + "`"
    if isinstance(node, Leaf):
        return _escaped(node.text)
    mark = _MARKDOWN_MARKS.get(node.kind, "")
    return mark + _nodes_as_markdown(node.children) + mark


def _nodes_as_markdown(nodes: Sequence[Node]) -> str:
    return "".join(map(_node_as_markdown, nodes))


def _markdown(text: Text) -> str:
    return _nodes_as_markdown(inline(text, typeset=False))


def _cell_as_markdown(cell: Cell) -> str:
    number = cell.number.replace("$", r"\$")
    # Asterisks that end a cell open nothing, so the usual stars can stay as they are.
    stars = _escaped(cell.stars) if cell.bold or cell.stars.strip("*") else cell.stars
    if cell.bold:
        number = f"**{number}**"
    return "&emsp;" * cell.indented + f"{number + stars or _markdown(cell.text)} {cell.beside}".strip()


def as_markdown(table: Table, templates: Templates) -> str:
    first, *others = _text_rows(table, _cell_as_markdown, lambda title: f"*{_markdown(title)}*")
    left = {start for row in table.rows() for start, cell in placed(row) if cell.align == "left"}
    widths = [max(3, *map(_width, column)) for column in zip(first, *others)]
    rule = [":" + "-" * (width - 2) + ("-" if index in left else ":") for index, width in enumerate(widths)]
    rows = [[_padded(text, width, "left") for text, width in zip(row, widths)] for row in (first, rule, *others)]
    notes = " ".join([*map(_markdown, table.notes), _escaped(legend_text(table))]).strip()
    return templates.render("table.md", caption=_markdown(table.caption), rows=rows, notes=notes)


def _csv_text(text: Text) -> str:
    return as_spreadsheet_text(plain(text))


def as_csv(table: Table) -> bytes:
    """Return the table as CSV. Programs read it, so its numbers do not take the marks of the reader's language."""

    def for_programs(numbers: str) -> str:
        return with_english_marks(numbers) if table.decimal == decimal_mark() else numbers

    def cell_text(cell: Cell) -> str:
        return for_programs(f"{cell.number}{cell.stars} {cell.beside}".strip()) or _csv_text(cell.text)

    rows = _text_rows(table, cell_text, _csv_text)
    for text in filter(None, (for_programs(legend_text(table)), " ".join(map(plain, table.notes)))):
        rows.append(_row_of_one_cell(as_spreadsheet_text(text), table))
    data = csv_bytes(rows)
    # Excel reads a CSV file as UTF-8 only after this mark.
    return data if data.isascii() else codecs.BOM_UTF8 + data
