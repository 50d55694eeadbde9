"""Decides what each column of a text file or worksheet is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np

from regpress.data.reading import eurostat, notation
from regpress.data.reading.convention import Convention, convention_of_first_rows, find_convention
from regpress.data.reading.grid import Cells, tidy, written
from regpress.data.reading.notation import DATE_ORDERS, DateOrder
from regpress.data.reading.options import Reading
from regpress.expressions.scope import match_column, no_such_column
from regpress.expressions.vector import Floats, Kind, Vector, days_of, number, text
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed, quoted

_DATE_NAME = re.compile(r"^(day|datum)$|(^|[ _.])date($|[ _.])", re.IGNORECASE)
_TRUTH = {"true": 1.0, "false": 0.0}
_LOOSE_TRUTH = _TRUTH | {"t": 1.0, "f": 0.0, "yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0, "1": 1.0, "0": 0.0}


def unique_names(header: Iterable[Any], warn: Warn) -> list[str]:
    """Return the header's cells as names: X for an empty one, and a number after one that is repeated, as in R."""
    names: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for cell in header:
        heading = " ".join(written(tidy(cell)).split()) or "X"
        name = heading
        while name in names:
            counts[heading] += 1
            name = f"{heading}.{counts[heading]}"
        if heading not in (name, "X"):
            warn(
                Notice(
                    "repeated_column_name",
                    "the column name {heading:quoted} is repeated; the later one is {name:quoted}",
                    heading=heading,
                    name=name,
                )
            )
        names[name] = None
    return list(names)


def declared_types(names: Sequence[str], reading: Reading) -> dict[str, str]:
    """Return the `types` by the file's own names. Refuses a column, there or under `missing`, that the file lacks."""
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
    """Return a column's numbers with its declared missing codes blanked."""
    marks = reading.options.missing_marks(column)
    codes = [code for word in marks if (code := notation.read_number(word, ".")) is not None]
    return number(np.where(np.isin(values, codes), np.nan, values) if codes else values)


def _is_code(cell: str) -> bool:
    """Return whether a number would lose something of this cell: its leading zeros, or its last digits."""
    return bool(notation.CODE.fullmatch(cell)) and (cell[0] == "0" or len(cell) > 16 or int(cell) > 2**53)


def _days(cell: Any, order: DateOrder) -> float | None:
    return days_of(cell) if isinstance(cell, date) else notation.read_date(written(cell), order)


