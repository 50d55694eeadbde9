"""A figure that is only its layers."""

from dataclasses import replace
from typing import Any, ClassVar

from pydantic import model_validator

from regpress.analyses.inputs import Inputs
from regpress.figures import KINDS
from regpress.figures.base import OfSeries
from regpress.figures.descriptions import by_groups, layer_names
from regpress.figures.geoms.regions import Tiles
from regpress.figures.layer import Layer, title_of
from regpress.figures.layers.base import PURPOSE_OF_GROUP
from regpress.figures.layers.regions import TileLayer
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.variables import FACETS, GROUPINGS
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed
from regpress.spec.parts import Word, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class Layers(OfSeries):
    """Only what `layers` lists. This is the kind of a figure that names none."""

    data_is_optional: ClassVar[bool] = True
    kind: Word = key(Word("layers"), "The kind of figure.")
    x: ColumnExpression | None = key(
        None, "The column or expression on the horizontal axis, for layers that name none."
    )
    y: ColumnExpression | None = key(None, "The column or expression on the vertical axis, for layers that name none.")
    group: ColumnExpression | None = key(None, "A column whose groups are drawn apart, in the same colour.")

    @model_validator(mode="wrap")
    @classmethod
    def _needs_layers(cls, raw: Any, validate: Any) -> Any:
        """Raise a fault if there are no `layers`.

        This is checked first, since the keys of a figure whose `kind` was forgotten would otherwise be reported as
        unknown.
        """
        if isinstance(raw, dict) and not raw.get("layers"):
            kinds = listed([kind for kind in KINDS if kind != "layers"], len(KINDS), "or")
            raise Fault("no_kind", "the key `kind` is missing; choose from {kinds}, or list `layers`", kinds=kinds)
        return validate(raw)

    def check(self) -> None:
        super().check()
        if self.steps and not self.data:
            raise Fault("layer_without_data", "this figure has `steps` but no rows; name a dataset with `data`")

    def mapping(self) -> dict[str, str | None]:
        return {**super().mapping(), "x": self.x, "y": self.y, "group": self.group}

    def rows(self, inputs: Inputs) -> Rows:
        return super().rows(inputs) if self.data else self.rows_of(None, inputs, **self.mapping())

    def plot(self, inputs: Inputs) -> Plot:
        rows = self.rows(inputs)
        blank = Plot((), Text())
        is_heat_map = any(isinstance(layer, TileLayer) for layer in self.layers)
        plot = self.finished(replace(blank, legend="right") if is_heat_map else blank, rows)
        mapped = {name: variable for layer in plot.layers for name, variable in layer.mapping.items()}
        titles = [mapped[name].title for name in ("color", *FACETS) if name in mapped]
        return replace(plot, description=self._description(plot, titles))

    def check_effects(self, layers: list[Layer], rows: Rows) -> None:
        sources = {variable.source for layer in layers for variable in layer.mapping.values()}
        titles = {title for layer in layers for title in layer.titles.values()}
        for name, source in rows.defaults.items():
            is_meant_for_this = name in GROUPINGS or self.sets_itself(name)
            if is_meant_for_this and source not in sources and rows.title(source) not in titles:
                # This raises a better fault if the column's name is misspelt.
                rows.value(source)
                self.check_effect(name, False, "is for the layers that take it from the figure")
        self.check_effect("group", any(layer.uses_groups for layer in layers), PURPOSE_OF_GROUP)
        super().check_effects(layers, rows)

    def _description(self, plot: Plot, groups: list[Text]) -> Text:
        x = self.axis_words("x", title_of(plot.layers, "x"))
        y = self.axis_words("y", title_of(plot.layers, "y"))
        first = next((layer for layer in plot.layers if layer.role != "guide"), plot.layers[0])
        if isinstance(first.geom, Tiles) and "color" in first.mapping:
            shown = first.mapping["color"].title
            return by_groups(shown, [x, y, *(title for title in groups if title != shown)])
        if x and "x" in first.mapping and not first.positions("y"):
            return by_groups(phrase("figures.distribution", x=x), groups)
        if x and y and any(layer.positions("x") for layer in plot.layers if layer.role != "guide"):
            return by_groups(phrase("figures.against", x=x, y=y), groups)
        return by_groups(layer_names(plot.layers), groups)
