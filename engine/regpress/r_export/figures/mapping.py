"""A layer's data, aesthetics and settings in ggplot2, whatever its geom."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.expressions.periods import as_periods, unit_of
from regpress.figures.aesthetics import NAMES
from regpress.figures.building import BuiltPlot
from regpress.figures.geoms.bars import Bars, Boxes
from regpress.figures.geoms.lines import Areas, Band, Lines
from regpress.figures.geoms.points import Marks, Points, Segments, Whiskers
from regpress.figures.geoms.regions import Rectangles, Tiles, Violins
from regpress.figures.geoms.rules import Guides, Sloped
from regpress.figures.layer import Jitter, Layer
from regpress.figures.ordering import natural_order
from regpress.figures.scales import Scale
from regpress.figures.variables import FACETS, GROUPINGS, Side, Variable, is_quantity
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.figures.geometry import Geometry, rounded
from regpress.r_export.figures.sources import FigureSource
from regpress.r_export.periods import first_day
from regpress.text.markup import plain

FILLED = (Bars, Boxes, Areas, Band, Tiles, Rectangles, Violins)
_STROKED = (Lines, Guides, Sloped, Segments, Whiskers)
# R's numbers for each marker when it is filled, and when it is open.
PCH = {"o": (16, 1), "s": (15, 0), "^": (17, 2), "D": (18, 5), "v": (25, 6), "P": (3, 3), "X": (4, 4)}


def _name_in_ggplot(name: str, layer: Layer) -> str:
    """Return ggplot2's name for one of a layer's aesthetics."""
    if name in ("color", "gradient"):
        return "group" if layer.color else "fill" if isinstance(layer.geom, FILLED) else "colour"
    return "linewidth" if name == "size" and not isinstance(layer.geom, Points | Marks) else name


class Mapper:
    """Translates the variables of one plot."""

    def __init__(self, built: BuiltPlot, chunk: Chunk) -> None:
        self.built = built
        self.chunk = chunk
        self.layers = built.plot.layers
        # For each of the facets, the column that names each row's panel, once a layer has had one.
        self.facet_columns: dict[str, str] = {}

    def facets_of(self, layer: Layer) -> list[str]:
        return [column for name, column in self.facet_columns.items() if name in layer.mapping]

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
        if name == "shape" or (name == "alpha" and not is_quantity(variable.values)):
            return self.factor(variable, source)
        if name[0] not in "xy":
            return source.expression(variable.source) if variable.source else rounded(variable.values.values[0])
        scale = self.built.x if name[0] == "x" else self.built.y
        is_category = scale.kind_of(variable) == "categories"
        if scale.kind == "dates" and variable.values.kind != "date":
            if not source.reads_columns(variable.source):
                return self.on_axis(scale, scale.places(variable))
            notation = scale.notation or as_periods(variable.values).notation
            assert notation is not None
            unit = unit_of(variable.values, notation.unit)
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
        """Return the rows with each facet's column if the layer is divided by it, and otherwise without it."""
        for name in FACETS:
            source = self._with_facet_column(name, layer.mapping.get(name), source)
        return source

    def _with_facet_column(self, name: str, facet: Variable | None, source: FigureSource) -> FigureSource:
        if facet is None:
            if self.facet_columns.get(name, "") in map(r.name, source.to_r.frame.columns) and source.code:
                return replace(source, code=source.piped(f"select(!{self.facet_columns[name]})"))
            return source
        is_text = facet.values.kind == "text"
        code = self.factor(facet, source) if is_text else source.expression(facet.source, as_labels=True)
        is_column = code in map(r.name, source.to_r.frame.columns)
        column = self.facet_columns.setdefault(name, code if is_column else name.replace("facet", "panel"))
        if code == column:
            return source
        return replace(source, code=source.piped(r.call("mutate", f"{column} = {code}")))

    def groupings(self, layer: Layer, source: FigureSource) -> dict[str, str]:
        groupings = {}
        if "color" in layer.mapping:
            groupings[_name_in_ggplot("color", layer)] = self.factor(layer.mapping["color"], source)
        joins_categories = isinstance(layer.geom, Lines | Band) and self.built.x.kind == "categories"
        # ggplot2 draws a line for each level of a factor, but not for each value of a number.
        styles = [] if layer.geom.styles_each_row else [name for name in NAMES if name in layer.mapping]
        if "group" in layer.mapping or joins_categories or styles:
            names = [name for name in ("color", "group", *styles) if name in layer.mapping]
            parts = [self.factor(layer.mapping[name], source) for name in names]
            groupings["group"] = f"interaction({', '.join(parts)})" if len(parts) > 1 else "".join(parts) or "1"
        return groupings

    def reframed(self, layer: Layer, source: FigureSource, columns: list[str], groupings: Mapping[str, str]) -> str:
        """Return code that computes these columns in each group and panel."""
        keys = [f"{name} = {code}" for name, code in groupings.items()]
        keys += self.facets_of(layer)
        return source.piped(*([r.call("group_by", *keys)] if keys else []), r.call("reframe", *columns))

    def mapped(self, layer: Layer, source: FigureSource, more: Mapping[str, str]) -> Geometry:
        """Return the layer's data and aesthetics, as a `Geometry` that has no function yet."""
        variables = {name: variable for name, variable in layer.mapping.items() if name not in (*GROUPINGS, "label")}
        positions = {
            _name_in_ggplot(name, layer): self.position(name, variable, source) for name, variable in variables.items()
        } | dict(more)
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
        if layer.alpha is not None:
            settings.append(f"alpha = {rounded(layer.alpha)}")
        if layer.size is not None:
            settings.append(f"{_name_in_ggplot('size', layer)} = {rounded(layer.size)}")
        if layer.shape:
            settings.append(f"shape = {PCH[layer.shape.marker][layer.shape.is_open]}")
        if layer.label:
            is_stroked = isinstance(layer.geom, _STROKED)
            aesthetic = "linetype" if is_stroked else "fill" if isinstance(layer.geom, FILLED) else "shape"
            if not (aesthetic == "fill" and layer.color):
                aesthetics.setdefault(aesthetic, r.string(plain(layer.label)))
        elif layer.linetype or (layer.role == "guide" and not isinstance(layer.geom, Rectangles)):
            settings.append(f"linetype = {r.string(layer.linetype or 'dashed')}")
        if layer.color:
            settings.append(f"{'fill' if isinstance(layer.geom, FILLED) else 'colour'} = {r.string(layer.color)}")
        dodging = [other for other in self.layers if other.position == "dodge" and "color" in other.mapping]
        is_dodged = dodging and "color" in layer.mapping and layer.role != "guide" and layer.position != "stack"
        if layer.jitter:
            settings.append(f"position = {self._jitter(layer.jitter, is_dodged=bool(is_dodged))}")
        elif is_dodged:
            width = 0.9 if any(other.geom.has_width for other in dodging) else 0.5
            is_on_categories = self.built.scale(dodging[0].base).kind == "categories"
            room = f"width = {width}" if is_on_categories or not layer.geom.has_width else ""
            settings.append(f"position = position_dodge({room})")
        return replace(geometry, aesthetics=aesthetics, settings=tuple(settings))

    def _jitter(self, jitter: Jitter, *, is_dodged: bool) -> str:
        self.chunk.caution("ggplot2 moves jittered points by random numbers of its own.")
        has_categories = "categories" in (self.built.x.kind, self.built.y.kind)
        reaches = []
        for name, reach, scale in (("width", jitter.x, self.built.x), ("height", jitter.y, self.built.y)):
            if reach is not None or (has_categories and scale.kind != "categories"):
                reaches.append(f"{'jitter.' if is_dodged else ''}{name} = {rounded(reach or 0)}")
        if is_dodged:
            return r.call("position_jitterdodge", *reaches, "dodge.width = 0.9", f"seed = {jitter.seed}")
        return r.call("position_jitter", *reaches, f"seed = {jitter.seed}")
