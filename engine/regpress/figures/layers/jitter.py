"""Points that are moved a little at random."""

from dataclasses import replace

from regpress.figures.layer import Jitter, Layer
from regpress.figures.layers.points import PointLayer
from regpress.figures.rows import Rows
from regpress.spec.parts import key


class JitterLayer(PointLayer):
    """A point near each row, so that equal values do not hide each other. Every build moves them alike."""

    width: float | None = key(None, "The furthest move to either side, in the axis's units or in categories.", ge=0)
    height: float | None = key(None, "The furthest move up or down.", ge=0)
    seed: int = key(1, "Another seed gives other moves.", ge=0)

    def layer(self, rows: Rows) -> Layer:
        return replace(super().layer(rows), jitter=Jitter(self.width, self.height, self.seed))
