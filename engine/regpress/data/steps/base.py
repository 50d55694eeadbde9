"""What all verbs share."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from regpress.data.frame import Frame
from regpress.expressions.scope import Scope, match_column
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Vector
from regpress.notices.faults import Fault
from regpress.notices.notice import Warn
from regpress.spec.loader import Located
from regpress.spec.params import Params
from regpress.spec.parts import Many, Part, Word, key

if TYPE_CHECKING:
    from regpress.expressions.keyed_draws import KeyedDraws

_HELPER = re.compile(r"""(starts_with|ends_with|contains)\(\s*["'](.*)["']\s*\)""")
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": str.__contains__,
}


@dataclass(frozen=True)
class StepContext:
    """What a verb may use besides its own frame. `frames` holds the other datasets that the steps name."""

    params: Params
    warn: Warn
    frames: Mapping[str, Frame] = field(default_factory=dict)
    constants: Mapping[str, Vector] = field(default_factory=dict)
    stream: Stream | None = None
    keyed_draws: "KeyedDraws | None" = None

    def scope(self, frame: Frame, by: tuple[str, ...] = ()) -> Scope:
        groups = frame.groups(by) if by else None
        scope = frame.scope(self.params, constants=self.constants, stream=self.stream, warn=self.warn, groups=groups)
        scope.keyed_draws = self.keyed_draws and self.keyed_draws.over(frame.columns, [frame[name] for name in by])
        return scope


class Step(Part):
    """One verb with its settings. `apply` gives a new frame and leaves the one it is given as it was."""

    # Whether it keeps every row in its place, and may give a column new values.
    keeps_rows: ClassVar[bool] = False
    # Whether it merges rows, so that a stack's versions are gone once it has dropped the columns that name them.
    merges_rows: ClassVar[bool] = False
    # Whether it estimates from the rows of each group, which must then hold no observation twice.
    needs_one_sample: ClassVar[bool] = False
    # Whether each row of its result summarises a group of rows.
    summarizes: ClassVar[bool] = False

    def apply(self, frame: Frame, context: StepContext) -> Frame:
        raise NotImplementedError

    def key_columns(self) -> tuple[str, ...]:
        """Return the columns by whose values the verb groups or matches rows."""
        return ()

    def renamed(self, frame: Frame) -> dict[str, str]:
        """Return the new name of each column that the verb renames."""
        return {}


class GroupedStep(Step):
    by: Many[Word] = key((), "Columns whose groups the verb works within.")

    def key_columns(self) -> tuple[str, ...]:
        return self.by


def assigned(names: str, value: Vector) -> dict[str, Vector]:
    """Return the value by the name that it is assigned to. `a, b: matrix` gives each name a column of the matrix."""
    if not value.is_matrix or "," not in names:
        return {str(names): value}
    parts = [name.strip() for name in names.split(",")]
    if len(parts) != value.values.shape[1]:
        raise Fault(
            "names_for_columns",
            "there are {names} names for {columns} columns; give one for each",
            names=len(parts),
            columns=value.values.shape[1],
        )
    return {name: value.with_values(value.values[:, index].copy()) for index, name in enumerate(parts)}


def _matching(selector: str, frame: Frame) -> list[str]:
    names = list(frame.columns)
    if selector == "everything()":
        return names
    if helper := _HELPER.fullmatch(selector):
        if found := [name for name in names if _TESTS[helper[1]](name.casefold(), helper[2].casefold())]:
            return found
        raise Fault(
            "selector_matches_nothing",
            "{selector:quoted} matches no column; check its spelling",
            selector=selector,
            at=selector,
        )
    if selector.count(":") == 1 and not match_column(selector, frame.columns):
        first, last = (names.index(frame.name_of(end.strip())) for end in selector.split(":"))
        return names[first : last + 1] if first <= last else names[last : first + 1][::-1]
    return [frame.name_of(selector)]


def selected(selectors: Iterable[Located], frame: Frame) -> list[str]:
    """Return the columns that are selected by names, ranges `a:b` and helpers such as starts_with("x").

    A `-` before any of them removes those columns.
    """
    chosen: dict[str, None] = {}
    for index, selector in enumerate(selectors):
        if selector.startswith("-") and selector not in frame.columns:
            dropped = _matching(Located(selector[1:].strip(), selector.place), frame)
            so_far = frame.columns if index == 0 else chosen
            chosen = {name: None for name in so_far if name not in dropped}
        else:
            chosen |= dict.fromkeys(_matching(selector, frame))
    return list(chosen)
