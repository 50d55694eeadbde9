"""Colours, dashes and markers. Series differ in lightness, dashes and markers as well as in hue."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from regpress.figures.variables import LineType
from regpress.spec.colors import Colors

INK = "#222222"
GREY = "#555555"
LIGHT_GREY = "#e6e6e6"
# After Okabe and Ito's palette for colour-blind readers, ordered so that neighbours also differ in greyscale.
_COLORS = ("#1b4b7a", "#e69f00", "#009e73", "#000000", "#56b4e9", "#d55e00", "#cc79a7", "#999999")
NEUTRAL_COLORS = ("#000000", "#999999")
DASHES: dict[LineType, Any] = {
    "solid": "-",
    "dashed": (0, (4, 1.6)),
    "dotted": (0, (1, 1.3)),
    "dotdash": (0, (5, 1.4, 1, 1.4)),
    "longdash": (0, (8, 2)),
}
MARKERS = "os^DvPX"
# A `size` of 1 is about as large as ggplot2's: a marker this many points across, or a line this many points wide.
POINTS_PER_SIZE = 3.0
LINE_WIDTH_PER_SIZE = 2.13
_HATCHES = ("////", "....", "\\\\\\\\", "xxxx", "----", "||||")
# Two fills whose lightness, from 0 to 100, differs by less than this look alike in grey print.
MIN_FILL_CONTRAST = 10
# The lightness at which text has WCAG's contrast of 4.5 with white.
_PALEST_TEXT = 50
# Two colours nearer than this in the RGB cube look alike.
_MIN_DISTANCE = 0.25


class MarkerShape(NamedTuple):
    marker: str
    is_open: bool = False


class Look(NamedTuple):
    color: str
    dashes: Any = "-"
    marker: str = "o"
    hatch: str = ""
    # Whether the series lies behind a summary, and is drawn paler.
    is_muted: bool = False
    # Whether its marker is only an outline.
    is_open: bool = False
    # Its colour in bars, areas and bubbles, if that is another shade.
    fill: str = ""


def channels_of(color: str) -> np.ndarray:
    """Return the red, green and blue of `#rrggbb`, from 0 to 1."""
    return np.array(list(bytes.fromhex(color[1:]))) / 255


def hex_of(channels: np.ndarray) -> str:
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _unlike(colors: Sequence[str], others: Sequence[str]) -> list[str]:
    """Return the colours that look like none of the others."""
    return [
        color
        for color in colors
        if all(np.linalg.norm(channels_of(color) - channels_of(other)) > _MIN_DISTANCE for other in others)
    ]


def tint(color: str, share_of_white: float) -> str:
    return hex_of(channels_of(color) * (1 - share_of_white) + share_of_white)


def lightness(color: str) -> float:
    """Return the CIE L* of an sRGB colour."""
    channels = channels_of(color)
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    luminance = float(linear @ [0.2126, 0.7152, 0.0722])
    return 116 * luminance ** (1 / 3) - 16 if luminance > 0.008856 else 903.3 * luminance


def legible_on(fill: str) -> str:
    """Return a text colour that is legible on this fill."""
    return "#ffffff" if lightness(fill) < 60 else INK


def legible_on_white(color: str) -> str:
    """Return the colour, darkened if text in it would be too pale."""
    while lightness(color) > _PALEST_TEXT:
        color = hex_of(0.92 * channels_of(color))
    return color


def nth_dashes(index: int) -> Any:
    return list(DASHES.values())[index % len(DASHES)]


def hatches(fills: Sequence[str]) -> list[str]:
    """Return for each fill a hatch pattern if greyscale print would confuse it with an earlier one, or else ""."""
    plain: list[float] = []
    patterns: list[str] = []
    for level in map(lightness, fills):
        if all(abs(level - other) >= MIN_FILL_CONTRAST for other in plain):
            plain.append(level)
            patterns.append("")
        else:
            patterns.append(_HATCHES[(len(patterns) - len(plain)) % len(_HATCHES)])
    return patterns


class Palette:
    """The theme's colours, followed by the default colours that are not too similar to them."""

    def __init__(self, colors: Sequence[str | tuple[str, str]] = ()) -> None:
        """`colors` is the value of a `colors` key."""
        self.given = list(dict.fromkeys(Colors(colors).in_order))
        self.by_level = Colors(colors).by_level
        self.colors = [*self.given, *_unlike(_COLORS, self.given)]

    def overridden(self, colors: Colors) -> "Palette":
        """Return the palette with a figure's colours in place of the theme's."""
        by_level = colors.by_level if colors.in_order else self.by_level | colors.by_level
        return Palette([*(colors.in_order or self.given), *by_level.items()])

    def shaded(self, count: int) -> "Palette":
        return Palette(
            [*(tint(self.colors[0], share) for share in np.linspace(0, 0.85, count)), *self.by_level.items()]
        )

    def named(self, *names: str) -> str | None:
        """Return the colour that `colors` gives a level of one of these names. Case counts only where it differs."""
        exact = (self.by_level[name] for name in names if name in self.by_level)
        folded = (color for level, color in self.by_level.items() if level.casefold() in map(str.casefold, names))
        return next(exact, None) or next(folded, None)

    def unlike(self, taken: Sequence[str]) -> list[str]:
        """Return the colours that are still free, once these are taken."""
        return _unlike(self.colors, taken) or self.colors

    def color(self, index: int) -> str:
        return self.colors[index % len(self.colors)]

    def look(self, index: int) -> Look:
        hatch = hatches([self.color(earlier) for earlier in range(index + 1)])[-1]
        return Look(self.color(index), nth_dashes(index), MARKERS[index % len(MARKERS)], hatch)
