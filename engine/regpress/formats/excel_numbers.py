"""Excel's number formats (ECMA-376, 18.8.31), which make an unrounded value print as its cell does elsewhere."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import reduce
from operator import or_
from typing import NamedTuple

from regpress.tables.numbers import other_mark
from regpress.tables.table import Cell

# A row and a column of a worksheet.
Position = tuple[int, int]

# From Microsoft's "Excel specifications and limits": a workbook holds 200 to 250, by the language of Excel.
_MAX_FORMATS = 200
_LONGEST_FORMAT = 255
_NUMERALS = {
    mark: re.compile(
        rf"(?=[{mark}]?\d)(?P<whole>\d{{1,3}}(?:[{other_mark(mark)}'\u202f\u00a0]\d{{3}})+(?!\d)|\d*)"
        rf"(?:[{mark}](?P<fraction>\d+))?(?P<exponent>e[-−+]\d{{1,3}})?",
        re.ASCII,
    )
    for mark in ".,"
}
# At the end of the text before a numeral: its sign, and any currency between the two.
_SIGN = re.compile(r"([-−+])([^\s\d()\[\]=]{0,4}\u00a0?)$")
_BOUND = re.compile(r"([<>])\s?$")
# A number format has one font, so it raises a mark by Unicode's raised characters.
_RAISED = str.maketrans("abcdefghijklmnoprstuvwxyz0123456789+", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ⁰¹²³⁴⁵⁶⁷⁸⁹⁺")


class ExcelNumber(NamedTuple):
    """A value, and how to print it."""

    value: float
    # The sections of its format.
    sections: tuple[str, ...]
    # The characters that it prints from the decimal mark on, with each digit as a zero.
    tail: str
    # For a value halfway between two roundings, which Excel would round the other way: sections that single it out.
    tie: tuple[str, ...] = ()

    def format(self, padding: str = "", *, with_tie: bool = False) -> str:
        sections = self.tie if with_tie and self.tie else self.sections
        return ";".join(section + padding for section in sections)


def _literal(text: str) -> str:
    """Return the part of a format that prints this text as it is."""
    if '"' in text or "\\" in text:
        return "".join(f"\\{character}" for character in text)
    return f'"{text}"' if text else ""


def _digits_code(numeral: re.Match[str]) -> str:
    whole = numeral["whole"]
    code = "#" if not whole else "0" if whole.isdigit() else "#,##0"
    if numeral["fraction"]:
        code += "." + "0" * len(numeral["fraction"])
    return code + ("E+00" if numeral["exponent"] else "")


def _size(numeral: re.Match[str]) -> Decimal:
    whole = re.sub(r"\D", "", numeral["whole"]) or "0"
    return Decimal(f"{whole}.{numeral['fraction'] or ''}{numeral['exponent'] or ''}".replace("−", "-"))


def _sections(before: str, code: str, value: float, half: Decimal, *, prints_as_zero: bool) -> tuple[str, ...] | None:
    """Return the sections that put a value's sign where `before` has it, or None if a minus sign is missing there.

    `code` prints the digits and what follows them, and `half` is half a unit of their last place.
    """
    unsigned = _literal(before) + code
    if prints_as_zero and value < 0:
        return f"[<-{half:f}]-{unsigned}", f"[<0]{unsigned}", unsigned
    sign = _SIGN.search(before)
    if not sign or (sign[1] == "+") == (value < 0):
        return None if value < 0 else (unsigned,)
    opening = _literal(before[: sign.start()])
    amount = _literal(sign[2]) + code
    if sign[1] == "+":
        return f"{opening}+{amount}", f"{opening}-{amount}"
    # With one section, Excel puts a minus sign before everything else.
    return (opening + amount, f"{opening}-{amount}") if opening else (amount,)


def _number_at(numeral: re.Match[str], value: float, factor: int, following: str) -> ExcelNumber | None:
    """Return how to print the value, if this numeral shows it times `factor`, or shows a bound on it."""
    before = numeral.string[: numeral.start()]
    after = numeral.string[numeral.end() :] + following
    if factor == 100 and "%" not in after:
        # A format multiplies by 100 only where it prints a percent sign.
        value, factor = value * 100, 1
    code = _digits_code(numeral) + "%".join(map(_literal, after.split("%", 1) if factor == 100 else [after]))
    tail = re.sub("[0-9]", "0", numeral[0][len(numeral["whole"]) :] + after)
    as_printed = _literal((before + numeral[0] + after).replace("−", "-"))
    size = _size(numeral)
    shown = size / factor

    if (bound := _BOUND.search(before)) and (value < shown if bound[1] == "<" else value > shown):
        return ExcelNumber(
            value, (f"[{bound[1]}{shown:f}]{as_printed}", _literal(before[: bound.start()]) + code), tail
        )
    half = Decimal(5).scaleb(int(size.as_tuple().exponent) - 1) / factor
    if not math.isclose(abs(value), shown, abs_tol=1.000001 * float(half), rel_tol=1e-15):
        return None
    sections = _sections(before, code, value, half, prints_as_zero=not size)
    if sections is None:
        return None
    # Excel rounds the first 15 digits, and a half away from zero.
    if Decimal(f"{abs(value):.15g}") == shown + half:
        other_values = sections[-1] if not size else sections[0]
        return ExcelNumber(value, sections, tail, (f"[={value:.16G}]{as_printed}", other_values))
    return ExcelNumber(value, sections, tail)


def as_number(cell: Cell, decimal: str) -> ExcelNumber | None:
    """Return the cell as a number with a format, or None if it must be text."""
    if cell.value is None or not math.isfinite(cell.value) or re.search(r"\d", cell.beside):
        return None
    stars = cell.stars.translate(_RAISED)
    beside = f" {cell.beside}" if cell.beside else ""
    following = (beside + stars if cell.stars_after == "beside" else stars + beside) + cell.marks.translate(_RAISED)
    # A percentage or an amount of money has the marks of the language, which may not be the table's.
    for mark in (decimal, other_mark(decimal)):
        for numeral in _NUMERALS[mark].finditer(cell.number):
            for factor in (100, 1) if "%" in cell.number[numeral.end() :] else (1, 100):
                if number := _number_at(numeral, float(cell.value), factor, following):
                    return number
    return None


def _tail_characters(tail: str) -> Counter[str]:
    """Count the characters, each as one of a few that are about as wide."""
    narrow_as_bracket = re.sub(r"[\]\s\u02b0-\u02ff\u1d2c-\u1dbf\u2070-\u207f¹²³]", ")", tail.replace(",", "."))
    return Counter(re.sub(r"[^.)*%]", "0", narrow_as_bracket))


def padded_tail(tails: Iterable[str]) -> str:
    """Return the fewest characters among which are those of each of these tails."""
    return "".join(sorted(reduce(or_, map(_tail_characters, tails), Counter[str]()).elements()))


def _paddings(numbers: Mapping[Position, ExcelNumber], aligned: set[Position]) -> dict[Position, str]:
    """Return the blanks that make the numbers of each column equally wide from the decimal mark on."""
    tails: dict[int, set[str]] = defaultdict(set)
    for row, column in aligned:
        tails[column].add(numbers[row, column].tail)
    blanks = {}
    for column, column_tails in tails.items():
        widest = Counter(padded_tail(column_tails))
        for tail in column_tails:
            # `_x` leaves a blank as wide as x.
            blanks[column, tail] = "".join(f"_{lacking}" for lacking in (widest - _tail_characters(tail)).elements())
    return {(row, column): blanks[column, numbers[row, column].tail] for row, column in aligned}


def number_formats(numbers: Mapping[Position, ExcelNumber], aligned: set[Position]) -> dict[Position, str]:
    """Return the format of each number. Those at the positions in `aligned` line up on their decimal marks.

    To stay within Excel's limits, the sections for ties go first, and then the alignment. If that is not enough, the
    rarest formats and any that are too long are left out, and their cells must be written as text.
    """
    paddings = _paddings(numbers, aligned)
    for padding, with_tie in ((paddings, True), (paddings, False), ({}, False)):
        formats = {
            position: number.format(padding.get(position, ""), with_tie=with_tie)
            for position, number in numbers.items()
        }
        uses = Counter(code for code in formats.values() if utf16_length(code) < _LONGEST_FORMAT)
        if len(uses) <= _MAX_FORMATS and uses.total() == len(formats):
            return formats
    kept = dict(uses.most_common(_MAX_FORMATS))
    return {position: code for position, code in formats.items() if code in kept}


def utf16_length(text: str) -> int:
    """Return the length as Excel counts it, where an emoji is two characters."""
    return len(text.encode("utf-16-le")) // 2
