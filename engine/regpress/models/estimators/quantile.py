"""Quantile regression (Koenker and Bassett 1978)."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimators.base import Equation, Estimator, Typesetter
from regpress.models.estimators.estimate import Estimate, residual_df
from regpress.models.estimators.failures import no_convergence
from regpress.models.estimators.likelihood import basis_of
from regpress.models.estimators.links import IDENTITY
from regpress.models.numerics.check_loss import MOST_STEPS, UnfinishedError, check_loss, least_check_loss
from regpress.models.results.fit import Fit, Wording
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.statistics import Statistic
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import Many, key
from regpress.text import r_code
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

if TYPE_CHECKING:
    from regpress.models.r_call import RCall, RModel

# quantreg takes this from each difference of quantiles before it divides by it.
_GUARD = math.sqrt(np.finfo(float).eps)


def _bandwidth(tau: float, rows: int) -> float:
    """Hall and Sheather's (1988), halved until it fits between 0 and 1."""
    normal = NormalDist()
    point = normal.inv_cdf(tau)
    width = (normal.inv_cdf(0.975) ** 2 * 1.5 * normal.pdf(point) ** 2 / (2 * point**2 + 1) / rows) ** (1 / 3)
    while width >= min(tau, 1 - tau):
        width /= 2
    return width


def _densities(x: Floats, y: Floats, tau: float) -> Floats:
    """Each row's density at its quantile, from the fits on either side (Hendricks and Koenker 1992).

    It is zero where those fits meet or cross.
    """
    width = _bandwidth(tau, len(y))
    upper = least_check_loss(x, y, tau + width).coefficients
    lower = least_check_loss(x, y, tau - width).coefficients
    spreads = x @ (upper - lower)
    # For an outcome in tiny units the guard shrinks, so that it does not swamp the differences.
    guard = _GUARD * min(1, 100 * np.abs(spreads).mean())
    is_apart = spreads > max(guard, 1e-12 * np.abs(x @ upper).max())
    return np.divide(2 * width, spreads - guard, out=np.zeros(len(y)), where=is_apart)


def _pseudo_r_squared(data: ModelData, loss: float, tau: float) -> float | None:
    """Koenker and Machado's (1999): the share of a constant's loss that the terms remove."""
    constant = np.quantile(data.y, tau, weights=data.case_weights, method="inverted_cdf")
    null = check_loss(data.case_weights * (data.y - constant), tau)
    return 1 - loss / null if null else None


def _warnings(tau: float, densities: Floats, *, is_unique: bool) -> tuple[Notice, ...]:
    found = []
    if not is_unique:
        wording = (
            "the fit at tau = {tau} is not unique: other estimates fit as well, and another program may give one of "
            "them; this comes of ties or of terms with few values, and a slightly different `tau` avoids it"
        )
        found.append(Notice("quantile_not_unique", wording, tau=number_text(tau)))
    crossed = int((densities == 0).sum())
    # A few rows at the edge of the data cross in most samples, and hardly move the errors.
    if crossed > 0.05 * len(densities):
        wording = (
            "the quantiles on either side of tau = {tau} meet or cross in {rows}, so the standard errors are rough; "
            "check them with a `bootstrap` analysis, or use a `tau` nearer 0.5"
        )
        found.append(Notice("quantiles_cross", wording, tau=number_text(tau), rows=counted(crossed, "row")))
    return tuple(found)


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

    def several(self) -> Mapping[str, Estimator]:
        if len(self.tau) == 1:
            return {}
        return {number_text(tau): self.model_copy(update={"tau": (tau,)}) for tau in self.tau}

    def fit(self, data: ModelData) -> Estimate:
        (tau,) = self.tau
        # The loss is linear in a row's scale, so a weight multiplies the row itself.
        basis = basis_of(replace(data, weights=None if data.weights is None else data.weights**2))
        df = residual_df(data, len(basis.kept))
        unit = math.sqrt(np.mean(data.case_weights**2))
        x = basis.matrix * (data.case_weights / unit)[:, None]
        y = data.y * data.case_weights / unit
        try:
            solution = least_check_loss(x, y, tau)
            densities = _densities(x, y, tau)
        except UnfinishedError:
            raise no_convergence(data, MOST_STEPS) from None
        information = (x.T * densities) @ x
        if np.linalg.matrix_rank(information, rtol=1e-12, hermitian=True) < len(information):
            raise Fault(
                "no_density",
                "{outcome} has no spread around its quantile at tau = {tau}, in all rows or in some level of a term, "
                "so there are no standard errors; use another `tau`, merge rare levels, or for an outcome with few "
                "values use `family: ordered_logit`",
                outcome=data.outcome,
                tau=number_text(tau),
            )
        loss = unit * check_loss(y - x @ solution.coefficients, tau)
        return Estimate(
            parameters=coefficients_of(data.terms),
            kept=basis.kept,
            coefficients=basis.to_terms @ solution.coefficients,
            # The sandwich's meat is tau (1 - tau) x'x, and x'x is the number of rows times the identity.
            root=basis.to_terms @ np.linalg.inv(information) * math.sqrt(tau * (1 - tau) * len(y)),
            df=df,
            statistics={"tau": tau, "pseudo_r_squared": _pseudo_r_squared(data, loss, tau)},
            details={"is_unique": solution.is_unique},
            warnings=_warnings(tau, densities, is_unique=solution.is_unique),
        )

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        return replace(super().covariance(data, estimate), wording=Wording("mixed.errors_nid", {}, {}))

    def heading(self, fit: Fit) -> Text:
        return phrase("mixed.quantile_heading", tau=number_text(self.tau[0]))

    def equations(self, fit: Fit, tex: Typesetter, *, estimates: bool) -> list[Equation]:
        symbol = r"\widehat{Q}" if estimates else "Q"
        return [Equation(f"{symbol}_{{{number_text(self.tau[0])}}}[{tex.variable(fit.outcome)}]")]

    def r_call(self, model: "RModel") -> "RCall":
        from regpress.models.r_call import RCall

        tau = f"tau = {r_code.number(self.tau[0])}"
        call = r_code.call("rq", model.formula, tau, f"data = {model.data}", model.weights_argument)
        return RCall(
            (f"{model.name} <- {call}",),
            packages=("quantreg",),
            vcov=f'summary({model.name}, se = "nid", covariance = TRUE)$cov',
            caveat="" if model.fit.details["is_unique"] else "The solution is not unique, and rq may find another.",
        )
