"""How people write numbers, dates and missing values."""

import re
from datetime import datetime
from typing import Literal

from regpress.expressions.notations import MONTHS
from regpress.expressions.vector import days_of

DateOrder = Literal["dmy", "mdy", "ymd"]
DATE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_MISSING_IN_PROGRAMS = {"", ".", "na", "n/a", "#n/a", "n.a.", "nan", "null", "<na>", "\\n"}
_MISSING_IN_OFFICES = {"..", "...", "…", ":", "[x]", "[c]", "[z]", "no data"}
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = _MISSING_IN_PROGRAMS | _MISSING_IN_OFFICES | _SPREADSHEET_ERRORS
DASHES = {"-", "–", "—", "−", "--"}
# Each of these means zero in some files and "unknown" in others.
ZERO_OR_MISSING = DASHES | {"none", "nil", "/", "x"}

# A number or a colon, then Eurostat's letters or the British offices' brackets: `3 e`, `: c`, `3 [p]`.
FLAGGED = re.compile(r"(?P<value>:|[-+]?[0-9][0-9.,]*)(?: (?P<letters>[bcdefimnprsuz]{1,4}|@C)| ?\[[bepru]\])")
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")

_SIGNS = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
# East Asian keyboards type digits and signs at full width.
_SIGNS |= {0xFF00 + ord(character) - 32: character for character in "0123456789+-.,%"}
_UNIT = re.compile(r"^([-+(]?)\s?(?:US\$|[$€£¥])\s?|\s?[%€$£]$")
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,3})?"
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_LONGEST_VALUE = 60


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    wholes = ["[0-9]+", rf"[1-9][0-9]{{0,2}}(?P<mark>[{thousands} '])[0-9]{{3}}(?:(?P=mark)[0-9]{{3}})*"]
    if thousands == ",":
        wholes.append(r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # India's lakhs and crores.
    whole = "|".join(wholes)
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
PLAIN_NUMBER = {mark: re.compile(rf"[-+]?(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+){_EXPONENT}") for mark in ".,"}


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def has_unit(cell: str) -> bool:
    return bool(_UNIT.search(cell))


def starts_as_word(cell: str) -> bool:
    """Return whether the cell plainly is no number. This is quicker than `read_number` on a million names."""
    return cell[:1].isalpha() and cell[:3].lower() not in ("us$", "inf")


def read_number(cell: str, decimal: str) -> float | None:
    """Return a cell as a number under one decimal mark, or None.

    It allows for currency, per cent and accountants' brackets.
    """
    if len(cell) > _LONGEST_VALUE:
        return None
    if decimal == "." and PLAIN_NUMBER["."].fullmatch(cell):
        return float(cell)
    cell = _UNIT.sub(lambda match: match[1] or "", cell.translate(_SIGNS))
    if _INFINITY.fullmatch(cell) and cell.isascii():
        return float(cell)
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):  # As SAP and other ledgers export it.
        cell = "-" + cell[:-1]
    if not _NUMBER[decimal].fullmatch(cell):
        return None
    return float(cell.translate(_TO_PLAIN[decimal]))


def is_number(cell: object) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, int | float)
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


_DATE = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<gap>[-/.\ ]*)
    (?P<second>\d{1,2}(?!\d)|[a-z]{3,9})(?:st|nd|rd|th)?(?P<last_gap>[-/.,\ ]*)
    (?P<third>\d{1,4})
    (?:[T\ ,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.\d+)?)?
       \ ?(?P<half>[ap]m)?\ ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?""",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
_MONTH_NUMBERS = {name.lower()[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 9)} | {"sept": 9}


def _year_month_day(match: re.Match[str], order: DateOrder) -> tuple[str, str, str] | None:
    first, second, third = match.group("first", "second", "third")
    gap = match["gap"].strip()
    if first.isdigit() and second.isdigit() and (not gap or gap != match["last_gap"].strip()):
        return None
    if gap == "." and len(third) == 2 and len(first + second) < 4:  # A version or a section, such as 1.2.10.
        return None
    if first.isalpha():
        return third, first, second
    if len(first) == 4 or (order == "ymd" and len(third) == 2):
        return first, second, third
    if second.isalpha() or order == "dmy":
        return third, second, first
    return (third, first, second) if order == "mdy" else None


def read_date(cell: str, order: DateOrder) -> float | None:
    """Return a date as days since 1970, or None. The clock time is kept as written, and any zone is ignored.

    `order` settles only what the cell leaves open: 2020-01-15 is the same day under each.
    """
    match = _DATE.fullmatch(cell) if len(cell) <= _LONGEST_VALUE else None
    parts = _year_month_day(match, order) if match else None
    if match is None or parts is None or len(parts[0]) not in (2, 4):
        return None
    year, month, day = parts
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    try:
        month_number = _MONTH_NUMBERS.get(month.lower()) or int(month)
        clock = (hour, int(match["minute"] or 0), int(match["seconds"] or 0))
        return days_of(datetime(_full_year(year), month_number, int(day), *clock))
    except ValueError:
        return None


def _full_year(year: str) -> int:
    if len(year) == 4:
        return int(year)
    # POSIX, and so R, reads two-digit years from 69 as the twentieth century.
    return int(year) + (1900 if int(year) >= 69 else 2000)


def is_date(cell: str) -> bool:
    return any(read_date(cell, order) is not None for order in DATE_ORDERS)


def puts_day_first(cell: str) -> bool:
    """Return whether a date is like 03.04.2020 or 03-Apr-20, which have the day first wherever they are used."""
    return bool(re.match(r"\d+(\. ?\d+\.|[-/. ]*[A-Za-z])", cell))
