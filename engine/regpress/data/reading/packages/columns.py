"""From a column as a file stores it to the column that a spec sees: `missing`, `types`, labels and dates."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading import notation
from regpress.data.reading.cells import ColumnReader, declared_types
from regpress.data.reading.convention import Convention
from regpress.data.reading.grid import Cells
from regpress.data.reading.options import Reading
from regpress.data.stacks import ALWAYS_READ
from regpress.expressions.comparison import comparable
from regpress.expressions.scope import match_column
from regpress.expressions.value_labels import ValueLabels, code_text
from regpress.expressions.vector import Floats, Vector, days_of, factor, factorize, labelled, number, number_spelled
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed

_FIRST_DAY = days_of(date.min)
_LAST_DAY = days_of(date.max)


@dataclass(frozen=True)
class Calendar:
    """How a file's numbers stand for dates. `period` names what they count, if that is longer than a day."""

    to_days: Callable[[Floats], Floats]
    period: str | None = None


@dataclass(frozen=True)
class StoredColumn:
    """A column's values, and what its file says of them. Codes are numbers or, in a column of text, text."""

    values: Vector
    label: str | None = None
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    calendar: Calendar | None = None
    # The order of a labelled column's levels, where the file has one besides that of the codes.
    level_order: tuple[str, ...] = ()


def names_to_read(names: Sequence[str], reading: Reading) -> list[str]:
    """Return the columns that the spec uses.

    If it names one that is not here, all of them, to suggest the right one.
    """
    known = dict.fromkeys(names)
    wanted = {match_column(name, known) for name in reading.wanted or ()}
    if not wanted or None in wanted:
        return list(names)
    return [name for name in names if name in wanted or name in ALWAYS_READ]


def frame_of(stored: Mapping[str, StoredColumn], all_names: Sequence[str], reading: Reading) -> Frame:
    """Return the frame of the columns that were read.

    `all_names` are the file's, which `types` and `missing` may name.
    """
    types = declared_types(all_names, reading)
    columns = {name: _column(name, column, types.get(name), reading) for name, column in stored.items()}
    labels = {name: (column.label or "").strip() for name, column in stored.items()}
    return Frame(columns, {name: label for name, label in labels.items() if label and label != name})


def _column(name: str, stored: StoredColumn, declared: str | None, reading: Reading) -> Vector:
    stored = _with_numeric_codes(stored)
    marks = reading.options.missing_marks(name)
    if stored.calendar and stored.values.kind == "number" and declared != "number":
        if stored.calendar.period and declared is None:
            _warn_of_period(name, stored.calendar.period, reading)
        column = _as_dates(stored.values, stored.calendar, marks, reading)
    else:
        marked_codes = [_written_code(code) for code, label in stored.value_labels.items() if label in marks]
        column = _without_marks(stored.values, [*marks, *marked_codes])
        if stored.value_labels and declared != "number":
            column = _with_labels(name, column, stored)
    if column.kind == "date":
        column = _without_impossible_dates(name, column, reading)
    if declared is None:
        _warn_if_nearly_a_factor(name, column, reading)
        return column
    return _as_declared(name, column, declared, reading)


def _written_code(code: float | str) -> str:
    return code if isinstance(code, str) else code_text(code)


def _with_numeric_codes(stored: StoredColumn) -> StoredColumn:
    """Return the column with numbers for its codes, if they are text that spells numbers.

    SPSS lets a labelled column hold its codes as text. Codes such as "1" and "2" are numbers all the same.
    """
    column = stored.values
    if column.kind != "text" or not stored.value_labels:
        return stored
    codes = {word: number_spelled(word) for word in (*column.levels, *stored.value_labels)}
    if not all(map(math.isfinite, codes.values())) or len(set(codes.values())) < len(codes):
        return stored
    return replace(
        stored,
        values=number([codes[level] for level in column.levels]).take_or_missing(column.codes),
        value_labels={codes[word]: label for word, label in stored.value_labels.items()},
    )


def _without_marks(column: Vector, marks: Sequence[str]) -> Vector:
    if not marks:
        return column
    if column.is_categorical:
        return column.relevelled([level for level in column.levels if level not in marks], column.kind)
    if column.kind == "date":
        read = [notation.read_date(mark, "dmy") for mark in marks]
    elif column.kind == "number":
        read = [notation.read_number(mark, ".") for mark in marks]
    else:
        return column
    values, codes = comparable(column, Vector(np.array(read, dtype=float), column.kind))
    return column.with_values(np.where(np.isin(values, codes), np.nan, column.values))


