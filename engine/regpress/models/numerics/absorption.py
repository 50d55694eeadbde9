"""Removes fixed effects, and trends within their groups, from columns."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.models.numerics.threads import map_in_threads
from regpress.notices.faults import Fault

_MAX_CELLS = 50_000_000


class Effect(NamedTuple):
    """A constant for each group, and a slope for each group on each of `trends`."""

    groups: Groups
    trends: tuple[Floats, ...] = ()

    @property
    def width(self) -> int:
        return self.groups.count * (1 + len(self.trends))


class Dummies(NamedTuple):
    """A column for each group, which in the group's rows holds `values` (or ones, for None) and elsewhere zeros."""

    groups: Groups
    values: Floats | None
    # Each column's weighted sum of squares. It is infinite for an empty column, so that dividing by it gives zero.
    squares: Floats

    def products(self, weighted: Floats) -> Floats:
        """Return the inner product of each dummy with a column that is already multiplied by the weights."""
        return self.groups.sum(_times(weighted, self.values))

    def combined(self, coefficients: Floats) -> Floats:
        return _times(coefficients[self.groups.codes], self.values)


def _times(column: Floats, other: Floats | None) -> Floats:
    return column if other is None else column * other


def _product(*columns: Floats | None) -> Floats | None:
    result = None
    for column in columns:
        if column is not None:
            result = _times(column, result)
    return result


def orthogonal_dummies(effect: Effect, weights: Floats | None) -> list[Dummies]:
    """Return an effect's dummies.

    Each trend is made orthogonal to the constant and the earlier trends in its group.
    """
    groups = effect.groups
    found = [Dummies(groups, None, groups.sizes * 1.0 if weights is None else groups.sum(weights))]
    for trend in effect.trends:
        values = trend - trend[groups.first_rows][groups.codes]
        before = groups.sum(_times(values**2, weights))
        for earlier in found:
            values = values - earlier.combined(earlier.products(_times(values, weights)) / earlier.squares)
        squares = groups.sum(_times(values**2, weights))
        varies = squares > 1e-14 * before
        found.append(Dummies(groups, values * varies[groups.codes], np.where(varies, squares, np.inf)))
    return found


@contextmanager
def _one_solver_thread() -> Iterator[None]:
    """Ask `within` for one thread, with which its sums are in a fixed order and its results equal to the bit.

    It reads the variable once, when it first works, so the caller's environment can be restored afterwards.
    """
    if "RAYON_NUM_THREADS" in os.environ:
        yield
        return
    os.environ["RAYON_NUM_THREADS"] = "1"
    try:
        yield
    finally:
        os.environ.pop("RAYON_NUM_THREADS", None)


