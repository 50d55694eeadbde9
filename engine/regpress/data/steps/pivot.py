"""Verbs that move between long and wide."""

from dataclasses import replace

import numpy as np

from regpress.data.frame import Frame
from regpress.data.steps.base import Step, StepContext, selected
from regpress.data.steps.combine import stacked
from regpress.expressions.evaluate import evaluate
from regpress.expressions.groups import Groups
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Vector, logical, text
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.spec.parts import Many, Part, Word, key


def _add(columns: dict[str, Vector], name: str, column: Vector) -> None:
    if name in columns:
        raise Fault(
            "column_exists",
            "there is already a column {name:quoted}; rename it first, or name the new columns otherwise",
            name=name,
        )
    columns[str(name)] = column


def _in_order_of_appearance(groups: Groups) -> Groups:
    return Groups(np.argsort(np.argsort(groups.first_rows))[groups.codes], groups.count)


class LongerSettings(Part):
    columns: Many[Word] = key(..., "The columns to stack, written as for `select`.", min_length=1)
    names_to: Word = key("name", "The new column that holds their names.")
    values_to: Word = key("value", "The new column that holds their values.")
    names_prefix: Word = key("", "Text to remove from the start of each name.")
    values_drop_na: bool = key(False, "Leave out rows whose value is missing.")


class PivotLonger(Step):
    pivot_longer: LongerSettings = key(..., "Stack columns into rows.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        settings = self.pivot_longer
        if not (names := selected(settings.columns, frame)):
            raise Fault("selector_matches_nothing", "`columns` matches no column; name at least one")
        check_size(frame.rows * len(names), len(frame.columns) - len(names) + 2, "the longer dataset")
        rows, which = np.divmod(np.arange(frame.rows * len(names)), len(names))
        values = stacked(settings.values_to, [frame[name] for name in names]).take(which * frame.rows + rows)
        columns = {name: column.take(rows) for name, column in frame.columns.items() if name not in names}
        _add(columns, settings.names_to, text(name.removeprefix(settings.names_prefix) for name in names).take(which))
        _add(columns, settings.values_to, values)
        longer = replace(frame, columns=columns, panel=None)
        return longer.take(~values.missing) if settings.values_drop_na else longer


class WiderSettings(Part):
    names_from: Many[Word] = key(..., "The columns whose values name the new columns.", min_length=1)
    values_from: Many[Word] = key(..., "The columns that fill them.", min_length=1)
    id_cols: Many[Word] | None = key(None, "The columns that identify a row; by default all the others.")
    names_prefix: Word = key("", "Text to put before each new name.")
    values_fill: Expression | None = key(None, "The value for a cell that no row gives.")


class PivotWider(Step):
    merges_rows = True
    pivot_wider: WiderSettings = key(..., "Spread rows into columns.")

    def key_columns(self) -> tuple[str, ...]:
        return self.pivot_wider.id_cols or ()

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        settings = self.pivot_wider
        naming = selected(settings.names_from, frame)
        filling = selected(settings.values_from, frame)
        others = [name for name in frame.columns if name not in naming + filling]
        ids = others
        if settings.id_cols is not None:
            ids = [name for name in selected(settings.id_cols, frame) if name in others]
        if not frame.rows:
            raise Fault("no_rows_to_spread", "there are no rows to spread; check the steps before this one")
        down = _in_order_of_appearance(frame.groups(ids))
        across = _in_order_of_appearance(frame.groups(naming))
        check_size(down.count, len(ids) + across.count * len(filling), "the wider dataset")
        source = np.full((across.count, down.count), -1)
        source[across.codes, down.codes] = np.arange(frame.rows)
        lost = np.flatnonzero(source[across.codes, down.codes] != np.arange(frame.rows))
        if len(lost):
            cell = ", ".join(f"{name} {frame[name].take(lost[:1]).texts()[0]}" for name in ids + naming)
            raise Fault(
                "repeated_cell",
                "more than one row has {cell}; `summarize` them first, or keep a column that tells them apart",
                cell=cell,
            )
        heads = zip(*(frame[name].take(across.first_rows).texts() for name in naming))
        names = [settings.names_prefix + "_".join(word or "NA" for word in head) for head in heads]
        columns = {name: frame[name].take(down.first_rows) for name in ids}
        fill = self._fill(frame, context)
        for value_name in filling:
            # A cell that no row gives has the source -1, which takes the fill.
            values = stacked(value_name, [frame[value_name], fill])
            for name, rows in zip(names, source):
                _add(columns, f"{value_name}_{name}" if len(filling) > 1 else name, values.take(rows))
        return frame.with_columns(columns)

    def _fill(self, frame: Frame, context: StepContext) -> Vector:
        expression = self.pivot_wider.values_fill
        if expression is None:
            return logical(False, missing=True)
        fill = evaluate(expression.tree, context.scope(frame))
        if fill.values.size != 1:
            raise Fault("fill_not_scalar", "`values_fill` must be one value", at=expression)
        return fill
