"""The Kaplan-Meier and Aalen-Johansen estimates, with the errors and intervals of R's survival::survfit."""

from typing import NamedTuple

import numpy as np

from regpress.analyses.survival.follow_up import FollowUp
from regpress.expressions.vector import Floats
from regpress.models.results.inference import critical_value

# A curve this close to one half is at one half.
_ROUNDING = 1.5e-8


class StepFunction(NamedTuple):
    """A step function, with a value from each distinct time of an event or of censoring until the next."""

    time: Floats
    estimate: Floats
    std_error: Floats
    # The summed weights of the rows that are censored at each time.
    censored: Floats
    # The estimate before the first time: 1 for survival, and 0 for cumulative incidence.
    initial: float
    # Whether no one is left without an event, so that the last estimate holds for ever.
    is_complete: bool

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        """Return the limits of the interval that is symmetric on the log scale, cut off at 1."""
        relative_error = self.std_error / np.where(self.estimate > 0, self.estimate, 1)
        margin = critical_value(np.inf, confidence) * relative_error
        return self.estimate * np.exp(-margin), np.minimum(self.estimate * np.exp(margin), 1)

    def at(self, times: Floats) -> "StepFunction":
        """Return the curve's values at these times. They are missing after the end of follow-up."""
        places = np.searchsorted(self.time, times, side="right")
        is_known = (times <= self.time[-1]) | self.is_complete
        return self._replace(
            time=times,
            estimate=np.where(is_known, np.append(self.initial, self.estimate)[places], np.nan),
            std_error=np.where(is_known, np.append(0, self.std_error)[places], np.nan),
            censored=np.zeros(len(times)),
        )

    def median(self, confidence: float) -> tuple[float, float, float]:
        """Return a survival curve's median and its limits (Brookmeyer and Crowley 1982); NaN if one is not reached."""
        low, high = self.interval(confidence)
        return self._time_at_half(self.estimate), self._time_at_half(low), self._time_at_half(high)

    def _time_at_half(self, values: Floats) -> float:
        """Return the first time at which the values are one half or less, or the middle of a step at one half."""
        reached = np.flatnonzero(values < 0.5 + _ROUNDING)
        if not len(reached):
            return np.nan
        below = np.flatnonzero(values < 0.5 - _ROUNDING)
        return float(self.time[reached[0]] + self.time[below[0] if len(below) else reached[0]]) / 2


class _Influence(NamedTuple):
    """A process for each row: it falls by `drift` at each time at which the row is at risk, and rises at its exit."""

    # One value for each time, and one for each row.
    drift: Floats
    jump: Floats


class _LifeTable:
    """The weight at risk, the hazard and the survival at each distinct time."""

    def __init__(self, rows: FollowUp) -> None:
        self.rows = rows
        self.times, self.exits = np.unique(rows.time, return_inverse=True)
        self.entries = np.searchsorted(self.times, rows.start, side="right")
        self.at_risk = rows.at_risk(self.times)
        self.events = self.by_exit(rows.weights * (rows.status > 0))
        # Whether anyone is left is decided by counting rows, since sums of weights have rounding errors.
        left = np.cumsum(np.bincount(self.entries, minlength=len(self.times)) - self.by_exit(np.ones(len(rows.time))))
        has_survivors = left + self.by_exit(1.0 * (rows.status == 0)) > 0
        self.hazard = np.where(has_survivors, self.events / self.at_risk, 1)
        self.per_survivor = 1 / np.where(has_survivors, self.at_risk - self.events, np.inf)
        self.survival = np.cumprod(1 - self.hazard)

    def by_exit(self, values: Floats) -> Floats:
        return np.bincount(self.exits, values, len(self.times)).astype(float)

    def curve(self, estimate: Floats, variance: Floats, initial: float) -> StepFunction:
        censored = self.by_exit(self.rows.weights * (self.rows.status == 0))
        return StepFunction(
            self.times, estimate, np.sqrt(np.maximum(variance, 0)), censored, initial, self.survival[-1] == 0
        )

    def influence_on_survival(self) -> _Influence:
        """Return the derivatives of minus the logarithm of survival with respect to the rows' weights."""
        return _Influence(self.hazard * self.per_survivor, (self.rows.status > 0) * self.per_survivor[self.exits])

    def covariance(self, first: _Influence, second: _Influence) -> Floats:
        """Return, at each time, the weighted sum over the rows of the product of two processes.

        That is the infinitesimal jackknife. Rows at risk differ only in when they entered, so running sums give it
        without a matrix of rows by times.
        """
        weights = self.rows.weights ** (2 if self.rows.has_sampling_weights else 1)

        def over_those_remaining(values: Floats) -> Floats:
            return np.cumsum(np.bincount(self.entries, values, len(self.times)) - self.by_exit(values))

        total_1, total_2 = np.cumsum(first.drift), np.cumsum(second.drift)
        before_1, before_2 = np.append(0, total_1)[self.entries], np.append(0, total_2)[self.entries]
        final_1 = first.jump + before_1 - total_1[self.exits]
        final_2 = second.jump + before_2 - total_2[self.exits]
        return (
            np.cumsum(self.by_exit(weights * final_1 * final_2))
            + over_those_remaining(weights * before_1 * before_2)
            - total_1 * over_those_remaining(weights * before_2)
            - total_2 * over_those_remaining(weights * before_1)
            + total_1 * total_2 * over_those_remaining(weights)
        )


def kaplan_meier(rows: FollowUp) -> StepFunction:
    """Return the share without an event of any cause.

    Its variance is Greenwood's, or under sampling weights the infinitesimal jackknife's. It has none at zero.
    """
    table = _LifeTable(rows)
    influence = table.influence_on_survival()
    of_logarithm = table.covariance(influence, influence) if rows.has_sampling_weights else np.cumsum(influence.drift)
    return table.curve(table.survival, np.where(table.survival > 0, table.survival**2 * of_logarithm, np.nan), 1)


def cumulative_incidence(rows: FollowUp, cause: int) -> StepFunction:
    """Return the share that has had an event of this cause (Aalen and Johansen 1978), where other causes compete."""
    table = _LifeTable(rows)
    is_cause = rows.status == cause
    hazard = table.by_exit(rows.weights * is_cause) / table.at_risk
    survival_before = np.append(1, table.survival[:-1])
    incidence = np.cumsum(survival_before * hazard)
    # A row's influence on the incidence at a time is `direct` less that incidence times `overall`.
    overall = table.influence_on_survival()
    per_event = survival_before / table.at_risk
    direct = _Influence(
        hazard * per_event + incidence * overall.drift,
        is_cause * per_event[table.exits] + incidence[table.exits] * overall.jump,
    )
    variance = (
        table.covariance(direct, direct)
        - 2 * incidence * table.covariance(direct, overall)
        + incidence**2 * table.covariance(overall, overall)
    )
    return table.curve(incidence, np.where(incidence > 0, variance, 0), 0)
