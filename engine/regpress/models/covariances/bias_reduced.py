"""CR2 and Satterthwaite's degrees of freedom (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018).

No matrix is formed that is a cluster's size both ways.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints
from regpress.models.covariances.clustered import fewest_clusters
from regpress.models.covariances.covariance import Covariance
from regpress.models.covariances.hat_basis import hat_basis
from regpress.models.estimators.estimate import Estimate, LinearEstimate
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits

_STACK_CELLS = 1_000_000


def _adjusted(x: Floats, weighted: Floats, omega: Floats, columns: Floats) -> Floats:
    """B^(-1/2) @ columns for a stack of clusters, where B = (I - H)(I - H)' is the identity plus low rank."""
    span, coordinates = np.linalg.qr(x if weighted is x else np.concatenate([x, weighted], axis=2))
    own = coordinates[..., : len(omega)]
    other = coordinates[..., -len(omega) :]
    values, vectors = np.linalg.eigh(np.eye(own.shape[1]) - own @ other.mT - other @ own.mT + own @ omega @ own.mT)
    inverse_roots = np.where(values > 1e-10, np.maximum(values, 1e-10) ** -0.5, 0)
    directions = span @ vectors
    return columns + directions @ ((inverse_roots - 1)[..., None] * (directions.mT @ columns))


def _stacks(clusters: Groups, width: int) -> Iterator[Ints]:
    """The rows of clusters of one size, as a matrix, so that many small clusters are not a Python loop."""
    for size in np.unique(clusters.sizes).tolist():
        starts = clusters.starts[clusters.sizes == size]
        at_once = max(_STACK_CELLS // (size * width), 1)
        for first in range(0, len(starts), at_once):
            yield clusters.order[starts[first : first + at_once, None] + np.arange(size)]


@dataclass(frozen=True)
class _ClusterProducts:
    """What the variance of the CR2 estimate depends on, if the errors are independent and alike.

    For combinations s and t of the coefficients, the clusters' adjusted scores have the covariance matrix
    diag(s' gram t) + (low_rank s) middle (low_rank t)'. Its traces need only products of the size of `middle`.
    """

    # By cluster and two coefficients; and by cluster, row of `middle` and coefficient.
    gram: Floats
    low_rank: Floats
    middle: Floats

    def single(self, gradients: Floats) -> Floats:
        """Return Satterthwaite's degrees of freedom for each row."""
        return np.array([self._wishart_df(row[None]) for row in gradients])

    def joint(self, gradients: Floats) -> tuple[float, float]:
        """Return the factor and degrees of freedom of the approximate Hotelling test, which clubSandwich calls HTZ."""
        wishart_df = self._wishart_df(gradients)
        df = wishart_df - len(gradients) + 1
        return df / wishart_df, df

    def _wishart_df(self, gradients: Floats) -> float:
        """Return the degrees of freedom of the Wishart matrix that has the estimate's mean and total variance."""
        gram = gradients @ self.gram @ gradients.T
        low_rank = self.low_rank @ gradients.T
        own_low_rank = low_rank.mT @ self.middle @ low_rank
        values, vectors = np.linalg.eigh((gram + own_low_rank).sum(axis=0))
        if not values.min() > 0:
            return math.nan
        standardize = vectors / np.sqrt(values)
        gram = standardize.T @ gram @ standardize
        own_low_rank = standardize.T @ own_low_rank @ standardize
        low_rank = low_rank @ standardize
        trace, low_rank_trace = (np.trace(matrices, axis1=1, axis2=2) for matrices in (gram, own_low_rank))
        variance = (gram * (gram + 2 * own_low_rank)).sum() + trace @ (trace + 2 * low_rank_trace)
        size = len(gradients)
        for first, second in np.ndindex(size, size):
            cross = low_rank[:, :, first].T @ low_rank[:, :, second]
            variance += (self.middle @ cross @ self.middle * (cross + cross.T)).sum()
        return float(size * (size + 1) / variance)


def bias_reduced(data: ModelData, estimate: Estimate) -> Covariance:
    assert isinstance(estimate, LinearEstimate)
    count = fewest_clusters(data)
    (clusters,) = data.clusters.values()
    influence = np.array(estimate.x).T @ estimate.root @ estimate.root.T
    if data.weights is None:
        x = weighted = hat_basis(data, estimate, swept_within=clusters)
    else:
        # Effects nested in the clusters can stay absorbed only without weights (Pustejovsky and Tipton 2023).
        basis = hat_basis(data, estimate, swept_within=None)
        roots = np.sqrt(data.weights)[:, None]
        x = basis / roots
        weighted = basis * roots
        influence = influence * roots
    omega = weighted.T @ weighted
    limits.check_size(count * x.shape[1], len(estimate.kept), "the workspace of CR2")

    pieces = []
    for rows in _stacks(clusters, len(omega)):
        own = x[rows]
        own_weighted = own if weighted is x else weighted[rows]
        adjusted = _adjusted(own, own_weighted, omega, influence[rows])
        summed = (estimate.residuals[rows][:, None] @ adjusted)[:, 0]
        pieces.append((summed, adjusted.mT @ adjusted, own.mT @ adjusted, own_weighted.mT @ adjusted))
    scores, gram, across, weighted_across = map(np.concatenate, zip(*pieces))

    middle = np.kron([[0, -1], [-1, 0]], np.eye(len(omega)))
    middle[: len(omega), : len(omega)] = omega
    products = _ClusterProducts(gram, np.concatenate([across, weighted_across], axis=1), middle)
    term_df = products.single(np.eye(scores.shape[1]))
    return Covariance(np.linalg.qr(scores).R.T, count - 1, term_df, contrast_df=products, rank=count)
