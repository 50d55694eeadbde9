"""`kind: survival`: medians and the log-rank test, or estimates at given times."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.columns import Columns, check_names, numbers, stack, take
from regpress.analyses.inputs import Inputs
from regpress.analyses.of_rows import AnalysisOfRows
from regpress.analyses.survival.curves import cumulative_incidence, kaplan_meier
from regpress.analyses.survival.follow_up import FollowUp, merge_near_ties, read_status
from regpress.analyses.survival.log_rank import log_rank
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.data.stacks import repeats, stacks_of
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Floats, Vector, factor
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted, listed, quoted
from regpress.spec.parts import Many, key

MAX_GROUPS = 500


class SurvivalSample(NamedTuple):
    """The rows that an analysis uses, with their values of `by`, and the names of any competing causes."""

    rows: FollowUp
    by: Columns
    causes: list[str]
    # The analysis's `times`, each made equal to any observed time from which it differs only by rounding.
    times: Floats


class SurvivalAnalysis(AnalysisOfRows):
    """Median survival with the log-rank test, or survival or cumulative incidence at given times."""

    time: Expression = key(..., "The time to the event, or to censoring.")
    event: Expression | None = key(
        None, "1 or true where the event happened; by default, in every row. Several causes give cumulative incidence."
    )
    start: Expression | None = key(None, "For late entry: the time after which a row is at risk.")
    by: Many[Expression] = key((), "Columns whose combinations each get a curve.")
    times: Many[float] = key((), "Give the estimates and the numbers at risk at these times, in place of medians.")
    weights: Expression | None = key(None, "Sampling weights, or numbers of cases.")
    se: Literal["iid", "robust"] | None = key(
        None, "With `weights` that are whole numbers: iid if they count cases, or robust if they are sampling weights."
    )
    confidence: float = key(0.95, "The level of confidence intervals.", gt=0, lt=1)

    def check(self) -> None:
        if self.se and not self.weights:
            raise Fault("se_without_weights", "`se` says what the `weights` mean; add those, or remove it")

    def rows(self, inputs: Inputs) -> Frame:
        frame = self.one_sample(inputs, self.by)
        sample = self.sample(frame, inputs)
        groups = Groups.by(list(sample.by.values())) if sample.by else Groups.single(len(sample.rows.time))
        if groups.count > MAX_GROUPS:
            raise Fault(
                "too_many_curves",
                "`by` makes {count:,} groups and the limit is {limit}; group its values with cut()",
                count=groups.count,
                limit=MAX_GROUPS,
                at=self.by[0],
            )
        stacks = [replace(found, is_summarized=True) for found in stacks_of(frame) if repeats(found, frame)]
        # Groups that share rows are not independent, so they have no log-rank test.
        is_tested = bool(self.by and not self.times and not stacks)
        parts = []
        for cause in range(1, len(sample.causes) + 1) if sample.causes else [None]:
            test = log_rank(sample.rows, sample.rows.status == (cause or 1), groups)._asdict() if is_tested else {}
            for members in groups.rows():
                rows = sample.rows.take(members)
                results = self._at_times(rows, cause, sample.times) if self.times else self._summary(rows, cause)
                count = len(self.times) or 1
                causes = {"cause": factor([sample.causes[cause - 1]] * count)} if cause else {}
                columns = causes | numbers(results | test)
                with blame(self.by[0] if self.by else None):
                    check_names(sample.by, columns)
                parts.append(take(sample.by, np.repeat(members[0], count)) | columns)
        columns = stack(parts)
        self.check_effect("confidence", "conf_low" in columns, "is for intervals; several causes have those at `times`")
        provenance = Provenance(
            confidence=self.confidence,
            notes=self._notes(sample, columns),
            stacks=stacks,
            symbols=["χ²"] if is_tested else [],
        )
        labels = {name: label for name, label in frame.labels.items() if name in sample.by}
        return Frame(columns, labels, provenance=provenance)

    def sample(self, frame: Frame, inputs: Inputs) -> SurvivalSample:
        """Return the rows that have every value, a weight above zero and some time at risk."""
        values = self.complete_values(frame, inputs)
        time = _durations(self.time, values)
        count = len(time)
        start = _durations(self.start, values) if self.start else np.full(count, -np.inf)
        start, time, times = np.split(merge_near_ties(np.concatenate([start, time, self.times])), [count, 2 * count])
        with blame(self.event):
            status, causes = read_status(self.event, values[self.event]) if self.event else (np.ones(count), [])
        weights = self._weights(self.weights, values) if self.weights else np.ones(count)
        if empty := int((start >= time).sum()):
            wording = "left out {rows} where {time} is not after {start}"
            inputs.warn(Notice("rows_dropped", wording, rows=counted(empty, "row"), time=self.time, start=self.start))
        is_used = (start < time) & (weights > 0)
        if not is_used.any():
            raise _no_rows()
        rows = FollowUp(time, status, start, weights, has_sampling_weights=bool(self.weights) and self.se != "iid")
        by = {column.tree.text.strip("`"): values[column].trusted().take(is_used) for column in self.by}
        return SurvivalSample(rows.take(is_used), by, causes, times)

    def complete_values(self, frame: Frame, inputs: Inputs) -> dict[Expression, Vector]:
        """Return the value of each key's expression, in the rows that have them all."""
        scope = frame.scope(inputs.params, warn=inputs.warn)
        values = {}
        for expression in filter(None, (self.time, self.event, self.start, self.weights, *self.by)):
            with blame(expression):
                values[expression] = as_column(evaluate(expression.tree, scope), scope, quoted(expression))
        is_complete = np.logical_and.reduce([np.isfinite(value.values) for value in values.values()])
        if not is_complete.any():
            raise _no_rows()
        if not is_complete.all():
            names = listed((name for name, value in values.items() if not np.isfinite(value.values).all()), last="or")
            wording = "left out {rows} where {names} is missing or infinite"
            inputs.warn(Notice("rows_dropped", wording, rows=counted(int((~is_complete).sum()), "row"), names=names))
        return {expression: value.take(is_complete) for expression, value in values.items()}

    def _weights(self, expression: Expression, values: dict[Expression, Vector]) -> Floats:
        with blame(expression):
            weights = values[expression].numbers()
            if (weights < 0).any():
                wording = "the weights {weights:quoted} have negative values; filter those rows out"
                raise Fault("negative_weights", wording, weights=expression)
            if not self.se and not (weights % 1).any():
                raise Fault(
                    "unclear_weights",
                    "the intervals depend on what the weights mean; add `se: iid` if they count cases, or "
                    "`se: robust` if they are sampling weights",
                )
        return weights

    def _at_times(self, rows: FollowUp, cause: int | None, times: Floats) -> dict[str, object]:
        curve = (cumulative_incidence(rows, cause) if cause else kaplan_meier(rows)).at(times)
        low, high = curve.interval(self.confidence)
        estimates = {"estimate": curve.estimate, "std_error": curve.std_error, "conf_low": low, "conf_high": high}
        return {"time": list(self.times), "at_risk": rows.at_risk(times), **estimates}

    def _summary(self, rows: FollowUp, cause: int | None) -> dict[str, object]:
        counts = {"n": rows.weights.sum(), "events": rows.weights @ (rows.status == (cause or 1))}
        if cause:
            return counts
        return counts | dict(zip(("median", "conf_low", "conf_high"), kaplan_meier(rows).median(self.confidence)))

    def _notes(self, sample: SurvivalSample, columns: Columns) -> list[str]:
        has_medians = not self.times and not sample.causes
        notes = {
            "kaplan_meier": not sample.causes,
            "aalen_johansen": bool(sample.causes and self.times),
            "median_not_reached": has_medians and columns["conf_high"].missing.any(),
            "log_rank_by_cause" if sample.causes else "log_rank": "p_value" in columns,
            "survival_weighted": sample.rows.has_sampling_weights,
        }
        return [f"analyses.{name}" for name, applies in notes.items() if applies]


def _durations(expression: Expression, values: dict[Expression, Vector]) -> Floats:
    with blame(expression):
        if values[expression].kind == "date":
            wording = "{time} must be a duration; subtract the starting date from it"
            raise Fault("time_is_a_date", wording, time=expression)
        return values[expression].numbers()


def _no_rows() -> Fault:
    return InsufficientDataError(
        "no_rows_left", "no row has all its values and some time at risk; check the columns, and any `filter` step"
    )
