"""A table's formatted numbers in LaTeX's math mode."""

import re
import unicodedata

from regpress.formats.cells import has_words, raised, signed_halves, with_minus_signs
from regpress.formats.latex_text import escape
from regpress.tables.table import Cell, Table

_PLAIN = re.compile(r"\(?-?[0-9]*\.?[0-9]+\)?")
_ONE_VALUE = re.compile(r"-?(?:[\d.,'\s]+(?:e[-+]\d+)?|Inf|NA)")
# In braces, a sign or a mark has no space around it.
_IN_MATH = {
    ",": "{,}",
    ";": "{;}",
    "<": "{<}",
    ">": "{>}",
    "=": "{=}",
    "−": "-",
    "+": "{+}",
    ".": r"\mbox{.}",
    "'": r"\mbox{'}",
    " ": r"\ ",
    "\u00a0": r"\ ",
    "\u202f": r"\,",
    "%": r"\%",
    "{": r"\{",
    "}": r"\}",
}


def _in_math(signed: str, marks: dict[str, str]) -> str:
    """Return text that has true minus signs as TeX for math mode. `marks` has the TeX for its decimal mark."""

    def written(match: re.Match[str]) -> str:
        piece = match[0]
        if piece in "0123456789()[]":
            return piece
        return marks.get(piece) or _IN_MATH.get(piece) or rf"\mbox{{{escape(piece)}}}"

    tex = re.sub(r"[A-Za-z]+|.", written, unicodedata.normalize("NFC", signed))
    # After anything but an opening bracket, TeX would space a minus sign as a subtraction.
    return re.sub(r"(?<=[} ])-(?![-}])", "{-}", tex)


def tex_number(text: str, decimal: str) -> str:
    """Return a formatted number as TeX for math mode, with its decimal marks bare."""
    return _in_math(with_minus_signs(text), {decimal: decimal})


def tex_stars(symbol: str) -> str:
    """Return a symbol of significance for a superscript in math mode."""
    return rf"\mbox{{\scriptsize {escape(symbol)}}}" if symbol.strip("*") else symbol


def _part(signed: str, cell: Cell, marks: dict[str, str]) -> str:
    """Return the cell's number, or a part of it, in the cell's weight."""
    if not cell.bold:
        return _in_math(signed, marks)
    if _ONE_VALUE.fullmatch(cell.number):
        return rf"\mathbf{{{_in_math(signed, marks)}}}"
    # \mathbf would leave words, signs and brackets light.
    return r"\textbf{" + escape("−").join(map(escape, signed.split("−"))) + "}"


def _stars(symbol: str) -> str:
    return f"^{{{tex_stars(symbol)}}}" if symbol else ""


def _beside(cell: Cell) -> str:
    """Return what stands beside a number, after any stars between them."""
    if not cell.beside:
        return ""
    return rf"{_stars(raised(cell).inner_stars)}\mbox{{ {escape(with_minus_signs(cell.beside))}}}"


def _marks(cell: Cell) -> str:
    marks = raised(cell).comma + cell.marks
    return rf"\mbox{{\textsuperscript{{{escape(marks)}}}}}" if marks else ""


def _hanging(tex: str) -> str:
    """Return the formula with no width, so that it hangs to the right of what is aligned."""
    return rf"\rlap{{${tex}$}}" if tex else ""


def tex_aligned(cell: Cell, table: Table) -> str:
    """Return a number for a decimal column, which splits the cell at a bare decimal mark and allows only one."""
    mark = table.decimal
    if mark == "." and not (cell.stars or cell.beside or cell.bold or cell.marks) and _PLAIN.fullmatch(cell.number):
        return cell.number
    boxed = {mark: rf"\mbox{{{mark}}}"}
    whole, fraction = signed_halves(table, cell)
    before = _part(whole, cell, boxed)
    after = _beside(cell) + _stars(raised(cell).last_stars)
    if fraction[:1] == mark and fraction[1:2].isdigit():
        return before + mark + _part(fraction[1:], cell, boxed) + after + _marks(cell)
    # Without a mark, the column puts the whole cell to the left of where the mark would be.
    after = _part(fraction, cell, boxed) + after
    if cell.beside or cell.stars_after or has_words(cell.number):
        return before + _hanging(after + _marks(cell))
    return before + after + _hanging(_marks(cell))


def tex_centred(cell: Cell) -> str:
    """Return a number for math mode, with as much room before it as the stars and marks at its end take."""
    ending = _stars(raised(cell).last_stars) + _marks(cell)
    number = _part(with_minus_signs(cell.number), cell, {".": "."}) + _beside(cell)
    # The braces keep a leading minus sign from being spaced as a subtraction.
    return rf"\hphantom{{{{}}{ending}}}{{{number}{ending}}}" if ending else number
