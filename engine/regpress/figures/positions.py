"""Position adjustments: series at the same position are dodged side by side, or stacked."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.layer import Series, transposed
from regpress.figures.scales import Scale

# The share of the gap between neighbouring places that bars and boxes fill, and that whiskers spread over.
_ROOM_FOR_SOLIDS = 0.75
_ROOM_FOR_LINES = 0.6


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
