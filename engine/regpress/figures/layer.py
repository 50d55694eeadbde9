"""A layer, the series into which its rows are divided, and the geom that draws each series."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.figures.looks import Look, MarkerShape, channels_of
from regpress.figures.panel import Panel
from regpress.figures.ramps import Gradient
from regpress.figures.restyling import restyle
from regpress.figures.stats.base import Stat
from regpress.figures.variables import GROUPINGS, Columns, LineType, Role, Side, Variable
from regpress.notices.notice import Place
from regpress.text.inline import Text

_OTHER_SIDE = {"x": "y", "y": "x"}


def transposed(columns: Columns) -> Columns:
    """Return the columns with x and y swapped, and likewise xmin and ymin, and so on."""
    return {_OTHER_SIDE.get(name[0], name[0]) + name[1:]: values for name, values in columns.items()}


class Jitter(NamedTuple):
    """The furthest that points move along each axis, or None for the default, and the seed of their moves."""

    x: float | None
    y: float | None
    seed: int


@dataclass(frozen=True, eq=False)
class Layer:
    """Rows, mapped to aesthetics. They are divided into series, which the `stat` transforms and the `geom` draws."""

    geom: Geom
    # Variables of equal length, by aesthetic: x, y, ymin, color...
    mapping: dict[str, Variable]
    stat: Stat | None = None
    role: Role = "data"
    # Its name in the legend, or beside its line.
    label: Text = Text()
    # What its band or whiskers are, as "95% confidence interval".
    interval: Text = Text()
    # For the text alternative, as "points".
    description: Text = Text()
    # Titles for the axes on which it maps no variable, as "Count".
    titles: dict[Side, Text] = field(default_factory=dict)
    # Whether its base is on the vertical axis, as with horizontal bars.
    is_horizontal: bool = False
    # Whether each value on its base axis is a category, even if it is a number.
    has_categories: bool = False
    # How series that share a place make room for each other.
    position: Literal["identity", "dodge", "stack"] = "identity"
    # A fixed colour, a fixed place in the palette and fixed dashes, over those that it would be given.
    color: str | None = None
    palette_index: int | None = None
    linetype: LineType | None = None
    # A fixed opacity, size and marker.
    alpha: float | None = None
    size: float | None = None
    shape: MarkerShape | None = None
    jitter: Jitter | None = None
    place: Place | None = None

    @property
    def rows(self) -> int:
        return max((len(variable.values) for variable in self.mapping.values()), default=1)

    @property
    def base(self) -> Side:
        return "y" if self.is_horizontal else "x"

    @property
    def uses_groups(self) -> bool:
        """Whether it has a `group` that changes what is drawn."""
        is_summary = all(variable.is_constant for name, variable in self.mapping.items() if name not in GROUPINGS)
        return "group" in self.mapping and (is_summary or (self.stat is not None and not self.stat.ignores_groups))

    @property
    def has_key(self) -> bool:
        """Whether it has something that a legend explains."""
        return bool(self.mapping.keys() & {"color", "size", "shape", "alpha"} or self.label or self.interval)

    def key_artists(self, look: Look, *, alpha: float | None = None, size: float | None = None) -> tuple[Any, Any]:
        """Return the artists that represent the layer and its interval in the legend. Either may be None."""
        artists = (self.geom.key(look), self.geom.interval_key(look) if self.interval else None)
        if self.geom.fades and self.geom.styles_each_row:
            # One point that is as small and as faint as those of a cloud could not be made out.
            restyle(artists, alpha, size)
        else:
            restyle(artists, self.alpha if alpha is None else alpha, self.size if size is None else size)
        return artists

    def positions(self, side: Side) -> dict[str, Variable]:
        return {name: variable for name, variable in self.mapping.items() if name.startswith(side)}


def title_of(layers: Sequence[Layer], side: Side) -> Text:
    """Return an axis's title, from the first layer that has one for it."""
    shown = [layer for layer in layers if layer.role != "guide"]
    mapped = [layer.mapping[side] for layer in shown if side in layer.mapping]
    of_rows = [variable for variable in mapped if not variable.is_constant]
    if of_rows and of_rows[0].is_untitled:
        return Text()
    titles = [variable.title for variable in of_rows]
    titles += [layer.titles[side] for layer in shown if side in layer.titles]
    return next(filter(None, titles), Text())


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
    # Whether it is its layer's only series in its panel.
    is_alone: bool = True
    # The stack whose segments its rows label. It then has their edges, as xmin, xmax, ymin and ymax.
    stack: Layer | None = None
    # Its opacity and size, where they are the same for all its rows.
    alpha: float | None = None
    size: float | None = None
    # What turns its column `gradient`, if it has one, into colours.
    gradient: Gradient | None = None

    @property
    def upright(self) -> Columns:
        """The columns with the layer's base as x, so that a geom is written for one direction."""
        return transposed(self.columns) if self.layer.is_horizontal else self.columns

    def row_colors(self, usual_alpha: float) -> Floats:
        """Return each row's red, green, blue and opacity, for a geom that styles each row."""
        colors = np.empty((len(next(iter(self.columns.values()))), 4))
        colors[:, :3] = (
            self.gradient.colors(self.columns["gradient"]) if self.gradient else channels_of(self.look.color)
        )
        colors[:, 3] = self.columns.get("alpha", usual_alpha if self.alpha is None else self.alpha)
        return colors

    def draw(self, panel: Panel) -> None:
        geom = self.layer.geom
        if geom.styles_each_row or (self.alpha is None and self.size is None):
            geom.draw(panel, self)
            return
        earlier = set(panel.axes.get_children())
        geom.draw(panel, self)
        restyle([artist for artist in panel.axes.get_children() if artist not in earlier], self.alpha, self.size)


class Geom:
    """Draws series. It holds only settings, so one geom serves all the series of a layer."""

    # Whether it needs xmin and xmax, which it is given if its layer dodges or stacks.
    has_width: ClassVar[bool] = False
    # Whether it can be drawn pale behind a summary, and then needs no colour of its own.
    fades: ClassVar[bool] = False
    # Whether it fills the range that the other layers decide, and so is drawn after them.
    fills_the_panel: ClassVar[bool] = False
    # Whether it is centred in the segments of stacked bars when it has their heights.
    labels_segments: ClassVar[bool] = False
    # Whether it reads each row's gradient, alpha, size and shape itself. Otherwise each value makes a series.
    styles_each_row: ClassVar[bool] = False
    # Whether it takes infinite positions, which stand for the edges of the panel.
    has_open_ends: ClassVar[bool] = False

    def draw(self, panel: Panel, series: Series) -> None:
        raise NotImplementedError

    def key(self, look: Look) -> Any:
        """Return the artist that represents the geom in the legend, or None."""
        return None

    def interval_key(self, look: Look) -> Any:
        """Return the artist that represents the geom's band or whiskers in the legend."""
        return self.key(look)

    def labels_itself(self, all_series: list[Series]) -> bool:
        """Return whether the geom writes its layer's label in the panel, so that the legend need not."""
        return False
