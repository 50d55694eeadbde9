"""Covariance estimators. Each supplies a meat for the estimator's bread (Zeileis 2006)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints
from regpress.models.covariances.few_clusters import bias_reduced
from regpress.models.estimators.estimate import Estimate, parameter_count
from regpress.models.numerics.least_squares import blocks
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault


@dataclass(frozen=True, eq=False)
class Covariance:
    matrix: Floats
    # Degrees of freedom of the reference t; infinite for the normal.
    df: float
    term_df: Floats | None = None
    # How many independent pieces the meat has, which bounds the hypotheses that it can test at once.
    rank: float = math.inf


def _residual_df(data: ModelData, estimate: Estimate) -> int:
    return len(data.y) - parameter_count(data, len(estimate.kept))


def _usual_df(data: ModelData, estimate: Estimate) -> float:
    return _residual_df(data, estimate) if data.model.family == "gaussian" else math.inf


def _sandwich(estimate: Estimate, meat: Floats) -> Floats:
    """`meat` is in the orthonormal coordinates x @ root, which spares it the design's ill-conditioning."""
    return estimate.root @ meat @ estimate.root.T


def _summed_scores(estimate: Estimate, groups: Groups) -> Floats:
    return np.array([groups.sum(column * estimate.errors) for column in estimate.x]).T @ estimate.root


def classical(data: ModelData, estimate: Estimate) -> Covariance:
    return Covariance(estimate.dispersion * estimate.root @ estimate.root.T, _usual_df(data, estimate))


def heteroskedastic(data: ModelData, estimate: Estimate) -> Covariance:
    """White (1980); MacKinnon and White (1985)."""
    kind, errors = data.model.se.kind, estimate.errors
    if kind in ("HC2", "HC3"):
        if ((room := 1 - estimate.leverage()) < 1e-9).any():
            raise Fault(
                "leverage_of_one",
                "{kind} is undefined because a row has leverage 1 (it is alone in its level); use HC1",
                kind=kind,
            )
        errors = errors / (room if kind == "HC3" else np.sqrt(room))
    meat = np.zeros_like(estimate.root)
    for rows, block in blocks(estimate.x):
        scores = (block @ estimate.root) * errors[rows, None]
        meat += scores.T @ scores
    correction = len(errors) / _residual_df(data, estimate) if kind == "HC1" else 1
    return Covariance(correction * _sandwich(estimate, meat), _usual_df(data, estimate))


def _fewest_clusters(data: ModelData) -> int:
    name, groups = min(data.clusters.items(), key=lambda item: item[1].count)
    if groups.count < 2:
        raise Fault(
            "one_cluster",
            "the sample has only one cluster of {name}; cluster by another column or widen the sample",
            name=name,
        )
    return groups.count


def clustered(data: ModelData, estimate: Estimate) -> Covariance:
    """Liang and Zeger (1986); two-way by Cameron, Gelbach and Miller (2011)."""
    count, ways, rows = _fewest_clusters(data), list(data.clusters.values()), len(data.y)

    def meat_of(groups: Groups) -> Floats:
        scores = _summed_scores(estimate, groups)
        return scores.T @ scores

    meat = meat_of(ways[0])
    if len(ways) == 2:
        meat = meat + meat_of(ways[1]) - meat_of(ways[0].crossed(ways[1]))
    correction = count / (count - 1) * (rows - 1) / (rows - parameter_count(data, len(estimate.kept), True))
    df = _usual_df(data, estimate) if data.model.se.df == "residual" else count - 1
    return Covariance(correction * _sandwich(estimate, meat), df, rank=count - 1)


def clustered_cr2(data: ModelData, estimate: Estimate) -> Covariance:
    count = _fewest_clusters(data)
    matrix, term_df = bias_reduced(data, estimate)
    return Covariance(matrix, count - 1, term_df, rank=count)


def _bartlett(scores: Floats, keys: Ints, periods: Ints, lags: int) -> Floats:
    """Autocovariances between rows whose `keys` differ by the lag, within a unit."""
    order = np.argsort(keys)
    scores, keys, periods = scores[order], keys[order], periods[order]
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
    """Newey and West (1987)."""
    scores = (np.array(estimate.x).T @ estimate.root) * estimate.errors[:, None]
    meat = _bartlett(scores, *_panel_keys(data), data.model.se.newey_west or 0)
    return Covariance(len(scores) / _residual_df(data, estimate) * _sandwich(estimate, meat), _usual_df(data, estimate))


def driscoll_kraay(data: ModelData, estimate: Estimate) -> Covariance:
    """Driscoll and Kraay (1998)."""
    periods = _panel_keys(data)[1]
    groups, rows = Groups.of_values(periods * 1.0), len(periods)
    if groups.count < 2:
        raise Fault(
            "one_period", "Driscoll-Kraay errors need more than one period; widen the sample or cluster instead"
        )
    times = periods[groups.first_rows]
    meat = _bartlett(_summed_scores(estimate, groups), times, times, data.model.se.driscoll_kraay or 0)
    correction = groups.count / (groups.count - 1) * (rows - 1) / _residual_df(data, estimate)
    return Covariance(correction * _sandwich(estimate, meat), groups.count - 1, rank=groups.count - 1)


COVARIANCES: dict[str, Callable[[ModelData, Estimate], Covariance]] = {
    "iid": classical,
    **dict.fromkeys(("HC0", "HC1", "HC2", "HC3"), heteroskedastic),
    "cluster": clustered,
    "wild": clustered,
    "CR2": clustered_cr2,
    "newey_west": newey_west,
    "driscoll_kraay": driscoll_kraay,
}