class Absorber:
    """Sweeps out the largest effect by means. The others are solved exactly if they have few levels, else iterated."""

    def __init__(self, effects: Sequence[Effect], weights: Floats | None) -> None:
        self.effects = sorted(effects, key=lambda effect: -effect.width)
        self.weights = weights
        self.largest = orthogonal_dummies(self.effects[0], weights)
        self.others = [dummies for effect in self.effects[1:] for dummies in orthogonal_dummies(effect, weights)]
        # Where each of the others starts among their columns.
        self.edges = np.cumsum([0, *(dummies.groups.count for dummies in self.others)])
        levels = int(self.edges[-1])
        cells = self.effects[0].width * levels
        self.is_direct = levels <= 1000 and cells <= min(_MAX_CELLS, 2e9 / max(levels, 1))
        self._demeaned: dict[Hashable, Floats] = {}

    def _table(self, down: Dummies, across: Dummies) -> Floats:
        """Return the weighted products of two sets of columns."""
        shape = (down.groups.count, across.groups.count)
        cells = down.groups.codes * shape[1] + across.groups.codes
        sums = np.bincount(cells, _product(self.weights, down.values, across.values), shape[0] * shape[1])
        return sums.reshape(shape).astype(float)

    @cached_property
    def _schur(self) -> tuple[list[Floats], Floats]:
        """The other effects' columns regressed on the largest's, and a root of their residuals' inverse Gram matrix."""
        gram = np.block([[self._table(down, across) for across in self.others] for down in self.others])
        slopes: list[Floats] = []
        for dummies in self.largest:
            crossed = np.hstack([self._table(dummies, across) for across in self.others])
            slopes.append(crossed / dummies.squares[:, None])
            gram -= crossed.T @ slopes[-1]
        scale = np.concatenate([dummies.squares for dummies in self.others]) ** -0.5
        values, vectors = np.linalg.eigh(gram * np.outer(scale, scale))
        independent = values > 1e-11
        return slopes, scale[:, None] * vectors[:, independent] / np.sqrt(values[independent])

    def others_rank(self) -> int:
        """Return how many independent columns the other effects add to the largest. Call it only if `is_direct`."""
        return self._schur[1].shape[1] if self.others else 0

    def _direct(self, column: Floats, schur: tuple[list[Floats], Floats] | None) -> Floats:
        # Removing one value first keeps a large mean from costing digits.
        swept = column - column[0]
        for dummies in self.largest:
            swept -= dummies.combined(dummies.products(_times(swept, self.weights)) / dummies.squares)
        if schur is None:
            return swept
        slopes, root = schur
        weighted = _times(swept, self.weights)
        effects = root @ (root.T @ np.concatenate([dummies.products(weighted) for dummies in self.others]))
        for dummies, slope in zip(self.largest, slopes):
            swept += dummies.combined(slope @ effects)
        for start, dummies in zip(self.edges, self.others):
            swept -= dummies.combined(effects[start:])
        return swept

    @cached_property
    def _solver(self) -> Any:
        import within

        design = [
            within.Effect(
                effect.groups.codes.astype(np.uint32), True, [trend.astype(np.float64) for trend in effect.trends]
            )
            for effect in self.effects
        ]
        return within.Solver(design, weights=None if self.weights is None else self.weights.astype(np.float64))

    def _iterated(self, column: Floats) -> Floats:
        import within

        with _one_solver_thread():
            result = self._solver.solve(column - column.mean(), options=within.LsmrOptions(tol=1e-11, maxiter=10_000))
        if not result.converged:
            raise Fault(
                "absorption_diverged",
                "absorbing the fixed effects did not converge; drop one, or use groups that are better connected",
            )
        return result.demeaned

    def demean(self, columns: Sequence[Floats]) -> list[Floats]:
        """Return each column's residuals from a weighted regression on the effects."""
        if not self.is_direct:
            return [self._iterated(column) for column in columns]
        if not columns:
            return []
        # Made before the threads start, which would each make it.
        schur = self._schur if self.others else None
        return map_in_threads(lambda column: self._direct(column, schur), columns, len(columns[0]))

    def demean_named(self, columns: dict[Hashable, Floats]) -> list[Floats]:
        """Return the columns demeaned, reusing those that another model already asked for under the same name."""
        new = [name for name in columns if name not in self._demeaned]
        self._demeaned.update(zip(new, self.demean([columns[name] for name in new])))
        return [self._demeaned[name] for name in columns]

    def leverage(self) -> Floats:
        """Return the fixed effects' part of each row's leverage."""
        leverage = np.sum(
            [_times(dummies.combined(1 / dummies.squares), dummies.values) for dummies in self.largest], axis=0
        )
        if not self.others:
            return _times(leverage, self.weights)
        if self.edges[-1] > 5000 or self.effects[0].width * self.edges[-1] > _MAX_CELLS:
            raise Fault(
                "leverage_too_many_levels",
                "HC2 and HC3 are not supported with this many levels in several fixed effects; use HC1",
            )
        slopes, root = self._schur
        # Each set of columns, with its coordinates in an orthonormal basis of what the others add.
        coordinates = [(dummies, root[edge:]) for edge, dummies in zip(self.edges, self.others)]
        coordinates += [(dummies, -slope @ root) for dummies, slope in zip(self.largest, slopes)]
        for start in range(0, len(leverage), 4096):
            rows = slice(start, start + 4096)
            basis = np.zeros((len(leverage[rows]), root.shape[1]))
            for dummies, basis_rows in coordinates:
                values = None if dummies.values is None else dummies.values[rows, None]
                basis += _times(basis_rows[dummies.groups.codes[rows]], values)
            leverage[rows] += (basis**2).sum(axis=1)
        return _times(leverage, self.weights)
