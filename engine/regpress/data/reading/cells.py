"""Decides what each column of a text file or worksheet is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from regpress.data.reading import notation
from regpress.data.reading.options import Reading
from regpress.expressions.scope import match_column, no_such_column
from regpress.expressions.vector import Floats, Ints, Kind, Vector, days_of, number, text
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed, quoted

_TRUTH = {"true": 1.0, "false": 0.0}
_PROTECTED = re.compile(r"'(?='*[=+\-@])")
_EXCEL_TEXT = re.compile(r'="(.*)"')


def tidy(cell: Any) -> Any:
    """A cell without padding, or the marks that kept a spreadsheet from interpreting it."""
    if not isinstance(cell, str):
        return "" if cell is None else cell
    cell = cell.strip()
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.replace("\u00a0", " ").strip("\u200b\ufeff "))
    if cell.startswith(("'", "=")):
        return match[1] if (match := _EXCEL_TEXT.fullmatch(cell)) else cell[bool(_PROTECTED.match(cell)) :]
    return cell


def written(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def unique_names(header: Iterable[Any], warn: Warn) -> list[str]:
    names: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for cell in header:
        name = base = " ".join(written(tidy(cell)).split()) or "X"
        while name in names:
            counts[base] += 1
            name = f"{base}.{counts[base]}"
        if name != base != "X":
            warn(
                Notice(
                    "repeated_column_name",
                    "the column name {base:quoted} is repeated; the later one is {name:quoted}",
                    base=base,
                    name=name,
                )
            )
        names[name] = None
    return list(names)


@dataclass(eq=False)
class Cells:
    """A column as its distinct cells and each row's position among them."""

    distinct: list[Any]
    codes: Ints

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Cells":
        position: dict[Any, int] = {}
        # True equals 1, so truth values are keyed by their spelling.
        codes = [position.setdefault(written(c) if isinstance(c, bool) else c, len(position)) for c in cells]
        return cls([tidy(cell) for cell in position], np.array(codes, dtype=np.intp))

    def spread(self, values: Sequence[float | None], kind: Kind = "number") -> Vector:
        return Vector(np.array(values, dtype=float)[self.codes], kind)

    @cached_property
    def readings(self) -> list[tuple[float | None, float | None]]:
        """Each distinct cell as a number with a decimal point, and with a decimal comma."""
        return [_both_ways(cell) for cell in self.distinct]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether numbers make up the column, give or take some stray words."""
        counts = np.bincount(self.codes, minlength=len(self.distinct))
        numbers = np.array([pair != (None, None) for pair in self.readings], dtype=bool)
        words = ~numbers & np.array([not notation.is_missing(str(cell)) for cell in self.distinct], dtype=bool)
        return bool(numbers.any() and (counts[numbers].sum() >= counts[words].sum() or numbers.sum() > 3 * words.sum()))


def _both_ways(cell: Any) -> tuple[float | None, float | None]:
    if not isinstance(cell, str):
        return (float(cell),) * 2 if isinstance(cell, int | float | Decimal) else (None, None)
    with_point = notation.read_number(cell, ".")
    return with_point, notation.read_number(cell, ",") if "." in cell or "," in cell else with_point


@dataclass(frozen=True)
class Convention:
    """What the file as a whole shows of how it writes numbers and missing values."""

    decimal: str = "."
    # Some numbers contradict `decimal`, so a column that could be read either way cannot be trusted.
    mixed: bool = False
    missing_codes: frozenset[str] = frozenset()


def find_convention(columns: Iterable[Cells], reading: Reading, separator: str) -> Convention:
    votes, unclear, missing = {".": 0, ",": 0}, {".": "", ",": ""}, set()
    for column in filter(lambda column: column.is_numeric, columns):
        for cell, (point, comma) in zip(column.distinct, column.readings):
            if point is None and comma is None:
                missing.add(str(cell).lower())
            elif point is None or comma is None:
                votes["," if point is None else "."] += 1
            elif point != comma:
                unclear["." if "." in cell else ","] = cell
    codes = frozenset(missing & notation.MISSING)
    if reading.options.decimal:
        return Convention(reading.options.decimal, False, codes)
    if separator == ";" and not any(votes.values()):
        if unclear["."]:
            raise Fault(
                "unclear_decimal_mark",
                "in {reading}, {unclear:quoted} could have a decimal point or a thousands separator; "
                "say which mark is the decimal one, with `decimal: '.'` or `decimal: ','`",
                reading=reading.name,
                unclear=unclear["."],
            )
        return Convention("," if unclear[","] else ".", False, codes)
    return Convention("," if votes[","] > votes["."] else ".", all(votes.values()), codes)


def declared_types(names: Sequence[str], reading: Reading) -> dict[str, str]:
    """The `types` by the file's own names. Refuses a column, there or under `missing`, that the file lacks."""
    known = dict.fromkeys(names)
    if isinstance(reading.options.missing, dict):
        for wanted in reading.options.missing:
            if match_column(wanted, known) is None:
                raise no_such_column(wanted, known)
    types = {}
    for wanted, kind in reading.options.types.items():
        if (name := match_column(wanted, known)) is None:
            raise no_such_column(wanted, known)
        types[name] = str(kind)
    return types


