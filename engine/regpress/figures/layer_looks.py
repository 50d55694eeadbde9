"""Chooses the colour, dashes and marker of each series."""

from collections.abc import Sequence

from regpress.figures.layer import Layer
from regpress.figures.looks import DASHES, GREY, INK, Look, MarkerShape, Palette, nth_dashes
from regpress.figures.ramps import NEUTRAL_FILL, NEUTRAL_STROKE


class Looks:
    """Gives each series its look: by its group where its layer maps `color`, and otherwise by its layer."""

    def __init__(self, layers: Sequence[Layer], groups: Sequence[Look], palette: Palette) -> None:
        """`groups` has each group's look."""
        self._palette = palette
        self._groups = groups
        self._has_groups = len(groups) > 0 or any("gradient" in layer.mapping for layer in layers)
        self._has_summary = any(layer.role == "summary" for layer in layers)
        # Layers with one label have one look.
        plain = [layer for layer in layers if "color" not in layer.mapping and self._needs_distinct_look(layer)]
        self._look_keys = list(dict.fromkeys(map(self._look_key, plain)))
        labels = [layer.label for layer in layers if "color" in layer.mapping and layer.label]
        self._labels_across_groups = list(dict.fromkeys(labels))
        lines = [layer for layer in layers if layer.role == "guide" and not layer.geom.has_open_ends]
        self._guides = list(dict.fromkeys(layer.label for layer in lines if layer.label))
        rectangles = [layer for layer in layers if layer.geom.has_open_ends and not layer.color]
        self._rectangles = list(dict.fromkeys(layer.label for layer in rectangles))

    @staticmethod
    def _look_key(layer: Layer) -> object:
        if layer.label:
            return layer.label
        return layer if layer.role == "summary" else "data"

    def _is_muted(self, layer: Layer) -> bool:
        return layer.role == "data" and self._has_summary

    def _needs_distinct_look(self, layer: Layer) -> bool:
        if layer.role == "guide" or layer.geom.has_open_ends or layer.color or layer.palette_index is not None:
            return False
        if layer.label:
            return True
        return layer.role != "support" and not (self._is_muted(layer) and layer.geom.fades)

    def of(self, layer: Layer, group: int | None) -> Look:
        look = self._of_layer(layer) if group is None or layer.color else self._of_group(layer, group)
        if color := layer.color or (group is None and self._palette.named(str(layer.label))):
            look = look._replace(color=color, is_muted=False)
        if layer.shape or "shape" in layer.mapping:
            look = look._replace(**(layer.shape or MarkerShape("o"))._asdict())
        if layer.linetype:
            look = look._replace(dashes=DASHES[layer.linetype])
        return look

    def _of_group(self, layer: Layer, group: int) -> Look:
        look = self._groups[group]
        are_bubbles = "size" in layer.mapping and layer.geom.styles_each_row
        if layer.geom.has_width or layer.position == "stack":
            look = look._replace(color=look.fill)
        elif look.color == NEUTRAL_FILL:
            look = look._replace(color=NEUTRAL_STROKE)
        elif are_bubbles:
            look = look._replace(color=look.fill)
        if are_bubbles:
            # The areas of different shapes are hard to compare.
            look = look._replace(marker="o")
        if len(self._labels_across_groups) > 1 and layer.label:
            return look._replace(dashes=nth_dashes(self._labels_across_groups.index(layer.label)))
        return look

    def _of_layer(self, layer: Layer) -> Look:
        if layer.palette_index is not None:
            return self._palette.look(layer.palette_index)
        if layer.geom.has_open_ends:
            index = 0 if layer.color else self._rectangles.index(layer.label)
            return Look(self._palette.color(index), hatch="////" * (index % 2)) if index else Look(GREY)
        if layer.role == "guide":
            if layer.label:
                return Look(INK, nth_dashes(1 + self._guides.index(layer.label)))
            return Look(GREY, _GUIDE_DASHES)
        if not self._needs_distinct_look(layer):
            color = GREY if self._has_groups else self._palette.color(0)
            return Look(color, is_muted=self._is_muted(layer))
        look = self._palette.look(self._look_keys.index(self._look_key(layer)))
        # Beside groups, a colour would look like one more of them.
        return look._replace(color=INK) if self._has_groups else look


_GUIDE_DASHES = (0, (4, 3))
