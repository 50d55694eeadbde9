"""Proportional hazards by partial likelihood (Cox 1972), with Efron's (1977) handling of ties."""

from functools import cache
from typing import NamedTuple

import numpy as np

from regpress.expressions.functions.survival import time_ranks
from regpress.expressions.groups import Groups
from regpress.expressions.syntax import call_to
from regpress.expressions.vector import Floats, Ints, Vector, factorize
from regpress.models.estimate import Estimate, information_criteria
from regpress.models.estimators.likelihood import Basis, basis_of, maximum_likelihood
from regpress.models.estimators.strata import Stratified, reference_values, strata_facts, strata_variables
from regpress.models.formula.parser import Formula
from regpress.models.model_keys import ModelKeys
from regpress.models.numerics.concordance import ordered_pairs
from regpress.models.numerics.newton import Derivatives
from regpress.models.results.equations import EquationNotation, ModelEquation
from regpress.models.results.fit import Fit
from regpress.models.results.parameter import coefficients_of
from regpress.models.results.terms import Labels
from regpress.models.rows.outcome import Outcome
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined


def _running_sums(values: Floats, strata: Ints) -> Floats:
    """Return cumulative sums down the rows, which begin again in each stratum.

    Doubling the reach at each pass needs no subtraction, so a stratum of large values costs the next no digits.
    """
    sums = values.copy()
    reach = 1
    while reach < len(sums) and (is_same := strata[reach:] == strata[:-reach]).any():
        sums[reach:] += np.where(is_same[:, None], sums[:-reach], 0)
        reach *= 2
    return sums


class _RiskSets:
    """The moments at which events happen, in order within each stratum, and who is at risk at each.

    A row is at risk at the moments from `first` up to but not including `end`. If it has an event, that is the last.
    """

    def __init__(self, times: Floats, has_event: Floats, strata: Groups) -> None:
        # 0 is before all times.
        ranks = time_ranks(times) + 1
        origins = strata.codes * (ranks.max() + 1)
        stops = origins + ranks[:, -1]
        starts = origins + ranks[:, 0] if times.shape[1] == 2 else origins
        self.events = np.flatnonzero(has_event)
        moments, places = np.unique(stops[self.events], return_inverse=True)
        self.ties = Groups(places, len(moments))
        self.strata = strata.codes[self.events][self.ties.first_rows]
        self.first = np.searchsorted(moments, starts, side="right")
        self.end = np.searchsorted(moments, stops, side="right")
        self._is_at_risk = self.first < self.end
        self._is_late = self._is_at_risk & (self.first > np.searchsorted(moments, origins))

    def _by_moment(self, moments: Ints, values: Floats) -> Floats:
        sums = np.empty((self.ties.count, values.shape[1]))
        for index, column in enumerate(values.T):
            sums[:, index] = np.bincount(moments, column, self.ties.count)
        return sums

    def over_risk_sets(self, values: Floats) -> Floats:
        """Return, for each event time, the sums of `values` over the rows at risk."""
        leaving = self._by_moment(self.end[self._is_at_risk] - 1, values[self._is_at_risk])
        not_yet_in = self._by_moment(self.first[self._is_late] - 1, values[self._is_late])
        return _running_sums((leaving - not_yet_in)[::-1], self.strata[::-1])[::-1]

    def over_ties(self, values: Floats) -> Floats:
        """Return, for each event time, the sums of `values`, which has a row for each event."""
        return self._by_moment(self.ties.codes, values)

    def while_at_risk(self, values: Floats) -> Floats:
        """Return, for each row, the sums of `values` over the event times at which it is at risk."""
        sums = _running_sums(values, self.strata)
        until_end = np.where(self._is_at_risk[:, None], sums[self.end - 1], 0)
        return until_end - np.where(self._is_late[:, None], sums[self.first - 1], 0)


class _Events(NamedTuple):
    """The rows' predictors and weighted risks, and the total risk and mean of x in each event's risk set."""

    eta: Floats
    risks: Floats
    total_risks: Floats
    means: Floats


