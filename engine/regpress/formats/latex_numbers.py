"""A table's formatted numbers in LaTeX's math mode."""

import re

from regpress.formats.latex_text import escape

_PLAIN = re.compile(r"\(?-?[0-9.]+\)?")
# In braces, a sign or a mark has no space around it.
_IN_MATH = {
    ",": "{,}",
    ";": "{;}",
    "<": "{<}",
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


def tex_number(text: str, decimal: str) -> str:
    """Return a formatted number as TeX for math mode.

    Only the decimal mark is left bare, since a decimal column splits the number there.
    """

    if decimal == "." and _PLAIN.fullmatch(text):
        return text

    def written(match: re.Match[str]) -> str:
        piece = match[0]
        if piece == decimal or piece in "0123456789-()[]":
            return piece
        return _IN_MATH.get(piece) or rf"\mbox{{{escape(piece)}}}"

    # After anything else, TeX would space a minus sign as a subtraction.
    return re.sub(r"(?<=[} ])-", "{-}", re.sub(r"[A-Za-z]+|.", written, text))
