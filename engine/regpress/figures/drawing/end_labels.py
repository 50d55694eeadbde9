"""Labels lines at their ends, in place of a legend. Lengths are in points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.lines import Line2D

from regpress.expressions.vector import Floats
from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.legend import legend_of
from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, line_spacing
from regpress.figures.geoms.lines import Areas, Lines
from regpress.figures.layer import Series
from regpress.figures.lettering import lettering
from regpress.figures.looks import legible_on_white
from regpress.figures.panel import Note, Panel

# From this many lines on, a legend is too hard to match with them.
_MANY_LINES = 6
# A line that ends within this share of the axis from its end has its label beside the panel.
_NEAR_THE_END = 0.15
_MAX_SHARE_OF_WIDTH = 0.27
# From the panel to the labels, in ems.
_GAP = 0.5


def _is_density(series: Series) -> bool:
    return isinstance(series.layer.geom, Lines) and series.layer.geom.starts_at_zero


def _anchor(series: Series, built: BuiltPlot | Panel) -> tuple[float, float] | None:
    """Return the series's last point within the limits, or a density's peak, or None if it shows no point."""
    columns = series.columns
    x = columns["x"]
    y = (columns["ymin"] + columns["ymax"]) / 2 if isinstance(series.layer.geom, Areas) else columns["y"]
    shown = np.flatnonzero(np.isfinite(y) & ~built.x.is_outside(x) & ~built.y.is_outside(y))
    if not len(shown):
        return None
    row = shown[y[shown].argmax()] if _is_density(series) else shown[::-1][x[shown][::-1].argmax()]
    return x[row], y[row]


def series_to_label(built: BuiltPlot, height: float) -> list[Series]:
    """Return the series that are labelled in their panels, in a plot that may be this tall.

    Unless the figure asks for that, they must be many lines in one panel, with room for a label each.
    """
    if built.plot.legend not in (None, "direct"):
        return []
    # Of several layers that draw a group, the one that runs furthest has the label.
    furthest: dict[object, tuple[float, Series]] = {}
    for series in built.series:
        name = series.label or series.layer.label
        if name and isinstance(series.layer.geom, Lines | Areas) and (anchor := _anchor(series, built)):
            known = furthest.get((series.panel, name))
            if known is None or anchor[0] >= known[0]:
                furthest[series.panel, name] = (anchor[0], series)
    found = [series for _, series in furthest.values()]
    if built.plot.legend == "direct":
        return found
    if len(found) < _MANY_LINES or len(built.panels) > 1 or any(map(_is_density, found)):
        return []
    has_room = len(found) * 1.2 * rcParams["xtick.labelsize"] < 0.75 * height
    is_one_line_each = not any("group" in series.columns for series in found)
    names_all_groups = {series.label for series in found} >= set(legend_of(built).groups)
    return found if has_room and is_one_line_each and names_all_groups else []


def spread(wanted: Floats, sizes: Floats, low: float, high: float) -> Floats:
    """Return the middles of labels that keep their order, do not overlap, and are nearest to the ascending `wanted`.

    Less the sizes of the labels below, the middles must not decrease, so this is an isotonic regression.
    """
    offsets = np.cumsum(sizes) - sizes / 2
    pools: list[list[float]] = []
    for value in wanted - offsets:
        pools.append([value])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = np.concatenate([np.full(len(pool), np.mean(pool)) for pool in pools])
    return np.maximum(np.minimum(starts, high - sizes.sum()), low) + offsets


class _Label(NamedTuple):
    anchor: tuple[float, float]
    text: Any
    leader: Line2D
    size: Floats


class EndLabels:
    """The labels beside the panels of a plot. A line that ends early gets a note in its panel instead."""

    def __init__(
        self, panels: Sequence[Panel], labelled: Sequence[Series], ruler: Ruler, width: float, scale: float
    ) -> None:
        self._size = rcParams["xtick.labelsize"]
        self._columns: dict[Any, list[_Label]] = {}
        for series in labelled:
            panel = panels[series.panel]
            anchor = _anchor(series, panel)
            assert anchor is not None
            name = series.label or series.layer.label
            color = legible_on_white(series.look.color)
            share = (panel.axes.transData - panel.axes.transAxes).transform(anchor)[0]
            if share < 1 - _NEAR_THE_END or _is_density(series):
                panel.notes.append(Note(name, *anchor, color))
                continue
            figure = panel.axes.figure
            words = ruler.wrapped(lettering(name), _MAX_SHARE_OF_WIDTH * width, self._size)
            style = {"color": color, "transform": figure.dpi_scale_trans}
            text = figure.text(0, 0, words, size=self._size, va="center", linespacing=line_spacing(words), **style)
            leader = figure.add_artist(Line2D([], [], linewidth=0.4 * scale, **style))
            size = ruler.extent(words, self._size) + np.array([_GAP, 0.1]) * self._size
            self._columns.setdefault(panel.axes, []).append(_Label(anchor, text, leader, size))
        self.width = max((label.size[0] for labels in self._columns.values() for label in labels), default=0.0)
        self.height = max((sum(label.size[1] for label in labels) for labels in self._columns.values()), default=0.0)

    def place(self) -> None:
        """Move the labels beside their lines. A thin stroke joins any that is not level with its line's end."""
        for axes, labels in self._columns.items():
            ends = axes.transData.transform([label.anchor for label in labels])
            order = np.argsort(ends[:, 1], kind="stable")
            sizes = np.array([labels[index].size[1] for index in order])
            middles = spread(ends[order, 1], sizes, axes.bbox.y0, axes.bbox.y1)
            left = axes.bbox.x1 + _GAP * self._size
            gap = 0.25 * self._size
            has_moved = np.abs(middles - ends[order, 1]).max() > gap
            for index, middle in zip(order, middles):
                label = labels[index]
                label.text.set_position((left / POINTS_PER_INCH, middle / POINTS_PER_INCH))
                x, y = ends[index]
                label.leader.set_data(np.array([[x + gap, left - gap], [y, middle]]) / POINTS_PER_INCH)
                label.leader.set_visible(has_moved)
