"""Group means and their differences."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.results.fit import Coefficient
from regpress.models.results.terms import Labels
from regpress.models.standard_errors import StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import WithStars
from regpress.tables.descriptive.comparisons import Comparer, Controls, VariableComparison
from regpress.tables.descriptive.variables import (
    MAX_LEVELS,
    OfColumns,
    check_counted_once,
    describable,
    masks_by_level,
    mean,
    standard_deviation,
    weights_of,
)
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import (
    BLANK,
    CellValues,
    NumberValue,
    Record,
    Tag,
    defined_values,
    number_value,
    single,
    statistic_with_p,
)
from regpress.tables.wording import cells_note, described_cells, errors_text, in_quotes, name_in_sentence
from regpress.text.catalogue import all_of, phrase, word
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS

Shown = Literal["means", "base_mean", "differences", "p", "n"]
MAX_CATEGORIES = 500
_MEAN_CELLS = CellPatterns.of("{mean}", "({sd})")
_DIFFERENCE_CELLS = CellPatterns.of("{estimate}{stars}", "({std_error})")
_FOOTER = Tag(ruled=True, rank=1)


class Balance(OfColumns, WithStars):
    """Each group's means, and their differences from the first group's."""

    by: Word = key(..., "The column of groups; its first level is the comparison group.")
    controls: Many[Word] = key((), "Terms, or `| strata`, that the differences control for, as in a formula.")
    show: Many[Shown] | None = key(
        None, "Any of means, base_mean, differences, p and n. By default means, differences, and n where it varies."
    )
    overall: bool = key(False, "Add the means of all groups together.")
    joint_test: bool = key(True, "False leaves out the test of all variables together.")
    weights: Expression | None = key(None, "Analytic weights.")
    se: StandardErrors = key(StandardErrors.model_construct(), "The differences' standard errors, as in a model.")

    def check(self) -> None:
        super().check()
        if self.show == ():
            raise Fault("nothing_to_show", "`show` is empty; list any of means, base_mean, differences, p and n")
        self.control_variables()

    def control_variables(self) -> list[str]:
        """Return the text of each variable in `controls`."""
        if not self.controls:
            return []
        with blame(self.controls[0]):
            return Controls.read(self.controls).variables()

    def variables(self, frame: Frame, inputs: Inputs) -> dict[str, Vector]:
        """Return the columns to compare, which by default are all but those that the table's other keys use."""
        expressions = [*self.find(Expression), *(Expression.read(Word(name), {}) for name in self.control_variables())]
        used = {frame.name_of(self.by), *(name for expression in expressions for name in expression.tree.names())}
        return self.chosen(frame, inputs, [name for name in describable(frame) if name not in used])

    def values(self, inputs: Inputs) -> TaggedValues:
        return _BalanceValues(self, inputs).tagged()


class BalanceRow(NamedTuple):
    """One row: a number, or the indicator of a category, which is missing wherever the row does not count."""

    tags: dict[str, Tag]
    values: Floats
    comparison: VariableComparison


def _groups(frame: Frame, by: Word) -> Vector:
    factor = frame[frame.name_of(by)].as_labels().as_factor()
    levels = factor.used_levels()
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise Fault(
            "balance_groups",
            "{by} has {count:,} groups and a balance table takes 2 to {limit}; choose another column, or group it",
            by=by,
            count=len(levels),
            limit=MAX_LEVELS,
            at=by,
        )
    return factor.relevelled(levels)


def _check_categories(column: Vector) -> None:
    count = len(column.used_levels())
    if count > MAX_CATEGORIES:
        raise Fault(
            "too_many_categories",
            "it has {count:,} categories, each with a regression, and the limit is {limit}; group them or leave it out",
            count=count,
            limit=MAX_CATEGORIES,
        )


