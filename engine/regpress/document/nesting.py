"""Keeps blocks out of the places that hold only a line of text, where no format can set them."""

from dataclasses import replace

from regpress.document.nodes import Block, Equation, Figure, Footnote, Heading, TableExhibit
from regpress.notices.faults import Fault
from regpress.text.nodes import Emphasis, Link, Math, Node, Nodes, Strong, Struck, rewritten, walk

_LINE_HOLDERS: dict[type[Node], str] = {
    Heading: "a heading",
    TableExhibit: "a typed table or its caption",
    Figure: "a caption",
    Link: "a link",
    Struck: "struck text",
}
# These can hold a displayed formula, as the statement of a theorem does.
_PASSAGE_HOLDERS: dict[type[Node], str] = {Footnote: "a footnote", Emphasis: "italic text", Strong: "bold text"}


def _formula_in_line(node: Node) -> Node:
    return Math(node.text, place=node.place) if isinstance(node, Equation) and not node.numbered else node


def _formula_in_footnote(node: Node) -> Node:
    return replace(node, in_footnote=True) if isinstance(node, Equation) else node


def _misplaced(block: Node, holder: str) -> Fault:
    return Fault(
        "block_in_a_line",
        "a table, figure, listing or numbered formula cannot stand in {holder}; move it out, or leave a blank line "
        "before it",
        holder=holder,
        at=block,
    )


def _check_node(node: Node) -> Node:
    if holder := _LINE_HOLDERS.get(type(node)):
        node = node.with_parts(lambda parts: rewritten(parts, _formula_in_line))
        for part in walk(node.parts()):
            if isinstance(part, Block):
                raise _misplaced(part, holder)
    if holder := _PASSAGE_HOLDERS.get(type(node)):
        for part in node.parts():
            if isinstance(part, Block) and not isinstance(part, Equation):
                raise _misplaced(part, holder)
    if isinstance(node, Footnote):
        node = node.with_parts(lambda parts: rewritten(parts, _formula_in_footnote))
    return node


def with_checked_nesting(blocks: Nodes) -> Nodes:
    """Return the blocks, after checking that no heading, caption or other line of text holds a block.

    A displayed formula with no number is set within the line that holds it. Any other block there is refused.
    """
    return rewritten(blocks, _check_node)
