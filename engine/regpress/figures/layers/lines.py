"""Layers that join rows in the order of x."""

import numpy as np

from regpress.figures.geoms.lines import Band, Lines
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, Y_KEY, NamedLayer, StrokedLayer
from regpress.figures.layers.points import band_words, figure_title, with_default_ends
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.rows import InOrder
from regpress.figures.variables import Variable
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

_FEW_POINTS = 15


def is_short(x: Variable) -> bool:
    """Return whether a line has few enough values of x to get a marker at each."""
    return len(np.unique(x.values.values)) <= _FEW_POINTS


def with_numeric_heights(mapping: dict[str, Variable]) -> dict[str, Variable]:
    return {name: variable.numeric() if name.startswith("y") else variable for name, variable in mapping.items()}


class LineLayer(StrokedLayer):
    """A line through the rows, in the order of x. It breaks where y is missing."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)

    def lines(self) -> Lines:
        return Lines()

    def layer(self, rows: Rows) -> Layer:
        x = self.needed("x", rows)
        mapping = with_numeric_heights(rows.mapped(x=x, y=self.needed("y", rows)))
        stat = InOrder("" if mapping["x"].is_constant else x)
        return Layer(self.lines(), mapping, stat, description=phrase("figures.layer_line"))


class StepLayer(LineLayer):
    """A line that keeps each row's height until the next row."""

    def lines(self) -> Lines:
        return Lines(is_stepped=True)


class RibbonLayer(NamedLayer):
    """The area between ymin and ymax, in the order of x."""

    x: ColumnExpression | None = key(None, X_KEY)
    ymin: ColumnExpression | None = key(None, "The lower edge; by default conf_low.")
    ymax: ColumnExpression | None = key(None, "The upper edge; by default conf_high.")

    def layer(self, rows: Rows) -> Layer:
        rows = with_default_ends(rows, "y")
        low = self.needed("ymin", rows)
        high = self.needed("ymax", rows)
        x = self.needed("x", rows)
        return Layer(
            Band(),
            with_numeric_heights(rows.mapped(x=x, ymin=low, ymax=high)),
            InOrder(x),
            role="support",
            interval=Text() if self.label else band_words(rows, low, high),
            description=phrase("figures.layer_ribbon"),
            titles=figure_title(rows, "y"),
        )
