"""The rows of headings over a regression table's columns. None of them has the first cell, over the labels."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, unknown
from regpress.notices.phrases import listed
from regpress.tables.regression.columns import Column
from regpress.tables.table import Cell, Row, heading
from regpress.text.inline import Text


def shared_headings(texts: Sequence[Text | None], widths: Sequence[int]) -> Row:
    """Neighbours with the same text share one ruled heading."""
    cells = []
    for text, run in groupby(zip(texts, widths), key=lambda pair: pair[0]):
        span = sum(width for _, width in run)
        cells += [heading(text, span, ruled=True)] if text else [Cell()] * span
    return tuple(cells)


def own_headings(texts: Sequence[Text], widths: Sequence[int]) -> Row:
    """A heading each, ruled where it is over several columns."""
    return tuple(heading(text, width, ruled=bool(text) and width > 1) for text, width in zip(texts, widths))


def number_text(index: int) -> Text:
    return Text.literal(f"({index + 1})")


def number_headings(widths: Sequence[int]) -> Row:
    return own_headings([number_text(index) for index in range(len(widths))], widths)


def group_titles(places: Sequence[Sequence[Column]], groups: Mapping[Text, Sequence[str]]) -> list[Text | None]:
    """The group over each place in the table's width. A place holds the columns that stand one above another."""
    names_at = [{name for column in columns for name in (column.model, column.fit.name)} for columns in places]
    titles: list[Text | None] = [None] * len(places)
    for title, names in groups.items():
        for name in names:
            if not any(name in own for own in names_at):
                models = dict.fromkeys(column.model for columns in places for column in columns)
                raise unknown("model in this table named", name, models)
        found = [index for index, own in enumerate(names_at) if titles[index] is None and not own.isdisjoint(names)]
        if not found or found[-1] - found[0] >= len(found):
            raise Fault(
                "group_not_adjacent",
                "{names} must be neighbours in `models`, and in one group only; reorder them",
                names=listed(names),
                at=title,
            )
        for index in found:
            titles[index] = title
    return titles


def outcome_labels(columns: Sequence[Column], labels: Labels) -> list[Text]:
    return [labels.expression(column.fit.outcome) if column.fit.outcome else Text() for column in columns]


def name_headings(columns: Sequence[Column], labels: Labels, *, with_outcomes: bool) -> list[Row]:
    """Outcomes, the author's headings, and what tells one model's fits apart, as far as there are any."""
    widths = [column.width for column in columns]
    parts = [column.part(labels) for column in columns]
    if with_outcomes:
        # Under a row of outcomes, a heading need not repeat its own.
        parts = [column.part_within_outcome(labels) or part for column, part in zip(columns, parts)]
    names = [part or column.heading or Text() for part, column in zip(parts, columns)]
    above_parts = [column.heading if part else None for part, column in zip(parts, columns)]
    outcomes = outcome_labels(columns, labels)
    rows = []
    if with_outcomes and any(outcomes) and outcomes != names:
        rows.append(shared_headings(outcomes, widths))
    if any(above_parts):
        rows.append(shared_headings(above_parts, widths))
    if any(names):
        rows.append(own_headings(names, widths))
    return rows


def equation_headings(columns: Sequence[Column], labels: Labels) -> list[Row]:
    """One row, if any fit names its equations."""
    cells = [
        heading(labels.level(column.fit.outcome, equation)) if equation else Cell()
        for column in columns
        for equation in column.equations
    ]
    return [tuple(cells)] if any(cells) else []
