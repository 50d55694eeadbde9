"""The distant values that bins or an axis leave out: the note that says so, and the range to show without them."""

from typing import TYPE_CHECKING

import numpy as np

from regpress.expressions.vector import moment
from regpress.figures.distant_values import Zoom, zoom_of
from regpress.figures.scales import Scale, fewest_decimals, written
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import write_date, write_number

if TYPE_CHECKING:
    from regpress.figures.building import BuiltPlot

_SIGNIFICANT_DIGITS = 4


def _value_words(distance: float, scale: Scale) -> str:
    value = float(scale.from_linear(np.array(distance)))
    if scale.kind == "dates":
        return write_date(moment(value))
    rounded = np.array([round(value) if abs(value) >= 1000 else float(f"{value:.{_SIGNIFICANT_DIGITS}g}")], dtype=float)
    if scale.axis.format:
        return written(rounded, scale.axis.format)[0]
    return write_number(value, fewest_decimals(rounded), grouped=True)


def _zooms(built: "BuiltPlot", scale: Scale) -> list[Zoom]:
    panels = range(len(built.panels)) if built.plot.facets.free_scales else [None]
    found = (zoom_of([series for series in built.series if panel in (None, series.panel)], scale) for panel in panels)
    return [zoom for zoom in found if zoom]


def _sentence(key: str, count: int, first: float, last: float, scale: Scale) -> Text:
    low, high = _value_words(first, scale), _value_words(last, scale)
    if count == 1:
        return phrase(key, value=low)
    values = Text.literal(low) if low == high else phrase("figures.from_to", low=low, high=high)
    return phrase(f"{key}s", count=write_number(count, 0, grouped=True), values=values)


def outlier_note(built: "BuiltPlot") -> Text:
    """Return the sentence that counts the values which the plot's histograms or an axis leave out, or no text."""
    if found := [series.columns for series in built.series if "outliers" in series.columns]:
        count = int(sum(columns["outliers"][0] for columns in found))
        first = min(columns["first_outlier"][0] for columns in found)
        last = max(columns["last_outlier"][0] for columns in found)
        return _sentence("figures.outlier", count, first, last, built.x)
    for scale in (built.x, built.y):
        if zooms := _zooms(built, scale):
            _, counts, firsts, lasts = zip(*zooms)
            return _sentence("figures.axis_outlier", sum(counts), min(firsts), max(lasts), scale)
    return Text()


def range_without_outliers(built: "BuiltPlot", scale: Scale, panel: int | None) -> tuple[float, float] | None:
    """Return the range of an axis without the distant values, or None if it leaves nothing out.

    With a histogram it is the range of the bins and the reference lines.
    """
    shown = [series for series in built.series if panel in (None, series.panel)]
    edges = [series.columns[name] for series in shown if "outliers" in series.columns for name in ("xmin", "xmax")]
    if not edges or scale.side == "y":
        zoom = zoom_of(shown, scale)
        return zoom and tuple(scale.from_linear(np.array(zoom.ends)))
    guides = [series.columns["x"] for series in shown if series.layer.role == "guide" and "x" in series.columns]
    distances = built.x.to_linear(np.concatenate([*edges, *guides]))
    margin = 0.05 * np.ptp(distances)
    low, high = built.x.from_linear(np.array([distances.min() - margin, distances.max() + margin]))
    return low, high
