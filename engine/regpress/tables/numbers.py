"""Numbers as a table prints them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from regpress.tables.table import Cell

_MOST_DECIMALS = 9


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


@dataclass(frozen=True)
class NumberStyle:
    """A table's digits and marks. A minus sign is a hyphen here; each format's writer sets its own."""

    digits: int = 2
    significant: int | None = None
    leading_zero: bool = True
    thousands: str = ""
    decimal: str = "."

    def enough_for(self, values: Iterable[float | None]) -> int:
        """The fewest decimals, from `digits` up, at which none of these prints as zero."""
        smallest = min((abs(value) for value in values if value and math.isfinite(value)), default=1.0)
        decimals = self.digits
        while decimals <= _MOST_DECIMALS and round(smallest, decimals) == 0:
            decimals += 1
        return decimals

    def write(self, value: float, decimals: int | None = None) -> str:
        """With these decimals or the table's significant digits; a huge or tiny value gets an exponent."""
        if math.isnan(value):
            return "NA"
        if math.isinf(value):
            return "Inf" if value > 0 else "-Inf"
        if decimals is None:
            decimals = self.digits
        if self.significant and value:
            exponent = int(f"{value:.{self.significant - 1}e}".partition("e")[2])
            decimals = max(0, self.significant - 1 - exponent)
        most = max(_MOST_DECIMALS, self.digits)
        if abs(value) >= 1e15 or (decimals > most and abs(value) < 1e-4):
            return f"{value:.{(self.significant or 3) - 1}e}".replace(".", self.decimal)
        return self.fixed(value, min(decimals, most))

    def fixed(self, value: float, decimals: int) -> str:
        digits = f"{abs(value):,.{decimals}f}"
        sign = "-" if value < 0 and digits.strip("0.") else ""
        if not self.leading_zero and digits.startswith("0."):
            digits = digits[1:]
        return sign + digits.translate({ord(","): self.thousands, ord("."): self.decimal})

    def p_value(self, value: float) -> str:
        decimals = max(self.digits, 3)
        least = 10**-decimals
        return "<" + self.fixed(least, decimals) if value < least else self.fixed(value, decimals)

    def pair(self, low: str, high: str) -> str:
        """The ends of an interval, without its brackets."""
        separator = ";" if self.decimal == "," else ","
        return f"{low}{separator} {high}"

    def cell(self, value: float | None, decimals: int | None = None, brackets: str = "") -> Cell:
        """Blank for a missing value. `brackets` is a pair, such as "()"."""
        if value is None or math.isnan(value):
            return Cell()
        return _bracketed(self.write(float(value), decimals), brackets)

    def p_cell(self, value: float | None, brackets: str = "") -> Cell:
        if value is None or math.isnan(value):
            return Cell()
        return _bracketed(self.p_value(value), brackets)

    def test_cells(self, statistic: float, p_value: float) -> tuple[Cell, Cell]:
        """A test's statistic, and its p-value for the line below."""
        return self.cell(statistic), self.p_cell(p_value, "[]")

    def count(self, value: float | None, *, centred: bool = False) -> Cell:
        if value is None:
            return Cell()
        return Cell(number=self.fixed(value, 0), align="center" if centred else "decimal")


def _bracketed(number: str, brackets: str) -> Cell:
    return Cell(number=brackets[:1] + number + brackets[1:], align="decimal")
