"""The base class of the stats."""

from typing import ClassVar, NamedTuple

from regpress.figures.scales import Scale
from regpress.figures.variables import Columns
from regpress.notices.notice import Warn
from regpress.text.inline import Text


class Context(NamedTuple):
    """What a stat needs to know about a series, besides its rows."""

    x: Scale
    # The ends of the horizontal axis, for a stat that spans it.
    span: tuple[float | None, float | None] | None
    # Which series this is, for messages.
    label: Text
    warn: Warn


class Stat:
    """Turns the complete rows of one series, and of one `group`, into the rows to draw.

    Positions come as distances along their axes, so a fit on a log scale is a fit to the logs. Limits remove no row.
    """

    # Whether to warn if the limits hide some of its rows.
    shows_each_row: ClassVar[bool] = False
    # Whether it takes rows that have only their x, so that a line can break there.
    keeps_gaps: ClassVar[bool] = False
    # Whether it takes all the groups of a series at once, with the column `group`.
    takes_groups: ClassVar[bool] = False
    # Whether it ignores that column.
    ignores_groups: ClassVar[bool] = False
    # Whether it runs across the range of the other layers.
    spans_the_axis: ClassVar[bool] = False

    def for_layer(self, columns: Columns) -> "Stat":
        """Return the stat with what a layer's series share, such as bin edges, computed from all its rows."""
        return self

    def compute(self, columns: Columns, context: Context) -> Columns | None:
        """Return the rows to draw for one series, or None if there are none."""
        raise NotImplementedError
