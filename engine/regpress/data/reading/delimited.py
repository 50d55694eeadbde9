"""Reads CSV and other text: finds what separates the cells, and chooses the reader."""

import re

from regpress.data.frame import Frame
from regpress.data.reading import fixed_width
from regpress.data.reading.layout import read_grid
from regpress.data.reading.options import Reading
from regpress.data.reading.splitting import (
    find_separator,
    has_unclosed_quote,
    head_of,
    split_rows,
    with_comments_quoted,
)
from regpress.notices.faults import Fault

# From this many bytes on, the quick reader repays the import of its library.
LARGE = 400_000
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# The first line with a bar, or else the very first, and the rule that Markdown or psql draws under it.
_RULED_HEADER = re.compile(rb"\A((?:[^|\n]*\n){0,300}(?=.*\|)|)(.*\n)(?=.*(?:---|===|:-|-:))[-=:+| ]+\n")


def _declared_separator(reading: Reading) -> str | None:
    declared = reading.options.separator
    if declared is None:
        return None
    separator = str(_SPELLED.get(declared, declared))
    if len(separator) != 1 or separator in '"\n\r':
        wording = "`separator` is one character, `tab` or `space`, not {separator:quoted}"
        raise Fault("invalid_separator", wording, separator=separator, at=declared)
    return separator


def read_delimited(text: str, reading: Reading) -> Frame:
    return read_utf8(text.encode(errors="replace"), reading)


def read_utf8(data: bytes, reading: Reading) -> Frame:
    """Return the table in delimited text. It stays bytes for as long as it can, since a large file is slow to copy."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")
    separator = _declared_separator(reading)
    if hint := re.match(rb'"?sep=([\t -~])"?\n', data):  # Excel's way of naming it.
        separator = separator or hint[1].decode()
        data = data[hint.end() - 1 :]
    if reading.options.skip:
        # Empty lines stand in for the skipped ones, so that messages count lines as an editor does.
        skipped = head_of(data, reading.options.skip)
        data = b"\n" * skipped.count(b"\n") + data[len(skipped) :]
    if reading.options.widths:
        return read_grid(fixed_width.split_by_widths(data.decode(), reading), reading)
    if separator is None:
        separator = find_separator(data)
        if (aligned := fixed_width.find_aligned(data, separator, reading)) is not None:
            return read_grid(aligned, reading)
    if reading.options.layout != "plain":
        # The header moves down onto its rule, so that the data keep their line numbers.
        data = with_comments_quoted(_RULED_HEADER.sub(rb"\1\n\2", data, count=1), separator)
    if len(data) > LARGE:
        from regpress.data.reading.large import read_large

        if (frame := read_large(data, separator, reading)) is not None:
            return frame
    grid = split_rows(data.decode(), separator, reading.first_line)
    if has_unclosed_quote(grid):
        wording = "a quote on line {line} of {file} is never closed; close it or remove it"
        raise Fault("unclosed_quote", wording, line=grid.lines[-1], file=reading.name)
    return read_grid(grid, reading)
