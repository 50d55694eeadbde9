"""The numbers at risk under survival curves. Lengths are in points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.transforms import offset_copy

from regpress.expressions.vector import Floats
from regpress.figures.building import BuiltPlot
from regpress.figures.drawing.measure import Ruler, line_spacing
from regpress.figures.layer import Series
from regpress.figures.lettering import lettering
from regpress.figures.looks import legible_on_white
from regpress.figures.panel import Panel
from regpress.figures.stats.survival import SurvivalCurve
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import write_number

# The labels' greatest share of the plot's width; and in ems, the space between rows and that between texts in a row.
_LABEL_SHARE = 0.24
_LEADING = 0.25
_SPACE = 0.6
# A tick that is this share of itself past a time is at that time.
_ROUNDING = 1.5e-8


def _counts(series: Series, times: Floats) -> list[str]:
    """Return the series' numbers at risk at these times, as text."""
    at_risk = np.append(series.columns["at_risk"], 0)
    places = np.searchsorted(series.columns["x"], times - _ROUNDING * np.abs(times))
    return [write_number(count, 0, grouped=at_risk[0] >= 10_000) for count in at_risk[places]]


class RiskTable:
    """Under each panel, a row of counts for each curve. For a plot that has no such counts it takes no room."""

    def __init__(self, built: BuiltPlot, panels: Sequence[Panel], ruler: Ruler, width: float) -> None:
        self.ruler = ruler
        self.size = rcParams["xtick.labelsize"]
        # Each series by its panel and its row's label. Curves of competing causes have the same counts, and one row.
        self.series: dict[tuple[int, Text], Series] = {}
        for series in built.series:
            if isinstance(stat := series.layer.stat, SurvivalCurve) and stat.at_risk:
                self.series[series.panel, Text() if stat.colors_are_causes else series.label] = series
        self.all_axes = [panel.axes for panel in panels] if self.series else []
        for axes in self.all_axes:
            axes.tick_params(labelbottom=True)
        shown = {label for _, label in self.series}
        self.labels = {
            label: ruler.wrapped(lettering(label), _LABEL_SHARE * width, self.size)
            for label in dict.fromkeys([*built.groups, Text()])
            if label in shown
        }
        largest = [_counts(series, series.columns["x"][:1])[0] for series in self.series.values()]
        self.count_width = max((ruler.width(count, self.size) for count in largest), default=0)
        # What the table takes to the left of the panels, and under each.
        self.left = self.height = 0.0
        if self.series:
            widest = max(ruler.width(words, self.size) for words in self.labels.values())
            self.left = widest + _SPACE * self.size + self.count_width / 2
            self.height = 2 * self._row_height("") - self.size + sum(map(self._row_height, self.labels.values()))
        self._texts: list[Any] = []

    def _row_height(self, words: str) -> float:
        return max(self.ruler.height(words, self.size), self.size) + _LEADING * self.size

    def place(self, columns: int, title_height: float) -> None:
        """Write the table afresh under each panel's ticks, and in the last row of panels under the axis's title."""
        while self._texts:
            self._texts.pop().remove()
        for index, axes in enumerate(self.all_axes):
            ticks = [label.get_window_extent().y0 for label in axes.get_xticklabels() if label.get_visible()]
            is_in_last_row = index // columns == (len(self.all_axes) - 1) // columns
            y = min(ticks, default=axes.bbox.y0) - axes.bbox.y0 - is_in_last_row * title_height - 0.4 * self.size
            is_first = index % columns == 0
            if is_first:
                heading = lettering(phrase("figures.number_at_risk"))
                self._write(axes, None, (-self.left, y - self.size / 2), heading, ha="left", weight="bold")
            y -= self._row_height("")
            times = self._times(axes)
            for label, words in self.labels.items():
                middle = y - (self._row_height(words) - _LEADING * self.size) / 2
                if is_first and words:
                    look = next(series.look for (_, name), series in self.series.items() if name == label)
                    self._write(axes, None, (-self.left, middle), words, ha="left", color=legible_on_white(look.color))
                if series := self.series.get((index, label)):
                    for time, count in zip(times, _counts(series, times)):
                        self._write(axes, time, (0, middle), count, ha="center")
                y -= self._row_height(words)

    def _times(self, axes: Any) -> Floats:
        """Return the places of the ticks, without any whose counts would touch the ones before."""
        low, high = sorted(axes.get_xlim())
        times = []
        last = -np.inf
        for time in sorted(tick for tick in axes.get_xticks() if low <= tick <= high):
            x = axes.transData.transform((time, 1))[0]
            if abs(x - last) >= self.count_width + _SPACE * self.size / 2:
                times.append(time)
                last = x
        return np.array(times)

    def _write(self, axes: Any, time: float | None, offset: tuple[float, float], words: str, **style: Any) -> None:
        """Write at an offset from the horizontal axis: from a time on it, or for None from its left end."""
        anchor = axes.transAxes if time is None else axes.get_xaxis_transform()
        transform = offset_copy(anchor, axes.figure, *offset, units="points")
        style |= {"size": self.size, "va": "center", "linespacing": line_spacing(words)}
        self._texts.append(axes.figure.text(time or 0, 0, words, transform=transform, **style))
