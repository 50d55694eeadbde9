"""Draws a flow diagram. Lengths are in points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox

from regpress.figures.diagrams import FlowChart, FlowStage
from regpress.figures.drawing.diagram_drawer import DiagramDrawer
from regpress.figures.drawing.measure import Ruler
from regpress.figures.drawing.plot_drawer import HeightRange, PlotRoom
from regpress.figures.lettering import lettering
from regpress.figures.looks import INK
from regpress.text.inline import Text

# In ems: the space inside a box, beside one, and before a reason; and the least and the usual gap between two rows.
_PADDING = 0.5
_BESIDE = 1.2
_INDENT = 0.8
_GAPS = (0.8, 1.5)
_MIN_BOX = 11


class _Box(NamedTuple):
    """Wrapped paragraphs, of which all but the first are indented, and the size of the box around them."""

    paragraphs: list[str]
    width: float
    height: float
    is_centred: bool


class FlowDrawer(DiagramDrawer):
    """Sets exclusions beside the line that joins the first stages, and within an arm in that arm's column."""

    def __init__(self, figure: Any, ruler: Ruler, chart: FlowChart, cell: PlotRoom) -> None:
        super().__init__(figure, ruler, cell)
        beside = _BESIDE * self.size
        # The line is in the middle above arms, and otherwise further left, to give the exclusions more room.
        share = 0.5 if chart.arms else 0.25
        self.stages = self._boxes(chart.stages, min(2 * share, 0.8) * cell.width, (1 - share) * cell.width - beside)
        pitch = cell.width / max(len(chart.arms), 1)
        room = pitch - beside / 2
        arms = [[box for pair in self._boxes(arm, room, room) for box in pair if box] for arm in chart.arms]
        self.arm_rows = list(zip(*arms))
        least = min(_MIN_BOX * self.size, room)
        self.stage_width = max(least, *(box.width for _, box in self.stages))
        self.side_width = max((box.width for box, _ in self.stages if box), default=0)
        self.arm_width = max([least, *(box.width for arm in arms for box in arm)])
        self.pitch = min(pitch, self.arm_width + 4 * beside)
        self.is_squeezed = bool(arms) and self.arm_width > pitch
        boxes = [box for pair in self.stages for box in pair if box]
        self.filled = sum(box.height for box in boxes) + sum(max(box.height for box in row) for row in self.arm_rows)
        # A box at the side needs half a gap above and below, and the fork needs a second gap.
        self.gap_count = len(self.stages) - 1 + len(self.arm_rows) + bool(arms)
        self.heights = HeightRange(*(self.filled + self.gap_count * gap * self.size for gap in _GAPS))

    def _boxes(self, stages: Sequence[FlowStage], room: float, side_room: float) -> list[tuple[_Box | None, _Box]]:
        return [
            (self._box(exclusions, side_room, is_centred=False) if exclusions else None, self._box([words], room))
            for words, exclusions in stages
        ]

    def _box(self, texts: Sequence[Text], room: float, *, is_centred: bool = True) -> _Box:
        padding = 2 * _PADDING * self.size
        margins = [padding + bool(index) * _INDENT * self.size for index in range(len(texts))]
        lines = [self.ruler.wrapped(lettering(text), room - margin, self.size) for text, margin in zip(texts, margins)]
        width = max(self.ruler.width(words, self.size) + margin for words, margin in zip(lines, margins))
        return _Box(lines, width, sum(map(self._height, lines)) + padding, is_centred)

    def _height(self, words: str) -> float:
        return self.ruler.height(words, self.size) + 0.2 * self.size

    def _draw_box(self, box: _Box, left: float, top: float, width: float, height: float) -> None:
        self.add(Rectangle((left, top), width, -height, fill=False, color=INK, linewidth=0.6 * self.cell.scale))
        y = top - _PADDING * self.size - box.is_centred * (height - box.height) / 2
        for index, words in enumerate(box.paragraphs):
            x = left + (width / 2 if box.is_centred else (_PADDING + bool(index) * _INDENT) * self.size)
            self.write(x, y - self._height(words) / 2, words, ha="center" if box.is_centred else "left")
            y -= self._height(words)

    def _arrow_down(self, x: float, top: float, bottom: float) -> None:
        self.line([x, x], [top, bottom])
        self.arrowhead(x, bottom, "v")

    def draw(self, box: Bbox) -> None:
        gap = min(max(box.height - self.filled, 0) / max(self.gap_count, 1), 2 * _GAPS[1] * self.size)
        y = box.y1 - max(box.height - self.filled - gap * self.gap_count, 0) / 2
        half = self.stage_width / 2
        left_over = box.width - (box.width / 2 if self.arm_rows else half) - self.side_width
        reach = min(left_over, max(half, 2 * self.size)) if self.side_width else 0
        x = box.x0 + box.width / 2 - (0 if self.arm_rows else max(reach + self.side_width - half, 0) / 2)
        for index, (side, stage) in enumerate(self.stages):
            above = y
            if side:
                middle = y - (gap + side.height) / 2
                self.line([x, x + reach], [middle, middle])
                self.arrowhead(x + reach, middle, ">")
                self._draw_box(side, x + reach, y - gap / 2, self.side_width, side.height)
                y -= side.height
            if index:
                y -= gap
                self._arrow_down(x, above, y)
            self._draw_box(stage, x - half, y, self.stage_width, stage.height)
            y -= stage.height
        if self.arm_rows:
            self._draw_arms(x, y, gap)

    def _draw_arms(self, middle: float, y: float, gap: float) -> None:
        count = len(self.arm_rows[0])
        places = [middle + (index - (count - 1) / 2) * self.pitch for index in range(count)]
        self.line([middle, middle], [y, y - gap])
        y -= gap
        self.line([places[0], places[-1]], [y, y])
        for row in self.arm_rows:
            height = max(box.height for box in row)
            for x, box in zip(places, row):
                self._arrow_down(x, y, y - gap)
                self._draw_box(box, x - self.arm_width / 2, y - gap, self.arm_width, height)
            y -= gap + height
