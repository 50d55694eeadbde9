"""A model's covariance in R: by the sandwich package, by fixest, or from the fit's scores."""

from dataclasses import replace

import numpy as np

from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import RCall, RModel
from regpress.r_export.unrepeatable import Unrepeatable

_HETEROSKEDASTIC = ("HC0", "HC1", "HC2", "HC3")
_OVER_TIME = ("newey_west", "driscoll_kraay")
_WILD = "R gives its clustered standard errors, but not the wild bootstrap's p-values and intervals."
# Rows times columns of the dummies that a script may make of fixed effects: 400 MB.
_MAX_DUMMY_CELLS = 50_000_000


def _with_helper(call: RCall, function: str, *arguments: str) -> RCall:
    return replace(call, vcov=r.call(function, *arguments), helpers=(*call.helpers, function))


def effect_dummies(model: RModel) -> str:
    """Return the fixed effects as terms of an ordinary formula, or raise `Unrepeatable` if they are too many."""
    data = model.prepared
    if len(data.y) * data.effects_rank > _MAX_DUMMY_CELLS:
        raise Unrepeatable(f"R would need a column for each of its {data.effects_rank:,} fixed effects")
    terms: list[str] = []
    for effect, groups in zip(model.absorbed, data.effects.values()):
        factor = f"factor({effect.groups})"
        # R refuses a factor of one level.
        terms += [factor, *(f"{factor}:{trend}" for trend in effect.trends)] if groups.count > 1 else effect.trends
    return " + ".join(terms) or "1"


def _over_time(call: RCall, model: RModel, scores: str, parameters: str = "") -> RCall:
    se = model.prepared.model.se
    panel = model.prepared.workspace.frame.panel_index
    assert panel is not None
    is_one_series = not panel.panel.unit and (np.diff(panel.periods[model.prepared.rows]) == 1).all()
    if se.kind == "newey_west" and is_one_series and not parameters:
        vcov = r.call("NeweyWest", scores, f"lag = {se.newey_west}", "prewhite = FALSE", "adjust = TRUE")
        return replace(call, vcov=vcov, packages=(*call.packages, "sandwich"))
    unit, period = (f"{model.data}${column}" for column in model.panel())
    return _with_helper(
        call,
        "vcov_bartlett",
        scores,
        f"lags = {se.newey_west if se.kind == 'newey_west' else se.driscoll_kraay}",
        period,
        unit if se.kind == "newey_west" else "",
        f"parameters = {parameters}" if parameters else "",
    )


def survey_design(model: RModel) -> list[str]:
    """Return the arguments of svydesign() that name the sampling units, the strata and the weights."""
    strata = model.prepared.model.se.strata
    assert strata is not None
    return [
        f"ids = {model.cluster_formula if model.clusters else '~1'}",
        f"strata = ~{model.column(strata.tree)}",
        f"weights = ~{model.weights or '1'}",
    ]


def _survey(call: RCall, model: RModel, scores: str) -> RCall:
    return _with_helper(call, "vcov_survey", scores, model.design, f"{model.data}$.row", *survey_design(model))


def with_sandwich(call: RCall, model: RModel, *, scores: str = "") -> RCall:
    """Return the call with the model's covariance added.

    Where the sandwich package lacks a correct `estfun` and `bread` for the fit, `scores` names the function of
    `templates/r/` that gives an object which has them.
    """
    kind = model.prepared.model.se.kind
    if kind == "iid":
        return call
    fit = r.call(scores, model.name) if scores else model.name
    call = replace(call, helpers=(*call.helpers, scores)) if scores else call
    if kind in _OVER_TIME:
        return _over_time(call, model, fit)
    if kind == "survey":
        return _survey(call, model, fit)
    if kind in _HETEROSKEDASTIC and "leverage" in model.prepared.estimator.offers:
        vcov = f'vcovHC({fit}, type = "{kind}")'
    elif kind in ("HC0", "HC1"):
        vcov = r.call("sandwich", fit, "adjust = TRUE" if kind == "HC1" else "")
    elif kind in ("cluster", "wild") and len(model.clusters) == 1:
        vcov = r.call("vcovCL", fit, f"cluster = {_cluster(model, model.clusters[0])}", 'type = "HC1"')
    elif kind == "cluster":
        clusters = [_cluster(model, column) for column in model.clusters]
        vcov = r.call("vcovCL", fit, f"cluster = {r.call('data.frame', *clusters)}", 'type = "HC1"', "cadjust = FALSE")
        # The smaller number of clusters corrects all three parts.
        vcov += f" / (1 - 1 / min({', '.join(f'length(unique({cluster}))' for cluster in clusters)}))"
    else:
        raise Unrepeatable(f"R has no {kind} standard errors for this estimator")
    return replace(call, vcov=vcov, packages=(*call.packages, "sandwich"), caveat=_WILD if kind == "wild" else "")


def _cluster(model: RModel, column: str) -> str:
    """Return code for a cluster column without unused levels, which vcovCL() would count as clusters."""
    cluster = model.prepared.model.se.cluster[model.clusters.index(column)]
    code = f"{model.data}${column}"
    return f"factor({code})" if model.prepared.column(cluster.tree).kind == "factor" else code


