"""Errors for scores that are correlated over time, with Bartlett's weights."""

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints
from regpress.models.covariances.covariance import Covariance, rows_less_parameters, sandwich
from regpress.models.estimate import Estimate
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import InsufficientDataError


def _bartlett(scores: Floats, keys: Ints, periods: Ints, lags: int) -> Floats:
    """Return the Bartlett-weighted sum of the scores' autocovariances, pairing rows whose `keys` differ by the lag."""
    order = np.argsort(keys)
    scores = scores[order]
    keys = keys[order]
    periods = periods[order]
    meat = scores.T @ scores
    for lag in range(1, min(lags, int(periods.max())) + 1):
        earlier = np.searchsorted(keys, keys - lag)
        paired = (keys[earlier] == keys - lag) & (periods >= lag)
        product = scores[paired].T @ scores[earlier[paired]]
        meat += (1 - lag / (lags + 1)) * (product + product.T)
    return meat


def _panel_keys(data: ModelData) -> tuple[Ints, Ints]:
    panel = data.workspace.frame.panel_index
    assert panel is not None
    panel.check_spacing()
    return panel.keys[data.rows], panel.periods[data.rows]


def newey_west(data: ModelData, estimate: Estimate) -> Covariance:
    """Return the covariance of Newey and West (1987)."""
    rows = len(data.y)
    lags = data.model.se.lags
    scores = np.concatenate([block for _, block in estimate.score_blocks(rows)])
    keys, periods = _panel_keys(data)
    meat = _bartlett(scores, keys, periods, lags)
    correction = rows / rows_less_parameters(data, estimate)
    return Covariance(sandwich(estimate, correction * meat), estimate.df, correction=correction, lags=lags)


def driscoll_kraay(data: ModelData, estimate: Estimate) -> Covariance:
    """Return the covariance of Driscoll and Kraay (1998)."""
    lags = data.model.se.lags
    _, periods = _panel_keys(data)
    groups = Groups.of_values(periods * 1.0)
    if groups.count < 2:
        raise InsufficientDataError(
            "one_period", "Driscoll-Kraay errors need more than one period; widen the sample or cluster instead"
        )
    times = periods[groups.first_rows]
    meat = _bartlett(estimate.summed_scores(groups), times, times, lags)
    df = groups.count - 1
    correction = groups.count / df * (len(periods) - 1) / rows_less_parameters(data, estimate)
    return Covariance(sandwich(estimate, correction * meat), df, correction=correction, rank=df, lags=lags)
