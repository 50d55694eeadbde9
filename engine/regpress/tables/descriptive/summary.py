"""Descriptive statistics, a row for each column."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, ModelName, Word, key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import (
    OfColumns,
    describable,
    masks_by_level,
    mean,
    quantile,
    standard_deviation,
    weights_of,
)
from regpress.tables.table import Cell, Row, RowBlock, Table, heading, line
from regpress.tables.wording import count_text, with_value
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text

SummaryStatistic = Literal["n", "missing", "distinct", "mean", "sd", "min", "q25", "median", "q75", "max", "sum"]
_MEASURES: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": mean,
    "sd": standard_deviation,
    "min": partial(quantile, share=0.0),
    "q25": partial(quantile, share=0.25),
    "median": partial(quantile, share=0.5),
    "q75": partial(quantile, share=0.75),
    "max": partial(quantile, share=1.0),
    "sum": lambda values, weights: float(values @ weights),
}
# With more columns than this, groups stand one under another.
_MOST_SIDE_BY_SIDE = 9


class Described(NamedTuple):
    """The rows that a summary describes, the columns that it shows unless told otherwise, and its weights."""

    frame: Frame
    usual: list[str]
    weights: Expression | None


class Group(NamedTuple):
    # As a heading over its columns, and as the title of its panel.
    heading: Text
    title: Text
    rows: Mask


class Summary(OfColumns):
    """Descriptive statistics. A factor has a row for each level, whose mean is its share."""

    statistics: Many[SummaryStatistic] = key(("n", "mean", "sd", "min", "median", "max"), "In order.", min_length=1)
    by: Word | None = key(None, "Describe each group of this column separately.")
    overall: bool = key(False, "With `by`: describe all groups together as well.")
    weights: Expression | None = key(None, "Analytic weights.")
    model: ModelName | None = key(None, "In place of `data`: the rows, variables and weights that this model used.")

    def check(self) -> None:
        super().check()
        if self.model and self.data:
            raise Fault("model_with_data", "`model` brings its own rows; remove `data`")
        self.check_effect("overall", self.by, "adds all the groups of `by` together")

    def content(self, inputs: Inputs) -> Table:
        described = self.described(inputs)
        frame, _, weighting = described
        labels = self.labelling(inputs, frame.labels)
        by = frame.name_of(self.by) if self.by else None
        columns = self.variables(described, inputs)
        weights = weights_of(weighting, frame, inputs)
        groups = [Group(Text(), Text(), np.ones(frame.rows, dtype=bool))]
        if by:
            check_cells(len(frame[by].used_levels()) * len(columns), len(self.statistics))
            groups = self._groups(by, frame, labels)
        names = [heading(labels.exact.get(name) or phrase(f"tables.{name}")) for name in self.statistics]
        head: list[Row] = []
        body: list[RowBlock] = []
        if by and len(groups) * len(names) > _MOST_SIDE_BY_SIDE:
            head.append((Cell(), *names))
            for group in groups:
                body.append(RowBlock(title=group.title, rule_above=bool(body)))
                body += self._blocks(columns, weights, [group], labels)
        else:
            if by:
                head.append((Cell(), *(heading(group.heading, len(names), ruled=True) for group in groups)))
            head.append((Cell(), *names * len(groups)))
            body = self._blocks(columns, weights, groups, labels)
        notes = self._notes(columns, weighting, frame, labels)
        return Table(tuple(head), tuple(body), subject=word("tables.summary"), notes=notes)

    def variables(self, described: Described, inputs: Inputs) -> dict[str, Vector]:
        """By default, the usual columns but those of the groups and the weights."""
        frame, usual, weighting = described
        skipped = weighting.tree.names() if weighting else []
        by = frame.name_of(self.by) if self.by else None
        return self.chosen(
            frame, inputs, [name for name in usual if name in frame.columns and name not in (by, *skipped)]
        )

    def described(self, inputs: Inputs) -> Described:
        if self.model is None:
            frame = self.frame(inputs)
            return Described(frame, describable(frame), self.weights)
        fits = inputs.model_data(self.model)
        whole = fits[0].workspace.frame
        used = np.zeros(whole.rows, dtype=bool)
        names = []
        for data in fits:
            used[data.rows] = True
            for node in variables_in(parse_formula(data.formula)):
                if node.text in data.values:
                    names += [match_column(name, whole.columns) for name in node.names()]
        usual = list(dict.fromkeys(filter(None, names)))
        return Described(self.stepped(whole.take(used), inputs), usual, self.weights or fits[0].model.weights)

    def _groups(self, by: str, frame: Frame, labels: Labels) -> list[Group]:
        groups = [
            Group(labels.group(by, level), with_value(labels.column(by), labels.level(by, level)), rows)
            for level, rows in masks_by_level(frame[by].as_labels()).items()
        ]
        if frame[by].missing.any():
            missing = phrase("tables.missing")
            groups.append(Group(missing, with_value(labels.column(by), missing), frame[by].missing))
        if self.overall:
            everything = labels.exact.get("overall") or phrase("tables.overall")
            groups.append(Group(everything, everything, np.ones(frame.rows, dtype=bool)))
        return groups

    def _blocks(
        self, columns: dict[str, Vector], weights: Floats, groups: Sequence[Group], labels: Labels
    ) -> list[RowBlock]:
        blocks = []
        for name, values in columns.items():
            with blame(name):
                cells = [cell for group in groups for cell in self._cells(values.trusted(), weights, group.rows)]
            blocks.append(line(labels.expression(name), cells))
            if not values.is_categorical:
                continue
            check_cells(len(values.used_levels()), len(cells))
            for level, is_level in masks_by_level(values).items():
                counted = [group.rows & ~values.missing & (weights > 0) for group in groups]
                cells = [cell for rows in counted for cell in self._level_cells(is_level[rows], weights[rows])]
                blocks.append(line(labels.level(name, level), cells, indented=True))
        return blocks

    def _cells(self, values: Vector, weights: Floats, rows: Mask) -> list[Cell]:
        notation = self.notation
        counted = rows & ~values.missing & (weights > 0)
        own = values.take(counted)
        decimals = notation.enough_for([np.nanmax(np.abs(values.values), initial=0) / 10])

        def cell(name: str) -> Cell:
            if name == "n":
                return notation.count(len(own))
            if name == "missing":
                return notation.count((rows & values.missing).sum())
            if name == "distinct":
                return notation.count(len(np.unique(own.values)))
            if own.is_categorical:
                return Cell()
            value = _MEASURES[name](own.numbers(), weights[counted])
            if own.kind == "date" and name not in ("sd", "sum"):
                return heading(own.with_values(np.floor([value])).texts()[0] or "")
            return notation.cell(value, decimals)

        return [cell(name) for name in self.statistics]

    def _level_cells(self, is_level: Mask, weights: Floats) -> list[Cell]:
        cells = {
            "n": self.notation.count(is_level.sum()),
            "mean": self.notation.cell(mean(is_level.astype(float), weights)),
        }
        return [cells.get(name, Cell()) for name in self.statistics]

    def _notes(
        self, columns: dict[str, Vector], weighting: Expression | None, frame: Frame, labels: Labels
    ) -> tuple[Text, ...]:
        notes = []
        if self.model:
            notes.append(phrase("tables.estimation_sample", rows=count_text(frame.rows)))
        if weighting:
            notes.append(phrase("tables.weighted_summary", weights=labels.expression(weighting)))
        if any(values.is_categorical for values in columns.values()) and "mean" in self.statistics:
            notes.append(phrase("tables.category_means"))
        return tuple(notes)
