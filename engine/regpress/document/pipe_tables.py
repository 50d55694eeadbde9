"""Tables that are typed in the body."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase

from regpress.document.nodes import Footnote
from regpress.tables.table import Alignment, Cell, RowBlock, Table
from regpress.text.inline import Text
from regpress.text.markup import Parsed, TokenTree, words
from regpress.text.nodes import Node, Nodes, Plain, Superscript, rewritten
from regpress.text.number_formats import decimal_mark

# By decimal mark.
_NUMBERS = {
    ".": re.compile(r"[(\[]?[-−]?(\d[\d,']*\.?\d*|\.\d+)([)\]]|\u00a0?%)?"),
    ",": re.compile(r"[(\[]?[-−]?(\d[\d.\u202f]*,?\d*|,\d+)([)\]]|\u00a0?%)?"),
}
_ALIGNMENTS: dict[object, Alignment] = {"text-align:center": "center", "text-align:right": "right"}


class _Notes:
    """Turns each footnote in a cell into a lettered note under the table."""

    def __init__(self) -> None:
        self._letters: dict[int, str] = {}
        self.texts: list[Text] = []

    def lettered(self, node: Node) -> Node:
        if not isinstance(node, Footnote):
            return node
        if node.identity not in self._letters:
            letter = ascii_lowercase[len(self.texts) % len(ascii_lowercase)]
            self._letters[node.identity] = letter
            self.texts.append(Parsed.of([Superscript(letter), *node.children]))
        return Superscript(self._letters[node.identity])


def _decimal_mark_in(texts: Sequence[str]) -> str:
    """Return the reader's decimal mark, unless the numbers were typed with points, as 0.5 must be."""
    if any(re.fullmatch(r"\W*(0?\.\d+|\d+\.(\d\d?|\d{4,}))\W*", text) for text in texts):
        return "."
    return decimal_mark()


def _cell(cell: TokenTree, nodes: Nodes, mark: str) -> Cell:
    alignment = _ALIGNMENTS.get(cell.token.attrs.get("style"), "left")
    text = words(nodes)
    is_number = all(isinstance(node, Plain) for node in nodes) and _NUMBERS[mark].fullmatch(text)
    if is_number and cell.name == "td" and alignment != "center":
        return Cell(number=text.replace("−", "-"), align="decimal")
    return Cell(Parsed.of(nodes), align=alignment)


def _aligned_column(column: Sequence[Cell]) -> list[Cell]:
    """Return a column's cells, with numbers aligned on their decimal marks only if it holds nothing else."""
    body = column[1:]
    if body and all(cell.number or not cell for cell in body):
        return [cell if cell.number else replace(cell, align="center") for cell in column]
    return [Cell(Text.literal(cell.number.replace("-", "−")), align="left") if cell.number else cell for cell in column]


def pipe_table(grid: TokenTree, read_inlines: Callable[[Sequence[TokenTree]], Nodes]) -> Table:
    notes = _Notes()
    rows = []
    for section in grid.children:
        for row in section.children:
            rows.append([(cell, rewritten(read_inlines(cell.children), notes.lettered)) for cell in row.children])
    mark = _decimal_mark_in([words(nodes) for row in rows[1:] for _, nodes in row])
    columns = [_aligned_column([_cell(cell, nodes, mark) for cell, nodes in column]) for column in zip(*rows)]
    head, *body = zip(*columns)
    return Table((head,), tuple(RowBlock((row,)) for row in body), notes=tuple(notes.texts), decimal=mark)
