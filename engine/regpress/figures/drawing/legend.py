"""The one legend of a plot: its groups, its labelled layers, and what its bands are."""

import math
from typing import Any, NamedTuple

from regpress.figures.building import BuiltPlot
from regpress.figures.geoms.base import line_key
from regpress.figures.lettering import CHARACTERS_PER_INCH, lettering, printed_length
from regpress.figures.looks import GREY, Look
from regpress.figures.plot import Layer
from regpress.figures.series import Series
from regpress.text.inline import Text

# A key and the space after its words take about as much room as so many characters.
_KEY_CHARACTERS = 9


class Legend(NamedTuple):
    title: Text
    # Each label with the artists to overlay.
    groups: dict[Text, list[Any]]
    others: dict[Text, list[Any]]


def _add(keys: dict[Text, list[Any]], label: Text, artist: Any) -> None:
    if artist is not None:
        keys.setdefault(label, []).append(artist)


def _is_named_elsewhere(layer: Layer) -> bool:
    """Whether its colours repeat its panels, or the categories on one of its axes."""
    source = layer.mapping["color"].source
    repeated = [name for name, variable in layer.mapping.items() if variable.source == source]
    is_category = layer.has_categories or layer.mapping["color"].values.is_categorical
    return "facet" in repeated or (is_category and ("x" in repeated or "y" in repeated))


def _groups_need_keys(built: BuiltPlot) -> bool:
    coloured = [layer for layer in built.plot.layers if "color" in layer.mapping]
    named = [_is_named_elsewhere(layer) for layer in coloured if layer.role != "guide"]
    return len(built.groups) > 1 and not (named and all(named))


def _look_of_layer(own: list[Series]) -> Look:
    """Grey stands for a layer that is drawn in several colours."""
    if own[0].group is None:
        return own[0].look
    return own[0].look._replace(color=GREY, marker="o", hatch="")


def _has_interval(series: Series) -> bool:
    return "ymin" in series.upright


def legend_of(built: BuiltPlot) -> Legend:
    groups: dict[Text, list[Any]] = {label: [] for label in built.groups}
    labelled: dict[Text, list[Any]] = {}
    intervals: dict[Text, list[Any]] = {}
    for layer in built.plot.layers:
        own = [series for series in built.series if series.layer is layer]
        if not own:
            continue
        for label, look in {series.label: series.look for series in own if series.group is not None}.items():
            # A labelled layer's dashes stand for the layer, and would muddle the keys of the groups.
            if not (groups[label] and (layer.label or layer.role == "guide")):
                _add(groups, label, layer.geom.key(look))
        if layer.label and not layer.geom.labels_itself(own):
            _add(labelled, layer.label, layer.geom.key(_look_of_layer(own)))
        if layer.interval and any(map(_has_interval, own)):
            look = _look_of_layer(own)
            if layer.interval in intervals:
                look = look._replace(color=GREY)
            intervals[layer.interval] = [layer.geom.interval_key(look)]
    if not _groups_need_keys(built):
        return Legend(built.plot.legend_title or Text(), {}, labelled | intervals)
    titles = (layer.mapping["color"].title for layer in built.plot.layers if "color" in layer.mapping)
    title = next(titles) if built.plot.legend_title is None else built.plot.legend_title
    drawn_groups = {label: artists for label, artists in groups.items() if artists}
    others = {label: artists for label, artists in (labelled | intervals).items() if label not in drawn_groups}
    return Legend(title, drawn_groups, others)


def _length(name: str) -> int:
    return max(map(printed_length, name.split("\n"))) + _KEY_CHARACTERS


def _by_rows(entries: list[Any], columns: int) -> list[Any]:
    """matplotlib fills a legend column by column, and readers read it row by row."""
    return [entry for column in range(columns) for entry in entries[column::columns]]


def draw_legend(figure: Any, built: BuiltPlot, width: float) -> None:
    legend = legend_of(built)
    is_below = built.plot.legend == "bottom"
    is_piled = any(layer.position == "stack" and not layer.is_horizontal for layer in built.plot.layers)
    # Beside a pile, the keys stand in its order.
    groups = dict(reversed(legend.groups.items())) if is_piled and not is_below else legend.groups
    keys = groups | legend.others
    if built.plot.legend == "none" or not keys:
        return
    handles: list[Any] = [tuple(artists) for artists in keys.values()]
    names = [lettering(label, 40 if is_below else 22) for label in keys]
    title = lettering(legend.title)
    if not is_below:
        figure.legend(handles, names, loc="outside right center", title=title or None, alignment="left")
        return
    room = width * CHARACTERS_PER_INCH * 1.1
    if title and sum(map(_length, [title, *names])) <= room:
        # In one row with its keys, a title saves a line and does not seem to head those that are not groups.
        handles.insert(0, line_key(linestyle=""))
        names.insert(0, title)
        drawn = figure.legend(handles, names, loc="outside lower center", ncols=len(names))
        drawn.get_texts()[0].set_style("italic")
        return
    columns = len(names)
    if sum(map(_length, names)) > room:
        fitting = max(int(room / max(map(_length, names))), 1)
        columns = math.ceil(len(names) / math.ceil(len(names) / fitting))
    figure.legend(
        _by_rows(handles, columns),
        _by_rows(names, columns),
        loc="outside lower center",
        ncols=columns,
        title=title or None,
        title_fontproperties={"style": "italic"},
    )
