"""Fisher's exact test for a table of any size, by a network algorithm after Mehta and Patel (1983).

Tables are built a row at a time. Partial tables that leave the same column totals have the same completions, so they
are extended together. One whose every completion is no more likely than the observed table is added to the p-value
at once, and is not extended.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, softmax, xlogy

from regpress.expressions.vector import Floats, Ints

# Steps are counted, and not seconds, so that a table is within the limit on every machine or on none.
MAX_STEPS = 100_000_000
# The cost in steps of visiting one set of column totals, and of storing and sorting one partial table.
_STEPS_FOR_TOTALS = 5_000
_STEPS_FOR_PARTIAL_TABLE = 20
# As in R, probabilities within this ratio of each other are equal.
_TOLERANCE = 1e-7


class TooManyTables(Exception):
    """The exact test would take more than `MAX_STEPS`."""


class _PartialTables(NamedTuple):
    """The first rows of tables. Those with the same totals left and the same probability may be one entry."""

    # The column totals that are left, in ascending order, as one index into an array of all such totals.
    totals: Ints
    log_probability: Floats
    # The summed probability of all that the entry stands for.
    mass: Floats

    def by_totals(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Yield each set of totals with its distinct log probabilities in ascending order, and their masses."""
        rounded = np.round(self.log_probability, 9)
        order = np.lexsort((rounded, self.totals))
        is_new = (np.diff(self.totals[order], prepend=-1) != 0) | (np.diff(rounded[order], prepend=1) != 0)
        mass = np.add.reduceat(self.mass[order], np.flatnonzero(is_new))
        log_probability = self.log_probability[order[is_new]]
        totals, starts = np.unique(self.totals[order[is_new]], return_index=True)
        for index, start, end in zip(totals.tolist(), starts, [*starts[1:], len(mass)]):
            yield index, log_probability[start:end], mass[start:end]


def _ranges(lengths: Ints) -> tuple[Ints, Ints]:
    """Return every pair of a position in `lengths` and a number from 0 to below the length there."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (np.cumsum(lengths) - lengths)[owners]


def _log_arrangements(counts: Ints) -> Floats:
    """Return the log of the multinomial coefficient of the counts along the last axis."""
    return gammaln(counts.sum(axis=-1) + 1) - gammaln(counts + 1).sum(axis=-1)


def _log_most_likely(rows: Ints, columns: Ints) -> Floats:
    """Return an upper bound on the log probability of any table with these row totals, for each row of `columns`.

    Given its totals, a table's probability is proportional to that of independent Poisson counts around the expected
    counts, and none of those is more likely than its mode.
    """
    if len(rows) == 1:
        return np.zeros(len(columns))
    bound = gammaln(rows + 1).sum() - _log_arrangements(columns)
    for total in rows:
        expected = columns * (total / rows.sum())
        mode = np.floor(expected)
        bound += (xlogy(mode - expected, expected) - gammaln(mode + 1)).sum(axis=1)
    return np.minimum(bound, 0)


class _Network:
    """Sums the probabilities of the tables that have one table's totals and are no more likely than it."""

    def __init__(self, table: Ints) -> None:
        self.steps = 0
        self.rows = np.sort(table.sum(axis=1))
        self.columns = np.sort(table.sum(axis=0))
        self.shape = tuple((self.columns + 1).tolist())
        if math.prod(self.shape) > np.iinfo(np.intp).max:
            raise TooManyTables
        self.threshold = _log_arrangements(table).sum() - _log_arrangements(self.columns) + _TOLERANCE

    def p_value(self) -> float:
        p_value = 0.0
        tables = _PartialTables(self._indices(self.columns[None, :]), np.zeros(1), np.ones(1))
        # The last row follows from the others.
        for position, total in enumerate(self.rows[:-1]):
            later = self.rows[position + 1 :]
            extended = []
            for index, log_probability, mass in tables.by_totals():
                columns = np.array(np.unravel_index(index, self.shape))
                rows = self._possible_rows(total, columns)
                self._count(_STEPS_FOR_TOTALS + rows.size * len(later))
                left = columns - rows
                log_of_row = _log_arrangements(rows) + _log_arrangements(left) - _log_arrangements(columns)
                # For each possible row, the partial tables before this position count in full.
                settled = np.searchsorted(log_probability, self.threshold - log_of_row - _log_most_likely(later, left))
                p_value += np.exp(log_of_row) @ np.append(0, np.cumsum(mass))[settled]
                if len(later) > 1:
                    self._count(_STEPS_FOR_PARTIAL_TABLE * (len(mass) - settled).sum())
                    row, offset = _ranges(len(mass) - settled)
                    table, added = settled[row] + offset, log_of_row[row]
                    extended.append(
                        (self._indices(left)[row], log_probability[table] + added, mass[table] * np.exp(added))
                    )
            if not any(len(indices) for indices, _, _ in extended):
                break
            tables = _PartialTables(*map(np.concatenate, zip(*extended)))
        return min(float(p_value), 1.0)

    def _indices(self, columns: Ints) -> Ints:
        return np.ravel_multi_index(tuple(np.sort(columns).T), self.shape)

    def _possible_rows(self, total: int, columns: Ints) -> Ints:
        """Return every row of counts that adds up to `total` and fits within these column totals."""
        rows = np.zeros((1, 0), dtype=np.intp)
        for position, most in enumerate(columns):
            left = total - rows.sum(axis=1)
            least = np.maximum(left - columns[position + 1 :].sum(), 0)
            choices = np.minimum(left, most) - least + 1
            self._count(choices.sum() * len(columns))
            owners, offsets = _ranges(choices)
            rows = np.column_stack([rows[owners], least[owners] + offsets])
        return rows

    def _count(self, steps: int) -> None:
        self.steps += int(steps)
        if self.steps > MAX_STEPS:
            raise TooManyTables


def fisher_p_value(table: Ints) -> float:
    """Return the two-sided p-value of a table of counts with no empty row or column, or raise `TooManyTables`."""
    return _Network(table if table.shape[0] >= table.shape[1] else table.T).p_value()


def conditional_odds_ratio(table: Ints, confidence: float) -> tuple[float, float, float]:
    """Return a 2 × 2 table's conditional maximum likelihood odds ratio, and the limits of its exact interval.

    scipy's odds_ratio gives the same, but takes half a minute for 200,000 rows.
    """
    from scipy.optimize import brentq

    # Every table with these totals is this one with a shift added to its diagonal and taken from its other cells.
    shifts = np.arange(-table.diagonal().min(), min(table[0, 1], table[1, 0]) + 1)
    log_weights = _log_arrangements(table.ravel() + np.outer(shifts, [1, -1, -1, 1]))

    def ratio_where(values: Floats, mean: float) -> float:
        """Return the odds ratio under which these values, one for each table, have this mean."""
        return math.exp(brentq(lambda log_ratio: softmax(log_weights + log_ratio * shifts) @ values - mean, -100, 100))

    tail = (1 - confidence) / 2
    is_least, is_most = shifts[0] == 0, shifts[-1] == 0
    return (
        0.0 if is_least else math.inf if is_most else ratio_where(1.0 * shifts, 0),
        0.0 if is_least else ratio_where(1.0 * (shifts >= 0), tail),
        math.inf if is_most else ratio_where(1.0 * (shifts <= 0), tail),
    )
