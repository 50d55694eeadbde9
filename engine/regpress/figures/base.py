"""The keys that all figures share, and how they are applied to the plot that a kind of figure makes."""

from collections import Counter
from dataclasses import replace
from typing import ClassVar, Literal, Self

from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.expressions.vector import constant, text
from regpress.figures.aesthetics import gradient_sources
from regpress.figures.descriptions import by_groups
from regpress.figures.diagrams import Diagram
from regpress.figures.geoms.lines import Areas, Lines
from regpress.figures.geoms.points import Whiskers
from regpress.figures.layer import Layer
from regpress.figures.layers import LayerSpecs
from regpress.figures.layers.base import PURPOSE_OF_GROUP
from regpress.figures.layers.rules import guide_layer
from regpress.figures.plot import Arrangement, Facets, Plot
from regpress.figures.rows import ColumnExpression, Rows, models_read_by, written_date
from regpress.figures.variables import Axis, Side, Variable, facet_mapping
from regpress.notices.faults import Fault, blame
from regpress.spec.colors import Colors
from regpress.spec.cut_values import check_whole_number
from regpress.spec.formats import NamedFormat
from regpress.spec.params import natural_value
from regpress.spec.parts import Filled, Key, Many, Part, Prose, Reference, Word, key
from regpress.spec.theme import MAX_FONT_SIZE, MIN_FONT_SIZE, GridLines, LegendPlace, Theme
from regpress.text.inline import BREAK, Text

MAX_LAYERS = 30
_GRIDDED_SIDES: dict[bool | GridLines, tuple[Side, ...]] = {
    "both": ("x", "y"),
    "x": ("x",),
    "y": ("y",),
    "none": (),
    False: (),
}


class FigureSpec(Part):
    """A figure as a spec declares it. Each kind is a preset that returns a `Plot`, or an `Arrangement` of them."""

    kind: Word = key(..., "The kind of figure.")
    caption: Prose = key(Text(), "The caption in a document; by default, what the figure shows.")
    alt: Prose = key(Text(), "A description for readers who cannot see the figure.")
    title: Prose = key(Text(), "A title inside the figure.")
    subtitle: Prose = key(Text(), "A line under the title.")
    notes: Many[Prose] = key((), "Notes at the foot of the figure, such as the source; [] for none of the theme's.")
    labels: dict[Key, Prose] = key({}, "Labels for this figure alone, over the spec's.")
    width: float = key(6, "The width in inches.", ge=1.5, le=30)
    height: float | None = key(
        None, "The height in inches; by default the golden ratio, or more where the text needs it.", ge=1, le=30
    )
    font_size: float | None = key(
        None,
        "The size of type in points, which lines follow; by default, 8 in a column and 18 on a slide.",
        ge=MIN_FONT_SIZE,
        le=MAX_FONT_SIZE,
    )
    formats: Many[Literal["pdf", "png", "svg", "tiff", "eps"]] = key(("pdf", "png"), "The files to write to plots/.")
    dpi: int = key(300, "Dots per inch of a PNG or TIFF, and of dense clouds of points in a PDF or SVG.", ge=50, le=600)

    def check(self) -> None:
        if self.given("alt") and not self.alt:
            raise Fault("empty_alt", "`alt` is empty, and every figure needs a description; write one, or remove it")

    def with_labels(self, labels: dict[Key, Prose]) -> Self:
        """Return a copy of the figure that uses these labels wherever it has none of its own."""
        spec = self.model_copy(update={"labels": labels | self.labels})
        spec._from_defaults |= {"labels"}
        return spec

    def with_theme(self, theme: Theme) -> Self:
        """Return a copy of the figure with the theme's size of type and notes, unless it has its own."""
        return self.model_copy(
            update={name: getattr(theme, name) for name in ("font_size", "notes") if not self.given(name)}
        )

    def references(self) -> list[Reference]:
        return [*super().references(), *models_read_by(self)]

    def plot(self, inputs: Inputs) -> Plot | Arrangement | Diagram:
        raise NotImplementedError

    def titled_plot(self, inputs: Inputs) -> Plot | Arrangement | Diagram:
        with blame(self):
            plot = self.plot(inputs)
        notes = Text(BREAK.join(note.source for note in self.notes))
        return replace(plot, title=self.title, subtitle=self.subtitle, notes=notes)


