"""The bootstrap as an R loop that makes regpress's draws."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regpress.analyses.bootstrap.analysis import Bootstrap
from regpress.analyses.bootstrap.first_steps import FirstStepResampler
from regpress.analyses.bootstrap.one_step import SampleResampler, without_errors
from regpress.analyses.bootstrap.schemes import BlockScheme, Scheme, SurveyScheme, lies_within
from regpress.analyses.dependencies import DatasetDependencies
from regpress.expressions.syntax import Name, Tree
from regpress.models.estimators.base import estimator_of
from regpress.models.estimators.sun_abraham import sample_timing
from regpress.models.formula.design import Term, TermPiece
from regpress.models.sample.preparation import ModelData
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import Writer, local, tail_probabilities
from regpress.r_export.chunk import helpers_in
from regpress.r_export.estimators.call import PANEL_UNIT, RCall
from regpress.r_export.estimators.covariances import survey_design
from regpress.r_export.estimators.registry import estimator_call
from regpress.r_export.models import estimates_call
from regpress.r_export.panels import period_of
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable

# A level that this many rows or clusters have is absent from about one resample in three million.
_SURELY_DRAWN = 15


def _may_fail(resampler: SampleResampler | FirstStepResampler, writer: Writer) -> bool:
    """Return whether a resample could be separated, be short of rows for its trends, or lack a factor's first level."""
    data = resampler.data
    if data.trends or not data.estimator.is_linear:
        return True
    if isinstance(resampler, FirstStepResampler):
        earlier = [sample for name in resampler.first_steps for sample in writer.translation.inputs.model_data(name)]
        return any(sample.levels or not sample.estimator.is_linear for sample in (data, *earlier))
    units = resampler.scheme.units.codes
    first_levels = [Term("", (TermPiece(variable, levels[0]),)) for variable, levels in data.levels.items()]
    return any(len(np.unique(units[column == 1])) < _SURELY_DRAWN for column in data.columns(first_levels))


def _has_thin_cohort(data: ModelData) -> bool:
    """Return whether the formula has sunab(), and a cohort has few rows before its treatment."""
    if not any(term.function == "sunab" for term in data.special_terms):
        return False
    timing = sample_timing(data)
    cohorts = timing.adoption.cohorts[timing.adoption.is_treated & (timing.events < 0)]
    return bool((np.unique(cohorts, return_counts=True)[1] < _SURELY_DRAWN).any())


def _resampler_call(scheme: Scheme, rows: str, dataset: str, added: dict[str, str], writer: Writer) -> str:
    """Return the call whose value draws blocks, groups or single rows of the data frame `rows`.

    Those come from `dataset`, and `added` names the columns that they have for expressions.
    """
    to_r = writer.translation.over(dataset, writer.chunk)
    if isinstance(scheme, BlockScheme):
        period = r.call("with", rows, period_of(to_r.frame, writer.chunk))
        return writer.helper("block_resampler", rows, period, f"size = {scheme.length}")
    columns = [added.get(variable.text) or to_r(variable) for variable in scheme.grouping]
    by = r.call("with", rows, r.call("list", *columns)) if columns else ""
    return writer.helper("group_resampler", rows, by)


def _renumbering(columns: Iterable[str], writer: Writer) -> list[str]:
    """Return the verb that gives each copy of a group its own value in these columns, if there are any."""
    changes = [f"{column} = {writer.helper('by_copy', column, '.copy')}" for column in columns]
    return [r.call("mutate", *changes)] if changes else []


