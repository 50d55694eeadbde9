"""Tests for independent rows or for pairs, with R's defaults. A test that the data cannot give has no p-value."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np
from scipy import special

from regpress.analyses.comparison.fisher import conditional_odds_ratio, fisher_p_value
from regpress.expressions.vector import Floats, Ints
from regpress.models.results.inference import infer

# Cochran's rule: with fewer rows expected in a cell, the chi-squared distribution may be a poor guide.
MIN_EXPECTED = 5
# From this many values, R's Wilcoxon tests use the normal approximation.
_MIN_FOR_APPROXIMATION = 50


class GroupTest(NamedTuple):
    """The result of one test. A number that it does not have is NaN."""

    statistic: float = nan
    # An F test has `df1` and `df2` in place of `df`.
    df: float = nan
    df1: float = nan
    df2: float = nan
    p_value: float = nan
    estimate: float = nan
    conf_low: float = nan
    conf_high: float = nan
    effect_size: float = nan


def samples_of(values: Floats, groups: Ints) -> list[Floats]:
    """Return the values of each group that occurs, in the order of the groups."""
    return [values[groups == group] for group in np.unique(groups)]


def counts_of(rows: Ints | Floats, columns: Ints | Floats) -> Ints:
    """Return the table of counts over the values that occur."""
    from scipy.stats.contingency import crosstab

    return crosstab(rows, columns).count


def expected_counts(table: Ints | Floats) -> Floats:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def f_test(statistic: float, df1: float, df2: float) -> GroupTest:
    return GroupTest(statistic, df1=df1, df2=df2, p_value=special.fdtrc(df1, df2, statistic))


def _t_test(estimate: float, variance: float, df: float, confidence: float, effect_size: float) -> GroupTest:
    test = infer(np.array([estimate]), np.sqrt([variance]), df, confidence)
    numbers = {name: float(values[0]) for name, values in test._asdict().items()}
    return GroupTest(df=df, estimate=estimate, effect_size=effect_size, **numbers)


def _varies(values: Floats) -> bool:
    """Return whether the values are finite, and differ by more than rounding error."""
    return bool(np.isfinite(values).all() and np.ptp(values) > 1e-14 * np.abs(values).max())


def _squares(values: Floats) -> float:
    return float(((values - values.mean()) ** 2).sum())


def t_test(first: Floats, second: Floats, confidence: float = 0.95, *, equal_variances: bool = False) -> GroupTest:
    """Return Welch's or Student's test of the first mean less the second, with Cohen's d."""
    sizes = np.array([len(first), len(second)])
    is_finite = np.isfinite(first).all() and np.isfinite(second).all()
    if not is_finite or not (_varies(first) or _varies(second)) or (sizes.min() < 2 and not equal_variances):
        return GroupTest()
    squares = np.array([_squares(first), _squares(second)])
    df = sizes.sum() - 2
    pooled = squares.sum() / df
    variances = pooled / sizes
    if not equal_variances:
        variances = squares / (sizes - 1) / sizes
        df = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    difference = float(first.mean() - second.mean())
    return _t_test(difference, variances.sum(), df, confidence, difference / np.sqrt(pooled))


def paired_t_test(differences: Floats, confidence: float) -> GroupTest:
    """Return the test that the mean difference is zero, with Cohen's d of the differences."""
    if not _varies(differences):
        return GroupTest()
    size, mean, variance = len(differences), float(differences.mean()), float(differences.var(ddof=1))
    return _t_test(mean, variance / size, size - 1, confidence, mean / np.sqrt(variance))


def one_way_anova(samples: Sequence[Floats], *, equal_variances: bool = False) -> GroupTest:
    """Return Welch's (1951) or the classical F test of equal means, with eta squared."""
    values = np.concatenate(samples)
    if not _varies(values) or not (any if equal_variances else all)(map(_varies, samples)):
        return GroupTest()
    count = len(samples)
    sizes = np.array([len(sample) for sample in samples])
    means = np.array([sample.mean() for sample in samples])
    squares = np.array([_squares(sample) for sample in samples])
    between = sizes @ (means - values.mean()) ** 2
    if equal_variances:
        df = len(values) - count
        test = f_test(between / (count - 1) / (squares.sum() / df), count - 1, df)
    else:
        weights = sizes * (sizes - 1) / squares
        spread = weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1)
        imbalance = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
        test = f_test(spread / (1 + 2 * (count - 2) * imbalance), count - 1, 1 / (3 * imbalance))
    return test._replace(effect_size=between / _squares(values))


