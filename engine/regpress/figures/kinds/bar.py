"""Bars for categories."""

from dataclasses import replace

from regpress.figures.base import OfSeries
from regpress.figures.geoms.points import Whiskers
from regpress.figures.layer import Layer
from regpress.figures.layers.bars import bar_layer
from regpress.figures.layers.points import band_words
from regpress.figures.looks import INK
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.scales import MAX_NAMED_TIMES, time_notation
from regpress.figures.variables import Side
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.text.catalogue import phrase


class Bar(OfSeries):
    """A bar for each category, side by side within it by `color`."""

    x: ColumnExpression = key(..., "The column of categories.")
    y: ColumnExpression | None = key(None, "The column of heights, one row for each bar; without it, rows are counted.")
    interval: tuple[ColumnExpression, ColumnExpression] | None = key(
        None, "Two columns for whiskers, as [conf_low, conf_high]."
    )
    horizontal: bool | None = key(None, "Lay the bars on their sides; by default, when their labels need the room.")
    stacked: bool = key(False, "Pile the colours up, rather than setting them side by side.")

    def check(self) -> None:
        super().check()
        if self.interval and not self.y:
            raise Fault("interval_without_heights", "`interval` goes with `y`; name the column of heights")
        if self.interval and self.stacked:
            raise Fault("interval_when_stacked", "stacked bars have no place for an `interval`; remove one of the two")

    @property
    def _sides(self) -> tuple[Side, Side]:
        """The axis of the categories and the axis of the heights."""
        return ("y", "x") if self.horizontal else ("x", "y")

    def mapping(self) -> dict[str, str | None]:
        base, side = self._sides
        return {**super().mapping(), base: self.x, side: self.y}

    def _whiskers(self, rows: Rows, low: str, high: str) -> Layer:
        base, side = self._sides
        ends = {f"{side}min": low, f"{side}max": high}
        mapping = rows.mapped(**{base: self.x, side: self.y}, **ends)
        return Layer(
            Whiskers(is_horizontal=bool(self.horizontal)),
            mapping | {name: mapping[name].numeric() for name in (side, *ends)},
            role="support",
            interval=band_words(rows, low, high),
            is_horizontal=bool(self.horizontal),
            color=INK,
        )

    def preset(self, rows: Rows) -> Plot:
        base, side = self._sides
        mapping = rows.mapped(**{base: self.x, side: self.y})
        self.check_effect("stacked", self.color, "piles up the groups of a `color`")
        bars = bar_layer(mapping, is_horizontal=bool(self.horizontal), is_stacked=self.stacked)
        places = mapping[base].values
        is_time = (places.kind == "date" and bool(self.y)) or time_notation(places, base) is not None
        is_long_history = is_time and len(places.used_levels()) > MAX_NAMED_TIMES
        layers = [replace(bars, has_categories=self.horizontal or not is_long_history)]
        if self.interval:
            layers.append(self._whiskers(rows, *self.interval))
        heights = self.axis_words(side, rows.title(self.y) if self.y else phrase("figures.count"))
        description = phrase("figures.for_each", y=heights, x=self.axis_words(base, rows.title(self.x)))
        return Plot(tuple(layers), self.by(description, rows), may_turn=self.horizontal is None)
