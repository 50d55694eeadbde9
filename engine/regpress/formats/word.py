"""A table as a Word document."""

import io
import zipfile
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt

from regpress.data.writing import FIXED_TIME
from regpress.document.formulas import as_spans
from regpress.formats.measure import number_halves
from regpress.formats.page_fit import Page, Piece, fitted
from regpress.tables.table import Cell, Row, Table, placed
from regpress.text.markup import inline, words
from regpress.text.nodes import Math, Node

_POINTS = 11
_PAGE = Page(width=6.5 * 72 / _POINTS, height=9 * 72 / _POINTS, letters=1.06)
_STYLES = {"emphasis": "italic", "strong": "bold", "struck": "strike"}
# In eighths of a point, as booktabs draws them.
_HEAVY, _LIGHT = 8, 4


def _child(parent: Any, tag: str, **attributes: object) -> Any:
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


class _Writer:
    def __init__(self, document: Any, piece: Piece) -> None:
        self.document, self.piece, self.em = document, piece, _POINTS * piece.scale
        spare = max(piece.width - piece.natural, 0) / len(piece.widths)
        self.widths = [(width + piece.gap + spare) * self.em for width in piece.widths]

    def run(self, paragraph: Any, text: str, **font: bool) -> None:
        own = paragraph.add_run(text).font
        own.size = Pt(round(self.em * 2) / 2)
        for name, is_set in font.items():
            setattr(own, name, is_set or None)

    def prose(self, paragraph: Any, elements: Sequence[Node], **font: bool) -> None:
        for element in elements:
            if isinstance(element, Math) and (spans := as_spans(element.text)):
                for span in spans:
                    script = {{"^": "superscript", "_": "subscript"}[span.script]: True} if span.script else {}
                    self.run(paragraph, span.text, **{**font, "italic": span.italic, **script})
            elif element.children:
                style = {_STYLES[element.kind]: True} if element.kind in _STYLES else {}
                self.prose(paragraph, element.children, **{**font, **style})
            else:
                self.run(paragraph, words([element]), **font)

    def number(self, paragraph: Any, cell: Cell, index: int) -> None:
        if cell.align == "decimal":
            column, room = self.piece.columns[index], self.widths[index] - 0.4 * self.em
            stop = Pt((room + (column.whole - column.fraction) * self.em) / 2)
            if self.piece.table.decimal == ".":
                # In a cell, a lone decimal tab stop aligns the text with no tab character.
                paragraph.paragraph_format.tab_stops.add_tab_stop(stop, WD_TAB_ALIGNMENT.DECIMAL)
            else:
                # Word's decimal tab follows the reader's locale, which may not use a comma.
                paragraph.paragraph_format.left_indent = stop - Pt(number_halves(self.piece.table, cell)[0] * self.em)
        self.run(paragraph, cell.number.replace("-", "−"), bold=cell.bold)
        if cell.stars:
            self.run(paragraph, cell.stars, superscript=True)
        if cell.beside:
            self.run(paragraph, "\u00a0" + cell.beside.replace("-", "−"))

    def row(
        self, grid: Any, row: Row, rules: dict[str, int], is_head: bool, keep: bool, merge: str = "", **font: bool
    ) -> None:
        """`merge` is Word's mark on a first cell that runs over several rows: restart, then continue."""
        added = grid.add_row()
        for setting in ("cantSplit", *["tblHeader"] * is_head):
            _child(added._tr.get_or_add_trPr(), setting)
        boxes = added.cells
        for index, cell in placed(row):
            box = boxes[index].merge(boxes[index + cell.span - 1]) if cell.span > 1 else boxes[index]
            if merge and not index:
                _child(box._tc.get_or_add_tcPr(), "vMerge", val=merge)
            borders = _child(box._tc.get_or_add_tcPr(), "tcBorders")
            for side, size in {**rules, **({"bottom": _LIGHT} if cell.ruled else {})}.items():
                _child(borders, side, val="single", sz=size, space=0, color="000000")
            box.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM if is_head else WD_CELL_VERTICAL_ALIGNMENT.TOP
            paragraph = box.paragraphs[0]
            paragraph.paragraph_format.keep_with_next = keep
            paragraph.paragraph_format.left_indent = Pt(self.em * cell.indented)
            paragraph.alignment = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}.get(
                cell.align
            )
            if cell.number:
                self.number(paragraph, cell, index)
            else:
                self.prose(paragraph, inline(cell.text), **font)

    def grid(self) -> None:
        table, grid = self.piece.table, self.document.add_table(0, len(self.widths))
        grid.alignment, grid.autofit = WD_TABLE_ALIGNMENT.CENTER, False
        margins = OxmlElement("w:tblCellMar")
        for side in ("left", "right"):
            _child(margins, side, w=int(4 * self.em), type="dxa")
        grid._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)
        for column, width in zip(grid.columns, self.widths):
            column.width = Pt(width)
        for index, row in enumerate(table.head):
            rules = {"top": _HEAVY} if index == 0 else {}
            self.row(grid, row, rules | ({"bottom": _LIGHT} if index == len(table.head) - 1 else {}), True, True)
        for block in table.body:
            rows = ((Cell(block.title, align="left", span=table.width),),) if block.title else block.rows
            for index, row in enumerate(rows):
                rules = {"top": _LIGHT} if block.rule_above and not index else {}
                rules |= {"bottom": _HEAVY} if block is table.body[-1] and index == len(rows) - 1 else {}
                keep = bool(block.title) or index < len(rows) - 1 or not self.piece.long
                hangs = len(rows) > 1 and not rows[1][0] and self.piece.lines(0, rows[0][0]) > 1
                merge = ("continue" if index else "restart") if hangs else ""
                self.row(grid, row, rules, False, keep, merge, italic=bool(block.title))

    def paragraph(self) -> Any:
        paragraph = self.document.add_paragraph()
        margin = Pt(max(self.piece.room * self.em - sum(self.widths), 0) / 2)
        own = paragraph.paragraph_format
        own.left_indent, own.right_indent, own.space_before, own.space_after = margin, margin, Pt(4), Pt(4)
        return paragraph

    def caption(self) -> None:
        if self.piece.table.caption or not self.piece.first:
            paragraph = self.paragraph()
            paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
            self.prose(paragraph, inline(self.piece.table.caption + " (continued)" * (not self.piece.first)))

    def notes(self) -> None:
        table, paragraph = self.piece.table, self.paragraph()
        self.em *= 0.9
        for note in table.notes if self.piece.last else ():
            self.prose(paragraph, inline(note + " "))
        for index, (symbol, level) in enumerate(table.legend if self.piece.last else ()):
            self.run(paragraph, "; " * bool(index))
            self.run(paragraph, symbol, superscript=True)
            self.run(paragraph, "p", italic=True)
            self.run(paragraph, f"\u00a0<\u00a0{level}")


def _undated(package: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def as_word(table: Table) -> bytes:
    document, pieces = docx.Document(), fitted(table, _PAGE)
    properties, style, page = document.core_properties, document.styles["Normal"], document.sections[0]
    properties.author, properties.comments, properties.created, properties.modified = "", "", FIXED_TIME, FIXED_TIME
    style.font.name, style.font.size = "Times New Roman", Pt(round(_POINTS * pieces[0].scale))
    style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(1), 1
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)
    if pieces[0].landscape:
        page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, page.page_height, page.page_width
    for piece in pieces:
        writer = _Writer(document, piece)
        above, below = (writer.grid, writer.caption) if table.caption_below else (writer.caption, writer.grid)
        above()
        below()
        writer.notes()
    document.save(buffer := io.BytesIO())
    return _undated(buffer.getvalue())