def rank_sum_test(first: Floats, second: Floats) -> GroupTest:
    """Return Wilcoxon's test, with the rank-biserial correlation. It is exact for small samples without ties."""
    from scipy.stats import mannwhitneyu

    distinct = len(np.unique(np.concatenate([first, second])))
    if distinct == 1:
        return GroupTest()
    is_exact = max(len(first), len(second)) < _MIN_FOR_APPROXIMATION and distinct == len(first) + len(second)
    statistic, p_value = mannwhitneyu(first, second, method="exact" if is_exact else "asymptotic")
    return GroupTest(statistic, p_value=p_value, effect_size=2 * statistic / (len(first) * len(second)) - 1)


def signed_rank_test(differences: Floats) -> GroupTest:
    """Return Wilcoxon's test for pairs, with the rank-biserial correlation. It is exact for few, without ties or 0."""
    from scipy.stats import rankdata, wilcoxon

    changes = differences[differences != 0]
    if not len(changes):
        return GroupTest()
    ranks = rankdata(np.abs(changes))
    is_exact = len(np.unique(ranks)) == len(differences) < _MIN_FOR_APPROXIMATION
    p_value = wilcoxon(changes, correction=True, method="exact" if is_exact else "asymptotic").pvalue
    statistic = ranks[changes > 0].sum()
    return GroupTest(statistic, p_value=p_value, effect_size=2 * statistic / ranks.sum() - 1)


def kruskal_test(samples: Sequence[Floats]) -> GroupTest:
    """Return Kruskal and Wallis's test, with epsilon squared."""
    from scipy.stats import kruskal

    values = np.concatenate(samples)
    if values.min() == values.max():
        return GroupTest()
    statistic, p_value = kruskal(*samples)
    return GroupTest(statistic, len(samples) - 1, p_value=p_value, effect_size=statistic / (len(values) - 1))


def pearson_statistic(table: Ints | Floats, correction: float = 0) -> float:
    expected = expected_counts(table)
    return float((np.maximum(np.abs(table - expected) - correction, 0) ** 2 / expected).sum())


def _cramers_v(table: Ints) -> float:
    return float(np.sqrt(pearson_statistic(table) / table.sum() / (min(table.shape) - 1)))


def chi_squared_test(table: Ints, *, is_corrected: bool) -> GroupTest:
    """Return Pearson's test, with Cramér's V. Yates's correction applies only to a 2 × 2 table."""
    df = (table.shape[0] - 1) * (table.shape[1] - 1)
    if not df:
        return GroupTest()
    statistic = pearson_statistic(table, 0.5 if is_corrected and df == 1 else 0)
    return GroupTest(statistic, df, p_value=special.chdtrc(df, statistic), effect_size=_cramers_v(table))


def fisher_test(table: Ints) -> GroupTest:
    """Return Fisher's exact test, with Cramér's V, or raise `TooManyTables`."""
    if min(table.shape) < 2:
        return GroupTest()
    return GroupTest(p_value=fisher_p_value(table), effect_size=_cramers_v(table))


def with_odds_ratio(test: GroupTest, table: Ints, confidence: float) -> GroupTest:
    """Return the test with a 2 × 2 table's conditional maximum likelihood odds ratio and its exact interval."""
    estimate, low, high = conditional_odds_ratio(table, confidence)
    return test._replace(estimate=estimate, conf_low=low, conf_high=high)


def mcnemar_test(first: Floats, second: Floats) -> GroupTest:
    """Return McNemar's test of paired categories, or Bowker's for more than two, with Cohen's g."""
    levels = np.unique(np.concatenate([first, second]))
    table = np.zeros((len(levels), len(levels)))
    np.add.at(table, (np.searchsorted(levels, first), np.searchsorted(levels, second)), 1)
    above = np.triu_indices(len(levels), 1)
    changes, gaps = (table + table.T)[above], np.abs(table - table.T)[above]
    if not len(changes) or not changes.all():
        return GroupTest()
    corrected = np.maximum(gaps - 1, 0) if len(levels) == 2 else gaps
    statistic, df = (corrected**2 / changes).sum(), len(changes)
    return GroupTest(statistic, df, p_value=special.chdtrc(df, statistic), effect_size=gaps.sum() / changes.sum() / 2)
