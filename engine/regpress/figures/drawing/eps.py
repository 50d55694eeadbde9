"""Saves a figure as EPS. PostScript has no transparency, so translucent colours are mixed with what lies under them."""

import io
import re
from copy import deepcopy
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

# Opaque points cannot darken where they pile up, so the faintest are made this strong.
_MIN_OPACITY_OF_POINTS = 0.45
# Under the grid lines, which a band would otherwise hide.
_DEPTH_OF_BANDS = 0.2
# Beyond this many bands in a panel, their overlaps are not drawn.
_MAX_MIXED_BANDS = 12


def _mixed(colors: Any, under: Any = 1.0, least_opacity: float = 0) -> np.ndarray:
    """Return opaque colours that look like these over the colour `under`. What is invisible stays so."""
    rgba = to_rgba_array(colors)
    opacity = np.maximum(rgba[:, 3:], least_opacity)
    return np.hstack([rgba[:, :3] * opacity + under * (1 - opacity), rgba[:, 3:] > 0])


def _lower_bands(axes: Any) -> None:
    """Move the translucent areas under all else, and fill the overlap of each two with their mixture."""
    bands = []
    areas = sorted((*axes.collections, *axes.patches), key=lambda area: area.get_zorder())
    for rank, area in enumerate(areas):
        fills = np.unique(to_rgba_array(area.get_facecolor()), axis=0)
        if isinstance(area, PathCollection) or not (len(fills) and 0 < fills[:, 3].max() < 1):
            continue
        area.set_zorder(_DEPTH_OF_BANDS * rank / len(areas))
        if len(fills) == 1:
            path = Path.make_compound_path(*area.get_paths()) if isinstance(area, Collection) else area.get_path()
            bands.append((path, area.get_transform(), fills))
    for lower, upper in combinations(bands if len(bands) <= _MAX_MIXED_BANDS else (), 2):
        color = _mixed(upper[2], _mixed(lower[2])[:, :3])[0]
        overlap = PathPatch(upper[0], transform=upper[1], facecolor=color, linewidth=0, zorder=_DEPTH_OF_BANDS + 0.1)
        axes.add_artist(overlap).set_clip_path(*lower[:2])


def _make_opaque(artist: Any) -> None:
    if isinstance(artist, Line2D) and (opacity := artist.get_alpha()):
        for name in ("markerfacecolor", "markeredgecolor", "color"):
            colors = to_rgba_array(getattr(artist, f"get_{name}")(), opacity)
            if len(colors):
                artist.set(**{name: tuple(_mixed(colors, least_opacity=_MIN_OPACITY_OF_POINTS)[0])})
        artist.set_alpha(None)
    elif isinstance(artist, Patch | Collection):
        least = _MIN_OPACITY_OF_POINTS if isinstance(artist, PathCollection) else 0
        fills, edges = (_mixed(colors, 1, least) for colors in (artist.get_facecolor(), artist.get_edgecolor()))
        if isinstance(artist, Patch):
            fills, edges = fills[0], edges[0]
        artist.set(alpha=None, facecolor=fills, edgecolor=edges)


def as_eps(figure: Any) -> bytes:
    figure = deepcopy(figure)
    for axes in figure.axes:
        _lower_bands(axes)
    for artist in figure.findobj():
        artist.set_rasterized(False)
        _make_opaque(artist)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="eps")
    # No date, so that equal inputs give equal bytes.
    return re.sub(rb"%%CreationDate: .*\n", b"", buffer.getvalue(), count=1)
