"""Writes values at the ends of their bars, all in one size and direction, and makes room for them.

Lengths are in points.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex

from regpress.expressions.vector import Floats
from regpress.figures.drawing.measure import Ruler, overlaps
from regpress.figures.lettering import lettering
from regpress.figures.looks import legible_on, legible_on_white
from regpress.figures.panel import Depth, Note, Panel

# In ems: from a bar's end to its value, and between values.
_GAP = 0.3
_SPACE = 0.2
# To fit side by side, values shrink as far as this share of their usual size and this size, and then stand upright.
_MIN_SHARE = 0.75
_MIN_SIZE = 6


class _Value(NamedTuple):
    note: Note
    # The axis along which the bar grows, as 0 for x or 1 for y, and whether it grows towards greater numbers.
    along: int
    is_rising: bool
    # The bar's end, or that of its error bar.
    tip: Floats


def _whisker_end(axes: Any, end: Floats, along: int, *, is_rising: bool) -> Floats:
    """Return the outer end of any stroke that runs through the end of a bar, or else that point."""
    tip = end.copy()
    for line in (line for line in axes.lines if line.get_transform() is axes.transData):
        starts, stops = line.get_xydata()[:-1], line.get_xydata()[1:]
        low, high = np.sort([starts[:, along], stops[:, along]], axis=0)
        is_in_line = np.isclose(starts[:, 1 - along], end[1 - along]) & (starts[:, 1 - along] == stops[:, 1 - along])
        through = is_in_line & (low <= end[along]) & (high >= end[along])
        tip[along] = high[through].max(initial=tip[along]) if is_rising else low[through].min(initial=tip[along])
    return tip


def _values(panel: Panel) -> list[_Value]:
    """Return the notes that stand at the middle of a bar's outer end."""
    if not panel.solids or panel.x.kind == panel.y.kind == "categories":
        return []
    bars = np.vstack(panel.solids)
    along = 0 if panel.y.kind == "categories" else 1
    middles = (bars[:, 1 - along] + bars[:, 3 - along]) / 2
    found = []
    for note in (note for note in panel.notes if not (note.along or note.segment)):
        end = np.array([note.x, note.y], dtype=float)
        is_rising = bool(end[along] >= 0)
        is_in_line = np.abs(middles - end[1 - along]) <= 0.01 * (bars[:, 3 - along] - bars[:, 1 - along])
        edges = bars[is_in_line, along + 2 * is_rising]
        if len(edges) and np.isclose(edges.max() if is_rising else edges.min(), end[along], rtol=1e-9, atol=0):
            found.append(_Value(note, along, is_rising, _whisker_end(panel.axes, end, along, is_rising=is_rising)))
    return found


def _setting(values: list[_Value], axes: Any, ruler: Ruler) -> tuple[float, int, Floats]:
    """Return the size and the rotation at which the values fit side by side, and the width and height of each."""
    size = rcParams["xtick.labelsize"]
    across = 1 - values[0].along
    places = np.unique(axes.transData.transform([value.tip for value in values])[:, across].round(2))
    pitch = np.diff(places).min(initial=np.inf)
    extents = np.array([ruler.extent(lettering(value.note.words), size) for value in values])
    share = pitch / (extents[:, across].max() + _SPACE * size)
    least = min(max(_MIN_SHARE, _MIN_SIZE / size), 1)
    rotation = 90 if share < least and across == 0 else 0
    if rotation:
        extents = extents[:, ::-1]
        share = pitch / extents[:, across].max()
    share = float(np.clip(share, least, 1))
    return size * share, rotation, extents * share


def make_room_for_values(panel: Panel, ruler: Ruler) -> bool:
    """Lengthen the axis of the bars until their values fit, unless it has limits. Return whether it grew."""
    if not (values := _values(panel)):
        return False
    axes = panel.axes
    along = values[0].along
    scale = (panel.x, panel.y)[along]
    size, _, extents = _setting(values, axes, ruler)
    view = scale.to_linear(np.array((axes.xaxis, axes.yaxis)[along].get_view_interval()))
    wanted = view.copy()
    for value, extent in zip(values, extents):
        end = int(value.is_rising)
        share = (extent[along] + 2 * _GAP * size) / axes.bbox.size[along]
        if scale.limits[end] is None and not scale.axis.bounds and share < 0.5 and view[0] < view[1]:
            start = view[1 - end]
            reach = start + (scale.to_linear(value.tip[along]) - start) / (1 - share)
            wanted[end] = max(wanted[end], reach) if value.is_rising else min(wanted[end], reach)
    if np.ptp(wanted) <= 1.002 * np.ptp(view):
        return False
    (axes.set_xlim, axes.set_ylim)[along](scale.from_linear(wanted))
    return True


def ground_at(axes: Any, point: Floats) -> str:
    """Return the colour of the filled shapes at a point of the figure, or white."""
    ground = np.ones(3)
    place = axes.transData.inverted().transform(point)
    for shapes in sorted(axes.collections, key=lambda shapes: shapes.get_zorder()):
        if isinstance(shapes, PolyCollection) and len(fills := np.asarray(shapes.get_facecolor())):
            for index, path in enumerate(shapes.get_paths()):
                if path.contains_point(place):
                    *color, opacity = fills[index % len(fills)]
                    ground = ground * (1 - opacity) + np.array(color) * opacity
    return to_hex((ground[0], ground[1], ground[2]))


def write_values(panel: Panel, ruler: Ruler) -> tuple[list[Note], Floats]:
    """Write each value beyond its bar or, where the axis ends too soon, inside it.

    Return the notes that were written, and their boxes as rows of x0, y0, x1 and y1.
    """
    axes = panel.axes
    written: list[Note] = []
    boxes = np.empty((0, 4))
    if not (values := _values(panel)):
        return written, boxes
    size, rotation, extents = _setting(values, axes, ruler)
    for value, extent in zip(values, extents):
        end = np.array([value.note.x, value.note.y])
        outwards = np.eye(2)[value.along] * (1 if value.is_rising else -1) * (extent / 2 + _GAP * size)
        for anchor, offset in ((value.tip, outwards), (end, -outwards)):
            centre = axes.transData.transform(anchor) + offset
            box = np.hstack([centre - extent / 2, centre + extent / 2])
            is_inside = (
                axes.bbox.y0 <= box[1] <= box[3] <= axes.bbox.y1 and axes.bbox.x0 <= box[0] <= box[2] <= axes.bbox.x1
            )
            if is_inside and not overlaps(box[None], boxes).any():
                ground = ground_at(axes, centre)
                color = legible_on_white(value.note.color) if ground == "#ffffff" else legible_on(ground)
                text = axes.annotate(
                    lettering(value.note.words),
                    anchor,
                    offset,
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    size=size,
                    rotation=rotation,
                    color=color,
                    zorder=Depth.TEXT,
                    annotation_clip=False,
                )
                # The plain background keeps grid lines and hatches from running through the digits.
                text.set_bbox({"facecolor": ground, "linewidth": 0, "pad": 0})
                written.append(value.note)
                boxes = np.vstack([boxes, box])
                break
    return written, boxes
