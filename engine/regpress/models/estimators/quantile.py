"""Quantile regression (Koenker and Bassett 1978)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np

from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate, residual_df
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.failures import no_convergence
from regpress.models.estimators.likelihood import basis_of
from regpress.models.links import IDENTITY
from regpress.models.numerics.check_loss import MAX_STEPS, UnfinishedError, Vertex, check_loss, least_check_loss
from regpress.models.numerics.simplex import simplex_solution
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import DeferredPhrase, Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import Many, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.machine_numbers import with_readers_mark

# quantreg takes this from each difference of quantiles before it divides by it.
_GUARD = math.sqrt(np.finfo(float).eps)
# The simplex method's time grows with the square of the rows.
_MAX_SIMPLEX_ROWS = 20_000


def _bandwidth(tau: float, rows: int) -> float:
    """Return Hall and Sheather's (1988) bandwidth, halved until it fits between 0 and 1."""
    normal = NormalDist()
    point = normal.inv_cdf(tau)
    width = (normal.inv_cdf(0.975) ** 2 * 1.5 * normal.pdf(point) ** 2 / (2 * point**2 + 1) / rows) ** (1 / 3)
    while width >= min(tau, 1 - tau):
        width /= 2
    return width


class _QuantileProblem:
    """A model's rows, each times its weight since the loss is linear in a row's scale. `x` is in the `basis`."""

    def __init__(self, data: ModelData) -> None:
        self.data = data
        self.basis = basis_of(replace(data, weights=None if data.weights is None else data.weights**2))
        weights = data.case_weights / math.sqrt(np.mean(data.case_weights**2))
        self.x = self.basis.matrix * weights[:, None]
        self.y = data.y * weights

    def solution(self, tau: float) -> Vertex:
        try:
            vertex = least_check_loss(self.x, self.y, tau)
        except UnfinishedError:
            raise no_convergence(self.data, MAX_STEPS) from None
        if vertex.is_unique or len(self.y) > _MAX_SIMPLEX_ROWS:
            return vertex
        return vertex._replace(coefficients=self._as_in_rq(vertex.coefficients, tau))

    def _as_in_rq(self, best: Floats, tau: float) -> Floats:
        """Return the solution that rq reports, among those that are as good as `best`.

        That depends on the terms' units.
        """
        weights = self.data.case_weights
        columns = self.data.columns([self.data.terms[index] for index in self.basis.kept])
        found = simplex_solution(np.array(columns).T * weights[:, None], self.data.y * weights, tau)
        if found is None:
            return best
        found = np.linalg.solve(self.basis.to_terms, found)
        loss, least = (check_loss(self.y - self.x @ coefficients, tau) for coefficients in (found, best))
        return found if loss <= least * (1 + 1e-11) else best

    def densities(self, tau: float) -> Floats:
        """Return each row's density at its quantile, from the fits on either side (Hendricks and Koenker 1992).

        It is zero where those fits meet or cross.
        """
        width = _bandwidth(tau, len(self.y))
        upper = self.x @ self.solution(tau + width).coefficients
        spreads = upper - self.x @ self.solution(tau - width).coefficients
        # For an outcome in tiny units the guard shrinks, so that it does not swamp the differences.
        guard = _GUARD * min(1, 100 * np.abs(spreads).mean())
        is_apart = spreads > max(guard, 1e-12 * np.abs(upper).max())
        return np.divide(2 * width, spreads - guard, out=np.zeros(len(spreads)), where=is_apart)


@dataclass(frozen=True, eq=False, kw_only=True)
class _QuantileEstimate(Estimate):
    """A quantile regression's estimate, whose `root` is only that of the basis.

    The errors take two more fits, which a bootstrap does not need.
    """

    problem: _QuantileProblem


def _pseudo_r_squared(data: ModelData, fitted: Floats, tau: float) -> float | None:
    """Return Koenker and Machado's (1999) pseudo R²: the share of a constant's loss that the terms remove."""
    constant = np.quantile(data.y, tau, weights=data.case_weights, method="inverted_cdf")
    loss, null = (check_loss(data.case_weights * (data.y - predicted), tau) for predicted in (fitted, constant))
    return 1 - loss / null if null else None


