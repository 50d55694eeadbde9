"""Rows partitioned into groups, with the array operations that make grouped work vectorised."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regpress.expressions.vector import Floats, Ints, Vector, factorize


@dataclass(frozen=True, eq=False)
class Groups:
    """A partition of rows. `codes` gives each row's group, from 0 to `count` - 1."""

    codes: Ints
    count: int

    @classmethod
    def single(cls, rows: int) -> "Groups":
        return cls(np.zeros(rows, dtype=np.intp), 1)

    @classmethod
    def of_values(cls, values: Floats) -> "Groups":
        distinct, codes = factorize(values)
        absent = codes < 0
        if absent.any():
            return cls(np.where(absent, len(distinct), codes), len(distinct) + 1)
        return cls(codes, len(distinct))

    @classmethod
    def by(cls, keys: Sequence[Vector]) -> "Groups":
        """Return the groups of these keys, in their sorted order with missing last."""
        groups = cls.of_values(keys[0].values)
        for key in keys[1:]:
            groups = groups.crossed(cls.of_values(key.values))
        return groups

    def crossed(self, other: "Groups") -> "Groups":
        return Groups.of_values(self.codes * float(other.count) + other.codes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=self.count)

    @cached_property
    def order(self) -> Ints:
        """The rows, one group after another."""
        return np.argsort(self.codes, kind="stable")

    @cached_property
    def starts(self) -> Ints:
        """Where each group begins in `order`."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def position(self) -> Ints:
        """Each row's place within its group, from 0."""
        position = np.empty(len(self.codes), dtype=np.intp)
        position[self.order] = np.arange(len(self.codes)) - np.repeat(self.starts, self.sizes)
        return position

    @cached_property
    def first_rows(self) -> Ints:
        first = np.full(self.count, -1)
        first[self.codes[::-1]] = np.arange(len(self.codes))[::-1]
        return first

    def rows_at(self, positions: Ints) -> Ints:
        """Return, for each group, its row at this position from 0, or -1 if it has none there."""
        inside = (positions >= 0) & (positions < self.sizes)
        return np.append(self.order, -1)[np.where(inside, self.starts + positions, -1)]

    def sum(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values, self.count).astype(float, copy=False)

    def rows(self) -> list[Ints]:
        return np.split(self.order, self.starts[1:]) if self.count else []

    def is_nested_in(self, outer: "Groups") -> bool:
        if self is outer:
            return True
        return self.count >= outer.count and bool((outer.codes[self.first_rows][self.codes] == outer.codes).all())
