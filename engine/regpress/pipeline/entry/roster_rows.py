"""Recognises the students of a roster in other datasets."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regpress.data.dataset import Dataset
from regpress.data.frame import Frame
from regpress.data.reading.options import ReadOptions
from regpress.expressions.scope import match_column
from regpress.expressions.vector import Mask, Vector
from regpress.notices.notice import ignore
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.hashing import digest_of
from regpress.pipeline.plan.rosters import Roster, key_names
from regpress.pipeline.plan.sections import DATA, AnyTarget, Target
from regpress.spec.params import ENTRY

# Keys that are numbers below this may just count rows, as the `id` of any other file does.
_MIN_STUDENT_NUMBER = 1000
# Text up to this length, such as `A` or `NY`, is a code that other data have too.
_MAX_CODE_LENGTH = 2


def _equal_to(column: Vector, text: str | None) -> Mask:
    factor = column.as_factor()
    # The code of a missing value is -1, which picks the last of these.
    return np.array([level == text for level in (*factor.levels, None)])[factor.codes]


def _may_count_rows(column: Vector) -> bool:
    return column.kind == "number" and bool((column.values < _MIN_STUDENT_NUMBER).any())


def _holds_words(column: Vector) -> bool:
    return column.is_categorical and any(len(level) > _MAX_CODE_LENGTH for level in column.used_levels())


class _Identifier(NamedTuple):
    """A column of the roster that tells its students apart."""

    name: str
    values: frozenset[str]
    # Logins and email addresses do not turn up in other data by chance. A number or an assigned country may.
    is_unmistakable: bool

    def count_in(self, column: Vector) -> int:
        return len(self.values.intersection(column.used_levels()))

    def is_most_of(self, column: Vector) -> bool:
        """Return whether most of the column's values are students, or most students are in the column.

        The second holds for a list of the students of all years.
        """
        values = len(column.used_levels())
        return 2 * self.count_in(column) > (values if _may_count_rows(column) else min(values, len(self.values)))

    def is_held_by(self, column: Vector) -> bool:
        """Return whether a column holds this identifier, whatever the column's name."""
        if self.is_unmistakable and column.is_categorical:
            return self.is_most_of(column)
        is_short = len(column) < 2 * len(self.values)
        return is_short and not _may_count_rows(column) and 2 * self.count_in(column) > len(column)


