"""Parses inline Markdown into nodes, and turns nodes into plain text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from regpress.notices.notice import Place
from regpress.text.catalogue import word
from regpress.text.inline import ADDED_MARKUP, BREAK, BREAK_TAG, Text, unshield
from regpress.text.language import current_language
from regpress.text.nodes import (
    Code,
    Emphasis,
    Leaf,
    LineBreak,
    Link,
    Math,
    Node,
    Nodes,
    Plain,
    Strong,
    Struck,
    Superscript,
    rewritten,
)
from regpress.text.placeholders import FoundMath, Placeholders, with_readers_point, without_math

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_MARKED = re.compile(r"""[*_`\[<&\\$~"'\n]|--|\^[^\s^]+\^""")
# As in Pandoc, except that the carets of "x^2+y^2" are two powers.
_SUPERSCRIPT = re.compile(r"(?<!\S)\^[^\s^]+\^|\^[^\s^]+\^(?!\d)")
# A longer line of a label is taken to end where its author's editor wrapped it.
_LONGEST_TYPED_LINE = 50
_DASHES = {"--": "–", "---": "—"}
_SIGN_AFTER_CURRENCY = re.compile(r"(\b[A-Z]{1,2}\$|[$€£¥₹])−(?=\d)")
# No line may break at the space that French has before these marks.
_SPACE_IN_FRENCH = re.compile(" (?=[:;!?%»])|(?<=«) ")
_STYLES: dict[str, type[Node]] = {"em": Emphasis, "strong": Strong, "s": Struck}


@dataclass(frozen=True, slots=True)
class Parsed(Text):
    """Text that has been through the parser already, such as a cell of a pipe table."""

    nodes: Nodes = ()

    @classmethod
    def of(cls, nodes: Sequence[Node]) -> "Parsed":
        return cls(source=" " if nodes else "", nodes=tuple(nodes))


@dataclass
class TokenTree:
    """One of markdown-it's tokens with those that it encloses. Literal punctuation in `content` is still shielded."""

    name: str
    token: "Token"
    place: Place | None
    content: str = ""
    children: list["TokenTree"] = field(default_factory=list)


def nested(tokens: Sequence["Token"], places: Sequence[Place | None]) -> list[TokenTree]:
    """Nests markdown-it's flat tokens, and joins neighbouring texts. `places` has the place of each line."""
    top: list[TokenTree] = []
    opened: list[TokenTree] = []
    for token in tokens:
        siblings = opened[-1].children if opened else top
        place = opened[-1].place if opened else places[0]
        if token.map:
            place = places[min(token.map[0], len(places) - 1)]
        if token.nesting < 0:
            # The footnote plug-in leaves a surplus closing token after a note inside a note.
            del opened[-1:]
        elif token.type == "inline":
            siblings += nested(token.children or [], [place])
        elif token.type in ("text", "text_special", "softbreak"):
            if not siblings or siblings[-1].name != "text":
                siblings.append(TokenTree("text", token, place))
            siblings[-1].content += " " if token.type == "softbreak" else token.content
        else:
            children = nested(token.children or [], [place])
            siblings.append(TokenTree(token.type.removesuffix("_open"), token, place, token.content, children))
            if token.nesting > 0:
                opened.append(siblings[-1])
    return top


class InlineReader:
    """Makes nodes of inline syntax. With `typeset`, runs of hyphens become dashes."""

    def __init__(self, placeholders: Placeholders, *, typeset: bool) -> None:
        self.placeholders = placeholders
        self.typeset = typeset

    def inlines(self, syntaxes: Iterable[TokenTree]) -> Nodes:
        return tuple(node for syntax in syntaxes for node in self.inline(syntax))

    def inline(self, syntax: TokenTree) -> Nodes:
        if syntax.name == "text":
            return self.text(syntax.content, syntax.place)
        if syntax.name == "code_inline":
            return (Code(self.placeholders.restored(syntax.content), place=syntax.place),)
        if syntax.name == "hardbreak":
            return (LineBreak(),)
        if syntax.name == "superscript":
            return (Superscript(self.placeholders.restored(with_readers_point(syntax.content))),)
        children = self.inlines(syntax.children)
        if syntax.name == "link":
            return (Link(str(syntax.token.attrs["href"]), children=children, place=syntax.place),)
        return (_STYLES[syntax.name](children=children),)

    def text(self, content: str, place: Place | None) -> Nodes:
        # `${{ loss | num }}` is printed with its sign first.
        content = _SIGN_AFTER_CURRENCY.sub(r"−\1", with_readers_point(content))
        if current_language().code == "fr":
            content = _SPACE_IN_FRENCH.sub("\u00a0", content)
        if self.typeset:
            content = re.sub(r"(?<!-)---?(?!-)", lambda hyphens: _DASHES[hyphens[0]], content)
        nodes: list[Node] = []
        for piece in self.placeholders.split(content):
            nodes += self.literal(piece, place) if isinstance(piece, str) else (piece,)
        return tuple(nodes)

    def literal(self, shielded: str, place: Place | None) -> Nodes:
        """Return the nodes for text that holds no placeholder."""
        return (Plain(unshield(shielded)),)


def parser(quotation_marks: str | None) -> Any:
    """Return a parser of CommonMark without raw HTML, which only one format could show.

    With no marks, quotes stay straight.
    """
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False})
    if quotation_marks:
        markdown.options.update(typographer=True, quotes=quotation_marks.split("|"))
    # Addresses may hold literal text from parameters, so they are checked once that is restored.
    markdown.normalizeLink = unshield  # type: ignore[method-assign,assignment]
    return markdown.enable(["table", "strikethrough", "smartquotes"])


def _read_break_tag(state: "StateInline", silent: bool) -> bool:
    """A rule for markdown-it that reads `<br>`."""
    if not (tag := BREAK_TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = tag.end()
    return True


def _read_superscript(state: "StateInline", silent: bool) -> bool:
    """A rule for markdown-it that reads `^a^`."""
    if not (written := _SUPERSCRIPT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("superscript", "sup", 0).content = re.sub(r"\\(\W)", r"\1", written[0][1:-1])
    state.pos = written.end()
    return True


@cache
def _inline_parser(quotation_marks: str | None) -> Any:
    markdown = parser(quotation_marks).disable("image")
    markdown.inline.ruler.push("break_tag", _read_break_tag)
    markdown.inline.ruler.push("superscript", _read_superscript)
    return markdown


def _inline_math(formula: FoundMath) -> Node:
    return Math(formula.tex, place=formula.place)


def _markdown_nodes(source: str, place: Place | None, *, typeset: bool, newlines_break: bool) -> Nodes:
    if not _MARKED.search(source):
        return (Plain(unshield(source)),) if source else ()
    reader = InlineReader(Placeholders(), typeset=typeset)
    source, _ = without_math(source, [place], reader.placeholders, _inline_math)
    if not _MARKED.search(source):
        return reader.text(source, place)
    quotation_marks = word("document.quotation_marks") if typeset else None
    tokens = _inline_parser(quotation_marks).parseInline(source)
    for token in tokens[0].children:
        if newlines_break and token.type == "softbreak":
            token.type = "hardbreak"
    return reader.inlines(nested(tokens, [place]))


def inline(text: Text, typeset: bool = True, *, newlines_break: bool = False) -> Nodes:
    """Return the nodes of a label, a cell or a caption. `typeset` curls quotes and makes dashes."""
    if isinstance(text, Parsed):
        return text.nodes
    nodes: list[Node] = []
    # The texts around an added break or superscript are parsed apart, so that neither changes the other's meaning.
    for index, piece in enumerate(ADDED_MARKUP.split(text.source)):
        if index % 2:
            nodes.append(LineBreak() if piece == BREAK else Superscript(unshield(piece[1:-1])))
        else:
            nodes += _markdown_nodes(piece, text.place, typeset=typeset, newlines_break=newlines_break)
    return tuple(nodes)


def _strip_spaces(line: list[Node], index: int) -> None:
    """Remove the spaces at the start (index 0) or the end (index -1) of a line."""
    if line and isinstance(node := line[index], Plain):
        line[index] = Plain(node.text.rstrip(" ") if index else node.text.lstrip(" "))


def split_lines(nodes: Nodes) -> list[Nodes]:
    """Return the nodes of each line. Emphasis that runs over a break is closed before it and opened again."""
    lines: list[list[Node]] = [[]]
    for node in nodes:
        if isinstance(node, LineBreak):
            lines.append([])
        elif node.children and len(parts := split_lines(node.children)) > 1:
            first, *others = ([replace(node, children=part)] if part else [] for part in parts)
            lines[-1] += first
            lines += others
        else:
            lines[-1].append(node)
    for above, below in pairwise(lines):
        _strip_spaces(above, -1)
        _strip_spaces(below, 0)
    return list(map(tuple, lines))


def label_lines(text: Text, typeset: bool = True) -> list[Nodes]:
    """Return the nodes of each line of a table's label or heading, where a newline after a short line is a break."""
    *ended, _ = text.source.split("\n")
    newlines_break = all(len(line) <= _LONGEST_TYPED_LINE for line in ended)
    return split_lines(inline(text, typeset, newlines_break=newlines_break))


def with_breaks(lines: Sequence[Nodes]) -> Nodes:
    """Return the lines as one run of nodes, with a break between each two."""
    return tuple(node for line in lines for node in (LineBreak(), *line))[1:]


def _superscript_as_text(text: str) -> str:
    """Return a power as "^2" and a footnote's mark as "[a]". A symbol or the end of an ordinal needs no sign."""
    if re.match(r"[-−+]?\d", text):
        return f"^{text}"
    return text if re.fullmatch(r"\W+|st|nd|rd|th|er|re", text) else f"[{text}]"


def _math_as_text(tex: str) -> str:
    if "\\" not in tex:
        return re.sub(r"(?<![\^_])\{([^{}]*)\}|\{(\w)\}", r"\1\2", tex)
    from pylatexenc.latex2text import LatexNodes2Text

    return " ".join(LatexNodes2Text().latex_to_text(f"${tex}$").split())


def _words_of(node: Node) -> str:
    if isinstance(node, Math):
        return _math_as_text(node.text)
    if isinstance(node, Superscript):
        return _superscript_as_text(node.text)
    if isinstance(node, Leaf):
        return node.text
    if isinstance(node, LineBreak):
        return " "
    return words(node.children)


def words(nodes: Iterable[Node]) -> str:
    """Return the nodes as plain text, with no markup."""
    return "".join(map(_words_of, nodes))


def printed_characters(nodes: Nodes) -> str:
    """Return the characters that the nodes take room for on a page, where a superscript needs no sign."""
    return words(rewritten(nodes, lambda node: Plain(node.text) if isinstance(node, Superscript) else node))


def plain(text: Text) -> str:
    """Return the text on one line, with no markup."""
    return " ".join(map(words, split_lines(inline(text, typeset=False))))
