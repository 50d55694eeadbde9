"""Parses a body's Markdown into the blocks of a document."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mdit_py_plugins.footnote import footnote_plugin

from regpress.document import nodes
from regpress.document.attachments import Images, checked_address
from regpress.document.directives import CallEnd, CallStart
from regpress.document.headlines import side_by_side
from regpress.document.listings import listing
from regpress.document.macros import Macros, as_formulas
from regpress.document.nesting import with_checked_nesting
from regpress.document.pandoc import pandoc_plugin
from regpress.document.pipe_tables import pipe_table
from regpress.document.unread import refuse_front_matter, refuse_half_closed_display, unread_markup
from regpress.notices.faults import Fault, Faults, blame
from regpress.notices.notice import Notice, Place
from regpress.text.catalogue import word
from regpress.text.markup import InlineReader, Parsed, TokenTree, nested, parser, words
from regpress.text.nodes import Code, Link, Math, Node, Nodes, Plain
from regpress.text.placeholders import FoundMath, Placeholders, without_math

_ATTRIBUTES = re.compile(r"\s*\{((?:\s*(?:#[\w:-]+|-|\.unnumbered|width=\d+%))+)\s*\}\s*$")
_CAPTION_START = re.compile(r"(Table)?: ")
_CONTAINERS: dict[str, type[Node]] = {
    "bullet_list": nodes.BulletList,
    "list_item": nodes.Item,
    "blockquote": nodes.Quotation,
    "hr": nodes.Rule,
    "page_break": nodes.PageBreak,
}


class _Attributes(NamedTuple):
    label: str | None = None
    numbered: bool = True
    # A share of the text's width.
    width: float | None = None


def _split_attributes(inlines: Sequence[TokenTree]) -> tuple[Sequence[TokenTree], _Attributes]:
    """Return the inlines without a trailing `{#label}`, `{-}` or `{width=50%}`, and what that held."""
    found = _ATTRIBUTES.search(inlines[-1].content) if inlines and inlines[-1].name == "text" else None
    if not found:
        return inlines, _Attributes()
    label = re.search(r"#([\w:-]+)", found[1])
    width = re.search(r"width=(\d+)", found[1])
    attributes = _Attributes(
        label=label[1] if label else None,
        numbered={"-", ".unnumbered"}.isdisjoint(found[1].split()),
        width=min(int(width[1]), 100) / 100 if width else None,
    )
    last = replace(inlines[-1], content=inlines[-1].content[: found.start()])
    return [*inlines[:-1], last], attributes


def _is_blank(syntax: TokenTree) -> bool:
    return syntax.name == "text" and not syntax.content.strip()


def _split_at_blocks(paragraph: TokenTree, inlines: Nodes) -> list[Node]:
    """Return a paragraph as blocks, divided at each table or equation in the middle of it."""
    runs: list[Node | list[Node]] = []
    for node in inlines:
        if isinstance(node, nodes.Block):
            runs.append(node)
        elif runs and isinstance(runs[-1], list):
            runs[-1].append(node)
        elif not isinstance(node, Plain):
            runs.append([node])
        elif node.text.strip():
            runs.append([Plain(node.text.lstrip())])
    empty = nodes.Paragraph(tight=paragraph.token.hidden, place=paragraph.place)
    return [
        replace(empty, children=tuple(run), continued=index > 0) if isinstance(run, list) else run
        for index, run in enumerate(runs)
    ]


def _nest_call_blocks(blocks: Sequence[Node]) -> Nodes:
    """Moves what lies between the two ends of a `{% call %}` into the box, exercise or solution that it made."""
    openings: list[CallStart] = []
    contents: list[list[Node]] = [[]]
    for block in blocks:
        if isinstance(block, CallStart):
            openings.append(block)
            contents.append([])
        elif not isinstance(block, CallEnd):
            contents[-1].append(block)
        elif openings:
            container = replace(openings.pop().container, children=tuple(contents.pop()))
            contents[-1].append(container)
        else:
            raise Fault(
                "block_ends_in_list",
                "this block ends inside a list or a quotation that it did not start in; check the indentation",
                at=block,
            )
    if openings:
        raise Fault(
            "block_starts_in_list",
            "this block starts inside a list or a quotation that it does not end in; check the indentation",
            at=openings[-1],
        )
    return tuple(contents[0])


class BodyReader(InlineReader):
    """Reads a body's Markdown.

    `read_citations` makes the nodes of a text that may hold citations, if there is a bibliography.
    """

    def __init__(
        self,
        placeholders: Placeholders,
        images: Images,
        faults: Faults,
        read_citations: Callable[[str, Place | None], Nodes] | None,
    ) -> None:
        super().__init__(placeholders, typeset=True)
        self._images = images
        self._faults = faults
        self._read_citations = read_citations
        self._macros = Macros()
        self._footnotes: dict[int, TokenTree] = {}
        self._warnings: list[Notice] = []
        self._is_in_link = False
        self._is_in_footnote = False

    def read(self, markdown: str, places: Sequence[Place | None]) -> tuple[Nodes, list[Notice]]:
        """Return the blocks, and warnings. `places` has the place of each line."""
        refuse_front_matter(markdown, places)
        refuse_half_closed_display(markdown, places)
        source, places = without_math(as_formulas(markdown), places, self.placeholders, self._formula)
        markdown_parser = parser(word("document.quotation_marks")).use(footnote_plugin).use(pandoc_plugin)
        tokens = markdown_parser.parse(source)
        syntaxes = nested(tokens, places)
        self._warnings += unread_markup(syntaxes, source)
        body = []
        for syntax in syntaxes:
            if syntax.name == "footnote_block":
                self._footnotes = {note.token.meta["id"]: note for note in syntax.children if note.name == "footnote"}
            elif syntax.name != "footnote":
                body.append(syntax)
        return with_checked_nesting(self._blocks(body)), self._warnings

    def _formula(self, formula: FoundMath) -> Node:
        with blame(formula.place):
            tex = self._macros.expand(formula.tex)
        if not tex:
            return Plain("")
        if formula.is_display:
            return nodes.Equation(text=tex, label=formula.label, numbered=formula.is_numbered, place=formula.place)
        return Math(tex, place=formula.place)

    def literal(self, shielded: str, place: Place | None) -> Nodes:
        if self._read_citations and not self._is_in_link:
            return self._read_citations(shielded, place)
        return super().literal(shielded, place)

    def inline(self, syntax: TokenTree) -> Nodes:
        if syntax.name == "footnote_ref":
            return self._footnote(syntax)
        if syntax.name == "link":
            return self._link(syntax)
        if syntax.name == "image":
            image = self._image(syntax)
            return (image,) if image else ()
        return super().inline(syntax)

    def _link(self, link: TokenTree) -> Nodes:
        self._is_in_link = True
        children = self.inlines(link.children)
        self._is_in_link = False
        with self._faults.catching(link.place):
            return (Link(checked_address(str(link.token.attrs["href"])), children=children, place=link.place),)
        return children

    def _image(self, image: TokenTree, width: float | None = None) -> nodes.Image | None:
        title = self.placeholders.restored(str(image.token.attrs.get("title", "")))
        alt = title or words(self.inlines(image.children))
        if not alt:
            alt = word("document.image")
            undescribed = Notice(
                "image_without_text",
                'this image has no text for readers who cannot see it; add some, as in ![](file.png "A map of Chile")',
                at=image.place,
            )
            self._warnings.append(undescribed)
        with self._faults.catching(image.place):
            return self._images.load(str(image.token.attrs["src"]), alt, width)
        return None

    def _footnote(self, mark: TokenTree) -> Nodes:
        if self._is_in_footnote:
            raise Fault(
                "footnote_in_footnote",
                "a footnote cannot hold another; put the second one's text in parentheses",
                at=mark.place,
            )
        identity = mark.token.meta["id"]
        self._is_in_footnote = True
        children = tuple(self._flattened(self._footnotes[identity].children))
        self._is_in_footnote = False
        return (nodes.Footnote(identity=identity, children=children[:-1], place=mark.place),)

    def _flattened(self, blocks: Sequence[TokenTree]) -> Iterator[Node]:
        """Yield the inline nodes of these blocks, with a space after each block."""
        for block in blocks:
            if block.name in ("paragraph", "heading", "th", "td"):
                yield from self.inlines([child for child in block.children if child.name != "footnote_anchor"])
                yield Plain(" ")
            elif block.name in ("fence", "code_block"):
                yield Code(" ".join(self.placeholders.restored(block.content).split()))
                yield Plain(" ")
            else:
                yield from self._flattened(block.children)

    def _blocks(self, syntaxes: Sequence[TokenTree]) -> Nodes:
        blocks: list[Node] = []
        for syntax in syntaxes:
            if syntax.name != "paragraph":
                blocks.append(self._block(syntax))
            elif blocks and (captioned := self._captioned(blocks[-1], syntax)):
                blocks[-1] = captioned
            else:
                blocks += self._paragraph(syntax)
        return _nest_call_blocks(side_by_side(tuple(blocks)))

    def _block(self, syntax: TokenTree) -> Node:
        token = syntax.token
        place = syntax.place
        match syntax.name:
            case "heading":
                inlines, attributes = _split_attributes(syntax.children)
                return nodes.Heading(
                    children=self.inlines(inlines),
                    level=int(token.tag.removeprefix("h")),
                    label=attributes.label,
                    numbered=attributes.numbered,
                    place=place,
                )
            case "fence" | "code_block":
                language = re.split("[ ,]", token.info.strip("{}. "))[0]
                return listing(self.placeholders.restored(syntax.content), language, place)
            case "table":
                table = pipe_table(syntax, self.inlines)
                return nodes.TableExhibit(table=table, is_typed=True, numbered=False, place=place)
            case "ordered_list":
                style = {"start": token.attrs.get("start", 1), **token.meta}
                return nodes.OrderedList(children=self._blocks(syntax.children), place=place, **style)
            case "space":
                return nodes.Space(length=token.meta["length"], place=place)
            case _:
                return _CONTAINERS[syntax.name](children=self._blocks(syntax.children), place=place)

    def _paragraph(self, paragraph: TokenTree) -> list[Node]:
        """Return the blocks of a paragraph. An image alone in its paragraph is a figure."""
        inlines, attributes = _split_attributes(paragraph.children)
        if not (inlines and inlines[0].name == "image" and all(map(_is_blank, inlines[1:]))):
            return _split_at_blocks(paragraph, self.inlines(paragraph.children))
        image = self._image(inlines[0], attributes.width)
        if image is None:
            return []
        caption = self.inlines(inlines[0].children)
        numbered = bool(caption) and attributes.numbered
        figure = nodes.Figure(
            image=image, caption=caption, label=attributes.label, numbered=numbered, place=paragraph.place
        )
        return [figure]

    def _captioned(self, block: Node, paragraph: TokenTree) -> Node | None:
        """Return the table with this paragraph as its caption, or None if the paragraph is not its caption.

        Pandoc's convention: a paragraph that starts with `Table:` is the caption of the pipe table before it.
        """
        if not isinstance(block, nodes.TableExhibit) or not block.is_typed or block.table.caption:
            return None
        first, *rest = paragraph.children
        start = _CAPTION_START.match(first.content) if first.name == "text" else None
        if not start:
            return None
        inlines, attributes = _split_attributes([replace(first, content=first.content[start.end() :]), *rest])
        table = replace(block.table, caption=Parsed.of(self.inlines(inlines)))
        return replace(block, table=table, label=attributes.label, numbered=attributes.numbered)
