"""Frames to CSV, Stata and Excel bytes."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.rds import to_rds
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault

# Files that record when they were made record this instead, so that equal inputs give equal bytes.
FIXED_TIME = datetime(2000, 1, 1)
_FORMULA_LIKE = re.compile(r"'*[=+\-@\t\r]")
_HARMLESS = re.compile(r"[-+]?[\d.,]*(e[-+]?\d+)?[*%]*")


def as_spreadsheet_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula (OWASP, CSV injection)."""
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
            return np.rint(column.values * 86400).astype("datetime64[s]")
        return pd.array(column.tolist(), dtype="boolean") if column.kind == "logical" else column.values

    return pd.DataFrame({str(name): convert(column) for name, column in frame.columns.items()})


def to_dta(frame: Frame) -> bytes:
    from pandas.errors import InvalidColumnName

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
    buffer, table = io.BytesIO(), to_pandas(frame)
    for name, column in frame.columns.items():
        if column.kind in ("text", "logical"):
            table[name] = table[name].fillna("").astype(object) if column.kind == "text" else column.values
    dates = {str(n): "tc" if np.nansum(c.values % 1) else "td" for n, c in frame.columns.items() if c.kind == "date"}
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
            )
        except (ValueError, Warning) as error:
            raise Fault(
                "stata_cannot_hold", "Stata cannot hold this dataset: {error}", error=" ".join(str(error).split())[:200]
            ) from None
    return buffer.getvalue()


def to_xlsx(frame: Frame) -> bytes:
    import xlsxwriter

    if frame.rows >= 2**20 or len(frame.columns) > 2**14:
        raise Fault(
            "worksheet_too_large", "a worksheet holds at most 1,048,575 rows and 16,384 columns; save as csv instead"
        )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": FIXED_TIME})
        sheet, bold = book.add_worksheet("data"), book.add_format({"bold": True})
        day, instant = (book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        sheet.freeze_panes(1, 0)
        for index, (name, column) in enumerate(frame.columns.items()):
            sheet.write_string(0, index, name, bold)
            sheet.set_column(index, index, min(max(len(name) + 2, 12), 40))
            for row, value in enumerate(column.tolist(), start=1):
                if isinstance(value, str):
                    sheet.write_string(row, index, value)
                elif isinstance(value, date):
                    sheet.write_datetime(row, index, value, instant if isinstance(value, datetime) else day)
                elif value is not None:
                    sheet.write(row, index, value)
    return buffer.getvalue()


WRITERS = {"csv": to_csv, "rds": to_rds, "dta": to_dta, "xlsx": to_xlsx}
