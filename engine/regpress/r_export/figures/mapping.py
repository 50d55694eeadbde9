"""A layer's data, aesthetics and settings in ggplot2, whatever its geom."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.expressions.periods import unit_of
from regpress.figures.building import BuiltPlot
from regpress.figures.geoms.bars import Bars, Boxes
from regpress.figures.geoms.lines import Areas, Band, Lines
from regpress.figures.geoms.points import Segments, Whiskers
from regpress.figures.geoms.rules import Guides, Sloped
from regpress.figures.layer import Layer
from regpress.figures.ordering import natural_order
from regpress.figures.scales import Scale
from regpress.figures.variables import GROUPINGS, Side, Variable
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.figures.geometry import Geometry, rounded
from regpress.r_export.figures.sources import FigureSource
from regpress.r_export.periods import first_day
from regpress.text.markup import plain

FILLED = (Bars, Boxes, Areas, Band)
_STROKED = (Lines, Guides, Sloped, Segments, Whiskers)


class Mapper:
    """Translates the variables of one plot."""

    def __init__(self, built: BuiltPlot, chunk: Chunk) -> None:
        self.built = built
        self.chunk = chunk
        self.layers = built.plot.layers
        # The column that names each row's panel, once a layer has had one.
        self.facet_column = ""

    def on_axis(self, scale: Scale, places: np.ndarray) -> str:
        """Return positions on an axis as R code. ggplot2 counts categories from 1, and from the bottom."""
        if scale.kind == "categories":
            return r.vector(map(rounded, places + 1 if scale.side == "x" else len(scale.categories) - places))
        if scale.kind == "numbers":
            return r.vector(map(rounded, places))
        if self.has_clock(scale.side):
            return f'.POSIXct({r.vector(map(rounded, places * 86400))}, tz = "UTC")'
        days = ("NA" if np.isnan(day) else r.string(str(np.datetime64(int(day), "D"))) for day in places)
        return f"as.Date({r.vector(days)})"

    def has_clock(self, side: Side) -> bool:
        variables = [variable for layer in self.layers for variable in layer.positions(side).values()]
        return any(variable.values.kind == "date" and (variable.values.values % 1 > 0).any() for variable in variables)

    def position(self, name: str, variable: Variable, source: FigureSource) -> str:
        if name[0] not in "xy":
            return source.expression(variable.source) if variable.source else rounded(variable.values.values[0])
        scale = self.built.x if name[0] == "x" else self.built.y
        is_category = scale.kind_of(variable) == "categories"
        if scale.notation and variable.values.kind != "date":
            if not source.reads_columns(variable.source):
                return self.on_axis(scale, scale.places(variable))
            unit = unit_of(variable.values, scale.notation.unit)
            return first_day(source.expression(variable.source), unit, self.chunk)
        if not variable.source:
            return '""' if is_category else self.on_axis(scale, variable.values.values)
        if scale.kind == "categories" and not is_category:
            return self.on_axis(scale, scale.places(variable))
        if is_category:
            return self.factor(variable, source)
        code = source.expression(variable.source)
        value = source.to_r.value_of(source.tree(variable.source))
        return f"as.numeric({code})" if value is not None and (value.kind == "logical" or value.value_labels) else code

    @staticmethod
    def factor(variable: Variable, source: FigureSource) -> str:
        code = source.expression(variable.source, as_labels=True)
        levels = variable.values.used_levels() if variable.values.kind == "text" else []
        if not variable.is_constant and (ordered := natural_order(levels)) != levels:
            return r.call("factor", code, "levels = " + r.strings(ordered))
        return f"factor({code})" if variable.values.kind in ("number", "date") else code

    def with_facet(self, layer: Layer, source: FigureSource) -> FigureSource:
        """Return the rows with the facet's column if the layer is divided into panels, and otherwise without it."""
        facet = layer.mapping.get("facet")
        if facet is None:
            if self.facet_column in map(r.name, source.to_r.frame.columns) and source.code:
                return replace(source, code=source.piped(f"select(!{self.facet_column})"))
            return source
        is_text = facet.values.kind == "text"
        code = self.factor(facet, source) if is_text else source.expression(facet.source, as_labels=True)
        is_column = code in map(r.name, source.to_r.frame.columns)
        self.facet_column = self.facet_column or (code if is_column else "panel")
        if code == self.facet_column:
            return source
        return replace(source, code=source.piped(r.call("mutate", f"{self.facet_column} = {code}")))

    def groupings(self, layer: Layer, source: FigureSource) -> dict[str, str]:
        groupings = {}
        if "color" in layer.mapping:
            aesthetic = "group" if layer.color else "fill" if isinstance(layer.geom, FILLED) else "colour"
            groupings[aesthetic] = self.factor(layer.mapping["color"], source)
        joins_categories = isinstance(layer.geom, Lines | Band) and self.built.x.kind == "categories"
        if "group" in layer.mapping or joins_categories:
            parts = [self.factor(layer.mapping[name], source) for name in ("color", "group") if name in layer.mapping]
            groupings["group"] = f"interaction({', '.join(parts)})" if len(parts) > 1 else "".join(parts) or "1"
        return groupings

    def reframed(self, layer: Layer, source: FigureSource, columns: list[str], groupings: Mapping[str, str]) -> str:
        """Return code that computes these columns in each group and panel."""
        keys = [f"{name} = {code}" for name, code in groupings.items()]
        keys += [self.facet_column] if "facet" in layer.mapping else []
        return source.piped(*([r.call("group_by", *keys)] if keys else []), r.call("reframe", *columns))

    def mapped(self, layer: Layer, source: FigureSource, more: Mapping[str, str]) -> Geometry:
        """Return the layer's data and aesthetics, as a `Geometry` that has no function yet."""
        variables = {name: variable for name, variable in layer.mapping.items() if name not in (*GROUPINGS, "label")}
        positions = {name: self.position(name, variable, source) for name, variable in variables.items()} | dict(more)
        groupings = self.groupings(layer, source)
        if any(variable.source and not variable.is_constant for variable in variables.values()):
            return Geometry("", source.code, positions | groupings)
        # A dot keeps a new column from hiding one that a later summary reads.
        columns = [f".{name} = {code}" for name, code in positions.items()]
        if any(source.reads_columns(variable.source) for variable in variables.values() if variable.source):
            data = self.reframed(layer, source, columns, groupings)
            return Geometry("", data, {name: f".{name}" for name in positions} | {name: name for name in groupings})
        data = r.call("data.frame", *(f"{name} = {code}" for name, code in positions.items()))
        return Geometry("", data, {name: name for name in positions} | groupings)

    def styled(self, layer: Layer, geometry: Geometry) -> Geometry:
        aesthetics = dict(geometry.aesthetics)
        settings = []
        if layer.label:
            is_stroked = isinstance(layer.geom, _STROKED)
            aesthetic = "linetype" if is_stroked else "fill" if isinstance(layer.geom, FILLED) else "shape"
            if not (aesthetic == "fill" and layer.color):
                aesthetics.setdefault(aesthetic, r.string(plain(layer.label)))
        elif layer.linetype or layer.role == "guide":
            settings.append(f"linetype = {r.string(layer.linetype or 'dashed')}")
        if layer.color:
            settings.append(f"{'fill' if isinstance(layer.geom, FILLED) else 'colour'} = {r.string(layer.color)}")
        dodging = [other for other in self.layers if other.position == "dodge" and "color" in other.mapping]
        if dodging and "color" in layer.mapping and layer.role != "guide" and layer.position != "stack":
            width = 0.9 if any(other.geom.has_width for other in dodging) else 0.5
            is_on_categories = self.built.scale(dodging[0].base).kind == "categories"
            room = f"width = {width}" if is_on_categories or not layer.geom.has_width else ""
            settings.append(f"position = position_dodge({room})")
        return replace(geometry, aesthetics=aesthetics, settings=tuple(settings))
