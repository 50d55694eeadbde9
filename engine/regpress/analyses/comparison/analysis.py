"""`kind: comparison`: the t test, rank tests and tests of counts, between groups or within pairs."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from regpress.analyses.columns import Columns, numbers, stack
from regpress.analyses.comparison import classical
from regpress.analyses.comparison.classical import MIN_EXPECTED, GroupTest
from regpress.analyses.comparison.fisher import TooManyTables
from regpress.analyses.inputs import Inputs
from regpress.analyses.named_columns import columns_named
from regpress.analyses.of_rows import AnalysisOfRows
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.data.steps.combine import stacked
from regpress.expressions.vector import Floats, Ints, Vector, factor, number
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice, Warn
from regpress.spec.parts import Many, Word, key, without_effect

TestName = Literal["t", "anova", "wilcoxon", "kruskal", "chi_squared", "fisher"]
MAX_CATEGORIES = 1_000
_OF_COUNTS = ("chi_squared", "fisher")
# For each test of two groups, the one that takes more.
_FOR_MORE_GROUPS = {"t": "anova", "wilcoxon": "kruskal"}
# The name of each test's effect size.
_EFFECTS = {
    "t": "cohens_d",
    "paired_t": "cohens_dz",
    "anova": "eta_squared",
    "wilcoxon": "rank_biserial",
    "paired_wilcoxon": "rank_biserial",
    "kruskal": "epsilon_squared",
    "chi_squared": "cramers_v",
    "paired_chi_squared": "cohens_g",
    "fisher": "cramers_v",
}
# What prose calls each test's statistic. Fisher's test has none.
_SYMBOLS = {
    "t": "t",
    "paired_t": "t",
    "anova": "F",
    "wilcoxon": "W",
    "paired_wilcoxon": "V",
    "kruskal": "H",
    "chi_squared": "χ²",
    "paired_chi_squared": "χ²",
    "fisher": "",
}


def _truth_or_name(written: Any) -> Any:
    """Return True or False for a word that spells one. Any other word is a column's name."""
    return {"true": True, "yes": True, "false": False, "no": False}.get(str(written).lower(), written)


class Compared(NamedTuple):
    """One variable's values that are not missing, by group. If they are paired, each group has them in one order."""

    name: str
    values: Vector
    groups: Ints
    group_names: list[str]


