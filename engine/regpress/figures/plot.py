"""What a figure shows, before anything is computed or drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Self

from regpress.expressions.vector import Floats, Mask, Vector, number
from regpress.notices.faults import blame
from regpress.notices.notice import Place
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat

if TYPE_CHECKING:
    from regpress.figures.geoms.base import Geom
    from regpress.figures.stats.base import Stat

Side = Literal["x", "y"]
SIDES: tuple[Side, Side] = ("x", "y")
# The aesthetics that divide rows. Those that start with x or y are positions, and any other is a plain number.
GROUPINGS = ("color", "facet", "group")
# What a layer is there for, which decides its usual look. Data fade behind a summary, such as a fitted line.
# A support, such as a ribbon, takes the first colour without using it up. A guide is a grey reference line.
Role = Literal["data", "summary", "support", "guide"]
LineType = Literal["solid", "dashed", "dotted", "dotdash", "longdash"]
# Numbers of equal length, by aesthetic.
Columns = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Variable:
    """The values of one aesthetic, with the words that a reader sees for them."""

    values: Vector
    title: Text = Text()
    # As the spec wrote it, for messages.
    source: str = ""
    level_label: Callable[[str], Text] = Text.literal
    # It has no value for each row, as 0 or mean(x). A constant may stand between the categories of an axis.
    is_constant: bool = False
    # Its label is empty, so an axis or a legend has no title. `title` still names it in descriptions.
    is_untitled: bool = False

    @property
    def shown_title(self) -> Text:
        return Text() if self.is_untitled else self.title

    @classmethod
    def of(cls, values: object, title: Text = Text()) -> Self:
        """For numbers that a preset worked out."""
        return cls(number(values), title)

    def numeric(self) -> Self:
        """As numbers or dates. Text is refused."""
        values = self.values.as_codes()
        if values.kind in ("number", "date"):
            return replace(self, values=values)
        with blame(self.source):
            return replace(self, values=number(values.numbers()))

    def take(self, rows: Mask) -> Self:
        return replace(self, values=self.values.take(rows))


@dataclass(frozen=True, eq=False)
class Layer:
    """Rows, mapped to aesthetics. They are divided into series, which the `stat` transforms and the `geom` draws."""

    geom: "Geom"
    # Variables of equal length, by aesthetic: x, y, ymin, color...
    mapping: dict[str, Variable]
    stat: "Stat | None" = None
    role: Role = "data"
    # Its name in the legend, or beside its line.
    label: Text = Text()
    # What its band or whiskers are, as "95% confidence interval".
    interval: Text = Text()
    # For the text alternative, as "points".
    description: Text = Text()
    # Titles for the axes on which it maps no variable, as "Count".
    titles: dict[Side, Text] = field(default_factory=dict)
    # Its base is on the vertical axis, as with bars that lie on their sides.
    is_horizontal: bool = False
    # Each value on its base is a category, even a number.
    has_categories: bool = False
    # How series that share a place make room for each other.
    position: Literal["identity", "dodge", "stack"] = "identity"
    # A fixed colour, a fixed place in the palette and fixed dashes, over those that it would be given.
    color: str | None = None
    palette_index: int | None = None
    linetype: LineType | None = None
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

    def positions(self, side: Side) -> dict[str, Variable]:
        return {name: variable for name, variable in self.mapping.items() if name.startswith(side)}


def title_of(layers: Sequence[Layer], side: Side) -> Text:
    """What the first layer that says so has on this axis."""
    shown = [layer for layer in layers if layer.role != "guide"]
    mapped = [layer.mapping[side] for layer in shown if side in layer.mapping]
    of_rows = [variable for variable in mapped if not variable.is_constant]
    if of_rows and of_rows[0].is_untitled:
        return Text()
    titles = [variable.title for variable in of_rows]
    titles += [layer.titles[side] for layer in shown if side in layer.titles]
    return next(filter(None, titles), Text())


@dataclass(frozen=True)
class Axis:
    """What is asked of one axis. What is left out comes from the layers."""

    title: Text | None = None
    is_log: bool = False
    limits: tuple[Variable | None, Variable | None] = (None, None)
    # None leaves the ticks to be chosen, and an empty tuple asks for none.
    breaks: tuple[Variable, ...] | None = None
    format: NumberFormat | None = None
    # The least and greatest value that can occur, as 0 and 1 for shares that are stacked.
    bounds: tuple[float, float] | None = None
    # Put a tick at each value, where they are few.
    marks_each_value: bool = False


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
    x: Axis = Axis()
    y: Axis = Axis()
    facets: Facets = Facets()
    title: Text = Text()
    subtitle: Text = Text()
    legend: Literal["bottom", "right", "none"] = "bottom"
    legend_title: Text | None = None
    # Series take shades of the first colour, from dark to light, as suits parts of a whole.
    is_shaded: bool = False
    has_axes: bool = True
    # In inches, where the usual height would not suit.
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
