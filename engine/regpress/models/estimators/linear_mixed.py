"""Linear mixed models, by the profiled deviance of Bates, Mächler, Bolker and Walker (2015)."""

import math
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, residual_df
from regpress.models.estimators.likelihood import Basis, basis_of
from regpress.models.estimators.mixed import MixedModel, check_terms, mixed_estimate, random_summands, unfinished
from regpress.models.estimators.satterthwaite import MAX_SAVED_RATES, Satterthwaite
from regpress.models.estimators.variance_components import Component, RandomEffects
from regpress.models.links import IDENTITY
from regpress.models.numerics.deviance_search import Minimum, minimum_of, slopes
from regpress.models.numerics.penalized import CrossProducts, PenalizedSystem
from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import DeferredPhrase, Fit
from regpress.models.results.inference import ContrastDf
from regpress.models.results.statistics import STATISTICS
from regpress.models.results.terms import Labels
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import listed
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class _ProfiledSolution(NamedTuple):
    """The best coefficients and residual variance for given relative variances."""

    deviance: float
    coefficients: Floats
    # A root of the coefficients' covariance.
    root: Floats
    variance: float
    # The random effects, in units of their deviations.
    modes: Floats


class _Profile:
    """The deviance as a function of the relative variances alone. The weights are scaled to a mean of 1."""

    def __init__(self, data: ModelData, basis: Basis, effects: RandomEffects, *, reml: bool) -> None:
        self.effects = effects
        self.reml = reml
        self.weights = data.case_weights / data.case_weights.mean()
        y = data.y_less_offset
        # Sums of squares keep their digits if what least squares explains is taken out first.
        self.least_squares = basis.projection(y, self.weights)
        self.residuals = y - basis.matrix @ self.least_squares
        self.is_perfect = self.residuals @ self.residuals <= 1e-26 * (y @ y)
        self.columns = np.column_stack([basis.matrix, self.residuals])
        weighted = self.columns * self.weights[:, None]
        self.squares = self.columns.T @ weighted
        self.sums = effects.design.transposed @ weighted
        self.products = CrossProducts(effects.design, self.weights)
        self.df = len(y) - len(basis.kept) if reml else len(y)
        self.constant = -float(np.log(self.weights).sum())
        if reml:
            # The restricted likelihood depends on the columns' units, and lme4's is for the terms as written.
            self.constant -= 2 * np.linalg.slogdet(basis.to_terms).logabsdet

    def solution(self, point: Floats) -> _ProfiledSolution:
        design = self.effects.design
        factors = self.effects.factors(point)
        system = PenalizedSystem(self.products, factors)
        sides = design.spherical(factors, self.sums)
        modes = system.solve(sides)
        squares = self.squares - sides.T @ modes
        if (squares.diagonal() < 1e-3 * self.squares.diagonal()).any():
            # The groups explain so much that the subtraction lost digits. This is slower, and loses none.
            left = self.columns - design.predictor(factors, modes)
            squares = (left.T * self.weights) @ left + modes.T @ modes
        lower = np.linalg.cholesky(squares)
        variance = lower[-1, -1] ** 2 / self.df
        deviance = system.log_determinant + self.df * (1 + math.log(2 * math.pi * variance)) + self.constant
        if self.reml:
            deviance += 2 * np.log(lower.diagonal()[:-1]).sum()
        root = np.linalg.inv(lower[:-1, :-1]).T
        change = root @ lower[-1, :-1]
        return _ProfiledSolution(
            deviance=deviance,
            coefficients=self.least_squares + change,
            root=root * math.sqrt(variance),
            variance=variance,
            modes=modes[:, -1] - modes[:, :-1] @ change,
        )

    def deviance(self, point: Floats) -> float:
        try:
            return self.solution(point).deviance
        except np.linalg.LinAlgError:
            return math.inf