class ColumnReader:
    """Makes one column's cells a vector.

    Numbers that cannot be trusted become text with an objection, which stops a build only if the column is used.
    """

    def __init__(self, name: str, cells: Cells, convention: Convention, reading: Reading) -> None:
        if marks := reading.options.missing_marks(name):
            cells = cells.rewritten(["" if written(cell) in marks else cell for cell in cells.distinct])
        self.name = name
        self.cells = cells
        self.convention = convention
        self.reading = reading
        self.present = [cell for cell in cells.distinct if not notation.is_missing(str(cell))]

    def read(self, declared: str | None) -> Vector:
        if declared in ("text", "factor"):
            return self.as_text()
        only_zeros = all(cell in self.reading.options.zero for cell in self.present)
        if declared == "number" or (declared is None and (only_zeros or self.cells.is_numeric)):
            return self.as_numbers(is_declared=declared is not None)
        # Python writes None for a missing value, and neither a date nor a truth value can be "none at all".
        known = [cell for cell in self.present if str(cell).lower() != "none"]
        if declared == "logical":
            return self.converted(known, lambda cell: _LOOSE_TRUTH.get(written(cell).lower()), "logical")
        if declared is not None:
            return self.as_dates(known, [order for order in DATE_ORDERS if declared in (order, "date")])
        if known and all(written(cell).lower() in _TRUTH for cell in known):
            return self.converted(known, lambda cell: _TRUTH[written(cell).lower()], "logical")
        if known and all(isinstance(cell, date) or notation.is_date(str(cell)) for cell in known):
            return self.as_dates(known, DATE_ORDERS)
        return self.as_text()

    def converted(self, cells: Sequence[Any], convert: Callable[[Any], float | None], kind: Kind) -> Vector:
        """Return the column with these cells converted and all others missing.

        Refuses one that `convert` cannot read.
        """
        values = {cell: convert(cell) for cell in cells}
        if unreadable := [cell for cell, value in values.items() if value is None]:
            raise Fault.of([self.stray_cells(unreadable, kind)])
        return self.cells.spread([values.get(cell) for cell in self.cells.distinct], kind)

    def stray_cells(self, unreadable: Sequence[Any], kind: Kind) -> Notice:
        shown = listed(map(quoted, unreadable), 5)
        if kind == "number" and all(str(cell).lower() in notation.ZERO_OR_MISSING for cell in unreadable):
            return Notice(
                "zero_or_missing",
                "{column} holds {strays} among its numbers, which is zero in some files and unknown in others; "
                "say which with `zero: [{sign:quoted}]` or `missing: [{sign:quoted}]`",
                column=self.name,
                strays=shown,
                sign=unreadable[0],
            )
        if kind == "number" and all(map(notation.is_number, unreadable)):
            return Notice(
                "other_decimal_mark",
                "{column} holds {strays}, but the file's decimal mark is taken to be {decimal:quoted}; "
                "set `decimal`, correct them, or set `types: {{{column}: text}}`",
                column=self.name,
                strays=shown,
                decimal=self.convention.decimal,
            )
        return Notice(
            "stray_cells",
            "{column} should be {expected} but holds {strays}; "
            "correct them, list them under `missing`, or set `types: {{{column}: text}}`",
            column=self.name,
            expected={"number": "numbers", "logical": "true or false", "date": "dates in one order"}[kind],
            strays=shown,
        )

    def as_text(self) -> Vector:
        words = [written(cell) for cell in self.cells.distinct]
        absent = {"", "#n/a"} | (self.convention.missing_codes - {"na"})
        others = [word for word in words if word != "NA" and word.lower() not in absent]
        is_na_code = "NA" in words and bool(others) and all(re.fullmatch("[A-Z]{2}", word) for word in others)
        if is_na_code:
            self.reading.warn(
                Notice(
                    "na_read_as_code",
                    "NA in {column} is read as a two-letter code; if it is missing, set `missing: [NA]`",
                    column=self.name,
                )
            )
        if doubtful := [quoted(word) for word in others if word.lower() in (".", "..", "n/a")]:
            self.reading.warn(
                Notice(
                    "missing_mark_as_text",
                    "{marks} in {column} is read as text; if it is missing, list it under `missing`",
                    marks=listed(doubtful),
                    column=self.name,
                )
            )
        self.warn_of_spellings(others)
        kept = (None if word.lower() in absent or (word == "NA" and not is_na_code) else word for word in words)
        return text(kept).take(self.cells.codes)

    def warn_of_spellings(self, words: Sequence[str]) -> None:
        """Warn if a category is typed in two ways, which would make it two levels."""
        if len(words) > len(self.cells.codes) / 2:
            return
        first_spellings: dict[str, str] = {}
        for word in words:
            other = first_spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)
            # In a short code, such as the genotype Aa, case may be all the meaning.
            if other != word and len(word) > 2:
                self.reading.warn(
                    Notice(
                        "two_spellings",
                        "{column} holds both {one:quoted} and {other:quoted}, which stay two values; "
                        "if they are one, correct the file or recode it in a `mutate` step",
                        column=self.name,
                        one=other,
                        other=word,
                    )
                )
                return

    def as_numbers(self, *, is_declared: bool) -> Vector:
        words = [cell for cell in self.present if isinstance(cell, str)]
        code = next(filter(_is_code, words), None)
        if code and not is_declared and not any("." in word or "," in word for word in words):
            self.reading.warn(
                Notice(
                    "codes_read_as_text",
                    "{column} holds codes such as {example} and is read as text; "
                    "if they are quantities, set `types: {{{column}: number}}`",
                    column=self.name,
                    example=code,
                )
            )
            return self.as_text()
        decimal = self.convention.decimal
        values = {cell: readings.under(decimal) for cell, readings in zip(self.cells.distinct, self.cells.readings)}
        values |= dict.fromkeys(self.reading.options.zero, 0.0)
        unreadable = [cell for cell in self.present if values[cell] is None]
        if unreadable and not is_declared:
            return replace(self.as_text(), objection=self.stray_cells(unreadable, "number"))
        column = self.converted(self.present, values.get, "number")
        marked = [word for word in words if not (word[0].isdigit() and word[-1].isdigit()) and notation.has_unit(word)]
        objection = self.unclear_decimal() or self.mixed_units(marked)
        if not is_declared:
            objection = objection or self.unclear_brackets(words) or self.partly_per_cent(marked, values)
        if objection:
            return replace(self.as_text(), objection=objection)
        if marked:
            self.reading.warn(
                Notice(
                    "marked_numbers",
                    "{column} is read as numbers, {cell} as {value:g}",
                    column=self.name,
                    cell=marked[0],
                    value=values[marked[0]],
                )
            )
        if not is_declared:
            self.warn_of_day_numbers(column.values)
        return without_codes(column.values, self.reading, self.name)

    def warn_of_day_numbers(self, values: Floats) -> None:
        """Warn if a column that is named as a date holds a spreadsheet's day numbers.

        A spreadsheet's date that has lost its format is a count of days, about 45,000 today.
        """
        if not self.present or not _DATE_NAME.search(self.name) or ((values < 20_000) | (values > 60_000)).any():
            return
        self.reading.warn(
            Notice(
                "day_numbers",
                "{column} is read as numbers; if they are a spreadsheet's dates, convert them with "
                'as.Date({column}, origin = "1899-12-30"), and set `types: {{{column}: number}}` to end this warning',
                column=self.name,
            )
        )

    def unclear_decimal(self) -> Notice | None:
        """Return an objection if the file has both decimal marks and this column does not show which it uses."""
        if not self.convention.mixed:
            return None
        numbers = {
            cell: reading for cell, reading in zip(self.cells.distinct, self.cells.readings) if reading.is_number
        }
        unclear = [cell for cell, readings in numbers.items() if readings.is_unclear]
        if not unclear or any(None in readings for readings in numbers.values()):
            return None
        return Notice(
            "mixed_decimal_marks",
            "the file mixes decimal marks, so {cell:quoted} in {column} is unclear; set `decimal`",
            cell=unclear[0],
            column=self.name,
        )

    def mixed_units(self, marked: Sequence[str]) -> Notice | None:
        if len({unit for word in marked for unit in re.findall("[$€£¥%]", word)}) < 2:
            return None
        return Notice("mixed_units", "{column} mixes currencies or units; convert them to one", column=self.name)

    def partly_per_cent(self, marked: Sequence[str], values: Mapping[Any, float | None]) -> Notice | None:
        """Return an objection if only some cells have a per cent sign. Beside 12%, 0.15 may be 15% or 0.15%."""
        per_cent = {word for word in marked if word.endswith("%")}
        if not per_cent:
            return None
        shares = [cell for cell in self.present if cell not in per_cent and 0 < abs(values[cell] or 0) <= 1]
        if not shares:
            return None
        return Notice(
            "partly_per_cent",
            "{column} holds both {marked} and {share}; write them one way, "
            "or set `types: {{{column}: number}}` if all are per cent",
            column=self.name,
            marked=min(per_cent),
            share=shares[0],
        )

    def unclear_brackets(self, words: Sequence[str]) -> Notice | None:
        """Return an objection if numbers in brackets may not be negative.

        Brackets are an accountant's minus sign, but also a footnote's number and an office's doubt.
        """
        bracketed = [word for word in words if word.startswith("(")]
        if not bracketed or any(map(notation.has_unit, bracketed)):
            return None
        are_footnotes = all(re.fullmatch(r"\(1?\d\)", word) for word in bracketed)
        has_minus_signs = any(str(cell).startswith(("-", "−")) and notation.is_number(cell) for cell in self.present)
        stand_alone = len(bracketed) == len(self.present)
        if not (are_footnotes or has_minus_signs or stand_alone or self.convention.decimal == ","):
            return None
        return Notice(
            "unclear_brackets",
            "{cell} in {column} could be a negative number or a footnote; list it under `missing`, "
            "or set `types: {{{column}: number}}` to read brackets as minus signs",
            cell=bracketed[0],
            column=self.name,
        )

    def as_dates(self, cells: Sequence[Any], orders: Sequence[DateOrder]) -> Vector:
        """Return the dates in the one order, of those allowed, that fits every cell."""
        if len(orders) > 1 and all(isinstance(cell, date) or cell[:4].isdigit() for cell in cells):
            orders = ["ymd"]
        readings = {order: {cell: _days(cell, order) for cell in cells} for order in orders}
        fitting = [order for order in orders if None not in readings[order].values()] or [orders[0]]
        unclear = [str(cell) for cell in cells if len({readings[order][cell] for order in fitting}) > 1]
        if unclear and not ("dmy" in fitting and all(map(notation.puts_day_first, unclear))):
            raise Fault(
                "unclear_date_order",
                "{cell:quoted} in {column} can be read as more than one date; give the order of day, month and year "
                "with `types: {{{column}: {order}}}` or {others}",
                cell=unclear[0],
                column=self.name,
                order=fitting[0],
                others=listed((f"`{order}`" for order in fitting[1:]), last="or"),
            )
        return self.converted(cells, readings[fitting[0]].get, "date")


