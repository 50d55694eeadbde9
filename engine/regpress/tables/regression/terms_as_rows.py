"""The usual shape: models side by side, with a row for each term, and panels one under another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.regression.coefficients import TermRecords
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.footer import ExtraRows, extra_contents, indicator_rows
from regpress.tables.regression.model_columns import (
    PanelColumns,
    SharedHeadings,
    outcomes_differ,
)
from regpress.tables.regression.notes import Location, locations_in, names_for_notes, panel_names
from regpress.tables.regression.shown_fits import ModelRow, TablePanel
from regpress.tables.values import BLANK, Record, Tag, single
from regpress.tables.wording import reads_n
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined


def terms_as_rows(contents: Contents) -> TaggedValues:
    _check_widths(contents.panels)
    options = contents.options
    head = SharedHeadings(
        contents.panels, options, contents.labels, has_cell_headings=contents.estimates.cells.has_headings
    )
    records: list[Record] = []
    has_tests = False
    for panel in contents.panels:
        columns = PanelColumns(panel, head, contents.estimates)
        estimates = TermRecords(panel, contents, columns)
        records += [*columns.declared(), *estimates.records(), *_footer(panel, contents, head, columns)]
        has_tests |= estimates.has_tests
    options.check_effect("term_tests", has_tests, "tests the factors and splines of fits that have a covariance matrix")
    if contents.panels[0].title and options.extra_rows:
        # They stand under the columns of the first panel, but after all the panels.
        panel = replace(contents.panels[0], title=Text())
        columns = PanelColumns(panel, head, contents.estimates)
        records += [*columns.declared(), *_extra_records(options.extra_rows, panel, columns, {})]
    layout = Layout(
        panels="panel",
        rows=["section", "factor", "term"],
        columns=["extra", "model", "equation"],
        headings=head.rows(),
        cells=contents.estimates.cells,
        has_columns_by_panel=True,
    )
    return contents.tagged(records, layout, _locations(contents, head), ["tables.term_tests"] if has_tests else [])


def _check_widths(panels: Sequence[TablePanel]) -> None:
    for panel in panels[1:]:
        if panel.width != panels[0].width:
            raise Fault(
                "panel_widths",
                "the panel {title:quoted} has {columns} and the first has {first}; give each the same number, "
                "with `null` for a blank column",
                title=panel.title,
                columns=counted(panel.width, "column"),
                first=panels[0].width,
                at=panel.title,
            )


def _footer(panel: TablePanel, contents: Contents, head: SharedHeadings, columns: PanelColumns) -> Iterator[Record]:
    """Yield the records under a panel's estimates. What is said of a fit stands once, under all its columns."""
    section = {"section": Tag(ruled=not panel.title)}

    def records(rows: Iterable[ModelRow]) -> Iterator[Record]:
        for row in rows:
            tags = {**section, "term": Tag(row.label, (row.name,) if row.name else ())}
            by_slot = {slot: contents.shared(row, slot) for slot in panel.slots}
            if any(content.values for content in by_slot.values()):
                yield from (Record({**tags, **columns.of_slot(slot)}, content) for slot, content in by_slot.items())

    yield from records(indicator_rows(panel.columns, contents.known, panel.options, contents.labels))
    yield from _extra_records(panel.options.extra_rows, panel, columns, section)
    if contents.options.outcome_row and not head.has_outcomes_in_head and not outcomes_differ(panel):
        outcomes = {column: single(contents.labels.expression(column.fit.outcome)) for column in panel.columns}
        yield from records([ModelRow(phrase("tables.outcome"), outcomes)])
    yield from records(contents.model_rows[panel])


def _extra_records(
    rows: ExtraRows, panel: TablePanel, columns: PanelColumns, section: Mapping[str, Tag]
) -> Iterator[Record]:
    slots = [columns.of_slot(slot) for slot in panel.slots]
    equations = [columns.of_equation(slot, name) for slot in panel.slots for name in slot.equations]
    blanks = [columns.of_slot(slot) for slot in panel.slots if not slot.columns]
    for title, values in rows.items():
        tags = {**section, "term": Tag(title)}
        for place, content in extra_contents(title, values, slots, equations, panel.options):
            yield Record({**tags, **place}, BLANK if len(values) == 1 and place in blanks else content)


def _locations(contents: Contents, head: SharedHeadings) -> list[Location]:
    titles = [panel.title for panel in contents.panels]
    return [
        location
        for panel, panel_name in zip(contents.panels, panel_names(titles) if any(titles) else titles)
        for slot, name in zip(panel.slots, _column_names(panel, head, contents))
        for location in locations_in(panel, slot, panel_name, name, contents.labels)
    ]


def _column_names(panel: TablePanel, head: SharedHeadings, contents: Contents) -> list[Text]:
    """Return what a note calls each slot: its number or its heading, or else its position."""
    starts = accumulate((slot.width for slot in panel.slots), initial=0)
    if head.is_numbered:
        return [head.numbers[start].label for start, _ in zip(starts, panel.slots)]
    headings = [joined(", ", filter(None, (slot.heading, slot.part(contents.labels)))) for slot in panel.slots]
    filled = [
        contents.options.headed(text, slot.size) if reads_n(text) else text for text, slot in zip(headings, panel.slots)
    ]
    are_columns = panel.width == len(panel.slots) and not contents.estimates.cells.has_headings
    return names_for_notes(filled, "tables.column" if are_columns else "tables.model")
