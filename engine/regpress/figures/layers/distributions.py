"""Kernel densities, boxes and violins."""

from dataclasses import replace

from regpress.expressions.vector import factor
from regpress.figures.geoms.bars import Boxes
from regpress.figures.geoms.lines import Lines
from regpress.figures.geoms.regions import Violins
from regpress.figures.layer import Layer
from regpress.figures.layers.bars import distribution_variable
from regpress.figures.layers.base import X_KEY, Y_KEY, NamedLayer, StrokedLayer
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.distribution import KernelDensity, Quartiles, ViolinDensity
from regpress.figures.variables import Variable
from regpress.spec.parts import key
from regpress.text.catalogue import phrase


class DensityLayer(StrokedLayer):
    """The kernel density of x, as R's density() gives it."""

    x: ColumnExpression | None = key(None, X_KEY)
    bandwidth: ColumnExpression | None = key(
        None, "The kernel's standard deviation; by default, Silverman's rule of thumb."
    )

    @property
    def is_density(self) -> bool:
        return True

    def layer(self, rows: Rows) -> Layer:
        mapping = rows.mapped(x=self.needed("x", rows))
        return Layer(
            Lines(starts_at_zero=True),
            mapping | {"x": distribution_variable(mapping["x"], "geom: bar")},
            KernelDensity(rows.positive(self.bandwidth, "bandwidth")),
            role="summary",
            description=phrase("figures.layer_density"),
            titles={"y": phrase("figures.density")},
        )


class BoxLayer(NamedLayer):
    """The quartiles of y for each value of x. With categories on y, or with no y, the boxes lie on their sides."""

    x: ColumnExpression | None = key(None, X_KEY)
    y: ColumnExpression | None = key(None, Y_KEY)

    def layer(self, rows: Rows) -> Layer:
        x = self.optional("x", rows)
        y = self.optional("y", rows) if x else self.needed("y", rows)
        mapping = rows.for_summary().mapped(x=x, y=y)
        is_horizontal = y is None or (mapping["y"].values.is_categorical and not mapping["y"].values.value_labels)
        base, side = ("y", "x") if is_horizontal else ("x", "y")
        if side not in mapping:
            self.needed(side, rows)
        mapping[side] = distribution_variable(mapping[side], "geom: bar")
        has_categories = base in mapping
        if not has_categories:
            mapping[base] = Variable(factor([""] * len(mapping[side].values)))
        return Layer(
            Boxes(),
            mapping,
            Quartiles(),
            description=phrase("figures.layer_box"),
            is_horizontal=is_horizontal,
            has_categories=has_categories,
            position="dodge",
        )


class ViolinLayer(BoxLayer):
    """The kernel density of y for each value of x, mirrored. It lies on its side when a box would."""

    bandwidth: ColumnExpression | None = key(
        None, "The kernel's standard deviation; by default, Silverman's rule of thumb."
    )

    def layer(self, rows: Rows) -> Layer:
        stat = ViolinDensity(rows.positive(self.bandwidth, "bandwidth"))
        return replace(super().layer(rows), geom=Violins(), stat=stat, description=phrase("figures.layer_violin"))
