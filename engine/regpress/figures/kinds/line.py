"""Lines through rows."""

from regpress.figures.base import OfPairs
from regpress.figures.geoms.lines import Lines
from regpress.figures.layer import Layer
from regpress.figures.layers.lines import is_short, with_numeric_heights
from regpress.figures.layers.points import band_words
from regpress.figures.looks import MARKERS
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.rows import InOrder
from regpress.spec.parts import Prose, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class Line(OfPairs):
    """Lines through the rows, in the order of x."""

    band: tuple[ColumnExpression, ColumnExpression] | None = key(
        None, "Two columns that bound a band, as [conf_low, conf_high]."
    )
    band_label: Prose | None = key(None, "What the band is, for the legend; by default, what its columns say.")
    markers: bool | None = key(None, "Mark each row; by default, when up to 7 lines have 15 or fewer each.")

    def _band_words(self, rows: Rows) -> Text:
        if self.band is None or self.band_label is not None:
            return self.band_label or Text()
        low, high = self.band
        return band_words(rows, low, high) or phrase("figures.from_to", low=rows.title(low), high=rows.title(high))

    def preset(self, rows: Rows) -> Plot:
        self.check_effect("band_label", self.band, "names a `band`")
        low, high = self.band or (None, None)
        mapping = with_numeric_heights(rows.mapped(x=self.x, y=self.y, ymin=low, ymax=high))
        is_crowded = "color" in mapping and len(mapping["color"].values.as_labels().used_levels()) > len(MARKERS)
        has_markers = is_short(mapping["x"]) and not is_crowded if self.markers is None else self.markers
        geom = Lines(has_markers=has_markers, has_band_edges=True)
        layer = Layer(geom, mapping, InOrder(self.x), interval=self._band_words(rows))
        return Plot((layer,), self.by(phrase("figures.over", **self.titles(rows)), rows))
