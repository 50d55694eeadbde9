"""Other figures, as panels of one."""

import math

from regpress.analyses.inputs import Inputs
from regpress.figures.base import FigureSpec
from regpress.figures.plot import Arrangement
from regpress.spec.parts import FigureName, Many, key
from regpress.text.inline import joined


class FigureGrid(FigureSpec):
    """Other figures, stacked or side by side."""

    figures: Many[FigureName] = key(..., "The figures, row by row.", min_length=1, max_length=16)
    columns: int = key(1, "Figures in a row.", ge=1, le=4)

    def plot(self, inputs: Inputs) -> Arrangement:
        parts = tuple(inputs.figure(name).with_labels(self.labels).titled_plot(inputs) for name in self.figures)
        rows = math.ceil(len(parts) / self.columns)
        row_height = self.width * (0.42 if self.columns == 1 else 0.95 / self.columns)
        description = joined("; ", (part.description for part in parts))
        return Arrangement(parts, self.columns, description, height=min(rows * row_height, 8))
