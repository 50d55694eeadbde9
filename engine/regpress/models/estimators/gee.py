"""Generalised estimating equations (Liang and Zeger 1986), as R's geepack::geeglm solves them."""

import math
from collections.abc import Mapping
from typing import ClassVar, Literal

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Tree
from regpress.models.covariances.clustered import FEW_CLUSTERS, fewest_clusters
from regpress.models.covariances.covariance import Covariance, sandwich
from regpress.models.estimate import Estimate, residual_df
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.binomial import Logit, Probit
from regpress.models.estimators.glm import Distribution, reweighted
from regpress.models.estimators.likelihood import basis_of
from regpress.models.estimators.poisson import CountModel, PoissonDistribution
from regpress.models.formula.parser import Formula
from regpress.models.links import IDENTITY
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.working_correlation import Autoregressive, Exchangeable, WorkingCorrelation
from regpress.models.registry import Requirement
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.results.terms import Labels
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined

_MAX_STEPS = 200
# The search ends when a step changes the correlation by less than this, and the estimates by less than this many
# standard errors.
_TOLERANCE = 1e-9


class Gee(Estimator):
    """The base class of the families' estimators."""

    offers: ClassVar[tuple[Requirement, ...]] = ("scores",)
    takes_effects = False
    own_statistics: ClassVar[Mapping[str, Statistic]] = {
        "correlation": Statistic("models.working_correlation"),
        "dispersion": Statistic("models.dispersion"),
    }

    correlation: Literal["independence", "exchangeable", "ar1"] = key(
        "independence", "With `kind: gee`: the working correlation within a cluster. ar1 follows the dataset's `panel`."
    )

    def family(self) -> Distribution | None:
        """Return the outcome's distribution, or None for a constant variance and no link."""
        return None

    def supports(self, covariance: str) -> bool:
        return covariance == "cluster"

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        if not self.supports(model.se.kind) or len(model.se.cluster) > 1 or model.se.df == "residual":
            raise Fault(
                "covariance_unsupported",
                "{problem} with `kind: gee`, which needs the groups of correlated rows; write "
                "`se: {{cluster: COLUMN}}`",
                problem="two-way clusters and `df` are not supported"
                if self.supports(model.se.kind)
                else f"{model.se.kind} errors are not supported",
                at=model.se if model.given("se") else model.formula,
            )
        super().check_model(model, formula)

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        panel = candidates.workspace.frame.panel_index
        if self.correlation == "ar1" and panel:
            selection.drop("missing", {"the panel's unit or time": ~panel.known})
        super().choose_rows(selection, candidates)

    def groupings(self, data: ModelData) -> list[tuple[Tree, ...]]:
        return [(data.model.se.cluster[0].tree,)]

    def fit_key(self, data: ModelData) -> object:
        return self.correlation, *data.clusters

    def fit(self, data: ModelData) -> Estimate:
        fewest_clusters(data)
        basis = basis_of(data)
        residual_df(data, len(basis.kept))
        x = basis.matrix
        family = self.family()
        structure = self._structure(data)
        root_weights = np.sqrt(data.case_weights / data.case_weights.mean())
        # The fit under independence is the start, and names any term that separates the outcomes.
        start = reweighted(data, family).predictor if family else data.y
        point = basis.projection(start - data.offset, data.case_weights)
        correlation = 0.0
        for _ in range(_MAX_STEPS):
            eta = x @ point + data.offset
            weights, working = family.working(data.y, eta) if family else (1.0, data.y - eta)
            columns = np.column_stack([x, working]) * (root_weights * np.sqrt(weights))[:, None]
            dispersion = float(np.mean(columns[:, -1] ** 2))
            if not np.abs(working).max() > 1e-12 * np.abs(eta).max():
                wording = "the fit of {outcome} is perfect; check that it varies and is not among the terms"
                raise InsufficientDataError("perfect_fit", wording, outcome=data.outcome)
            columns /= math.sqrt(dispersion)
            before = correlation
            if structure:
                correlation = structure.updated(before, columns[:, -1] / root_weights, data.case_weights)
                self._check_correlation(correlation, structure)
                columns = structure.whitened(correlation, columns)
            root = np.linalg.inv(np.linalg.cholesky(columns[:, :-1].T @ columns[:, :-1])).T
            step = columns[:, -1] @ columns[:, :-1] @ root
            point = point + root @ step
            # Rounding error in the predictor limits how small a step can be.
            floor = 1e-13 * math.sqrt(len(eta) / dispersion) * np.abs(eta).max()
            if max(np.abs(step).max(initial=0), abs(correlation - before)) < _TOLERANCE + floor:
                break
        else:
            raise self._unusable("does not converge")
        return Estimate(
            parameters=coefficients_of(data.terms),
            kept=basis.kept,
            coefficients=basis.to_terms @ point,
            root=basis.to_terms @ root,
            # Whitening mixes the rows of a cluster, so only a whole cluster's sum of these means anything.
            scores=lambda rows: (columns[rows, :-1] * columns[rows, -1:]) @ root,
            statistics={"dispersion": dispersion, "correlation": correlation if structure else None},
            warnings=(_ROW_ORDER,) if self.correlation == "ar1" and not data.workspace.frame.panel else (),
        )

    def _structure(self, data: ModelData) -> WorkingCorrelation | None:
        ((name, clusters),) = data.clusters.items()
        if self.correlation != "ar1":
            return Exchangeable(clusters) if self.correlation == "exchangeable" else None
        panel = data.workspace.frame.panel_index
        if panel is None:
            return Autoregressive(clusters, clusters.position)
        units = data.groups(data.panel_unit) if data.panel_unit else Groups.single(len(data.y))
        if not (units.is_nested_in(clusters) and clusters.is_nested_in(units)):
            raise Fault(
                "clusters_are_not_units",
                "ar1 orders a cluster's rows by the panel's time, and the clusters of {name} are not the panel's "
                "units; make them the same, or use `correlation: exchangeable`",
                name=name,
            )
        return Autoregressive(clusters, Groups.of_values(1.0 * panel.periods[data.rows]).codes)

    def _check_correlation(self, correlation: float, structure: WorkingCorrelation) -> None:
        if math.isnan(correlation):
            raise self._unusable("cannot be estimated, since no cluster has two rows (for ar1, in consecutive periods)")
        if not structure.lowest + 1e-8 < correlation < 1 - 1e-8:
            raise self._unusable(f"is estimated as {correlation:.3g}, which these clusters cannot have")

    def _unusable(self, problem: str) -> Fault:
        return InsufficientDataError(
            "working_correlation",
            "the working correlation ({name}) {problem}; use `correlation: independence`, whose errors still allow "
            "for the clusters",
            name=self.correlation,
            problem=problem,
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        """Return the sandwich with no correction for small samples, and tests against the normal distribution."""
        ((name, clusters),) = data.clusters.items()
        scores = estimate.summed_scores(clusters)
        few = Notice(
            "few_clusters",
            "only {count} clusters of {name}, so the standard errors may be too small; consider a mixed model",
            count=clusters.count,
            name=name,
        )
        return Covariance(
            sandwich(estimate, scores.T @ scores),
            math.inf,
            rank=clusters.count - 1,
            warnings=(few,) if clusters.count < FEW_CLUSTERS else (),
        )

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        return "correlation", "clusters", "nobs"

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": phrase(self.title), "correlation": phrase(f"models.gee_{self.correlation}")}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())


_ROW_ORDER = Notice(
    "ar1_in_row_order",
    "ar1 takes each cluster's rows as consecutive periods, in the dataset's order; to order them by a column and "
    "allow for gaps, give the dataset `panel: {{unit: ..., time: ...}}`",
)


class LinearGee(Gee):
    name = "gee_linear"
    title = "models.gee_linear"
    link = IDENTITY


class LogitGee(Gee, Logit):
    name = "gee_logit"
    title = "models.gee_logit"

    def family(self) -> Distribution:
        return self.distribution


class ProbitGee(Gee, Probit):
    name = "gee_probit"
    title = "models.gee_probit"

    def family(self) -> Distribution:
        return self.distribution


class PoissonGee(Gee, CountModel):
    name = "gee_poisson"
    title = "models.gee_poisson"

    def family(self) -> Distribution:
        return PoissonDistribution()
