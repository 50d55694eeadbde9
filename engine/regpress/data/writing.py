"""Converts frames to the bytes of saved files, and to pandas."""

import csv
import io
import math
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.rds import to_rds
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats, Vector, at_single_precision, milliseconds
from regpress.notices.faults import Fault

# Files that record when they were made record this instead, so that equal inputs give equal bytes.
FIXED_TIME = datetime(2000, 1, 1)
# Excel has no dates before 1900, and counts a 29 February in that year which other spreadsheets do not.
_FIRST_SPREADSHEET_DAY = date(1900, 3, 1)
_CHARACTERS_IN_A_CELL = 32_767
# Stata labels whole numbers in the range of its type `long`.
_LARGEST_STATA_CODE = 2_147_483_620
_FORMULA_LIKE = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"[-+]?[\d.,]*(e[-+]?\d+)?[*%]*")


def as_spreadsheet_text(cell: str) -> str:
    """Return the cell with a leading apostrophe if a spreadsheet would run it as a formula (OWASP, CSV injection)."""
    return f"'{cell}" if _FORMULA_LIKE.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()


def _csv_cells(column: Vector) -> list[str]:
    if column.kind == "number":
        spelled = {"nan": "", "inf": "Inf", "-inf": "-Inf"}
        return [spelled.get(cell, cell).removesuffix(".0") for cell in map(repr, (column.values + 0.0).tolist())]
    words = column.as_factor()
    cells = [*map(as_spreadsheet_text, words.levels), ""]
    return [cells[code] for code in words.codes.tolist()]


def to_csv(frame: Frame) -> bytes:
    pieces = [csv_bytes([[as_spreadsheet_text(name) for name in frame.columns]])]
    for start in range(0, frame.rows, 100_000):
        pieces.append(csv_bytes(zip(*map(_csv_cells, frame.take(slice(start, start + 100_000)).columns.values()))))
    return b"".join(pieces)


def to_pandas(frame: Frame) -> Any:
    import pandas as pd

    def convert(column: Vector) -> Any:
        if column.kind == "factor":
            return pd.Categorical.from_codes(column.codes, list(column.levels))
        if column.kind == "text":
            return pd.Series(column.texts(), dtype=object)
        if column.kind == "date":
            return milliseconds(column.values).astype("datetime64[ms]")
        return pd.array(column.tolist(), dtype="boolean") if column.kind == "logical" else column.values

    return pd.DataFrame({str(name): convert(column) for name, column in frame.columns.items()})


def _has_clock_times(column: Vector) -> bool:
    return column.kind == "date" and bool(np.nansum(column.values % 1))


def _stata_codes(column: Vector) -> tuple[Floats, dict[int, str]]:
    """Return a column's numbers and value labels: its codes if Stata can label them, or else positions from 1."""
    if labels := column.value_labels:
        is_unambiguous = len(labels.label_of) == len(labels.pairs)
        are_whole = all(code.is_integer() and abs(code) <= _LARGEST_STATA_CODE for code in labels.label_of)
        if is_unambiguous and are_whole:
            return column.as_codes().values, {int(code): label for code, label in labels.pairs}
    if column.kind == "factor":
        return column.values + 1, dict(enumerate(column.levels, start=1))
    return column.values, {}


def _stata_table(frame: Frame) -> tuple[Any, dict[str, dict[int, str]]]:
    """Return a data frame in the types that Stata has, and its value labels."""
    table = to_pandas(frame)
    value_labels = {}
    for name, column in frame.columns.items():
        if column.kind == "text":
            table[name] = table[name].fillna("").astype(object)
        elif column.kind != "date":
            values, labels = _stata_codes(column)
            is_float = column.single_precision and np.array_equal(at_single_precision(values), values, equal_nan=True)
            table[name] = values.astype(np.float32) if is_float else values
            if labels:
                value_labels[str(name)] = labels
    return table, value_labels


