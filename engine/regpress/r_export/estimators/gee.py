"""The R call for generalised estimating equations."""

from regpress.models.estimators.gee import Gee
from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import PANEL_PERIOD, RCall, RModel
from regpress.r_export.estimators.regressions import (
    with_event_as_outcome,
    with_informative_counts,
    with_informative_events,
)
from regpress.r_export.unrepeatable import Unrepeatable

_FAMILIES = {"gaussian": "gaussian", "logit": "binomial", "probit": 'binomial("probit")', "poisson": "poisson"}


def gee_call(model: RModel, estimator: Gee) -> RCall:
    if model.weights and model.prepared.trials is not None:
        raise Unrepeatable("`geeglm` ignores the weights of an outcome with numbers of trials")
    has_events = estimator.quantity == "probability"
    model = (with_event_as_outcome(model) if has_events else model).with_ordinary_terms()
    (cluster,) = model.clusters
    has_waves = estimator.correlation == "ar1" and model.prepared.workspace.frame.panel
    waves = model.column(PANEL_PERIOD) if has_waves else ""
    fit = r.call(
        "geeglm",
        model.formula,
        f"family = {_FAMILIES[model.fit.family]}",
        f"data = {model.scratch}",
        model.weights_argument,
        f"id = match({cluster}, unique({cluster}))",
        f"waves = {waves}" if waves else "",
        f"corstr = {r.string(estimator.correlation)}",
        "control = geese.control(epsilon = 1e-10, maxit = 200)",
    )
    statements = (
        r.comment("geeglm() needs the rows of each cluster to be together."),
        f"{model.scratch} <- {r.call('droplevels', r.call('arrange', model.data, cluster, waves))}",
        f"{model.name} <- {fit}",
    )
    call = RCall(statements, ("geepack", "dplyr"))
    if has_events:
        return with_informative_events(call, model)
    return with_informative_counts(call, model) if estimator.quantity == "count" else call
