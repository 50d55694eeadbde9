"""The R calls that several estimators share: `lm`, `glm` and fixest, and the covariances of the sandwich package."""

from dataclasses import replace

import numpy as np

from regpress.models.r_call import RCall, RModel, Unrepeatable
from regpress.text import r_code as r

_HETEROSKEDASTIC = ("HC0", "HC1", "HC2", "HC3")
_OVER_TIME = ("newey_west", "driscoll_kraay")
_WILD = "R gives its clustered standard errors, but not the wild bootstrap's p-values and intervals."


def _over_time(call: RCall, model: RModel, rows: str = "") -> RCall:
    """`rows` picks from a column of the data those rows that the fit kept."""
    se = model.prepared.model.se
    panel = model.prepared.workspace.frame.panel_index
    assert panel is not None
    packages = (*call.packages, "sandwich")
    is_one_series = not panel.panel.unit and (np.diff(panel.periods[model.prepared.rows]) == 1).all()
    if se.kind == "newey_west" and is_one_series and not model.effects:
        vcov = r.call("NeweyWest", model.name, f"lag = {se.newey_west}", "prewhite = FALSE", "adjust = TRUE")
        return replace(call, vcov=vcov, packages=packages)
    unit, period = (f"{model.data}${column}{rows}" for column in model.panel())
    lags = se.newey_west if se.kind == "newey_west" else se.driscoll_kraay
    vcov = r.call("vcov_bartlett", model.name, f"lags = {lags}", period, unit if se.kind == "newey_west" else "")
    return replace(call, vcov=vcov, packages=packages, helpers=(*call.helpers, "vcov_bartlett"))


def with_sandwich(call: RCall, model: RModel, *, has_leverage: bool = False) -> RCall:
    """Adds the model's covariance to a call whose fit has the methods `estfun` and `bread`."""
    kind = model.prepared.model.se.kind
    if kind == "iid":
        return call
    if kind in _OVER_TIME:
        return _over_time(call, model)
    if kind in _HETEROSKEDASTIC and has_leverage:
        vcov = f'vcovHC({model.name}, type = "{kind}")'
    elif kind in ("HC0", "HC1"):
        vcov = r.call("sandwich", model.name, "adjust = TRUE" if kind == "HC1" else "")
    elif kind in ("cluster", "wild") and len(model.clusters) == 1:
        vcov = r.call("vcovCL", model.name, f"cluster = {model.data}${model.clusters[0]}", 'type = "HC1"')
    elif kind == "cluster":
        # The smaller number of clusters corrects all three parts.
        count = min(groups.count for groups in model.prepared.clusters.values())
        clusters = r.call("data.frame", *(f"{model.data}${column}" for column in model.clusters))
        vcov = r.call("vcovCL", model.name, f"cluster = {clusters}", 'type = "HC1"', "cadjust = FALSE")
        vcov += f" * {count} / {count - 1}"
    else:
        raise Unrepeatable(f"R has no {kind} standard errors for this estimator")
    return replace(call, vcov=vcov, packages=(*call.packages, "sandwich"), caveat=_WILD if kind == "wild" else "")


def _fixest_errors(model: RModel) -> list[str]:
    data = model.prepared
    kind = data.model.se.kind
    corrections = []
    if data.effects and data.effects_rank != 1 + sum(groups.count - 1 for groups in data.effects.values()):
        corrections += [] if data.trends else ["K.exact = TRUE"]
    if kind == "HC0" or (kind == "iid" and not data.estimator.is_linear):
        corrections.append("K.adj = FALSE")
    ssc = f"ssc = {r.call('ssc', *corrections)}" if corrections else ""
    if kind in ("cluster", "wild"):
        return [f"cluster = {model.cluster_formula}", ssc]
    names = {"iid": "iid", "HC0": "hetero", "HC1": "hetero", "HC2": "hc2", "HC3": "hc3"}
    if kind not in (*names, *_OVER_TIME):
        raise Unrepeatable(f"fixest has no {kind} standard errors")
    return [f'vcov = "{names.get(kind, "iid")}"', ssc]


