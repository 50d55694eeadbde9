"""Fits a table to the page: wrap its text, shrink it, turn the page, and at last split it by columns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from regpress.formats.measure import extent, number_halves, width_of
from regpress.tables.table import Cell, Table, placed

# LaTeX's steps, as shares of an 11-point text.
SIZES = {"normal": 1.0, "small": 0.91, "footnote": 0.82, "script": 0.73}
_GAPS = {"normal": 1.2, "small": 1.2, "footnote": 0.9, "script": 0.7}
_NARROWEST_LABEL, _NARROWEST_TEXT, _NARROWEST_TABLE = 13.0, 9.0, 21.0
_LINE = 1.3


@dataclass(frozen=True)
class Page:
    """The text block in ems of the running text."""

    width: float
    height: float
    sizes: tuple[str, ...] = ("small", "footnote", "script")
    # How much wider the page's letters are than Times.
    letters: float = 1.03
    # LaTeX's decimal columns are a whole number of digits wide on either side.
    in_digits: bool = False
    # How much wider the page's numbers are than in Times.
    digits: float = 1.0


@dataclass(frozen=True)
class Column:
    """Widths in ems. `whole` and `fraction` are the room on either side of the decimal mark."""

    whole: float = 0.0
    fraction: float = 0.0
    body: float = 0.0
    least: float = 0.0
    natural: float = 0.0
    is_text: bool = False


def _in_digits(whole: float, fraction: float) -> tuple[float, float]:
    """TeX's signs, brackets and stars are a little wider than those of Times."""
    digits = [math.ceil(2 * width + 0.25 * bool(width % 0.5)) for width in (whole, max(fraction - 0.25, 0))]
    return digits[0] / 2, 0.28 + digits[1] / 2


def measured(table: Table, letters: float = 1.0, in_digits: bool = False, digits: float = 1.0) -> list[Column]:
    found: list[dict[str, float]] = [{} for _ in range(table.width)]

    def note(index: int, **widths: float) -> None:
        found[index] |= {name: max(width, found[index].get(name, 0.0)) for name, width in widths.items()}

    for number, row in enumerate(table.rows()):
        for index, cell in placed(row):
            word, whole = (letters * width + cell.indented for width in extent(cell.text))
            if cell.align == "decimal":
                halves = number_halves(table, cell)
                halves = (halves[0] * digits, halves[1] * digits)
                note(index, **dict(zip(("whole", "fraction"), _in_digits(*halves) if in_digits else halves)))
            elif cell.number:
                note(
                    index,
                    **dict.fromkeys(("body", "least", "natural"), width_of(cell.number) * (letters + 0.1 * in_digits)),
                )
            elif number < len(table.head):
                least = max(word, whole / 3) / cell.span
                for spanned in range(index, index + cell.span):
                    note(spanned, least=min(least, _NARROWEST_LABEL), natural=whole if cell.span == 1 else least)
            elif cell:
                narrowest = _NARROWEST_TEXT if index else _NARROWEST_LABEL
                least = min(max(word, min(whole, narrowest)), 2 * _NARROWEST_LABEL)
                note(index, body=whole, least=least, natural=whole, is_text=cell.align == "left")
    columns = [Column(is_text=bool(widths.pop("is_text", 0)), **widths) for widths in found]
    return [
        replace(c, least=max(c.least, c.whole + c.fraction), natural=max(c.natural, c.whole + c.fraction))
        for c in columns
    ]


