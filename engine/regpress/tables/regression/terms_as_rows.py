"""The usual shape: models side by side, with a row for each term, and panels one under another."""

from collections.abc import Sequence
from dataclasses import replace

from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.tables.regression.coefficients import CoefficientBlocks
from regpress.tables.regression.columns import Column, ModelRow, TablePanel
from regpress.tables.regression.contents import Contents
from regpress.tables.regression.footer import extra_blocks, indicator_rows
from regpress.tables.regression.headings import (
    equation_headings,
    group_titles,
    name_headings,
    number_headings,
    number_text,
    shared_headings,
)
from regpress.tables.regression.notes import Location, panel_name
from regpress.tables.table import Cell, Row, RowBlock, Table, heading, ruled_off, spanning, stacked, stub
from regpress.tables.wording import in_quotes
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined


def terms_as_rows(contents: Contents) -> Table:
    _check_widths(contents.panels)
    return _Layout(contents).table()


def _check_widths(panels: Sequence[TablePanel]) -> None:
    for panel in panels[1:]:
        if panel.width != panels[0].width:
            raise Fault(
                "panel_widths",
                "the panel {title:quoted} has {columns} and the first has {first}; give each the same number",
                title=panel.title,
                columns=counted(panel.width, "column"),
                first=panels[0].width,
                at=panel.title,
            )


def _outcomes(panel: TablePanel) -> list[str]:
    return [column.fit.outcome for column in panel.columns]


def _outcomes_differ(panel: TablePanel) -> bool:
    return len(set(filter(None, _outcomes(panel)))) > 1


def _model_block(row: ModelRow, columns: Sequence[Column]) -> RowBlock:
    """What is said of a fit with several equations stands once, centred under them."""
    cells = [[spanning(cell, column.width) for cell in row.cells.get(column, (Cell(),))] for column in columns]
    return stacked(stub(row.label), cells)


class _Layout:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.options = contents.options
        self.labels = contents.labels
        self.panels = contents.panels
        self.first = contents.panels[0]
        # The head names the columns if that holds for every panel. Otherwise each panel names its own.
        names = [self._names(panel) for panel in self.panels]
        self.shares_names = all(own == names[0] for own in names)
        self.shares_outcomes = all(_outcomes(panel) == _outcomes(self.first) for panel in self.panels)
        # Panels may divide one width among their fits in different ways; then it is the columns that are numbered.
        self.widths = [column.width for column in self.first.columns]
        if any([column.width for column in panel.columns] != self.widths for panel in self.panels):
            self.widths = [1] * self.first.width
        is_named = self.shares_names and all(column.heading for column in self.first.columns)
        self.is_numbered = self.options.numbered or not is_named

    def table(self) -> Table:
        body = [block for panel in self.panels for block in self._panel(panel)]
        if self.first.title:
            extras = extra_blocks(self.options.extra_rows, self.widths, self.options.notation.decimal)
            body += self._widened(ruled_off(extras))
        return self.contents.table(self._head(), body, self._locations())

    def _names(self, panel: TablePanel) -> list[Row]:
        return [
            *name_headings(panel.columns, self.labels, with_outcomes=False),
            *equation_headings(panel.columns, self.labels),
        ]

    def _head(self) -> list[Row]:
        columns = self.first.columns
        rows = [self._groups()] if self.options.column_groups else []
        wants_outcomes = _outcomes_differ(self.first) if self.options.outcome_row is None else self.options.outcome_row
        if self.shares_names:
            rows += name_headings(columns, self.labels, with_outcomes=wants_outcomes and self.shares_outcomes)
        if self.is_numbered:
            rows.append(number_headings(self.widths))
        if self.shares_names:
            rows += equation_headings(columns, self.labels)
        blank = [Cell()] * len(self.options.extra_columns)
        head = [(Cell(), *blank, *row) for row in rows[:-1]]
        return [*head, (Cell(), *map(heading, self.options.extra_columns), *rows[-1])]

    def _groups(self) -> Row:
        by_panel = [[column for column in panel.columns for _ in range(column.width)] for panel in self.panels]
        titles = group_titles(list(zip(*by_panel)), self.options.column_groups)
        return shared_headings(titles, [1] * len(titles))

    def _panel_headings(self, panel: TablePanel) -> list[Row]:
        """Whatever the table's head could not say for all panels."""
        with_outcomes = self.options.outcome_row is not False and _outcomes_differ(panel)
        if not self.shares_names:
            names = name_headings(panel.columns, self.labels, with_outcomes=with_outcomes)
            return [*names, *equation_headings(panel.columns, self.labels)]
        if with_outcomes and not self.shares_outcomes:
            outcomes = [self.labels.expression(name) if name else None for name in _outcomes(panel)]
            return [shared_headings(outcomes, [column.width for column in panel.columns])]
        return []

    def _panel(self, panel: TablePanel) -> list[RowBlock]:
        blocks = [RowBlock(title=panel.title, rule_above=panel is not self.first)] if panel.title else []
        if headings := self._panel_headings(panel):
            blocks += self._widened([RowBlock(tuple((Cell(), *row) for row in headings))])
        blocks += CoefficientBlocks(panel, self.contents.known, self.labels, self.contents.adjusted).blocks()
        footer = self._widened(self._footer(panel))
        return blocks + (footer if panel.title else ruled_off(footer))

    def _footer(self, panel: TablePanel) -> list[RowBlock]:
        indicators = indicator_rows(panel.columns, self.contents.known, panel.options, self.labels)
        widths = [column.width for column in panel.columns]
        blocks = [_model_block(row, panel.columns) for row in indicators]
        blocks += extra_blocks(panel.options.extra_rows, widths, panel.options.notation.decimal)
        is_in_head = self.shares_names and self.shares_outcomes
        if self.options.outcome_row and not is_in_head and not _outcomes_differ(panel):
            cells = {column: (heading(self.labels.expression(column.fit.outcome)),) for column in panel.columns}
            blocks.append(_model_block(ModelRow(phrase("tables.outcome"), cells), panel.columns))
        return blocks + [_model_block(row, panel.columns) for row in self.contents.model_rows[panel]]

    def _widened(self, blocks: Sequence[RowBlock]) -> list[RowBlock]:
        """With blank cells in the author's extra columns, which follow the labels."""
        blank = [Cell()] * len(self.options.extra_columns)
        return [replace(block, rows=tuple((row[0], *blank, *row[1:]) for row in block.rows)) for block in blocks]

    def _locations(self) -> list[Location]:
        return [
            Location(column.fit, panel_name(panel.title), name, panel.options.exponentiate)
            for panel in self.panels
            for column, name in zip(panel.columns, self._column_names(panel))
        ]

    def _column_names(self, panel: TablePanel) -> list[Text]:
        """How a note refers to each column."""
        names = []
        start = 0
        for index, column in enumerate(panel.columns):
            if self.is_numbered:
                names.append(number_text(index if len(self.widths) == len(panel.columns) else start))
            else:
                parts = (column.heading, column.part(self.labels))
                names.append(in_quotes(joined(", ", filter(None, parts))))
            start += column.width
        # Headings may repeat, and a note must still tell their columns apart.
        if len(set(names)) < len(names):
            return [phrase("tables.column", number=index + 1) for index in range(len(names))]
        return names