def without_codes(values: Floats, reading: Reading, column: str = "") -> Vector:
    """A column's numbers with its declared missing codes blanked."""
    marks = reading.options.missing_marks(column)
    codes = [code for word in marks if (code := notation.read_number(word, ".")) is not None]
    return number(np.where(np.isin(values, codes), np.nan, values) if codes else values)


class ColumnReader:
    def __init__(self, name: str, cells: Cells, convention: Convention, reading: Reading) -> None:
        if marks := reading.options.missing_marks(name):
            cells = Cells(["" if written(c) in marks else c for c in cells.distinct], cells.codes)
        self.name, self.cells, self.convention, self.reading = name, cells, convention, reading
        self.present = [cell for cell in cells.distinct if not notation.is_missing(str(cell))]

    def read(self, declared: str | None) -> Vector:
        if declared in ("text", "factor"):
            return self.as_text()
        if declared == "logical" or (
            not declared and self.present and all(self.truth(c) is not None for c in self.present)
        ):
            return self.converted(lambda cell: self.truth(cell, declared is not None), "logical", "true or false")
        if declared in ("date", "dmy", "mdy"):
            return self.as_dates(declared)
        if declared == "number" or not self.present or self.cells.is_numeric:
            return self.as_numbers(declared is not None)
        dates = (isinstance(c, date) or any(notation.read_date(str(c), way) is not None for way in (True, False))
                 for c in self.present)  # fmt: skip
        return self.as_dates(None) if all(dates) else self.as_text()

    @staticmethod
    def truth(cell: Any, loosely: bool = False) -> float | None:
        spellings = _TRUTH | {"t": 1, "f": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "1": 1, "0": 0} if loosely else _TRUTH
        return spellings.get(written(cell).lower())

    def converted(self, convert: Callable[[Any], float | None], kind: Kind, expected: str) -> Vector:
        values = {cell: convert(cell) for cell in self.present}
        if strays := [quoted(cell) for cell, value in values.items() if value is None]:
            raise Fault(
                "stray_cells",
                "{name} should be {expected} but holds {strays}; "
                "correct them, list them under `missing`, or set `types: {{{name}: text}}`",
                name=self.name,
                expected=expected,
                strays=listed(strays, 5),
            )
        return self.cells.spread([values.get(cell) for cell in self.cells.distinct], kind)

    def as_text(self) -> Vector:
        words = [written(cell) for cell in self.cells.distinct]
        absent = {"", "#n/a"} | self.convention.missing_codes - {"none", "na"}
        others = [word for word in words if word != "NA" and word.lower() not in absent]
        is_code = "NA" in words and others and all(re.fullmatch("[A-Z]{2}", word) for word in others)
        if is_code:
            self.reading.warn(
                Notice(
                    "na_read_as_code",
                    "NA in {name} is read as a two-letter code; if it is missing, set `missing: [NA]`",
                    name=self.name,
                )
            )
        if doubtful := [quoted(word) for word in others if word.lower() in (".", "..", "n/a")]:
            self.reading.warn(
                Notice(
                    "missing_mark_as_text",
                    "{doubtful} in {name} is read as text; if not, list it under `missing`",
                    doubtful=listed(doubtful),
                    name=self.name,
                )
            )
        kept = (None if word.lower() in absent or (word == "NA" and not is_code) else word for word in words)
        return text(kept).take(self.cells.codes)

    def as_numbers(self, declared: bool) -> Vector:
        values = [pair[self.convention.decimal == ","] for pair in self.cells.readings]
        words = [cell for cell in self.present if isinstance(cell, str)]
        code = next(
            (word for word in words if notation.CODE.fullmatch(word) and (word[0] == "0" or int(word) > 2**53)), ""
        )
        if code and not declared and not any("." in word or "," in word for word in words):
            self.reading.warn(
                Notice(
                    "codes_read_as_text",
                    "{name} holds codes such as {example} and is read as text",
                    name=self.name,
                    example=code,
                )
            )
            return self.as_text()
        try:
            column = self.converted(dict(zip(self.cells.distinct, values)).get, "number", "numbers")
        except Fault as fault:
            if declared:
                raise
            return replace(self.as_text(), objection=fault.notices[0])
        if self.convention.mixed and all(None not in p for p in self.cells.readings if p != (None, None)):
            unclear = [cell for cell, (point, comma) in zip(self.cells.distinct, self.cells.readings) if point != comma]
            if unclear:
                objection = Notice(
                    "mixed_decimal_marks",
                    "the file mixes decimal marks, so {cell:quoted} in {column} is unclear; set `decimal`",
                    cell=unclear[0],
                    column=self.name,
                )
                return replace(self.as_text(), objection=objection)
        if marked := [
            word for word in words if not word[-1].isdigit() or not word[0].isdigit() if notation.has_unit(word)
        ]:
            if len({unit for word in marked for unit in re.findall("[$€£¥%]", word)}) > 1:
                return replace(
                    self.as_text(),
                    objection=Notice(
                        "mixed_units", "{column} mixes currencies or units; convert them to one", column=self.name
                    ),
                )
            self.reading.warn(
                Notice(
                    "marked_numbers",
                    "{name} is read as numbers, {marked} as {values:g}",
                    name=self.name,
                    marked=marked[0],
                    values=values[self.cells.distinct.index(marked[0])],
                )
            )
        return without_codes(column.values, self.reading, self.name)

    def as_dates(self, declared: str | None) -> Vector:
        def read(day_first: bool) -> dict[Any, float | None]:
            return {
                c: days_of(c) if isinstance(c, date) else notation.read_date(written(c), day_first)
                for c in self.present
            }

        if declared in ("dmy", "mdy"):
            return self.converted(read(declared == "dmy").get, "date", "dates")
        day_first, month_first = read(True), read(False)
        fitting = [way for way in (day_first, month_first) if None not in way.values()]
        unclear = [str(cell) for cell in self.present if day_first[cell] != month_first[cell]]
        if len(fitting) == 2 and unclear and not notation.is_dotted(unclear):
            raise Fault(
                "unclear_date_order",
                "{unclear:quoted} in {name} could have the day or the month first; "
                "say which with `types: {{{name}: dmy}}` or `mdy`",
                unclear=unclear[0],
                name=self.name,
            )
        return self.converted((fitting or [day_first])[0].get, "date", "dates in one order")


