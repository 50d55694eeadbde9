"""Poisson regression, for counts and (with robust errors) any outcome that is not negative."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from regpress.expressions.vector import Floats, Vector
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.glm import USUAL_STATISTICS, are_whole, generalized
from regpress.models.links import LOG
from regpress.models.registry import Requirement
from regpress.models.results.fit import Fit
from regpress.models.rows.outcome import Outcome, constant_outcome, numeric_outcome
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice


class PoissonDistribution:
    link = LOG

    def start(self, y: Floats) -> Floats:
        return np.log((y + y.mean()) / 2)

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(np.clip(eta, -300, 300))
        return mean, (y - mean) / mean

    def log_likelihood(self, y: Floats, eta: Floats) -> Floats:
        """Return each row's log-likelihood, without the term that depends only on y."""
        return y * eta - np.exp(eta)

    def saturated(self, y: Floats) -> Floats:
        from scipy.special import xlogy

        return xlogy(y, y) - y


class CountModel(Estimator):
    """What the models of a count's logarithmic mean share."""

    ratios = "models.rate_ratios"
    offers: ClassVar[tuple[Requirement, ...]] = ("scores", "leverage")
    takes_effects = True
    link = LOG
    quantity = "count"

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        if candidates.effects or candidates.factors:
            y = candidates.outcome_values(self.read_outcome, selection)
            selection.drop_uninformative(
                candidates.effects, candidates.factors, ("all_zero", lambda groups, kept: groups.sum(kept * y) == 0)
            )

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        y = numeric_outcome(name, value)
        if (y < 0).any():
            raise Fault(
                "outcome_negative", "a count cannot be negative, and {name} is; use least squares or `where`", name=name
            )
        if not y.any():
            raise constant_outcome(name, 0)
        return Outcome(y)

    def ratios_key(self, fit: Fit) -> str:
        # An offset makes the mean a rate, and a mean above 1 shows a count even in an older saved model.
        if fit.design.offsets or (fit.statistics.get("outcome_mean") or 0) > 1:
            return self.ratios
        if fit.has_binary_outcome is None:
            return "models.exponentiated"
        # The mean of a 0/1 outcome is a risk (Zou 2004).
        return "models.binary_risk_ratios" if fit.has_binary_outcome else self.ratios


class Poisson(CountModel):
    name = "poisson"
    title = "models.poisson"
    usual_statistics = USUAL_STATISTICS

    def fit(self, data: ModelData) -> Estimate:
        from scipy.special import gammaln

        return generalized(data, PoissonDistribution(), -float(data.case_weights @ gammaln(data.y + 1)))

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        covariance = super().covariance(data, estimate)
        if data.model.given("se") or are_whole(data.y):
            return covariance
        warning = Notice(
            "not_counts",
            "{outcome} is not a count, so classical errors depend on its units; add `se: robust`",
            outcome=data.outcome,
        )
        return replace(covariance, warnings=(warning,))
