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


class _Block(NamedTuple):
    """`kind` is text (may break across pages), solid, float, heading, tied or barrier (no float may pass it).

    A tied block stays with the block before it, unless that is a float.
    """

    kind: str
    # The comment that marks the block, then its elements.
    elements: list[Element]


class _Extent(NamedTuple):
    page: int
    top: float
    bottom: float


@dataclass
class _Run:
    """Blocks that must stay together."""

    kind: str
    indices: list[int]
    height: float


def _marked_kind(element: Any) -> str | None:
    if element.tag is Comment and element.text.startswith("block "):
        return element.text.removeprefix("block ")
    return None


class Flow:
    """The blocks of a parsed page, each of which follows a comment such as `<!--block float-->`."""

    def __init__(self, root: Element) -> None:
        self._parent = next((parent for parent in root.iter() if any(map(_marked_kind, parent))), root)
        self._blocks: list[_Block] = []
        for element in self._parent:
            kind = _marked_kind(element)
            if kind == "end":
                break
            if kind:
                self._blocks.append(_Block(kind, [element]))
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
        """The blocks' indices in an order that leaves smaller gaps than these pages have, if there is one."""
        by_anchor = {}
        for number, page in enumerate(pages):
            for anchor, (_, top, _, bottom) in page.anchors.items():
                by_anchor[anchor] = _Extent(number, top - _MARGIN, bottom - _MARGIN)
        if not self._anchors or not all(anchor in by_anchor for anchor in self._anchors):
            return None
        extents = [by_anchor[anchor] for anchor in self._anchors]
        room = pages[0].height - 2 * _MARGIN
        order = _reordered(self._runs(extents, room), extents[0].top, room)
        return None if order == sorted(order) else order

    def _runs(self, extents: Sequence[_Extent], room: float) -> list[_Run]:
        runs: list[_Run] = []
        for index, block in enumerate(self._blocks):
            following = extents[index + 1] if index + 1 < len(extents) else None
            height = _height(extents[index], following, room)
            follows_heading = bool(runs) and runs[-1].kind in ("heading", "barrier")
            is_tied = block.kind == "tied" and bool(runs) and runs[-1].kind != "float"
            if is_tied or (follows_heading and block.kind == "text"):
                runs[-1].indices.append(index)
                runs[-1].height += height
            else:
                runs.append(_Run("text" if block.kind == "tied" else block.kind, [index], height))
        return runs


def _height(extent: _Extent, following: _Extent | None, room: float) -> float:
    """The room that a block takes, with the space after it."""
    on_first_page = extent.bottom - extent.top
    if following and following.page == extent.page:
        return following.top - extent.top
    if following and following.top > 2 * _SPACING:
        whole_pages = following.page - extent.page - 1
        return on_first_page + whole_pages * room + following.top
    return on_first_page + _SPACING


def _reordered(runs: Sequence[_Run], used: float, room: float) -> list[int]:
    """Replays the page breaks. `used` is how much of the current page is full."""
    order: list[int] = []
    waiting: list[_Run] = []

    def fits(run: _Run) -> bool:
        return used + run.height - _SPACING <= room

    def place(run: _Run) -> None:
        nonlocal used
        order.extend(run.indices)
        if run.kind in ("solid", "float") and not fits(run):
            used = 0
        used = (used + run.height) % room

    def release() -> None:
        while waiting:
            place(waiting.pop(0))

    for run in runs:
        overflows = not fits(run)
        leaves_gap = overflows and room - used > _GAP_WORTH_FILLING * room
        if run.kind == "float" and (waiting or leaves_gap):
            waiting.append(run)
            continue
        if run.kind == "barrier" or (run.kind != "text" and overflows):
            release()
        place(run)
        if overflows:
            release()
    release()
    return order
