"""Descriptive statistics, a row for each column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, get_args

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.steps import run_steps
from regpress.data.steps.base import StepContext
from regpress.data.steps.rows import Filter
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.results.terms import Labels
from regpress.models.standard_errors import StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, ModelName, Word, key
from regpress.tables.descriptive.groups import combinations, grouping, without_lone_groups
from regpress.tables.descriptive.summary_comparisons import Compared, GroupComparer, GroupSet, check_group_count
from regpress.tables.descriptive.summary_design import check_survey_keys, design_notes, survey_of
from regpress.tables.descriptive.summary_patterns import (
    LEVEL_PATTERNS,
    given_patterns,
    medical_decimals,
    usual_pattern,
    yes_as_true,
)
from regpress.tables.descriptive.summary_values import SummaryVariable
from regpress.tables.descriptive.variables import (
    OfColumns,
    check_counted_once,
    describable,
    statistic_title,
    usual_decimals,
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
_PATTERN_VALUES = (*get_args(SummaryStatistic), "percent", "std_error")


class Described(NamedTuple):
    """The rows that a summary describes, the columns that it shows unless told otherwise, and its weights."""

    frame: Frame
    usual: list[str]
    weights: Expression | None
    se: StandardErrors
    # The rows before `where` or a model chose among them. A survey's units are counted there.
    whole: Frame


class Group(NamedTuple):
    """Some of the rows, with their tags as columns and their title as a panel."""

    tags: dict[str, Tag]
    title: Text
    rows: Mask
    # Whether it is one value of the last column of `by`, and not the missing values or all the rows.
    is_compared: bool = False


class Summary(OfColumns):
    """Descriptive statistics. A factor has a row for each level, whose mean is its share."""

    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = {"apa": {}, "medical": {"digits": 1, "column_n": True}}

    statistics: Many[SummaryStatistic] = key(("n", "mean", "sd", "min", "median", "max"), "In order.", min_length=1)
    by: Many[Word] = key(
        (), "Describe each group of these columns. All but the last become spanning headings.", max_length=3
    )
    overall: bool = key(False, "With `by`: describe all groups together as well.")
    compare: Many[Compared] = key((), "With `by`: columns that compare its groups, of p_value and smd.")
    missing_rows: bool | None = key(
        None, "Count each variable's gaps in a row under it. By default, with `cells` or `style: medical`."
    )
    where: Expression | None = key(None, "Describe only these rows. Unlike a `filter`, it keeps a survey's design.")
    weights: Expression | None = key(None, "Analytic weights; tests and standard errors take them as a survey's.")
    se: StandardErrors = key(
        StandardErrors.model_construct(), "A survey's `cluster` and `strata`, for tests and for {std_error}."
    )
    model: ModelName | None = key(None, "In place of `data`: the rows, variables and weights that this model used.")

    def check(self) -> None:
        super().check()
        if self.model and self.data:
            raise Fault("model_with_data", "`model` brings its own rows; remove `data`")
        self.check_effect("overall", self.by, "adds all the groups of `by` together")
        self.check_effect("compare", self.by or not self.compare, "compares the groups of `by`")
        if self.sets_itself("se"):
            self.check_effect("se", self._uses_errors, "is for `compare: p_value` and for {std_error} in `cells`")
            check_survey_keys(self.se)
        self.check_effect("statistics", not self.sets_itself("cells"), "gives way to the statistics that `cells` names")

    @property
    def _uses_errors(self) -> bool:
        return "p_value" in self.compare or "std_error" in self.cells_or(ONE_VALUE, _PATTERN_VALUES).names

    def values(self, inputs: Inputs) -> TaggedValues:
        described = self.described(inputs)
        frame, _, weighting, se, whole = described
        labels = self.labelling(inputs, frame.labels)
        columns = self.variables(described, inputs)
        weights = weights_of(weighting, frame, inputs)
        survey = survey_of(se, weighting, frame, whole, inputs) if self._uses_errors else None
        columns, patterns = self._with_patterns(columns, frame, weights)
        groups = self._groups(
            frame,
            weights,
            labels,
            rows=len(columns),
            needs_heading=bool(patterns) and not any(cells.has_headings for cells in patterns.values()),
        )
        # Without a pattern, each statistic is a column.
        usual = CellPatterns(
            tuple(
                (statistic_title(name, labels, self.style), CellPatterns.of_value(name).columns[0][1])
                for name in self.statistics
            )
        )
        width = len(next(iter(patterns.values()), usual).columns)
        is_too_wide = (width > 1 or not patterns) and len(groups) * width > _MAX_SIDE_BY_SIDE
        is_in_panels = bool(self.by) and is_too_wide and not self.compare
        dimensions = [f"by {position}" for position in range(len(self.by) or 1)]
        comparer = self._comparer(frame, groups, dimensions[-1], labels, inputs)
        counts_gaps = bool(patterns) if self.missing_rows is None else self.missing_rows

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
                cells, decimals = patterns.get(name, usual), self._decimals(column, weights)
                variable = SummaryVariable(
                    name, column.trusted(), weights, survey, cells, labels, decimals, counts_gaps
                )
                check_cells(len(variable.levels), len(groups) * width)
                for index, group in enumerate(groups):
                    records += variable.records(group.rows, panels[index] if is_in_panels else group.tags)
                comparer.add(variable)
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
            *(design_notes(se, labels) if survey else ()),
            *comparer.notes(),
        ]
        return TaggedValues([*records, *comparer.records()], layout, word("tables.summary"), notes)

    def _with_patterns(
        self, columns: dict[str, Vector], frame: Frame, weights: Floats
    ) -> tuple[dict[str, Vector], dict[str, CellPatterns]]:
        """Return the columns as they are shown, and the pattern of each. There are none if `statistics` are shown."""
        cells = self.cells_or(ONE_VALUE, _PATTERN_VALUES)
        is_medical = self.style == "medical"
        if cells is ONE_VALUE:
            is_by_statistic = not is_medical or bool(self.given("statistics"))
        else:
            is_by_statistic = self.sets_itself("statistics") and not self.sets_itself("cells")
        if is_by_statistic:
            return columns, {}
        given = {} if cells is ONE_VALUE else given_patterns(cells, columns, frame, is_strict=self.sets_itself("cells"))
        if is_medical:
            columns = {name: column if name in given else yes_as_true(column) for name, column in columns.items()}
        return columns, {
            name: given.get(name) or usual_pattern(column, weights, given.get(""), is_medical=is_medical)
            for name, column in columns.items()
        }

    def _decimals(self, column: Vector, weights: Floats) -> int:
        usual = usual_decimals(column, self.notation)
        if self.style != "medical" or self.given("digits") or column.is_categorical:
            return usual
        return medical_decimals(column, weights, usual)

    def _comparer(
        self, frame: Frame, groups: list[Group], dimension: str, labels: Labels, inputs: Inputs
    ) -> GroupComparer:
        """Return what compares the groups of the last column of `by`, within each group of the others."""
        compare = tuple(dict.fromkeys(self.compare)) if self.by else ()
        within: dict[tuple[tuple[str, Tag], ...], list[Mask]] = {}
        if compare:
            outer = [frame.name_of(name) for name in self.by[:-1]]
            check_counted_once(frame, outer, "remove `compare`, or compare groups that do not overlap")
            for group in (group for group in groups if group.is_compared):
                within.setdefault(tuple(group.tags.items())[:-1], []).append(group.rows)
            check_group_count(self.by[-1], max(map(len, within.values()), default=0))
        sets = [GroupSet.of(dict(tags), rows) for tags, rows in within.items()]
        # The columns follow those of all the groups.
        tags: dict[str, Tag] = {
            name: Tag(labels.exact.get(name) or phrase(f"tables.column_{name}"), (name,), len(groups) + index)
            for index, name in enumerate(compare)
        }
        return GroupComparer(sets, dimension, tags, max(self.digits, 2), inputs.warn)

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
            by_dimension = {f"by {index}": tag for index, tag in enumerate(tags)}
            groups.append(Group(by_dimension, title, positions == position, not frame[names[-1]].missing[row]))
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
        title = partial(statistic_title, labels=labels, style=self.style)
        users: dict[Text, list[Text]] = {}
        for name, cells in sorted(patterns.items(), key=lambda pair: pair[1] in LEVEL_PATTERNS):
            user = phrase("tables.categories") if cells in LEVEL_PATTERNS else name_in_sentence(name, labels)
            users.setdefault(described_cells(cells, title), []).append(user)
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
        frame, usual, weighting, se, _ = described
        design = [se.strata, *se.cluster] if self._uses_errors else []
        skipped = [name for expression in (weighting, *design) if expression for name in expression.tree.names()]
        skipped += map(frame.name_of, self.by)
        return self.chosen(frame, inputs, [name for name in usual if name in frame.columns and name not in skipped])

    def described(self, inputs: Inputs) -> Described:
        if self.model is None:
            frame = self.frame(inputs)
            chosen = self._rows_where(frame, inputs)
            return Described(chosen, describable(chosen), self.weights, self.se, frame)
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
        model = fits[0].model
        frame = self._rows_where(self.stepped(whole.take(used), inputs), inputs)
        se = self.se if self.given("se") else model.se
        return Described(frame, usual, self.weights or model.weights, se, whole)

    def _rows_where(self, frame: Frame, inputs: Inputs) -> Frame:
        if self.where is None:
            return frame
        keep = Filter.model_construct(filter=(self.where,))
        return run_steps((keep,), frame, StepContext(inputs.params, inputs.warn, {}))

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
