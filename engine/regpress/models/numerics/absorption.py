"""Removes fixed effects from columns."""

import os
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.notices.faults import Fault

_MOST_CELLS = 50_000_000
_THREADED_ROWS = 100_000


class Absorber:
    """Sweeps out the largest effect by means. The others are solved exactly if they have few levels, else iterated."""

    def __init__(self, effects: Sequence[Groups], weights: Floats | None) -> None:
        self.largest, *self.others = sorted(effects, key=lambda groups: -groups.count)
        self.weights = weights
        self.totals = self.largest.sizes * 1.0 if weights is None else self.largest.sum(weights)
        self.edges = np.cumsum([0, *(groups.count for groups in self.others)])
        levels = int(self.edges[-1])
        self.is_direct = levels <= 1000 and self.largest.count * levels <= min(_MOST_CELLS, 2e9 / max(levels, 1))
        self.done: dict[Hashable, Floats] = {}

    def _table(self, down: Groups, across: Groups) -> Floats:
        cells = np.bincount(down.codes * across.count + across.codes, self.weights, down.count * across.count)
        return cells.reshape(down.count, across.count).astype(float)

    @cached_property
    def _schur(self) -> tuple[Floats, Floats]:
        """The other effects' dummies averaged by the largest effect, and a root of their swept inverse Gram matrix."""
        crossed = np.hstack([self._table(self.largest, groups) for groups in self.others])
        means = crossed / self.totals[:, None]
        gram = np.block([[self._table(down, across) for across in self.others] for down in self.others])
        scale = gram.diagonal() ** -0.5
        values, vectors = np.linalg.eigh((gram - crossed.T @ means) * np.outer(scale, scale))
        rank = values > 1e-11
        return means, scale[:, None] * vectors[:, rank] / np.sqrt(values[rank])

    def _direct(self, column: Floats) -> Floats:
        # Removing one value first keeps a large mean from costing digits.
        swept = column - column[0]
        swept -= (self.largest.sum(self._weighted(swept)) / self.totals)[self.largest.codes]
        if self.others:
            means, root = self._schur
            weighted = self._weighted(swept)
            effects = root @ (root.T @ np.concatenate([groups.sum(weighted) for groups in self.others]))
            swept += (means @ effects)[self.largest.codes]
            for start, groups in zip(self.edges, self.others):
                swept -= effects[start:][groups.codes]
        return swept

    def _weighted(self, column: Floats) -> Floats:
        return column if self.weights is None else column * self.weights

    @cached_property
    def _solver(self) -> Any:
        # Only with one thread are the solver's sums in a fixed order, and so its results equal to the bit.
        os.environ.setdefault("RAYON_NUM_THREADS", "1")
        import within

        codes = np.array([groups.codes for groups in (self.largest, *self.others)], dtype=np.uint32).T
        return within.Solver(codes, weights=None if self.weights is None else self.weights.astype(np.float64))

    def _iterated(self, column: Floats) -> Floats:
        solver = self._solver
        import within

        result = solver.solve(column - column.mean(), options=within.LsmrOptions(tol=1e-11, maxiter=10_000))
        if not result.converged:
            raise Fault(
                "absorption_diverged",
                "absorbing the fixed effects did not converge; drop one, or use groups that are better connected",
            )
        return result.demeaned

    def demean(self, columns: Sequence[Floats]) -> list[Floats]:
        if not self.is_direct:
            return [self._iterated(column) for column in columns]
        if len(self.largest.codes) < _THREADED_ROWS or len(columns) < 2:
            return [self._direct(column) for column in columns]
        first = self._direct(columns[0])
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            return [first, *pool.map(self._direct, columns[1:])]

    def demean_named(self, columns: dict[Hashable, Floats]) -> list[Floats]:
        """Like `demean`, but a column that another model already asked for is not done again."""
        new = [name for name in columns if name not in self.done]
        self.done.update(zip(new, self.demean([columns[name] for name in new])))
        return [self.done[name] for name in columns]

    def leverage(self) -> Floats:
        """The fixed effects' part of each row's leverage."""
        leverage = 1 / self.totals[self.largest.codes]
        if self.others:
            if self.edges[-1] > 5000 or self.largest.count * self.edges[-1] > _MOST_CELLS:
                raise Fault(
                    "leverage_too_many_levels",
                    "HC2 and HC3 are not supported with this many levels in several fixed effects; use HC1",
                )
            means, root = self._schur
            centres = means @ root
            for start in range(0, len(leverage), 4096):
                rows = slice(start, start + 4096)
                basis = sum(root[edge + groups.codes[rows]] for edge, groups in zip(self.edges, self.others))
                leverage[rows] += ((basis - centres[self.largest.codes[rows]]) ** 2).sum(axis=1)
        return self._weighted(leverage)
