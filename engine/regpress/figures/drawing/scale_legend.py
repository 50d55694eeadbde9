"""A legend in several parts, such as the groups, the sizes and a colour bar. Lengths are in points.

matplotlib's legend is one table with one title, so the parts are packed into a box that stands as its only entry.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.offsetbox import DrawingArea, HPacker, TextArea, VPacker
from matplotlib.patches import Rectangle
from matplotlib.text import Text as TextArtist

from regpress.figures.aesthetics import ScaleKey, number_labels, round_values
from regpress.figures.building import BuiltPlot
from regpress.figures.geoms.regions import NEGATIVE_HATCH
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY, MARKERS, Look
from regpress.figures.ramps import Gradient
from regpress.text.inline import Text

_STEPS_OF_BAR = 64
_BUBBLE_KEY_OPACITY = 0.6
# The size of a legend's type when markers have their usual size.
_USUAL_EM = 9.5


class LegendPart(NamedTuple):
    title: Text
    # Each label with the artists to overlay.
    keys: dict[Text, list[Any]]


def _part_of(scale: ScaleKey, color: str) -> LegendPart:
    keys = {}
    look = Look(color)._replace(**scale.layer.shape._asdict()) if scale.layer.shape else Look(color)
    is_marker = scale.layer.geom.styles_each_row
    for label, value in scale.values.items():
        if scale.aesthetic == "shape":
            artist, _ = scale.layer.key_artists(look._replace(marker=MARKERS[int(value)]))
        elif scale.aesthetic == "size":
            artist, _ = scale.layer.key_artists(look, size=value, alpha=_BUBBLE_KEY_OPACITY if is_marker else None)
        else:
            artist, _ = scale.layer.key_artists(look, alpha=value)
        keys[label] = [artist]
    return LegendPart(scale.title, keys)


def scale_parts(built: BuiltPlot) -> list[LegendPart]:
    """Return the legend's parts for shape, size and opacity. They are grey if their layer has several colours."""
    parts = []
    for scale in built.aesthetics.legend_keys():
        drawn = [series for series in built.series if series.layer is scale.layer]
        is_plain = drawn and not (drawn[0].look.is_muted or scale.layer.mapping.keys() & {"color", "gradient"})
        parts.append(_part_of(scale, drawn[0].look.color if is_plain else GREY))
    return parts


class _Packer:
    """Makes and measures the boxes of one legend."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure
        self.renderer = figure.canvas.get_renderer()
        self.em = rcParams["legend.fontsize"]

    def size(self, box: Any) -> np.ndarray:
        box.set_figure(self.figure)
        return box.get_bbox(self.renderer).size / self.renderer.points_to_pixels(1)

    def text(self, words: str, **style: Any) -> Any:
        return TextArea(words, textprops={"size": self.em, **style})

    def row(self, boxes: Sequence[Any], gap: float, align: Any = "center") -> Any:
        return HPacker(children=list(boxes), sep=gap * self.em, pad=0, align=align)

    def column(self, boxes: Sequence[Any], gap: float, align: Any) -> Any:
        return VPacker(children=list(boxes), sep=gap * self.em, pad=0, align=align)

    def in_runs(self, boxes: Sequence[Any], room: float, gap: float, along: int) -> list[list[Any]]:
        """Divide the boxes into runs that fit the room, `along` x (0) or y (1)."""
        runs: list[list[Any]] = []
        used = np.inf
        for box in boxes:
            length = self.size(box)[along]
            used += gap * self.em + length
            if used > room:
                runs.append([])
                used = length
            runs[-1].append(box)
        return runs

    def key_size(self, artists: Sequence[Any]) -> tuple[float, float]:
        lines = [artist for artist in artists if isinstance(artist, Line2D)]
        marker = max((line.get_markersize() for line in lines), default=0) * self.em / _USUAL_EM
        has_dashes = any(line.get_linestyle() != "None" for line in lines)
        return max(marker, (2.4 if has_dashes else 1.1) * self.em), max(marker, 0.8 * self.em)

    def entry(self, artists: Sequence[Any], words: str, least_width: float) -> Any:
        """Return a key with its label."""
        width, height = np.maximum(self.key_size(artists), (least_width, 0))
        area = DrawingArea(width, height)
        for artist in artists:
            if isinstance(artist, Line2D):
                artist.set(data=([0, width / 2, width], [height / 2] * 3), markevery=[1])
                area.add_artist(artist)
            else:
                patch = Rectangle((0, 0), width, height)
                patch.update_from(artist)
                patch.set_transform(area.get_transform())
                area.add_artist(patch)
        return self.row([area, self.text(words)], 0.4)

    def color_bar(self, gradient: Gradient, length: float, *, is_upright: bool) -> Any:
        """Return a bar of the gradient's colours, with round numbers along it."""
        low, high = gradient.low, gradient.high
        ticks = round_values(low, high, 6 if length > 8 * self.em else 4)
        labels = number_labels(ticks)
        widest = max(self.size(self.text(label))[0] for label in labels)
        step = 1 if is_upright else int(np.ceil((widest + self.em / 2) * len(labels) / length))
        thickness, gap = 0.9 * self.em, 0.3 * self.em
        # Points are given along the bar and across it. The labels are to its right, or below it.
        margin, start = (self.em / 2, 0) if is_upright else (widest / 2, self.em + gap)
        order = slice(None, None, -1 if is_upright else 1)
        extent = (length + 2 * margin, thickness + gap + (widest if is_upright else self.em))
        area = DrawingArea(*extent[order])

        def place(value: float) -> float:
            return margin + length * ((value - low) / (high - low) if high > low else 0.5)

        def strip(first: float, last: float) -> np.ndarray:
            corners = [(first, start), (last, start), (last, start + thickness), (first, start + thickness)]
            return np.array(corners)[:, order]

        # Each strip runs to the bar's end, so that no seam shows between two of them.
        strips = [strip(first, margin + length) for first in margin + length * np.arange(_STEPS_OF_BAR) / _STEPS_OF_BAR]
        colors = gradient.colors(np.linspace(low, high, _STEPS_OF_BAR))
        area.add_artist(PolyCollection(strips, facecolors=colors, linewidths=0))
        if gradient.hatches_negatives:
            pattern = PolyCollection([strip(margin, place(0))], facecolors="none", linewidths=0)
            pattern.set(**NEGATIVE_HATCH)
            area.add_artist(pattern)
        edge, outwards = (thickness, gap) if is_upright else (start, -gap)
        align: Any = {"ha": "left", "va": "center_baseline"} if is_upright else {"ha": "center", "va": "top"}
        for tick, label in zip(ticks[::step], labels[::step]):
            stroke = np.array([[place(tick)] * 2, [edge, edge + 0.6 * outwards]])[order]
            area.add_artist(Line2D(*stroke, color=GREY, linewidth=0.6))
            x, y = np.array([place(tick), edge + outwards])[order]
            area.add_artist(TextArtist(x, y, label, size=0.95 * self.em, **align))
        return area


