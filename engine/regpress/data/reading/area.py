"""A rectangle of cells, written as a spreadsheet writes it: A5:F15."""

import re
from string import ascii_uppercase
from typing import NamedTuple

from regpress.notices.faults import Fault

_RANGE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,8}):([A-Z]{1,3})([1-9][0-9]{0,8})?")


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number - 1


def _column_letters(number: int) -> str:
    leading, last = divmod(number, 26)
    return (_column_letters(leading - 1) if leading else "") + ascii_uppercase[last]


class Area(NamedTuple):
    """A rectangle of cells.

    Rows and columns count from 0. `end` is the row after the last, or None for the rest of the sheet.
    """

    top: int
    left: int
    end: int | None
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        if match := _RANGE.fullmatch(text.upper().replace("$", "").replace(" ", "")):
            left, top, right, bottom = match.groups()
            area = cls(int(top) - 1, _column_number(left), int(bottom) if bottom else None, _column_number(right))
            if area.left <= area.right and (area.end is None or area.top < area.end):
                return area
        wording = (
            "`range` runs from the header's first cell to the data's last, as A5:F15, or A5:F for every row "
            "from 5 on; {text:quoted} does not"
        )
        raise Fault("invalid_range", wording, text=text, at=text)

    def moved(self, rows: int, columns: int) -> "Area":
        end = None if self.end is None else self.end + rows
        return Area(self.top + rows, self.left + columns, end, self.right + columns)

    def __str__(self) -> str:
        return f"{_column_letters(self.left)}{self.top + 1}:{_column_letters(self.right)}{self.end or ''}"
