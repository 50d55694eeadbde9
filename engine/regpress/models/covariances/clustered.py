"""Clustered errors (Liang and Zeger 1986), two-way by Cameron, Gelbach and Miller (2011)."""

import math

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats
from regpress.models.covariances.covariance import Covariance, sandwich
from regpress.models.covariances.repair import repaired_sandwich
from regpress.models.estimate import Estimate, parameter_count
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import InsufficientDataError
from regpress.notices.notice import Notice

FEW_CLUSTERS = 20


def fewest_clusters(data: ModelData) -> int:
    name, groups = min(data.clusters.items(), key=lambda item: item[1].count)
    if groups.count < 2:
        raise InsufficientDataError(
            "one_cluster",
            "the sample has only one cluster of {name}; cluster by another column or widen the sample",
            name=name,
        )
    return groups.count


def _meat(estimate: Estimate, groups: Groups) -> Floats:
    scores = estimate.summed_scores(groups)
    return scores.T @ scores


def clustered(data: ModelData, estimate: Estimate) -> Covariance:
    count = fewest_clusters(data)
    rows = len(data.y)
    first, *others = data.clusters.values()
    meat = _meat(estimate, first)
    for second in others:
        meat = meat + _meat(estimate, second) - _meat(estimate, first.crossed(second))
    parameters = parameter_count(data, estimate.size, discount_nested=True)
    correction = count / (count - 1) * (rows - 1) / (rows - parameters)
    warnings = tuple(
        Notice(
            "few_clusters",
            "only {count} clusters of {name}, so the standard errors may be too small; "
            "for least squares clustered one way, add `type: CR2` or `bootstrap: wild` to `se`",
            count=groups.count,
            name=name,
        )
        for name, groups in data.clusters.items()
        if groups.count < FEW_CLUSTERS
    )
    df = estimate.df if data.model.se.df == "residual" else count - 1
    root, is_repaired = repaired_sandwich(estimate, meat) if others else (sandwich(estimate, meat), False)
    if is_repaired:
        wording = (
            "the two-way covariance has negative eigenvalues, which are set to zero as fixest does; this is usual "
            "with few clusters, so compare the errors with those clustered one way"
        )
        warnings += (Notice("covariance_repaired", wording),)
    return Covariance(
        math.sqrt(correction) * root,
        df,
        correction=correction,
        rank=count - 1,
        is_repaired=is_repaired,
        warnings=warnings,
    )
