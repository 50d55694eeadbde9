"""The restricted wild cluster bootstrap (Cameron, Gelbach and Miller 2008)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats
from regpress.models.covariances.clustered import clustered
from regpress.models.covariances.covariance import Covariance, Test
from regpress.models.covariances.hat_basis import hat_basis
from regpress.models.estimate import Estimate, LinearEstimate
from regpress.models.sample.preparation import ModelData


def _patterns(clusters: int) -> int:
    return 2 ** min(clusters, 30)


def _signs(clusters: int, draws: int, seed: int) -> Iterator[Floats]:
    """Yield batches of Rademacher weights, with a row for each cluster.

    Every pattern is used if there are no more than `draws`.
    """
    total = min(draws, _patterns(clusters))
    stream = Stream.independent(seed)
    at_once = max(2_000_000 // clusters, 1)
    words_per_draw = -(-clusters // 64)
    for start in range(0, total, at_once):
        size = min(at_once, total - start)
        if total == _patterns(clusters):
            yield 1.0 - 2 * (np.arange(start, start + size) >> np.arange(clusters)[:, None] & 1)
        else:
            words = stream.generator.random_raw(size * words_per_draw).astype("<u8").view(np.uint8)
            yield 1.0 - 2 * np.unpackbits(words.reshape(size, -1), axis=1, count=clusters).T


class _BootstrapStatistics:
    """The bootstrap t statistics of one term, as a function of the estimate's distance from the null.

    With the null imposed, each draw's numerator is linear in that distance and its variance quadratic (Roodman,
    MacKinnon, Nielsen and Webb 2019), so one pass over the draws serves the whole search for the interval.
    """

    def __init__(self, data: ModelData, estimate: LinearEstimate, basis: Floats, term: int) -> None:
        (clusters,) = data.clusters.values()
        influence = basis[:, : estimate.size] @ estimate.root[term, : estimate.size]
        length = float(influence @ influence)
        cross = np.array([clusters.sum(influence * column) for column in basis.T]).T
        residual_scores = np.array([clusters.sum(estimate.pearson * column) for column in basis.T])
        fixed_scores = clusters.sum(influence * estimate.pearson)
        moving_scores = clusters.sum(influence**2) / length
        self.spread = float(np.linalg.norm(fixed_scores))
        moments = []
        for signs in _signs(clusters.count, data.model.se.draws, data.model.se.seed):
            fixed = fixed_scores[:, None] * signs - cross @ (residual_scores @ signs)
            moving = moving_scores[:, None] * signs - cross @ (cross.T @ signs) / length
            products = [np.einsum("gb,gb->b", a, b) for a, b in ((fixed, fixed), (fixed, moving), (moving, moving))]
            moments.append([fixed_scores @ signs, moving_scores @ signs, *products])
        self.moments = np.hstack(moments)

    def p_value(self, distance: float) -> float:
        top, top_slope, constant, linear, quadratic = self.moments
        variance = np.maximum(constant + 2 * linear * distance + quadratic * distance**2, 0)
        # The draws that are all 1 or all -1 tie with the sample, and must count whatever the rounding.
        return float(np.mean((top + top_slope * distance) ** 2 * self.spread**2 >= distance**2 * variance * (1 - 1e-9)))

    def rejection_distance(self, direction: int, alpha: float) -> float:
        """Return how far from the estimate the test first rejects, or NaN if it never does."""
        inside = 0.0
        outside = self.spread / 2
        while self.p_value(direction * outside) > alpha:
            inside = outside
            outside *= 1.25
            if outside > 1e3 * self.spread:
                return np.nan
        for _ in range(36):
            middle = (inside + outside) / 2
            if self.p_value(direction * middle) > alpha:
                inside = middle
            else:
                outside = middle
        return inside


def wild(data: ModelData, estimate: Estimate) -> Covariance:
    """Return clustered errors, with p-values and intervals from the bootstrap."""
    assert isinstance(estimate, LinearEstimate)
    (clusters,) = data.clusters.values()
    alpha = 1 - data.model.confidence + 1e-12

    def tests(terms: list[int]) -> dict[int, Test]:
        basis = hat_basis(data, estimate, swept_within=clusters)
        found = {}
        for term in terms:
            draws = _BootstrapStatistics(data, estimate, basis, term)
            value = float(estimate.coefficients[term])
            found[term] = Test(
                draws.p_value(value),
                value - draws.rejection_distance(1, alpha),
                value + draws.rejection_distance(-1, alpha),
            )
        return found

    draws = min(data.model.se.draws, _patterns(clusters.count))
    return replace(clustered(data, estimate), tests=tests, draws=draws, warnings=())
