"""The distant values that a histogram's bins leave out: the note that says so, and the range to show without them."""

from typing import TYPE_CHECKING

import numpy as np

from regpress.expressions.vector import moment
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


def outlier_note(built: "BuiltPlot") -> Text:
    """Return the sentence that counts the values which the plot's histograms leave out, or no text."""
    found = [series.columns for series in built.series if "outliers" in series.columns]
    if not found:
        return Text()
    count = int(sum(columns["outliers"][0] for columns in found))
    low = _value_words(min(columns["first_outlier"][0] for columns in found), built.x)
    high = _value_words(max(columns["last_outlier"][0] for columns in found), built.x)
    if count == 1:
        return phrase("figures.outlier", value=low)
    values = Text.literal(low) if low == high else phrase("figures.from_to", low=low, high=high)
    return phrase("figures.outliers", count=write_number(count, 0, grouped=True), values=values)


def range_without_outliers(built: "BuiltPlot", panel: int | None) -> tuple[float, float] | None:
    """Return the range of the bins and the reference lines, or None if the bins leave nothing out.

    A density beside the histogram would otherwise stretch the axis to the outliers again.
    """
    shown = [series for series in built.series if panel in (None, series.panel)]
    edges = [series.columns[name] for series in shown if "outliers" in series.columns for name in ("xmin", "xmax")]
    if not edges:
        return None
    guides = [series.columns["x"] for series in shown if series.layer.role == "guide" and "x" in series.columns]
    distances = built.x.to_linear(np.concatenate([*edges, *guides]))
    margin = 0.05 * np.ptp(distances)
    low, high = built.x.from_linear(np.array([distances.min() - margin, distances.max() + margin]))
    return low, high
