"""Least squares by QR, on columns that are never copied into one large matrix."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats, Ints
from regpress.spec.faults import Fault

_BLOCK = 4096
COLLINEAR = 1e-10


def blocks(columns: Sequence[Floats]) -> Iterator[tuple[slice, Floats]]:
    """The matrix of these columns, in blocks of rows that fit the processor's cache."""
    height = max(_BLOCK, 8 * len(columns))
    for start in range(0, len(columns[0]), height):
        rows = slice(start, start + height)
        yield rows, np.array([column[rows] for column in columns]).T


def triangle(columns: Sequence[Floats]) -> Floats:
    """R of the QR decomposition, by stacking each block under the R so far."""
    r = None
    for _, block in blocks(columns):
        r = np.linalg.qr(block if r is None else np.vstack([r, block]), mode="r")
    assert r is not None
    return np.asarray(r) if len(r) == len(columns) else np.vstack([r, np.zeros((len(columns) - len(r), len(columns)))])


def combination(columns: Sequence[Floats], coefficients: Floats) -> Floats:
    total = np.empty(len(columns[0]))
    for rows, block in blocks(columns):
        total[rows] = block @ coefficients
    return total


class Solution(NamedTuple):
    kept: Ints
    coefficients: Floats
    # The inverse of R, so that root @ root.T inverts X'X.
    root: Floats


def solve(x: Sequence[Floats], y: Floats, floors: Floats | None = None) -> Solution:
    """Drops each column whose part outside the earlier ones is below its floor: by default, 1e-10 of its length."""
    r, kept = triangle([*x, y]), list(range(len(x)))
    if not np.abs(r).max() < 1e140:
        raise Fault("the values are too large to square; rescale the largest variable")
    if floors is None:
        floors = COLLINEAR * np.sqrt((r[:, :-1] ** 2).sum(axis=0))
    while len(small := np.flatnonzero(np.abs(r.diagonal()[: len(kept)]) <= floors[kept])):
        first = int(small[0])
        del kept[first]
        r = np.delete(r, first, axis=1)
        r = np.vstack(
            [r[:first], np.hstack([np.zeros((r.shape[1] - first, first)), np.linalg.qr(r[first:, first:], "r")])]
        )
    if not kept:
        raise Fault("every term is constant within the fixed effects, or zero; add a term that varies")
    solved = np.linalg.solve(r[:-1, :-1], np.column_stack([np.eye(len(kept)), r[:-1, -1]]))
    return Solution(np.array(kept), solved[:, -1], solved[:, :-1])
