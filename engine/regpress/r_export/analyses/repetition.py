"""In R: the bootstrap and Monte Carlo studies, as loops."""

from dataclasses import replace

import numpy as np

from regpress.analyses.bootstrap.analysis import Bootstrap
from regpress.analyses.monte_carlo.replications import Replicator
from regpress.analyses.monte_carlo.study import MonteCarlo
from regpress.analyses.monte_carlo.truth import position_of
from regpress.expressions.syntax import call_to
from regpress.models.formula.design import Term, TermPiece
from regpress.models.results.terms import term_key
from regpress.models.sample.preparation import ModelData
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import Writer, is_lm_or_glm, level_argument, local, require_variables
from regpress.r_export.chunk import helpers_in
from regpress.r_export.datasets import constant_in_r, dataset_body
from regpress.r_export.estimators.covariances import fixest_counts_alike
from regpress.r_export.models import estimates_call, model_chunk
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable

# A level that this many rows or clusters have is absent from about one resample in three million.
_SURELY_DRAWN = 15
_SUMMARIES = (
    "mean_estimate = mean(estimate)",
    "bias = mean(estimate - truth)",
    "sd = stats::sd(if (n_distinct(truth) > 1) estimate - truth else estimate)",
    "rmse = sqrt(mean((estimate - truth)^2))",
    "mean_se = mean(std_error)",
    "se_ratio = mean_se / sd",
    "coverage = mean(covered)",
    "rejection = mean(rejected)",
)


def _tails(confidence: float) -> list[float]:
    return [round((1 + sign * confidence) / 2, 12) for sign in (-1, 1)]


def _may_fail(part: Bootstrap, data: ModelData) -> bool:
    """Whether a resample could be separated, be short of rows for its trends, or lack a factor's first level."""
    if data.trends or not data.estimator.is_linear:
        return True
    clusters = data.groups([part.cluster.tree]) if part.cluster else next(iter(data.clusters.values()), None)
    units = np.arange(len(data.y)) if clusters is None else clusters.codes
    first_levels = [Term("", (TermPiece(variable, levels[0]),)) for variable, levels in data.levels.items()]
    return any(len(np.unique(units[column == 1])) < _SURELY_DRAWN for column in data.columns(first_levels))


def _resampled(part: Bootstrap, fitted: ScriptFit, writer: Writer) -> str:
    model = fitted.model
    data = model.prepared
    used = writer.scratch("used")
    cluster = f"cluster = {used}${model.clusters[0]}" if model.clusters else ""
    if part.cluster:
        to_r = writer.translation.over(str(data.model.data), writer.chunk)
        cluster = f"cluster = with({used}, {to_r(part.cluster.tree)})"
    has_groups = data.special_terms or (model.absorbed and not data.estimator.absorbs_effects)
    if (cluster and has_groups) or {"plm", "did"} & set(fitted.call.packages):
        raise Unrepeatable("R would take a cluster that is drawn twice for one group")
    if model.has_bases:
        writer.chunk.caution(f"{writer.name}: R computes the constants of terms such as poly() anew in each resample.")
    if _may_fail(part, data):
        writer.chunk.caution(
            f"{writer.name}: R may count other resamples as failed, such as those that lack a reference level, "
            "predict an outcome perfectly or leave too few rows for a trend."
        )
    estimate = writer.scratch("estimate")
    draws = writer.scratch("draws")
    filters = [r.call("filter", condition) for condition in fitted.call.filters]
    writer.chunk.helpers |= helpers_in(" ".join(filters))
    narrowing = [f"{model.data} <- {r.chain(model.data, filters)}"] if filters else []
    refit = r.block([*narrowing, *fitted.call.statements, fitted.estimates])
    replications = writer.to_r(part.replications.tree)
    statements = [
        f"{used} <- {writer.rows_used(fitted)}",
        f"{estimate} <- function({model.data}) {refit}",
        f"set.seed({part.seed})",
        f"{draws} <- {writer.helper('resample_estimates', estimate, used, replications, cluster)}",
    ]
    rows = estimates_call(fitted, writer.chunk)
    if part.each_draw:
        writer.chunk.uses("tidyr")
        rows = r.call("expand_grid", f"replication = seq_len(ncol({draws}))", f'{rows}[c("equation", "term")]')
        return local([*statements, r.chain(rows, [f"mutate(estimate = c({draws}))"])])
    tails = _tails(model.fit.confidence)
    summaries = r.call(
        "mutate",
        f"std_error = apply({draws}, 1, sd, na.rm = TRUE)",
        f"conf_low = apply({draws}, 1, quantile, {tails[0]}, na.rm = TRUE)",
        f"conf_high = apply({draws}, 1, quantile, {tails[1]}, na.rm = TRUE)",
        f"failed = rowSums(is.na({draws}))",
    )
    return local([*statements, r.chain(rows, [summaries])])


