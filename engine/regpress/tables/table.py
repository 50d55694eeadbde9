"""A table of named parts that knows no output format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from regpress.text.inline import Text

Alignment = Literal["decimal", "left", "center", "right"]


@dataclass(frozen=True, slots=True)
class Cell:
    """Either `text`, or a `number` already formatted, with its `stars` and whatever stands `beside` it.

    `number` and `beside` are plain text, and may hold words from a pattern, as in "(0.98 to 1.54)" or "N = 245".
    """

    text: Text = Text()
    number: str = ""
    stars: str = ""
    beside: str = ""
    align: Alignment = "center"
    span: int = 1
    bold: bool = False
    # A heading over several columns has a rule under it.
    ruled: bool = False
    # How many steps the text is indented.
    indented: int = 0
    # Where a pattern put the stars. Otherwise each format follows texreg, whose text has them last.
    stars_after: Literal["", "number", "beside"] = ""
    # A number's footnote marks, such as "a,c". They end the cell.
    marks: str = ""
    # The unrounded value of a cell that holds one number, for spreadsheets. For 27.5% it is 0.275.
    value: float | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return bool(self.text or self.number)


Row = tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class RowBlock:
    """Rows that no page break may part. A block with a `title` has no rows and stays with the next one."""

    rows: tuple[Row, ...] = ()
    title: Text = Text()
    rule_above: bool = False
    # How many steps the title is indented.
    indented: int = 0

    @property
    def is_plain_row(self) -> bool:
        return len(self.rows) == 1 and not self.rule_above


@dataclass(frozen=True)
class Table:
    """Rows of headings over blocks of rows, all equally wide. Every format's writer takes one of these."""

    head: tuple[Row, ...]
    body: tuple[RowBlock, ...]
    caption: Text = Text()
    # The caption where a number needs one and the author gave none.
    subject: str = ""
    # Each symbol with the p-value below which it is given.
    legend: tuple[tuple[str, str], ...] = ()
    notes: tuple[Text, ...] = ()
    decimal: str = "."
    # The thousands mark that long numbers got unasked. A CSV file, which programs read, leaves it out.
    automatic_thousands: str = ""
    floats: bool = True
    placement: str = "htbp"
    caption_below: bool = False
    landscape: bool | None = None
    font_size: str | None = None

    @property
    def width(self) -> int:
        return sum(cell.span for cell in next(self.rows(), ()))

    def rows(self) -> Iterator[Row]:
        yield from self.head
        for block in self.body:
            yield from block.rows

    def with_columns(self, columns: Sequence[int]) -> "Table":
        """The same table with only these columns. A cell over several keeps those that are left."""

        def cut(row: Row) -> Row:
            kept = []
            for start, cell in placed(row):
                span = sum(start <= index < start + cell.span for index in columns)
                if span:
                    kept.append(replace(cell, span=span))
            return tuple(kept)

        body = tuple(replace(block, rows=tuple(map(cut, block.rows))) for block in self.body)
        return replace(self, head=tuple(map(cut, self.head)), body=body)

    def halves(self, cell: Cell) -> tuple[str, str]:
        """A number up to its decimal mark, and from there on."""
        if mark := re.search(re.escape(self.decimal) + r"\d", cell.number):
            return cell.number[: mark.start()], cell.number[mark.start() :]
        # A whole number ends with its last digit, before any bracket or unit.
        unit = re.search(r"(?<=\d)\D*$|[)\]}]*$", cell.number)
        end = unit.start() if unit else len(cell.number)
        return cell.number[:end], cell.number[end:]


def placed(row: Row) -> Iterator[tuple[int, Cell]]:
    """Each cell with the index of its first column."""
    start = 0
    for cell in row:
        yield start, cell
        start += cell.span


def stub(text: Text | str, indented: int = 0) -> Cell:
    return Cell(text if isinstance(text, Text) else Text.literal(text), align="left", indented=indented)


def heading(text: Text | str, span: int = 1, ruled: bool = False) -> Cell:
    return Cell(text if isinstance(text, Text) else Text.literal(text), span=span, ruled=ruled)


def spanning(cell: Cell, span: int) -> Cell:
    """The cell centred under so many columns."""
    return cell if span == 1 else replace(cell, span=span, align="center")


def line(label: Text | str, cells: Sequence[Cell], indented: bool = False) -> RowBlock:
    return RowBlock(((stub(label, indented), *cells),))


def stacked(label: Cell | None, columns: Sequence[Sequence[Cell]]) -> RowBlock:
    """Return a block from each column's cells, from the top down. It is as deep as its last cell that is not blank."""
    depth = max((index + 1 for cells in columns for index, cell in enumerate(cells) if cell), default=1)
    rows = []
    for index in range(depth):
        row = [] if label is None else [label if index == 0 else Cell()]
        for cells in columns:
            row.append(cells[index] if index < len(cells) else Cell(span=cells[0].span if cells else 1))
        rows.append(tuple(row))
    return RowBlock(tuple(rows))
