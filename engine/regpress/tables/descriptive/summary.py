"""Descriptive statistics, a row for each column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault, blame, unknown
from regpress.spec.parts import Many, ModelName, Word, key
from regpress.tables.descriptive.groups import combinations, grouping, without_lone_groups
from regpress.tables.descriptive.summary_values import SummaryVariable
from regpress.tables.descriptive.variables import (
    OfColumns,
    check_counted_once,
    describable,
    weights_of,
)
from regpress.tables.engine import check_cells
from regpress.tables.layout import HeadingRow, Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import ONE_VALUE, Tag
from regpress.tables.wording import cells_note, count_text, described_cells, name_in_sentence, with_value
from regpress.text.catalogue import all_of, phrase, word
from regpress.text.inline import Text, joined

SummaryStatistic = Literal["n", "missing", "distinct", "mean", "sd", "min", "q25", "median", "q75", "max", "sum"]
# With more columns than this, groups stand one under another.
_MAX_SIDE_BY_SIDE = 9
_NUMBER_CELLS = CellPatterns.of("{mean} ({sd})")
_LEVEL_CELLS = CellPatterns.of("{n} ({percent})")
# APA's symbols.
_SYMBOLS = {"mean": "*M*", "sd": "*SD*", "median": "*Mdn*"}


class Described(NamedTuple):
    """The rows that a summary describes, the columns that it shows unless told otherwise, and its weights."""

    frame: Frame
    usual: list[str]
    weights: Expression | None


class Group(NamedTuple):
    """Some of the rows, with their tags as columns and their title as a panel."""

    tags: dict[str, Tag]
    title: Text
    rows: Mask


class Summary(OfColumns):
    """Descriptive statistics. A factor has a row for each level, whose mean is its share."""

    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = {"apa": {}, "medical": {"digits": 1, "column_n": True}}

    statistics: Many[SummaryStatistic] = key(("n", "mean", "sd", "min", "median", "max"), "In order.", min_length=1)
    by: Many[Word] = key(
        (), "Describe each group of these columns. All but the last become spanning headings.", max_length=3
    )
    overall: bool = key(False, "With `by`: describe all groups together as well.")
    weights: Expression | None = key(None, "Analytic weights.")
    model: ModelName | None = key(None, "In place of `data`: the rows, variables and weights that this model used.")

    def check(self) -> None:
        super().check()
        if self.model and self.data:
            raise Fault("model_with_data", "`model` brings its own rows; remove `data`")
        self.check_effect("overall", self.by, "adds all the groups of `by` together")
        self.check_effect("statistics", not self.sets_itself("cells"), "gives way to the statistics that `cells` names")

    def styled(self) -> Self:
        """Return a copy with the style's keys. A table that lists its `statistics` keeps a column for each."""
        styled = super().styled()
        if self.style != "medical" or self.given("cells", "statistics"):
            return styled
        return styled.model_copy(update={"cells": _NUMBER_CELLS})

    def values(self, inputs: Inputs) -> TaggedValues:
        described = self.described(inputs)
        frame, _, weighting = described
        labels = self.labelling(inputs, frame.labels)
        columns = self.variables(described, inputs)
        weights = weights_of(weighting, frame, inputs)
        patterns = self._patterns(columns, frame)
        groups = self._groups(
            frame,
            weights,
            labels,
            rows=len(columns),
            needs_heading=bool(patterns) and not any(cells.has_headings for cells in patterns.values()),
        )
        # Without a pattern, each statistic is a column.
        usual = CellPatterns(
            tuple((self._name(name, labels), CellPatterns.of_value(name).columns[0][1]) for name in self.statistics)
        )
        width = len(next(iter(patterns.values()), usual).columns)
        is_in_panels = bool(self.by) and (width > 1 or not patterns) and len(groups) * width > _MAX_SIDE_BY_SIDE

        records = []
        panels = (
            [
                {"panel": Tag(self.headed(group.title, int(np.count_nonzero(weights[group.rows]))), rank=rank)}
                for rank, group in enumerate(groups)
            ]
            if is_in_panels
            else []
        )
        for name, column in columns.items():
            with blame(name):
                variable = SummaryVariable(
                    name, column.trusted(), weights, patterns.get(name, usual), labels, self.notation
                )
                check_cells(len(variable.levels), len(groups) * width)
                for index, group in enumerate(groups):
                    records += variable.records(group.rows, panels[index] if is_in_panels else group.tags)
        dimensions = [f"by {position}" for position in range(len(self.by) or 1)]
        layout = Layout(
            panels="panel",
            rows=["variable", "level"],
            columns=dimensions,
            headings=[HeadingRow(name, ruled=name != dimensions[-1] or not patterns) for name in dimensions],
            cells=usual,
        )
        notes = [
            *self._pattern_notes(patterns, labels),
            *self._notes(columns, patterns or dict.fromkeys(columns, usual), weighting, frame, labels),
        ]
        return TaggedValues(records, layout, word("tables.summary"), notes)

    def _name(self, statistic: str, labels: Labels) -> Text:
        if statistic in _SYMBOLS and self.style == "apa":
            return labels.exact.get(statistic) or Text(_SYMBOLS[statistic])
        return labels.exact.get(statistic) or phrase(f"tables.{statistic}")

    def _patterns(self, columns: Mapping[str, Vector], frame: Frame) -> dict[str, CellPatterns]:
        """Return each variable's pattern, or nothing if the table has no `cells`.

        The keys of a mapping are variables if they are the names of columns, and headings otherwise.
        """
        cells = self.cells_or(ONE_VALUE, (*get_args(SummaryStatistic), "percent"))
        if cells is ONE_VALUE or (self.sets_itself("statistics") and not self.sets_itself("cells")):
            return {}
        keys = [str(heading or "") for heading, _ in cells.columns]
        is_by_variable = any(name in columns for name in keys) or all(name in frame.columns for name in keys)
        if cells.has_headings and not is_by_variable:
            return dict.fromkeys(columns, cells)
        given = {name: CellPatterns(((None, lines),)) for name, (_, lines) in zip(keys, cells.columns)}
        for name, (heading, _) in zip(keys, cells.columns) if self.sets_itself("cells") else ():
            if name and name not in columns:
                raise unknown("variable of this table named", name, columns, heading)
        return {
            name: given.get(name) or (_LEVEL_CELLS if column.is_categorical else given.get("", _NUMBER_CELLS))
            for name, column in columns.items()
        }

    def _groups(self, frame: Frame, weights: Floats, labels: Labels, *, rows: int, needs_heading: bool) -> list[Group]:
        """Return the groups of `by` that occur, and then all the rows together if those are wanted."""
        names = [frame.name_of(name) for name in self.by]
        check_counted_once(frame, names, "add NAME to `by`")
        if self.overall:
            check_counted_once(frame, (), "remove `overall`, and add the subset `All: true`")
        groupings = without_lone_groups(
            [grouping(frame[name], partial(labels.group, name), is_sorted=True) for name in names]
        )
        first_rows, positions = combinations(groupings, frame.rows)
        check_cells(len(first_rows) * rows, len(self.statistics))
        groups = []
        for position, row in enumerate(first_rows.tolist() if names else ()):
            tags = [tags[codes[row]] for tags, codes in groupings]
            levels = [
                tag.label if frame[name].missing[row] else labels.level(name, tag.names[0])
                for name, tag in zip(names, tags)
            ]
            title = joined(", ", (with_value(labels.column(name), level) for name, level in zip(names, levels)))
            groups.append(Group({f"by {index}": tag for index, tag in enumerate(tags)}, title, positions == position))
        innermost = f"by {max(len(names) - 1, 0)}"
        if self.overall or not names:
            everything = labels.exact.get("overall") or phrase("tables.overall")
            tag = Tag(everything if names or needs_heading else Text(), ("overall",), rank=len(groups))
            groups.append(Group({innermost: tag}, everything, np.ones(frame.rows, dtype=bool)))
        for group in groups:
            tag = group.tags[innermost]
            group.tags[innermost] = replace(
                tag, label=self.headed(tag.label, int(np.count_nonzero(weights[group.rows])))
            )
        return groups

    def _pattern_notes(self, patterns: Mapping[str, CellPatterns], labels: Labels) -> list[Text]:
        """Return the note that says what the cells show, unless their headings do."""
        if not patterns or any(cells.has_headings for cells in patterns.values()):
            return []
        users: dict[Text, list[Text]] = {}
        for name, cells in sorted(patterns.items(), key=lambda pair: pair[1] is _LEVEL_CELLS):
            user = phrase("tables.categories") if cells is _LEVEL_CELLS else name_in_sentence(name, labels)
            users.setdefault(described_cells(cells, lambda statistic: self._name(statistic, labels)), []).append(user)
        # The pattern that most numbers have needs no list of them.
        usual = max(users, key=lambda text: len(set(users[text]) - {phrase("tables.categories")}))
        others = [
            phrase("tables.cells_for", cells=text, variables=all_of(list(dict.fromkeys(names))))
            for text, names in users.items()
            if text != usual
        ]
        return [cells_note(joined("; ", [usual, *others]))]

    def variables(self, described: Described, inputs: Inputs) -> dict[str, Vector]:
        """Return the columns to describe, which by default are the usual ones but for the groups and the weights."""
        frame, usual, weighting = described
        skipped = [*weighting.tree.names()] if weighting else []
        skipped += map(frame.name_of, self.by)
        return self.chosen(frame, inputs, [name for name in usual if name in frame.columns and name not in skipped])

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

    def _notes(
        self,
        columns: dict[str, Vector],
        patterns: Mapping[str, CellPatterns],
        weighting: Expression | None,
        frame: Frame,
        labels: Labels,
    ) -> tuple[Text, ...]:
        notes = []
        if self.model:
            notes.append(phrase("tables.estimation_sample", rows=count_text(frame.rows)))
        if weighting:
            notes.append(phrase("tables.weighted_summary", weights=labels.expression(weighting)))
        if any(column.is_categorical and "mean" in patterns[name].names for name, column in columns.items()):
            notes.append(phrase("tables.category_means"))
        return tuple(notes)
