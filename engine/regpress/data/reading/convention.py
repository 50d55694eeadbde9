"""What a file as a whole shows of how it writes numbers and missing values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from regpress.data.reading import notation
from regpress.data.reading.grid import Cells
from regpress.data.reading.options import Reading
from regpress.notices.faults import Fault

_TWO_NUMBERS = re.compile(r"([1-9][0-9]?),([1-9][0-9]?)")


class Convention(NamedTuple):
    decimal: str = "."
    # Some numbers contradict `decimal`, so a column that could be read either way cannot be trusted.
    mixed: bool = False
    # The marks that the columns of numbers use for a missing value, which then mean the same among text.
    missing_codes: frozenset[str] = frozenset()


def _could_be_choices(cell: str) -> bool:
    """Survey tools write the boxes that were ticked in rising order, as 1,3."""
    match = _TWO_NUMBERS.fullmatch(cell)
    return match is not None and int(match[1]) < int(match[2])


@dataclass
class _Evidence:
    """The distinct cells that are numbers under only one decimal mark, and those that are under both."""

    points: list[str] = field(default_factory=list)
    commas: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)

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

    def doubtful(self, separator: str) -> list[str]:
        """The cells whose value would rest on a guess, or on one other cell."""
        if len(self.points) > len(self.commas):
            return []
        if separator == ";":
            # Semicolons suggest decimal commas, but not enough to make 21.358 a whole number.
            return [cell for cell in self.unclear if "." in cell] if len(self.commas) < 2 else []
        certain = [cell for cell in self.commas if not _could_be_choices(cell)]
        return self.unclear if len(self.commas) > len(self.points) and len(certain) < 2 else []


def find_convention(columns: Iterable[Cells], reading: Reading, separator: str) -> Convention:
    evidence = _Evidence()
    for column in columns:
        if column.is_numeric:
            evidence.add(column, separator)
    codes = frozenset(evidence.missing & notation.MISSING)
    if reading.options.decimal:
        return Convention(reading.options.decimal, missing_codes=codes)
    if doubtful := evidence.doubtful(separator):
        raise Fault(
            "unclear_decimal_mark",
            "in {file}, {cell:quoted} could have a decimal mark or a thousands separator; "
            "say which mark is the decimal one, with `decimal: '.'` or `decimal: ','`",
            file=reading.name,
            cell=doubtful[0],
        )
    if separator == ";" and evidence.unclear and not evidence.points:
        return Convention(",", missing_codes=codes)
    decimal = "," if len(evidence.commas) > len(evidence.points) else "."
    return Convention(decimal, mixed=bool(evidence.points and evidence.commas), missing_codes=codes)
