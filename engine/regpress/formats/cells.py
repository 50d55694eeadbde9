"""What every format needs to know of a table's cell: its minus signs, its words and what is raised in it."""

import re
from typing import NamedTuple

from regpress.tables.table import Cell, Table
from regpress.text.inline import Text, with_superscript

# Unicode's currency symbols, and the codes that a number format writes in their place.
_SIGN = "[$¢-¥֏؋৳૱௹฿៛\u20a0-\u20cf﷼＄￠￡￥￦]"
CURRENCY = rf"(?:[A-Z]{{0,3}}{_SIGN}|[A-Z]{{3}}\u00a0|\u00a0[A-Z]{{3}})"
# A hyphen that follows a word or a number joins it to the next, as in "COVID-19" and "2010-15".
MINUS_HYPHEN = re.compile(rf"(?<![\w%)\]])-(?=[.,]?\d|{CURRENCY}|Inf|∞)|(?<=\de)-(?=\d)")
_ONLY_NUMBERS = re.compile(rf"(?:{CURRENCY}|Inf|NA|e(?=[-+−]\d)|[-+−<\d\s.,;'%∞()\[\]{{}}])*+")


def with_minus_signs(text: str) -> str:
    """Return the text with a true minus sign for each hyphen that stands for one."""
    return MINUS_HYPHEN.sub("−", text) if "-" in text else text


def signed_halves(table: Table, cell: Cell) -> tuple[str, str]:
    """Return a number up to its decimal mark, and from there on, with true minus signs."""
    cut = len(table.halves(cell)[0])
    signed = with_minus_signs(cell.number)
    return signed[:cut], signed[cut:]


def has_words(text: str) -> bool:
    """Return whether the text holds more than formatted numbers, their units, brackets and commas."""
    return not _ONLY_NUMBERS.fullmatch(text)


class Raised(NamedTuple):
    """The raised characters of a cell, by where they stand."""

    # The stars between the number and what is beside it.
    inner_stars: str
    # The stars that end the cell, before its marks.
    last_stars: str
    marks: str

    @property
    def comma(self) -> str:
        """What parts the marks from stars that are letters too."""
        return "," if self.marks and self.last_stars[-1:].isalnum() else ""

    @property
    def ending(self) -> str:
        """All that is raised at the end of the cell."""
        return self.last_stars + self.comma + self.marks


def marked_text(cell: Cell) -> Text:
    """Return the text of a cell without a number, followed by its marks."""
    return with_superscript(cell.text, cell.marks) if cell.text else cell.text


def raised(cell: Cell) -> Raised:
    if cell.beside and cell.stars_after != "beside":
        return Raised(cell.stars, "", cell.marks)
    return Raised("", cell.stars, cell.marks)
