"""A dataset's structure and summary as text, after R's str() and summary()."""

import numpy as np

from regpress.data.frame import Frame
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Vector
from regpress.notices.phrases import counted

_WIDTH = 80


def aligned(rows: list[list[str]], left: int = 1, gap: str = " ") -> list[str]:
    """Columns padded to one width; the first `left` are flush left, the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        gap.join(cell.ljust(w) if i < left else cell.rjust(w) for i, (cell, w) in enumerate(zip(row, widths))).rstrip()
        for row in rows
    ]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _first_values(column: Vector, room: int) -> str:
    head = column.take(slice(12))
    words = (
        [number_text(v, 7 if v % 1 == 0 else 4) for v in head.values.tolist()]
        if head.kind == "number"
        else head.texts()
    )
    text = _printable(", ".join("NA" if word is None else word for word in words))
    return text if len(text) <= room and len(column) <= 12 else text[: room - 5].rsplit(", ", 1)[0] + ", ..."


def structure(frame: Frame, name: str) -> str:
    lines = [f"{name}: {counted(frame.rows, 'row')} of {counted(len(frame.columns), 'column')}"]
    if frame.panel_index:
        lines.append(frame.panel_index.summary())
    rows = [["column", "type", "missing"]]
    for column_name, column in frame.columns.items():
        kind = (
            f"{column.kind} ({counted(len(column.used_levels()), 'level')})" if column.is_categorical else column.kind
        )
        rows.append([_printable(column_name), kind, f"{int(column.missing.sum()):,}"])
    heads = aligned(rows, left=2, gap="  ")
    room = max(_WIDTH - len(heads[0]) - 2, 20)
    values = ["first values", *(_first_values(column, room) for column in frame.columns.values())]
    return "\n".join([*lines, "", *(f"{head}  {value}" for head, value in zip(heads, values))])


def summary(frame: Frame) -> str:
    rows, counts = [["", "Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"]], []
    for name, column in frame.columns.items():
        present = column.values[np.isfinite(column.values)]
        if column.kind == "number" and len(present):
            numbers = np.insert(np.quantile(present, [0, 0.25, 0.5, 0.75, 1]), 3, present.mean())
            rows.append(
                [name, *(number_text(v, max(4, len(f"{v:.0f}"))) for v in numbers.tolist()), str(column.missing.sum())]
            )
        elif column.kind == "date" and len(present):
            first, last = column.with_values(np.array([present.min(), present.max()])).texts()
            counts.append(f"{name}: {first} to {last}")
        else:
            levels = column.as_factor()
            sizes = np.bincount(levels.codes + 1, minlength=len(levels.levels) + 1)
            shown = [f"{level} {size}" for level, size in zip(("NA", *levels.levels), sizes) if size]
            counts.append(_printable(f"{name}: {', '.join(shown[:6])}{', ...' * (len(shown) > 6)}"))
    return "\n".join([*(aligned(rows, gap="  ") if rows[1:] else []), *([""] if counts and rows[1:] else []), *counts])
