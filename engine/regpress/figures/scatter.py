"""Points, with fitted lines."""

from typing import Any, Literal

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.base import Canvas
from regpress.figures.series import OfPairs, Series, cloud, mark_axis
from regpress.figures.smooth import local_regression, straight_line
from regpress.figures.theme import GREY, style
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.spec.parts import Many, key
from regpress.text.inline import Text

_NAMES = {"lm": "Least squares", "loess": "Loess"}


class Scatter(OfPairs):
    """Points, with optional fitted lines."""

    smooth: Many[Literal["lm", "loess"]] = key((), "Lines to fit, on the axes' scales, within each colour and panel.")
    band: bool | None = key(None, "95% confidence bands; by default, when there is one smoother.")
    span: float = key(0.75, "The share of the rows in each of loess's local fits.", gt=0, le=10)

    def _fitted(self, series: Series, x: Floats, y: Floats, order: int) -> Any:
        band, log_x, log_y = (
            len(self.smooth) == 1 if self.band is None else self.band,
            self.x_scale == "log",
            self.y_scale == "log",
        )
        x, y = np.log(x) if log_x else x, np.log(y) if log_y else y
        line = straight_line(x, y, band) if self.smooth[order] == "lm" else local_regression(x, y, band, self.span)
        across, up = np.exp(line.x) if log_x else line.x, np.exp if log_y else np.asarray
        color = series.style.color if self.color else style(order).color
        if line.margin is not None:
            series.axes.fill_between(
                across, up(line.y - line.margin), up(line.y + line.margin), color=color, alpha=0.2, lw=0, zorder=2.5
            )
        dashes = style(order if len(self.smooth) > 1 else series.index).dashes
        return series.axes.plot(across, up(line.y), color=color, linestyle=dashes, zorder=3)[0]

    def draw(self, canvas: Canvas) -> Text:
        from matplotlib.lines import Line2D

        inputs = canvas.inputs
        frame, x, y, labels = self.pairs(inputs)
        heights = y.values
        if x.is_categorical and self.smooth:
            raise Fault(
                "line_across_categories",
                "a line cannot be fitted across the categories of {x}; remove `smooth`",
                x=self.x,
                at=self.x,
            )
        rows = self.usable(inputs, x=x, y=y)
        panels, all_series = self.series(canvas, frame, rows, labels, self.color)
        places = self.places(canvas, panels, self.x, x, labels, rows)
        for series in all_series:
            own, color = series.style, series.style.color if self.color or not self.smooth else GREY
            cloud(series.axes, places[series.rows], heights[series.rows], color, own.marker, 0.85 if self.smooth else 1)
            mark_axis(series.axes, "y", y, canvas.height)
            if self.color:
                dashes: Any = own.dashes if len(self.smooth) == 1 else ""
                canvas.keys[series.label] = Line2D(
                    [], [], color=color, marker=own.marker, markersize=4, linestyle=dashes
                )
            for order, name in enumerate(self.smooth):
                try:
                    self._fitted(series, places[series.rows], heights[series.rows], order)
                except Fault as fault:
                    inputs.warn(
                        Notice(
                            "no_fitted_line",
                            "no {name} line{label}{other_label}: {fault}",
                            name=name,
                            label=" for " * bool(series.label),
                            other_label=series.label,
                            fault=fault,
                        )
                    )
        heading = self.legend_heading(canvas, labels, self.color)
        for order, name in enumerate(self.smooth if len(self.smooth) > 1 else ()):
            color = GREY if self.color else style(order).color
            canvas.keys[Text(_NAMES[name])] = Line2D([], [], color=color, linestyle=style(order).dashes)
        across, up = labels.expression(self.x), labels.expression(self.y)
        self.finish(canvas, panels, across, up, heading)
        return up + " against " + across + self.by(labels)
