"""Counts concordant pairs in n log n steps."""

import numpy as np

from regpress.expressions.vector import Floats, Ints


def ordered_pairs(ranks: Ints, as_earlier: Floats, as_later: Floats) -> float:
    """Return the sum over all pairs of the earlier item's weight times the later's, signed by the change in rank.

    Two ranks are compared at the highest bit in which they differ. The items are parted by one bit after another,
    keeping their order, so those that agree in all higher bits are always neighbours.
    """
    total = 0.0
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        is_high = (ranks >> bit) & 1 == 1
        prefixes = ranks >> (bit + 1)
        starts_run = np.diff(prefixes, prepend=-1) != 0
        run_starts = np.flatnonzero(starts_run)[np.cumsum(starts_run) - 1]
        for earlier, later, sign in ((~is_high, is_high, 1), (is_high, ~is_high, -1)):
            before = np.concatenate([[0.0], np.cumsum(as_earlier * earlier)])
            total += sign * float((before[:-1] - before[run_starts]) @ (as_later * later))
        order = np.concatenate([np.flatnonzero(~is_high), np.flatnonzero(is_high)])
        ranks = ranks[order]
        as_earlier = as_earlier[order]
        as_later = as_later[order]
    return total