def _satterthwaite(profile: _Profile, basis: Basis, minimum: Minimum, root: Floats) -> Satterthwaite:
    """Measure how the coefficients' covariance, whose root is `root`, changes with the estimated relative variances."""

    def covariance(point: Floats) -> Floats:
        relative = np.linalg.solve(root, profile.solution(point).root)
        return relative @ relative.T

    rates = np.tensordot(minimum.covariance_root(), slopes(covariance, minimum.point), axes=(0, 0))
    return Satterthwaite(basis.to_terms @ root, rates, profile.df)


def _check_replication(data: ModelData, effects: RandomEffects) -> None:
    for block in effects.blocks:
        count = block.groups.count * len(block.effects)
        if count >= len(data.y):
            raise InsufficientDataError(
                "too_many_random_effects",
                "{group} has {count:,} random effects for {rows:,} rows, so they cannot be told from the residuals; "
                "remove a slope, or use groups that have more rows",
                group=block.group,
                count=count,
                rows=len(data.y),
            )


def _no_residual_variance(data: ModelData, effects: RandomEffects) -> Fault:
    return InsufficientDataError(
        "no_residual_variance",
        "the terms and the effects by {groups} fit {outcome} perfectly; if it is constant within groups, "
        "`summarize` to one row for each and use least squares",
        groups=listed(effects.group_counts),
        outcome=data.outcome,
    )


class LinearMixed(MixedModel):
    """lme4's lmer, with lmerTest's degrees of freedom. A row's residual variance is inverse to its weight."""

    name = "linear_mixed"
    special_case = "least_squares"
    link = IDENTITY
    # Sigma is listed here so that the summary does not print it with residual degrees of freedom, which it lacks.
    own_statistics: ClassVar = {"sigma": STATISTICS["sigma"]}

    reml: bool = key(True, "For a linear mixed model: restricted maximum likelihood, or with false the full one.")

    def fit(self, data: ModelData) -> Estimate:
        check_terms(data)
        basis = basis_of(data)
        effects = RandomEffects(data)
        _check_replication(data, effects)
        residual_df(data, len(basis.kept))
        profile = _Profile(data, basis, effects, reml=self.reml)
        if profile.is_perfect:
            raise _no_residual_variance(data, effects)
        minimum = minimum_of(profile.deviance, effects.start(profile.residuals, profile.weights, has_scale=True))
        best = profile.solution(minimum.point)
        if best.variance < 1e-12 * profile.residuals.var():
            raise _no_residual_variance(data, effects)
        if not minimum.has_converged:
            raise unfinished(data, effects)

        residual = Component("", (), best.variance * data.case_weights.mean())
        components = [*effects.components(minimum.point, best.variance), residual]
        random_part = effects.design.predictor(effects.factors(minimum.point), best.modes)
        estimate = mixed_estimate(
            data,
            basis,
            effects,
            coefficients=best.coefficients,
            root=best.root,
            components=components,
            fitted=basis.matrix @ best.coefficients + data.offset + random_part,
            log_likelihood=-best.deviance / 2,
            warnings=effects.warnings(minimum),
        )
        satterthwaite = _satterthwaite(profile, basis, minimum, best.root)
        saved = {"satterthwaite": satterthwaite.to_record()} if satterthwaite.rates.size <= MAX_SAVED_RATES else {}
        return replace(
            estimate,
            term_df=np.append(satterthwaite.single(np.eye(len(basis.kept))), np.full(len(components), np.nan)),
            contrast_df=satterthwaite,
            details=estimate.details | saved,
            statistics=estimate.statistics | {"sigma": math.sqrt(residual.value)},
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        return replace(super().covariance(data, estimate), wording=DeferredPhrase("mixed.errors_satterthwaite", {}, {}))

    def contrast_df(self, fit: Fit) -> ContrastDf | None:
        record = fit.details.get("satterthwaite")
        return Satterthwaite.from_record(record) if record else None

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        method = phrase("models.fitted_by_reml" if self.reml else "models.fitted_by_ml")
        return {"estimator": phrase("models.linear_mixed"), "method": method}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return phrase("mixed.linear_reml" if self.reml else "mixed.linear_ml")

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        equation = linear_equation(tex.variable(fit.outcome), estimates=estimates)
        return [equation._replace(after=random_summands(fit, tex) + equation.after)]
