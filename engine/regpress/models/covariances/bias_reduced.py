"""CR2 and Satterthwaite's degrees of freedom (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018).

No matrix is formed that is a cluster's size both ways.
"""

from collections.abc import Iterator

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


def _satterthwaite(lengths: Floats, low_rank: Floats, middle: Floats) -> float:
    """The clusters' Gram matrix is diag(lengths) + L M L'. Its trace and squared norm need only small products."""
    diagonal = ((low_rank @ middle) * low_rank).sum(axis=1)
    small = middle @ (low_rank.T @ low_rank)
    squared_norm = lengths @ lengths + 2 * lengths @ diagonal + (small * small.T).sum()
    return float((lengths + diagonal).sum() ** 2 / squared_norm)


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
        pieces.append((summed, (adjusted**2).sum(axis=1), own.mT @ adjusted, own_weighted.mT @ adjusted))
    scores, lengths, across, weighted_across = map(np.concatenate, zip(*pieces))

    middle = np.kron([[0, -1], [-1, 0]], np.eye(len(omega)))
    middle[: len(omega), : len(omega)] = omega
    term_df = [
        _satterthwaite(length, np.vstack([u, v]).T, middle)
        for length, u, v in zip(lengths.T, across.T, weighted_across.T)
    ]
    return Covariance(scores.T @ scores, count - 1, np.array(term_df), rank=count)