def bootstrap(part: Bootstrap, writer: Writer) -> str:
    return writer.by_model(part.chosen, lambda fitted: _resampled(part, fitted, writer))


def short_bootstrap(part: Bootstrap, fitted: ScriptFit, writer: Writer) -> list[str] | None:
    """A plain loop, where rows are drawn singly and every resample gives every term."""
    model = fitted.model
    result = writer.result
    has_failures = result["estimate"].missing.any() if part.each_draw else result["failed"].values.any()
    if part.cluster or model.clusters or model.prepared.sample.dropped or has_failures:
        return None
    if len(model.fit.coefficients) < 2:
        return None  # replicate() then gives no matrix.
    draws = writer.scratch("draws")
    resample = f"{model.data} <- {model.data}[sample(nrow({model.data}), replace = TRUE), , drop = FALSE]"
    loop = r.block([resample, *fitted.call.statements, f"coef({model.name})"])
    columns = [f"model = {r.string(writer.fits(part.chosen)[0][0])}"]
    if part.each_draw:
        columns += [f"replication = c(col({draws}))", f"term = rownames({draws})", f"estimate = c({draws})"]
    else:
        low, high = _tails(model.fit.confidence)
        columns += [
            f"term = rownames({draws})",
            f"estimate = coef({model.name})",
            f"std_error = apply({draws}, 1, sd)",
            f"conf_low = apply({draws}, 1, quantile, {low})",
            f"conf_high = apply({draws}, 1, quantile, {high})",
            f"failed = rowSums(is.na({draws}))",
            "row.names = NULL",
        ]
    return [
        f"set.seed({part.seed})",
        f"{draws} <- replicate({writer.to_r(part.replications.tree)}, {loop})",
        f"{writer.translation.frame(writer.name)} <- {r.call('data.frame', *columns)}",
    ]


def _datasets(part: MonteCarlo, replicator: Replicator, writer: Writer) -> list[str]:
    """The statements that make one replication's datasets, and its true values."""
    statements = []
    for name, generator in replicator.simulator.generators.items():
        if generator.seed is not None and not generator.is_redrawn:
            raise Unrepeatable(f"it makes {name} again with the same draws, between draws that are new")
        trees = [expression.tree for expression in (generator.spec.simulate or {}).values()]
        if part.vary and any(call_to(node, "n", "row_number") for tree in trees for node in tree.walk()):
            raise Unrepeatable(f"{name} counts its rows with a function that R has only within a verb")
        preparation, rows = dataset_body(name, writer.translation, writer.chunk, given=list(part.vary))
        variable = writer.translation.frame(name)
        if generator.is_read:
            statements += [*preparation, f"{variable} <- {rows}"]
        else:
            statements.append(f"{variable} <- {local([*preparation, rows])}")
        if any(model.data == name for model in replicator.models):
            # It is read now, before another dataset or a model can take the name of a constant.
            statements.append(f"{_truth_variable(name, replicator, writer)} <- {_truth(part, writer)}")
    return statements


