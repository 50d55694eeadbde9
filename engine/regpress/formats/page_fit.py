"""Fits a table to the page: wrap its text, shrink it, turn the page, and at last split it by columns."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from regpress.formats.cells import marked_text
from regpress.formats.measure import ColumnWidths, Font, measured, number_halves
from regpress.tables.table import Cell, Table, placed
from regpress.text.markup import inline, split_lines
from regpress.text.widths import extent, line_extents

# LaTeX's steps, as shares of an 11-point text, and the gap between columns at each, in ems.
SIZES = {"normal": 1.0, "small": 0.91, "footnote": 0.82, "script": 0.73}
_GAPS = {"normal": 1.2, "small": 1.2, "footnote": 0.9, "script": 0.7}
_NARROWEST_TABLE = 21.0
_LINE_HEIGHT = 1.3
# What the rules and the space around a table take, in lines.
_SURROUNDING_LINES = 6
# A table that would fill more of the page than this breaks across pages.
_MAX_OF_PAGE = 0.85
_BLOCKS_OF_A_VERY_LONG_TABLE = 200


@dataclass(frozen=True)
class Page:
    """The text block in ems of the running text, and the sizes to try in it."""

    width: float
    height: float
    sizes: tuple[str, ...] = ("small", "footnote", "script")
    # See `Font`.
    letters: float = 1.03
    in_digits: bool = False
    digits: float = 1.0


# What both A4 and Letter leave inside the margins of `browser-print.css`: 6.87 by 9.6 inches at 11 points.
_BROWSER_PAGE = Page(width=45.0, height=62.8)


@dataclass(frozen=True)
class Piece:
    """A table, or some of its columns, as it is to be set. Widths are in ems of its own size."""

    table: Table
    columns: list[ColumnWidths]
    widths: list[float]
    size: str = "normal"
    # The page's width.
    room: float = math.inf
    letters: float = 1.0
    landscape: bool = False
    # It breaks across pages.
    long: bool = False
    # Among the pieces of its table.
    first: bool = True
    last: bool = True
    # The page is only a guess, so TeX chooses the size and the wrapping once it knows the real one.
    elastic: bool = False

    @property
    def gap(self) -> float:
        return _GAPS[self.size]

    def gap_at(self, size: str) -> float:
        return _GAPS[size]

    @property
    def sizes(self) -> tuple[str, ...]:
        """The font sizes that TeX may choose among for an elastic piece, from the largest down."""
        return (self.size,) if self.table.font_size else tuple(SIZES)

    @property
    def scale(self) -> float:
        return SIZES[self.size]

    @cached_property
    def natural(self) -> float:
        return self.spanned(0, len(self.widths))

    @property
    def unwrapped_width(self) -> float:
        return _least_width(self.columns, self.size) + _width_to_unwrap(self.columns)

    @property
    def stretched(self) -> bool:
        """Whether the table is narrow, and is spread out so that its caption and notes have readable lines."""
        return self.natural < _NARROWEST_TABLE and len(self.widths) > 1 and bool(self.table.notes or self.table.caption)

    @property
    def is_very_long(self) -> bool:
        """Whether it is worth setting in a way that prints faster."""
        return len(self.table.body) > _BLOCKS_OF_A_VERY_LONG_TABLE

    @property
    def width(self) -> float:
        return min(_NARROWEST_TABLE if self.stretched else self.natural, self.room)

    def spanned(self, start: int, span: int) -> float:
        return sum(self.widths[start : start + span]) + self.gap * (span - 1)

    def least(self, start: int, span: int, size: str = "script") -> float:
        """Return the width of these columns with their text wrapped as far as it goes."""
        return _least_width(self.columns[start : start + span], size)

    def share(self, start: int, span: int) -> float:
        """Return the share of any spare room that these columns get."""
        wanted = _width_to_unwrap(self.columns)
        return _width_to_unwrap(self.columns[start : start + span]) / wanted if wanted else 0.0

    def offset(self, start: int, cell: Cell) -> float:
        """Return the indent that brings a centred number's decimal mark into line with its column's."""
        column = self.columns[start]
        whole, fraction = number_halves(self.table, cell)
        return (column.whole - whole) - (column.fraction - fraction)

    def lines(self, start: int, cell: Cell) -> int:
        """Return how many lines the cell takes, through its own breaks and through wrapping."""
        room = self.spanned(start, cell.span) + 0.01
        return sum(1 if needed <= room else math.ceil(1.1 * needed / room) for needed in self._unwrapped(cell))

    def wraps(self, start: int, cell: Cell) -> bool:
        return max(self._unwrapped(cell)) > self.spanned(start, cell.span) + 0.01

    def may_wrap(self, start: int, cell: Cell) -> bool:
        if self.elastic:
            return max(self._unwrapped(cell)) > self.least(start, cell.span) + 0.01
        return self.wraps(start, cell)

    def _unwrapped(self, cell: Cell) -> list[float]:
        """Return the width of each of the cell's lines."""
        return [line.whole * self.letters + cell.indented for line in line_extents(marked_text(cell))]

    def height(self) -> float:
        """Return the estimated height, in ems of the running text."""
        table = self.table
        lines: float = sum(max(self.lines(start, cell) for start, cell in placed(row)) for row in table.head)
        for block in table.body:
            if block.title:
                lines += len(line_extents(block.title)) + 0.4
            elif block.rows:
                # A label that wraps hangs beside the rows below it.
                cells = sum(
                    max(self.lines(start, cell) if start else 1 for start, cell in placed(row)) for row in block.rows
                )
                lines += max(cells, self.lines(0, block.rows[0][0]))
        prose = sum(extent(text).whole for text in (table.caption, *table.notes))
        lines += prose * self.letters / max(self.width, 1)
        lines += sum(len(split_lines(inline(note))) - 1 for note in table.notes)
        return _LINE_HEIGHT * self.scale * (lines + _SURROUNDING_LINES)


