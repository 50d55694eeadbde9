"""Text that shrinks to fit its cell."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.text import Text as TextArtist

from regpress.expressions.vector import Floats
from regpress.figures.lettering import lettering
from regpress.figures.panel import Depth
from regpress.text.inline import Text

_SMALLEST_SIZE = 4.5


class FittedText(TextArtist):
    """A label in the middle of a cell. `fellows` is the list of its layer's labels, which all take one size."""

    def __init__(
        self, x: float, y: float, words: Text, cell: Floats, fellows: list["FittedText"], **style: Any
    ) -> None:
        size = 0.9 * rcParams["font.size"]
        super().__init__(x, y, lettering(words, 16), ha="center", va="center_baseline", size=size, **style)
        self.set(zorder=Depth.TEXT, in_layout=False)
        self.cell = cell
        self.fellows = fellows

    def largest_size(self) -> float:
        """Return the font size at which the text fills its cell, but for a margin."""
        room = np.ptp(self.get_transform().transform(self.cell), axis=0) * [0.86, 0.95]
        return float(self.get_fontsize()) * float((room / np.maximum(self.get_window_extent().size, 1e-9)).min())


def fit_to_cells(axes: Any) -> int:
    """Shrink the labels of a panel's cells, once it has its final size. Return how many fit at no legible size."""
    labels = [text for text in axes.texts if isinstance(text, FittedText)]
    limits = {label: label.largest_size() for label in labels}
    size = min((limit for limit in limits.values() if limit >= _SMALLEST_SIZE), default=0)
    left_out = 0
    for label, limit in limits.items():
        if not axes.viewLim.contains(*label.get_position()):
            label.remove()
        elif limit < _SMALLEST_SIZE:
            label.remove()
            left_out += 1
        else:
            label.set_fontsize(min(size, float(label.get_fontsize())))
    return left_out
