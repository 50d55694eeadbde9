"""The R calls for the models that need a specialised package, such as survival, nnet or quantreg."""

from regpress.models.estimators.base import estimator_of
from regpress.models.estimators.linear_mixed import LinearMixed
from regpress.models.estimators.quantile import Quantile
from regpress.models.estimators.tobit import Tobit
from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import RCall, RModel
from regpress.r_export.estimators.covariances import with_sandwich
from regpress.r_export.estimators.regressions import (
    informative_rows,
    is_badly_scaled,
    mixed_call,
    with_event_as_outcome,
    with_informative_counts,
    with_informative_events,
)
from regpress.r_export.unrepeatable import Unrepeatable


def conditional_logit_call(model: RModel) -> RCall:
    if not model.fit.errors.is_classical:
        raise Unrepeatable("`clogit` has only classical errors for the exact likelihood")
    model = with_event_as_outcome(model).with_ordinary_terms()
    groups = ", ".join(map(model.column, estimator_of(model.prepared).groupings(model.prepared)[0]))
    strata = f" + strata({groups})" if model.absorbed else ""
    fit = r.call("clogit", f"{model.outcome} ~ {model.regressors}{strata}", f"data = {model.data}")
    call = RCall((f"{model.name} <- {fit}",), ("survival",))
    return informative_rows(call, [f"paste({groups})"], outcome=model.outcome, ends="0:1")


def cox_call(model: RModel) -> RCall:
    # With weights, R would otherwise choose robust errors by itself.
    weights = (model.weights_argument, "robust = FALSE") if model.weights else ()
    fit = r.call("coxph", model.with_ordinary_terms().formula, f"data = {model.data}", *weights)
    has_one_term = sum(row.estimate is not None for row in model.fit.coefficients) == 1
    call = RCall((f"{model.name} <- {fit}",), ("survival",))
    return with_sandwich(call, model, scores="cox_scores" if has_one_term else "")


def multinomial_call(model: RModel) -> RCall:
    # R's search stops far short of the maximum unless it is told otherwise.
    settings = ("Hess = TRUE", "model = TRUE", "trace = FALSE", "reltol = 1e-14", "maxit = 5000", "MaxNWts = 5000")
    formula = f"factor({model.outcome}) ~ {model.with_ordinary_terms().regressors}"
    fit = r.call("multinom", formula, f"data = {model.data}", model.weights_argument, *settings)
    is_polished = is_badly_scaled(model)
    names = f"colnames({model.name}$Hessian)"
    if len(model.fit.equations) == 1:
        names = f'paste0({model.name}$lev[2], ":", {names})'
    call = RCall(
        (f"{model.name} <- {r.call('multinom_maximum', fit) if is_polished else fit}",),
        ("nnet",),
        helpers=("multinom_maximum",) if is_polished else (),
        # nnet's own vcov() takes the Hessian for singular where the terms differ much in size.
        vcov=f"solve({model.name}$Hessian, tol = 0)",
        estimates=f"setNames(c(t(coef({model.name}))), {names})",
    )
    return with_sandwich(call, model, scores="multinom_scores")


def ordered_call(model: RModel, link: str) -> RCall:
    values = model.prepared.values[model.prepared.outcome]
    # marginaleffects refuses a formula that converts its outcome. The script makes a labelled one a factor first.
    is_factor = values.kind == "factor" or values.value_labels is not None
    outcome = model.outcome if is_factor else f"factor({model.outcome})"
    formula = f"{outcome} ~ {model.with_ordinary_terms().regressors}"
    fit = r.call("clm", formula, f"data = {model.data}", model.weights_argument, f'link = "{link}"')
    # clm() gives no covariance where it takes the Hessian for singular.
    vcov = f"solve({model.name}$Hessian, tol = 0)" if is_badly_scaled(model) else ""
    estimates = f"c({model.name}$beta, {model.name}$alpha)"
    call = RCall((f"{model.name} <- {fit}",), ("ordinal",), vcov=vcov, estimates=estimates, is_matched_by_name=True)
    return with_sandwich(call, model, scores="ordered_scores" if vcov or model.offsets else "")


def tobit_call(model: RModel, estimator: Tobit) -> RCall:
    limits = (f"left = {r.number(estimator.bounds[0])}", f"right = {r.number(estimator.bounds[1])}")
    formula = model.with_ordinary_terms().formula
    fit = r.call("tobit", formula, *limits, f"data = {model.data}", model.weights_argument)
    estimates = f'c(coef({model.name}), "Log(scale)" = log({model.name}$scale))'
    call = RCall((f"{model.name} <- {fit}",), ("AER",), estimates=estimates)
    return with_sandwich(call, model, scores="tobit_scores" if model.weights else "")


def quantile_call(model: RModel, estimator: Quantile) -> RCall:
    tau = f"tau = {r.number(estimator.tau[0])}"
    call = r.call("rq", model.with_ordinary_terms().formula, tau, f"data = {model.data}", model.weights_argument)
    return RCall(
        (f"{model.name} <- {call}",),
        packages=("quantreg",),
        vcov=f'summary({model.name}, se = "nid", covariance = TRUE)$cov',
        caveat="" if model.fit.details["is_unique"] else "The solution is not unique, and rq may find another.",
    )


def linear_mixed_call(model: RModel, estimator: LinearMixed) -> RCall:
    arguments = [] if estimator.reml else ["REML = FALSE"]
    return mixed_call(model, "lmerTest", "lmer", arguments, ["optCtrl = list(rhoend = 1e-10)"])


def generalized_mixed_call(model: RModel, family: str) -> RCall:
    model = with_event_as_outcome(model)
    # At the default tolerance, glmer's likelihood is right to about three decimals.
    control = ["tolPwrss = 1e-13", "optCtrl = list(maxfun = 1e6)" if len(model.prepared.terms) > 10 else ""]
    call = mixed_call(model, "lme4", "glmer", [f"family = {family}"], control)
    if family == "poisson":
        return with_informative_counts(call, model)
    return with_informative_events(call, model)
