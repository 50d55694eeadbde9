"""The scales of size, opacity, shape and continuous colour, which all the layers of a plot share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.geoms.regions import TileLabels, Tiles
from regpress.figures.geoms.text import TextLabels
from regpress.figures.layer import Layer
from regpress.figures.level_looks import ColumnLevels
from regpress.figures.looks import INK, MARKERS, POINTS_PER_SIZE, Palette
from regpress.figures.plot import Plot
from regpress.figures.ramps import Gradient
from regpress.figures.scales import MAX_COLORS, MIN_COMPACT, Levels, are_short_when_compact, fewest_decimals, written
from regpress.figures.stats.bins import BinCounts
from regpress.figures.variables import SIDES, Variable, is_continuous, is_quantity
from regpress.text.inline import Text
from regpress.text.number_formats import format_named, write_number

NAMES = ("gradient", "size", "shape", "alpha")
_MAX_OPACITIES = 6
_FAINTEST_NUMBER = 0.15
_FAINTEST_LEVEL = 0.3
# As a `size`.
_WIDEST_LINE = 2.0


def summarises_rows(layer: Layer) -> bool:
    return layer.stat is not None and (not layer.stat.shows_each_row or isinstance(layer.stat, BinCounts))


def _needs_gradient(layer: Layer) -> bool:
    """Return whether a layer's colour column is a quantity to read from a colour bar, rather than a few groups."""
    color = layer.mapping["color"]
    if isinstance(layer.geom, Tiles):
        return is_quantity(color.values)
    if not is_continuous(color.values):
        return False
    distinct = np.unique(color.values.values[~color.values.missing])
    is_position = any(layer.mapping[side].source == color.source for side in SIDES if side in layer.mapping)
    is_function = layer.stat and layer.stat.spans_the_axis
    if summarises_rows(layer) and not is_function and len(distinct) > MAX_COLORS:
        # Each value would have its own fit, bins or density, of a few rows. Bars and boxes have one each anyway.
        return layer.position != "identity" and layer.mapping[layer.base].source == color.source
    return layer.geom.styles_each_row or is_position or len(distinct) > MAX_COLORS or bool((distinct % 1).any())


def gradient_sources(layers: Sequence[Layer]) -> set[str]:
    """Return the `color` expressions that these layers show by a gradient."""
    return {layer.mapping["color"].source for layer in layers if "color" in layer.mapping and _needs_gradient(layer)}


def _labels_tiles(layer: Layer, tiles: Layer) -> bool:
    is_text = isinstance(layer.geom, TextLabels)
    return is_text and all(layer.mapping[side].source == tiles.mapping[side].source for side in SIDES)


def with_gradients(plot: Plot) -> Plot:
    """Return the plot with each continuous `color` mapped as `gradient`, and with text on tiles set inside them."""
    sources = gradient_sources(plot.layers)
    all_tiles = [layer for layer in plot.layers if isinstance(layer.geom, Tiles)]
    layers = []
    for layer in plot.layers:
        color = layer.mapping.get("color")
        uncoloured = {name: variable for name, variable in layer.mapping.items() if name != "color"}
        if any(_labels_tiles(layer, tiles) for tiles in all_tiles):
            assert isinstance(layer.geom, TextLabels)
            layers.append(replace(layer, geom=TileLabels(layer.geom.words), mapping=uncoloured))
        elif color and color.source in sources and is_quantity(color.values):
            # Text in the pale end of a gradient could not be read.
            fixed = layer.color or (INK if isinstance(layer.geom, TextLabels) else None)
            layers.append(replace(layer, mapping=uncoloured | {"gradient": color}, color=fixed))
        else:
            layers.append(layer)
    return replace(plot, layers=tuple(layers))


class ScaleKey(NamedTuple):
    """The part of a legend that explains one aesthetic."""

    aesthetic: str
    title: Text
    # The first layer that maps it, whose geom draws the keys.
    layer: Layer
    # What each label stands for: a size, an opacity, or a position among the markers.
    values: dict[Text, float]


def number_labels(values: Floats) -> list[str]:
    """Return the numbers of a legend or a colour bar, which are compact from a million, as on an axis."""
    largest = np.abs(values).max()
    if largest >= MIN_COMPACT and are_short_when_compact(values):
        return written(values, format_named("compact"))
    decimals = fewest_decimals(values)
    return [write_number(value, decimals, grouped=largest >= 10_000) for value in values]


