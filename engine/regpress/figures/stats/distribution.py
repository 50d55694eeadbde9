"""The shape of one column: its kernel density, its violin and its box."""

from dataclasses import dataclass

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns
from regpress.notices.notice import Notice

_POINTS = 512
# More rows than this are first shared out among as many evenly spaced points.
_MAX_KERNELS = 4096


def silverman_bandwidth(values: Floats) -> float:
    """Return Silverman's rule-of-thumb bandwidth, as R's bw.nrd0()."""
    deviation = values.std(ddof=1)
    lower, upper = np.quantile(values, [0.25, 0.75])
    spread = min(deviation, (upper - lower) / 1.34) or deviation or abs(values[0]) or 1.0
    return float(0.9 * spread * len(values) ** -0.2)


def _kernels(values: Floats) -> tuple[Floats, Floats]:
    """Return the kernels' centres and weights. Linear binning keeps each value's mean position (Wand 1994)."""
    if len(values) <= _MAX_KERNELS or np.ptp(values) == 0:
        centres, counts = np.unique(values, return_counts=True)
        return centres, counts / len(values)
    positions = (values - values.min()) / np.ptp(values) * (_MAX_KERNELS - 1)
    left = np.minimum(positions.astype(np.intp), _MAX_KERNELS - 2)
    share = positions - left
    weights = np.bincount(left, 1 - share, _MAX_KERNELS) + np.bincount(left + 1, share, _MAX_KERNELS)
    return np.linspace(values.min(), values.max(), _MAX_KERNELS), weights / len(values)


def _density_at(grid: Floats, values: Floats, bandwidth: float) -> Floats:
    centres, weights = _kernels(values)
    distances = (grid[:, None] - centres) / bandwidth
    return np.exp(-(distances**2) / 2) @ weights / (bandwidth * np.sqrt(2 * np.pi))


@dataclass(frozen=True)
class KernelDensity(Stat):
    """R's density(): a Gaussian kernel, out to three bandwidths beyond the data."""

    bandwidth: float | None = None

    def compute(self, columns: Columns, context: Context) -> Columns | None:
        values = columns["x"]
        if len(values) < 2:
            context.warn(
                Notice(
                    "density_of_one_row",
                    "no density for {label}, which has one row; filter it out, or draw points",
                    label=context.label or "this layer",
                )
            )
            return None
        bandwidth = self.bandwidth or silverman_bandwidth(values)
        grid = np.linspace(values.min() - 3 * bandwidth, values.max() + 3 * bandwidth, _POINTS)
        return {"x": grid, "y": _density_at(grid, values, bandwidth)}


@dataclass(frozen=True)
class ViolinDensity(Stat):
    """The `density` of y at each x, as in ggplot2: a Gaussian kernel, from the least value to the greatest."""

    bandwidth: float | None = None
    takes_groups = True
    ignores_groups = True

    def compute(self, columns: Columns, context: Context) -> Columns | None:
        pieces = []
        for place in np.unique(columns["x"]):
            values = columns["y"][columns["x"] == place]
            if np.ptp(values) == 0:
                wording = "a group with only one value has no violin; filter it out, or add a `jitter` layer"
                context.warn(Notice("violin_of_one_value", wording))
                continue
            grid = np.linspace(values.min(), values.max(), _POINTS)
            density = _density_at(grid, values, self.bandwidth or silverman_bandwidth(values))
            pieces.append([np.full(_POINTS, place), grid, density])
        return dict(zip(("x", "y", "density"), np.hstack(pieces))) if pieces else None


class Quartiles(Stat):
    """A box for each x, as in ggplot2: the quartiles, and whiskers to the last values within 1.5 box lengths.

    Each value beyond the whiskers is a row of its own, with only x and `youtlier`.
    """

    takes_groups = True
    ignores_groups = True

    def compute(self, columns: Columns, context: Context) -> Columns:
        boxes = []
        is_outlier = np.zeros(len(columns["x"]), dtype=bool)
        for place in np.unique(columns["x"]):
            rows = columns["x"] == place
            values = columns["y"][rows]
            lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
            reach = 1.5 * (upper - lower)
            is_inside = (values >= lower - reach) & (values <= upper + reach)
            is_outlier[rows] = ~is_inside
            ends = np.append(values[is_inside], [lower, upper])
            boxes.append((place, ends.min(), lower, median, upper, ends.max(), np.nan))
        outliers = np.full((is_outlier.sum(), 7), np.nan)
        outliers[:, 0] = columns["x"][is_outlier]
        outliers[:, -1] = columns["y"][is_outlier]
        names = ("x", "ymin", "ylower", "y", "yupper", "ymax", "youtlier")
        return dict(zip(names, np.vstack([boxes, outliers]).T))
