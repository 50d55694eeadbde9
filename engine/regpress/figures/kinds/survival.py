"""Kaplan-Meier curves."""

from dataclasses import replace
from typing import Any

import numpy as np

from regpress.analyses.survival.follow_up import merge_near_ties
from regpress.expressions.vector import number
from regpress.figures.base import OfSeries
from regpress.figures.descriptions import interval_words
from regpress.figures.geoms.helpers import line_key
from regpress.figures.geoms.lines import Lines
from regpress.figures.layer import Geom, Layer, Series
from regpress.figures.looks import Look
from regpress.figures.panel import Depth, Panel
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.survival import CONFIDENCE, KaplanMeier
from regpress.figures.variables import Axis, Variable
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import key
from regpress.text.catalogue import phrase

# Past this many rows, marks for the censored would hide the curve.
_MAX_ROWS_WITH_MARKS = 1000
_MARK = {"linestyle": "", "marker": "|", "markersize": 5, "markeredgewidth": 0.8}


class _CensoredMarks(Geom):
    def draw(self, panel: Panel, series: Series) -> None:
        columns = series.columns
        is_marked = columns["censored"] > 0
        panel.axes.plot(
            columns["x"][is_marked], columns["y"][is_marked], color=series.look.color, zorder=Depth.MARK, **_MARK
        )

    def key(self, look: Look) -> Any:
        return line_key(color=look.color, **_MARK)


def _as_events(event: Variable) -> Variable:
    """Return the events as 0 or 1. As in R's Surv(), 1 or TRUE is the event, or 2 where the codes are 1 and 2."""
    with blame(event.source):
        codes = event.values.numbers()
    used = set(np.unique(codes[~np.isnan(codes)]).tolist())
    if not (used <= {0, 1} or used <= {1, 2}):
        raise Fault(
            "not_an_event",
            "{event} must be 1 for an event and 0 for a censored row; write a condition, such as `{event} == 1`",
            event=event.source,
            at=event.source,
        )
    return replace(event, values=number(codes - 1 if 2 in used else codes))


def _merge_near_ties(time: Variable) -> Variable:
    """Return the times with those that differ only by rounding set to the earliest of them, across all curves."""
    return replace(time, values=time.values.with_values(merge_near_ties(time.values.values)))


class Survival(OfSeries):
    """Kaplan-Meier curves with their confidence bands, as R's survfit gives them."""

    time: ColumnExpression = key(..., "The time to the event, or to censoring.")
    event: ColumnExpression = key(
        ColumnExpression("TRUE"), "1 or true where the event happened; by default, in every row."
    )
    band: bool = key(True, "95% confidence bands.")
    censored: bool | None = key(None, "Mark the censored rows; by default, for up to 1,000 rows.")

    def mapping(self) -> dict[str, str | None]:
        return {**super().mapping(), "x": self.time}

    def preset(self, rows: Rows) -> Plot:
        mapping = rows.mapped(x=self.time, event=self.event)
        if mapping["x"].values.kind == "date":
            raise Fault("time_is_a_date", "`time` is a duration; subtract the starting date from it", at=self.time)
        mapping["x"] = _merge_near_ties(mapping["x"].numeric())
        mapping["event"] = _as_events(mapping["event"])
        curves = Layer(
            Lines(is_stepped=True, band_opacity=0.15),
            mapping,
            KaplanMeier(band=self.band),
            interval=interval_words("confidence", CONFIDENCE),
        )
        layers = [curves]
        is_marked = curves.rows <= _MAX_ROWS_WITH_MARKS if self.censored is None else self.censored
        if is_marked and (mapping["event"].values.values == 0).any():
            label = phrase("figures.censored")
            layers.append(Layer(_CensoredMarks(), mapping, KaplanMeier(band=False), label=label, palette_index=0))
        description = phrase("figures.survival", x=self.axis_words("x", rows.title(self.time)))
        y = Axis(phrase("figures.survival_probability"), bounds=(0, 1.02))
        return Plot(tuple(layers), self.by(description, rows), y=y)
