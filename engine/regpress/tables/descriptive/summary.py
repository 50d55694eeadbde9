"""Descriptive statistics, a row for each column."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.notices.phrases import counted
from regpress.spec.parts import Many, ModelName, Word, key
from regpress.tables.base import check_cells
from regpress.tables.descriptive.variables import OfColumns, mean, quantile, standard_deviation, weights_of
from regpress.tables.table import Block, Cell, Table, heading, line
from regpress.text.inline import Text

SummaryStatistic = Literal["n", "missing", "distinct", "mean", "sd", "min", "q25", "median", "q75", "max", "sum"]
_STATISTICS: dict[str, tuple[str, Callable[[Floats, Floats], float]]] = {
    "mean": ("Mean", mean),
    "sd": ("SD", standard_deviation),
    "min": ("Min.", partial(quantile, share=0.0)),
    "q25": ("Q1", partial(quantile, share=0.25)),
    "median": ("Median", partial(quantile, share=0.5)),
    "q75": ("Q3", partial(quantile, share=0.75)),
    "max": ("Max.", partial(quantile, share=1.0)),
    "sum": ("Sum", lambda values, weights: float(values @ weights)),
}
_COUNTS = {"n": "$N$", "missing": "Missing", "distinct": "Distinct"}
# Text with more values than this is an identifier, and is described only on request.
_MOST_LEVELS = 12
_MOST_SIDE_BY_SIDE = 9


class Summary(OfColumns):
    """Descriptive statistics. A factor has a row for each level, whose mean is its share."""

    statistics: Many[SummaryStatistic] = key(("n", "mean", "sd", "min", "median", "max"), "In order.", min_length=1)
    by: Word | None = key(None, "Describe each group of this column separately.")
    weights: Expression | None = key(None, "Analytic weights.")
    model: ModelName | None = key(None, "In place of `data`: the rows, variables and weights that this model used.")

    def check(self) -> None:
        super().check()
        if self.model and self.data:
            raise Fault("model_with_data", "`model` brings its own rows; remove `data`")

    def _sample(self, inputs: Inputs) -> tuple[Frame, list[str], Expression | None]:
        if self.model is None:
            frame = self.frame(inputs)
            few = [
                name for name, own in frame.columns.items() if len(own.levels) <= _MOST_LEVELS and own.kind != "date"
            ]
            return frame, few, self.weights
        fits = inputs.model_data(self.model)
        whole, used = fits[0].workspace.frame, np.zeros(fits[0].workspace.frame.rows, dtype=bool)
        for data in fits:
            used[data.rows] = True
        nodes = [
            node for data in fits for node in variables_in(parse_formula(data.formula)) if node.text in data.values
        ]
        names = [match_column(name, whole.columns) for node in nodes for name in node.names()]
        usual = list(dict.fromkeys(filter(None, names)))
        return self.stepped(whole.take(used), inputs), usual, self.weights or fits[0].model.weights

    def _cells(self, values: Vector, weights: Floats, rows: Mask, level: str | None, decimals: int) -> list[Cell]:
        present = rows & ~values.missing & (weights > 0)
        own, notation = values.values[present], self.notation
        counts = {"n": len(own), "missing": int((rows & values.missing).sum())}
        if level is not None:
            own = 1.0 * (own == values.levels.index(level))
            cells = {"n": notation.count(own.sum()), "mean": notation.cell(mean(own, weights[present]))}
            return [cells.get(name, Cell()) for name in self.statistics]
        counts |= {"distinct": len(np.unique(own))} if "distinct" in self.statistics else {}

        def statistic(name: str) -> Cell:
            if values.is_categorical:
                return Cell()
            value = _STATISTICS[name][1](own, weights[present])
            if values.kind == "date" and name not in ("sd", "sum"):
                return heading(values.with_values(np.floor([value])).texts()[0] or "")
            return notation.cell(value, decimals)

        return [notation.count(counts[name]) if name in counts else statistic(name) for name in self.statistics]

    def _blocks(self, columns: dict[str, Vector], weights: Floats, groups: list[Mask], labels: Labels) -> list[Block]:
        blocks = []
        for name, values in columns.items():
            decimals = self.notation.enough_for([np.nanmax(np.abs(values.trusted().values), initial=0) / 10])
            levels = values.used_levels() if values.is_categorical else []
            check_cells(len(levels), len(groups) * len(self.statistics))
            for level in (None, *levels):
                cells = [cell for rows in groups for cell in self._cells(values, weights, rows, level, decimals)]
                label = labels.expression(name) if level is None else labels.level(name, level)
                blocks.append(line(label, cells, indented=level is not None))
        return blocks

    def content(self, inputs: Inputs) -> Table:
        frame, usual, weighting = self._sample(inputs)
        by, labels = self.by and frame.name_of(self.by), self.labelling(inputs, frame.labels)
        skipped = (by, *(weighting.tree.names() if weighting else ()))
        columns = self.chosen(frame, inputs, [name for name in usual if name in frame.columns and name not in skipped])
        weights, groups = weights_of(weighting, frame, inputs), {Text(): np.ones(frame.rows, dtype=bool)}
        is_stacked = False
        if by:
            keys = frame[by].as_factor()
            check_cells(len(keys.levels) * len(columns), len(self.statistics))
            levels = keys.used_levels()
            is_stacked = (len(levels) + int(keys.missing.any())) * len(self.statistics) > _MOST_SIDE_BY_SIDE
            # A stacked group's title always starts with the variable's label.
            named = labels.level if is_stacked else labels.group
            groups = {named(by, level): keys.values == keys.levels.index(level) for level in levels}
            groups |= {Text("Missing"): keys.missing} if keys.missing.any() else {}
        titles = [_COUNTS.get(name) or _STATISTICS[name][0] for name in self.statistics]
        names = [heading(labels.exact.get(name) or Text(title)) for name, title in zip(self.statistics, titles)]
        if not by or not is_stacked:
            spanners = [(Cell(), *(heading(title, len(names), ruled=True) for title in groups))] if by else []
            head, body = (
                [*spanners, (Cell(), *names * len(groups))],
                self._blocks(columns, weights, [*groups.values()], labels),
            )
        else:
            head, body = [(Cell(), *names)], []
            for title, rows in groups.items():
                body.append(Block(title=labels.column(by) + ": " + title, rule_above=bool(body)))
                body += self._blocks(columns, weights, [rows], labels)
        return Table(
            tuple(head), tuple(body), subject="Summary statistics", notes=self._notes(columns, weighting, frame, labels)
        )

    def _notes(
        self, columns: dict[str, Vector], weighting: Expression | None, frame: Frame, labels: Labels
    ) -> tuple[Text, ...]:
        notes = [Text(f"The estimation sample of {counted(frame.rows, 'row')}.")] if self.model else []
        if weighting:
            notes.append("Weighted by " + labels.expression(weighting) + "; counts are not weighted.")
        if any(values.is_categorical for values in columns.values()) and "mean" in self.statistics:
            notes.append(Text("The mean of a category is its share."))
        return tuple(notes)
