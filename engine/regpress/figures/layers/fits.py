"""Layers that summarise how y goes with x."""

from regpress.figures.descriptions import interval_words
from regpress.figures.geoms.lines import Lines
from regpress.figures.geoms.points import Marks
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, Y_KEY, NamedLayer, StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.scales import time_notation
from regpress.figures.stats.bins import BinMeans, bin_count
from regpress.figures.stats.smooth import CONFIDENCE, Method, Smoother
from regpress.figures.variables import Variable
from regpress.notices.faults import Fault
from regpress.spec.parts import key, without_effect
from regpress.text.catalogue import phrase


def _numeric_pairs(mapping: dict[str, Variable]) -> dict[str, Variable]:
    x = mapping["x"]
    if (x.values.is_categorical and not time_notation(x.values, "x")) or x.values.kind == "logical":
        raise Fault(
            "line_across_categories",
            "nothing can be fitted across the categories of {x}; convert it with as.numeric(), or draw a `box`",
            x=x.source,
            at=x.source,
        )
    return mapping | {"y": mapping["y"].numeric()}


def smooth_layer(mapping: dict[str, Variable], smoother: Smoother) -> Layer:
    return Layer(
        Lines(),
        _numeric_pairs(mapping),
        smoother,
        role="summary",
        interval=interval_words("confidence", CONFIDENCE),
        description=phrase(f"figures.layer_{smoother.method}"),
    )


class SmoothLayer(StrokedLayer):
    """A fitted line, on the axes' scales, within each colour, group and panel."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    method: Method = key("loess", "Local quadratics, or a straight line.")
    band: bool = key(True, "A 95% confidence band.")
    span: ColumnExpression | None = key(None, "The share of the rows in each of loess's local fits; by default 0.75.")

    def check(self) -> None:
        if self.span and self.method != "loess":
            raise without_effect("span", "goes with `method: loess`")

    def layer(self, rows: Rows) -> Layer:
        mapping = rows.mapped(x=self.needed("x", rows), y=self.needed("y", rows))
        span = rows.positive(self.span, "span") or Smoother.span
        return smooth_layer(mapping, Smoother(self.method, band=self.band, span=span))


class BinnedLayer(NamedLayer):
    """The means of x and y in bins of x, within each colour, group and panel."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    bins: ColumnExpression | None = key(None, "How many bins, each with equally many rows; by default 20.")
    binwidth: ColumnExpression | None = key(None, "The width of equal bins, which are counted from 0.")

    def check(self) -> None:
        if self.bins and self.binwidth:
            raise Fault("bins_and_binwidth", "give either `bins` or `binwidth`")

    def layer(self, rows: Rows) -> Layer:
        mapping = _numeric_pairs(rows.mapped(x=self.needed("x", rows), y=self.needed("y", rows)))
        bins = bin_count(rows.positive(self.bins, "bins")) or BinMeans.bins
        stat = BinMeans(bins, rows.positive(self.binwidth, "binwidth"))
        return Layer(Marks(), mapping, stat, role="summary", description=phrase("figures.layer_binned"))
