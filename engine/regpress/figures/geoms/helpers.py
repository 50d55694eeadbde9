"""What several geoms use to draw series and their keys in the legend."""

from typing import Any

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.layer import Series


def oriented(series: Series, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return coordinates from `series.upright` in the order that matplotlib takes them."""
    return (y, x) if series.layer.is_horizontal else (x, y)


def strokes(starts: Floats, ends: Floats) -> Floats:
    """Return one coordinate of many separate segments, as a single line with gaps.

    That is far quicker to draw than a line for each.
    """
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def line_key(**style: Any) -> Any:
    from matplotlib.lines import Line2D

    return Line2D([], [], **style)


def patch_key(**style: Any) -> Any:
    from matplotlib.patches import Patch

    return Patch(**style)
