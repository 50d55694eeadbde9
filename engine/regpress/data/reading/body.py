"""Tells the rows of data from what lies among and under them: headings, totals, notes and other tables."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from regpress.data.reading import notation
from regpress.data.reading.grid import Grid, Row, filled, first_text, text_at
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import (
    TableShape,
    is_titled_as_note,
    is_word,
    kind_at,
    opens_notes,
    starts_as_footnote,
    starts_as_note,
)
from regpress.notices.faults import Fault

_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
# Offices in other languages count their totals among the regions, and users may want them.
_OTHER_TOTAL = re.compile(r"insgesamt|gesamt|zusammen|summe|ensemble|totale|totaal|totalt|ogółem|razem", re.IGNORECASE)
# What is worked out from a time series and put under it.
_SUMMARY = re.compile(r"\b(?:average|mean|change|growth|durchschnitt|veränderung|moyenne|variation)\b", re.IGNORECASE)
_LONGEST_NOTES = 30
# Lower-case words that a name may hold, as "Saint Vincent and the Grenadines" does.
_PARTICLES = {"and", "the", "of", "de", "del", "la", "le", "du", "et", "y", "van", "von", "der", "und", "am", "an"}


def holds_data(row: Row, shape: TableShape) -> bool:
    """Whether a row is beyond doubt an observation."""
    if not filled(row) or shape.is_lone(row):
        return False
    if not shape.values:
        return not starts_as_note(row)
    count = sum(kind_at(row, column) not in ("empty", "word") for column in shape.values)
    if count != 1:
        return count > 1
    has_sentence = any(kind_at(row, column) == "word" and " " in text_at(row, column) for column in shape.values)
    is_cut_sentence = len(row) < shape.shortest and len(first_text(row).split()) > 2
    return not (has_sentence or is_cut_sentence or starts_as_note(row))


def _reads_as_prose(text: str, labels: Sequence[str]) -> bool:
    """Whether this is wordier than a name, and than the labels in its column."""
    words = text.split()
    common = [word for word in words if word[0].islower() and word not in _PARTICLES]
    longest = max((len(label.split()) for label in labels), default=0)
    return len(words) > max(longest + 1, 3) and len(common) > 1


def _is_note(grid: Grid, index: int, shape: TableShape, reading: Reading) -> bool:
    """Whether a row under the last certain observation starts the notes, or is one with its values missing."""
    row = grid.rows[index]
    if starts_as_note(row) or starts_as_footnote(row) or (first_text(row) == "1" and _is_numbered_note(row, shape)):
        return True
    column = filled(row)[0]
    opening = text_at(row, column)
    if not is_word(opening):
        return not filled(grid.rows[index - 1]) and column not in shape.values
    is_double_spaced = index > 3 and not filled(grid.rows[index - 3]) and holds_data(grid.rows[index - 4], shape)
    if not filled(grid.rows[index - 1]) and not is_double_spaced:
        return True
    if not shape.is_lone(row):
        return column in shape.values and " " in opening and len(shape.used) > 1
    is_merged = any(merge.top == index and merge.right > merge.left for merge in grid.merges)
    if column in shape.values or column not in shape.used or len(row) < shape.shortest or is_merged:
        return True
    if not _reads_as_prose(opening, shape.texts_in(column)):
        return ": " in opening and not any(":" in label for label in shape.texts_in(column))
    if opening.endswith(".") or ":" in opening or len(opening.split()) > 7:
        return True
    raise _note_or_data(grid, index, reading)


def _note_or_data(grid: Grid, index: int, reading: Reading) -> Fault:
    return Fault(
        "note_or_data",
        "line {line} of {file}, {text:quoted}, could be a note or a row whose values are missing; "
        "give the table's cells as `range`, which ends at row {last} without it",
        line=grid.lines[index],
        file=reading.name,
        text=first_text(grid.rows[index]),
        last=grid.origin[0] + index,
    )


def _end_of_certain_data(rows: Sequence[Row], start: int, end: int, shape: TableShape) -> int:
    while end > start and not holds_data(rows[end - 1], shape):
        end -= 1
    return end


def _is_numbered_note(row: Row, shape: TableShape) -> bool:
    """Whether a row is a footnote's number and then its sentence, in a table with values further right."""
    columns = filled(row)
    if len(columns) != 2 or not re.fullmatch(r"\d\d?", first_text(row)) or len(shape.used) < 3:
        return False
    sentence = text_at(row, columns[1])
    if columns[1] in shape.values:
        return is_word(sentence) and sentence.endswith(".")
    others = [text_at(other, columns[1]) for other in shape.rows if len(filled(other)) > 2]
    return sentence.endswith(".") and " " in sentence and not any(other.endswith(".") for other in others)


