"""Makes the columns' names and labels from the rows of a header."""

from collections import Counter
from collections.abc import Sequence

from regpress.data.reading.grid import Grid, Row, filled, text_at
from regpress.data.reading.header import CAPTION, Header
from regpress.data.reading.shape import TableShape, is_word


def headings(grid: Grid, header: Header, shape: TableShape) -> list[str]:
    """Return each column's heading. A heading may be empty or repeated."""
    if not header.naming:
        return [f"V{column + 1}" for column in range(shape.used[-1] + 1)]
    names = _names(_header_rows(grid, header, shape), grid, header, shape)
    if header.stub is None:
        return names
    return [text_at(grid.rows[header.stub], column) or name for column, name in enumerate(names)]


def _names(rows: Sequence[Row], grid: Grid, header: Header, shape: TableShape) -> list[str]:
    width = max(map(len, rows))
    if len(rows) == 1:
        names = [text_at(rows[0], column) for column in range(width)]
        return ["", *names] if _lacks_heading_for_row_names(grid, header) else names
    stacks = [[text_at(row, column) for row in rows] for column in range(width)]
    # SurveyMonkey's header, like one of merged cells saved as text, has the first name above and nothing under it.
    has_subheadings = [bool(text_at(row, shape.key)) for row in rows] == [True, False]
    if has_subheadings or _needs_spreading(stacks, shape):
        stacks = _spread_right(stacks, shape, has_subheadings=has_subheadings)
    stacks = [[cell for cell in stack if not CAPTION.fullmatch(cell)] or stack for stack in stacks]
    words = [_joined([cell for cell in stack if is_word(cell)]) for stack in stacks]
    counts = Counter(words)
    # Years and numbers join a name only where its words do not tell it from another.
    return [name if name and counts[name] == 1 else _joined(stack) for name, stack in zip(words, stacks)]


def _header_rows(grid: Grid, header: Header, shape: TableShape) -> list[Row]:
    """Return the rows that name the columns.

    A merged name covers its columns of values, but not the footnote letters beside them.
    """
    merges = [merge for merge in grid.merges if merge.top < header.end]
    merged = grid.with_merges_repeated(merges)
    rows: list[Row] = []
    for index in header.naming:
        row = list(merged[index])
        for column in set(filled(row)) - shape.values - shape.always:
            if not any(text_at(grid.rows[other], column) for other in header.naming):
                row[column] = ""
        rows.append(row)
    has_caption = header.end - 1 not in header.naming and text_at(grid.rows[header.end - 1], shape.key)
    if len(rows) > 1 and shape.key in shape.periods and has_caption:
        rows.append(grid.rows[header.end - 1])
    return rows


def _joined(cells: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(cell for cell in cells if cell))


def _needs_spreading(stacks: Sequence[Sequence[str]], shape: TableShape) -> bool:
    """Return whether the lower rows repeat under an upper one with gaps, as `2019, 2020, 2019, 2020` does."""
    measures = [stacks[column] for column in shape.measures if column < len(stacks)]
    for depth in range(1, len(stacks[0])):
        lower = [tuple(stack[depth:]) for stack in measures]
        has_gaps = any(any(stack[depth:]) and not stack[depth - 1] for stack in measures)
        has_words = any(is_word(cell) for cells in lower for cell in cells)
        if has_gaps and (len(set(lower)) < len(lower) or not has_words):
            return True
    return False


def _spread_right(stacks: Sequence[Sequence[str]], shape: TableShape, *, has_subheadings: bool) -> list[list[str]]:
    """Return the headings with each name repeated over the columns that it covers.

    Text files cannot merge cells, so a name over several columns stands over the first of them.
    """
    spread = [list(stack) for stack in stacks]
    last_names = {stacks[column][-1] for column in shape.measures if column < len(stacks)}
    for column in range(shape.key + 2, len(stacks)):
        last = stacks[column][-1]
        # A column whose values are all suppressed holds no numbers, but is named as the others are.
        if has_subheadings or column in shape.measures or (last and (last in last_names or not is_word(last))):
            for depth in range(len(stacks[0]) - 1):
                if stacks[column][depth] or not all(any(stacks[at][depth + 1 :]) for at in (column - 1, column)):
                    break
                spread[column][depth] = spread[column - 1][depth]
    return spread


def _lacks_heading_for_row_names(grid: Grid, header: Header) -> bool:
    """Return whether the first column holds row names and has no heading.

    R's write.table gives the row names no heading, so each row is one cell longer than the header.
    """
    width = len(grid.rows[header.top])
    body = [row for row in grid.rows[header.end : header.end + 20] if row]
    if not body or any(len(row) != width + 1 or not text_at(row, width) for row in body):
        return False
    return len({row[0] for row in body}) == len(body) and (is_word(body[0][0]) or body[0][0] == "1")


def column_labels(grid: Grid, header: Header, names: Sequence[str]) -> dict[str, str]:
    if header.describing is None:
        return {}
    labels = {name: text_at(grid.rows[header.describing], column) for column, name in enumerate(names)}
    return {name: label for name, label in labels.items() if label not in ("", name)}