def read_columns(
    columns: Mapping[str, Cells], reading: Reading, separator: str, first: Convention | None = None
) -> dict[str, Vector]:
    """Return the vectors of a table's columns.

    `first` is the convention of its first rows, if that is already known.
    """
    first = first or convention_of_first_rows(columns, reading, separator)
    columns = eurostat.unpacked(eurostat.without_flags(columns, reading))
    types = eurostat.known_types(columns) | declared_types(list(columns), reading)
    convention = find_convention(columns, first, reading, separator)
    return {
        name: ColumnReader(name, cells, convention, reading).read(types.get(name)) for name, cells in columns.items()
    }


def typed_column(name: str, values: Sequence[Any]) -> Vector:
    """Return a column from a source that has types of its own, such as a database."""
    kinds = {type(value) for value in values} - {type(None)}
    if all(issubclass(kind, int | float | Decimal) for kind in kinds) and not any(map(_is_too_long_for_float, values)):
        return Vector(np.array(values, dtype=float), "logical" if kinds == {bool} else "number")
    cells = Cells.of(value if value is None or isinstance(value, str | date) else written(value) for value in values)
    # SQLite has no date type and keeps dates as ISO text.
    present = [cell for cell in cells.distinct if cell != ""]
    if present and all(isinstance(cell, date) or re.match(r"\d{4}-", cell) for cell in present):
        days = {cell: _days(cell, "ymd") for cell in present}
        if None not in days.values():
            return cells.spread([days.get(cell) for cell in cells.distinct], "date")
    column = text(str(cell) or None for cell in cells.distinct).take(cells.codes)
    if not cells.is_numeric or any(notation.CODE.fullmatch(level) for level in column.levels):
        return column
    words = [quoted(level) for level in column.levels if not notation.is_number(level)]
    objection = Notice(
        "numbers_as_text",
        "{column} is numbers stored as text{holds}; use as.numeric({column}) or factor({column})",
        column=name,
        holds=f" and holds {listed(words, 5)}" if words else "",
    )
    return replace(column, objection=objection)


def _is_too_long_for_float(value: Any) -> bool:
    """Return whether this is a whole number so long that a float would merge it with its neighbours."""
    if isinstance(value, Decimal):
        return value.is_finite() and abs(value) > 2**53 and value == value.to_integral_value()
    return type(value) is int and abs(value) > 2**53
