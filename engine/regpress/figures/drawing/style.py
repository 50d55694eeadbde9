"""matplotlib's settings for the one look of all figures."""

from typing import Any

from regpress.figures.drawing.fonts import DEFAULT_FONT_FAMILY, Fonts
from regpress.figures.looks import GREY, LIGHT_GREY

_TICKS = {"color": GREY, "labelcolor": "black", "major.width": 0.6, "major.size": 3}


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


def settings(fonts: Fonts) -> Any:
    # The usual font is narrow, and others need a smaller size to take the same room.
    scale = 1.0 if fonts.family == DEFAULT_FONT_FAMILY else 0.9
    ticks = _TICKS | {"labelsize": 9 * scale}
    # Journals refuse Type 3 fonts.
    font_type = 3 if fonts.is_postscript else 42
    return {
        "font.family": list(
            dict.fromkeys([fonts.family, DEFAULT_FONT_FAMILY, "DejaVu Serif", "DejaVu Sans", *fonts.fallbacks])
        ),
        "font.size": 10 * scale,
        # Unhinted text has one width at every resolution, so that one layout serves all formats.
        "text.hinting": "none",
        **_math_settings(fonts.family),
        "axes.titlesize": 10 * scale,
        "axes.edgecolor": GREY,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": LIGHT_GREY,
        "grid.linewidth": 0.5,
        **{f"{side}tick.{name}": value for side in "xy" for name, value in ticks.items()},
        "figure.labelsize": 10 * scale,
        "figure.titlesize": 11 * scale,
        "legend.frameon": False,
        "legend.fontsize": 9.5 * scale,
        "legend.handletextpad": 0.6,
        "legend.columnspacing": 1.6,
        "lines.linewidth": 1.5,
        "agg.path.chunksize": 10_000,
        "svg.hashsalt": "regpress",
        "pdf.fonttype": font_type,
        # A PDF reads this too, to decide how many characters one copy of a font can hold.
        "ps.fonttype": font_type,
    }
