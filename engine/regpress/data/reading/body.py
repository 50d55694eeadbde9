"""Tells the rows of data from what lies among and under them: headings, notes and other tables."""

import re
from collections.abc import Sequence
from itertools import takewhile

from regpress.data.reading.grid import Grid, Row, filled, first_text, text_at
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import TableShape, is_titled_as_note, is_word, kind_at, opens_notes, starts_as_note
from regpress.notices.faults import Fault

# What is worked out from a time series and put under it.
_SUMMARY = re.compile(r"\b(?:average|mean|change|growth|durchschnitt|veränderung|moyenne|variation)\b", re.IGNORECASE)
# How a footnote opens, though a label could too.
_FOOTNOTE = re.compile(r"[*†‡#¹²³]|\(?(?:\d\d?|[a-z])\) |\[\w+\] |[a-z]\. ")
_LONGEST_NOTES = 30


def holds_data(row: Row, shape: TableShape) -> bool:
    """Return whether a row is beyond doubt an observation."""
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


def _is_note(grid: Grid, index: int, shape: TableShape, reading: Reading, is_bare: bool) -> bool:
    """Return whether a row under the last certain observation starts the notes, or is one with its values missing."""
    row = grid.rows[index]
    column = filled(row)[0]
    opening = text_at(row, column)
    if starts_as_note(row) or (opening == "1" and _is_numbered_note(row, shape)):
        return True
    if not is_word(opening):
        return not filled(grid.rows[index - 1]) and column not in shape.values
    is_regular = is_bare and len(row) >= shape.shortest
    if is_regular and column not in (shape.key, *shape.values):
        return False
    is_misplaced = not is_regular and (column in shape.values or column not in shape.used)
    if _is_set_apart(grid, index, shape) or (is_misplaced and shape.is_lone(row)):
        return True
    is_footnote = bool(_FOOTNOTE.match(opening)) or is_titled_as_note(row)
    if not is_footnote and not (shape.is_lone(row) or (is_regular and column in shape.values)):
        return is_misplaced and " " in opening and len(shape.used) > 1
    # The row lies where an observation would, so only its wording can tell. A name has few words in lower case.
    labels, words = shape.texts_in(column), opening.split()
    is_longest = len(words) > max([3, *(len(label.split()) + 1 for label in labels)])
    is_prose = is_longest and sum(len(word) > 3 and word.islower() for word in words) > 1
    if not (is_footnote or is_prose or (": " in opening and not any(":" in label for label in labels))):
        return False
    has_more = is_titled_as_note(row) and index + 1 < len(grid.rows)
    is_sentence = (opening.endswith(".") or len(words) > 7) and (not is_regular or column in shape.values)
    if has_more or is_sentence or re.match("[*†‡¹²³].* ", opening):
        return True
    raise _note_or_data(grid, index, reading)


def _is_set_apart(grid: Grid, index: int, shape: TableShape) -> bool:
    """Return whether a row is merged across columns, is one cell without separators, or follows an unusual gap."""
    rows = grid.rows
    is_merged = any(merge.top == index and merge.right > merge.left for merge in grid.merges)
    is_double_spaced = index > 3 and not filled(rows[index - 3]) and holds_data(rows[index - 4], shape)
    is_short = shape.is_lone(rows[index]) and len(rows[index]) < shape.shortest
    return is_merged or is_short or not (filled(rows[index - 1]) or is_double_spaced)


def _note_or_data(grid: Grid, index: int, reading: Reading) -> Fault:
    wording = (
        "line {line} of {file}, {text:quoted}, could be a note or a row whose values are missing; give the table's "
        "cells as `range`, which ends at row {last} without it, or set `layout: plain` to keep every row"
    )
    return Fault("note_or_data", wording, last=grid.origin[0] + index, **grid.place_of(index, reading.name))


def _end_of_certain_data(rows: Sequence[Row], start: int, end: int, shape: TableShape) -> int:
    while end > start and not holds_data(rows[end - 1], shape):
        end -= 1
    return end


def _is_numbered_note(row: Row, shape: TableShape) -> bool:
    """Return whether a row is a footnote's number and then its sentence, in a table with values further right."""
    columns = filled(row)
    if len(columns) != 2 or not re.fullmatch(r"\d\d?", first_text(row)) or len(shape.used) < 3:
        return False
    sentence = text_at(row, columns[1])
    if columns[1] in shape.values:
        return is_word(sentence) and sentence.endswith(".")
    others = [text_at(other, columns[1]) for other in shape.rows if len(filled(other)) > 2]
    return sentence.endswith(".") and " " in sentence and not any(other.endswith(".") for other in others)


def _start_of_notes_with_numbers(rows: Sequence[Row], start: int, end: int, shape: TableShape) -> int | None:
    """Return the row at which notes start that only look like data, by having a number or a date each, or None."""
    numbered = list(takewhile(lambda index: _is_numbered_note(rows[index], shape), range(end - 1, start, -1)))
    if numbered and first_text(rows[numbered[-1]]) == "1":
        return numbered[-1]
    for index in range(end - 1, max(start + 1, end - _LONGEST_NOTES), -1):
        row = rows[index]
        if len(shape.values_in(row)) > 1:
            return None
        is_titled = not filled(rows[index - 1]) and (first_text(row).endswith(":") or is_titled_as_note(row))
        ends_values = opens_notes(row) and not all(map(shape.has_value, rows[index + 1 : end]))
        if ends_values or (len(shape.values) > 1 and (is_titled or opens_notes(row))):
            return index
    return None


