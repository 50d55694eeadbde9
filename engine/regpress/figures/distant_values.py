"""The range to show of a density or of violins with distant outliers, and the values that it leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.geoms.bars import Boxes
from regpress.figures.geoms.points import Points
from regpress.figures.layer import Layer, Series
from regpress.figures.scales import Scale
from regpress.figures.stats.distribution import Density

# As a share of a density's peak.
_NEGLIGIBLE = 1e-6


class Zoom(NamedTuple):
    """The ends of an axis, and the number, least and greatest of the values beyond them, as distances along it."""

    ends: tuple[float, float]
    outliers: int
    first: float
    last: float


def _is_density_on(layer: Layer, scale: Scale) -> bool:
    return isinstance(layer.stat, Density) and (layer.stat.variable == "x") == (layer.base == scale.side)


def _may_be_cut(layer: Layer, density: Layer, scale: Scale) -> bool:
    """Return whether a layer is a function, or shows the same values as the density."""
    if layer.stat and layer.stat.spans_the_axis:
        return True
    shows_values = isinstance(layer.stat, Density) or isinstance(layer.geom, Points | Boxes)
    variable = layer.mapping.get(scale.side)
    is_same = variable and variable.source == density.mapping[scale.side].source and layer.rows == density.rows
    return shows_values and bool(is_same)


def _distances(series: Series, scale: Scale) -> Floats:
    pieces = [values for name, values in series.columns.items() if name.startswith(scale.side)]
    places = np.concatenate([np.empty(0), *pieces])
    return scale.to_linear(places[np.isfinite(places)])


def zoom_of(shown: Sequence[Series], scale: Scale) -> Zoom | None:
    """Return how an axis that these series share leaves out distant values.

    Return None if there are none, if the axis has limits, or if another layer reaches that far.
    """
    found = [series for series in shown if "distant" in series.columns and _is_density_on(series.layer, scale)]
    if not found or any(limit is not None for limit in scale.limits):
        return None
    density = found[0].layer
    low, high = (found[0].columns[name][0] for name in ("low_fence", "high_fence"))
    pieces = []
    for series in shown:
        distances = _distances(series, scale)
        is_near = (distances >= low) & (distances <= high)
        if not (is_near.all() or _may_be_cut(series.layer, density, scale)):
            return None
        if _is_density_on(series.layer, scale):
            # The flat stretch on the way to the outliers is of no interest.
            heights = series.columns.get("density", series.columns["y"])
            distances = scale.to_linear(series.columns[scale.side])
            is_near = (distances >= low) & (distances <= high) & (heights > _NEGLIGIBLE * heights.max())
        pieces.append(distances[is_near])
    near = np.concatenate(pieces)
    margin = 0.05 * np.ptp(near)
    counts, firsts, lasts = (
        np.concatenate([series.columns[name] for series in found if series.layer is density])
        for name in ("distant", "first_distant", "last_distant")
    )
    ends = (max(near.min() - margin, low), min(near.max() + margin, high))
    return Zoom(ends, int(np.nansum(counts)), np.nanmin(firsts), np.nanmax(lasts))
