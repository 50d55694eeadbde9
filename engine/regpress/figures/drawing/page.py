"""Draws a figure's plots with matplotlib, and fits their text to the figure's size."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from regpress.figures.building import BuiltPlot, build, with_shared_colors
from regpress.figures.diagrams import Diagram, FlowChart, ForestTable
from regpress.figures.drawing.flow_drawer import FlowDrawer
from regpress.figures.drawing.forest_drawer import ForestDrawer
from regpress.figures.drawing.layout import EDGE, Drawer, PlotBlock, cell_width
from regpress.figures.drawing.measure import POINTS_PER_INCH, Ruler, misfits
from regpress.figures.drawing.notes import crowding, place_notes
from regpress.figures.drawing.plot_drawer import PlotDrawer, PlotRoom, panel_grid
from regpress.figures.drawing.turning import can_turn, turned
from regpress.figures.geoms.fitted_text import fit_to_cells
from regpress.figures.looks import Palette
from regpress.figures.outliers import outlier_note
from regpress.figures.plot import Arrangement, Plot
from regpress.figures.variables import SIDES
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted
from regpress.text.inline import joined

_GOLDEN_RATIO = (1 + 5**0.5) / 2
# In inches. A figure grows to the first height, which fits a page, for comfort, and beyond it only to stay legible.
_PAGE_HEIGHT = 8
_MAX_HEIGHT = 30
_MAX_PASSES = 5


@dataclass(frozen=True, eq=False)
class BuiltFigure:
    """A plot that is ready to draw, or an arrangement of such figures."""

    source: Plot | Arrangement | Diagram
    content: "BuiltPlot | tuple[BuiltFigure, ...]"

    def plots(self) -> list[BuiltPlot]:
        if isinstance(self.content, BuiltPlot):
            return [self.content]
        return [plot for part in self.content for plot in part.plots()]


class Drawing(NamedTuple):
    """A matplotlib figure, with what it shows and the factor on its type and lines."""

    figure: Any
    built: BuiltFigure
    scale: float
    # Whether every text has room, and the warnings to give if this drawing is kept.
    fits: bool
    notices: list[Notice]


def build_figure(source: Plot | Arrangement | Diagram, palette: Palette, warn: Warn) -> BuiltFigure:
    plots = [build(plot, palette, warn) for plot in _plots_in(source)]
    return _assembled(source, iter(with_shared_colors(plots, palette)))


def _plots_in(source: Plot | Arrangement | Diagram) -> list[Plot]:
    if isinstance(source, Diagram):
        return []
    return [source] if isinstance(source, Plot) else [plot for part in source.parts for plot in _plots_in(part)]


def _assembled(source: Plot | Arrangement | Diagram, plots: Iterator[BuiltPlot]) -> BuiltFigure:
    """Return the figure with each of its plots replaced by the next of the built `plots`."""
    if isinstance(source, Diagram):
        return BuiltFigure(source, ())
    if isinstance(source, Plot):
        return BuiltFigure(source, next(plots))
    return BuiltFigure(source, tuple(_assembled(part, plots) for part in source.parts))


def draw(built: BuiltFigure, width: float, height: float | None, scale: float) -> Drawing:
    """Draw the figure at this size in inches. It is laid out once for all formats, so that they agree.

    Without a `height`, it is as tall as its text needs. Bars whose categories have no room are turned on their side.
    """
    usual_height = height or built.source.height or _default_height(built.plots()[0], width, scale)
    figure = Figure((width, usual_height), dpi=POINTS_PER_INCH)
    FigureCanvasAgg(figure)
    try:
        inside = _inside(figure)
        ruler = Ruler(figure)
        block = _block(figure, ruler, built, PlotRoom(inside.width, inside.height, scale, can_grow=not height))
        _lay_out(figure, block, None if height else usual_height)
        drawers = [drawer for drawer in block.drawers() if isinstance(drawer, PlotDrawer)]
        if crowded := [drawer.built for drawer in drawers if drawer.has_slanted_labels and can_turn(drawer.built)]:
            return draw(_with_turned(built, crowded), width, height, scale)
        if not height:
            _grow_for_labels(figure, block, scale)
        crowded_out = sum(place_notes(panel, ruler, scale) for drawer in drawers for panel in drawer.panels)
        crowded_out += sum(fit_to_cells(panel.axes) for drawer in drawers for panel in drawer.panels)
        lack_of_room = _lack_of_room(figure, list(block.drawers()))
    except ValueError as error:
        raise _as_math_fault(error) from None
    _disable_ligatures(figure)
    notices = [*lack_of_room, *_hidden_parts(drawers, crowded_out)]
    return Drawing(figure, built, scale, not lack_of_room, notices)


def _grow_for_labels(figure: Any, block: PlotBlock, scale: float) -> None:
    """Make the figure taller, at most a square, if the labels of its points are crowded."""
    panels = [panel for drawer in block.drawers() if isinstance(drawer, PlotDrawer) for panel in drawer.panels]
    factor = max((crowding(panel, scale) for panel in panels), default=0)
    width, height = figure.get_size_inches()
    wanted = min(round(height * factor, 1), width, _PAGE_HEIGHT)
    if wanted > height:
        figure.set_figheight(wanted)
        block.place(_inside(figure))
        _lay_out(figure, block, wanted)


def _with_turned(built: BuiltFigure, plots: Collection[BuiltPlot]) -> BuiltFigure:
    return _assembled(built.source, (turned(plot) if plot in plots else plot for plot in built.plots()))


def _lack_of_room(figure: Any, drawers: list[Drawer]) -> list[Notice]:
    if any(drawer.is_squeezed for drawer in drawers):
        wording = "the labels leave no room to draw in; shorten them, or raise `width` and `height`"
        return [Notice("no_room_to_draw", wording)]
    if texts := misfits(figure):
        wording = "{words:quoted} is cut off or overlaps other text; shorten it, or raise `width` and `height`"
        return [Notice("no_room_to_draw", wording, words=" ".join(texts[0].split()))]
    return []


def _hidden_parts(drawers: list[PlotDrawer], crowded_out: int) -> Iterator[Notice]:
    for side in dict.fromkeys(side for drawer in drawers for side in SIDES if drawer.shows_no_break(side)):
        wording = "none of `{side}_breaks` is within the range of the axis; change them, or give `{side}_limits`"
        yield Notice("breaks_beyond_axis", wording, side=side)
    if crowded_out:
        wording = "left out {labels} for want of room; label fewer rows, or raise `width` and `height`"
        yield Notice("no_room_for_labels", wording, labels=counted(crowded_out, "label"))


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


def _default_height(built: BuiltPlot, width: float, scale: float) -> float:
    if built.plot.is_list_of_rows:
        # Its rows decide how much it grows.
        return max(2.2 * scale, width / 3)
    rows, columns = panel_grid(built, width / scale)
    for_panels = rows * min(width / columns * 0.8, 2.2 * scale) + 0.6 * scale
    return max(width / _GOLDEN_RATIO, min(for_panels, _PAGE_HEIGHT))


def _block(figure: Any, ruler: Ruler, built: BuiltFigure, cell: PlotRoom) -> PlotBlock:
    """Draw a plot or an arrangement for a cell of this size, and return its block, which is not yet placed."""
    source = built.source
    notes = source.notes
    if isinstance(built.content, BuiltPlot):
        block = PlotBlock(PlotDrawer(figure, ruler, built.content, cell))
        notes = joined(" ", filter(None, (outlier_note(built.content), notes)))
    elif isinstance(source, ForestTable):
        block = PlotBlock(ForestDrawer(figure, ruler, source, cell))
    elif isinstance(source, FlowChart):
        block = PlotBlock(FlowDrawer(figure, ruler, source, cell))
    else:
        assert isinstance(source, Arrangement)
        rows = math.ceil(len(built.content) / source.columns)
        inner = cell._replace(width=cell_width(cell.width, source.columns), height=cell.height / rows)
        block = PlotBlock([_block(figure, ruler, part, inner) for part in built.content], source.columns)
    block.write(figure, ruler, cell.width, source.title, source.subtitle, notes)
    return block


def _inside(figure: Any) -> Any:
    return figure.bbox.padded(-EDGE * rcParams["font.size"])


def _lay_out(figure: Any, block: PlotBlock, least_height: float | None) -> None:
    """Fit the labels to the panels and the panels to the labels, in turn, until neither changes.

    With a `least_height` in inches, the figure's height follows what it holds.
    """
    for _ in range(_MAX_PASSES):
        have_changed = [drawer.fit_labels() for drawer in block.drawers()]
        if not any(have_changed):
            return
        if least_height:
            edges = figure.bbox.height - _inside(figure).height
            least, comfortable = ((height + edges) / POINTS_PER_INCH for height in block.heights())
            height = max(least_height, min(comfortable, _PAGE_HEIGHT), min(least, _MAX_HEIGHT))
            figure.set_figheight(height if height == least_height else math.ceil(height * 20) / 20)
        block.place(_inside(figure))
