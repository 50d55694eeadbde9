"""What a figure shows, before anything is computed or drawn."""

from dataclasses import dataclass, field

from regpress.figures.diagrams import Diagram
from regpress.figures.layer import Layer
from regpress.figures.variables import Axis, Side
from regpress.notices.notice import Place
from regpress.spec.colors import Colors
from regpress.spec.theme import LegendPlace
from regpress.text.inline import Text


@dataclass(frozen=True)
class Facets:
    columns: int | None = None
    free_scales: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    """Layers on one pair of scales, with one legend, in one panel or in facets."""

    layers: tuple[Layer, ...]
    # What it shows, in a phrase that can be its caption.
    description: Text
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    facets: Facets = Facets()
    title: Text = Text()
    subtitle: Text = Text()
    notes: Text = Text()
    # None labels many lines at their ends, and puts any other legend at the bottom.
    legend: LegendPlace | None = None
    legend_title: Text | None = None
    # Whether series take shades of the first colour, from dark to light, as suits parts of a whole.
    is_shaded: bool = False
    # The figure's `colors`, and whether it sets them itself, rather than `defaults`.
    colors: Colors = field(default_factory=Colors)
    sets_colors: bool = False
    has_axes: bool = True
    # The axes that have grid lines at their ticks, or None for those of numbers and dates that carry no bars.
    grid: tuple[Side, ...] | None = None
    # Whether the axes may be swapped, to make room for the labels of categories.
    may_turn: bool = True
    # Whether it is only as tall as the categories on its vertical axis need.
    is_list_of_rows: bool = False
    # The height in inches, or None for the default.
    height: float | None = None
    place: Place | None = None

    def axis(self, side: Side) -> Axis:
        return self.x if side == "x" else self.y


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Plots with scales of their own, row by row."""

    parts: tuple["Plot | Arrangement | Diagram", ...]
    columns: int
    description: Text
    height: float
    title: Text = Text()
    subtitle: Text = Text()
    notes: Text = Text()
