"""Everything that a regression table says, before it is given one of its shapes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.spec.loader import is_default
from regpress.tables.cell_writer import RowDecimals
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.regression.estimates import EstimateValues
from regpress.tables.regression.notes import Location, method_notes
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import ModelRow, Slot, TablePanel
from regpress.tables.regression.terms import KnownTerms
from regpress.tables.table import Cell
from regpress.tables.values import BLANK, CellValues, NumberText, NumberValue, Record, single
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

    def printed(self, content: CellValues) -> tuple[Cell, ...]:
        """Return a statistic as it will be printed, to learn whether several fits can share its cell."""
        if content.cells is None:
            return ()
        return self.options.writer().lines(content, content.cells.patterns, RowDecimals(self.options.digits))

    def shared(self, row: ModelRow, slot: Slot) -> CellValues:
        """Return what a slot's models agree on in this row. Where they differ, it is a range of counts or a blank."""
        models = [] if row.is_of_terms else slot.models
        found = [
            row.contents.get(column, BLANK) for column in slot.columns if column in models or column in row.contents
        ]
        if len(found) < 2 or len({self.printed(content) for content in found}) == 1:
            return next(iter(found), BLANK)
        values = [content.values.get("value") for content in found]
        counts = [value.value for value in values if isinstance(value, NumberValue) and value.role == "count"]
        if len(counts) < len(found):
            return BLANK
        return single(NumberText("–".join(self.options.notation.fixed(end(counts), 0) for end in (min, max)), "center"))

    def tagged(
        self, records: Sequence[Record], layout: Layout, locations: Sequence[Location], notes: Iterable[str] = ()
    ) -> TaggedValues:
        """Return a shape's values with the notes that all shapes have, and those of these keys of the catalogue."""
        self.estimates.check_all_shown()
        keys = [*notes, *(note for row in self._shown_rows() for note in row.notes)]
        texts = method_notes(locations, self.panels, keys, self.estimates, self.options, self.labels)
        return TaggedValues(records, layout, word("tables.regression"), texts)

    def _shown_rows(self) -> list[ModelRow]:
        """Return the rows that have a value in some slot. Raise a fault for one that the table asks for in vain."""
        rows = [(panel, row) for panel, of_panel in self.model_rows.items() for row in of_panel]
        shown = [row for panel, row in rows if any(self.shared(row, slot).values for slot in panel.slots)]
        for panel, row in rows:
            is_asked = row.is_of_terms or any(
                name == row.name and not is_default(name) for name in panel.options.statistics or ()
            )
            if (
                is_asked
                and row.label not in [other.label for other in shown]
                and any(len(slot.columns) > 1 for slot in panel.slots)
            ):
                raise Fault(
                    "merged_models_differ",
                    "the merged models differ in {label:quoted}, so their column has no one value; remove it, or give "
                    "each model a column",
                    label=row.name or row.label,
                )
        return shown
