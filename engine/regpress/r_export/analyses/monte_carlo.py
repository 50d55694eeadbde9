"""A Monte Carlo study as an R loop."""

from dataclasses import replace

from regpress.analyses.monte_carlo.replications import Replicator
from regpress.analyses.monte_carlo.study import MonteCarlo
from regpress.analyses.monte_carlo.truth import position_of
from regpress.expressions.syntax import call_to
from regpress.models.results.terms import term_key
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import (
    Writer,
    is_lm_or_glm,
    level_argument,
    local,
    require_variables,
    tail_probabilities,
)
from regpress.r_export.datasets import constant_in_r, dataset_body
from regpress.r_export.estimators.covariances import fixest_counts_alike
from regpress.r_export.models import estimates_call, model_chunk
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable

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


def _datasets(part: MonteCarlo, replicator: Replicator, writer: Writer) -> list[str]:
    """Return the statements that make one replication's datasets and true values."""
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
    """Return the true values as an R vector, in the order of the study's terms."""
    in_order = [writer.to_r(expression.tree) for term, expression in part.truth if term is None]
    values = ["NA_real_"] * len(part.term)
    for term, expression in part.truth:
        if term is not None:
            values[position_of(term, part.term)] = writer.to_r(expression.tree)
    return r.vector(in_order or values)


def _df_column(fitted: ScriptFit, writer: Writer) -> str:
    """Return the argument that adds the degrees of freedom as `.df`, since a study often varies a constant `df`."""
    if fitted.call.df:
        return f".df = {fitted.call.df}"
    return "." + (writer.df(fitted, is_redrawn=True) or "df = Inf")


def _replication_rows(part: MonteCarlo, heading: str, fitted: ScriptFit, replicator: Replicator, writer: Writer) -> str:
    """Return code for one model's estimates and true values in one replication."""
    fit = fitted.model.fit
    if any(fit.equations):
        raise Unrepeatable("it studies a model of several equations")
    names = {term_key(row.term): row.term for row in fit.coefficients}
    terms = r.strings(names.get(term_key(term), term) for term in part.term)
    values = _truth_variable(str(fitted.model.prepared.model.data), replicator, writer)
    truth = r.call("data.frame", f"term = {terms}", f"truth = {values}")
    rows = r.call("cbind", estimates_call(fitted, writer.chunk), _df_column(fitted, writer))
    return r.call("cbind", f"model = {r.string(heading)}", r.call("merge", truth, rows, "sort = FALSE"))


def _plain_replication_rows(
    part: MonteCarlo, heading: str, fitted: ScriptFit, replicator: Replicator, writer: Writer
) -> str:
    """Return the same as `_replication_rows` without helper functions, for a fit whose `coef()` has every term."""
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
    """Return the study without helper functions, or None unless lm() or glm() fits each model with every term."""
    wanted = {term_key(term) for term in part.term}
    for _, fitted in writer.fits(part.chosen):
        present = {term_key(row.term) for row in fitted.model.fit.coefficients}
        if not is_lm_or_glm(fitted) or fitted.terms or fitted.call.estimates or not wanted <= present:
            return None
    if not part.each_draw and writer.result["failed"].values.any():
        return None
    replicator = part.replicator(writer.translation.inputs)
    confidence = replicator.models[0].confidence
    body, fits = _data_and_fits(part, replicator, writer)
    rows = [_plain_replication_rows(part, *fit, replicator, writer) for fit in fits]
    body.append(rows[0] if len(rows) == 1 else r.call("rbind", *rows))
    writer.chunk.uses("dplyr", "tidyr")
    draw = writer.scratch("draw")
    varied = [r.name(name) for name in part.vary]
    replications = writer.to_r(part.replications.tree)
    grid = r.call("expand_grid", *_settings(part, writer), f"replication = 1:{replications}")
    quantile = f"qt({tail_probabilities(confidence)[1]}, .df)"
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
    """Return the statements of one replication, and each of its fits with its heading."""
    statements = _datasets(part, replicator, writer)
    # These fits exist only inside the study's function, so the script's other parts must not learn of them.
    inside = replace(writer, translation=replace(writer.translation, fitted={}))
    for name in dict.fromkeys(name for _, name in part.chosen):
        fitting = model_chunk(name, inside.translation, is_redrawn=True)
        writer.chunk.add_needs_of(fitting)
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
    body.append(r.call("rbind", *(_replication_rows(part, *fit, replicator, writer) for fit in fits)))

    draw = writer.scratch("draw")
    draws = writer.scratch("draws")
    varied = [r.name(name) for name in part.vary]
    settings = ""
    if part.vary:
        writer.chunk.uses("tidyr")
        settings = r.call("expand_grid", *_settings(part, writer))
    replications = writer.to_r(part.replications.tree)
    steps = [
        writer.helper("with_inference", level_argument(confidence)),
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
