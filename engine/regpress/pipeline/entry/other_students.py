"""Finds the targets that hold anything of another student's rows.

No step is interpreted. A target is computed again with the other students' rows taken out of the roster and of every
copy of it. If that leaves its value as it was, it holds nothing of theirs, whatever its steps, joins and filters are.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.reading.options import ReadOptions
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Mask, Vector
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn, ignore
from regpress.pipeline.graph.graph import Columns, Computed, Graph, GraphOptions, Shared
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.plan.rosters import Roster, key_names, rosters_of
from regpress.pipeline.sections import DATA, MODELS
from regpress.pipeline.sections.base import AnyTarget, P, Target, V
from regpress.spec.params import ENTRY

# Changes a frame, given the rows of it that are the student's.
Masking = Callable[[Frame, Mask], Frame]
# Keys that are numbers below this may just count rows, as the `id` of any other file does.
_LEAST_STUDENT_NUMBER = 1000


def _unchanged(frame: Frame, is_own: Mask) -> Frame:
    return frame


def _removed(frame: Frame, is_own: Mask) -> Frame:
    return frame.take(is_own)


def _blanked(frame: Frame, is_own: Mask) -> Frame:
    columns = frame.columns.items()
    return frame.with_columns({name: one.with_values(np.where(is_own, one.values, np.nan)) for name, one in columns})


def _equal_to(column: Vector, text: str | None) -> Mask:
    factor = column.as_factor()
    # The code of a missing value is -1, which picks the last of these.
    return np.array([level == text for level in (*factor.levels, None)])[factor.codes]


def _may_count_rows(column: Vector) -> bool:
    return column.kind == "number" and bool((column.values < _LEAST_STUDENT_NUMBER).any())


def _contents(target: AnyTarget, value: Any) -> object:
    """What a reader can see of a value, in a form that compares with `==`."""
    if isinstance(value, Frame):
        return [(name, column.tolist()) for name, column in value.columns.items()]
    if target.section == MODELS:
        return [(fit.name, fit.coefficients) for fit in value]
    return target.section.to_bytes(value)


class _RosterRows:
    """One roster, and how to recognise its rows in another dataset."""

    def __init__(self, roster: Roster, own_key: str, graph: Graph) -> None:
        self.roster = roster
        self.made_from = graph.spec.with_needs([roster.dataset])
        self._own_key = own_key
        self._graph = graph
        self._key_names = key_names(roster, graph.spec)

    @cached_property
    def _frame(self) -> Frame:
        return self._graph.value(self.roster.dataset)

    @cached_property
    def _keys(self) -> set[str]:
        return set(self._frame[self.roster.key].used_levels())

    def _key_column(self, frame: Frame) -> Vector | None:
        """A column of the key's name that holds a key; or else one of any name with a different key in most rows."""
        names = filter(None, (match_column(name, frame.columns) for name in self._key_names))
        named = (frame[name] for name in names if self._count_keys(frame[name]))
        others = frame.columns.values() if frame.rows < 2 * len(self._keys) else ()
        lists = (
            column for column in others if not _may_count_rows(column) and 2 * self._count_keys(column) > frame.rows
        )
        return next(chain(named, lists), None)

    def _count_keys(self, column: Vector) -> int:
        return len(self._keys.intersection(column.used_levels()))

    def own_rows(self, frame: Frame) -> Mask:
        """The rows with the student's key; or, without a key column, the one row that agrees with the student's."""
        if (column := self._key_column(frame)) is not None:
            return _equal_to(column, self._own_key)
        own = self._frame.take(_equal_to(self._frame[self.roster.key], self._own_key))
        shared = [name for name in frame.columns if name in own.columns]
        if own.rows != 1 or not shared:
            return np.zeros(frame.rows, dtype=bool)
        agrees = np.logical_and.reduce([_equal_to(frame[name], own[name].texts()[0]) for name in shared])
        return agrees & (agrees.sum() == 1)

    def copy_read_by(self, target: Target[Dataset, Frame]) -> Frame | None:
        """The rows of a dataset's source, if that is one of the roster's or is another table of its students."""
        dataset = self._graph.part(target)
        if dataset.from_ or dataset.simulate:
            return None
        self._graph.key(target)  # Fetches a live source.
        live = self._graph.fetched.get(target)
        options = [getattr(dataset, name) for name in ReadOptions.model_fields]
        roster = self._graph.key(self.roster.dataset)
        key = digest_of([roster, self._key_names, self._origin(dataset), dataset.sql, live and live.digest, options])
        copies = self._graph.shared.roster_copies
        if key not in copies:
            source = self._graph.read_source(target, None, ignore)
            copies[key] = source if source is not None and self._is_copy(dataset, source) else None
        return copies[key]

    def _origin(self, dataset: Dataset) -> str:
        """The same text for two datasets that read one file, address or database."""
        if dataset.file is not None:
            return self._graph.files.digest(dataset.file)
        return repr((dataset.csv, dataset.url, dataset.connection))

    def _is_copy(self, dataset: Dataset, source: Frame) -> bool:
        """Whether the source is the roster's own, lists its students by their keys, or queries one of its tables."""
        makers = [self._graph.part(target) for target in self.made_from if target.section == DATA]
        beside = [maker for maker in makers if self._origin(maker) == self._origin(dataset)]
        if any((maker.sheet, maker.sql) == (dataset.sheet, dataset.sql) for maker in beside):
            return True
        column = self._key_column(source)
        if column is None:
            return any(self._queries_the_class(dataset.sql, maker.sql) for maker in beside if dataset.sql and maker.sql)
        if column.kind == "number" and np.nanmax(column.values) < _LEAST_STUDENT_NUMBER and not beside:
            return False
        values = len(column.used_levels())
        # The roster may be one section or year of a longer list.
        return 2 * self._count_keys(column) > (values if _may_count_rows(column) else min(values, len(self._keys)))

    def _queries_the_class(self, sql: str, roster_sql: str) -> bool:
        """Whether a query reads a table that the roster's does, and does not bind the student's key."""
        from regpress.data.sql_text import bound_names, tables_named

        keys = {self.roster.parameter, *(ENTRY + name for name in self._key_names)}
        is_for_one = not keys.isdisjoint(bound_names(sql, self._graph.spec.params))
        return not is_for_one and not tables_named(sql).isdisjoint(tables_named(roster_sql))


