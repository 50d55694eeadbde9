"""Layers that draw something at each row: a point, a word, an interval or a segment."""

from dataclasses import replace

import numpy as np

from regpress.data.provenance import Provenance
from regpress.expressions.vector import Kind, Vector
from regpress.figures.descriptions import interval_words
from regpress.figures.geoms.points import Points, Segments, Whiskers
from regpress.figures.geoms.text import TextLabels
from regpress.figures.layer import Layer
from regpress.figures.layers.base import X_KEY, Y_KEY, LayerSpec, LayerWithWidth, MarkedLayer, StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.scales import fewest_decimals
from regpress.figures.variables import Side, Variable
from regpress.notices.faults import Fault
from regpress.spec.cut_values import check_whole_text
from regpress.spec.formats import NamedFormat
from regpress.spec.parts import key, without_effect
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import write_date, write_number

MAX_TEXTS = 500
_TEXT_EXPRESSION_PREFIXES = ("paste(", "paste0(", "sprintf(", "format(", "round(", "signif(", "ifelse(", "c(", '"')


def band_words(rows: Rows, low: str, high: str) -> Text:
    """Return the legend's text for the band between two columns.

    Only an analysis knows what kind of interval its own columns hold.
    """
    provenance = rows.frame.provenance if rows.frame else Provenance()
    if (low, high) == ("conf_low", "conf_high") and provenance.confidence:
        return interval_words(provenance.interval, provenance.confidence)
    if (low, high) == ("conf_low", "conf_high") and not rows.spec_labels.keys() & {low, high}:
        return phrase("figures.interval_of_unknown_level")
    if all(map(rows.labels.get, (low, high))):
        return phrase("figures.from_to", low=rows.title(low), high=rows.title(high))
    return Text()


def figure_title(rows: Rows, side: Side) -> dict[Side, Text]:
    """Return the figure's title for this axis, for a layer that maps only the ends of an interval to it."""
    return {side: rows.title(rows.defaults[side])} if side in rows.defaults else {}


class PointLayer(MarkedLayer):
    """A point at each row."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)

    @property
    def follows_bars(self) -> bool:
        return self.color is not None and not self.is_undivided

    @property
    def colors_each_row(self) -> bool:
        return self.color is None

    def layer(self, rows: Rows) -> Layer:
        mapping = rows.mapped(x=self.needed("x", rows), y=self.needed("y", rows))
        return Layer(Points(), mapping, description=phrase("figures.layer_point"))


def _too_many_texts(count: int) -> Fault:
    return Fault(
        "too_many_texts",
        "{count:,} labels cannot be read, and the limit is {most}; give the layer a `filter` step",
        count=count,
        most=MAX_TEXTS,
    )


def _labelled_rows(mapping: dict[str, Variable]) -> dict[str, Variable]:
    """Return the mapping without the rows whose label is empty.

    There is no warning, since ifelse(..., name, "") is the usual way to label a few.
    """
    labels = mapping["label"].values
    is_labelled = ~labels.missing
    if "" in labels.levels:
        is_labelled &= labels.values != labels.levels.index("")
    if is_labelled.sum() > MAX_TEXTS:
        raise _too_many_texts(int(is_labelled.sum()))
    return {name: variable.take(is_labelled) for name, variable in mapping.items()}


class TextLabel(ColumnExpression):
    """A text layer's label. It may be plain text, so it is checked for having been cut short by a YAML comment."""

    check_whole = staticmethod(check_whole_text)


