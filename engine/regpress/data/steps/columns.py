"""Verbs that choose, name and compute columns."""

from dataclasses import replace

import numpy as np

from regpress.data.frame import Frame
from regpress.data.steps.base import GroupedStep, Step, StepContext, assigned, selected
from regpress.expressions.evaluate import as_column, evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault, blame
from regpress.notices.limits import check_size
from regpress.spec.panel import PanelKeys
from regpress.spec.parts import Many, Word, key


class Select(Step):
    select: Many[Word] = key(..., 'Columns to keep: names, a:b, starts_with("x"), or -name to drop one.', min_length=1)

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        if not (names := selected(self.select, frame)):
            raise Fault("no_columns_left", "this leaves no column; keep at least one")
        return frame.with_columns({name: frame.columns[name] for name in names})


class Rename(Step):
    rename: dict[Word, Word] = key(..., "New names, as `new: old`.")

    def renamed(self, frame: Frame) -> dict[str, str]:
        return {frame.name_of(old): str(new) for new, old in self.rename.items()}

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        for new, old in self.rename.items():
            if old not in frame.columns and new in frame.columns and not match_column(old, frame.columns):
                raise Fault(
                    "rename_reversed",
                    "there is no column {old:quoted}; the new name goes first, as `{old}: {new}`",
                    old=old,
                    new=new,
                    at=old,
                )
        renamed = self.renamed(frame)
        if len(renamed) < len(self.rename):
            raise Fault("renamed_twice", "one column is given two new names; to copy a column, use `mutate`")
        names = {name: name for name in frame.columns} | renamed
        for new in self.rename:
            if list(names.values()).count(new) > 1:
                raise Fault(
                    "column_exists",
                    "there is already a column {new:quoted}; choose another name or drop that one first",
                    new=new,
                    at=new,
                )
        panel = frame.panel and frame.panel.model_copy(
            update={"time": names[frame.panel.time], "unit": tuple(names[unit] for unit in frame.panel.unit)}
        )
        columns = {names[name]: column for name, column in frame.columns.items()}
        labels = {names[name]: label for name, label in frame.labels.items() if name in names}
        return replace(frame, columns=columns, labels=labels, panel=panel)


def _column_assigned(name: str, expression: Expression, frame: Frame) -> str:
    """Return the name of the column that an assignment makes or replaces.

    Where the file's header is in another case, `wage: wage * 2` still replaces its column.
    """
    if name in expression.tree.names() and match_column(name, frame.columns):
        return frame.name_of(name)
    return name


class Mutate(GroupedStep):
    keeps_rows = True
    mutate: dict[Word, Expression] = key(..., "Columns to add or replace, in order.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        scope = context.scope(frame, self.by)
        by = [frame[name] for name in self.by]
        for names, expression in self.mutate.items():
            with blame(expression):
                new = {}
                for name, value in assigned(names, evaluate(expression.tree, scope.for_column(names))).items():
                    new[_column_assigned(name, expression, frame)] = as_column(value, scope, name)
                check_size(frame.rows, len(frame.columns) + len(new), "the dataset")
                frame = frame.with_columns(frame.columns | new)
                frame = replace(frame, labels={name: text for name, text in frame.labels.items() if name not in new})
                keyed_draws = context.keyed_draws and context.keyed_draws.over(frame.columns, by)
                scope = replace(context.scope(frame), groups=scope.groups, keyed_draws=keyed_draws)
        return frame


def _one_for_each_group(value: Vector, groups: Groups | None, expression: Expression) -> Vector:
    values = value.values.ravel()
    if value.per_group:
        return value.with_values(values)
    if len(values) == 1:
        return value.with_values(np.repeat(values, 1 if groups is None else groups.count))
    if groups is not None and len(values) == len(groups.codes) == groups.count:
        return value.with_values(values[groups.first_rows])
    raise Fault(
        "summary_of_many_values",
        "{expression:quoted} gives {count:,} values; wrap it in a summary such as mean() or first()",
        expression=expression,
        count=len(values),
    )


class Summarize(GroupedStep):
    merges_rows = True
    summarizes = True
    summarize: dict[Word, Expression] = key(
        ..., "Columns of one value for each group. Later ones may use earlier ones."
    )

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        scope = context.scope(frame, self.by)
        scope.wants_summary = True
        groups = scope.groups
        result = {}
        if groups is not None:
            result = {frame.name_of(name): frame[name].take(groups.first_rows) for name in self.by}
        visible = dict(frame.columns)
        scope.columns = visible
        for name, expression in self.summarize.items():
            with blame(expression):
                value = _one_for_each_group(evaluate(expression.tree, scope.for_column(name)), groups, expression)
            result[str(name)] = value
            visible[name] = value.with_values(value.values, per_group=groups is not None)
        labels = {name: label for name, label in frame.labels.items() if name not in self.summarize}
        return replace(frame, columns=result, labels=labels, panel=None)


class SetPanel(Step):
    panel: PanelKeys = key(..., "Declare units and periods at this point.")

    def key_columns(self) -> tuple[str, ...]:
        return self.panel.unit

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        return frame.as_panel(self.panel)