def read_columns(
    columns: Mapping[str, Cells], convention: Convention, reading: Reading, types: Mapping[str, str]
) -> dict[str, Vector]:
    return {
        name: ColumnReader(name, cells, convention, reading).read(types.get(name)) for name, cells in columns.items()
    }


def typed_column(name: str, values: Sequence[Any]) -> Vector:
    """A column from a source that has types of its own, such as a database."""
    kinds = {type(value) for value in values} - {type(None)}
    exact = not any(type(value) is int and abs(value) > 2**53 for value in values) if int in kinds else True
    if exact and all(issubclass(kind, int | float | Decimal) for kind in kinds):
        return Vector(np.array(values, dtype=float), "logical" if kinds == {bool} else "number")
    cells = Cells.of(value if value is None or isinstance(value, str | date) else written(value) for value in values)
    # SQLite has no date type and keeps dates as ISO text.
    days = [days_of(c) if isinstance(c, date) else notation.read_date(c, True) if re.match(r"\d{4}-", c) else None
            for c in cells.distinct]  # fmt: skip
    if all(day is not None or cell == "" for cell, day in zip(cells.distinct, days)):
        return cells.spread(days, "date")
    column = text(str(cell) or None for cell in cells.distinct).take(cells.codes)
    if cells.is_numeric and not any(notation.CODE.fullmatch(level) for level in column.levels):
        words = [quoted(level) for level in column.levels if not notation.is_number(level)]
        holds = f" and holds {listed(words, 5)}" if words else ""
        return replace(
            column,
            objection=Notice(
                "numbers_as_text",
                "{column} is numbers stored as text{holds}; use as.numeric({column}) or factor({column})",
                column=name,
                holds=holds,
            ),
        )
    return column
