"""How many independent parameters a set of fixed effects has."""

from typing import Any

import numpy as np

from regpress.expressions.groups import Groups
from regpress.models.numerics.absorption import Absorber, Dummies

# With three effects or more: the most levels beyond the largest effect's for which the rank is exact.
EXACT_LEVELS = 3000


def effects_rank(absorber: Absorber) -> int:
    """Return the rank of the effects' dummies and trends.

    The absorber must have no weights, which could hide a column.
    """
    largest = _columns(absorber.largest)
    if absorber.is_direct:
        return largest + absorber.others_rank()
    is_two_way = len(absorber.largest) == len(absorber.others) == 1
    if absorber.edges[-1] <= EXACT_LEVELS and not is_two_way:
        return largest + _others_rank(absorber)
    # Two effects repeat one parameter for each connected set of their groups (Abowd, Creecy and Kramarz 2002). With
    # more, each is compared with the earlier ones pair by pair, which can only overstate the rank.
    groupings = [effect.groups for effect in absorber.effects]
    repeated = sum(
        max(_connected_sets(earlier, groups) for earlier in groupings[:position])
        for position, groups in enumerate(groupings)
        if position
    )
    return largest + _columns(absorber.others) - repeated


def _columns(sets: list[Dummies]) -> int:
    return sum(int(np.isfinite(dummies.squares).sum()) for dummies in sets)


def _connected_sets(first: Groups, second: Groups) -> int:
    """Return the number of connected sets of two effects' groups.

    Each group is pointed at the least group that it is linked with, until no link joins two sets.
    """
    parent = np.arange(first.count + second.count)
    left = first.codes
    right = second.codes + first.count
    while len(left):
        np.minimum.at(parent, np.maximum(left, right), np.minimum(left, right))
        while ((grandparent := parent[parent]) != parent).any():
            parent = grandparent
        left = parent[left]
        right = parent[right]
        apart = left != right
        left = left[apart]
        right = right[apart]
    return int((parent == np.arange(len(parent))).sum())


def _unit_columns(sets: list[Dummies]) -> Any:
    from scipy import sparse

    matrices = []
    for dummies in sets:
        codes = dummies.groups.codes
        entries = (dummies.combined(dummies.squares**-0.5), (np.arange(len(codes)), codes))
        matrices.append(sparse.csc_array(entries, shape=(len(codes), dummies.groups.count)))
    return sparse.hstack(matrices)


def _others_rank(absorber: Absorber) -> int:
    """Return the rank that the other effects add to the largest.

    It comes from a pivoted Cholesky factorisation of what the largest effect leaves of their Gram matrix.
    """
    from scipy.linalg.lapack import dpstrf

    others = _unit_columns(absorber.others)
    crossed = _unit_columns(absorber.largest).T @ others
    gram = (others.T @ others - crossed.T @ crossed).toarray()
    if gram.diagonal().max() < 1e-10:
        return 0
    return int(dpstrf(gram, tol=1e-10)[2])
