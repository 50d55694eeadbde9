"""A dataset's structure and summary as text, after R's str() and summary()."""

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.periods import in_time_order
from regpress.expressions.syntax import number_text
from regpress.expressions.value_labels import ValueLabels, code_text
from regpress.expressions.vector import Vector
from regpress.notices.phrases import counted

_WIDTH = 80
_CODES_SHOWN = 8
_LEVELS_SHOWN = 6


def aligned(rows: list[list[str]], left: int = 1, gap: str = " ") -> list[str]:
    """Return the rows as lines of padded columns. The first `left` columns are flush left, the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        flush_left = [cell.ljust(width) for cell, width in zip(row[:left], widths)]
        flush_right = [cell.rjust(width) for cell, width in zip(row[left:], widths[left:])]
        lines.append(gap.join(flush_left + flush_right).rstrip())
    return lines


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _first_values(column: Vector, room: int) -> str:
    head = column.take(slice(12))
    words = head.texts()
    if head.kind == "number":
        words = [number_text(value, 7 if value % 1 == 0 else 4) for value in head.values.tolist()]
    text = _printable(", ".join("NA" if word is None else word for word in words))
    return text if len(text) <= room and len(column) <= 12 else text[: room - 5].rsplit(", ", 1)[0] + ", ..."


def _type_of(column: Vector) -> str:
    if column.notation:
        return f"period ({column.notation.unit})"
    if column.duration:
        return f"number ({column.duration.unit})"
    if column.is_categorical:
        return f"{column.kind} ({counted(len(column.used_levels()), 'level')})"
    return column.kind


def _codes(name: str, labels: ValueLabels) -> str:
    """Return a labelled column's first codes, and all that stand for no answer."""
    answers = [pair for pair in labels.pairs if pair.code not in labels.refusals]
    shown = [f"{code_text(code)} = {label}" for code, label in answers[:_CODES_SHOWN]]
    if len(answers) > _CODES_SHOWN:
        shown.append("...")
    line = f"{name}: {', '.join(shown)}"
    if refusals := [f"{code_text(code)} = {labels.label_of[code]}" for code in labels.refusals]:
        line += f"{'; ' if shown else ''}not quantities: {', '.join(refusals)}"
    return _printable(line)


def structure(frame: Frame, name: str) -> str:
    """Return each column's type, count of missing values and first values, then the codes of labelled columns."""
    lines = [f"{name}: {counted(frame.rows, 'row')} of {counted(len(frame.columns), 'column')}"]
    if frame.panel_index:
        lines.append(frame.panel_index.summary())
    rows = [["column", "type", "missing"]]
    for column_name, column in frame.columns.items():
        rows.append([_printable(column_name), _type_of(column), f"{int(column.missing.sum()):,}"])
    heads = aligned(rows, left=2, gap="  ")
    room = max(_WIDTH - len(heads[0]) - 2, 20)
    values = ["first values", *(_first_values(column, room) for column in frame.columns.values())]
    lines += ["", *(f"{head}  {value}" for head, value in zip(heads, values))]
    if codes := [_codes(key, column.value_labels) for key, column in frame.columns.items() if column.value_labels]:
        lines += ["", "Value labels", *codes]
    return "\n".join(lines)


def _level_counts(name: str, column: Vector) -> str:
    levels = column.as_factor()
    sizes = np.bincount(levels.codes + 1, minlength=len(levels.levels) + 1)
    shown = [f"{level} {size}" for level, size in zip(("NA", *levels.levels), sizes) if size]
    if len(shown) > _LEVELS_SHOWN:
        shown[_LEVELS_SHOWN:] = ["..."]
    return _printable(f"{name}: {', '.join(shown)}")


def summary(frame: Frame) -> str:
    """Return the quartiles and means of the numbers, then a line for each other column.

    Refusal codes are counted apart.
    """
    rows = []
    others = []
    for name, column in frame.columns.items():
        is_quantity = np.isfinite(column.values)
        if column.kind == "number" and column.value_labels:
            is_refusal = np.isin(column.values, column.value_labels.refusals)
            is_quantity &= ~is_refusal
            if is_refusal.any():
                others.append(_level_counts(f"{name}, left out above", column.take(is_refusal).as_labels()))
        present = column.values[is_quantity]
        if column.notation and len(present):
            levels = in_time_order(column).used_levels()
            others.append(f"{name}: {levels[0]} to {levels[-1]}")
        elif column.kind == "number" and len(present):
            numbers = np.insert(np.quantile(present, [0, 0.25, 0.5, 0.75, 1]), 3, present.mean())
            cells = [number_text(value, max(4, len(f"{value:.0f}"))) for value in numbers.tolist()]
            rows.append([name, *cells, str(column.missing.sum())])
        elif column.kind == "date" and len(present):
            first, last = column.with_values(np.array([present.min(), present.max()])).texts()
            others.append(f"{name}: {first} to {last}")
        else:
            others.append(_level_counts(name, column))
    header = ["", "Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"]
    table = aligned([header, *rows], gap="  ") if rows else []
    return "\n\n".join("\n".join(part) for part in (table, others) if part)