def round_values(low: float, high: float, count: int) -> Floats:
    """Return round numbers from `low` to `high`, about `count` of them."""
    from matplotlib.ticker import MaxNLocator

    if low == high:
        return np.array([float(f"{low:.3g}")])
    values = np.asarray(MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
    tolerance = 1e-9 * (high - low)
    return values[(values >= low - tolerance) & (values <= high + tolerance)]


class Aesthetics:
    """Turns the variables that are mapped to `NAMES` into the numbers that geoms draw with."""

    def __init__(self, mappings: Mapping[Layer, dict[str, Variable]], palette: Palette, stops: Sequence[str]) -> None:
        """`mappings` has each layer's usable rows. `stops` are the colours that the figure lists."""
        self._layers = {name: [layer for layer in mappings if name in layer.mapping] for name in NAMES}
        variables = {name: [mappings[layer][name] for layer in layers] for name, layers in self._layers.items()}
        self._numbers = {
            name: np.unique(np.concatenate([variable.values.values for variable in variables[name]]))
            for name in ("gradient", "size", "alpha")
            if variables[name] and all(is_quantity(variable.values) for variable in variables[name])
        }
        self._levels = {"shape": Levels(len(MARKERS)), "alpha": Levels(_MAX_OPACITIES)}
        for name, levels in self._levels.items():
            if name not in self._numbers:
                levels.arrange(variables[name])
                for variable in variables[name]:
                    levels.add(variable)
        shapes = self._levels["shape"].labels
        slots = ColumnLevels.of(variables["shape"], shapes).slots(len(MARKERS))
        self._markers = np.array([slots[label] for label in shapes], dtype=float)
        self.gradient: Gradient | None = None
        if "gradient" in self._numbers:
            for_tiles = any(isinstance(layer.geom, Tiles) for layer in self._layers["gradient"])
            self.gradient = Gradient.over(self._numbers["gradient"], palette, stops, for_tiles=for_tiles)
            if any(isinstance(layer.geom, TileLabels) for layer in mappings):
                self.gradient = replace(self.gradient, hatches_negatives=False)

    def title(self, name: str) -> Text:
        return self._layers[name][0].mapping[name].shown_title

    def rank_in_gradient(self, value: float) -> int:
        return int(np.searchsorted(self._numbers["gradient"], value))

    def column(self, name: str, layer: Layer, variable: Variable) -> Floats:
        """Return each row's size, opacity, position among the markers or, for the gradient, value."""
        values = variable.values.values if name in self._numbers else self._levels[name].add(variable)
        return self._scaled(name, layer, values)

    def _scaled(self, name: str, layer: Layer, values: Floats) -> Floats:
        """Return what numbers, or positions among levels, are drawn as."""
        if name == "gradient":
            return values
        if name == "shape":
            return self._markers[values.astype(int)]
        if name == "size":
            shares = values / (self._numbers[name][-1] or 1)
            if not layer.geom.styles_each_row:
                return _WIDEST_LINE * shares
            diameter = np.interp(np.log10(self._layers[name][0].rows), [1.5, 3, 4], [30, 16, 6])
            return diameter / POINTS_PER_SIZE * np.sqrt(shares)
        if name in self._numbers:
            return np.interp(values, self._numbers[name][[0, -1]], [_FAINTEST_NUMBER, 1])
        return np.interp(values, [0, len(self._levels[name].labels) - 1], [_FAINTEST_LEVEL, 1])

    def _examples(self, name: str) -> Floats:
        """Return the numbers that the legend shows: the data's own where they are few, and otherwise round ones."""
        values = self._numbers[name]
        if len(values) > 4 or fewest_decimals(values) > 3:
            values = round_values(values[0], values[-1], 5)
        return values[values > 0] if name == "size" and values.any() else values

    def legend_keys(self) -> list[ScaleKey]:
        found = []
        for name in ("shape", "size", "alpha"):
            if not self._layers[name]:
                continue
            if name in self._numbers:
                values = self._examples(name)
                labels = list(map(Text.literal, number_labels(values)))
            else:
                labels = self._levels[name].labels
                values = np.arange(len(labels), dtype=float)
            layer = self._layers[name][0]
            found.append(ScaleKey(name, self.title(name), layer, dict(zip(labels, self._scaled(name, layer, values)))))
        return found
