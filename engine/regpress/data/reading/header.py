"""Finds the header: the rows of names, units and identifiers directly above the data."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from regpress.data.reading import notation
from regpress.data.reading.grid import Grid, Row, filled, first_text, text_at
from regpress.data.reading.options import Reading
from regpress.data.reading.shape import (
    NUMERIC_ATTRIBUTE,
    SAMPLE_ROWS,
    TableShape,
    is_attribute,
    is_word,
    kind_at,
    kind_of,
    starts_as_note,
)
from regpress.notices.faults import Fault

_UNIT = re.compile(
    r"""[(\[].*[)\]]|(?:in|per|en|%)\ .*|.*=\s?100|(?=[^(]{1,12}$).*(?:[%$€£¥°/²³]|\b000s?\b).*
    |[kmcµn]?[gmls]|t|h|ha|k?wh?|kcal|min|sec|lbs?|ft|in|mph|ppm|mmhg|pct|percent|prozent|usd|eur|gbp|chf|jpy
    |(?:year|yr|month|week|day|hour|minute|second|dollar|euro|unit|person|point|thousand|million|billion|tonne)s?
    |deg\ ?[cf]|[hkm]?pa|anzahl|jahre|(?:tsd|mill|mio|mrd)\..*""",
    re.IGNORECASE | re.VERBOSE,
)
_PERIOD_NAME = re.compile(r"date|day|week|month|quarter|year|time|(?:time )?period|période|année|datum|jahr", re.I)
# What a pivot table calls its rows, in a line of its own under the years that name its columns.
_DIMENSION = re.compile(
    r"(?:reference |reporting )?(?:country|area|region|state|province|economy|location|indicator|variable|industry)"
    r"|[A-Z_0-9]+ \((?:Labels|Codes)\)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"id ?bank|series (?:id|code|key|number)|identifier", re.I)
_FRACTION = re.compile(r"[.,]\d*[1-9]")
_COLUMN_NUMBER = re.compile(r"column(?: no\.?| number)?|spalten-nr\.", re.I)
# Cells that only a header holds: Qualtrics' import ids, SurveyMonkey's answer types, Eurostat's captions.
_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
CAPTION = re.compile(r"(?:Open-Ended )?Response|[A-Z_0-9]+ \((?:Labels|Codes)\)")


class Header(NamedTuple):
    """The header is the rows from `top` up to `end`. Those in `naming` give the columns' names."""

    top: int
    end: int
    naming: Sequence[int]
    # The row of questions or descriptions, which become the columns' labels.
    describing: int | None = None
    # The row under the names that names the first columns instead, as in a pivot table.
    stub: int | None = None


def is_units(row: Row, shape: TableShape) -> bool:
    texts = (text_at(row, column) for column in shape.measures or shape.values)
    cells = [text for text in texts if text and text not in notation.DASHES]
    units = [cell for cell in cells if is_word(cell) and _UNIT.fullmatch(cell)]
    return bool(units) and len(units) >= len(cells) / 2


def _has_import_ids(row: Row) -> bool:
    return bool(_IMPORT_ID.match(first_text(row)))


def _counts_up(numbers: Sequence[str]) -> bool:
    """Return whether these are evenly spaced, as numbered columns are."""
    values = [abs(notation.read_number(number, ".") or 0) for number in numbers]
    steps = {later - earlier for earlier, later in pairwise(values)}
    return len(steps) == 1 and min(steps) > 0 and (len(values) > 2 or values[0] <= 1 == min(steps))


def _numbers_every_column(row: Row, shape: TableShape) -> bool:
    """Return whether a row is (1), (2), (3), or is 1, 2, 3 over a column of words as well."""
    columns = filled(row)
    texts = [text_at(row, column) for column in columns]
    counted = [str(position) for position in range(1, len(texts) + 1)]
    if len(texts) < 3 or [text.strip("()") for text in texts] != counted:
        return False
    worded = [column for column in columns if column not in shape.values]
    return texts[0] == "(1)" or any(all(map(is_word, shape.texts_in(column)[1:])) for column in worded)


def _are_series_numbers(row: Row, shape: TableShape) -> bool:
    """Return whether a row without a period has long whole numbers over time series that all have fractions."""
    columns = shape.values_in(row)
    are_long = all(re.fullmatch(r"\d{4,}", text_at(row, column)) for column in columns)
    have_fractions = all(any(map(_FRACTION.search, shape.texts_in(column))) for column in columns)
    return shape.key in shape.periods and are_long and have_fractions


class HeaderFinder:
    """Looks for the header in the rows from `start` on. With `is_fixed`, the user has said that it starts there."""

    def __init__(self, grid: Grid, shape: TableShape, reading: Reading, start: int, *, is_fixed: bool) -> None:
        self.grid = grid
        self.rows = grid.rows
        self.shape = shape
        self.reading = reading
        self.place_of = partial(grid.place_of, file=reading.name)
        self.used = [index for index in range(len(grid.rows))[start : start + SAMPLE_ROWS] if filled(grid.rows[index])]
        self.is_fixed = is_fixed
        self.is_series = shape.key in shape.periods

    def find(self) -> Header:
        block = self.block()
        options = self.reading.options
        if options.header_rows is not None or options.layout == "plain":
            return self.counted(block, 1 if options.header_rows is None else options.header_rows)
        if not self.is_fixed:
            self.check_not_data(block)
        top = block[0] if self.is_fixed else self.top_of(block)
        rows = [top, *takewhile(lambda index: self.continues(top, index), block[block.index(top) + 1 :])]
        if rows == [top] and top + 1 in self.used and self.is_second_row_of_survey(top):
            rows.append(top + 1)
        end = self.end_after(rows[-1])
        stub = end - 1 if self.names_the_rows(end - 1) else None
        if any(_has_import_ids(self.rows[index]) for index in rows[1:]):
            return Header(top, end, [top], self.describing(rows))
        first = self.used[0]
        names_most = 2 * len(filled(self.rows[first])) > len(self.rows[first]) == len(self.rows[top])
        if self.could_be_data(first, top) and (names_most or self.is_complete(first, [first])):
            raise self.two_headers(first, top)
        doubtful = 1 if top == 0 < end - 1 and self.is_complete(0, rows) and self.could_be_data(0, 1) else end - 1
        if self.could_be_data(top, doubtful):
            if options.takes_every_row and self.is_complete(top, [top]):
                return Header(top, top + 1, [top])
            raise self.header_or_data(top, doubtful, end)
        if self.is_complete(top, rows):
            return Header(top, end, [top], self.describing(rows), stub)
        return Header(top, end, rows[:-1] if len(rows) > 2 and self.gives_units(rows[-1]) else rows, stub=stub)

    def gives_units(self, index: int) -> bool:
        """Return whether a row under a full one has a word for several columns over the first, as in `, Persons, ,`."""
        first, *others = filled(self.rows[index])
        is_under_names = {*self.shape.used[1:], first + 1} <= set(filled(self.rows[index - 1]))
        return (
            is_under_names and self.shape.key < first <= min(self.shape.measures, default=0) and first + 1 not in others
        )

    def counted(self, block: list[int], count: int) -> Header:
        """Return the header of as many rows as `header_rows` says."""
        if count == 0:
            first = next((index for index in self.used if self.shape.is_wide(self.rows[index])), self.used[0])
            top = self.used[0] if self.is_fixed else first
            return Header(top, top, [])
        top = block[0]
        if not self.is_fixed:
            top = max(top, min(self.top_of(block), self.end_after(block[-1]) - count))
        rows = list(range(len(self.rows))[top : top + count])
        if any(_has_import_ids(self.rows[index]) for index in rows) or self.lists_attributes(rows):
            return Header(top, rows[-1] + 1, [top], self.describing(rows))
        return Header(top, rows[-1] + 1, rows)

    # Which rows could belong to the header.

    def block(self) -> list[int]:
        """Return the rows directly above the first data that could name its columns. There is at least one."""
        for position, index in enumerate(self.used[:10]):
            if _has_import_ids(self.rows[index]):
                return self.used[0 if self.is_fixed else max(position - 2, 0) : position + 1]
        if self.is_fixed:
            rows = [self.used[0], *takewhile(lambda index: not self.is_data(index), self.used[1:])]
            while len(rows) > 1 and not self.could_name(rows[-1]):
                rows.pop()
            return rows
        for position, index in enumerate(self.used):
            if not self.is_data(index):
                continue
            above = self.rows_on(index)
            named = {column for other in above for column in filled(self.rows[other])}
            if above and len(named & self.shape.values) >= len(self.shape.values) / 2:
                return above
            following = self.used[position + 1 : position + 2]
            if self.shape.is_wide(self.rows[index]) and all(map(self.is_data, following)):
                if self.shape.values == {self.shape.key} and self.first_wide_row() < index:
                    break  # The only values are row numbers, which have no heading.
                # Names that are numbers, or no header at all.
                return [*above, index] if above and above[-1] == index - 1 else [index]
        return [self.first_wide_row()]

    def first_wide_row(self) -> int:
        """Return the header of a table of words, where no value shows at which row the data start."""
        wide = [index for index in self.used if self.shape.is_wide(self.rows[index])] or self.used
        for index, below in pairwise(wide):
            is_narrower = len(filled(self.rows[index])) < len(filled(self.rows[below]))
            is_set_apart = not filled(self.rows[index + 1]) and below + 1 in self.used
            lacks_only_key = is_narrower and not text_at(self.rows[index], self.shape.key)
            if not (starts_as_note(self.rows[index]) or is_set_apart or (is_narrower and not lacks_only_key)):
                return index
        return wide[0]

    def is_data(self, index: int) -> bool:
        row = self.rows[index]
        if not self.shape.has_value(row) or self.shape.is_lone(row) or self.has_only_captions(row):
            return False
        if first_text(row).startswith("# ") and not any(text.startswith("#") for text in self.shape.texts_in(0)):
            return False
        if self.is_series and kind_at(row, self.shape.key) == "word":
            # `Decimals, 2` is followed by further attributes of the series; `Before 1990, 2` by its periods.
            later = takewhile(lambda other: kind_at(other, self.shape.key) == "word", self.rows[index : index + 20])
            return all(map(self.shape.has_value, later))
        return True

    def has_only_captions(self, row: Row) -> bool:
        """Return whether a row's numbers are identifiers, column numbers or the unit 1000."""
        shape = self.shape
        numbers = [text_at(row, column) for column in shape.values_in(row)]
        key = text_at(row, shape.key)
        if _IDENTIFIER.fullmatch(key) or (self.is_series and NUMERIC_ATTRIBUTE.fullmatch(key)):
            return True
        if _numbers_every_column(row, shape):
            return True
        if _COLUMN_NUMBER.fullmatch(key):
            return _counts_up(numbers)
        if self.is_series and is_word(key):
            return all(notation.CODE.fullmatch(number) for number in numbers)
        if key or shape.key not in shape.always:
            return False
        return set(numbers) <= {"1000", "1 000"} or _counts_up(numbers) or _are_series_numbers(row, shape)

    def could_name(self, index: int) -> bool:
        row = self.rows[index]
        if self.shape.has_value(row):
            return not self.is_data(index) and not self.shape.is_lone(row)
        is_title = self.shape.is_lone(row) and filled(row)[0] <= self.shape.key
        return bool(self.shape.labels_in(row)) and not is_title

    def rows_on(self, first_data: int) -> list[int]:
        """Return the unbroken run of rows that could be names, nearest above this row."""
        above = range(first_data - 1, self.used[0] - 1, -1)
        last = next(filter(self.could_name, above), None)
        if last is None:
            return []
        run = [last]
        for index in range(last - 1, self.used[0] - 1, -1):
            if not filled(self.rows[index]) or starts_as_note(self.rows[index]):
                break
            run.insert(0, index)
        if self.lists_attributes(run):
            return run[run.index(next(filter(self.could_name, run))) :]
        run = list(takewhile(self.could_name, reversed(run)))[::-1]
        # An empty row may part the units from their names.
        is_only_units = not text_at(self.rows[last], self.shape.key) and is_units(self.rows[last], self.shape)
        if run == [last] and is_only_units and last - 2 in self.used and self.could_name(last - 2):
            return [last - 2, last]
        return run

    def lists_attributes(self, rows: Sequence[int]) -> bool:
        """Return whether these rows describe a time series, one attribute to a row, under a row of titles."""
        keys = [text_at(self.rows[index], self.shape.key) for index in rows]
        if not self.is_series or (self.could_name(rows[-1]) and _PERIOD_NAME.fullmatch(keys[-1])):
            return False
        return any(map(is_attribute, keys[1:]))

    def check_not_data(self, block: list[int]) -> None:
        """Refuses to take a row with numbers for the names, unless they plainly number the columns."""
        row = self.rows[block[-1]]
        numbers = [text_at(row, column) for column in self.shape.values_in(row)]
        if not self.is_data(block[-1]):
            return
        has_words = any(kind_at(row, column) == "word" for column in self.shape.values)
        has_fractions = any(map(_FRACTION.search, numbers))
        is_numbered = _counts_up(numbers) and len(numbers) < len(filled(row))
        if has_fractions or not (has_words or is_numbered or not text_at(row, self.shape.key)):
            wording = (
                "line {line} of {file} has the number {number} where column names should be; set `header_rows: 0` "
                "if there is no header, or `header_rows: 1` if this is it"
            )
            raise Fault("number_in_header", wording, number=numbers[0], **self.place_of(block[-1]))

    # Which of those rows do belong to it.

    def is_complete(self, index: int, block: Sequence[int]) -> bool:
        """Return whether this row alone gives the columns distinct names."""
        shape = self.shape
        named_below = {column for other in block if other > index for column in filled(self.rows[other])}
        columns = sorted(shape.values | shape.always | (named_below & {*shape.used}))
        # The first column may go without a name, unless another row has one for it. Under the names of a series,
        # that cell says what the row is instead.
        others = [other for other in block if other <= index or not self.is_series]
        if not any(text_at(self.rows[other], shape.key) for other in others):
            columns = [column for column in columns if column != shape.key]
        names = [text_at(self.rows[index], column) for column in columns]
        return all(names) and len(set(names)) == len(names)

    def could_be_data(self, top: int, index: int) -> bool:
        """Return whether a row such as `cat, m, l` starts as an observation does, under the names in the row `top`."""
        names, row, shape = self.rows[top], self.rows[index], self.shape
        key, labels = text_at(row, shape.key), [text_at(row, column) for column in shape.values]
        if index == top or not all(map(filled, self.rows[top:index])) or starts_as_note(names) or shape.has_value(row):
            return False
        if self.names_the_rows(index):  # `Country` has a column to name only under periods, or numbers for them.
            return all(is_word(text_at(self.rows[index - 1], column)) for column in shape.values)
        # Subheadings recur, as `young, old, young, old` does under `Men` and `Women`.
        is_stack = index > top + 1 or 1 < len(set(labels)) < len(labels) or not all(map(is_word, labels))
        has_names = self.is_complete(top, [top]) or (text_at(names, shape.key) and not is_stack)
        is_caption = is_attribute(key) or _DIMENSION.fullmatch(key) or _PERIOD_NAME.fullmatch(key) or key[:1] in {*"(["}
        is_header = is_caption or set(map(kind_of, labels)) == {"period"} or shape.has_value(names) or not has_names
        # Under a first line that names every column, words that are no units may be answers, as `refused` is.
        has_answers = index == 1 and self.is_complete(0, [0]) and any(map(is_word, labels)) and not is_units(row, shape)
        is_like_data = (is_word(key) and shape.key not in shape.values) or (has_answers and not self.is_caption(index))
        return is_like_data and not (is_header or self.describes(names, row))

    def is_second_row_of_survey(self, top: int) -> bool:
        """Return whether the row under the names has subheadings or questions, which no column of numbers need show."""
        names, row, shape = self.rows[top], self.rows[top + 1], self.shape
        if not text_at(row, shape.key) and shape.key in shape.always and not shape.has_value(row):
            if any(not text_at(names, column) for column in filled(row)):
                return True
            lacks_values = len(shape.values & shape.always - {*filled(row)}) > 1
            if lacks_values and len(filled(row)) > 1 and not self.is_caption(top + 1):
                raise self.header_or_data(top, top + 1, top + 2)
        questions = [sum(str(cell).endswith("?") for cell in other) for other in self.rows[top + 1 : top + 21]]
        return not shape.values and questions[0] == sum(questions) >= max(2, len(shape.used) / 2)

    def top_of(self, block: list[int]) -> int:
        """Return the header's first row. The block's rows above it are notes."""
        rows, shape = self.rows, self.shape
        if _has_import_ids(rows[block[-1]]):
            return block[0]
        complete = [index for index in block if self.is_complete(index, block)]
        complete = [index for index in complete if not shape.has_value(rows[index])] or complete
        # A title's own commas can give it more cells than the table has.
        complete = [index for index in complete if len(rows[index]) <= len(rows[block[-1]])] or complete
        complete = [index for index in complete if index == block[0] or not is_units(rows[index], shape)]
        if not complete:
            return self.top_of_stack(block)
        if len(complete) == 1 or self.lists_attributes(block):
            return complete[0]
        for index in complete:
            if self.is_series and _PERIOD_NAME.fullmatch(text_at(rows[index], shape.key)):
                return index
        upper, lower = complete[:2]
        above, below = ([text_at(rows[index], at) for at in filled(rows[index])] for index in (upper, lower))
        is_prose = len(" ".join(above).split()) >= 2 * len(above) and " " in above[0]
        if is_prose and " " not in "".join(below) and all(is_word(text_at(rows[lower], at)) for at in shape.values):
            if shape.key in shape.values:
                return lower
            if self.reading.options.header_rows is None and not self.recurs(lower):
                raise self.two_headers(upper, lower)
        return upper

    def top_of_stack(self, block: list[int]) -> int:
        """Return the first row of names that are spread over several rows, after any rows of remarks."""
        for index in block:
            row = self.rows[index]
            names = [text_at(row, column) for column in self.shape.measures]
            is_distinct = len(set(names)) == len(names)
            if names and is_distinct and all(map(is_word, names)) and not is_units(row, self.shape):
                return index
            if text_at(row, self.shape.key):
                break
        return block[0]

    def recurs(self, index: int) -> bool:
        """Return whether a row's words come again further down their columns, as an answer such as `absent` does."""
        row = self.rows[index]
        later = [other for other in self.rows[index + 1 : index + SAMPLE_ROWS] if self.shape.has_value(other)]
        words = {*self.shape.labels_in(row), *(set(filled(row)) - self.shape.values - {self.shape.key})}
        return any(text_at(other, column) == text_at(row, column) for other in later for column in words)

    def continues(self, top: int, index: int) -> bool:
        """Return whether this row is more of the header that starts at `top`, rather than data with words or years."""
        row, shape = self.rows[index], self.shape
        if any(map(_has_import_ids, self.rows[index : index + 2])):
            return True
        key = text_at(row, shape.key)
        is_named_above = any(
            all(text_at(other, column) for column in (shape.key, *shape.values)) for other in self.rows[top:index]
        )
        if not is_named_above or self.is_series or shape.has_value(row):
            return True
        labels = [text_at(row, column) for column in shape.labels_in(row)]
        if not any(map(is_word, labels)):
            if not key and len(labels) == 1 and shape.key in shape.always:
                raise self.header_or_data(top, index, index + 1)
            are_periods = all(kind_at(row, column) == "period" for column in shape.labels_in(row))
            return are_periods or (len(labels) > 1 and (not key or bool(_PERIOD_NAME.fullmatch(key))))
        if self.recurs(index):
            return False
        if not key or (shape.key in shape.labels_in(row) and len(labels) > 1) or is_units(row, shape):
            return True
        return self.describes(self.rows[top], row) or len(set(labels)) >= max(2, len(shape.values) / 2)

    def describes(self, names: Row, row: Row) -> bool:
        """Return whether a row's cells are mostly questions or sentences, or spell out the names above them."""

        def is_description(column: int) -> bool:
            name = text_at(names, column).casefold()
            words = text_at(row, column).casefold().split()
            return name in (*words, "".join(words)) or len(words) > 2 or words[-1].endswith("?")

        descriptions = [column for column in filled(row) if is_description(column)]
        # Phrases among the numbers may be answers, as `did not say` is. So one must be a question, or the first cell.
        texts = {text_at(row, column) for column in descriptions}
        has_question = any(text.endswith("?") for text in texts)
        return (
            len(texts) > 1
            and len(descriptions) >= len(filled(row)) / 2
            and (has_question or self.shape.key in descriptions)
        )

    def end_after(self, last: int) -> int:
        """Return the row after the header, whose last row of names is `last`."""
        rest = range(last + 1, len(self.rows))
        return next((index for index in rest if not (self.is_caption(index) or self.names_the_rows(index))), rest.stop)

    def names_the_rows(self, index: int) -> bool:
        """Return whether this is a row such as `Country, Unit` under one such as `Time, , 2019, 2020`."""
        row = self.rows[index]
        if index == 0 or self.shape.key in self.shape.values or self.shape.values.intersection(filled(row)):
            return False
        is_under_periods = _PERIOD_NAME.fullmatch(first_text(self.rows[index - 1]))
        return bool(is_under_periods and _DIMENSION.fullmatch(text_at(row, self.shape.key)))

    def is_caption(self, index: int) -> bool:
        """Return whether a row with no values is still header: `Period` over dates, or dashes for "no unit"."""
        row, shape = self.rows[index], self.shape
        texts = [text_at(row, column) for column in filled(row)]
        if not texts or shape.has_value(row):
            return False
        if set(texts) <= notation.DASHES:
            has_dashes_below = any(set(shape.texts_in(column)) & notation.DASHES for column in shape.values)
            return not has_dashes_below or not text_at(row, shape.key)
        key = text_at(row, shape.key)
        if self.is_series and (_PERIOD_NAME.fullmatch(key) or "notes" in key.lower()):
            return True
        if not key and {*shape.texts_in(filled(row)[0])} in ({"x"}, {"F"}, {"x", "F"}) and self.gives_units(index):
            return True  # Statistics Canada's unit, over a column whose values are all suppressed.
        return key != "Response" and any(map(CAPTION.fullmatch, texts))

    def describing(self, rows: Sequence[int]) -> int | None:
        if len(rows) > 2:
            return rows[1] if _has_import_ids(self.rows[rows[2]]) else None
        if len(rows) < 2 or self.lists_attributes(rows) or _has_import_ids(second := self.rows[rows[1]]):
            return None
        is_full = text_at(second, self.shape.key) and all(kind_at(second, at) == "word" for at in self.shape.values)
        return rows[1] if is_full and self.describes(self.rows[rows[0]], second) else None

    def header_or_data(self, top: int, index: int, end: int) -> Fault:
        wording = (
            "line {line} of {file} could be part of the header or the first row of data; set `header_rows: {count}` "
            "if it is header, or `header_rows: {fewer}` if it is data (`layout: plain` keeps every row)"
        )
        return Fault("header_or_data", wording, count=end - top, fewer=index - top, **self.place_of(index))

    def two_headers(self, upper: int, lower: int) -> Fault:
        wording = (
            "line {line} or line {lower} of {file} could hold the column names; set `header_rows: 1` and "
            "`skip: {skip}` for the first, or `range: {area}` for the second"
        )
        area = self.grid.range_of(lower, lower + 1).rstrip("0123456789")
        return Fault(
            "two_headers", wording, lower=self.grid.lines[lower], skip=upper, area=area, **self.place_of(upper)
        )
