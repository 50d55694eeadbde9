"""Finds how a file as a whole writes numbers and missing values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.data.reading import notation
from regpress.data.reading.grid import Cells
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS
from regpress.expressions.scope import match_column
from regpress.notices.faults import Fault

_TWO_NUMBERS = re.compile(r"([1-9][0-9]?),([1-9][0-9]?)")


class Convention(NamedTuple):
    decimal: str = "."
    # Some numbers contradict `decimal`, so a column that could be read either way cannot be trusted.
    mixed: bool = False
    # The marks that the columns of numbers use for a missing value, which then mean the same among text.
    missing_codes: frozenset[str] = frozenset()
    # The spec or the file's first rows leave no doubt about `decimal`, so later rows cannot change it.
    is_settled: bool = False


def _could_be_choices(cell: str) -> bool:
    """Return whether a cell could be two ticked boxes and not a decimal number.

    Survey tools write the boxes that were ticked in rising order, as 1,3.
    """
    match = _TWO_NUMBERS.fullmatch(cell)
    return match is not None and int(match[1]) < int(match[2])


@dataclass
class _DecimalMarkCells:
    """The distinct cells that are numbers under only one decimal mark, and those that are under both."""

    points: list[str] = field(default_factory=list)
    commas: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, columns: Mapping[str, Cells], reading: Reading, separator: str) -> "_DecimalMarkCells":
        """Collect the cells of the columns of numbers, apart from those that `types` makes something else."""
        found = cls()
        others = {match_column(name, columns) for name, kind in reading.options.types.items() if kind != "number"}
        for name, column in columns.items():
            if name not in others and column.is_numeric:
                found.add(column, separator)
        return found

    def add(self, column: Cells, separator: str) -> None:
        commas = []
        has_whole_numbers = False
        for cell, readings in zip(column.distinct, column.readings):
            if not readings.is_number:
                self.missing.add(str(cell).lower())
            elif readings.comma is None:
                self.points.append(cell)
            elif readings.point is None:
                commas.append(cell)
            elif readings.is_unclear:
                self.unclear.append(cell)
            else:
                has_whole_numbers = True
        if separator == ";" or not has_whole_numbers or not all(map(_could_be_choices, commas)):
            self.commas += commas

    def decimal(self, separator: str) -> str:
        is_suggested = separator == ";" and self.unclear and not self.points
        return "," if is_suggested or len(self.commas) > len(self.points) else "."

    def doubtful(self, separator: str) -> list[str]:
        """Return the cells whose value would depend on a guess, or on one other cell."""
        if len(self.points) > len(self.commas):
            return []
        if separator == ";":
            # Semicolons suggest decimal commas, but not enough to make 21.358 a whole number.
            return [cell for cell in self.unclear if "." in cell] if len(self.commas) < 2 else []
        certain = [cell for cell in self.commas if not _could_be_choices(cell)]
        return self.unclear if len(self.commas) > len(self.points) and len(certain) < 2 else []


def convention_of_first_rows(columns: Mapping[str, Cells], reading: Reading, separator: str) -> Convention:
    """Return the convention that the first SAMPLE_ROWS rows of every column suggest.

    Every reader has these rows, so what they settle depends neither on the file's size nor on the columns in use.
    """
    found = _DecimalMarkCells.of(
        {name: cells.first(SAMPLE_ROWS) for name, cells in columns.items()}, reading, separator
    )
    codes = frozenset(found.missing & notation.MISSING)
    if reading.options.decimal:
        return Convention(reading.options.decimal, missing_codes=codes, is_settled=True)
    has_one_mark = not (found.points and found.commas)
    certain = {*found.points, *(cell for cell in found.commas if not _could_be_choices(cell))}
    return Convention(found.decimal(separator), missing_codes=codes, is_settled=has_one_mark and len(certain) > 1)


def find_convention(columns: Mapping[str, Cells], first: Convention, reading: Reading, separator: str) -> Convention:
    """Complete the convention of the `first` rows from whole columns. Refuses a decimal mark that stays unclear."""
    found = _DecimalMarkCells.of(columns, reading, separator)
    codes = first.missing_codes | (found.missing & notation.MISSING)
    if first.is_settled:
        return first._replace(missing_codes=codes)
    if doubtful := found.doubtful(separator):
        raise Fault(
            "unclear_decimal_mark",
            "in {file}, {cell:quoted} could have a decimal mark or a thousands separator; "
            "say which mark is the decimal one, with `decimal: '.'` or `decimal: ','`",
            file=reading.name,
            cell=doubtful[0],
        )
    return Convention(found.decimal(separator), mixed=bool(found.points and found.commas), missing_codes=codes)
