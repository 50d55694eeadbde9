"""`kind: pivot`: any rows, laid out by the values of some of their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import columns_named
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.expressions.vector import Ints, Vector
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import listed
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import WithStars
from regpress.tables.descriptive.column_values import (
    are_years,
    column_title,
    is_quantity,
    level_namer,
    pattern_names,
    values_read,
)
from regpress.tables.descriptive.groups import TagColumn, combinations, grouping, without_lone_groups
from regpress.tables.engine import check_cells
from regpress.tables.layout import HeadingRow, Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import ONE_VALUE, CellValues, NumberValue, Record, TableValue, Tag
from regpress.tables.wording import reads_n, with_value
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

_MAX_DIMENSIONS = 4
# These share the decimals that show their row's standard errors, as in a regression table.
_ON_ONE_SCALE = ("estimate", "std_error", "conf_low", "conf_high")
_YES_OR_NO = ("yes", "no", "true", "false")


class Pivot(WithStars, OfRows):
    """Any rows, with the values of some columns as the table's rows, columns and panels."""

    rows: Many[Word] = key(
        (), "Columns whose values name the rows. All but the last become headed groups.", max_length=_MAX_DIMENSIONS
    )
    columns: Many[Word] = key(
        (),
        "Columns whose values name the columns. All but the last become spanning headings.",
        max_length=_MAX_DIMENSIONS,
    )
    panels: Word | None = key(None, "A column whose values become panels.")

    def check(self) -> None:
        super().check()
        named = [*self.rows, *self.columns, *filter(None, [self.panels])]
        if not self.rows and not self.columns:
            raise Fault("pivot_without_shape", "a pivot needs `rows` or `columns`; name a column, as `rows: region`")
        if repeated := [name for index, name in enumerate(named) if name in named[:index]]:
            raise _named_twice(repeated[0])
        self.check_stars_shown()

    def values(self, inputs: Inputs) -> TaggedValues:
        frame = self.frame(inputs)
        if not frame.rows:
            raise InsufficientDataError("pivot_without_rows", "the table's data have no rows; widen their filters")
        labels = self.labelling(inputs, frame.labels)
        panels, rows, columns = (
            columns_named(names, frame, inputs) if names else {}
            for names in (self.panels and [self.panels], self.rows, self.columns)
        )
        if repeated := [*(rows.keys() & columns.keys()), *(panels.keys() & (rows | columns).keys())]:
            raise _named_twice(repeated[0])
        cells = self._cells(frame, [*panels, *rows, *columns])
        down = [
            *(_grouping(name, column, frame, labels, is_title=True) for name, column in panels.items()),
            *_nested(rows, frame, labels, are_titles=True),
        ]
        across = _nested(columns, frame, labels, are_titles=False)
        self._check_size(down, across, cells, frame, [*panels, *rows, *columns])

        names = [f"column {name}" for name in (*panels, *rows, *columns)]
        tags = [[tags[code] for code in codes.tolist()] for tags, codes in (*down, *across)]
        if across:
            tags[-1] = self._with_sizes(tags[-1], across, frame)
        # The name of a column whose values do not explain themselves stands over them.
        titles = {f"title {name}": Tag(_title(name, column, frame, labels)) for name, column in columns.items()}
        shared = (
            titles | ({} if rows else {"row": Tag()}) | ({} if columns else self._only_column(cells, frame, labels))
        )
        records = [
            Record(dict(zip(names, row), **shared), _content(values))
            for row, values in zip(zip(*tags), values_read(cells, frame, labels, self.notation))
        ]
        dimensions = [f"{prefix} {name}" for name in columns for prefix in ("title", "column")] or ["value"]
        layout = Layout(
            panels=names[0] if panels else "",
            rows=[f"column {name}" for name in rows] or ["row"],
            columns=dimensions,
            headings=[HeadingRow(name, ruled=name != dimensions[-1]) for name in dimensions],
            cells=cells,
            corner=_title(*list(rows.items())[-1], frame, labels) if rows else Text(),
        )
        return TaggedValues(records, layout, notes=tuple(map(phrase, frame.provenance.notes)))

    def _cells(self, frame: Frame, naming: Sequence[str]) -> CellPatterns:
        """Return `cells`, which may be left out if only one column is left to show."""
        cells = self.cells_or(ONE_VALUE, pattern_names(self.cells, frame))
        if cells is self.cells:
            return cells
        left = [name for name in frame.columns if name not in naming]
        if len(left) != 1:
            raise Fault(
                "pivot_without_cells",
                "a pivot needs `cells` to say what each cell shows; add a pattern such as `cells: '{example}'`",
                example="{" + next((name for name in left if is_quantity(frame[name])), "value") + "}",
            )
        return CellPatterns.of_value(left[0])

    def _only_column(self, cells: CellPatterns, frame: Frame, labels: Labels) -> dict[str, Tag]:
        """Return the tag of the one column that a pivot without `columns` has, which its first value names."""
        self.check_effect("column_n", False, "is for the headings that `columns` makes")
        name = cells.names[0]
        return {
            "value": Tag(
                Text() if cells.has_headings else column_title(name, labels, frame.provenance.analysis), (name,)
            )
        }

    def _check_size(
        self,
        down: Sequence[TagColumn],
        across: Sequence[TagColumn],
        cells: CellPatterns,
        frame: Frame,
        naming: Sequence[str],
    ) -> None:
        """Refuse, before anything is built, a table with too many cells or with two rows of data for one cell."""
        rows, columns = (len(combinations(groupings, frame.rows)[0]) for groupings in (down, across))
        check_cells(rows * max(len(lines) for _, lines in cells.columns), columns * len(cells.columns))
        first_rows, positions = combinations([*down, *across], frame.rows)
        if len(first_rows) == frame.rows:
            return
        counts = np.bincount(positions)
        crowded = np.flatnonzero(positions == np.argmax(counts > 1))
        value = next((name for name in cells.names if name in frame.columns), "x")
        differing = [
            name
            for name, column in frame.columns.items()
            if column.is_categorical
            and name not in cells.names
            and len(np.unique(column.values[crowded])) == len(crowded)
        ]
        raise Fault(
            "pivot_crowded_cell",
            "{count:,} rows fall in the cell for {cell}, and a cell shows one; {choose}combine them with "
            "`steps: [{{summarize: {{{value}: mean({value})}}, by: [{by}]}}]`",
            count=len(crowded),
            cell=listed(
                f"{name} {tags[codes[crowded[0]]].names[0]}" for name, (tags, codes) in zip(naming, [*down, *across])
            ),
            choose=f"add {differing[0]} to `rows` or `columns`, or " if differing else "",
            value=value,
            by=", ".join(naming),
        )

    def _with_sizes(self, tags: list[Tag], across: Sequence[TagColumn], frame: Frame) -> list[Tag]:
        """Return each row's innermost tag of the columns, with its column's N where the heading is to show that."""
        if not self.column_n and not any(reads_n(tag.label) for tag in across[-1].tags):
            return tags
        first_rows, positions = combinations(across, frame.rows)
        sizes = _sizes(frame, positions, first_rows)
        if self.sets_itself("column_n") and self.column_n and None in sizes:
            raise Fault(
                "pivot_without_n",
                "`column_n` shows the data's column `n`, which must be the same in all the rows of a table's column; "
                "add one that is, or show it in `cells`",
            )
        headed = [
            replace(tags[row], label=self.headed(tags[row].label, size))
            for row, size in zip(first_rows.tolist(), sizes)
        ]
        return [headed[position] for position in positions.tolist()]


