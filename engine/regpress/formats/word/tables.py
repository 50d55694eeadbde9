"""A fitted table as Word's table, with its caption and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regpress.formats.cells import has_words, marked_text, raised, with_minus_signs
from regpress.formats.measure import number_halves, overhang
from regpress.formats.page_fit import Piece
from regpress.formats.word.pages import POINTS
from regpress.formats.word.runs import RunFormat, RunWriter
from regpress.formats.word.xml import TWIPS_IN_A_POINT, Element, border, flag, margins, w
from regpress.tables.table import Cell, Row, RowBlock, placed
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.markup import label_lines, plain, with_breaks

# In eighths of a point, as booktabs draws them.
_HEAVY = 8
_LIGHT = 4
# In ems, on either side of a cell.
_PADDING = 0.2


def grid(widths: Sequence[int], rows: Sequence[Element], padding: Element, name: str = "") -> Element:
    """Return a centred table of fixed columns, whose widths are in twips."""
    properties = w(
        "tblPr",
        w("tblW", w=sum(widths), type="dxa"),
        w("jc", val="center"),
        w("tblLayout", type="fixed"),
        padding,
        w("tblCaption", val=name) if name else None,
    )
    return w("tbl", properties, w("tblGrid", [w("gridCol", w=width) for width in widths]), rows)


class TableWriter:
    """Writes one piece of a table."""

    def __init__(self, piece: Piece, runs: RunWriter, rule_color: str = "000000") -> None:
        self.piece = piece
        self.table = piece.table
        self.runs = runs
        self.rule_color = rule_color
        self.font = RunFormat(points=round(2 * POINTS * piece.scale) / 2)
        self.em = POINTS * piece.scale * TWIPS_IN_A_POINT
        spare = max(piece.width - piece.natural, 0) / len(piece.widths)
        widths = [width + piece.gap + spare for width in piece.widths]
        # The outer halves of the gaps must not reach into the page's margins.
        excess = max(sum(widths) - piece.room, 0) / len(widths)
        self.widths = [round((width - excess) * self.em) for width in widths]

    def _number(self, cell: Cell) -> list[Element]:
        superscript = replace(self.font, script="superscript")
        parts = (
            (with_minus_signs(cell.number), replace(self.font, is_bold=cell.bold)),
            (raised(cell).inner_stars, superscript),
            (cell.beside and "\u00a0" + with_minus_signs(cell.beside), self.font),
            (raised(cell).ending, superscript),
        )
        return [self.runs.run(text, font) for text, font in parts if text]

    def _suits_decimal_tab(self, cell: Cell) -> bool:
        """Return whether a decimal tab would align the cell at the right place.

        The tab follows the reader's locale, which may not use a comma. It also stops at any point or word before the
        decimal mark, and in a number without one it looks for a point in what follows.
        """
        whole, fraction = self.table.halves(cell)
        has_mark = fraction.startswith(".")
        is_followed = bool(cell.beside or cell.marks or has_words(fraction))
        return self.table.decimal == "." and not has_words(whole) and (has_mark or not is_followed)

    def _paragraph(self, cell: Cell, column: int, font: RunFormat, *, keeps_with_next: bool) -> Element:
        tabs = None
        indent = round(self.em * cell.indented)
        if cell.number and cell.align == "decimal":
            widths = self.piece.columns[column]
            room = self.widths[column] - 2 * _PADDING * self.em
            stop = round((room + (widths.whole - widths.fraction) * self.em) / 2)
            if self._suits_decimal_tab(cell):
                # In a cell, a lone decimal tab stop aligns the text with no tab character.
                tabs = w("tabs", w("tab", val="decimal", pos=stop))
            else:
                indent = max(stop - round(number_halves(self.table, cell)[0] * self.em), 0)
        elif cell.number:
            indent += round(self.em * overhang(cell))
        lines = label_lines(marked_text(cell))
        content = self._number(cell) if cell.number else self.runs.of_nodes(with_breaks(lines), font)
        return self.runs.paragraph(
            "Table Text",
            content,
            flag("keepNext", keeps_with_next),
            # The paragraph's rule, unlike the cell's, stops short of its neighbour's.
            w("pBdr", border("bottom", _LIGHT, self.rule_color, space=1)) if cell.ruled else None,
            tabs,
            w("ind", left=indent) if indent else None,
            w("jc", val=cell.align) if cell.align in ("center", "right") else None,
            # The size of the paragraph's mark, which sets the height of an empty cell.
            w("rPr", w("sz", val=round(2 * (self.font.points or POINTS)))) if not content else None,
        )

    def _row(
        self,
        row: Row,
        rules: dict[str, int],
        font: RunFormat,
        *,
        is_head: bool = False,
        keeps_with_next: bool = True,
        merge: str = "",
    ) -> Element:
        """Return one row of the table.

        `merge` is Word's mark on a first cell that runs over several rows: restart, then continue.
        """
        cells = []
        for column, cell in placed(row):
            properties = w(
                "tcPr",
                w("tcW", w=sum(self.widths[column : column + cell.span]), type="dxa"),
                w("gridSpan", val=cell.span) if cell.span > 1 else None,
                w("vMerge", val=merge) if merge and column == 0 else None,
                w("tcBorders", [border(side, size, self.rule_color) for side, size in rules.items()])
                if rules
                else None,
                w("vAlign", val="bottom") if is_head else None,
            )
            cells.append(w("tc", properties, self._paragraph(cell, column, font, keeps_with_next=keeps_with_next)))
        return w("tr", w("trPr", w("cantSplit"), flag("tblHeader", is_head)), cells)

    def _head(self) -> Iterator[Element]:
        for index, row in enumerate(self.table.head):
            rules = {"top": _HEAVY} if index == 0 else {}
            if index == len(self.table.head) - 1:
                rules["bottom"] = _LIGHT
            yield self._row(row, rules, self.font, is_head=True)

    def _block(self, block: RowBlock, *, is_first: bool, is_last: bool) -> Iterator[Element]:
        title = Cell(block.title, align="left", span=self.table.width, indented=block.indented)
        rows = ((title,),) if block.title else block.rows
        font = replace(self.font, is_italic=bool(block.title))
        # A label of two lines runs down beside its standard error.
        label_hangs = len(rows) > 1 and not rows[1][0] and self.piece.lines(0, rows[0][0]) > 1
        for index, row in enumerate(rows):
            is_last_row = index == len(rows) - 1
            rules = {}
            if index == 0 and is_first and not self.table.head:
                rules["top"] = _HEAVY
            elif index == 0 and block.rule_above:
                rules["top"] = _LIGHT
            if is_last and is_last_row:
                rules["bottom"] = _HEAVY
            merge = ("continue" if index else "restart") if label_hangs else ""
            keeps_with_next = bool(block.title) or not is_last_row or not self.piece.long
            yield self._row(row, rules, font, keeps_with_next=keeps_with_next, merge=merge)

    def _grid(self) -> Element:
        rows = list(self._head())
        for index, block in enumerate(self.table.body):
            rows += self._block(block, is_first=index == 0, is_last=index == len(self.table.body) - 1)
        padding = round(_PADDING * self.em)
        name = plain(self.table.caption) or self.table.subject
        return grid(self.widths, rows, margins("tblCellMar", left=padding, right=padding), name)

    def _as_wide_as_the_table(self) -> Element:
        margin = round(max(self.piece.room * self.em - sum(self.widths), 0) / 2)
        return w("ind", left=margin, right=margin)

    def _caption(self, label: list[Element]) -> list[Element]:
        caption = self.table.caption
        if label and not caption:
            caption = Text.literal(self.table.subject)
        if not self.piece.first:
            caption = phrase("document.continued", caption=caption)
        if not caption and not label:
            return []
        content = [*label, *self.runs.of_text(caption)]
        keeps_with_next = flag("keepNext", not self.table.caption_below)
        return [self.runs.paragraph("Table Caption", content, keeps_with_next, self._as_wide_as_the_table())]

    def _notes(self) -> Element:
        """Return the paragraph of notes under the table.

        There is a paragraph even without notes, or Word would join this table to the next.
        """
        font = RunFormat(points=round(1.8 * POINTS * self.piece.scale) / 2)
        content = []
        for note in self.table.notes if self.piece.last else ():
            content += [*self.runs.of_text(note, font), self.runs.run(" ", font)]
        for index, (symbol, level) in enumerate(self.table.legend if self.piece.last else ()):
            if index:
                content.append(self.runs.run("; ", font))
            content.append(self.runs.run(symbol, replace(font, script="superscript")))
            content.append(self.runs.run("p", replace(font, is_italic=True)))
            content.append(self.runs.run(f"\u00a0<\u00a0{level}", font))
        spacing = None if content else w("spacing", before=0, after=0)
        keeps_with_next = flag("keepNext", self.table.caption_below)
        return self.runs.paragraph(
            "Table Note", content, keeps_with_next, w("keepLines"), spacing, self._as_wide_as_the_table()
        )

    def elements(self, label: list[Element]) -> list[Element]:
        """Return the caption, the table and its notes. `label` is the runs of "Table 1. ", if it has a number."""
        caption = self._caption(label)
        if self.table.caption_below:
            return [self._grid(), self._notes(), *caption]
        return [*caption, self._grid(), self._notes()]
