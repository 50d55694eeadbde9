"""Points, with fitted lines."""

from dataclasses import replace

from regpress.analyses.inputs import Inputs
from regpress.figures.base import OfPairs
from regpress.figures.geoms.points import Points
from regpress.figures.layer import Layer
from regpress.figures.layers.fits import smooth_layer
from regpress.figures.layers.styles import ALPHA_KEY, SHAPE_KEY, SIZE_KEY, with_styles
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.smooth import Method, Smoother
from regpress.spec.parts import Many, key
from regpress.text.catalogue import phrase


class Scatter(OfPairs):
    """Points, with optional fitted lines."""

    smooth: Many[Method] = key((), "Lines to fit, on the axes' scales, within each colour and panel.")
    band: bool | None = key(None, "95% confidence bands; by default, when there is one smoother.")
    span: float = key(0.75, "The share of the rows in each of loess's local fits.", gt=0, le=10)
    size: ColumnExpression | None = key(None, SIZE_KEY)
    shape: ColumnExpression | None = key(None, SHAPE_KEY)
    alpha: ColumnExpression | None = key(None, ALPHA_KEY)

    def rows(self, inputs: Inputs) -> Rows:
        return replace(super().rows(inputs), colors_each_row=True)

    def preset(self, rows: Rows) -> Plot:
        self.check_effect("band", self.smooth, "goes with a line of `smooth`")
        self.check_effect("span", "loess" in self.smooth, "goes with `smooth: loess`")
        mapping = rows.mapped(x=self.x, y=self.y)
        mapping["y"] = mapping["y"].numeric()
        styles = {"alpha": self.alpha, "size": self.size, "shape": self.shape}
        layers = [with_styles(Layer(Points(), mapping), rows, styles)]
        methods = list(dict.fromkeys(self.smooth))
        band = len(methods) == 1 if self.band is None else self.band
        for method in methods:
            layer = smooth_layer(
                rows.for_summary().mapped(x=self.x, y=self.y), Smoother(method, band=band, span=self.span)
            )
            layers.append(replace(layer, label=phrase(f"figures.{method}")) if len(methods) > 1 else layer)
        description = self.by(phrase("figures.against", **self.titles(rows)), rows)
        return Plot(tuple(layers), description)
