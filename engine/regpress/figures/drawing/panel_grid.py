"""What only a grid of panels by two variables has: headings for its rows, and panels without rows."""

from collections.abc import Sequence

from matplotlib import rcParams

from regpress.figures.building import BuiltPlot
from regpress.figures.lettering import lettering
from regpress.figures.panel import Panel

# The width of an average letter, in ems.
_LETTER = 0.45


def finish_panel_grid(built: BuiltPlot, panels: Sequence[Panel]) -> None:
    """Write each row's heading down the right side of its last panel, and hide the ticks of free, empty panels."""
    if built.row_headings and built.plot.facets.free_scales:
        for index in set(range(len(panels))) - {
            series.panel for series in built.series if series.layer.role != "guide"
        }:
            panels[index].axes.tick_params(length=0, labelbottom=False, labelleft=False, grid_alpha=0)
    size = rcParams["axes.titlesize"]
    for row, heading in enumerate(built.row_headings, start=1):
        axes = panels[row * len(panels) // len(built.row_headings) - 1].axes
        characters = axes.bbox.height * 72 / axes.figure.dpi / (_LETTER * size)
        style = {"rotation": 270, "ha": "left", "va": "center", "multialignment": "center", "size": size}
        axes.annotate(lettering(heading, characters), (1, 0.5), (0.4, 0), "axes fraction", "offset fontsize", **style)
