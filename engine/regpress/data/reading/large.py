"""The quick way through a large, regular delimited file: guess from a sample, then verify on the whole.

It gives None for a file that it cannot vouch for, which the general reader then reads or refuses.
"""

import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.data.frame import Frame
from regpress.data.reading import notation
from regpress.data.reading.cells import Cells, declared_types, find_convention, read_columns, tidy, without_codes
from regpress.data.reading.delimited import head_of, split_rows
from regpress.data.reading.layout import SAMPLE_ROWS, count_footer, find_layout, has_total_label, is_units_row
from regpress.data.reading.options import Reading
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted

_PIECE = 8_000_000
_MISSING = sorted({form(code) for code in notation.MISSING for form in (str, str.upper, str.title)} | {"NaN"})


def _pieces(text: str, start: int, end: int) -> Iterator[slice]:
    """Spans that end at line breaks outside quotes."""
    while start < end:
        stop = text.find("\n", min(start + _PIECE, end), end) + 1 or end
        quotes = text.count('"', start, stop) if text.find('"', start, stop) >= 0 else 0
        while quotes % 2 and stop < end:
            further = text.find("\n", stop, end) + 1 or end
            quotes, stop = quotes + text.count('"', stop, further), further
        yield slice(start, stop)
        start = stop


@dataclass(frozen=True)
class _Parser:
    text: str
    separator: str
    width: int
    decimal: str

    def survey(self, span: slice) -> tuple[Mask, bool] | None:
        """Which lines hold anything, and whether any cell starts like the code 007; None if the rows are ragged."""
        data = self.text[span].removesuffix("\n").encode()
        octets = np.frombuffer(b"\n" + data + b"\n\n", np.uint8)
        breaks, separators = octets[:-1] == 10, octets[:-1] == ord(self.separator)
        opening = breaks | separators
        if b'"' in data:
            quotes = octets[:-1] == 34
            outside = ~np.logical_xor.accumulate(quotes)
            if not outside[-1]:
                return None
            breaks, separators, opening = breaks & outside, separators & outside, opening | quotes
        if b" 0" in data:
            opening |= octets[:-1] == 32
        ends = np.flatnonzero(breaks)
        counts = np.diff(np.searchsorted(np.flatnonzero(separators), ends))
        used = np.diff(ends) - 1 > counts
        if (counts[used] != self.width - 1).any() or (counts >= self.width).any():
            return None
        return used, bool((opening[:-1] & (octets[1:-1] == 48) & (octets[2:] - np.uint8(48) < 10)).any())

    def parse(self, span: slice, numbers: list[int], words: list[int]) -> dict[int, Any]:
        import pandas as pd

        # Before 3.1, the fast converter reads only 17 digits, leading zeros among them.
        is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
        table = pd.read_csv(
            io.BytesIO(self.text[span].encode()),
            sep=self.separator,
            decimal=self.decimal,
            header=None,
            names=range(self.width),
            usecols=numbers + words,
            dtype=dict.fromkeys(words, object),
            keep_default_na=False,
            na_values=dict.fromkeys(numbers, _MISSING),
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            **({} if is_exact else {"float_precision": "round_trip"}),
        )
        return {i: table[i].to_numpy() if i in numbers else pd.factorize(table[i].fillna("")) for i in numbers + words}


def _cells(parts: list[Any], used: Mask) -> Cells:
    offsets = np.cumsum([0, *(len(distinct) for _, distinct in parts)])
    merged = Cells.of(cell for _, distinct in parts for cell in distinct)
    return Cells(
        merged.distinct, merged.codes[np.concatenate([codes + at for (codes, _), at in zip(parts, offsets)])][used]
    )


def _numbers(parts: list[Any], has_codes: bool) -> Floats | None:
    """The column, unless it may hold words, leading zeros or digits past a float's precision."""
    if any(part.dtype.kind not in "if" for part in parts):
        return None
    values = np.concatenate(parts, dtype=float)
    if has_codes or max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= 2**53:
        return None if not (np.abs(values - np.floor(values)) > 0).any() else values
    return values


