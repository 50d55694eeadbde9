"""The keys that all layers share, and what a layer takes from its figure."""

from dataclasses import replace

from regpress.analyses.source import OfRows
from regpress.figures.layer import Layer
from regpress.figures.looks import INK
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.variables import GROUPINGS, LineType
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import DataName, Prose, Word, key, without_effect
from regpress.spec.theme import hex_color
from regpress.text.inline import Text

_NONE = "none"
PURPOSE_OF_GROUP = "draws a line, a fit or a summary for each group"


class LayerSpec(OfRows):
    """A layer as a spec declares it. A subclass adds its keys, and says in `layer` how they become a `Layer`."""

    geom: Word = key(..., "What to draw.")
    data: DataName | None = key(None, "A dataset or an analysis; by default, the figure's rows.")
    color: ColumnExpression | None = key(
        None, "A column whose groups get their own colour; one colour, such as firebrick; or none."
    )
    group: ColumnExpression | None = key(None, "A column whose groups are drawn apart, in the same colour; or none.")
    facet: ColumnExpression | None = key(None, "The column that names each row's panel; or none, to be in every panel.")

    @property
    def is_density(self) -> bool:
        """Whether its heights are a probability density, beside which counts would make no sense."""
        return False

    def layer(self, rows: Rows) -> Layer:
        raise NotImplementedError

    @property
    def is_unnamed(self) -> bool:
        """Whether the spec asks that the legend have no entry for it."""
        return False

    @property
    def is_undivided(self) -> bool:
        """Whether the spec asks that no column divide it by colour."""
        return self.color == _NONE

    @property
    def follows_bars(self) -> bool:
        """Whether, in one colour, its rows should still go with their own bars, side by side or stacked."""
        return False

    def built(self, figure_rows: Rows) -> Layer:
        """Return the layer, with the figure's defaults and the keys that all layers share applied."""
        with blame(self):
            rows = self._layer_rows(figure_rows)
            fixed_color = self._fixed_color(rows)
            defaults = self._defaults(rows, has_fixed_color=bool(fixed_color))
            if self.follows_bars and "color" not in defaults and rows.bar_color and rows.reads_rows(rows.bar_color):
                defaults["color"] = rows.bar_color
                fixed_color = fixed_color or INK
            layer = self.layer(replace(rows, defaults=defaults))
            if self.group and self.group != _NONE and not layer.uses_groups:
                raise without_effect("group", PURPOSE_OF_GROUP)
        return replace(layer, color=fixed_color, place=self.place)

    def _layer_rows(self, rows: Rows) -> Rows:
        if self.data:
            return replace(rows, frame=self.frame(rows.inputs), label_columns={})
        if not self.steps:
            return rows
        if rows.frame is None:
            raise Fault("layer_without_data", "this layer has `steps` but no rows; name a dataset with `data`")
        return replace(rows, frame=self.stepped(rows.frame, rows.inputs))

    def _fixed_color(self, rows: Rows) -> str | None:
        return hex_color(self.color) if self.color and not rows.reads_rows(self.color) else None

    def _defaults(self, rows: Rows, *, has_fixed_color: bool) -> dict[str, str]:
        """Return the layer's default mapping.

        It is the figure's, without the groupings that these rows lack, and with the layer's groupings on top.
        """
        defaults = {
            name: source for name, source in rows.defaults.items() if name not in GROUPINGS or rows.reads_rows(source)
        }
        if has_fixed_color and "color" in defaults:
            # In one colour, the figure's series are still drawn apart.
            defaults.setdefault("group", defaults.pop("color"))
        for name in GROUPINGS:
            source = getattr(self, name)
            if source == _NONE and not rows.reads_rows(source):
                defaults.pop(name, None)
            elif source and not (name == "color" and has_fixed_color):
                defaults[name] = source
        return defaults

    def needed(self, name: str, rows: Rows) -> str:
        """Return the layer's expression for an aesthetic, or else the figure's. Raise a fault if neither has one."""
        source = self.optional(name, rows)
        if source is None:
            raise Fault(
                "layer_lacks_key", "a {geom} layer needs `{name}`; add it to the layer", geom=self.geom, name=name
            )
        return source

    def optional(self, name: str, rows: Rows) -> str | None:
        if source := getattr(self, name, None):
            return source
        inherited = rows.defaults.get(name)
        if inherited and (self.data or self.steps):
            try:
                rows.value(inherited)
            except Fault as fault:
                if fault.notices and fault.notices[0].code == "no_such_column":
                    raise Fault(
                        "layer_lacks_column",
                        "this layer's rows lack the figure's {name}, {source:quoted}; give the layer its own `{name}`",
                        name=name,
                        source=inherited,
                    ) from None
                raise
        return inherited


class NamedLayer(LayerSpec):
    label: Prose = key(Text(), "Its name, in the legend or beside its line; empty, for no entry in the legend.")

    @property
    def is_unnamed(self) -> bool:
        return bool(self.given("label")) and not self.label

    def built(self, figure_rows: Rows) -> Layer:
        layer = super().built(figure_rows)
        if self.is_unnamed:
            return replace(layer, interval=Text())
        return replace(layer, label=self.label or layer.label)


class StrokedLayer(NamedLayer):
    linetype: LineType | None = key(None, "The dashes, over those that it would be given.")

    def built(self, figure_rows: Rows) -> Layer:
        return replace(super().built(figure_rows), linetype=self.linetype)


X_KEY = "The column or expression on the horizontal axis; by default, the figure's."
Y_KEY = "The column or expression on the vertical axis; by default, the figure's."
