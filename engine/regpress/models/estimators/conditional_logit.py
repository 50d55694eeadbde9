"""Logit conditional on each group's number of events (Chamberlain 1980), by the exact likelihood."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Call, Tree
from regpress.expressions.vector import Floats, Ints, Vector
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, information_criteria
from regpress.models.estimators.binomial import events, never_varying
from regpress.models.estimators.likelihood import basis_of, maximum_likelihood
from regpress.models.estimators.strata import Stratified, reference_values, strata_facts, strata_label, strata_variables
from regpress.models.formula.parser import EffectTerm, Formula, parse_formula
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.newton import Derivatives
from regpress.models.registry import COVARIANCES
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels
from regpress.models.rows.outcome import Outcome
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# A group needs an array of rows × events × terms. These limit its size for one group, and for a batch of groups.
MAX_CELLS = 50_000_000
_BATCH_CELLS = 2_000_000


def _group_variables(special_terms: Sequence[Call], effects: Sequence[EffectTerm]) -> list[Tree]:
    """Return the variables that define the groups, which may be written as strata(g), as in R, or after `|`."""
    return strata_variables(special_terms) + [variable for effect in effects for variable in effect.variables]


def _group_name(variables: Sequence[Tree]) -> str:
    return "^".join(variable.text for variable in variables)


def _choices(eta: Floats, x: Floats, counts: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the conditional likelihood's sums over all ways to choose `counts` of each group's rows.

    Each way is weighted by exp(its sum of eta). The results are the logarithm of the total weight, the mean of the sum
    of x, and the variance of that sum added over the groups. The recursion takes in one row at a time (Gail, Lubin and
    Rubinstein 1981). Arrays are indexed by row, then by group.
    """
    size, groups, width = x.shape
    most = int(counts.max())
    # By how many of the rows so far are chosen.
    log_totals = np.full((most + 1, groups), -np.inf)
    log_totals[0] = 0
    means = np.zeros((most + 1, groups, width))
    # Given that one or more are: the chance that the latest row is among them, and what that does to the mean.
    chances = np.empty((size, most, groups))
    gaps = np.empty((size, most, groups, width))
    for row in range(size):
        with_row = log_totals[:-1] + eta[row]
        log_totals[1:] = np.logaddexp(log_totals[1:], with_row)
        chances[row] = np.where(with_row > -np.inf, np.exp(with_row - log_totals[1:]), 0)
        gaps[row] = means[:-1] + x[row] - means[1:]
        means[1:] += chances[row, ..., None] * gaps[row]

    # Going back over the rows, each choice adds its own variance (the law of total variance).
    still_to_choose = 1.0 * (np.arange(1, most + 1)[:, None] == counts)
    for row in reversed(range(size)):
        chosen = still_to_choose * chances[row]
        gaps[row] *= np.sqrt(chosen * (1 - chances[row]))[..., None]
        still_to_choose -= chosen
        still_to_choose[:-1] += chosen[1:]
    spread = gaps.reshape(size * most * groups, width)
    each = np.arange(groups)
    return log_totals[counts, each], means[counts, each], spread.T @ spread


