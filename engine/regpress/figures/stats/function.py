"""Evaluates a function of x across the axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regpress.expressions.vector import Floats, Ints
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns
from regpress.notices.faults import Fault

_POINTS = 401
_HALVINGS = 40
# From values of x, and the rows of the series, to one number for each value of x.
FunctionOfX = Callable[[Floats, Ints], Floats]


def _with_borders(grid: Floats, is_shaded: Callable[[Floats], np.ndarray]) -> Floats:
    """Return the grid with a point added just on either side of each place where the shading starts or ends."""
    flags = is_shaded(grid)
    changes = np.flatnonzero(flags[:-1] != flags[1:])
    if not len(changes):
        return grid
    left = grid[changes]
    right = grid[changes + 1]
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        is_like_left = is_shaded(middle) == flags[changes]
        left = np.where(is_like_left, middle, left)
        right = np.where(is_like_left, right, middle)
    return np.unique(np.concatenate([grid, left, right]))


@dataclass(frozen=True)
class FunctionCurve(Stat):
    """Computes a function's x and y and, where `shade` holds, ymin and ymax for the area between it and zero."""

    function: FunctionOfX
    shade: FunctionOfX | None = None
    start: float | None = None
    end: float | None = None
    spans_the_axis = True

    def _grid(self, context: Context) -> Floats:
        assert context.span is not None
        start = context.span[0] if self.start is None else self.start
        end = context.span[1] if self.end is None else self.end
        if start is None or end is None:
            raise Fault(
                "function_without_range",
                "nothing says how far this function runs; give the figure `x_limits`, such as [-4, 4]",
            )
        if context.x.kind == "categories":
            raise Fault("scales_clash", "a function needs numbers, and the x axis shows categories; draw it apart")
        ends = context.x.to_linear(np.array(sorted([start, end]), dtype=float))
        return context.x.from_linear(np.linspace(ends[0], ends[1], _POINTS))

    def compute(self, columns: Columns, context: Context) -> Columns:
        rows = columns.get("row", np.empty(0)).astype(np.intp)
        grid = self._grid(context)
        shade = self.shade
        if shade:
            grid = _with_borders(grid, lambda x: shade(x, rows) == 1)
        heights = self.function(grid, rows)
        heights = np.where(np.isfinite(heights), heights, np.nan)
        if np.isnan(heights).all():
            raise Fault(
                "function_undefined",
                "the function has no value from {start:g} to {end:g}; check its arguments, and give "
                "summaries of columns with missing values `na.rm = TRUE`",
                start=grid[0],
                end=grid[-1],
            )
        if not shade:
            return {"x": grid, "y": heights}
        tops = np.where(shade(grid, rows) == 1, heights, np.nan)
        return {"x": grid, "y": heights, "ymin": 0 * tops, "ymax": tops}
