"""What a figure shows, before anything is computed or drawn."""

from dataclasses import dataclass, field
from typing import Literal

from regpress.figures.layer import Layer
from regpress.figures.variables import Axis, Side
from regpress.notices.notice import Place
from regpress.spec.colors import Colors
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
    legend: Literal["bottom", "right", "none"] = "bottom"
    legend_title: Text | None = None
    # Whether series take shades of the first colour, from dark to light, as suits parts of a whole.
    is_shaded: bool = False
    # The figure's `colors`, and whether it sets them itself, rather than `defaults`.
    colors: Colors = field(default_factory=Colors)
    sets_colors: bool = False
    has_axes: bool = True
    # The height in inches, or None for the default.
    height: float | None = None
    place: Place | None = None

    def axis(self, side: Side) -> Axis:
        return self.x if side == "x" else self.y


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Plots with scales of their own, row by row."""

    parts: tuple["Plot | Arrangement", ...]
    columns: int
    description: Text
    height: float
    title: Text = Text()
    subtitle: Text = Text()
