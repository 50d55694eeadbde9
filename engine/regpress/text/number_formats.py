"""Named formats for numbers and dates, which tables, prose and axes share. Marks and names come from the catalogue."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from regpress.notices.faults import Fault
from regpress.notices.phrases import nearest
from regpress.text.catalogue import word

MINUS = "−"
_NAMES = ("percent", "change", "thousands", "compact", "date")
_COMPACT_UNITS = ("thousand", "million", "billion", "trillion")
_CURRENCY_SYMBOLS = {
    "currency": "$",
    "dollar": "$",
    "USD": "$",
    "euro": "€",
    "EUR": "€",
    "pound": "£",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
}
# As in strftime, where a hyphen drops the leading zero.
_DATE_CODE = re.compile(r"%(-?)(.?)", re.DOTALL)
_NUMERIC_DATE_CODES = "YymdHIMSjGVUWuw"
_OTHER_DATE_CODES = "BbAaepqF%"


def decimal_mark() -> str:
    return word("numbers.decimal_mark")


def thousands_mark() -> str:
    return word("numbers.thousands_mark")


def write_number(value: float, decimals: int, *, grouped: bool = False) -> str:
    """Format a number with the reader's marks and a true minus sign. What rounds to zero has no sign."""
    digits = f"{abs(value):,.{decimals}f}"
    marks = {ord("."): decimal_mark(), ord(","): thousands_mark() if grouped else ""}
    sign = MINUS if value < 0 and digits.strip("0.") else ""
    return sign + digits.translate(marks)


def abridged(value: float) -> tuple[float, int]:
    """Return the value in the largest unit that it reaches, up to trillions, and that unit's power of a thousand."""
    power = sum(abs(value) >= 1000**power for power in range(1, len(_COMPACT_UNITS) + 1))
    return value / 1000**power, power


def _compact(size: float, decimals: int | None) -> str:
    """Return a positive number as 20T or 1.2M. Without `decimals`, it has one below 100, unless that is a zero."""
    number, power = abridged(size)
    usual = 0 if number >= 100 else 1 if number >= 1 else 2
    number = round(number, usual if decimals is None else decimals)
    if number == 1000 and power < len(_COMPACT_UNITS):
        number, power = 1, power + 1
    if decimals is None:
        decimals = len(f"{number:.{usual}f}".partition(".")[2].rstrip("0"))
    digits = write_number(number, decimals, grouped=True)
    return word(f"numbers.compact_{_COMPACT_UNITS[power - 1]}", number=digits) if power else digits


def write_date(day: date, pattern: str = "") -> str:
    """Format a date as strftime does, but with the reader's names, and alike on every system.

    Without a pattern, it is the long date.
    """
    return _DATE_CODE.sub(
        lambda code: _date_part(day, code[2], padded=not code[1]),
        pattern or word("numbers.long_date"),
    )


def _listed_name(key: str, index: int) -> str:
    return word(key).split(",")[index].strip()


