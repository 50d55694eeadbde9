"""Reads the keys `alpha`, `size` and `shape`, each of which is one value or a column."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.figures.aesthetics import summarises_rows
from regpress.figures.layer import Layer
from regpress.figures.looks import MarkerShape
from regpress.figures.rows import Rows
from regpress.figures.variables import Variable, is_continuous, is_quantity
from regpress.notices.faults import Fault, unknown

ALPHA_KEY = "The opacity, from 0 to 1; or a column to show by opacity."
SIZE_KEY = "The size, as in ggplot2, where 1.5 is usual; or a column of numbers to show by area."
WIDTH_KEY = "The line's width, as in ggplot2, where 0.5 is thin; or a column of numbers to show by width."
SHAPE_KEY = "The marker, such as square or triangle open; or a column whose groups get their own marker."
_LARGEST_SIZE = 30
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "triangle down": "v",
    "plus": "P",
    "cross": "X",
}
SHAPES = {name: MarkerShape(marker) for name, marker in _MARKERS.items()} | {
    f"{name} open": MarkerShape(marker, is_open=True) for name, marker in list(_MARKERS.items())[:5]
}
# R's numbers for them.
_PCH = {
    "0": "square open", "1": "circle open", "2": "triangle open", "3": "plus", "4": "cross", "5": "diamond open",
    "6": "triangle down open", "15": "square", "16": "circle", "17": "triangle", "18": "diamond", "19": "circle",
    "20": "circle", "21": "circle open", "22": "square open", "23": "diamond open", "24": "triangle open",
    "25": "triangle down open",
}  # fmt: skip


def _fixed_shape(source: str, rows: Rows) -> MarkerShape:
    name = _PCH.get(source, source)
    if name not in SHAPES:
        raise unknown("shape or column", source, [*SHAPES, *rows.columns])
    return SHAPES[name]


def _fixed_number(name: str, source: str, rows: Rows) -> float:
    value = rows.number(source, name)
    most = 1 if name == "alpha" else _LARGEST_SIZE
    if not 0 <= value <= most:
        wording = "`{name}` is {value:g}; give a number from 0 to {most}, or a column"
        raise Fault("style_out_of_range", wording, name=name, value=value, most=most, at=source)
    return value


def _mapped(name: str, source: str, layer: Layer, rows: Rows) -> Variable:
    variable = rows.mapped(**{name: source})[name]
    if name == "size":
        variable = variable.numeric()
        if not is_quantity(variable.values.without_labels()) or (variable.values.values < 0).any():
            wording = "a size is a number from 0 up, which {source} is not; show it by `color`, or take abs() of it"
            raise Fault("negative_size", wording, source=source, at=source)
        variable = replace(variable, values=variable.values.without_labels())
    is_summary = summarises_rows(layer)
    if len(variable.values) == 1:
        variable = replace(variable, values=variable.values.take(np.zeros(layer.rows, dtype=np.intp)))
    if len(variable.values) != layer.rows or (is_summary and (name == "shape" or is_continuous(variable.values))):
        wording = "this layer summarises its rows, so {source} cannot be its `{name}`; give one value, or use `color`"
        raise Fault("style_of_summary", wording, source=source, name=name, at=source)
    return variable


def with_styles(layer: Layer, rows: Rows, sources: Mapping[str, str | None]) -> Layer:
    """Return the layer with these keys applied. One that reads the rows is mapped, and any other is fixed."""
    for name, source in sources.items():
        if source is None:
            continue
        if name == "shape" and source == rows.defaults.get("color") and not is_quantity(rows.value(source)):
            # Each colour has its own marker already, and one key in the legend shows both.
            continue
        if rows.reads_rows(source):
            layer = replace(layer, mapping=layer.mapping | {name: _mapped(name, source, layer, rows)})
        elif name == "shape":
            layer = replace(layer, shape=_fixed_shape(source, rows))
        elif name == "size":
            layer = replace(layer, size=_fixed_number(name, source, rows))
        else:
            layer = replace(layer, alpha=_fixed_number(name, source, rows))
    return layer
