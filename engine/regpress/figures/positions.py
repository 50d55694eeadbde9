"""Position adjustments: series at the same position are dodged side by side, stacked or jittered."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.geoms.bars import Boxes
from regpress.figures.geoms.lines import Areas
from regpress.figures.geoms.regions import TileLabels, Tiles
from regpress.figures.layer import Series, transposed
from regpress.figures.scales import Scale

# The share of the gap between neighbouring places that bars and boxes fill, and that whiskers spread over.
_ROOM_FOR_SOLIDS = 0.75
_ROOM_FOR_LINES = 0.6
# The share of that gap, or of a dodged series' room, by which a jittered point may move to either side.
_JITTER = 0.3
# The share of its usual width that a box has inside a violin.
_BOX_IN_VIOLIN = 0.2


def positioned(all_series: list[Series], scales: Mapping[str, Scale]) -> list[Series]:
    """Return the series with every adjustment made."""
    moved = dodged(_with_random_moves(_aligned(all_series), scales), scales)
    moved = [_jittered(series, scales) if series.layer.jitter else series for series in moved]
    return _on_tiles(in_segments(stacked(_with_violin_widths(moved))))


def _least_gap(all_series: list[Series], scale: Scale) -> float:
    if scale.kind == "categories":
        return 1.0
    places = np.unique(np.concatenate([scale.to_linear(series.columns[scale.side]) for series in all_series]))
    return float(np.diff(places).min()) if len(places) > 1 else 1.0


def _share_places(all_series: list[Series]) -> bool:
    seen: dict[tuple[object, int], Floats] = {}
    for series in all_series:
        taken = seen.get((series.layer, series.panel), np.empty(0))
        if np.isin(series.upright["x"], taken).any():
            return True
        seen[series.layer, series.panel] = np.append(taken, series.upright["x"])
    return False


def dodged(all_series: list[Series], scales: Mapping[str, Scale]) -> list[Series]:
    """Return the series dodged side by side, with edges for bars and boxes.

    If one layer dodges its colours, all coloured layers follow.
    """
    leading = [series for series in all_series if series.layer.position != "identity"]
    if not leading:
        return all_series
    scale = scales[leading[0].layer.base]
    leading = [series for series in leading if series.layer.base == scale.side]
    dodging = [series for series in leading if series.layer.position == "dodge"]
    groups = sorted({series.group or 0 for series in dodging}) if _share_places(dodging) else []
    count = max(len(groups), 1)
    gap = _least_gap(leading, scale)
    if any(series.layer.geom.has_width for series in leading):
        step = gap * _ROOM_FOR_SOLIDS / count
    else:
        step = gap * _ROOM_FOR_LINES / max(count, 3)
    moved = []
    for series in all_series:
        follows = series.group in groups and series.layer.role != "guide"
        shift = (groups.index(series.group or 0) - (count - 1) / 2) * step if follows else 0.0
        if follows and (jitter := series.layer.jitter) and getattr(jitter, scale.side) is None:
            moves = f"d{scale.side}"
            series = replace(series, columns=series.columns | {moves: series.columns[moves] * step / gap})
        moved.append(_shifted(series, scale, shift, step))
    return moved


def _shifted(series: Series, scale: Scale, shift: float, width: float) -> Series:
    columns = dict(series.columns)
    side = scale.side
    for name in (name for name in columns if name.startswith(side) and shift):
        columns[name] = scale.from_linear(scale.to_linear(columns[name]) + shift)
    if series.layer.geom.has_width and series.layer.position != "identity":
        base = series.layer.base
        centres = scale.to_linear(columns[base])
        columns[f"{base}min"] = scale.from_linear(centres - width / 2)
        columns[f"{base}max"] = scale.from_linear(centres + width / 2)
    return replace(series, columns=columns)


def _with_random_moves(all_series: list[Series], scales: Mapping[str, Scale]) -> list[Series]:
    """Return the series with random moves for jittered points, as the columns `dx` and `dy`.

    Beside an axis of categories, the values on the other axis stay true unless the layer says otherwise.
    """
    categorical = [side for side, scale in scales.items() if scale.kind == "categories"]
    moved = {}
    for layer in dict.fromkeys(series.layer for series in all_series):
        if layer.jitter is None:
            continue
        layer_series = [series for series in all_series if series.layer is layer]
        reaches = {}
        for side, scale in scales.items():
            usual = _JITTER * _least_gap(layer_series, scale) if side in (categorical or scales) else 0.0
            reaches[side] = usual if getattr(layer.jitter, side) is None else getattr(layer.jitter, side)
        generator = np.random.default_rng(layer.jitter.seed)
        for series in layer_series:
            count = len(series.columns["x"])
            moves = {f"d{side}": generator.uniform(-reach, reach, count) for side, reach in reaches.items()}
            moved[series] = replace(series, columns=series.columns | moves)
    return [moved.get(series, series) for series in all_series]


def _jittered(series: Series, scales: Mapping[str, Scale]) -> Series:
    columns = dict(series.columns)
    for side, scale in scales.items():
        columns[side] = scale.from_linear(scale.to_linear(columns[side]) + columns.pop(f"d{side}"))
    return replace(series, columns=columns)


def _with_violin_widths(all_series: list[Series]) -> list[Series]:
    """Return the series with a `width` for violins, so that those of a panel have equal areas, and narrower boxes."""
    peaks: dict[int, float] = {}
    for series in (series for series in all_series if "density" in series.columns):
        peaks[series.panel] = max(peaks.get(series.panel, 0), series.columns["density"].max())
    result = []
    for series in all_series:
        changed = {}
        if "density" in series.columns:
            changed = {"width": series.columns["density"] / peaks[series.panel]}
        elif peaks and isinstance(series.layer.geom, Boxes):
            base, columns = series.layer.base, series.columns
            edges = (f"{base}min", f"{base}max")
            changed = {edge: columns[base] + _BOX_IN_VIOLIN * (columns[edge] - columns[base]) for edge in edges}
        result.append(replace(series, columns=series.columns | changed) if changed else series)
    return result


def _aligned(all_series: list[Series]) -> list[Series]:
    """Return the series with the areas of each stack at the same places, in order.

    As in ggplot2, an area is interpolated where it lacks a place, and is zero beyond its ends.
    """
    stacks: dict[tuple[object, int], list[Series]] = {}
    for series in (series for series in all_series if isinstance(series.layer.geom, Areas)):
        stacks.setdefault((series.layer, series.panel), []).append(series)
    moved = {}
    for stack in stacks.values():
        places = np.unique(np.concatenate([series.columns["x"] for series in stack]))
        step = np.diff(places).min(initial=1) / 1000
        ends = np.array([(series.columns["x"].min() - step, series.columns["x"].max() + step) for series in stack])
        places = np.union1d(places, ends[(ends > places[0]) & (ends < places[-1])])
        for series in stack:
            order = np.argsort(series.columns["x"])
            heights = np.interp(places, series.columns["x"][order], series.columns["y"][order], left=0, right=0)
            moved[series] = replace(series, columns={"x": places, "y": heights})
    return [moved.get(series, series) for series in all_series]


def _on_tiles(all_series: list[Series]) -> list[Series]:
    """Return the series with each label of a tile given that tile's edges, and its fill as it looks on white."""
    if not any(isinstance(series.layer.geom, TileLabels) for series in all_series):
        return all_series
    names = ("xmin", "xmax", "ymin", "ymax", "red", "green", "blue")
    tiles: dict[tuple[int, float, float], Floats] = {}
    for series in (series for series in all_series if isinstance(series.layer.geom, Tiles)):
        columns, colors = series.columns, series.row_colors(1.0)
        rows = np.column_stack([*(columns[name] for name in names[:4]), 1 - (1 - colors[:, :3]) * colors[:, 3:]])
        tiles |= {(series.panel, x, y): row for x, y, row in zip(columns["x"], columns["y"], rows)}
    first = next(iter(tiles.values()), np.array([0, 1, 0, 1]))
    across, up = (first[1] - first[0]) / 2, (first[3] - first[2]) / 2
    result = []
    for series in all_series:
        if not isinstance(series.layer.geom, TileLabels):
            result.append(series)
            continue
        # A cell whose colour is missing is blank, and may still have a label.
        found = [
            tiles.get((series.panel, x, y), (x - across, x + across, y - up, y + up, 1, 1, 1))
            for x, y in zip(series.columns["x"], series.columns["y"])
        ]
        result.append(replace(series, columns=series.columns | dict(zip(names, np.array(found).T))))
    return result


