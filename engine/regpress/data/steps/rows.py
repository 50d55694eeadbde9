"""Verbs that choose and order rows."""

from collections.abc import Iterator

import numpy as np

from regpress.data.frame import Frame
from regpress.data.steps.base import GroupedStep, Step, StepContext, selected
from regpress.expressions.evaluate import column, condition, evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.periods import in_time_order
from regpress.expressions.vector import Mask
from regpress.notices.faults import blame
from regpress.spec.parts import Many, Word, key


def _named_or_all(names: tuple[Word, ...], frame: Frame) -> list[str]:
    return list(frame.columns) if names in ((), ("true",)) else selected(names, frame)


def rows_meeting(
    conditions: tuple[Expression, ...], frame: Frame, context: StepContext, by: tuple[str, ...]
) -> Iterator[Mask]:
    """Yield, for each condition, the rows in which it and all those before it are true."""
    scope = context.scope(frame, by)
    kept = np.ones(frame.rows, dtype=bool)
    for expression in conditions:
        with blame(expression):
            kept = kept & condition(expression.tree, scope)
        if not by:
            # The rows that one condition has left out need not be checked for refusal codes by the next.
            scope.rows_used = kept
        yield kept


def rows_where(conditions: tuple[Expression, ...], frame: Frame, context: StepContext, by: tuple[str, ...]) -> Mask:
    """Return the rows in which all the conditions are true. They are evaluated within the groups of `by`."""
    return [np.ones(frame.rows, dtype=bool), *rows_meeting(conditions, frame, context, by)][-1]


class Filter(GroupedStep):
    filter: Many[Expression] = key(..., "A condition, or a list of them that must all hold.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        return frame.take(rows_where(self.filter, frame, context, self.by))


class Arrange(GroupedStep):
    arrange: Many[Expression] = key(..., "Sort keys; desc(x) reverses one. Missing values go last.", min_length=1)

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        scope = context.scope(frame, self.by)
        keys = [frame[name] for name in self.by] + [column(key.tree, scope).trusted() for key in self.arrange]
        return frame.take(np.lexsort([in_time_order(key).values for key in reversed(keys)]))


class DropNa(Step):
    drop_na: Many[Word] = key((), "Drop rows that are missing in these columns; with none named, in any.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        kept = np.ones(frame.rows, dtype=bool)
        for name in _named_or_all(self.drop_na, frame):
            kept &= ~frame[name].missing
        return frame.take(kept)


class Distinct(Step):
    merges_rows = True
    distinct: Many[Word] = key((), "Keep the first row of each combination of these columns; with none named, of all.")
    keep_all: bool = key(False, "Keep the other columns too.")

    def key_columns(self) -> tuple[str, ...]:
        return self.distinct

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        names = _named_or_all(self.distinct, frame)
        frame = frame.take(np.sort(frame.groups(names).first_rows))
        return frame if self.keep_all else frame.with_columns({name: frame[name] for name in names})


class Head(GroupedStep):
    head: Expression = key(..., "How many rows to keep from the top, of each group under `by`.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        count = evaluate(self.head.tree, context.scope(frame)).integer("`head`")
        groups = frame.groups(self.by)
        return frame.take(groups.order[groups.position[groups.order] < count])
