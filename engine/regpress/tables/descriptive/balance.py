"""Group means and their differences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.results.terms import Labels
from regpress.models.standard_errors import StandardErrors
from regpress.notices.faults import Fault, blame
from regpress.spec.parts import Many, Word, key
from regpress.tables.base import DEFAULT_STARS, Probability
from regpress.tables.descriptive.comparisons import Comparer, Comparison, Controls
from regpress.tables.descriptive.variables import (
    MOST_LEVELS,
    OfColumns,
    describable,
    masks_by_level,
    mean,
    standard_deviation,
    weights_of,
)
from regpress.tables.stars import Stars
from regpress.tables.table import Cell, RowBlock, Table, heading, line, ruled_off, stacked, stub
from regpress.tables.wording import all_of, errors_text, in_quotes, name_in_sentence
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text
from regpress.text.number_formats import MINUS

Shown = Literal["means", "base_mean", "differences", "p", "n"]
MOST_CATEGORIES = 500


class Balance(OfColumns):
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
    stars: Many[Probability] = key(DEFAULT_STARS, "The p-values below which stars are given.", max_length=6)

    def check(self) -> None:
        super().check()
        if self.show == ():
            raise Fault("nothing_to_show", "`show` is empty; list any of means, base_mean, differences, p and n")
        self.control_variables()

    def control_variables(self) -> list[str]:
        """The text of each variable in `controls`."""
        if not self.controls:
            return []
        with blame(self.controls[0]):
            return Controls.read(self.controls).variables()

    def variables(self, frame: Frame, inputs: Inputs) -> dict[str, Vector]:
        """By default, every column but those that the table's other keys use."""
        expressions = [*self.find(Expression), *(Expression.read(Word(own), {}) for own in self.control_variables())]
        used = {frame.name_of(self.by), *(name for expression in expressions for name in expression.tree.names())}
        return self.chosen(frame, inputs, [name for name in describable(frame) if name not in used])

    def content(self, inputs: Inputs) -> Table:
        return _Layout(self, inputs).table()


class BalanceRow(NamedTuple):
    """One row: a number, or the indicator of a category, which is missing wherever the row does not count."""

    label: Cell
    # The category's variable, for the title above its first row.
    title: Text
    values: Floats
    comparison: Comparison


def _groups(frame: Frame, by: Word) -> Vector:
    factor = frame[frame.name_of(by)].as_labels().as_factor()
    levels = factor.used_levels()
    if not 2 <= len(levels) <= MOST_LEVELS:
        raise Fault(
            "balance_groups",
            "{by} has {count:,} groups and a balance table takes 2 to {limit}; choose another column, or group it",
            by=by,
            count=len(levels),
            limit=MOST_LEVELS,
            at=by,
        )
    return factor.relevelled(levels)


def _check_categories(column: Vector) -> None:
    count = len(column.used_levels())
    if count > MOST_CATEGORIES:
        raise Fault(
            "too_many_categories",
            "it has {count:,} categories, each with a regression, and the limit is {limit}; group them or leave it out",
            count=count,
            limit=MOST_CATEGORIES,
        )


