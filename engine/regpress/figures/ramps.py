"""Colours for values that have an order. Lightness carries the order, so that it survives grey print."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.looks import MIN_FILL_CONTRAST, Palette, channels_of, hex_of, lightness

# From light to dark, through hues that colour-blind readers also tell apart.
_SEQUENTIAL = ("#f0c850", "#6fb578", "#27858f", "#1b4b7a", "#14204a")
_SEQUENTIAL_FOR_TILES = ("#f7f7dc", "#a8d8b9", "#3f9fae", "#1f5c8f", "#14204a")
# Orange against blue is the pair that every common kind of colour blindness keeps.
_BELOW, _ABOVE = "#d9731a", "#2f74b5"
# The middle of a Likert scale as a fill, and as a line or a point.
NEUTRAL_FILL, NEUTRAL_STROKE = "#e2e2e2", "#b0b0b0"
# Points and lines would vanish in a pale middle, so theirs is grey, and lightness falls from one end to the other.
_DIVERGING_FOR_MARKS = ("#ffc233", "#e6a23c", "#9a9a9a", "#3f6fa8", "#0f2f5f")
_DIVERGING_FOR_TILES = ("#a84a00", "#f0a860", "#f2f2f2", "#6fa3d0", "#143d6b")
_DARKEST = 30
_PALEST_FILL = 86


def _between(stops: Sequence[str], shares: Floats) -> Floats:
    """Return the colours at these shares of the way through evenly spaced stops, as rows of red, green and blue."""
    channels = np.array([channels_of(stop) for stop in stops])
    places = np.linspace(0, 1, len(stops))
    return np.column_stack([np.interp(shares, places, channel) for channel in channels.T])


def _with_lightness(color: str, wanted: float) -> str:
    """Return the colour mixed with as much black or white as gives it this lightness."""
    stops = ("#000000", color, "#ffffff")
    shares = np.linspace(0, 1, 21)
    share = np.interp(wanted, [lightness(hex_of(mixed)) for mixed in _between(stops, shares)], shares)
    return hex_of(_between(stops, np.array([share]))[0])


def distinct_fills(colors: Sequence[str], chosen: Collection[str]) -> list[str]:
    """Return the colours as fills, each in the nearest shade that grey print tells from the earlier ones.

    Black becomes grey. A colour stays as it is if the user has `chosen` it, or if no shade is left.
    """
    taken = [lightness(color) for color in colors if color in chosen]
    fills = []
    for color in colors:
        usual = lightness(color)
        # One more than the least contrast allows for the rounding of a shade.
        shades = [level for level in range(_DARKEST, _PALEST_FILL + 1) if _is_apart(level, taken, margin=1)]
        if color in chosen or (usual >= _DARKEST and _is_apart(usual, taken)) or not shades:
            fills.append(color)
        else:
            fills.append(_with_lightness(color, shades[np.abs(np.array(shades) - usual).argmin()]))
        taken.append(lightness(fills[-1]))
    return fills


def _is_apart(level: float, others: Sequence[float], margin: float = 0) -> bool:
    return all(abs(level - other) >= MIN_FILL_CONTRAST + margin for other in others)


def _sequential_stops(palette: Palette, *, for_tiles: bool) -> Sequence[str]:
    if not palette.given:
        return _SEQUENTIAL_FOR_TILES if for_tiles else _SEQUENTIAL
    return [_with_lightness(palette.given[0], level) for level in np.linspace(95 if for_tiles else 74, 18, 5)]


def sequential_colors(count: int, palette: Palette) -> list[str]:
    """Return colours from light to dark for this many ordered levels."""
    shares = np.linspace(0, 1 if count > 4 else 0.8, count)
    return [hex_of(mixed) for mixed in _between(_sequential_stops(palette, for_tiles=False), shares)]


def diverging_colors(scores: Sequence[float]) -> list[str]:
    """Return a colour for each signed distance from the middle of a scale: orange below it, and blue above.

    The two sides darken by turns, so that no two answers have the same lightness.
    """
    outwards = sorted({0, *scores}, key=lambda score: (abs(score), score))
    levels = dict(zip(outwards, np.linspace(lightness(NEUTRAL_FILL), _DARKEST, len(outwards))))
    return [
        _with_lightness(_BELOW if score < 0 else _ABOVE, levels[score]) if score else NEUTRAL_FILL for score in scores
    ]


@dataclass(frozen=True)
class Gradient:
    """Turns the numbers from `low` to `high` into colours. If they span zero, zero takes the middle stop."""

    low: float
    high: float
    stops: Sequence[str]
    # Whether the two sides look alike in grey print, so that the one below zero needs a pattern.
    hatches_negatives: bool = False

    @classmethod
    def over(cls, values: Floats, palette: Palette, listed: Sequence[str], *, for_tiles: bool) -> "Gradient":
        """Return the gradient for these values. Its stops are the `listed` colours, if the figure gives several."""
        low, high = float(values.min()), float(values.max())
        if len(listed) > 1:
            return cls(low, high, listed)
        if not low < 0 < high:
            return cls(low, high, _sequential_stops(palette, for_tiles=for_tiles))
        return cls(low, high, _DIVERGING_FOR_TILES if for_tiles else _DIVERGING_FOR_MARKS, hatches_negatives=for_tiles)

    @property
    def is_diverging(self) -> bool:
        return self.low < 0 < self.high

    def colors(self, values: Floats) -> Floats:
        """Return the values' colours as rows of red, green and blue."""
        if self.is_diverging:
            return _between(self.stops, 0.5 + values / (2 * max(-self.low, self.high)))
        if self.low == self.high:
            return _between(self.stops, np.full(len(values), 0.5))
        return _between(self.stops, (values - self.low) / (self.high - self.low))

    def color(self, value: float) -> str:
        return hex_of(self.colors(np.array([value]))[0])