class AxisValue(Filled):
    """A limit or a break: a number, a date, a period or a category."""

    check_whole = staticmethod(check_whole_number)


def _on_axis(word: AxisValue) -> Variable:
    value = written_date(word) or natural_value(str(word))
    return Variable(text([word]) if isinstance(value, str | bool) else constant(value), source=word, is_constant=True)


def _bar_color(layers: list[Layer]) -> str | None:
    """Return the colour column of the first layer that is stacked or dodged, or None."""
    leading = (layer for layer in layers if layer.position != "identity" and "color" in layer.mapping)
    return next((layer.mapping["color"].source for layer in leading), None)


def _check_intervals_on_stacks(layers: list[Layer]) -> None:
    coloured = [layer for layer in layers if "color" in layer.mapping]
    whiskers = next((layer for layer in coloured if isinstance(layer.geom, Whiskers)), None)
    if whiskers and any(layer.position == "stack" for layer in coloured):
        raise Fault(
            "interval_when_stacked",
            "stacked segments have no place for an `errorbar` each; remove `stacked`, or give the layer rows with the "
            "totals' intervals and `color: none`",
            at=whiskers,
        )


def _has_named_lines(layers: list[Layer]) -> bool:
    """Return whether any line or area has a name, which those that a gradient colours do not."""
    unnamed = gradient_sources(layers)
    return any(
        layer.label or ("color" in layer.mapping and layer.mapping["color"].source not in unnamed)
        for layer in layers
        if isinstance(layer.geom, Lines | Areas)
    )


def _label_similar_layers(layers: list[Layer], unnamed: list[Layer]) -> list[Layer]:
    """Return the layers, labelling with its column each one that would otherwise look like another."""

    def is_nameless(layer: Layer) -> bool:
        shows_a_column = "y" in layer.mapping and not layer.mapping["y"].is_constant
        is_distinguished = bool(layer.label or layer.color or layer.linetype) or "color" in layer.mapping
        return layer.role == "data" and shows_a_column and not is_distinguished and layer not in unnamed

    nameless = [layer for layer in layers if is_nameless(layer)]
    columns = Counter(geom for geom, _ in {(type(layer.geom), layer.mapping["y"].title) for layer in nameless})
    return [
        replace(layer, label=layer.mapping["y"].title) if layer in nameless and columns[type(layer.geom)] > 1 else layer
        for layer in layers
    ]