def _truth_variable(dataset: str, replicator: Replicator, writer: Writer) -> str:
    is_only_one = all(model.data == dataset for model in replicator.models)
    return writer.scratch("truth" if is_only_one else f"truth_{dataset}")


def _truth(part: MonteCarlo, writer: Writer) -> str:
    """The true values in the order of the terms."""
    in_order = [writer.to_r(expression.tree) for term, expression in part.truth if term is None]
    values = ["NA_real_"] * len(part.term)
    for term, expression in part.truth:
        if term is not None:
            values[position_of(term, part.term)] = writer.to_r(expression.tree)
    return r.vector(in_order or values)


def _df_column(fitted: ScriptFit, writer: Writer) -> str:
    """It is named `.df`, since a study often varies a constant `df`."""
    return "." + (writer.df(fitted, is_redrawn=True) or "df = Inf")


def _followed(part: MonteCarlo, heading: str, fitted: ScriptFit, replicator: Replicator, writer: Writer) -> str:
    """One model's rows in one replication."""
    fit = fitted.model.fit
    if any(fit.equations):
        raise Unrepeatable("it follows a model of several equations")
    names = {term_key(row.term): row.term for row in fit.coefficients}
    terms = r.strings(names.get(term_key(term), term) for term in part.term)
    values = _truth_variable(str(fitted.model.prepared.model.data), replicator, writer)
    truth = r.call("data.frame", f"term = {terms}", f"truth = {values}")
    rows = r.call("merge", truth, estimates_call(fitted, writer.chunk), "sort = FALSE")
    return r.call("cbind", f"model = {r.string(heading)}", rows, _df_column(fitted, writer))


def _followed_plainly(part: MonteCarlo, heading: str, fitted: ScriptFit, replicator: Replicator, writer: Writer) -> str:
    """As `_followed`, for a fit whose own `coef()` has every term."""
    names = {term_key(row.term): row.term for row in fitted.model.fit.coefficients}
    terms = r.strings(names[term_key(term)] for term in part.term)
    return r.call(
        "data.frame",
        f"model = {r.string(heading)}",
        f"term = {terms}",
        f"truth = {_truth_variable(str(fitted.model.prepared.model.data), replicator, writer)}",
        f"estimate = coef({fitted.model.name})[{terms}]",
        f"std_error = sqrt(diag({fitted.covariance}))[{terms}]",
        _df_column(fitted, writer),
        "row.names = NULL",
    )


def short_monte_carlo(part: MonteCarlo, writer: Writer) -> list[str] | None:
    """The study without helper functions, where each model is a fit of lm() or glm() that has every term."""
    wanted = {term_key(term) for term in part.term}
    for _, fitted in writer.fits(part.chosen):
        own = {term_key(row.term) for row in fitted.model.fit.coefficients}
        if not is_lm_or_glm(fitted) or fitted.terms or fitted.call.estimates or not wanted <= own:
            return None
    if not part.each_draw and writer.result["failed"].values.any():
        return None
    replicator = part.replicator(writer.translation.inputs)
    confidence = replicator.models[0].confidence
    body, fits = _data_and_fits(part, replicator, writer)
    rows = [_followed_plainly(part, *fit, replicator, writer) for fit in fits]
    body.append(rows[0] if len(rows) == 1 else r.call("rbind", *rows))
    writer.chunk.uses("dplyr", "tidyr")
    draw = writer.scratch("draw")
    varied = [r.name(name) for name in part.vary]
    replications = writer.to_r(part.replications.tree)
    grid = r.call("expand_grid", *_settings(part, writer), f"replication = 1:{replications}")
    quantile = f"qt({_tails(confidence)[1]}, .df)"
    steps = [
        f"reframe({draw}({', '.join(varied)}), .by = everything())",
        r.call(
            "mutate",
            "statistic = estimate / std_error",
            "p_value = 2 * pt(-abs(statistic), .df)",
            f"conf_low = estimate - {quantile} * std_error",
            f"conf_high = estimate + {quantile} * std_error",
            *_verdicts(confidence),
        ),
    ]
    if not part.each_draw:
        groups = r.vector([*varied, "model", "term"])
        steps.append(r.call("summarize", *_SUMMARIES, "failed = sum(is.na(estimate))", f".by = {groups}"))
    return [
        f"{draw} <- function({', '.join(varied)}) {r.block(body)}",
        _seeding(replicator, writer),
        f"{writer.translation.frame(writer.name)} <- {r.chain(grid, steps)}",
    ]


