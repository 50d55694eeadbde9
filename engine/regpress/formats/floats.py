"""Lets text flow past a table or figure that would leave a gap at the foot of a page, as LaTeX's floats do.

CSS has no such thing. So the pages are laid out once to measure each block, the blocks are put in a better order by
replaying the page breaks with those heights, and the pages are laid out again.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_MARK = re.compile(r"<!--block (\w+)-->")
# In CSS pixels.
_MARGIN, _SPACING = 96, 16
_GAP_WORTH_FILLING = 0.14


class Block(NamedTuple):
    """`kind` is text (may break across pages), solid, float, heading, tied (to the block before) or barrier."""

    kind: str
    html: str
    anchor: str


class Flow:
    def __init__(self, html: str) -> None:
        self.before, *rest = _MARK.split(html)
        self.after, self.blocks = rest[-1] if rest else "", []
        for index, (kind, source) in enumerate(zip(rest[:-2:2], rest[1::2])):
            own = re.match(r'\s*<[^>]*? id="([^"]+)"', source)
            anchor = own[1] if own else f"block-{index}"
            self.blocks.append(
                Block(kind, source if own else re.sub(r"<\w+", rf'\g<0> id="{anchor}"', source, count=1), anchor)
            )

    def html(self, order: Sequence[int] | None = None) -> str:
        return "".join(
            [self.before, *(self.blocks[index].html for index in order or range(len(self.blocks))), self.after]
        )

    def better_order(self, pages: Sequence[Any]) -> list[int] | None:
        boxes = {
            name: (n, box[1] - _MARGIN, box[3] - _MARGIN)
            for n, page in enumerate(pages)
            for name, box in page.anchors.items()
        }
        if not self.blocks or any(block.anchor not in boxes for block in self.blocks):
            return None
        room = pages[0].height - 2 * _MARGIN
        order = _reordered(self._runs(boxes, room), boxes[self.blocks[0].anchor][1], room)
        return None if order == sorted(order) else order

    def _runs(self, boxes: Mapping[str, tuple[int, float, float]], room: float) -> list[tuple[str, list[int], float]]:
        """Blocks that must stay together, with their kind and height."""
        runs: list[tuple[str, list[int], float]] = []
        places = [boxes[block.anchor] for block in self.blocks]
        for index, (block, (page, top, bottom), following) in enumerate(zip(self.blocks, places, [*places[1:], None])):
            height = bottom - top + _SPACING
            if following and following[0] == page:
                height = following[1] - top
            elif following and following[1] > 2 * _SPACING:
                height = bottom - top + (following[0] - page - 1) * room + following[1]
            if runs and (block.kind == "tied" or (runs[-1][0] in ("heading", "barrier") and block.kind == "text")):
                runs[-1] = (runs[-1][0], [*runs[-1][1], index], runs[-1][2] + height)
            else:
                runs.append((block.kind, [index], height))
        return runs


def _reordered(runs: Sequence[tuple[str, list[int], float]], used: float, room: float) -> list[int]:
    order: list[int] = []
    waiting: list[tuple[list[int], float]] = []

    def place(indices: list[int], height: float, is_solid: bool) -> None:
        nonlocal used
        order.extend(indices)
        used = height % room if is_solid and used + height - _SPACING > room else (used + height) % room

    def release() -> None:
        while waiting:
            place(*waiting.pop(0), is_solid=True)

    for kind, indices, height in runs:
        fits = used + height - _SPACING <= room
        if kind == "float" and (waiting or (not fits and room - used > _GAP_WORTH_FILLING * room)):
            waiting.append((indices, height))
            continue
        if kind == "barrier" or (kind != "text" and not fits):
            release()
        place(indices, height, kind in ("solid", "float"))
        if not fits:
            release()
    release()
    return order
