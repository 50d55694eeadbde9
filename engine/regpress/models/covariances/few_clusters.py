"""Inference with few clusters: CR2 and the wild cluster bootstrap. Neither forms a cluster-by-cluster-size matrix."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, Ints
from regpress.models.estimators.estimate import Estimate, scaled
from regpress.models.numerics.absorption import Absorber
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault

_STACK_CELLS = 1_000_000


def _basis(data: ModelData, estimate: Estimate, swept: list[Groups]) -> Floats:
    """An orthonormal basis of the weighted regressors, then of the fixed effects beyond those that are `swept`."""
    basis = np.array(estimate.x).T @ estimate.root
    if not (others := [groups for groups in data.effects.values() if groups not in swept]):
        return basis
    levels = sum(groups.count for groups in others)
    if levels > limits.TERMS or levels * len(basis) > limits.CELLS // 5:
        raise Fault(
            "too_many_effect_levels",
            "{kind} errors are not supported with {levels:,} fixed-effect levels to carry across {basis_count:,} "
            "rows; use plain clusters",
            kind=data.model.se.kind,
            levels=levels,
            basis_count=len(basis),
        )
    dummies = [1.0 * (groups.codes == level) for groups in others for level in range(groups.count)]
    lengths = np.array([np.linalg.norm(column) for column in scaled(dummies, data.weights)])
    matrix = (
        np.array(scaled(Absorber(swept, data.weights).demean(dummies) if swept else dummies, data.weights)).T / lengths
    )
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return np.hstack([basis, matrix @ (vectors[:, values > 1e-10] / np.sqrt(values[values > 1e-10]))])


def _nested(data: ModelData, clusters: Groups) -> list[Groups]:
    return [groups for groups in data.effects.values() if groups.is_nested_in(clusters)]


def _adjusted(x: Floats, weighted: Floats, omega: Floats, columns: Floats) -> Floats:
    """B^(-1/2) @ columns for a stack of clusters, where B = (I - H)(I - H)' is the identity plus low rank."""
    span, coordinates = np.linalg.qr(x if weighted is x else np.concatenate([x, weighted], axis=2))
    own, other = coordinates[..., : len(omega)], coordinates[..., -len(omega) :]
    values, vectors = np.linalg.eigh(np.eye(own.shape[1]) - own @ other.mT - other @ own.mT + own @ omega @ own.mT)
    inverse_roots = np.where(values > 1e-10, np.maximum(values, 1e-10) ** -0.5, 0)
    directions = span @ vectors
    return columns + directions @ ((inverse_roots - 1)[..., None] * (directions.mT @ columns))


