"""A dataset or an analysis, row by row."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from regpress.analyses.diagnostics import test_name
from regpress.analyses.inputs import Inputs
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Vector
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.formats import NamedFormat
from regpress.spec.parts import Word, key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import OfColumns
from regpress.tables.table import Cell, RowBlock, Table, heading, stub
from regpress.text.catalogue import phrase, translated
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS, NumberFormat, decimal_mark, thousands_mark

# The columns of analyses that have a heading in the catalogue.
_RESULT_COLUMNS = (
    "model term contrast outcome equation estimate std_error statistic p_value conf_low conf_high truth bias "
    "coefficient delta mean_estimate sd rmse mean_se se_ratio coverage rejection failed replication covered rejected "
    "test df df1 df2 df_residual rss sum_sq mean_sq log_likelihood fitted residual leverage cooks_distance "
    "comparison weight conf_set"
)
_FIRST_YEAR = 1500
_LAST_YEAR = 2200


def _title(name: str, labels: Labels, analysis: str) -> Text:
    if analysis and name in _RESULT_COLUMNS.split() and not labels.get(name):
        return phrase(f"tables.column_{name}")
    return labels.expression(name)


def _test_label(test: str, labels: Labels, classical: Sequence[str]) -> Text:
    label = labels.exact.get(f"test.{test}") or Text.literal(test_name(test))
    return phrase("analyses.classical", test=label) if test in classical else label


def _level_namer(name: str, labels: Labels, provenance: Provenance) -> Callable[[str], Text]:
    """What a reader sees for each value of a column of text."""
    analysis = provenance.analysis
    if analysis == "anova" and name == "term":
        return lambda level: phrase("analyses.residuals") if level == "Residuals" else labels.term_named(level)
    if name == "term":
        return labels.term_named
    if analysis == "bacon" and name == "comparison":
        return lambda level: labels.level(name, translated(level, "designs.bacon_"))
    if analysis and name == "contrast":
        return lambda level: labels.level(name, level.replace(" - ", f" {MINUS} "))
    if analysis == "diagnostics" and name == "test":
        return partial(_test_label, labels=labels, classical=provenance.classical_tests)
    return partial(labels.level, name)


def _text_cells(column: Vector, name_of: Callable[[str], Text]) -> list[Cell]:
    cells = {level: stub(name_of(level)) for level in column.used_levels()}
    return [Cell() if text is None else cells[text] for text in column.texts()]


def _check_format(name: Word, column: Vector, own: NumberFormat) -> None:
    if column.missing.all():
        return
    if own.is_date and column.kind != "date":
        raise Fault(
            "format_needs_date",
            "{column} is not a date, so it cannot take a date's format; convert it with as.Date()",
            column=name,
            at=name,
        )
    if not own.is_date and (column.kind == "date" or column.as_codes().is_categorical):
        raise Fault(
            "format_needs_number",
            "{column} is not a number, so it cannot take this format; convert it with as.numeric(), or give a date "
            "a pattern such as '%d %b %Y'",
            column=name,
            at=name,
        )


class DataTable(OfColumns):
    """The rows as they are."""

    column_digits: dict[Word, Annotated[int, Field(ge=0, le=15)]] = key({}, "Decimals by column, over `digits`.")
    column_formats: dict[Word, NamedFormat] = key(
        {}, "By column: percent, change, thousands, a currency such as $ or EUR, or a date pattern."
    )

    def content(self, inputs: Inputs) -> Table:
        frame = self.frame(inputs)
        columns = self.chosen(frame, inputs, list(frame.columns))
        check_cells(frame.rows, len(columns))
        labels = self.labelling(inputs, frame.labels)
        analysis = frame.provenance.analysis
        # `column_digits` and `column_formats` may also name an expression under `columns`.
        frame = frame.with_columns({**frame.columns, **columns})
        digits = {frame.name_of(name): decimals for name, decimals in self.column_digits.items()}
        formats = {}
        for written, own in self.column_formats.items():
            _check_format(written, frame[frame.name_of(written)], own)
            formats[frame.name_of(written)] = own
        head = []
        cells = []
        for name, column in columns.items():
            is_quantity = column.kind == "number" and not column.notation
            is_number = not formats[name].is_date if name in formats else is_quantity
            title = _title(name, labels, analysis)
            head.append(heading(title) if is_number else stub(title))
            if name in formats:
                cells.append(self._formatted_cells(column, formats[name], digits.get(name)))
            elif is_number:
                cells.append(self._number_cells(name, column, digits.get(name)))
            else:
                cells.append(_text_cells(column, _level_namer(name, labels, frame.provenance)))
        notes = tuple(map(phrase, frame.provenance.notes))
        return Table((tuple(head),), tuple(RowBlock((row,)) for row in zip(*cells)), notes=notes)

    def _number_cells(self, name: str, column: Vector, decimals: int | None) -> list[Cell]:
        notation = self.notation
        values = column.tolist()
        finite = column.values[np.isfinite(column.values)]
        if name == "p_value" and decimals is None:
            return [notation.p_cell(value) for value in values]
        if decimals is not None or (finite % 1 == 0).all():
            notation = replace(notation, significant=None)
            if not decimals and ((finite >= _FIRST_YEAR) & (finite <= _LAST_YEAR)).all():
                notation = replace(notation, thousands="")
            return [notation.cell(value, decimals or 0) for value in values]
        # Every standard error must show. Of other columns, only the largest value, unless it is rounding error.
        largest = np.abs(finite).max(initial=0)
        must_show = finite if name == "std_error" else [largest if largest > 1e-9 else 0.0]
        decimals = notation.enough_for(must_show)
        return [notation.cell(value, decimals) for value in values]

    def _formatted_cells(self, column: Vector, own: NumberFormat, decimals: int | None) -> list[Cell]:
        if own.is_date:
            return [Cell() if day is None else stub(own.write(day)) for day in column.tolist()]
        values = [None if np.isnan(value) else value for value in column.numbers().tolist()]
        if decimals is None:
            decimals = own.decimals_for(values)
        # A format writes the language's marks, which the table's own replace.
        notation = self.notation
        thousands = notation.thousands or thousands_mark().replace(notation.decimal, decimal_mark())
        marks = str.maketrans({decimal_mark(): notation.decimal, thousands_mark(): thousands, MINUS: "-"})
        return [
            Cell() if value is None else Cell(number=own.write(value, decimals).translate(marks), align="decimal")
            for value in values
        ]
