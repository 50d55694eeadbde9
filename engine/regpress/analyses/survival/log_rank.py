"""The log-rank test that several groups have the same hazard (Mantel 1966)."""

from typing import NamedTuple

import numpy as np

from regpress.analyses.survival.follow_up import FollowUp
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Mask
from regpress.models.results.inference import f_p_value
from regpress.notices import limits
from regpress.notices.faults import Fault


class LogRank(NamedTuple):
    """A chi-squared test."""

    statistic: float
    df: float
    p_value: float


def log_rank(rows: FollowUp, has_event: Mask, groups: Groups) -> LogRank:
    """Return the test of survival::survdiff, which is missing if no event happens while two groups are at risk.

    Under sampling weights it is the robust score test of a Cox model with Breslow's ties (Lin and Wei 1989).
    """
    if len(rows.time) * groups.count > limits.CELLS:
        raise Fault(
            "log_rank_too_large",
            "{groups:,} groups of {rows:,} rows in all are too many for a log-rank test; merge some, or give `times`",
            groups=groups.count,
            rows=len(rows.time),
        )
    times, places = np.unique(rows.time[has_event], return_inverse=True)
    events = np.bincount(places, rows.weights[has_event], len(times))
    # A group is not yet at risk at its earliest start, though a table of numbers at risk counts it there.
    members = [rows.take(positions) for positions in groups.rows()]
    by_group = np.column_stack([group.at_risk(times) * (times > group.start.min()) for group in members])
    at_risk = by_group.sum(axis=1)
    shares = by_group / at_risk[:, None]
    excess = groups.sum(rows.weights * has_event) - events @ shares
    if rows.has_sampling_weights:
        scores = rows.weights[:, None] * _score_residuals(rows, has_event, groups, times, events / at_risk, shares)
        covariance = scores.T @ scores
    else:
        spread = events * (at_risk - events) / np.where(at_risk > 1, at_risk - 1, np.inf)
        covariance = np.diag(spread @ shares) - (shares.T * spread) @ shares
    variances, directions = np.linalg.eigh(covariance)
    is_tested = variances > 1e-10 * max(variances[-1], rows.weights.min() ** 2)
    if not is_tested.any():
        return LogRank(np.nan, np.nan, np.nan)
    statistic = ((excess @ directions[:, is_tested]) ** 2 / variances[is_tested]).sum()
    df = int(is_tested.sum())
    return LogRank(statistic, df, f_p_value(statistic / df, df, np.inf))


def _score_residuals(
    rows: FollowUp, has_event: Mask, groups: Groups, times: Floats, hazard: Floats, shares: Floats
) -> Floats:
    """Return each row's part in each group's excess of events. `shares` of the risk set have a row for each time."""
    entries, exits = (np.searchsorted(times, values, side="right") for values in (rows.start, rows.time))
    cumulative = np.pad(np.cumsum(hazard[:, None] * shares, axis=0), ((1, 0), (0, 0)))
    residuals = cumulative[exits] - cumulative[entries]
    residuals[np.arange(len(exits)), groups.codes] += has_event - residuals.sum(axis=1)
    residuals[has_event] -= shares[exits[has_event] - 1]
    return residuals