def _date_part(day: date, code: str, *, padded: bool) -> str:
    match code:
        case "B":
            return _listed_name("numbers.months", day.month - 1)
        case "b":
            return _listed_name("numbers.short_months", day.month - 1)
        case "A":
            return _listed_name("numbers.weekdays", day.weekday())
        case "a":
            return _listed_name("numbers.short_weekdays", day.weekday())
        case "e":
            return str(day.day)
        case "q":
            return str((day.month + 2) // 3)
    written = day.strftime(f"%{code}")
    return written if padded else written.lstrip("0") or "0"


@dataclass(frozen=True)
class NumberFormat:
    """One way to write values. `format_named` makes it from what a user typed."""

    kind: Literal["percent", "change", "thousands", "currency", "date"]
    symbol: str = ""
    pattern: str = ""
    # Whether thousands, millions and so on are written as units, as in 20T and $1.2M.
    is_compact: bool = False

    @property
    def is_date(self) -> bool:
        return self.kind == "date"

    @property
    def has_year(self) -> bool:
        return not self.pattern or bool(re.search("%-?[YyFG]", self.pattern))

    @property
    def factor(self) -> int:
        """What a value is multiplied by before it is written."""
        return 100 if self.kind in ("percent", "change") else 1

    def decimals_for(self, values: Iterable[float | None]) -> int | None:
        """Return the usual decimals for values that stand together, such as a column, or None if each has its own."""
        if self.is_compact:
            return None
        if self.kind in ("percent", "change"):
            return 1
        sizes = [abs(value) for value in values if value is not None and math.isfinite(value)]
        least_rounded = 1000 if self.kind == "currency" else 100
        if all(size % 1 == 0 for size in sizes) or max(sizes) >= least_rounded:
            return 0
        return 2

    def write(self, value: float | date, decimals: int | None = None) -> str:
        """Return the value as plain text, which the caller must still escape."""
        if isinstance(value, date):
            if not self.is_date:
                raise Fault("format_needs_number", "this format is for numbers; give a date one such as '%d %b %Y'")
            return write_date(value, self.pattern)
        if self.is_date:
            raise Fault("format_needs_date", "this format is for dates; convert the value with as.Date()")
        if not math.isfinite(value):
            return "NA" if math.isnan(value) else str(value).title().replace("-", MINUS)
        if decimals is None:
            decimals = self.decimals_for([value])
        if self.is_compact or decimals is None:
            size = _compact(abs(value), decimals)
        else:
            size = write_number(abs(value) * self.factor, decimals, grouped=True)
        return self._sign(value, size) + self._with_unit(size)

    def _sign(self, value: float, size: str) -> str:
        if not re.search("[1-9]", size):
            return ""
        if value < 0:
            return MINUS
        return "+" if self.kind == "change" else ""

    def _with_unit(self, size: str) -> str:
        if self.kind == "thousands":
            return size
        if self.kind != "currency":
            return word("numbers.percent", number=size)
        key = "numbers.currency_code" if self.symbol[-1].isalpha() else "numbers.currency"
        return word(key, symbol=self.symbol, number=size)


def _is_currency(name: str) -> bool:
    """Return whether the name is a currency's code, such as CHF, or its sign, such as € or R$."""
    if re.fullmatch("[A-Z]{3}", name):
        return True
    return bool(re.fullmatch("[A-Z]{0,3}.", name)) and unicodedata.category(name[-1]) == "Sc"


def _date_format(pattern: str) -> NumberFormat:
    for code in _DATE_CODE.finditer(pattern):
        if not code[2] or code[2] not in _NUMERIC_DATE_CODES + _OTHER_DATE_CODES:
            raise Fault(
                "unknown_date_code",
                "{code:quoted} is not part of a date; use such codes as %d, %b, %B, %m, %Y and %H:%M",
                code=code[0],
                at=pattern,
            )
    return NumberFormat("date", pattern=str(pattern))


def format_named(name: str) -> NumberFormat:
    """Return the format that `column_formats`, `x_format` or a filter names."""
    for kind in ("percent", "change", "thousands", "date"):
        if name == kind:
            return NumberFormat(kind)
    if name == "compact":
        return NumberFormat("thousands", is_compact=True)
    if name in _CURRENCY_SYMBOLS or _is_currency(name):
        return NumberFormat("currency", symbol=_CURRENCY_SYMBOLS.get(name, str(name)))
    currency = name.removeprefix("compact").removesuffix("compact").strip()
    if currency in _CURRENCY_SYMBOLS or _is_currency(currency):
        return replace(format_named(currency), is_compact=True)
    if re.search("%-?[A-Za-z]", name):
        return _date_format(name)
    close = nearest(name, [*_NAMES, *_CURRENCY_SYMBOLS])
    if close:
        raise Fault(
            "unknown_format",
            "there is no format {name:quoted}; did you mean {close:quoted}?",
            name=name,
            close=close,
            at=name,
        )
    raise Fault(
        "unknown_format",
        "there is no format {name:quoted}; choose percent, change, thousands, compact, a currency such as $ or EUR, "
        "both as in 'compact $', or a date pattern such as '%d %b %Y'",
        name=name,
        at=name,
    )


def formatted(value: float | date, name: str, decimals: int | None = None) -> str:
    """Return one value in the format of this name, as plain text."""
    return format_named(name).write(value, decimals)
