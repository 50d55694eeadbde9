"""Runs a dataset's steps again, to find the rows that each of them removes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.dataset import make_dataset
from regpress.data.frame import Frame
from regpress.data.stacks import repeats, stacks_of
from regpress.data.steps import frames_named
from regpress.data.steps.base import Step, StepContext, selected
from regpress.data.steps.columns import Mutate, Rename, Select, SetPanel
from regpress.data.steps.combine import Join
from regpress.data.steps.rows import Arrange, Distinct, DropNa, Filter, Head, rows_meeting
from regpress.data.steps.stacked import apply_step
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Ints, Mask, Vector, number
from regpress.notices.faults import blame
from regpress.notices.notice import ignore

# The number of rows in each arm, under None where the arm is missing or there are no arms.
Counts = dict[str | None, int]
_ROW_NUMBER = "\0row"


def counts_by(arms: Vector) -> Counts:
    factor = arms.as_labels().as_factor()
    counts = np.bincount(factor.codes + 1, minlength=len(factor.levels) + 1).tolist()
    return {arm: count for arm, count in zip((*factor.levels, None), (*counts[1:], counts[0])) if count}


# "start" is the first rows, or a step after which a row is no longer the same case. "none" removes no rows.
ChangeKind = Literal["start", "none", "filter", "drop_na", "distinct", "head", "join"]
_REMOVING: dict[type[Step], ChangeKind] = {DropNa: "drop_na", Distinct: "distinct", Head: "head"}


class Change(NamedTuple):
    """What one step, or one condition or column of a step, did to the rows."""

    kind: ChangeKind
    # The condition, the column or the joined dataset.
    subject: str
    # The rows that are left.
    counts: Counts


class StepCounter:
    """Records the changes that steps make, with counts by the column `by` wherever the rows have it."""

    def __init__(self, by: str | None) -> None:
        self.by = by
        self.changes: list[Change] = []

    def record(self, kind: ChangeKind, subject: str, frame: Frame, kept: Mask | Ints | None = None) -> None:
        name = self.by and match_column(self.by, frame.columns)
        arms = frame[name] if name else number(np.full(frame.rows, np.nan))
        self.changes.append(Change(kind, subject, counts_by(arms if kept is None else arms.take(kept))))

    def run(self, steps: Sequence[Step], frame: Frame, context: StepContext) -> Frame:
        for step in steps:
            with blame(step):
                if any(repeats(stack, frame) for stack in stacks_of(frame)):
                    # Rows that repeat an observation are not cases, so the counts begin after them.
                    frame = apply_step(step, frame, context)
                    self.record("start", "", frame)
                else:
                    frame = self._applied(step, frame, context)
        return frame

    def _applied(self, step: Step, frame: Frame, context: StepContext) -> Frame:
        if isinstance(step, Filter):
            # Each condition is evaluated only once, since it may draw random numbers.
            kept = np.ones(frame.rows, dtype=bool)
            for condition, kept in zip(step.filter, rows_meeting(step.filter, frame, context, step.by)):
                self.record("filter", condition.tree.text, frame, kept)
            return frame.take(kept)
        result = step.apply(frame, context)
        if isinstance(step, DropNa) and step.drop_na not in ((), ("true",)):
            kept = np.ones(frame.rows, dtype=bool)
            for name in selected(step.drop_na, frame):
                kept &= ~frame[name].missing
                self.record("drop_na", name, frame, kept)
        elif isinstance(step, Join):
            self.record(_effect_of_join(step, frame, context), str(step.join.data), result)
        else:
            keeps_rows = isinstance(step, Mutate | Rename | Select | SetPanel | Arrange)
            self.record(_REMOVING.get(type(step), "none" if keeps_rows else "start"), "", result)
        return result


def _effect_of_join(step: Join, frame: Frame, context: StepContext) -> ChangeKind:
    numbered = replace(frame, columns=frame.columns | {_ROW_NUMBER: number(np.arange(frame.rows))})
    rows = step.apply(numbered, context).columns[_ROW_NUMBER]
    if rows.missing.any() or len(np.unique(rows.values)) < len(rows):
        return "start"
    return "join" if len(rows) < frame.rows else "none"


class _CountedSteps(Step):
    """Stands for all of a dataset's steps, so that they run with that dataset's constants and random stream."""

    steps: Any
    counter: Any

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        self.counter.record("start", "", frame)
        return self.counter.run(self.steps, frame, context)


def changes_by_dataset(name: str, by: str | None, inputs: Inputs) -> Iterator[tuple[str, list[Change]]]:
    """Yield the changes made by each dataset that this one is made `from`, and then by this one."""
    dataset = inputs.dataset(name)
    if dataset and dataset.from_:
        yield from changes_by_dataset(dataset.from_, by, inputs)
    counter = StepCounter(by)
    if dataset and dataset.steps:
        counted = dataset.model_copy(
            update={"steps": (_CountedSteps.model_construct(steps=dataset.steps, counter=counter),)}
        )
        make_dataset(counted, inputs.source(name), frames_named(dataset.steps, inputs.frame), inputs.params, ignore)
    else:
        counter.record("start", "", inputs.frame(name))
    if dataset and dataset.from_:
        counter.changes[0] = counter.changes[0]._replace(kind="none")
    yield str(name), counter.changes
