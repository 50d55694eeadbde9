"""The working correlations of generalised estimating equations, estimated as in R's geepack.

The correlation is the least-squares fit to the products of all pairs of residuals within a cluster (Prentice 1988).
"""

from typing import Protocol

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints


class WorkingCorrelation(Protocol):
    # The correlation must be above this, and below 1.
    lowest: float

    def updated(self, correlation: float, residuals: Floats, weights: Floats) -> float:
        """Return a better estimate, or NaN if no pair of rows gives one.

        `residuals` are standardised. A pair's weight is the product of its rows' weights.
        """

    def whitened(self, correlation: float, columns: Floats) -> Floats:
        """Return the matrix with its rows transformed so that they are uncorrelated within each cluster."""


class Exchangeable:
    """Any two rows of a cluster have the same correlation."""

    def __init__(self, clusters: Groups) -> None:
        self.clusters = clusters
        self.lowest = -1 / max(int(clusters.sizes.max()) - 1, 1)

    def _over_pairs(self, values: Floats) -> float:
        sums = self.clusters.sum(values)
        return float(sums @ sums - values @ values)

    def updated(self, correlation: float, residuals: Floats, weights: Floats) -> float:
        if self.clusters.count == len(residuals):
            return np.nan
        return self._over_pairs(weights * residuals) / self._over_pairs(weights)

    def whitened(self, correlation: float, columns: Floats) -> Floats:
        sizes = self.clusters.sizes
        shares = (1 - np.sqrt((1 - correlation) / (1 + (sizes - 1) * correlation))) / sizes
        removed = np.column_stack([shares * self.clusters.sum(column) for column in columns.T])
        return (columns - removed[self.clusters.codes]) / np.sqrt(1 - correlation)


class Autoregressive:
    """Two rows of a cluster that are d waves apart have the correlation to the power d."""

    lowest = -1.0

    def __init__(self, clusters: Groups, waves: Ints) -> None:
        self.order = order = np.lexsort((waves, clusters.codes))
        follows = clusters.codes[order[1:]] == clusters.codes[order[:-1]]
        # The row before each in its cluster, or -1.
        self.previous = np.full(len(waves), -1)
        self.previous[order[1:][follows]] = order[:-1][follows]
        # The number of waves since that row, or 0.
        self.gaps = np.where(self.previous >= 0, waves - waves[self.previous], 0)
        self._damping, self._last_step = 1.0, 0.0

    def _over_pairs(self, values: Floats, base: float) -> tuple[float, float]:
        """Return the sums over all pairs of rows, d waves apart, of their product times d and d², times base^(d - 1).

        A row's sum over the earlier rows follows from that of the row before, so no pair is visited.
        """
        from scipy.linalg import solve_banded

        values, gaps = values[self.order], self.gaps[self.order]
        links, slopes = (gaps > 0) * base**gaps, gaps * base ** np.maximum(gaps - 1, 0)
        bands = np.array([np.ones(len(gaps)), -np.roll(links, -1)])

        def carried(added: Floats) -> Floats:
            """Return, for each row, its link times the result for the row before, plus what it adds."""
            return solve_banded((1, 0), bands, added)

        before = np.roll(carried(values), 1)
        first = carried(slopes * before)
        second = carried(gaps * (slopes * before + 2 * links * np.roll(first, 1)))
        return float(values @ first), float(values @ second)

    def updated(self, correlation: float, residuals: Floats, weights: Floats) -> float:
        """Take one Gauss-Newton step.

        In long clusters such steps overshoot. So one goes at most halfway to 1 or -1, and they are halved from then on
        whenever one would undo most of the last.
        """
        observed, _ = self._over_pairs(weights * residuals, correlation)
        fitted, curvature = self._over_pairs(weights, correlation**2)
        if not curvature:
            return np.nan
        step = self._damping * (observed - correlation * fitted) / curvature
        if step * self._last_step < -(self._last_step**2) / 2:
            self._damping, step = self._damping / 2, step / 2
        self._last_step = float(np.clip(step, -(1 + correlation) / 2, (1 - correlation) / 2))
        return correlation + self._last_step

    def whitened(self, correlation: float, columns: Floats) -> Floats:
        links = ((self.gaps > 0) * correlation**self.gaps)[:, None]
        return (columns - links * columns[self.previous]) / np.sqrt(1 - links**2)
