"""What every geom does, and the panel that it draws on."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.looks import Look
from regpress.figures.scales import Scale
from regpress.figures.series import Series
from regpress.text.inline import Text


class Depth:
    """What is drawn over what, whatever the order of the layers."""

    FILL = 1.2
    GUIDE = 1.5
    POINTS = 2.0
    BAND = 2.5
    LINE = 3.0
    MARK = 3.5
    TEXT = 5.0


class Segment(NamedTuple):
    """The part of a stack that a note labels."""

    # As x0, y0, x1 and y1.
    corners: tuple[float, float, float, float]
    is_horizontal: bool
    group: int | None
    # The layer chose the words' colour, which otherwise is the one that shows best on the fill.
    keeps_color: bool


class Note(NamedTuple):
    """Words to set near a point, or along a guide, once the panel has its final size."""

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


class Geom:
    """Draws series. It holds only settings, so one geom serves all the series of a layer."""

    # It needs xmin and xmax, which it is given if its layer dodges or stacks.
    has_width: ClassVar[bool] = False
    # It can be drawn pale behind a summary, and then needs no colour of its own.
    fades: ClassVar[bool] = False
    # It fills whatever range the other layers settle on, so it is drawn after them.
    fills_the_panel: ClassVar[bool] = False
    # Where it has the heights of stacked bars, it stands in the middle of their segments.
    labels_segments: ClassVar[bool] = False

    def draw(self, panel: Panel, series: Series) -> None:
        raise NotImplementedError

    def key(self, look: Look) -> Any:
        """An artist that stands for it in the legend, or None."""
        return None

    def interval_key(self, look: Look) -> Any:
        """An artist that stands for its band or its whiskers."""
        return self.key(look)

    def labels_itself(self, all_series: list[Series]) -> bool:
        """Whether it writes its layer's label in the panel, so that the legend need not."""
        return False


def oriented(series: Series, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Places from `series.upright`, in the order that matplotlib takes them."""
    return (y, x) if series.layer.is_horizontal else (x, y)


def strokes(starts: Floats, ends: Floats) -> Floats:
    """One coordinate of many separate strokes, as one line with gaps: far quicker to draw than a line for each."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def line_key(**style: Any) -> Any:
    from matplotlib.lines import Line2D

    return Line2D([], [], **style)


def patch_key(**style: Any) -> Any:
    from matplotlib.patches import Patch

    return Patch(**style)
