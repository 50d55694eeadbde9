"""Reduces the vertices of long lines and bands to the extremes in each slice of x, finer than print shows."""

from collections.abc import Callable

import numpy as np

from regpress.expressions.vector import Ints
from regpress.figures.scales import Scale
from regpress.figures.variables import Columns

_LONGEST_UNTHINNED = 3600
_SLICES_OF_LINE = 1200
_SLICES_OF_BAND = 600


def _slices(columns: Columns, scale: Scale, count: int) -> tuple[Ints, Ints]:
    """Return the first and the last row of each slice of the part of x that is shown."""
    is_shown = ~scale.is_outside(columns["x"])
    distances = scale.to_linear(columns["x"])
    shown = distances[is_shown] if is_shown.sum() > 1 else distances
    slices = np.floor((distances - shown.min()) / (np.ptp(shown) / count or 1))
    # Beyond each limit there are two slices: the one row that the line runs out to, and all the others.
    is_near = is_shown | np.roll(is_shown, 1) | np.roll(is_shown, -1)
    if is_shown.sum() > 1:
        slices[~is_near] = np.inf
    firsts = np.flatnonzero(np.append(True, slices[1:] != slices[:-1]))
    return firsts, np.append(firsts[1:], len(slices)) - 1


def _thin_line(columns: Columns, scale: Scale) -> Columns:
    x = columns["x"]
    y = columns["y"]
    firsts, lasts = _slices(columns, scale, _SLICES_OF_LINE)
    extremes = np.column_stack([np.fmin.reduceat(y, firsts), np.fmax.reduceat(y, firsts)])
    is_falling = y[firsts] > y[lasts]
    extremes[is_falling] = extremes[is_falling, ::-1]
    return {"x": np.column_stack([x[firsts], x[lasts]]).ravel(), "y": extremes.ravel()}


def _thin_band(columns: Columns, scale: Scale) -> Columns:
    firsts, lasts = _slices(columns, scale, _SLICES_OF_BAND)
    return {
        "x": (columns["x"][firsts] + columns["x"][lasts]) / 2,
        "ymin": np.fmin.reduceat(columns["ymin"], firsts),
        "ymax": np.fmax.reduceat(columns["ymax"], firsts),
    }


def _corners(columns: Columns, names: list[str], thin: Callable[[Columns], Columns]) -> Columns:
    """Return the vertices of all the groups, with a gap after each, so that one artist draws them all."""
    starts = np.flatnonzero(np.diff(columns.get("group", np.zeros(1)))) + 1
    pieces: list[Columns] = []
    for group in zip(*(np.split(columns[name], starts) for name in names)):
        group_columns = dict(zip(names, group))
        pieces.append(thin(group_columns) if len(group_columns["x"]) > _LONGEST_UNTHINNED else group_columns)
        pieces.append(dict.fromkeys(names, np.array([np.nan])))
    return {name: np.concatenate([piece[name] for piece in pieces[:-1]]) for name in names}


def line_corners(columns: Columns, scale: Scale) -> Columns:
    return _corners(columns, ["x", "y"], lambda group: _thin_line(group, scale))


def band_corners(columns: Columns, scale: Scale) -> Columns:
    return _corners(columns, ["x", "ymin", "ymax"], lambda group: _thin_band(group, scale))
