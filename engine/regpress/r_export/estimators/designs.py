"""The R calls for research designs and panels: fixest's `sunab`, did, rdrobust and plm."""

import math
from dataclasses import replace

import numpy as np

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Name, Tree
from regpress.models.estimators.callaway_santanna import CallawaySantAnna
from regpress.models.estimators.discontinuity import VARIANCES, Discontinuity
from regpress.models.estimators.least_squares import LeastSquares
from regpress.models.estimators.likelihood import basis_of
from regpress.models.estimators.staggered import OVERALL
from regpress.models.estimators.sun_abraham import Arguments, sample_timing
from regpress.models.fitting import estimated
from regpress.models.sample.adoption import NO_COMPARISON, TREATED_THROUGHOUT, Adoption
from regpress.r_export import r_code as r
from regpress.r_export.estimators.call import PANEL_UNIT, RCall, RModel
from regpress.r_export.estimators.covariances import with_repair, with_sandwich
from regpress.r_export.estimators.regressions import is_badly_scaled, least_squares_call, with_rescaled_terms
from regpress.r_export.times import in_days
from regpress.r_export.unrepeatable import Unrepeatable

# did refuses to compare with fewer never-treated units than this beyond the number of covariates.
_SPARE_UNITS = 5
_OVERLAP = "Some comparisons lack overlap, which did judges without weights, so it may average over other effects."
# plm solves the normal equations, which square the terms' condition number.
_WORST_CONDITION_FOR_PLM = 1e7


def _cohort_column(model: RModel, cohort: Tree, adoption: Adoption) -> str:
    """Return a column of the cohorts with 0 for never treated, since R drops a row whose cohort is missing."""
    if not adoption.is_plain or adoption.written.is_categorical:
        raise Unrepeatable("R's packages count event time in plain numbers, and these periods are dates or text")
    return model.column(parse(f"ifelse(is.na({cohort.text}) | {cohort.text} < 0, 0, {cohort.text})"))


def sun_abraham_call(model: RModel, aggregate: str) -> RCall:
    data = model.prepared
    arguments = Arguments.of(data.special_terms[0])
    timing = sample_timing(data)
    if not isinstance(arguments.period, Name):
        raise Unrepeatable("fixest names the terms of sunab() after a column, and its period is computed")
    if not timing.is_relative and timing.adoption.periods.min() <= 0:
        raise Unrepeatable("fixest misreads calendar periods that are not positive")
    cohort = _cohort_column(model, arguments.cohort, timing.adoption)
    period = model.column(arguments.period)
    filters = []
    if TREATED_THROUGHOUT in data.sample.dropped or model.is_redrawn:
        filters.append(f"{cohort} %in% c(0, {cohort}[{period} < {0 if timing.is_relative else cohort}])")
    if NO_COMPARISON in data.sample.dropped or (model.is_redrawn and not timing.is_relative):
        filters.append(f"any({cohort} == 0) | {period} < max({cohort})")

    references = arguments.reference_periods(data.workspace)
    reference = f"ref.p = {r.vector(map(r.number, references))}" if arguments.reference else ""
    term = r.call("sunab", cohort, period, reference)
    # Beside sunab(), fixest misreads factors and i(), and lists interactions after the treatment's effects.
    has_interactions = any(len(model_term.pieces) > 1 for model_term in data.terms)
    if data.levels or has_interactions or not model.regressors.endswith(model.special_terms[0]):
        model = model.with_term_columns()
    regressors = model.regressors.replace(model.special_terms[0], term)
    as_least_squares = replace(data, estimator=LeastSquares.model_construct())
    call = least_squares_call(replace(model, regressors=regressors, special_terms=(term,), prepared=as_least_squares))
    call = with_repair(call, model)
    averages = {"event": "period", "cohort": "cohort", "overall": "att"}[aggregate]
    covariance = (f"vcov = {call.vcov}", "vcov_fix = FALSE")
    table = r.call("summary", model.name, *(covariance if call.vcov else ()), f'agg = "{averages}"')
    statements = [*call.statements, f"{model.scratch} <- {table}$coeftable"]
    if aggregate == "cohort":
        # fixest lists the cohorts as their first effects come. Other terms sort as missing, and so stay first.
        cohorts = f'suppressWarnings(as.numeric(sub("^cohort::", "", rownames({model.scratch}))))'
        statements.append(f"{model.scratch} <- {model.scratch}[order({cohorts}, na.last = FALSE), , drop = FALSE]")
    return replace(
        call,
        statements=tuple(statements),
        estimates=f"setNames({model.scratch}[, 1], rownames({model.scratch}))",
        vcov=f"{model.scratch}[, 2]",
        filters=(*filters, *call.filters),
        is_analysable=False,
    )


