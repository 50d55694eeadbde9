"""The R call that reads a raw file, where one is known to give the very rows that regpress read."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.rds import to_rds
from regpress.data.reading.files import read_file
from regpress.data.reading.options import Reading
from regpress.data.reading.packages import format_of
from regpress.data.reading.splitting import unlimited_cells
from regpress.expressions.vector import Vector
from regpress.notices.notice import Notice
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.unrepeatable import Unrepeatable

_LINES_ABOVE_THE_DATA = 60
_CELLS_WITH_QUOTES = 1000
_LOGICALS = {"TRUE": True, "true": True, "True": True, "FALSE": False, "false": False, "False": False}
_CLASSES = {"number": "numeric", "logical": "logical", "date": "Date", "text": "character", "factor": "character"}


@dataclass(frozen=True)
class RReader:
    """An R expression, the verbs that finish its work, and the columns that then carry haven's labels."""

    source: str
    verbs: tuple[str, ...] = ()
    haven_columns: frozenset[str] = frozenset()


def snapshot(frame: Frame, path: str, chunk: Chunk) -> RReader:
    """Add an RDS copy of the frame to the chunk's files, and return the code that reads it."""
    columns = {name: column.as_codes().without_labels() for name, column in frame.columns.items()}
    chunk.files[path] = to_rds(replace(frame, columns=columns))
    chunk.reads_snapshot = True
    return RReader(f"readRDS({r.string(path)})")


def _cell_value(cell: str, column: Vector, decimal: str) -> object:
    if column.kind == "number":
        is_rs_number = cell.isascii() and "_" not in cell and (decimal == "." or "." not in cell)
        with suppress(ValueError):
            return float(cell.replace(decimal, ".")) if is_rs_number else math.nan
    return _LOGICALS.get(cell) if column.kind == "logical" else cell


def _missing_marks(cells: Sequence[str], column: Vector, decimal: str) -> set[str] | None:
    """Return the cells that stand for missing values, or None if R would read any other cell differently."""
    marks = set()
    for cell, value in zip(cells, column.tolist()):
        if value is None:
            marks.add(cell)
        elif _cell_value(cell, column, decimal) != (value.isoformat() if column.kind == "date" else value):
            return None
    is_clock = column.kind == "date" and (column.values % 1 > 0).any()
    return None if is_clock else marks


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Return each row that is not blank, after the number of lines above it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator)
    rows = []
    lines_above = 0
    with unlimited_cells():
        for row in reader:
            if row:
                rows.append((lines_above, [cell.strip(" \t") for cell in row]))
            lines_above = reader.line_num
    return iter(rows)


def _start_of_data(text: str, separator: str, decimal: str, frame: Frame) -> int | None:
    first = frame.take(slice(0, 1)).columns.values()
    for position, (_, row) in enumerate(islice(_rows(text, separator), _LINES_ABOVE_THE_DATA)):
        matches = [_missing_marks([cell], column, decimal) is not None for cell, column in zip(row, first)]
        if position > 0 and len(row) == len(first) and all(matches):
            return position
    return None


def _classes(frame: Frame, cells: dict[str, Sequence[str]]) -> dict[str, str]:
    """Return the R class of each column whose type read.csv would guess differently."""
    classes = {}
    for name, column in frame.columns.items():
        could_be_number = column.is_categorical and all(
            level[:1] in "0123456789+-. " or level in ("T", "F", *_LOGICALS) for level in column.levels
        )
        is_large = column.kind == "number" and (abs(column.values) > 46_340).any()
        is_whole = not any("." in cell or "," in cell for cell in islice(cells[name], 1000))
        # R's integers overflow where two such values are multiplied.
        if column.kind == "date" or could_be_number or (is_large and is_whole):
            classes[name] = _CLASSES[column.kind]
    return classes


