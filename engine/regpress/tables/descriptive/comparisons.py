"""The regressions behind a balance table: each variable on the groups, and each group on all the variables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.analyses.hypotheses import Restrictions, wald_test
from regpress.data.frame import Frame
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Vector, number
from regpress.models.contrasts import Contrasts
from regpress.models.fitting import fit_model
from regpress.models.formula.parser import parse_formula, variables_in
from regpress.models.results.fit import Coefficient, Fit
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData, Variant, prepare
from regpress.models.schema import Model
from regpress.models.standard_errors import StandardErrors
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn, ignore
from regpress.spec.params import Params

# Names that no data file's column has.
_OUTCOME = "balance.outcome"
_TERM = "balance.term"
# What messages call these fits.
_NAME = "the balance table"
_WARNINGS_PASSED_ON = ("few_clusters", "covariance_repaired", "no_standard_error", "unbounded_interval")


class Controls(NamedTuple):
    """As parts of a formula: terms, and the strata that are absorbed."""

    terms: tuple[str, ...]
    strata: tuple[str, ...]

    @classmethod
    def read(cls, items: Sequence[str]) -> "Controls":
        parts = [item.removeprefix("~").partition("|") for item in items]
        terms = (terms.strip() for terms, _, _ in parts)
        strata = (strata.strip() for _, _, strata in parts)
        return cls(tuple(filter(None, terms)), tuple(filter(None, strata)))

    def variables(self) -> list[str]:
        """The text of each."""
        return list(dict.fromkeys(node.text for node in variables_in(parse_formula(self.formula("", ["1"])))))

    def formula(self, outcome: str, terms: Sequence[str]) -> str:
        """The controls come first, so that a term which they determine is the one left without an estimate."""
        formula = f"{outcome} ~ {' + '.join([*self.terms, *terms])}"
        return f"{formula} | {' + '.join(self.strata)}" if self.strata else formula


class JointTest(NamedTuple):
    statistic: float
    p_value: float


class VariableComparison(NamedTuple):
    """One variable across the groups. A group that lacks the variable has no difference."""

    fit: Fit
    data: ModelData
    differences: list[Coefficient | None]


class Comparer:
    """Compares groups with the first. `groups` is a factor whose levels all occur."""

    def __init__(
        self,
        frame: Frame,
        groups: Vector,
        controls: Controls,
        se: StandardErrors,
        weights: Expression | None,
        params: Params,
        warn: Warn,
    ) -> None:
        self.frame = frame
        self.groups = groups
        self.controls = controls
        self.se = se
        self.weights = weights
        self.params = params
        self.warn = warn

    def compare(self, values: Floats) -> VariableComparison:
        codes = self.groups.values
        arms = range(1, len(self.groups.levels))
        data = self._prepared(values, [np.where(np.isnan(codes), np.nan, codes == arm) for arm in arms])
        fit = fit_model(_NAME, data, self._pass_on)
        present = set(codes[data.rows].tolist())
        differences: list[Coefficient | None] = []
        for arm, row in zip(arms, self._terms_of(fit)):
            if not present.issuperset((0, arm)):
                differences.append(None)
            elif row.estimate is None:
                raise Fault(
                    "group_determined_by_controls",
                    "the `controls` determine who is in {group:quoted}, so it has no difference; remove that one",
                    group=self.groups.levels[arm],
                )
            else:
                differences.append(row)
        return VariableComparison(fit, data, differences)

    def p_value(self, comparison: VariableComparison) -> float | None:
        """That every difference is zero."""
        rows = [row for row in comparison.differences if row]
        test = self._test(comparison.fit, comparison.data, rows)
        return test.p_value if test else None

    def joint_test(self, variables: Sequence[Floats], arm: int) -> JointTest | None:
        """That the variables together do not predict this group against the first. None where the rows cannot say."""
        codes = self.groups.values
        is_in_arm = np.where((codes == 0) | (codes == arm), codes == arm, np.nan)
        try:
            data = self._prepared(is_in_arm, variables)
            fit = fit_model(_NAME, data, ignore)
        except Fault:
            # Each variable has been compared by itself, so the spec is sound: too few rows have them all.
            return None
        return self._test(fit, data, [row for row in self._terms_of(fit) if row.estimate is not None])

    def _test(self, fit: Fit, data: ModelData, rows: Sequence[Coefficient]) -> JointTest | None:
        if not rows or any(row.p_value is None for row in rows):
            return None
        gradients = np.eye(len(fit.coefficients))[[fit.coefficients.index(row) for row in rows]]
        estimates = np.array([row.estimate for row in rows], dtype=float)
        try:
            # Its one warning, that the test is not resampled, is in the table's note.
            result = wald_test(Contrasts(fit, lambda: data, ignore), Restrictions(estimates, gradients), ignore)
        except Fault:
            # There are more terms than the clusters can test.
            return None
        return JointTest(result.statistic, result.p_value)

    def _prepared(self, outcome: Floats, terms: Sequence[Floats]) -> ModelData:
        columns = {f"{_TERM}{index}": number(values) for index, values in enumerate(terms)}
        formula = self.controls.formula(_OUTCOME, list(columns))
        model = Model.model_construct(formula=formula, se=self.se, weights=self.weights)
        frame = self.frame.with_columns({**self.frame.columns, **columns, _OUTCOME: number(outcome)})
        return prepare(model, Variant("", formula), Workspace(frame, self.params), ignore)

    @staticmethod
    def _terms_of(fit: Fit) -> list[Coefficient]:
        """Those that are not controls."""
        return [row for row in fit.coefficients if row.term.startswith(_TERM)]

    def _pass_on(self, warning: Notice) -> None:
        if warning.code in _WARNINGS_PASSED_ON:
            self.warn(warning)
