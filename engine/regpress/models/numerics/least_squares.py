"""Least squares by a triangular factor, on columns that are never copied into one large matrix."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats, Ints, Mask
from regpress.notices.faults import Fault, InsufficientDataError

_BLOCK = 4096
# A tall, thin matrix is first cut into short blocks, so many of which go to numpy in one call.
_SHORT_BLOCK = 1024
_BLOCKS_AT_ONCE = 32
_THIN = 32
# The limit on the condition number of the cross products, scaled to a unit diagonal. Their Cholesky factor then loses
# at most three of its 16 digits.
_WELL_CONDITIONED = 1000


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Yield slices of the rows of a matrix this wide, in blocks that fit the processor's cache."""
    height = max(_BLOCK, 8 * width)
    for start in range(0, rows, height):
        yield slice(start, start + height)


def blocks(columns: Sequence[Floats]) -> Iterator[tuple[slice, Floats]]:
    """Yield the matrix of these columns a block of rows at a time, each with its slice."""
    for rows in row_blocks(len(columns[0]), len(columns)):
        yield rows, np.array([column[rows] for column in columns]).T


@lru_cache(maxsize=8)
def _upper(size: int) -> Mask:
    return np.triu(np.ones((size, size), dtype=bool))


def _shortened(columns: Sequence[Floats]) -> list[Floats]:
    """Return shorter columns with the same R, by replacing each short block with its R (Demmel and others 2012)."""
    width = len(columns)
    height = _SHORT_BLOCK * _BLOCKS_AT_ONCE
    end = len(columns[0]) // height * height
    parts = []
    for start in range(0, end, height):
        stack = np.stack([column[start : start + height].reshape(-1, _SHORT_BLOCK) for column in columns], axis=1)
        parts.append(np.reshape(np.linalg.qr(stack.mT, mode="r"), (-1, width)))
    rest = np.array([column[end:] for column in columns]).T
    return list(np.vstack([*parts, rest]).T)


def _is_well_conditioned(products: Floats) -> bool:
    squares = products.diagonal()
    if not ((squares > 1e-200) & (squares < 1e200)).all():
        return False
    lengths = np.sqrt(squares)
    values = np.linalg.eigvalsh(products / np.outer(lengths, lengths))
    return bool(values[-1] < _WELL_CONDITIONED * values[0])


def _triangle_from_products(columns: Sequence[Floats]) -> Floats | None:
    """Return R from the cross products, at a third of the cost, or None if the columns are too alike for that.

    Their first block usually shows it.
    """
    parts = (block.T @ block for _, block in blocks(columns))
    first = next(parts)
    if not _is_well_conditioned(first):
        return None
    products = sum(parts, first)
    return np.linalg.cholesky(products).T if _is_well_conditioned(products) else None


def triangle(columns: Sequence[Floats]) -> Floats:
    """Return R of the QR decomposition, computed by stacking each block under the R so far."""
    width = len(columns)
    if width <= _THIN and len(columns[0]) >= _SHORT_BLOCK * _BLOCKS_AT_ONCE:
        if (quick := _triangle_from_products(columns)) is not None:
            return quick
        columns = _shortened(columns)
    r = None
    for _, block in blocks(columns):
        stacked = block if r is None else np.vstack([r, block])
        # In "raw" mode R is the upper triangle of the transpose, which spares numpy a copy of the whole block.
        r = np.linalg.qr(stacked, mode="raw")[0].T[:width]
        r = np.where(_upper(width)[: len(r)], r, 0.0)
    assert r is not None
    if len(r) < width:
        return np.vstack([r, np.zeros((width - len(r), width))])
    return r


def combination(columns: Sequence[Floats], coefficients: Floats) -> Floats:
    """Return the sum of the columns, each times its coefficient."""
    if len(columns[0]) <= _BLOCK:
        return coefficients @ np.array(columns)
    total = np.empty(len(columns[0]))
    for rows, block in blocks(columns):
        total[rows] = block @ coefficients
    return total


class LeastSquaresSolution(NamedTuple):
    kept: Ints
    coefficients: Floats
    # The inverse of R, so that root @ root.T inverts X'X.
    root: Floats


def _without_column(r: Floats, column: int) -> Floats:
    """Return R of the matrix that lacks this column."""
    r = np.delete(r, column, axis=1)
    corner = np.linalg.qr(r[column:, column:], "r")
    return np.vstack([r[:column], np.hstack([np.zeros((len(corner), column)), corner])])


def solve(x: Sequence[Floats], y: Floats, tolerances: Floats, floors: Floats | None = None) -> LeastSquaresSolution:
    """Regress y on the columns x, dropping each column that has too little outside the earlier ones.

    Too little is its tolerance times its length or, where `floors` are given, its floor.
    """
    r = triangle([*x, y])
    lengths = np.sqrt(np.vecdot(r.T, r.T))
    if not lengths.sum() < 1e140:
        raise Fault("values_too_large", "the values are too large to square; rescale the largest variable")
    least = (tolerances * lengths[:-1] if floors is None else floors).tolist()
    kept: list[int] = []
    for index in range(len(x)):
        position = len(kept)
        if abs(r.item(position, position)) > least[index]:
            kept.append(index)
        else:
            r = _without_column(r, position)
    if x and not kept:
        raise InsufficientDataError(
            "all_terms_absorbed", "every term is constant within the fixed effects, or zero; add a term that varies"
        )
    sides = np.eye(len(kept), len(kept) + 1)
    sides[:, -1] = r[:-1, -1]
    solved = np.linalg.solve(r[:-1, :-1], sides)
    return LeastSquaresSolution(np.array(kept, dtype=np.intp), solved[:, -1], solved[:, :-1])
