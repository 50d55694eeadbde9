"""Tiles with their labels, rectangles and violins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.geoms.helpers import oriented, patch_key
from regpress.figures.geoms.text import TextLabels
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import INK, Look, hex_of, legible_on, tint
from regpress.figures.panel import Depth, Panel
from regpress.figures.variables import SIDES, Columns, Side

NEGATIVE_HATCH = {"hatch": "////", "hatchcolor": "white", "hatch_linewidth": 0.35}
_MAX_OUTLINED_TILES = 1000
_RECTANGLE_OPACITY = 0.2


def _corners(columns: Columns) -> Floats:
    """Return the four corners of each row's rectangle."""
    left, right, bottom, top = (columns[name] for name in ("xmin", "xmax", "ymin", "ymax"))
    return np.dstack([np.c_[left, right, right, left], np.c_[bottom, bottom, top, top]])


class Tiles(Geom):
    """A filled cell from xmin to xmax and from ymin to ymax."""

    has_width = True
    styles_each_row = True

    def draw(self, panel: Panel, series: Series) -> None:
        from matplotlib.collections import PolyCollection

        columns = series.columns
        corners, fills = _corners(columns), series.row_colors(1.0)
        is_hatched = np.zeros(len(corners), dtype=bool)
        if series.gradient and series.gradient.hatches_negatives:
            is_hatched = columns["gradient"] < 0
        # Without an outline, smoothed edges would leave seams between the cells.
        is_outlined = series.layer.rows <= _MAX_OUTLINED_TILES
        style = {"edgecolor": "white", "linewidth": 0.5 * is_outlined, "antialiased": is_outlined}
        for rows, pattern in ((~is_hatched, {"hatch": series.look.hatch}), (is_hatched, NEGATIVE_HATCH)):
            tiles = PolyCollection(list(corners[rows]), facecolors=fills[rows], zorder=Depth.FILL)
            tiles.update(style | pattern)
            panel.axes.add_collection(tiles)
            tiles.sticky_edges.x.extend([columns["xmin"].min(), columns["xmax"].max()])
            tiles.sticky_edges.y.extend([columns["ymin"].min(), columns["ymax"].max()])

    def key(self, look: Look) -> Any:
        return patch_key(facecolor=look.color, hatch=look.hatch, edgecolor="white", linewidth=0.4)


@dataclass(frozen=True)
class TileLabels(TextLabels):
    """Text in the middle of tiles, in a colour that is legible on each. Its series has the tiles' edges and fills."""

    labels_segments = False

    def draw(self, panel: Panel, series: Series) -> None:
        from regpress.figures.geoms.fitted_text import FittedText

        columns = series.columns
        fills = np.column_stack([columns[channel] for channel in ("red", "green", "blue")])
        labels: list[FittedText] = []
        for x, y, index, corners, fill in zip(columns["x"], columns["y"], columns["label"], _corners(columns), fills):
            color = series.layer.color or legible_on(hex_of(fill))
            # The plain background keeps a hatch from running through the letters.
            ground = {"facecolor": fill, "linewidth": 0, "pad": 0}
            labels.append(FittedText(x, y, self.words[int(index)], corners, labels, color=color, bbox=ground))
            panel.axes.add_artist(labels[-1])

    def key(self, look: Look) -> Any:
        return None


@dataclass(frozen=True)
class Rectangles(Geom):
    """Pale rectangles behind the data. An edge that is infinite, or not mapped, is that of the panel."""

    # Whether the axes widen to show them.
    widens_axes: bool
    styles_each_row = True
    has_open_ends = True

    @staticmethod
    def _edges(panel: Panel, columns: Columns, side: Side) -> tuple[Floats, Floats]:
        count = len(next(iter(columns.values())))
        low, high = (columns.get(side + end, np.full(count, sign * np.inf)) for end, sign in (("min", -1), ("max", 1)))
        low, high = np.minimum(low, high), np.maximum(low, high)
        # A rectangle covers the whole of the categories that it names.
        margin = 0.5 if getattr(panel, side).kind == "categories" else 0
        return low - margin * (low % 1 == 0), high + margin * (high % 1 == 0)

    @np.errstate(invalid="ignore")
    def draw(self, panel: Panel, series: Series) -> None:
        from matplotlib.collections import PolyCollection

        axes = panel.axes
        edges = {side: self._edges(panel, series.columns, side) for side in SIDES}
        fills = series.row_colors(_RECTANGLE_OPACITY)
        # An outline keeps a rectangle of no width, such as a recession of one period, in sight.
        widths = 1.5 * (np.equal(*edges["x"]) | np.equal(*edges["y"]))
        rectangles = PolyCollection([], facecolors=fills, edgecolors=fills, linewidths=widths, zorder=Depth.BACKGROUND)
        rectangles.set(hatch=series.look.hatch, hatchcolor="white")
        axes.add_collection(rectangles, autolim=False)
        for side in SIDES if self.widens_axes else ():
            places = np.concatenate(edges[side])
            axes.update_datalim(np.c_[places, places], updatex=side == "x", updatey=side == "y")

        def cut_to_panel(_: Any) -> None:
            columns = {}
            for side, view in zip(SIDES, axes.viewLim.get_points().T):
                columns[f"{side}min"], columns[f"{side}max"] = np.clip(edges[side], view.min(), view.max())
            rectangles.set_verts(list(_corners(columns)))

        for side in SIDES:
            axes.callbacks.connect(f"{side}lim_changed", cut_to_panel)

    def key(self, look: Look) -> Any:
        return patch_key(
            facecolor=look.color, alpha=_RECTANGLE_OPACITY, hatch=look.hatch, edgecolor="white", linewidth=0
        )


class Violins(Geom):
    """An outline at each x, which fills the share `width` of the room from xmin to xmax at each y."""

    has_width = True

    @staticmethod
    def _style(look: Look, *, is_grouped: bool = True) -> dict[str, Any]:
        fill = tint(look.color, 0.35 if is_grouped else 0.68)
        return {"facecolor": fill, "hatch": look.hatch, "edgecolor": INK, "linewidth": 0.7}

    def draw(self, panel: Panel, series: Series) -> None:
        from matplotlib.collections import PolyCollection

        columns = series.upright
        reach = 0.47 * columns["width"] * (columns["xmax"] - columns["xmin"])
        outlines = []
        for place in np.unique(columns["x"]):
            rows = columns["x"] == place
            across = place + np.append(-reach[rows], reach[rows][::-1])
            outlines.append(
                np.column_stack(oriented(series, across, np.append(columns["y"][rows], columns["y"][rows][::-1])))
            )
        style = self._style(series.look, is_grouped=series.group is not None)
        panel.axes.add_collection(PolyCollection(outlines, zorder=Depth.BACKGROUND, **style))

    def key(self, look: Look) -> Any:
        return patch_key(**self._style(look))
