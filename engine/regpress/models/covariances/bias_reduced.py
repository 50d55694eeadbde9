"""CR2 and Satterthwaite's degrees of freedom (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018).

No matrix is formed that is a cluster's size both ways.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints
from regpress.models.covariances.clustered import fewest_clusters
from regpress.models.covariances.covariance import Covariance
from regpress.models.covariances.hat_basis import hat_basis
from regpress.models.estimate import Estimate, LinearEstimate
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits

_STACK_CELLS = 1_000_000
# With fewer combinations at once, the time goes into reading the products again for each.
_MIN_ROWS_AT_ONCE = 16


def _adjusted(x: Floats, weighted: Floats, omega: Floats, columns: Floats) -> Floats:
    """Return B^(-1/2) @ columns for a stack of clusters, where B = (I - H)(I - H)' is the identity plus low rank."""
    span, coordinates = np.linalg.qr(x if weighted is x else np.concatenate([x, weighted], axis=2))
    x_part = coordinates[..., : len(omega)]
    weighted_part = coordinates[..., -len(omega) :]
    values, vectors = np.linalg.eigh(
        np.eye(x_part.shape[1]) - x_part @ weighted_part.mT - weighted_part @ x_part.mT + x_part @ omega @ x_part.mT
    )
    inverse_roots = np.where(values > 1e-10, np.maximum(values, 1e-10) ** -0.5, 0)
    directions = span @ vectors
    return columns + directions @ ((inverse_roots - 1)[..., None] * (directions.mT @ columns))


def _stacks(clusters: Groups, width: int) -> Iterator[Ints]:
    """Yield the rows of equally large clusters as a matrix, so that many small clusters need no Python loop."""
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

    # `gram` is indexed by coefficient, cluster and coefficient, and `low_rank` by coefficient, cluster and row of
    # `middle`.
    gram: Floats
    low_rank: Floats
    middle: Floats

    def single(self, gradients: Floats) -> Floats:
        """Return Satterthwaite's degrees of freedom for each row."""
        at_once = max(_STACK_CELLS // self.low_rank[0].size, _MIN_ROWS_AT_ONCE)
        df = np.empty(len(gradients))
        for first in range(0, len(gradients), at_once):
            df[first : first + at_once] = self._satterthwaite(gradients[first : first + at_once])
        return df

    def _satterthwaite(self, gradients: Floats) -> Floats:
        """Return `_wishart_df` of each row by itself, computed for all the rows together."""
        gram = np.vecdot(np.tensordot(gradients, self.gram, 1), gradients[:, None])
        low_rank = np.tensordot(gradients, self.low_rank, 1)
        scaled = low_rank @ self.middle
        diagonal = np.vecdot(scaled, low_rank)
        small = scaled.mT @ low_rank
        mean = (gram + diagonal).sum(axis=1)
        squared_norm = np.vecdot(gram, gram + 2 * diagonal) + (small * small.mT).sum(axis=(1, 2))
        return mean**2 / np.where(mean > 0, squared_norm, np.nan)

    def joint(self, gradients: Floats) -> tuple[float, float]:
        """Return the factor and degrees of freedom of the approximate Hotelling test, which clubSandwich calls HTZ."""
        wishart_df = self._wishart_df(gradients)
        df = wishart_df - len(gradients) + 1
        return df / wishart_df, df

    def _wishart_df(self, gradients: Floats) -> float:
        """Return the degrees of freedom of the Wishart matrix that has the estimate's mean and total variance."""
        gram = np.tensordot(gradients, self.gram, 1).transpose(1, 0, 2) @ gradients.T
        low_rank = np.tensordot(gradients, self.low_rank, 1).transpose(1, 2, 0)
        low_rank_gram = low_rank.mT @ self.middle @ low_rank
        values, vectors = np.linalg.eigh((gram + low_rank_gram).sum(axis=0))
        if not values.min() > 0:
            return math.nan
        standardize = vectors / np.sqrt(values)
        gram = standardize.T @ gram @ standardize
        low_rank_gram = standardize.T @ low_rank_gram @ standardize
        trace, low_rank_trace = (np.trace(matrices, axis1=1, axis2=2) for matrices in (gram, low_rank_gram))
        variance = (gram * (gram + 2 * low_rank_gram)).sum() + trace @ (trace + 2 * low_rank_trace)
        size = len(gradients)
        by_row = np.tensordot(standardize, low_rank, axes=(0, 2))
        scaled = by_row @ self.middle
        for first, second in combinations_with_replacement(range(size), 2):
            one, other = scaled[first].T @ by_row[second], scaled[second].T @ by_row[first]
            variance += (1 if first == second else 2) * (one * (one + other).T).sum()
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

    middle: Floats
    if weighted is x:
        middle = omega - 2 * np.eye(len(omega))
    else:
        middle = np.kron([[0, -1], [-1, 0]], np.eye(len(omega)))
        middle[: len(omega), : len(omega)] = omega
    size = influence.shape[1]
    scores = np.empty((count, size))
    products = _ClusterProducts(np.empty((size, count, size)), np.empty((size, count, len(middle))), middle)
    for rows in _stacks(clusters, len(omega)):
        stack_x = x[rows]
        stack_weighted = stack_x if weighted is x else weighted[rows]
        adjusted = _adjusted(stack_x, stack_weighted, omega, influence[rows])
        both = stack_x if weighted is x else np.concatenate([stack_x, stack_weighted], axis=2)
        stack = clusters.codes[rows[:, 0]]
        scores[stack] = (estimate.residuals[rows][:, None] @ adjusted)[:, 0]
        products.gram[:, stack] = (adjusted.mT @ adjusted).transpose(1, 0, 2)
        products.low_rank[:, stack] = (adjusted.mT @ both).transpose(1, 0, 2)
    term_df = products.single(np.eye(size))
    return Covariance(np.linalg.qr(scores).R.T, count - 1, term_df, contrast_df=products, rank=count)
