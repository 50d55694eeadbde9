"""Text that knows which of its characters are Markdown and which are literal."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass, field

from regpress.notices.notice import Place

# Literal punctuation travels through the Markdown parser as private-use characters, which mean nothing to it.
_PRIVATE_USE = 0xF0000
_SHIELD = {ord(character): _PRIVATE_USE + ord(character) for character in string.punctuation}
_UNSHIELD = {shielded: plain for plain, shielded in _SHIELD.items()}
# The decimal mark of a bare number: the reader's in prose and math, and a point in code and addresses.
POINT = chr(_PRIVATE_USE + 1)
_UNSHIELD[ord(POINT)] = ord(".")
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), 0x2028, 0x2029), " ")
# The line breaks and superscripts that regpress adds are control characters, which no shielded text can hold.
BREAK = "\x11"
_RAISE = "\x0e"
_LOWER = "\x0f"
ADDED_MARKUP = re.compile(f"({BREAK}|{_RAISE}[^{_LOWER}]*{_LOWER})")
_ADDED_AS_TYPED = str.maketrans({BREAK: " ", _RAISE: "^", _LOWER: "^"})
BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_BREAK_OUTSIDE_CODE = re.compile(
    rf"(?P<kept>(?P<ticks>`+)[^`]+(?P=ticks)|\\.)| *(?:{BREAK_TAG.pattern}|\\?\n|{BREAK}) *", re.IGNORECASE
)


class StyledString(str):
    """A string that regpress wrote, which keeps its Markdown, such as italics, when it is put into a `Text`."""

    source = ""

    @classmethod
    def of(cls, text: "Text") -> "StyledString":
        """Return the text's words. Its only markup may be asterisks."""
        string = cls(unshield(text.source.replace("*", "")))
        string.source = text.source
        return string


def shield(literal: str) -> str:
    if isinstance(literal, StyledString):
        return literal.source
    return " ".join(filter(None, literal.translate(_CONTROLS).split(" "))).translate(_SHIELD)


def unshield(text: str) -> str:
    return text.translate(_UNSHIELD)


def shielded_character(character: str) -> str | None:
    """Return the punctuation that `character` stands in for, if it is a stand-in."""
    return chr(_UNSHIELD[ord(character)]) if ord(character) in _UNSHIELD else None


@dataclass(frozen=True, slots=True)
class Text:
    """Inline Markdown, in which anything from data or parameters is shielded."""

    source: str = ""
    place: Place | None = field(default=None, compare=False)

    @classmethod
    def literal(cls, value: object) -> "Text":
        return cls(shield(str(value)))

    def capitalised(self) -> "Text":
        return Text(self.source[:1].upper() + self.source[1:], self.place)

    def __bool__(self) -> bool:
        return bool(self.source)

    def __str__(self) -> str:
        return unshield(self.source).translate(_ADDED_AS_TYPED)

    def __add__(self, other: "Text | str") -> "Text":
        """Join on more text. A plain string is literal."""
        if isinstance(other, StyledString):
            return Text(self.source + other.source, self.place)
        if isinstance(other, str):
            return Text(self.source + other.translate(_CONTROLS).translate(_SHIELD), self.place)
        return Text(self.source + other.source, self.place or other.place)

    def __radd__(self, other: str) -> "Text":
        return Text() + other + self


def joined(separator: str, texts: Iterable[Text]) -> Text:
    result = Text()
    for index, text in enumerate(texts):
        result = result + separator + text if index else text
    return result


def with_superscript(text: Text, superscript: str) -> Text:
    """Return the text followed by literal characters that are raised, such as a footnote's mark."""
    if not superscript:
        return text
    # A second mark joins the first, as in "a,c".
    start = f"{text.source[:-1]}," if text.source.endswith(_LOWER) else text.source + _RAISE
    return Text(start + shield(superscript) + _LOWER, text.place)


def on_two_lines(first: Text, second: Text) -> Text:
    """Return the two texts with a line break between them, or the one that is not empty."""
    return first + Text(BREAK if first and second else "") + second


def on_one_line(text: Text) -> Text:
    """Return the text with a space for each line break, to be used within a sentence."""
    source = _BREAK_OUTSIDE_CODE.sub(lambda match: match["kept"] or " ", text.source)
    return text if source == text.source else Text(source, text.place)