def _start_of_numbered_notes(rows: Sequence[Row], start: int, end: int, shape: TableShape) -> int | None:
    """Where the last rows before `end` start, if they are footnotes that count from 1."""
    index = end
    while index > start + 1 and _is_numbered_note(rows[index - 1], shape):
        index -= 1
    return index if index < end and first_text(rows[index]) == "1" else None


def _start_of_notes_with_numbers(rows: Sequence[Row], start: int, end: int, shape: TableShape) -> int | None:
    """Where the last rows before `end` open as notes, if they only seem data by having a number or a date each."""
    if (numbered := _start_of_numbered_notes(rows, start, end, shape)) is not None:
        return numbered
    for index in range(end - 1, max(start + 1, end - _LONGEST_NOTES), -1):
        row = rows[index]
        is_set_apart = not filled(rows[index - 1])
        if len(shape.values_in(row)) > 1:
            return None
        if is_set_apart and len(shape.values) > 1 and first_text(row).endswith(":"):
            return index
        if opens_notes(row) and (len(shape.values) > 1 or not all(map(shape.has_value, rows[index + 1 : end]))):
            return index
    return None


def _start_of_remarks(grid: Grid, start: int, end: int, shape: TableShape, reading: Reading) -> int | None:
    """Where the last rows before `end` start, if they are set apart from an unbroken table and are unlike it."""
    rows = grid.rows
    gaps = [index for index in range(max(start, end - _LONGEST_NOTES), end) if not filled(rows[index])]
    if not gaps or gaps[-1] - gaps[0] >= len(gaps):
        return None
    first = gaps[-1] + 1
    above = rows[max(start, gaps[0] - _LONGEST_NOTES) : gaps[0]]
    block = rows[first:end]
    if len(above) < 2 or not all(kind_at(row, shape.key) == "word" for row in block):
        return None
    is_series = all(kind_at(row, shape.key) in ("year", "period") for row in above)
    if is_series and all(_SUMMARY.search(first_text(row)) for row in block):
        return first
    if len(shape.values) < 2 or any(len(filled(row)) > 2 for row in block):
        return None
    if is_titled_as_note(block[0]):
        return first
    if len(first_text(block[0]).split()) > max(2, *(len(first_text(row).split()) for row in above)):
        raise _note_or_data(grid, first, reading)
    return None


def find_end(grid: Grid, start: int, shape: TableShape, reading: Reading) -> int:
    """The row after the last one of data, given the first."""
    rows = grid.rows
    certain = _end_of_certain_data(rows, start, len(rows), shape)
    while (notes := _start_of_notes_with_numbers(rows, start, certain, shape)) is not None:
        certain = _end_of_certain_data(rows, start, notes, shape)
    if (remarks := _start_of_remarks(grid, start, certain, shape, reading)) is not None:
        certain = _end_of_certain_data(rows, start, remarks, shape)
    end = certain
    for index in range(certain, len(rows)):
        if filled(rows[index]):
            if _is_note(grid, index, shape, reading):
                break
            end = index + 1
    # In a single column, an empty cell is a missing value.
    while len(shape.used) == 1 and grid.separator and end < len(rows) and list(rows[end]) == [""]:
        end += 1
    return end


