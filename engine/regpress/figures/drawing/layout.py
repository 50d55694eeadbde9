"""Divides a figure among its titles, notes and plots, by the measured sizes of their text. Lengths are in points."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.transforms import Bbox

from regpress.figures.drawing.diagram_drawer import DiagramDrawer
from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, line_spacing
from regpress.figures.drawing.plot_drawer import HeightRange, Margins, PlotDrawer, inset
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY
from regpress.text.inline import Text

# The space around a figure and between the parts of a grid, and that under a title or over a note, in ems.
EDGE = 0.4
GUTTER = 1.0
_GAP = 0.45
_NOTE_SIZE = 0.85
Drawer = PlotDrawer | DiagramDrawer


class PlotBlock:
    """A plot or a grid of blocks, with a title and a subtitle above it and notes below it."""

    def __init__(self, content: "Drawer | Sequence[PlotBlock]", columns: int = 1) -> None:
        self.content = content
        self.columns = columns
        self._em = rcParams["font.size"]
        # Each text with the height that it takes.
        self._above: list[tuple[Any, float]] = []
        self._below: list[tuple[Any, float]] = []

    def write(self, figure: Any, ruler: Ruler, width: float, title: Text, subtitle: Text, notes: Text) -> None:
        """Add the block's texts to the figure, wrapped to its width."""
        for texts, words, size, weight, style in (
            (self._above, title, rcParams["figure.titlesize"], "bold", {"ha": "center"}),
            (self._above, subtitle, self._em, "normal", {"ha": "center", "color": GREY if title else "black"}),
            (self._below, notes, self._em * _NOTE_SIZE, "normal", {"ha": "left"}),
        ):
            if words:
                lines = ruler.wrapped(lettering(words), width, size, weight)
                text = figure.text(
                    0, 0, lines, size=size, weight=weight, va="top", linespacing=line_spacing(lines), **style
                )
                text.set_transform(figure.dpi_scale_trans)
                texts.append((text, ruler.height(lines, size, weight) + _GAP * self._em))

    def drawers(self) -> Iterator[Drawer]:
        if isinstance(self.content, Drawer):
            yield self.content
        else:
            for block in self.content:
                yield from block.drawers()

    @property
    def _text_margins(self) -> Margins:
        return Margins(0, sum(height for _, height in self._below), 0, sum(height for _, height in self._above))

    def _aligned_margins(self) -> list[Margins]:
        """Return the margins around the panels of each block of a grid, which are equal along its rows and columns."""
        assert not isinstance(self.content, Drawer)
        margins = np.zeros((len(self._rows()) * self.columns, 4))
        for index, block in enumerate(self.content):
            if isinstance(block.content, Drawer):
                margins[index] = np.add(block.content.margins, block._text_margins)
        grid = margins.reshape(-1, self.columns, 4)
        grid[..., 0::2] = grid[..., 0::2].max(axis=0, keepdims=True)
        grid[..., 1::2] = grid[..., 1::2].max(axis=1, keepdims=True)
        return [Margins(*row) for row in grid.reshape(-1, 4)]

    def _rows(self) -> list[range]:
        assert not isinstance(self.content, Drawer)
        count = len(self.content)
        return [range(start, min(start + self.columns, count)) for start in range(0, count, self.columns)]

    def _row_heights(self) -> np.ndarray:
        """Return the `HeightRange` that each row of a grid needs."""
        assert not isinstance(self.content, Drawer)
        needs = [block.heights(margins) for block, margins in zip(self.content, self._aligned_margins())]
        return np.array([np.max([needs[index] for index in row], axis=0) for row in self._rows()])

    def _margins(self, aligned: Margins | None) -> Margins:
        assert isinstance(self.content, Drawer)
        return aligned or Margins(*np.add(self.content.margins, self._text_margins))

    def heights(self, aligned: Margins | None = None) -> HeightRange:
        """Return the heights that the block needs. `aligned` has its margins if it is in a grid."""
        if isinstance(self.content, Drawer):
            margins = self._margins(aligned)
            return HeightRange(*np.add(self.content.heights, margins.top + margins.bottom))
        rows = self._row_heights()
        around = self._text_margins.top + self._text_margins.bottom + (len(rows) - 1) * GUTTER * self._em
        return HeightRange(*rows.sum(axis=0) + around)

    def place(self, box: Bbox, aligned: Margins | None = None) -> None:
        """Move the block's texts and panels into this box."""
        inner = inset(box, self._text_margins)
        for texts, x, y in ((self._above, box.x0 + box.width / 2, box.y1), (self._below, box.x0, inner.y0)):
            top = y if texts is self._above else y - _GAP * self._em
            for text, height in texts:
                text.set_position((x / POINTS_PER_INCH, top / POINTS_PER_INCH))
                top -= height
        if isinstance(self.content, Drawer):
            self.content.place(inner, inset(box, self._margins(aligned)))
            return
        gutter = GUTTER * self._em
        width = cell_width(inner.width, self.columns)
        heights = _shared_out(inner.height - (len(self._rows()) - 1) * gutter, self._row_heights()[:, 1])
        tops = inner.y1 - np.cumsum(heights + gutter) + heights + gutter
        for index, (block, margins) in enumerate(zip(self.content, self._aligned_margins())):
            row, column = divmod(index, self.columns)
            left = inner.x0 + column * (width + gutter)
            block.place(Bbox.from_bounds(left, tops[row] - heights[row], width, heights[row]), margins)


def cell_width(width: float, columns: int) -> float:
    return (width - (columns - 1) * GUTTER * rcParams["font.size"]) / columns


def _shared_out(total: float, needs: np.ndarray) -> np.ndarray:
    """Divide a length as evenly as gives each part what it needs, or in proportion to the needs if it is too short."""
    level = math.inf
    for count in range(len(needs), 0, -1):
        level = min(level, (total - np.sort(needs)[count:].sum()) / count)
    return np.maximum(needs, level) if needs.sum() <= total else needs * total / needs.sum()
