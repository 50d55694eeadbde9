"""Works out what a plot shows: trains its scales, divides its layers into series, and runs their stats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.vector import Floats, Mask
from regpress.figures.layer import Layer, Series, title_of, transposed
from regpress.figures.layer_looks import Looks
from regpress.figures.looks import Palette
from regpress.figures.plot import Plot
from regpress.figures.positions import dodged, in_segments, stacked
from regpress.figures.scales import Levels, Scale
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import GROUPINGS, SIDES, Columns, Side, Variable
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted
from regpress.text.inline import Text

MAX_COLORS = 24
MAX_PANELS = 60
MAX_GROUPS_WITH_STATS = 500


@dataclass(frozen=True, eq=False)
class BuiltPlot:
    """A plot with its scales and series computed, ready to draw."""

    plot: Plot
    x: Scale
    y: Scale
    # Each panel's title, and the label of each group that `color` makes.
    panels: list[Text]
    groups: list[Text]
    series: list[Series]

    def scale(self, side: Side) -> Scale:
        return self.x if side == "x" else self.y

    def places(self, side: Side, panel: int | None = None) -> Floats:
        """Return every finite position on this side, but those of guides."""
        return _places(self.series, side, panel)


def _places(all_series: list[Series], side: Side, panel: int | None) -> Floats:
    shown = [series for series in all_series if series.layer.role != "guide" and panel in (None, series.panel)]
    pieces = [values for series in shown for name, values in series.columns.items() if name.startswith(side)]
    places = np.concatenate([np.empty(0), *pieces])
    return places[np.isfinite(places)]


def build(plot: Plot, palette: Palette, warn: Warn) -> BuiltPlot:
    """Compute a plot's scales and series.

    Raise a fault if its layers do not fit together, and warn of rows that are not shown.
    """
    with blame(plot):
        return _PlotBuilder(plot, warn).built(palette)


def with_shared_colors(plots: Sequence[BuiltPlot], palette: Palette) -> list[BuiltPlot]:
    """Return the plots of one figure, restyled so that a level which several of them show looks the same in each."""
    # Plots that have a level in common, directly or through others, number their levels together.
    families: list[list[Text]] = []
    for plot in plots:
        related = [family for family in families if set(family) & set(plot.groups)]
        families = [family for family in families if family not in related]
        families.append(list(dict.fromkeys(label for family in (*related, plot.groups) for label in family)))
    positions = {label: position for family in families for position, label in enumerate(family)}
    recoloured = []
    for built in plots:
        looks = Looks(built.plot.layers, [positions[label] for label in built.groups], palette)
        series = [replace(series, look=looks.of(series.layer, series.group)) for series in built.series]
        recoloured.append(built if built.plot.is_shaded else replace(built, series=series))
    return recoloured


def _take_rows(columns: Columns, rows: Mask | np.ndarray) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _scale(plot: Plot, side: Side) -> Scale:
    layers = plot.layers
    variables = [variable for layer in layers for variable in layer.positions(side).values()]
    as_categories = {layer.mapping[side].source for layer in layers if layer.has_categories and layer.base == side}
    return Scale(side, plot.axis(side), variables, title_of(layers, side), as_categories)


class _PlotBuilder:
    def __init__(self, plot: Plot, warn: Warn) -> None:
        self.plot = plot
        self.warn = warn
        self.x = _scale(plot, "x")
        self.y = _scale(plot, "y")
        self.scales = {"x": self.x, "y": self.y}
        self.colors = Levels(MAX_COLORS)
        self.panels = Levels(MAX_PANELS)
        self.warned: set[str] = set()

    def built(self, palette: Palette) -> BuiltPlot:
        layers = self.plot.layers
        # Constants come last, so that they find all the categories of an axis.
        usable = {layer: self._usable_variables(layer) for layer in sorted(layers, key=_is_constant)}
        self._arrange_levels([mapping for mapping in usable.values() if mapping])
        placed = {
            layer: None if mapping is None else self._numeric_columns(layer, mapping)
            for layer, mapping in usable.items()
        }
        has_rows = any(columns is not None and layer.role != "guide" for layer, columns in placed.items())
        lacks_categories = any(scale.kind == "categories" and not scale.categories for scale in self.scales.values())
        if not has_rows or lacks_categories:
            raise Fault("nothing_to_draw", "no row has values to draw; check the columns and the `filter` steps")
        for scale in self.scales.values():
            # This raises a fault if a break is not a position on its axis.
            scale.break_places()
        groups = self.colors.labels
        looks = Looks(layers, range(len(groups)), palette.shaded(len(groups)) if self.plot.is_shaded else palette)
        found: list[Series] = []
        # A function comes last, so that it can span the others.
        for layer in sorted(layers, key=lambda layer: bool(layer.stat and layer.stat.spans_the_axis)):
            if (columns := placed[layer]) is not None:
                with blame(layer):
                    found += self._series(layer, columns, looks, found)
        found.sort(key=lambda series: layers.index(series.layer))
        positioned = in_segments(stacked(dodged(found, self.scales)))
        return BuiltPlot(self.plot, self.x, self.y, self.panels.labels or [Text()], groups, positioned)

    def _warn_once(self, notice: Notice) -> None:
        """Give a warning unless it was already given, since several layers often draw the same rows."""
        if notice.message not in self.warned:
            self.warned.add(notice.message)
            self.warn(notice)

    def _usable_variables(self, layer: Layer) -> dict[str, Variable] | None:
        """Return the layer's variables in the rows that can be drawn, or None if there are no such rows."""
        usable = self._usable(layer)
        return {name: variable.take(usable) for name, variable in layer.mapping.items()} if usable.any() else None

    def _arrange_levels(self, mappings: Sequence[dict[str, Variable]]) -> None:
        variables = [pair for mapping in mappings for pair in mapping.items()]
        for aesthetic, levels in (("color", self.colors), ("facet", self.panels)):
            levels.arrange([variable for name, variable in variables if name == aesthetic])
        for side, scale in self.scales.items():
            scale.arrange([variable for name, variable in variables if name.startswith(side)])

    def _numeric_columns(self, layer: Layer, mapping: dict[str, Variable]) -> Columns:
        """Return the layer's variables as numbers: positions on the axes, or indexes of groups and panels."""
        columns = {}
        for name, variable in mapping.items():
            with blame(layer):
                if name == "color":
                    columns[name] = self.colors.add(variable)
                elif name == "facet":
                    columns[name] = self.panels.add(variable)
                elif name == "group":
                    columns[name] = variable.values.as_factor().codes.astype(float)
                elif scale := self.scales.get(name[0]):
                    columns[name] = np.where(scale.has_place_for(variable), scale.places(variable), np.nan)
                else:
                    columns[name] = variable.values.values
        self._warn_of_limits(layer, columns)
        return columns

    def _usable(self, layer: Layer) -> Mask:
        needed = [name for name in layer.mapping if name not in GROUPINGS]
        if "x" in needed and "y" in needed:
            # A row without its interval is still drawn.
            needed = [name for name in needed if not name.endswith(("min", "max"))]
        complete = np.ones(layer.rows, dtype=bool)
        for name in needed:
            variable = layer.mapping[name]
            scale = self.scales.get(name[0])
            complete &= scale.has_place_for(variable) if scale else ~variable.values.missing
        self._warn_of_missing(layer, int((~complete).sum()))
        if layer.stat and layer.stat.keeps_gaps and complete.any():
            return self.x.has_place_for(layer.mapping["x"])
        return complete

    def _warn_of_missing(self, layer: Layer, lost: int) -> None:
        if layer.role == "guide" and layer.place is None:
            # The line at zero that a preset adds has no place on a log scale.
            return
        if layer.rows == 0:
            self._warn_once(Notice("empty_layer", "a layer has no rows to draw; check its `filter` steps", at=layer))
        if lost:
            self._warn_once(
                Notice(
                    "rows_not_drawn",
                    "left out {rows} with a missing value, or one that the axis cannot show; "
                    "a `drop_na` or `filter` step leaves them out in silence",
                    rows=counted(lost, "row"),
                    at=layer,
                )
            )

    def _warn_of_limits(self, layer: Layer, columns: Columns) -> None:
        if (layer.role == "guide" and layer.place is None) or (layer.stat and not layer.stat.shows_each_row):
            return
        outside = np.any([self.scales[side].is_outside(columns[side]) for side in SIDES if side in columns], axis=0)
        if outside.any() and layer.role == "guide":
            wording = "the limits hide this reference line; widen them, or remove it"
            self.warn(Notice("line_beyond_limits", wording, at=layer))
        elif outside.any():
            self._warn_once(
                Notice(
                    "rows_beyond_limits",
                    "the limits hide {rows}, which fits and summaries still use; "
                    "widen the limits, or drop the rows with a `filter` step",
                    rows=counted(int(outside.sum()), "row"),
                    at=layer,
                )
            )

    def _series(self, layer: Layer, columns: Columns, looks: Looks, earlier: list[Series]) -> list[Series]:
        stat = layer.stat and layer.stat.for_layer(self._for_stat(layer, columns))
        is_free = self.plot.facets.free_scales
        found = []
        for panel in range(max(len(self.panels.labels), 1)):
            # A layer without the facet's column is drawn in every panel.
            in_panel = _take_rows(columns, columns["facet"] == panel) if "facet" in columns else columns
            if any(len(values) == 0 for values in in_panel.values()):
                continue
            if layer.stat and is_free:
                stat = layer.stat.for_layer(self._for_stat(layer, in_panel))
            groups = np.unique(in_panel["color"]).astype(int).tolist() if "color" in columns else [None]
            for group in groups:
                in_group = in_panel if group is None else _take_rows(in_panel, in_panel["color"] == group)
                label = Text() if group is None else self.colors.labels[group]
                span = self._span(earlier, panel) if stat and stat.spans_the_axis else None
                context = Context(self.x, span, label or self._panel_title(panel), self.warn)
                result = self._computed(layer, stat, in_group, context) if stat else in_group
                if result is not None:
                    look = looks.of(layer, group)
                    found.append(Series(layer, result, look, panel, group, label, is_alone=len(groups) == 1))
        return found

    def _panel_title(self, panel: int) -> Text:
        return self.panels.labels[panel] if self.panels.labels else Text()

    def _span(self, earlier: list[Series], panel: int) -> tuple[float | None, float | None]:
        """Return the ends of the horizontal axis: its limits, or else the range of the other layers."""
        places = _places(earlier, "x", panel if self.plot.facets.free_scales else None)
        low, high = self.x.limits
        if len(places) and places.min() < places.max():
            return (places.min() if low is None else low, places.max() if high is None else high)
        return low, high

    def _for_stat(self, layer: Layer, columns: Columns) -> Columns:
        """Return the columns as a stat takes them: as distances along the axes, with the layer's base as x."""
        linear = dict(columns)
        for name, values in columns.items():
            if scale := self.scales.get(name[0]):
                linear[name] = scale.to_linear(values)
        return transposed(linear) if layer.is_horizontal else linear

    def _from_stat(self, layer: Layer, result: Columns) -> Columns:
        columns = transposed(result) if layer.is_horizontal else dict(result)
        for name, values in columns.items():
            # What a stat adds, such as a count, is a value rather than a distance.
            if name[0] in self.scales and name[0] in layer.mapping:
                columns[name] = self.scales[name[0]].from_linear(values)
        return columns

    def _computed(self, layer: Layer, stat: Stat, columns: Columns, context: Context) -> Columns | None:
        given = self._for_stat(layer, columns)
        if "group" not in given or stat.takes_groups:
            result = stat.compute(given, context)
            return result and self._from_stat(layer, result)
        pieces = []
        for group in self._groups(layer, given["group"]):
            if result := stat.compute(_take_rows(given, given["group"] == group), context):
                pieces.append({**result, "group": np.full(len(result["x"]), group)})
        if not pieces:
            return None
        shared = [name for name in pieces[0] if all(name in piece for piece in pieces)]
        return self._from_stat(layer, {name: np.concatenate([piece[name] for piece in pieces]) for name in shared})

    @staticmethod
    def _groups(layer: Layer, codes: Floats) -> Floats:
        groups = np.unique(codes)
        if len(groups) > MAX_GROUPS_WITH_STATS:
            source = layer.mapping["group"].source
            raise Fault(
                "too_many_groups",
                "{name} has {count:,} values, and this layer takes at most {most}; filter the rows, or remove `group`",
                name=source,
                count=len(groups),
                most=MAX_GROUPS_WITH_STATS,
                at=source,
            )
        return groups


def _is_constant(layer: Layer) -> bool:
    return all(variable.is_constant for side in SIDES for variable in layer.positions(side).values())
