"""Widths of text in ems, estimated for a Times-like face, so that a layout can be planned before it is set."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from regpress.text.inline import Text
from regpress.text.markup import inline, label_lines, printed_characters, words
from regpress.text.nodes import Nodes, walk

_CLASSES = {
    0.25: " .,\u00a0\u202f'|",
    0.29: "ijlt:;/",
    0.333: "fr()[]I!",
    0.45: "acesz?J",
    0.5: "0123456789bdghknopquvxy$#*_†–",
    0.64: "BCEFLPRSTZ×",
    0.685: "-−+=<>",
    0.75: "ADGHKNOQUVXYmw&",
    0.95: "MW%@—∞",
}
_WIDTHS = {character: width for width, characters in _CLASSES.items() for character in characters}


class Extent(NamedTuple):
    """The width of a text's widest piece that cannot be broken, and of the whole on one line."""

    word: float
    whole: float


def _unlisted_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.75 if character.isupper() else 0.56


@lru_cache(maxsize=65536)
def width_of(text: str) -> float:
    return sum(_WIDTHS.get(character) or _unlisted_width(character) for character in text)


def _extent_of(nodes: Nodes) -> Extent:
    # Among words a hyphen is no minus sign; it is as narrow as an f.
    text_only = printed_characters(nodes).replace("-", "f")
    kinds = {node.kind for node in walk(nodes)}
    factor = 1.0
    if kinds & {"code", "math"}:
        factor = 1.25
    elif "strong" in kinds:
        factor = 1.08
    pieces = [words([node]) for node in nodes if node.kind == "math"] + text_only.split(" ")
    return Extent(factor * max(map(width_of, pieces)), factor * width_of(text_only))


@lru_cache(maxsize=65536)
def extent(text: Text) -> Extent:
    return _extent_of(inline(text))


@lru_cache(maxsize=65536)
def line_extents(label: Text) -> tuple[Extent, ...]:
    """Return the extent of each line of a table's label or heading."""
    return tuple(map(_extent_of, label_lines(label)))
