"""The layout engine: from tagged values to a `Table`. Every kind of table goes through it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from regpress.notices import limits
from regpress.notices.faults import Fault, unknown
from regpress.tables.cell_writer import CellWriter, RowDecimals, check_format
from regpress.tables.columns import PrintedColumns, TagPath, heading_cells, in_order
from regpress.tables.footnotes import FootnoteMarks, TableFootnote, names_of
from regpress.tables.layout import HeadingRow, Layout, TaggedValues
from regpress.tables.patterns import STARS, Lines, PatternField
from regpress.tables.table import Cell, Row, RowBlock, Table, placed, spanning, stacked, stub
from regpress.tables.values import CellValues, NumberValue, Record, Tag
from regpress.tables.wording import check_has_no_n
from regpress.text.inline import Text

# The dimension of the headings of `cells`, where it has columns side by side.
CELL = "cell"
MIN_WITH_THOUSANDS = 10_000
_NO_PANEL = Tag()


@dataclass(frozen=True)
class Formatting:
    """What a table's keys say about its numbers and its marks."""

    writer: CellWriter
    # Decimals by the name or the label of a row, or of a group of rows.
    row_digits: Mapping[str, int]
    footnotes: Sequence[TableFootnote] = ()
    # Whether a value that reaches five digits anywhere has its thousands marked throughout.
    marks_thousands: bool = False
    # The table's keys that are from `defaults`, in which a name may be meant for another table.
    from_defaults: Collection[str] = ()


class _Placed(NamedTuple):
    """A record, or its part under one heading of `cells`, in its column."""

    column: TagPath
    content: CellValues
    lines: Lines


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > limits.TABLE_CELLS:
        raise Fault(
            "table_too_large",
            "the table has {cells:,} cells and the limit is {limit:,}; "
            "show fewer with a `head`, `filter` or `summarize` step, or `save` the dataset",
            cells=rows * columns,
            limit=limits.TABLE_CELLS,
        )


def lay_out(values: TaggedValues, formatting: Formatting) -> Table:
    """Return the table of these values. The work grows with the number of its cells."""
    engine = _Engine(values.records, values.layout, formatting)
    head = engine.head()
    body = engine.body()
    writer = formatting.writer
    if "row_digits" not in formatting.from_defaults:
        _check_row_names(formatting.row_digits, engine.rows)
    if "footnotes" not in formatting.from_defaults:
        engine.marks.check_all_placed()
    return Table(
        head,
        body,
        subject=values.subject,
        legend=writer.stars.legend(writer.notation.for_bounded) if engine.shows_stars else (),
        notes=(*values.notes, *engine.marks.notes()),
        decimal=writer.notation.decimal,
        automatic_thousands=engine.writer_with_thousands.notation.thousands if engine.with_thousands else "",
    )


def _check_row_names(names: Collection[str], rows: Iterable[TagPath]) -> None:
    known = {name: None for path in rows for tag in path for name in names_of(tag)} if names else {}
    for name in names:
        if name not in known:
            raise unknown("row of this table named", name, known)


