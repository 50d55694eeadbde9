"""The statistics of one variable in a summary table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from regpress.analyses.comparison.survey import SurveyRows
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.results.terms import Labels
from regpress.tables.descriptive.variables import (
    mean,
    quantile,
    standard_deviation,
)
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import (
    CellValues,
    NumberValue,
    Record,
    TableValue,
    Tag,
    defined_values,
    number_value,
    single,
)
from regpress.text.catalogue import phrase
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


def is_indicator(column: Vector) -> bool:
    """Return whether the column is true or false, or has only the numbers 0 and 1."""
    values = column.values[~column.missing]
    return column.kind in ("number", "logical") and len(values) > 0 and bool(np.isin(values, (0, 1)).all())


@dataclass(frozen=True)
class SummaryVariable:
    """One variable of a summary. It computes only the statistics that its pattern names."""

    name: str
    column: Vector
    weights: Floats
    # None for independent rows of equal weight.
    survey: SurveyRows | None
    cells: CellPatterns
    labels: Labels
    decimals: int
    # Whether any gaps are counted in a row of their own.
    counts_gaps: bool

    @cached_property
    def tag(self) -> Tag:
        return Tag(self.labels.expression(self.name), (self.name,))

    @cached_property
    def levels(self) -> dict[int, Tag]:
        """The tag of each level that occurs, by its code."""
        used = self.column.used_levels() if self.column.is_categorical else []
        codes = {level: code for code, level in enumerate(self.column.levels)}
        return {codes[level]: Tag(self.labels.level(self.name, level), (level,)) for level in used}

    @cached_property
    def is_counted(self) -> bool:
        """Whether the table shows counts of its values, as for a factor, and not their mean or median."""
        names = set(self.cells.names)
        is_share = "percent" in names and not names & _MEASURES.keys()
        return self.column.is_categorical or (is_share and is_indicator(self.column))

    @cached_property
    def has_value(self) -> Mask:
        return ~self.column.missing & (self.weights > 0)

    @cached_property
    def _is_gap(self) -> Mask:
        return self.column.missing & (self.weights > 0)

    @cached_property
    def _missing_tag(self) -> Tag | None:
        shows_gaps = "missing" in self.cells.names and (self.cells.has_headings or not self.column.is_categorical)
        if shows_gaps or not self.counts_gaps or not self._is_gap.any():
            return None
        return Tag(self.labels.exact.get("missing") or phrase("tables.missing"), ("missing",), rank=1)

    def records(self, rows: Mask, tags: Mapping[str, Tag]) -> list[Record]:
        """Return the variable's record for some rows, then one for each of its levels, and one for its gaps."""
        tags = {**tags, "variable": self.tag}
        counted = rows & self.has_value
        sample, weights = self.column.take(counted), self.weights[counted]
        values = {name: self._statistic(name, sample, weights, rows) for name in self.cells.names}
        if self.column.is_categorical and not self.cells.has_headings:
            # The pattern is that of its levels.
            values = {}
        elif self.is_counted and not self.cells.has_headings:
            # As for a level, the count beside a percentage is of the rows that it is the percentage of.
            values["n"] = number_value(sample.values.sum(), "count")
        records = [Record(tags, CellValues(defined_values(values), self.cells))]
        if self.levels:
            counts = np.bincount(sample.codes, minlength=len(sample.levels))
            sums = np.bincount(sample.codes, weights, minlength=len(sample.levels))
        for code, level in self.levels.items():
            share = float(sums[code] / weights.sum()) if len(weights) else np.nan
            numbers = {
                "n": number_value(counts[code], "count"),
                "mean": NumberValue(share, "number", is_bounded=True),
                "percent": NumberValue(share, "percent"),
            }
            if "std_error" in self.cells.names:
                numbers["std_error"] = self._std_error((sample.values == code).astype(float), counted)
            records.append(Record({**tags, "level": level}, CellValues(defined_values(numbers), self.cells)))
        if self._missing_tag:
            gaps = number_value((rows & self._is_gap).sum(), "count")
            records.append(Record({**tags, "level": self._missing_tag}, single(gaps)))
        return records

    def _std_error(self, values: Floats, counted: Mask) -> NumberValue:
        """Return the standard error of the mean of these rows' values, as a percentage if the mean is shown as one."""
        if len(values) < 2:
            return number_value(None)
        if self.survey:
            error = self.survey.take(counted).std_error_of_mean(values)
        else:
            error = float(values.std(ddof=1) / np.sqrt(len(values)))
        if self.is_counted and "percent" in self.cells.names:
            return NumberValue(error, "percent")
        return NumberValue(error, "number", self.decimals)

    def _statistic(self, name: str, sample: Vector, weights: Floats, rows: Mask) -> TableValue | None:
        if name == "n":
            return NumberValue(len(sample), "count")
        if name == "missing":
            return number_value((rows & self._is_gap).sum(), "count")
        if name == "distinct":
            return NumberValue(len(np.unique(sample.values)), "count")
        if sample.is_categorical:
            return None
        if name == "percent":
            return NumberValue(mean(sample.numbers(), weights), "percent") if is_indicator(self.column) else None
        if name == "std_error":
            return self._std_error(sample.numbers(), rows & self.has_value)
        value = _MEASURES[name](sample.numbers(), weights)
        if sample.kind == "date" and name not in ("sd", "sum"):
            return Text.literal(sample.with_values(np.floor([value])).texts()[0] or "")
        return NumberValue(value, "number", self.decimals)
