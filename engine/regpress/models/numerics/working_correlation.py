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
        self.waves = waves
        order = np.lexsort((waves, clusters.codes))
        follows = clusters.codes[order[1:]] == clusters.codes[order[:-1]]
        # The row before each in its cluster, or -1.
        self.previous = np.full(len(waves), -1)
        self.previous[order[1:][follows]] = order[:-1][follows]
        self.later = np.flatnonzero(self.previous >= 0)

    def updated(self, correlation: float, residuals: Floats, weights: Floats) -> float:
        """Take one Gauss-Newton step."""
        lags = np.arange(self.waves.max() + 1)
        powers = correlation**lags
        slopes = lags * np.append(0, powers[:-1])
        gradient = curvature = 0.0
        later, earlier = self.later, self.previous[self.later]
        while len(later):
            gaps = self.waves[later] - self.waves[earlier]
            pair_weights = weights[later] * weights[earlier]
            gradient += slopes[gaps] @ (pair_weights * (residuals[later] * residuals[earlier] - powers[gaps]))
            curvature += slopes[gaps] ** 2 @ pair_weights
            # Pairs so far apart that their correlation is below rounding error add nothing.
            goes_on = (self.previous[earlier] >= 0) & (np.abs(powers[gaps]) > 1e-17)
            later, earlier = later[goes_on], self.previous[earlier[goes_on]]
        return correlation + gradient / curvature if curvature else np.nan

    def whitened(self, correlation: float, columns: Floats) -> Floats:
        links = np.zeros((len(columns), 1))
        links[self.later, 0] = correlation ** (self.waves[self.later] - self.waves[self.previous[self.later]])
        return (columns - links * columns[self.previous]) / np.sqrt(1 - links**2)