class Comparison(AnalysisOfRows):
    """Tests whether a variable differs between groups or within pairs, and gives an effect size."""

    of: Many[Word] = key(..., "The columns to compare; each gives a row. Without `by`, a pair of them.", min_length=1)
    by: Word | None = key(None, "The column of groups.")
    test: TestName | None = key(None, "By default t or anova for numbers, and chi_squared for categories.")
    paired: Annotated[bool | Word, BeforeValidator(_truth_or_name)] = key(
        False, "The column that identifies a pair. True pairs two columns, or the two groups' rows in their order."
    )
    equal_variances: bool = key(False, "Student's t or the classical F, in place of Welch's.")
    confidence: float = key(0.95, "The level of the interval of a difference or an odds ratio.", gt=0, lt=1)

    def check(self) -> None:
        if self.by is None and not (self.paired is True and len(self.of) == 2):
            raise Fault(
                "comparison_without_groups",
                "name the column of groups under `by`; or, to compare two columns row by row, write "
                "`of: [after, before]` and `paired: true`",
            )
        if self.paired and self.test in ("anova", "kruskal", "fisher"):
            wording = "`test: {test}` is for independent groups; for pairs, choose t, wilcoxon or chi_squared"
            raise Fault("test_not_paired", wording, test=self.test)

    def rows(self, inputs: Inputs) -> Frame:
        frame = self.one_sample(inputs)
        rows = []
        for compared in self._compared(frame, inputs):
            with blame(self, f"{compared.name}: "):
                rows.append(self._row(compared, inputs.warn))
        columns = stack(rows)
        if self.equal_variances and not {"classical_t", "classical_anova"} & set(columns["test"].levels):
            raise without_effect("equal_variances", "is for the t or anova test of independent groups")
        if self.given("confidence") and "conf_low" not in columns:
            raise without_effect("confidence", "is for the interval of a t test, or of Fisher's test of two by two")
        symbols = [_SYMBOLS[str(test).removeprefix("classical_")] for test in columns["test"].texts()]
        return Frame(columns, provenance=Provenance(confidence=self.confidence, symbols=symbols))

    def _compared(self, frame: Frame, inputs: Inputs) -> Iterator[Compared]:
        columns = {name: column.trusted() for name, column in columns_named(self.of, frame, inputs).items()}
        if self.by is None:
            if len(columns) != 2:
                raise Fault("pair_of_columns", "without `by`, `of` is a pair of columns; name two different ones")
            name = " - ".join(columns)
            first = np.arange(frame.rows)
            yield _pairs(name, stacked(name, list(columns.values())), first, first + frame.rows, list(columns))
            return
        groups = next(iter(columns_named([self.by], frame, inputs).values())).trusted().as_labels().as_factor()
        groups = groups.relevelled(groups.used_levels())
        _check_categories(self.by, len(groups.levels))
        pairs = self._paired_rows(groups, frame) if self.paired else None
        for name, column in columns.items():
            if pairs:
                yield _pairs(name, column, *pairs, list(groups.levels))
            else:
                rows = ~column.missing & ~groups.missing
                yield Compared(name, column.take(rows), groups.codes[rows], groups.take(rows).used_levels())

    def _paired_rows(self, groups: Vector, frame: Frame) -> tuple[Ints, Ints]:
        """Return each pair's row in the first group, and its row in the second."""
        if len(groups.levels) != 2:
            wording = "pairs need two groups, and {by} has {count:,}; keep two with a `filter` step"
            raise Fault("paired_groups", wording, by=self.by, count=len(groups.levels), at=self.by)
        first, second = (np.flatnonzero(groups.values == code) for code in (0, 1))
        if not isinstance(self.paired, str):
            if len(first) != len(second):
                raise Fault(
                    "unequal_pairs",
                    "the groups have {first:,} and {second:,} rows, so they cannot be paired in order; name the "
                    "column that identifies a pair, as in `paired: id`",
                    first=len(first),
                    second=len(second),
                )
            return first, second
        identifiers = frame[frame.name_of(self.paired)]
        first, second = (rows[~identifiers.missing[rows]] for rows in (first, second))
        if any(len(np.unique(identifiers.values[rows])) < len(rows) for rows in (first, second)):
            raise Fault(
                "repeated_pair",
                "a value of {paired} has several rows in one group; make them one with a `summarize` step",
                paired=self.paired,
                at=self.paired,
            )
        _, in_first, in_second = np.intersect1d(
            identifiers.values[first], identifiers.values[second], return_indices=True
        )
        return first[in_first], second[in_second]

    def _row(self, compared: Compared, warn: Warn) -> Columns:
        name, column, groups, group_names = compared
        if len(group_names) < 2 or not len(column):
            wording = "fewer than two groups have values to compare; widen the data, or choose another column"
            raise InsufficientDataError("too_few_groups", wording)
        test: str = self.test or ("t" if len(group_names) == 2 else "anova")
        if not self.test and (column.is_categorical or column.kind == "logical"):
            test = "chi_squared"
        if test in _FOR_MORE_GROUPS and len(group_names) > 2:
            raise Fault(
                "test_of_two_groups",
                "`test: {test}` compares two groups, and there are {count:,}; write `test: {other}`, or keep two "
                "with a `filter` step",
                test=test,
                count=len(group_names),
                other=_FOR_MORE_GROUPS[test],
            )
        values = _values_for(test, column)
        if self.paired:
            result = self._test_of_pairs(test, *classical.samples_of(values, groups))
        elif test in _OF_COUNTS:
            result = self._test_of_counts(test, name, classical.counts_of(values, groups), warn)
        else:
            result = self._test_of_samples(test, classical.samples_of(values, groups))
        if np.isnan(result.p_value):
            wording = "its values are too few, too alike or infinite for this test; widen the data, or leave it out"
            raise InsufficientDataError("test_undefined", wording)
        full_name = f"paired_{test}" if self.paired else test
        variant = "classical_" if self.equal_variances and full_name in ("t", "anova") else ""
        contrast = {"contrast": factor([" - ".join(group_names)])} if test in _FOR_MORE_GROUPS else {}
        return {
            "variable": factor([name]),
            "test": factor([variant + full_name]),
            **contrast,
            "n": number(len(values) // 2 if self.paired else len(values)),
            **numbers({name: value for name, value in result._asdict().items() if not np.isnan(value)}),
            "effect": factor([_EFFECTS[full_name]]),
        }

    def _test_of_pairs(self, test: str, first: Floats, second: Floats) -> GroupTest:
        if test == "t":
            return classical.paired_t_test(first - second, self.confidence)
        if test == "wilcoxon":
            return classical.signed_rank_test(first - second)
        return classical.mcnemar_test(first, second)

    def _test_of_samples(self, test: str, samples: list[Floats]) -> GroupTest:
        if test == "t":
            return classical.t_test(samples[0], samples[1], self.confidence, equal_variances=self.equal_variances)
        if test == "anova":
            return classical.one_way_anova(samples, equal_variances=self.equal_variances)
        return classical.rank_sum_test(*samples) if test == "wilcoxon" else classical.kruskal_test(samples)

    def _test_of_counts(self, test: str, name: str, table: Ints, warn: Warn) -> GroupTest:
        if test == "chi_squared":
            if classical.expected_counts(table).min() < MIN_EXPECTED:
                wording = (
                    "a cell of {column} expects fewer than {least} rows, so its chi-squared test may be inexact; "
                    "write `test: fisher`, or merge rare categories"
                )
                warn(Notice("small_expected_count", wording, column=name, least=MIN_EXPECTED))
            return classical.chi_squared_test(table, is_corrected=True)
        try:
            result = classical.fisher_test(table)
        except TooManyTables:
            wording = "its table is too large for Fisher's exact test; write `test: chi_squared`, or merge categories"
            raise Fault("fisher_too_large", wording) from None
        return classical.with_odds_ratio(result, table, self.confidence) if table.shape == (2, 2) else result


def _pairs(name: str, column: Vector, first: Ints, second: Ints, group_names: list[str]) -> Compared:
    """Return the values in these pairs of rows, without the pairs that lack one."""
    is_whole = ~column.missing[first] & ~column.missing[second]
    rows = np.concatenate([first[is_whole], second[is_whole]])
    return Compared(name, column.take(rows), np.repeat([0, 1], is_whole.sum()), group_names)


def _values_for(test: str, column: Vector) -> Floats:
    """Return a column's values as the test reads them: as quantities, or as the codes of categories."""
    if test in _OF_COUNTS:
        _check_categories("it", len(np.unique(column.values)))
        return column.values
    if column.is_categorical and not column.value_labels:
        raise Fault(
            "test_needs_numbers",
            "`test: {test}` needs numbers, and these are categories; write `test: chi_squared`, or rank a factor's "
            "levels in their order with as.numeric()",
            test=test,
        )
    return column.numbers()


def _check_categories(name: str, count: int) -> None:
    if count > MAX_CATEGORIES:
        wording = "{name} has {count:,} different values, and the limit is {limit:,}; group them, as with cut()"
        raise Fault("too_many_to_compare", wording, name=name, count=count, limit=MAX_CATEGORIES)