class RosterRows:
    """Recognises the rows of one roster's students in other datasets."""

    def __init__(self, roster: Roster, student_key: str, graph: Graph) -> None:
        self.roster = roster
        self._student_key = student_key
        self._graph = graph
        self._key_names = key_names(roster, graph.spec)

    @cached_property
    def _frame(self) -> Frame:
        return self._graph.value(self.roster.dataset)

    @cached_property
    def made_from(self) -> list[AnyTarget]:
        """The roster and the datasets and analyses that it is made from, except its lookup tables."""
        needs = [need for need in self._graph.spec.with_needs([self.roster.dataset]) if need.section.holds_rows]
        return [need for need in needs if need == self.roster.dataset or not self._is_lookup(need)]

    def _is_lookup(self, target: Target[Any, Frame]) -> bool:
        """Return whether a dataset is a lookup table, such as one of rooms.

        Such a dataset names no student, and several students share one of its rows.
        """
        frame = self._graph.value(target)
        shared = [name for name in frame.columns if name in self._frame.columns]
        if not shared or any(self._matches(frame)):
            return False
        rows = list(zip(*(frame[name].texts() for name in shared)))
        distinct = {row for row in rows if any(row)}
        students = zip(self._frame[self.roster.key].texts(), zip(*(self._frame[name].texts() for name in shared)))
        taken = [row for _, row in set(students) if row in distinct]
        return len(distinct) == len(rows) and len(set(taken)) < len(taken)

    @cached_property
    def _identifiers(self) -> list[_Identifier]:
        """The key column, followed by each text column that differs for every student, such as their names."""
        key = self._frame[self.roster.key]
        found = [_Identifier(self.roster.key, frozenset(key.used_levels()), _holds_words(key))]
        for name, column in self._frame.columns.items():
            if column is not key and _holds_words(column):
                values = frozenset(column.used_levels())
                if len(values) == (~column.missing).sum() > self._frame.rows / 2:
                    found.append(_Identifier(name, values, all("@" in value for value in values)))
        return found

    def _matches(self, frame: Frame) -> Iterator[tuple[Vector, _Identifier]]:
        """Yield each column of the frame that identifies students, with the roster's matching identifier.

        Columns that have the key's name come first.
        """
        key = self._identifiers[0]
        for name in filter(None, (match_column(name, frame.columns) for name in self._key_names)):
            if key.count_in(frame[name]):
                yield frame[name], key
        for identifier in self._identifiers:
            yield from ((column, identifier) for column in frame.columns.values() if identifier.is_held_by(column))

    def _lists_the_class(self, frame: Frame, *, has_roster_origin: bool) -> bool:
        return any(
            identifier.is_most_of(column)
            for column, identifier in self._matches(frame)
            if has_roster_origin or column.kind != "number" or np.nanmax(column.values) >= _MIN_STUDENT_NUMBER
        )

    def student_rows(self, frame: Frame) -> Mask:
        """Return a mask of this student's rows in the frame.

        If no column identifies students, the mask picks the one row whose shared columns equal the student's.
        """
        student = self._frame.take(_equal_to(self._frame[self.roster.key], self._student_key))
        for column, identifier in self._matches(frame):
            value = (
                self._student_key
                if identifier.name == self.roster.key
                else next(iter(student[identifier.name].texts()), "")
            )
            return _equal_to(column, value) & ~column.missing
        shared = [name for name in frame.columns if name in student.columns]
        if student.rows != 1 or not shared:
            return np.zeros(frame.rows, dtype=bool)
        agrees = np.logical_and.reduce([_equal_to(frame[name], student[name].texts()[0]) for name in shared])
        return agrees & (agrees.sum() == 1)

    def copy_read_by(self, target: Target[Dataset, Frame]) -> Frame | None:
        """Return the rows of a dataset's source if it is a roster's source or lists its students; otherwise None."""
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

    def is_listed_by(self, target: Target[Dataset, Frame]) -> bool:
        """Return whether a dataset's final rows list the class.

        They may do so only after `simulate` or a step has made the key.
        """
        dataset = self._graph.part(target)
        if not (dataset.simulate or dataset.steps):
            return False
        key = digest_of([self._graph.key(self.roster.dataset), self.roster.key, self._graph.key(target)])
        known = self._graph.shared.class_lists
        if key not in known:
            known[key] = self._lists_the_class(self._graph.value(target), has_roster_origin=False)
        return known[key] and not self.student_rows(self._graph.value(target)).all()

    def _origin(self, dataset: Dataset) -> str:
        """Return text that is equal for two datasets that read the same file, address or database."""
        if dataset.file is not None:
            return self._graph.files.digest(dataset.file)
        return repr((dataset.csv, dataset.url, dataset.connection))

    def _is_copy(self, dataset: Dataset, source: Frame) -> bool:
        """Return whether the source is the roster's, lists its students by key, or queries one of its tables."""
        sources = [self._graph.part(target) for target in self.made_from if target.section == DATA]
        same_origin = [other for other in sources if self._origin(other) == self._origin(dataset)]
        if any((other.sheet, other.sql) == (dataset.sheet, dataset.sql) for other in same_origin):
            return True
        if any(self._matches(source)):
            return self._lists_the_class(source, has_roster_origin=bool(same_origin))
        return any(
            self._queries_the_class(dataset.sql, other.sql) for other in same_origin if dataset.sql and other.sql
        )

    def _queries_the_class(self, sql: str, roster_sql: str) -> bool:
        """Return whether a query reads one of the roster's tables without binding the student's key."""
        from regpress.data.sql_text import bound_names, tables_named

        keys = {self.roster.parameter, *(ENTRY + name for name in self._key_names)}
        is_for_one = not keys.isdisjoint(bound_names(sql, self._graph.spec.params))
        return not is_for_one and not tables_named(sql).isdisjoint(tables_named(roster_sql))