def _delimited(text: str, separator: str, decimal: str, frame: Frame, source: list[str]) -> RReader | None:
    start = _start_of_data(text, separator, decimal, frame)
    if start is None:
        return None
    rows = list(_rows(text, separator))
    body = [row for _, row in rows[start : start + frame.rows]]
    if len(body) < frame.rows or any(len(row) != len(frame.columns) for row in body):
        return None
    # R takes a quotation mark anywhere in a cell to open a quotation, where a CSV file has it only at the start.
    with_quotes = {cell for _, row in rows for cell in row if '"' in cell}
    if len(with_quotes) > _CELLS_WITH_QUOTES or any(
        '"' + cell.replace('"', '""') + '"' not in text for cell in with_quotes
    ):
        return None
    cells: dict[str, Sequence[str]] = dict(zip(frame.columns, zip(*body)))
    marks: dict[str, set[str]] = {}
    for name, column in frame.columns.items():
        if (found := _missing_marks(cells[name], column, decimal)) is None:
            return None
        marks[name] = found
    all_marks = set().union(*marks.values())
    # A mark that is a value in some other column is taken out of its own columns after reading.
    shared = {mark for name in cells for mark in (all_marks | {"NA"}) - marks[name] if mark in cells[name]}
    verbs = []
    for name, column in frame.columns.items():
        for mark in sorted(marks[name] & shared):
            if not (column.is_categorical or mark == "" or isinstance(_cell_value(mark, column, decimal), float)):
                return None
            if column.is_categorical or mark:
                value = r.literal(_cell_value(mark, column, decimal))
                verbs.append(f"mutate({r.name(name)} = na_if({r.name(name)}, {value}))")
    lines_above, header = rows[start - 1]
    arguments = [*source]
    if separator != ",":
        arguments.append(f"sep = {r.string(separator)}")
    if decimal != ".":
        arguments.append('dec = ","')
    if header != list(frame.columns):
        lines_above = rows[start][0]
        arguments += ["header = FALSE", "col.names = " + r.strings(frame.columns)]
    if lines_above:
        arguments.append(f"skip = {lines_above}")
    if len(rows) > start + frame.rows:
        arguments.append(f"nrows = {frame.rows}")
    if all_marks - shared - {"NA"} or "NA" in shared:
        arguments.append("na.strings = " + r.strings(sorted(all_marks - shared)))
    if classes := _classes(frame, cells):
        pairs = (f"{r.name(name)} = {r.string(kind)}" for name, kind in classes.items())
        arguments.append("colClasses = " + r.vector(pairs))
    if any(r.name(name) != name for name in frame.columns):
        arguments.append("check.names = FALSE")
    if any(padding in text for padding in (f" {separator}", f"{separator} ", " \n", " \r", "\n ")):
        arguments.append("strip.white = TRUE")
    return RReader(r.call("read.csv", *arguments), tuple(verbs))


def text_reader(text: str, frame: Frame, *source: str) -> RReader:
    """Return a call of read.csv that makes `frame` of the text. `source` has the arguments that locate the text."""
    for separator, decimal in ((",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")):
        with suppress(csv.Error):
            if frame.rows and (reader := _delimited(text, separator, decimal, frame, list(source))):
                return reader
    raise Unrepeatable("its cells need more tidying than `read.csv` does")


def _tidying(spec: Dataset, frame: Frame) -> list[str]:
    """Return the verb that turns a dataset's marks for missing values into NA after haven has read it, if any."""
    changes = []
    for name, column in frame.columns.items():
        marks = [*spec.missing_marks(name), *([""] if column.kind == "text" and column.missing.any() else [])]
        if column.kind != "text":
            marks = [mark for mark in marks if mark.lstrip("-").replace(".", "", 1).isdecimal()]
        if marks and column.kind != "date":
            values = r.vector(r.string(mark) if column.kind == "text" else r.number(float(mark)) for mark in marks)
            changes.append(f"{r.name(name)} = replace({r.name(name)}, {r.name(name)} %in% {values}, NA)")
    return [r.call("mutate", *changes)] if changes else []


def _haven_function(content: bytes) -> str:
    functions = {"dta": "read_dta", "sav": "read_sav", "sas7bdat": "read_sas", "xpt": "read_xpt"}
    return functions.get(format_of(content) or "", "")


def _warnings(spec: Dataset, content: bytes, path: str) -> list[Notice]:
    warnings: list[Notice] = []
    read_file(lambda: content, Reading(path, spec, warnings.append))
    return warnings


def file_reader(spec: Dataset, content: bytes, path: str, frame: Frame, chunk: Chunk) -> RReader:
    """Return the code that makes `frame` of the file at `path`, or raise `Unrepeatable`."""
    function = _haven_function(content) or ("readRDS" if path.lower().endswith(".rds") else "")
    if not function:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise Unrepeatable("it is not plain UTF-8 text or a file that haven reads") from None
        encoding = 'fileEncoding = "UTF-8-BOM"' if content.startswith(b"\xef\xbb\xbf") else ""
        return text_reader(text, frame, r.string(path), encoding)
    if set(spec.types.values()) - {"number"} or any(frame[name].is_categorical for name in spec.types):
        raise Unrepeatable("`types` converts its columns")
    dates = [column for column in frame.columns.values() if column.kind == "date"]
    # Haven leaves Stata's weeks, months and quarters as counts, and R keeps a time's zone.
    has_counted_dates = function == "read_dta" and re.search(rb"%-?t[wmqhy]", content)
    # R keeps a date that regpress finds impossible.
    warnings = _warnings(spec, content, path) if dates else []
    has_impossible_dates = any(warning.code == "impossible_dates" for warning in warnings)
    has_times = any((column.values % 1 > 0).any() for column in dates)
    if dates and (has_counted_dates or has_impossible_dates or has_times):
        raise Unrepeatable("R reads its dates or times otherwise")
    if any(column.synonyms for column in frame.columns.values()):
        raise Unrepeatable("it has labels on codes that are text")
    labelled = frozenset(name for name, column in frame.columns.items() if column.value_labels)
    verbs = _tidying(spec, frame)
    if function != "readRDS" or labelled:
        chunk.uses("haven")
    if function == "readRDS" and labelled:
        verbs.insert(0, "zap_missing()")
    return RReader(f"{function}({r.string(path)})", tuple(verbs), labelled)
