"""Bars and histograms."""

import numpy as np

from regpress.expressions.vector import Floats, number
from regpress.figures.base import Canvas
from regpress.figures.series import OfSeries, categories, label_categories, mark_axis, variable
from regpress.figures.theme import GREY, lettering
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Filled, key
from regpress.text.inline import Text

_HATCHES = ("", "", "", "", "////", "....", "\\\\\\\\", "xxxx")


class Bar(OfSeries):
    """A bar for each category, side by side within it by `color`."""

    x: Filled = key(..., "The column of categories.")
    y: Filled | None = key(None, "The column of heights, one row for each bar; without it, rows are counted.")
    interval: tuple[Filled, Filled] | None = key(None, "Two columns for whiskers, as [conf_low, conf_high].")
    horizontal: bool = key(False, "Lay the bars on their sides.")

    def check(self) -> None:
        if self.interval and not self.y:
            raise Fault("interval_without_heights", "`interval` goes with `y`; name the column of heights")

    def draw(self, canvas: Canvas) -> Text:
        inputs = canvas.inputs
        frame = self.frame(inputs)
        labels, y = (
            self.labelling(inputs, frame.labels),
            variable(self.y, frame, inputs) if self.y else number(np.ones(frame.rows)),
        )
        with blame(self.y):
            heights, ends = y.numbers(), [variable(end, frame, inputs).numbers() for end in self.interval or ()]
        rows = self.usable(inputs, y=y)
        places, names = categories(variable(self.x, frame, inputs), self.x, labels, rows)
        panels, all_series = self.series(canvas, frame, rows, labels, self.color)
        for series in all_series:
            own, counts = np.unique(places[series.rows], return_counts=True)
            if self.y and counts.max() > 1:
                cure = "add `color`, or a step such as `summarize` by it"
                raise Fault(
                    "several_heights",
                    "several rows share a value of {x}, so a bar has no one height; {cure}",
                    x=self.x,
                    cure=cure,
                    at=self.x,
                )
            count = 1 if self.color in (self.x, self.facet) else series.count
            centres = (places[series.rows] if self.y else own) + (series.index % count - (count - 1) / 2) * 0.75 / count
            look = {
                "color": series.style.color,
                "hatch": _HATCHES[series.index % len(_HATCHES)],
                "edgecolor": "white",
                "lw": 0.4,
            }
            draw = series.axes.barh if self.horizontal else series.axes.bar
            canvas.keys[series.label] = draw(centres, heights[series.rows] if self.y else counts, 0.75 / count, **look)
            if ends:
                whiskers = series.axes.hlines if self.horizontal else series.axes.vlines
                whiskers(centres, *(end[series.rows] for end in ends), color="black", linewidth=0.9)
        for axes in panels:
            (axes.axvline if self.horizontal else axes.axhline)(0, color=GREY, linewidth=0.6)
            if self.horizontal:
                axes.set_yticks(
                    range(len(names)),
                    [lettering(name, 30) for name in names],
                    size=min(9, canvas.height * 55 / len(names)),
                )
                axes.set_ylim(len(names) - 0.4, -0.6)
                axes.grid(False, axis="y")
            else:
                label_categories(axes, names, self.panel_inches(canvas, axes))
        heading = self.legend_heading(canvas, labels, self.color)
        if self.color == self.x:
            canvas.keys.clear()
        across, up = labels.expression(self.x), labels.expression(self.y) if self.y else Text("Count")
        self.finish(canvas, panels, *((up, across) if self.horizontal else (across, up)), heading)
        return up + " for each " + across + self.by(labels)


def _edges(values: Floats, bins: int | None) -> Floats:
    """Round edges; for whole numbers, edges that give every bin the same number of possible values."""
    from matplotlib.ticker import MaxNLocator

    low, high = values.min(), values.max()
    if bins or low == high:
        return np.histogram_bin_edges(values, bins or 1)
    wanted, is_whole = int(np.clip(2 * len(values) ** (1 / 3) * 1.5, 6, 60)), bool((values % 1 == 0).all())
    edges = np.asarray(MaxNLocator(wanted, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high))
    return np.append(edges, 2 * edges[-1] - edges[-2]) - 0.5 if is_whole else edges


class Histogram(OfSeries):
    """The distribution of one column."""

    x: Filled = key(..., "The column or expression.")
    bins: int | None = key(None, "The number of equal bins; by default, bins with round edges.", ge=1, le=1000)
    density: bool = key(False, "Scale each histogram to an area of 1.")

    def draw(self, canvas: Canvas) -> Text:
        inputs = canvas.inputs
        frame = self.frame(inputs)
        x, labels = variable(self.x, frame, inputs), self.labelling(inputs, frame.labels)
        if x.is_categorical:
            raise Fault(
                "histogram_of_text",
                "{x} is text, and a histogram needs numbers; count its values with `kind: bar`",
                x=self.x,
                at=self.x,
            )
        rows = self.usable(inputs, x=x)
        edges = (
            np.exp(_edges(np.log(x.values[rows]), self.bins))
            if self.x_scale == "log"
            else _edges(x.values[rows], self.bins)
        )
        panels, all_series = self.series(canvas, frame, rows, labels, self.color)
        for series in all_series:
            heights, own = np.histogram(x.values[series.rows], edges, density=self.density)[0], series.style
            if series.count == 1 or self.color == self.facet:
                series.axes.bar(
                    edges[:-1], heights, np.diff(edges), align="edge", color=own.color, edgecolor="white", lw=0.4
                )
            else:
                area = series.axes.stairs(heights, edges, fill=True, color=own.color, alpha=0.25)
                canvas.keys[series.label] = (
                    area,
                    series.axes.stairs(heights, edges, color=own.color, linestyle=own.dashes, lw=1.2),
                )
            mark_axis(series.axes, "x", x, self.panel_inches(canvas, series.axes))
            mark_axis(series.axes, "y", number(heights), canvas.height)
            series.axes.grid(False, axis="x")
        across = labels.expression(self.x)
        self.finish(
            canvas,
            panels,
            across,
            Text("Density" if self.density else "Count"),
            self.legend_heading(canvas, labels, self.color),
        )
        return "The distribution of " + across + self.by(labels)