class WithAxes(FigureSpec):
    """A figure with axes. A subclass defines `rows` and `preset`, and the keys here are applied to that plot."""

    layers: LayerSpecs = key((), "More things to draw on the same axes, each a `geom`.", max_length=MAX_LAYERS)
    colors: Colors = key(Colors(), "Colours for levels, as {female: orange}, or a list to take in order.")
    x_label: Prose | None = key(None, "The horizontal axis's label.")
    y_label: Prose | None = key(None, "The vertical axis's label.")
    x_limits: tuple[AxisValue | None, AxisValue | None] | None = key(
        None, "The horizontal range shown; fits still use every row."
    )
    y_limits: tuple[AxisValue | None, AxisValue | None] | None = key(
        None, "The vertical range shown; null leaves an end free."
    )
    x_breaks: Many[AxisValue] = key((), "Where the horizontal axis has ticks; [] for none.", max_length=200)
    y_breaks: Many[AxisValue] = key((), "Where the vertical axis has ticks; [] for none.", max_length=200)
    x_scale: Literal["linear", "log"] | None = key(None, "The horizontal scale; by default linear, but log for ratios.")
    y_scale: Literal["linear", "log"] | None = key(None, "The vertical scale.")
    x_format: NamedFormat | None = key(
        None, "How horizontal ticks are written: percent, change, thousands, compact, a currency or a date pattern."
    )
    y_format: NamedFormat | None = key(None, "How vertical ticks are written.")
    hline: Many[ColumnExpression] = key((), "Horizontal reference lines.", max_length=200)
    vline: Many[ColumnExpression] = key((), "Vertical reference lines.", max_length=200)
    axes: bool = key(True, "Draw the axes, with their ticks, titles and grid lines.")
    grid: bool | GridLines | None = key(None, "The axes that have grid lines; false for none.")
    legend: LegendPlace | None = key(
        None, "Where the legend goes. `direct` labels lines at their ends, as is the default for six or more."
    )
    legend_title: Prose | None = key(None, "The legend's title.")

    def rows(self, inputs: Inputs) -> Rows:
        """Return the rows and the default mapping that the figure's layers start from."""
        return self.rows_of(None, inputs)

    def preset(self, rows: Rows) -> Plot:
        raise NotImplementedError

    def plot(self, inputs: Inputs) -> Plot | Arrangement:
        rows = self.rows(inputs)
        return self.finished(self.preset(rows), rows)

    def rows_of(self, frame: Frame | None, inputs: Inputs, **mapping: str | None) -> Rows:
        return Rows(
            frame,
            inputs,
            spec_labels={**inputs.labels, **self.labels},
            defaults={name: source for name, source in mapping.items() if source},
            has_density_layer=any(layer.is_density for layer in self.layers),
            colors_each_row=any(layer.colors_each_row for layer in self.layers),
        )

    def axis_words(self, side: Side, usual: Text) -> Text:
        """Return the name of an axis for descriptions: the figure's label for it, or else `usual`."""
        return (self.x_label if side == "x" else self.y_label) or usual

    def finished(self, plot: Plot, rows: Rows) -> Plot:
        """Return the plot with this figure's layers, reference lines, axes and legend added."""
        added = [spec.built(rows) for spec in self.layers]
        if bar_color := _bar_color([*plot.layers, *added]):
            beside_bars = replace(rows, bar_color=bar_color)
            added = [
                spec.built(beside_bars) if spec.follows_bars and "color" not in layer.mapping else layer
                for spec, layer in zip(self.layers, added)
            ]
        guides = [
            *(guide_layer(rows, "y", source) for source in self.hline),
            *(guide_layer(rows, "x", source) for source in self.vline),
        ]
        unnamed = [layer for spec, layer in zip(self.layers, added) if spec.is_unnamed]
        layers = _label_similar_layers([*plot.layers, *added, *guides], unnamed)
        self.check_effects(layers, rows)
        theme = rows.inputs.theme
        grid = theme.grid if self.grid is None else self.grid
        return replace(
            plot,
            layers=tuple(layers),
            x=self._axis("x", plot.x),
            y=self._axis("y", plot.y),
            has_axes=self.axes,
            grid=None if grid is None else _GRIDDED_SIDES.get(grid),
            legend=self.legend or self._usual_legend(theme, plot),
            legend_title=plot.legend_title if self.legend_title is None else self.legend_title,
            colors=self.colors,
            sets_colors=self.sets_itself("colors"),
            place=self.place,
        )

    def _usual_legend(self, theme: Theme, plot: Plot) -> LegendPlace | None:
        """Return the legend's place if the figure gives none. A figure that titles its legend is to have one."""
        is_overruled = theme.legend in ("none", "direct") and self.legend_title and self.sets_itself("legend_title")
        return (None if is_overruled else theme.legend) or plot.legend or ("bottom" if self.legend_title else None)

    def check_effects(self, layers: list[Layer], rows: Rows) -> None:
        """Raise a fault if one of the figure's keys has no effect on these layers."""
        _check_intervals_on_stacks(layers)
        has_keys = any(layer.has_key for layer in layers)
        self.check_effect("colors", has_keys or self.colors.in_order, "colours the levels of a `color`")
        self.check_effect(
            "legend", has_keys or self.legend == "none", "places the keys of a `color`, a `label` or a band"
        )
        if self.legend == "direct":
            purpose = "labels the ends of lines when it is `direct`, by a `label` or by groups such as factor(x)"
            self.check_effect("legend", _has_named_lines(layers), purpose)
        for name in ("grid", "x_breaks", "y_breaks", "x_format", "y_format"):
            self.check_effect(name, self.axes, "is for the axes, which `axes: false` hides")
        has_legend = has_keys and self.legend not in ("none", "direct")
        self.check_effect("legend_title", has_legend or not self.legend_title, "heads a legend")
        titles = [layer.mapping[name] for layer in layers for name in ("x", "y", "color") if name in layer.mapping]
        untitled = {variable.source.casefold() for variable in titles if variable.is_untitled}
        for name, label in self.labels.items():
            if not label and name.casefold() not in untitled and self.sets_itself("labels"):
                raise Fault(
                    "empty_label",
                    "the label of {name} is empty, which can only hide the title of an axis or a legend; give it "
                    'words, or write `x_label: ""`, `x_breaks: []` or `legend: none`',
                    name=name,
                    at=label,
                )

    def _axis(self, side: Side, usual: Axis) -> Axis:
        title = getattr(self, f"{side}_label")
        low, high = getattr(self, f"{side}_limits") or (None, None)
        limits = (None if low is None else _on_axis(low), None if high is None else _on_axis(high))
        scale = getattr(self, f"{side}_scale")
        # An axis that is usually logarithmic stays linear if it is asked to reach zero.
        reaches_zero = any(limit and limit.values.kind == "number" and limit.values.values[0] <= 0 for limit in limits)
        return replace(
            usual,
            title=usual.title if title is None else title,
            is_log=scale == "log" if scale else usual.is_log and not reaches_zero,
            limits=limits,
            breaks=tuple(map(_on_axis, getattr(self, f"{side}_breaks"))) if self.given(f"{side}_breaks") else None,
            format=getattr(self, f"{side}_format") or usual.format,
        )


