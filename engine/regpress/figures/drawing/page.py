"""Lays out a figure's plots and panels, and draws them with matplotlib."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text

from regpress.expressions.vector import Floats
from regpress.figures.building import BuiltPlot, build, with_shared_colors
from regpress.figures.drawing.axes import axis_of, fix_range, label_categories, prepare_axis, set_ticks, thin_ticks
from regpress.figures.drawing.legend import draw_legend
from regpress.figures.drawing.notes import place_notes
from regpress.figures.drawing.panel_grid import finish_panel_grid
from regpress.figures.geoms.fitted_text import fit_to_cells
from regpress.figures.lettering import CHARACTERS_PER_INCH, lettering
from regpress.figures.looks import GREY, Palette
from regpress.figures.panel import Panel
from regpress.figures.plot import Arrangement, Plot
from regpress.figures.variables import SIDES, Side
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted

_GOLDEN_RATIO = (1 + 5**0.5) / 2
_TALLEST = 8


@dataclass(frozen=True, eq=False)
class BuiltFigure:
    """A plot that is ready to draw, or an arrangement of such figures."""

    source: Plot | Arrangement
    content: "BuiltPlot | tuple[BuiltFigure, ...]"

    def plots(self) -> list[BuiltPlot]:
        if isinstance(self.content, BuiltPlot):
            return [self.content]
        return [plot for part in self.content for plot in part.plots()]


def build_figure(source: Plot | Arrangement, palette: Palette, warn: Warn) -> BuiltFigure:
    plots = [build(plot, palette, warn) for plot in _plots_in(source)]
    return _assembled(source, iter(with_shared_colors(plots, palette)))


def _plots_in(source: Plot | Arrangement) -> list[Plot]:
    return [source] if isinstance(source, Plot) else [plot for part in source.parts for plot in _plots_in(part)]


def _assembled(source: Plot | Arrangement, plots: Iterator[BuiltPlot]) -> BuiltFigure:
    """Return the figure with each of its plots replaced by the next of the built `plots`."""
    if isinstance(source, Plot):
        return BuiltFigure(source, next(plots))
    return BuiltFigure(source, tuple(_assembled(part, plots) for part in source.parts))


def draw(built: BuiltFigure, width: float, height: float | None, warn: Warn) -> Figure:
    """Draw the figure at this size in inches. It is laid out once for all formats, so that they agree."""
    height = height or built.source.height or _default_height(built.plots()[0], width)
    figure = Figure((width, height), layout="constrained")
    FigureCanvasAgg(figure)
    try:
        drawers = list(_draw_part(figure, built, width, height))
        _lay_out(figure, drawers)
        crowded_out = sum(place_notes(panel) for drawer in drawers for panel in drawer.panels)
        crowded_out += sum(fit_to_cells(panel.axes) for drawer in drawers for panel in drawer.panels)
    except ValueError as error:
        raise _as_math_fault(error) from None
    _disable_ligatures(figure)
    for side in dict.fromkeys(side for drawer in drawers for side in SIDES if drawer.shows_no_break(side)):
        wording = "none of `{side}_breaks` is within the range of the axis; change them, or give `{side}_limits`"
        warn(Notice("breaks_beyond_axis", wording, side=side))
    if crowded_out:
        warn(
            Notice(
                "no_room_for_labels",
                "left out {labels} for want of room; label fewer rows, or raise `width` and `height`",
                labels=counted(crowded_out, "label"),
            )
        )
    return figure


def _disable_ligatures(figure: Figure) -> None:
    """Turn off ligatures.

    For one such as "fi", matplotlib embeds a second copy of the font, which a tagged PDF cannot hold.
    """
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])


def _as_math_fault(error: ValueError) -> ValueError:
    """Return a fault if the error is about math that cannot be parsed, and otherwise the error itself.

    matplotlib has no exception type for this.
    """
    if isinstance(error, Fault) or "Parse" not in str(error):
        return error
    reason = str(error).strip().splitlines()[-1].partition(": ")[2].partition("  (at")[0]
    return Fault(
        "figure_math",
        "a figure's text can hold only simple math ({reason}); simplify it, or move it to the caption",
        reason=reason,
    )


def _lay_out(figure: Figure, drawers: list["_PlotDrawer"]) -> None:
    engine = figure.get_layout_engine()
    assert engine is not None
    engine.execute(figure)
    # Every plot's ticks are thinned before the layout is redone, for the labels that now stand at the ends.
    were_thinned = [drawer.thin_ticks() for drawer in drawers]
    if any(were_thinned):
        engine.execute(figure)
    figure.set_layout_engine(None)
    for drawer in drawers:
        drawer.centre_x_title()


def _panel_columns(built: BuiltPlot) -> int:
    count = len(built.panels)
    if built.plot.facets.columns:
        return min(built.plot.facets.columns, count)
    for most_panels, columns in ((3, count), (4, 2), (9, 3), (16, 4)):
        if count <= most_panels:
            return columns
    return 6


def _default_height(built: BuiltPlot, width: float) -> float:
    columns = _panel_columns(built)
    rows = math.ceil(len(built.panels) / columns)
    for_panels = rows * min(width / columns * 0.8, 2.2) + 0.6
    for_categories = rows * len(built.y.categories) * max(0.2, 0.1 * len(built.groups)) + 0.8
    return max(width / _GOLDEN_RATIO, min(max(for_panels, for_categories), _TALLEST))


def _draw_part(figure: Any, built: BuiltFigure, width: float, height: float) -> Iterator["_PlotDrawer"]:
    _draw_title(figure, built.source, width)
    if isinstance(built.content, BuiltPlot):
        drawer = _PlotDrawer(figure, built.content, width, height)
        drawer.draw()
        yield drawer
        return
    assert isinstance(built.source, Arrangement)
    columns = built.source.columns
    rows = math.ceil(len(built.content) / columns)
    for subfigure, part in zip(figure.subfigures(rows, columns, squeeze=False).flat, built.content):
        yield from _draw_part(subfigure, part, width / columns, height / rows)


def _draw_title(figure: Any, source: Plot | Arrangement, width: float) -> None:
    title = lettering(source.title, width * CHARACTERS_PER_INCH * 0.85)
    subtitle = lettering(source.subtitle, width * CHARACTERS_PER_INCH)
    if title and subtitle:
        # The title's blank lines make room for the subtitle, which the layout does not see.
        blank_lines = "\n" * (subtitle.count("\n") + 1) + " "
        top = figure.suptitle(title + blank_lines, weight="bold")
        style = {"ha": "center", "va": "bottom", "color": GREY, "size": rcParams["font.size"]}
        figure.add_artist(Annotation(subtitle, (0.5, 0), xycoords=top, in_layout=False, **style))
    elif title:
        figure.suptitle(title, weight="bold")
    elif subtitle:
        figure.suptitle(subtitle)


class _PlotDrawer:
    """Draws one plot on a matplotlib figure or subfigure, whose size is given in inches."""

    def __init__(self, figure: Any, built: BuiltPlot, width: float, height: float) -> None:
        self.figure = figure
        self.built = built
        self.width = width
        self.height = height
        self.columns = _panel_columns(built)
        self.rows = math.ceil(len(built.panels) / self.columns)
        self.is_shared = not built.plot.facets.free_scales
        self.panel_inches = {"x": (width - 0.6) / self.columns, "y": (height - 0.6) / self.rows}
        self.panels = [Panel(axes, built.x, built.y) for axes in self._make_axes()]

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

    @property
    def _bottom_left(self) -> Any:
        return self.panels[(self.rows - 1) * self.columns].axes

    def draw(self) -> None:
        built = self.built
        for panel in self.panels:
            prepare_axis(panel.axes, built.x)
            prepare_axis(panel.axes, built.y)
        self._draw_series()
        finish_panel_grid(built, self.panels)
        if not built.plot.has_axes:
            self.panels[0].axes.set_axis_off()
            return
        for index in range(len(self.panels)):
            self._style_panel(index)
        self._title_axes()
        draw_legend(self.figure, built, self.width, self.height)

    def _draw_series(self) -> None:
        built = self.built
        filling = [series for series in built.series if series.layer.geom.fills_the_panel]
        for series in built.series:
            if series not in filling:
                series.draw(self.panels[series.panel])
        has_heights = len(built.places("y")) > 0
        for panel in self.panels:
            fix_range(panel.axes, built.x)
            if has_heights:
                fix_range(panel.axes, built.y)
        for series in filling:
            series.draw(self.panels[series.panel])
        if not has_heights:
            for panel in self.panels:
                fix_range(panel.axes, built.y)

    def _places(self, side: Side, index: int) -> Floats:
        return self.built.places(side, None if self.is_shared else index)

    def _style_panel(self, index: int) -> None:
        axes = self.panels[index].axes
        axes.set_title(lettering(self.built.panels[index], self.panel_inches["x"] * CHARACTERS_PER_INCH))
        bases = {layer.base for layer in self.built.plot.layers if layer.geom.has_width}
        for side in SIDES:
            scale = self.built.scale(side)
            if scale.kind == "categories":
                label_categories(axes, scale, self.panel_inches["x"], self.panel_inches["y"])
            elif index == 0 or not self.is_shared:
                set_ticks(axes, scale, self._places(side, index), self.panel_inches[side])
            if scale.kind != "categories" and side not in bases:
                axis_of(axes, scale).grid(True)
        if self.built.y.kind == "categories" and not bases:
            axes.tick_params(axis="y", length=0)
            axes.spines["left"].set_visible(False)

    def _title_axes(self) -> None:
        x_title = lettering(self.built.x.title, self.width * CHARACTERS_PER_INCH * 0.85)
        y_title = lettering(self.built.y.title, self.height * CHARACTERS_PER_INCH * 0.75)
        if self.rows == 1:
            self.panels[0].axes.set_ylabel(y_title)
        elif y_title:
            self.figure.supylabel(y_title)
        # There is one title, later centred under all the panels. `supxlabel` would collide with a legend beneath.
        self._bottom_left.set_xlabel(x_title)

    def shows_no_break(self, side: Side) -> bool:
        """Return whether the figure gives breaks for this axis and none of them is within its range."""
        scale = self.built.scale(side)
        ticks = (axis_of(panel.axes, scale).get_majorticklocs() for panel in self.panels)
        return bool(scale.axis.breaks) and not any(map(len, ticks))

    def thin_ticks(self) -> bool:
        scale = self.built.x
        if scale.kind == "categories" or scale.axis.breaks or not self.built.plot.has_axes:
            return False
        indexes = [(self.rows - 1) * self.columns] if self.is_shared else range(len(self.panels))
        inches = self.panel_inches["x"]
        were_thinned = [
            thin_ticks(self.panels[index].axes, scale, self._places("x", index), inches) for index in indexes
        ]
        return any(were_thinned)

    def centre_x_title(self) -> None:
        first = self._bottom_left.get_position()
        right_edge = max(panel.axes.get_position().x1 for panel in self.panels)
        self._bottom_left.xaxis.label.set_x((right_edge - first.x0) / 2 / first.width)
