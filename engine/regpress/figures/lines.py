"""Lines through rows, and curves of predictions or slopes with their bands."""

from typing import Any

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import parse
from regpress.expressions.vector import Floats, Vector, factor
from regpress.figures.base import Canvas, reference_line
from regpress.figures.series import OfPairs, OfSeries, Series, cloud, mark_axis, variable
from regpress.figures.theme import GREY
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.spec.parts import Filled, key
from regpress.text.inline import Text, joined

_FEW_POINTS = 15
Band = tuple[Floats, Floats] | None


def _line(series: Series, x: Floats, y: Floats, band: Band, markers: bool | None) -> Any:
    rows, own = np.flatnonzero(series.rows), series.style
    rows = rows[np.argsort(x[rows], kind="stable")]
    marker = own.marker if (len(rows) <= _FEW_POINTS if markers is None else markers) else ""
    (line,) = series.axes.plot(
        x[rows], y[rows], color=own.color, linestyle=own.dashes, marker=marker, markersize=4, zorder=3
    )
    if band is None:
        return line
    area = series.axes.fill_between(x[rows], band[0][rows], band[1][rows], color=own.color, alpha=0.2, lw=0, zorder=2.5)
    for edge in band if series.count > 1 else ():
        series.axes.plot(x[rows], edge[rows], color=own.color, linestyle=own.dashes, linewidth=0.45, zorder=2.6)
    return area, line


def intervals(
    series: Series, x: Floats, y: Floats, band: tuple[Floats, Floats], across: bool = False, room: float = 0.5
) -> Any:
    """Points with whiskers, moved a little aside from those of the other series."""
    own, rows = series.style, series.rows
    places = x[rows] + (series.index - (series.count - 1) / 2) * room / max(series.count, 3)
    whiskers = series.axes.hlines if across else series.axes.vlines
    whiskers(places, band[0][rows], band[1][rows], color=own.color, linewidth=1.1)
    points = (y[rows], places) if across else (places, y[rows])
    return series.axes.plot(*points, linestyle="", marker=own.marker, markersize=4.5, color=own.color, zorder=3)[0]


class Line(OfPairs):
    """Lines through the rows, in the order of x."""

    band: tuple[Filled, Filled] | None = key(None, "Two columns that bound a band, as [conf_low, conf_high].")
    markers: bool | None = key(None, "Mark each row; by default, when a line has 15 or fewer.")

    def draw(self, canvas: Canvas) -> Text:
        inputs = canvas.inputs
        frame, x, y, labels = self.pairs(inputs)
        heights = y.values
        low, high = (variable(end, frame, inputs).numbers() for end in self.band or (self.y, self.y))
        # A missing height stays in, so that the line breaks there.
        rows = self.usable(inputs, x=x)
        panels, all_series = self.series(canvas, frame, rows, labels, self.color)
        places = self.places(canvas, panels, self.x, x, labels, rows)
        for series in all_series:
            if len(np.unique(places[series.rows])) < series.rows.sum():
                inputs.warn(
                    Notice(
                        "line_doubles_back",
                        "rows share a value of {x}, so the line doubles back; add `color` or a `summarize` step",
                        x=self.x,
                    )
                )
            canvas.keys[series.label] = _line(series, places, heights, (low, high) if self.band else None, self.markers)
            mark_axis(series.axes, "y", y, canvas.height)
        across, up = labels.expression(self.x), labels.expression(self.y)
        self.finish(canvas, panels, across, up, self.legend_heading(canvas, labels, self.color))
        return up + " over " + across + self.by(labels)


class Curve(OfSeries):
    """Predictions or slopes with their confidence bands."""

    x: Filled | None = key(None, "The varied column on the horizontal axis; by default, the one with most values.")
    points: bool = key(False, "Show the model's data behind the predictions.")

    def _roles(self, frame: Frame, labels: Labels) -> tuple[str, Vector, Text]:
        """The column across; and the other columns that vary, combined, with their title."""
        if "varied" not in frame.about:
            raise Fault(
                "curve_needs_analysis",
                "a curve draws an analysis of predictions or slopes, and {data} is neither; use `kind: line`",
                data=self.data,
            )
        named = [name for name in (*frame.about["varied"], "contrast", "model") if name in frame.columns]
        x = self.x or max(named, key=lambda name: (name in frame.about["varied"], len(frame[name].used_levels())))
        others = [name for name in named if name not in (x, self.facet) and len(frame[name].used_levels()) > 1]
        if not others:
            return x, factor([""] * frame.rows), Text()
        levels = [[labels.level(name, level or "") for level in frame[name].texts()] for name in others]
        title = joined(", ", (labels.expression(name) for name in others if name not in ("model", "contrast")))
        return x, factor(joined(", ", row).source for row in zip(*levels)), title

    def _observations(self, inputs: Inputs, frame: Frame, x: str) -> tuple[Floats, Floats]:
        if "of" in frame.about:
            raise Fault(
                "points_with_slopes",
                "`points` shows data behind predictions; slopes are on another scale, so remove it",
            )
        data = inputs.model_data(frame.about["model"])[0]
        return data.workspace.variable(parse(x) if "(" in x else parse(f"`{x}`"), inputs.warn).take(
            data.rows
        ).values, data.y

    def draw(self, canvas: Canvas) -> Text:
        inputs = canvas.inputs
        frame = self.frame(inputs)
        labels = self.labelling(inputs, frame.labels)
        name, groups, heading = self._roles(frame, labels)
        labels.exact |= {f"series.{level}": Text(level) for level in groups.levels}
        x, estimates, band = (
            variable(name, frame, inputs),
            frame["estimate"],
            (frame["conf_low"].values, frame["conf_high"].values),
        )
        rows, grouped = self.usable(inputs, x=x, y=estimates), frame.with_columns({**frame.columns, "series": groups})
        panels, all_series = self.series(canvas, grouped, rows, labels, self.color or "series")
        places = self.places(canvas, panels, name, x, labels, rows)
        is_discrete = x.kind not in ("number", "date") or len(x.used_levels()) <= 2
        for axes in panels:
            if self.points and not is_discrete:
                cloud(axes, *self._observations(inputs, frame, name), GREY, faint=0.55)
            if "of" in frame.about:
                reference_line(axes, "y", 0)
        for series in all_series:
            drawn = (
                intervals(series, places, estimates.values, band)
                if is_discrete
                else _line(series, places, estimates.values, band, None)
            )
            canvas.keys[series.label] = drawn
        outcome, across = (
            labels.expression(frame.about["outcome"]),
            Text() if name in ("model", "contrast") else labels.expression(name),
        )
        if "of" in frame.about:
            up = "Effect of " + labels.expression(frame.about["of"]) + " on " + outcome
        else:
            up = ("Predicted probability: " if frame.about["family"] in ("logit", "probit") else "Predicted ") + outcome
        self.finish(canvas, panels, across, up, self.legend_heading(canvas, labels, self.color) or heading)
        return (
            up
            + (" over " + across if across else "")
            + ", with confidence "
            + ("intervals" if is_discrete else "bands")
        )
