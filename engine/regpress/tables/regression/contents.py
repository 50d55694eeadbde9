"""Everything that a regression table says, before it is given one of its two shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from regpress.models.results.terms import Labels
from regpress.tables.regression.columns import ModelRow, TablePanel
from regpress.tables.regression.estimates import AdjustedPValues
from regpress.tables.regression.notes import Location, method_notes
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.terms import KnownTerms
from regpress.tables.stars import Stars
from regpress.tables.table import Row, RowBlock, Table
from regpress.text.catalogue import word


@dataclass(frozen=True, kw_only=True)
class Contents:
    panels: Sequence[TablePanel]
    # The table's own keys, with its style applied.
    options: RegressionOptions
    labels: Labels
    known: KnownTerms
    adjusted: AdjustedPValues
    # Each panel's Wald tests, then its statistics.
    model_rows: Mapping[TablePanel, Sequence[ModelRow]]

    def table(self, head: Sequence[Row], body: Sequence[RowBlock], locations: Sequence[Location]) -> Table:
        """A shape's head and body, with the notes and the legend that both shapes have."""
        model_rows = [row for rows in self.model_rows.values() for row in rows]
        return Table(
            tuple(head),
            tuple(body),
            subject=word("tables.regression"),
            legend=Stars(self.options.stars, self.options.symbols).legend(self.options.notation),
            notes=method_notes(locations, self.panels, model_rows, self.options, self.labels),
        )
