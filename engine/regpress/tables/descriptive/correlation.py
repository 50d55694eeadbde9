"""Correlation and covariance matrices."""

from typing import ClassVar, Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.functions.windows import rank
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.spec.parts import key
from regpress.tables.descriptive.variables import OfColumns, check_counted_once
from regpress.tables.engine import check_cells
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import CellValues, NumberValue, Record, Tag
from regpress.tables.wording import count_text
from regpress.text.catalogue import phrase, word


def _complete_rows(columns: dict[str, Vector]) -> Floats:
    """Return an array with a row for each column, over the rows that have them all."""
    is_complete = np.all([np.isfinite(column.values) for column in columns.values()], axis=0)
    arrays = []
    for name, column in columns.items():
        with blame(None, f"{name}: "):
            arrays.append(column.take(is_complete).numbers())
    if is_complete.sum() < 2:
        raise Fault(
            "too_few_complete_rows",
            "fewer than two rows have all these columns; leave out the columns that are mostly missing",
        )
    return np.array(arrays)


class CovarianceTable(OfColumns):
    """Covariances over the rows that have every column."""

    # Whether the matrix's values cannot pass 1.
    is_bounded: ClassVar[bool] = False

    triangle: Literal["lower", "upper", "both"] = key("lower", "Which half of the matrix to print.")

    def matrix(self, values: Floats) -> Floats:
        return np.atleast_2d(np.cov(values))

    def variables(self, frame: Frame, inputs: Inputs) -> dict[str, Vector]:
        return self.chosen(frame, inputs, [name for name, column in frame.columns.items() if column.kind == "number"])

    def check(self) -> None:
        super().check()
        self.check_effect("column_n", False, "is for columns that describe groups of rows")

    def values(self, inputs: Inputs) -> TaggedValues:
        frame = self.frame(inputs)
        check_counted_once(frame, (), "`filter` to one subset")
        columns = self.variables(frame, inputs)
        check_cells(len(columns), len(columns))
        values = _complete_rows(columns)
        with np.errstate(all="ignore"):
            matrix = self.matrix(values)
        for name, variance in zip(columns, matrix.diagonal()):
            if np.isnan(variance):
                wording = "{column} is constant, so its correlations are undefined and left blank; leave it out"
                inputs.warn(Notice("constant_column", wording, column=name))

        labels = self.labelling(inputs, frame.labels)
        tags = [Tag(labels.expression(name), (name,), rank) for rank, name in enumerate(columns)]
        decimals = self.notation.enough_for(matrix.diagonal())
        complete = values.shape[1]
        records = []
        for (row, column), value in np.ndenumerate(matrix):
            if self._is_shown(row, column):
                estimate = NumberValue(float(value), "number", decimals, is_bounded=self.is_bounded)
                shown = {} if np.isnan(value) else {"estimate": estimate, "n": NumberValue(complete, "count")}
                records.append(Record({"row": tags[row], "column": tags[column]}, CellValues(shown)))

        notes = []
        if complete < frame.rows:
            notes.append(phrase("tables.complete_rows", complete=count_text(complete), rows=count_text(frame.rows)))
        layout = Layout(
            rows=["row"], columns=["column"], cells=self.cells_or(CellPatterns.of("{estimate}"), ("estimate", "n"))
        )
        return TaggedValues(records, layout, word(f"tables.{self.kind}"), notes)

    def _is_shown(self, row: int, column: int) -> bool:
        return {"lower": column <= row, "upper": column >= row, "both": True}[self.triangle]


class Correlation(CovarianceTable):
    """Correlations over the rows that have every column."""

    is_bounded = True

    method: Literal["pearson", "spearman"] = key("pearson", "Of the values, or of their ranks.")

    def matrix(self, values: Floats) -> Floats:
        if self.method == "spearman":
            values = np.array([rank(Groups.single(len(row)), Vector(row)).values for row in values])
        return np.atleast_2d(np.corrcoef(values))
