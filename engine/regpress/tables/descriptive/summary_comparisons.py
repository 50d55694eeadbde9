"""The columns of a summary's `compare`: a test and a standardized difference for each variable."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, Self

import numpy as np

from regpress.analyses.comparison import classical, survey
from regpress.analyses.comparison.classical import MIN_EXPECTED, GroupTest
from regpress.analyses.comparison.fisher import TooManyTables
from regpress.expressions.vector import Floats, Ints, Mask
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.tables.descriptive.summary_values import SummaryVariable
from regpress.tables.descriptive.variables import MAX_LEVELS, mean, standard_deviation
from regpress.tables.values import Record, Tag, number_value, single
from regpress.tables.wording import sentence
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

Compared = Literal["p_value", "smd"]
MAX_CATEGORIES = 100


class GroupSet(NamedTuple):
    """Groups that are compared with each other."""

    # Those of the headings that span them.
    tags: Mapping[str, Tag]
    # Each row's group, or -1 if it is in none of them.
    codes: Ints

    @classmethod
    def of(cls, tags: Mapping[str, Tag], groups: Sequence[Mask]) -> Self:
        return cls(tags, np.select(groups, range(len(groups)), -1))


def check_group_count(by: str, count: int) -> None:
    if not 2 <= count <= MAX_LEVELS:
        raise Fault(
            "compared_groups",
            "`compare` takes 2 to {limit} groups, and {by} has {count:,}; choose another column, or remove `compare`",
            by=by,
            count=count,
            limit=MAX_LEVELS,
            at=by,
        )


def _difference_of_means(first: tuple[float, float], second: tuple[float, float]) -> float:
    """Return the absolute difference of two means, over the root of the mean variance. Each comes with its SD."""
    spread = np.sqrt((first[1] ** 2 + second[1] ** 2) / 2)
    return float(abs(first[0] - second[0]) / spread) if spread > 1e-14 * abs(first[0]) else np.nan


def _difference_of_shares(first: Floats, second: Floats) -> float:
    """Return Yang and Dalton's (2012) Mahalanobis distance between two groups' shares of the same categories."""
    covariance = sum(np.diag(shares) - np.outer(shares, shares) for shares in (first, second)) / 2
    difference = first - second
    solution = np.linalg.lstsq(covariance, difference, rcond=1e-12)[0]
    # Where the groups have no category in common, the distance is infinite.
    return float(np.sqrt(abs(difference @ solution))) if first @ second > 0 else np.nan


def standardized_difference(values: Floats, groups: Ints, weights: Floats, *, are_categories: bool) -> float:
    """Return the absolute standardized difference, averaged over all pairs of the groups that occur."""
    members = [groups == group for group in np.unique(groups)]
    if len(members) < 2 or not np.isfinite(values).all():
        return np.nan
    if are_categories:
        levels, codes = np.unique(values, return_inverse=True)
        shares = [np.bincount(codes[rows], weights[rows], len(levels)) / weights[rows].sum() for rows in members]
        return float(np.mean([_difference_of_shares(*pair) for pair in combinations(shares, 2)]))
    moments = [(mean(values[rows], weights[rows]), standard_deviation(values[rows], weights[rows])) for rows in members]
    return float(np.mean([_difference_of_means(*pair) for pair in combinations(moments, 2)]))


def _compares_ranks(variable: SummaryVariable) -> bool:
    """Return whether the pattern shows a median, and no mean before it."""
    return next((name for name in variable.cells.names if name in ("mean", "median")), "") == "median"


class GroupComparer:
    """Collects the records and the notes of `compare`. `columns` has the tag of each column that is asked for."""

    def __init__(
        self, sets: Sequence[GroupSet], dimension: str, columns: Mapping[str, Tag], decimals: int, warn: Warn
    ) -> None:
        self.sets = sets
        self.dimension = dimension
        self.columns = columns
        self.decimals = decimals
        self.warn = warn
        # Each record, with the name of its test, or "" if it has none.
        self._found: list[tuple[Record, str]] = []
        self._has_gaps = False

    def add(self, variable: SummaryVariable) -> None:
        """Compare one variable's values within each set of groups."""
        if not self.columns:
            return
        if len(variable.levels) > MAX_CATEGORIES:
            wording = "{column} has {count:,} categories, and `compare` takes {limit}; group them, or leave it out"
            raise Fault(
                "too_many_to_compare", wording, column=variable.name, count=len(variable.levels), limit=MAX_CATEGORIES
            )
        in_a_group = np.any([codes >= 0 for _, codes in self.sets], axis=0)
        self._has_gaps |= bool(variable.weights[~(variable.has_value & in_a_group)].any())
        for outer, codes in self.sets:
            rows = variable.has_value & (codes >= 0)
            values, groups = variable.column.values[rows], codes[rows]
            for name, tag in self.columns.items():
                test = ""
                if name == "smd":
                    weights = variable.weights[rows]
                    size = standardized_difference(values, groups, weights, are_categories=variable.is_counted)
                    value = number_value(size, "fixed", self.decimals)
                else:
                    test, result = self._test(variable, rows, groups)
                    value = number_value(result.p_value, "p_value")
                tags = {**outer, self.dimension: tag, "variable": variable.tag}
                content = single(value)._replace(keeps_decimals=True)
                self._found.append((Record(tags, content), test if content.values else ""))

    def _test(self, variable: SummaryVariable, rows: Mask, groups: Ints) -> tuple[str, GroupTest]:
        """Return the name and the result of the test that suits what the table shows of the variable."""
        values = variable.column.values[rows]
        samples = classical.samples_of(values, groups)
        if len(samples) < 2:
            return "", GroupTest()
        are_two = len(samples) == 2
        if variable.survey:
            design = variable.survey.take(rows)
            if variable.is_counted:
                return "rao_scott", survey.rao_scott_test(values, groups, design, variable.survey.df)
            if _compares_ranks(variable):
                return "survey_wilcoxon" if are_two else "survey_kruskal", survey.rank_test(values, groups, design)
            return "survey_t" if are_two else "survey_anova", survey.mean_test(values, groups, design)
        if variable.is_counted:
            return self._test_of_counts(variable.name, classical.counts_of(values, groups))
        if _compares_ranks(variable) and are_two:
            return "wilcoxon", classical.rank_sum_test(*samples)
        if _compares_ranks(variable):
            return "kruskal", classical.kruskal_test(samples)
        return (
            ("t", classical.t_test(samples[0], samples[1])) if are_two else ("anova", classical.one_way_anova(samples))
        )

    def _test_of_counts(self, name: str, table: Ints) -> tuple[str, GroupTest]:
        if classical.expected_counts(table).min() < MIN_EXPECTED:
            try:
                return "fisher", classical.fisher_test(table)
            except TooManyTables:
                wording = (
                    "{column} has rare categories and is too large for Fisher's exact test, so the table shows and "
                    "names the chi-squared test, which may be inexact; merge the rare categories"
                )
                self.warn(Notice("fisher_too_large", wording, column=name))
        return "chi_squared", classical.chi_squared_test(table, is_corrected=False)

    @property
    def _tests(self) -> set[str]:
        return {test for _, test in self._found if test}

    def records(self) -> list[Record]:
        """Return the records. If the tests differ, each p-value has a lettered note that names its own."""
        are_marked = len(self._tests) > 1
        return [
            Record(tags, content._replace(footnote=sentence(phrase(f"tables.test_{test}"))))
            if test and are_marked
            else Record(tags, content)
            for (tags, content), test in self._found
        ]

    def notes(self) -> list[Text]:
        notes = []
        if len(self._tests) == 1:
            notes.append(phrase("tables.one_test", test=phrase(f"tables.test_{self._tests.pop()}")))
        if "smd" in self.columns:
            has_more = any(codes.max() > 1 for _, codes in self.sets)
            notes.append(phrase("tables.smd_of_pairs" if has_more else "tables.smd_note"))
        if self._has_gaps:
            notes.append(phrase("tables.compared_without_missing"))
        if not all(content.values for (_, content), _ in self._found):
            notes.append(phrase("tables.not_comparable"))
        return notes
