"""Least squares by QR, on columns that are never copied into one large matrix."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats, Ints, Mask
from regpress.notices.faults import Fault

_BLOCK = 4096
COLLINEAR = 1e-10


def blocks(columns: Sequence[Floats]) -> Iterator[tuple[slice, Floats]]:
    """The matrix of these columns, in blocks of rows that fit the processor's cache."""
    height = max(_BLOCK, 8 * len(columns))
    for start in range(0, len(columns[0]), height):
        rows = slice(start, start + height)
        yield rows, np.array([column[rows] for column in columns]).T


@lru_cache(maxsize=8)
def _upper(size: int) -> Mask:
    return np.triu(np.ones((size, size), dtype=bool))


def triangle(columns: Sequence[Floats]) -> Floats:
    """R of the QR decomposition, by stacking each block under the R so far."""
    r = None
    for _, block in blocks(columns):
        # In "raw" mode R is the upper triangle of the transpose, which spares numpy a copy of the whole block.
        r = np.linalg.qr(block if r is None else np.vstack([r, block]), mode="raw")[0].T[: len(columns)]
        r = np.where(_upper(len(columns))[: len(r)], r, 0.0)
    assert r is not None
    return r if len(r) == len(columns) else np.vstack([r, np.zeros((len(columns) - len(r), len(columns)))])


def combination(columns: Sequence[Floats], coefficients: Floats) -> Floats:
    if len(columns[0]) <= _BLOCK:
        return coefficients @ np.array(columns)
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
    if not (lengths := np.sqrt(np.vecdot(r.T, r.T))).sum() < 1e140:
        raise Fault("values_too_large", "the values are too large to square; rescale the largest variable")
    if floors is None:
        floors = COLLINEAR * lengths[:-1]
    limits = floors.tolist()
    while small := [at for at, index in enumerate(kept) if abs(r.item(at, at)) <= limits[index]]:
        del kept[first := small[0]]
        r = np.delete(r, first, axis=1)
        r = np.vstack(
            [r[:first], np.hstack([np.zeros((r.shape[1] - first, first)), np.linalg.qr(r[first:, first:], "r")])]
        )
    if not kept:
        raise Fault(
            "all_terms_absorbed", "every term is constant within the fixed effects, or zero; add a term that varies"
        )
    sides = np.eye(len(kept), len(kept) + 1)
    sides[:, -1] = r[:-1, -1]
    solved = np.linalg.solve(r[:-1, :-1], sides)
    return Solution(np.array(kept), solved[:, -1], solved[:, :-1])
