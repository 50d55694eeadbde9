"""Words at points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.base import Geom, Note, Panel, line_key
from regpress.figures.looks import INK, Look
from regpress.figures.series import Series
from regpress.text.inline import Text


@dataclass(frozen=True)
class Words(Geom):
    """At each x and y, the one of `words` that the column `label` numbers."""

    words: tuple[Text, ...]

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.columns
        color = series.look.color if series.group is not None or series.layer.color else INK
        for x, y, index in zip(columns["x"], columns["y"], columns["label"]):
            panel.notes.append(Note(self.words[int(index)], x, y, color))
        panel.axes.update_datalim(np.c_[columns["x"], columns["y"]])
        panel.axes.margins(0.08)

    def key(self, look: Look) -> Any:
        return line_key(linestyle="", marker=look.marker, markersize=4, color=look.color)
