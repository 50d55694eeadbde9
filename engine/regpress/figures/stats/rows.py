"""Stats that keep the rows as they are, or only count them."""

from dataclasses import dataclass

import numpy as np

from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice


@dataclass(frozen=True)
class InOrder(Stat):
    """The rows in the order of x, group after group. `source` names x for the warning of a line that doubles back."""

    source: str = ""
    shows_each_row = True
    keeps_gaps = True
    takes_groups = True

    def compute(self, columns: Columns, context: Context) -> Columns:
        groups = columns.get("group", np.zeros(len(columns["x"])))
        order = np.lexsort([columns["x"], groups])
        ordered = {name: values[order] for name, values in columns.items()}
        heights = ordered["y"] if "y" in ordered else ordered["ymin"]
        is_same_group = np.diff(groups[order]) == 0
        is_repeat = (np.diff(ordered["x"]) == 0) & is_same_group
        rises = np.diff(heights)
        has_jumps = (is_repeat & (np.abs(rises) > 1e-9 * np.abs(heights[1:]))).any()
        # A distribution function of tied values jumps, but never turns back.
        is_monotone = (rises[is_same_group] >= 0).all() or (rises[is_same_group] <= 0).all()
        if self.source and has_jumps and not is_monotone:
            context.warn(
                Notice(
                    "line_doubles_back",
                    "rows share a value of {x}, so the line doubles back; add `color`, `group` or a `summarize` step",
                    x=self.source,
                    at=self.source,
                )
            )
        return ordered


@dataclass(frozen=True)
class Heights(Stat):
    """One height for each value of x: its row's y or, without y, the number of its rows."""

    source: str
    # What has the height, for messages.
    subject: str = "a bar"
    shows_each_row = True
    takes_groups = True
    ignores_groups = True

    def compute(self, columns: Columns, context: Context) -> Columns:
        places, counts = np.unique(columns["x"], return_counts=True)
        if "y" not in columns:
            return {"x": places, "y": counts.astype(float)}
        if counts.max() > 1:
            raise Fault(
                "several_heights",
                "several rows share a value of {x}, so {subject} has no one height; "
                "add `color`, or a step such as `summarize` by it",
                x=self.source,
                subject=self.subject,
                at=self.source,
            )
        return columns
