"""Callaway and Sant'Anna (2021): each cohort's change since the period before its treatment, against untreated units'.

The choices are those of R's did with `base_period = "universal"` and `bstrap = FALSE`.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from regpress.data.panel import PanelIndex
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.syntax import Call, Name, Tree
from regpress.expressions.vector import Floats, Ints, Mask, factorize
from regpress.models.covariances.clustered import fewest_clusters
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.estimators.likelihood import basis_of
from regpress.models.estimators.staggered import Staggered, comparison_fact
from regpress.models.formula.parser import Formula, Terms
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.doubly_robust import Difference, Obstacle, doubly_robust
from regpress.models.results.fit import DeferredPhrase, Fit
from regpress.models.results.inference import covariance_root
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.terms import Labels
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.adoption import TREATED_THROUGHOUT, Adoption, check_zero_is_no_period, read_adoption
from regpress.models.sample.preparation import ModelData
from regpress.notices import limits
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed
from regpress.spec.parts import key
from regpress.text.catalogue import all_of, phrase
from regpress.text.inline import Text, joined

# The limit on the number of cohorts times the number of periods.
MAX_COMPARISONS = 20_000
_FEW_CLUSTERS = 20
# R's did wants this many comparison units beyond the number of covariates.
_SPARE_UNITS = 5
_OBSTACLES: dict[Obstacle, str] = {
    "no_units": "no unit is left to compare with",
    "no_overlap": "the covariates tell the treated from the comparison units",
    "collinear": "the covariates are collinear among the comparison units",
}


class _BalancedSample(NamedTuple):
    """A sample with every unit in every period. Its matrices have a row for each period and a column for each unit."""

    periods: Floats
    cohorts: Floats
    # Positions in the sample.
    rows: Ints
    y: Floats
    weights: Floats
    # With a third dimension for the covariates.
    covariates: Floats


class Average:
    """Accumulates the average of cohorts' effects, each weighted by its cohort's size."""

    def __init__(self, units: int) -> None:
        self.influence = np.zeros(units)
        self.effects: list[tuple[Ints, float, float]] = []
        self.has_comparison = False

    def add(self, members: Ints, size: float, effect: float) -> None:
        self.effects.append((members, size, effect))

    def add_influence(self, units: Mask, influence: Floats) -> None:
        self.influence[units] += influence
        self.has_comparison = True

    def result(self, weights: Floats) -> Difference:
        total = sum(size for _, size, _ in self.effects)
        mean = sum(size * effect for _, size, effect in self.effects) / total
        influence = self.influence.copy()
        # The cohorts' sizes are estimates too.
        for members, _, effect in self.effects:
            influence[members] += weights[members] * (effect - mean)
        return Difference(mean, influence / total)


@dataclass(frozen=True, eq=False, kw_only=True)
class UnitEstimate(Estimate):
    """An estimate whose error is a sum over units."""

    # A row for each parameter and a column for each unit.
    influence: Floats
    # See `_BalancedSample.rows`.
    rows: Ints


class CallawaySantAnna(Staggered):
    name = "callaway_santanna"
    offers = ()
    takes_offsets = False
    usual_statistics = ("units", "nobs")

    cohort: Expression = key(..., "With `kind: did`: each unit's first treated period; missing or 0 for never.")
    comparison: Literal["never", "not_yet"] = key(
        "never", "With `kind: did`: compare with the units that are never treated, or with all not yet treated."
    )

    def supports(self, covariance: str) -> bool:
        return covariance in ("iid", "cluster")

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        if formula.effect_terms() or not Terms(formula.regressors).intercept:
            raise Fault(
                "did_formula",
                "`kind: did` takes its units and periods from the dataset's `panel`; write the formula as "
                "outcome ~ covariates, or outcome ~ 1",
                at=model.formula,
            )
        super().check_model(model, formula)
        if len(model.se.cluster) > 1:
            raise Fault("did_two_way", "`kind: did` clusters by one column; remove the other", at=model.se)

    def variables(self, special_terms: tuple[Call, ...]) -> list[Tree]:
        # A missing cohort means never treated, so a row need not have one.
        return []

    def adoption(self, workspace: Workspace) -> Adoption:
        time = Name(_panel(workspace).panel.time)
        with blame(self.cohort):
            adoption = read_adoption(self.cohort.tree, time, workspace)
            check_zero_is_no_period(adoption)
        return adoption

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        panel = _panel(candidates.workspace)
        adoption = self.adoption(candidates.workspace)
        selection.drop("missing", {", ".join(panel.panel.columns): ~panel.known})
        if not selection.used:
            return
        periods = adoption.periods[selection.mask]
        adoption = adoption.until(periods.max())
        with blame(self.cohort):
            adoption.check_no_unknown_cohort(selection.mask)
            adoption.check_one_cohort_in_each(panel.units, selection.mask)
            selection.drop(TREATED_THROUGHOUT, {"": adoption.cohorts <= periods.min()})
            if not adoption.is_treated[selection.mask].any():
                raise adoption.no_treated_cohort()
        adoption.drop_without_comparison(selection)
        period_count = len(factorize(adoption.periods[selection.mask]).distinct)
        is_incomplete = panel.units.sum(1.0 * selection.mask) < period_count
        selection.drop("designs.dropped_unbalanced", {"": is_incomplete[panel.units.codes]})

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        return [data.panel_unit]

    def fit(self, data: ModelData) -> UnitEstimate:
        adoption = self.adoption(data.workspace).take(data.rows)
        adoption = adoption.until(adoption.periods.max())
        panel = _balanced(data, adoption)
        cohorts = np.unique(panel.cohorts[np.isfinite(panel.cohorts) & (panel.cohorts > panel.periods[0])])
        with blame(self.cohort):
            if not len(cohorts):
                raise adoption.no_treated_cohort()
            _check_size(cohorts, panel.periods)
        averages, obstacles = self._averages(panel, cohorts)
        reported = sorted(name for name, average in averages.items() if average.has_comparison)
        if not reported:
            raise InsufficientDataError(
                "no_cohort_effect",
                "no cohort's effect can be estimated: {reasons}; use fewer covariates, or `comparison: not_yet`",
                reasons=listed(_OBSTACLES[obstacle] for obstacle in obstacles),
            )
        results = [averages[name].result(panel.weights[0]) for name in reported]
        influence = np.array([result.influence for result in results])
        terms = [self.term_for(name, adoption, "event") for name in reported]
        references = sorted(averages.keys() - set(reported))
        return UnitEstimate(
            parameters=coefficients_of(terms),
            kept=np.arange(len(terms)),
            coefficients=np.array([result.effect for result in results]),
            root=np.diag(np.linalg.norm(influence, axis=1)),
            influence=influence,
            rows=panel.rows,
            statistics={"units": len(panel.cohorts), "cohorts": len(cohorts), "df_residual": None},
            details={"reference": references},
            warnings=(*_left_out(obstacles, adoption), *self._few_to_compare(panel)),
        )

    def _averages(
        self, panel: _BalancedSample, cohorts: Floats
    ) -> tuple[dict[float, Average], dict[Obstacle, list[float]]]:
        """Return the averages, keyed by `average_for`, and the cohorts of the comparisons that failed, by reason."""
        averages: dict[float, Average] = defaultdict(lambda: Average(len(panel.cohorts)))
        obstacles: dict[Obstacle, list[float]] = defaultdict(list)
        for cohort in cohorts.tolist():
            is_member = panel.cohorts == cohort
            members = np.flatnonzero(is_member)
            size = float(panel.weights[0, members].sum())
            base = int(np.searchsorted(panel.periods, cohort)) - 1
            for period, time in enumerate(panel.periods.tolist()):
                name = self.average_for(cohort, round(time - cohort, 9))
                if name is None:
                    continue
                if period == base:
                    averages[name].add(members, size, 0.0)
                    continue
                untreated_until = panel.periods[-1 if self.comparison == "never" else max(period, base)]
                units = is_member | (panel.cohorts > untreated_until)
                earlier = min(period, base)
                difference = doubly_robust(
                    panel.y[period, units] - panel.y[base, units],
                    is_member[units],
                    panel.covariates[earlier, units],
                    panel.weights[earlier, units],
                )
                if isinstance(difference, Difference):
                    averages[name].add(members, size, difference.effect)
                    averages[name].add_influence(units, size * difference.influence)
                else:
                    obstacles[difference].append(cohort)
        return averages, obstacles

    def _few_to_compare(self, panel: _BalancedSample) -> list[Notice]:
        count = int(np.isinf(panel.cohorts).sum())
        if self.comparison != "never" or count >= panel.covariates.shape[2] + _SPARE_UNITS:
            return []
        warning = Notice(
            "few_comparison_units",
            "the comparison group has only {units}, so the standard errors are too small; use `comparison: not_yet`",
            units=counted(count, "unit"),
        )
        return [warning]

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        assert isinstance(estimate, UnitEstimate)
        influence = estimate.influence
        name = ", ".join(_panel(data.workspace).panel.unit)
        if data.clusters:
            fewest_clusters(data)
            ((name, groups),) = data.clusters.items()
            codes = groups.codes[estimate.rows]
            if (codes != codes[0]).any():
                raise Fault(
                    "cluster_varies_in_unit",
                    "{name} changes within a unit, and `kind: did` clusters whole units; cluster by a group of units",
                    name=name,
                )
            influence = np.array([Groups(codes[0], groups.count).sum(row) for row in influence])
        count = influence.shape[1]
        few = Notice(
            "few_clusters",
            "only {count} clusters of {name}, so the standard errors may be too small",
            count=count,
            name=name,
        )
        return Covariance(
            covariance_root(influence @ influence.T),
            math.inf,
            rank=count - 1,
            wording=DeferredPhrase("designs.errors_analytic", {"count": count}, {"column": name}),
            warnings=(few,) if count < _FEW_CLUSTERS else (),
        )

    def lists_effects(self, fit: Fit) -> bool:
        # Its comparisons remove what unit and period effects would, though it fits none.
        return False

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        facts = {"estimator": phrase("designs.did"), "comparison": comparison_fact(fit, self.comparison)}
        if covariates := _covariates_label(fit, labels):
            facts["covariates"] = phrase("designs.doubly_robust_adjustment", covariates=covariates)
        return facts

    def describe(self, fit: Fit, labels: Labels) -> Text:
        facts = self.facts(fit, labels)
        if "covariates" not in facts:
            return joined(", ", facts.values())
        adjusting = phrase("designs.adjusting", covariates=_covariates_label(fit, labels))
        return joined(", ", [phrase("designs.did_adjusted"), all_of([facts["comparison"], adjusting])])


def _covariates_label(fit: Fit, labels: Labels) -> Text:
    variables = dict.fromkeys(piece.variable for term in fit.design.terms for piece in term.pieces)
    return all_of(map(labels.expression, variables), most=4)


def _panel(workspace: Workspace) -> PanelIndex:
    panel = workspace.frame.panel_index
    if panel is None or not panel.panel.unit:
        raise Fault(
            "did_needs_panel", "`kind: did` follows units over time; give the dataset `panel: {{unit: ..., time: ...}}`"
        )
    return panel


def _balanced(data: ModelData, adoption: Adoption) -> _BalancedSample:
    units = factorize(1.0 * _panel(data.workspace).units.codes[data.rows])
    periods = factorize(adoption.periods)
    rows = np.empty((len(periods.distinct), len(units.distinct)), dtype=np.intp)
    rows[periods.codes, units.codes] = np.arange(len(data.y))
    # The basis's first column is the constant.
    covariates = basis_of(data).matrix[:, 1:]
    return _BalancedSample(
        periods.distinct, adoption.cohorts[rows[0]], rows, data.y[rows], data.case_weights[rows], covariates[rows]
    )


def _check_size(cohorts: Floats, periods: Floats) -> None:
    count = len(cohorts) * len(periods)
    if count > MAX_COMPARISONS or len(np.unique(np.round(periods - cohorts[:, None], 9))) > limits.TERMS:
        raise Fault(
            "too_many_comparisons",
            "{cohorts:,} cohorts in {periods:,} periods pass the limit of {limit:,} comparisons and {terms:,} event "
            "times; group the periods into longer ones",
            cohorts=len(cohorts),
            periods=len(periods),
            limit=MAX_COMPARISONS,
            terms=limits.TERMS,
        )


def _left_out(obstacles: dict[Obstacle, list[float]], adoption: Adoption) -> list[Notice]:
    return [
        Notice(
            "cohort_effects_left_out",
            "left {effects} of the cohorts of {cohorts} out of the averages, because {reason}; "
            "use fewer covariates, or `comparison: not_yet`",
            effects=counted(len(cohorts), "effect"),
            cohorts=listed(map(adoption.cohort_name, dict.fromkeys(cohorts))),
            reason=_OBSTACLES[obstacle],
        )
        for obstacle, cohorts in obstacles.items()
    ]