def _as_dates(counts: Vector, calendar: Calendar, marks: Sequence[str], reading: Reading) -> Vector:
    # A code that is given for the whole file, such as 99, is also the count of a real day.
    if isinstance(reading.options.missing, dict):
        counts = _without_marks(counts, marks)
    return _without_marks(Vector(calendar.to_days(counts.values), "date"), marks)


def _with_labels(name: str, column: Vector, stored: StoredColumn) -> Vector:
    if column.kind == "text":
        return _text_by_its_labels(column, stored.value_labels)
    # Stata's and haven's lettered missing values can have labels too.
    labels = {
        float(code): label
        for code, label in stored.value_labels.items()
        if isinstance(code, int | float) and math.isfinite(code) and label
    }
    if column.kind != "number" or not labels:
        return column
    observed = factorize(column.values).distinct.tolist()
    column = labelled(column, ValueLabels.of_column(name, labels, observed))
    if not stored.level_order:
        return column
    present = set(column.levels)
    return column.relevelled([level for level in stored.level_order if level in present])


def _text_by_its_labels(column: Vector, labels: Mapping[Any, str]) -> Vector:
    """Return a factor in the order of the codes, if every value has a label. Codes that share a label stay apart.

    Either way it can be compared and joined by its codes as well as by its labels.
    """
    uses = Counter(labels.values())
    level_of = {code: label if uses[label] == 1 else f"{label} ({code})" for code, label in labels.items()}
    if not set(column.levels) <= set(labels):
        known = {*labels, *column.levels}
        return replace(column, synonyms={level: code for code, level in level_of.items() if level not in known})
    levels = factor(level_of[code] for code in column.levels)
    synonyms = {code: level for code, level in level_of.items() if code not in uses}
    return replace(levels.take_or_missing(column.codes), synonyms=synonyms)


def _without_impossible_dates(name: str, column: Vector, reading: Reading) -> Vector:
    impossible = (column.values < _FIRST_DAY) | (column.values >= _LAST_DAY + 1)
    if not impossible.any():
        return column
    reading.warn(
        Notice(
            "impossible_dates",
            "{name} has {dates} outside the years 1 to 9999, first in row {row:,}, read as missing; "
            "`types: {{{name}: number}}` shows what is stored",
            name=name,
            dates=counted(int(impossible.sum()), "date"),
            row=int(impossible.argmax()) + 1,
        )
    )
    return column.with_values(np.where(impossible, np.nan, column.values))


def _warn_of_period(name: str, period: str, reading: Reading) -> None:
    """Warn that Stata's count of periods is read as dates.

    As a term, a date has a slope for each day, where Stata's count has one for each period.
    """
    reading.warn(
        Notice(
            "periods_as_dates",
            "{name} is read as the first day of each {period}; confirm that with `types: {{{name}: date}}`, "
            "or keep Stata's count of {period}s with `types: {{{name}: number}}`",
            name=name,
            period=period,
        )
    )


def _warn_if_nearly_a_factor(name: str, column: Vector, reading: Reading) -> None:
    """Warn if a column is read as a number although most of its values have labels.

    Labels on the ends of a scale, or on refusals, leave a number. Labels on nearly all values suggest categories.
    """
    labels = column.value_labels
    if labels is None or column.kind != "number":
        return
    answers = [value for value in factorize(column.values).distinct.tolist() if value not in labels.refusals]
    unlabelled = [value for value in answers if value not in labels.label_of]
    if 2 * len(unlabelled) < len(answers) and len(answers) - len(unlabelled) > 1:
        reading.warn(
            Notice(
                "partly_labelled",
                "{name} is read as a number, as it has no label for {unlabelled}; "
                "say which it is with `types: {{{name}: factor}}` or `number`",
                name=name,
                unlabelled=listed(map(code_text, unlabelled), 4),
            )
        )


def _as_declared(name: str, column: Vector, declared: str, reading: Reading) -> Vector:
    if declared == "text":
        return replace(column.as_labels().as_text(), objection=None)
    if declared == "factor":
        return replace(column.as_labels().as_factor(), objection=None)
    if declared == column.kind:
        return column
    cells = Cells.of(column.as_codes().texts())
    return ColumnReader(name, cells, Convention(), reading).read(declared)
