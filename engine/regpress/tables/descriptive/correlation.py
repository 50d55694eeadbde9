"""Correlation and covariance matrices."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import quantities
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, Vector
from regpress.models.results.terms import Labels
from regpress.notices.notice import Notice
from regpress.spec.parts import Many, key
from regpress.tables.base import WithStars
from regpress.tables.descriptive.correlation_values import (
    PairCorrelations,
    fisher_interval,
    spearman_p_value,
    t_p_value,
)
from regpress.tables.descriptive.summary import SummaryStatistic
from regpress.tables.descriptive.summary_values import SummaryVariable
from regpress.tables.descriptive.variables import OfColumns, check_counted_once, statistic_title, usual_decimals
from regpress.tables.engine import check_cells
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import STARS, CellPatterns
from regpress.tables.values import CellValues, NumberValue, Record, Tag, defined_values, single
from regpress.tables.wording import cells_note, count_text, described_cells
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text
from regpress.text.number_formats import write_number

_ESTIMATE = CellPatterns.of("{estimate}")
_WITH_STARS = CellPatterns.of("{estimate}{stars}")
_INTERVAL = ("conf_low", "conf_high")


class MatrixTable(OfColumns):
    """What tables of covariances and of correlations share."""

    triangle: Literal["lower", "upper", "both"] = key("lower", "Which half of the matrix to print.")

    def variables(self, frame: Frame, inputs: Inputs) -> dict[str, Vector]:
        return self.chosen(frame, inputs, [name for name, column in frame.columns.items() if column.kind == "number"])

    def check(self) -> None:
        super().check()
        self.check_effect("column_n", False, "is for columns that describe groups of rows")

    def _read(self, inputs: Inputs) -> tuple[Frame, dict[str, Vector], Labels]:
        frame = self.frame(inputs)
        check_counted_once(frame, (), "`filter` to one subset")
        columns = self.variables(frame, inputs)
        check_cells(len(columns), len(columns))
        return frame, columns, self.labelling(inputs, frame.labels)

    def _places(self, size: int) -> list[tuple[int, int]]:
        """Return the row and the column of each cell that is shown."""
        places = np.ndindex(size, size)
        if self.triangle == "both":
            return [(row, column) for row, column in places]
        return [
            (row, column) for row, column in places if (column <= row if self.triangle == "lower" else column >= row)
        ]


def _complete_rows_note(complete: int, rows: int) -> list[Text]:
    if complete == rows:
        return []
    return [phrase("tables.complete_rows", complete=count_text(complete), rows=count_text(rows))]


class CovarianceTable(MatrixTable):
    """Covariances over the rows that have every column."""

    def values(self, inputs: Inputs) -> TaggedValues:
        frame, columns, labels = self._read(inputs)
        values = quantities(columns, are_complete=True)
        matrix = np.atleast_2d(np.cov(values))
        tags = [Tag(labels.expression(name), (name,), rank) for rank, name in enumerate(columns)]
        decimals = self.notation.enough_for(matrix.diagonal())
        size = NumberValue(values.shape[1], "count")
        records = [
            Record(
                {"row": tags[row], "column": tags[column]},
                CellValues({"estimate": NumberValue(float(matrix[row, column]), "number", decimals), "n": size}),
            )
            for row, column in self._places(len(tags))
        ]
        layout = Layout(rows=["row"], columns=["column"], cells=self.cells_or(_ESTIMATE, ("estimate", "n")))
        return TaggedValues(
            records, layout, word("tables.covariance"), _complete_rows_note(values.shape[1], frame.rows)
        )


class Correlation(MatrixTable, WithStars):
    """Correlations, with their tests and each variable's statistics."""

    method: Literal["pearson", "spearman"] = key("pearson", "Of the values, or of their ranks.")
    missing: Literal["complete", "pairwise"] = key(
        "complete", "Use the rows that have every column, or for each pair of columns those that have both."
    )
    statistics: Many[SummaryStatistic] = key((), "Columns before the correlations, such as [mean, sd].")
    confidence: float = key(0.95, "The level of {conf_low} and {conf_high} in `cells`.", gt=0, lt=1)

    def check(self) -> None:
        super().check()
        if self.sets_itself("cells"):
            self.check_stars_shown()
        self.check_effect("symbols", self._has_stars or self.cells, "needs `stars`")
        has_interval = self.cells is not None and set(_INTERVAL) & set(self.cells.names)
        self.check_effect("confidence", has_interval, "needs {conf_low} or {conf_high} in `cells`")

    @property
    def _has_stars(self) -> bool:
        return self.sets_itself("stars") or self.style == "apa"

    def values(self, inputs: Inputs) -> TaggedValues:
        frame, columns, labels = self._read(inputs)
        values = quantities(columns, are_complete=self.missing == "complete")
        names = ("estimate", "n", STARS, "p_value", *(_INTERVAL if self.method == "pearson" else ()))
        cells = self._cells(names)
        row_tags, column_tags = self._tags(list(columns), labels)
        records = self._statistics(list(columns), values, row_tags, labels)
        pairs = PairCorrelations(values, is_of_ranks=self.method == "spearman")
        for row, column in self._places(len(columns)):
            content = self._content(pairs, row, column, cells)
            records.append(Record({"row": row_tags[row], "column": column_tags[column]}, content))
        for position, name in enumerate(columns):
            if np.isnan(pairs.correlation(position, position)[0]):
                wording = "{column} is constant, so its correlations are undefined and left blank; leave it out"
                inputs.warn(Notice("constant_column", wording, column=name))
        layout = Layout(rows=["row"], columns=["column"], cells=cells)
        notes = [*self._cells_notes(cells), *self._size_notes(pairs, frame.rows)]
        return TaggedValues(records, layout, word("tables.correlation"), notes)

    def _cells(self, names: Sequence[str]) -> CellPatterns:
        """Return the pattern of the cells. One from `defaults` that reads tests is meant for regressions."""
        usual = _WITH_STARS if self._has_stars else _ESTIMATE
        if self.sets_itself("cells"):
            return self.cells_or(usual, names)
        return usual if self.sets_itself("stars") else self.cells_or(usual, ("estimate", "n"))

    def _tags(self, names: Sequence[str], labels: Labels) -> tuple[list[Tag], list[Tag]]:
        """Return the variables' tags as rows and as columns. APA's style numbers them."""
        tags = [Tag(labels.expression(name), (name,), rank) for rank, name in enumerate(names)]
        if self.style != "apa":
            return tags, tags
        rows, columns = [], []
        for number, tag in enumerate(tags, start=1):
            known_as = (*tag.names, str(tag.label))
            rows.append(Tag(Text.literal(f"{number}.\u00a0") + tag.label, known_as, tag.rank))
            columns.append(Tag(Text.literal(str(number)), known_as, tag.rank))
        return rows, columns

    def _statistics(self, names: Sequence[str], values: Floats, rows: Sequence[Tag], labels: Labels) -> list[Record]:
        """Return the records of `statistics`, which describe the rows that the correlations use."""
        records = []
        is_used = np.ones(values.shape[1], dtype=bool)
        for statistic in dict.fromkeys(self.statistics):
            tag = Tag(statistic_title(statistic, labels, self.style), (statistic,), rank=-1)
            cells = CellPatterns.of_value(statistic)
            for name, numbers, row in zip(names, values, rows):
                column = Vector(numbers)
                decimals = usual_decimals(column, self.notation)
                variable = SummaryVariable(name, column, is_used.astype(float), None, cells, labels, decimals, False)
                records += variable.records(is_used, {"row": row, "column": tag})
        return records

    def _content(self, pairs: PairCorrelations, row: int, column: int, cells: CellPatterns) -> CellValues:
        if row == column and self.style == "apa":
            return single(Text("—"))
        estimate, size, has_ties = pairs.correlation(row, column)
        if np.isnan(estimate):
            return CellValues({})
        values = {"estimate": NumberValue(estimate, "number", is_bounded=True), "n": NumberValue(size, "count")}
        if row != column and {STARS, "p_value"} & set(cells.names):
            is_of_ranks = self.method == "spearman"
            p_value = spearman_p_value(estimate, size, has_ties=has_ties) if is_of_ranks else t_p_value(estimate, size)
            values["p_value"] = NumberValue(p_value, "p_value")
        if row != column and set(_INTERVAL) & set(cells.names):
            for name, end in zip(_INTERVAL, fisher_interval(estimate, size, self.confidence)):
                values[name] = NumberValue(end, "number", is_bounded=True)
        return CellValues(defined_values(values))

    def _cells_notes(self, cells: CellPatterns) -> list[Text]:
        """Return the notes that say what stands with each correlation."""
        notes = []
        if set(cells.names) - {"estimate", STARS} and not cells.has_headings:
            symbols = {"estimate": Text("$r_s$" if self.method == "spearman" else "$r$"), "n": phrase("tables.n")}
            description = described_cells(cells, lambda name: symbols.get(name) or phrase(f"tables.column_{name}"))
            notes.append(cells_note(description))
        if set(_INTERVAL) & set(cells.names):
            percent = 100 * self.confidence
            level = word("numbers.percent", number=write_number(percent, len(f"{percent:g}".partition(".")[2])))
            notes.append(phrase("tables.correlation_intervals", level=level))
        return notes

    def _size_notes(self, pairs: PairCorrelations, rows: int) -> list[Text]:
        """Return the note that says how many rows the correlations use, unless they use all."""
        sizes = pairs.sizes[np.triu_indices(len(pairs.sizes), min(1, len(pairs.sizes) - 1))]
        least, most = int(sizes.min()), int(sizes.max())
        if self.missing == "pairwise" and least < rows:
            return [phrase("tables.pairwise_rows", n="–".join(map(count_text, dict.fromkeys((least, most)))))]
        if self.style == "apa" and least == rows:
            return [phrase("tables.all_rows", n=count_text(rows))]
        return _complete_rows_note(least, rows)
