"""Tables that are typed in the body."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from string import ascii_lowercase

from regpress.document.nodes import Footnote
from regpress.tables.table import Alignment, Block, Cell, Table
from regpress.text.inline import Text
from regpress.text.markup import Parsed, Syntax, words
from regpress.text.nodes import Node, Nodes, Plain, Superscript, rewritten

_NUMBER = re.compile(r"[(\[]?[-−]?(\d[\d,]*\.?\d*|\.\d+)[)\]%]?")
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


def _cell(box: Syntax, nodes: Nodes) -> Cell:
    alignment = _ALIGNMENTS.get(box.token.attrs.get("style"), "left")
    text = words(nodes)
    is_number = all(isinstance(node, Plain) for node in nodes) and _NUMBER.fullmatch(text)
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
            rows.append([_cell(box, rewritten(read_inlines(box.children), notes.lettered)) for box in row.children])
    columns = [_settled(column) for column in zip(*rows)]
    head, *body = zip(*columns)
    return Table((head,), tuple(Block((row,)) for row in body), notes=tuple(notes.texts))