def _group_columns(fitted: ScriptFit, scheme: Scheme) -> list[str]:
    """Return the columns that define those of the estimator's groups which are drawn whole.

    Fixed effects are not among them, since two copies of a group get the same effect anyway.
    """
    data = fitted.model.prepared
    if {"plm", "did"} & set(fitted.call.packages):
        is_drawn_whole = lies_within(data.groups(data.panel_unit), scheme.units)
        return [fitted.model.column(PANEL_UNIT)] if is_drawn_whole else []
    groupings = estimator_of(data).groupings(data)
    groupings = groupings or [term.args for term in data.special_terms if term.function == "strata"]
    variables: list[Tree] = []
    for grouping in groupings:
        if lies_within(data.groups(grouping), scheme.units):
            nested = [variable for variable in grouping if lies_within(data.groups([variable]), scheme.units)]
            variables += nested or grouping[:1]
    for variable in variables:
        if not isinstance(variable, Name):
            raise Unrepeatable(f"R would take a group of {variable.text} that is drawn twice for one group")
        if variable.name in fitted.model.fit.design.inputs:
            raise Unrepeatable(f"R cannot renumber the groups of {variable.text}, which a term also reads")
    return list(dict.fromkeys(fitted.model.column(variable) for variable in variables))


def _survey_refit(fitted: ScriptFit, scheme: SurveyScheme) -> tuple[list[str], RCall]:
    """Return the verbs that reweight a survey's resample, and the call that fits it without the survey package."""

    def term_columns() -> list[str]:
        if not fitted.has_term_columns:
            raise Unrepeatable("R cannot fit the reweighted resamples of a model with these terms")
        return fitted.model.term_columns()

    model = fitted.model
    data = replace(model.prepared, model=without_errors(model.prepared.model))
    model = replace(model, prepared=data, clusters=(), is_redrawn=True, term_columns=term_columns)
    strata = data.column(scheme.strata).as_factor().used_levels()
    if len({len(scheme.members[stratum]) for stratum in strata}) == 1:
        return [], estimator_call(model)
    if data.trials is not None and "fixest" in fitted.call.packages:
        raise Unrepeatable("fixest takes the numbers of trials as its weights, which a survey's resamples change")
    weights = f"{model.weights} * .scale" if model.weights else ".scale"
    return [f"mutate(.weight = {weights})"], estimator_call(replace(model, weights=".weight"))


def _one_step(fitted: ScriptFit, scheme: Scheme, writer: Writer) -> tuple[list[str], str]:
    """Return the statements that define the function `estimate`, and the call whose value draws its resamples."""
    model = fitted.model
    used = writer.scratch("used")
    call = fitted.call
    verbs: list[str] = []
    if isinstance(scheme, SurveyScheme):
        verbs, call = _survey_refit(fitted, scheme)
        draw = writer.helper("survey_resampler", used, model.design, *survey_design(model))
    else:
        draw = _resampler_call(scheme, used, str(model.prepared.model.data), fitted.added_columns, writer)
        if not call.is_analysable:
            # The calls for staggered adoption depend on which cohorts the rows have.
            call = estimator_call(replace(model, is_redrawn=True))
    writer.chunk.uses(*call.packages)
    verbs += _renumbering(_group_columns(fitted, scheme), writer)
    verbs += [r.call("filter", condition) for condition in call.filters]
    writer.chunk.helpers |= helpers_in(" ".join([*verbs, *call.statements]))
    preparation = [f"{model.data} <- {r.chain(model.data, verbs)}"] if verbs else []
    refit = r.block([*preparation, *call.statements, call.estimates or f"coef({model.name})"])
    function = f"{writer.scratch('estimate')} <- function({model.data}) {refit}"
    return [f"{used} <- {writer.rows_used(fitted)}", function], draw


