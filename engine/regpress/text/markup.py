"""Parses inline Markdown into nodes, and turns nodes into plain text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from regpress.notices.notice import Place
from regpress.text.catalogue import word
from regpress.text.inline import Text, unshield
from regpress.text.language import current_language
from regpress.text.nodes import Code, Emphasis, Leaf, LineBreak, Link, Math, Node, Nodes, Plain, Strong, Struck
from regpress.text.placeholders import FoundMath, Placeholders, with_readers_point, without_math

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKED = re.compile(r"""[*_`\[<&\\$~"'\n]|--""")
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


@cache
def _inline_parser(quotation_marks: str | None) -> Any:
    return parser(quotation_marks).disable("image")


def _inline_math(formula: FoundMath) -> Node:
    return Math(formula.tex, place=formula.place)


def inline(text: Text, typeset: bool = True) -> Nodes:
    """Return the nodes of a label, a cell or a caption. `typeset` curls quotes and makes dashes."""
    if isinstance(text, Parsed):
        return text.nodes
    if not _MARKED.search(text.source):
        return (Plain(str(text)),) if text else ()
    reader = InlineReader(Placeholders(), typeset=typeset)
    source, _ = without_math(text.source, [text.place], reader.placeholders, _inline_math)
    if not _MARKED.search(source):
        return reader.text(source, text.place)
    quotation_marks = word("document.quotation_marks") if typeset else None
    tokens = _inline_parser(quotation_marks).parseInline(source)
    return reader.inlines(nested(tokens, [text.place]))


def _math_as_text(tex: str) -> str:
    if "\\" not in tex:
        return re.sub(r"(?<![\^_])\{([^{}]*)\}|\{(\w)\}", r"\1\2", tex)
    from pylatexenc.latex2text import LatexNodes2Text

    return " ".join(LatexNodes2Text().latex_to_text(f"${tex}$").split())


def _words_of(node: Node) -> str:
    if isinstance(node, Math):
        return _math_as_text(node.text)
    if isinstance(node, Leaf):
        return node.text
    if isinstance(node, LineBreak):
        return " "
    return words(node.children)


def words(nodes: Iterable[Node]) -> str:
    """Return the nodes as plain text, with no markup."""
    return "".join(map(_words_of, nodes))


def plain(text: Text) -> str:
    return words(inline(text, typeset=False))
