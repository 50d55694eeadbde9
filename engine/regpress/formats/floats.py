"""Lets text flow past a table or figure that would leave a gap at the foot of a page, as LaTeX's floats do.

CSS has no such thing. So the pages are laid out once to measure each block, the blocks are put in a better order by
replaying the page breaks with those heights, and the pages are laid out again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import Comment, Element

# In CSS pixels.
_MARGIN = 96
_SPACING = 16
# As a share of the page.
_GAP_WORTH_FILLING = 0.14


class _FlowBlock(NamedTuple):
    """One block of the document's body.

    `kind` is text (may break across pages), solid, float, heading, tied or barrier (no float may pass it).

    A tied block stays with the block before it, unless that is a float.
    """

    kind: str
    # The comment that marks the block, then its elements.
    elements: list[Element]


class _Position(NamedTuple):
    """The page on which a block starts, and its top and bottom there."""

    page: int
    top: float
    bottom: float


@dataclass
class _BlockGroup:
    """Blocks that must stay together."""

    kind: str
    indices: list[int]
    height: float


def _marked_kind(element: Any) -> str | None:
    if element.tag is Comment and element.text.startswith("block "):
        return element.text.removeprefix("block ")
    return None


class BlockFlow:
    """The blocks of a parsed page, each of which follows a comment such as `<!--block float-->`."""

    def __init__(self, root: Element) -> None:
        self._parent = next((parent for parent in root.iter() if any(map(_marked_kind, parent))), root)
        self._blocks: list[_FlowBlock] = []
        for element in self._parent:
            kind = _marked_kind(element)
            if kind == "end":
                break
            if kind:
                self._blocks.append(_FlowBlock(kind, [element]))
            elif self._blocks:
                self._blocks[-1].elements.append(element)
        # WeasyPrint reports where an element is only if it has an id.
        self._anchors = [
            block.elements[1].attrib.setdefault("id", f"block-{index}") if len(block.elements) > 1 else ""
            for index, block in enumerate(self._blocks)
        ]

    def rearrange(self, order: Sequence[int]) -> None:
        elements = [element for index in order for element in self._blocks[index].elements]
        start = list(self._parent).index(self._blocks[0].elements[0])
        self._parent[start : start + len(elements)] = elements

    def better_order(self, pages: Sequence[Any]) -> list[int] | None:
        """Return the blocks' indices in an order that leaves smaller gaps than these pages have, if there is one."""
        by_anchor = {}
        for number, page in enumerate(pages):
            for anchor, (_, top, _, bottom) in page.anchors.items():
                by_anchor[anchor] = _Position(number, top - _MARGIN, bottom - _MARGIN)
        if not self._anchors or not all(anchor in by_anchor for anchor in self._anchors):
            return None
        positions = [by_anchor[anchor] for anchor in self._anchors]
        page_height = pages[0].height - 2 * _MARGIN
        order = _reordered(self._groups(positions, page_height), positions[0].top, page_height)
        return None if order == sorted(order) else order

    def _groups(self, positions: Sequence[_Position], page_height: float) -> list[_BlockGroup]:
        groups: list[_BlockGroup] = []
        for index, block in enumerate(self._blocks):
            following = positions[index + 1] if index + 1 < len(positions) else None
            height = _height(positions[index], following, page_height)
            follows_heading = bool(groups) and groups[-1].kind in ("heading", "barrier")
            is_tied = block.kind == "tied" and bool(groups) and groups[-1].kind != "float"
            if is_tied or (follows_heading and block.kind == "text"):
                groups[-1].indices.append(index)
                groups[-1].height += height
            else:
                groups.append(_BlockGroup("text" if block.kind == "tied" else block.kind, [index], height))
        return groups


def _height(position: _Position, following: _Position | None, page_height: float) -> float:
    """Return the height that a block takes, with the space after it."""
    on_first_page = position.bottom - position.top
    if following and following.page == position.page:
        return following.top - position.top
    if following and following.top > 2 * _SPACING:
        whole_pages = following.page - position.page - 1
        return on_first_page + whole_pages * page_height + following.top
    return on_first_page + _SPACING


def _reordered(groups: Sequence[_BlockGroup], used: float, page_height: float) -> list[int]:
    """Return the blocks' indices in a better order, found by replaying the page breaks.

    `used` is how much of the first page is full.
    """
    order: list[int] = []
    waiting: list[_BlockGroup] = []

    def fits(group: _BlockGroup) -> bool:
        return used + group.height - _SPACING <= page_height

    def place(group: _BlockGroup) -> None:
        nonlocal used
        order.extend(group.indices)
        if group.kind in ("solid", "float") and not fits(group):
            used = 0
        used = (used + group.height) % page_height

    def place_waiting() -> None:
        while waiting:
            place(waiting.pop(0))

    for group in groups:
        overflows = not fits(group)
        leaves_gap = overflows and page_height - used > _GAP_WORTH_FILLING * page_height
        if group.kind == "float" and (waiting or leaves_gap):
            waiting.append(group)
            continue
        if group.kind == "barrier" or (group.kind != "text" and overflows):
            place_waiting()
        place(group)
        if overflows:
            place_waiting()
    place_waiting()
    return order
