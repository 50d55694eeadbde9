"""Correlations with their p-values and intervals, as R's `cor.test` gives them."""

from functools import cache
from itertools import permutations

import numpy as np
from scipy import special

from regpress.expressions.functions.windows import rank
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Vector

# Without ties, R counts the permutations of up to 9 ranks, and uses a series for up to 1,290.
_MAX_FOR_PERMUTATIONS = 9
_MAX_FOR_SERIES = 1290


class PairCorrelations:
    """The correlations between the rows of an array, each over the columns in which neither is missing."""

    def __init__(self, values: Floats, *, is_of_ranks: bool) -> None:
        self.values = values
        self.is_of_ranks = is_of_ranks
        self.present = ~np.isnan(values)
        self.sizes = self.present.astype(float) @ self.present.T
        # Without gaps, one matrix serves for all the pairs.
        self.complete = self._matrix(values) if self.present.all() else None

    def correlation(self, row: int, column: int) -> tuple[float, int, bool]:
        """Return one correlation, its number of pairs, and whether it is of ranks that have ties."""
        size = int(self.sizes[row, column])
        if size < 2:
            return np.nan, size, False
        if self.complete:
            matrix, has_ties = self.complete
            return float(matrix[row, column]), size, has_ties[row] or has_ties[column]
        matrix, has_ties = self._matrix(self.values[[row, column]][:, self.present[row] & self.present[column]])
        return float(matrix[0, 1]), size, any(has_ties)

    def _matrix(self, values: Floats) -> tuple[Floats, list[bool]]:
        """Return the correlations of complete rows, and whether each row has tied ranks."""
        has_ties = [self.is_of_ranks and len(np.unique(row)) < len(row) for row in values]
        if self.is_of_ranks:
            values = np.array([rank(Groups.single(len(row)), Vector(row)).values for row in values])
        with np.errstate(all="ignore"):
            # Less its first value, a constant is exactly zero, which its mean might miss by rounding.
            return np.atleast_2d(np.corrcoef(values - values[:, :1])), has_ties


def t_p_value(correlation: float, size: int) -> float:
    """Return the two-sided p-value from the t distribution, or NaN for fewer than three pairs."""
    return float(special.betainc((size - 2) / 2, 0.5, 1 - correlation**2)) if size > 2 else np.nan


def fisher_interval(correlation: float, size: int, confidence: float) -> tuple[float, float]:
    """Return the interval from Fisher's z, or NaN for fewer than four pairs."""
    if size < 4:
        return np.nan, np.nan
    margin = np.tanh(special.ndtri((1 + confidence) / 2) / np.sqrt(size - 3))
    return (correlation - margin) / (1 - correlation * margin), (correlation + margin) / (1 + correlation * margin)


@cache
def _permutation_counts(size: int) -> Ints:
    """Return how many permutations have each sum of squared differences of ranks."""
    orders: Ints = np.fromiter(permutations(range(size)), np.dtype((np.int8, size)))
    return np.bincount(((orders - np.arange(size, dtype=np.int8)) ** 2).sum(axis=1))


def spearman_p_value(correlation: float, size: int, *, has_ties: bool) -> float:
    """Return the two-sided p-value of a correlation of ranks."""
    if has_ties or size > _MAX_FOR_SERIES or np.isnan(correlation):
        return t_p_value(correlation, size)
    # The distribution is symmetric, so the upper tail serves for both signs.
    mean = (size**3 - size) / 6
    squares = round(mean * (1 + abs(correlation)))
    if size <= _MAX_FOR_PERMUTATIONS:
        counts = _permutation_counts(size)
        return min(float(2 * counts[squares:].sum() / counts.sum()), 1.0)
    # The Edgeworth series of Best and Roberts (1975), algorithm AS 89.
    b = 1 / size
    x = ((squares - 1) / mean - 1) * np.sqrt(size - 1)
    coefficients = [
        0.2274 + 0.2531 * b + 0.1745 * b**2,
        -0.0758 + 0.1033 * b + 0.3932 * b**2,
        -0.0879 * b - 0.0151 * b**2,
        0.0072 * b - 0.0831 * b**2,
        0.0131 * b**2,
        -0.00046 * b**2,
    ]
    correction = x * b * np.polynomial.polynomial.polyval(x**2, coefficients) * np.exp(-(x**2) / 2)
    return float(np.clip(2 * (special.ndtr(-x) + correction), 0, 1))
