"""Turns a plot of bars, boxes or points on its side, so that the labels of its categories can be read level."""

from copy import copy
from dataclasses import replace

from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.tick_labels import is_time
from regpress.figures.geoms.points import Marks, Points, Whiskers
from regpress.figures.geoms.regions import Rectangles
from regpress.figures.geoms.rules import Guides
from regpress.figures.geoms.text import TextLabels
from regpress.figures.layer import Geom, Layer, transposed
from regpress.figures.scales import Scale
from regpress.figures.variables import Side

_OTHER_SIDE: dict[str, Side] = {"x": "y", "y": "x"}


def can_turn(built: BuiltPlot) -> bool:
    """Return whether the plot has categories across, other than times, and only geoms that work in both directions."""
    work_both_ways = all(
        isinstance(layer.geom, Points | Marks | Whiskers | TextLabels | Guides | Rectangles)
        or (layer.geom.has_width and layer.position != "identity")
        for layer in built.plot.layers
    )
    is_upright = built.x.kind == "categories" and built.y.kind != "categories"
    return built.plot.may_turn and is_upright and work_both_ways and not is_time(built.x)


def _turned_geom(geom: Geom) -> Geom:
    if isinstance(geom, Guides):
        return replace(geom, side=_OTHER_SIDE[geom.side])
    return replace(geom, is_horizontal=not geom.is_horizontal) if isinstance(geom, Whiskers) else geom


def _turned_layer(layer: Layer) -> Layer:
    mapping = {_OTHER_SIDE.get(name[0], name[0]) + name[1:]: variable for name, variable in layer.mapping.items()}
    return replace(layer, geom=_turned_geom(layer.geom), mapping=mapping, is_horizontal=not layer.is_horizontal)


def _on_other_side(scale: Scale) -> Scale:
    moved = copy(scale)
    moved.side = _OTHER_SIDE[scale.side]
    return moved


def turned(built: BuiltPlot) -> BuiltPlot:
    """Return the plot with its axes swapped. Each axis keeps its title, limits, breaks, format and grid lines."""
    plot = built.plot
    layers = {layer: _turned_layer(layer) for layer in plot.layers}
    all_series = [
        replace(
            series,
            layer=layers[series.layer],
            columns=transposed(series.columns),
            stack=series.stack and layers[series.stack],
        )
        for series in built.series
    ]
    grid = plot.grid and tuple(_OTHER_SIDE[side] for side in plot.grid)
    plot = replace(plot, layers=tuple(layers.values()), x=plot.y, y=plot.x, grid=grid)
    return replace(built, plot=plot, x=_on_other_side(built.y), y=_on_other_side(built.x), series=all_series)
