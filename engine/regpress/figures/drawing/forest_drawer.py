"""Draws a forest plot. Lengths are in points."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import Polygon, Rectangle
from matplotlib.transforms import Bbox

from regpress.figures.diagrams import ForestRow, ForestTable
from regpress.figures.drawing.diagram_drawer import DiagramDrawer
from regpress.figures.drawing.measure import Ruler
from regpress.figures.drawing.plot_drawer import HeightRange, PlotRoom
from regpress.figures.drawing.ticks import Ticks, ticks_for
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY
from regpress.figures.scales import Scale
from regpress.figures.variables import Variable
from regpress.text.inline import Text, on_one_line

# In ems: the indent under a heading, the least and the usual space between rows, and the shortest axis.
_INDENT = 0.9
_LEADING = (0.1, 0.55)
_MIN_AXIS = 6
# The share of the width that the intervals should have.
_AXIS_SHARE = 0.3
_STRIPE = "#f3f3f3"


class _Setting(NamedTuple):
    """One way to set the text."""

    # The labels' greatest share of the width, and the space between columns in ems.
    label_share: float
    gap: float
    # Whether a column that only headings fill is written out in their rows.
    folds_columns: bool = False
    # Whether the brackets of a cell go on a second line.
    breaks_cells: bool = False


_SETTINGS = (
    _Setting(0.36, 1.3),
    _Setting(0.26, 0.8),
    _Setting(0.26, 0.7, folds_columns=True),
    _Setting(0.2, 0.6, folds_columns=True, breaks_cells=True),
)


class _Column(NamedTuple):
    # The heading, and then a string for each row.
    words: list[str]
    width: float


class ForestDrawer(DiagramDrawer):
    """Takes the first way to set the text that leaves the intervals their share of the width."""

    axis_length: float

    def __init__(self, figure: Any, ruler: Ruler, table: ForestTable, cell: PlotRoom) -> None:
        super().__init__(figure, ruler, cell)
        self.table = table
        for setting in _SETTINGS:
            self._set_text(setting)
            if self.axis_length >= _AXIS_SHARE * cell.width:
                break
        self.is_squeezed = self.axis_length < _MIN_AXIS * self.size
        self.axis_length = max(self.axis_length, self.size)
        self.scale = Scale("x", table.axis, [Variable.of(table.limits)], Text(), set())
        self.ticks = self._fitted_ticks()
        self.captions = self._captions()
        texts = zip(self.labels.words, self.folded, *(column.words for column in self.columns.values()))
        self.line_heights = np.array([max(map(self._height, row)) for row in texts])
        under = sum(max(self._height(words) for _, words, _ in line) + 0.3 * self.size for line in self.captions)
        self.foot = 1.9 * self.size + under
        self.filled = self.line_heights.sum() + 0.4 * self.size + self.foot
        self.heights = HeightRange(*(self.filled + len(self.line_heights) * space * self.size for space in _LEADING))

    def _height(self, words: str) -> float:
        return max(self.ruler.height(words, self.size), self.size)

    def _set_text(self, setting: _Setting) -> None:
        table = self.table
        self.gap = setting.gap * self.size
        self.columns: dict[int, _Column] = {}
        folded: list[list[str]] = [[] for _ in table.rows]
        for index, heading in enumerate(table.headings):
            cells = [lettering(row.cells[index]) for row in table.rows]
            if setting.folds_columns and all(row.role == "heading" for row in table.rows if row.cells[index]):
                for parts, words in zip(folded, cells):
                    parts += [f"{lettering(on_one_line(heading))}: {words}"] if words else []
                continue
            cells = [words.replace(" (", "\n(", 1) if setting.breaks_cells else words for words in cells]
            cells = [self.ruler.wrapped(words, 0.3 * self.cell.width, self.size) for words in cells]
            widest = max(self.ruler.width(words, self.size) for words in cells)
            title = lettering(heading)
            longest_word = max(
                (self.ruler.width(word, self.size, "bold") for word in title.split() if "$" not in word), default=0
            )
            title = self.ruler.wrapped(title, max(widest, longest_word, 4 * self.gap), self.size, "bold")
            self.columns[index] = _Column([title, *cells], max(widest, self.ruler.width(title, self.size, "bold")))
        self.folded = ["", *("; ".join(parts) for parts in folded)]
        self.labels = self._labels(setting.label_share * self.cell.width)
        taken = self.labels.width + sum(column.width + self.gap for column in self.columns.values())
        # The last tick's label reaches past the axis.
        ends_with_axis = all(index < table.columns_before for index in self.columns)
        self.axis_length = self.cell.width - taken - self.gap - ends_with_axis * self.size
        before = [column.width + self.gap for index, column in self.columns.items() if index < table.columns_before]
        self.axis_left = self.labels.width + self.gap + sum(before)

    def _labels(self, room: float) -> _Column:
        """Return the rows' labels. A heading runs on over the empty cells beside it."""
        labels = [self.ruler.wrapped(lettering(self.table.label_heading), room, self.size, "bold")]
        widths = [self.ruler.width(labels[0], self.size, "bold")]
        for row in self.table.rows:
            indent = row.is_indented * _INDENT * self.size
            runs_on = row.role == "heading" and not any(row.cells[: self.table.columns_before])
            limit = max(room, 0.42 * self.cell.width) if runs_on else room - indent
            labels.append(self.ruler.wrapped(lettering(row.label), limit, self.size, _weight(row)))
            width = self.ruler.width(labels[-1], self.size, _weight(row)) + indent
            widths.append(min(width, room) if runs_on else width)
        return _Column(labels, max(widths))

    def _along(self, values: Any) -> Any:
        """Return the distances of these values from the left of the diagram. Those past a limit are at that limit."""
        low, high = self.scale.to_linear(np.array(self.table.limits))
        linear = self.scale.to_linear(np.clip(np.array(values, dtype=float), *self.table.limits))
        return self.axis_left + (linear - low) / (high - low) * self.axis_length

    def _fitted_ticks(self) -> Ticks:
        """Return the most ticks whose labels do not touch, or all of the figure's own breaks."""
        for most in range(7, 1, -1):
            ticks = ticks_for(self.scale, self.table.limits, np.array([0.5]), most)
            widths = np.array([self.ruler.width(label, self.size) + 0.7 * self.size for label in ticks.labels])
            if (np.abs(np.diff(self._along(ticks.places))) >= (widths[1:] + widths[:-1]) / 2).all():
                break
        return ticks

    def _captions(self) -> list[list[tuple[float, str, str]]]:
        """Return the lines under the axis, as the place, the words and the alignment of each text in them."""
        width = self.cell.width
        lines = []
        if self.table.directions:
            middle = float(self._along(self.table.guides[0]))
            left, right = map(lettering, self.table.directions)
            start, end = middle - self.size / 2, middle + self.size / 2
            lines.append(
                [
                    (start, self.ruler.wrapped(f"← {left}", start, self.size), "right"),
                    (end, self.ruler.wrapped(f"{right} →", width - end, self.size), "left"),
                ]
            )
        if self.table.axis.title:
            words = self.ruler.wrapped(lettering(self.table.axis.title), width, self.size)
            half = self.ruler.width(words, self.size) / 2
            lines.append([(min(max(self.axis_left + self.axis_length / 2, half), width - half), words, "center")])
        return lines

    def draw(self, box: Bbox) -> None:
        leading = min((box.height - self.filled) / len(self.line_heights), 2 * _LEADING[1] * self.size)
        heights = self.line_heights + max(leading, 0)
        bottoms = box.y1 - np.cumsum(heights)
        bottoms[1:] -= 0.2 * self.size
        middles = bottoms + heights / 2
        base = bottoms[-1] - 0.2 * self.size
        self._draw_stripes(box, bottoms[1:], heights[1:])
        self._draw_text(box, middles, bottoms[0] + max(leading, 0.3 * self.size) / 2)
        self.line([box.x0, box.x1], [bottoms[0]] * 2)
        for x in box.x0 + self._along(self.table.guides):
            self.line([x, x], [base, bottoms[0]], color=GREY)
        for row, y in zip(self.table.rows, middles[1:]):
            self._draw_interval(row, box.x0, y)
        self._draw_axis(box.x0, base)

    def _draw_stripes(self, box: Bbox, bottoms: Any, heights: Any) -> None:
        """Shade every second block of a heading and its rows, to lead the eye across."""
        blocks = np.cumsum([not row.is_indented for row in self.table.rows])
        for block in range(2, blocks[-1] + 1, 2):
            corner = (box.x0, bottoms[blocks == block].min())
            self.add(Rectangle(corner, box.width, heights[blocks == block].sum(), color=_STRIPE, linewidth=0))

    def _draw_text(self, box: Bbox, middles: Any, heading_bottom: float) -> None:
        self.write(box.x0, heading_bottom, self.labels.words[0], ha="left", va="bottom", weight="bold")
        for row, label, folded, y in zip(self.table.rows, self.labels.words[1:], self.folded[1:], middles[1:]):
            self.write(box.x0 + row.is_indented * _INDENT * self.size, y, label, ha="left", weight=_weight(row))
            self.write(box.x1, y, folded, ha="right")
        left = box.x0 + self.labels.width + self.gap
        for index, (words, width) in self.columns.items():
            x = left + width / 2 + (index >= self.table.columns_before) * (self.axis_length + self.gap)
            self.write(x, heading_bottom, words[0], va="bottom", weight="bold")
            for cell, y in zip(words[1:], middles[1:]):
                self.write(x, y, cell)
            left += width + self.gap

    def _draw_interval(self, row: ForestRow, left: float, y: float) -> None:
        color = self.table.color
        estimate, low, high = row.numbers
        least, greatest = self.table.limits
        x, start, end = left + self._along(row.numbers)
        if row.role == "overall" and least <= low <= high <= greatest:
            half = 0.38 * self.size
            self.add(Polygon([(start, y), (x, y + half), (end, y), (x, y - half)], color=color, linewidth=0))
            return
        self.line([start, end], [y, y], 1, color)
        if low < least or estimate < least:
            self.arrowhead(left + self.axis_left, y, "<", color)
        if high > greatest or estimate > greatest:
            self.arrowhead(left + self.axis_left + self.axis_length, y, ">", color)
        if least <= estimate <= greatest:
            fill = "white" if row.role == "reference" else color
            self.mark(x, y, "D" if row.role == "overall" else "s", 4, color, markerfacecolor=fill)

    def _draw_axis(self, left: float, y: float) -> None:
        self.line(left + self._along(self.table.limits), [y, y], color=GREY)
        for x, label in zip(left + self._along(self.ticks.places), self.ticks.labels):
            self.line([x, x], [y, y - 0.35 * self.size], color=GREY)
            self.write(x, y - 0.6 * self.size, label, va="top")
        y -= 1.9 * self.size
        for line in self.captions:
            for x, words, align in line:
                self.write(left + x, y, words, ha=align, va="top")
            y -= max(self._height(words) for _, words, _ in line) + 0.3 * self.size


def _weight(row: ForestRow) -> str:
    return "bold" if row.role in ("heading", "overall") else "normal"
