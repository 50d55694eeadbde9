"""The statistics of one variable in a summary table."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.results.terms import Labels
from regpress.tables.descriptive.variables import (
    mean,
    quantile,
    standard_deviation,
)
from regpress.tables.numbers import NumberStyle
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import CellValues, NumberValue, Record, TableValue, Tag, defined_values, number_value
from regpress.text.inline import Text

_MEASURES: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": mean,
    "sd": standard_deviation,
    "min": partial(quantile, share=0.0),
    "q25": partial(quantile, share=0.25),
    "median": partial(quantile, share=0.5),
    "q75": partial(quantile, share=0.75),
    "max": partial(quantile, share=1.0),
    "sum": lambda values, weights: float(values @ weights),
}


class SummaryVariable:
    """One variable of a summary. It computes only the statistics that its pattern names."""

    def __init__(
        self, name: str, column: Vector, weights: Floats, cells: CellPatterns, labels: Labels, notation: NumberStyle
    ) -> None:
        self.column = column
        self.weights = weights
        self.cells = cells
        self.tag = Tag(labels.expression(name), (name,))
        self.decimals = notation.enough_for([np.nanmax(np.abs(column.values), initial=0) / 10])
        levels = column.used_levels() if column.is_categorical else []
        codes = {level: code for code, level in enumerate(column.levels)}
        self.levels = {codes[level]: Tag(labels.level(name, level), (level,)) for level in levels}

    def records(self, rows: Mask, tags: Mapping[str, Tag]) -> list[Record]:
        """Return the variable's record for some rows, and then one for each of its levels."""
        counted = rows & ~self.column.missing & (self.weights > 0)
        sample, weights = self.column.take(counted), self.weights[counted]
        values = {name: self._statistic(name, sample, weights, rows) for name in self.cells.names}
        if self.column.is_categorical and not self.cells.has_headings:
            # The pattern is that of its levels.
            values = {}
        records = [Record({**tags, "variable": self.tag}, CellValues(defined_values(values), self.cells))]
        if not self.levels:
            return records
        counts = np.bincount(sample.codes, minlength=len(sample.levels))
        sums = np.bincount(sample.codes, weights, minlength=len(sample.levels))
        for code, level in self.levels.items():
            share = float(sums[code] / weights.sum()) if len(weights) else np.nan
            numbers = {
                "n": number_value(counts[code], "count"),
                "mean": NumberValue(share, "number", is_bounded=True),
                "percent": NumberValue(share, "percent"),
            }
            records.append(
                Record({**tags, "variable": self.tag, "level": level}, CellValues(defined_values(numbers), self.cells))
            )
        return records

    def _statistic(self, name: str, sample: Vector, weights: Floats, rows: Mask) -> TableValue | None:
        if name == "n":
            return NumberValue(len(sample), "count")
        if name == "missing":
            return number_value((rows & self.column.missing).sum(), "count")
        if name == "distinct":
            return NumberValue(len(np.unique(sample.values)), "count")
        if sample.is_categorical:
            return None
        if name == "percent":
            values = sample.numbers()
            return NumberValue(mean(values, weights), "percent") if np.isin(values, (0, 1)).all() else None
        value = _MEASURES[name](sample.numbers(), weights)
        if sample.kind == "date" and name not in ("sd", "sum"):
            return Text.literal(sample.with_values(np.floor([value])).texts()[0] or "")
        return NumberValue(value, "number", self.decimals)
