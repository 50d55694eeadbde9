"""The panel that geoms draw on, and the text labels that they add to it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from regpress.expressions.vector import Floats
from regpress.figures.scales import Scale
from regpress.text.inline import Text


class Depth:
    """The z-order of each kind of element, which does not depend on the order of the layers."""

    BACKGROUND = 1.1
    FILL = 1.2
    GUIDE = 1.5
    POINTS = 2.0
    BAND = 2.5
    LINE = 3.0
    MARK = 3.5
    TEXT = 5.0


class Segment(NamedTuple):
    """The part of a stack that a note labels."""

    # The segment's rectangle, as x0, y0, x1 and y1.
    corners: tuple[float, float, float, float]
    is_horizontal: bool
    group: int | None
    # Whether the layer chose the text's colour. Otherwise it is the one that shows best on the fill.
    keeps_color: bool


class Note(NamedTuple):
    """A text label to place near a point or along a guide, once the panel has its final size."""

    words: Text
    x: float
    y: float
    color: str
    # For the label of a guide, the side that the guide runs along. Its position there is free.
    along: Literal["x", "y"] | None = None
    # For the label of a stack's segment, that segment.
    segment: Segment | None = None


@dataclass
class Panel:
    """A matplotlib `Axes` with its scales."""

    axes: Any
    x: Scale
    y: Scale
    notes: list[Note] = field(default_factory=list)
    # What notes keep clear of, besides lines and points: rectangles as rows of x0, y0, x1 and y1.
    solids: list[Floats] = field(default_factory=list)
    # The colour that fills each group's part of a stack.
    fills: dict[int | None, str] = field(default_factory=dict)