class PartialLikelihood:
    def __init__(self, data: ModelData, x: Floats, sets: _RiskSets) -> None:
        self.x = x
        self.sets = sets
        self.weights = data.case_weights
        self.offset = data.offset
        ties = sets.ties
        self.event_weights = self.weights[sets.events]
        # Tied events share their weight equally, and the k-th of m sees k / m of the tied rows' risk already gone.
        self.shared_weights = (ties.sum(self.event_weights) / ties.sizes)[ties.codes]
        self.gone = (ties.position / ties.sizes[ties.codes])[:, None]

    def _events(self, point: Floats) -> _Events:
        eta = self.x @ point + self.offset
        eta -= eta.max()
        risks = self.weights * np.exp(eta)
        values = np.column_stack([risks, risks[:, None] * self.x])
        moments = self.sets.ties.codes
        sums = self.sets.over_risk_sets(values)[moments]
        sums -= self.gone * self.sets.over_ties(values[self.sets.events])[moments]
        return _Events(eta, risks, sums[:, 0], sums[:, 1:] / sums[:, :1])

    def _expected(self, events: _Events, values: Floats) -> Floats:
        """Return each row's risk times the sum, while it is at risk, of the hazard's increments times `values`."""
        steps = (self.shared_weights / events.total_risks)[:, None] * values
        sums = self.sets.while_at_risk(self.sets.over_ties(steps))
        sums[self.sets.events] -= self.sets.over_ties(self.gone * steps)[self.sets.ties.codes]
        return events.risks[:, None] * sums

    def derivatives(self, point: Floats, multipliers: Floats | float = 1.0) -> Derivatives:
        """Return the log-likelihood and its derivatives, with each event's part times its multiplier.

        Tied events must have the same multiplier.
        """
        events = self._events(point)
        rows = self.sets.events
        event_weights = multipliers * self.event_weights
        shared_weights = multipliers * self.shared_weights
        value = event_weights @ events.eta[rows] - shared_weights @ np.log(events.total_risks)
        gradient = event_weights @ self.x[rows] - shared_weights @ events.means
        expected = self._expected(events, (multipliers * np.ones(len(rows)))[:, None])
        information = (expected * self.x).T @ self.x - (events.means.T * shared_weights) @ events.means
        return Derivatives(float(value), gradient, information)

    def scores(self, point: Floats) -> Floats:
        """Return the score residuals (Therneau and Grambsch 2000, 4.5)."""
        events = self._events(point)
        rows = self.sets.events
        ties = self.sets.ties
        scores = self._expected(events, events.means) - self._expected(events, np.ones((len(rows), 1))) * self.x
        means = (self.sets.over_ties(events.means) / ties.sizes[:, None])[ties.codes]
        scores[rows] += self.event_weights[:, None] * (self.x[rows] - means)
        return scores


def partial_likelihood(data: ModelData) -> tuple[Basis, PartialLikelihood]:
    """Return a Cox model's basis, and its partial likelihood in those coordinates."""
    variables = strata_variables(data.special_terms)
    strata = data.groups(variables) if variables else Groups.single(len(data.y))
    sets = _RiskSets(data.values[data.outcome].values[:, :-1], data.y, strata)
    basis = basis_of(data, within=strata)
    return basis, PartialLikelihood(data, basis.matrix, sets)


def _check_variation(likelihood: PartialLikelihood, basis: Basis) -> None:
    """Raise a fault if a term varies in the sample but never within a risk set, as time itself does."""
    information = likelihood.derivatives(np.zeros(len(basis.kept))).information / likelihood.event_weights.sum()
    if not np.isfinite(information).all() or (np.linalg.eigvalsh(information) > 1e-11).all():
        return
    for count, name in enumerate(basis.names, start=1):
        if np.linalg.eigvalsh(information[:count, :count])[0] <= 1e-11:
            raise InsufficientDataError(
                "constant_in_risk_sets",
                "{term} adds nothing to the earlier terms among the rows at risk at any event, so it has no "
                "estimate; remove it",
                term=name,
            )


