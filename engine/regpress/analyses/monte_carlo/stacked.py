"""Least squares for many replications at once.

A small fit spends its time in Python, not in arithmetic. Here each step is one call on a stack of datasets. Only
the plainest fits are done so, and any replication that is not clearly regular is left to the estimator itself.
"""

from dataclasses import dataclass

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.parser import parse
from regpress.expressions.syntax import name_text
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.design import columns_of
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.notices.notice import ignore

_COVARIANCES = ("iid", "HC0", "HC1", "HC2", "HC3", "cluster")
# Past this many cells in one dataset the arithmetic takes the time, and a stack would only take memory.
_MAX_CELLS = 50_000
# A column, a residual or a variance that is this small beside its own scale needs the estimator's care.
_NEARLY_ZERO = 1e-5


def can_stack(data: ModelData) -> bool:
    rows = len(data.y)
    width = max(len(data.terms), len(data.workspace.frame.columns))
    return (
        data.estimator.is_least_squares
        and not (data.effects or data.offsets or data.special_terms or data.sample.dropped)
        and not (data.model.weights or data.model.where or data.values[data.outcome].value_labels)
        and data.model.se.kind in _COVARIANCES
        and len(data.clusters) <= 1
        and all(groups.count > 1 for groups in data.clusters.values())
        and len(data.terms) < rows <= _MAX_CELLS / width
    )


class ReplicationBatch:
    """Replications in which a model has the same rows, terms and clusters as in the `first`."""

    def __init__(self, first: ModelData, replication: int) -> None:
        self.first = first
        self.frames = {replication: first.workspace.frame}
        # The variables that may take any values, since those decide no term's name.
        self._free = {
            text: [value]
            for text, value in first.values.items()
            if value.kind == "logical" or (value.kind == "number" and text not in first.levels)
        }
        self._computed = {text: parse(text) for text in self._free if text not in first.workspace.frame.columns}
        fixed = [text for text in (*first.values, *first.clusters) if text not in self._free or text in first.clusters]
        if self._computed and first.workspace.frame.panel:
            fixed += map(name_text, first.workspace.frame.panel.columns)
        read = {name.casefold() for text in fixed for name in parse(text).names()}
        self._fixed = [name for name in first.workspace.frame.columns if name.casefold() in read]

    def add(self, frame: Frame, replication: int) -> bool:
        """Add a replication's dataset and return True, or return False if it does not match the first."""
        columns = frame.columns
        first = self.first.workspace.frame.columns
        # Vectors that no draw enters are the same object in every replication.
        if columns.keys() != first.keys() or any(columns[name] is not first[name] for name in self._fixed):
            return False
        if self._computed:
            workspace = Workspace(frame, self.first.workspace.scope.params)
            columns = columns | {text: workspace.variable(node, ignore) for text, node in self._computed.items()}
        for text, values in self._free.items():
            value = columns[text]
            earlier = values[0]
            if value.kind != earlier.kind or value.values.shape != earlier.values.shape or value.value_labels:
                return False
        for text, values in self._free.items():
            values.append(columns[text])
        self.frames[replication] = frame
        return True

    def fitted(self) -> "StackedFits":
        count = len(self.frames)
        rows = len(self.first.y)
        is_complete = np.ones(count, dtype=bool)
        variables: dict[str, Vector] = {}
        for text, first in self.first.values.items():
            values = np.concatenate([vector.values for vector in self._free.get(text, [first] * count)])
            is_complete &= np.isfinite(values.reshape(count, -1).sum(axis=1))
            variables[text] = first.with_values(values)
        columns = [*columns_of(self.first.terms, variables, count * rows), variables[self.first.outcome].values]
        return StackedFits.of(np.stack([column.reshape(count, rows) for column in columns], axis=1), is_complete)


@dataclass(frozen=True, eq=False)
class StackedFits:
    """The least-squares fits of a stack. The first axis of each array is the replication."""

    coefficients: Floats
    # The inverse of the R of X = QR.
    root: Floats
    # Q transposed, so that an observation is a column.
    basis: Floats
    residuals: Floats
    is_regular: Mask

    @classmethod
    def of(cls, columns: Floats, is_complete: Mask) -> "StackedFits":
        """Fit every replication.

        `columns` is indexed by replication, column and row, has the outcome last, and is overwritten.
        """
        count, width, _ = columns.shape
        triangle = np.zeros((count, width, width))
        for index in range(width):
            earlier = columns[:, :index]
            column = columns[:, index]
            # Gram-Schmidt done twice is as accurate as Householder's QR (Giraud, Langou and Rozložník 2005).
            for _ in range(2 if index else 0):
                along = np.vecdot(earlier, column[:, None])
                column -= np.einsum("rc,rcn->rn", along, earlier)
                triangle[:, :index, index] += along
            triangle[:, index, index] = np.sqrt(np.vecdot(column, column))
            if index < width - 1:
                column *= 1 / triangle[:, index, index, None]
        lengths = np.linalg.norm(triangle, axis=1)
        is_distinct = triangle.diagonal(axis1=1, axis2=2) > _NEARLY_ZERO * lengths
        is_regular = is_complete & (is_distinct & (lengths < 1e100)).all(axis=1)
        triangle[~is_regular] = np.eye(width)
        root = np.linalg.inv(triangle[:, :-1, :-1])
        coefficients = np.linalg.solve(triangle[:, :-1, :-1], triangle[:, :-1, -1:])[:, :, 0]
        return cls(coefficients, root, columns[:, :-1], columns[:, -1], is_regular)

    def std_errors(self, data: ModelData, terms: list[int]) -> tuple[Floats, float]:
        """Return the standard errors by replication and term, and their degrees of freedom.

        They follow the `se` of `data`, and are NaN where they may be inaccurate.
        """
        kind = data.model.se.kind
        root = self.root[:, terms]
        rows = len(data.y)
        df = rows - len(data.terms)
        classical = np.vecdot(root, root) * np.vecdot(self.residuals, self.residuals)[:, None] / df
        if kind == "iid":
            variances = classical
        elif kind == "cluster":
            (groups,) = data.clusters.values()
            influence = (root @ self.basis) * self.residuals[:, None]
            sums = np.add.reduceat(influence.take(groups.order, axis=2), groups.starts, axis=2)
            variances = np.vecdot(sums, sums) * groups.count / (groups.count - 1) * (rows - 1) / df
            if data.model.se.df == "clusters":
                df = groups.count - 1
        else:
            influence = (root @ self.basis) * self._adjusted_residuals(kind)[:, None]
            variances = np.vecdot(influence, influence) * (rows / df if kind == "HC1" else 1)
        return np.sqrt(np.where(variances > _NEARLY_ZERO**2 * classical, variances, np.nan)), df

    def _adjusted_residuals(self, kind: str) -> Floats:
        """Return the residuals, adjusted for leverage under HC2 and HC3 (MacKinnon and White 1985)."""
        if kind not in ("HC2", "HC3"):
            return self.residuals
        room = 1 - (self.basis**2).sum(axis=1)
        room[room < _NEARLY_ZERO] = np.nan
        return self.residuals / (room if kind == "HC3" else np.sqrt(room))