def _check_stata_can_hold(frame: Frame) -> None:
    for name, column in frame.columns.items():
        if not re.fullmatch(r"[^\W\d]\w{0,31}", name):
            raise Fault(
                "stata_column_name",
                "Stata does not allow the column name {name:quoted}; `rename` it before saving as dta",
                name=name,
            )
        if np.isinf(column.values).any():
            raise Fault(
                "stata_infinite_values",
                "Stata cannot hold the infinite values of {name}; make them NA before saving as dta",
                name=name,
            )


def to_dta(frame: Frame) -> bytes:
    from pandas.errors import InvalidColumnName

    _check_stata_can_hold(frame)
    buffer = io.BytesIO()
    table, value_labels = _stata_table(frame)
    dates = {
        str(name): "tc" if _has_clock_times(column) else "td"
        for name, column in frame.columns.items()
        if column.kind == "date"
    }
    labels = {name: label[:80] for name, label in frame.labels.items() if name in frame.columns}
    with warnings.catch_warnings(action="error", category=InvalidColumnName):
        try:
            table.to_stata(
                buffer,
                write_index=False,
                version=118,
                time_stamp=FIXED_TIME,
                convert_dates=dates,
                variable_labels=labels,
                value_labels=value_labels,
            )
        except (ValueError, Warning) as error:
            raise Fault(
                "stata_cannot_hold", "Stata cannot hold this dataset: {error}", error=" ".join(str(error).split())[:200]
            ) from None
    return buffer.getvalue()


def _check_fits_a_cell(words: Iterable[str], name: str) -> None:
    # Excel counts in UTF-16, where an emoji is two characters.
    longest = max((len(word.encode("utf-16-le")) // 2 for word in words), default=0)
    if longest > _CHARACTERS_IN_A_CELL:
        raise Fault(
            "text_too_long_for_cell",
            "{name:quoted} has text of {length:,} characters, and a worksheet's cell holds {limit:,}; "
            "save as csv, or shorten it with substr()",
            name=name,
            length=longest,
            limit=_CHARACTERS_IN_A_CELL,
        )


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would put such text in the file as XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _write_cell(sheet: Any, row: int, column: int, value: Any, date_style: Any) -> None:
    """Write one value to a worksheet. An early date or an infinity, which it cannot hold, is written as text."""
    if isinstance(value, str):
        _write_text(sheet, row, column, value)
    elif isinstance(value, date) and value.toordinal() < _FIRST_SPREADSHEET_DAY.toordinal():
        sheet.write_string(row, column, str(value))
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value, date_style)
    elif value in (math.inf, -math.inf):
        sheet.write_string(row, column, number_text(value))
    elif value is not None:
        sheet.write(row, column, value)


def to_xlsx(frame: Frame) -> bytes:
    import xlsxwriter

    if frame.rows >= 2**20 or len(frame.columns) > 2**14:
        raise Fault(
            "worksheet_too_large", "a worksheet holds at most 1,048,575 rows and 16,384 columns; save as csv instead"
        )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": FIXED_TIME})
        sheet = book.add_worksheet("data")
        bold = book.add_format({"bold": True})
        day_style = book.add_format({"num_format": "yyyy-mm-dd"})
        time_style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.freeze_panes(1, 0)
        for index, (name, column) in enumerate(frame.columns.items()):
            _check_fits_a_cell([name, *(column.used_levels() if column.is_categorical else ())], name)
            _write_text(sheet, 0, index, name, bold)
            has_times = _has_clock_times(column)
            # A date in too narrow a column shows as ####.
            least_width = 20 if has_times else 12
            sheet.set_column(index, index, min(max(len(name) + 2, least_width), 40))
            for row, value in enumerate(column.tolist(), start=1):
                _write_cell(sheet, row, index, value, time_style if has_times else day_style)
    return buffer.getvalue()


WRITERS = {"csv": to_csv, "rds": to_rds, "dta": to_dta, "xlsx": to_xlsx}
