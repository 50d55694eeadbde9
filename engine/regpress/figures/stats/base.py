"""What every stat does."""

from typing import ClassVar, NamedTuple

from regpress.figures.scales import Scale
from regpress.figures.variables import Columns
from regpress.notices.notice import Warn
from regpress.text.inline import Text


class Context(NamedTuple):
    """The setting of one series."""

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

    # Limits that hide some of its rows deserve a warning.
    shows_each_row: ClassVar[bool] = False
    # It takes rows that have only their x, so that a line can break there.
    keeps_gaps: ClassVar[bool] = False
    # It takes all the groups of a series at once, with the column `group`.
    takes_groups: ClassVar[bool] = False
    # It makes no use of that column.
    ignores_groups: ClassVar[bool] = False
    # It runs across the range of the other layers.
    spans_the_axis: ClassVar[bool] = False

    def for_layer(self, columns: Columns) -> "Stat":
        """Settles, from all the layer's rows, what its series must share."""
        return self

    def compute(self, columns: Columns, context: Context) -> Columns | None:
        """None where there is nothing to draw."""
        raise NotImplementedError
