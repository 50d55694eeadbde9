"""The one look of all figures. Series differ in lightness, dashes and markers as well as in hue."""

import re
from typing import Any, NamedTuple

from regpress.text.inline import Text
from regpress.text.markup import Element, inline, words

GREY, LIGHT_GREY = "#555555", "#e6e6e6"
# After Okabe and Ito's palette for colour-blind readers, ordered so that neighbours also differ in greyscale.
_COLORS = ("#1b4b7a", "#e69f00", "#009e73", "#000000", "#56b4e9", "#d55e00", "#cc79a7", "#999999")
_DASHES: tuple[Any, ...] = ("-", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.4, 1, 1.4)), (0, (8, 2)))
_MARKERS = "os^DvPX"
# Commands of LaTeX that matplotlib's mathtext spells otherwise.
_MATHTEXT = {"le": "leq", "ge": "geq", "ne": "neq", "bm": "boldsymbol", "tfrac": "frac", "textbf": "mathbf"}


class Style(NamedTuple):
    color: str
    dashes: Any
    marker: str


def style(index: int) -> Style:
    return Style(_COLORS[index % len(_COLORS)], _DASHES[index % len(_DASHES)], _MARKERS[index % len(_MARKERS)])


def settings(more_fonts: list[str]) -> Any:
    return {
        "font.family": ["STIXGeneral", "DejaVu Serif", "DejaVu Sans", *more_fonts],
        "font.size": 10,
        # Unhinted text has one width at every resolution, so that one layout serves all formats.
        "text.hinting": "none",
        "mathtext.fontset": "stix",
        "axes.titlesize": 10,
        "axes.edgecolor": GREY,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-5, 7),
        "axes.formatter.use_mathtext": True,
        "grid.color": LIGHT_GREY,
        "grid.linewidth": 0.5,
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
        "figure.labelsize": 10,
        "legend.frameon": False,
        "legend.fontsize": 9.5,
        "legend.handlelength": 2.4,
        "lines.linewidth": 1.5,
        "date.converter": "concise",
        "agg.path.chunksize": 10_000,
        "svg.hashsalt": "regpress",
        # Journals refuse Type 3 fonts.
        "pdf.fonttype": 42,
    }


_TICKS = {"labelsize": 9, "color": GREY, "labelcolor": "black", "major.width": 0.6, "major.size": 3}


def _set(element: Element) -> str:
    if element.kind != "math":
        return words([element]).replace("$", r"\$")
    tex = re.sub(r"\\([a-z]+)", lambda command: "\\" + _MATHTEXT.get(command[1], command[1]), element.text)
    return "$" + "\0".join(tex.split()) + "$"


def lettering(text: Text, characters: float = 200) -> str:
    """Text as matplotlib takes it, in lines of about so many characters."""
    lines = [""]
    for word in "".join(map(_set, inline(text))).split(" "):
        if lines[-1] and len(re.sub(r"\\[a-z]+|[${}_^\0]", "", f"{lines[-1]} {word}")) > characters:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip(" ")
    return "\n".join(lines).replace("\0", " ")
