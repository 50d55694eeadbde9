"""Counts and shares of one variable's values by another's."""

from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Vector
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import TableSpec, check_cells
from regpress.tables.descriptive.variables import columns_named, weights_of
from regpress.tables.table import Cell, Row, RowBlock, Table, heading, line, ruled_off, stub
from regpress.tables.wording import all_of, count_text
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text


class Tally(NamedTuple):
    """Counts and sums of weights by row and column. The last row and the last column are the totals."""

    counts: Floats
    weights: Floats


def _categories(values: Vector) -> Vector:
    """As a factor whose levels all occur."""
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

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
        labels = self.labelling(inputs, frame.labels)
        weights = weights_of(self.weights, frame, inputs)
        variables = columns_named(self.rows, frame, inputs)
        by = ""
        groups = Vector(np.zeros(frame.rows), "factor", ("",))
        if self.by:
            by, values = next(iter(columns_named([self.by], frame, inputs).items()))
            groups = _categories(values)
        body: list[RowBlock] = []
        left_out = []
        for name, values in variables.items():
            categories = _categories(values)
            tally = _tally(categories, groups, weights)
            if not tally.counts.any():
                raise Fault("nothing_to_count", "no row has a value of {column} to count; widen the data", column=name)
            if len(variables) > 1:
                body.append(RowBlock(title=labels.expression(name), rule_above=bool(body)))
            body += self._blocks([labels.level(name, level) for level in categories.levels], tally, len(variables))
            left_out.append(int((categories.missing | groups.missing).sum()))
        names = [labels.expression(name) for name in variables]
        corner = stub(names[0]) if len(names) == 1 else Cell()
        subject = word("tables.frequencies")
        if by:
            subject = word("tables.crosstab", rows=all_of(names), by=labels.expression(by))
        head = _head(corner, by, groups, labels)
        return Table(head, tuple(body), subject=subject, notes=self._notes(left_out, labels))

    @property
    def base(self) -> str:
        """What the shares add up over; empty for no shares."""
        if isinstance(self.percent, bool):
            return "column" if self.percent else ""
        return self.percent

    def _blocks(self, names: list[Text], tally: Tally, variables: int) -> list[RowBlock]:
        bases = {"row": tally.weights[:, -1:], "total": tally.weights[-1, -1]}
        with np.errstate(invalid="ignore"):
            shares = tally.weights / bases.get(self.base, tally.weights[-1])
        blocks = []
        for name, counts, own in zip([*names, phrase("tables.total")], tally.counts, shares):
            cells = list(map(self._cell, counts, own))
            # With no `by`, the one column is its own total.
            blocks.append(line(name, cells if self.by else cells[:1], indented=variables > 1))
        return blocks if variables > 1 else [*blocks[:-1], *ruled_off(blocks[-1:])]

    def _cell(self, count: float, share: float) -> Cell:
        notation = self.notation
        beside = ""
        if self.base and not np.isnan(share):
            percent = notation.fixed(100 * share, self.digits if self.given("digits") else 1)
            beside = f"({word('numbers.percent', number=percent)})"
        return Cell(number=notation.fixed(count, 0), beside=beside, align="decimal")

    def _notes(self, left_out: list[int], labels: Labels) -> tuple[Text, ...]:
        notes = []
        if self.base:
            notes.append(phrase(f"tables.{self.base}_shares"))
        if self.weights:
            notes.append(phrase("tables.weighted_summary", weights=labels.expression(self.weights)))
        if any(left_out):
            counts = all_of([Text.literal(count_text(count)) for count in left_out])
            notes.append(phrase("tables.rows_left_out", rows=counts))
        return tuple(notes)


def _head(corner: Cell, by: str, groups: Vector, labels: Labels) -> tuple[Row, ...]:
    if not by:
        return ((corner, heading(phrase("tables.count"))),)
    levels = [heading(labels.level(by, level)) for level in groups.levels]
    above = (Cell(), heading(labels.expression(by), len(levels), ruled=True), Cell())
    return above, (corner, *levels, heading(phrase("tables.total")))
