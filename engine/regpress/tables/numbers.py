"""Numbers as a table prints them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from regpress.tables.table import Cell
from regpress.text.catalogue import word
from regpress.text.number_formats import MINUS, NumberFormat, decimal_mark, thousands_mark

_MAX_DECIMALS = 9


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
    # As in APA's style: a value that cannot pass 1 has no leading zero.
    drops_bounded_zero: bool = False

    @cached_property
    def for_bounded(self) -> "NumberStyle":
        """The notation of values that cannot pass 1, such as p-values and correlations."""
        return replace(self, leading_zero=False) if self.drops_bounded_zero else self

    @cached_property
    def without_significant(self) -> "NumberStyle":
        return replace(self, significant=None)

    @property
    def thousands_or_usual(self) -> str:
        """The table's thousands mark or, if it has none, the language's."""
        return self.thousands or thousands_mark().replace(self.decimal, decimal_mark())

    def enough_for(self, values: Iterable[float | None]) -> int:
        """The fewest decimals, from `digits` up, at which none of these prints as zero."""
        smallest = min((abs(value) for value in values if value and math.isfinite(value)), default=1.0)
        decimals = self.digits
        while decimals <= _MAX_DECIMALS and round(smallest, decimals) == 0:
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
        most = max(_MAX_DECIMALS, self.digits)
        if abs(value) >= 1e15 or (decimals > most and abs(value) < 1e-4):
            return f"{value:.{(self.significant or 3) - 1}e}".replace(".", self.decimal)
        return self.fixed(value, min(decimals, most))

    def fixed(self, value: float, decimals: int) -> str:
        digits = f"{abs(value):,.{decimals}f}"
        sign = "-" if value < 0 and digits.strip("0.") else ""
        if not self.leading_zero and digits.startswith("0."):
            digits = digits[1:]
        return sign + digits.translate({ord(","): self.thousands, ord("."): self.decimal})

    def percent(self, share: float, decimals: int) -> str:
        return word("numbers.percent", number=self.fixed(100 * share, decimals))

    def in_format(self, value: float, form: NumberFormat, decimals: int | None) -> str:
        """Return the value in a named format, with the table's marks in place of the language's."""
        marks = {decimal_mark(): self.decimal, thousands_mark(): self.thousands_or_usual}
        # Only between digits, since a unit such as "Mio." has a point of its own.
        written = re.sub(r"(?<=\d)\D(?=\d)", lambda mark: marks.get(mark[0], mark[0]), form.write(value, decimals))
        return written.replace(MINUS, "-")

    def p_value(self, value: float, decimals: int | None = None) -> str:
        decimals = decimals or max(self.digits, 3)
        least = 10**-decimals
        return "<" + self.fixed(least, decimals) if value < least else self.fixed(value, decimals)

    def pair(self, low: str, high: str) -> str:
        """The ends of an interval, without its brackets."""
        separator = ";" if self.decimal == "," else ","
        return f"{low}{separator} {high}"

    def cell(self, value: float | None, decimals: int | None = None) -> Cell:
        """Return a number's cell, which is blank if it is missing."""
        if value is None or math.isnan(value):
            return Cell()
        return Cell(number=self.write(float(value), decimals), align="decimal")

    def count(self, value: float | None, *, centred: bool = False) -> Cell:
        if value is None:
            return Cell()
        return Cell(number=self.fixed(value, 0), align="center" if centred else "decimal")
