"""Chooses a place for each of many labels, so that they and their leader lines keep clear of each other.

Boxes are rows of x0, y0, x1 and y1. Leaders are rows of the x and y of their start, and then those of their end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats, Mask
from regpress.figures.drawing.measure import overlaps

# Each point of distance between a label and what it names costs 1.
COST_OF_CROSSING_A_LABEL = 150
_COST_OF_CROSSING_A_LEADER = 20
_COST_OF_NO_ROOM = 1000
# A label that costs this much more than it would alone chooses again, ahead of this many of its neighbours.
_TOLERATED_COST = 25
_NEIGHBOURS = 5
_MAX_RETRIES = 50


class LabelPlaces(NamedTuple):
    """The places that one label could take, and what each costs before the other labels are counted."""

    boxes: Floats
    leaders: Floats
    costs: Floats


@np.errstate(divide="ignore", invalid="ignore")
def passes_through(leaders: Floats, boxes: Floats) -> Mask:
    """Return whether each leader passes through each box (Liang and Barsky 1984)."""
    enters, leaves = np.zeros((len(leaders), len(boxes))), np.ones((len(leaders), len(boxes)))
    for side in (0, 1):
        start, end = leaders[:, [side]], leaders[:, [side + 2]]
        low, high = ((boxes[:, edge] - start) / (end - start) for edge in (side, side + 2))
        enters, leaves = np.maximum(enters, np.minimum(low, high)), np.minimum(leaves, np.maximum(low, high))
    return enters < leaves


def _straddles(leaders: Floats, others: Floats) -> Mask:
    """Return whether the ends of each of the others lie on opposite sides of the line along each leader."""
    x0, y0, x1, y1 = leaders.T[:, :, None]
    start, end = ((x1 - x0) * (others[:, at + 1] - y0) - (y1 - y0) * (others[:, at] - x0) for at in (0, 2))
    return start * end < 0


def _conflicts(boxes: Floats, leaders: Floats, other_boxes: Floats, other_leaders: Floats) -> Floats:
    """Return what the crossings between each of these labels and each of the others cost."""
    crossings = passes_through(leaders, other_boxes) | passes_through(other_leaders, boxes).T
    tangles = _straddles(leaders, other_leaders) & _straddles(other_leaders, leaders).T
    return COST_OF_CROSSING_A_LABEL * crossings + _COST_OF_CROSSING_A_LEADER * tangles


class _Placement:
    """The candidate that each label has taken, with its box, leader and cost. One that has none has only a cost."""

    def __init__(self, labels: Sequence[LabelPlaces]) -> None:
        self.labels = labels
        self.chosen: list[int | None] = [None] * len(labels)
        self.boxes = np.full((len(labels), 4), np.nan)
        self.leaders = self.boxes.copy()
        self.costs = np.full(len(labels), float(_COST_OF_NO_ROOM))

    def with_placed(self, indexes: Sequence[int]) -> "_Placement":
        """Return a copy in which these labels have left their places and chosen again, in turn."""
        result = _Placement(self.labels)
        kept = np.setdiff1d(np.arange(len(self.labels)), indexes)
        result.boxes[kept], result.leaders[kept] = self.boxes[kept], self.leaders[kept]
        result.costs[kept] = self.costs[kept]
        result.chosen = [None if index in indexes else choice for index, choice in enumerate(self.chosen)]
        for index in indexes:
            result._place(index)
        return result

    def _place(self, index: int) -> None:
        """Give a label its cheapest candidate that touches no other label, if there is one."""
        boxes, leaders, costs = self.labels[index]
        free = np.flatnonzero(np.isfinite(costs) & ~overlaps(boxes, self.boxes).any(axis=1))
        if len(free):
            conflicts = _conflicts(boxes[free], leaders[free], self.boxes, self.leaders).sum(axis=1)
            best = self.chosen[index] = int(free[(costs[free] + conflicts).argmin()])
            self.boxes[index], self.leaders[index], self.costs[index] = boxes[best], leaders[best], costs[best]

    def shares(self) -> Floats:
        """Return each label's share of the whole cost."""
        conflicts = _conflicts(self.boxes, self.leaders, self.boxes, self.leaders)
        np.fill_diagonal(conflicts, 0)
        return self.costs + conflicts.sum(axis=1) / 2


def chosen_places(labels: Sequence[LabelPlaces]) -> list[int | None]:
    """Return the candidate that each label takes, or None if it has no room.

    The labels choose in turn. Then each of those that fared worst chooses again ahead of its neighbours, and the
    result is kept if it costs less in all.
    """
    placement = _Placement(labels).with_placed(range(len(labels)))
    shares = placement.shares()
    alone = np.array([min(label.costs.min(), _COST_OF_NO_ROOM) for label in labels])
    anchors = np.array([label.leaders[0, :2] for label in labels])
    tries = np.zeros(len(labels), dtype=int)
    # Among hundreds of labels a retry is slow and gains little.
    for _ in range(min(_MAX_RETRIES, _MAX_RETRIES**2 // max(len(labels), 1))):
        excess = (shares - alone) / (1 + tries) ** 2
        if (shares - alone).max(initial=0) < _TOLERATED_COST:
            break
        worst = int(excess.argmax())
        tries[worst] += 1
        middles = (placement.boxes[:, :2] + placement.boxes[:, 2:]) / 2
        nearest = np.argsort(np.hypot(*(middles - anchors[worst]).T), kind="stable")
        neighbours = nearest[nearest != worst][: _NEIGHBOURS + tries[worst] - 1]
        retried = placement.with_placed([worst, *np.roll(neighbours, tries[worst] - 1)])
        if (new_shares := retried.shares()).sum() < shares.sum():
            placement, shares = retried, new_shares
    return placement.chosen
