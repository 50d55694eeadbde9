"""Auxiliary regressions, which diagnostic tests and comparisons of models use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.formula.design import Term
from regpress.models.numerics.least_squares import triangle

# A column adds nothing if less than this share of its length lies outside the earlier ones, as in R's lm.
_COLLINEAR = 1e-7


class SumsOfSquares(NamedTuple):
    # What each column explains beyond those before it; missing for one that adds nothing to them.
    sequential: Floats
    residual: float


def sums_of_squares(x: Sequence[Floats], y: Floats, lengths: Sequence[float] | None = None) -> SumsOfSquares:
    """Return the sequential and residual sums of squares of the regression of `y` on `x`.

    `lengths` are those that the columns had before effects were absorbed.
    """
    r = triangle([*x, y])
    floors = _COLLINEAR * (np.linalg.norm(r[:, :-1], axis=0) if lengths is None else np.array(lengths))
    kept = list(range(len(x)))
    while small := [at for at, index in enumerate(kept) if abs(r[at, at]) <= floors[index]]:
        del kept[small[0]]
        r = np.linalg.qr(np.delete(r, small[0], axis=1)).R
    sequential = np.full(len(x), np.nan)
    sequential[kept] = r[:-1, -1] ** 2
    return SumsOfSquares(sequential, float(r[-1, -1] ** 2))


def formula_terms(terms: Sequence[Term]) -> dict[str, list[int]]:
    """Return the positions of the columns that each term of the formula makes, leaving out the intercept."""
    positions: dict[str, list[int]] = {}
    for index, term in enumerate(terms):
        variables = ":".join(piece.variable for piece in term.pieces)
        if variables:
            positions.setdefault(f"i({variables})" if term.indexed else variables, []).append(index)
    return positions
