"""The penalised least-squares system of a mixed model (Bates, Mächler, Bolker and Walker 2015).

The random effects are Λu with u standard normal, and the system's matrix is Λ'Z'WZΛ + I. One grouping's part of it is
block diagonal and is eliminated a group at a time. What that leaves for the other groupings is sparse if they are
nested and nearly full if they are crossed, and is factorised accordingly. Nothing has a cell for each row and group.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.notices.faults import Fault

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The share of cells above which dense arithmetic is faster than sparse.
_FULL = 0.06
# The limit on the effects outside the largest grouping. More are taken if few are linked, as when they are nested.
MAX_CROSSED_EFFECTS = 10_000


class Grouping(NamedTuple):
    """One grouping's effects.

    `columns` has a row for each row of the sample, and a column for each effect of a group.
    """

    groups: Groups
    columns: Floats

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    @property
    def size(self) -> int:
        return self.groups.count * self.width

    def matrix(self) -> "csr_array":
        """Return the grouping's part of Z, with each group's effects side by side."""
        from scipy.sparse import csr_array

        rows = len(self.columns)
        places = self.groups.codes[:, None] * self.width + np.arange(self.width)
        starts = np.arange(rows + 1) * self.width
        return csr_array((self.columns.ravel(), places.ravel(), starts), shape=(rows, self.size))


class RandomDesign:
    """The random effects' design matrix, Z.

    The first grouping should be the largest, since it costs the least. Λ is given as `factors`, one for each.
    """

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        from scipy.sparse import hstack

        self.groupings = groupings
        self.matrix = hstack([grouping.matrix() for grouping in groupings], format="csr")
        self.transposed = self.matrix.T
        self.first_size = groupings[0].size

    @cached_property
    def parts(self) -> "tuple[csr_array, csr_array]":
        """The first grouping's columns, and the others'."""
        return self.matrix[:, : self.first_size], self.matrix[:, self.first_size :]

    @cached_property
    def fills_in(self) -> bool:
        """Whether the factor of what the first grouping leaves is mostly full. That depends on the pattern alone."""
        from scipy.sparse import diags_array

        first, others = (abs(part) for part in self.parts)
        links = first.T @ others
        size = others.shape[1]
        if size <= 100:
            return True
        is_large = size > MAX_CROSSED_EFFECTS
        # Each group of the first grouping links every pair of the effects that it meets.
        if is_large and (np.diff(links.tocsr().indptr) ** 2.0).sum() > MAX_CROSSED_EFFECTS**2:
            raise _too_many_crossed(size)
        pattern = links.T @ links + others.T @ others
        if is_large and _envelope(pattern) > MAX_CROSSED_EFFECTS**2 / 2:
            raise _too_many_crossed(size)
        if pattern.nnz > _FULL * size**2:
            return True
        dominant = pattern + diags_array(pattern.sum(axis=1) + 1)
        return bool(_sparse_factor(dominant).L.nnz > _FULL * size**2)

    def times(self, factors: Sequence[Floats], values: Floats) -> Floats:
        """Return each group's effects times its grouping's factor, for a vector or for each column of a matrix."""
        products = []
        start = 0
        for grouping, factor in zip(self.groupings, factors):
            by_group = values[start : start + grouping.size].reshape(grouping.groups.count, grouping.width, -1)
            products.append(np.einsum("ij,gjc->gic", factor, by_group).reshape(grouping.size, *values.shape[1:]))
            start += grouping.size
        return np.concatenate(products)

    def predictor(self, factors: Sequence[Floats], modes: Floats) -> Floats:
        """Return ZΛu, the random effects' part of the linear predictor."""
        return self.matrix @ self.times(factors, modes)

    def spherical(self, factors: Sequence[Floats], sums: Floats) -> Floats:
        """Return Λ' times `sums`, which has a row for each random effect."""
        return self.times([factor.T for factor in factors], sums)


class CrossProducts:
    """Z'WZ in three parts: the first grouping's blocks, their links to the other groupings, and those among them."""

    def __init__(self, design: RandomDesign, weights: Floats) -> None:
        self.design = design
        groups, columns = design.groupings[0]
        width = columns.shape[1]
        self.blocks = np.empty((groups.count, width, width))
        for row, column in zip(*np.tril_indices(width)):
            sums = groups.sum(weights * columns[:, row] * columns[:, column])
            self.blocks[:, row, column] = sums
            self.blocks[:, column, row] = sums
        if len(design.groupings) == 1:
            return
        first, others = design.parts
        weighted = others.copy()
        weighted.data *= np.repeat(weights, np.diff(others.indptr))
        self.links = (first.T @ weighted).tocsr()
        self.others = (others.T @ weighted).tocsr()
        if self.links.nnz > _FULL * self.links.shape[0] * self.links.shape[1]:
            self.links = self.links.toarray()