class TextLayer(LayerSpec):
    """Words at each row, moved as little as keeps them clear of each other and inside the panel."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    label: TextLabel = key(..., "The column or expression to write; or, at one fixed point, the words themselves.")
    format: NamedFormat | None = key(None, "How numbers or dates are written, as in `x_format`.")

    def check(self) -> None:
        if not self.label.strip():
            raise Fault("empty_text", "a text layer with an empty `label` writes nothing; give it words, or remove it")

    @property
    def follows_bars(self) -> bool:
        return not (self.is_undivided and self.given("x", "y"))

    @property
    def makes_text(self) -> bool:
        """Whether `label` is plainly an expression, where it could also be the words themselves."""
        return self.label.startswith(_TEXT_EXPRESSION_PREFIXES)

    def layer(self, rows: Rows) -> Layer:
        places = {"x": self.needed("x", rows), "y": self.needed("y", rows)}
        mapping = rows.mapped(**places)
        is_fixed = mapping["x"].is_constant and mapping["y"].is_constant
        if is_fixed and self.label not in rows.columns and not self.makes_text:
            self._check_format("text")
            words = [Text(str(self.label), self.label.place)] * len(mapping["x"].values)
        else:
            mapping = _labelled_rows(rows.mapped(**places, label=self.label))
            words = self._words(mapping["label"])
        if len(words) > MAX_TEXTS:
            raise _too_many_texts(len(words))
        mapping["label"] = Variable.of(np.arange(len(words)))
        return Layer(TextLabels(tuple(words)), mapping, role="support", description=phrase("figures.layer_text"))

    def _check_format(self, kind: Kind) -> None:
        if self.format and kind != ("date" if self.format.is_date else "number"):
            raise without_effect("format", f"is for a `label` of {'dates' if self.format.is_date else 'numbers'}")

    def _words(self, label: Variable) -> list[Text]:
        values = label.values
        if len(values):
            self._check_format(values.kind)
        if values.kind in ("number", "date") and (self.format or not values.notation):
            return [Text.literal(words) for words in self._written(values)]
        labels = {level: label.level_label(level) for level in values.used_levels()}
        return [labels[level or ""] for level in values.texts()]

    def _written(self, values: Vector) -> list[str]:
        items = values.tolist()
        if self.format:
            decimals = None if values.kind == "date" else self.format.decimals_for(items)
            return [self.format.write(item, decimals) for item in items]
        if values.kind == "date":
            return [write_date(item) for item in items]
        finite = values.numbers()[np.isfinite(values.values)]
        largest = np.abs(finite).max(initial=0) or 1
        decimals = fewest_decimals(finite)
        if decimals > 4:
            decimals = max(2 - int(np.floor(np.log10(largest))), 0)
        return [write_number(item, decimals, grouped=largest >= 10_000) for item in items]


class ErrorbarLayer(LayerWithWidth):
    """A stroke from ymin to ymax at each x, or from xmin to xmax at each y."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    ymin: ColumnExpression | None = key(None, "The lower end; by default conf_low.")
    ymax: ColumnExpression | None = key(None, "The upper end; by default conf_high.")
    xmin: ColumnExpression | None = key(None, "The left end of a horizontal stroke.")
    xmax: ColumnExpression | None = key(None, "The right end of a horizontal stroke.")

    def check(self) -> None:
        if self.given("xmin", "xmax") and self.given("ymin", "ymax"):
            raise Fault("errorbar_both_ways", "an errorbar runs one way; give `xmin` and `xmax` a layer of their own")

    @property
    def follows_bars(self) -> bool:
        return not self.is_undivided

    def _is_horizontal(self, rows: Rows) -> bool:
        if self.given("xmin", "xmax", "ymin", "ymax"):
            return bool(self.given("xmin", "xmax"))
        y = self.optional("y", rows)
        return y is not None and rows.value(y).is_categorical

    def layer(self, rows: Rows) -> Layer:
        is_horizontal = self._is_horizontal(rows)
        base: Side = "y" if is_horizontal else "x"
        side: Side = "x" if is_horizontal else "y"
        rows = with_default_ends(rows, side)
        ends = {name: self.needed(name, rows) for name in (f"{side}min", f"{side}max")}
        mapping = rows.mapped(**{base: self.needed(base, rows)}, **ends)
        return Layer(
            Whiskers(is_horizontal=is_horizontal),
            mapping | {name: mapping[name].numeric() for name in ends},
            role="support",
            interval=Text() if self.label else band_words(rows, *ends.values()),
            description=phrase("figures.layer_errorbar"),
            titles=figure_title(rows, side),
            is_horizontal=is_horizontal,
            position="dodge" if mapping[base].values.is_categorical else "identity",
        )


def with_default_ends(rows: Rows, side: Side) -> Rows:
    """Return the rows with conf_low and conf_high as the default ends of an interval, if they have those columns."""
    if not {"conf_low", "conf_high"} <= set(rows.columns):
        return rows
    return replace(rows, defaults={**rows.defaults, f"{side}min": "conf_low", f"{side}max": "conf_high"})


class SegmentLayer(StrokedLayer):
    """A stroke from x and y to xend and yend at each row."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)
    xend: ColumnExpression | None = key(None, "Where it ends across; by default, at x.")
    yend: ColumnExpression | None = key(None, "Where it ends upwards; by default, at y.")

    def check(self) -> None:
        if not self.given("xend", "yend"):
            raise Fault("layer_lacks_key", "a segment layer needs `xend` or `yend`; add one to the layer")

    def layer(self, rows: Rows) -> Layer:
        x = self.needed("x", rows)
        y = self.needed("y", rows)
        mapping = rows.mapped(x=x, y=y, xend=self.xend or x, yend=self.yend or y)
        return Layer(Segments(), mapping, role="support", description=phrase("figures.layer_segment"))
