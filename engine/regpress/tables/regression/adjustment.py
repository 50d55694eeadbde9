"""`adjust`: which of a table's tests form a family, and how their estimates vary together."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.models.fitting import estimated
from regpress.models.formula.design import INTERCEPT
from regpress.models.pooled import imputation_count
from regpress.models.results.fit import Coefficient
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.tables.regression.estimates import AdjustedPValues
from regpress.tables.regression.multiple_testing import benjamini_hochberg, holm, romano_wolf
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import Column, TablePanel, across_outcomes


class TermTest(NamedTuple):
    column: Column
    coefficient: Coefficient


def _families(panels: Sequence[TablePanel]) -> list[list[TermTest]]:
    """Return, for each specification and each term shown, its tests over the outcomes."""
    shown = {column: {term.identity for term in panel.terms} for panel in panels for column in panel.columns}
    families: list[list[TermTest]] = []
    for columns in across_outcomes(list(shown), lambda column: (column.level_within_outcome, column.step)):
        by_term: dict[Hashable, list[TermTest]] = {}
        for column in columns:
            for term, row in zip(column.shown.terms, column.shown.coefficients):
                is_tested = row.role == "coefficient" and row.p_value is not None and term.name != INTERCEPT
                if is_tested and term.identity in shown[column] - column.shared_terms:
                    by_term.setdefault(term.identity, []).append(TermTest(column, row))
        families += by_term.values()
    return families


def adjusted_p_values(panels: Sequence[TablePanel], options: RegressionOptions) -> AdjustedPValues:
    families = _families(panels)
    if all(len(family) == 1 for family in families):
        if not options.sets_itself("adjust"):
            return {}
        raise Fault(
            "nothing_to_adjust",
            "`adjust` corrects a term's p-values over several outcomes, and no term here has more than one; give the "
            "model `outcomes`, or remove `adjust`",
        )
    influences = _influences(families) if "romano_wolf" in options.adjust else {}
    adjusted: dict[tuple[str, Column, str], float] = {}
    for family in families:
        p_values = np.array([test.coefficient.p_value for test in family], dtype=float)
        for method in options.adjust:
            if method == "romano_wolf":
                results = romano_wolf(p_values, _covariance(family, influences), options.draws, options.seed)
            else:
                results = holm(p_values) if method == "holm" else benjamini_hochberg(p_values)
            for test, result in zip(family, results.tolist()):
                adjusted[method, test.column, test.coefficient.name] = result
    return adjusted


def _influences(families: Sequence[Sequence[TermTest]]) -> dict[TermTest, Floats]:
    """Return what each row of the dataset adds to each estimate's error; zero for a row that the fit did not use."""
    by_column: dict[Column, list[TermTest]] = {}
    for test in (test for family in families for test in family):
        by_column.setdefault(test.column, []).append(test)
    influences: dict[TermTest, Floats] = {}
    for column, tests in by_column.items():
        if imputation_count(column.fit):
            raise _unsupported(f"{column.fit.name} is pooled over imputations")
        data = column.data()
        _check_scores(column, data)
        estimate = estimated(data)
        kept = [estimate.parameters[index].name for index in estimate.kept]
        root = estimate.root[[kept.index(test.coefficient.name) for test in tests]]
        values = np.zeros((data.workspace.frame.rows, len(tests)))
        values[data.rows] = np.concatenate([scores @ root.T for _, scores in estimate.score_blocks(len(data.y))])
        influences |= zip(tests, values.T)
    return influences


def _check_scores(column: Column, data: ModelData) -> None:
    estimator = column.fit.estimator
    if estimator.name != data.estimator.name or "scores" not in estimator.offers:
        raise _unsupported(f"{column.fit.name} is made with {estimator.written}")
    if not data.model.se.covariance.has_independent_clusters:
        raise _unsupported(f"{column.fit.name} has {data.model.se.kind} errors")


def _unsupported(reason: str) -> Fault:
    return Fault(
        "romano_wolf_unsupported",
        "romano_wolf resamples the rows or clusters of all outcomes together, but {reason}; use holm or bh",
        reason=reason,
    )


def _covariance(family: Sequence[TermTest], influences: dict[TermTest, Floats]) -> Floats:
    """Return the covariance of the estimates up to a scale, clustered as the models are."""
    fits = [test.column.fit for test in family]
    for fit in fits[1:]:
        if fit.data != fits[0].data:
            raise _unsupported(f"{fits[0].name} and {fit.name} use different datasets")
        if set(fit.errors.clusters) != set(fits[0].errors.clusters):
            raise _unsupported(f"{fits[0].name} and {fit.name} are clustered differently")
    columns = [influences[test] for test in family]
    data = family[0].column.data()
    variables = [expression.tree for expression in data.model.se.cluster]
    if not variables:
        return np.array(columns) @ np.array(columns).T

    def clustered(groups: Groups) -> Floats:
        sums = np.array([groups.sum(column) for column in columns])
        return sums @ sums.T

    both = clustered(data.workspace.groups(variables))
    if len(variables) == 1:
        return both
    first, second = (clustered(data.workspace.groups([variable])) for variable in variables)
    return first + second - both
