"""The R calls for research designs: fixest's `sunab`, did and rdrobust."""

from dataclasses import replace
from typing import TYPE_CHECKING

from regpress.expressions.parser import parse
from regpress.expressions.syntax import Name, Tree
from regpress.models.estimators.least_squares import LeastSquares
from regpress.models.estimators.staggered import OVERALL
from regpress.models.estimators.sun_abraham import Arguments, sample_timing
from regpress.models.r_call import PANEL_UNIT, RCall, RModel, Unrepeatable
from regpress.models.r_regressions import fixest_call
from regpress.models.sample.adoption import NO_COMPARISON, TREATED_THROUGHOUT, Adoption
from regpress.text import r_code as r

if TYPE_CHECKING:
    from regpress.models.estimators.callaway_santanna import CallawaySantAnna
    from regpress.models.estimators.discontinuity import Discontinuity


def _cohort_column(model: RModel, cohort: Tree, adoption: Adoption) -> str:
    """The cohorts with 0 for never treated, since R drops a row that has a missing one."""
    if not adoption.is_plain or adoption.written.is_categorical:
        raise Unrepeatable("R's packages count event time in plain numbers, and these periods are dates or text")
    return model.column(parse(f"ifelse(is.na({cohort.text}) | {cohort.text} < 0, 0, {cohort.text})"))


def _closing_parenthesis(code: str, start: int) -> int:
    depth = 0
    for position in range(start, len(code)):
        depth += {"(": 1, ")": -1}.get(code[position], 0)
        if not depth and code[position] == ")":
            return position
    raise Unrepeatable("its sunab() has a name with a parenthesis in it")


def sun_abraham_call(model: RModel, aggregate: str) -> RCall:
    data = model.prepared
    arguments = Arguments.of(data.special_terms[0])
    timing = sample_timing(data)
    if data.model.se.kind == "newey_west":
        raise Unrepeatable("fixest averages sunab() only with its own standard errors")
    if not isinstance(arguments.period, Name):
        raise Unrepeatable("fixest names the terms of sunab() after a column, and its period is computed")
    if not timing.is_relative and timing.adoption.periods.min() <= 0:
        raise Unrepeatable("fixest misreads calendar periods that are not positive")
    cohort = _cohort_column(model, arguments.cohort, timing.adoption)
    period = model.column(arguments.period)

    rows = model.scratch
    statements = [f"{rows} <- {model.data}"]
    if TREATED_THROUGHOUT in data.sample.dropped:
        is_before = f"{period} < 0" if timing.is_relative else f"{period} < {cohort}"
        statements.append(f"{rows} <- subset({rows}, {cohort} %in% c(0, {cohort}[{is_before}]))")
    if NO_COMPARISON in data.sample.dropped:
        statements.append(f"{rows} <- subset({rows}, {period} < max({cohort}))")
    if len(statements) == 1:
        rows = model.data
        statements = []

    references = arguments.reference_periods(data.workspace)
    reference = f"ref.p = {r.vector(map(r.number, references))}" if arguments.reference else ""
    start = model.regressors.index("sunab(")
    end = _closing_parenthesis(model.regressors, start) + 1
    regressors = model.regressors[:start] + r.call("sunab", cohort, period, reference) + model.regressors[end:]
    as_least_squares = replace(data, estimator=LeastSquares.model_construct())
    call = fixest_call(replace(model, data=rows, regressors=regressors, prepared=as_least_squares), "feols")
    averages = {"event": "period", "cohort": "cohort", "overall": "att"}[aggregate]
    table = f'summary({model.name}, agg = "{averages}")$coeftable'
    return replace(
        call,
        statements=(*statements, *call.statements),
        estimates=f"with(list(rows = {table}), setNames(rows[, 1], rownames(rows)))",
        vcov=f"{table}[, 2]",
        is_analysable=False,
    )


def callaway_santanna_call(model: RModel, estimator: "CallawaySantAnna") -> RCall:
    workspace = model.prepared.workspace
    assert workspace.frame.panel is not None
    adoption = estimator.adoption(workspace)
    cohort = _cohort_column(model, estimator.cohort.tree, adoption)
    if adoption.take(model.prepared.rows).periods.min() < 0:
        raise Unrepeatable("did takes no negative periods")
    rows = model.scratch
    analytic = ("bstrap = FALSE", "cband = FALSE")
    effects = r.call(
        "did::att_gt",
        'yname = ".outcome"',
        'tname = ".period"',
        'idname = ".id"',
        'gname = ".cohort"',
        f"xformla = ~{model.regressors}",
        f"data = {rows}",
        f'control_group = "{"nevertreated" if estimator.comparison == "never" else "notyettreated"}"',
        'weightsname = ".weight"' if model.weights else "",
        'clustervars = ".cluster"' if model.clusters else "",
        'base_period = "universal"',
        *analytic,
    )
    columns = r.call(
        "transform",
        f"as.data.frame({model.data})",
        f".outcome = as.numeric({model.outcome})",
        f".period = {model.column(Name(workspace.frame.panel.time))}",
        f".id = as.integer(factor({model.column(PANEL_UNIT)}))",
        f".cohort = as.numeric({cohort})",
        f".weight = {model.weights}" if model.weights else "",
        f".cluster = as.integer(factor({model.clusters[0]}))" if model.clusters else "",
        "check.names = FALSE",
    )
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
    return RCall(statements, ("did",), vcov=errors, estimates=estimates, is_analysable=False)


def discontinuity_call(model: RModel, estimator: "Discontinuity", variance: str) -> RCall:
    running = model.column(parse(model.fit.details["running"]))
    covariates = " + ".join(model.column(own.tree) for own in estimator.covariates)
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
        f"x = as.numeric({running})",
        f"c = {r.number(estimator.cutoff)}",
        f"fuzzy = as.numeric({treatment})" if treatment else "",
        f"covs = model.matrix(~{covariates})[, -1, drop = FALSE]" if covariates else "",
        f"p = {estimator.order}",
        f'kernel = "{estimator.kernel}"',
        bandwidth,
        model.weights_argument,
        f"cluster = as.integer(factor({model.clusters[0]}))" if model.clusters else "",
        f'vce = "{variance}"',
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