class OtherStudents:
    """The students other than one entry's. Each method's name reads on from the class's, as in `others.are_in(table)`.

    `own_keys` has the entry's key for each parameter that `for_each` takes from a dataset. A dataset that is saved by
    name for `students_edition` counts as public.
    """

    def __init__(self, graph: Graph, own_keys: Mapping[str, str], students_edition: str | None) -> None:
        self.graph = graph.beside()
        self._edition = students_edition
        rosters = rosters_of(graph.spec)
        self._rosters = [_RosterRows(roster, own_keys[roster.parameter], self.graph) for roster in rosters]
        self._copies_read: dict[AnyTarget, dict[_RosterRows, Frame]] = {}
        self._are_in: dict[AnyTarget, bool] = {}
        self._trials: dict[Masking, _Trial] = {}

    def are_in(self, target: AnyTarget) -> bool:
        """Whether the target's value holds other students' rows, or anything that is computed from them."""
        if target not in self._are_in:
            self._are_in[target] = self.can_reach(target) and not self._is_same_without_them(target)
        return self._are_in[target]

    def can_reach(self, target: AnyTarget) -> bool:
        """Whether the target is computed from rows among which are other students'."""
        return self.are_read_by(target) or (self._are_in_needs(target) and not self._is_public(target))

    def are_read_by(self, target: AnyTarget) -> bool:
        """Whether the target is a roster, is what one is made from, or reads a copy of one."""
        return not self._is_public(target) and bool(self._makers(target) or self._copies(target))

    def are_needed_by(self, target: AnyTarget) -> bool:
        """Whether the target would change if the datasets that it needs lost their rows."""
        return self._are_in_needs(target) and not self._is_same_under(_removed, target)

    def _are_in_needs(self, target: AnyTarget) -> bool:
        return any(self.are_behind(need) for need in self.graph.spec.needs.get(target, []))

    def are_behind(self, target: AnyTarget) -> bool:
        """Whether a part that uses the target can read their rows through it.

        A dataset passes on only what it holds. A model passes on all of its dataset, as `kind: fitted` shows.
        """
        return self.are_in(target) if target.section.holds_rows else self.can_reach(target)

    def nearest_dataset(self, target: AnyTarget) -> AnyTarget:
        """The dataset through which they reach the target."""
        needs = (need for need in self.graph.spec.needs.get(target, []) if self.are_behind(need))
        need = None if target.section == DATA else next(needs, None)
        return target if need is None else self.nearest_dataset(need)

    def is_related(self, target: AnyTarget) -> bool:
        """Whether the target is made from their rows at any remove, even if it keeps none."""
        return any(self.can_reach(need) for need in self.graph.spec.with_needs([target]))

    def own_rows(self, target: Target[Any, Frame]) -> Frame:
        """The rows that a dataset would have if the student were the only one."""
        return self._trial(_removed).value(target)

    def _is_public(self, target: AnyTarget) -> bool:
        if target.section != DATA:
            return False
        dataset = self.graph.part(target)
        return dataset.public or self._edition in ((dataset.save and dataset.save.editions) or ())

    def _makers(self, target: AnyTarget) -> list[_RosterRows]:
        """The rosters that are this dataset or are made from it."""
        return [rows for rows in self._rosters if target.section.holds_rows and target in rows.made_from]

    def _copies(self, target: AnyTarget) -> dict[_RosterRows, Frame]:
        """The rows of a dataset's own source, under each roster whose students they list."""
        if target.section != DATA:
            return {}
        if target not in self._copies_read:
            found = {roster: roster.copy_read_by(target) for roster in self._rosters}
            self._copies_read[target] = {roster: rows for roster, rows in found.items() if rows is not None}
        return self._copies_read[target]

    def masked_value(self, target: AnyTarget, masking: Masking) -> Frame | None:
        """The masked rows of a roster, or of a dataset that one is made from; None for any other target."""
        makers = self._makers(target)
        return self._masked(self.graph.value(target), makers, masking) if makers else None

    def masked_source(self, target: AnyTarget, masking: Masking) -> Frame | None:
        """The masked rows of a source that is a copy of a roster; None for any other source."""
        copies = self._copies(target)
        return self._masked(next(iter(copies.values())), list(copies), masking) if copies else None

    def _masked(self, frame: Frame, rosters: list[_RosterRows], masking: Masking) -> Frame:
        is_own = np.ones(frame.rows, dtype=bool)
        for roster in rosters:
            is_own &= roster.own_rows(frame)
        return masking(frame, is_own)

    def _trial(self, masking: Masking) -> "_Trial":
        if masking not in self._trials:
            self._trials[masking] = _Trial(self, masking)
        return self._trials[masking]

    def _is_same_under(self, masking: Masking, target: AnyTarget) -> bool:
        contents = _contents(target, self._trial(_unchanged).masked(target))
        try:
            return _contents(target, self._trial(masking).masked(target)) == contents
        except Fault:
            return False

    def _keeps_its_rows(self, target: AnyTarget) -> bool:
        """Whether a dataset has as many rows without theirs."""
        rows = self._trial(_unchanged).masked(target).rows
        try:
            return bool(self._trial(_removed).masked(target).rows == rows)
        except Fault:
            return False

    def _is_same_without_them(self, target: AnyTarget) -> bool:
        if target.section != DATA:
            return self._is_same_under(_removed, target)
        # A row's number and its draws depend on how many rows there are, but not on what the others hold.
        return self._keeps_its_rows(target) and any(self._is_same_under(way, target) for way in (_removed, _blanked))


class _Trial(Graph):
    """Computes targets from masked rows, and keeps them apart from the build's own values and cache."""

    def __init__(self, others: OtherStudents, masking: Masking) -> None:
        graph = others.graph
        options = GraphOptions(picture_formats=frozenset({"svg"}))
        super().__init__(graph.spec, graph.files, Shared(fetched=graph.shared.fetched), options, graph.live_value)
        self._others = others
        self._masking = masking
        self._masked: dict[AnyTarget, Any] = {}

    def masked(self, target: Target[P, V]) -> V:
        """The target's value when it, and all that it needs, are computed from the masked rows."""
        if target not in self._masked:
            frame = self._others.masked_value(target, self._masking)
            self._masked[target] = super().compute(target).value if frame is None else frame
        return self._masked[target]

    def compute(self, target: Target[P, V], columns: Columns = None) -> Computed[V]:
        is_masked = self._others.are_behind(target)
        return Computed(self.masked(target) if is_masked else self._others.graph.value(target), [])

    def read_source(self, target: Target[Dataset, Frame], columns: Columns, warn: Warn) -> Frame | None:
        masked = self._others.masked_source(target, self._masking)
        return super().read_source(target, columns, warn) if masked is None else masked
