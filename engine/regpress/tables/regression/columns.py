"""A regression table's columns and the headings over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, unknown
from regpress.notices.phrases import listed
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.table import Cell, Row, heading
from regpress.text.inline import Text


@dataclass(frozen=True, eq=False)
class Column:
    fit: Fit
    # The model's name as the table lists it; a split model has several columns under one name.
    model: str
    heading: Text | None = None
    # The column that `split` divided by, for the labels of its levels.
    split: str = ""


def _spanning(texts: Sequence[Text | None]) -> Row:
    """Neighbours with the same text share one ruled heading."""
    runs = [(text, len(list(run))) for text, run in groupby(texts)]
    return (Cell(), *(cell for t, n in runs for cell in ([heading(t, n, ruled=True)] if t else [Cell()] * n)))


def _groups(columns: Sequence[Column], groups: Mapping[Text, Sequence[str]]) -> Row:
    texts: list[Text | None] = [None] * len(columns)
    for text, names in groups.items():
        for name in names:
            if not any(name in (column.model, column.fit.name) for column in columns):
                raise unknown("model in this table named", name, dict.fromkeys(column.model for column in columns))
        found = [i for i, c in enumerate(columns) if texts[i] is None and {c.model, c.fit.name} & set(names)]
        if not found or found[-1] - found[0] >= len(found):
            raise Fault(
                "group_not_adjacent",
                "{names} must be neighbours in `models`, and in one group only; reorder them",
                names=listed(names),
                at=text,
            )
        texts[found[0] : found[-1] + 1] = [text] * len(found)
    return _spanning(texts)


def _level(column: Column, labels: Labels) -> Text:
    return labels.part_of_model(column.fit.level, column.split)


def outcomes_differ(columns: Sequence[Column]) -> bool:
    return len({column.fit.outcome for column in columns if column.fit.outcome}) > 1


def head_of(columns: Sequence[Column], options: RegressionOptions, labels: Labels, with_outcomes: bool) -> list[Row]:
    levels = [_level(column, labels) for column in columns]
    names = [level or column.heading or Text() for level, column in zip(levels, columns)]
    outcomes = [labels.expression(column.fit.outcome) if column.fit.outcome else Text() for column in columns]
    rows = [_groups(columns, options.column_groups)] if options.column_groups else []
    if with_outcomes and outcomes != names:
        rows.append(_spanning(outcomes))
    if any(over := [column.heading if level else None for level, column in zip(levels, columns)]):
        rows.append(_spanning(over))
    if any(names):
        rows.append((Cell(), *map(heading, names)))
    if is_numbered(columns, options):
        rows.append((Cell(), *(heading(f"({number})") for number in range(1, len(columns) + 1))))
    return rows


def is_numbered(columns: Sequence[Column], options: RegressionOptions) -> bool:
    return options.numbered or not all(column.heading for column in columns)


def column_names(columns: Sequence[Column], options: RegressionOptions, labels: Labels) -> list[Text]:
    """How a note refers to each column."""
    if is_numbered(columns, options):
        return [Text.literal(f"({number})") for number in range(1, len(columns) + 1)]
    return ["“" + (c.heading or Text()) + (", " + _level(c, labels) if c.fit.level else "") + "”" for c in columns]
