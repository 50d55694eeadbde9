"""Which tags of a table's values run down, across and into panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from regpress.tables.patterns import CellPatterns
from regpress.tables.values import Record
from regpress.text.inline import Text


class HeadingRow(NamedTuple):
    """A row of headings, which are the labels of one dimension's tags. It is left out if they are all blank."""

    dimension: str
    # Every heading has a rule under it, and not only one that is over several columns.
    ruled: bool = False
    # It stands at the top of each panel, and not in the table's head.
    in_panels: bool = False


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The dimensions that name a table's rows and columns, from the outermost in, and the pattern of its cells."""

    rows: Sequence[str]
    columns: Sequence[str]
    panels: str = ""
    cells: CellPatterns
    # By default there is one for each of `columns`. Others take their tags from each column's first record.
    # A column that has a tag of none of them shows its innermost tag in the head's last row.
    headings: Sequence[HeadingRow] | None = None
    # The heading over the rows' labels. None for a table whose rows have no labels.
    corner: Text | None = Text()
    # Each panel has its own columns, as many as the first. Otherwise the panels share their columns by their tags.
    has_columns_by_panel: bool = False
    # Which estimates get the same decimals.
    decimals_by: Literal["row", "column"] = "row"

    @property
    def heading_rows(self) -> Sequence[HeadingRow]:
        if self.headings is not None:
            return self.headings
        return [HeadingRow(name, ruled=name != self.columns[-1]) for name in self.columns]


@dataclass(frozen=True)
class TaggedValues:
    """All that a kind of table gives: its records, their layout, and the words that go with them."""

    records: Sequence[Record]
    layout: Layout
    # What a caption calls the table if its author gave none.
    subject: str = ""
    notes: Sequence[Text] = ()
