"""The distribution of one column."""

from regpress.figures.base import OfSeries
from regpress.figures.layers.bars import histogram_layer
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.bins import MAX_BINS
from regpress.spec.parts import key
from regpress.text.catalogue import phrase


class Histogram(OfSeries):
    """The distribution of one column. As in R, a bin holds its right edge."""

    x: ColumnExpression = key(..., "The column or expression.")
    bins: int | None = key(None, "The number of equal bins; by default, bins with round edges.", ge=1, le=MAX_BINS)
    binwidth: float | None = key(None, "The width of the bins, which are counted from 0.", gt=0)
    density: bool | None = key(None, "Scale each histogram to an area of 1; by default, when a layer is a density.")

    def mapping(self) -> dict[str, str | None]:
        return {**super().mapping(), "x": self.x}

    def preset(self, rows: Rows) -> Plot:
        layer = histogram_layer(rows, self.x, self.bins, self.binwidth, self.density)
        description = phrase("figures.distribution", x=self.axis_words("x", rows.title(self.x)))
        return Plot((layer,), self.by(description, rows))
