"""The scope of an expression: the columns, constants and parameters that it can read."""

import math
import string
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.notations import MONTHS
from regpress.expressions.stream import Stream
from regpress.expressions.syntax import Call, Tree, name_text
from regpress.expressions.vector import Ints, Mask, Vector, constant, logical, number, text
from regpress.notices import habits
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn, ignore
from regpress.notices.phrases import nearest, suggest
from regpress.spec.params import Params, is_parameter, parameter_value

BUILT_IN = {
    **dict.fromkeys(("TRUE", "T", "true"), logical(True)),
    **dict.fromkeys(("FALSE", "F", "false"), logical(False)),
    **dict.fromkeys(("NA", "NA_real_", "NA_integer_", "NA_character_"), logical(False, True)),
    "NaN": number(np.nan),
    "Inf": number(np.inf),
    "pi": number(math.pi),
    "LETTERS": text(string.ascii_uppercase),
    "letters": text(string.ascii_lowercase),
    "month.name": text(MONTHS),
    "month.abb": text(month[:3] for month in MONTHS),
}


CompiledExpressions = dict[Tree, Callable[["Scope"], Vector]]


class ModelValues(Protocol):
    """Gives the value of `coef(m)`, `vcov(m)` or another function of a fitted model."""

    def __call__(self, model: str, function: str) -> Vector: ...


class RowDraws(Protocol):
    """Random draws in which each row has its own stream. `keyed_draws.KeyedDraws` implements this."""

    def for_column(self, column: str) -> "RowDraws": ...

    def within(self, members: Ints) -> "RowDraws": ...

    def value(self, call: Call, args: list[Vector], scope: "Scope") -> Vector | None: ...


def match_column(name: str, columns: Mapping[str, object]) -> str | None:
    """Return the column of this name, or the only one that differs from it in letter case alone."""
    if name in columns:
        return name
    alike = [column for column in columns if column.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def no_such_column(name: str, columns: Mapping[str, object]) -> Fault:
    close = nearest(name, list(columns))
    usual = f"did you mean {name_text(close)}?" if close else suggest(name, columns)
    cure = habits.cure_for_name(name, columns) or usual
    return Fault("no_such_column", "there is no column {name:quoted}; {cure}", name=name, cure=cure, at=name)


@dataclass
class Scope:
    """The columns, constants and parameters that names stand for, and the setting in which functions run."""

    columns: Mapping[str, Vector] = field(default_factory=dict)
    rows: int | None = None
    constants: Mapping[str, Vector] = field(default_factory=dict)
    params: Params = field(default_factory=dict)
    groups: Groups | None = None
    # For each row, the row so many periods earlier in its unit, or -1.
    earlier: Callable[[int], Ints] | None = None
    stream: Stream | None = None
    # In a roster, this makes the draws in place of `stream`.
    keyed_draws: RowDraws | None = None
    models: ModelValues | None = None
    # What `mean`, `scale` or `poly` found in a model's own data, by the text of the call, so new data reuse it.
    memory: dict[str, Vector] | None = None
    # Compiled expressions, so that redrawing a dataset does not recompute what is not random.
    compiled: CompiledExpressions | None = None
    warn: Warn = ignore
    # The rows whose results will be used, where that is not all of them. Refusal codes in the others do no harm.
    rows_used: Mask | None = None
    # The columns are a few made-up rows to predict at.
    is_new_data: bool = False
    # The columns are the rows of one group.
    is_one_group: bool = False
    # The result is to be one value, or one for each group, and never a column.
    wants_summary: bool = False

    @property
    def has_all_values(self) -> bool:
        """Whether a value that the columns lack is one that the data lack."""
        return not (self.is_new_data or self.is_one_group)

    def lookup(self, name: str) -> Vector:
        for names in (self.columns, self.constants):
            if name in names:
                return names[name]
        if is_parameter(name, self.params):
            return constant(parameter_value(name, self.params))
        if name in BUILT_IN:
            return BUILT_IN[name]
        if column := match_column(name, self.columns):
            return self.columns[column]
        raise no_such_column(name, {**self.columns, **self.constants})

    def for_column(self, name: str) -> "Scope":
        """Return the scope in which to compute this column. In a roster, each column has its own draws."""
        return self if self.keyed_draws is None else replace(self, keyed_draws=self.keyed_draws.for_column(name))

    def random(self) -> Stream:
        if self.stream is None:
            raise Fault(
                "no_seed", "drawing random numbers needs a seed; draw in a dataset that has one, such as `seed: 123`"
            )
        return self.stream
