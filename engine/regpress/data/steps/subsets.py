"""The verb that stacks overlapping subsets of the rows."""

from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from regpress.data.frame import Frame
from regpress.data.provenance import Stack
from regpress.data.steps.base import GroupedStep, StepContext
from regpress.data.steps.rows import rows_where
from regpress.expressions.parser import Expression
from regpress.expressions.vector import Ints, factor
from regpress.notices.faults import Fault, InsufficientDataError, blame
from regpress.notices.limits import check_size
from regpress.notices.phrases import quoted
from regpress.spec.parts import Filled, Many, Word, key

# The name of the only member of the group that a subset at the top level is read as.
_UNGROUPED = ""


def _as_group(written: Any) -> Any:
    return written if isinstance(written, dict) else {_UNGROUPED: written}


_Group = Annotated[dict[Filled, Many[Expression]], BeforeValidator(_as_group, json_schema_input_type=Any)]


class Subset(NamedTuple):
    group: str
    name: str
    conditions: tuple[Expression, ...]

    @property
    def described(self) -> str:
        """The subset's name for a message, with its group if it is in one."""
        return quoted(self.name) if self.name == self.group else f"{quoted(self.name)} of {quoted(self.group)}"


class Subsets(GroupedStep):
    subsets: dict[Filled, _Group] = key(
        ..., "Stack subsets that may overlap, as `name: condition` or `group: {name: condition}`."
    )
    names_to: Word = key("subset", "With `subsets`: the new column that holds their names.")

    def check(self) -> None:
        empty = [name for name, group in self.subsets.items() if not group or not all(group.values())]
        if empty or not self.subsets:
            raise Fault(
                "no_subsets",
                "{what} needs a condition for each subset, as in {{All: true, Young: age < 30}}",
                what=quoted(empty[0]) if empty else "`subsets`",
                at=empty[0] if empty else None,
            )

    @property
    def members(self) -> list[Subset]:
        """The subsets in the order written."""
        return [
            Subset(group, name or group, conditions)
            for group, members in self.subsets.items()
            for name, conditions in members.items()
        ]

    @property
    def new_columns(self) -> dict[str, list[str]]:
        """Each column that the step adds, with its value for each subset."""
        columns = {str(self.names_to): [subset.name for subset in self.members]}
        if all(list(group) == [_UNGROUPED] for group in self.subsets.values()):
            return columns
        return {f"{self.names_to}_group": [subset.group for subset in self.members], **columns}

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        new_columns = self.new_columns
        for name in new_columns:
            if name in frame.columns:
                raise Fault(
                    "column_exists", "there is already a column {name:quoted}; choose another `names_to`", name=name
                )
        rows = self._rows(frame, context, width=len(frame.columns) + len(new_columns))
        positions = np.repeat(np.arange(len(rows)), [len(chosen) for chosen in rows])
        added = {name: factor(values).take(positions) for name, values in new_columns.items()}
        stacked = frame.take(np.concatenate(rows))
        stacks = [*frame.provenance.stacks, Stack("subsets", list(new_columns), self._overlaps(rows, frame.rows))]
        return replace(stacked, columns=stacked.columns | added, panel=None).with_provenance(stacks=stacks)

    def _overlaps(self, rows: list[Ints], count: int) -> list[list[list[str | None]]]:
        """Return each two subsets that share a row, by their values in the new columns."""
        from scipy.sparse import csr_array

        starts = np.cumsum([0, *map(len, rows)])
        members = csr_array((np.ones(starts[-1]), np.concatenate(rows), starts), shape=(len(rows), count))
        names: list[list[str | None]] = [list(map(str, values)) for values in zip(*self.new_columns.values())]
        return [
            [names[first], names[second]] for first, second in zip(*(members @ members.T).nonzero()) if first < second
        ]

    def _rows(self, frame: Frame, context: StepContext, width: int) -> list[Ints]:
        """Return the numbers of each subset's rows. Raise a fault as soon as one has none, or they are too many."""
        rows = []
        total = 0
        for subset in self.members:
            chosen = np.flatnonzero(rows_where(subset.conditions, frame, context, self.by))
            if not len(chosen):
                raise InsufficientDataError(
                    "empty_subset",
                    "the subset {subset} has no rows; check its condition, or remove it",
                    subset=subset.described,
                    at=subset.name,
                )
            total += len(chosen)
            with blame(subset.name):
                check_size(total, width, f"the subsets up to {subset.described}")
            rows.append(chosen)
        return rows
