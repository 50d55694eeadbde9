"""Mixed logit and Poisson models, by the Laplace approximation to their likelihood."""

import math
from typing import ClassVar

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.covariances.classical import classical
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, LinearEstimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.binomial import Logit, never_varying
from regpress.models.estimators.glm import are_whole
from regpress.models.estimators.likelihood import basis_of
from regpress.models.estimators.mixed import MixedModel, check_terms, mixed_estimate, random_summands, unfinished
from regpress.models.estimators.poisson import Poisson
from regpress.models.estimators.variance_components import RandomEffects
from regpress.models.formula.parser import Formula
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.deviance_search import minimum_of
from regpress.models.numerics.penalized import CrossProducts, PenalizedSystem
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError

_MAX_MODE_STEPS = 100
# From this many rows or parameters, lme4 2.0 takes the variances as known when it gives standard errors.
_MANY_ROWS = 10_000
_MANY_PARAMETERS = 20


class _Laplace:
    """The approximate deviance, up to a constant. A point is the variances', then the coefficients of `x`.

    Successive points are close, so each search for the random effects' modes starts from the last one's, and keeps
    its factorisation for as long as the steps shrink quickly.
    """

    def __init__(self, data: ModelData, x: Floats, effects: RandomEffects, family: "GeneralizedMixed") -> None:
        assert family.link is not None
        self.data = data
        self.x = x
        self.effects = effects
        self.family = family
        self.link = family.link
        self.modes = np.zeros(effects.design.matrix.shape[1])
        self.system: PenalizedSystem | None = None

    def _penalized(self, eta: Floats, modes: Floats) -> float:
        return float(self.data.case_weights @ self.family.row_deviances(self.data.y, eta) + modes @ modes)

    def _system_at(self, eta: Floats, factors: list[Floats]) -> PenalizedSystem:
        weights = self.data.case_weights * self.link.slope(eta)
        return PenalizedSystem(CrossProducts(self.effects.design, weights), factors)

    def _at_modes(self, fixed: Floats, factors: list[Floats]) -> float:
        design = self.effects.design
        modes = self.modes
        eta = fixed + design.predictor(factors, modes)
        value = self._penalized(eta, modes)
        system = self.system or self._system_at(eta, factors)
        last_length = math.inf
        for _ in range(_MAX_MODE_STEPS):
            residuals = self.data.case_weights * (self.data.y - self.link.mean(eta))
            step = system.solve(design.spherical(factors, design.transposed @ residuals) - modes)
            change = design.predictor(factors, step)
            length = np.abs(change).max()
            # A short step cannot overshoot, and its gain would be lost in rounding.
            share = 1.0
            while share * length > 1e-3 and not self._penalized(eta + share * change, modes + share * step) < value:
                share /= 2
            modes = modes + share * step
            eta = eta + share * change
            value = self._penalized(eta, modes)
            if not math.isfinite(value):
                break
            if length < 1e-10 and np.abs(step).max() < 1e-6:
                self.modes = modes
                self.system = self._system_at(eta, factors)
                return value + self.system.log_determinant
            if length > min(last_length / 10, 0.1):
                system = self._system_at(eta, factors)
            last_length = length
        return math.inf

    def deviance(self, point: Floats) -> float:
        variances, coefficients = np.split(point, [self.effects.size])
        try:
            return self._at_modes(self.x @ coefficients + self.data.offset, self.effects.factors(variances))
        except np.linalg.LinAlgError:
            return math.inf

    def predictor(self, point: Floats) -> Floats:
        """Return the linear predictor with the random effects at their modes."""
        self.deviance(point)
        variances, coefficients = np.split(point, [self.effects.size])
        random_part = self.effects.design.predictor(self.effects.factors(variances), self.modes)
        return self.x @ coefficients + self.data.offset + random_part

    def conditional_root(self, point: Floats) -> Floats:
        """Return a root of the coefficients' covariance, taking the variances as known."""
        design = self.effects.design
        factors = self.effects.factors(point[: self.effects.size])
        eta = self.predictor(point)
        weighted = self.x * (self.data.case_weights * self.link.slope(eta))[:, None]
        sides = design.spherical(factors, design.transposed @ weighted)
        information = self.x.T @ weighted - sides.T @ self._system_at(eta, factors).solve(sides)
        return np.linalg.inv(np.linalg.cholesky(information)).T


