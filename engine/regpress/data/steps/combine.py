"""Verbs that bring in other datasets."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from regpress.data.frame import Frame
from regpress.data.steps.base import Step, StepContext
from regpress.expressions.groups import Groups
from regpress.expressions.vector import Ints, Vector, concatenate, factor, logical
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice
from regpress.notices.phrases import counted
from regpress.spec.parts import DataName, Many, Part, Word, key


def stacked(name: str, parts: list[Vector]) -> Vector:
    """One column from several, which must not mix numbers with text."""
    kinds = {"text" if p.is_categorical else p.kind.replace("logical", "number") for p in parts if not p.missing.all()}
    if len(kinds) > 1:
        for part in parts:
            part.trusted()
        raise Fault(
            "mixed_kinds",
            "{name} would mix {kinds}; convert one side with `mutate` or `types`",
            name=name,
            kinds=" and ".join(sorted(kinds)),
        )
    return concatenate(parts)


def _pairs(names: Any) -> Any:
    listed = names if isinstance(names, list) else [names]
    return {name: name for name in listed} if all(isinstance(name, str) for name in listed) else names


class JoinSettings(Part):
    shorthand = "data"
    data: DataName = key(..., "The dataset to join.")
    on: Annotated[dict[Word, Word], BeforeValidator(_pairs, json_schema_input_type=Any)] = key(
        {}, "Key columns: a list, or `here: there` where names differ. By default all shared names."
    )
    how: Literal["left", "inner", "right", "full", "semi", "anti"] = key("left", "Which rows to keep.")
    many_to_many: bool = key(False, "Allow keys that repeat on both sides.")


class Join(Step):
    join: JoinSettings = key(..., "Add another dataset's columns to matching rows.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        other, how = context.frames[self.join.data], self.join.how
        on = {frame.name_of(here): other.name_of(there) for here, there in self.join.on.items()}
        if not (on := on or {name: name for name in frame.columns if name in other.columns}):
            raise Fault(
                "no_join_keys",
                "{data} shares no column name with this dataset; name the keys as `on: {{a: b}}`",
                data=self.join.data,
            )
        keys = {here: stacked(here, [frame[here], other[there]]) for here, there in on.items()}
        cells = Groups.by(list(keys.values()))
        left, right = Groups(cells.codes[: frame.rows], cells.count), Groups(cells.codes[frame.rows :], cells.count)
        matched = right.sizes[left.codes] > 0
        if how in ("semi", "anti"):
            return frame.take(matched == (how == "semi"))
        if not self.join.many_to_many and len(both := np.flatnonzero((left.sizes > 1) & (right.sizes > 1))):
            example = ", ".join(
                f"{name} {key.take(cells.first_rows[both[:1]]).texts()[0]}" for name, key in keys.items()
            )
            raise Fault(
                "many_to_many",
                "this join is many-to-many ({example} repeats on both sides); add a key, or `many_to_many: true`",
                example=example,
            )
        if how == "inner" and not matched.all():
            context.warn(
                Notice(
                    "unmatched_rows",
                    "the join with {data} dropped {rows} without a match",
                    data=self.join.data,
                    rows=counted(int((~matched).sum()), "row"),
                )
            )
        here, there = self._rows(left, right, len(frame.columns) + len(other.columns))
        added = {name: column for name, column in other.columns.items() if name not in on.values()}
        columns = {
            name if name in on or name not in added else f"{name}.x": (
                keys[name].take(np.where(here >= 0, here, there + frame.rows))
                if name in on
                else column.take_or_missing(here)
            )
            for name, column in frame.columns.items()
        }
        columns |= {f"{n}.y" if n in frame.columns else n: column.take_or_missing(there) for n, column in added.items()}
        return replace(frame.with_columns(columns), labels=other.labels | frame.labels)

    def _rows(self, left: Groups, right: Groups, width: int) -> tuple[Ints, Ints]:
        """The left and right row of each joined row, or -1."""
        matches = right.sizes[left.codes]
        copies = np.maximum(matches, 1) if self.join.how in ("left", "full") else matches
        check_size(copies.sum(), width, "the join")
        here = np.repeat(np.arange(len(copies)), copies)
        nth = np.arange(len(here)) - np.repeat(np.cumsum(copies) - copies, copies)
        there = np.append(right.order, -1)[np.where(matches[here] > 0, right.starts[left.codes][here] + nth, -1)]
        if self.join.how not in ("right", "full"):
            return here, there
        unmatched = np.flatnonzero(left.sizes[right.codes] == 0)
        return np.append(here, np.full(len(unmatched), -1)), np.append(there, unmatched)


class BindRows(Step):
    bind_rows: Many[DataName] = key(..., "Datasets whose rows go underneath.")
    id: Word | None = key(None, "A new column that says where each row came from: its dataset's name, or 'this'.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        frames = [frame, *(context.frames[name] for name in self.bind_rows)]
        names = list(dict.fromkeys(name for part in frames for name in part.columns))
        check_size(sum(part.rows for part in frames), len(names), "the stacked dataset")
        columns = {
            name: stacked(name, [part.columns.get(name, logical(np.zeros(part.rows), True)) for part in frames])
            for name in names
        }
        if self.id in columns:
            raise Fault("column_exists", "there is already a column {id:quoted}; choose another `id`", id=self.id)
        if self.id:
            origin = np.repeat(np.arange(len(frames)), [part.rows for part in frames])
            columns = {str(self.id): factor(["this", *self.bind_rows]).take(origin), **columns}
        return frame.with_columns(columns)
