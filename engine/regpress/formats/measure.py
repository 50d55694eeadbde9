"""Widths of text in ems, estimated for a Times-like face, so that a table can be planned before it is set."""

import unicodedata
from functools import lru_cache

from regpress.tables.table import Cell, Table
from regpress.text.inline import Text
from regpress.text.markup import inline, words
from regpress.text.nodes import walk

_CLASSES = {
    0.25: " .,\u00a0\u202f'|",
    0.29: "ijlt:;/",
    0.333: "fr()[]I!",
    0.45: "acesz?J",
    0.5: "0123456789bdghknopquvxy$#*_†–",
    0.64: "BCEFLPRSTZ×",
    0.685: "-−+=<>",
    0.75: "ADGHKNOQUVXYmw&",
    0.95: "MW%@—",
}
_WIDTHS = {character: width for width, characters in _CLASSES.items() for character in characters}
STAR = 0.36


@lru_cache(maxsize=65536)
def width_of(text: str) -> float:
    def unlisted(character: str) -> float:
        return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.75 if character.isupper() else 0.56

    return sum(_WIDTHS.get(character) or unlisted(character) for character in text)


@lru_cache(maxsize=65536)
def extent(text: Text) -> tuple[float, float]:
    """The width of the widest piece that cannot be broken, and of the whole."""
    elements = inline(text)
    said = words(elements).replace("-", "f")
    kinds = {node.kind for node in walk(elements)}
    factor = 1.25 if kinds & {"code", "math"} else 1.08 if "strong" in kinds else 1.0
    pieces = [words([element]) for element in elements if element.kind == "math"] + said.split()
    return factor * max(map(width_of, pieces), default=0.0), factor * width_of(said)


def number_halves(table: Table, cell: Cell) -> tuple[float, float]:
    whole, fraction = table.halves(cell)
    beside = width_of(" " + cell.beside) if cell.beside else 0.0
    return width_of(whole), width_of(fraction) + STAR * len(cell.stars) + beside