def fixest_call(model: RModel, function: str, *arguments: str) -> RCall:
    weights = f"weights = ~{model.weights}" if model.weights else ""
    fit = r.call(function, model.formula, f"data = {model.data}", *arguments, weights, *_fixest_errors(model))
    kind = model.prepared.model.se.kind
    call = RCall((f"{model.name} <- {fit}",), ("fixest",), caveat=_WILD if kind == "wild" else "")
    if model.endogenous:
        estimates = f'setNames(coef({model.name}), sub("^fit_", "", names(coef({model.name}))))'
        call = replace(call, estimates=estimates)
    return _over_time(call, model, rows=f"[obs({model.name})]") if kind in _OVER_TIME else call


def needs_fixest(model: RModel) -> bool:
    return bool(model.effects or model.endogenous) or any(term.indexed for term in model.prepared.terms)


def _bias_reduced(model: RModel) -> RCall:
    if any(term.indexed for term in model.prepared.terms) or model.prepared.trends:
        raise Unrepeatable("`lm_robust`, which has CR2, takes no i() terms or trends")
    crossed = [effect.split("^") for effect in model.effects.split(" + ")]
    effects = [r.call("interaction", *names, "drop = TRUE") if len(names) > 1 else names[0] for names in crossed]
    fit = r.call(
        "lm_robust",
        f"{model.outcome} ~ {model.regressors}",
        f"data = {model.data}",
        f"fixed_effects = ~{' + '.join(effects)}" if model.effects else "",
        model.weights_argument,
        f"clusters = {model.clusters[0]}",
        'se_type = "CR2"',
    )
    return RCall((f"{model.name} <- {fit}",), ("estimatr",))


def _survey(model: RModel, family: str = "") -> RCall:
    strata = model.prepared.model.se.strata
    if needs_fixest(model) or strata is None:
        raise Unrepeatable("`svyglm` takes no fixed effects, instruments or i() terms")
    design = r.call(
        "svydesign",
        f"ids = {model.cluster_formula if model.clusters else '~1'}",
        f"strata = ~{model.column(strata.tree)}",
        f"weights = ~{model.weights or '1'}",
        f"data = {model.data}",
        "nest = TRUE",
    )
    domain = f"subset({model.scratch}, {model.domain})" if model.domain else model.scratch
    fit = r.call("svyglm", model.formula, f"design = {domain}", family)
    return RCall((f"{model.scratch} <- {design}", f"{model.name} <- {fit}"), ("survey",))


def least_squares_call(model: RModel) -> RCall:
    """For ordinary and two-stage least squares."""
    if model.prepared.model.se.kind == "permutation":
        from regpress.models.covariances.permutation import with_shown_errors

        call = least_squares_call(replace(model, prepared=with_shown_errors(model.prepared)))
        return replace(call, caveat="R gives its standard errors, but not the randomization p-values and intervals.")
    if model.prepared.model.se.kind == "CR2":
        return _bias_reduced(model)
    if model.prepared.model.se.kind == "survey":
        return _survey(model)
    if needs_fixest(model):
        return fixest_call(model, "feols")
    # R's own tolerance would drop the higher powers of a polynomial that regpress can tell apart.
    keeps_all = all(row.estimate is not None for row in model.fit.coefficients)
    has_many_powers = sum("^" in term.name for term in model.prepared.terms) > 4 or "raw" in model.regressors
    tolerance = "tol = 1e-12" if keeps_all and has_many_powers else ""
    fit = r.call("lm", model.formula, f"data = {model.data}", model.weights_argument, tolerance)
    return with_sandwich(RCall((f"{model.name} <- {fit}",)), model, has_leverage=True)


def glm_call(model: RModel, family: str) -> RCall:
    """`family` is R's, such as `binomial("probit")`."""
    # As a call, it is found even if a model is named `poisson`.
    family = family if "(" in family else f"{family}()"
    levels = model.prepared.outcome_levels
    value = model.prepared.values[model.prepared.outcome]
    if levels or (value.is_categorical and not value.value_labels):
        event = (levels or value.used_levels())[-1]
        model = replace(model, outcome=f"I({model.outcome} == {r.string(event)})")
    if model.prepared.model.se.kind == "survey":
        return _survey(model, f"family = quasi{family}")
    if needs_fixest(model):
        return fixest_call(model, "feglm", f"family = {family}")
    fit = r.call("glm", model.formula, f"family = {family}", f"data = {model.data}", model.weights_argument)
    return with_sandwich(RCall((f"{model.name} <- {fit}",)), model, has_leverage=True)
