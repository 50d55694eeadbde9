"""The one legend of a plot: its groups, its labelled layers, and what its bands are."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.lines import Line2D

from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.scale_legend import LegendPart, draw_in_parts, scale_parts
from regpress.figures.geoms.helpers import line_key
from regpress.figures.layer import Layer, Series
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY, Look
from regpress.figures.variables import FACETS
from regpress.text.inline import Text

_INCHES_A_LINE = 0.21


class Legend(NamedTuple):
    title: Text
    # Each label with the artists to overlay.
    groups: dict[Text, list[Any]]
    others: dict[Text, list[Any]]


def _add(keys: dict[Text, list[Any]], label: Text, artist: Any) -> None:
    if artist is not None:
        keys.setdefault(label, []).append(artist)


def _is_named_elsewhere(layer: Layer) -> bool:
    """Return whether a layer's colours repeat its panels, or the categories on one of its axes."""
    source = layer.mapping["color"].source
    repeated = [name for name, variable in layer.mapping.items() if variable.source == source]
    is_category = layer.has_categories or layer.mapping["color"].values.is_categorical
    return any(name in repeated for name in FACETS) or (is_category and ("x" in repeated or "y" in repeated))


def _groups_need_keys(built: BuiltPlot) -> bool:
    coloured = [layer for layer in built.plot.layers if "color" in layer.mapping]
    named = [_is_named_elsewhere(layer) for layer in coloured if layer.role != "guide"]
    return len(built.groups) > 1 and not (named and all(named))


def _look_of_layer(layer_series: list[Series]) -> Look:
    """Return the style of a layer's legend key, which is grey if the layer is drawn in several colours."""
    layer = layer_series[0].layer
    if layer.color or not layer.mapping.keys() & {"color", "gradient"}:
        return layer_series[0].look
    return layer_series[0].look._replace(color=GREY, marker="o", hatch="")


def _has_interval(series: Series) -> bool:
    return "ymin" in series.upright


def legend_of(built: BuiltPlot) -> Legend:
    groups: dict[Text, list[Any]] = {label: [] for label in built.groups}
    labelled: dict[Text, list[Any]] = {}
    intervals: dict[Text, list[Any]] = {}
    for layer in built.plot.layers:
        layer_series = [series for series in built.series if series.layer is layer]
        if not layer_series:
            continue
        for label, look in {series.label: series.look for series in layer_series if "color" in layer.mapping}.items():
            # A layer's own dashes or colour stand for the layer, and would muddle the keys of the groups.
            is_added = layer.label or layer.color or layer.role == "guide" or layer.geom.labels_segments
            if not (groups[label] and is_added):
                _add(groups, label, layer.key_artists(look)[0])
        if layer.label and not layer.geom.labels_itself(layer_series):
            _add(labelled, layer.label, layer.key_artists(_look_of_layer(layer_series))[0])
        if layer.interval and any(map(_has_interval, layer_series)):
            look = _look_of_layer(layer_series)
            if layer.interval in intervals:
                look = look._replace(color=GREY)
            intervals[layer.interval] = [layer.key_artists(look)[1]]
    if not _groups_need_keys(built):
        return Legend(built.plot.legend_title or Text(), {}, labelled | intervals)
    titles = (layer.mapping["color"].shown_title for layer in built.plot.layers if "color" in layer.mapping)
    title = next(titles) if built.plot.legend_title is None else built.plot.legend_title
    drawn_groups = {label: artists for label, artists in groups.items() if artists}
    others = {label: artists for label, artists in (labelled | intervals).items() if label not in drawn_groups}
    return Legend(title, drawn_groups, others)


def _by_rows(entries: list[Any], columns: int) -> list[Any]:
    """Reorder a legend's entries so that they read row by row, since matplotlib fills it column by column."""
    return [entry for column in range(columns) for entry in entries[column::columns]]


def _widths(figure: Any, names: list[str], key_length: float) -> list[float]:
    """Return the width in inches of each legend entry, with its key and the space after it."""
    size = rcParams["legend.fontsize"]
    spacing = (key_length + rcParams["legend.handletextpad"] + rcParams["legend.columnspacing"]) * size / 72
    widths = []
    for name in names:
        text = figure.text(0, 0, name, size=size)
        widths.append(text.get_window_extent().width / figure.dpi + spacing)
        text.remove()
    return widths


def _columns_that_fit(widths: list[float], room: float) -> int:
    """Return the number of columns that fits the entries into the fewest rows, evenly filled."""
    for rows in range(1, len(widths)):
        columns = math.ceil(len(widths) / rows)
        if sum(max(widths[column::columns]) for column in range(columns)) <= room:
            return columns
    return 1


def _draw_below(figure: Any, handles: list[Any], names: list[str], title: str, room: float, **style: Any) -> None:
    title_width, *widths = _widths(figure, [title, *names], style["handlelength"])
    if title and title_width + sum(widths) <= room:
        # In one row with its keys, a title saves a line and does not seem to head those that are not groups.
        entries = ([line_key(linestyle=""), *handles], [title, *names])
        drawn = figure.legend(*entries, loc="outside lower center", ncols=len(names) + 1, **style)
        drawn.get_texts()[0].set_style("italic")
        return
    columns = _columns_that_fit(widths, room)
    entries = (_by_rows(handles, columns), _by_rows(names, columns))
    figure.legend(*entries, loc="outside lower center", ncols=columns, title=title or None, **style)


def draw_legend(figure: Any, built: BuiltPlot, width: float, height: float, labelled: Collection[Text]) -> None:
    """Draw the legend of a plot of this size in inches, without what is `labelled` in its panels."""
    legend = legend_of(built)
    is_below = built.plot.legend == "bottom"
    is_stacked = any(layer.position == "stack" and not layer.is_horizontal for layer in built.plot.layers)
    # Beside stacked series, the keys are in the same order as the stack, from top to bottom.
    groups = dict(reversed(legend.groups.items())) if is_stacked and not is_below else legend.groups
    keys = {label: artists for label, artists in (groups | legend.others).items() if label not in labelled}
    if built.plot.legend == "none":
        return
    if (parts := scale_parts(built)) or built.aesthetics.gradient:
        of_groups = LegendPart(legend.title, {label: keys[label] for label in keys if label in groups})
        others = LegendPart(Text(), {label: keys[label] for label in keys if label not in groups})
        draw_in_parts(figure, built, [of_groups, *parts, others], width, height)
        return
    if not keys:
        return
    handles = [tuple(artists) for artists in keys.values()]
    names = [lettering(label, min(40, width * 10) if is_below else 22) for label in keys]
    title = "" if labelled else lettering(legend.title)
    lines = [artist for artists in handles for artist in artists if isinstance(artist, Line2D)]
    has_dashes = any(line.get_linestyle() != "None" for line in lines)
    style = {"handlelength": 2.4 if has_dashes else 1.3, "title_fontproperties": {"style": "italic"}}
    if is_below:
        _draw_below(figure, handles, names, title, width, **style)
        return
    columns = math.ceil(sum(name.count("\n") + 1 for name in [title, *names]) * _INCHES_A_LINE / height)
    figure.legend(
        handles, names, loc="outside right center", ncols=columns, title=title or None, alignment="left", **style
    )