class OfSeries(WithAxes, OfRows):
    """A figure of a dataset's rows, which columns can divide into colours and panels."""

    data_is_optional: ClassVar[bool] = False
    color: ColumnExpression | None = key(None, "A column whose groups get their own colour, dashes and marker.")
    facet: Many[ColumnExpression] = key(
        (), "A column whose groups get their own panel, or two for a grid: [rows, columns].", max_length=2
    )
    facet_columns: int | None = key(None, "Panels in a row.", ge=1, le=12)
    free_scales: bool = key(False, "Let each panel have its own axes.")

    def mapping(self) -> dict[str, str | None]:
        """Return the columns that the figure's keys name, by aesthetic."""
        return {"color": self.color, **facet_mapping(self.facet)}

    def rows(self, inputs: Inputs) -> Rows:
        return replace(self.rows_of(self.frame(inputs), inputs, **self.mapping()), dataset=self.data)

    def finished(self, plot: Plot, rows: Rows) -> Plot:
        plot = replace(plot, facets=Facets(self.facet_columns, self.free_scales))
        return super().finished(plot, rows)

    def check_effects(self, layers: list[Layer], rows: Rows) -> None:
        super().check_effects(layers, rows)
        has_panels = any("facet" in layer.mapping for layer in layers)
        for name in ("facet_columns", "free_scales"):
            self.check_effect(name, has_panels, "lays out the panels of a `facet`")
        self.check_effect("facet_columns", len(self.facet) < 2, "wraps the panels of a `facet` by one column")

    def by(self, description: Text, rows: Rows) -> Text:
        """Return the description, followed by the columns that divide the rows."""
        sources = dict.fromkeys(filter(None, (self.color, *self.facet)))
        return by_groups(description, [rows.title(source) for source in sources])


class OfPairs(OfSeries):
    x: ColumnExpression = key(..., "The column or expression on the horizontal axis.")
    y: ColumnExpression = key(..., "The column or expression on the vertical axis.")
    group: ColumnExpression | None = key(None, "A column whose groups get their own line, in the same colour.")

    def mapping(self) -> dict[str, str | None]:
        return {**super().mapping(), "x": self.x, "y": self.y, "group": self.group}

    def check_effects(self, layers: list[Layer], rows: Rows) -> None:
        super().check_effects(layers, rows)
        self.check_effect("group", any(layer.uses_groups for layer in layers), PURPOSE_OF_GROUP)

    def titles(self, rows: Rows) -> dict[str, Text]:
        return {"x": self.axis_words("x", rows.title(self.x)), "y": self.axis_words("y", rows.title(self.y))}
