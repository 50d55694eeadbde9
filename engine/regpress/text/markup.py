"""Markdown to a tree that knows no output format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from regpress.notices.notice import Place
from regpress.text.inline import Text, shielded_character, unshield

if TYPE_CHECKING:
    from markdown_it.token import Token

_OPEN, _CLOSE = "\U0010fff0", "\U0010fff1"
PLACEHOLDER = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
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
_IN_MATH = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", ",": "{,}"} | {c: "\\" + c for c in "#$%&_{}"}
_MARKED = re.compile(r"""[*_`\[<&\\$~"'\n]|--""")
_KINDS = {"em": "emphasis", "s": "struck", "code_inline": "code", "hardbreak": "line_break", "hr": "rule"}
_KINDS |= {"fence": "listing", "code_block": "listing", "blockquote": "quotation", "list_item": "item"}


@dataclass(eq=False)
class Element:
    kind: str
    text: str = ""
    children: list["Element"] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    place: Place | None = None

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, slots=True)
class Parsed(Text):
    """Text that has been through the parser already, such as a cell of a pipe table."""

    elements: tuple[Element, ...] = ()

    @classmethod
    def of(cls, elements: Sequence[Element]) -> "Parsed":
        return cls(" " * bool(elements), None, tuple(elements))


class Shelf:
    """Holds elements while short placeholders stand for them in text that Jinja2 and Markdown work on."""

    def __init__(self) -> None:
        self.elements: list[Element] = []

    def put(self, element: Element) -> str:
        self.elements.append(element)
        return f"{_OPEN}{len(self.elements) - 1}{_CLOSE}"

    def split(self, text: str) -> list[str | Element]:
        pieces = PLACEHOLDER.split(text)
        return [
            self.elements[int(piece)] if index % 2 and int(piece) < len(self.elements) else piece
            for index, piece in enumerate(pieces)
            if piece
        ]

    def restored(self, text: str) -> str:
        return unshield("".join(p if isinstance(p, str) else p.about.get("written", "") for p in self.split(text)))


def _tex(source: str) -> str:
    """Punctuation from data is escaped, so that it cannot be a command."""
    plain = (shielded_character(character) for character in source)
    escaped = "".join(own if literal is None else _IN_MATH.get(literal, literal) for own, literal in zip(source, plain))
    return escaped.replace("−", "-").strip()


def shelve_math(source: str, shelf: Shelf, places: Sequence[Place | None]) -> tuple[str, list[Place | None]]:
    """Take formulas out before Markdown can read a `|` or `_` in them. Also gives the place of each remaining line."""
    kept, line, position = list(places[:1]), 0, 0

    def shelved(match: re.Match[str]) -> str:
        nonlocal line, position
        tex = next(filter(None, match.group("display", "bracketed", "environment", "round", "inline")), None)
        if tex is None:
            return match[0]
        passed = source.count("\n", position, match.start())
        kept.extend(places[line + 1 : line + passed + 1])
        start, position = line + passed, match.end()
        line = start + match[0].count("\n")
        if (name := (match["name"] or "").rstrip("*")) in ("align", "gather"):
            tex = rf"\begin{{{name}ed}}{tex}\end{{{name}ed}}"
        inner = re.search(r"\\label\{([\w:-]+)\}", tex)
        about = {"written": match[0], "label": match["label"] or (inner and inner[1])}
        about["numbered"] = bool(about["label"] or (match["name"] and "*" not in match["name"]))
        kind = "math" if match["round"] or match["inline"] else "equation"
        tex = _tex(tex.replace(inner[0], "") if inner else tex)
        return shelf.put(Element(kind, tex, about=about, place=places[min(start, len(places) - 1)]))

    text = _MATH.sub(shelved, source)
    return text, [*kept, *places[line + 1 :]]


def _texts(content: str, shelf: Shelf, typeset: bool) -> list[Element]:
    if typeset:
        content = re.sub(r"(?<!-)(---?)(?!-)", lambda dashes: "–—"[len(dashes[1]) - 2], content)
    return [Element("text", unshield(p)) if isinstance(p, str) else p for p in shelf.split(content)]


def elements_of(
    tokens: Sequence["Token"], shelf: Shelf, places: Sequence[Place | None], typeset: bool
) -> list[Element]:
    """Nest markdown-it's flat tokens. `places` has the place of each line."""
    stack = [Element("", place=places[0])]
    for token in tokens:
        name = token.type.removesuffix("_open")
        place = places[min(token.map[0], len(places) - 1)] if token.map else stack[-1].place
        about = {**token.attrs, **token.meta, "tag": token.tag, "tight": token.hidden, "info": token.info}
        if token.nesting < 0:
            # The footnote plug-in leaves a surplus closing token after a note inside a note.
            del stack[max(len(stack) - 1, 1) :]
        elif name in ("text", "softbreak"):
            stack[-1].children += _texts(token.content or " " * (name == "softbreak"), shelf, typeset)
        elif name == "inline":
            stack[-1].children += elements_of(token.children or [], shelf, [place], typeset)
        else:
            inside = elements_of(token.children or [], shelf, [place], typeset)
            element = Element(_KINDS.get(name, name), shelf.restored(token.content), inside, about, place)
            stack[-1].children.append(element)
            stack += [element] * token.nesting
    return stack[0].children


def parser(typeset: bool) -> Any:
    """CommonMark without raw HTML, which only one format could show. `typeset` curls quotes."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "typographer": typeset})
    # Addresses may hold literal text from parameters, so they are checked once that is restored.
    markdown.normalizeLink = unshield  # type: ignore[method-assign,assignment]
    return markdown.enable(["table", "strikethrough", "smartquotes"])


_inline_parser = lru_cache(maxsize=2)(parser)


def inline(text: Text, typeset: bool = True) -> list[Element]:
    if isinstance(text, Parsed):
        return list(text.elements)
    if not _MARKED.search(text.source):
        return [Element("text", str(text))] if text else []
    shelf = Shelf()
    source, _ = shelve_math(text.source, shelf, [text.place])
    for element in shelf.elements:
        element.kind = "math"
    if not _MARKED.search(source):
        return _texts(source, shelf, typeset)
    tokens = _inline_parser(typeset).disable("image").parseInline(source)
    return elements_of(tokens, shelf, [text.place], typeset)


def _math_as_text(tex: str) -> str:
    if "\\" not in tex:
        return re.sub(r"(?<![\^_])\{([^{}]*)\}|\{(\w)\}", r"\1\2", tex)
    from pylatexenc.latex2text import LatexNodes2Text

    return " ".join(LatexNodes2Text().latex_to_text(f"${tex}$").split())


def words(elements: Sequence[Element]) -> str:
    """What the elements say, with no markup."""
    return "".join(
        _math_as_text(e.text) if e.kind == "math" else " " if e.kind == "line_break" else words(e.children) or e.text
        for e in elements
    )


def plain(text: Text) -> str:
    return words(inline(text, typeset=False))