@dataclass(frozen=True)
class Piece:
    """A table, or some of its columns, as it is to be set. Widths are in ems of its own size."""

    table: Table
    columns: list[Column]
    widths: list[float]
    size: str = "normal"
    room: float = math.inf
    letters: float = 1.0
    landscape: bool = False
    long: bool = False
    first: bool = True
    last: bool = True

    @property
    def gap(self) -> float:
        return _GAPS[self.size]

    @property
    def scale(self) -> float:
        return SIZES[self.size]

    @cached_property
    def natural(self) -> float:
        return self.spanned(0, len(self.widths))

    @property
    def stretched(self) -> bool:
        """A narrow table is spread out, so that its caption and notes have a readable measure."""
        return self.natural < _NARROWEST_TABLE and len(self.widths) > 1 and bool(self.table.notes or self.table.caption)

    @property
    def width(self) -> float:
        return min(_NARROWEST_TABLE if self.stretched else self.natural, self.room)

    def spanned(self, start: int, span: int) -> float:
        return sum(self.widths[start : start + span]) + self.gap * (span - 1)

    def offset(self, start: int, cell: Cell) -> float:
        """The indent that brings a centred number's decimal mark into line with its column's."""
        column, (whole, fraction) = self.columns[start], number_halves(self.table, cell)
        return (column.whole - whole) - (column.fraction - fraction)

    def lines(self, start: int, cell: Cell) -> int:
        needed, room = extent(cell.text)[1] * self.letters + cell.indented, self.spanned(start, cell.span) + 0.01
        return 1 if needed <= room else math.ceil(1.1 * needed / room)

    def height(self) -> float:
        """In ems of the running text."""
        table = self.table
        rows = sum(max(self.lines(start, cell) for start, cell in placed(row)) for row in table.rows())
        prose = sum(extent(text)[1] for text in (table.caption, *table.notes)) * self.letters / max(self.width, 1)
        return _LINE * self.scale * (rows + 1.4 * sum(bool(block.title) for block in table.body) + prose + 6)


def _shared_out(columns: list[Column], room: float) -> list[float]:
    """Each column's least width, and the spare room in proportion to what each still wants."""
    wanted = sum(column.natural - column.least for column in columns)
    share = min(max(room - sum(column.least for column in columns), 0) / wanted, 1) if wanted > 0 else 1
    return [round(column.least + share * (column.natural - column.least) + 0.005, 2) for column in columns]


def _needed(columns: list[Column], size: str) -> float:
    return sum(column.least for column in columns) + _GAPS[size] * (len(columns) - 1)


def _piece(table: Table, columns: list[Column], page: Page, size: str, landscape: bool) -> Piece:
    width, height = (page.height, page.width) if landscape else (page.width, page.height)
    room = width / SIZES[size]
    widths = _shared_out(columns, room - _GAPS[size] * (len(columns) - 1) - 0.1)
    piece = Piece(table, columns, widths, size, room, page.letters, landscape)
    return replace(piece, long=piece.height() > 0.85 * height)


def _shares(columns: list[Column], room: float, size: str) -> Iterator[list[int]]:
    """Runs of columns that fit, each after the first column, which names the rows."""
    run: list[int] = []
    for index in range(1, len(columns)):
        if run and _needed([columns[i] for i in (0, *run, index)], size) > room:
            yield [0, *run]
            run = []
        run.append(index)
    yield [0, *run]


def _split(table: Table, columns: list[Column], page: Page, settings: list[tuple[bool, str]]) -> list[Piece]:
    def room(landscape: bool, size: str) -> float:
        return (page.height if landscape else page.width) / SIZES[size]

    landscape, size = min(settings, key=lambda setting: len(list(_shares(columns, room(*setting), setting[1]))))
    narrowed, runs = room(landscape, size), list(_shares(columns, room(landscape, size), size))
    # The narrowest page that needs no more pieces evens them out.
    while narrowed > 1 and len(evener := list(_shares(columns, narrowed := narrowed - 1, size))) == len(runs):
        runs = evener
    pieces = [_piece(table.with_columns(run), [columns[index] for index in run], page, size, landscape) for run in runs]
    return [replace(piece, first=not index, last=index == len(runs) - 1) for index, piece in enumerate(pieces)]


def fitted(table: Table, page: Page) -> list[Piece]:
    columns, sizes = (
        measured(table, page.letters, page.in_digits, page.digits),
        (table.font_size,) if table.font_size else page.sizes,
    )
    turns = (False, True) if table.landscape is None else (table.landscape,)
    settings = [(landscape, size) for landscape in turns for size in sizes]
    for landscape, size in settings:
        if _needed(columns, size) * SIZES[size] <= (page.height if landscape else page.width):
            return [_piece(table, columns, page, size, landscape)]
    return _split(table, columns, page, settings)


def unfitted(table: Table, in_digits: bool = False) -> Piece:
    """For a medium with no page edge."""
    columns = measured(table, in_digits=in_digits)
    return Piece(table, columns, [column.natural for column in columns])
