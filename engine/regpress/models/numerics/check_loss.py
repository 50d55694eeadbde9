"""Minimising the check loss of quantile regression, by the methods of Portnoy and Koenker (1997)."""

from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats

MAX_STEPS = 200
# With fewer rows, setting some aside saves nothing.
_MANY_ROWS = 10_000


class Vertex(NamedTuple):
    """A solution that passes through as many rows as it has coefficients."""

    coefficients: Floats
    is_unique: bool


class UnfinishedError(Exception):
    """The interior-point search did not close its gap."""


def check_loss(residuals: Floats, tau: float) -> float:
    return float(residuals @ (tau - (residuals < 0)))


def _inverse(matrix: Floats) -> Floats:
    """Return the inverse, without the directions that rounding has swamped. In those the solution is not unique."""
    values, vectors = np.linalg.eigh(matrix)
    is_kept = values > 1e-15 * values[-1]
    return (vectors[:, is_kept] / values[is_kept]) @ vectors[:, is_kept].T


def _reach(*pairs: tuple[Floats, Floats]) -> float:
    """Return the share of a step that keeps each pair's values positive under its changes."""
    fastest = max(-(change / values).min() for values, change in pairs)
    return 0.9995 / max(fastest, 0.9995)


def _interior(x: Floats, y: Floats, tau: float) -> Floats:
    """Return the best coefficients by Mehrotra's predictor-corrector method.

    Where many solutions are best, this one is in the midst of them. Each residual is `above - below`, both positive.
    Each row has a dual `rank` in (0, 1), and `room` is 1 less it.
    """
    coefficients = _inverse(x.T @ x) @ (y @ x)
    residuals = y - x @ coefficients
    margin = np.abs(residuals).mean() / 2 + 1e-12
    above = np.maximum(residuals, 0) + margin
    below = above - residuals
    rank = np.full(len(y), 1 - tau)
    room = np.full(len(y), tau)
    target = rank @ x
    for _ in range(MAX_STEPS):
        gap = rank @ below + room @ above
        if gap < 1e-12 * len(y) * min(tau, 1 - tau):
            return coefficients
        weights = 1 / (below / rank + above / room)
        inverse = _inverse((x.T * weights) @ x)
        shortfall = target - rank @ x
        # What each product of a part and its dual should become. The predictor aims at zero.
        aim_below: Floats | float = 0.0
        aim_above: Floats | float = 0.0
        for is_predictor in (True, False):
            side = above - below + aim_below / rank - aim_above / room
            step = inverse @ ((weights * side) @ x - shortfall)
            rank_step = weights * (side - x @ step)
            below_step = (aim_below - below * rank_step) / rank - below
            above_step = (aim_above + above * rank_step) / room - above
            dual = _reach((rank, rank_step), (room, -rank_step))
            primal = _reach((below, below_step), (above, above_step))
            # Steps of one length keep the path central, which matters at extreme quantiles.
            share = min(dual, primal)
            if is_predictor:
                centre = (1 - share) ** 3 * gap / (2 * len(y))
                aim_below = centre - share * rank_step * below_step
                aim_above = centre + share * rank_step * above_step
        coefficients = coefficients + primal * step
        below = below + primal * below_step
        above = above + primal * above_step
        rank = rank + dual * rank_step
        room = room - dual * rank_step
    raise UnfinishedError


def _by_reduction(x: Floats, y: Floats, tau: float) -> Floats:
    """Return the best coefficients by solving a smaller problem.

    Rows far from a subsample's fit are summed into one above and one below, which is exact if none changes side.
    """
    rows, width = x.shape
    size = int(((width + 1) * rows) ** (2 / 3))
    # The draw changes how long the search takes, and not where it ends.
    random = np.random.default_rng(0)
    while rows > _MANY_ROWS and 3 * size < rows:
        chosen = random.choice(rows, size, replace=False)
        distances = (y - x @ _interior(x[chosen], y[chosen], tau)) / (np.sqrt(np.vecdot(x, x)) + 1e-12)
        low, high = np.quantile(distances, np.clip([tau - size / rows, tau + size / rows], 0, 1))
        sides = np.array([distances < low, distances > high])
        for _ in range(4):
            is_near = ~sides.any(axis=0)
            coefficients = _interior(np.vstack([x[is_near], sides @ x]), np.append(y[is_near], sides @ y), tau)
            residuals = y - x @ coefficients
            is_wrong = sides & np.array([residuals > 1e-10, residuals < -1e-10])
            if not is_wrong.any():
                return coefficients
            if is_wrong.sum() > size:
                break
            sides &= ~is_wrong
        size *= 2
    return _interior(x, y, tau)


def _rows_of_vertex(x: Floats, residuals: Floats) -> list[int]:
    """Return the rows through which a best vertex passes.

    From a best solution, it moves to the nearest row in each direction that is still free, which does not change the
    loss.
    """
    free = np.eye(x.shape[1])
    lengths = np.sqrt(np.vecdot(x, x))
    rows = []
    while free.size:
        rates = x @ free[:, 0]
        is_moved = np.abs(rates) > 1e-7 * lengths
        distances = np.divide(residuals, rates, out=np.full(len(x), np.inf), where=is_moved)
        row = int(np.abs(distances).argmin())
        residuals = residuals - distances[row] * rates
        rows.append(row)
        free = free @ np.linalg.qr((x[row] @ free)[:, None], "complete").Q[:, 1:]
    return rows


def least_check_loss(x: Floats, y: Floats, tau: float) -> Vertex:
    """Return the coefficients that minimise the check loss.

    The columns of `x` must be uncorrelated with a mean square of 1.
    """
    start = y @ x / len(y)
    residuals = y - x @ start
    scale = np.abs(residuals).mean()
    if scale == 0:
        return Vertex(start, is_unique=True)
    inside = start + scale * _by_reduction(x, residuals / scale, tau)
    residuals = y - x @ inside
    rows = _rows_of_vertex(x, residuals)
    # In the midst of several solutions, the fit passes through too few rows to be a vertex.
    is_unique = np.abs(residuals[rows]).max() < 1e-7 * scale + 1e-13 * np.abs(y[rows]).max()
    return Vertex(np.linalg.solve(x[rows], y[rows]), bool(is_unique))