def could_be_heading(row: Row, shape: TableShape) -> bool:
    """Whether a row among the data has one cell, which is a word, or a period in a column of words."""
    if not shape.is_lone(row) or not shape.values:
        return False
    column = filled(row)[0]
    return is_word(row[column]) or (column not in shape.values and kind_at(row, column) in ("year", "period"))


def _is_shouted(text: str) -> bool:
    """Several words in capitals. One alone may be a name, such as USA."""
    return text.isupper() and " " in text


def find_headings(grid: Grid, candidates: Sequence[int], shape: TableShape) -> list[int]:
    """Of the rows with one word, those that title a section. The rest are data whose values are missing."""
    merged = {merge.top for merge in grid.merges if merge.right > merge.left and merge.right in shape.values}
    observations = [row for row in shape.rows if not shape.is_lone(row)]
    in_capitals = {column for row in observations for column in shape.used if _is_shouted(text_at(row, column))}

    def is_plainly_heading(index: int) -> bool:
        column = filled(grid.rows[index])[0]
        text = text_at(grid.rows[index], column)
        is_shouted = _is_shouted(text) and column not in in_capitals
        if column in shape.values:
            is_out_of_place = not any(character.isdigit() for character in text)
        else:
            is_out_of_place = not is_word(text) and all(kind_at(row, column) == "word" for row in observations)
        return index in merged or is_shouted or text.endswith(":") or (is_out_of_place and column == shape.key)

    plain = set(filter(is_plainly_heading, candidates))
    return [index for index in candidates if index in plain or (plain and not filled(grid.rows[index - 1]))]


def could_be_header(row: Row, shape: TableShape) -> bool:
    """Whether a row among the data has several cells, none of them a value, and names where values belong."""
    return len(filled(row)) > 1 and not shape.has_value(row) and bool(shape.labels_in(row))


def holds_only_flags(row: Row, shape: TableShape) -> bool:
    """Whether this is the row of status letters that INSEE puts under each series that runs across the page."""
    letters = [text_at(row, column) for column in filled(row)[1:]]
    return text_at(row, shape.key) == "Codes" and all(re.fullmatch("[A-Z]{1,2}", letter) for letter in letters)


def starts_other_table(grid: Grid, index: int, header_rows: Sequence[Row], shape: TableShape) -> bool:
    """Whether a row that could be a header follows a gap or a title, and has values under it."""
    row = grid.rows[index]
    if len(filled(grid.rows[index - 1])) > 1:
        return False
    texts = [text_at(row, column) for column in filled(row)]
    has_only_words = all(map(is_word, texts)) and len(set(texts)) == len(texts)
    has_same_names = any(
        all(text_at(row, column) == text_at(names, column) for column in shape.values) for names in header_rows
    )
    return (has_only_words or has_same_names) and any(map(shape.has_value, grid.rows[index + 1 : index + 3]))


def has_total_label(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(first_text(row)))


def could_be_total(row: Row, shape: TableShape) -> bool:
    """Whether a row is called a total in another language, or has no label where the others have one."""
    return bool(_OTHER_TOTAL.fullmatch(first_text(row))) or not text_at(row, shape.key)


def ends_in_totals(rows: Sequence[Row], shape: TableShape, is_total: Callable[[Row], bool] = has_total_label) -> bool:
    """Whether the last row is the only one called a total, and a column does add up to it."""
    if len(rows) < 3 or not is_total(rows[-1]) or any(map(is_total, rows[-2::-1])):
        return False
    for column in shape.values:
        for decimal in ".,":
            *parts, total = [notation.read_number(text_at(row, column), decimal) or 0 for row in rows]
            if total and np.isclose(sum(parts), total, rtol=1e-3):
                return True
    return False