def _named_twice(name: str) -> Fault:
    wording = "{name} is named twice among `rows`, `columns` and `panels`; keep one"
    return Fault("pivot_repeats_column", wording, name=name, at=name)


def _sizes(frame: Frame, positions: Ints, first_rows: Ints) -> list[float | None]:
    """Return the `n` of each of the table's columns, or None for one whose rows differ in it."""
    if "n" not in frame.columns:
        return [None] * len(first_rows)
    counts = frame["n"].numbers()
    varies = np.bincount(positions, counts != counts[first_rows][positions]) > 0
    return [None if is_varied else count for count, is_varied in zip(counts[first_rows].tolist(), varies)]


def _needs_name(column: Vector) -> bool:
    """Return whether a column's values, such as 1 to 5 or yes and no, say too little without the column's name."""
    if column.notation or (
        is_quantity(column) and not column.value_labels and are_years(column.values[~column.missing])
    ):
        return False
    levels = column.as_labels().used_levels()
    return any(level.casefold() in _YES_OR_NO or re.fullmatch(r"[-+\d.,e()\[\]]+", level) for level in levels)


def _title(name: str, column: Vector, frame: Frame, labels: Labels) -> Text:
    """Return the heading over a column's values: its label if it has one, or its name if they need that."""
    if labels.get(name) or _needs_name(column):
        return column_title(name, labels, frame.provenance.analysis)
    return Text()


def _grouping(name: str, column: Vector, frame: Frame, labels: Labels, *, is_title: bool) -> TagColumn:
    """Return a column's tags. A title has no heading over it, so it names the column itself where that is needed."""
    name_of = level_namer(name, labels, frame.provenance)
    is_named = is_title and _needs_name(column)

    def label_of(level: str) -> Text:
        if is_named and f"{name}.{level}" not in labels.exact:
            return with_value(column_title(name, labels, frame.provenance.analysis), name_of(level))
        return name_of(level)

    return grouping(column, label_of, is_sorted=False)


def _nested(columns: Mapping[str, Vector], frame: Frame, labels: Labels, *, are_titles: bool) -> list[TagColumn]:
    return without_lone_groups(
        [
            _grouping(name, column, frame, labels, is_title=are_titles and position < len(columns))
            for position, (name, column) in enumerate(columns.items(), start=1)
        ]
    )


def _content(values: dict[str, TableValue]) -> CellValues:
    error = values.get("std_error")
    if not isinstance(error, NumberValue):
        return CellValues(values)
    scaled = {
        name: value._replace(role="estimate", decimals=None)
        for name, value in values.items()
        if name in _ON_ONE_SCALE and isinstance(value, NumberValue)
    }
    return CellValues(values | scaled, must_show=error.value)
