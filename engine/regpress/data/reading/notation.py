"""How people write numbers, dates and missing values."""

import re
from collections.abc import Sequence
from datetime import datetime

from regpress.expressions.scope import MONTHS
from regpress.expressions.vector import days_of

MISSING = {"", ".", "..", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "<na>", "\\n"}
_SIGNS = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
# East Asian keyboards type digits and signs at full width.
_SIGNS |= {0xFF00 + ord(character) - 32: character for character in "0123456789+-.,%"}
_UNIT = re.compile(r"^([-+(]?)\s?(?:US\$|[$€£¥])\s?|\s?[%€$£]$")
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,3})?"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<mark>[{thousands} '])[0-9]{{3}}(?:(?P=mark)[0-9]{{3}})*"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (thousands == ",")
    return re.compile(rf"[-+]?(?:(?:[0-9]+|{grouped}{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
PLAIN_NUMBER = {mark: re.compile(rf"[-+]?(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+){_EXPONENT}") for mark in ".,"}
CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def has_unit(cell: str) -> bool:
    return bool(_UNIT.search(cell))


def read_number(cell: str, decimal: str) -> float | None:
    """The number that a cell is under one decimal mark, allowing for currency, per cent and accountants' brackets."""
    if len(cell) > 60:
        return None
    if decimal == "." and PLAIN_NUMBER["."].fullmatch(cell):
        return float(cell)
    cell = _UNIT.sub(lambda match: match[1] or "", cell.translate(_SIGNS))
    if cell.lower().lstrip("+-") in ("inf", "infinity") and not cell.startswith(("+-", "-+", "--", "++")):
        return float(cell)
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):  # As SAP and other ledgers export it.
        cell = "-" + cell[:-1]
    return float(cell.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(cell) else None


def is_number(cell: object) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, int | float)
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


_TIME = r"(?:[T ,]+(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{{1,4}}|[a-z]{{3,9}})(?:st|nd|rd|th)?([-/. ]*)"
    rf"(\d{{1,2}}(?!\d)|[a-z]{{3,9}})(?:st|nd|rd|th)?([-/., ]*)(\d{{1,4}}){_TIME}",
    re.IGNORECASE | re.ASCII,
)
_MONTH_NUMBERS = {name.lower()[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 9)} | {"sept": 9}


def read_date(cell: str, day_first: bool) -> float | None:
    """Days since 1970. `day_first` settles only all-numeric dates that end in the year."""
    if len(cell) > 50 or not (match := _DATE.fullmatch(cell)):
        return None
    first, gap, second, last_gap, third, hour, minute, seconds, half, zone = match.groups()
    if first.isdigit() and second.isdigit() and (not gap.strip() or gap.strip() != last_gap.strip()):
        return None
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif second.isalpha() or (first.isdigit() and day_first):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if len(year) not in (2, 4) or (gap == "." and len(year) == 2 and len(first + second) < 4):
        return None
    try:
        # POSIX reads two-digit years from 69 as the twentieth century.
        full_year = int(year) + (len(year) == 2) * (1900 if int(year) >= 69 else 2000)
        hours = int(hour or 0) if not half else int(hour) % 12 + 12 * (half.lower() == "pm")
        month_number = _MONTH_NUMBERS.get(month.lower()) or int(month)
        days = days_of(datetime(full_year, month_number, int(day), hours, int(minute or 0), int(seconds or 0)))
    except ValueError:
        return None
    return days - (int(zone[:3]) * 60 + int(zone[0] + zone[-2:])) / 1440 if zone and zone[0] in "+-" else days


def is_dotted(cells: Sequence[str]) -> bool:
    """Dates with dots, as 03.04.2020, put the day first wherever they are used."""
    return all(re.match(r"\d+\. ?\d+\.", cell) for cell in cells)
