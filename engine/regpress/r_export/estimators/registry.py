"""The function that writes each estimator's call in R."""

from collections.abc import Callable
from typing import Any

from regpress.r_export.estimators import designs, likelihoods, regressions
from regpress.r_export.estimators.call import RCall, RModel
from regpress.r_export.estimators.covariances import with_repair
from regpress.r_export.estimators.gee import gee_call
from regpress.r_export.unrepeatable import Unrepeatable

# By the estimator's name. Each function is given the model and the estimator, which holds its keys.
CALLS: dict[str, Callable[[RModel, Any], RCall]] = {
    "least_squares": lambda model, _: regressions.least_squares_call(model),
    "two_stage": lambda model, _: regressions.least_squares_call(model),
    "logit": lambda model, _: regressions.binomial_call(model, "binomial"),
    "probit": lambda model, _: regressions.binomial_call(model, 'binomial("probit")'),
    "poisson": lambda model, _: regressions.poisson_call(model),
    "negative_binomial": lambda model, _: regressions.negative_binomial_call(model),
    "ordered_logit": lambda model, _: likelihoods.ordered_call(model, "logit"),
    "ordered_probit": lambda model, _: likelihoods.ordered_call(model, "probit"),
    "multinomial": lambda model, _: likelihoods.multinomial_call(model),
    "tobit": likelihoods.tobit_call,
    "cox": lambda model, _: likelihoods.cox_call(model),
    "conditional_logit": lambda model, _: likelihoods.conditional_logit_call(model),
    "quantile": likelihoods.quantile_call,
    "linear_mixed": likelihoods.linear_mixed_call,
    "mixed_logit": lambda model, _: likelihoods.generalized_mixed_call(model, "binomial"),
    "mixed_poisson": lambda model, _: likelihoods.generalized_mixed_call(model, "poisson"),
    **dict.fromkeys(("gee_linear", "gee_logit", "gee_probit", "gee_poisson"), gee_call),
    "random_effects": lambda model, _: designs.random_effects_call(model),
    "sun_abraham": lambda model, estimator: designs.sun_abraham_call(model, estimator.aggregate),
    "callaway_santanna": designs.callaway_santanna_call,
    "discontinuity": designs.discontinuity_call,
}


def estimator_call(model: RModel) -> RCall:
    """Return the statements that fit the model in R, or raise `Unrepeatable`."""
    estimator = model.prepared.estimator
    if estimator.name not in CALLS:
        raise Unrepeatable(f"regpress knows no R counterpart of {estimator.written}")
    return with_repair(CALLS[estimator.name](model, estimator), model)
