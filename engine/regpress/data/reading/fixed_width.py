"""Reads text whose columns are identified by their position in the line."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from regpress.data.reading.grid import Grid
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import SAMPLE_ROWS, kind_of, starts_as_note
from regpress.data.reading.splitting import head_of, sample_lines
from regpress.notices.faults import Fault

# The header is looked for among this many lines, so that titles may stand above it.
_FIRST_LINES = 10
_WORD = re.compile(r"\S+")
_PADDING = re.compile(r"\S {2,}\S")
_RULE = re.compile(r"[-=_ ]+")


class _CharacterRange(NamedTuple):
    """The positions in a line from `start` up to `end`."""

    start: int
    end: int


def _grid_of(rows: list[list[str]], reading: Reading) -> Grid:
    return Grid(rows, range(reading.first_line, reading.first_line + len(rows)))


def split_by_widths(text: str, reading: Reading) -> Grid:
    """Cut each line into cells of the declared `widths`. A negative width skips that many characters."""
    widths = reading.options.widths
    if reading.options.separator is not None:
        raise Fault("widths_with_separator", "fixed-width text has no separator; remove `widths` or `separator`")
    if 0 in widths or max(widths) < 0:
        raise Fault(
            "invalid_widths",
            "`widths` lists each column's number of characters, such as [4, 6, 12]; "
            "none is 0, and only characters to skip are negative",
        )
    edges = list(accumulate(map(abs, widths), initial=0))
    fields = [slice(start, end) for width, (start, end) in zip(widths, pairwise(edges)) if width > 0]
    lines = [line.rstrip() for line in text.rstrip("\n").split("\n")]
    if widths[-1] > 0:
        lengths = [len(line) for line in lines if line and not line.startswith("#")]
        too_long = [length for length in lengths if length > edges[-1]]
        if len(too_long) > len(lengths) / 2:
            raise Fault(
                "widths_too_short",
                "`widths` add up to {total}, but most lines of {file} are longer; add {rest} to read the rest, "
                "or -{rest} to skip it",
                total=edges[-1],
                file=reading.name,
                rest=max(too_long) - edges[-1],
            )
        # A heading or a value that overflows the last column is kept whole.
        fields[-1] = slice(fields[-1].start, None)
    rows = [[line] if line.startswith("# ") else [line[field] for field in fields] if line else [] for line in lines]
    return _grid_of(rows, reading)


def _occupied(lines: Sequence[str]) -> list[_CharacterRange]:
    """Return the runs of positions at which some line has a character other than a space."""
    runs: list[_CharacterRange] = []
    for start, end in sorted({word.span() for line in lines for word in _WORD.finditer(line)}):
        if runs and start <= runs[-1].end:
            runs[-1] = _CharacterRange(runs[-1].start, max(end, runs[-1].end))
        else:
            runs.append(_CharacterRange(start, end))
    return runs


def _columns_under(header: str, body: Sequence[str]) -> list[_CharacterRange]:
    """Return the columns that line up under a header.

    A space that lines up within a name or within values divides no column.
    """
    columns: list[_CharacterRange] = []
    for run in _occupied([header, *body]):
        if columns:
            last = columns[-1]
            is_rest_of_values = not header[run.start : run.end].strip()
            # A name of several words reaches past short values, on the right or on the left.
            is_rest_of_name = run.start == last.end + 1 and not all(
                any(line[span.start : span.end].strip() for line in body) for span in (last, run)
            )
            if is_rest_of_values or is_rest_of_name:
                columns[-1] = _CharacterRange(last.start, run.end)
                continue
        columns.append(run)
    return columns


def _cut(line: str, columns: Sequence[_CharacterRange]) -> list[str]:
    return [line[start:end].strip() for start, end in columns]


def _is_table(header: str, body: Sequence[str], columns: Sequence[_CharacterRange], *, needs_numbers: bool) -> bool:
    """Return whether cutting at these columns gives a row of names over cells that each hold one value."""
    names = _cut(header, columns)
    rows = [_cut(line, columns) for line in body]
    if len(columns) < 2 or not any(map(_PADDING.search, [header, *body])) or "number" in map(kind_of, names):
        return False
    if any("  " in cell or cell.endswith(",") for row in [names, *rows] for cell in row):
        return False
    numbers = (sum(kind_of(cell) in ("number", "year") for cell in cells) for cells in zip(*rows))
    return not needs_numbers or any(
        kind_of(name) == "word" and count > len(rows) / 2 for name, count in zip(names, numbers)
    )


def _split_aligned(text: str, reading: Reading) -> Grid | None:
    """Cut the columns that line up under a header, or return None if there are none.

    Titles above the header and notes under the data become rows of one cell.
    """
    lines = text.rstrip("\n").split("\n")
    used = [index for index, line in enumerate(lines) if line.strip() and not _RULE.fullmatch(line)]
    for position, top in enumerate(used[:_FIRST_LINES]):
        header = lines[top]
        below = [index for index in used[position + 1 :] if not starts_as_note([lines[index]])]
        # What follows the last empty line may be notes of any wording, unless it is padded as the table is.
        gap = max((index for index in below[1:] if not lines[index - 1].strip()), default=len(lines))
        above_gap = [index for index in below if index < gap or _PADDING.search(lines[index])]
        for data in (below, above_gap):
            body = [lines[index] for index in data]
            if not body or "," in header or starts_as_note([header]):
                continue
            columns = _columns_under(header, body)
            if _is_table(header, body, columns, needs_numbers=position > 0):
                rows: list[list[str]] = [[] for _ in lines]
                for index in used:
                    rows[index] = [lines[index]]
                for index in (top, *data):
                    rows[index] = _cut(lines[index], columns)
                return _grid_of(rows, reading)
    return None


def _has_several_numbers(line: str) -> bool:
    return sum(kind_of(word) in ("number", "year") for word in line.split()) > 1 and kind_of(line) == "word"


def _is_parted_by_padding(grid: Grid, text: str) -> bool:
    """Return whether some cells have several words, and two spaces or more stand between all cells."""
    rows = [(row, line) for row, line in zip(grid.rows, text.split("\n")) if len(row) > 1]
    has_phrases = any(" " in cell and not _has_several_numbers(cell) for row, _ in rows for cell in row)
    return has_phrases and all(row == re.split(" {2,}", line.strip()) for row, line in rows)


def _aligned_grid(data: bytes, separator: str, reading: Reading) -> Grid | None:
    """Return what `_split_aligned` does, or None where splitting at spaces does as well.

    The first lines are tried alone, which rules out most files.
    """
    top = head_of(data, SAMPLE_ROWS + (reading.options.skip or 0)).decode()
    if (grid := _split_aligned(top, reading)) is None:
        return None
    text = data.decode()
    if separator == " ":
        counts = {len(line.split()) for line in text.split("\n") if line.strip() and not line.startswith("#")}
        if '"' in text or (len(counts) == 1 and not _is_parted_by_padding(grid, top)):
            return None
    return _split_aligned(text, reading)


def find_aligned(data: bytes, separator: str, reading: Reading) -> Grid | None:
    """Return the cells of text whose columns line up, or None if `separator`, which was guessed, parts them.

    Refuses text that has several values on a line, and would be read as one column.
    """
    lines = sample_lines(data)
    if separator in ";|" or any("\t" in line for line in lines):
        return None
    if any(map(_PADDING.search, lines)) and (grid := _aligned_grid(data, separator, reading)):
        return grid
    unparted = [line for line in lines if separator not in line]
    padded = list(filter(_PADDING.search, unparted))
    numeric = list(filter(_has_several_numbers, unparted)) if " " in lines[0].strip() else []
    # The commas of titles and comments can outnumber the rows of a short table.
    has_commas_only_in_prose = not any(
        kind_of(cell) == "number" for line in lines if separator in line for cell in line.split(separator)
    )
    if max(len(padded), len(numeric)) > len(lines) / 2 or (
        len(numeric) > 1 and len(unparted) < len(lines) and has_commas_only_in_prose
    ):
        raise Fault(
            "unclear_columns",
            "{file} seems to be fixed-width text, as in {line:quoted}, but its columns do not line up under a header; "
            "give their `widths`, such as [4, 6, 12], or set `separator` (`space`, or `tab` for a single column)",
            file=reading.name,
            line=(numeric or padded)[0].strip(),
        )
    return None