class _Layout:
    def __init__(self, spec: Balance, inputs: Inputs) -> None:
        frame = spec.frame(inputs)
        groups = _groups(frame, spec.by)
        self.spec = spec
        self.notation = spec.notation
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

    def _rows_of(self, name: str, column: Vector) -> list[BalanceRow]:
        label = self.labels.expression(name)
        with blame(self.spec, f"{name}: "):
            if not column.trusted().is_categorical:
                values = np.full(len(column), np.nan)
                values[self.counted] = column.take(self.counted).numbers()
                return [BalanceRow(stub(label), Text(), values, self.comparer.compare(values))]
            _check_categories(column)
            rows: list[BalanceRow] = []
            for level, is_level in masks_by_level(column).items():
                values = np.where(column.missing | ~self.counted, np.nan, is_level)
                cell = stub(self.labels.level(name, level), indented=True)
                rows.append(BalanceRow(cell, Text() if rows else label, values, self.comparer.compare(values)))
            return rows

    def _described(self) -> list[tuple[Text, Mask]]:
        """The groups whose means are shown, with their rows."""
        described: list[tuple[Text, Mask]] = []
        if "means" in self.show:
            described += zip(self.names, self.members)
        elif "base_mean" in self.show:
            described.append((self.names[0], self.members[0]))
        if self.spec.overall:
            described.append((self.labels.exact.get("overall") or phrase("tables.overall"), self.counted))
        return described

    def table(self) -> Table:
        headings = self._headings()
        body = []
        for variable in self.variables:
            if variable.title:
                body.append(RowBlock(title=variable.title))
            body.append(self._block(variable))
        joint_tests = self._joint_tests(len(headings)) if self.spec.joint_test else []
        body += ruled_off([*self._sizes(len(headings)), *joint_tests])
        return Table(
            ((Cell(), *map(heading, headings)),),
            tuple(body),
            subject=word("tables.balance"),
            legend=Stars(self.spec.stars).legend(self.notation) if "differences" in self.show else (),
            notes=self._notes(has_joint_test=bool(joint_tests)),
        )

    def _headings(self) -> list[Text]:
        base, *arms = self.names
        headings = [name for name, _ in self.described]
        if "differences" in self.show and len(arms) == 1:
            headings.append(phrase("tables.difference"))
        elif "differences" in self.show:
            headings += [arm + f" {MINUS} " + base for arm in arms]
        if "p" in self.show:
            headings.append(phrase("tables.column_p_value"))
        if "n" in self.show:
            headings.append(phrase("tables.n"))
        return headings

    def _block(self, variable: BalanceRow) -> RowBlock:
        # For each column of means or differences: the value, its spread and its stars.
        entries: list[tuple[float | None, float | None, str]] = []
        for _, members in self.described:
            rows = members & np.isfinite(variable.values)
            values = variable.values[rows]
            entries.append((mean(values, self.weights[rows]), standard_deviation(values, self.weights[rows]), ""))
        stars = Stars(self.spec.stars)
        for row in variable.comparison.differences if "differences" in self.show else ():
            entries.append((row.estimate, row.std_error, stars.of(row.p_value)) if row else (None, None, ""))
        notation = self.notation
        decimals = notation.enough_for(spread for _, spread, _ in entries)
        columns: list[tuple[Cell, ...]] = [
            (replace(notation.cell(value, decimals), stars=marks), notation.cell(spread, decimals, "()"))
            for value, spread, marks in entries
        ]
        if "p" in self.show:
            columns.append((notation.p_cell(self.comparer.p_value(variable.comparison)),))
        if "n" in self.show:
            columns.append((notation.count(_rows_compared(variable)),))
        return stacked(variable.label, columns)

    def _sizes(self, width: int) -> list[RowBlock]:
        """These are every row's numbers of observations only where no variable has gaps."""
        cells = [self.notation.count(members.sum(), centred=True) for _, members in self.described]
        if not cells:
            return []
        label = phrase("tables.group_size")
        if self.are_complete:
            label = self.labels.exact.get("nobs") or phrase("models.nobs")
        return [line(label, [*cells, *[Cell()] * (width - len(cells))])]

    def _joint_tests(self, width: int) -> list[RowBlock]:
        """Each group's test stands under its difference, or else under its means, or else in a row of its own."""
        values = [variable.values for variable in self.variables]
        tests = [self.comparer.joint_test(values, arm) for arm in range(1, len(self.names))]
        cells: list[tuple[Cell, ...]] = [self.notation.test_cells(*test) if test else () for test in tests]
        if not any(tests):
            return []

        def block(label: Text, start: int, own: Sequence[tuple[Cell, ...]]) -> RowBlock:
            return stacked(stub(label), [*[()] * start, *own, *[()] * (width - start - len(own))])

        if "differences" in self.show:
            return [block(phrase("tables.joint_test"), len(self.described), cells)]
        if "means" in self.show:
            return [block(phrase("tables.joint_test"), 1, cells)]
        start = min(len(self.described), width - 1)
        labels = [phrase("tables.joint_test_of", group=name) for name in self.names[1:]]
        return [block(label, start, [own]) for label, own in zip(labels, cells)]

    def _notes(self, *, has_joint_test: bool) -> tuple[Text, ...]:
        base = in_quotes(self.names[0])
        errors = errors_text([variable.comparison.fit.errors for variable in self.variables], self.labels)
        notes = []
        if self.described and self.spec.weights:
            notes.append(phrase("tables.weighted_means", weights=self.labels.expression(self.spec.weights)))
        elif self.described:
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
        if self.described and any(_rows_compared(own) < np.isfinite(own.values).sum() for own in self.variables):
            notes.append(phrase("tables.means_use_more_rows"))
        if has_joint_test:
            notes.append(phrase("tables.joint_test_note", base=base))
        tests_several = has_joint_test or ("p" in self.show and len(self.names) > 2)
        if tests_several and self.variables[0].comparison.fit.errors.draws:
            notes.append(phrase("tables.joint_tests_not_resampled"))
        return tuple(notes)


def _rows_compared(variable: BalanceRow) -> float | None:
    return variable.comparison.fit.statistics["nobs"]
