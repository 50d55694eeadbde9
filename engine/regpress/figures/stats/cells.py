"""The edges of the tiles of a heat map."""

from dataclasses import dataclass, field, replace

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import FACETS, SIDES, Columns, Side
from regpress.notices.faults import Fault

# Places this many times the least gap apart still touch, as the first days of months do.
_UNEVENNESS = 1.15


def _edges(places: Floats, distinct: Floats, *, is_categories: bool) -> tuple[Floats, Floats]:
    """Return the lower and the upper edge of the cell at each place, which is one of the sorted `distinct` ones."""
    if is_categories or len(distinct) == 1:
        return places - 0.5, places + 0.5
    gaps = np.diff(distinct)
    halves = np.pad(np.where(gaps < _UNEVENNESS * gaps.min(), gaps, gaps.min()), 1, constant_values=gaps.min()) / 2
    positions = np.searchsorted(distinct, places)
    return places - halves[positions], places + halves[positions + 1]


@dataclass(frozen=True, eq=False)
class TileCells(Stat):
    """A cell about each x and y, as wide and as tall as the least gap between the layer's values."""

    # The sides that have categories.
    categorical: tuple[Side, ...]
    distinct: Columns = field(default_factory=dict)
    shows_each_row = True
    takes_groups = True
    ignores_groups = True

    def for_layer(self, columns: Columns) -> "TileCells":
        cells = np.column_stack([columns[name] for name in (*SIDES, *FACETS) if name in columns])
        if columns.keys() & {"color", "gradient", "alpha"} and len(np.unique(cells, axis=0)) < len(cells):
            raise Fault(
                "several_rows_in_a_tile",
                "several rows share a tile, so it has no one colour; add a step such as `summarize` by its x and y",
            )
        return replace(self, distinct={side: np.unique(columns[side]) for side in SIDES})

    def compute(self, columns: Columns, context: Context) -> Columns:
        result = dict(columns)
        for side in SIDES:
            edges = _edges(columns[side], self.distinct[side], is_categories=side in self.categorical)
            result[f"{side}min"], result[f"{side}max"] = edges
        return result
