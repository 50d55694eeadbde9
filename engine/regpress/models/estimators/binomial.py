"""Logit and probit, for events and for shares of trials."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.syntax import number_text
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.covariances.covariance import Covariance
from regpress.models.estimate import Estimate
from regpress.models.estimators.base import Estimator
from regpress.models.estimators.glm import USUAL_STATISTICS, are_whole, generalized
from regpress.models.links import LOGIT, PROBIT, LinkFunction
from regpress.models.registry import Requirement
from regpress.models.rows.outcome import Outcome, constant_outcome, one_column
from regpress.models.rows.selection import Candidates, Selection
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import quoted


@dataclass(frozen=True)
class BinomialDistribution:
    """The binomial family with a logit or probit link.

    Both links are symmetric, so 1 - mean(eta) is mean(-eta), which keeps its digits where the mean is near 1.
    """

    link: LinkFunction
    # The predictor beyond which the working weights would underflow.
    bound: float

    def start(self, y: Floats) -> Floats:
        return self.link.link((y + 0.5) / 2)

    def working(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        eta = np.clip(eta, -self.bound, self.bound)
        success = self.link.mean(eta)
        failure = self.link.mean(-eta)
        slope = self.link.slope(eta)
        return slope * (slope / (success * failure)), (y * failure - (1 - y) * success) / slope

    def log_likelihood(self, y: Floats, eta: Floats) -> Floats:
        from scipy.special import xlogy

        return xlogy(y, self.link.mean(eta)) + xlogy(1 - y, self.link.mean(-eta))

    def saturated(self, y: Floats) -> Floats:
        from scipy.special import xlogy

        return xlogy(y, y) + xlogy(1 - y, 1 - y)


class Binomial(Estimator):
    offers: ClassVar[tuple[Requirement, ...]] = ("scores", "leverage")
    takes_effects = True
    quantity = "probability"
    usual_statistics = USUAL_STATISTICS
    distribution: ClassVar[BinomialDistribution]

    def choose_rows(self, selection: Selection, candidates: Candidates) -> None:
        outcome = candidates.outcome
        if outcome.is_matrix:
            selection.drop("zero_weight", {"": ~outcome.values.any(axis=1)})
        if selection.used and (candidates.effects or candidates.factors):
            y = candidates.outcome_values(self.read_outcome, selection)
            selection.drop_uninformative(
                candidates.effects, candidates.factors, ("never_varies", partial(never_varying, y=y))
            )

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        if value.is_matrix and value.values.shape[1] == 2 and not name.startswith("Surv("):
            outcome = _shares(name, value.numbers())
        else:
            outcome = Outcome(events(name, value))
        if np.ptp(outcome.values) == 0 and outcome.values[0] in (0, 1):
            raise constant_outcome(name, number_text(outcome.values[0]))
        return outcome

    def fit(self, data: ModelData) -> Estimate:
        trials = data.case_weights if data.trials is None else data.trials
        constant = _log_combinations(data, trials) if are_whole(trials * data.y) else 0.0
        return generalized(data, self.distribution, constant)

    def covariance(self, data: ModelData, estimate: Estimate) -> Covariance:
        covariance = super().covariance(data, estimate)
        if data.trials is not None or data.model.given("se") or are_whole(data.y):
            return covariance
        warning = Notice(
            "shares_without_trials",
            "{outcome} holds shares, and classical errors take each for a single trial; write the outcome as "
            "cbind(yes, no), or add `se: robust`",
            outcome=data.outcome,
        )
        return replace(covariance, warnings=(warning,))


class Logit(Binomial):
    name = "logit"
    title = "models.logit"
    ratios = "models.odds_ratios"
    link = LOGIT
    distribution = BinomialDistribution(LOGIT, bound=300)


class Probit(Binomial):
    name = "probit"
    title = "models.probit"
    link = PROBIT
    distribution = BinomialDistribution(PROBIT, bound=25)


def events(name: str, value: Vector) -> Floats:
    """Return the outcome as numbers from 0 to 1. Of two levels, the second is the event."""
    if one_column(name, value).is_categorical:
        levels = value.used_levels()
        if len(levels) == 1:
            raise constant_outcome(name, quoted(levels[0]))
        if value.value_labels:
            # This raises a fault if the outcome holds a refusal code, which must not become a level.
            value.numbers()
        if len(levels) > 2:
            raise Fault(
                "outcome_is_text",
                "the outcome {name} has {count} levels, not two; use I({name} == {example}), or a `family` for "
                "ordered or multinomial outcomes",
                name=name,
                count=len(levels),
                example=quoted(levels[-1]),
            )
        return 1.0 * (value.values == value.levels.index(levels[1]))
    y = value.numbers()
    if ((y < 0) | (y > 1)).any():
        raise Fault(
            "outcome_not_binary",
            "this family's outcome runs from 0 to 1, and {name} does not; use I({name} == ...), factor({name}) "
            "or cbind(yes, no)",
            name=name,
        )
    return y


def never_varying(groups: Groups, kept: Mask, y: Floats) -> Mask:
    """Return which groups have only failures or only successes among their kept rows."""
    return (groups.sum(kept * y) == 0) | (groups.sum(kept * (1 - y)) == 0)


def _shares(name: str, counts: Floats) -> Outcome:
    if (counts < 0).any():
        raise Fault(
            "outcome_negative",
            "{name} has a negative count; its columns are the successes and the failures, not the trials",
            name=name,
        )
    trials = counts.sum(axis=1)
    return Outcome(counts[:, 0] / trials, trials=trials)


def _log_combinations(data: ModelData, trials: Floats) -> float:
    """Return the binomial coefficients' part of the log-likelihood."""
    from scipy.special import gammaln

    successes = trials * data.y
    logs = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(trials - successes + 1)
    return float((data.case_weights / trials) @ logs)
