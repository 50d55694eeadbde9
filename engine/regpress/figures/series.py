"""Rows divided into panels and series, for the figures that draw data."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.expressions.evaluate import check_calls, column
from regpress.expressions.parser import parse
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.figures.base import CHARACTERS_PER_INCH, Canvas, WithAxes, usual_columns
from regpress.figures.theme import Style, lettering, style
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import Filled, key
from regpress.text.inline import Text

_MOST_SERIES, _MOST_PANELS, _MOST_CATEGORIES = 24, 60, 120


@dataclass(frozen=True, eq=False)
class Series:
    axes: Any
    rows: Mask
    label: Text
    index: int
    count: int

    @property
    def style(self) -> Style:
        return style(self.index)


def variable(source: str, frame: Frame, inputs: Inputs) -> Vector:
    """A column by its name, however odd, or an expression."""
    with blame(source):
        if name := match_column(source, frame.columns):
            return frame.columns[name].trusted()
        check_calls(tree := parse(str(source)), inputs.params)
        return column(tree, frame.scope(inputs.params, warn=inputs.warn)).trusted()


def _groups(values: Vector, name: str, labels: Labels, rows: Mask, most: int, headed: bool = False) -> dict[Text, Mask]:
    own = values.as_factor()
    if len(levels := own.take(rows).used_levels()) > most:
        raise Fault(
            "too_many_series",
            "{name} has {levels_count:,} values, and at most {most} can be told apart; group them with cut()",
            name=name,
            levels_count=len(levels),
            most=most,
            at=name,
        )
    title = labels.term_named if name == "term" else partial(labels.group if headed else labels.level, name)
    groups: dict[Text, Mask] = {}
    for level in levels:
        groups[title(level)] = groups.get(title(level), False) | (rows & (own.values == own.levels.index(level)))
    return groups | ({Text("Missing"): rows & own.missing} if (rows & own.missing).any() else {})


def categories(values: Vector, name: str, labels: Labels, rows: Mask) -> tuple[Floats, list[Text]]:
    """Each row's place among the categories, and their labels."""
    groups, places = _groups(values, name, labels, rows, _MOST_CATEGORIES), np.full(len(values), np.nan)
    for index, members in enumerate(groups.values()):
        places[members] = index
    return places, list(groups)


def label_categories(axes: Any, names: Sequence[Text], inches: float) -> None:
    room = inches * CHARACTERS_PER_INCH * 0.9 / len(names)
    if max(len(word) for name in names for word in str(name).split() or [""]) <= room:
        axes.set_xticks(range(len(names)), [lettering(name, room) for name in names])
    else:
        angle, size = (40, 9) if room > 3.5 else (90, min(9, inches * 60 / len(names)))
        texts = [lettering(name, 28) for name in names]
        axes.set_xticks(
            range(len(names)), texts, rotation=angle, ha="right", va="center", rotation_mode="anchor", size=size
        )
    axes.grid(False, axis="x")


def mark_axis(axes: Any, side: str, values: Vector, inches: float) -> None:
    from matplotlib import dates, ticker

    axis, finite = getattr(axes, f"{side}axis"), values.values[np.isfinite(values.values)]
    if values.kind == "date":
        axis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=max(int(inches * 1.5), 4)))
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif (finite[:10_000] % 1 == 0).all():
        axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


