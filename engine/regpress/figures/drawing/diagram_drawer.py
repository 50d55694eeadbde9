"""What the drawers of diagrams share. Lengths are in points, from the figure's lower left corner."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Bbox

from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, line_spacing
from regpress.figures.drawing.plot_drawer import HeightRange, Margins, PlotRoom
from regpress.figures.looks import INK


class DiagramDrawer:
    """Takes the place of a `PlotDrawer` in a layout. A subclass fits its text to the cell's width when it is made."""

    margins = Margins(0, 0, 0, 0)
    heights: HeightRange

    def __init__(self, figure: Any, ruler: Ruler, cell: PlotRoom) -> None:
        self.figure = figure
        self.ruler = ruler
        self.cell = cell
        self.size = rcParams["xtick.labelsize"]
        self.is_squeezed = False
        self._in_points = Affine2D().scale(1 / POINTS_PER_INCH) + figure.dpi_scale_trans
        self._artists: list[Any] = []

    def fit_labels(self) -> bool:
        """Return whether the diagram has yet to be placed. Its labels never change."""
        return not self._artists

    def place(self, box: Bbox, area: Bbox) -> None:
        """Draw the diagram afresh in the `box`. It has no panel to line up with the `area` of its neighbours."""
        while self._artists:
            self._artists.pop().remove()
        self.is_squeezed |= bool(box.height < self.heights.least - 1 and not self.cell.can_grow)
        self.draw(box)

    def draw(self, box: Bbox) -> None:
        raise NotImplementedError

    def add(self, artist: Any) -> None:
        artist.set_transform(self._in_points)
        self._artists.append(self.figure.add_artist(artist))

    def write(self, x: float, y: float, words: str, **style: Any) -> None:
        if words:
            style = {"size": self.size, "ha": "center", "va": "center", "linespacing": line_spacing(words), **style}
            self._artists.append(self.figure.text(x, y, words, transform=self._in_points, **style))

    def line(self, x: Sequence[float], y: Sequence[float], width: float = 0.6, color: str = INK, **style: Any) -> None:
        self.add(Line2D(x, y, linewidth=width * self.cell.scale, color=color, solid_capstyle="butt", **style))

    def mark(self, x: float, y: float, marker: str, size: float, color: str = INK, **style: Any) -> None:
        scale = self.cell.scale
        self.line([x], [y], color=color, marker=marker, markersize=size * scale, markeredgewidth=0.6 * scale, **style)

    def arrowhead(self, x: float, y: float, marker: str, color: str = INK) -> None:
        """Draw a triangle whose tip is at this point. `marker` is one of "<", ">" and "v"."""
        back = 2.2 * self.cell.scale
        across, up = {"<": (back, 0), ">": (-back, 0), "v": (0, back)}[marker]
        self.mark(x + across, y + up, marker, 3.6, color)
