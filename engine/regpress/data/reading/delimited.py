"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

from regpress.data.frame import Frame
from regpress.data.reading.layout import SAMPLE_ROWS, is_word, read_grid
from regpress.data.reading.options import Reading
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice

LARGE = 400_000
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_END = "\ue000"


def split_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows and the line on which each starts. If a quote is never closed, the last row ends in `_END`."""
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    csv.field_size_limit(2**31 - 1)
    source = io.StringIO(text + "\n" * (not text.endswith("\n")) + _END)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, lines, line = [], [], 1
    for row in reader:
        rows.append(row)
        lines.append(line)
        line = reader.line_num + 1
    return (rows[:-1], lines[:-1]) if rows[-1] == [_END] else (rows, lines)


def head_of(text: str, lines: int = SAMPLE_ROWS) -> str:
    end = 0
    for _ in range(lines):
        if not (end := text.find("\n", end) + 1):
            return text
    return text[:end]


def _separator(text: str) -> str:
    """The separator that gives most rows the same number of cells, a row of names among them."""
    best, best_share = ",", 0.0
    sample = "\n".join(line for line in head_of(text).split("\n") if not line.startswith("# ")) or ","
    for separator in "\t;|, ":
        rows = [row for row in split_rows(sample, separator)[0] if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or (separator == " " and best_share):
            continue
        width, agreeing = max(widths.items(), key=lambda item: (item[1], item[0]))
        named = any(len(row) >= max(width - 1, 2) and any(map(is_word, row)) for row in rows)
        count = agreeing + any(len(row) == width and sum(map(is_word, row)) >= width - 1 for row in rows) / 2
        numeric = separator != " " or (count >= 0.9 * len(rows) - 1 and not all(map(is_word, rows[-1])))
        if named and numeric and count / len(rows) > max(best_share, 0.25):
            best, best_share = separator, count / len(rows)
    # A single column of numbers may still hold commas.
    return best if best_share or re.search(r"\A.*,|(?m:^[^\d\n]*,)", sample) or "," not in sample else "\t"


def read_delimited(text: str, reading: Reading) -> Frame:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.removesuffix("\x1a")
    separator = _SPELLED.get(reading.options.separator or "", reading.options.separator)
    if hint := re.match(r'"?sep=(.)"?\n', text):
        separator, text = separator or hint[1], text[hint.end() - 1 :]
    if separator is not None and (len(separator) != 1 or separator in '"\n\r'):
        raise Fault(
            "invalid_separator",
            "`separator` is one character, `tab` or `space`, not {separator:quoted}",
            separator=separator,
            at=reading.options.separator,
        )
    if skip := reading.options.skip:
        text = "\n" * min(skip, text.count("\n")) + text[len(head_of(text, skip)) :]
    separator = str(separator or _separator(text.lstrip("\n") if text.startswith("\n") else text))
    if len(text) > LARGE and separator != " " and separator.isascii():
        from regpress.data.reading.large import read_large

        notices: list[Notice] = []
        if (frame := read_large(text, separator, replace(reading, warn=notices.append))) is not None:
            for notice in notices:
                reading.warn(notice)
            return frame
    rows, lines = split_rows(text, separator)
    lines = [line + reading.first_line - 1 for line in lines]
    if rows and rows[-1] and rows[-1][-1].endswith(_END):
        raise Fault(
            "unclosed_quote",
            "a quote on line {lines} of {reading} is never closed; close it or remove it",
            lines=lines[-1],
            reading=reading.name,
        )
    return read_grid(rows, lines, reading, separator)
