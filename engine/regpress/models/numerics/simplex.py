"""The simplex method of Barrodale and Roberts (1973) for a quantile, as Koenker and d'Orey (1987) extend it.

It is slower than the interior-point search. Its use is that where several solutions are best, it arrives at the one
that rq reports, which is why ties are broken in the published order.
"""

import numpy as np

from regpress.expressions.vector import Floats

_TOLERANCE = np.finfo(float).eps ** (2 / 3)


class _Tableau:
    """A row for each residual, signed to be positive. A column for each variable that is held at zero, then the values.

    `gains` is how fast twice the loss falls as each column's variable grows. A residual that changes sign takes twice
    its row from them. The first `settled` rows are those in which coefficients have taken the place of residuals.
    """

    def __init__(self, x: Floats, y: Floats, tau: float) -> None:
        signs = np.where(y < 0, -1.0, 1.0)
        self.cells = np.column_stack([x, y]) * signs[:, None]
        self.gains = 2 * self.cells[y < 0].sum(axis=0) + 2 * tau * (signs[:, None] * self.cells).sum(axis=0)
        self.settled = 0

    def negate(self, column: int) -> None:
        self.cells[:, column] *= -1
        self.gains[column] *= -1

    def leaving_row(self, column: int) -> int | None:
        """Return the row to pivot on, or None if there is none.

        The search passes through residuals of zero, nearest first, for as long as the loss still falls beyond them.
        """
        rows = self.settled + np.flatnonzero(self.cells[self.settled :, column] > _TOLERANCE)
        distances = self.cells[rows, -1] / self.cells[rows, column]
        for last in reversed(range(len(rows))):
            nearest = distances[: last + 1].argmin()
            row = int(rows[nearest])
            if self.gains[column] - 2 * self.cells[row, column] <= _TOLERANCE:
                return row
            self.gains -= 2 * self.cells[row]
            self.cells[row] *= -1
            distances[nearest] = distances[last]
            rows[nearest] = rows[last]
        return None

    def pivot(self, row: int, column: int) -> None:
        entering = self.cells[:, column].copy()
        gain = self.gains[column]
        scaled = self.cells[row] / entering[row]
        self.cells -= np.outer(entering, scaled)
        self.gains -= gain * scaled
        self.cells[row] = scaled
        self.cells[:, column] = -entering / entering[row]
        self.gains[column] = -gain / entering[row]
        self.cells[row, column] = 1 / entering[row]


def simplex_solution(x: Floats, y: Floats, tau: float) -> Floats | None:
    """Return the coefficients of independent columns, or None if rounding stops the search."""
    width = x.shape[1]
    tableau = _Tableau(x, y, tau)
    signs = np.ones(width)
    entered: list[int] = []
    for place in range(width):
        waiting = [column for column in range(width) if column not in entered]
        column = waiting[np.abs(tableau.gains[waiting]).argmax()]
        if tableau.gains[column] < 0:
            tableau.negate(column)
            signs[column] = -1
        row = tableau.leaving_row(column)
        if row is None:
            return None
        tableau.pivot(row, column)
        tableau.cells[[place, row]] = tableau.cells[[row, place]]
        tableau.settled += 1
        entered.append(column)

    for _ in range(10 * len(y)):
        gains = tableau.gains[:width]
        either_way = np.maximum(gains, -gains - 2)
        column = int(either_way.argmax())
        if either_way[column] <= _TOLERANCE:
            return signs * tableau.cells[np.argsort(entered), -1]
        if gains[column] < 0:
            tableau.negate(column)
            tableau.gains[column] -= 2
        row = tableau.leaving_row(column)
        if row is None:
            return None
        tableau.pivot(row, column)
    return None