def _concordance(data: ModelData, sets: _RiskSets, eta: Floats) -> float | None:
    """Return Harrell's C.

    That is how often a row with an event has a higher predictor than one that outlasts it in its stratum.
    """
    weights = data.case_weights
    ranks = factorize(eta).codes
    moments = sets.ties.codes
    # A row is compared with the events before its `end`, less those before its `first` and those tied with its own.
    # Taken from the latest moment back, it counts for each event that comes after it.
    places = np.concatenate([sets.end - data.y, sets.first, moments + 0.5])
    order = np.argsort(-places, kind="stable")
    as_rival = np.concatenate([weights, -weights, np.zeros(len(moments))])[order]
    as_event = np.concatenate([np.zeros(2 * len(weights)), weights[sets.events]])[order]
    pairs = float(np.cumsum(as_rival) @ as_event)
    if pairs < weights.min() ** 2 / 2:
        return None
    balance = ordered_pairs(np.concatenate([ranks, ranks, ranks[sets.events]])[order], as_rival, as_event)
    return (1 + balance / pairs) / 2


class Cox(Stratified):
    name = "cox"
    ratios = "models.hazard_ratios"
    usual_statistics = ("concordance", "aic", "log_likelihood", "events", "nobs")

    def check_model(self, model: ModelKeys, formula: Formula) -> None:
        if formula.effects:
            raise Fault(
                "unsupported_by_estimator",
                "absorbed fixed effects are not supported with `family: cox`; add strata(...) or factor(...) instead",
                at=model.formula,
            )
        super().check_model(model, formula)
        if not model.outcomes and formula.outcome and not call_to(formula.outcome, "Surv"):
            raise _not_survival(formula.outcome.text).placed(model.formula)

    def read_outcome(self, name: str, value: Vector) -> Outcome:
        """Return the event indicators. The times stay in `ModelData.values`."""
        if not name.startswith("Surv("):
            raise _not_survival(name)
        if not value.values[:, -1].any():
            raise InsufficientDataError(
                "no_events", "no row used has an event in {name}; check its coding, or widen the sample", name=name
            )
        return Outcome(value.values[:, -1])

    def fit(self, data: ModelData) -> Estimate:
        basis, likelihood = partial_likelihood(data)
        sets = likelihood.sets
        _check_variation(likelihood, basis)
        start = -basis.projection(data.offset, data.case_weights)
        maximum = maximum_likelihood(data, likelihood.derivatives, start, basis.names, basis.movement)
        coefficients = basis.to_terms @ maximum.point

        # Summed column by column, so that equal rows get exactly equal predictors and count as tied.
        columns = data.columns([data.terms[index] for index in basis.kept])
        eta = sum((value * column for value, column in zip(coefficients, columns)), np.zeros(len(data.y)))
        events = len(sets.events)
        statistics = information_criteria(maximum.value, len(coefficients), events)
        statistics |= {"events": events, "concordance": _concordance(data, sets, eta + data.offset)}
        scores = cache(lambda: likelihood.scores(maximum.point))
        strata = [variable.text for variable in strata_variables(data.special_terms)]
        return Estimate(
            parameters=coefficients_of(data.terms),
            kept=basis.kept,
            coefficients=coefficients,
            root=basis.to_terms @ maximum.root,
            scores=lambda rows: scores()[rows] @ maximum.root,
            statistics=statistics,
            details={"strata": strata, "reference": reference_values(data)},
        )

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        return {"estimator": phrase("models.cox"), **strata_facts(fit, labels)}

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return joined(", ", self.facts(fit, labels).values())

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        baseline = ",\\,".join(["0", *map(tex.variable, fit.details["strata"])])
        return [ModelEquation(r"\log h(t)", before=(rf"\log h_{{{baseline}}}(t)",))]


def _not_survival(outcome: str) -> Fault:
    return Fault(
        "outcome_not_survival",
        "a Cox model's outcome is a time and whether it ended in an event; write Surv({outcome}, EVENT)",
        outcome=outcome,
    )
