"""`numbers.csv`: a row for each entry of one edition, with its roster's columns and its `numbers`."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from regpress.data.writing import as_spreadsheet_text, csv_bytes
from regpress.pipeline.entry.built import Built
from regpress.pipeline.plan.entries import Plan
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


def _number_cell(number: RecordedNumber | None) -> str:
    """As the spec formats it, or else in full. A spreadsheet takes only a hyphen for a minus."""
    if number is None:
        return ""
    if number.value is None:
        return _cell(number.text)
    return _cell(with_english_marks(number.text).replace(MINUS, "-") if number.is_formatted else number.value)


def _columns(plan: Plan, numbers: Sequence[str]) -> dict[str, str]:
    """The heading of each parameter and roster column, by its name in an entry's parameters."""
    headings = {loop.parameter: loop.key or loop.parameter for loop in plan.loops}
    for loop in plan.loops:
        headings |= {ENTRY + name: name for name in loop.choices[0].row if name != loop.key}
    taken = set(numbers)
    for name, heading in headings.items():
        if heading in taken:
            headings[name] = name if name.startswith(ENTRY) else f"params.{name}"
        taken.add(heading)
    return headings


def _published_rows(path: Path) -> list[dict[str, str]]:
    with suppress(OSError, csv.Error):
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig", "replace"), newline="")))
    return []


def numbers_sheet(
    plan: Plan, numbers: Sequence[str], builds: Sequence[Built], carried_over: Sequence[str], published: Path
) -> bytes:
    """The entries that were `carried_over` keep their rows of the `published` sheet, so that it matches their keys."""
    columns = _columns(plan, numbers)
    header = [*map(_cell, columns.values()), *numbers]
    looped = [loop.parameter for loop in plan.loops]
    rows = []
    for built in builds:
        cells = [_cell(built.entry.params[name]) for name in columns]
        with in_language(built.language):
            rows.append(cells + [_number_cell(built.numbers.get(name)) for name in numbers])
    kept = [plan.published.get(folder, {}) for folder in carried_over]
    kept_keys = {tuple(_cell(parameters.get(name)) for name in looped) for parameters in kept}
    for earlier in _published_rows(published):
        row = [earlier.get(heading) or "" for heading in header]
        if tuple(row[: len(looped)]) in kept_keys:
            rows.append(row)
    positions = [{_cell(choice.value): index for index, choice in enumerate(loop.choices)} for loop in plan.loops]

    def in_the_order_of_the_loops(row: list[str]) -> list[int]:
        return [position.get(cell, len(position)) for position, cell in zip(positions, row)]

    return csv_bytes([header, *sorted(rows, key=in_the_order_of_the_loops)])
