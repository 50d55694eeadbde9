"""The rows of a survival analysis: how long each was followed, and how that ended."""

from dataclasses import dataclass, replace

import numpy as np

from regpress.expressions.functions.survival import time_ranks
from regpress.expressions.vector import Floats, Ints, Mask, Vector
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, quoted

MAX_CAUSES = 20


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Each row is at risk after its `start`, up to and including its `time`.

    Times that should count as tied must be equal: see `merge_near_ties`.
    """

    time: Floats
    # 0 for a censored row, and otherwise the number of its event's cause, from 1.
    status: Floats
    # Minus infinity for a row that is at risk from the beginning.
    start: Floats
    weights: Floats
    # False if a weight of 2 counts as two rows.
    has_sampling_weights: bool = False

    @classmethod
    def of(cls, time: Floats, status: Floats, start: Floats | None = None) -> "FollowUp":
        """Return unweighted rows."""
        return cls(time, status, np.full(len(time), -np.inf) if start is None else start, np.ones(len(time)))

    def take(self, rows: Ints | Mask) -> "FollowUp":
        return replace(
            self, time=self.time[rows], status=self.status[rows], start=self.start[rows], weights=self.weights[rows]
        )

    def at_risk(self, times: Floats) -> Floats:
        """Return the summed weights of the rows at risk at each of these times.

        At the earliest `start`, those are the rows that start then.
        """
        is_earliest = times == self.start.min()
        not_yet_in = self._weight_from(self.start, np.where(is_earliest, np.nextafter(times, np.inf), times))
        return np.maximum(self._weight_from(self.time, times) - not_yet_in, 0)

    def _weight_from(self, values: Floats, limits: Floats) -> Floats:
        """Return, for each limit, the summed weights of the rows whose value is at least that."""
        order = np.argsort(values)
        sums = np.append(self.weights[order][::-1].cumsum()[::-1], 0)
        return sums[np.searchsorted(values[order], limits)]


def merge_near_ties(times: Floats) -> Floats:
    """Return the times, with those that differ only by rounding set to the earliest of them."""
    merged = times.copy()
    is_known = np.isfinite(times)
    if is_known.any():
        ranks = time_ranks(times[is_known])
        earliest = np.full(ranks.max() + 1, np.inf)
        np.minimum.at(earliest, ranks, times[is_known])
        merged[is_known] = earliest[ranks]
    return merged


def read_status(name: str, event: Vector) -> tuple[Floats, list[str]]:
    """Return each row's status, as `FollowUp` holds it, and the names of the causes if they compete.

    `event` has no missing values. One that only tells an event from censoring has no causes.
    """
    if event.is_categorical and not event.value_labels:
        status, causes = _status_from_levels(name, event.trusted())
        causes = causes if len(causes) > 1 else []
    else:
        status, causes = _status_from_codes(name, event)
    if len(causes) > MAX_CAUSES:
        raise Fault(
            "too_many_causes",
            "{event} has {count:,} causes and the limit is {limit}; merge some with case_when()",
            event=name,
            count=len(causes),
            limit=MAX_CAUSES,
        )
    return status, causes


def _status_from_levels(name: str, event: Vector) -> tuple[Floats, list[str]]:
    named = [level for level in event.levels if level.casefold() in ("censored", "censor")]
    if not named and event.kind == "text":
        raise Fault(
            "censoring_unknown",
            "it is unclear which of {levels} is censoring; write a condition for the event, such as `{event} == "
            "LEVEL`, or for competing risks list the levels under the dataset's `factors`, with censoring first",
            levels=listed(map(quoted, event.levels), 6),
            event=name,
        )
    censored = (named or event.levels)[0]
    causes = [level for level in event.levels if level != censored]
    return event.relevelled([censored, *causes]).values, causes


def _status_from_codes(name: str, event: Vector) -> tuple[Floats, list[str]]:
    codes = event.numbers()
    used, first_rows, positions = np.unique(codes, return_index=True, return_inverse=True)
    if set(used) <= {0, 1}:
        return codes, []
    # As in R's Surv().
    if set(used) <= {1, 2}:
        return codes - 1, []
    if used[0] != 0 or (used % 1).any():
        raise Fault(
            "not_an_event",
            "{event} must be 0 for a censored row, and 1 for an event or a whole number for each cause; write a "
            "condition, such as `{event} == 1`, or a factor whose first level is censoring",
            event=name,
        )
    return 1.0 * positions, [str(text) for text in event.as_labels().take(first_rows[1:]).texts()]
