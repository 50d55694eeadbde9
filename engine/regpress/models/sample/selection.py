"""Chooses a model's rows once, and counts the others by reason."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.vector import Floats, Mask, Vector

REASONS = {
    "outside_subset": "outside the subset",
    "missing": "missing",
    "not_finite": "not finite",
    "zero_weight": "of zero weight",
    "outside_common_sample": "outside the common sample",
    "all_zero": "in groups whose outcome is all zero",
    "singleton": "fixed-effect singletons",
}
_CHOSEN = ("outside_subset", "outside_common_sample")


@dataclass(frozen=True)
class Sample:
    rows_read: int
    rows_used: int
    dropped: dict[str, int] = field(default_factory=dict)
    # The variables behind each reason.
    causes: dict[str, list[str]] = field(default_factory=dict)
    # Fingerprints of the rows asked for, and of those left once unusable values are gone.
    subset: str = ""
    complete: str = ""

    def report(self) -> str:
        """What was lost, leaving aside what the spec asked to leave out."""
        lost = {reason: count for reason, count in self.dropped.items() if reason not in _CHOSEN}
        parts = [
            f"{count:,} {REASONS[reason].removesuffix('s' * (count == 1))}"
            + (f" ({', '.join(self.causes[reason])})" if reason in self.causes else "")
            for reason, count in lost.items()
        ]
        total = sum(lost.values())
        return f"dropped {total:,} of {self.rows_used + total:,} rows: {'; '.join(parts)}" if lost else ""


class Selection:
    """The rows still in the running. `kept` is None while that is all of them."""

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
        return "all" if self.kept is None else hashlib.sha256(np.packbits(self.kept).tobytes()).hexdigest()[:16]

    def drop(self, reason: str, culprits: Mapping[str, Mask | np.bool_]) -> int:
        hits = {name: hit for name, rows in culprits.items() if (hit := rows & self.mask).any()}
        if not hits:
            return 0
        lost = np.any(list(hits.values()), axis=0)
        self.kept = self.mask & ~lost
        self.dropped[reason] = self.dropped.get(reason, 0) + int(lost.sum())
        if any(hits):
            self.causes[reason] = list(dict.fromkeys([*self.causes.get(reason, []), *filter(None, hits)]))
        return int(lost.sum())

    def drop_unusable(self, values: Mapping[str, Vector], undefined: Mapping[str, Mask]) -> None:
        """`undefined` marks NaNs that arithmetic made from present values, such as log(-1)."""
        with np.errstate(all="ignore"):
            flawed = {n: v.values.reshape(self.rows, -1) for n, v in values.items() if not np.isfinite(v.values.sum())}
        self.drop("missing", {n: np.isnan(v).any(axis=1) & ~undefined.get(n, np.False_) for n, v in flawed.items()})
        self.drop("not_finite", {name: ~np.isfinite(matrix).all(axis=1) for name, matrix in flawed.items()})

    def drop_uninformative(self, effects: Mapping[str, Groups], counts: Floats | None) -> None:
        """Singletons (Correia 2015) and, for counts, all-zero groups. Dropping either can make more of both."""
        while self.used:
            lost = 0
            if counts is not None:
                positive = 1.0 * (self.mask & (counts > 0))
                lost = self.drop("all_zero", _rows_in_groups(effects, [g.sum(positive) == 0 for g in effects.values()]))
            sizes = [g.sizes if self.kept is None else g.sum(1.0 * self.kept) for g in effects.values()]
            if not lost + self.drop("singleton", _rows_in_groups(effects, [size == 1 for size in sizes])):
                return


def _rows_in_groups(effects: Mapping[str, Groups], flags: Sequence[Mask]) -> dict[str, Mask]:
    return {name: flagged[groups.codes] for (name, groups), flagged in zip(effects.items(), flags) if flagged.any()}
