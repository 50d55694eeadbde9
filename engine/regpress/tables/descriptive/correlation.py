"""Correlation and covariance matrices."""

from typing import Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.functions.windows import rank
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.spec.parts import key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import OfColumns
from regpress.tables.table import Cell, Table, heading, line
from regpress.tables.wording import count_text
from regpress.text.catalogue import phrase, word


def _complete_rows(columns: dict[str, Vector]) -> Floats:
    """A row of the result for each column, over the rows that have them all."""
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

    triangle: Literal["lower", "upper", "both"] = key("lower", "Which half of the matrix to print.")

    def matrix(self, values: Floats) -> Floats:
        return np.atleast_2d(np.cov(values))

    def variables(self, frame: Frame, inputs: Inputs) -> dict[str, Vector]:
        return self.chosen(frame, inputs, [name for name, own in frame.columns.items() if own.kind == "number"])

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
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
        names = [labels.expression(name) for name in columns]
        decimals = self.notation.enough_for(matrix.diagonal())
        body = []
        for row, label in enumerate(names):
            shown = [value if self._is_shown(row, column) else None for column, value in enumerate(matrix[row])]
            body.append(line(label, [self.notation.cell(value, decimals) for value in shown]))
        notes = []
        complete = values.shape[1]
        if complete < frame.rows:
            notes.append(phrase("tables.complete_rows", complete=count_text(complete), rows=count_text(frame.rows)))
        head = (Cell(), *map(heading, names))
        return Table((head,), tuple(body), subject=word(f"tables.{self.kind}"), notes=tuple(notes))

    def _is_shown(self, row: int, column: int) -> bool:
        return {"lower": column <= row, "upper": column >= row, "both": True}[self.triangle]


class Correlation(CovarianceTable):
    """Correlations over the rows that have every column."""

    method: Literal["pearson", "spearman"] = key("pearson", "Of the values, or of their ranks.")

    def matrix(self, values: Floats) -> Floats:
        if self.method == "spearman":
            values = np.array([rank(Groups.single(len(row)), Vector(row)).values for row in values])
        return np.atleast_2d(np.corrcoef(values))
