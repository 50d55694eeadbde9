"""Finds the few values that lie so far from the others that an axis should not stretch to them."""

import numpy as np

from regpress.expressions.vector import Floats

_MIN_WITH_OUTLIERS = 15


def fences(values: Floats) -> tuple[float, float] | None:
    """Return the bounds beyond which a few values lie so far off that the others would fill under a third of the axis.

    Return None if there are no such values.
    """
    few = max(len(values) // 50, 1)
    if len(values) < _MIN_WITH_OUTLIERS:
        return None
    low, high = np.partition(values, [few, -few - 1])[[few, -few - 1]]
    reach = 2 * (high - low)
    near = values[(values >= low - reach) & (values <= high + reach)]
    return (low - reach, high + reach) if 0 < 3 * np.ptp(near) < np.ptp(values) else None
