"""Draws in a roster. Each row has a stream of its own for each column, so no row's draws depend on another row."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from regpress.expressions.calls import apply, reads_rows
from regpress.expressions.combining import concatenate
from regpress.expressions.functions.draws import DRAWS
from regpress.expressions.registry import FUNCTIONS, bind
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import Call
from regpress.expressions.vector import Ints, Vector, number
from regpress.notices import limits
from regpress.notices.faults import Fault


class RosterKey(NamedTuple):
    """The column that tells a roster's rows apart."""

    # Its name in the roster, and then those that it has before the steps that rename or compute it.
    names: tuple[str, ...]
    # True for the dataset that `for_each` declares as a roster. Any other, such as one that the roster is made from,
    # draws by key only where it can, and otherwise as any dataset does.
    is_required: bool

    def column_in(self, columns: Mapping[str, Vector]) -> Vector | None:
        found = filter(None, (match_column(name, columns) for name in self.names))
        return next((columns[name] for name in found), None)


class _Row(NamedTuple):
    key: str
    # Counts the rows that have this key, from 1.
    occurrence: int


def _rows_of(column: Vector) -> list[_Row]:
    seen: Counter[str] = Counter()
    rows = []
    for text in column.texts():
        seen[text or ""] += 1
        rows.append(_Row(text or "", seen[text or ""]))
    return rows


def _count_argument(call: Call) -> str:
    """Return the argument that says how many values a call draws."""
    if call.function != "sample":
        return "n"
    return "size" if "size" in bind(call.function, call.keywords) else "x"


def _count(function: str, argument: str, value: Vector) -> int:
    is_a_count = len(value) == 1 and (argument != "x" or value.kind == "number")
    return value.integer(f"the number of draws of {function}()") if is_a_count else len(value)


