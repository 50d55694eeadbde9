"""Bars, histograms and boxes."""

from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.geoms.helpers import oriented, patch_key, strokes
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import GREY, Look, tint
from regpress.figures.panel import Depth, Panel

_PALE = 0.68
# A white outline would hide a bar that is shorter than this share of the longest.
_SLIVER = 0.015


def _rectangles(panel: Panel, series: Series, x: tuple[Floats, Floats], y: tuple[Floats, Floats], **style: Any) -> Any:
    """Draw rectangles as one artist, and return it. `x` and `y` are their edges, as in `series.upright`."""
    from matplotlib.collections import PolyCollection

    across, up = oriented(series, np.c_[x[0], x[1], x[1], x[0]], np.c_[y[0], y[0], y[1], y[1]])
    panel.solids.append(np.c_[across.min(axis=1), up.min(axis=1), across.max(axis=1), up.max(axis=1)])
    collection = PolyCollection(list(np.dstack([across, up])), zorder=Depth.FILL, **style)
    return panel.axes.add_collection(collection)


class Bars(Geom):
    """Rectangles from xmin to xmax, and from zero to y unless they are stacked."""

    has_width = True
    fades = True

    def _style(self, look: Look) -> dict[str, Any]:
        color = tint(look.color, _PALE) if look.is_muted else look.color
        return {"facecolor": color, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0.4}

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.upright
        bottoms = columns.get("ymin", np.zeros(len(columns["y"])))
        tops = columns.get("ymax", columns["y"])
        x = (columns["xmin"], columns["xmax"])
        style = self._style(series.look)
        bars = _rectangles(panel, series, x, (bottoms, tops), **style)
        lengths = np.abs(tops - bottoms)
        is_sliver = (lengths > 0) & (lengths < _SLIVER * np.abs(tops).max())
        bars.set(edgecolor=np.where(is_sliver, style["facecolor"], "white").tolist(), hatchcolor="white")
        panel.fills[series.group] = style["facecolor"]
        is_horizontal = series.layer.is_horizontal
        (bars.sticky_edges.x if is_horizontal else bars.sticky_edges.y).append(0)
        if (tops < 0).any():
            (panel.axes.axvline if is_horizontal else panel.axes.axhline)(0, color=GREY, linewidth=0.6)

    def key(self, look: Look) -> Any:
        return patch_key(**self._style(look))


class Bins(Bars):
    """A histogram's bars. Several in one panel are drawn as outlines, so that none hides another."""

    def __init__(self, *, overlap: bool) -> None:
        self.overlap = overlap

    def draw(self, panel: Panel, series: Series) -> None:
        if not self.overlap:
            super().draw(panel, series)
            return
        look = series.look
        heights = series.columns["y"]
        edges = np.append(series.columns["xmin"], series.columns["xmax"][-1])
        panel.axes.stairs(heights, edges, fill=True, color=look.color, alpha=0.25, zorder=Depth.FILL)
        panel.axes.stairs(heights, edges, color=look.color, linestyle=look.dashes, linewidth=1.2, zorder=Depth.POINTS)

    def key(self, look: Look) -> Any:
        if not self.overlap:
            return super().key(look)
        return patch_key(facecolor=tint(look.color, 0.75), edgecolor=look.color, linestyle=look.dashes, linewidth=1.2)


class Boxes(Geom):
    """A box from ylower to yupper with a line at y, whiskers to ymin and ymax, and a point at each youtlier."""

    has_width = True

    def _style(self, series_look: Look, *, is_grouped: bool = True) -> dict[str, Any]:
        # Groups keep enough of their colour to differ in grey print.
        fill = tint(series_look.color, 0.35 if is_grouped else _PALE)
        return {"facecolor": fill, "hatch": series_look.hatch, "edgecolor": "#222222", "linewidth": 0.7}

    def draw(self, panel: Panel, series: Series) -> None:
        is_box = np.isfinite(series.upright["y"])
        boxes = {name: values[is_box] for name, values in series.upright.items()}
        inset = 0.08 * (boxes["xmax"] - boxes["xmin"])
        left = boxes["xmin"] + inset
        right = boxes["xmax"] - inset
        style = self._style(series.look, is_grouped=series.group is not None)
        _rectangles(panel, series, (left, right), (boxes["ylower"], boxes["yupper"]), **style)
        ink = {"color": style["edgecolor"], "solid_capstyle": "butt", "zorder": Depth.LINE}
        for start, end in (("ymin", "ylower"), ("yupper", "ymax")):
            whiskers = oriented(series, strokes(boxes["x"], boxes["x"]), strokes(boxes[start], boxes[end]))
            panel.axes.plot(*whiskers, linewidth=0.7, **ink)
        panel.axes.plot(*oriented(series, strokes(left, right), strokes(boxes["y"], boxes["y"])), linewidth=1.6, **ink)
        outliers = oriented(series, series.upright["x"][~is_box], series.upright["youtlier"][~is_box])
        panel.axes.plot(*outliers, linestyle="", marker="o", markersize=3, markeredgewidth=0, alpha=0.6, **ink)

    def key(self, look: Look) -> Any:
        return patch_key(**self._style(look))
