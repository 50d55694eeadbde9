"""Points, whiskers and segments."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regpress.figures.geoms.helpers import line_key, oriented, strokes
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import GREY, MARKERS, POINTS_PER_SIZE, Look
from regpress.figures.panel import Depth, Panel

_MARK_SIZE = 4.5
_MANY_STROKES = 60
_BUBBLE_OPACITY = 0.6
# In points. A smaller bubble would be lost in print.
_SMALLEST_BUBBLE = 2.0
# The area of each marker over that of the square of its size.
_MARKER_AREAS = {"o": np.pi / 4, "s": 1, "^": 0.5, "D": 1, "v": 0.5, "P": 5 / 9, "X": 0.625}


def _marker_fill(look: Look) -> dict[str, Any]:
    return {"markerfacecolor": "none", "markeredgewidth": 0.8} if look.is_open else {"markeredgewidth": 0}


@dataclass(frozen=True)
class Points(Geom):
    """A scatter of points, which are smaller and fainter the more of them their layer has."""

    opacity: float = 1.0
    fades = True
    styles_each_row = True

    def draw(self, panel: Panel, series: Series) -> None:
        magnitude = np.log10(series.layer.rows)
        size = float(np.interp(magnitude, [1.5, 3, 5, 6], [_MARK_SIZE, 2.8, 1.2, 0.7]))
        alpha = np.interp(magnitude, [1.5, 3, 5, 6], [0.85, 0.4, 0.12, 0.04]) * self.opacity
        look = series.look
        if look.is_muted:
            look, alpha = look._replace(color=GREY), 0.85 * alpha
        if series.size is not None:
            size = series.size * POINTS_PER_SIZE
        if series.columns.keys() & {"gradient", "size", "alpha", "shape"}:
            self._draw_each(panel, replace(series, look=look), size, float(alpha))
            return
        panel.axes.plot(
            series.columns["x"],
            series.columns["y"],
            linestyle="",
            marker=look.marker,
            markersize=size,
            color=look.color,
            alpha=alpha if series.alpha is None else series.alpha,
            zorder=Depth.POINTS,
            **_marker_fill(look),
        )

    @staticmethod
    def _draw_each(panel: Panel, series: Series, size: float, alpha: float) -> None:
        """Draw points that differ in colour, size, opacity or shape. `size` and `alpha` are those that they share."""
        columns, look = series.columns, series.look
        x, y = columns["x"], columns["y"]
        are_bubbles = "size" in columns
        diameters = np.full(len(x), size)
        if are_bubbles:
            diameters = np.maximum(columns["size"] * POINTS_PER_SIZE, _SMALLEST_BUBBLE * (columns["size"] > 0))
        # A faint colour could not be read from the colour bar.
        fills = series.row_colors(0.85 if series.gradient else min(alpha, _BUBBLE_OPACITY) if are_bubbles else alpha)
        outlines = np.c_[fills[:, :3], np.sqrt(fills[:, 3])]
        markers = columns.get("shape", np.full(len(x), MARKERS.index(look.marker))).astype(int)
        largest_first = np.argsort(-diameters, kind="stable")
        for marker in np.unique(markers):
            rows = largest_first[markers[largest_first] == marker]
            panel.axes.scatter(
                x[rows],
                y[rows],
                diameters[rows] ** 2 * _MARKER_AREAS["o"] / _MARKER_AREAS[MARKERS[marker]],
                marker=MARKERS[marker],
                facecolors="none" if look.is_open else fills[rows],
                edgecolors=outlines[rows],
                linewidths=0.8 if look.is_open else 0.4 * are_bubbles,
                zorder=Depth.POINTS,
            )
        if are_bubbles:
            panel.axes.margins(0.08)

    def key(self, look: Look) -> Any:
        return line_key(linestyle="", marker=look.marker, markersize=5, color=look.color, **_marker_fill(look))


@dataclass(frozen=True)
class Marks(Geom):
    """A few points that matter, such as means, in full colour."""

    is_hollow: bool = False

    def _style(self, look: Look) -> dict[str, Any]:
        return {
            "linestyle": "",
            "marker": "o" if self.is_hollow else look.marker,
            "markersize": _MARK_SIZE,
            "color": look.color,
            "markerfacecolor": "white" if self.is_hollow or look.is_open else look.color,
        }

    def draw(self, panel: Panel, series: Series) -> None:
        panel.axes.plot(series.columns["x"], series.columns["y"], zorder=Depth.MARK, **self._style(series.look))

    def key(self, look: Look) -> Any:
        return line_key(**self._style(look))


@dataclass(frozen=True)
class Whiskers(Geom):
    """A stroke from ymin to ymax at each x, with a mark at y if `has_marks`."""

    has_marks: bool = False
    is_horizontal: bool = False

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.upright
        x = strokes(columns["x"], columns["x"])
        y = strokes(columns["ymin"], columns["ymax"])
        width = 1.1 if len(columns["x"]) < _MANY_STROKES else 0.6
        panel.axes.plot(
            *oriented(series, x, y), color=series.look.color, linewidth=width, solid_capstyle="butt", zorder=Depth.GUIDE
        )
        if self.has_marks:
            Marks().draw(panel, series)

    def key(self, look: Look) -> Any:
        return Marks().key(look) if self.has_marks else self.interval_key(look)

    def interval_key(self, look: Look) -> Any:
        marker = "_" if self.is_horizontal else "|"
        return line_key(linestyle="", marker=marker, markersize=10, markeredgewidth=1.1, color=look.color)


class Segments(Geom):
    """A stroke from x and y to xend and yend."""

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.columns
        panel.axes.plot(
            strokes(columns["x"], columns["xend"]),
            strokes(columns["y"], columns["yend"]),
            color=series.look.color,
            linestyle=series.look.dashes,
            linewidth=np.interp(len(columns["x"]), [5, _MANY_STROKES], [1.2, 0.6]),
            zorder=Depth.GUIDE,
        )

    def key(self, look: Look) -> Any:
        return line_key(color=look.color, linestyle=look.dashes, linewidth=0.8)
