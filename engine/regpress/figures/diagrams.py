"""Figures that are laid out from their text and have no layers: a forest plot and a flow diagram."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from regpress.figures.variables import Axis
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined, on_one_line

# A longer forest plot's text alternative gives only its first rows.
_MAX_DESCRIBED_ROWS = 40


@dataclass(frozen=True, eq=False, kw_only=True)
class Diagram:
    """What a diagram shares with a `Plot`."""

    description: Text
    title: Text = Text()
    subtitle: Text = Text()
    notes: Text = Text()
    # The least height in inches. Its text decides how much it grows.
    height: float = 1

    def sentences(self) -> Iterator[Text]:
        """Yield what the diagram says, for its text alternative."""
        raise NotImplementedError


class ForestRow(NamedTuple):
    label: Text
    # One text for each column.
    cells: tuple[Text, ...]
    role: Literal["heading", "estimate", "reference", "overall"] = "estimate"
    is_indented: bool = False
    # The estimate and its limits, with NaN for any that is unknown.
    numbers: tuple[float, float, float] = (float("nan"),) * 3


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestTable(Diagram):
    """Labelled rows of text, with a column in which their intervals are drawn."""

    label_heading: Text
    headings: tuple[Text, ...]
    rows: tuple[ForestRow, ...]
    # How many of the columns of text stand before the intervals.
    columns_before: int
    axis: Axis
    # The ends of the axis, and the places of its reference lines.
    limits: tuple[float, float]
    guides: tuple[float, ...]
    # The words for each side of the first reference line, or none.
    directions: tuple[Text, ...]
    color: str

    def sentences(self) -> Iterator[Text]:
        for row in self.rows[:_MAX_DESCRIBED_ROWS]:
            cells = (joined(" ", filter(None, pair)) for pair in zip(self.headings, row.cells) if pair[1])
            yield on_one_line(joined(": ", filter(None, (row.label, joined("; ", cells)))))
        if len(self.rows) > _MAX_DESCRIBED_ROWS:
            yield phrase("figures.alt_more_rows", count=len(self.rows) - _MAX_DESCRIBED_ROWS)
        if self.directions:
            yield phrase("figures.alt_directions", left=self.directions[0], right=self.directions[1])


class FlowStage(NamedTuple):
    """A box of a flow diagram, with the box of those who left before it."""

    words: Text
    # That box's heading and then its reasons. It is empty if there is no such box.
    exclusions: tuple[Text, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class FlowChart(Diagram):
    """Stages from top to bottom, which may then divide into arms that all have the same number of stages."""

    stages: tuple[FlowStage, ...]
    arms: tuple[tuple[FlowStage, ...], ...] = ()

    def sentences(self) -> Iterator[Text]:
        for words, exclusions in (stage for stages in (self.stages, *self.arms) for stage in stages):
            if exclusions:
                yield on_one_line(joined(": ", filter(None, (exclusions[0], joined("; ", exclusions[1:])))))
            yield on_one_line(words)
