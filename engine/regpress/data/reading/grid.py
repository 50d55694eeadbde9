"""The cells of a text file or worksheet, before anything is known of their meaning."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regpress.data.reading import notation
from regpress.data.reading.area import Area
from regpress.expressions.vector import Floats, Ints, Kind, Vector

Row = Sequence[Any]
_PROTECTED = re.compile(r"'(?='*[=+\-@])")
_EXCEL_TEXT = re.compile(r'="(.*)"')


def tidy(cell: Any) -> Any:
    """Return a cell without padding, or the marks that kept a spreadsheet from interpreting it."""
    if not isinstance(cell, str):
        return "" if cell is None else cell
    cell = cell.strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.replace("\u00a0", " ").strip("\u200b\ufeff "))
    if not cell.startswith(("'", "=")):
        return cell
    if match := _EXCEL_TEXT.fullmatch(cell):
        return match[1]
    return cell[1:] if _PROTECTED.match(cell) else cell


def written(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def text_at(row: Row, column: int) -> str:
    """Return a cell as one line of text; empty past the row's end."""
    return " ".join(written(tidy(row[column])).split()) if column < len(row) else ""


def filled(row: Row) -> list[int]:
    """Return the columns in which a row holds anything."""
    return [column for column, cell in enumerate(row) if tidy(cell) != ""]


def first_text(row: Row) -> str:
    first = next((column for column, cell in enumerate(row) if tidy(cell) != ""), len(row))
    return text_at(row, first)


class Grid(NamedTuple):
    """Rows of cells. A text file's rows may differ in length. Worksheets and fixed-width text have no `separator`."""

    rows: Sequence[Row]
    # The line of the file on which each row starts.
    lines: Sequence[int]
    separator: str = ""
    merges: Sequence[Area] = ()
    # The row and column of the first cell on its sheet, which a `range` moves.
    origin: tuple[int, int] = (0, 0)

    def within(self, area: Area) -> "Grid":
        rows = slice(area.top, area.end)
        cells = [row[area.left : area.right + 1] for row in self.rows[rows]]
        merges = [merge.moved(-area.top, -area.left) for merge in self.merges]
        inside = [merge for merge in merges if merge.top >= 0 and merge.left >= 0]
        return Grid(cells, self.lines[rows], self.separator, inside, (area.top, area.left))

    def place_of(self, index: int, file: str) -> dict[str, Any]:
        """Return the arguments with which a message points to a row: its `file`, `line` and first `text`."""
        return {"file": file, "line": self.lines[index], "text": first_text(self.rows[index])}

    def range_of(self, top: int, end: int) -> str:
        """Return these rows as the user would write them under `range`."""
        columns = [column for row in self.rows[top:end] for column in filled(row)]
        return str(Area(top, min(columns), end, max(columns)).moved(*self.origin))

    def with_merges_repeated(self, merges: Iterable[Area]) -> list[Row]:
        """Return the rows, with each of these merged cells' value in every cell that it covers."""
        rows = list(self.rows)
        for merge in merges:
            for index in range(len(rows))[merge.top : merge.end]:
                row = list(rows[index])
                for column in range(len(row))[merge.left : merge.right + 1]:
                    row[column] = self.rows[merge.top][merge.left]
                rows[index] = row
        return rows


class NumberReadings(NamedTuple):
    """A cell as a number under each decimal mark, or None where it is none."""

    point: float | None
    comma: float | None

    @property
    def is_number(self) -> bool:
        return self.point is not None or self.comma is not None

    @property
    def is_unclear(self) -> bool:
        """Whether the cell is a different number under each decimal mark, as 45,000 is."""
        return self.point is not None and self.comma is not None and self.point != self.comma

    def under(self, decimal: str) -> float | None:
        return self.comma if decimal == "," else self.point


_NO_NUMBER = NumberReadings(None, None)


def _number_readings(cell: Any) -> NumberReadings:
    if isinstance(cell, int | float | Decimal):
        return NumberReadings(float(cell), float(cell))
    if not isinstance(cell, str) or notation.starts_as_word(cell):
        return _NO_NUMBER
    with_point = notation.read_number(cell, ".")
    has_mark = "." in cell or "," in cell
    return NumberReadings(with_point, notation.read_number(cell, ",") if has_mark else with_point)


def number_at(row: Row, column: int, decimal: str) -> float:
    """Return a cell as a number, or NaN if it is none."""
    value = _number_readings(tidy(row[column])).under(decimal) if column < len(row) else None
    return np.nan if value is None else value


@dataclass(eq=False)
class Cells:
    """A column as its distinct cells and each row's position among them."""

    distinct: list[Any]
    codes: Ints

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Cells":
        position: dict[Any, int] = {}
        # True equals 1, so truth values are keyed by their spelling.
        keys = (written(cell) if isinstance(cell, bool) else cell for cell in cells)
        codes = [position.setdefault(key, len(position)) for key in keys]
        return cls([tidy(cell) for cell in position], np.array(codes, dtype=np.intp))

    def rewritten(self, distinct: list[Any]) -> "Cells":
        """Return the same rows, with another spelling for each distinct cell."""
        return self if distinct == self.distinct else Cells(distinct, self.codes)

    def spread(self, values: Sequence[float | None], kind: Kind = "number") -> Vector:
        """Return a vector from one value for each distinct cell."""
        return Vector(np.array(values, dtype=float)[self.codes], kind)

    def first(self, count: int) -> "Cells":
        """Return the column's first rows."""
        if count >= len(self.codes):
            return self
        used, codes = np.unique(self.codes[:count], return_inverse=True)
        return Cells([self.distinct[code] for code in used], codes)

    def numbers(self, decimal: str) -> Floats:
        """Return each row's cell as a number, or NaN where it is none."""
        return self.spread([readings.under(decimal) for readings in self.readings]).values

    @property
    def is_empty(self) -> bool:
        return all(cell == "" for cell in self.distinct)

    @cached_property
    def readings(self) -> list[NumberReadings]:
        return [_number_readings(cell) for cell in self.distinct]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether numbers make up the column, give or take some stray words."""
        numbers = np.array([readings.is_number for readings in self.readings], dtype=bool)
        if not numbers.any():
            return False
        signs = notation.MISSING | notation.ZERO_OR_MISSING
        words = ~numbers & np.array([str(cell).lower() not in signs for cell in self.distinct], dtype=bool)
        counts = np.bincount(self.codes, minlength=len(self.distinct))
        return bool(counts[numbers].sum() >= counts[words].sum() or numbers.sum() > 3 * words.sum())
