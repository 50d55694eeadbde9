"""Everything that a regression table says, before it is given one of its shapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from regpress.models.results.terms import Labels
from regpress.notices.notice import Warn
from regpress.tables.cell_writer import RowDecimals
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.regression.estimates import EstimateValues
from regpress.tables.regression.notes import Location, method_notes
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import ModelRow, Slot, TablePanel
from regpress.tables.regression.terms import KnownTerms
from regpress.tables.table import Cell
from regpress.tables.values import BLANK, CellValues, Record
from regpress.text.catalogue import word


@dataclass(frozen=True, kw_only=True)
class Contents:
    panels: Sequence[TablePanel]
    # The table's own keys, with its style applied.
    options: RegressionOptions
    labels: Labels
    known: KnownTerms
    estimates: EstimateValues
    # Each panel's Wald tests, then its statistics.
    model_rows: Mapping[TablePanel, Sequence[ModelRow]]
    warn: Warn

    def printed(self, content: CellValues | None) -> tuple[Cell, ...]:
        """Return a statistic as it will be printed, to learn whether several fits can share its cell."""
        if content is None or content.cells is None:
            return ()
        return self.options.writer().lines(content, content.cells.patterns, RowDecimals(self.options.digits))

    def shared(self, row: ModelRow, slot: Slot) -> CellValues:
        """Return what a slot's models agree on in this row. It is blank if they differ."""
        found = [row.contents.get(column) for column in slot.models]
        if len(found) > 1 and len({self.printed(content) for content in found}) > 1:
            return BLANK
        return next(filter(None, found), BLANK)

    def tagged(
        self, records: Sequence[Record], layout: Layout, locations: Sequence[Location], notes: Iterable[str] = ()
    ) -> TaggedValues:
        """Return a shape's values with the notes that all shapes have, and those of these keys of the catalogue."""
        self.estimates.check_all_shown()
        keys = [*notes, *(note for rows in self.model_rows.values() for row in rows for note in row.notes)]
        texts = method_notes(locations, self.panels, keys, self.estimates.cells, self.options, self.labels)
        return TaggedValues(records, layout, word("tables.regression"), texts)
