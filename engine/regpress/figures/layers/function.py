"""A function of x."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regpress.expressions.evaluate import MODEL_FUNCTIONS, evaluate
from regpress.expressions.functions.distributions import DENSITY_FUNCTIONS
from regpress.expressions.registry import FUNCTIONS, Shape
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import Call, Tree, call_to
from regpress.expressions.vector import Floats, Ints, Vector, number
from regpress.figures.geoms.lines import Lines
from regpress.figures.layer import Layer
from regpress.figures.layers.base import StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows, tree_of
from regpress.figures.scales import time_notation
from regpress.figures.stats.function import FunctionCurve
from regpress.figures.variables import GROUPINGS, Variable
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

_SHADE_OPACITY = 0.35


@dataclass(frozen=True)
class AxisExpression:
    """An expression in which x, and the figure's own name for it, run along the axis.

    Inside a summary those names are the data's instead, so that dnorm(x, mean(x), sd(x)) means what it says.
    """

    source: str
    rows: Rows
    is_condition: bool = False

    @property
    def names_of_axis(self) -> list[str]:
        column = match_column(self.rows.defaults.get("x", ""), self.rows.columns)
        return ["x", column] if column else ["x"]

    @cached_property
    def _data(self) -> dict[str, Vector]:
        """The rows' columns, with the figure's x under the name x, whatever else has that name."""
        figure_x = self.rows.defaults.get("x")
        if not figure_x or not self.rows.reads_rows(figure_x):
            return dict(self.rows.columns)
        return {**self.rows.columns, "x": self.rows.value(figure_x)}

    def summaries(self) -> list[Tree]:
        data = self._data
        calls = [node for node in self.rows.tree(self.source).walk() if isinstance(node, Call)]
        summaries = [
            call for call in calls if call.function in FUNCTIONS and FUNCTIONS[call.function].shape is Shape.SUMMARY
        ]
        return [call for call in summaries if data and ("x" in data or "x" not in call.names())]

    def bare_columns(self) -> list[str]:
        """Return the columns that the expression reads outside any summary. Each must be constant in a series."""
        summaries = self.summaries()
        pending = [self.rows.tree(self.source)]
        leaves = []
        while pending:
            node = pending.pop()
            if not isinstance(node, Call):
                leaves.append(node.text)
            elif node not in summaries and not call_to(node, *MODEL_FUNCTIONS):
                pending += node.args
        names = (name for leaf in leaves if leaf != "x" for name in self.rows.columns_read(leaf))
        return [name for name in names if name not in self.names_of_axis]

    def reads_rows(self) -> bool:
        data = self._data
        summarises_rows = any(name in data for call in self.summaries() for name in call.names())
        return summarises_rows or bool(self.bare_columns())

    def _constant(self, name: str, values: Vector) -> Vector:
        if len(np.unique(values.values)) > 1:
            raise Fault(
                "function_of_a_column",
                "a function runs along x, and {name} has a value for each row; "
                "summarise it, as in mean({name}), or give the layer `color: {name}`",
                name=name,
            )
        return values.take(slice(1))

    def __call__(self, grid: Floats, members: Ints) -> Floats:
        with blame(self.source):
            tree = self.rows.tree(self.source)
            names = {match_column(name, self._data) for name in tree.names()}
            data = {name: values.take(members) for name, values in self._data.items() if name in names}
            scope = replace(self.rows.scope(), columns=data, rows=len(members), earlier=None)
            memory = {call.text: evaluate(call, scope) for call in self.summaries()}
            columns = {name: self._constant(name, data[name]) for name in self.bare_columns()}
            along = self._along(grid)
            columns |= dict.fromkeys(self.names_of_axis, along)
            value = evaluate(tree, replace(scope, columns=columns, rows=len(grid), memory=memory))
            if self.is_condition and value.kind != "logical":
                raise Fault("not_a_condition", "`shade` must be true or false at each x, as in `abs(x) > 1.96`")
            if value.values.size not in (1, len(grid)):
                raise Fault("wrong_length", "a function must give one value for each x; pick one, as in coef(m)[2]")
            return np.broadcast_to(value.numbers().ravel(), len(grid))

    def _along(self, grid: Floats) -> Vector:
        """Return the positions on the axis as a vector, of dates if the axis's column holds dates or periods."""
        for column in (self.rows.columns[name] for name in self.names_of_axis[1:]):
            if column.kind == "date" or time_notation(column, "x"):
                return Vector(grid, "date", has_clock=bool(column.has_clock))
        return number(grid)


class FunctionLayer(StrokedLayer):
    """The curve of an expression in x, across the other layers or across `x_limits`."""

    y: ColumnExpression = key(..., "The expression, such as dnorm(x, mean(wage), sd(wage)).")
    shade: ColumnExpression | None = key(None, "Shade under the curve where this holds, as in abs(x) > 1.96.")
    from_: ColumnExpression | None = key(None, "Where the curve starts.", alias="from")
    to: ColumnExpression | None = key(None, "Where it ends.")

    @property
    def is_density(self) -> bool:
        tree = tree_of(self.y)
        return tree is not None and call_to(tree, *DENSITY_FUNCTIONS) is not None

    def layer(self, rows: Rows) -> Layer:
        curve = AxisExpression(self.y, rows)
        shade = AxisExpression(self.shade, rows, is_condition=True) if self.shade else None
        mapping = {}
        if rows.frame and any(formula.reads_rows() for formula in (curve, shade) if formula):
            mapping["row"] = Variable.of(np.arange(rows.frame.rows))
            for name in (name for name in GROUPINGS if name in rows.defaults):
                mapping[name] = rows.mapped(x=rows.defaults[name])[name]
        start = None if self.from_ is None else rows.number(self.from_, "from")
        end = None if self.to is None else rows.number(self.to, "to")
        x_title = rows.title(rows.defaults["x"]) if "x" in rows.defaults else Text("$x$")
        return Layer(
            Lines(band_opacity=_SHADE_OPACITY, starts_at_zero=self.is_density),
            mapping,
            FunctionCurve(curve, shade, start, end),
            role="summary",
            description=phrase("figures.layer_shaded_function" if shade else "figures.layer_function"),
            titles={"x": x_title, "y": phrase("figures.density") if self.is_density else Text()},
        )
