"""Other figures, as panels of one."""

import math

from regpress.analyses.inputs import Inputs
from regpress.figures.base import Canvas, FigureSpec
from regpress.notices.faults import blame
from regpress.spec.parts import FigureName, Many, key
from regpress.text.inline import Text, joined


class Grid(FigureSpec):
    """Other figures, stacked or side by side."""

    figures: Many[FigureName] = key(..., "The figures, row by row.", min_length=1, max_length=16)
    columns: int = key(1, "Figures in a row.", ge=1, le=4)

    @property
    def rows(self) -> int:
        return math.ceil(len(self.figures) / self.columns)

    def usual_height(self, inputs: Inputs) -> float:
        return min(self.rows * self.width * (0.42 if self.columns == 1 else 0.95 / self.columns), 8)

    def draw(self, canvas: Canvas) -> Text:
        panels, descriptions = canvas.figure.subfigures(self.rows, self.columns, squeeze=False).flat, []
        for panel, name in zip(panels, self.figures):
            own = Canvas(panel, canvas.width / self.columns, canvas.height / self.rows, canvas.inputs)
            with blame(figure := canvas.inputs.figure(name)):
                descriptions.append(figure.draw_titled(own))
        return joined("; ", descriptions)