class GeneralizedMixed(MixedModel):
    """A generalised linear mixed model, as fitted by lme4's glmer.

    As there, standard errors come from the Hessian in the coefficients and the variances together, but take the
    variances as known in a large model or a singular one.
    """

    # The estimator of the same model without random effects.
    pooled: ClassVar[type[Estimator]]

    def row_deviances(self, y: Floats, eta: Floats) -> Floats:
        raise NotImplementedError

    def check_outcome(self, data: ModelData, effects: RandomEffects) -> None:
        """Raise a fault if the likelihood is meaningless for this outcome, or has no maximum."""
        raise NotImplementedError

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        super().check_model(model, formula)
        if model.weights and not model.given("se"):
            raise Fault(
                "unclear_weights",
                "in a mixed model with a `family`, weights count trials or cases, and cannot be sampling weights; "
                "add `se: iid` if yours do",
                at=model.weights,
            )

    def fit(self, data: ModelData) -> Estimate:
        check_terms(data)
        # It gives the start, and names any term that separates the outcome.
        pooled = self.pooled.model_construct().fit(data)
        assert isinstance(pooled, LinearEstimate) and pooled.weights is not None
        basis = basis_of(data)
        effects = RandomEffects(data, precision=float(pooled.weights.mean()))
        self.check_outcome(data, effects)
        variances = effects.start(pooled.pearson / np.sqrt(pooled.weights), pooled.weights, has_scale=False)
        start = np.append(variances, basis.projection(pooled.predictor - data.offset, data.case_weights))
        laplace = _Laplace(data, basis.matrix, effects, self)
        minimum = minimum_of(laplace.deviance, start)
        if not minimum.has_converged:
            raise unfinished(data, effects)

        variances, coefficients = np.split(minimum.point, [effects.size])
        warnings = effects.warnings(minimum)
        if warnings or len(data.y) >= _MANY_ROWS or len(start) >= _MANY_PARAMETERS:
            root = laplace.conditional_root(minimum.point)
        else:
            root = np.linalg.qr(minimum.covariance_root()[effects.size :].T).R.T
        pooled_deviance = float(data.case_weights @ self.row_deviances(data.y, pooled.predictor))
        gain = (pooled_deviance - laplace.deviance(minimum.point)) / 2
        return mixed_estimate(
            data,
            basis,
            effects,
            coefficients=coefficients,
            root=root,
            components=effects.components(variances, 1.0),
            fitted=laplace.link.mean(laplace.predictor(minimum.point)),
            log_likelihood=(pooled.statistics["log_likelihood"] or 0.0) + gain,
            warnings=warnings,
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        return classical(data, estimate)

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        assert self.link is not None
        left = rf"{self.link.tex} E[{tex.variable(fit.outcome)} \mid u]"
        return [ModelEquation(left, after=random_summands(fit, tex))]


class MixedLogit(GeneralizedMixed, Logit):
    name = "mixed_logit"
    special_case = "logit"
    title = "mixed.logit"
    pooled = Logit

    def row_deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * (np.maximum(eta, 0) - y * eta + np.log1p(np.exp(-np.abs(eta))))

    def check_outcome(self, data: ModelData, effects: RandomEffects) -> None:
        trials = data.case_weights if data.trials is None else data.trials
        if not are_whole(data.y * trials) and not are_whole(data.y):
            raise Fault(
                "shares_without_trials",
                "{outcome} holds shares, and a mixed logit needs their trials; write it as cbind(yes, no)",
                outcome=data.outcome,
            )
        every_row = np.ones(len(data.y), dtype=bool)
        for block in effects.blocks:
            if never_varying(block.groups, every_row, data.y).all():
                raise InsufficientDataError(
                    "unbounded_variance",
                    "{outcome} never varies within a group of {group}, so their variance has no finite estimate; "
                    "remove that random effect, and use one row for each group or `se: {{cluster: ...}}`",
                    outcome=data.outcome,
                    group=block.group,
                )


class MixedPoisson(GeneralizedMixed, Poisson):
    name = "mixed_poisson"
    special_case = "poisson"
    title = "mixed.poisson"
    pooled = Poisson

    def row_deviances(self, y: Floats, eta: Floats) -> Floats:
        # In terms of the log of mean over count, which keeps its digits where counts are large.
        excess = eta - np.log(np.maximum(y, 1))
        return 2 * np.where(y > 0, y * (np.expm1(excess) - excess), np.exp(eta))

    def check_outcome(self, data: ModelData, effects: RandomEffects) -> None:
        if (data.y % 1).any():
            raise Fault(
                "not_counts",
                "{outcome} is not a count, which a mixed Poisson model needs; for a rate, use the count with "
                "offset(log(exposure))",
                outcome=data.outcome,
            )
