"""Tables that are typed in the body."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase

from regpress.document.nodes import Footnote
from regpress.tables.table import Alignment, Cell, RowBlock, Table
from regpress.text.inline import Text
from regpress.text.markup import Parsed, Syntax, words
from regpress.text.nodes import Node, Nodes, Plain, Superscript, rewritten
from regpress.text.number_formats import decimal_mark

# By decimal mark.
_NUMBERS = {
    ".": re.compile(r"[(\[]?[-−]?(\d[\d,']*\.?\d*|\.\d+)([)\]]|\u00a0?%)?"),
    ",": re.compile(r"[(\[]?[-−]?(\d[\d.\u202f]*,?\d*|,\d+)([)\]]|\u00a0?%)?"),
}
_ALIGNMENTS: dict[object, Alignment] = {"text-align:center": "center", "text-align:right": "right"}


class _Notes:
    """A footnote in a cell becomes a lettered note under the table."""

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


def _mark_typed(texts: Sequence[str]) -> str:
    """The reader's decimal mark, unless the numbers were typed with points, as 0.5 must be."""
    if any(re.fullmatch(r"\W*(0?\.\d+|\d+\.(\d\d?|\d{4,}))\W*", text) for text in texts):
        return "."
    return decimal_mark()


def _cell(box: Syntax, nodes: Nodes, mark: str) -> Cell:
    alignment = _ALIGNMENTS.get(box.token.attrs.get("style"), "left")
    text = words(nodes)
    is_number = all(isinstance(node, Plain) for node in nodes) and _NUMBERS[mark].fullmatch(text)
    if is_number and box.name == "td" and alignment != "center":
        return Cell(number=text.replace("−", "-"), align="decimal")
    return Cell(Parsed.of(nodes), align=alignment)


def _settled(column: Sequence[Cell]) -> list[Cell]:
    """Numbers line up on their points only in a column that holds nothing else."""
    body = column[1:]
    if body and all(cell.number or not cell for cell in body):
        return [cell if cell.number else replace(cell, align="center") for cell in column]
    return [Cell(Text.literal(cell.number.replace("-", "−")), align="left") if cell.number else cell for cell in column]


def pipe_table(grid: Syntax, read_inlines: Callable[[Sequence[Syntax]], Nodes]) -> Table:
    notes = _Notes()
    rows = []
    for section in grid.children:
        for row in section.children:
            rows.append([(box, rewritten(read_inlines(box.children), notes.lettered)) for box in row.children])
    mark = _mark_typed([words(nodes) for row in rows[1:] for _, nodes in row])
    columns = [_settled([_cell(box, nodes, mark) for box, nodes in column]) for column in zip(*rows)]
    head, *body = zip(*columns)
    return Table((head,), tuple(RowBlock((row,)) for row in body), notes=tuple(notes.texts), decimal=mark)
