"""Finds the targets that hold anything of another student's rows.

No step is interpreted. A target is computed again with the other students' rows taken out of the roster and of every
copy of it. If that leaves its value as it was, it holds nothing of theirs, whatever its steps, joins and filters are.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.expressions.vector import Mask
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.pipeline.entry.roster_rows import RosterRows
from regpress.pipeline.graph.graph import Columns, Computed, Graph, GraphOptions, Shared
from regpress.pipeline.handlers import HANDLERS
from regpress.pipeline.plan.rosters import rosters_of
from regpress.pipeline.plan.sections import DATA, MODELS, AnyTarget, P, Target, V

# Changes a frame, given the rows of it that are the student's.
Masking = Callable[[Frame, Mask], Frame]


def _unchanged(frame: Frame, is_student: Mask) -> Frame:
    return frame


def _removed(frame: Frame, is_student: Mask) -> Frame:
    return frame.take(is_student)


def _blanked(frame: Frame, is_student: Mask) -> Frame:
    columns = frame.columns.items()
    return frame.with_columns(
        {name: column.with_values(np.where(is_student, column.values, np.nan)) for name, column in columns}
    )


def _contents(target: AnyTarget, value: Any) -> object:
    """Return what a reader can see of a value, in a form that can be compared with `==`."""
    if isinstance(value, Frame):
        return [(name, column.tolist()) for name, column in value.columns.items()]
    if target.section == MODELS:
        return [(fit.name, fit.coefficients) for fit in value]
    return HANDLERS[target.section].to_bytes(value)


class OtherStudents:
    """Tests targets for the rows of students other than one entry's.

    The methods are named to be read after the object, as in `others.are_in(table)`. `student_keys` has the entry's key
    for each parameter that `for_each` takes from a dataset. A dataset that is saved by name for `students_edition`
    counts as public.
    """

    def __init__(self, graph: Graph, student_keys: Mapping[str, str], students_edition: str | None) -> None:
        self.graph = graph.untracked_copy()
        self._edition = students_edition
        rosters = rosters_of(graph.spec)
        self._rosters = [RosterRows(roster, student_keys[roster.parameter], self.graph) for roster in rosters]
        self._copies_read: dict[AnyTarget, dict[RosterRows, Frame]] = {}
        self._rosters_found: dict[AnyTarget, list[RosterRows]] = {}
        self._are_in: dict[AnyTarget, bool] = {}
        self._masked_graphs: dict[Masking, _MaskedGraph] = {}

    def are_in(self, target: AnyTarget) -> bool:
        """Return whether the target's value holds other students' rows, or anything that is computed from them."""
        if target not in self._are_in:
            self._are_in[target] = self.can_reach(target) and not self._is_same_without_them(target)
        return self._are_in[target]

    def can_reach(self, target: AnyTarget) -> bool:
        """Return whether the target is computed from rows that include other students'."""
        return self.are_read_by(target) or (self._are_in_needs(target) and not self._is_public(target))

    def are_read_by(self, target: AnyTarget) -> bool:
        """Return whether the target is a roster or a source of one, reads a copy of one, or lists its students."""
        return not self._is_public(target) and bool(self._copies(target) or self._rosters_in(target))

    def are_needed_by(self, target: AnyTarget) -> bool:
        """Return whether the target would change if other students' rows were removed from its inputs."""
        return self._are_in_needs(target) and not self._is_same_under(_removed, target)

    def _are_in_needs(self, target: AnyTarget) -> bool:
        # A flow diagram counts the rows that its datasets have dropped, as well as those that they hold.
        if getattr(self.graph.spec.parts.get(target), "shows_removed_rows", False):
            return any(map(self.is_related, self.graph.spec.needs.get(target, [])))
        return any(self.are_readable_through(need) for need in self.graph.spec.needs.get(target, []))

    def are_readable_through(self, target: AnyTarget) -> bool:
        """Return whether a part that uses the target can read other students' rows through it.

        A dataset passes on only what it holds. A model passes on all of its dataset, as `kind: fitted` shows.
        """
        return self.are_in(target) if target.section.holds_rows else self.can_reach(target)

    def nearest_dataset(self, target: AnyTarget) -> AnyTarget:
        """Return the dataset through which other students' rows reach the target."""
        needs = (need for need in self.graph.spec.needs.get(target, []) if self.are_readable_through(need))
        need = None if target.section == DATA else next(needs, None)
        return target if need is None else self.nearest_dataset(need)

    def is_related(self, target: AnyTarget) -> bool:
        """Return whether the target derives from other students' rows, however indirectly, even if it keeps none."""
        return any(self.can_reach(need) for need in self.graph.spec.with_needs([target]))

    def student_rows(self, target: Target[Any, Frame]) -> Frame:
        """Return the rows that a dataset would have if the student were the only one."""
        return self._masked_graph(_removed).value(target)

    def _is_public(self, target: AnyTarget) -> bool:
        if target.section != DATA:
            return False
        dataset = self.graph.part(target)
        return dataset.public or self._edition in ((dataset.save and dataset.save.editions) or ())

    def _rosters_in(self, target: AnyTarget) -> list[RosterRows]:
        """Return the rosters that are this dataset or derive from it, or else those whose students it first lists."""
        if target not in self._rosters_found:
            found = [rows for rows in self._rosters if target in rows.made_from]
            if not found and target.section == DATA and not self._copies(target):
                needs = self.graph.spec.with_needs(self.graph.spec.needs.get(target, []))
                if not any(self._copies(need) or self._rosters_in(need) for need in needs):
                    found = [rows for rows in self._rosters if rows.is_listed_by(target)]
            self._rosters_found[target] = found
        return self._rosters_found[target]

    def _copies(self, target: AnyTarget) -> dict[RosterRows, Frame]:
        """Return the rows of a dataset's source, keyed by each roster whose students they list."""
        if target.section != DATA:
            return {}
        if target not in self._copies_read:
            found = {roster: roster.copy_read_by(target) for roster in self._rosters}
            self._copies_read[target] = {roster: rows for roster, rows in found.items() if rows is not None}
        return self._copies_read[target]

    def masked_value(self, target: AnyTarget, masking: Masking) -> Frame | None:
        """Return the masked rows of a roster, of a source of one, or of a list of its students; otherwise None."""
        rosters = self._rosters_in(target)
        return self._masked(self.graph.value(target), rosters, masking) if rosters else None

    def masked_source(self, target: AnyTarget, masking: Masking) -> Frame | None:
        """Return the masked rows of a dataset's source if that is a copy of a roster; otherwise None."""
        copies = self._copies(target)
        return self._masked(next(iter(copies.values())), list(copies), masking) if copies else None

    def _masked(self, frame: Frame, rosters: list[RosterRows], masking: Masking) -> Frame:
        is_student = np.ones(frame.rows, dtype=bool)
        for roster in rosters:
            is_student &= roster.student_rows(frame)
        return masking(frame, is_student)

    def _masked_graph(self, masking: Masking) -> "_MaskedGraph":
        if masking not in self._masked_graphs:
            self._masked_graphs[masking] = _MaskedGraph(self, masking)
        return self._masked_graphs[masking]

    def _is_same_under(self, masking: Masking, target: AnyTarget) -> bool:
        contents = _contents(target, self._masked_graph(_unchanged).masked(target))
        try:
            return _contents(target, self._masked_graph(masking).masked(target)) == contents
        except Fault:
            return False

    def _keeps_its_rows(self, target: AnyTarget) -> bool:
        """Return whether a dataset has the same number of rows once other students' rows are removed."""
        rows = self._masked_graph(_unchanged).masked(target).rows
        try:
            return bool(self._masked_graph(_removed).masked(target).rows == rows)
        except Fault:
            return False

    def _is_same_without_them(self, target: AnyTarget) -> bool:
        if target.section != DATA:
            return self._is_same_under(_removed, target)
        # A row's number and its draws depend on how many rows there are, but not on what the others hold.
        return self._keeps_its_rows(target) and any(self._is_same_under(way, target) for way in (_removed, _blanked))


class _MaskedGraph(Graph):
    """A graph that computes targets from masked rows, apart from the build's values and cache."""

    def __init__(self, others: OtherStudents, masking: Masking) -> None:
        graph = others.graph
        options = GraphOptions(picture_formats=frozenset({"svg"}))
        super().__init__(
            graph.spec, graph.files, Shared(fetched=graph.shared.fetched), options, graph.live_value, graph.evaluators
        )
        self._others = others
        self._masking = masking
        self._masked: dict[AnyTarget, Any] = {}

    def masked(self, target: Target[P, V]) -> V:
        """Return the target's value when it, and all that it needs, are computed from the masked rows."""
        if target not in self._masked:
            frame = self._others.masked_value(target, self._masking)
            self._masked[target] = super().compute(target).value if frame is None else frame
        return self._masked[target]

    def compute(self, target: Target[P, V], columns: Columns = None) -> Computed[V]:
        is_masked = self._others.are_readable_through(target)
        return Computed(self.masked(target) if is_masked else self._others.graph.value(target), [])

    def read_source(self, target: Target[Dataset, Frame], columns: Columns, warn: Warn) -> Frame | None:
        masked = self._others.masked_source(target, self._masking)
        return super().read_source(target, columns, warn) if masked is None else masked
