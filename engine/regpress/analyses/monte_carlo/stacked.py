"""Least squares for many replications at once.

A small fit spends its time in Python, not in arithmetic. Here each step is one call on a stack of datasets. Only
the plainest fits are done so, and any replication that is not clearly regular is left to the estimator itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regpress.expressions.vector import Floats, Mask
from regpress.models.sample.preparation import ModelData

_COVARIANCES = ("iid", "HC0", "HC1", "HC2", "HC3", "cluster")
# Past this many cells in one dataset the arithmetic takes the time, and a stack would only take memory.
_MOST_CELLS = 50_000
# A column, a residual or a variance that is this small beside its own scale needs the estimator's care.
_NEARLY_ZERO = 1e-5


def can_stack(data: ModelData) -> bool:
    rows, columns = len(data.y), len(data.terms)
    return (
        data.estimator.is_least_squares
        and not (data.effects or data.offsets)
        and data.weights is None
        and data.model.se.kind in _COVARIANCES
        and len(data.clusters) <= 1
        and all(groups.count > 1 for groups in data.clusters.values())
        and columns < rows <= _MOST_CELLS / columns
    )


@dataclass(frozen=True, eq=False)
class StackedFits:
    """The first axis of each array is the replication."""

    coefficients: Floats
    # The inverse of the R of X = QR.
    root: Floats
    # Q transposed, so that an observation is a column.
    basis: Floats
    residuals: Floats
    is_regular: Mask

    @classmethod
    def of(cls, datasets: Sequence[ModelData]) -> "StackedFits":
        """The datasets have the same terms and number of rows."""
        columns = np.array([[*data.columns(data.terms), data.y] for data in datasets])
        triangle = np.linalg.qr(columns.mT, mode="r")
        lengths = np.linalg.norm(triangle, axis=1)
        is_distinct = np.abs(triangle.diagonal(axis1=1, axis2=2)) > _NEARLY_ZERO * lengths
        is_regular = (is_distinct & (lengths < 1e100)).all(axis=1)
        triangle[~is_regular] = np.eye(columns.shape[1])
        root = np.linalg.inv(triangle[:, :-1, :-1])
        coefficients = np.linalg.solve(triangle[:, :-1, :-1], triangle[:, :-1, -1:]).mT
        x, y = columns[:, :-1], columns[:, -1]
        return cls(coefficients[:, 0], root, root.mT @ x, y - (coefficients @ x)[:, 0], is_regular)

    def std_errors(self, data: ModelData, terms: list[int]) -> tuple[Floats, float]:
        """By replication and term, under the `se` of `data`, with their degrees of freedom; missing if not regular."""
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
        is_usable = self.is_regular[:, None] & (variances > _NEARLY_ZERO**2 * classical)
        return np.sqrt(np.where(is_usable, variances, np.nan)), df

    def _adjusted_residuals(self, kind: str) -> Floats:
        """MacKinnon and White (1985)."""
        if kind not in ("HC2", "HC3"):
            return self.residuals
        room = 1 - (self.basis**2).sum(axis=1)
        room[room < _NEARLY_ZERO] = np.nan
        return self.residuals / (room if kind == "HC3" else np.sqrt(room))
