"""Writes `numbers.csv`: a row for each entry of one edition, with its roster columns, `numbers` and period."""

import csv
import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from regpress.data.writing import as_spreadsheet_text, csv_bytes
from regpress.document.bounded import with_leading_zeros
from regpress.pipeline.manifest import recorded
from regpress.pipeline.plan.entries import Plan
from regpress.pipeline.publish.entry_result import EntryResult
from regpress.pipeline.publish.records import RecordedNumber
from regpress.spec.params import ENTRY
from regpress.text.language import in_language
from regpress.text.machine_numbers import with_english_marks
from regpress.text.number_formats import MINUS

NUMBERS_SHEET = "numbers.csv"


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return as_spreadsheet_text(str(value))


def _number_cell(number: RecordedNumber | None, *, is_apa: bool) -> str:
    """Return a number as the spec formats it, or else in full.

    A minus is a hyphen, as spreadsheets require, and a leading zero stays in every style.
    """
    if number is None:
        return ""
    text = with_leading_zeros(number.text) if is_apa else number.text
    if number.value is None:
        return _cell(text)
    return _cell(with_english_marks(text).replace(MINUS, "-") if number.is_formatted else number.value)


def _columns_of_loops(plan: Plan) -> dict[str, str]:
    """Return the heading of each looped parameter and roster column, by its name in an entry's parameters."""
    headings = {loop.parameter: loop.key or loop.parameter for loop in plan.loops}
    for loop in plan.loops:
        headings |= {ENTRY + name: name for name in loop.choices[0].row if name != loop.key}
    return headings


def _other_parameters(plan: Plan, period: str | None, of_rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Return the period's name, and those of parameters that differ between rows from different builds."""
    looped = [loop.parameter for loop in plan.loops]

    def differs(name: str) -> bool:
        return len({_cell(parameters[name]) for parameters in of_rows if name in parameters}) > 1

    return [name for name in of_rows[0] if name not in looped and (name == period or differs(name))]


def _unique(headings: Mapping[str, str], numbers: Sequence[str]) -> dict[str, str]:
    """Return the headings, with `params.` or `entry.` before any that a number or an earlier column has taken."""
    unique: dict[str, str] = {}
    for name, heading in headings.items():
        is_taken = heading in numbers or heading in unique.values()
        unique[name] = (name if name.startswith(ENTRY) else f"params.{name}") if is_taken else heading
    return unique


def _published_rows(path: Path) -> list[dict[str, str]]:
    with suppress(OSError, csv.Error):
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig", "replace"), newline="")))
    return []


def numbers_sheet(
    plan: Plan,
    numbers: Sequence[str],
    period: str | None,
    results: Sequence[EntryResult],
    carried_over: Sequence[str],
    published: Path,
) -> bytes:
    """Return the bytes of `numbers.csv`.

    The entries that were `carried_over` keep their rows of the `published` sheet, so that it still matches their answer
    keys.
    """
    looped = [loop.parameter for loop in plan.loops]
    kept = [plan.published.get(folder, {}) for folder in carried_over]
    first = _columns_of_loops(plan)
    last = _other_parameters(plan, period, [*(recorded(result.entry.params) for result in results), *kept])
    headings = _unique(first | {name: name for name in last}, numbers)
    header = [*(_cell(headings[name]) for name in first), *numbers]
    rows = []
    for result in results:
        cells = [_cell(result.entry.params[name]) for name in first]
        with in_language(result.language):
            cells += [_number_cell(result.numbers.get(name), is_apa=result.is_apa) for name in numbers]
        rows.append(cells + [_cell(result.entry.params[name]) for name in last])
    kept_by_key = {tuple(_cell(parameters.get(name)) for name in looped): parameters for parameters in kept}
    for earlier in _published_rows(published):
        cells = [earlier.get(heading) or "" for heading in header]
        if (parameters := kept_by_key.get(tuple(cells[: len(looped)]))) is not None:
            rows.append(cells + [_cell(parameters.get(name, "")) for name in last])
    header += [_cell(headings[name]) for name in last]
    positions = [{_cell(choice.value): index for index, choice in enumerate(loop.choices)} for loop in plan.loops]

    def in_the_order_of_the_loops(row: list[str]) -> list[int]:
        return [position.get(cell, len(position)) for position, cell in zip(positions, row)]

    return csv_bytes([header, *sorted(rows, key=in_the_order_of_the_loops)])
