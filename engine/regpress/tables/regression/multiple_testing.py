"""P-values adjusted for testing a family of hypotheses. Each function takes and gives them in the family's order."""

import numpy as np

from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats

_DRAWS_AT_ONCE = 10_000


def _unsorted(values: Floats, order: np.ndarray) -> Floats:
    return np.minimum(values, 1)[np.argsort(order)]


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values, kind="stable")
    remaining = np.arange(len(order), 0, -1)
    return _unsorted(np.maximum.accumulate(remaining * p_values[order]), order)


def benjamini_hochberg(p_values: Floats) -> Floats:
    order = np.argsort(p_values, kind="stable")[::-1]
    ranks = np.arange(len(order), 0, -1)
    return _unsorted(np.minimum.accumulate(len(order) / ranks * p_values[order]), order)


def romano_wolf(p_values: Floats, covariance: Floats, draws: int, seed: int) -> Floats:
    """The step-down maximum test, by the Gaussian multiplier bootstrap of estimates with this covariance.

    Scores times standard normal multipliers sum to a normal vector with the scores' covariance, so that vector is
    drawn directly and a draw costs the same for any number of rows. Each test enters as the normal quantile of its own
    p-value, which keeps whatever small-sample correction its model made.
    """
    from scipy.special import ndtri

    order = np.argsort(p_values, kind="stable")
    observed = -ndtri(p_values[order] / 2)
    root = _correlation_root(covariance[np.ix_(order, order)])
    generator = np.random.Generator(Stream.independent(seed).generator)
    exceeded = np.zeros(len(order))
    for start in range(0, draws, _DRAWS_AT_ONCE):
        drawn = np.abs(generator.standard_normal((min(_DRAWS_AT_ONCE, draws - start), len(order))) @ root)
        # For each test, the greatest draw among it and the less significant ones.
        greatest = np.maximum.accumulate(drawn[:, ::-1], axis=1)[:, ::-1]
        exceeded += (greatest >= observed).sum(axis=0)
    stepwise = (exceeded + 1) / (draws + 1)
    # Exactly, the last step is the test itself, and every step lies between that and Holm's. Draws only add noise.
    stepwise[-1] = p_values[order[-1]]
    stepwise = np.clip(stepwise, p_values[order], holm(p_values)[order])
    return _unsorted(np.maximum.accumulate(stepwise), order)


def _correlation_root(covariance: Floats) -> Floats:
    """The symmetric root, which is unique. Two-way clustering can give negative eigenvalues; they count as zero."""
    scale = np.sqrt(np.abs(covariance.diagonal()))
    eigenvalues, vectors = np.linalg.eigh(covariance / np.outer(scale, scale))
    root = (vectors * np.sqrt(np.maximum(eigenvalues, 0))) @ vectors.T
    return root / np.linalg.norm(root, axis=0)