def _offset_in(area: Any, width: float, height: float, left: float, below: float, renderer: Any) -> np.ndarray:
    return np.add(area.get_offset(), (left, below))


class _BoxHandler:
    """Draws a box of this size in place of a legend's key."""

    def __init__(self, size: np.ndarray) -> None:
        self.size = size

    def legend_artist(self, legend: Any, box: Any, font_size: float, area: Any) -> Any:
        area.width, area.height = self.size
        area.xdescent = area.ydescent = 0
        # A closure would still point to this area in a copy of the figure, from which an EPS is saved.
        box.set_offset(partial(_offset_in, area))
        area.add_artist(box)
        return box


def draw_in_parts(figure: Any, built: BuiltPlot, parts: Sequence[LegendPart], width: float, height: float) -> None:
    """Draw a legend of these parts, and of any colour bar, for a plot of this size in inches."""
    packer = _Packer(figure)
    is_upright = built.plot.legend == "right"
    room = 72 * (0.9 * height if is_upright else 0.94 * width)
    characters = 16 if is_upright else min(40, width * 10)
    contents: list[tuple[Text, list[Any]]] = []
    if gradient := built.aesthetics.gradient:
        length = min(0.5 * room, 13 * packer.em)
        bar = packer.color_bar(gradient, length, is_upright=is_upright)
        contents.append((built.aesthetics.title("gradient"), [bar]))
    for title, keys in (part for part in parts if part.keys):
        least = max(packer.key_size(artists)[0] for artists in keys.values()) if is_upright else 0
        contents.append((title, [packer.entry(keys[label], lettering(label, characters), least) for label in keys]))
    if built.plot.legend_title is not None:
        contents[0] = (built.plot.legend_title, contents[0][1])
    along, gap = (1, 0.3) if is_upright else (0, 1.0)
    runs = []
    for title, boxes in contents:
        heading = [packer.text(lettering(title, characters), style="italic")] if title else []
        runs += packer.in_runs([*heading, *boxes], room, gap, along)
    if is_upright:
        columns = packer.in_runs([packer.column(run, gap, "left") for run in runs], room, 0.9, along)
        box = packer.row([packer.column(column, 0.9, "left") for column in columns], 1.0, "top")
    else:
        rows = packer.in_runs([packer.row(run, gap) for run in runs], room, 2.5, along)
        box = packer.column([packer.row(row, 2.5) for row in rows], 0.4, "center")
    place = "outside right center" if is_upright else "outside lower center"
    figure.legend([box], [""], handler_map={box: _BoxHandler(packer.size(box))}, loc=place, handletextpad=0)