def _first_steps(fitted: ScriptFit, resampler: FirstStepResampler, writer: Writer) -> tuple[list[str], str]:
    """Return the same as `_one_step`, where `estimate` remakes everything between a dataset and the last model."""
    translation = writer.translation
    if isinstance(resampler.scheme, SurveyScheme):
        raise Unrepeatable("the script does not refit a survey's first steps to its reweighted resamples")
    start = translation.frame(resampler.start)
    verbs = [*_renumbering(map(r.name, resampler.identifiers), writer), "select(!.copy)"]
    statements = [f"{start} <- {r.chain(start, verbs)}"]
    ancestry = DatasetDependencies(translation.inputs)
    refitted: set[str] = set()
    for name in resampler.dependent_frames[1:]:
        definition = translation.frames.get(name)
        if not definition:
            raise Unrepeatable(f"the script does not make {name} from {resampler.start}, so it cannot remake it")
        for step in (step for model in ancestry.models_read(name) for step in translation.fits(model)):
            if step.model.name not in refitted:
                refitted.add(step.model.name)
                statements += step.statements
                if step.vcov and re.search(rf"\b{re.escape(step.vcov)}\b", " ".join(definition)):
                    statements.append(f"{step.vcov} <- {step.call.vcov}")
        statements += definition
    statements += fitted.statements
    if helpers_in(" ".join(statements)) & {"panel_lag", "panel_diff"}:
        raise Unrepeatable("R would take the lags of its first steps among the resampled rows")
    function = f"{writer.scratch('estimate')} <- function({start}) {r.block([*statements, fitted.estimates])}"
    return [function], _resampler_call(resampler.scheme, start, resampler.start, {}, writer)


def _rows_of(part: Bootstrap, fitted: ScriptFit, writer: Writer) -> str:
    model = fitted.model
    resampler = part.resampler(model.fit, model.prepared, writer.translation.inputs)
    if isinstance(resampler, FirstStepResampler):
        statements, draw = _first_steps(fitted, resampler, writer)
    else:
        statements, draw = _one_step(fitted, resampler.scheme, writer)
    if model.has_bases:
        writer.chunk.caution(f"{writer.name}: R computes the constants of terms such as poly() anew in each resample.")
    if _may_fail(resampler, writer):
        writer.chunk.caution(
            f"{writer.name}: R may count other resamples as failed, such as those that lack a reference level, "
            "predict an outcome perfectly or leave too few rows for a trend."
        )
    if _has_thin_cohort(model.prepared):
        writer.chunk.caution(f"{writer.name}: fixest may drop rows of a cohort that a resample leaves nearly empty.")
    draws = writer.scratch("draws")
    arguments = [writer.scratch("estimate"), f"names({fitted.estimates})", writer.to_r(part.replications.tree), draw]
    statements += [f"set.seed({part.seed})", f"{draws} <- {writer.helper('resample_estimates', *arguments)}"]
    rows = estimates_call(fitted, writer.chunk)
    if part.each_draw:
        writer.chunk.uses("tidyr")
        rows = r.call("expand_grid", f"replication = seq_len(ncol({draws}))", f'{rows}[c("equation", "term")]')
        return local([*statements, r.chain(rows, [f"mutate(estimate = c({draws}))"])])
    low, high = tail_probabilities(model.fit.confidence)
    summaries = r.call(
        "mutate",
        f"std_error = apply({draws}, 1, sd, na.rm = TRUE)",
        f"conf_low = apply({draws}, 1, quantile, {low}, na.rm = TRUE)",
        f"conf_high = apply({draws}, 1, quantile, {high}, na.rm = TRUE)",
        f"failed = rowSums(is.na({draws}))",
    )
    return local([*statements, r.chain(rows, [summaries])])


def bootstrap(part: Bootstrap, writer: Writer) -> str:
    """Return the R expression for the rows of a `bootstrap` analysis."""
    if part.of:
        raise Unrepeatable("the script does not bootstrap the functions under `of`")
    return writer.by_model(part.chosen, lambda fitted: _rows_of(part, fitted, writer))


def short_bootstrap(part: Bootstrap, fitted: ScriptFit, writer: Writer) -> list[str] | None:
    """Return a plain loop for a handout, or None unless single rows are drawn and no resample fails."""
    model = fitted.model
    result = writer.result
    has_failures = result["estimate"].missing.any() if part.each_draw else result["failed"].values.any()
    resampler = part.resampler(model.fit, model.prepared, writer.translation.inputs)
    draws_rows = isinstance(resampler, SampleResampler) and not (part.block or resampler.scheme.grouping)
    if not draws_rows or model.prepared.sample.dropped or has_failures:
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
        low, high = tail_probabilities(model.fit.confidence)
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