def _copies_of_never_treated(model: RModel, estimator: CallawaySantAnna, adoption: Adoption) -> int:
    """Return how many copies of each never-treated unit did needs, or 0 if it has enough units."""
    never_treated = adoption.cohorts > adoption.periods.max()
    count = int(never_treated.sum()) // len(np.unique(adoption.periods))
    wanted = len(model.prepared.terms) + _SPARE_UNITS
    if estimator.comparison != "never" or not count:
        return 0
    if model.is_redrawn:
        # Another draw may have a single one, unless this draw has several times enough.
        return wanted if count < 4 * wanted else 0
    return math.ceil(wanted / count) if count < wanted else 0


def _did_covariates(model: RModel) -> list[str]:
    """Return the covariates without collinear ones, and rescaled if they differ much in size. did needs both."""
    columns = model.term_columns()
    # The first of the terms is the intercept.
    kept = [columns[index - 1] for index in basis_of(model.prepared).kept[1:]]
    return [f"scale({column})" for column in kept] if is_badly_scaled(model) else kept


def _balancing_filters(model: RModel, cohort: str, period: str) -> tuple[str, ...]:
    """Return the conditions that balance the panel. did drops the same rows, but stops if that empties a cohort."""
    dropped = model.prepared.sample.dropped
    filters = [f"{cohort} == 0 | {cohort} > min({period})"] if TREATED_THROUGHOUT in dropped else []
    if NO_COMPARISON in dropped:
        filters.append(f"{period} < max({cohort})")
    return (*filters, f"ave({period}, {model.column(PANEL_UNIT)}, FUN = length) == n_distinct({period})")


def callaway_santanna_call(model: RModel, estimator: CallawaySantAnna) -> RCall:
    workspace = model.prepared.workspace
    assert workspace.frame.panel is not None
    adoption = estimator.adoption(workspace)
    cohort = _cohort_column(model, estimator.cohort.tree, adoption)
    if adoption.take(model.prepared.rows).periods.min() < 0:
        raise Unrepeatable("did takes no negative periods")
    period = model.column(Name(workspace.frame.panel.time))
    rows = model.scratch
    copies = _copies_of_never_treated(model, estimator, adoption.take(model.prepared.rows))
    covariates = _did_covariates(model)
    analytic = ("bstrap = FALSE", "cband = FALSE")
    effects = r.call(
        "did::att_gt",
        'yname = ".outcome"',
        'tname = ".period"',
        'idname = ".id"',
        'gname = ".cohort"',
        f"xformla = ~{' + '.join(covariates) or 1}",
        f"data = {rows}",
        f'control_group = "{"nevertreated" if estimator.comparison == "never" else "notyettreated"}"',
        'weightsname = ".weight"' if model.weights or copies else "",
        'clustervars = ".cluster"' if model.clusters or copies else "",
        'base_period = "universal"',
        *analytic,
    )
    cluster = model.clusters[0] if model.clusters else model.column(PANEL_UNIT)
    columns = r.call(
        "transform",
        f"as.data.frame({model.data})",
        f".outcome = as.numeric({model.outcome})",
        f".period = {period}",
        f".id = as.integer(factor({model.column(PANEL_UNIT)}))",
        f".cohort = as.numeric({cohort})",
        f".weight = {model.weights or 1}" if model.weights or copies else "",
        f".cluster = as.integer(factor({cluster}))" if model.clusters or copies else "",
        "check.names = FALSE",
    )
    if copies:
        columns = r.call("with_untreated_copied", columns, str(copies))
    kind = {"event": "dynamic", "cohort": "group", "overall": "simple"}[estimator.aggregate]
    averages = r.call("did::aggte", effects, f'type = "{kind}"', "na.rm = TRUE", *analytic)
    statements = (f"{rows} <- {columns}", f"{model.name} <- {averages}")
    if estimator.aggregate == "overall":
        estimates = f"c({OVERALL} = {model.name}$overall.att)"
        errors = f"{model.name}$overall.se"
    else:
        # The reference period has no standard error.
        estimates = f'with({model.name}, setNames(att.egt, paste0("{estimator.aggregate}::", egt))[!is.na(se.egt)])'
        errors = f"with({model.name}, se.egt[!is.na(se.egt)])"
    lacks_overlap = any(warning.code == "cohort_effects_left_out" for warning in estimated(model.prepared).warnings)
    return RCall(
        statements,
        ("did",),
        helpers=("with_untreated_copied",) if copies else (),
        vcov=errors,
        estimates=estimates,
        filters=_balancing_filters(model, cohort, period),
        is_analysable=False,
        caveat=_OVERLAP if lacks_overlap and (model.weights or copies) else "",
    )