def _envelope(pattern: "csr_array") -> float:
    """Return a bound on the size of a symmetric matrix's Cholesky factor, without computing that factor."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    pattern = pattern.tocsr()
    position = np.argsort(reverse_cuthill_mckee(pattern, symmetric_mode=True))
    cells = pattern.tocoo()
    first = position.copy()
    np.minimum.at(first, cells.row, position[cells.col])
    return float((position - first).sum())


def _too_many_crossed(size: int) -> Fault:
    return Fault(
        "too_many_crossed_effects",
        "{size:,} random effects are crossed with the largest grouping, and the limit is {limit:,}; use fewer groups "
        "or slopes, or absorb the groupings as fixed effects after `|`",
        size=size,
        limit=MAX_CROSSED_EFFECTS,
    )


def _block_diagonal(blocks: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    count, width, _ = blocks.shape
    size = count * width
    places = np.broadcast_to(np.arange(size).reshape(count, 1, width), blocks.shape)
    return csr_array((blocks.ravel(), places.ravel(), np.arange(size + 1) * width), shape=(size, size))


def _sparse_factor(matrix: "csr_array") -> Any:
    """Factorise by SuperLU without pivoting, which for a positive definite matrix is Cholesky's method."""
    from scipy.sparse.linalg import splu

    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _factorised(matrix: Any) -> tuple[float, Callable[[Floats], Floats]]:
    """Return the log-determinant of a dense or sparse matrix plus the identity, and a solver for that sum."""
    from scipy.linalg import cho_factor, cho_solve
    from scipy.sparse import eye_array

    if isinstance(matrix, np.ndarray):
        matrix[np.diag_indices_from(matrix)] += 1
        dense = cho_factor(matrix, lower=True, overwrite_a=True, check_finite=False)
        return 2 * float(np.log(dense[0].diagonal()).sum()), lambda sides: cho_solve(dense, sides, check_finite=False)
    try:
        sparse = _sparse_factor(matrix + eye_array(matrix.shape[0]))
    except RuntimeError as error:
        raise np.linalg.LinAlgError from error
    return float(np.log(sparse.U.diagonal()).sum()), sparse.solve


class PenalizedSystem:
    """Λ'Z'WZΛ + I, factorised. Raises LinAlgError where Λ is so large that rounding hides the identity."""

    def __init__(self, products: CrossProducts, factors: Sequence[Floats]) -> None:
        from scipy.sparse import block_diag, issparse

        first, *others = factors
        lower = np.linalg.cholesky(first.T @ products.blocks @ first + np.eye(len(first)))
        self.log_determinant = 2 * float(np.log(lower.diagonal(axis1=1, axis2=2)).sum())
        self._inverse = np.linalg.inv(lower)
        self._has_others = bool(others)
        if not others:
            return
        counts = [grouping.groups.count for grouping in products.design.groupings[1:]]
        repeated = [np.broadcast_to(factor, (count, *factor.shape)) for factor, count in zip(others, counts)]
        factor = block_diag(list(map(_block_diagonal, repeated)), format="csr")
        self._links = _block_diagonal(self._inverse @ first.T) @ products.links @ factor
        remainder = -self._links.T @ self._links
        among_others = factor.T @ products.others @ factor
        if issparse(remainder) and not products.design.fills_in:
            remainder = remainder + among_others
        else:
            remainder = remainder.toarray() if issparse(remainder) else remainder
            cells = among_others.tocoo()
            remainder[cells.row, cells.col] += cells.data
        log_determinant, self._solve_others = _factorised(remainder)
        self.log_determinant += log_determinant

    def solve(self, sides: Floats) -> Floats:
        """Solve the system for a vector, or for each column of a matrix."""
        count, width, _ = self._inverse.shape
        size = count * width
        columns = sides.reshape(len(sides), -1)
        first = np.einsum("gij,gjc->gic", self._inverse, columns[:size].reshape(count, width, -1)).reshape(size, -1)
        others = columns[size:]
        if self._has_others:
            others = self._solve_others(others - self._links.T @ first)
            first = first - self._links @ others
        first = np.einsum("gji,gjc->gic", self._inverse, first.reshape(count, width, -1)).reshape(size, -1)
        return np.concatenate([first, others]).reshape(sides.shape)