def _start_of_remarks(grid: Grid, start: int, end: int, shape: TableShape, reading: Reading) -> int | None:
    """Return where the last rows before `end` start, if a gap parts them from the table and they are unlike it."""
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
    is_wordy = len(first_text(block[0]).split()) > max(2, *(len(first_text(row).split()) for row in above))
    if is_wordy and len(shape.values) > 1 and all(len(filled(row)) <= 2 for row in block):
        raise _note_or_data(grid, first, reading)
    return None


def find_end(grid: Grid, start: int, shape: TableShape, reading: Reading, *, is_bare: bool) -> int:
    """Return the row after the last one of data, given the first.

    A bare table has one row of names and nothing above it.
    """
    rows = grid.rows
    certain = _end_of_certain_data(rows, start, len(rows), shape)
    while (notes := _start_of_notes_with_numbers(rows, start, certain, shape)) is not None:
        certain = _end_of_certain_data(rows, start, notes, shape)
    if (remarks := _start_of_remarks(grid, start, certain, shape, reading)) is not None:
        certain = _end_of_certain_data(rows, start, remarks, shape)
    end = certain
    for index in range(certain, len(rows)):
        if filled(rows[index]):
            if _is_note(grid, index, shape, reading, is_bare):
                break
            end = index + 1
    # In a single column, an empty cell is a missing value.
    while len(shape.used) == 1 and grid.separator and end < len(rows) and list(rows[end]) == [""]:
        end += 1
    return end


def is_irregular(row: Row, shape: TableShape) -> bool:
    """Return whether a row with no value could be a header or a heading.

    A heading is a word alone, or a period in a column of words.
    """
    if not shape.is_lone(row):
        return not shape.has_value(row) and len(filled(row)) > 1 and bool(shape.labels_in(row))
    column = filled(row)[0]
    kinds = ("word",) if column in shape.values else ("word", "year", "period")
    return bool(shape.values) and kind_at(row, column) in kinds


def find_headings(grid: Grid, lone: Sequence[int], first: int, shape: TableShape, reading: Reading) -> list[int]:
    """Return the rows of one cell that title a section. `first` is the first row under the header."""
    observations = [row for row in shape.rows if not shape.is_lone(row)]
    in_capitals = {column for row in observations for column in shape.used if _is_in_capitals(text_at(row, column))}
    has_names = all(kind_at(row, shape.key) == "word" for row in observations)
    worded = {merge.top for merge in grid.merges if merge.right > merge.left and merge.right in shape.values} & {*lone}
    unlike = set()
    for index in lone:
        column, text = filled(grid.rows[index])[0], first_text(grid.rows[index])
        if (_is_in_capitals(text) and column not in in_capitals) or text.endswith(":"):
            worded.add(index)
        is_unlike = not re.search(r"\d", text) if column in shape.values else has_names and not is_word(text)
        if is_unlike and column == shape.key:
            unlike.add(index)
    likely = worded | unlike
    # `GENERAL MOTORS` or `1917` may be a name with no values, so it takes a second sign to make it a heading.
    divide_table = first in likely and len(likely) > 1
    stand_apart = any(_is_set_apart(grid, index, shape) or filled(grid.rows[index]) != [shape.key] for index in likely)
    if stand_apart or worded & unlike or (divide_table and first in unlike):
        return [index for index in lone if index in likely or not filled(grid.rows[index - 1])]
    if divide_table or (unlike and shape.key in shape.values):
        wording = (
            "line {line} of {file}, {text:quoted}, could be a heading or a row whose values are missing; "
            "set `layout: sections` if it is a heading, or `layout: plain` or the table's `range` if it is data"
        )
        raise Fault("heading_or_data", wording, **grid.place_of(min(likely), reading.name))
    return []


def _is_in_capitals(text: str) -> bool:
    """Return whether the text is several words in capitals. One alone may be a name, such as USA."""
    return text.isupper() and " " in text


def holds_only_flags(row: Row, shape: TableShape) -> bool:
    """Return whether this is the row of status letters that INSEE puts under each series that runs across the page."""
    letters = [text_at(row, column) for column in filled(row)[1:]]
    return text_at(row, shape.key) == "Codes" and bool(re.fullmatch("( [A-Z]{1,2})+", " " + " ".join(letters)))


def starts_other_table(grid: Grid, index: int, header_rows: Sequence[Row], shape: TableShape) -> bool:
    """Return whether a row that could be a header follows a gap or a title, and has values under it."""
    row = grid.rows[index]
    texts = [text_at(row, column) for column in filled(row)]
    has_only_words = all(map(is_word, texts)) and len(set(texts)) == len(texts)
    has_same_names = any(all(text_at(row, at) == text_at(names, at) for at in shape.values) for names in header_rows)
    has_values_under = any(map(shape.has_value, grid.rows[index + 1 : index + 3]))
    return len(filled(grid.rows[index - 1])) < 2 and (has_only_words or has_same_names) and has_values_under
