"""Kaplan-Meier curves, and cumulative incidence."""

from dataclasses import replace
from typing import Any

import numpy as np

from regpress.analyses.survival.follow_up import merge_near_ties, read_status
from regpress.expressions.vector import factor, number
from regpress.figures.base import OfSeries
from regpress.figures.descriptions import interval_words, join_as_list
from regpress.figures.geoms.helpers import line_key
from regpress.figures.geoms.lines import Lines
from regpress.figures.layer import Geom, Layer, Series
from regpress.figures.looks import Look
from regpress.figures.panel import Depth, Panel
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.survival import CONFIDENCE, SurvivalCurve
from regpress.figures.variables import FACETS, Axis, Variable
from regpress.notices.faults import Fault, blame, unknown
from regpress.spec.parts import Many, Word, key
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


def _as_status(event: Variable) -> tuple[Variable, list[str]]:
    """Return 0 for each censored row and otherwise its cause's number, with the names of any competing causes."""
    is_known = ~event.values.missing
    status = np.full(len(is_known), np.nan)
    with blame(event.source):
        status[is_known], causes = read_status(event.source, event.values.take(is_known))
    return replace(event, values=number(status)), causes


def _merge_near_ties(time: Variable) -> Variable:
    """Return the times with those that differ only by rounding set to the earliest of them, across all curves."""
    return replace(time, values=time.values.with_values(merge_near_ties(time.values.values)))


class Survival(OfSeries):
    """Kaplan-Meier curves with their confidence bands, or cumulative incidence, as R's survfit gives them."""

    time: ColumnExpression = key(..., "The time to the event, or to censoring.")
    event: ColumnExpression = key(
        ColumnExpression("TRUE"),
        "1 or true where the event happened; by default, in every row. Several causes give cumulative incidence.",
    )
    band: bool = key(True, "95% confidence bands.")
    censored: bool | None = key(None, "Mark the censored rows; by default, for up to 1,000 rows.")
    at_risk: bool = key(False, "Show the numbers at risk under the ticks of the horizontal axis.")
    causes: Many[Word] = key((), "Of an `event` with several causes, those to draw; by default, all.")

    def check(self) -> None:
        super().check()
        has_ticks = self.axes and (self.x_breaks or not self.given("x_breaks"))
        self.check_effect("at_risk", has_ticks, "writes its counts under the ticks of the horizontal axis")

    def mapping(self) -> dict[str, str | None]:
        return {**super().mapping(), "x": self.time}

    def preset(self, rows: Rows) -> Plot:
        mapping = rows.mapped(x=self.time, event=self.event)
        if mapping["x"].values.kind == "date":
            raise Fault("time_is_a_date", "`time` is a duration; subtract the starting date from it", at=self.time)
        mapping["x"] = _merge_near_ties(mapping["x"].numeric())
        event = mapping["event"]
        mapping["event"], causes = _as_status(event)
        self.check_effect("causes", causes, "chooses among the causes of an `event` that has several")
        is_marked = len(event.values) <= _MAX_ROWS_WITH_MARKS if self.censored is None else self.censored
        stat = SurvivalCurve(self.band, is_incidence=bool(causes), at_risk=self.at_risk)
        time = self.axis_words("x", rows.title(self.time))
        description = phrase("figures.survival", x=time)
        y = Axis(phrase("figures.survival_probability"), bounds=(0, 1.02))
        if causes:
            shown = list(dict.fromkeys(map(str, self.causes))) or causes
            mapping = self._for_each_cause(mapping, causes, shown)
            stat = replace(stat, colors_are_causes=len(shown) > 1 and not self.color)
            names = join_as_list(map(event.level_label, shown))
            description = phrase("figures.incidence", causes=names, x=time)
            title = phrase("figures.cumulative_incidence")
            y = Axis(title + ": " + names if len(shown) == 1 else title)
        lines = Lines(is_stepped=True, band_opacity=0.15)
        layers = [Layer(lines, mapping, stat, interval=interval_words("confidence", CONFIDENCE))]
        if is_marked and (mapping["event"].values.values == 0).any():
            marks = replace(stat, band=False, at_risk=False)
            layers.append(Layer(_CensoredMarks(), mapping, marks, label=phrase("figures.censored"), palette_index=0))
        description = self.by(description, rows)
        if self.at_risk:
            description = phrase("figures.with_numbers_at_risk", figure=description)
        return Plot(tuple(layers), description, y=y)

    def _for_each_cause(self, mapping: dict[str, Variable], causes: list[str], shown: list[str]) -> dict[str, Variable]:
        """Return a copy of the rows for each cause shown, in which `event` is 1 for that cause and 2 for any other.

        Several causes take the colours or, if the figure has a `color`, the panels.
        """
        for cause in (cause for cause in self.causes if cause not in causes):
            raise unknown("cause", cause, causes, cause)
        event = mapping["event"]
        status = event.values.values
        codes = [np.where(status > 0, 2 - (status == causes.index(cause) + 1), status) for cause in shown]
        copies = np.tile(np.arange(len(status)), len(shown))
        mapping = {name: replace(variable, values=variable.values.take(copies)) for name, variable in mapping.items()}
        mapping["event"] = replace(event, values=number(np.concatenate(codes)))
        if len(shown) > 1:
            free = next((name for name in ("color", *FACETS[::-1]) if name not in mapping), None)
            if free is None:
                raise Fault(
                    "no_room_for_causes",
                    "`color` and `facet` leave no way to tell the causes apart; name one in `causes`",
                )
            names = factor(shown).relevelled(shown).take(np.repeat(np.arange(len(shown)), len(status)))
            mapping[free] = replace(event, values=names, all_levels=lambda: causes)
        return mapping
