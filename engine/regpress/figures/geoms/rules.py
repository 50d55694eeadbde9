"""Straight lines across the whole panel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.helpers import line_key, strokes
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import Look
from regpress.figures.panel import Depth, Note, Panel
from regpress.figures.variables import Side

_POINTS_ON_LOG_SCALES = 200


@dataclass(frozen=True)
class Guides(Geom):
    """A line at each value of `side`: vertical for x, horizontal for y."""

    side: Side

    def draw(self, panel: Panel, series: Series) -> None:
        from matplotlib.lines import Line2D

        axes = panel.axes
        look = series.look
        label = series.layer.label
        places = np.unique(series.columns[self.side])
        is_prominent = bool(label) or series.group is not None
        is_vertical = self.side == "x"
        across = strokes(places, places)
        # The lines run from edge to edge, in coordinates that are shares of the panel.
        along = strokes(np.zeros(len(places)), np.ones(len(places)))
        line = Line2D(
            across if is_vertical else along,
            along if is_vertical else across,
            transform=axes.get_xaxis_transform() if is_vertical else axes.get_yaxis_transform(),
            color=look.color,
            linestyle=look.dashes,
            linewidth=1.0 if is_prominent else 0.7,
            zorder=Depth.BAND if is_prominent else Depth.GUIDE,
        )
        axes.add_artist(line)
        axes.update_datalim(np.c_[places, places], updatex=is_vertical, updatey=not is_vertical)
        if label and self.labels_itself([series]):
            if is_vertical:
                # Room for the label above whatever is highest.
                axes.set_ymargin(max(axes.get_ymargin(), 0.1))
            panel.notes.append(Note(label, places[0], places[0], look.color, along="y" if self.side == "x" else "x"))

    def labels_itself(self, all_series: list[Series]) -> bool:
        return all(series.is_alone and np.ptp(series.columns[self.side]) == 0 for series in all_series)

    def key(self, look: Look) -> Any:
        return line_key(color=look.color, linestyle=look.dashes, linewidth=1.0)


class Sloped(Geom):
    """The line y = intercept + slope × x. It is in the data's own units, so it bends on a log scale."""

    fills_the_panel = True

    def draw(self, panel: Panel, series: Series) -> None:
        ends = panel.x.to_linear(np.array(panel.axes.get_xlim()))
        count = _POINTS_ON_LOG_SCALES if panel.x.is_log or panel.y.is_log else 2
        x = panel.x.from_linear(np.linspace(ends[0], ends[1], count))
        lines = np.unique(np.c_[series.columns["intercept"], series.columns["slope"]], axis=0)
        y = lines[:, :1] + lines[:, 1:] * np.append(x, np.nan)
        panel.axes.plot(
            np.tile(np.append(x, np.nan), len(lines)),
            y.ravel(),
            color=series.look.color,
            linestyle=series.look.dashes,
            linewidth=1.5 if len(lines) < 10 else 0.5,
            alpha=1 if len(lines) < 10 else 0.5,
            zorder=Depth.LINE,
        )

    def key(self, look: Look) -> Any:
        return line_key(color=look.color, linestyle=look.dashes)