@dataclass(frozen=True)
class KeyedDraws:
    """Makes the draws of one dataset. `for_column`, `over` and `within` give copies that share its streams."""

    seed: int
    key: RosterKey
    # The streams that have been drawn from, by the text that seeded each.
    streams: dict[str, Stream] = field(default_factory=dict)
    column: str = ""
    # None where the key column has not been made yet.
    rows: Sequence[_Row] | None = None
    # The columns of `by`, and the values that they have in the group which is being evaluated.
    by: Sequence[Vector] = ()
    group: tuple[str, ...] = ()
    # Under `let`, a value may have any length, so a written count says nothing of the rows.
    is_for_constants: bool = False

    def for_column(self, column: str) -> "KeyedDraws":
        return replace(self, column=str(column))

    def over(self, columns: Mapping[str, Vector], by: Sequence[Vector] = ()) -> "KeyedDraws | None":
        """Return the draws for these rows; None if they are not one for each key and need not be drawn by key."""
        column = self.key.column_in(columns)
        if not self.key.is_required and (column is None or len(column) > limits.ENTRIES):
            return None
        rows = None if column is None else _rows_of(column)
        if not self.key.is_required and any(row.key and row.occurrence > 1 for row in rows or ()):
            return None
        return replace(self, rows=rows, by=by)

    def over_constants(self, columns: Mapping[str, Vector]) -> "KeyedDraws | None":
        """Return the draws for `let`, which can read these columns."""
        return replace(self, is_for_constants=True).over(columns)

    def over_simulated(self, columns: Mapping[str, Vector], rows: int | None) -> "KeyedDraws | None":
        """Return the draws for the next column of a declared roster's `simulate`, once its key is among these."""
        column = self.key.column_in(columns)
        if not self.key.is_required or column is None or len(column) != rows:
            return None
        return replace(self, key=self.key._replace(is_required=False)).over(columns)

    def within(self, members: Ints) -> "KeyedDraws":
        """Return the draws for the rows of one group."""
        rows = None if self.rows is None else [self.rows[index] for index in members]
        return replace(self, rows=rows, group=tuple(column.take(members[:1]).texts()[0] or "" for column in self.by))

    def value(self, call: Call, args: list[Vector], scope: Scope) -> Vector | None:
        """Return the call's draws; None if it is no draw, or is one to take from the dataset's ordinary stream."""
        if call.function not in DRAWS:
            return None
        parameters = bind(call.function, call.keywords)
        given = dict(zip(parameters, args))
        counted = _count_argument(call)
        count = _count(call.function, counted, given[counted])
        follows_rows = reads_rows(call.args[parameters.index(counted)], scope)
        # A written count that happens to be the number of rows is one draw for each, but a written 1 is shared.
        is_for_each_row = count == scope.rows and (follows_rows or (count > 1 and not self.is_for_constants))
        if is_for_each_row and self.rows is None:
            if self.column in self.key.names:
                return None
            raise Fault(
                "draw_before_key",
                "a draw in a roster depends on the row's key, and there is no column {key} yet; make {key} first",
                key=self.key.names[0],
            )
        if is_for_each_row:
            cure = _cure_for_joint_draw(call, given)
        else:
            cure = "write n() as the number of draws" if follows_rows else ""
        if cure and self._has_several_keys:
            if not self.key.is_required:
                return None
            raise Fault(
                "draw_across_rows",
                "{call:quoted} would change everyone's values when a row is added to the roster; {cure}",
                call=call.text,
                cure=cure,
            )
        # Several rows that all have one key may still be shuffled together.
        if is_for_each_row and self.rows and (count == 1 or not cure):
            return self._for_each_row(call, given, self.rows, scope)
        stream = self._stream("group", *self.group) if self.group else self._stream()
        return apply(FUNCTIONS[call.function], call, args, replace(scope, stream=stream))

    @property
    def _has_several_keys(self) -> bool:
        return self.rows is None or len({row.key for row in self.rows}) > 1

    def _stream(self, *labels: str) -> Stream:
        """Return the stream for these labels in this column.

        It is R's stream, seeded with the first 31 bits of the SHA-256 of the seed, the column and the labels, a line
        each.
        """
        text = "\n".join([str(self.seed), self.column, *labels])
        if text not in self.streams:
            self.streams[text] = Stream.seeded(int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1)
        return self.streams[text]

    def _for_each_row(self, call: Call, given: Mapping[str, Vector], rows: Sequence[_Row], scope: Scope) -> Vector:
        run = FUNCTIONS[call.function].load()
        drawn = []
        for index, row in enumerate(rows):
            stream = self._stream(row.key) if row.occurrence == 1 else self._stream(row.key, str(row.occurrence))
            drawn.append(run(replace(scope, stream=stream), **_for_one_row(call, given, index, len(rows))))
        if drawn[0].is_matrix:
            return Vector(np.vstack([value.values for value in drawn]))
        return concatenate(drawn)


def _cure_for_joint_draw(call: Call, given: Mapping[str, Vector]) -> str:
    """Return what to write in place of a draw whose values depend on each other; empty for any other draw."""
    if call.function == "rar1":
        return "draw the series in a dataset of its own, with the key's parameter as its `seed`"
    if call.function == "sample" and not ("replace" in given and given["replace"].values.all()):
        return (
            "write sample(VALUES, n(), replace = TRUE); or, to give out each value once, shuffle them with "
            "`let: {deck: sample(VALUES)}` and take deck[row_number()]"
        )
    return ""


def _for_one_row(call: Call, given: Mapping[str, Vector], index: int, rows: int) -> dict[str, Vector]:
    """Return a draw's arguments for one value.

    The population of `sample` and the mean of `mvrnorm` hold for every row.
    """
    if call.function == "sample":
        return {**given, "size": number(1)}
    if call.function != "mvrnorm":
        given = {name: value.take(np.array([index])) if len(value) == rows else value for name, value in given.items()}
    return {**given, "n": number(1)}