def _not_unique(tau: float) -> Notice:
    return Notice(
        "quantile_not_unique",
        "the fit at tau = {tau} is not unique: other estimates fit as well, and another program may give one of "
        "them; this comes of ties or of terms with few values, and a slightly different `tau` avoids it",
        tau=number_text(tau),
    )


def _crossings(tau: float, densities: Floats) -> tuple[Notice, ...]:
    crossed = int((densities == 0).sum())
    # A few rows at the edge of the data cross in most samples, and hardly move the errors.
    if crossed <= 0.05 * len(densities):
        return ()
    wording = (
        "the quantiles on either side of tau = {tau} meet or cross in {rows}, so the standard errors are rough; "
        "check them with a `bootstrap` analysis, or use a `tau` nearer 0.5"
    )
    return (Notice("quantiles_cross", wording, tau=number_text(tau), rows=counted(crossed, "row")),)


class Quantile(Estimator):
    """quantreg's rq, with its `nid` errors. Weights multiply each row's loss."""

    name = "quantile"
    title = "mixed.quantile"
    offers = ()
    weights_are_counts = False
    takes_offsets = False
    has_f_statistic = False
    link = IDENTITY
    quantity = "quantile"
    usual_statistics = ("tau", "pseudo_r_squared", "nobs")
    own_statistics: ClassVar = {"tau": Statistic("mixed.tau")}

    tau: Many[float] = key((0.5,), "For `kind: quantile`: the quantile, or a list with one fit for each.", min_length=1)

    def check(self) -> None:
        for tau in self.tau:
            if not 0 < tau < 1:
                raise Fault(
                    "tau_range",
                    "`tau` is a share above 0 and below 1, and {tau} is not; for the 25th percentile, write 0.25",
                    tau=number_text(tau),
                )

    def several(self) -> Mapping[str, Self]:
        if len(self.tau) == 1:
            return {}
        return {number_text(tau): self.model_copy(update={"tau": (tau,)}) for tau in self.tau}

    def fit(self, data: ModelData) -> Estimate:
        (tau,) = self.tau
        problem = _QuantileProblem(data)
        basis = problem.basis
        df = residual_df(data, len(basis.kept))
        solution = problem.solution(tau)
        fitted = basis.matrix @ solution.coefficients
        return _QuantileEstimate(
            parameters=coefficients_of(data.terms),
            kept=basis.kept,
            coefficients=basis.to_terms @ solution.coefficients,
            root=basis.to_terms,
            df=df,
            statistics={"tau": tau, "pseudo_r_squared": _pseudo_r_squared(data, fitted, tau)},
            details={"is_unique": solution.is_unique},
            warnings=() if solution.is_unique else (_not_unique(tau),),
            problem=problem,
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        assert isinstance(estimate, _QuantileEstimate)
        (tau,) = self.tau
        x = estimate.problem.x
        densities = estimate.problem.densities(tau)
        information = (x.T * densities) @ x
        if np.linalg.matrix_rank(information, rtol=1e-12, hermitian=True) < len(information):
            raise InsufficientDataError(
                "no_density",
                "{outcome} has no spread around its quantile at tau = {tau}, in all rows or in some level of a term, "
                "so there are no standard errors; use another `tau`, merge rare levels, or for an outcome with few "
                "values use `family: ordered_logit`",
                outcome=data.outcome,
                tau=number_text(tau),
            )
        bread = estimate.root @ np.linalg.inv(information)
        # The meat is tau (1 - tau) x'x, and x'x is the number of rows times the identity.
        root = np.sqrt(tau * (1 - tau) * len(x)) * bread
        wording = DeferredPhrase("mixed.errors_nid", {}, {})
        return Covariance(root, estimate.df, wording=wording, warnings=_crossings(tau, densities))

    def heading(self, fit: Fit) -> Text:
        return phrase("mixed.quantile_heading", tau=with_readers_mark(number_text(self.tau[0])))

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        symbol = r"\widehat{Q}" if estimates else "Q"
        tau = with_readers_mark(number_text(self.tau[0])).replace(",", "{,}")
        return [ModelEquation(f"{symbol}_{{{tau}}}[{tex.variable(fit.outcome)}]")]
