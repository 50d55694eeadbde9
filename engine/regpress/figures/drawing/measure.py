"""Measures text in its font, wraps it to a width, and finds the texts of a figure that are cut off or overlap.

All lengths are in points. A figure is laid out at 72 dots per inch, so matplotlib's pixels are points too.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.text import Text

from regpress.expressions.vector import Floats

POINTS_PER_INCH = 72
# The distance between the lines of a wrapped text, in ems.
_LINE_SPACING = 1.08
# Anything between spaces. A formula, with its spaces, is part of one word.
_WORD = re.compile(r"(?:\\\$|\$(?:\\.|[^$\\])*\$|[^ ])+")
# A word that is too long for its line may break after these marks, or after a Chinese or Japanese character.
_BREAK_IN_WORD = re.compile(r"(?<=[-_/\u3040-\u9fff])(?=[^\W\d])")
# Boxes of text include the space above and below the letters, so they may touch by this much.
_TOLERANCE = 0.75


def line_spacing(words: str) -> Any:
    """Return matplotlib's `linespacing` for a string. A number would move a single line off the common baseline."""
    return _LINE_SPACING if "\n" in words else "normal"


class Ruler:
    """Measures strings as one figure would draw them. `size` is always the font's size."""

    def __init__(self, figure: Any) -> None:
        self._text = Text()
        self._text.set_figure(figure)
        self._extents: dict[tuple[str, str], Floats] = {}

    def extent(self, words: str, size: float, weight: str = "normal") -> Floats:
        """Return the width and the height of a string."""
        if (words, weight) not in self._extents:
            # Unhinted text grows in proportion to its size, so one measurement serves all sizes.
            self._text.set_text(words)
            self._text.set_linespacing(line_spacing(words))
            self._text.set_fontsize(50)
            self._text.set_fontweight(weight)
            self._extents[words, weight] = np.divide(self._text.get_window_extent().size, 50) if words else np.zeros(2)
        return self._extents[words, weight] * size

    def width(self, words: str, size: float, weight: str = "normal") -> float:
        return float(self.extent(words, size, weight)[0])

    def height(self, words: str, size: float, weight: str = "normal") -> float:
        return float(self.extent(words, size, weight)[1])

    def wrapped(self, words: str, room: float, size: float, weight: str = "normal") -> str:
        """Return the string in the fewest lines that fit the room, of about equal lengths.

        A word that cannot be broken stays whole, and may be wider than the room.
        """
        if self.width(words, size, weight) <= room:
            return words
        return "\n".join(self._wrapped_line(line, room, size, weight) for line in words.split("\n"))

    def _wrapped_line(self, line: str, room: float, size: float, weight: str) -> str:
        space = self.width("n n", size, weight) - self.width("nn", size, weight)
        # Each piece with the space before it, and the width of each of the two.
        pieces: list[tuple[str, float, float]] = []
        for word in _WORD.findall(line):
            must_break = "$" not in word and self.width(word, size, weight) > room
            first, *others = _BREAK_IN_WORD.split(word) if must_break else [word]
            pieces.append((f" {first}", space, self.width(first, size, weight)))
            pieces += [(piece, 0, self.width(piece, size, weight)) for piece in others]
        lines = _filled(pieces, room)
        for share in (0.55, 0.65, 0.75, 0.85):
            if len(narrower := _filled(pieces, share * room)) == len(lines):
                return "\n".join(narrower)
        return "\n".join(lines)


def _filled(pieces: list[tuple[str, float, float]], room: float) -> list[str]:
    lines: list[str] = []
    used = math.inf
    for piece, gap, width in pieces:
        used += gap + width
        if used > room:
            lines.append(piece.lstrip(" "))
            used = width
        else:
            lines[-1] += piece
    return lines


def overlaps(boxes: Floats, others: Floats) -> np.ndarray:
    """Return whether each box overlaps each of the others. Both have rows of x0, y0, x1 and y1."""
    left, bottom, right, top = boxes.T[:, :, None]
    return (left < others[:, 2]) & (right > others[:, 0]) & (bottom < others[:, 3]) & (top > others[:, 1])


def _texts_of(figure: Any) -> Iterator[Any]:
    yield from figure.texts
    for axes in figure.axes:
        yield from (axes.title, *axes.texts)
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            yield from (axis.label, *axis.get_majorticklabels())


def misfits(figure: Any) -> list[str]:
    """Return the texts that run over the figure's edge or over another text. A legend counts as its longest text."""
    texts = [text for text in _texts_of(figure) if text.get_visible() and text.get_text().strip()]
    boxes = np.array([artist.get_window_extent().extents for artist in (*texts, *figure.legends)]).reshape(-1, 4)
    texts += [max(legend.findobj(Text), key=lambda text: len(text.get_text())) for legend in figure.legends]
    boxes += np.array([1, 1, -1, -1]) * _TOLERANCE
    is_cut_off = (boxes[:, :2] < 0).any(axis=1) | (boxes[:, 2:] > figure.bbox.size).any(axis=1)
    collisions = overlaps(boxes, boxes)
    np.fill_diagonal(collisions, val=False)
    for first, second in np.argwhere(collisions):
        # The boxes of slanted labels overlap where the labels, which are parallel, do not.
        text = texts[first]
        if (angle := text.get_rotation()) % 90 and angle == texts[second].get_rotation():
            distance = abs(boxes[first, 2] - boxes[second, 2]) * math.sin(math.radians(angle))
            collisions[first, second] = distance < text.get_fontsize() * 0.9
    return [text.get_text() for text, is_misfit in zip(texts, is_cut_off | collisions.any(axis=1)) if is_misfit]
