"""Straight lines across the panel."""

from dataclasses import replace

from regpress.expressions.vector import number
from regpress.figures.geoms.rules import Guides, Sloped
from regpress.figures.layer import Layer
from regpress.figures.layers.base import StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows, is_written_period, written_date
from regpress.figures.variables import Side, Variable
from regpress.notices.faults import Fault
from regpress.notices.notice import place_of
from regpress.spec.parts import Many, key
from regpress.text.catalogue import phrase

_AT_KEY = "Where: a number, a date or an expression such as mean(wage), or a list of them."


def _check_defined(variable: Variable) -> None:
    if variable.is_constant and variable.values.missing.any():
        raise Fault(
            "line_undefined",
            "{name:quoted} is missing, so the line has no place; give a summary `na.rm = TRUE`",
            name=variable.source,
            at=variable.source,
        )


def fixed_guide(side: Side, place: float) -> Layer:
    """Return a reference line that a kind of figure adds, such as the one at zero."""
    return Layer(Guides(side), {side: Variable(number(place), is_constant=True)}, role="guide")


def guide_layer(rows: Rows, side: Side, source: str) -> Layer:
    # Where `group` only joins rows into lines, a mean for each would be a surprise.
    defaults = {name: default for name, default in rows.for_summary().defaults.items() if name != "group"}
    mapping = replace(rows, defaults=defaults).mapped(**{side: source})
    _check_defined(mapping[side])
    description = phrase("figures.layer_vline" if side == "x" else "figures.layer_hline")
    return Layer(Guides(side), mapping, role="guide", description=description, place=place_of(source))


def _as_one(sources: tuple[ColumnExpression, ...]) -> ColumnExpression:
    if len(sources) == 1:
        return sources[0]
    return ColumnExpression(f"c({', '.join(map(_as_operand, sources))})", sources[0].place)


def _as_operand(source: str) -> str:
    """Return the source as it must be written inside an expression, where dates and periods need quotes."""
    if written_date(source):
        return f'as.POSIXct("{source}")' if ":" in source else f'as.Date("{source}")'
    return f'"{source}"' if is_written_period(source) else source


class HlineLayer(StrokedLayer):
    """A horizontal reference line."""

    at: Many[ColumnExpression] = key(..., _AT_KEY, min_length=1, max_length=200)

    def layer(self, rows: Rows) -> Layer:
        return guide_layer(rows, "y", _as_one(self.at))


class VlineLayer(StrokedLayer):
    """A vertical reference line."""

    at: Many[ColumnExpression] = key(..., _AT_KEY, min_length=1, max_length=200)

    def layer(self, rows: Rows) -> Layer:
        return guide_layer(rows, "x", _as_one(self.at))


class AblineLayer(StrokedLayer):
    """The line y = intercept + slope × x."""

    intercept: ColumnExpression = key(ColumnExpression("0"), "Its height where x is 0, such as coef(m)[1].")
    slope: ColumnExpression = key(ColumnExpression("1"), "Its slope, such as coef(m)[2].")

    def layer(self, rows: Rows) -> Layer:
        mapping = rows.for_summary().mapped(intercept=self.intercept, slope=self.slope)
        for name in ("intercept", "slope"):
            _check_defined(mapping[name])
            mapping[name] = mapping[name].numeric()
        return Layer(Sloped(), mapping, role="summary", description=phrase("figures.layer_abline"))
