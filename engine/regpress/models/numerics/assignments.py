"""The ways in which an experiment could have assigned its arms: every one, or a seeded sample of them."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from regpress.expressions.groups import Groups
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Ints


def assignment_count(arms: Groups, blocks: Groups, most: int) -> int | None:
    """Return how many assignments keep the arms' sizes in each block, or None if there are more than `most`."""

    def log_factorials(sizes: Ints) -> float:
        return math.fsum(math.lgamma(size + 1) for size in sizes.tolist())

    logarithm = log_factorials(blocks.sizes) - log_factorials(blocks.crossed(arms).sizes)
    return round(math.exp(logarithm)) if logarithm < math.log(most + 0.5) else None


def _arrangements(arms: Ints) -> Ints:
    """Return every distinct order of these codes, one to a row."""
    distinct, sizes = np.unique(arms, return_counts=True)
    commonest = distinct[sizes.argmax()]
    others = arms[arms != commonest]
    if not len(others):
        return arms[None]
    places = np.array(list(combinations(range(len(arms)), len(others))))
    orders = _arrangements(others)
    found = np.full((len(places), len(orders), len(arms)), commonest, dtype=arms.dtype)
    np.put_along_axis(found, places[:, None, :], orders[None], axis=2)
    return found.reshape(-1, len(arms))


def all_assignments(arms: Groups, blocks: Groups, at_once: int) -> Iterator[Ints]:
    """Yield every assignment, in batches of `at_once` rows. A row holds each unit's arm."""
    codes = arms.codes.astype(np.min_scalar_type(arms.count))
    varied = [(units, _arrangements(codes[units])) for units in blocks.rows() if np.ptp(codes[units])]
    total = math.prod(len(orders) for _, orders in varied)
    for start in range(0, total, at_once):
        numbers = np.arange(start, min(start + at_once, total))
        batch = np.tile(arms.codes, (len(numbers), 1))
        for units, orders in varied:
            numbers, choices = np.divmod(numbers, len(orders))
            batch[:, units] = orders[choices]
        yield batch


def random_assignments(arms: Groups, blocks: Groups, at_once: int, *, draws: int, seed: int) -> Iterator[Ints]:
    """Yield random assignments, in batches as `all_assignments` does. The draws do not depend on the batches' size."""
    generator = np.random.Generator(Stream.independent(seed).generator)
    block_of_place = blocks.codes[blocks.order]
    arm_of_place = arms.codes[blocks.order]
    place_of_unit = np.argsort(blocks.order)
    for start in range(0, draws, at_once):
        keys = block_of_place + generator.random((min(at_once, draws - start), len(arms.codes))) / 2
        yield arm_of_place[np.argsort(keys, axis=1)[:, place_of_unit]]
