"""Verbs that bring in other datasets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from regpress.data.frame import Frame, SeedUse
from regpress.data.steps.base import Step, StepContext
from regpress.expressions.combining import concatenate
from regpress.expressions.groups import Groups
from regpress.expressions.periods import as_periods, common_periods
from regpress.expressions.vector import Ints, Vector, at_single_precision, factor, logical
from regpress.notices.faults import Fault
from regpress.notices.limits import check_size
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import counted
from regpress.spec.parts import DataName, Many, Part, Word, key


def _kind_of(part: Vector) -> str:
    if part.is_categorical:
        return "text"
    return "number" if part.kind == "logical" else part.kind


def stacked(name: str, parts: list[Vector]) -> Vector:
    """Return one column from several, which must not mix numbers with text. A labelled part goes with either.

    So do periods, whatever their notation.
    """
    if any(part.notation for part in parts):
        parts = common_periods([as_periods(part) for part in parts]) or parts
    present = [part for part in parts if not part.missing.all()]
    kinds = {_kind_of(part) for part in present if not part.value_labels}
    if "date" in kinds and any(part.value_labels for part in present):
        kinds.add("number")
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


def _comparable(name: str, here: Vector, there: Vector) -> Vector:
    """Return both sides of a key as one column.

    Two files may label one code differently, or store it at two precisions.
    """
    sides = [here, there]
    if here.value_labels and there.value_labels:
        sides = [side.as_codes() for side in sides]
    both = stacked(name, sides)
    if both.kind != "number" or here.single_precision == there.single_precision:
        return both
    # Whole numbers are identifiers, which rounding would merge.
    return both.with_values(np.where(both.values % 1 == 0, both.values, at_single_precision(both.values)))


def _suffixed(names: list[str], taken: list[str], suffix: str) -> dict[str, str]:
    """Return each name's new name after a join.

    As in dplyr, a name gets the suffix for as long as it is taken or repeats an earlier one.
    """
    renamed = list(names)
    has_repeats = True
    while has_repeats:
        has_repeats = False
        seen = set(taken)
        for position, name in enumerate(renamed):
            if name in seen:
                renamed[position] = name + suffix
                has_repeats = True
            seen.add(name)
    return dict(zip(names, renamed))


def _seed_uses_of(frames: Sequence[Frame], warn: Warn) -> tuple[SeedUse, ...]:
    """Return the seeds of all the frames, and warn if two simulations used the same one.

    Those share their random numbers, which ties their columns.
    """
    seed_uses = tuple(dict.fromkeys(seed_use for frame in frames for seed_use in frame.seed_uses))
    for seed, count in Counter(seed_use.seed for seed_use in seed_uses).items():
        if all(sum(seed_use.seed == seed for seed_use in frame.seed_uses) < count for frame in frames):
            wording = "seed {seed} drew both datasets, so their draws are not independent; give one another seed"
            warn(Notice("seed_shared", wording, seed=seed))
    return seed_uses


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

    def key_columns(self) -> tuple[str, ...]:
        return (*self.join.on, *self.join.on.values())

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        other = context.frames[self.join.data]
        on = self._keys(frame, other)
        keys = {here: _comparable(here, frame[here], other[there]) for here, there in on.items()}
        cells = Groups.by(list(keys.values()))
        left = Groups(cells.codes[: frame.rows], cells.count)
        right = Groups(cells.codes[frame.rows :], cells.count)
        matched = right.sizes[left.codes] > 0
        if self.join.how == "semi":
            return frame.take(matched)
        if self.join.how == "anti":
            return frame.take(~matched)
        repeats_on_both = (left.sizes > 1) & (right.sizes > 1)
        if repeats_on_both.any() and not self.join.many_to_many:
            row = left.first_rows[repeats_on_both][:1]
            raise Fault(
                "many_to_many",
                "this join is many-to-many ({example} repeats on both sides); add a key, or `many_to_many: true`",
                example=", ".join(f"{name} {frame[name].take(row).texts()[0]}" for name in on),
            )
        if self.join.how == "inner" and not matched.all():
            context.warn(
                Notice(
                    "unmatched_rows",
                    "the join with {data} dropped {rows} without a match",
                    data=self.join.data,
                    rows=counted(int((~matched).sum()), "row"),
                )
            )
        here, there = self._rows(left, right, width=len(frame.columns) + len(other.columns))
        return replace(_joined(frame, other, on, here, there), seed_uses=_seed_uses_of([frame, other], context.warn))

    def _keys(self, frame: Frame, other: Frame) -> dict[str, str]:
        """Return each key's name here, and its name in the other dataset."""
        if self.join.on:
            return {frame.name_of(here): other.name_of(there) for here, there in self.join.on.items()}
        shared = {name: name for name in frame.columns if name in other.columns}
        if not shared:
            raise Fault(
                "no_join_keys",
                "{data} shares no column name with this dataset; name the keys as `on: {{a: b}}`",
                data=self.join.data,
            )
        return shared

    def _rows(self, left: Groups, right: Groups, width: int) -> tuple[Ints, Ints]:
        """Return the left and right row of each joined row, or -1."""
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


def _joined(frame: Frame, other: Frame, on: dict[str, str], here: Ints, there: Ints) -> Frame:
    """Return the rows `here` of one frame beside the rows `there` of the other."""
    added = [name for name in other.columns if name not in on.values()]
    left_names = _suffixed([name for name in frame.columns if name not in on], [*on, *added], ".x")
    suffixed = _suffixed(list(other.columns), [*frame.columns, *left_names.values()], ".y")
    right_names = {name: suffixed[name] for name in added}
    columns = {}
    for name, column in frame.columns.items():
        if name not in on:
            columns[left_names[name]] = column.take_or_missing(here)
        elif (column.value_labels or column.synonyms or column.single_precision) and (here >= 0).all():
            columns[name] = column.take(here)
        else:
            both = stacked(name, [column, other[on[name]]])
            columns[name] = both.take(np.where(here >= 0, here, there + frame.rows))
    for name, new_name in right_names.items():
        columns[new_name] = other.columns[name].take_or_missing(there)
    labels = {left_names.get(name, name): label for name, label in frame.labels.items() if name in frame.columns}
    labels |= {right_names[name]: label for name, label in other.labels.items() if name in right_names}
    return replace(frame.with_columns(columns), labels=labels)


class BindRows(Step):
    bind_rows: Many[DataName] = key(..., "Datasets whose rows go underneath.")
    id: Word | None = key(None, "A new column that says where each row came from: its dataset's name, or 'this'.")

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        frames = [frame, *(context.frames[name] for name in self.bind_rows)]
        names = list(dict.fromkeys(name for part in frames for name in part.columns))
        check_size(sum(part.rows for part in frames), len(names), "the stacked dataset")
        columns = {name: stacked(name, [_column_or_missing(part, name) for part in frames]) for name in names}
        if self.id in columns:
            raise Fault("column_exists", "there is already a column {id:quoted}; choose another `id`", id=self.id)
        if self.id:
            origin = np.repeat(np.arange(len(frames)), [part.rows for part in frames])
            columns = {str(self.id): factor(["this", *self.bind_rows]).take(origin), **columns}
        labels = {name: label for part in reversed(frames) for name, label in part.labels.items()}
        return replace(frame.with_columns(columns), labels=labels)


def _column_or_missing(frame: Frame, name: str) -> Vector:
    return frame.columns[name] if name in frame.columns else logical(np.zeros(frame.rows), missing=True)
