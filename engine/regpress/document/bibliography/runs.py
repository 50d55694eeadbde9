"""Formatted text on its way through the CSL processor, which carries only strings, and the runs that it ends as."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Private-use characters, each of which switches one format on or off.
ITALIC = "\U0010ffe0"
BOLD = "\U0010ffe1"
MATH = "\U0010ffe2"
# Text in a BibTeX field's own braces, whose case must not change.
PROTECTED = "\U0010ffe3"
# A space inside a formula, where the processor must not see the start of a word.
MATH_SPACE = "\U0010ffe4"
MARKS = ITALIC + BOLD + MATH + PROTECTED + MATH_SPACE

_SWITCH = re.compile(f"([{ITALIC}{BOLD}{MATH}])")
_ADDRESS = re.compile(r"(https?://\S*[^\s.,;])")


@dataclass(frozen=True)
class TextRun:
    """Literal text in one format. It may be a link to an `address`, or to the reference with this `key`."""

    text: str
    is_italic: bool = False
    is_bold: bool = False
    is_math: bool = False
    address: str = ""
    key: str = ""


def runs_of(marked: str, key: str = "") -> Iterator[TextRun]:
    """Split marked text into runs of one format. Italics inside italics are upright, as printers set them."""
    is_on = dict.fromkeys((ITALIC, BOLD, MATH), False)
    for piece in _SWITCH.split(marked):
        if piece in is_on:
            is_on[piece] = not is_on[piece]
        elif is_on[MATH]:
            yield TextRun(piece.replace(MATH_SPACE, " "), is_math=True)
        else:
            for text in filter(None, _ADDRESS.split(piece)):
                address = text if _ADDRESS.fullmatch(text) and not key else ""
                yield TextRun(text, is_italic=is_on[ITALIC], is_bold=is_on[BOLD], address=address, key=key)
