"""Chooses a model's rows once, and counts the others by reason."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.syntax import Tree, call_to
from regpress.expressions.vector import Floats, Mask, Vector
from regpress.models.formula.structure import Structure
from regpress.models.rows.outcome import Outcome
from regpress.models.rows.workspace import Workspace
from regpress.text.catalogue import word

# In the order in which rows are dropped. An estimator may add its own reasons, as keys of the catalogue.
_REASONS = (
    "outside_subset",
    "missing",
    "not_finite",
    "zero_weight",
    "outside_common_sample",
    "all_zero",
    "never_varies",
    "singleton",
)
_CHOSEN = ("outside_subset", "outside_common_sample")
# A reason, and which groups it holds for given the rows that are still kept.
GroupRule = tuple[str, Callable[[Groups, Mask], Mask]]


def reason_text(reason: str) -> str:
    """Return why rows were dropped, in words that follow a count."""
    return word(f"models.dropped_{reason}" if reason in _REASONS else reason)


@dataclass(frozen=True)
class Sample:
    """How many rows a model read and used, and how many it dropped for each reason."""

    rows_read: int
    rows_used: int
    dropped: dict[str, int] = field(default_factory=dict)
    # The variables behind each reason.
    causes: dict[str, list[str]] = field(default_factory=dict)
    # Fingerprints of the rows asked for, and of those left once unusable values are gone.
    subset: str = ""
    complete: str = ""

    def report(self) -> str:
        """Return a sentence that counts the dropped rows by reason, except those that the spec left out."""
        lost = {reason: count for reason, count in self.dropped.items() if reason not in _CHOSEN}
        if not lost:
            return ""
        parts = []
        for reason, count in lost.items():
            words = reason_text(reason)
            if reason == "singleton" and count == 1:
                words = words.removesuffix("s")
            causes = f" ({', '.join(self.causes[reason])})" if reason in self.causes else ""
            parts.append(f"{count:,} {words}{causes}")
        total = sum(lost.values())
        return f"dropped {total:,} of {self.rows_used + total:,} rows: {'; '.join(parts)}"


def reasons_in(samples: Iterable[Sample]) -> list[str]:
    """Return every reason for which one of these samples lost rows, in the order for a table."""
    found = dict.fromkeys(reason for sample in samples for reason in sample.dropped)
    return sorted(found, key=lambda reason: _REASONS.index(reason) if reason in _REASONS else len(_REASONS))


@dataclass(frozen=True, eq=False)
class Candidates:
    """A model's variables over all of its dataset's rows, from which its estimator chooses."""

    structure: Structure
    workspace: Workspace
    # The variables' values, by their text.
    values: Mapping[str, Vector]

    @property
    def outcome_name(self) -> str:
        return self.structure.outcome.text

    @property
    def outcome(self) -> Vector:
        return self.values[self.outcome_name]

    def outcome_values(self, read_outcome: Callable[[str, Vector], Outcome], selection: "Selection") -> Floats:
        """Return the outcome as the estimator reads it, with zeros in the rows that have been dropped."""
        values = np.zeros(selection.rows)
        values[selection.mask] = read_outcome(self.outcome_name, self.outcome.take(selection.mask)).values
        return values

    def groups(self, nodes: Sequence[Tree]) -> Groups:
        return self.workspace.groups(nodes)

    @cached_property
    def effects(self) -> dict[str, Groups]:
        return {name: self.groups(effect.variables) for name, effect in self.structure.effects.items()}

    @cached_property
    def factors(self) -> dict[str, Groups]:
        """The group effects that are written as factor(g) terms."""
        side = self.structure.regressors
        alone = [side.ordered(product)[0] for product in side.products if len(product) == 1]
        return {node.text: self.groups([node]) for node in alone if call_to(node, "factor", "as.factor")}


class Selection:
    """The rows that have not been dropped so far. `kept` is None while that is all of them."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.kept: Mask | None = None
        self.dropped: dict[str, int] = {}
        self.causes: dict[str, list[str]] = {}

    @property
    def mask(self) -> Mask:
        return np.ones(self.rows, dtype=bool) if self.kept is None else self.kept

    @property
    def used(self) -> int:
        return self.rows - sum(self.dropped.values())

    def fingerprint(self) -> str:
        if self.kept is None:
            return "all"
        return hashlib.sha256(np.packbits(self.kept).tobytes()).hexdigest()[:16]

    def drop(self, reason: str, masks: Mapping[str, Mask | np.bool_]) -> int:
        """Drop the rows that any of the masks marks, and return how many.

        Each mask's key is a variable's name, or ''.
        """
        hits = {name: hit for name, rows in masks.items() if (hit := rows & self.mask).any()}
        if not hits:
            return 0
        lost = np.any(list(hits.values()), axis=0)
        count = int(lost.sum())
        self.kept = self.mask & ~lost
        self.dropped[reason] = self.dropped.get(reason, 0) + count
        if names := [name for name in hits if name]:
            self.causes[reason] = list(dict.fromkeys([*self.causes.get(reason, []), *names]))
        return count

    def drop_unusable(self, values: Mapping[str, Vector], undefined: Mapping[str, Mask]) -> None:
        """Drop the rows with missing or infinite values.

        `undefined` marks NaNs that arithmetic made from present values, such as log(-1).
        """
        with np.errstate(all="ignore"):
            flawed = {
                name: value.values.reshape(self.rows, -1)
                for name, value in values.items()
                if not np.isfinite(value.values.sum())
            }
        missing = {name: np.isnan(matrix).any(axis=1) for name, matrix in flawed.items()}
        self.drop("missing", {name: rows & ~undefined.get(name, np.False_) for name, rows in missing.items()})
        self.drop("not_finite", {name: ~np.isfinite(matrix).all(axis=1) for name, matrix in flawed.items()})

    def drop_uninformative(
        self, effects: Mapping[str, Groups], factors: Mapping[str, Groups] | None = None, rule: GroupRule | None = None
    ) -> None:
        """Drop the groups that the rule marks, and singletons (Correia 2015). Dropping either can make more of both."""
        while self.used:
            lost = self._drop_by_rule(effects, factors or {}, rule) if rule else 0
            singletons = {}
            for name, groups in effects.items():
                sizes = groups.sizes if self.kept is None else groups.sum(1.0 * self.kept)
                if (sizes == 1).any():
                    singletons[name] = (sizes == 1)[groups.codes]
            lost += self.drop("singleton", singletons)
            if not lost:
                return

    def _drop_by_rule(self, effects: Mapping[str, Groups], factors: Mapping[str, Groups], rule: GroupRule) -> int:
        reason, marks = rule
        masks = {}
        for name, groups in {**effects, **factors}.items():
            marked = marks(groups, self.mask)
            # A factor with one level left would be no term at all. That is separation, and is refused as such.
            if name in effects or (~marked).sum() > 1:
                masks[name] = marked[groups.codes]
        return self.drop(reason, masks)
