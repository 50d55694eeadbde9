"""The keys that all layers share, and what a layer takes from its figure."""

from dataclasses import replace

from regpress.analyses.source import OfRows
from regpress.figures.layer import Layer
from regpress.figures.layers.styles import ALPHA_KEY, SHAPE_KEY, SIZE_KEY, WIDTH_KEY, with_styles
from regpress.figures.looks import INK
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.variables import FACETS, GROUPINGS, LineType, facet_mapping
from regpress.notices.faults import Fault, blame
from regpress.spec.colors import hex_color
from regpress.spec.parts import DataName, Many, Prose, Word, key, without_effect
from regpress.text.inline import Text

_NONE = "none"
PURPOSE_OF_GROUP = "draws a line, a fit or a summary for each group"


class LayerSpec(OfRows):
    """A layer as a spec declares it. A subclass adds its keys, and says in `layer` how they become a `Layer`."""

    geom: Word = key(..., "What to draw.")
    data: DataName | None = key(None, "A dataset or an analysis; by default, the figure's rows.")
    color: ColumnExpression | None = key(
        None, "A column of groups or of numbers to show by colour; one colour, such as firebrick; or none."
    )
    group: ColumnExpression | None = key(None, "A column whose groups are drawn apart, in the same colour; or none.")
    facet: Many[ColumnExpression] = key(
        (), "The column that names each row's panel, or [rows, columns]; or none, to be in every panel.", max_length=2
    )

    @property
    def is_density(self) -> bool:
        """Whether its heights are a probability density, beside which counts would make no sense."""
        return False

    @property
    def colors_each_row(self) -> bool:
        """Whether it takes the figure's `color`, and can give each row another."""
        return False

    def styles(self) -> dict[str, str | None]:
        """Return those of the keys `alpha`, `size` and `shape` that the layer has."""
        return {}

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
            rows = replace(rows, defaults=defaults, colors_each_row=rows.colors_each_row and not self.color)
            layer = with_styles(self.layer(rows), rows, self.styles())
            if self.group and self.group != _NONE and not layer.uses_groups:
                raise without_effect("group", PURPOSE_OF_GROUP)
        return replace(layer, color=fixed_color, place=self.place)

    def _layer_rows(self, rows: Rows) -> Rows:
        if self.data:
            return replace(rows, frame=self.frame(rows.inputs), label_columns={}, dataset=self.data)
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
        facets = dict.fromkeys(FACETS, _NONE) if self.facet == (_NONE,) else facet_mapping(self.facet)
        for name, source in {"color": self.color, **facets, "group": self.group}.items():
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
    alpha: ColumnExpression | None = key(None, ALPHA_KEY)

    def styles(self) -> dict[str, str | None]:
        return {"alpha": self.alpha}

    @property
    def is_unnamed(self) -> bool:
        return bool(self.given("label")) and not self.label

    def built(self, figure_rows: Rows) -> Layer:
        layer = super().built(figure_rows)
        if self.is_unnamed:
            return replace(layer, interval=Text())
        return replace(layer, label=self.label or layer.label)


class MarkedLayer(NamedLayer):
    size: ColumnExpression | None = key(None, SIZE_KEY)
    shape: ColumnExpression | None = key(None, SHAPE_KEY)

    def styles(self) -> dict[str, str | None]:
        return {**super().styles(), "size": self.size, "shape": self.shape}


class LayerWithWidth(NamedLayer):
    size: ColumnExpression | None = key(None, WIDTH_KEY)

    def styles(self) -> dict[str, str | None]:
        return {**super().styles(), "size": self.size}


class StrokedLayer(LayerWithWidth):
    linetype: LineType | None = key(None, "The dashes, over those that it would be given.")

    def built(self, figure_rows: Rows) -> Layer:
        return replace(super().built(figure_rows), linetype=self.linetype)


X_KEY = "The column or expression on the horizontal axis; by default, the figure's."
Y_KEY = "The column or expression on the vertical axis; by default, the figure's."
