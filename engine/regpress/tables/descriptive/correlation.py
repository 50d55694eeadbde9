"""Correlation and covariance matrices."""

from typing import Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.expressions.functions.windows import rank
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Vector
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import OfColumns
from regpress.tables.table import Cell, Table, heading, line
from regpress.text.inline import Text


class Covariance(OfColumns):
    """Covariances over the rows that have every column."""

    triangle: Literal["lower", "upper", "both"] = key("lower", "Which half of the matrix to print.")

    def matrix(self, values: Floats) -> Floats:
        return np.atleast_2d(np.cov(values))

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
        columns = self.chosen(frame, inputs, [name for name, own in frame.columns.items() if own.kind == "number"])
        check_cells(len(columns), len(columns))
        labels, arrays = self.labelling(inputs, frame.labels), []
        for name, column in columns.items():
            with blame(None, f"{name}: "):
                arrays.append(column.numbers())
        values = np.array(arrays)[:, np.isfinite(arrays).all(axis=0)]
        if values.shape[1] < 2:
            raise Fault(
                "too_few_complete_rows",
                "fewer than two rows have all these columns; leave out the columns that are mostly missing",
            )
        with np.errstate(all="ignore"):
            matrix = self.matrix(values)
        if np.isnan(matrix).any():
            inputs.warn(
                Notice("constant_column", "a column is constant, so its correlations are undefined and left blank")
            )
        shown = {"lower": np.tril, "upper": np.triu, "both": np.array}[self.triangle](np.ones_like(matrix))  # type: ignore[operator]
        decimals, names = self.notation.enough_for(matrix.diagonal()), [labels.expression(name) for name in columns]
        body = [
            line(name, [self.notation.cell(value if keep else None, decimals) for value, keep in zip(row, kept)])
            for name, row, kept in zip(names, matrix, shown)
        ]
        lost = frame.rows - values.shape[1]
        note = Text(f"Based on {counted(values.shape[1], 'complete row')} of {frame.rows:,}.")
        head = ((Cell(), *map(heading, names)),)
        return Table(head, tuple(body), subject=f"{self.kind.capitalize()}s", notes=(note,) if lost else ())


class Correlation(Covariance):
    """Correlations over the rows that have every column."""

    method: Literal["pearson", "spearman"] = key("pearson", "Of the values, or of their ranks.")

    def matrix(self, values: Floats) -> Floats:
        if self.method == "spearman":
            values = np.array([rank(Groups.single(len(row)), Vector(row)).values for row in values])
        return np.atleast_2d(np.corrcoef(values))
