"""Colours, dashes and markers. Series differ in lightness, dashes and markers as well as in hue."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from regpress.figures.plot import Layer, LineType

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
_GUIDE_DASHES = (0, (4, 3))
_MARKERS = "os^DvPX"
_HATCHES = ("////", "....", "\\\\\\\\", "xxxx", "----", "||||")
# Two fills whose lightness, from 0 to 100, differs by less than this look alike in grey print.
_LEAST_CONTRAST = 10
# Two colours nearer than this in the RGB cube look alike.
_LEAST_DISTANCE = 0.25


class Look(NamedTuple):
    color: str
    dashes: Any = "-"
    marker: str = "o"
    hatch: str = ""
    # It stands behind a summary, and is drawn paler.
    is_muted: bool = False


def _channels(color: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(color[1:]))) / 255


def _distance(color: str, other: str) -> float:
    return float(np.linalg.norm(_channels(color) - _channels(other)))


def tint(color: str, share_of_white: float) -> str:
    mixed = _channels(color) * (1 - share_of_white) + share_of_white
    return "#" + bytes(round(255 * channel) for channel in mixed).hex()


def lightness(color: str) -> float:
    """CIE L* of an sRGB colour."""
    channels = _channels(color)
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    luminance = float(linear @ [0.2126, 0.7152, 0.0722])
    return 116 * luminance ** (1 / 3) - 16 if luminance > 0.008856 else 903.3 * luminance


def legible_on(fill: str) -> str:
    """The colour for words that stand on this one."""
    return "#ffffff" if lightness(fill) < 60 else INK


def _dashes(index: int) -> Any:
    return list(DASHES.values())[index % len(DASHES)]


class Palette:
    """The theme's colours, and after them those of the usual ones that are unlike them."""

    def __init__(self, colors: Sequence[str] = ()) -> None:
        unlike = [usual for usual in _COLORS if all(_distance(usual, own) > _LEAST_DISTANCE for own in colors)]
        self.colors = list(dict.fromkeys([*map(str, colors), *unlike]))

    def shaded(self, count: int) -> "Palette":
        return Palette([tint(self.colors[0], share) for share in np.linspace(0, 0.85, count)])

    def color(self, index: int) -> str:
        return self.colors[index % len(self.colors)]

    def look(self, index: int) -> Look:
        return Look(self.color(index), _dashes(index), _MARKERS[index % len(_MARKERS)], self._hatch(index))

    def _hatch(self, index: int) -> str:
        """A pattern for a fill that grey print would confuse with an earlier, plain one."""
        plain: list[float] = []
        hatched = 0
        hatch = ""
        for level in (lightness(self.color(earlier)) for earlier in range(index + 1)):
            if all(abs(level - other) >= _LEAST_CONTRAST for other in plain):
                plain.append(level)
                hatch = ""
            else:
                hatch = _HATCHES[hatched % len(_HATCHES)]
                hatched += 1
        return hatch


class Looks:
    """Gives each series its look: by its group where its layer maps `color`, and otherwise by its layer."""

    def __init__(self, layers: Sequence[Layer], groups: Sequence[int], palette: Palette) -> None:
        """`groups` has each group's position in the palette."""
        self._palette = palette
        self._groups = groups
        self._has_groups = len(groups) > 0
        self._has_summary = any(layer.role == "summary" for layer in layers)
        # Layers with one label have one look.
        plain = [layer for layer in layers if "color" not in layer.mapping and self._needs_own_look(layer)]
        self._owners = list(dict.fromkeys(map(self._owner, plain)))
        labels = [layer.label for layer in layers if "color" in layer.mapping and layer.label]
        self._labels_across_groups = list(dict.fromkeys(labels))
        self._guides = list(dict.fromkeys(layer.label for layer in layers if layer.role == "guide" and layer.label))

    @staticmethod
    def _owner(layer: Layer) -> object:
        if layer.label:
            return layer.label
        return layer if layer.role == "summary" else "data"

    def _is_muted(self, layer: Layer) -> bool:
        return layer.role == "data" and self._has_summary

    def _needs_own_look(self, layer: Layer) -> bool:
        if layer.role == "guide" or layer.color or layer.palette_index is not None:
            return False
        if layer.label:
            return True
        return layer.role != "support" and not (self._is_muted(layer) and layer.geom.fades)

    def of(self, layer: Layer, group: int | None) -> Look:
        look = self._of_layer(layer) if group is None or layer.color else self._of_group(layer, group)
        if layer.color:
            look = look._replace(color=layer.color, is_muted=False)
        if layer.linetype:
            look = look._replace(dashes=DASHES[layer.linetype])
        return look

    def _of_group(self, layer: Layer, group: int) -> Look:
        look = self._palette.look(self._groups[group])
        if len(self._labels_across_groups) > 1 and layer.label:
            return look._replace(dashes=_dashes(self._labels_across_groups.index(layer.label)))
        return look

    def _of_layer(self, layer: Layer) -> Look:
        if layer.palette_index is not None:
            return self._palette.look(layer.palette_index)
        if layer.role == "guide":
            if layer.label:
                return Look(INK, _dashes(1 + self._guides.index(layer.label)))
            return Look(GREY, _GUIDE_DASHES)
        if not self._needs_own_look(layer):
            color = GREY if self._has_groups else self._palette.color(0)
            return Look(color, is_muted=self._is_muted(layer))
        look = self._palette.look(self._owners.index(self._owner(layer)))
        # Beside groups, a colour would look like one more of them.
        return look._replace(color=INK) if self._has_groups else look
