"""What `table.html` needs to line up a table's numbers, and to tie each cell to its headers."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from markupsafe import Markup

from regpress.document.formulas import as_spans
from regpress.formats.cells import has_words, signed_halves, with_minus_signs
from regpress.tables.table import Cell, Table, placed
from regpress.text.inline import Text
from regpress.text.markup import label_lines, printed_characters, with_breaks
from regpress.text.nodes import Math, Node, Nodes, rewritten

# table.css draws a hyphen a quarter of an em longer, which is the width of this space.
_HYPHEN_AS_MINUS = "-\u2005"


class MathInCell(Math):
    """A formula that is drawn, since browsers break a copied row at any MathML in it."""

    kind = "math_in_cell"


def in_cell(text: Text) -> Nodes:
    """Return the nodes of a cell's text, for the screen."""

    def change(node: Node) -> Node:
        return MathInCell(node.text) if isinstance(node, Math) and as_spans(node.text) is None else node

    return rewritten(with_breaks(label_lines(text)), change)


def unseen_label(text: Text) -> str:
    """Return a label as the plain lines of an unseen copy, which makes room for it."""
    return "\n".join(map(printed_characters, label_lines(text, typeset=False)))


class Padding(NamedTuple):
    """Invisible characters that take up room around a number."""

    before: str
    after: str
    stars: str


def _characters(table: Table, cell: Cell) -> list[Counter[str]]:
    """Count the characters before the decimal mark, those from it on, and the raised ones. Digits are equally wide."""
    whole, fraction = signed_halves(table, cell)
    if cell.beside:
        fraction += f"\u00a0{with_minus_signs(cell.beside)}"
    if has_words(whole + fraction):
        # A browser would make one space of the several in the padding.
        whole, fraction = whole.replace(" ", "\u00a0"), fraction.replace(" ", "\u00a0")
    return [Counter(re.sub(r"\d", "0", text)) for text in (whole, fraction, cell.stars + cell.marks)]


class TableLayout:
    """The padding and the header ids of a table's cells.

    No browser aligns a column on a character, and a number in two boxes is no longer one word.

    So each number is padded with the characters that it lacks and another in its column has. They are then equally
    wide on either side of the mark, in any font.
    """

    def __init__(self, table: Table, anchor: str, *, is_print: bool) -> None:
        self._table = table
        self._anchor = anchor
        self._minus = "−" if is_print else _HYPHEN_AS_MINUS
        self._widest: dict[int, list[Counter[str]]] = defaultdict(lambda: [Counter(), Counter(), Counter()])
        for row in table.rows():
            for column, cell in placed(row):
                if cell.align == "decimal":
                    for widest, characters in zip(self._widest[column], _characters(table, cell)):
                        widest |= characters
        self._column_headers: dict[int, list[str]] = defaultdict(list)
        for number, row in enumerate(table.head):
            for start, cell in placed(row):
                for column in range(start, start + cell.span) if cell else ():
                    self._column_headers[column].append(self.column_header(number, start))

    def padding(self, column: int, cell: Cell) -> Padding:
        pairs = zip(self._widest[column], _characters(self._table, cell))
        return Padding(*("".join((widest - present).elements()).replace("−", self._minus) for widest, present in pairs))

    def column_header(self, row: int, column: int) -> str:
        """Return the id of a cell in the table's head."""
        return f"{self._anchor}--c{row}-{column}"

    def row_header(self, block: int) -> str:
        """Return the id of a block's label, or of its title."""
        return f"{self._anchor}--r{block}"

    def headers(self, column: int, *row_headers: str) -> str:
        return " ".join(filter(None, [*row_headers, *self._column_headers[column]]))


def with_hyphens_as_minus(number: str) -> Markup:
    """Return the number with each minus sign as a hyphen that is styled to look like one.

    A spreadsheet reads only a hyphen as a minus sign, and a reader who searches the page types one.
    """
    return Markup('<span class="minus">-</span>').join(with_minus_signs(number).split("−"))
