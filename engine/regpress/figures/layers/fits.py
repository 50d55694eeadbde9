"""Layers that summarise how y goes with x."""

from regpress.figures.descriptions import interval_words
from regpress.figures.geoms.lines import Lines
from regpress.figures.geoms.points import Marks
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, Y_KEY, MarkedLayer, StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.scales import time_notation
from regpress.figures.stats.adjusted_bins import AdjustedBinMeans, control_name
from regpress.figures.stats.bins import BinMeans, bin_count
from regpress.figures.stats.smooth import CONFIDENCE, Method, Smoother
from regpress.figures.variables import Variable
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, key, without_effect
from regpress.text.catalogue import phrase

MAX_CONTROL_COLUMNS = 2000
_WEIGHTS_KEY = "A column or expression that weights the rows, as in a model."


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


def _weighted_pairs(
    layer: "SmoothLayer | BinnedLayer", rows: Rows, controls: tuple[str, ...] = ()
) -> dict[str, Variable]:
    """Return a layer's x, y, weights and controls. As in a model, rows of no weight are not among them."""
    more = {control_name(index): source for index, source in enumerate(controls)}
    mapping = rows.for_summary().mapped(
        x=layer.needed("x", rows), y=layer.needed("y", rows), weight=layer.weights, **more
    )
    if layer.weights is None:
        return mapping
    mapping["weight"] = mapping["weight"].numeric()
    weights = mapping["weight"].values.values
    if ((weights < 0) | (weights == float("inf"))).any():
        wording = "some of the weights {source} are negative or infinite; drop those rows with a `filter` step"
        raise Fault("negative_weights", wording, source=layer.weights, at=layer.weights)
    return {name: variable.take(weights != 0) for name, variable in mapping.items()}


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
    weights: ColumnExpression | None = key(None, _WEIGHTS_KEY)

    def check(self) -> None:
        if self.span and self.method != "loess":
            raise without_effect("span", "goes with `method: loess`")

    def layer(self, rows: Rows) -> Layer:
        mapping = _weighted_pairs(self, rows)
        span = rows.positive(self.span, "span") or Smoother.span
        return smooth_layer(mapping, Smoother(self.method, band=self.band, span=span))


class BinnedLayer(MarkedLayer):
    """The means of x and y in bins of x, within each colour, group and panel."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    bins: ColumnExpression | None = key(None, "How many bins, each with equally many rows; by default 20.")
    binwidth: ColumnExpression | None = key(None, "The width of equal bins, which are counted from 0.")
    weights: ColumnExpression | None = key(None, _WEIGHTS_KEY)
    controls: Many[ColumnExpression] = key(
        (), "Columns or expressions to hold at their means, as binsreg does.", max_length=100
    )

    def check(self) -> None:
        if self.bins and self.binwidth:
            raise Fault("bins_and_binwidth", "give either `bins` or `binwidth`")

    def layer(self, rows: Rows) -> Layer:
        mapping = _numeric_pairs(_weighted_pairs(self, rows, self.controls))
        bins = bin_count(rows.positive(self.bins, "bins")) or BinMeans.bins
        stat = BinMeans(bins, rows.positive(self.binwidth, "binwidth"))
        if self.controls:
            controls = [mapping[control_name(index)].values for index in range(len(self.controls))]
            count = sum(len(values.used_levels()) if values.is_categorical else 1 for values in controls)
            if count > MAX_CONTROL_COLUMNS:
                wording = "the `controls` make {count:,} columns and the limit is {most:,}; use fewer categories"
                raise Fault("too_many_controls", wording, count=count, most=MAX_CONTROL_COLUMNS)
            are_categories = tuple(values.is_categorical for values in controls)
            stat = AdjustedBinMeans(stat.bins, stat.width, are_categories=are_categories)
        return Layer(Marks(), mapping, stat, role="summary", description=phrase("figures.layer_binned"))
