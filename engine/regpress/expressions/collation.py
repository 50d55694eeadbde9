"""Alphabetical order as in R's English locales: punctuation, digits, letters; accents and case only break ties."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe"})
_PUNCTUATION = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_PUNCTUATION_FIRST = bytes.maketrans(_PUNCTUATION, bytes(range(1, len(_PUNCTUATION) + 1)))
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


@cache
def _without_accent(character: str) -> str:
    decomposed = unicodedata.normalize("NFKD", character.translate(_STROKED))
    return "".join(part for part in decomposed if not unicodedata.combining(part))


def _letters(text: str) -> bytes:
    """Return the key that decides the order, unless two texts differ only in accents or case."""
    folded = text.casefold()
    if not folded.isascii():
        folded = _BEYOND_ASCII.sub(lambda match: _without_accent(match[0]), folded)
    return folded.encode(errors="surrogatepass").translate(_PUNCTUATION_FIRST)


def collation_key(text: str) -> tuple[bytes, str, str]:
    return _letters(text), text.casefold(), text.swapcase()


def alphabetical_order(texts: Sequence[str]) -> NDArray[np.intp]:
    """Return the positions that sort distinct texts by `collation_key`. Only ties need the whole key."""
    letters = _letters("\0".join(texts)).split(b"\0")
    if len(letters) != len(texts):
        letters = [_letters(text) for text in texts]
    keys = np.array(letters, dtype=object)
    order = np.array(sorted(range(len(texts)), key=letters.__getitem__), dtype=np.intp)
    ordered = keys[order]
    ties_with_next = np.flatnonzero(ordered[1:] == ordered[:-1])
    # np.union1d would import numpy.ma, for every build.
    is_tied = np.zeros(len(texts), dtype=bool)
    is_tied[ties_with_next] = True
    is_tied[ties_with_next + 1] = True
    tied = np.flatnonzero(is_tied)
    order[tied] = sorted(order[tied].tolist(), key=lambda position: collation_key(texts[position]))
    return order