class OfSeries(WithAxes, OfRows):
    color: Filled | None = key(None, "A column whose groups get their own colour, dashes and marker.")
    facet: Filled | None = key(None, "A column whose groups get their own panel.")
    facet_columns: int | None = key(None, "Panels in a row.", ge=1, le=12)
    free_scales: bool = key(False, "Let each panel have its own axes.")

    def usual_height(self, inputs: Inputs) -> float:
        count = len(variable(self.facet, self.frame(inputs), inputs).used_levels()) if self.facet else 1
        columns = self.facet_columns or usual_columns(max(count, 1))
        return max(
            super().usual_height(inputs),
            min(math.ceil(count / columns) * min(self.width / columns * 0.8, 2.2) + 0.6, 8),
        )

    def usable(self, inputs: Inputs, **values: Vector) -> Mask:
        """The rows that have a place on each of these axes."""
        rows = np.all([np.isfinite(own.values) for own in values.values()], axis=0)
        for side, own in values.items():
            rows &= own.values > 0 if getattr(self, f"{side}_scale") == "log" else True
        if not rows.any():
            raise Fault("nothing_to_draw", "no row has values to draw; check the columns and the `filter` steps")
        if lost := int((~rows).sum()):
            inputs.warn(
                Notice(
                    "rows_not_drawn",
                    "left out {rows} with a missing value, or one that the axis cannot show",
                    rows=counted(lost, "row"),
                )
            )
        return rows

    def series(
        self, canvas: Canvas, frame: Frame, rows: Mask, labels: Labels, color: str | None
    ) -> tuple[list[Any], list[Series]]:
        def divided(name: str | None, most: int, headed: bool = False) -> dict[Text, Mask]:
            if not name:
                return {Text(): rows}
            return _groups(variable(name, frame, canvas.inputs), name, labels, rows, most, headed)

        facets, colors = divided(self.facet, _MOST_PANELS, headed=True), divided(color, _MOST_SERIES)
        panels = canvas.panels(len(facets), self.facet_columns, not self.free_scales)

        def each() -> Iterator[Series]:
            for axes, (title, in_panel) in zip(panels, facets.items()):
                axes.set_title(lettering(title, self.panel_inches(canvas, axes) * CHARACTERS_PER_INCH))
                axes.grid(True)
                for index, (label, members) in enumerate(colors.items()):
                    if (in_panel & members).any():
                        yield Series(axes, in_panel & members, label, index, len(colors))

        return panels, sorted(each(), key=lambda series: series.index)

    @staticmethod
    def panel_inches(canvas: Canvas, axes: Any) -> float:
        return (canvas.width - 0.6) / axes.get_gridspec().ncols

    def places(
        self, canvas: Canvas, panels: Sequence[Any], source: str, x: Vector, labels: Labels, rows: Mask
    ) -> Floats:
        """Sets up the horizontal axis for numbers, dates or categories, and gives each row's place on it."""
        if not x.is_categorical and x.kind != "logical":
            for axes in panels:
                mark_axis(axes, "x", x, self.panel_inches(canvas, axes))
            return x.values
        places, names = categories(x, source, labels, rows)
        for axes in panels:
            label_categories(axes, names, self.panel_inches(canvas, axes))
            axes.set_xlim(-0.6, len(names) - 0.4)
        return places

    def legend_heading(self, canvas: Canvas, labels: Labels, color: str | None) -> Text:
        if color and color == self.facet:
            canvas.keys.clear()
        return labels.expression(color) if color and color not in ("model", "contrast") else Text()

    def by(self, labels: Labels) -> Text:
        names = [labels.expression(name) for name in dict.fromkeys((self.color, self.facet)) if name]
        return ", by " + names[0] + (" and " + names[1] if names[1:] else "") if names else Text()


class OfPairs(OfSeries):
    x: Filled = key(..., "The column or expression on the horizontal axis.")
    y: Filled = key(..., "The column or expression on the vertical axis.")

    def pairs(self, inputs: Inputs) -> tuple[Frame, Vector, Vector, Labels]:
        frame = self.frame(inputs)
        x, y = variable(self.x, frame, inputs), variable(self.y, frame, inputs)
        with blame(self.y):
            y.numbers()
        return frame, x, y, self.labelling(inputs, frame.labels)


def cloud(axes: Any, x: Floats, y: Floats, color: str, marker: str = "o", faint: float = 1.0) -> Any:
    """Points, smaller and fainter as there are more of them."""
    size = float(np.interp(np.log10(max(len(x), 1)), [1.5, 3, 5, 6], [4.5, 2.8, 1.2, 0.7]))
    alpha = float(np.interp(np.log10(max(len(x), 1)), [1.5, 3, 5, 6], [0.85, 0.4, 0.12, 0.04])) * faint
    return axes.plot(x, y, linestyle="", marker=marker, markersize=size, markeredgewidth=0, color=color, alpha=alpha)[0]