def discontinuity_call(model: RModel, estimator: Discontinuity) -> RCall:
    running = model.column(parse(model.fit.details["running"]))
    has_clock = model.prepared.column(parse(model.fit.details["running"])).has_clock
    covariates = " + ".join(model.column(covariate.tree) for covariate in estimator.covariates)
    if isinstance(estimator.bandwidth, str):
        bandwidth = f'bwselect = "{estimator.bandwidth}"'
    else:
        widths = estimator.bandwidth if isinstance(estimator.bandwidth, tuple | list) else [estimator.bandwidth]
        bandwidth = f"h = {r.vector(map(r.number, widths))}"
    treatment = ""
    if estimator.fuzzy:
        treatment = model.column(estimator.fuzzy.tree)
        if model.prepared.column(estimator.fuzzy.tree).kind == "text":
            treatment = f"factor({treatment})"
    fit = r.call(
        "rdrobust::rdrobust",
        f"y = as.numeric({model.outcome})",
        f"x = {in_days(running)}" if has_clock else f"x = as.numeric({running})",
        f"c = {r.number(estimator.cutoff)}",
        f"fuzzy = as.numeric({treatment})" if treatment else "",
        f"covs = model.matrix(~{covariates})[, -1, drop = FALSE]" if covariates else "",
        f"p = {estimator.order}",
        f'kernel = "{estimator.kernel}"',
        bandwidth,
        model.weights_argument,
        f"cluster = as.integer(factor({model.clusters[0]}))" if model.clusters else "",
        f'vce = "{VARIANCES[model.prepared.model.se.kind]}"',
    )
    fitting = r.block([r.call("with", model.data, fit)])
    notice = r.block([r.call("message", r.string(f"{model.fit.name} is left out: install the package rdrobust."))])
    return RCall(
        (f'{model.name} <- if (requireNamespace("rdrobust", quietly = TRUE)) {fitting} else {notice}',),
        optional_package="rdrobust",
        caveat="R fits it only where the package rdrobust is installed.",
        estimates=f"c(conventional = {model.name}$coef[1], robust = {model.name}$coef[3])",
        vcov=f"{model.name}$se[c(1, 3)]",
        is_analysable=False,
    )


def _plm(model: RModel) -> RCall:
    # plm makes factors of the columns of its index, so it is given copies.
    unit, period = model.panel()
    rows = r.call("data.frame", model.data, f".unit = {model.data}${unit}", f".period = {model.data}${period}")
    index = 'index = c(".unit", ".period")'
    fit = r.call("plm", model.formula, f"data = {rows}", index, 'model = "random"', model.weights_argument)
    stand_in = r.call("lm", model.formula, f"data = {model.data}")
    call = RCall((f"{model.name} <- {fit}",), ("plm",), vcov=f"vcov({model.name})", stand_in=stand_in)
    return with_sandwich(call, model, scores="transformed_regression")


def random_effects_call(model: RModel) -> RCall:
    data = model.prepared
    # plm ignores offsets, renames columns with odd names, splits matrices, and has series on which scale() fails.
    if data.offsets or "`" in model.outcome or "scale(" in model.outcome:
        outcome = parse(" - ".join([f"({data.outcome})", *data.offsets]))
        model = replace(model, outcome=model.column(outcome), offsets=())
    has_matrix = any(value.is_matrix for value in data.values.values())
    if data.offsets or has_matrix or "`" in model.regressors or "scale(" in model.regressors:
        model = model.with_term_columns()
    kept = [term for term, row in zip(data.terms, model.fit.coefficients) if row.estimate is not None]
    if np.linalg.cond(np.column_stack(data.columns(kept))) > _WORST_CONDITION_FOR_PLM:
        return with_rescaled_terms(model, _plm)
    return _plm(model.with_ordinary_terms())
