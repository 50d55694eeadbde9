"""Fits the labels of an axis's ticks to its length. Lengths are in points.

Each kind of axis lists its ways to set the labels, the best first, and takes the first in which no two touch.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams, ticker

from regpress.expressions.notations import notation_of
from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.axes import axis_of
from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, line_spacing
from regpress.figures.drawing.ticks import ticks_for
from regpress.figures.lettering import lettering
from regpress.figures.ordering import follow_calendar
from regpress.figures.panel import Depth
from regpress.figures.scales import Scale
from regpress.figures.variables import Category, Side

_TICKS_PER_INCH = {"x": 1.6, "y": 2.6}
_MAX_TICKS = 9
# Rather than have fewer ticks than this, an axis writes 10,000 as 10K.
_FEW_TICKS = 3
# The least space between labels, in ems.
_SPACE = {"x": 0.6, "y": 0.1}
_SLANT = 45
# Labels under categories take no more lines than this, and slanted ones are wrapped at this many ems.
_MAX_LINES = 3
_SLANTED_WIDTH = 11
_MIN_FONT_SIZE = 5.5
# The ways to set categories down the side: their greatest share of the plot's width, and a factor on their type.
_COLUMNS = ((0.36, 1), (0.5, 1), (0.5, 0.87), (0.55, 0.75))
# In ems, the height of a comfortable row, and what it needs for each of the series that share it.
_ROW = 1.75
_ROW_FOR_EACH_SERIES = 0.95
_INDENT = "\u00a0" * 3


class TickLabels(NamedTuple):
    places: tuple[float, ...]
    labels: tuple[str, ...]
    size: float
    rotation: float = 0
    # Where some labels are headings: their indexes, and the width of the column in which all are aligned left.
    headings: tuple[int, ...] = ()
    column: float = 0


def _is_sequence(scale: Scale) -> bool:
    """Return whether the categories are evenly spaced numbers or periods, so that a reader can infer any of them."""
    names = [str(label) for label in scale.categories]
    if all(name.isdecimal() for name in names):
        return len(set(np.diff([float(name) for name in names]))) == 1
    return notation_of(names) is not None


def is_time(scale: Scale) -> bool:
    """Return whether the categories are steps of time, which readers expect to run from left to right."""
    is_dated = bool(scale.axis.format and scale.axis.format.is_date)
    return is_dated or _is_sequence(scale) or follow_calendar([str(label) for label in scale.categories])


class TickLabeller:
    """Chooses the labels of one side of a plot, whose labels and panel together have this `width`."""

    def __init__(self, built: BuiltPlot, side: Side, ruler: Ruler, type_scale: float, width: float) -> None:
        self.built = built
        self.scale = built.scale(side)
        self.side = side
        self.ruler = ruler
        self.type_scale = type_scale
        self.width = width
        self.size = rcParams["xtick.labelsize"]

    def fitted(self, axes: Any, panel: int | None) -> TickLabels:
        """Return the best labels that fit this axis. `panel` is its index if its range is its own."""
        length = axes.bbox.width if self.side == "x" else axes.bbox.height
        low, high = axis_of(axes, self.scale).get_view_interval()
        per_unit = length / float(np.ptp(self.scale.to_linear(np.array([low, high]))))
        if self.scale.kind != "categories":
            options = self._numbers((low, high), length, panel)
        elif self.side == "x":
            options = self._across(self._categories(low, high), per_unit)
        else:
            options = self._down(self._categories(low, high), per_unit)
        for labels in options:
            if self._fit(labels, per_unit):
                break
        return labels

    def _extents(self, labels: TickLabels) -> np.ndarray:
        """Return the length that each label takes along the axis."""
        sizes = np.array([self.ruler.extent(label, labels.size) for label in labels.labels]).reshape(-1, 2)
        if labels.rotation:
            return (sizes[:, 1] + _SPACE["y"] * labels.size) / math.sin(math.radians(labels.rotation))
        return sizes[:, 0 if self.side == "x" else 1] + _SPACE[self.side] * labels.size

    def _fit(self, labels: TickLabels, per_unit: float) -> bool:
        order = np.argsort(labels.places)
        distances = np.diff(self.scale.to_linear(np.array(labels.places)[order])) * per_unit
        extents = self._extents(labels)[order]
        return bool(((extents[1:] + extents[:-1]) / 2 <= distances).all())

    def _numbers(self, view: tuple[float, float], length: float, panel: int | None) -> Iterator[TickLabels]:
        data = self.built.places(self.side, panel)
        inches = length / POINTS_PER_INCH / self.type_scale
        usual = min(max(round(inches * _TICKS_PER_INCH[self.side]), 4), _MAX_TICKS)
        for most in range(usual, 0, -1):
            ticks = ticks_for(self.scale, view, data, most)
            if most < usual and (self.scale.axis.breaks is not None or len(ticks.places) < 2):
                # One tick alone gives no scale.
                break
            labels = TickLabels(tuple(ticks.places.tolist()), tuple(ticks.labels), self.size)
            yield labels
            if len(labels.places) <= _FEW_TICKS:
                yield labels._replace(labels=tuple(ticks_for(self.scale, view, data, most, is_cramped=True).labels))
        if self.side == "x":
            level = tuple(label.replace("\n", " ") for label in labels.labels)
            yield from (labels._replace(labels=level, rotation=angle) for angle in (_SLANT, 90))

    def _categories(self, low: float = -math.inf, high: float = math.inf) -> dict[float, Category]:
        """Return the categories within a range by their positions: all of them, or those that the breaks name."""
        scale = self.scale
        rows = {row.label: row for row in scale.axis.categories}
        wanted = scale.break_places()
        return {
            float(place): rows.get(label) or Category(label, label)
            for place, label in enumerate(scale.categories)
            if (scale.axis.breaks is None or place in wanted) and min(low, high) <= place <= max(low, high)
        }

    def _across(self, categories: dict[float, Category], per_unit: float) -> Iterator[TickLabels]:
        places = tuple(categories)
        names = tuple(lettering(category.words) for category in categories.values())
        pitch = per_unit * (np.diff(places).min() if len(places) > 1 else len(self.scale.categories))
        for size in (self.size, 0.9 * self.size):
            labels = tuple(self.ruler.wrapped(name, pitch - _SPACE["x"] * size, size) for name in names)
            if all(label.count("\n") < max(_MAX_LINES, name.count("\n") + 1) for label, name in zip(labels, names)):
                yield TickLabels(places, labels, size)
        if self.scale.axis.breaks is None and _is_sequence(self.scale):
            for step in (2, 5, 10, 20, 50) if names[0].isdecimal() else (2, 3, 4, 6, 12, 24, 48):
                # Numbers are labelled at the multiples of the step, if there are any.
                multiples = (
                    index for index, name in enumerate(names[:step]) if name.isdecimal() and not int(name) % step
                )
                first = next(multiples, 0)
                yield TickLabels(places[first::step], names[first::step], self.size)
        wrapped = tuple(self.ruler.wrapped(name, _SLANTED_WIDTH * self.size, self.size) for name in names)
        for angle in (_SLANT, 90):
            yield from (TickLabels(places, labels, self.size, angle) for labels in (wrapped, names))
        yield TickLabels(places, names, self._size_for(pitch), 90)

    def _size_for(self, pitch: float) -> float:
        """Return the size of type at which single lines fit this far apart, but no less than is legible."""
        in_ems = self.ruler.height("Ag", 1) + _SPACE["y"]
        return min(max(math.floor(4 * pitch / in_ems) / 4, _MIN_FONT_SIZE), self.size)

    def _column(self, categories: dict[float, Category], share: float, size: float) -> TickLabels:
        """Return the categories wrapped to a share of the width. A heading may run on into its empty row."""
        room = share * self.width
        labels = []
        for category in categories.values():
            words = lettering(category.words)
            if category.is_heading:
                labels.append(self.ruler.wrapped(words, 0.85 * self.width, size, "bold"))
            else:
                indent = _INDENT if category.heading else ""
                labels.append(indent + self.ruler.wrapped(words, room, size).replace("\n", "\n" + indent))
        headings = tuple(index for index, category in enumerate(categories.values()) if category.is_heading)
        if not headings:
            return TickLabels(tuple(categories), tuple(labels), size)
        widths = [
            self.ruler.width(label, size, "bold" if index in headings else "normal")
            for index, label in enumerate(labels)
        ]
        column = max(
            (width for index, width in enumerate(widths) if index not in headings or width <= 0.6 * room), default=0
        )
        return TickLabels(tuple(categories), tuple(labels), size, headings=headings, column=column)

    def _down(self, categories: dict[float, Category], per_unit: float) -> Iterator[TickLabels]:
        for share, factor in _COLUMNS:
            yield self._column(categories, share, max(factor * self.size, min(_MIN_FONT_SIZE, self.size)))
        yield self._column(categories, _COLUMNS[-1][0], min(self._size_for(per_unit), _COLUMNS[-1][1] * self.size))

    def lengths(self) -> tuple[float, float]:
        """Return the least length of a vertical axis at which its categories fit, and a comfortable one."""
        if self.scale.kind != "categories" or not (categories := self._categories()):
            return 0, 0
        rows = float(np.ptp(self.scale.ends_of_categories))

        def pitch(share: float, factor: float) -> float:
            extents = self._extents(self._column(categories, share, factor * self.size))
            return float(((extents[1:] + extents[:-1]) / 2).max(initial=extents[0]))

        is_dodged = len(self.built.groups) > 1 and any(layer.position == "dodge" for layer in self.built.plot.layers)
        # Two series stand as close together as three.
        for_series = _ROW_FOR_EACH_SERIES * max(len(self.built.groups), 3) * is_dodged * self.size
        comfortable = max(pitch(*_COLUMNS[0]) + 0.4 * self.size, _ROW * self.size, for_series)
        return rows * pitch(*_COLUMNS[-1]), rows * comfortable

    def apply(self, labels: TickLabels, axes: Any) -> None:
        axis = axis_of(axes, self.scale)
        axis.set_major_locator(ticker.FixedLocator(labels.places))
        names = labels.labels
        is_in_a_row = self.side == "x" and self.scale.kind == "categories" and not labels.rotation
        if is_in_a_row and any("\n" in name for name in names):
            # The first lines stand level only if every label has a second.
            names = tuple(name if "\n" in name else f"{name}\n" for name in names)
        axis.set_major_formatter(ticker.FixedFormatter(names))
        axis.set_tick_params(labelsize=labels.size, labelrotation=labels.rotation)
        if labels.headings:
            axis.set_tick_params(pad=labels.column + 0.6 * labels.size)
        style: dict[str, Any] = {}
        if self.side == "x":
            slanted = {"ha": "right", "va": "center" if labels.rotation == 90 else "top", "rotation_mode": "anchor"}
            style |= slanted if labels.rotation else {"ha": "center", "va": "top", "rotation_mode": "default"}
        elif self.scale.kind == "categories":
            style |= {"ha": "left" if labels.headings else "right", "va": "center"}
        for index, (tick, name) in enumerate(zip(axis.get_major_ticks(), names)):
            # Dates under an axis share one spacing, so that those without a year stand level with the others.
            words = "".join(names) if self.side == "x" and not labels.rotation else name
            tick.label1.update(style | {"linespacing": "normal" if is_in_a_row else line_spacing(words)})
            if index in labels.headings:
                # A long heading hides the lines that cross its row.
                tick.label1.update({"weight": "bold", "bbox": {"facecolor": "white", "linewidth": 0, "pad": 1}})
                tick.gridline.set_visible(False)
        if labels.headings and not axis.get_tick_params()["gridOn"]:
            axis.set_zorder(Depth.TEXT)
