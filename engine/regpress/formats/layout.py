"""Fits a document's tables to its pages, and says how each block behaves at the foot of one."""

from dataclasses import dataclass, field, replace

from regpress.document import nodes
from regpress.document.document import TEXT_BLOCKS, Document
from regpress.formats.page_fit import Page, Piece, fitted, for_browser
from regpress.text.nodes import Node, Nodes, rewritten, walk

# The size of the running text.
POINTS = 11
# In ems: what a box or a list takes from the width of a table inside it.
_INSET = 2.5


@dataclass(frozen=True, kw_only=True)
class FittedTable(nodes.TableExhibit):
    """A table with the pieces in which it is set: one, unless it had to be split by columns."""

    pieces: tuple[Piece, ...] = field(hash=False)
    # Whether its digits are as wide as `measure.py` takes them to be.
    in_usual_font: bool
    # What a browser prints in place of a table that is too wide for paper.
    printed_pieces: tuple[Piece, ...] = field(default=(), hash=False)


def text_block(document: Document) -> Page:
    width, height = TEXT_BLOCKS[document.spec.paper]
    return Page(width * 72 / POINTS, height * 72 / POINTS)


def on_pages(blocks: Nodes, page: Page) -> Nodes:
    """Return the blocks, with each table replaced by a `FittedTable`."""
    narrower = replace(page, width=page.width - _INSET)

    def change(node: Node) -> Node:
        if not isinstance(node, nodes.TableExhibit):
            return node
        pieces = fitted(node.table, narrower if node.is_inset else page)
        return FittedTable(**vars(node), pieces=tuple(pieces), in_usual_font=page.digits == 1)

    return rewritten(blocks, change)


def on_screen(blocks: Nodes) -> Nodes:
    """Return the blocks with each table replaced by a `FittedTable` for a browser, which shows it whole."""

    def change(node: Node) -> Node:
        if not isinstance(node, nodes.TableExhibit):
            return node
        whole, printed = for_browser(node.table)
        return FittedTable(**vars(node), pieces=(whole,), in_usual_font=False, printed_pieces=tuple(printed))

    return rewritten(blocks, change)


def _takes_several_pages(block: Node) -> bool:
    """Return whether the block is a table that is long, turned or split by columns."""
    pieces = block.pieces if isinstance(block, FittedTable) else ()
    return any(piece.long or piece.landscape or not piece.last for piece in pieces)


def _is_float(block: Node) -> bool:
    """Return whether text may flow past this block of the body."""
    return isinstance(block, nodes.Exhibit) and block.floats and not _takes_several_pages(block)


def holds_fixed_exhibit(block: Node) -> bool:
    """Return whether the block is or holds a numbered table or figure that stays in place, so no float may pass it."""
    return not _is_float(block) and any(isinstance(node, nodes.Exhibit) and node.number for node in walk([block]))


def flow(block: Node) -> str:
    """Return how the block behaves at a page break, as one of the kinds that `floats.py` knows."""
    if holds_fixed_exhibit(block) or _takes_several_pages(block):
        return "barrier"
    match block:
        case nodes.Exhibit():
            return "float" if block.floats else "solid"
        case nodes.Equation() | nodes.Paragraph(continued=True):
            return "tied"
        case nodes.Heading() if block.level > 1:
            return "heading"
        case nodes.Heading() | nodes.Appendix() | nodes.PageBreak() | nodes.Exercise() | nodes.Solution():
            return "barrier"
        case nodes.Box() | nodes.Headlines() | nodes.Listing(is_short=True):
            return "solid"
    return "text"