class _Engine:
    def __init__(self, records: Sequence[Record], layout: Layout, formatting: Formatting) -> None:
        self.layout = layout
        self.formatting = formatting
        self.marks = FootnoteMarks(formatting.footnotes)
        self._cell_tags: dict[tuple[int, Text], Tag] = {}
        # Each row's records. Its path starts with its panel.
        self.rows: dict[TagPath, list[_Placed]] = defaultdict(list)
        tags_by_path: dict[Tag, dict[TagPath, Mapping[str, Tag]]] = defaultdict(dict)
        for record in records:
            panel = record.tags.get(layout.panels, _NO_PANEL)
            self._place(record, panel, tags_by_path[panel if layout.has_columns_by_panel else _NO_PANEL])
        self.columns = {panel: PrintedColumns(tags) for panel, tags in tags_by_path.items()}
        self.first = next(iter(self.columns.values()), PrintedColumns({}))
        check_cells(len(self.rows), len(self.first))
        self._survey_values()
        self.heading_rows = [*layout.heading_rows, self._cell_heading_row()]

    def _place(self, record: Record, panel: Tag, tags_by_path: dict[TagPath, Mapping[str, Tag]]) -> None:
        tags, content = record
        row = tuple(tags[name] for name in self.layout.rows if name in tags)
        column = tuple(tags[name] for name in self.layout.columns if name in tags)
        cells = content.cells or self.layout.cells
        for index, (heading, lines) in enumerate(cells.columns):
            path = column
            if heading is not None:
                tag = self._cell_tags.setdefault((index, heading), Tag(heading, rank=index))
                path = (*column, tag)
                tags = {**tags, CELL: tag}
            tags_by_path.setdefault(path, tags)
            if row:
                self.rows[panel, *row].append(_Placed(path, content, lines))

    def _survey_values(self) -> None:
        """Settle what depends on all the values of a name or of a column: thousands marks and decimals."""
        by_field: dict[PatternField, list[float]] = defaultdict(list)
        must_show: dict[TagPath, list[float | None]] = defaultdict(list)
        value_types: dict[tuple[PatternField, str], set[type]] = defaultdict(set)
        self.shows_stars = False
        for row, records in self.rows.items():
            for record in records:
                must_show[self._sharing_decimals(row, record)].append(record.content.must_show)
                values = record.content.values
                for pattern in record.lines:
                    for field in pattern.fields:
                        self.shows_stars |= field.name == STARS and "p_value" in values and STARS not in values
                        value = values.get(field.name)
                        if value is not None and (field.format or field.decimals is not None):
                            value_types[field, pattern.source].add(type(value))
                        if isinstance(value, NumberValue) and value.role != "identifier":
                            by_field[field].append(value.value)
        for (field, source), types in value_types.items():
            check_format(field, types, source)
        writer = self.formatting.writer
        notation = writer.notation
        self.decimals = {path: notation.enough_for(sizes) for path, sizes in must_show.items()}
        format_decimals = {
            field: field.format.decimals_for(values) for field, values in by_field.items() if field.format
        }
        self.writer = replace(writer, format_decimals=format_decimals)
        self.writer_with_thousands = replace(
            self.writer, notation=replace(notation, thousands=notation.thousands_or_usual)
        )
        self.with_thousands = {
            field.name
            for field, values in by_field.items()
            if self.formatting.marks_thousands and any(MIN_WITH_THOUSANDS <= abs(value) < 1e15 for value in values)
        }

    def _sharing_decimals(self, row: TagPath, record: _Placed) -> TagPath:
        """Return the row or the column within which this record's estimates have the same decimals."""
        if self.layout.decimals_by == "row":
            return row
        return record.column[:-1] if (record.content.cells or self.layout.cells).has_headings else record.column

    def _cell_heading_row(self) -> HeadingRow:
        """Return the row for the headings of `cells`. It is in the panels if they differ in those or in their own."""
        labels = {tuple(path[-1].label for path in columns.headings(CELL) if path) for columns in self._headed()}
        return HeadingRow(
            CELL, in_panels=len(labels) > 1 or any(row.in_panels for row in self.layout.heading_rows[-1:])
        )

    def _headed(self) -> list[PrintedColumns]:
        """Return the columns of each panel, but not of the untitled rows that follow the panels."""
        return [columns for panel, columns in self.columns.items() if panel.label or columns is self.first]

    def _headings(self, panels: Sequence[PrintedColumns], *, in_panels: bool) -> list[Row]:
        rows = [
            heading_cells(panels, row, self.marks.heading) for row in self.heading_rows if row.in_panels == in_panels
        ]
        has_cell_headings = self.heading_rows[-1].in_panels == in_panels and any(rows[-1])
        rows = [row for row in rows if any(row)]
        for cell in (cell for row in rows for cell in row):
            check_has_no_n(cell.text)
        if has_cell_headings and len(rows) > 1:
            rows[-2:] = _lowered(*rows[-2:])
        return rows

    def head(self) -> tuple[Row, ...]:
        rows = self._headings(self._headed(), in_panels=False) or [(Cell(),) * len(self.first)]
        unheaded = self.first.without_heading(self.heading_rows)
        rows[-1] = tuple(
            Cell(self.marks.heading((unheaded[start],))) if start in unheaded else cell
            for start, cell in placed(rows[-1])
        )
        corner = self.layout.corner
        if corner is None:
            return tuple(rows)
        return (*((Cell(), *row) for row in rows[:-1]), (stub(corner) if corner else Cell(), *rows[-1]))

    def body(self) -> tuple[RowBlock, ...]:
        blocks: list[RowBlock] = []
        is_ruled = False
        for path, _ in in_order(self.rows):
            is_ruled |= path[-1].ruled or len(path) == 1
            for block in self._blocks(path):
                blocks.append(replace(block, rule_above=True) if is_ruled and blocks else block)
                is_ruled = False
        return tuple(blocks)

    def _blocks(self, path: TagPath) -> list[RowBlock]:
        """Return a panel's title and headings, a group's title, or a row."""
        panel, *inner = path
        columns = self.columns[panel] if self.layout.has_columns_by_panel else self.first
        depth = sum(bool(tag.label) for tag in inner[:-1])
        label = self.marks.row_label(path)
        if path in self.rows:
            cells = self._cells(path, columns)
            return [stacked(None if self.layout.corner is None else stub(label, depth), cells)]
        check_has_no_n(label)
        blocks = [RowBlock(title=label, indented=depth)] if label else []
        if not inner and columns in self._headed() and (headings := self._headings([columns], in_panels=True)):
            blocks.append(RowBlock(tuple((Cell(), *row) for row in headings)))
        return blocks

    def _cells(self, row: TagPath, columns: PrintedColumns) -> list[Sequence[Cell]]:
        """Return the lines of each cell of a row, from left to right."""
        row_digits = self._row_digits(row)
        found: dict[int, Sequence[Cell]] = {}
        for record in self.rows[row]:
            column, content, lines = record
            forced = None if content.keeps_decimals else row_digits
            writer = self.writer
            if self.with_thousands and any(
                field.name in self.with_thousands for line in lines for field in line.fields
            ):
                writer = self.writer_with_thousands
            cells = writer.lines(
                content, lines, RowDecimals(self.decimals[self._sharing_decimals(row, record)], forced)
            )
            start, span = columns.places[column]
            cells = self.marks.cell(row, column, cells, content.footnote)
            found[start] = cells if span == 1 else [spanning(cell, span) for cell in cells]
        ordered = []
        start = 0
        while start < len(columns):
            ordered.append(found.get(start, ()))
            start += ordered[-1][0].span if ordered[-1] else 1
        return ordered

    def _row_digits(self, row: TagPath) -> int | None:
        """Return the decimals that `row_digits` gives the row, or else the innermost group that it is in."""
        for tag in reversed(row) if self.formatting.row_digits else ():
            for name in names_of(tag):
                if name in self.formatting.row_digits:
                    return self.formatting.row_digits[name]
        return None


def _lowered(upper: Row, lower: Row) -> list[Row]:
    """Return two rows of headings, with each heading of one column that has a blank under it moved down."""
    above, below = dict(placed(upper)), dict(placed(lower))
    for start, cell in above.items():
        if cell.span == 1 and start in below and not below[start] and below[start].span == 1:
            above[start], below[start] = Cell(), replace(cell, ruled=False)
    return [tuple(above.values()), tuple(below.values())]
