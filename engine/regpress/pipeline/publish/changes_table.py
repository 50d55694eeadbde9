"""The table that compares two runs."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from regpress.models.results.fit import Coefficient, Fit
from regpress.models.results.terms import Labels
from regpress.pipeline.publish.changes import coefficient_changes, sizes
from regpress.pipeline.publish.records import RecordedNumber
from regpress.tables.numbers import NumberStyle
from regpress.tables.table import Cell, RowBlock, Table, heading, line, stub
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS, decimal_mark, formatted, write_number

_DIGITS = re.compile(r"\d(?:[\d.,'\s]*\d)?")


@dataclass(frozen=True)
class FitDisplay:
    """The title, labels and number format with which a report shows one fit."""

    title: Text
    labels: Labels
    notation: NumberStyle = field(default_factory=lambda: NumberStyle(3))
    # The terms that it leaves out.
    omitted: Collection[str] = ()
    exponentiate: bool = False


def _estimate(row: Coefficient | None, display: FitDisplay) -> float | None:
    if row is None or row.estimate is None:
        return None
    return float(np.exp(row.estimate)) if display.exponentiate and row.role == "coefficient" else row.estimate


def model_rows(name: str, before: Mapping[str, Fit], after: Mapping[str, Fit], display: FitDisplay) -> list[RowBlock]:
    """Return one model's rows: a title, a row for each term, and the number of observations."""
    pair = [{name: fits[name]} if name in fits else {} for fits in (before, after)]
    terms = {term.name: term for fits in pair for fit in fits.values() for term in fit.terms}
    notation = display.notation
    blocks = [RowBlock(title=display.title)]
    for change in coefficient_changes(pair[0], pair[1]):
        either = change.after or change.before
        if either is None or either.term in display.omitted:
            continue
        rows = (change.before, change.after)
        decimals = notation.enough_for(row.std_error for row in rows if row)
        cells = [notation.cell(_estimate(row, display), decimals) for row in rows]
        cells += [notation.cell(change.in_standard_errors, 2), stub(change.remark)]
        label = display.labels.term(terms[either.term]) if either.term in terms else display.labels.column(either.term)
        if either.equation:
            label = display.labels.column(either.equation) + ": " + label
        blocks.append(line(label, cells))
    counts = [notation.count(size, centred=True) for size in sizes(name, before, after)]
    blocks.append(line(display.labels.get("nobs") or phrase("changes.observations"), [*counts, Cell(), Cell()]))
    return blocks


def _written_like(number: RecordedNumber, difference: float) -> str:
    """Return a difference as text, with its sign and with the decimals and currency of `number`."""
    unsigned = re.sub(f"[-+{MINUS}]", "", number.text, count=1)
    digits = _DIGITS.search(unsigned)
    if digits is None or not math.isfinite(difference):
        return ""
    _, _, fraction = digits[0].partition(decimal_mark())
    size = write_number(abs(difference), len(fraction), grouped=True)
    sign = {1: "+", 0: "", -1: MINUS}[int(np.sign(difference))]
    return sign + unsigned.replace(digits[0], size, 1)


def _change(before: RecordedNumber, after: RecordedNumber) -> str:
    if before.value is None or after.value is None:
        return ""
    difference = after.value - before.value
    if "%" in after.text:
        sign = "+" if round(difference, 3) > 0 else ""
        return word("changes.points", number=sign + write_number(100 * difference, 1))
    if before.value > 0 and after.value >= 0:
        return formatted(difference / before.value, "change")
    # As in a headline: a percentage is meaningless for a change from zero, or from or to a negative value.
    return _written_like(after, difference)


def number_row(label: Text, before: RecordedNumber | None, after: RecordedNumber) -> RowBlock:
    """Return the row for one of the spec's `numbers`, with the text that each report printed."""
    if before is None:
        return line(label, [Cell(), heading(after.text), Cell(), stub(word("changes.new"))])
    return line(label, [heading(before.text), heading(after.text), heading(_change(before, after)), Cell()])


def changes_table(
    numbers: Sequence[RowBlock], models: Sequence[Sequence[RowBlock]], decimal: str = ".", period: str | None = None
) -> Table:
    """Return the table of rows from `number_row` and `model_rows`. `period` heads the earlier run's column."""
    body = list(numbers)
    for title, *rows in models:
        body += [RowBlock(title=title.title, rule_above=bool(body)), *rows]
    last = "changes.change" if numbers else "changes.shift"
    headings = [heading(words) for words in (period or word("changes.before"), word("changes.now"), word(last))]
    note = phrase("changes.note_with_numbers" if numbers else "changes.note")
    return Table(
        head=((Cell(), *headings, Cell()),),
        body=tuple(body),
        subject=word("changes.subject_with_period", period=period) if period else word("changes.subject"),
        notes=(note,) if models else (),
        decimal=decimal,
    )