class _Placement(NamedTuple):
    """One way to put a table on a page: a font size and an orientation."""

    page: Page
    size: str
    landscape: bool

    @property
    def room(self) -> float:
        """The page's width, in ems of this size."""
        return (self.page.height if self.landscape else self.page.width) / SIZES[self.size]

    @property
    def height(self) -> float:
        return self.page.width if self.landscape else self.page.height


def _least_width(columns: list[ColumnWidths], size: str) -> float:
    return sum(column.least for column in columns) + _GAPS[size] * (len(columns) - 1)


def _width_to_unwrap(columns: list[ColumnWidths]) -> float:
    """Return how much more than their least width these columns need in order to wrap nothing."""
    return sum(column.natural - column.least for column in columns)


def _piece(table: Table, columns: list[ColumnWidths], placement: _Placement) -> Piece:
    """Return the table with its column widths for this placement.

    Each column gets its least width, and of the spare room a part in proportion to what it still wants.
    """
    spare = max(placement.room - _least_width(columns, placement.size) - 0.1, 0)
    granted = min(spare / _width_to_unwrap(columns), 1) if _width_to_unwrap(columns) else 1
    widths = [round(column.least + granted * (column.natural - column.least) + 0.005, 2) for column in columns]
    piece = Piece(table, columns, widths, placement.size, placement.room, placement.page.letters, placement.landscape)
    return replace(piece, long=piece.height() > _MAX_OF_PAGE * placement.height)


def _column_groups(columns: list[ColumnWidths], room: float, size: str) -> list[list[int]]:
    """Divide the columns into groups that fit. Each group starts with the first column, which names the rows."""
    groups = [[0]]
    for index in range(1, len(columns)):
        if len(groups[-1]) > 1 and _least_width([columns[member] for member in (*groups[-1], index)], size) > room:
            groups.append([0])
        groups[-1].append(index)
    return groups


def _split(table: Table, columns: list[ColumnWidths], placements: list[_Placement]) -> list[Piece]:
    placement = min(placements, key=lambda option: len(_column_groups(columns, option.room, option.size)))
    groups = _column_groups(columns, placement.room, placement.size)
    # The narrowest page that needs no more pieces evens them out.
    for room in range(int(placement.room), 0, -1):
        evener = _column_groups(columns, room, placement.size)
        if len(evener) > len(groups):
            break
        groups = evener
    pieces = [_piece(table.with_columns(group), [columns[index] for index in group], placement) for group in groups]
    return [replace(piece, first=index == 0, last=index == len(groups) - 1) for index, piece in enumerate(pieces)]


def fitted(table: Table, page: Page) -> list[Piece]:
    """Return the table fitted to the page: one piece, unless it had to be split by columns."""
    columns = measured(table, Font(page.letters, page.digits, page.in_digits))
    sizes = (table.font_size,) if table.font_size else page.sizes
    orientations = (False, True) if table.landscape is None else (table.landscape,)
    placements = [_Placement(page, size, landscape) for landscape in orientations for size in sizes]
    fitting = [placement for placement in placements if _least_width(columns, placement.size) <= placement.room]
    if not fitting:
        return _split(table, columns, placements)
    largest = _piece(table, columns, fitting[0])
    # Footnote size is worth it if it keeps a table on one page.
    smaller = _Placement(page, "footnote", largest.landscape)
    if largest.long and smaller in fitting[1:]:
        shrunk = _piece(table, columns, smaller)
        return [largest if shrunk.long else shrunk]
    return [largest]


def unfitted(table: Table, *, in_digits: bool = False) -> Piece:
    """Return the table at its natural width, for a medium with no page edge."""
    columns = measured(table, Font(in_digits=in_digits))
    return Piece(table, columns, [column.natural for column in columns])


def for_browser(table: Table) -> tuple[Piece, list[Piece]]:
    """Return the whole table for the screen and, if it is too wide to print, the pieces to print in its place.

    The reader chooses the paper and which way it lies, so no table is turned.
    """
    pieces = fitted(replace(table, landscape=False, font_size=None), _BROWSER_PAGE)
    if len(pieces) == 1:
        return pieces[0], []
    return replace(unfitted(table), size="script", long=any(piece.long for piece in pieces)), pieces
