"""The R calls that several estimators share: `lm`, `glm`, fixest, estimatr, survey and lme4."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from regpress.expressions.parser import parse
from regpress.models.estimators.glm import are_whole
from regpress.models.fitting import estimated
from regpress.models.formula.random_terms import random_terms
from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import RCall, RModel
from regpress.r_export.estimators.covariances import effect_dummies, survey_design, with_fixest_errors, with_sandwich
from regpress.r_export.unrepeatable import Unrepeatable

# A numeric term is badly scaled if its standard deviation is outside this range, or is this small beside its mean.
_USUAL_SPREADS = (1e-2, 1e2)
_MIN_RELATIVE_SPREAD = 0.05
_TINY_SPREAD = 1e-4
_LARGE_WEIGHT = 20
# With fixed effects, a probit's search is often unfinished after fixest's 25 steps.
_PROBIT_STEPS = "glm.iter = 500, glm.tol = 1e-11"


def is_badly_scaled(model: RModel) -> bool:
    """Return whether a term, such as an income in dollars or a year, would mislead a general-purpose optimizer."""
    data = model.prepared
    columns = [column for column in data.columns(data.terms) if np.ptp(column)]
    low, high = _USUAL_SPREADS
    return any(not max(low, _MIN_RELATIVE_SPREAD * abs(column.mean())) <= column.std() <= high for column in columns)


def has_large_weights(model: RModel) -> bool:
    return bool(model.weights) and bool(model.prepared.case_weights.max() > _LARGE_WEIGHT)


def informative_rows(
    call: RCall, effects: Sequence[str], factors: Sequence[str] = (), outcome: str = "", ends: str = ""
) -> RCall:
    """Return the call with a filter that drops singletons, and groups whose `outcome` is always at one of `ends`."""
    if not effects and not factors:
        return call
    condition = r.call(
        "is_informative",
        f"effects = {r.call('list', *effects)}" if effects else "",
        f"factors = {r.call('list', *factors)}" if factors else "",
        f"outcome = {outcome}" if outcome else "",
        f"ends = {ends}" if outcome else "",
    )
    return replace(call, filters=(*call.filters, condition))


def with_informative_counts(call: RCall, model: RModel) -> RCall:
    return informative_rows(call, _groups(model), model.factors, model.outcome, "0")


def with_informative_events(call: RCall, model: RModel) -> RCall:
    share = model.outcome if model.prepared.trials is None else f"proportions({model.outcome}, 1)[, 1]"
    return informative_rows(call, _groups(model), model.factors, share, "0:1")


def _groups(model: RModel) -> list[str]:
    return [effect.groups for effect in model.absorbed]


def with_event_as_outcome(model: RModel) -> RModel:
    """Return the model with a categorical outcome replaced by a logical one that is true for its last level."""
    value = model.prepared.values[model.prepared.outcome]
    if not value.is_categorical:
        return model
    event = value.as_codes().take(model.prepared.y == 1).tolist()[0]
    return replace(model, outcome=f"I({model.outcome} == {r.literal(event)})")


def _has_tiny_term(model: RModel) -> bool:
    data = model.prepared
    return any(0 < column.std() < _TINY_SPREAD for column in data.columns([*data.terms, *data.instruments]))


def fixest_call(model: RModel, function: str, *arguments: str) -> RCall:
    if model.endogenous and _has_tiny_term(model):
        raise Unrepeatable("with instruments, fixest takes a term whose values are so near to zero for collinear")
    if model.endogenous:
        # fixest would take an offset from the first stages too.
        model = model.with_offsets_subtracted()
    # fixest's test of collinearity depends on the units of the terms and of the weights.
    if model.has_collinear_terms and (model.weights or function == "fenegbin" or is_badly_scaled(model)):
        model = model.with_term_columns()
    tolerance = "collin.tol = 1e-30" if function != "fenegbin" and _has_tiny_term(model) else ""
    weights = f"weights = ~{model.weights}" if model.weights else ""
    call = with_fixest_errors(model, function, [model.formula, f"data = {model.data}", *arguments, weights, tolerance])
    if model.endogenous:
        return replace(call, estimates=f'setNames(coef({model.name}), sub("^fit_", "", names(coef({model.name}))))')
    return call


def _needs_fixest(model: RModel) -> bool:
    return bool(model.absorbed or model.endogenous or model.has_indexed_terms)


def _bias_reduced(model: RModel) -> RCall:
    data = model.prepared
    model = model.with_offsets_subtracted().with_ordinary_terms()
    has_redundant_effects = data.effects_rank < 1 + sum(groups.count - 1 for groups in data.effects.values())
    # lm_robust() refuses to absorb effects under weights, and gives wrong errors where some are redundant.
    needs_dummies = bool(model.absorbed and (model.weights or data.trends or has_redundant_effects))
    regressors = model.regressors
    if needs_dummies:
        regressors = f"{model.with_term_columns().regressors} + {effect_dummies(model)}"
    fit = r.call(
        "lm_robust",
        f"{model.outcome} ~ {regressors}",
        f"data = {model.data}",
        f"fixed_effects = ~{' + '.join(_groups(model))}" if model.absorbed and not needs_dummies else "",
        model.weights_argument,
        f"clusters = {model.clusters[0]}",
        'se_type = "CR2"',
    )
    call = RCall((f"{model.name} <- {fit}",), ("estimatr",), df=f"{model.name}$df")
    if not needs_dummies:
        return replace(call, why_no_predictions="`lm_robust` absorbs the effects" if model.absorbed else "")
    terms = f"[{r.strings(model.term_columns())}]"
    return replace(call, estimates=f"coef({model.name}){terms}", is_matched_by_name=True, df=call.df + terms)


def _is_whole_survey(model: RModel) -> bool:
    """Return whether svyglm() can fit the model. It needs every row of the design, and no bases or offsets."""
    data = model.prepared
    is_plain = not (model.has_bases or model.offsets or _needs_fixest(model))
    return data.model.se.kind == "survey" and is_plain and not data.sample.dropped


def _survey_regression(model: RModel, family: str = "") -> RCall:
    design = r.call("svydesign", *survey_design(model), f"data = {model.data}", "nest = TRUE")
    fit = r.call("svyglm", model.formula, f"design = {model.scratch}", family)
    return RCall((f"{model.scratch} <- {design}", f"{model.name} <- {fit}"), ("survey",))


def _lm(model: RModel) -> RCall:
    # R's own tolerance would drop the higher powers of a polynomial that regpress can tell apart.
    has_many_powers = sum("^" in term.name for term in model.prepared.terms) > 4 or "raw" in model.regressors
    tolerance = "tol = 1e-12" if has_many_powers and not model.has_collinear_terms else ""
    fit = r.call("lm", model.formula, f"data = {model.data}", model.weights_argument, tolerance)
    return with_sandwich(RCall((f"{model.name} <- {fit}",)), model)


def least_squares_call(model: RModel) -> RCall:
    """Return the R call for ordinary or two-stage least squares."""
    if model.prepared.model.se.kind == "permutation":
        from regpress.models.covariances.permutation import with_shown_errors

        call = least_squares_call(replace(model, prepared=with_shown_errors(model.prepared)))
        return replace(call, caveat="R gives its standard errors, but not the randomization p-values and intervals.")
    if model.prepared.model.se.kind == "CR2":
        call = _bias_reduced(model)
    elif _is_whole_survey(model):
        call = _survey_regression(model)
    elif _needs_fixest(model):
        call = fixest_call(model, "feols")
    else:
        call = _lm(model)
    return informative_rows(call, _groups(model))


def _glm(model: RModel, family: str, start: str = "") -> RCall:
    if _is_whole_survey(model):
        return _survey_regression(model, f"family = quasi{family}")
    if _needs_fixest(model):
        return fixest_call(model, "feglm", f"family = {family}", _PROBIT_STEPS if "probit" in family else "")
    fit = r.call("glm", model.formula, f"family = {family}", f"data = {model.data}", model.weights_argument, start)
    return with_sandwich(RCall((f"{model.name} <- {fit}",)), model)


def poisson_call(model: RModel) -> RCall:
    # As a call, the family is found even if a model is named `poisson`.
    return with_informative_counts(_glm(model, "poisson()"), model)


def _as_weighted_shares(model: RModel) -> RModel:
    """Return the model as one of shares weighted by their trials, since fixest takes no cbind(yes, no)."""
    data = model.prepared
    trials = f"rowSums({data.outcome})"
    weights = f"({data.model.weights.tree.text}) * {trials}" if data.model.weights else trials
    share = f"{data.outcome}[, 1] / {trials}"
    return replace(model, outcome=model.column(parse(share)), weights=model.column(parse(weights)))


def binomial_call(model: RModel, family: str) -> RCall:
    """Return the R call for a logit or probit. `family` is R code, such as `binomial("probit")`."""
    data = model.prepared
    model = with_event_as_outcome(model)
    fitted = _as_weighted_shares(model) if data.trials is not None and _needs_fixest(model) else model
    # glm() starts a row of large weight so near to 0 or 1 that its search diverges.
    start = f"mustart = rep(0.5, nrow({model.data}))" if has_large_weights(model) else ""
    return with_informative_events(_glm(fitted, family if "(" in family else f"{family}()", start), model)


def with_rescaled_terms(model: RModel, make_call: Callable[[RModel], RCall]) -> RCall:
    """Return a call that fits terms scaled to at most 1 in size, and converts the results to the original units."""
    columns = r.strings(model.term_columns())
    scaled = [f"{column}.scaled" for column in model.term_columns()]
    # They are copies, since an offset or the panel's index may read the same columns.
    copies = r.call("across", f"all_of({columns})", "\\(x) x / max(abs(x))", '.names = "{.col}.scaled"')
    rows = r.call("mutate", model.data, copies)
    call = make_call(replace(model, data=model.scratch, term_columns=lambda: scaled).with_term_columns())
    return replace(
        call,
        statements=(f"{model.scratch} <- {rows}", *call.statements),
        packages=(*call.packages, "dplyr"),
        helpers=(*call.helpers, "in_original_units"),
        estimates=r.call("in_original_units", call.estimates or f"coef({model.name})", model.data),
        vcov=r.call("in_original_units", call.vcov or f"vcov({model.name})", model.data),
    )


def _fenegbin(model: RModel) -> RCall:
    estimates = f'coef({model.name})[names(coef({model.name})) != ".theta"]'
    return replace(fixest_call(model, "fenegbin"), estimates=estimates, is_matched_by_name=True)


def negative_binomial_call(model: RModel) -> RCall:
    if not model.absorbed:
        formula = (model.with_term_columns() if model.has_indexed_terms else model).formula
        fit = r.call("glm.nb", formula, f"data = {model.data}", model.weights_argument)
        call = with_sandwich(RCall((f"{model.name} <- {fit}",), ("MASS",)), model)
    elif model.weights or model.prepared.trends:
        raise Unrepeatable("`fenegbin` takes no weights or trends")
    else:
        call = with_rescaled_terms(model, _fenegbin) if is_badly_scaled(model) else _fenegbin(model)
    return with_informative_counts(call, model)


def has_whole_counts(model: RModel) -> bool:
    """Return False for a binomial or Poisson model whose likelihood R would compute from rounded counts."""
    data = model.prepared
    if data.estimator.quantity == "probability" and not data.outcome_levels:
        return are_whole(data.case_weights) and are_whole(data.case_weights * data.y)
    return data.estimator.quantity != "count" or are_whole(data.y)


def _mixed_caveat(model: RModel, function: str) -> str:
    data = model.prepared
    groupings = {term.args[1].text for term in data.special_terms}
    is_also_fixed = any(name in data.levels or f"factor({name})" in data.levels for name in groupings)
    if is_also_fixed or any(warning.code == "unidentified_variance" for warning in estimated(data).warnings):
        return "Other variances fit equally well, so lme4 may choose others, and give other standard errors."
    if function == "lmer":
        return ""
    if has_large_weights(model):
        return "With weights this large, glmer stops short of the maximum, so its numbers may differ a little."
    return "If glmer warns that it failed to converge, its numbers may differ a little."


def mixed_call(model: RModel, package: str, function: str, arguments: list[str], control: list[str]) -> RCall:
    """Return a call of lme4's `lmer` or `glmer`. `control` has more arguments for its control function."""
    if not has_whole_counts(model):
        raise Unrepeatable("`glmer` rounds its counts or its weights, which are not whole numbers")
    data = model.prepared
    slopes = [node for term in random_terms(data.special_terms) for node in term.effect_variables]
    if any(data.column(slope).has_clock for slope in slopes):
        raise Unrepeatable("lme4 would count the clock time of a random slope in seconds")
    # Only glmer() searches over the coefficients. `autoscale` centres the terms, so it needs an intercept.
    is_rescaled = function == "glmer" and is_badly_scaled(model)
    if is_rescaled and all(term.pieces for term in model.prepared.terms):
        raise Unrepeatable("`glmer` stops short with terms of such different sizes, and no intercept to centre them")
    if model.has_indexed_terms or is_rescaled:
        model = model.with_ordinary_terms()
    settings = r.call(f"{function}Control", 'optimizer = "bobyqa"', *control, "autoscale = TRUE" if is_rescaled else "")
    fit = r.call(
        function, model.formula, f"data = {model.data}", *arguments, model.weights_argument, f"control = {settings}"
    )
    return RCall(
        (f"{model.name} <- {fit}",),
        (package,),
        estimates=f"fixef({model.name})",
        vcov=f"as.matrix(vcov({model.name}))",
        df=f'coef(summary({model.name}))[, "df"]' if function == "lmer" else "",
        caveat=_mixed_caveat(model, function),
        why_no_predictions="`glmer` has to rescale its terms" if is_rescaled else "",
    )
