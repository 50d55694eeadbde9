"""One order for rows that each fit lists in its own."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def merged_order(lists: Iterable[Sequence[T]]) -> list[T]:
    """Return every item once. A new one goes just before the item that follows it in its own list, or else last."""
    order: list[T] = []
    for items in lists:
        following = len(order)
        for item in reversed(items):
            if item not in order:
                order.insert(following, item)
            following = order.index(item)
    return order
