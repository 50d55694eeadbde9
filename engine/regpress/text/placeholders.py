"""Short marks that stand for formulas and exhibits while Jinja2 and Markdown work on the text around them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from regpress.notices.notice import Place
from regpress.text.inline import POINT, shield, shielded_character, unshield
from regpress.text.nodes import Node
from regpress.text.number_formats import decimal_mark

_OPEN = "\U0010fff0"
_CLOSE = "\U0010fff1"
_PLACEHOLDER = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
_SAME_PARAGRAPH = r"(?:\\.|(?!\n[ \t]*\n)[^\\])"
CODE = r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)|(?<!`)(?P<ticks>`+)(?!`)[^\n]*?(?P=ticks)"
# Dollars follow Pandoc: no space inside either one, and no digit after the second, so `$5 and $10` is money.
_MATH = re.compile(
    rf"{CODE}|(?:\$\$(?P<display>{_SAME_PARAGRAPH}+?)\$\$|\\\[(?P<bracketed>{_SAME_PARAGRAPH}+?)\\\]"
    r"|\\begin\{(?P<name>(?:equation|align|gather)\*?)\}(?P<environment>.+?)\\end\{(?P=name)\})"
    r"(?:[ \t]*\{\#(?P<label>[\w:-]+)\})?"
    rf"|\\\((?P<round>{_SAME_PARAGRAPH}+?)\\\)"
    r"|\$(?![\s$])(?P<inline>(?:\\.|(?!\n[ \t]*\n)[^\\$`])+)(?<!\s)\$(?!\d)|\\.",
    re.DOTALL | re.MULTILINE,
)
_LITERAL_IN_MATH = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", ",": "{,}"}
_LITERAL_IN_MATH |= {character: "\\" + character for character in "#$%&_{}"}


class Placeholders:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._sources: list[str] = []

    def put(self, node: Node, source: str = "") -> str:
        """Return the mark for a node. `source` is how it was written, in case the mark ends up inside code."""
        self.nodes.append(node)
        self._sources.append(source)
        return f"{_OPEN}{len(self.nodes) - 1}{_CLOSE}"

    def split(self, text: str) -> list[str | Node]:
        """Return the text, with each mark replaced by its node."""
        pieces: list[str | Node] = []
        for index, piece in enumerate(_PLACEHOLDER.split(text)):
            if index % 2 and int(piece) < len(self.nodes):
                pieces.append(self.nodes[int(piece)])
            elif piece:
                pieces.append(piece)
        return pieces

    def change(self, text: str, changed: Callable[[Node], Node]) -> None:
        """Replaces each node whose mark is in the text."""
        for index in map(int, _PLACEHOLDER.findall(text)):
            if index < len(self.nodes):
                self.nodes[index] = changed(self.nodes[index])

    def restored(self, text: str) -> str:
        """Return the text as its author wrote it."""

        def source(mark: re.Match[str]) -> str:
            index = int(mark[1])
            return self._sources[index] if index < len(self._sources) else mark[1]

        return unshield(_PLACEHOLDER.sub(source, text))


class FoundMath(NamedTuple):
    """A formula as it was found in Markdown."""

    tex: str
    is_display: bool
    is_numbered: bool
    label: str | None
    place: Place | None


def with_readers_point(text: str) -> str:
    return text.replace(POINT, shield(decimal_mark()))


def _with_literals_escaped(tex: str) -> str:
    """Escape the punctuation that came from data, so that it cannot be a TeX command."""
    characters = []
    for character in with_readers_point(tex):
        literal = shielded_character(character)
        characters.append(character if literal is None else _LITERAL_IN_MATH.get(literal, literal))
    return "".join(characters).replace("−", "-").strip()


def _formula(match: re.Match[str], tex: str, place: Place | None) -> FoundMath:
    environment = match["name"] or ""
    if environment.startswith(("align", "gather")):
        inner_environment = environment.rstrip("*") + "ed"
        tex = rf"\begin{{{inner_environment}}}{tex}\end{{{inner_environment}}}"
    label = match["label"]
    if label_command := re.search(r"\\label\{([\w:-]+)\}", tex):
        label = label or label_command[1]
        tex = tex.replace(label_command[0], "")
    return FoundMath(
        _with_literals_escaped(tex),
        is_display=not (match["round"] or match["inline"]),
        is_numbered=bool(label or (environment and not environment.endswith("*"))),
        label=label,
        place=place,
    )


def without_math(
    source: str, places: Sequence[Place | None], placeholders: Placeholders, node_of: Callable[[FoundMath], Node]
) -> tuple[str, list[Place | None]]:
    """Return the source with a placeholder for each formula, and the place of each remaining line.

    Formulas are taken out so that Markdown cannot read a `|` or `_` in them.
    """
    remaining_places = list(places[:1])
    line = 0
    position = 0

    def replacement(match: re.Match[str]) -> str:
        nonlocal line, position
        tex = next(filter(None, match.group("display", "bracketed", "environment", "round", "inline")), None)
        if tex is None:
            return match[0]
        first_line = line + source.count("\n", position, match.start())
        remaining_places.extend(places[line + 1 : first_line + 1])
        line = first_line + match[0].count("\n")
        position = match.end()
        place = places[min(first_line, len(places) - 1)]
        return placeholders.put(node_of(_formula(match, tex, place)), match[0])

    text = _MATH.sub(replacement, source)
    return text, [*remaining_places, *places[line + 1 :]]
