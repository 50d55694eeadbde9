"""What is drawn in one go."""

from dataclasses import dataclass

from regpress.figures.looks import Look
from regpress.figures.plot import Columns, Layer
from regpress.text.inline import Text

_OTHER_SIDE = {"x": "y", "y": "x"}


def transposed(columns: Columns) -> Columns:
    """With x for y, xmin for ymin, and so on."""
    return {_OTHER_SIDE.get(name[0], name[0]) + name[1:]: values for name, values in columns.items()}


@dataclass(frozen=True, eq=False)
class Series:
    """One layer's rows of one colour in one panel, after its stat, as places on the axes."""

    layer: Layer
    columns: Columns
    look: Look
    panel: int = 0
    # Its position among the groups that `color` makes, and that group's label.
    group: int | None = None
    label: Text = Text()
    # No other series of its layer is in its panel.
    is_alone: bool = True
    # The stack whose segments its rows label. It then has their edges, as xmin, xmax, ymin and ymax.
    stack: Layer | None = None

    @property
    def upright(self) -> Columns:
        """The columns with the layer's base as x, so that a geom is written for one direction."""
        return transposed(self.columns) if self.layer.is_horizontal else self.columns
