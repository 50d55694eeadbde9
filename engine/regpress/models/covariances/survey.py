"""Errors for a stratified sample of clusters drawn with replacement, by linearisation (Binder 1983)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Ints, Mask, Vector
from regpress.models.covariances.covariance import Covariance, sandwich
from regpress.models.estimate import Estimate
from regpress.models.results.fit import DeferredPhrase
from regpress.models.rows.workspace import Workspace
from regpress.models.sample.preparation import ModelData
from regpress.models.schema import Model
from regpress.notices.faults import InsufficientDataError
from regpress.notices.notice import ignore
from regpress.notices.phrases import listed, quoted


class SurveyDesign(NamedTuple):
    """A survey's strata and sampling units. Each field has an entry for each row of the dataset."""

    stratum: Vector
    strata: Groups
    units: Groups
    # False where the stratum, the sampling unit or the weight is missing.
    in_design: Mask


def survey_design(model: Model, workspace: Workspace) -> SurveyDesign:
    """Return the strata and the primary sampling units of a model that has survey errors."""
    errors = model.se
    assert errors.strata is not None
    stratum = workspace.variable(errors.strata.tree, ignore)
    cluster = workspace.variable(errors.cluster[0].tree, ignore) if errors.cluster else None
    weight = workspace.variable(model.weights.tree, ignore) if model.weights else None
    in_design = ~np.any([column.missing for column in (stratum, cluster, weight) if column is not None], axis=0)
    strata = workspace.groups([errors.strata.tree])
    rows = workspace.frame.rows
    # Surveys often number their clusters afresh in each stratum, so a unit is known by both.
    units = Groups(np.arange(rows), rows) if cluster is None else strata.crossed(Groups.by([cluster]))
    return SurveyDesign(stratum, strata, units, in_design)


def stratified_covariance(totals: Floats, strata: Ints, drawn: Ints) -> Floats:
    """Return the covariance of the columns' sums, from each sampling unit's totals and its stratum.

    `drawn` has each stratum's number of units, which is at least two. A unit that has no row here has totals of zero.
    """
    by_stratum = Groups(strata, len(drawn))
    means = np.array([by_stratum.sum(column) / drawn for column in totals.T]).T
    deviations = totals - means[strata]
    correction = drawn / (drawn - 1)
    of_absent_units = (means.T * correction * (drawn - by_stratum.sizes)) @ means
    return (deviations.T * correction[strata]) @ deviations + of_absent_units


def survey(data: ModelData, estimate: Estimate) -> Covariance:
    """Return the survey covariance.

    The design is the whole dataset, and the model's sample is a subpopulation of it. So a cluster that `where` or
    missing values have emptied still counts in its stratum, with a score of zero.
    """
    errors = data.model.se
    assert errors.strata is not None
    stratum, strata, units, in_design = survey_design(data.model, data.workspace)
    stratum_of_unit = strata.codes[units.first_rows]
    drawn = np.bincount(stratum_of_unit[np.unique(units.codes[in_design])], minlength=strata.count)

    used, codes = np.unique(units.codes[data.rows], return_inverse=True)
    used_strata, stratum_codes = np.unique(stratum_of_unit[used], return_inverse=True)
    drawn = drawn[used_strata]
    if (drawn == 1).any():
        lonely = stratum.take(strata.first_rows[used_strata[drawn == 1]]).texts()
        raise single_unit_fault(str(errors.strata), map(str, lonely))
    df = len(used) - len(used_strata)
    if df < 1:
        raise InsufficientDataError(
            "no_design_df",
            "the rows used lie in one sampling unit of each stratum of {strata}, which leaves no degrees of "
            "freedom; widen the sample or merge strata",
            strata=errors.strata,
        )

    meat = stratified_covariance(estimate.summed_scores(Groups(codes, len(used))), stratum_codes, drawn)

    columns = {"strata": errors.strata.tree.text}
    counts: dict[str, str | int] = {"strata_count": len(used_strata)}
    if errors.cluster:
        columns["cluster"] = errors.cluster[0].tree.text
        counts["cluster_count"] = len(used)
    wording = DeferredPhrase(
        "mixed.errors_survey_clustered" if errors.cluster else "mixed.errors_survey", counts, columns
    )
    clusters = dict.fromkeys(data.clusters, len(used))
    return Covariance(sandwich(estimate, meat), df, rank=df, clusters=clusters, wording=wording)


def single_unit_fault(strata: str, values: Iterable[str]) -> InsufficientDataError:
    """Return the fault that these strata have one sampling unit each."""
    return InsufficientDataError(
        "lonely_stratum",
        "{strata} has only one sampling unit at {lonely}, which gives no variance; merge each such stratum with "
        "a similar one, and choose a subpopulation with `where`, not with a `filter` step",
        strata=strata,
        lonely=listed(map(quoted, values)),
    )
