"""The shape of one column: its kernel density, its violin and its box."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, number
from regpress.figures.stats.base import Context, Stat
from regpress.figures.stats.distant import fences
from regpress.figures.variables import GROUPINGS, Columns
from regpress.notices.notice import Notice

_POINTS = 512
# The most points that are added where those are too far apart.
_MAX_FINE_POINTS = 3000
# More rows than this are first shared out among evenly spaced points, at least as many across their range.
_MAX_KERNELS = 4096


def silverman_bandwidth(values: Floats) -> float:
    """Return Silverman's rule-of-thumb bandwidth, as R's bw.nrd0()."""
    deviation = values.std(ddof=1)
    lower, upper = np.quantile(values, [0.25, 0.75])
    spread = min(deviation, (upper - lower) / 1.34) or deviation or abs(values[0]) or 1.0
    return float(0.9 * spread * len(values) ** -0.2)


def _kernels(values: Floats, bandwidth: float) -> tuple[Floats, Floats]:
    """Return the kernels' sorted centres and their weights. Linear binning keeps each value's mean (Wand 1994)."""
    if len(values) <= _MAX_KERNELS or np.ptp(values) == 0:
        centres, counts = np.unique(values, return_counts=True)
        return centres, counts / len(values)
    step = min(np.ptp(values) / (_MAX_KERNELS - 1), bandwidth / 16)
    left, share = np.divmod((values - values.min()) / step, 1)
    steps, members = np.unique(np.append(left, left + 1), return_inverse=True)
    return values.min() + step * steps, np.bincount(members, np.append(1 - share, share)) / len(values)


def _grid(low: float, high: float, centres: Floats, bandwidth: float) -> Floats:
    """Return evenly spaced points from `low` to `high`, with more around the kernels if the curve would be jagged."""
    grid = np.linspace(low, high, _POINTS)
    if grid[1] - grid[0] <= bandwidth / 2:
        return grid
    near_kernels = np.unique(np.unique(np.round((centres - low) / bandwidth))[:, None] + np.arange(-4, 4))
    per_bandwidth = int(np.clip(_MAX_FINE_POINTS // len(near_kernels), 1, 8))
    fine = low + bandwidth * (near_kernels[:, None] + np.arange(per_bandwidth) / per_bandwidth).ravel()
    # Of too many, those in the sparse tails are the ones to lose.
    fine = fine[np.argsort(np.abs(fine - np.median(centres)))[:_MAX_FINE_POINTS]]
    return np.union1d(grid, fine[(fine > low) & (fine < high)])


def _density(values: Floats, bandwidth: float, reach: float) -> tuple[Floats, Floats]:
    """Return points that run `reach` bandwidths beyond the values, and the kernel density at each."""
    centres, weights = _kernels(values, bandwidth)
    grid = _grid(values.min() - reach * bandwidth, values.max() + reach * bandwidth, centres, bandwidth)
    sums = []
    for points in np.array_split(grid, len(grid) // 64):
        # Beyond ten bandwidths, a kernel adds less than the rounding error of its peak.
        near = slice(*np.searchsorted(centres, [points[0] - 10 * bandwidth, points[-1] + 10 * bandwidth]))
        sums.append(np.exp(-(((points[:, None] - centres[near]) / bandwidth) ** 2) / 2) @ weights[near])
    return grid, np.concatenate(sums) / (bandwidth * np.sqrt(2 * np.pi))


@dataclass(frozen=True)
class Density(Stat):
    """A kernel density of the column `variable`.

    If the layer has distant outliers, every row has the bounds beyond which they lie, as `low_fence` and `high_fence`.
    The first row has the number of those in its series, as `distant`, and the least and the greatest of them, as
    `first_distant` and `last_distant`.
    """

    bandwidth: float | None = None
    bounds: tuple[float, float] | None = None
    variable: ClassVar[str]

    def for_layer(self, columns: Columns) -> "Density":
        values = columns[self.variable]
        bounds = fences(values)
        names = [name for name in (*GROUPINGS, "x") if name in columns and name != self.variable]
        if bounds and names:
            # A small group that lies far from the others is what the figure is about.
            medians = [np.median(values[rows]) for rows in Groups.by([number(columns[name]) for name in names]).rows()]
            bounds = bounds if bounds[0] <= min(medians) and max(medians) <= bounds[1] else None
        return replace(self, bounds=bounds)

    def _distant_columns(self, values: Floats, rows: int) -> Columns:
        if not self.bounds:
            return {}
        low, high = self.bounds
        far = values[(values < low) | (values > high)]
        summary = {
            "distant": len(far),
            "first_distant": far.min(initial=np.inf),
            "last_distant": far.max(initial=-np.inf),
        }
        padded = {name: np.append(value, np.full(rows - 1, np.nan)) for name, value in summary.items()}
        return padded | {"low_fence": np.full(rows, low), "high_fence": np.full(rows, high)}


class KernelDensity(Density):
    """R's density(): a Gaussian kernel, out to three bandwidths beyond the data."""

    variable = "x"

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
        grid, density = _density(values, self.bandwidth or silverman_bandwidth(values), reach=3)
        return {"x": grid, "y": density} | self._distant_columns(values, len(grid))


class ViolinDensity(Density):
    """The `density` of y at each x, as in ggplot2: a Gaussian kernel, from the least value to the greatest."""

    variable = "y"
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
            grid, density = _density(values, self.bandwidth or silverman_bandwidth(values), reach=0)
            pieces.append([np.full(len(grid), place), grid, density])
        if not pieces:
            return None
        outlines = dict(zip(("x", "y", "density"), np.hstack(pieces)))
        return outlines | self._distant_columns(columns["y"], len(outlines["x"]))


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
