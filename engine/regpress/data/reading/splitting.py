"""Splits delimited text into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from regpress.data.reading.grid import Grid, Row
from regpress.data.reading.shape import SAMPLE_ROWS, is_word, kind_of

# Put after the text, where only a quote that is never closed can draw it into a cell.
_END = "\ue000"


@contextmanager
def unlimited_cells() -> Iterator[None]:
    """Lift the csv module's limit on a cell's length. The limit is the whole process's, so it is then put back."""
    callers_limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(callers_limit)


def split_rows(text: str, separator: str, first_line: int = 1) -> Grid:
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    if not text.endswith("\n"):
        text += "\n"
    reader = csv.reader(io.StringIO(text + _END), delimiter=separator, skipinitialspace=True)
    rows = []
    lines = []
    line = first_line
    with unlimited_cells():
        for row in reader:
            rows.append(row)
            lines.append(line)
            line = reader.line_num + first_line
    if rows[-1] == [_END]:
        rows.pop()
        lines.pop()
    return Grid(rows, lines, separator)


def has_unclosed_quote(grid: Grid) -> bool:
    return bool(grid.rows and grid.rows[-1] and grid.rows[-1][-1].endswith(_END))


def head_of(data: bytes, lines: int = SAMPLE_ROWS, start: int = 0) -> bytes:
    """Return the first lines of a text from the byte `start` on, with their line breaks."""
    end = start
    for _ in range(lines):
        end = data.find(b"\n", end) + 1
        if not end:
            return data[start:]
    return data[start:end]


def _could_be_names(row: Row) -> bool:
    return sum(kind_of(cell) in ("word", "year", "period") for cell in row) >= len(row) - 1


def _is_column_of_phrases(rows: Sequence[Row], width: int) -> bool:
    """Return whether most rows are periods like `Q1 2018`, or phrases like `12 High Street` under a shorter name."""
    has_heading = len(rows) > 1 and len(rows[0]) < max(width - 1, 2) and len(rows[1]) == width
    has_numbers = all("number" in map(kind_of, row) for row in rows[1:3])
    is_phrase = has_heading and (has_numbers or all("year" in map(kind_of, row) for row in rows[1:]))
    return is_phrase or sum(kind_of(" ".join(row)) == "period" for row in rows) >= len(rows) / 2


def _share_of_equal_rows(sample: str, separator: str) -> float:
    """Return the share of rows to which this separator gives the same number of cells, or 0 if it gives no header."""
    rows = [row for row in split_rows(sample, separator).rows if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    has_names = any(len(row) >= max(width - 1, 2) and any(map(is_word, row)) for row in rows)
    # Commas alone may be decimal marks; nothing else parts numbers without being the separator.
    if not has_names and separator == ",":
        return 0
    count: float = widths[width]
    if any(len(row) == width and _could_be_names(row) for row in rows):
        count += 0.5
    # Without a header, a row of another width suggests thousands, as in `1 200`.
    is_uneven = count < 0.9 * len(rows) - 1 if has_names else widths[width] < len(rows)
    is_phrases = separator == " " and not re.search('(?m)^"[^"]*" ', sample) and _is_column_of_phrases(rows, width)
    if is_phrases or (separator == " " and (is_uneven or all(map(is_word, rows[-1])))):
        return 0
    return count / len(rows)


def sample_lines(data: bytes) -> list[str]:
    """Return the first lines that are neither empty nor comments."""
    start = len(_opening_comments(data))
    lines = [line for line in head_of(data, start=start).decode().split("\n") if line.strip()]
    if not lines:  # Every row starts with #, as hashtags and colours do.
        return head_of(data).decode().split("\n")
    return [line for line in lines if not line.startswith("# ")] or lines


def _opening_comments(data: bytes) -> bytes:
    """Return the lines at the top that are empty or start with #."""
    first_other = re.search(rb"(?m)^[^#\n]", data)
    return data[: first_other.start()] if first_other else data


def with_comments_quoted(data: bytes, separator: str) -> bytes:
    """Make each comment at the top a single cell, whatever separators and quotes it holds.

    The last stays as it is if it could be the header, and so does a row that only starts with #, such as `#1,Ann`.
    """
    opening = _opening_comments(data)
    if b"#" not in opening or len(opening) == len(data):
        return data
    lines = opening.decode().split("\n")[:-1]
    first_row = split_rows(head_of(data, 1, start=len(opening)).decode(), separator).rows[0]
    for index, line in enumerate(lines):
        # The # of `# x y`, which NumPy writes over columns that spaces separate, is no name.
        cells = line.removeprefix("# ") if separator == " " else line
        is_header = index == len(lines) - 1 and not all(map(is_word, first_row))
        is_prose = re.match("#(?:#| (?!of )|$)", line) or separator == " " or f"{separator} " in line
        could_be_row = bool(line) and (is_header or not is_prose)
        if could_be_row and len(split_rows(cells, separator).rows[0]) == len(first_row):
            lines[index] = cells
        elif line:
            lines[index] = '"' + line.replace('"', '""') + '"'
    return "\n".join([*lines, ""]).encode() + data[len(opening) :]


def find_separator(data: bytes) -> str:
    """Return the separator that gives most rows the same number of cells, a row of names among them."""
    sample = "\n".join(sample_lines(data)) or ","
    shares = {separator: _share_of_equal_rows(sample, separator) for separator in "\t;|,"}
    best = max(shares, key=lambda separator: shares[separator])
    if shares[best] > 0.25:
        return best
    if _share_of_equal_rows(sample, " ") > 0.25:
        return " "
    # A single column of numbers may still hold commas, though not in its name.
    has_commas_only_in_numbers = "," in sample and not re.search(r"\A.*,|(?m:^[^\d\n]*,)", sample)
    return "\t" if has_commas_only_in_numbers else ","