def _data_and_fits(
    part: MonteCarlo, replicator: Replicator, writer: Writer
) -> tuple[list[str], list[tuple[str, ScriptFit]]]:
    """The statements of one replication, and its fits by their headings."""
    statements = _datasets(part, replicator, writer)
    # These fits exist only inside the study's function, so the script's other parts must not learn of them.
    inside = replace(writer, translation=replace(writer.translation, fitted={}))
    for name in dict.fromkeys(name for _, name in part.chosen):
        fitting = model_chunk(name, inside.translation, is_redrawn=True)
        writer.chunk.absorb(fitting)
        statements += fitting.statements
    fits = inside.fits(part.chosen)
    for _, fitted in fits:
        require_variables(fitted)
        if part.vary and not fixest_counts_alike(fitted.model, is_clustered=bool(fitted.model.clusters)):
            raise Unrepeatable(f"the script gives {fitted.model.fit.name} a count of parameters that `vary` may change")
    return statements, fits


def _settings(part: MonteCarlo, writer: Writer) -> list[str]:
    return [f"{r.name(name)} = {constant_in_r(constant, writer.to_r)}" for name, constant in part.vary.items()]


def _verdicts(confidence: float) -> list[str]:
    return [
        "covered = conf_low <= truth & truth <= conf_high",
        f"rejected = p_value <= {r.number(round(1 - confidence, 12))}",
    ]


def _seeding(replicator: Replicator, writer: Writer) -> str:
    redrawn = next(generator for generator in replicator.simulator.generators.values() if generator.is_redrawn)
    assert redrawn.spec.seed is not None
    # Translated only to note the parameters that it reads.
    writer.to_r(redrawn.spec.seed.tree)
    return f"set.seed({redrawn.seed})"


def monte_carlo(part: MonteCarlo, writer: Writer) -> str:
    replicator = part.replicator(writer.translation.inputs)
    if len({model.confidence for model in replicator.models}) > 1:
        raise Unrepeatable("its models have different levels of confidence")
    confidence = replicator.models[0].confidence
    body, fits = _data_and_fits(part, replicator, writer)
    body.append(r.call("rbind", *(_followed(part, *fit, replicator, writer) for fit in fits)))

    draw = writer.scratch("draw")
    draws = writer.scratch("draws")
    varied = [r.name(name) for name in part.vary]
    settings = ""
    if part.vary:
        writer.chunk.uses("tidyr")
        settings = r.call("expand_grid", *_settings(part, writer))
    replications = writer.to_r(part.replications.tree)
    steps = [
        writer.helper("with_inference", f"df = {draws}$.df", level_argument(confidence)),
        "filter(std_error > 0)",
        r.call("mutate", *_verdicts(confidence)),
    ]
    if not part.each_draw:
        groups = r.vector([*varied, "model", "term"])
        steps.append(r.call("summarize", *_SUMMARIES, f"failed = {replications} - n()", f".by = {groups}"))
    writer.chunk.caution(f"{writer.name}: R draws other random numbers, so its results differ by simulation error.")
    return local(
        [
            f"{draw} <- function({', '.join(varied)}) {r.block(body)}",
            _seeding(replicator, writer),
            f"{draws} <- {writer.helper('repeat_draws', draw, replications, settings)}",
            r.chain(draws, steps),
        ]
    )