def _stacks(clusters: Groups, width: int) -> Iterator[Ints]:
    """The rows of clusters of one size, as a matrix, so that many small clusters are not a Python loop."""
    for size in np.unique(clusters.sizes).tolist():
        starts, at_once = clusters.starts[clusters.sizes == size], max(_STACK_CELLS // (size * width), 1)
        for first in range(0, len(starts), at_once):
            yield clusters.order[starts[first : first + at_once, None] + np.arange(size)]


def bias_reduced(data: ModelData, estimate: Estimate) -> tuple[Floats, Floats]:
    """CR2 and Satterthwaite's degrees of freedom (Bell and McCaffrey 2002; Pustejovsky and Tipton 2018)."""
    (clusters,) = data.clusters.values()
    # Effects nested in the clusters can stay absorbed only without weights (Pustejovsky and Tipton's 2023 correction).
    x = weighted = _basis(data, estimate, _nested(data, clusters) if data.weights is None else [])
    if data.weights is not None:
        x, weighted = x / np.sqrt(data.weights)[:, None], x * np.sqrt(data.weights)[:, None]
    omega, slopes = weighted.T @ weighted, len(estimate.kept)
    limits.check_size(clusters.count * x.shape[1], slopes, "the workspace of CR2")
    influence = weighted[:, :slopes] @ estimate.root.T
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
    df = np.empty(slopes)
    for term, (length, u, v) in enumerate(zip(lengths.T, across.T, weighted_across.T)):
        # The clusters' Gram matrix is diag(length) + L M L'; its trace and squared norm need only small products.
        low_rank = np.vstack([u, v]).T
        diagonal, small = ((low_rank @ middle) * low_rank).sum(axis=1), middle @ (low_rank.T @ low_rank)
        df[term] = (length + diagonal).sum() ** 2 / (length @ length + 2 * length @ diagonal + (small * small.T).sum())
    return scores.T @ scores, df


class WildTest(NamedTuple):
    p_value: float
    low: float
    high: float


def _signs(count: int, draws: int, seed: int) -> Iterator[Floats]:
    """Rademacher weights, a cluster to a row: all patterns if there are no more than `draws`."""
    total, stream = min(draws, 2 ** min(count, 30)), Stream.independent(seed)
    for start in range(0, total, step := max(2_000_000 // count, 1)):
        size = min(step, total - start)
        if total == 2 ** min(count, 30):
            yield 1.0 - 2 * (np.arange(start, start + size) >> np.arange(count)[:, None] & 1)
        else:
            words = stream.generator.random_raw(size * -(-count // 64)).astype("<u8").view(np.uint8)
            yield 1.0 - 2 * np.unpackbits(words.reshape(size, -1), axis=1, count=count).T


class _WildTerm:
    """The bootstrap t statistics of one term, as a function of the estimate's distance from the null.

    With the null imposed, each draw's numerator is linear in that distance and its variance quadratic (Roodman,
    MacKinnon, Nielsen and Webb 2019), so one pass over the draws serves the whole search for the interval.
    """

    def __init__(self, data: ModelData, estimate: Estimate, basis: Floats, term: int) -> None:
        (clusters,) = data.clusters.values()
        influence = basis[:, : len(estimate.kept)] @ estimate.root[term]
        length = float(influence @ influence)
        cross = np.array([clusters.sum(influence * column) for column in basis.T]).T
        error_scores = np.array([clusters.sum(estimate.errors * column) for column in basis.T])
        scores = (clusters.sum(influence * estimate.errors), clusters.sum(influence**2) / length)
        self.spread = float(np.linalg.norm(scores[0]))
        moments = []
        for signs in _signs(clusters.count, data.model.se.draws, data.model.se.seed):
            fixed = scores[0][:, None] * signs - cross @ (error_scores @ signs)
            moving = scores[1][:, None] * signs - cross @ (cross.T @ signs) / length
            products = [np.einsum("gb,gb->b", a, b) for a, b in ((fixed, fixed), (fixed, moving), (moving, moving))]
            moments.append([scores[0] @ signs, scores[1] @ signs, *products])
        self.moments = np.hstack(moments)

    def p_value(self, distance: float) -> float:
        top, top_slope, a, b, c = self.moments
        variance = np.maximum(a + 2 * b * distance + c * distance**2, 0)
        # The draws that are all 1 or all -1 tie with the sample, and must count whatever the rounding.
        return float(np.mean((top + top_slope * distance) ** 2 * self.spread**2 >= distance**2 * variance * (1 - 1e-9)))

    def reach(self, direction: int, alpha: float) -> float:
        """How far from the estimate the test first rejects; NaN if it never does."""
        inside, outside = 0.0, self.spread / 2
        while self.p_value(direction * outside) > alpha:
            inside, outside = outside, outside * 1.25
            if outside > 1e3 * self.spread:
                return np.nan
        for _ in range(36):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self.p_value(direction * middle) > alpha else (inside, middle)
        return inside


def wild_tests(data: ModelData, estimate: Estimate, terms: list[int]) -> dict[int, WildTest]:
    """The restricted wild cluster bootstrap (Cameron, Gelbach and Miller 2008) for these kept terms."""
    (clusters,) = data.clusters.values()
    basis, alpha, tests = _basis(data, estimate, _nested(data, clusters)), 1 - data.model.confidence + 1e-12, {}
    for term in terms:
        draws, value = _WildTerm(data, estimate, basis, term), float(estimate.coefficients[term])
        tests[term] = WildTest(draws.p_value(value), value - draws.reach(1, alpha), value + draws.reach(-1, alpha))
    return tests
