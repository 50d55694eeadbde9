"""Lines, and the bands around them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.base import Depth, Geom, Panel, line_key, patch_key
from regpress.figures.looks import Look
from regpress.figures.plot import Columns
from regpress.figures.scales import Scale
from regpress.figures.series import Series

_FEW_POINTS = 15
_MANY_GROUPS = 8
# A line with more rows than three times this is thinned to its extremes in so many slices, finer than print shows.
_SLICES = 1200
_BAND_OPACITY = 0.2


def thinned(columns: Columns, scale: Scale) -> Columns:
    """A long line's least and greatest values in each thin slice of the part of x that is shown."""
    if len(columns["x"]) <= 3 * _SLICES:
        return columns
    is_shown = ~scale.is_outside(columns["x"])
    distances = scale.to_linear(columns["x"])
    width = np.ptp(distances[is_shown]) / _SLICES if is_shown.any() else 0
    if width == 0:
        return columns
    slices = np.floor((distances - distances[is_shown].min()) / width)
    # The rows beyond each limit form two slices: the one row that the line runs out to, and all the others.
    is_near = is_shown | np.roll(is_shown, 1) | np.roll(is_shown, -1)
    slices[~is_near] = np.inf
    firsts = np.flatnonzero(np.append(True, slices[1:] != slices[:-1]))
    lasts = np.append(firsts[1:], len(slices)) - 1
    result = {"x": np.column_stack([columns["x"][firsts], columns["x"][lasts]]).ravel()}
    if "y" in columns:
        least = np.fmin.reduceat(columns["y"], firsts)
        greatest = np.fmax.reduceat(columns["y"], firsts)
        extremes = np.column_stack([least, greatest])
        is_falling = (columns["y"][firsts] > columns["y"][lasts])[:, None]
        result["y"] = np.where(is_falling, extremes[:, ::-1], extremes).ravel()
    if "ymin" in columns:
        result["ymin"] = np.fmin.reduceat(columns["ymin"], firsts).repeat(2)
        result["ymax"] = np.fmax.reduceat(columns["ymax"], firsts).repeat(2)
    return result


def _as_one_line(columns: Columns, scale: Scale) -> Columns:
    """The groups one after another, with a gap between each and the next."""
    if "group" not in columns:
        return thinned(columns, scale)
    starts = np.flatnonzero(np.diff(columns["group"])) + 1
    return {name: np.insert(values, starts, np.nan) for name, values in columns.items()}


def _stranded(heights: np.ndarray) -> np.ndarray:
    """The rows between two gaps, which a line alone would not show."""
    is_present = np.pad(np.isfinite(heights), 1)
    return is_present[1:-1] & ~is_present[:-2] & ~is_present[2:]


@dataclass(frozen=True)
class Band(Geom):
    """The area from ymin to ymax."""

    opacity: float = _BAND_OPACITY
    is_stepped: bool = False

    def draw(self, panel: Panel, series: Series) -> None:
        self.fill(panel, _as_one_line(series.columns, panel.x), series.look)

    def fill(self, panel: Panel, columns: Columns, look: Look) -> None:
        panel.axes.fill_between(
            columns["x"],
            columns["ymin"],
            columns["ymax"],
            step="post" if self.is_stepped else None,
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
        area.sticky_edges.x.extend([columns["x"].min(), columns["x"].max()])

    @staticmethod
    def _style(look: Look) -> dict[str, Any]:
        return {"facecolor": look.color, "hatch": look.hatch, "edgecolor": "white", "linewidth": 0.6}

    def key(self, look: Look) -> Any:
        return patch_key(**self._style(look))


@dataclass(frozen=True)
class Lines(Geom):
    """A line through x and y, over a band from ymin to ymax if the series has those."""

    # None marks the rows of short lines only.
    has_markers: bool | None = False
    is_stepped: bool = False
    band_opacity: float = _BAND_OPACITY
    # Where bands overlap, their edges tell them apart in grey print.
    has_band_edges: bool = False
    # The axis stops at zero, as under a density.
    rests_on_zero: bool = False

    @property
    def _band(self) -> Band:
        return Band(self.band_opacity, self.is_stepped)

    def draw(self, panel: Panel, series: Series) -> None:
        look = series.look
        columns = _as_one_line(series.columns, panel.x)
        style = {"color": look.color, "linestyle": look.dashes, "drawstyle": "steps-post" if self.is_stepped else None}
        if "ymin" in columns:
            self._band.fill(panel, columns, look)
            if self.has_band_edges and not series.is_alone:
                for edge in ("ymin", "ymax"):
                    panel.axes.plot(columns["x"], columns[edge], linewidth=0.45, zorder=Depth.BAND, **style)
        groups = len(np.unique(series.columns["group"])) if "group" in columns else 1
        if groups > _MANY_GROUPS:
            style |= {"linewidth": 0.6, "alpha": np.interp(np.log10(groups), [1, 3], [0.6, 0.12])}
        is_marked = len(columns["x"]) <= _FEW_POINTS if self.has_markers is None else self.has_markers
        marked_rows = np.isfinite(columns["y"]) if is_marked else _stranded(columns["y"])
        if marked_rows.any():
            style |= {"marker": look.marker, "markersize": 4, "markevery": marked_rows}
        (line,) = panel.axes.plot(columns["x"], columns["y"], zorder=Depth.LINE, **style)
        if self.rests_on_zero:
            line.sticky_edges.y.append(0)
            panel.axes.update_datalim([(np.nanmin(columns["x"]), 0)])

    def key(self, look: Look) -> Any:
        marker = look.marker if self.has_markers else ""
        return line_key(color=look.color, linestyle=look.dashes, marker=marker, markersize=4)

    def interval_key(self, look: Look) -> Any:
        return self._band.key(look)
