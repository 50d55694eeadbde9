"""Applies a layer's `alpha` and `size` to what its geom drew, so that no geom needs code for them."""

from collections.abc import Sequence
from typing import Any

from regpress.figures.looks import LINE_WIDTH_PER_SIZE, POINTS_PER_SIZE


def restyle(artists: Sequence[Any], alpha: float | None, size: float | None) -> None:
    """Set the opacity of the fills or, if there are none, of the lines; and the size of the lines and markers."""
    from matplotlib.lines import Line2D

    lines = [artist for artist in artists if isinstance(artist, Line2D)]
    fills = [artist for artist in artists if artist not in lines and artist is not None]
    if alpha is not None:
        for artist in fills or lines:
            artist.set_alpha(alpha)
    if size is not None:
        for line in lines:
            if line.get_linestyle() == "None" and line.get_marker() not in ("|", "_"):
                line.set_markersize(size * POINTS_PER_SIZE)
            elif line.get_linestyle() == "None":
                line.set_markeredgewidth(size * LINE_WIDTH_PER_SIZE)
            else:
                line.set_linewidth(size * LINE_WIDTH_PER_SIZE)
