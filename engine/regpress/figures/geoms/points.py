"""Points, whiskers and segments."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.helpers import line_key, oriented, strokes
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import GREY, Look
from regpress.figures.panel import Depth, Panel

_MARK_SIZE = 4.5
_MANY_STROKES = 60


@dataclass(frozen=True)
class Points(Geom):
    """A scatter of points, which are smaller and fainter the more of them there are."""

    opacity: float = 1.0
    fades = True

    def draw(self, panel: Panel, series: Series) -> None:
        magnitude = np.log10(len(series.columns["x"]))
        size = np.interp(magnitude, [1.5, 3, 5, 6], [_MARK_SIZE, 2.8, 1.2, 0.7])
        alpha = np.interp(magnitude, [1.5, 3, 5, 6], [0.85, 0.4, 0.12, 0.04]) * self.opacity
        look = series.look
        panel.axes.plot(
            series.columns["x"],
            series.columns["y"],
            linestyle="",
            marker=look.marker,
            markersize=size,
            markeredgewidth=0,
            color=GREY if look.is_muted else look.color,
            alpha=alpha * (0.85 if look.is_muted else 1),
            zorder=Depth.POINTS,
        )

    def key(self, look: Look) -> Any:
        return line_key(linestyle="", marker=look.marker, markersize=4, color=look.color)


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
            "markerfacecolor": "white" if self.is_hollow else look.color,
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
