"""Bars and histograms."""

from regpress.figures.geoms.bars import Bars, Bins
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, NamedLayer
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.bins import BinCounts, bin_count
from regpress.figures.stats.rows import Heights
from regpress.figures.variables import FACETS, Side, Variable
from regpress.notices.faults import Fault
from regpress.spec.parts import key, without_effect
from regpress.text.catalogue import phrase


def bar_layer(mapping: dict[str, Variable], *, is_horizontal: bool, is_stacked: bool) -> Layer:
    base: Side = "y" if is_horizontal else "x"
    side: Side = "x" if is_horizontal else "y"
    heights = {side: mapping[side].numeric()} if side in mapping else {}
    return Layer(
        Bars(),
        mapping | heights,
        Heights(mapping[base].source),
        description=phrase("figures.layer_bar"),
        titles={} if heights else {side: phrase("figures.count")},
        is_horizontal=is_horizontal,
        position="stack" if is_stacked else "dodge",
    )


class BarLayer(NamedLayer):
    """A bar for each value of x. With categories on y, the bars lie on their sides."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, "The heights, one row for each bar; without any y, rows are counted.")
    stacked: bool = key(False, "Pile the colours up, rather than setting them side by side.")

    def layer(self, rows: Rows) -> Layer:
        y = self.optional("y", rows)
        is_horizontal = y is not None and rows.value(y).is_categorical
        x = self.optional("x", rows) if is_horizontal else self.needed("x", rows)
        mapping = rows.mapped(x=x, y=y)
        if self.stacked and "color" not in mapping:
            raise without_effect("stacked", "piles up the groups of a `color`")
        return bar_layer(mapping, is_horizontal=is_horizontal, is_stacked=self.stacked)


def distribution_variable(x: Variable, cure: str) -> Variable:
    """Return the variable of a distribution as numbers, or raise a fault if it is text.

    A labelled column counts by its codes.
    """
    if x.values.as_codes().is_categorical:
        raise Fault(
            "distribution_of_text",
            "{x} is text, and a distribution needs numbers; count its values with `{cure}`",
            x=x.source,
            cure=cure,
            at=x.source,
        )
    return x.numeric()


def histogram_layer(rows: Rows, x: str, bins: int | None, width: float | None, density: bool | None) -> Layer:
    """Return a histogram of `x`. `density` is None if the spec does not set it."""
    if bins and width:
        raise Fault("bins_and_binwidth", "give either `bins` or `binwidth`")
    if rows.has_density_layer and density is False:
        raise Fault("scales_clash", "a histogram of counts cannot share its axis with a density; set `density: true`")
    is_density = bool(density) or rows.has_density_layer
    mapping = rows.mapped(x=x)
    mapping["x"] = distribution_variable(mapping["x"], "kind: bar")
    overlap = "color" in mapping and rows.defaults["color"] not in map(rows.defaults.get, FACETS)
    return Layer(
        Bins(overlap=overlap),
        mapping,
        BinCounts(bins, width, is_density=is_density),
        description=phrase("figures.layer_histogram"),
        titles={"y": phrase("figures.density" if is_density else "figures.count")},
    )


class HistogramLayer(NamedLayer):
    """Counts in bins of x. As in R, a bin holds its right edge."""

    x: ColumnExpression | None = key(None, X_KEY)
    bins: ColumnExpression | None = key(None, "The number of equal bins; by default, bins with round edges.")
    binwidth: ColumnExpression | None = key(None, "The width of the bins, which are counted from 0.")
    density: bool | None = key(None, "Scale to an area of 1; by default, when another layer is a density.")

    @property
    def is_density(self) -> bool:
        return bool(self.density)

    def layer(self, rows: Rows) -> Layer:
        bins = bin_count(rows.positive(self.bins, "bins"))
        width = rows.positive(self.binwidth, "binwidth")
        return histogram_layer(rows, self.needed("x", rows), bins, width, self.density)
