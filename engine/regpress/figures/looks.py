"""Colours, dashes and markers. Series differ in lightness, dashes and markers as well as in hue."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from regpress.figures.variables import LineType

INK = "#222222"
GREY = "#555555"
LIGHT_GREY = "#e6e6e6"
# After Okabe and Ito's palette for colour-blind readers, ordered so that neighbours also differ in greyscale.
_COLORS = ("#1b4b7a", "#e69f00", "#009e73", "#000000", "#56b4e9", "#d55e00", "#cc79a7", "#999999")
DASHES: dict[LineType, Any] = {
    "solid": "-",
    "dashed": (0, (4, 1.6)),
    "dotted": (0, (1, 1.3)),
    "dotdash": (0, (5, 1.4, 1, 1.4)),
    "longdash": (0, (8, 2)),
}
_MARKERS = "os^DvPX"
_HATCHES = ("////", "....", "\\\\\\\\", "xxxx", "----", "||||")
# Two fills whose lightness, from 0 to 100, differs by less than this look alike in grey print.
_MIN_CONTRAST = 10
# Two colours nearer than this in the RGB cube look alike.
_MIN_DISTANCE = 0.25


class Look(NamedTuple):
    color: str
    dashes: Any = "-"
    marker: str = "o"
    hatch: str = ""
    # Whether the series lies behind a summary, and is drawn paler.
    is_muted: bool = False


def _channels(color: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(color[1:]))) / 255


def _distance(color: str, other: str) -> float:
    return float(np.linalg.norm(_channels(color) - _channels(other)))


def tint(color: str, share_of_white: float) -> str:
    mixed = _channels(color) * (1 - share_of_white) + share_of_white
    return "#" + bytes(round(255 * channel) for channel in mixed).hex()


def lightness(color: str) -> float:
    """Return the CIE L* of an sRGB colour."""
    channels = _channels(color)
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    luminance = float(linear @ [0.2126, 0.7152, 0.0722])
    return 116 * luminance ** (1 / 3) - 16 if luminance > 0.008856 else 903.3 * luminance


def legible_on(fill: str) -> str:
    """Return a text colour that is legible on this fill."""
    return "#ffffff" if lightness(fill) < 60 else INK


def nth_dashes(index: int) -> Any:
    return list(DASHES.values())[index % len(DASHES)]


class Palette:
    """The theme's colours, followed by the default colours that are not too similar to them."""

    def __init__(self, colors: Sequence[str] = ()) -> None:
        unlike = [usual for usual in _COLORS if all(_distance(usual, color) > _MIN_DISTANCE for color in colors)]
        self.colors = list(dict.fromkeys([*map(str, colors), *unlike]))

    def shaded(self, count: int) -> "Palette":
        return Palette([tint(self.colors[0], share) for share in np.linspace(0, 0.85, count)])

    def color(self, index: int) -> str:
        return self.colors[index % len(self.colors)]

    def look(self, index: int) -> Look:
        return Look(self.color(index), nth_dashes(index), _MARKERS[index % len(_MARKERS)], self._hatch(index))

    def _hatch(self, index: int) -> str:
        """Return a hatch pattern if greyscale print would confuse this fill with an earlier one, and otherwise ""."""
        plain: list[float] = []
        hatched = 0
        hatch = ""
        for level in (lightness(self.color(earlier)) for earlier in range(index + 1)):
            if all(abs(level - other) >= _MIN_CONTRAST for other in plain):
                plain.append(level)
                hatch = ""
            else:
                hatch = _HATCHES[hatched % len(_HATCHES)]
                hatched += 1
        return hatch
