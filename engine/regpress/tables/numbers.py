"""Numbers as a table prints them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from regpress.tables.table import Cell

_MOST_DECIMALS = 9


@dataclass(frozen=True)
class Notation:
    digits: int = 2
    significant: int | None = None
    leading_zero: bool = True
    thousands: str = ""
    decimal: str = "."

    def enough_for(self, values: Iterable[float | None]) -> int:
        """The fewest decimals, from `digits` up, at which none of these prints as zero."""
        smallest = min((abs(value) for value in values if value and math.isfinite(value)), default=1.0)
        decimals = self.digits
        while decimals <= _MOST_DECIMALS and not float(f"{smallest:.{decimals}f}"):
            decimals += 1
        return decimals

    def write(self, value: float, decimals: int | None = None) -> str:
        if not math.isfinite(value):
            return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        decimals = self.digits if decimals is None else decimals
        if self.significant and value:
            decimals = max(0, self.significant - 1 - int(f"{value:.{self.significant - 1}e}".partition("e")[2]))
        if abs(value) >= 1e15 or (decimals > max(_MOST_DECIMALS, self.digits) and abs(value) < 1e-4):
            return f"{value:.{(self.significant or 3) - 1}e}".replace(".", self.decimal)
        return self.fixed(value, min(decimals, max(_MOST_DECIMALS, self.digits)))

    def fixed(self, value: float, decimals: int) -> str:
        digits = f"{abs(value):,.{decimals}f}"
        sign = "-" if value < 0 and digits.strip("0.") else ""
        if not self.leading_zero and digits.startswith("0."):
            digits = digits[1:]
        return sign + digits.translate({ord(","): self.thousands, ord("."): self.decimal})

    def p_value(self, value: float) -> str:
        decimals = max(self.digits, 3)
        return "<" + self.fixed(10**-decimals, decimals) if value < 10**-decimals else self.fixed(value, decimals)

    def cell(self, value: float | None, decimals: int | None = None) -> Cell:
        if value is None or math.isnan(value):
            return Cell()
        return Cell(number=self.write(float(value), decimals), align="decimal")

    def count(self, value: float | None, centred: bool = False) -> Cell:
        return Cell() if value is None else Cell(number=self.fixed(value, 0), align="center" if centred else "decimal")
