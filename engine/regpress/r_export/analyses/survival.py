"""R code for the analysis `survival`."""

from regpress.analyses.survival.analysis import SurvivalAnalysis
from regpress.analyses.survival.follow_up import read_status
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Vector
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import Writer, level_argument
from regpress.r_export.figures.sources import after_steps, dataset_source
from regpress.r_export.unrepeatable import Unrepeatable

# The most rows that a script may make by repeating each as often as its weight says.
_MAX_CASES = 5_000_000


def _status(name: Expression, event: Vector) -> str:
    """Return the verb that turns `.status` from the event's own values into 0 or the number of a cause."""
    status, causes = read_status(name, event)
    rows = (event.as_codes().take(status == cause) for cause in range(1, max(len(causes), 1) + 1))
    values = [r.literal(next(iter(of_cause.take(slice(0, 1)).tolist()), None)) for of_cause in rows]
    return f"mutate(.status = match(.status, {r.vector(values)}, nomatch = 0))"


def survival(part: SurvivalAnalysis, writer: Writer) -> str:
    inputs = writer.translation.inputs
    frame = part.frame(inputs)
    sample = part.sample(frame, inputs)
    rows = sample.rows
    if part.start and part.by and not part.times and not rows.has_sampling_weights:
        raise Unrepeatable("survdiff() has no log-rank test for late entry")
    are_counts = part.se == "iid"
    if are_counts and ((rows.weights % 1).any() or rows.weights.sum() > _MAX_CASES):
        raise Unrepeatable("R would need a row for each case that its weights count")
    source = after_steps(dataset_source(str(part.data), writer.translation, writer.chunk), part)
    to_r = source.to_r
    # The columns of `by` come last, since one may replace a labelled column that the others read.
    columns = [
        f".time = as.numeric({to_r.as_column(part.time.tree)})",
        f".start = as.numeric({to_r.as_column(part.start.tree)})" if part.start else "",
        f".status = {to_r.as_column(part.event.tree) if part.event else 1}",
        f".weight = {to_r.as_column(part.weights.tree) if part.weights else 1}",
    ]
    for (name, value), by in zip(sample.by.items(), part.by):
        code = to_r(by.tree)
        if value.is_categorical:
            code = r.call("factor", to_r.as_labels(by.tree), r.strings(value.used_levels()))
        columns.append(f"{r.name(name)} = {code}")
    verbs = [
        r.call("transmute", *columns),
        "na.omit()",
        r.call("filter", "is.finite(.time)", ".weight > 0", ".start < .time" if part.start else ""),
        *([_status(part.event, part.complete_values(frame, inputs)[part.event])] if part.event else []),
        *(["slice(rep(row_number(), .weight))", "mutate(.weight = 1)"] if are_counts else []),
        writer.helper(
            "survival_rows",
            f"by = {r.strings(sample.by)}" if part.by else "",
            f"times = {r.vector(map(r.number, part.times))}" if part.times else "",
            f"causes = {r.strings(sample.causes)}" if sample.causes else "",
            "robust = TRUE" if rows.has_sampling_weights else "",
            level_argument(part.confidence),
        ),
    ]
    writer.chunk.uses("survival")
    return source.piped(*verbs)
