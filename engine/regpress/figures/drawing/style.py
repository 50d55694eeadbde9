"""matplotlib's settings for the one look of all figures."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.collections import Collection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from regpress.figures.drawing.fonts import DEFAULT_FONT_FAMILY, Fonts
from regpress.figures.looks import GREY, LIGHT_GREY

_USUAL_FONT_SIZE = 10


def _font_factor(fonts: Fonts) -> float:
    """The usual font is narrow, and others need a smaller size to take the same room."""
    return 1.0 if fonts.family == DEFAULT_FONT_FAMILY else 0.9


def scale_for(width: float, height: float | None, font_size: float | None, fonts: Fonts) -> float:
    """Return the factor on all type and lines, for a figure of this size in inches or for this size of type.

    Type has 8 points in a journal's column, 10 on a page and 18 on a slide. A wide, low strip keeps a page's type.
    """
    if font_size:
        return font_size / _USUAL_FONT_SIZE / _font_factor(fonts)
    by_width = float(np.interp(width, [3.5, 5, 7, 13.33, 30], [0.8, 1, 1, 1.8, 4]))
    return min(by_width, max(height / 3.75, 1)) if height else by_width


def scale_strokes(artists: Iterable[Any], scale: float) -> None:
    """Multiply the widths of these artists' lines and the sizes of their markers, so that no geom has to."""
    for artist in artists if scale != 1 else ():
        if isinstance(artist, Line2D | Patch | Collection):
            artist.set_linewidth(np.multiply(artist.get_linewidth(), scale).tolist())
        if isinstance(artist, Line2D):
            artist.set_markersize(artist.get_markersize() * scale)
            artist.set_markeredgewidth(artist.get_markeredgewidth() * scale)
        if isinstance(artist, PathCollection):
            artist.set_sizes(artist.get_sizes() * scale**2)


def _math_settings(family: str) -> dict[str, str]:
    if family == DEFAULT_FONT_FAMILY:
        return {"mathtext.fontset": "stix"}
    # A hyphen would start the size in a fontconfig pattern.
    pattern = family.replace("-", r"\-")
    return {
        "mathtext.fontset": "custom",
        "mathtext.fallback": "stix",
        "mathtext.rm": pattern,
        "mathtext.it": f"{pattern}:italic",
        "mathtext.bf": f"{pattern}:bold",
        "mathtext.bfit": f"{pattern}:italic:bold",
        "mathtext.cal": f"{pattern}:italic",
    }


def settings(fonts: Fonts, scale: float) -> Any:
    """Return the settings for type and for the axes' lines. What geoms draw is scaled by `scale_strokes`."""
    size = _USUAL_FONT_SIZE * _font_factor(fonts) * scale
    lengths = {"major.width": 0.6 * scale, "major.size": 3 * scale, "major.pad": 3.5 * scale}
    ticks = {"color": GREY, "labelcolor": "black", "labelsize": 0.9 * size, **lengths}
    # Journals refuse Type 3 fonts.
    font_type = 3 if fonts.is_postscript else 42
    return {
        "font.family": list(
            dict.fromkeys([fonts.family, DEFAULT_FONT_FAMILY, "DejaVu Serif", "DejaVu Sans", *fonts.fallbacks])
        ),
        "font.size": size,
        # Unhinted text has one width at every resolution, so that one layout serves all formats.
        "text.hinting": "none",
        **_math_settings(fonts.family),
        "axes.titlesize": size,
        "axes.edgecolor": GREY,
        "axes.titlepad": 4 * scale,
        "axes.linewidth": 0.6 * scale,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": LIGHT_GREY,
        "grid.linewidth": 0.5 * scale,
        "hatch.linewidth": scale,
        **{f"{side}tick.{name}": value for side in "xy" for name, value in ticks.items()},
        "figure.titlesize": 1.1 * size,
        "legend.frameon": False,
        "legend.fontsize": 0.95 * size,
        "legend.borderpad": 0.2,
        "legend.handletextpad": 0.6,
        "legend.columnspacing": 1.6,
        "lines.linewidth": 1.5,
        "agg.path.chunksize": 10_000,
        "svg.fonttype": "none",
        "svg.hashsalt": "regpress",
        "pdf.fonttype": font_type,
        # A PDF reads this too, to decide how many characters one copy of a font can hold.
        "ps.fonttype": font_type,
    }
