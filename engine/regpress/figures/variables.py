"""The variables that a figure maps to its aesthetics, and what it asks of an axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from regpress.expressions.vector import Floats, Mask, Vector, number
from regpress.notices.faults import blame
from regpress.text.inline import Text
from regpress.text.number_formats import NumberFormat

Side = Literal["x", "y"]
SIDES: tuple[Side, Side] = ("x", "y")
# The aesthetics that divide rows into panels. Where there are both, `facet` gives the columns of a grid.
FACETS = ("facet_row", "facet")
# The aesthetics that divide rows. Those that start with x or y are positions, and any other is a plain number.
GROUPINGS = ("color", *FACETS, "group")
# A colour column of numbers with no more values than this makes groups.
_MAX_GROUPS_OF_NUMBERS = 8
# What a layer is there for, which decides its usual look. Data fade behind a summary, such as a fitted line.
# A support, such as a ribbon, takes the first colour without using it up. A guide is a grey reference line.
Role = Literal["data", "summary", "support", "guide"]
LineType = Literal["solid", "dashed", "dotted", "dotdash", "longdash"]
# Numbers of equal length, by aesthetic.
Columns = dict[str, Floats]


def facet_mapping(sources: Sequence[str]) -> dict[str, str]:
    """Return the value of a `facet` key by aesthetic."""
    return dict(zip(FACETS[len(FACETS) - len(sources) :], sources))


def is_quantity(values: Vector) -> bool:
    """Return whether the values are numbers that are neither labelled codes nor periods."""
    return values.kind == "number" and not values.value_labels and not values.notation


def is_continuous(values: Vector) -> bool:
    """Return whether the values are a quantity with too many distinct values to be groups."""
    return is_quantity(values) and len(np.unique(values.values[~values.missing])) > _MAX_GROUPS_OF_NUMBERS


@dataclass(frozen=True, eq=False)
class Variable:
    """The values of one aesthetic, with the words that a reader sees for them."""

    values: Vector
    title: Text = Text()
    # The expression as the spec wrote it, for messages.
    source: str = ""
    level_label: Callable[[str], Text] = Text.literal
    # Whether it is a constant, such as 0 or mean(x). A constant may stand between the categories of an axis.
    is_constant: bool = False
    # Whether its label is empty, so that an axis or a legend has no title. `title` still names it in descriptions.
    is_untitled: bool = False
    # Returns the levels of its column, with those of rows that were filtered out.
    all_levels: Callable[[], Sequence[str]] | None = None

    @property
    def shown_title(self) -> Text:
        return Text() if self.is_untitled else self.title

    @classmethod
    def of(cls, values: object, title: Text = Text()) -> Self:
        """Return a variable of numbers that a kind of figure computed."""
        return cls(number(values), title)

    def numeric(self) -> Self:
        """Return the variable as numbers or dates. Raise a fault if it is text."""
        values = self.values.as_codes()
        if values.kind in ("number", "date"):
            return replace(self, values=values)
        with blame(self.source):
            return replace(self, values=number(values.numbers()))

    def take(self, rows: Mask) -> Self:
        return replace(self, values=self.values.take(rows))


class Category(NamedTuple):
    """A row that a kind of figure sets out on an axis, whether or not anything is drawn there."""

    # The label by which layers find it, and the words that stand beside it.
    label: Text
    words: Text
    # The heading that it stands under.
    heading: Text = Text()
    is_heading: bool = False


@dataclass(frozen=True)
class Axis:
    """The settings of one axis. Those that are left out are taken from the layers."""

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
    # The first categories, in their order.
    categories: tuple[Category, ...] = ()
