"""A dataset or an analysis, row by row."""

from collections.abc import Iterator, Mapping
from typing import Any

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Vector
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.formats import NamedFormat
from regpress.spec.parts import Word, key
from regpress.tables.base import Decimals, WithStars
from regpress.tables.descriptive.column_values import (
    column_title,
    column_values,
    is_quantity,
    level_namer,
    measure_of,
    pattern_names,
    values_read,
)
from regpress.tables.descriptive.variables import OfColumns
from regpress.tables.engine import check_cells
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import BLANK, ONE_VALUE, CellValues, Record, Tag, defined_values
from regpress.text.catalogue import phrase
from regpress.text.number_formats import NumberFormat


def _check_format(name: Word, column: Vector, form: NumberFormat) -> None:
    if column.missing.all():
        return
    if form.is_date and column.kind != "date":
        raise Fault(
            "format_needs_date",
            "{column} is not a date, so it cannot take a date's format; convert it with as.Date()",
            column=name,
            at=name,
        )
    if not form.is_date and (column.kind == "date" or column.as_codes().is_categorical):
        raise Fault(
            "format_needs_number",
            "{column} is not a number, so it cannot take this format; convert it with as.numeric(), or give a date "
            "a pattern such as '%d %b %Y'",
            column=name,
            at=name,
        )


class DataTable(OfColumns, WithStars):
    """The rows as they are."""

    column_digits: dict[Word, Decimals] = key({}, "Decimals by column, over `digits`.")
    column_formats: dict[Word, NamedFormat] = key(
        {}, "By column: percent, change, thousands, compact, a currency such as $ or EUR, or a date pattern."
    )

    def check(self) -> None:
        super().check()
        self.check_effect("column_n", False, "is for columns that describe groups of rows")
        self.check_stars_shown()

    def values(self, inputs: Inputs) -> TaggedValues:
        frame = self.frame(inputs)
        cells = self.cells_or(ONE_VALUE, pattern_names(self.cells, frame))
        read = (
            {frame.name_of(name) for name in cells.names if match_column(name, frame.columns)}
            if cells is self.cells
            else set()
        )
        rest = [name for name in frame.columns if name not in read and not self._is_sole_model(name, frame)]
        columns = self.chosen(frame, inputs, rest) if self.columns or rest or not read else {}
        check_cells(frame.rows, len(columns) + len(cells.patterns) * bool(read))
        labels = self.labelling(inputs, frame.labels)
        rows = self._row_tags(frame, columns)
        # `column_digits` and `column_formats` may also name an expression under `columns`.
        frame = frame.with_columns({**frame.columns, **columns})
        records = []
        for tag, contents in [*self._columns(frame, columns, labels), *self._pattern_columns(cells, frame, labels)]:
            records.append(Record({"column": tag}, BLANK))
            records += [Record({"row": row, "column": tag}, content) for row, content in zip(rows, contents)]
        layout = Layout(rows=["row"], columns=["column"], cells=ONE_VALUE, corner=None)
        return TaggedValues(records, layout, notes=tuple(map(phrase, frame.provenance.notes)))

    def _is_sole_model(self, name: str, frame: Frame) -> bool:
        """Return whether a journal's style leaves this column out, since it only repeats the name of one model."""
        is_model = name == "model" and bool(frame.provenance.analysis)
        return is_model and self.style != "texreg" and len(set(frame[name].texts())) == 1

    def _row_tags(self, frame: Frame, columns: Mapping[str, Vector]) -> list[Tag]:
        """Return a tag for each row. A spec calls a row by its value in the first column."""
        names = next(iter(columns.values())).texts() if columns else [None] * frame.rows
        return [Tag(names=() if name is None else (name,)) for name in names]

    def _by_column(self, key: str, frame: Frame) -> dict[str, Any]:
        """Return `column_digits` or `column_formats` by the columns' real names. A default may name other columns."""
        return {
            frame.name_of(name): value
            for name, value in getattr(self, key).items()
            if self.sets_itself(key) or match_column(name, frame.columns)
        }

    def _columns(
        self, frame: Frame, columns: Mapping[str, Vector], labels: Labels
    ) -> Iterator[tuple[Tag, list[CellValues]]]:
        digits, formats = self._by_column("column_digits", frame), self._by_column("column_formats", frame)
        for written, form in self.column_formats.items():
            if name := match_column(written, frame.columns):
                _check_format(written, frame[name], form)
        for name, column in columns.items():
            is_number = not formats[name].is_date if name in formats else is_quantity(column)
            title = self.headed(column_title(name, labels, frame.provenance.analysis), int((~column.missing).sum()))
            name_of = level_namer(name, labels, frame.provenance)
            measure = measure_of(name, frame.provenance)
            values = column_values(measure, column, name_of, self.notation, digits.get(name), formats.get(name))
            # Each column's value has its own name, since thousands are marked by name.
            pattern = CellPatterns.of_value(name)
            yield (
                Tag(title, (name,), align="center" if is_number else "left"),
                [
                    CellValues(defined_values({name: value}), pattern, align=None if is_number else "left")
                    for value in values
                ],
            )

    def _pattern_columns(
        self, cells: CellPatterns, frame: Frame, labels: Labels
    ) -> Iterator[tuple[Tag, list[CellValues]]]:
        """Yield the columns of `cells`. One without a heading takes that of its first value."""
        if cells is not self.cells:
            return
        rows = values_read(cells, frame, labels, self.notation)
        for heading, lines in cells.columns:
            name = lines[0].fields[0].name
            pattern = CellPatterns(((None, lines),))
            title = column_title(name, labels, frame.provenance.analysis) if heading is None else heading
            yield Tag(self.headed(title, frame.rows)), [CellValues(values, pattern) for values in rows]
