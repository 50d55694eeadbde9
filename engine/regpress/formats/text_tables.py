"""A table as fixed-width text, Markdown and CSV."""

import codecs
import re
import textwrap
import unicodedata
from collections.abc import Sequence

from regpress.data.writing import as_spreadsheet_text, csv_bytes
from regpress.formats.templates import Templates
from regpress.tables.table import Cell, Row, Table, placed
from regpress.text.inline import Text
from regpress.text.markup import inline, plain
from regpress.text.nodes import Code, Leaf, Math, Node

_GAP = "  "
_MARKDOWN_MARKS = {"emphasis": "*", "strong": "**", "struck": "~~"}


def _columns_taken(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _padded(text: str, width: int, centred: bool) -> str:
    spare = width - _columns_taken(text)
    before = spare // 2 * centred
    return " " * before + text + " " * (spare - before)


def legend_text(table: Table) -> str:
    return "; ".join(f"{symbol} p < {level}" for symbol, level in table.legend)


def _cell_texts(table: Table) -> list[list[tuple[int, Cell, str]]]:
    """Each row's cells as text, with numbers padded so that their decimal marks line up."""
    halves = [
        [(start, cell, table.halves(cell) if cell.align == "decimal" else None) for start, cell in placed(row)]
        for row in table.rows()
    ]
    wholes, tails = [0] * table.width, [0] * table.width

    def tail(cell: Cell, fraction: str) -> str:
        return " ".join(filter(None, (fraction, cell.beside, cell.stars))) if fraction else f" {cell.stars}".rstrip()

    for start, cell, pair in (item for row in halves for item in row):
        if pair:
            wholes[start], tails[start] = max(wholes[start], len(pair[0])), max(tails[start], len(tail(cell, pair[1])))

    def written(start: int, cell: Cell, pair: tuple[str, str] | None) -> str:
        if pair:
            rest = tail(cell, pair[1]) if pair[1] or not cell.beside else f" {cell.beside} {cell.stars}"
            return pair[0].rjust(wholes[start]) + rest.ljust(tails[start])
        return "  " * cell.indented + (cell.number or plain(cell.text))

    return [[(start, cell, written(start, cell, pair)) for start, cell, pair in row] for row in halves]


def as_text(table: Table, templates: Templates) -> str:
    rows, widths = _cell_texts(table), [0] * table.width

    def room(start: int, span: int) -> int:
        return sum(widths[start : start + span]) + len(_GAP) * (span - 1)

    for start, cell, text in sorted((item for row in rows for item in row), key=lambda item: item[1].span):
        for step in range(_columns_taken(text) - room(start, cell.span)):
            widths[start + step % cell.span] += 1
    lines = [
        _GAP.join(_padded(text, room(start, cell.span), cell.align != "left") for start, cell, text in row).rstrip()
        for row in rows
    ]
    head = []
    for row, text in zip(table.head, lines):
        rules = _GAP.join(("-" if cell.ruled else " ") * room(start, cell.span) for start, cell in placed(row)).rstrip()
        head += [text, rules] if rules else [text]
    rest, width = iter(lines[len(table.head) :]), room(0, table.width)
    blocks = [
        (block.rule_above, [plain(block.title)] if block.title else [next(rest) for _ in block.rows])
        for block in table.body
    ]
    caption, notes = (
        textwrap.wrap(" ".join(map(plain, texts)), max(width, 60), break_long_words=False, break_on_hyphens=False)
        for texts in ([table.caption], table.notes)
    )
    values = {"caption": caption, "head": head, "blocks": blocks, "legend": legend_text(table), "notes": notes}
    return templates.render("table.txt", width=width, **values)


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
    return mark + _markdown(node.children) + mark


def _markdown(nodes: Sequence[Node]) -> str:
    return "".join(map(_node_as_markdown, nodes))


def _spread(row: Row, texts: Sequence[str]) -> list[str]:
    return [piece for cell, text in zip(row, texts) for piece in (text, *[""] * (cell.span - 1))]


def as_markdown(table: Table, templates: Templates) -> str:
    def prose(text: Text) -> str:
        return _markdown(inline(text, typeset=False))

    def cell_text(cell: Cell) -> str:
        number = (
            f"**{cell.number}**{_escaped(cell.stars)}" if cell.bold else cell.number + cell.stars.replace("<", r"\<")
        )
        return "&emsp;" * cell.indented + f"{number or prose(cell.text)} {cell.beside}".strip()

    rows = [_spread(row, [*map(cell_text, row)]) for row in table.head]
    for block in table.body:
        rows += [[f"*{prose(block.title)}*", *[""] * (table.width - 1)]] if block.title else []
        rows += [_spread(row, [*map(cell_text, row)]) for row in block.rows]
    left = {start for row in table.rows() for start, cell in placed(row) if cell.align == "left"}
    widths = [max(3, *map(_columns_taken, column)) for column in zip(*rows)]
    rule = [":" + "-" * (width - 2) + (":", "-")[index in left] for index, width in enumerate(widths)]
    cells = [[_padded(text, width, False) for text, width in zip(row, widths)] for row in (rows[0], rule, *rows[1:])]
    notes = " ".join([*map(prose, table.notes), _escaped(legend_text(table))]).strip()
    return templates.render("table.md", caption=prose(table.caption), rows=cells, notes=notes)


def as_csv(table: Table) -> bytes:
    def cell_text(cell: Cell) -> str:
        return f"{cell.number}{cell.stars} {cell.beside}".strip() or as_spreadsheet_text(plain(cell.text))

    def alone(text: str) -> list[list[str]]:
        return [[as_spreadsheet_text(text), *[""] * (table.width - 1)]] if text else []

    rows = [_spread(row, [*map(cell_text, row)]) for row in table.head]
    for block in table.body:
        rows += alone(plain(block.title)) + [_spread(row, [*map(cell_text, row)]) for row in block.rows]
    data = csv_bytes(rows + alone(legend_text(table)) + alone(" ".join(map(plain, table.notes))))
    # Excel reads a CSV file as UTF-8 only after this mark.
    return data if data.isascii() else codecs.BOM_UTF8 + data
