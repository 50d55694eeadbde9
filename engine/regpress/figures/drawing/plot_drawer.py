"""Draws one plot's panels, axes and legend, and measures the room that their text takes. Lengths are in points."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.transforms import Bbox

from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.axes import axis_of, fix_range, prepare_axis
from regpress.figures.drawing.bar_values import make_room_for_values
from regpress.figures.drawing.end_labels import EndLabels, series_to_label
from regpress.figures.drawing.legend import draw_legend
from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, line_spacing
from regpress.figures.drawing.panel_grid import finish_panel_grid
from regpress.figures.drawing.risk_table import RiskTable
from regpress.figures.drawing.style import scale_strokes
from regpress.figures.drawing.tick_labels import TickLabeller, TickLabels
from regpress.figures.lettering import lettering
from regpress.figures.outliers import range_without_outliers
from regpress.figures.panel import Panel
from regpress.figures.variables import SIDES, Side

# In ems: the space before an axis's title, before a legend and between panels, and the least side of a panel.
_TITLE_GAP = 0.4
_LEGEND_GAP = 0.45
_PANEL_GAP = 0.7
_MIN_PANEL = 2.0
# In inches at the usual size of type.
_NARROWEST_PANEL = 0.95
_COMFORTABLE_PANEL = 1.8


class PlotRoom(NamedTuple):
    """The room that a plot has, the factor on its type and lines, and whether the figure may grow taller for it."""

    width: float
    height: float
    scale: float
    can_grow: bool


class Margins(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class HeightRange(NamedTuple):
    """The height below which text is no longer legible, and the height at which nothing is cramped."""

    least: float
    comfortable: float


def inset(box: Bbox, margins: Margins) -> Bbox:
    """Return the box without its margins, and no smaller than a point."""
    width = max(box.width - margins.left - margins.right, 1)
    height = max(box.height - margins.bottom - margins.top, 1)
    return Bbox.from_bounds(box.x0 + margins.left, box.y0 + margins.bottom, width, height)


def panel_grid(built: BuiltPlot, inches: float) -> tuple[int, int]:
    """Return the numbers of rows and columns of panels, for a plot this wide at the usual size of type."""
    count = len(built.panels)
    usual = next((columns for most, columns in ((3, count), (4, 2), (9, 3), (16, 4)) if count <= most), 6)
    columns = min(built.plot.facets.columns or min(usual, max(int(inches / _NARROWEST_PANEL), 2)), count)
    return math.ceil(count / columns), columns


def _clamped(middle: float, length: float, low: float, high: float) -> float:
    """Return the middle of something this long, moved as little as keeps it between the ends."""
    return max(min(middle, high - length / 2), low + length / 2)


class PlotDrawer:
    """Draws one plot. `fit_labels` and `place` are then called in turn, until the labels stay as they are."""

    def __init__(self, figure: Any, ruler: Ruler, built: BuiltPlot, cell: PlotRoom) -> None:
        self.figure = figure
        self.ruler = ruler
        self.built = built
        self.cell = cell
        self.em = rcParams["font.size"]
        self.rows, self.columns = panel_grid(built, cell.width / POINTS_PER_INCH / cell.scale)
        self.is_shared = not built.plot.facets.free_scales
        self.panels = [Panel(axes, built.x, built.y) for axes in self._make_axes()]
        self._draw_series()
        self._style_panels()
        finish_panel_grid(built, self.panels)
        labelled = series_to_label(built, math.inf if cell.can_grow else cell.height)
        self.end_labels = EndLabels(self.panels, labelled, ruler, cell.width / self.columns, cell.scale)
        self.risk_table = RiskTable(built, self.panels, ruler, cell.width)
        self.legend_side = built.plot.legend if built.plot.legend in ("top", "right", "none") else "bottom"
        self.legend = self._draw_legend({series.label or series.layer.label for series in labelled})
        self.legend_size = (
            np.add(self.legend.get_window_extent().size, _LEGEND_GAP * self.em) if self.legend else np.zeros(2)
        )
        labels_in_a_row = 1 if self.is_shared else self.columns
        self.labellers = {
            side: TickLabeller(built, side, ruler, cell.scale, cell.width / labels_in_a_row) for side in SIDES
        }
        self._tick_labels: dict[tuple[Side, int], TickLabels] = {}
        self._titles: list[str] | None = None
        # What the ticks and the panels' titles take around the panels, and the distances between panels.
        self._around = Margins(3 * self.em, 2 * self.em, 0, 0)
        self._gaps = (self.em, self.em)
        self._title_heights = {"x": 0.0, "y": 0.0}
        box = Bbox.from_bounds(0, 0, cell.width, cell.height)
        self.place(box, inset(box, self.margins))

    def _make_axes(self) -> list[Any]:
        count = len(self.built.panels)
        grid = self.figure.subplots(
            self.rows, self.columns, sharex=self.is_shared, sharey=self.is_shared, squeeze=False
        )
        all_axes = list(grid.flat)
        for index in range(count, len(all_axes)):
            all_axes[index].remove()
            all_axes[index - self.columns].tick_params(labelbottom=True)
        return all_axes[:count]

    def _draw_series(self) -> None:
        built = self.built
        for panel in self.panels:
            prepare_axis(panel.axes, built.x)
            prepare_axis(panel.axes, built.y)
        filling = [series for series in built.series if series.layer.geom.fills_the_panel]
        for series in built.series:
            if series not in filling:
                series.draw(self.panels[series.panel])
        has_heights = len(built.places("y")) > 0
        for index, panel in enumerate(self.panels):
            for scale in (built.x, built.y) if has_heights else (built.x,):
                fix_range(panel.axes, scale, range_without_outliers(built, scale, None if self.is_shared else index))
        for series in filling:
            series.draw(self.panels[series.panel])
        for panel in self.panels:
            if not has_heights:
                fix_range(panel.axes, built.y)
            scale_strokes([*panel.axes.lines, *panel.axes.collections, *panel.axes.patches], self.cell.scale)

    def _style_panels(self) -> None:
        plot = self.built.plot
        bases = {layer.base for layer in plot.layers if layer.geom.has_width}
        gridded = plot.grid
        if gridded is None:
            gridded = tuple(side for side in SIDES if self.built.scale(side).kind != "categories" and side not in bases)
        for axes in (panel.axes for panel in self.panels):
            if not plot.has_axes:
                axes.set_axis_off()
            for side in gridded:
                axis_of(axes, self.built.scale(side)).grid(visible=True)
            if self.built.y.kind == "categories" and not bases:
                axes.tick_params(axis="y", length=0)
                axes.spines["left"].set_visible(False)

    def _draw_legend(self, labelled: set[Any]) -> Any:
        """Draw the legend of all that is not labelled in the panels, and return it, or None if there is none."""
        place = "bottom" if self.legend_side == "top" else self.legend_side
        built = replace(self.built, plot=replace(self.built.plot, legend=place))
        earlier = len(self.figure.legends)
        height = self.cell.height / self.cell.scale
        draw_legend(self.figure, built, self.cell.width / POINTS_PER_INCH, height / POINTS_PER_INCH, labelled)
        if len(self.figure.legends) == earlier:
            return None
        legend = self.figure.legends[-1]
        legend.set_loc("center")
        title = legend.get_title()
        room = self.cell.width * (0.25 if place == "right" else 0.9)
        title.set_text(self.ruler.wrapped(title.get_text(), room, title.get_fontsize()))
        scale_strokes(legend.findobj(), self.cell.scale)
        return legend

    @property
    def _axis_margins(self) -> Margins:
        """What the axes' text takes around the panels."""
        left, bottom, right, top = self._around
        left = max(left + self._title_heights["y"], self.risk_table.left)
        return Margins(left, bottom + self._title_heights["x"] + self.risk_table.height, right, top)

    @property
    def _legend_margins(self) -> Margins:
        width, height = self.legend_size
        side = self.legend_side
        return Margins(0, height * (side == "bottom"), width * (side == "right"), height * (side == "top"))

    @property
    def margins(self) -> Margins:
        """What all the plot's text takes around its panels."""
        return Margins(*np.add(self._axis_margins, self._legend_margins))

    @property
    def heights(self) -> HeightRange:
        """The heights that the panels need, with the gaps between them."""
        least, comfortable = self.labellers["y"].lengths() if self.built.plot.has_axes else (0, 0)
        least = max(least, self.end_labels.height, 2 * _MIN_PANEL * self.em)
        if self.built.plot.has_axes and not self.built.plot.is_list_of_rows:
            usual = min(0.5 * self.cell.width / self.columns, _COMFORTABLE_PANEL * POINTS_PER_INCH * self.cell.scale)
            comfortable = max(comfortable, usual)
        totals = np.array([least, max(least, comfortable)]) * self.rows + (self.rows - 1) * self._gaps[1]
        return HeightRange(*np.maximum(totals, self.legend_size[1] if self.legend_side == "right" else 0))

    @property
    def has_slanted_labels(self) -> bool:
        return any(labels.rotation for (side, _), labels in self._tick_labels.items() if side == "x")

    @property
    def is_squeezed(self) -> bool:
        return bool(min(self._panel_size) < _MIN_PANEL * self.em)

    def shows_no_break(self, side: Side) -> bool:
        """Return whether the figure gives breaks for this axis and none of them is within its range."""
        shown = [labels.places for (labelled_side, _), labels in self._tick_labels.items() if labelled_side == side]
        return bool(self.built.scale(side).axis.breaks and shown) and not any(shown)

    def fit_labels(self) -> bool:
        """Choose and wrap the labels for the panels' present size. Return whether any changed."""
        is_first = self._titles is None
        # The panels' first size is a guess, which must not widen an axis for good.
        widened = [] if is_first else [make_room_for_values(panel, self.ruler) for panel in self.panels]
        ticks_changed = self.built.plot.has_axes and self._fit_ticks()
        titles = self._wrapped_titles()
        if not (ticks_changed or any(widened)) and titles == self._titles:
            return False
        self._titles = titles
        x_title, y_title, *panel_titles = titles
        for panel, title in zip(self.panels, panel_titles):
            panel.axes.set_title(title, y=1, linespacing=line_spacing(title))
        for side, title in zip(SIDES, (x_title, y_title)):
            self._titled_axis(side).set_label_text(title, linespacing=line_spacing(title))
            self._title_heights[side] = self.ruler.height(title, self.em) + _TITLE_GAP * self.em * bool(title)
        self._measure()
        return True

    def _titled_axis(self, side: Side) -> Any:
        """Return the one axis that holds the title for all the panels."""
        return self.panels[(self.rows - 1) * self.columns].axes.xaxis if side == "x" else self.panels[0].axes.yaxis

    def _fit_ticks(self) -> bool:
        has_changed = False
        for side, labeller in self.labellers.items():
            for index in [0] if self.is_shared else range(len(self.panels)):
                panels = self.panels if self.is_shared else [self.panels[index]]
                labels = labeller.fitted(panels[0].axes, None if self.is_shared else index)
                if labels != self._tick_labels.get((side, index)):
                    self._tick_labels[side, index] = labels
                    has_changed = True
                    for panel in panels:
                        labeller.apply(labels, panel.axes)
        return has_changed

    def _wrapped_titles(self) -> list[str]:
        """Return the titles of the two axes and then of the panels."""
        rooms = {"x": self._body.width, "y": self._body.height - self._title_heights["x"]}
        titles = [
            self.ruler.wrapped(lettering(self.built.scale(side).title), max(rooms[side], 6 * self.em), self.em)
            if self.built.plot.has_axes
            else ""
            for side in SIDES
        ]
        room = self._panel_size[0] + self._gaps[0] - _PANEL_GAP * self.em
        size = rcParams["axes.titlesize"]
        return [*titles, *(self.ruler.wrapped(lettering(title), room, size) for title in self.built.panels)]

    def _measure(self) -> None:
        """Measure how far the text around each panel reaches, and set the margins and the gaps between panels."""
        titles = [self._titled_axis(side).label for side in SIDES]
        for title in titles:
            title.set_visible(False)
        reaches = np.full((self.rows * self.columns, 4), -np.inf)
        for index, axes in enumerate(panel.axes for panel in self.panels):
            outline = axes.get_tightbbox(bbox_extra_artists=axes.texts)
            reaches[index] = (outline.extents - axes.get_window_extent().extents) * [-1, -1, 1, 1]
        for title in titles:
            title.set_visible(True)
        left, bottom, right, top = reaches.reshape(self.rows, self.columns, 4).transpose(2, 0, 1)
        right = np.where(np.isfinite(right), np.maximum(right, self.end_labels.width), right)
        self._around = Margins(left[:, 0].max(), bottom[-1].max(), right[:, -1].max(), top[0].max())
        if self.rows > 1:
            # The vertical axis's title passes the numbers at risk of the upper panels.
            self._around = self._around._replace(left=max(self._around.left, self.risk_table.left))
        self._gaps = (
            (right[:, :-1] + left[:, 1:]).max(initial=0) + _PANEL_GAP * self.em,
            (bottom[:-1] + top[1:]).max(initial=0) + self.risk_table.height + _PANEL_GAP * self.em,
        )

    def place(self, box: Bbox, area: Bbox) -> None:
        """Spread the panels over the `area`, and set the titles and the legend beside them, within the `box`."""
        self._body = inset(box, self._legend_margins)
        counts = np.array([self.columns, self.rows])
        self._panel_size = np.maximum((area.size - (counts - 1) * self._gaps) / counts, 1)
        width, height = self._panel_size
        for index, panel in enumerate(self.panels):
            row, column = divmod(index, self.columns)
            left = area.x0 + column * (width + self._gaps[0])
            top = area.y1 - row * (height + self._gaps[1])
            panel.axes.set_position(np.array([left, top - height, width, height]) / np.tile(self.figure.bbox.size, 2))
        self.end_labels.place()
        self.risk_table.place(self.columns, self._title_heights["x"])
        self._place_axis_titles(area)
        if self.legend:
            self._place_legend(box, area)

    def _place_axis_titles(self, area: Bbox) -> None:
        x_length, y_length = (self.ruler.width(self._titled_axis(side).get_label_text(), self.em) for side in SIDES)
        x_middle, y_middle = area.get_points().mean(axis=0)
        below = area.y0 - self._around.bottom
        gap = _TITLE_GAP * self.em
        places = {
            "x": (_clamped(x_middle, x_length, self._body.x0, self._body.x1), below - gap),
            "y": (area.x0 - self._around.left - gap, _clamped(y_middle, y_length, below, self._body.y1)),
        }
        for side in SIDES:
            inches = np.array(places[side]) / POINTS_PER_INCH
            self._titled_axis(side).set_label_coords(*inches, transform=self.figure.dpi_scale_trans)

    def _place_legend(self, box: Bbox, area: Bbox) -> None:
        width, height = self.legend_size
        x, y = area.get_points().mean(axis=0)
        around = Margins(*np.add(self._axis_margins, _LEGEND_GAP * self.em / 2))
        if self.legend_side == "right":
            centre = (area.x1 + around.right + width / 2, _clamped(y, height, box.y0, box.y1))
        else:
            y = area.y1 + around.top + height / 2 if self.legend_side == "top" else area.y0 - around.bottom - height / 2
            centre = (_clamped(x, width, box.x0, box.x1), y)
        self.legend.set_bbox_to_anchor(np.array(centre) / POINTS_PER_INCH, transform=self.figure.dpi_scale_trans)
