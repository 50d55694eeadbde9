"""A table as a Typst fragment, for a manuscript whose page and font are unknown.

This module writes the cells, and plans where to split a table. `table.typ` measures them and fits them to the line.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from regpress.formats.cells import with_minus_signs
from regpress.formats.page_fit import SIZES, Page, Piece, fitted, unfitted
from regpress.formats.templates import Templates
from regpress.formats.typst_math import as_typst_math, quoted
from regpress.notices.notice import Warn
from regpress.tables.table import Cell, Row, RowBlock, Table
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.markup import inline
from regpress.text.nodes import Leaf, LineBreak, Link, Math, Node, Nodes
from regpress.text.widths import width_of

# Typst's default page, which settles only whether to split a table by columns and whether it may break across pages.
_USUAL_PAGE = Page(width=41, height=63, sizes=("normal", "small", "footnote", "script"), letters=1.0)
# A table that would fill more of it than this might not fit a smaller page.
_MAX_OF_PAGE = 0.65
# Typst measures this text, to learn how much wider its font is than the one for which widths were estimated.
_SAMPLE = "Standard errors of log income per person"
_FUNCTIONS = {"emphasis": "emph", "strong": "strong", "struck": "strike", "code": "raw", "superscript": "raised"}
_FLOAT_PLACEMENTS = {"t": "top", "b": "bottom", "p": "auto"}


def _node(node: Node) -> str:
    if isinstance(node, Math):
        return as_typst_math(node.text)
    if isinstance(node, LineBreak):
        return "linebreak()"
    content = quoted(node.text) if isinstance(node, Leaf) else _nodes(node.children)
    if isinstance(node, Link) and not node.href.startswith("#") and node.href:
        return f"link({quoted(node.href)}, {content})"
    return f"{_FUNCTIONS[node.kind]}({content})" if node.kind in _FUNCTIONS else content


def _nodes(nodes: Nodes) -> str:
    return " + ".join(map(_node, nodes)) or '""'


def _text(text: Text) -> str:
    return _nodes(inline(text))


def _number(table: Table, cell: Cell) -> str:
    """Return a cell's number with all that follows it. One that is aligned is in two parts, at its decimal mark."""
    signed = replace(cell, number=with_minus_signs(cell.number))
    is_aligned = cell.align == "decimal" and cell.span == 1
    halves = table.halves(signed) if is_aligned else (signed.number,)
    written = ", ".join(f"strong({quoted(half)})" if cell.bold else quoted(half) for half in halves)
    stars = f"raised({quoted(cell.stars)})" if cell.stars else ""
    beside = quoted("\u00a0" + with_minus_signs(cell.beside)) if cell.beside else ""
    marks = f"raised({quoted(cell.marks)})" if cell.marks else ""
    following = (beside, stars) if cell.stars_after == "beside" else (stars, beside)
    written = " + ".join(filter(None, (written, *following, marks)))
    return f"number({written})" if is_aligned else written


def _cell(table: Table, cell: Cell, rowspan: int = 1) -> str:
    content = _number(table, cell) if cell.number else _text(cell.text)
    if cell.bold and cell.text:
        content = f"strong({content})"
    options = {
        "align": cell.align if cell and cell.align in ("left", "right") else "",
        "indent": cell.indented,
        "colspan": cell.span if cell.span > 1 else "",
        "rowspan": rowspan if rowspan > 1 else "",
        "ruled": "true" if cell.ruled else "",
    }
    arguments = "".join(f", {name}: {value}" for name, value in options.items() if value)
    return f"cell({content}{arguments})" if arguments else content


def _cells(table: Table, row: Row) -> list[str]:
    return [_cell(table, cell) for cell in row]


def _block_cells(table: Table, block: RowBlock) -> list[list[str]]:
    """Return the cells of each row. A lone label runs down beside the other rows, so that it can wrap there."""
    if block.title:
        title = f"emph({_text(block.title)})"
        return [[f"cell({title}, align: left, indent: {block.indented}, colspan: {table.width}, is-title: true)"]]
    rows = [_cells(table, row) for row in block.rows]
    labels = [row[0] for row in block.rows]
    if len(rows) > 1 and labels[0].text and not any(label or label.span != labels[0].span for label in labels[1:]):
        rows[0][0] = _cell(table, labels[0], rowspan=len(rows))
        for row in rows[1:]:
            row[:1] = ["none"] * labels[0].span
    return rows


class _Group(NamedTuple):
    """Rows that no page break may part, and the positions of those among them that have a rule above."""

    rows: list[list[str]]
    rules: list[int]


def _groups(table: Table) -> Iterator[_Group]:
    """Yield each block of rows with the titles above it."""
    rows: list[list[str]] = []
    rules: list[int] = []
    for index, block in enumerate(table.body):
        if block.rule_above and index:
            rules.append(len(rows))
        rows += _block_cells(table, block)
        if rows and (block.rows or index == len(table.body) - 1):
            yield _Group(rows, rules)
            rows, rules = [], []


def _notes(table: Table) -> str:
    levels = (f'box(raised({quoted(symbol)}) + emph("p") + {quoted(" < " + level)})' for symbol, level in table.legend)
    return ' + " " + '.join(filter(None, [*map(_text, table.notes), ' + "; " + '.join(levels)]))


class _TypstPiece(NamedTuple):
    """A table, or some of its columns, as Typst expressions."""

    head: list[list[str]]
    groups: list[_Group]
    # How narrow each column can be made by wrapping its text, in ems.
    least_widths: list[str]
    caption: str
    notes: str
    is_long: bool


def _written(piece: Piece) -> _TypstPiece:
    table = piece.table
    caption = table.caption if piece.first else phrase("document.continued", caption=table.caption)
    return _TypstPiece(
        head=[_cells(table, row) for row in table.head],
        groups=list(_groups(table)),
        least_widths=[f"{column.least:.2f}" for column in piece.columns],
        caption=_text(caption) if table.caption else "",
        notes=_notes(table) if piece.last else "",
        is_long=piece.long,
    )


def _pieces(table: Table) -> list[Piece]:
    if not table.floats:
        # The author's own figure holds one table.
        return [unfitted(table)]
    # Typst cannot turn the page from inside a box, so it is turned only when that is asked for.
    pieces = fitted(replace(table, landscape=bool(table.landscape)), _USUAL_PAGE)
    room = _MAX_OF_PAGE * (_USUAL_PAGE.width if table.landscape else _USUAL_PAGE.height)
    return [replace(piece, long=piece.height() / piece.scale > room) for piece in pieces]


def write(table: Table, name: str, templates: Templates, warn: Warn) -> bytes:
    return templates.render(
        "table.typ",
        table=table,
        pieces=[_written(piece) for piece in _pieces(table)],
        label=quoted(f"tab:{name}"),
        placement=_FLOAT_PLACEMENTS.get(table.placement, "none"),
        largest_size=SIZES[table.font_size or "normal"],
        sample=quoted(_SAMPLE),
        sample_width=f"{width_of(_SAMPLE):.2f}",
    ).encode()
