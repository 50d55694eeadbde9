"""Counts and shares of one variable's values by another's."""

from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import columns_named
from regpress.analyses.source import OfRows
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Vector
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import TableSpec
from regpress.tables.descriptive.variables import check_counted_once, weights_of
from regpress.tables.engine import check_cells
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import CellValues, NumberValue, Record, Tag, defined_values
from regpress.tables.wording import count_text
from regpress.text.catalogue import all_of, phrase, word
from regpress.text.inline import Text

_USUAL_CELLS = CellPatterns.of("{n} ({percent})")


class Tally(NamedTuple):
    """Counts and sums of weights by row and column. The last row and the last column are the totals."""

    counts: Floats
    weights: Floats


def _categories(values: Vector) -> Vector:
    """Return the values as a factor whose levels all occur."""
    factor = values.trusted().as_labels().as_factor()
    return factor.relevelled(factor.used_levels())


def _with_totals(cells: Floats) -> Floats:
    with_row_totals = np.column_stack([cells, cells.sum(axis=1)])
    return np.vstack([with_row_totals, with_row_totals.sum(axis=0)])


def _tally(rows: Vector, columns: Vector, weights: Floats) -> Tally:
    shape = (len(rows.levels), len(columns.levels))
    check_cells(*shape)
    used = ~rows.missing & ~columns.missing & (weights > 0)
    places = rows.codes[used] * shape[1] + columns.codes[used]
    counts = np.bincount(places, minlength=shape[0] * shape[1]).astype(float)
    sums = np.bincount(places, weights[used], minlength=shape[0] * shape[1]).astype(float)
    return Tally(_with_totals(counts.reshape(shape)), _with_totals(sums.reshape(shape)))


class Crosstab(TableSpec, OfRows):
    """Counts and shares, with totals."""

    rows: Many[Word] = key(..., "The column, or columns, whose values are the rows.", min_length=1)
    by: Word | None = key(None, "The column whose values are the columns.")
    percent: Literal["column", "row", "total"] | bool = key("column", "What the shares add up over; false for none.")
    weights: Expression | None = key(None, "Weights for the shares; counts are not weighted.")

    def check(self) -> None:
        super().check()
        self.check_effect("significant", False, "does not apply to percentages, which take `digits`")

    def values(self, inputs: Inputs) -> TaggedValues:
        frame = self.frame(inputs)
        labels = self.labelling(inputs, frame.labels)
        check_counted_once(
            frame, (), "use `kind: summary` with `by: NAME` and `cells: '{n} ({percent})'`, which has no totals"
        )
        weights = weights_of(self.weights, frame, inputs)
        variables = columns_named(self.rows, frame, inputs)
        by = ""
        groups = Vector(np.zeros(frame.rows), "factor", ("",))
        if self.by:
            by, values = next(iter(columns_named([self.by], frame, inputs).items()))
            groups = _categories(values)
        columns = self._column_tags(by, groups, weights, labels)

        records = []
        left_out = []
        has_several = len(variables) > 1
        for name, values in variables.items():
            categories = _categories(values)
            tally = _tally(categories, groups, weights)
            if not tally.counts.any():
                raise Fault("nothing_to_count", "no row has a value of {column} to count; widen the data", column=name)
            variable = Tag(labels.expression(name) if has_several else Text(), (name,), ruled=True)
            levels = [Tag(labels.level(name, level), (level,)) for level in categories.levels]
            levels.append(Tag(phrase("tables.total"), ("total",), ruled=not has_several))
            for level, contents in zip(levels, self._contents(tally)):
                records += [
                    Record({"variable": variable, "level": level, **column}, content)
                    for column, content in zip(columns, contents)
                ]
            left_out.append(int((categories.missing | groups.missing).sum()))

        names = [labels.expression(name) for name in variables]
        subject = word("tables.frequencies")
        if by:
            subject = word("tables.crosstab", rows=all_of(names), by=labels.expression(by))
        cells = self.cells_or(_USUAL_CELLS, ("n", "percent", "share") if self.base else ("n",))
        layout = Layout(
            rows=["variable", "level"], columns=["by", "group"], cells=cells, corner=Text() if has_several else names[0]
        )
        return TaggedValues(records, layout, subject, self._notes(cells, left_out, labels))

    def _column_tags(self, by: str, groups: Vector, weights: Floats, labels: Labels) -> list[dict[str, Tag]]:
        """Return the tags of each group's column and then of the totals. With no `by`, one column is its own total."""
        sizes = np.bincount(groups.codes[~groups.missing & (weights > 0)], minlength=len(groups.levels))
        if not by:
            return [{"group": Tag(self.headed(phrase("tables.count"), sizes[0]), ("n",))}]
        spanning = Tag(labels.expression(by), (by,))
        columns = [
            {"by": spanning, "group": Tag(self.headed(labels.level(by, level), size), (level,))}
            for level, size in zip(groups.levels, sizes)
        ]
        return [*columns, {"group": Tag(self.headed(phrase("tables.total"), sizes.sum()), ("total",))}]

    @property
    def base(self) -> str:
        """What the shares add up over; empty for no shares."""
        if isinstance(self.percent, bool):
            return "column" if self.percent else ""
        return self.percent

    def _contents(self, tally: Tally) -> list[list[CellValues]]:
        """Return the count and the share of each cell, by row and column."""
        bases = {"row": tally.weights[:, -1:], "total": tally.weights[-1, -1]}
        with np.errstate(invalid="ignore"):
            shares = tally.weights / bases.get(self.base, tally.weights[-1])
        decimals = self.digits if self.given("digits") else 1

        def content(count: float, share: float) -> CellValues:
            values = {"n": NumberValue(count, "count")}
            if self.base:
                values |= {
                    "percent": NumberValue(share, "percent", decimals),
                    "share": NumberValue(share, "number", is_bounded=True),
                }
            return CellValues(defined_values(values))

        return [list(map(content, *row)) for row in zip(tally.counts.tolist(), shares.tolist())]

    def _notes(self, cells: CellPatterns, left_out: list[int], labels: Labels) -> tuple[Text, ...]:
        notes = []
        if self.base and cells is _USUAL_CELLS:
            notes.append(phrase(f"tables.{self.base}_shares"))
        elif {"percent", "share"} & set(cells.names) and self.base:
            notes.append(phrase(f"tables.of_{self.base}"))
        if self.weights:
            notes.append(phrase("tables.weighted_summary", weights=labels.expression(self.weights)))
        if any(left_out):
            counts = all_of([Text.literal(count_text(count)) for count in left_out])
            notes.append(phrase("tables.rows_left_out", rows=counts))
        return tuple(notes)