def _parameter_count(model: RModel, *, is_clustered: bool) -> int:
    """Return the number of parameters that regpress uses in its small-sample correction."""
    data = model.prepared
    count = len(data.y) - int(model.fit.statistics["df_residual"] or 0)
    return count - data.effects_rank + data.unnested_rank if is_clustered else count


def fixest_counts_alike(model: RModel, *, is_clustered: bool) -> bool:
    """Return whether fixest counts as many parameters as regpress. It counts effects that others imply, too."""
    data = model.prepared
    if not data.effects:
        return True
    clusters = data.clusters.values() if is_clustered else ()
    counted = [groups for groups in data.effects.values() if not any(map(groups.is_nested_in, clusters))]
    rank = data.unnested_rank if is_clustered else data.effects_rank
    return not data.trends and rank == 1 + sum(groups.count - 1 for groups in counted)


def _fixest_would_repair(model: RModel) -> bool:
    """Return whether fixest would raise an eigenvalue to 1e-16, as it does even where a variance is rightly smaller."""
    kept = np.flatnonzero(np.isfinite(model.fit.estimates))
    covariance = model.fit.covariance()[np.ix_(kept, kept)]
    if model.needs_repair or not (covariance.diagonal() > 1e-12).all():
        return True
    return len(model.clusters) > 1 and bool(np.linalg.eigvalsh(covariance)[0] <= 0)


def with_repair(call: RCall, model: RModel) -> RCall:
    """Return the call with the negative eigenvalues of its two-way covariance set to zero, if it needs that."""
    if not model.needs_repair or not call.is_analysable:
        return call
    return _with_helper(call, "without_negative_eigenvalues", call.vcov or f"vcov({model.name})")


def _from_fixest_scores(call: RCall, model: RModel, *, has_theta: bool) -> RCall:
    """Return the call with a covariance computed from its scores, for one that fixest lacks or defines otherwise."""
    kind = model.prepared.model.se.kind
    if kind in ("HC2", "HC3"):
        if has_theta:
            raise Unrepeatable("`fenegbin` gives no leverage")
        dummies = f"model.matrix(~{effect_dummies(model)}, {model.data})" if model.absorbed else "NULL"
        return _with_helper(call, "vcov_leverage", model.name, dummies, f'type = "{kind}"')
    scores = model.name
    if has_theta:
        # It has no `bread`.
        scores = f"scored({model.name}$scores, {model.name}$cov.iid)"
        call = replace(call, helpers=("scored",))
    if kind == "survey":
        return _survey(call, model, scores)
    if kind in _OVER_TIME:
        parameters = f"nobs({model.name}) - df.residual({model.name})"
        if has_theta or not fixest_counts_alike(model, is_clustered=False):
            parameters = str(_parameter_count(model, is_clustered=False))
        return _over_time(call, model, scores, parameters)
    raise Unrepeatable(f"fixest has no {kind} standard errors")


def with_fixest_errors(model: RModel, function: str, arguments: list[str]) -> RCall:
    """Return a call of this function of fixest, with the model's covariance."""

    def fitted_with(*errors: str) -> RCall:
        return RCall((f"{model.name} <- {r.call(function, *arguments, *errors)}",), ("fixest",))

    data = model.prepared
    kind = data.model.se.kind
    is_clustered = kind in ("cluster", "wild")
    has_theta = function == "fenegbin"
    names = {"iid": "iid", "HC0": "hetero", "HC1": "hetero"}
    # Beyond this case, fixest's own leverage is wrong or stops.
    if function == "feols" and len(data.effects) < 2 and not (data.trends or data.special_terms):
        names |= {} if model.has_collinear_terms or model.weights or model.offsets else {"HC2": "hc2", "HC3": "hc3"}
    if not is_clustered and kind not in names:
        return _from_fixest_scores(fitted_with(), model, has_theta=has_theta)

    has_correction = is_clustered or kind == "HC1" or (kind == "iid" and data.estimator.is_linear)
    # fenegbin() counts theta among the parameters.
    is_corrected_by_hand = has_correction and (has_theta or not fixest_counts_alike(model, is_clustered=is_clustered))
    errors = [f"cluster = {model.cluster_formula}" if is_clustered else f'vcov = "{names[kind]}"']
    if is_corrected_by_hand or (not has_correction and kind in ("iid", "HC0")):
        errors.append("ssc = ssc(K.adj = FALSE)")
    call = replace(fitted_with(*errors), caveat=_WILD if kind == "wild" else "")
    if _fixest_would_repair(model):
        call = replace(call, vcov=r.call("vcov", model.name, *errors, "vcov_fix = FALSE"))
    if not is_corrected_by_hand:
        return call
    parameters = _parameter_count(model, is_clustered=is_clustered)
    rows = f"nobs({model.name})"
    correction = f"{rows if kind == 'HC1' else f'({rows} - 1)'} / ({rows} - {parameters})"
    reason = r.comment(f"It has {parameters} free parameters, and fixest would correct for another number.")
    vcov = call.vcov or f"vcov({model.name})"
    return replace(call, statements=(reason, *call.statements), vcov=f"{vcov} * {correction}")
