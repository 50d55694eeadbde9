"""Works out what a plot shows: trains its scales, divides its layers into series, and runs their stats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Mask, number
from regpress.figures import aesthetics
from regpress.figures.aesthetics import Aesthetics, with_gradients
from regpress.figures.distant_values import zoom_of
from regpress.figures.layer import Layer, Series, title_of, transposed
from regpress.figures.layer_looks import Looks
from regpress.figures.level_looks import ColumnLevels
from regpress.figures.looks import Look, Palette
from regpress.figures.plot import Plot
from regpress.figures.positions import positioned
from regpress.figures.scales import MAX_COLORS, Levels, Scale
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import FACETS, GROUPINGS, SIDES, Columns, Side, Variable
from regpress.notices.faults import Fault, blame
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted, suggest
from regpress.text.inline import Text, joined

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
    levels: ColumnLevels
    aesthetics: Aesthetics
    # If the panels form a grid by two variables, the headings of its rows. Only the first row then has titles.
    row_headings: list[Text]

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
        return _PlotBuilder(with_gradients(plot), palette, warn).built()


def with_shared_colors(plots: Sequence[BuiltPlot], palette: Palette) -> list[BuiltPlot]:
    """Return the plots of one figure, restyled so that a level which several of them show looks the same in each."""
    # Plots that have a level in common, directly or through others, number their levels together.
    families: list[list[BuiltPlot]] = []
    for plot in (plot for plot in plots if plot.groups and not (plot.plot.is_shaded or plot.plot.colors.in_order)):
        related = [family for family in families if any(set(other.groups) & set(plot.groups) for other in family)]
        families = [family for family in families if family not in related]
        families.append([*(other for family in related for other in family), plot])
    restyled = {}
    for family in (family for family in families if len(family) > 1):
        levels = reduce(ColumnLevels.merged, (built.levels for built in family))
        shared = reduce(Palette.overridden, (built.plot.colors for built in family), palette)
        for built in family:
            looks = _looks(built.plot, levels, built.groups, shared.overridden(built.plot.colors))
            series = [
                replace(series, look=looks.of(series.layer, series.group))
                if "color" in series.layer.mapping
                else series
                for series in built.series
            ]
            restyled[built] = replace(built, series=series)
    return [restyled.get(built, built) for built in plots]


def _looks(plot: Plot, levels: ColumnLevels, groups: Sequence[Text], palette: Palette) -> Looks:
    of_levels = levels.looks(palette.shaded(len(groups)) if plot.is_shaded and not plot.colors.in_order else palette)
    return Looks(plot.layers, [of_levels[label] for label in groups], palette)


def _take_rows(columns: Columns, rows: Mask | np.ndarray) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _scale(plot: Plot, side: Side) -> Scale:
    layers = plot.layers
    # Rectangles come last, so that the data decide what kind of axis it is.
    in_turn = sorted(layers, key=lambda layer: layer.geom.has_open_ends)
    variables = [variable for layer in in_turn for variable in layer.positions(side).values()]
    as_categories = {layer.mapping[side].source for layer in layers if layer.has_categories and layer.base == side}
    return Scale(side, plot.axis(side), variables, title_of(layers, side), as_categories)


class _PlotBuilder:
    def __init__(self, plot: Plot, palette: Palette, warn: Warn) -> None:
        self.plot = plot
        self.palette = palette.overridden(plot.colors)
        self.warn = warn
        self.x = _scale(plot, "x")
        self.y = _scale(plot, "y")
        self.scales = {"x": self.x, "y": self.y}
        self.colors = Levels(MAX_COLORS)
        self.facets = {name: Levels(MAX_PANELS) for name in FACETS}
        self.warned: set[str] = set()
        # Constants come last, so that they find all the categories of an axis.
        usable = {layer: self._usable_variables(layer) for layer in sorted(plot.layers, key=_is_constant)}
        self.mappings = {layer: mapping for layer, mapping in usable.items() if mapping is not None}
        self.aesthetics = Aesthetics(self.mappings, self.palette, plot.colors.in_order)

    def built(self) -> BuiltPlot:
        layers = self.plot.layers
        self._arrange_levels(list(self.mappings.values()))
        placed = {layer: self._numeric_columns(layer, mapping) for layer, mapping in self.mappings.items()}
        has_rows = any(layer.role != "guide" for layer in placed)
        lacks_categories = any(scale.kind == "categories" and not scale.categories for scale in self.scales.values())
        if not has_rows or lacks_categories:
            raise Fault("nothing_to_draw", "no row has values to draw; check the columns and the `filter` steps")
        for scale in self.scales.values():
            # This raises a fault if a break is not a position on its axis.
            scale.break_places()
        groups = self.colors.labels
        levels = self._color_levels()
        looks = _looks(self.plot, levels, groups, self.palette)
        found: list[Series] = []
        # A function comes last, so that it can span the others.
        for layer in sorted(layers, key=lambda layer: bool(layer.stat and layer.stat.spans_the_axis)):
            if (columns := placed.get(layer)) is not None:
                with blame(layer):
                    found += self._series(layer, columns, looks, found)
        found.sort(key=lambda series: layers.index(series.layer))
        plot = self.plot
        headings, titles = self.facets["facet_row"].labels, self.facets["facet"].labels or [Text()]
        if headings:
            plot = replace(plot, facets=replace(plot.facets, columns=len(titles)))
            titles = titles + [Text()] * len(titles) * (len(headings) - 1)
        series = positioned(found, self.scales)
        return BuiltPlot(plot, self.x, self.y, titles, groups, series, levels, self.aesthetics, headings)

    def _color_levels(self) -> ColumnLevels:
        """Return the levels of the colour columns, and warn of any that the figure's `colors` names in vain."""
        variables = [mapping["color"] for mapping in self.mappings.values() if "color" in mapping]
        colors = self.plot.colors
        everything = ColumnLevels.of(variables, self.colors.labels)
        names = [name for label, level in everything.levels.items() for name in (level.name, str(label))]
        names += [str(layer.label) for layer in self.plot.layers if layer.label]
        for level in colors.by_level if self.plot.sets_colors else ():
            if level.casefold() not in map(str.casefold, names):
                wording = "`colors` names {level:quoted}, which is no level of the figure's `color`; {cure}"
                cure = suggest(level, list(dict.fromkeys(names))) if names else "for numbers, list the colours"
                self.warn(Notice("unknown_color_level", wording, level=level, cure=cure, at=level))
        return everything.only_shown() if colors.in_order or self.plot.is_shaded else everything

    def _panels(self) -> list[tuple[Text, dict[str, int]]]:
        """Return each panel's name for messages, and its position among the levels of each facet, row by row."""
        used = {name: levels.labels for name, levels in self.facets.items() if levels.labels}
        panels = [
            (joined(", ", (label for _, label in cell)), {name: index for name, (index, _) in zip(used, cell)})
            for cell in product(*map(enumerate, used.values()))
        ]
        if len(panels) > MAX_PANELS + 1:
            wording = "the `facet` makes {count:,} panels and the limit is {most}; filter the rows, or group the values"
            raise Fault("too_many_panels", wording, count=len(panels), most=MAX_PANELS)
        return panels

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
        for aesthetic, levels in (("color", self.colors), *self.facets.items()):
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
                elif name in FACETS:
                    columns[name] = self.facets[name].add(variable)
                elif name in aesthetics.NAMES:
                    columns[name] = self.aesthetics.column(name, layer, variable)
                elif name == "group":
                    columns[name] = variable.values.as_factor().codes.astype(float)
                elif scale := self.scales.get(name[0]):
                    beyond = (
                        np.where(variable.values.values > 0, np.inf, -np.inf) if layer.geom.has_open_ends else np.nan
                    )
                    columns[name] = np.where(scale.has_place_for(variable), scale.places(variable), beyond)
                else:
                    columns[name] = variable.values.values
        self._warn_of_limits(layer, columns)
        return columns

    def _usable(self, layer: Layer) -> Mask:
        needed = [name for name in layer.mapping if name not in (*GROUPINGS, "shape")]
        if "x" in needed and "y" in needed:
            # A row without its interval is still drawn.
            needed = [name for name in needed if not name.endswith(("min", "max"))]
        present = {name: self._is_present(layer, name) for name in needed}
        complete = np.all([np.ones(layer.rows, dtype=bool), *present.values()], axis=0)
        self._warn_of_missing(layer, int((~complete).sum()))
        if layer.stat and layer.stat.keeps_gaps and complete.any():
            return np.all([rows for name, rows in present.items() if not name.startswith("y")], axis=0)
        return complete

    def _is_present(self, layer: Layer, name: str) -> Mask:
        variable = layer.mapping[name]
        if name[0] not in self.scales:
            return np.isfinite(variable.values.values)
        return ~variable.values.missing if layer.geom.has_open_ends else self.scales[name[0]].has_place_for(variable)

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
        for panel, (title, cell) in enumerate(self._panels()):
            # A layer without a facet's column is drawn in every panel along that facet.
            matches = [columns[name] == index for name, index in cell.items() if name in columns]
            in_panel = _take_rows(columns, np.all(matches, axis=0)) if matches else columns
            if any(len(values) == 0 for values in in_panel.values()):
                continue
            if layer.stat and is_free:
                stat = layer.stat.for_layer(self._for_stat(layer, in_panel))
            parts = list(_divided(layer, in_panel))
            for shared, in_part in parts:
                series = self._styled(layer, shared, looks)
                span = self._span(earlier, panel) if stat and stat.spans_the_axis else None
                context = Context(self.x, span, series.label or title, self.warn)
                result = self._computed(layer, stat, in_part, context) if stat else in_part
                if result is not None:
                    found.append(replace(series, columns=result, panel=panel, is_alone=len(parts) == 1))
        return found

    def _styled(self, layer: Layer, shared: dict[str, float], looks: Looks) -> Series:
        """Return a series, as yet without rows, for those that share these values of the aesthetics."""
        group = int(shared["color"]) if "color" in shared else None
        look = looks.of(layer, group)
        label = Text() if group is None else self.colors.labels[group]
        gradient = self.aesthetics.gradient if "gradient" in layer.mapping and not layer.color else None
        if "gradient" in shared:
            # Each value is a group with no label, so that it can be stacked and dodged.
            group = len(self.colors.labels) + self.aesthetics.rank_in_gradient(shared["gradient"])
            look = Look(gradient.color(shared["gradient"])) if gradient else look
        alpha, size = shared.get("alpha", layer.alpha), shared.get("size", layer.size)
        return Series(layer, {}, look, group=group, label=label, alpha=alpha, size=size, gradient=gradient)

    def _span(self, earlier: list[Series], panel: int) -> tuple[float | None, float | None]:
        """Return the ends of the horizontal axis: its limits, or else the range of the other layers."""
        shown = [series for series in earlier if series.panel == panel or not self.plot.facets.free_scales]
        zoom = zoom_of(shown, self.x)
        places = self.x.from_linear(np.array(zoom.ends)) if zoom else _places(shown, "x", None)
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


def _divided(layer: Layer, columns: Columns) -> Iterator[tuple[dict[str, float], Columns]]:
    """Yield the rows of each of a layer's series in one panel, after the values that they share."""
    styles = [] if layer.geom.styles_each_row else [name for name in aesthetics.NAMES if name in columns]
    names = [*(["color"] if "color" in columns else []), *styles]
    if not names:
        yield {}, columns
        return
    members = Groups.by([number(columns[name]) for name in names]).rows()
    is_line = layer.stat is not None and layer.stat.keeps_gaps
    if styles and (len(members) > MAX_GROUPS_WITH_STATS or (is_line and len(columns["x"]) < 2 * len(members) > 4)):
        source = layer.mapping[styles[0]].source
        raise Fault(
            "style_of_each_row",
            "{source} has {count:,} values, too many for this layer to draw each apart; "
            "show it in a `point` layer, or group it with cut()",
            source=source,
            count=len(members),
            at=source,
        )
    for rows in members:
        yield {name: float(columns[name][rows[0]]) for name in names}, _take_rows(columns, rows)


def _is_constant(layer: Layer) -> bool:
    return all(variable.is_constant for side in SIDES for variable in layer.positions(side).values())
