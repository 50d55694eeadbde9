"""A document's blocks as Word's paragraphs and tables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from regpress.document import nodes
from regpress.formats.layout import FittedTable
from regpress.formats.word.equations import equation
from regpress.formats.word.numbering import LIST_INDENT, Numbering, numbered_as
from regpress.formats.word.pages import POINTS, PageSetup
from regpress.formats.word.runs import PLAIN, RunFormat, RunWriter
from regpress.formats.word.styles import BLUE, GREEN, GREY, ORANGE, RED, SHADE
from regpress.formats.word.tables import TableWriter, grid
from regpress.formats.word.xml import TWIPS_IN_A_POINT, TWIPS_IN_AN_INCH, Element, border, flag, margins, shading, w
from regpress.notices.faults import blame
from regpress.text.catalogue import word
from regpress.text.nodes import Node, walk

_BOLD = RunFormat(is_bold=True)
_CODE_COLORS = {"comment": GREY, "string": GREEN, "number": ORANGE, "keyword": BLUE, "name": BLUE}
# The edge and the background of each style of box.
_BOXES = {"tip": (GREEN, "F1F7F2"), "warning": (ORANGE, "FDF5EC"), "note": (BLUE, "F1F5FA")}
_ARROWS = {"up": "▲\u00a0", "down": "▼\u00a0", "": ""}
_POINTS_IN = {"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1, "em": POINTS}
# In twips.
_BOX_PADDING = 160
_EQUATION_NUMBER = 720


@dataclass(frozen=True, kw_only=True)
class BlockContext:
    """The width, style and indent with which a block is written. Lengths are in twips."""

    width: int
    style: str = "Body Text"
    indent: int = 0
    list_depth: int = 0


class BlockWriter:
    def __init__(self, runs: RunWriter, numbering: Numbering, page: PageSetup, rule_color: str) -> None:
        self.runs = runs
        self.numbering = numbering
        self.page = page
        self.rule_color = rule_color
        self._heading_numbers: dict[str, Element] = {}

    def count_headings(self, blocks: Iterable[Node]) -> None:
        """Record which headings Word can number itself.

        This is done first, as a reference to a heading depends on whether Word numbers it.
        """
        for node in walk(blocks):
            if isinstance(node, nodes.Heading) and node.number:
                counted = self.numbering.heading(node.level, node.number)
                if counted is not None:
                    self._heading_numbers[node.anchor] = counted
                    self.runs.shared.counted_headings.add(node.anchor)

    def write(self, blocks: Iterable[Node], context: BlockContext) -> list[Element]:
        return [element for block in blocks for element in self._block(block, context)]

    def _block(self, node: Node, context: BlockContext) -> list[Element]:
        match node:
            case nodes.Paragraph():
                return [self._paragraph(node, context)]
            case nodes.Heading():
                return [self._heading(node)]
            case nodes.BulletList() | nodes.OrderedList():
                return self._list(node, context)
            case nodes.Quotation():
                return self.write(node.children, replace(context, style="Block Text"))
            case nodes.Listing():
                return [self._listing(node, context)]
            case nodes.Equation():
                return self._equation(node, context)
            case FittedTable():
                return self._table(node)
            case nodes.Figure():
                return self._figure(node, context)
            case nodes.Headlines():
                return [element for row in node.rows for element in self._headlines(row, context)]
            case nodes.Box():
                return self._box(node, context)
            case nodes.Exercise():
                return [self._exercise_title(node), *self.write(node.children, context)]
            case nodes.Solution():
                title = self.runs.paragraph("Solution Title", [self.runs.run(word("document.solution"))])
                return [title, *self.write(node.children, context)]
            case nodes.AnswerSpace():
                return [self.runs.paragraph("Answer Line") for _ in range(node.lines)]
            case nodes.Source():
                content = self.runs.bookmarked(node.anchor, self.runs.of_nodes(node.children))
                return [self.runs.paragraph("Bibliography", content)]
            case nodes.Rule():
                return [self.runs.paragraph("Body Text", (), w("pBdr", border("bottom", 4, GREY)))]
            case nodes.Appendix() | nodes.PageBreak():
                return [self.gap(1, w("pageBreakBefore"))]
            case nodes.Space():
                length = re.fullmatch(r"(.*?)\s*([a-z]{2})", node.length)
                assert length is not None
                return [self.gap(max(float(length[1]) * _POINTS_IN[length[2]], 1))]
        raise TypeError(f"the Word writer has no case for {node.kind}")

    def gap(self, points: float, first: Element | None = None, last: Element | None = None) -> Element:
        """Return an empty paragraph of this height, with properties that go before and after its spacing."""
        spacing = w("spacing", before=0, after=0, line=round(points * TWIPS_IN_A_POINT), lineRule="exact")
        return self.runs.paragraph("Normal", (), first, spacing, last)

    def _indent(self, context: BlockContext) -> Element | None:
        return w("ind", left=context.indent) if context.indent else None

    def _paragraph(self, node: nodes.Paragraph, context: BlockContext, number: Element | None = None) -> Element:
        style = "Compact" if node.tight else context.style
        return self.runs.paragraph(
            style, self.runs.of_nodes(node.children), self._indent(context) if number is None else number
        )

    def _heading(self, node: nodes.Heading) -> Element:
        style = f"heading {min(node.level, 6)}"
        content = self.runs.of_nodes(node.children)
        if node.anchor in self._heading_numbers:
            return self.runs.paragraph(
                style, self.runs.bookmarked(node.anchor, content), self._heading_numbers[node.anchor]
            )
        if node.number:
            content = [
                *self.runs.bookmarked(node.anchor, [self.runs.run(node.number)]),
                self.runs.run("\u2003"),
                *content,
            ]
        else:
            content = self.runs.bookmarked(node.anchor, content)
        return self.runs.paragraph(style, content, numbered_as(0))

    def _list(self, node: Node, context: BlockContext) -> list[Element]:
        ordered = node if isinstance(node, nodes.OrderedList) else None
        identifier = self.numbering.new_list(ordered, context.list_depth)
        inside = replace(context, indent=LIST_INDENT * (context.list_depth + 1), list_depth=context.list_depth + 1)
        elements = []
        for item in node.children:
            blocks = list(item.children)
            first = blocks.pop(0) if blocks and isinstance(blocks[0], nodes.Paragraph) else nodes.Paragraph(tight=True)
            assert isinstance(first, nodes.Paragraph)
            if item is node.children[-1] and not blocks and not context.list_depth:
                # The last item has the usual space after it.
                first = replace(first, tight=False)
            elements += [self._paragraph(first, inside, numbered_as(identifier)), *self.write(blocks, inside)]
        return elements

    def _listing(self, node: nodes.Listing, context: BlockContext) -> Element:
        content = []
        for index, line in enumerate(node.lines):
            if index:
                content.append(self.runs.run(w("br")))
            content += [
                self.runs.run(text.expandtabs(4), RunFormat(color=_CODE_COLORS.get(style))) for style, text in line
            ]
        properties = (flag("keepLines", node.is_short), w("suppressAutoHyphens"), self._indent(context))
        return self.runs.paragraph("Source Code", content, *properties)

    def _equation(self, node: nodes.Equation, context: BlockContext) -> list[Element]:
        with blame(node):
            formula = self.runs.paragraph("Equation", [equation(node.text, is_display=True)])
        if not node.number:
            return [formula]
        # Text in the same paragraph would make Word set the formula as it does within a line.
        number = [self.runs.run("("), *self.runs.number(node), self.runs.run(")")]
        paragraphs = [
            self.runs.paragraph("Equation"),
            formula,
            self.runs.paragraph("Equation", number, w("jc", val="right")),
        ]
        widths = [_EQUATION_NUMBER, context.width - 2 * _EQUATION_NUMBER, _EQUATION_NUMBER]
        cells = [
            w("tc", w("tcPr", w("tcW", w=width, type="dxa"), w("vAlign", val="center")), paragraph)
            for width, paragraph in zip(widths, paragraphs)
        ]
        row = w("tr", w("trPr", w("cantSplit")), cells)
        return [grid(widths, [row], margins("tblCellMar", left=0, right=0)), self.gap(1)]

    def _label(self, node: nodes.Referable, *, is_first: bool = True) -> list[Element]:
        """Return the runs of "Table 1. ", or none if the node has no number."""
        if not node.number:
            return []
        number = self.runs.number(node, _BOLD) if is_first else [self.runs.run(node.number, _BOLD)]
        return [self.runs.run(f"{node.noun}\u00a0", _BOLD), *number, self.runs.run(". ", _BOLD)]

    def _anchored(self, node: nodes.Referable, elements: list[Element]) -> list[Element]:
        """Bookmark the elements, unless the node has a number, which holds its bookmark."""
        return elements if node.number else self.runs.bookmarked(node.anchor, elements)

    def _table(self, node: FittedTable) -> list[Element]:
        elements = []
        for piece in node.pieces:
            label = self._label(node, is_first=piece.first)
            elements += TableWriter(piece, self.runs, self.rule_color).elements(label)
        return self._anchored(node, elements)

    def _figure(self, node: nodes.Figure, context: BlockContext) -> list[Element]:
        tallest = 0.85 * (self.page.height - self.page.top - self.page.bottom) / TWIPS_IN_AN_INCH
        picture = self.runs.picture(node.image, context.width / TWIPS_IN_AN_INCH, tallest)
        words = [*self._label(node), *self.runs.of_nodes(node.caption)]
        if not words:
            return self._anchored(node, [self.runs.paragraph("Figure", picture)])
        if node.caption_above:
            caption = self.runs.paragraph("Table Caption", words, w("keepNext"))
            return self._anchored(node, [caption, self.runs.paragraph("Figure", picture, w("spacing", before=0))])
        figure = self.runs.paragraph("Figure", picture, w("keepNext"))
        return self._anchored(node, [figure, self.runs.paragraph("Image Caption", words)])

    def _headlines(self, row: Iterable[Node], context: BlockContext) -> list[Element]:
        headlines = [node for node in row if isinstance(node, nodes.Headline)]
        width = context.width // len(headlines)
        cells = []
        for headline in headlines:
            paragraphs = [
                self.runs.paragraph("Headline Label", self.runs.of_nodes(headline.children)),
                self.runs.paragraph("Headline Value", [self.runs.run(headline.value)]),
            ]
            if headline.change:
                font = RunFormat(is_bold=True, color={"good": GREEN, "bad": RED}.get(headline.verdict))
                change = self.runs.run(_ARROWS[headline.direction] + headline.change, font)
                paragraphs.append(self.runs.paragraph("Headline Label", [change]))
            if headline.comparison:
                # On a line of its own, since a line may break between a minus and a currency's sign.
                paragraphs.append(self.runs.paragraph("Headline Label", [self.runs.run(headline.comparison)]))
            edges = [border("top", 16, self.rule_color), border("left", 36, "FFFFFF"), border("right", 36, "FFFFFF")]
            cells.append(
                w("tc", w("tcPr", w("tcW", w=width, type="dxa"), w("tcBorders", edges), shading(SHADE)), paragraphs)
            )
        padding = margins("tblCellMar", top=100, left=_BOX_PADDING, bottom=100, right=_BOX_PADDING)
        return [
            self.gap(6),
            grid([width] * len(cells), [w("tr", w("trPr", w("cantSplit")), cells)], padding),
            self.gap(8),
        ]

    def _box(self, node: nodes.Box, context: BlockContext) -> list[Element]:
        """Return a table of one cell, which unlike a shaded paragraph can hold lists, code and tables."""
        edge, background = _BOXES[node.style]
        title = self.runs.paragraph("Box Title", self.runs.of_nodes(node.title, RunFormat(color=edge)))
        content = self.write(node.children, BlockContext(width=context.width - 2 * _BOX_PADDING))
        properties = w(
            "tcPr", w("tcW", w=context.width, type="dxa"), w("tcBorders", border("left", 20, edge)), shading(background)
        )
        row = w("tr", w("tc", properties, title, content, self.gap(1)))
        padding = margins("tblCellMar", top=100, left=_BOX_PADDING, right=_BOX_PADDING)
        return [self.gap(3), grid([context.width], [row], padding), self.gap(9)]

    def _exercise_title(self, node: nodes.Exercise) -> Element:
        content = [self.runs.run(f"{node.noun} "), *self.runs.number(node, PLAIN)]
        if node.title:
            content += [self.runs.run(". "), *self.runs.of_nodes(node.title)]
        if node.points:
            content.append(self.runs.run(f" ({node.points})"))
        return self.runs.paragraph("Exercise Title", content)
