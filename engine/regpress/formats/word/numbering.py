"""The numbers and bullets that Word itself keeps, for lists and headings."""

from collections.abc import Sequence

from regpress.document.nodes import OrderedList
from regpress.formats.word.xml import NAMESPACES, Element, qualified, w

# In twips.
LIST_INDENT = 400
_PER_LEVEL = 160
_NUMERALS = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman"}
_BULLETS = "•–"
_HEADING_LEVELS = 6


def _level(index: int, numerals: str, text: str, indent: Element, start: int = 1) -> Element:
    return w(
        "lvl",
        w("start", val=start),
        w("numFmt", val=numerals),
        w("lvlText", val=text),
        w("lvlJc", val="left"),
        w("pPr", indent),
        ilvl=index,
    )


def numbered_as(identifier: int, level: int = 0) -> Element:
    """Return the property that numbers a paragraph. The identifier 0 takes away any number that its style has."""
    return w("numPr", w("ilvl", val=level), w("numId", val=identifier))


class Numbering:
    def __init__(self, reference: Element | None = None) -> None:
        self.root = w("numbering") if reference is None else reference
        taken = self.root.xpath("w:num/@w:numId | w:abstractNum/@w:abstractNumId", namespaces=NAMESPACES)
        self._last = max(map(int, taken), default=0)
        self._headings: dict[bool, int] = {}
        self._counts = [0] * _HEADING_LEVELS

    def _add(self, levels: Sequence[Element]) -> int:
        self._last += 1
        # Every definition comes before every use.
        definitions = self.root.findall("w:abstractNum", NAMESPACES)
        self.root.insert(len(definitions), w("abstractNum", levels, abstractNumId=self._last))
        use = w("num", w("abstractNumId", val=self._last), numId=self._last)
        self.root.insert(len(definitions) + 1 + len(self.root.findall(qualified("w:num"))), use)
        return self._last

    def new_list(self, ordered: OrderedList | None, depth: int) -> int:
        indent = w("ind", left=LIST_INDENT * (depth + 1), hanging=LIST_INDENT)
        if ordered is None:
            return self._add([_level(0, "bullet", _BULLETS[depth % len(_BULLETS)], indent)])
        text = "(%1)" if ordered.bracketed else "%1."
        return self._add([_level(0, _NUMERALS[ordered.numerals], text, indent, ordered.start)])

    def heading(self, level: int, number: str) -> Element | None:
        """Return the property with which Word gives a heading this number, or None if it would count otherwise."""
        is_lettered = number[0].isalpha()
        counts = self._counts[:level] if is_lettered in self._headings else [0] * level
        counts[-1] += 1
        first = chr(ord("A") + counts[0] - 1) if is_lettered else str(counts[0])
        if 0 in counts or number != ".".join([first, *map(str, counts[1:])]):
            return None
        self._counts = (counts + [0] * _HEADING_LEVELS)[:_HEADING_LEVELS]
        if is_lettered not in self._headings:
            levels = []
            for index in range(_HEADING_LEVELS):
                text = ".".join(f"%{above + 1}" for above in range(index + 1))
                indent = w("ind", left=LIST_INDENT + index * _PER_LEVEL, hanging=LIST_INDENT + index * _PER_LEVEL)
                levels.append(_level(index, "upperLetter" if is_lettered and index == 0 else "decimal", text, indent))
            self._headings[is_lettered] = self._add(levels)
        return numbered_as(self._headings[is_lettered], level - 1)