class _BalanceValues:
    """Computes the means, differences and tests of one balance table."""

    def __init__(self, spec: Balance, inputs: Inputs) -> None:
        frame = spec.frame(inputs)
        check_counted_once(frame, (), "compare groups that do not overlap, or `filter` to one subset")
        groups = _groups(frame, spec.by)
        self.spec = spec
        self.labels: Labels = spec.labelling(inputs, frame.labels)
        self.weights = weights_of(spec.weights, frame, inputs)
        self.counted = ~groups.missing & (self.weights > 0)
        self.names = [self.labels.group(frame.name_of(spec.by), level) for level in groups.levels]
        self.members = [rows & self.counted for rows in masks_by_level(groups).values()]
        controls = Controls.read(spec.controls)
        self.comparer = Comparer(frame, groups, controls, spec.se, spec.weights, inputs.params, inputs.warn)
        self.variables = [row for named in spec.variables(frame, inputs).items() for row in self._rows_of(*named)]
        self.are_complete = all(_rows_compared(variable) == self.counted.sum() for variable in self.variables)
        self.show: Sequence[str] = spec.show or ("means", "differences")
        if spec.show is None and not self.are_complete:
            self.show = ("means", "differences", "n")
        self.described = self._described()
        self.cells = spec.cells_or(_MEAN_CELLS, ("mean", "sd", "n"))
        spec.check_effect("cells", self.described, "is for the groups' means, which `show` leaves out")
        self.columns = [Tag(heading, rank=rank) for rank, heading in enumerate(self._headings())]

    def _rows_of(self, name: str, column: Vector) -> list[BalanceRow]:
        variable = Tag(self.labels.expression(name), (name,))
        with blame(self.spec, f"{name}: "):
            if not column.trusted().is_categorical:
                values = np.full(len(column), np.nan)
                values[self.counted] = column.take(self.counted).numbers()
                return [BalanceRow({"variable": variable}, values, self.comparer.compare(values))]
            _check_categories(column)
            rows: list[BalanceRow] = []
            for level, is_level in masks_by_level(column).items():
                values = np.where(column.missing | ~self.counted, np.nan, is_level)
                tags = {"variable": variable, "level": Tag(self.labels.level(name, level), (level,))}
                rows.append(BalanceRow(tags, values, self.comparer.compare(values)))
            return rows

    def _described(self) -> list[tuple[Text, Mask]]:
        """Return the groups whose means are shown, with their rows."""
        described: list[tuple[Text, Mask]] = []
        if "means" in self.show:
            described += zip(self.names, self.members)
        elif "base_mean" in self.show:
            described.append((self.names[0], self.members[0]))
        if self.spec.overall:
            described.append((self.labels.exact.get("overall") or phrase("tables.overall"), self.counted))
        return described

    def tagged(self) -> TaggedValues:
        records = [record for row in self.variables for record in self._records(row.tags, self._contents(row))]
        records += self._sizes()
        joint_tests = self._joint_tests() if self.spec.joint_test else []
        layout = Layout(rows=["section", "variable", "level"], columns=["column"], cells=self.cells)
        notes = self._notes(has_joint_test=bool(joint_tests))
        return TaggedValues([*records, *joint_tests], layout, word("tables.balance"), notes)

    def _records(self, row: Mapping[str, Tag], contents: Sequence[CellValues], start: int = 0) -> list[Record]:
        """Return the records of one row's neighbouring cells, from the column at `start` on."""
        return [Record({**row, "column": column}, content) for column, content in zip(self.columns[start:], contents)]

    def _headings(self) -> list[Text]:
        base, *arms = self.names
        headings = [self.spec.headed(name, members.sum()) for name, members in self.described]
        if "differences" in self.show and len(arms) == 1:
            headings.append(phrase("tables.difference"))
        elif "differences" in self.show:
            headings += [arm + f" {MINUS} " + base for arm in arms]
        if "p" in self.show:
            headings.append(phrase("tables.column_p_value"))
        if "n" in self.show:
            headings.append(phrase("tables.n"))
        return headings

    def _contents(self, variable: BalanceRow) -> list[CellValues]:
        """Return the values of a variable's cells, in the order of the columns."""
        contents = []
        for _, members in self.described:
            rows = members & np.isfinite(variable.values)
            values, weights = variable.values[rows], self.weights[rows]
            spread = standard_deviation(values, weights)
            numbers = {
                "mean": NumberValue(mean(values, weights)),
                "sd": NumberValue(spread),
                "n": NumberValue(len(values), "count"),
            }
            contents.append(CellValues(defined_values(numbers), must_show=spread))
        for difference in variable.comparison.differences if "differences" in self.show else ():
            row = difference or Coefficient("")
            numbers = {
                "estimate": number_value(row.estimate),
                "std_error": number_value(row.std_error),
                "p_value": number_value(row.p_value, "p_value"),
            }
            contents.append(CellValues(defined_values(numbers), _DIFFERENCE_CELLS, must_show=row.std_error))
        if "p" in self.show:
            contents.append(single(number_value(self.comparer.p_value(variable.comparison), "p_value")))
        if "n" in self.show:
            contents.append(single(number_value(_rows_compared(variable), "count")))
        return contents

    def _sizes(self) -> list[Record]:
        """Return the groups' sizes, which are every row's numbers of observations only where no variable has gaps."""
        label = phrase("tables.group_size")
        if self.are_complete:
            label = self.labels.exact.get("nobs") or phrase("models.nobs")
        sizes = [single(number_value(members.sum(), "count"), "center") for _, members in self.described]
        return self._records({"section": _FOOTER, "variable": Tag(label, ("nobs",))}, sizes)

    def _joint_tests(self) -> list[Record]:
        """Return each group's test: under its difference, or else under its means, or else in a row of its own."""
        values = [variable.values for variable in self.variables]
        tests = [self.comparer.joint_test(values, arm) for arm in range(1, len(self.names))]
        if not any(tests):
            return []
        contents = [statistic_with_p(*test) if test else BLANK for test in tests]

        def row(label: Text) -> dict[str, Tag]:
            return {"section": _FOOTER, "variable": Tag(label, ("joint_test",))}

        if "differences" in self.show or "means" in self.show:
            start = len(self.described) if "differences" in self.show else 1
            return self._records(row(phrase("tables.joint_test")), contents, start)
        start = min(len(self.described), len(self.columns) - 1)
        return [
            record
            for name, content in zip(self.names[1:], contents)
            for record in self._records(row(phrase("tables.joint_test_of", group=name)), [content], start)
        ]

    def _notes(self, *, has_joint_test: bool) -> tuple[Text, ...]:
        base = in_quotes(self.names[0])
        errors = errors_text([variable.comparison.fit.errors for variable in self.variables], self.labels)
        notes = []
        has_usual_means = self.described and self.cells is _MEAN_CELLS
        if self.cells is not _MEAN_CELLS and not self.cells.has_headings:
            notes.append(cells_note(described_cells(self.cells, lambda name: phrase(f"tables.{name}"))))
        if has_usual_means and self.spec.weights:
            notes.append(phrase("tables.weighted_means", weights=self.labels.expression(self.spec.weights)))
        elif has_usual_means:
            notes.append(phrase("tables.means"))
        elif self.spec.weights:
            notes.append(phrase("tables.weighted_summary", weights=self.labels.expression(self.spec.weights)))
        if "differences" in self.show:
            notes.append(phrase("tables.differences", base=base, errors=errors))
        elif "p" in self.show or has_joint_test:
            notes.append(phrase("tables.tests_use", errors=errors))
        if self.spec.controls:
            names = [name_in_sentence(name, self.labels) for name in self.spec.control_variables()]
            notes.append(phrase("tables.controls", controls=all_of(names)))
        if "p" in self.show:
            notes.append(phrase("tables.p_of_difference" if len(self.names) == 2 else "tables.p_of_differences"))
        if self.described and any(_rows_compared(row) < np.isfinite(row.values).sum() for row in self.variables):
            notes.append(phrase("tables.means_use_more_rows"))
        if has_joint_test:
            notes.append(phrase("tables.joint_test_note", base=base))
        tests_several = has_joint_test or ("p" in self.show and len(self.names) > 2)
        if tests_several and self.variables[0].comparison.fit.errors.draws:
            notes.append(phrase("tables.joint_tests_not_resampled"))
        return tuple(notes)


def _rows_compared(variable: BalanceRow) -> float | None:
    return variable.comparison.fit.statistics["nobs"]
