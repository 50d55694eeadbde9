"""Layers that fill regions: tiles, rectangles and stacked areas."""

from dataclasses import replace

import numpy as np

from regpress.figures.geoms.lines import Areas
from regpress.figures.geoms.regions import Rectangles, Tiles
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, Y_KEY, NamedLayer
from regpress.figures.layers.lines import with_numeric_heights
from regpress.figures.layers.points import figure_title
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.scales import time_notation
from regpress.figures.stats.cells import TileCells
from regpress.figures.stats.rows import Heights
from regpress.figures.variables import FACETS, SIDES
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.text.catalogue import phrase

_EDGES = ("xmin", "xmax", "ymin", "ymax")


class TileLayer(NamedLayer):
    """A cell at each x and y, filled by `color`: a heat map."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)

    @property
    def colors_each_row(self) -> bool:
        return self.color is None

    def layer(self, rows: Rows) -> Layer:
        mapping = rows.mapped(x=self.needed("x", rows), y=self.needed("y", rows))
        for side in SIDES:
            if mapping[side].values.kind == "logical":
                mapping[side] = replace(mapping[side], values=mapping[side].values.as_factor())
        categorical = tuple(
            side
            for side in SIDES
            if mapping[side].values.is_categorical and not time_notation(mapping[side].values, side)
        )
        return Layer(Tiles(), mapping, TileCells(categorical), description=phrase("figures.layer_tile"))


class RectLayer(NamedLayer):
    """A pale rectangle behind the data for each row, such as a recession. An edge that is left out is the panel's."""

    xmin: ColumnExpression | None = key(None, "The left edge: a number, a date, a period or a category.")
    xmax: ColumnExpression | None = key(None, "The right edge.")
    ymin: ColumnExpression | None = key(None, "The lower edge.")
    ymax: ColumnExpression | None = key(None, "The upper edge.")

    def layer(self, rows: Rows) -> Layer:
        edges = {name: getattr(self, name) for name in self.given(*_EDGES)}
        edges = {name: source for name, source in edges.items() if not np.isinf(rows.value(source).values).all()}
        if not edges:
            raise Fault("layer_lacks_key", "a rect layer needs an edge, such as `xmin` and `xmax`; add it to the layer")
        if not self.color and not self.data:
            # The figure's colours would draw the same rectangle once for each series.
            rows = replace(rows, defaults={name: rows.defaults[name] for name in FACETS if name in rows.defaults})
        mapping = rows.mapped(**edges)
        is_band = len({name[0] for name in edges}) == 1
        is_typed = all(mapping[name].is_constant for name in edges)
        return Layer(
            # A table of all recessions must not stretch the axis back to the first of them.
            Rectangles(widens_axes=is_typed or not is_band),
            mapping,
            role="guide" if is_band else "support",
            description=phrase("figures.layer_rect"),
            titles=figure_title(rows, "x") | figure_title(rows, "y"),
        )


class AreaLayer(NamedLayer):
    """The area between zero and y, in the order of x. Colours are stacked."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)

    def layer(self, rows: Rows) -> Layer:
        x = self.needed("x", rows)
        mapping = with_numeric_heights(rows.mapped(x=x, y=self.needed("y", rows)))
        return Layer(
            Areas(), mapping, Heights(x, "an area"), description=phrase("figures.layer_area"), position="stack"
        )
