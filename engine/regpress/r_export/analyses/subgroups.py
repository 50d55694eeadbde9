"""R code for the analysis `subgroups`."""

import re
from collections.abc import Sequence

from regpress.analyses.subgroups import OVERALL, Subgroups, Trial, interacted_fit, subgroup_term, treatment_terms
from regpress.expressions.parser import Expression
from regpress.r_export import r_code as r
from regpress.r_export.analyses.coefficients import of_coefficients
from regpress.r_export.analyses.writer import NO_CR2_CONTRASTS, Writer, local
from regpress.r_export.chunk import Chunk
from regpress.r_export.estimators.regressions import with_event_as_outcome
from regpress.r_export.models import estimates_call, script_fit
from regpress.r_export.samples import ScriptSample
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable


def _counts(trial: Trial, fitted: ScriptFit, variables: dict[str, str], grouping: Sequence[str], writer: Writer) -> str:
    """Return code for the numbers by arm. `variables` has the R code of the formula's variables."""
    outcome = with_event_as_outcome(fitted.model).outcome
    cases, events = f"rep(1, NROW({outcome}))", f"as.numeric({outcome})"
    if trial.data.trials is not None:
        cases, events = f"rowSums({outcome})", f"{outcome}[, 1]"
    elif trial.data.values[trial.data.outcome].is_matrix:
        events = f'{outcome}[, "status"]'
    arms = trial.data.levels.get(trial.variable, ("0", "1"))
    counts = writer.helper(
        "arm_counts",
        cases,
        events if trial.has_events else "",
        *([f"arm = {variables[trial.variable]}", f"arms = {r.strings(arms)}"] if trial.arms else []),
        *grouping,
    )
    return r.call("with", writer.rows_used(fitted), counts)


def _rows(
    trial: Trial,
    fitted: ScriptFit,
    positions: Sequence[int],
    subgroup: str,
    levels: Sequence[str | None],
    writer: Writer,
) -> str:
    """Return code for the estimates at these positions, which are by level and then by the treatment's term."""
    pairs = [(term, level) for level in levels for term in trial.terms]
    contrasts = list(filter(None, (trial.contrast(term) for term, _ in pairs)))
    names = r.call(
        "mutate",
        f"term = {r.strings(subgroup_term(term, subgroup, level).name for term, level in pairs)}",
        f"subgroup = {r.string(subgroup)}",
        f"level = {r.vector(r.literal(level) for _, level in pairs)}",
        f"contrast = {r.strings(contrasts)}" if contrasts else "",
        "equation = NULL",
    )
    terms = r.strings(fitted.model.fit.coefficients[position].term for position in positions)
    chosen = f"slice(match({terms}, term))"
    return r.chain(estimates_call(fitted, writer.chunk), [writer.inference(fitted, by_term=True), chosen, names])


def _factor_rows(trial: Trial, by: Expression, writer: Writer) -> str:
    interacted = interacted_fit(trial, by)
    places = [place for of_level in interacted.positions.values() for place in of_level]
    positions = [place for place in places if place is not None]
    if len(positions) < len(places) or len(interacted.data.y) != (~interacted.groups.missing).sum():
        raise Unrepeatable(f"some subgroups of {by} have no estimate, or lose rows")
    translation = writer.translation
    chunk = Chunk()
    sample = ScriptSample(
        interacted.data, interacted.fit, translation.over(str(trial.data.model.data), chunk), is_redrawn=False
    )
    # R's packages differ in how they name an interaction that lacks a main effect.
    sample.term_columns()
    label = re.sub(r"[^\w.]+", "_", f"{writer.name}_interaction")
    fitted = script_fit(writer.name, sample, translation, chunk, label)
    writer.chunk.add_needs_of(chunk)
    names = [r.string(row.name) for row in interacted.fit.coefficients]
    differences = [f"b[[{names[first]}]] - b[[{names[second]}]]" for first, second in interacted.differences()]
    df = writer.df_function(fitted, is_joint=True) or writer.df(fitted)
    test = r.chain(
        of_coefficients(differences, fitted, writer),
        [writer.helper("wald_row", df), "rename(f_interaction = statistic, p_interaction = p_value)"],
    )
    levels = list(interacted.positions)
    grouping = [f"group = {sample.variables[interacted.variable]}", f"levels = {r.strings(levels)}"]
    rows = _rows(trial, fitted, positions, by.tree.text.strip("`"), levels, writer)
    counts = _counts(trial, fitted, sample.variables, grouping, writer)
    return local([*chunk.statements, r.call("bind_cols", rows, counts, test)])


def subgroups(part: Subgroups, writer: Writer) -> str:
    def rows_of(fitted: ScriptFit) -> str:
        fit = fitted.model.fit
        if fitted.call.df and not fitted.has_satterthwaite_df:
            raise Unrepeatable(NO_CR2_CONTRASTS)
        trial = Trial(fit, fitted.model.prepared, treatment_terms(fit, part.of))
        if any(row.estimate is None for row, term in zip(fit.coefficients, fit.terms) if term in trial.terms):
            raise Unrepeatable(f"{fit.name} has no estimate for {part.of}")
        rows = _rows(trial, fitted, [fit.terms.index(term) for term in trial.terms], OVERALL, [None], writer)
        to_r = writer.translation.over(str(trial.data.model.data), writer.chunk)
        variables = ScriptSample(trial.data, fit, to_r, is_redrawn=False).variables
        overall = r.call("bind_cols", rows, _counts(trial, fitted, variables, [], writer))
        return r.call("bind_rows", overall, *(_factor_rows(trial, by, writer) for by in part.by))

    return writer.by_model(part.chosen, rows_of)
