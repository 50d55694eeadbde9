"""Counts and means in bins of x."""

from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.stats.base import Context, Stat
from regpress.figures.stats.distant import fences
from regpress.figures.variables import Columns
from regpress.notices.faults import Fault

MAX_BINS = 1000
# As in R's hist(): a value this close to an edge, as a share of a bin, is on it.
_FUZZ = 1e-7


def bin_count(wanted: float | None) -> int | None:
    if wanted is None:
        return None
    if wanted > MAX_BINS:
        raise Fault(
            "too_many_bins",
            "`bins` is {count:,.0f} and the limit is {most:,}; ask for fewer",
            count=wanted,
            most=MAX_BINS,
        )
    return max(round(wanted), 1)


def _round_edges(values: Floats) -> Floats:
    """Return bin edges at round numbers. Whole numbers that get a bin each stand in the middle of it."""
    from matplotlib.ticker import MaxNLocator

    wanted = int(np.clip(3 * len(values) ** (1 / 3), 6, 60))
    is_whole = bool((values % 1 == 0).all())
    locator = MaxNLocator(wanted, steps=[1, 2, 5, 10], integer=is_whole)
    edges = np.asarray(locator.tick_values(values.min(), values.max()))
    return np.append(edges, edges[-1] + 1) - 0.5 if is_whole and edges[1] - edges[0] == 1 else edges


def _edges_of_width(values: Floats, width: float) -> Floats:
    first = np.floor(values.min() / width + _FUZZ)
    last = max(np.ceil(values.max() / width - _FUZZ), first + 1)
    if last - first > MAX_BINS:
        raise Fault(
            "too_many_bins",
            "this `binwidth` makes {count:,.0f} bins and the limit is {most:,}; widen it",
            count=last - first,
            most=MAX_BINS,
        )
    return np.arange(first, last + 1) * width


def _bin_of(values: Floats, edges: Floats) -> np.ndarray:
    """Return each value's bin. As in R, a bin holds its right edge, and the first also holds its left."""
    fuzz = _FUZZ * np.median(np.diff(edges))
    return np.searchsorted(edges[1:-1] + fuzz, values)


@dataclass(frozen=True, eq=False)
class BinCounts(Stat):
    """A histogram's bars. All series of a layer share their edges.

    The usual bins leave out distant outliers. Every bar then has their number, as `outliers`, and the least and the
    greatest of them, as `first_outlier` and `last_outlier`.
    """

    bins: int | None = None
    width: float | None = None
    is_density: bool = False
    edges: Floats | None = None
    shows_each_row = True
    takes_groups = True
    ignores_groups = True

    def for_layer(self, columns: Columns) -> "BinCounts":
        values = columns["x"]
        if self.width:
            edges = _edges_of_width(values, self.width)
        elif self.bins or values.min() == values.max():
            edges = np.histogram_bin_edges(values, self.bins or 1)
        else:
            low, high = fences(values) or (-np.inf, np.inf)
            edges = _round_edges(values[(values >= low) & (values <= high)])
        return replace(self, edges=edges)

    def compute(self, columns: Columns, context: Context) -> Columns:
        edges = self.edges
        assert edges is not None
        values = columns["x"]
        slack = (edges[1] - edges[0]) / 1000
        is_outlier = (values < edges[0] - slack) | (values > edges[-1] + slack)
        heights = np.bincount(_bin_of(values[~is_outlier], edges), minlength=len(edges) - 1).astype(float)
        if self.is_density:
            heights /= len(values) * np.diff(edges)
        bars = {"x": (edges[:-1] + edges[1:]) / 2, "xmin": edges[:-1], "xmax": edges[1:], "y": heights}
        if len(far := values[is_outlier]):
            summary = {"outliers": len(far), "first_outlier": far.min(), "last_outlier": far.max()}
            bars |= {name: np.full(len(heights), float(value)) for name, value in summary.items()}
        return bars


@dataclass(frozen=True)
class BinMeans(Stat):
    """The means of x and y, by `weight` if there is one, in bins that hold equally many rows, or that have one `width`.

    Bins of one width are counted from `origin` and hold their left edge, so none spans a cutoff there.
    """

    bins: int = 20
    width: float | None = None
    origin: float = 0.0

    def _bins(self, x: Floats) -> np.ndarray:
        if self.width:
            distances = (x - self.origin) / self.width
            # The fuzz must not lift a value from just below the origin to above it.
            return np.where(distances < 0, np.minimum(np.floor(distances + _FUZZ), -1), np.floor(distances + _FUZZ))
        if len(np.unique(x)) <= self.bins:
            return x
        return _bin_of(x, np.unique(np.quantile(x, np.linspace(0, 1, self.bins + 1))))

    def compute(self, columns: Columns, context: Context) -> Columns:
        _, members = np.unique(self._bins(columns["x"]), return_inverse=True)
        weights = columns.get("weight", np.ones(len(members)))
        totals = np.bincount(members, weights)
        return {name: np.bincount(members, weights * columns[name]) / totals for name in ("x", "y")}