class _ConditionalLikelihood:
    def __init__(self, data: ModelData, x: Floats, groups: Groups) -> None:
        # Choosing the rows without events, with the signs turned, is the same model, and less work if they are fewer.
        is_turned = (2 * groups.sum(data.y) > groups.sizes)[groups.codes]
        signs = np.where(is_turned, -1.0, 1.0)
        self.y = np.where(is_turned, 1 - data.y, data.y)
        self.x = x * signs[:, None]
        self.offset = data.offset * signs
        self.groups = groups
        self.counts = groups.sum(self.y).astype(np.intp)
        self.observed = np.add.reduceat((self.y[:, None] * self.x)[groups.order], groups.starts)
        self.batches = list(self._batches())

    def _batches(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield batches of similarly large groups, with a column of row positions for each.

        Short columns are padded with -1.
        """
        sizes = self.groups.sizes
        width = self.x.shape[1] + 1
        if (sizes * self.counts).max() * width > MAX_CELLS:
            raise Fault(
                "groups_too_large",
                "a group of {rows:,} rows is too large for the conditional likelihood; with groups this large, "
                "`family: logit` with their effects after `|` has almost no bias",
                rows=sizes.max(),
            )
        waiting = np.argsort(-sizes, kind="stable")
        while len(waiting):
            size = sizes[waiting[0]]
            alike = waiting[2 * sizes[waiting] > size]
            members = alike[: max(_BATCH_CELLS // (size * self.counts[alike].max() * width), 1)]
            places = np.arange(size)[:, None]
            rows = self.groups.order.take(self.groups.starts[members] + places, mode="clip")
            yield members, np.where(places < sizes[members], rows, -1)
            waiting = waiting[len(members) :]

    @np.errstate(invalid="ignore")
    def with_scores(self, point: Floats) -> tuple[Derivatives, Floats]:
        """Return the log-likelihood with its derivatives, and each group's score."""
        eta = self.x @ point + self.offset
        value = float(self.y @ eta)
        scores = self.observed.copy()
        information = np.zeros((len(point), len(point)))
        for members, rows in self.batches:
            present = np.where(rows >= 0, eta[rows], -np.inf)
            log_totals, means, variance = _choices(present, self.x[rows], self.counts[members])
            value -= float(log_totals.sum())
            scores[members] -= means
            information += variance
        return Derivatives(value, scores.sum(axis=0), information), scores

    def derivatives(self, point: Floats) -> Derivatives:
        return self.with_scores(point)[0]


class ConditionalLogit(Stratified):
    name = "conditional_logit"
    quantity = "odds"
    ratios = "models.odds_ratios"
    takes_weights = False
    takes_effects = True
    absorbs_effects = False
    usual_statistics = ("aic", "log_likelihood", "groups", "nobs")
    own_statistics: ClassVar = {"groups": Statistic("models.groups", "count")}

    def supports(self, covariance: str) -> bool:
        # A score belongs to a whole group, and so to no one period.
        return super().supports(covariance) and not COVARIANCES[covariance].is_serial

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        super().check_model(model, formula)
        effects = formula.effect_terms()
        if len(effects) + bool(formula.special_terms()) != 1 or any(effect.trends for effect in effects):
            raise Fault(
                "needs_one_grouping",
                "a conditional logit has one set of groups; write y ~ x + strata(g), and add other effects as "
                "factor(...) terms",
                at=model.formula,
            )

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        structure = candidates.structure
        variables = _group_variables(structure.regressors.special_terms, list(structure.effects.values()))
        groups = candidates.groups(variables)
        y = candidates.outcome_values(self.read_outcome, selection)
        is_constant = never_varying(groups, selection.mask, y)
        selection.drop("never_varies", {_group_name(variables): is_constant[groups.codes]})

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        y = events(name, value)
        if (y % 1).any():
            raise Fault(
                "outcome_not_binary",
                "a conditional logit's outcome is 0 or 1, and {name} holds shares; give a row to each trial",
                name=name,
            )
        return Outcome(y)

    @staticmethod
    def _variables(data: ModelData) -> list[Tree]:
        return _group_variables(data.special_terms, parse_formula(data.formula).effect_terms())

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        return [tuple(self._variables(data))]

    def fit(self, data: ModelData) -> Estimate:
        variables = self._variables(data)
        groups = data.groups(variables)
        basis = basis_of(data, within=groups)
        likelihood = _ConditionalLikelihood(data, basis.matrix, groups)
        start = -basis.projection(data.offset, data.case_weights)
        maximum = maximum_likelihood(data, likelihood.derivatives, start, basis.names, basis.movement)
        scores = np.zeros_like(basis.matrix)
        scores[groups.first_rows] = likelihood.with_scores(maximum.point)[1] @ maximum.root

        count = int(data.y.sum())
        null = likelihood.derivatives(np.zeros(len(start))).value
        statistics = information_criteria(maximum.value, len(start), count)
        statistics |= {
            "pseudo_r_squared": 1 - maximum.value / null,
            "events": count,
            "groups": groups.count,
        }
        return Estimate(
            parameters=coefficients_of(data.terms),
            kept=basis.kept,
            coefficients=basis.to_terms @ maximum.point,
            root=basis.to_terms @ maximum.root,
            scores=lambda rows: scores[rows],
            effects={_group_name(variables): groups.count},
            statistics=statistics,
            details={"strata": [variable.text for variable in variables], "reference": reference_values(data)},
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        variables = self._variables(data)
        for name, clusters in data.clusters.items():
            if not data.groups(variables).is_nested_in(clusters):
                raise Fault(
                    "groups_span_clusters",
                    "a conditional logit's groups must each lie in one cluster, and {name} splits some; cluster by "
                    "{groups}, or by something coarser",
                    name=name,
                    groups=variables[0].text,
                )
        return super().covariance(data, estimate)

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": phrase("models.conditional_logit_name"), **strata_facts(fit, labels)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return phrase("models.conditional_logit", strata=strata_label(fit, labels))

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        return [ModelEquation(rf"\operatorname{{logit}} E[{tex.variable(fit.outcome)}]")]