def read_large(text: str, separator: str, reading: Reading) -> Frame | None:
    rows, lines = split_rows(head_of(text, SAMPLE_ROWS + (reading.options.skip or 0)), separator)
    layout = find_layout(rows[:-1], reading)
    names, start = layout.names, len(head_of(text, lines[layout.header + 1] - 1))
    tail = text[max(start, len(text) - 50_000) :].removesuffix("\n").split("\n")[1:]
    tail_rows = [(split_rows(line, separator)[0] or [[]])[0] for line in tail[-50:]]
    footer = count_footer(tail_rows, layout, reading)
    if footer == len(tail_rows) or has_total_label(tail_rows[-footer - 1]) or len(names) == 1:
        return None
    if not rows[layout.header + 1 :] or is_units_row(rows[layout.header + 1], layout):
        return None
    end = len(text) - sum(len(line) + 1 for line in tail[len(tail) - footer :])
    sample = [Cells.of(row[i] for row in rows[layout.header + 1 : -1] if i < len(row)) for i in range(len(names))]
    guess = find_convention(sample, reading, "").decimal
    types, known = declared_types(names, reading), dict.fromkeys(names)
    wanted = {match_column(name, known) for name in reading.wanted} if reading.wanted else {None}
    chosen = [index for index, name in enumerate(names) if None in wanted or name in wanted or name in types]
    plain = notation.PLAIN_NUMBER[guess]
    numbers = [
        index
        for index in chosen
        if names[index] not in types
        and any(map(plain.fullmatch, sample[index].distinct))
        and all(plain.fullmatch(cell) or notation.is_missing(cell) for cell in sample[index].distinct)
    ]
    parser, spans = _Parser(text, separator, len(names), guess), list(_pieces(text, start, end))
    if guess == separator:
        return None
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        surveying = [pool.submit(parser.survey, span) for span in spans]
        import pandas  # noqa: F401 (its import overlaps the survey)

        surveys = [survey for job in surveying if (survey := job.result()) is not None]
        if len(surveys) < len(spans):
            return None
        used = np.concatenate([lines_used for lines_used, _ in surveys])
        check_size(len(used), len(chosen), reading.name)
        words = [index for index in chosen if index not in numbers]
        try:
            parsed = list(pool.map(lambda span: parser.parse(span, numbers, words), spans))
        except ValueError:
            return None
        has_codes = any(found for _, found in surveys)
        values = {index: _numbers([piece.pop(index) for piece in parsed], has_codes) for index in numbers}
        if again := [index for index in numbers if values[index] is None]:
            for piece, more in zip(parsed, pool.map(lambda span: parser.parse(span, [], again), spans)):
                piece |= more
    lengths = {len(v) for v in values.values() if v is not None} | {
        sum(len(p[i][0]) for p in parsed) for i in words + again
    }
    if lengths != {len(used)}:
        return None
    cells = {names[index]: _cells([piece[index] for piece in parsed], used) for index in words + again}
    if any(name in map(tidy, column.distinct) for name, column in cells.items() if column.is_numeric):
        return None
    convention = find_convention([*sample, *cells.values()], reading, separator)
    if convention.decimal != guess or convention.mixed:
        return None
    if not used.all():
        reading.warn(
            Notice("skipped_empty_rows", "skipped {empty_rows}", empty_rows=counted(int((~used).sum()), "empty row"))
        )
    cells = {name: column for name, column in cells.items() if name not in layout.unnamed or any(column.distinct)}
    columns = read_columns(cells, convention, reading, types)
    for index, column in values.items():
        if column is not None:
            columns[names[index]] = without_codes(column if used.all() else column[used], reading, names[index])
    return Frame({name: columns[name] for name in names if name in columns})
