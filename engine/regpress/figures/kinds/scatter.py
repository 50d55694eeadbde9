"""Points, with fitted lines."""

from dataclasses import replace

from regpress.figures.base import OfPairs
from regpress.figures.geoms.points import Points
from regpress.figures.layer import Layer
from regpress.figures.layers.fits import smooth_layer
from regpress.figures.plot import Plot
from regpress.figures.rows import Rows
from regpress.figures.stats.smooth import Method, Smoother
from regpress.spec.parts import Many, key
from regpress.text.catalogue import phrase


class Scatter(OfPairs):
    """Points, with optional fitted lines."""

    smooth: Many[Method] = key((), "Lines to fit, on the axes' scales, within each colour and panel.")
    band: bool | None = key(None, "95% confidence bands; by default, when there is one smoother.")
    span: float = key(0.75, "The share of the rows in each of loess's local fits.", gt=0, le=10)

    def preset(self, rows: Rows) -> Plot:
        self.check_effect("band", self.smooth, "goes with a line of `smooth`")
        self.check_effect("span", "loess" in self.smooth, "goes with `smooth: loess`")
        mapping = rows.mapped(x=self.x, y=self.y)
        mapping["y"] = mapping["y"].numeric()
        layers = [Layer(Points(), mapping)]
        methods = list(dict.fromkeys(self.smooth))
        band = len(methods) == 1 if self.band is None else self.band
        for method in methods:
            layer = smooth_layer(mapping, Smoother(method, band=band, span=self.span))
            layers.append(replace(layer, label=phrase(f"figures.{method}")) if len(methods) > 1 else layer)
        description = self.by(phrase("figures.against", **self.titles(rows)), rows)
        return Plot(tuple(layers), description)
