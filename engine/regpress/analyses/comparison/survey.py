"""Standard errors and tests for weighted, clustered or stratified rows, as in R's package survey."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regpress.analyses.comparison.classical import GroupTest, f_test, pearson_statistic
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Mask
from regpress.models.covariances.survey import stratified_covariance
from regpress.notices.limits import check_size

# A matrix whose condition number is beyond this is singular but for rounding.
_MAX_CONDITION = 1e12


@dataclass(frozen=True)
class SurveyRows:
    """Some rows of a survey, which are a subpopulation: its units that have none of them still count in the errors."""

    weights: Floats
    # Each row's stratum, and its primary sampling unit. No unit is in two strata.
    strata: Ints
    units: Ints
    # By stratum, the number of units in the whole survey.
    units_drawn: Ints

    def take(self, rows: Mask) -> Self:
        return replace(self, weights=self.weights[rows], strata=self.strata[rows], units=self.units[rows])

    @property
    def df(self) -> int:
        """The number of units less the number of strata, among the rows that have weight."""
        counted = self.weights > 0
        return len(np.unique(self.units[counted])) - len(np.unique(self.strata[counted]))

    def covariance(self, influence: Floats) -> Floats:
        """Return the covariance of the weighted totals of these columns."""
        units = Groups.of_values(self.units.astype(float))
        totals = np.column_stack([units.sum(self.weights * column) for column in influence.T])
        strata, codes = np.unique(self.strata[units.first_rows], return_inverse=True)
        # A stratum of one unit has no weight in these rows, and adds nothing whatever its number of units.
        return stratified_covariance(totals, codes, np.maximum(self.units_drawn[strata], 2))

    def std_error_of_mean(self, values: Floats) -> float:
        if self.df < 1:
            return np.nan
        influence = (values - np.average(values, weights=self.weights)) / self.weights.sum()
        return float(np.sqrt(max(self.covariance(influence[:, None]).item(), 0)))


def mean_test(values: Floats, groups: Ints, survey: SurveyRows) -> GroupTest:
    """Return the Wald test of equal means: `svyttest` for two groups, and `regTermTest` for more."""
    by_group = Groups.of_values(groups.astype(float))
    df1 = by_group.count - 1
    df2 = survey.df - df1
    if df2 < 1 or not np.isfinite(values).all() or not np.ptp(values):
        return GroupTest()
    sizes = by_group.sum(survey.weights)
    means = by_group.sum(survey.weights * values) / sizes
    contrasts = np.diff(np.eye(by_group.count), axis=1)
    residuals = (values - means[by_group.codes]) / sizes[by_group.codes]
    covariance = survey.covariance(contrasts[by_group.codes] * residuals[:, None])
    if np.linalg.eigvalsh(covariance)[0] * _MAX_CONDITION < max(covariance.trace(), values.var() / len(values)):
        return GroupTest()
    differences = means @ contrasts
    return f_test(float(differences @ np.linalg.solve(covariance, differences)) / df1, df1, df2)


def rank_test(values: Floats, groups: Ints, survey: SurveyRows) -> GroupTest:
    """Return Lumley and Scott's (2013) test, `svyranktest`, which compares the groups' mean estimated ranks."""
    ties = Groups.of_values(values)
    order = ties.order
    ranks = np.empty(len(values))
    ranks[order] = np.cumsum(survey.weights[order]) - survey.weights[order] / 2
    return mean_test((ties.sum(ranks) / ties.sizes)[ties.codes] / survey.weights.sum(), groups, survey)


def rao_scott_test(values: Floats, groups: Ints, survey: SurveyRows, design_df: int) -> GroupTest:
    """Return Pearson's test with Rao and Scott's (1984) second-order correction, as `svychisq` gives it."""
    rows, columns = Groups.of_values(values), Groups.of_values(groups.astype(float))
    if rows.count < 2 or design_df < 1:
        return GroupTest()
    cells = Groups(rows.codes * columns.count + columns.codes, rows.count * columns.count)
    check_size(len(values), cells.count, "Rao and Scott's test of so many categories and groups")
    total = survey.weights.sum()
    shares = cells.sum(survey.weights) / total
    interactions = np.kron(np.diff(np.eye(rows.count), axis=1), np.diff(np.eye(columns.count), axis=1))
    scaled = interactions * np.divide(1, shares, out=np.zeros(cells.count), where=shares > 0)[:, None]
    under_simple_sampling = interactions.T @ scaled
    if np.linalg.cond(under_simple_sampling) > _MAX_CONDITION:
        return GroupTest()
    under_design = survey.covariance((scaled[cells.codes] - shares @ scaled) / total)
    effects = np.linalg.solve(under_simple_sampling, under_design)
    if effects.trace() * len(values) * _MAX_CONDITION < 1:
        return GroupTest()
    df = effects.trace() ** 2 / (effects @ effects).trace()
    return f_test(pearson_statistic(shares.reshape(rows.count, -1)) / effects.trace(), df, df * design_df)
