"""The values of a column as tags, for the rows, the columns or the panels that it names."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Ints, Vector
from regpress.tables.values import Tag
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class TagColumn(NamedTuple):
    """A column's tags in order, and each row's position among them."""

    tags: list[Tag]
    codes: Ints


def grouping(column: Vector, label_of: Callable[[str], Text], *, is_sorted: bool) -> TagColumn:
    """Return a tag for each value that occurs, and a last one for missing values.

    The order is that of a factor's levels; for other columns it is that of first appearance, unless `is_sorted`.
    """
    column = column.as_labels()
    factor = column.as_factor()
    codes = np.where(factor.missing, len(factor.levels), factor.codes)
    used, first_rows = np.unique(codes, return_index=True)
    if column.kind != "factor" and not is_sorted:
        used = used[np.lexsort((first_rows, used == len(factor.levels)))]
    tags = [
        Tag(label_of(factor.levels[code]), (factor.levels[code],), rank)
        if code < len(factor.levels)
        else Tag(phrase("tables.missing"), ("NA",), rank)
        for rank, code in enumerate(used.tolist())
    ]
    positions = np.zeros(len(factor.levels) + 1, dtype=np.intp)
    positions[used] = np.arange(len(used))
    return TagColumn(tags, positions[codes])


def combinations(groupings: Sequence[TagColumn], rows: int) -> tuple[Ints, Ints]:
    """Return the first row of each combination of tags that occurs, in order, and each row's position among those."""
    positions = np.zeros(rows, dtype=np.intp)
    first_rows = positions[:1]
    for tags, codes in groupings:
        _, first_rows, positions = np.unique(positions * len(tags) + codes, return_index=True, return_inverse=True)
    return first_rows, positions


def without_lone_groups(groupings: Sequence[TagColumn]) -> list[TagColumn]:
    """Return the groupings with no label for a group whose only member has its name, so that it is not said twice."""
    result = list(groupings)
    for index, (outer, inner) in enumerate(pairwise(groupings)):
        first_rows, _ = combinations([outer, inner], len(outer.codes))
        members = np.bincount(outer.codes[first_rows])
        tags = list(outer.tags)
        for group, member in zip(outer.codes[first_rows].tolist(), inner.codes[first_rows].tolist()):
            if members[group] == 1 and tags[group].names == inner.tags[member].names:
                tags[group] = Tag(names=tags[group].names, rank=tags[group].rank)
        result[index] = TagColumn(tags, outer.codes)
    return result
