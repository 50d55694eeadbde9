"""Lines, and the bands around them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.helpers import line_key, patch_key
from regpress.figures.geoms.thinning import band_corners, line_corners
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import Look
from regpress.figures.panel import Depth, Panel
from regpress.figures.variables import Columns

_MANY_GROUPS = 8
_BAND_OPACITY = 0.2


def _isolated_rows(heights: np.ndarray) -> np.ndarray:
    """Return which rows lie between two gaps, and so would not show in a line without markers."""
    is_present = np.pad(np.isfinite(heights), 1)
    return is_present[1:-1] & ~is_present[:-2] & ~is_present[2:]


@dataclass(frozen=True)
class Band(Geom):
    """The area from ymin to ymax."""

    opacity: float = _BAND_OPACITY
    is_stepped: bool = False

    def draw(self, panel: Panel, series: Series) -> None:
        self.fill(panel, band_corners(series.columns, panel.x), series.look)

    def fill(self, panel: Panel, columns: Columns, look: Look) -> None:
        x, low, high = columns["x"], columns["ymin"], columns["ymax"]
        if self.is_stepped:
            # matplotlib's own steps would leave out the one before a row that has no interval.
            x, low, high = x.repeat(2)[1:], low.repeat(2)[:-1], high.repeat(2)[:-1]
        panel.axes.fill_between(
            x,
            low,
            high,
            facecolor=look.color,
            alpha=self.opacity,
            linewidth=0,
            zorder=Depth.BAND,
        )

    def key(self, look: Look) -> Any:
        return patch_key(facecolor=look.color, alpha=self.opacity, linewidth=0)


class Areas(Geom):
    """Solid areas from ymin to ymax, for series that are stacked."""

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.columns
        area = panel.axes.fill_between(columns["x"], columns["ymin"], columns["ymax"], **self._style(series.look))
        area.set_zorder(Depth.FILL)
        panel.fills[series.group] = series.look.color
        area.sticky_edges.x.extend([columns["x"].min(), columns["x"].max()])
        area.sticky_edges.y.append(0)

    @staticmethod
    def _style(look: Look) -> dict[str, Any]:
        return {"facecolor": look.color, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0.25}

    def key(self, look: Look) -> Any:
        return patch_key(**self._style(look))


@dataclass(frozen=True)
class Lines(Geom):
    """A line through x and y, over a band from ymin to ymax if the series has those."""

    has_markers: bool = False
    is_stepped: bool = False
    band_opacity: float = _BAND_OPACITY
    # Where bands overlap, their edges tell them apart in grey print.
    has_band_edges: bool = False
    # Whether the vertical axis starts at zero, as under a density.
    starts_at_zero: bool = False

    @property
    def _band(self) -> Band:
        return Band(self.band_opacity, self.is_stepped)

    def draw(self, panel: Panel, series: Series) -> None:
        look = series.look
        style = {"color": look.color, "linestyle": look.dashes, "drawstyle": "steps-post" if self.is_stepped else None}
        if "ymin" in series.columns:
            band = band_corners(series.columns, panel.x)
            self._band.fill(panel, band, look)
            if self.has_band_edges and not series.is_alone:
                for edge in ("ymin", "ymax"):
                    panel.axes.plot(band["x"], band[edge], linewidth=0.45, zorder=Depth.BAND, **style)
        columns = line_corners(series.columns, panel.x)
        groups = len(np.unique(series.columns.get("group", 0)))
        if groups > _MANY_GROUPS:
            style |= {"linewidth": 0.6, "alpha": np.interp(np.log10(groups), [1, 3], [0.6, 0.12])}
        marked_rows = np.isfinite(columns["y"]) if self.has_markers else _isolated_rows(columns["y"])
        if marked_rows.any():
            style |= {"marker": look.marker, "markersize": 4, "markevery": marked_rows}
        (line,) = panel.axes.plot(columns["x"], columns["y"], zorder=Depth.LINE, **style)
        if self.starts_at_zero:
            line.sticky_edges.y.append(0)
            panel.axes.update_datalim([(np.nanmin(columns["x"]), 0)])

    def key(self, look: Look) -> Any:
        marker = look.marker if self.has_markers else ""
        return line_key(color=look.color, linestyle=look.dashes, marker=marker, markersize=4)

    def interval_key(self, look: Look) -> Any:
        return self._band.key(look)
