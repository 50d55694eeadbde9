"""Measures how wide each column of a table is without wrapping, and how narrow it can be made."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from regpress.formats.cells import has_words, marked_text, raised, signed_halves, with_minus_signs
from regpress.tables.table import Alignment, Cell, Table, placed
from regpress.text.widths import Extent, line_extents, width_of

_STAR = 0.36
# The size of raised letters, as a share of the text's.
_RAISED = 0.72
# How much wider than in Times the words and signs among numbers may be in LaTeX.
_WORDS_IN_LATEX = 0.25
# A hyphen that is no minus sign is as narrow as an f, and these signs are as wide as a plus.
_AS_WIDE_AS = str.maketrans("-±≤≥≈", "f++++")
# Below these widths, in ems, the labels and other text do not wrap.
_NARROWEST_LABEL = 13.0
_NARROWEST_TEXT = 9.0
_MAX_HEADING_LINES = 3


class Font(NamedTuple):
    """How much wider a page's letters and numbers are than those of Times."""

    letters: float = 1.0
    digits: float = 1.0
    # LaTeX's decimal columns are a whole number of digits wide on either side.
    in_digits: bool = False


@dataclass
class ColumnWidths:
    """The widths that one column needs, in ems."""

    # The room that numbers need on either side of the decimal mark.
    whole: float = 0.0
    fraction: float = 0.0
    # The widest cell of the body that is not aligned on a decimal mark.
    body: float = 0.0
    # With text wrapped as far as it goes, and not at all.
    least: float = 0.0
    natural: float = 0.0
    is_text: bool = False

    @property
    def align(self) -> Alignment:
        """The alignment of the column as a whole. A cell may have a different one."""
        if self.whole + self.fraction:
            return "decimal"
        return "left" if self.is_text else "center"

    def widen(self, least: float, natural: float) -> None:
        self.least = max(self.least, least)
        self.natural = max(self.natural, natural, least)


def _width(text: str) -> float:
    """Return the width of a number, or of a part of one, with any words in it."""
    return width_of(with_minus_signs(text).translate(_AS_WIDE_AS))


def _raised_width(cell: Cell) -> float:
    return _STAR * len(cell.stars) + _RAISED * width_of(cell.marks)


def _beside_width(cell: Cell) -> float:
    return _width(" " + cell.beside) if cell.beside else 0.0


def number_halves(table: Table, cell: Cell) -> tuple[float, float]:
    """Return the width of a number up to its decimal mark, and from there on with all that follows it."""
    whole, fraction = signed_halves(table, cell)
    return _width(whole), _width(fraction) + _raised_width(cell) + _beside_width(cell)


def overhang(cell: Cell) -> float:
    """Return the width of the stars and marks that end a centred number, which is centred without them."""
    return _raised_width(cell) - _STAR * len(raised(cell).inner_stars)


def _extra_for_words(text: str, font: Font) -> float:
    """Return the room that the words in a number need beyond their width in Times."""
    if not has_words(text):
        return 0.0
    share = _WORDS_IN_LATEX if font.in_digits else max(font.letters - font.digits, 0)
    return share * _width(re.sub(r"\d", "", text))


def _text_extent(cell: Cell, font: Font) -> Extent:
    """Return the extent of a cell's widest line, with its indent."""
    lines = line_extents(marked_text(cell))
    return Extent(*(font.letters * max(widths) + cell.indented for widths in zip(*lines)))


def _in_digits(width: float) -> float:
    """Round a width up to whole digits. TeX's signs, brackets and stars are a little wider than those of Times."""
    has_other_characters = bool(width % 0.5)
    return math.ceil(2 * width + (0.25 if has_other_characters else 0)) / 2


def _add_aligned_number(column: ColumnWidths, table: Table, cell: Cell, font: Font) -> None:
    before, after = table.halves(cell)
    whole, fraction = (width * font.digits for width in number_halves(table, cell))
    whole += _extra_for_words(before, font)
    fraction += _extra_for_words(f"{after} {cell.beside}", font)
    if font.in_digits:
        whole = _in_digits(whole)
        fraction = 0.28 + _in_digits(max(fraction - width_of("."), 0))
    column.whole = max(column.whole, whole)
    column.fraction = max(column.fraction, fraction)
    column.widen(column.whole + column.fraction, 0)


def _add_centred_number(columns: list[ColumnWidths], cell: Cell, font: Font) -> None:
    in_times = _width(cell.number) + _beside_width(cell) + _raised_width(cell) + overhang(cell)
    width = in_times * (font.letters + (0.1 if font.in_digits else 0)) / len(columns)
    for column in columns:
        column.body = max(column.body, width)
        column.widen(width, width)


def _add_heading(columns: list[ColumnWidths], cell: Cell, font: Font) -> None:
    word, whole = _text_extent(cell, font)
    least = max(word, whole / _MAX_HEADING_LINES) / len(columns)
    for column in columns:
        column.widen(min(least, _NARROWEST_LABEL), whole if len(columns) == 1 else least)


def _add_text(column: ColumnWidths, cell: Cell, narrowest: float, font: Font) -> None:
    word, whole = _text_extent(cell, font)
    least = max(word, min(whole, narrowest))
    column.body = max(column.body, whole)
    column.widen(min(least, 2 * _NARROWEST_LABEL), whole)
    column.is_text |= cell.align == "left"


def measured(table: Table, font: Font) -> list[ColumnWidths]:
    columns = [ColumnWidths() for _ in range(table.width)]
    for number, row in enumerate(table.rows()):
        for start, cell in placed(row):
            spanned = columns[start : start + cell.span]
            # Centred words in a row without a label are a panel's own headings.
            is_heading = number < len(table.head) or cell.span > 1 or (cell.align == "center" and not row[0])
            if cell.align == "decimal":
                _add_aligned_number(columns[start], table, cell, font)
            elif cell.number:
                _add_centred_number(spanned, cell, font)
            elif cell and is_heading:
                _add_heading(spanned, cell, font)
            elif cell:
                _add_text(columns[start], cell, _NARROWEST_TEXT if start else _NARROWEST_LABEL, font)
    return columns
