"""Tells last rows of totals or means from observations, by their labels and their arithmetic."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from regpress.data.reading.area import Area
from regpress.data.reading.grid import Row, first_text, number_at, text_at
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import TableShape
from regpress.expressions.vector import Floats
from regpress.notices.faults import Fault

_MEAN = "average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio"
_SUM = "(?:sub)?totals?|sum|overall|all|insgesamt|gesamt|zusammen|summe|ensemble|totale|totaal|totalt|ogółem|razem"
_STATISTIC = r"n|obs\w*|count|m(?:in|ax)(?:imum)?\.?|s\.?[de]\.?m?|st\w*\.? ?(?:dev|err)\w*\.?|std|var(?:iance)?|range"
# `Total (all states)` and `OECD average` name a summary. `Total Recall` and `Max` only hint at one.
_NAME = re.compile(rf"(?:\S+ (?!all)){{0,2}}\b(?:({_MEAN})|{_SUM})\b[.:*]?(?: ?[(,:].*| (?:all|for|of all) .*)?", re.I)
_HINT = re.compile(rf"\b(?:{_MEAN}|{_SUM}|quartile|percentile)\b|^(?:|{_STATISTIC}|mode|q[13]|iqr):?$", re.I)
_MAX_SUMMARIES = 20


@dataclass(frozen=True)
class LastRows:
    """The last SAMPLE_ROWS rows of data. `numbers` gives a whole column, and is called only where that is needed."""

    rows: Sequence[Row]
    shape: TableShape
    decimal: str
    numbers: Callable[[int], Floats]

    def count_summaries(self) -> tuple[int, bool]:
        """Return how many rows at the end seem to be summaries, and whether both labels and numbers show it."""
        hints = [self._has_hint(row) for row in reversed(self.rows[2:][-_MAX_SUMMARIES:])]
        # A block of summaries starts with a hint, and most of its rows have one.
        counts = [count for count, hint in enumerate(hints, start=1) if hint and 2 * sum(hints[:count]) > count]
        named = [bool(_NAME.fullmatch(first_text(row))) for row in reversed(self.rows[-_MAX_SUMMARIES:])]
        for count in reversed(counts):
            if score := max(self._summary_score(row, count) for row in self.rows[-count:]):
                return count, score == 2 and all(named[:count])
        if counts and any(named[: counts[-1]]):
            return counts[-1], False
        return next((count for count in (2, 1) if len(self.rows) > 2 * count + 1 and self._adds_up(count)), 0), False

    def _has_hint(self, row: Row) -> bool:
        """Return whether a row has values, and lacks a label or has one such as `Total`, unlike the other rows."""
        return bool(self._quantities(row)) and any(
            not any(islice((True for other in self.rows if text_at(other, column) == label), 1 if label else 2, None))
            for column in self.shape.used
            if _HINT.search(label := text_at(row, column)) and column not in self.shape.measures
        )

    def _quantities(self, row: Row) -> list[int]:
        """Return the columns in which a row has a number, other than a year or a running number."""
        counts_rows = np.diff([number_at(last, self.shape.key, self.decimal) for last in self.rows[-2:]]) == 1
        columns = sorted(self.shape.values - self.shape.periods - ({self.shape.key} if counts_rows.any() else set()))
        return [column for column in columns if np.isfinite(number_at(row, column, self.decimal))]

    def _statistics(self, row: Row, column: int, count: int) -> set[str]:
        """Return the statistics of a column without its last `count` rows that a cell equals, to the digits shown."""
        value, parts = number_at(row, column, self.decimal), self.numbers(column)[:-count]
        parts = parts[np.isfinite(parts)]
        decimals = len(np.format_float_positional(value).partition(".")[2])
        # Many a small whole number is the rounded mean of its column by chance.
        rounding = 0.6 * 10.0**-decimals if decimals or abs(value) >= 100 else 0
        found = {"sum"} if value and np.isclose(parts.sum(), value, rtol=1e-3, atol=rounding) else set()
        varies = len(parts) > 1 and np.ptp(parts) > 0
        others = {"mean": parts.mean(), "min": parts.min(), "max": parts.max(), "n": len(parts)} if varies else {}
        return found | {name for name, other in others.items() if np.isclose(other, value, rtol=1e-9, atol=rounding)}

    def _summary_score(self, row: Row, count: int) -> int:
        """Return 2 if a row's label and numbers show it to be a summary, 1 if they suggest it, and otherwise 0."""
        name, columns = _NAME.fullmatch(first_text(row)), self._quantities(row) if self._has_hint(row) else []
        found = [self._statistics(row, column, count) for column in columns]
        sums, means = (sum(statistic in names for names in found) for statistic in ("sum", "mean"))
        # The count of a rating `Average` may be the mean of the other counts, so one whole number proves nothing.
        is_precise = means > 1 or any(number_at(row, column, self.decimal) % 1 for column in columns)
        if name and ((sums and not name[1]) or (is_precise and 2 * means > len(found))):
            return 2
        is_one_statistic = found and re.match("(?i)min|max|n$|obs|count", first_text(row)) and set.intersection(*found)
        return int(bool(is_one_statistic) or 2 * (sums + means) >= len(found) > 0)

    def _adds_up(self, count: int) -> bool:
        """Return whether the numbers alone, which rarely match by chance, show this row from the end as a summary."""
        above, row = self.rows[:-count], self.rows[-count]
        columns = self._quantities(row)
        for column in columns:
            total = number_at(row, column, self.decimal)
            if not any(number_at(other, column, self.decimal) >= total for other in reversed(above)):
                parts = np.nan_to_num([number_at(other, column, self.decimal) for other in above])
                # In a series that doubles, each value is about the sum of those before it.
                could_be_sum = (parts > 0).sum() > 3 and 0.999 * abs(parts).sum() <= total != 2 * parts.max()
                if could_be_sum and "sum" in self._statistics(row, column, count):
                    return True
        if len(columns) < 2 or not all({"sum", "mean"} & self._statistics(row, at, count) for at in columns):
            return False
        # The middle answer to every question, or the centre of a design, is a mean too.
        values = {column: number_at(row, column, self.decimal) for column in columns}
        return any(value % 1 or (self.numbers(column) == value).sum() == 1 for column, value in values.items())


def summary_or_data(row: Row, line: int, without: Area, end: int, reading: Reading) -> Fault:
    """Return the fault for rows, from `row` on, that could be summaries or data.

    `without` is the table above them, and `end` the row under them.
    """
    wording = (
        "line {line} of {file}, {text:quoted}, could be a row of totals or means, or an observation; {first}set "
        "`range: {without}` to leave it out, or `range: {whole}` to keep it (or `layout: plain` to keep every row)"
    )
    text = ", ".join(text_at(row, column) for column in range(len(row)))
    first = "" if reading.options.skip is None else "remove `skip`, and "
    whole = without._replace(end=end)
    return Fault(
        "summary_or_data", wording, line=line, file=reading.name, text=text, first=first, without=without, whole=whole
    )