def stacked(all_series: list[Series]) -> list[Series]:
    """Return the series with those of each stacked layer placed on top of one another.

    Negative values stack below zero.
    """
    tops: dict[tuple[object, int, float, bool], float] = {}
    result = []
    for series in all_series:
        if series.layer.position != "stack":
            result.append(series)
            continue
        columns = dict(series.upright)
        starts = []
        for place, height in zip(columns["x"].tolist(), columns["y"].tolist()):
            stack = (series.layer, series.panel, place, height < 0)
            starts.append(tops.get(stack, 0.0))
            tops[stack] = starts[-1] + height
        columns["ymin"] = np.array(starts)
        columns["ymax"] = columns["ymin"] + columns["y"]
        result.append(replace(series, columns=transposed(columns) if series.layer.is_horizontal else columns))
    return result


def in_segments(all_series: list[Series]) -> list[Series]:
    """Return the series with text centred in the segments of a stack.

    A layer is moved only if each of its labels has its segment's height.
    """
    segments: dict[tuple[int, int | None], Series] = {
        (series.panel, series.group): series
        for series in all_series
        if series.layer.position == "stack" and series.group is not None
    }
    moved = {
        series: _in_segments(series, segments.get((series.panel, series.group)))
        for series in all_series
        if series.layer.geom.labels_segments
    }
    placed_by_hand = {series.layer for series, labels in moved.items() if labels is None}
    return [series if series.layer in placed_by_hand else moved.get(series) or series for series in all_series]


def _in_segments(labels: Series, bars: Series | None) -> Series | None:
    """Return the labels centred in these bars, or None unless each has the position and the height of a bar."""
    if bars is None:
        return None
    row_at = {point: row for row, point in enumerate(zip(bars.columns["x"].tolist(), bars.columns["y"].tolist()))}
    points = list(zip(labels.columns["x"].tolist(), labels.columns["y"].tolist()))
    if not all(point in row_at for point in points):
        return None
    rows = [row_at[point] for point in points]
    columns = {name: values[rows] for name, values in bars.upright.items()}
    columns = {"xmin": columns["x"], "xmax": columns["x"]} | columns | {"y": (columns["ymin"] + columns["ymax"]) / 2}
    columns = transposed(columns) if bars.layer.is_horizontal else columns
    return replace(labels, columns=columns | {"label": labels.columns["label"]}, stack=bars.layer)
