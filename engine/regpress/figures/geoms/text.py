"""Text labels at points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.figures.geoms.helpers import line_key
from regpress.figures.layer import Geom, Series
from regpress.figures.looks import INK, Look, legible_on_white
from regpress.figures.panel import Note, Panel, Segment
from regpress.text.inline import Text


@dataclass(frozen=True)
class TextLabels(Geom):
    """A text label at each x and y. The column `label` holds each label's position in `words`."""

    words: tuple[Text, ...]
    labels_segments = True

    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.columns
        color = series.layer.color or (INK if series.group is None else legible_on_white(series.look.color))
        has_fixed_color = series.layer.color not in (None, INK)
        for row, (x, y, index) in enumerate(zip(columns["x"], columns["y"], columns["label"])):
            note = Note(self.words[int(index)], x, y, color)
            if series.stack:
                corners = (columns["xmin"][row], columns["ymin"][row], columns["xmax"][row], columns["ymax"][row])
                note = note._replace(
                    segment=Segment(corners, series.stack.is_horizontal, series.group, has_fixed_color)
                )
            panel.notes.append(note)
        panel.axes.update_datalim(np.c_[columns["x"], columns["y"]])
        panel.axes.margins(0.08)

    def key(self, look: Look) -> Any:
        return line_key(linestyle="", marker=look.marker, markersize=4, color=look.color)
