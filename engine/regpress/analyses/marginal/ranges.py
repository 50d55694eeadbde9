"""Keeps an interval within the range of what it estimates."""

import math
from typing import NamedTuple

import numpy as np

from regpress.expressions.vector import Floats
from regpress.models.links import LOGIT


class ValueRange(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def moved(self, values: Floats, steps: Floats) -> Floats:
        """Return the values plus the steps, which are taken on a logit or log scale to stay in the range."""
        above, below = values - self.low, self.high - values
        if math.isfinite(self.low) and math.isfinite(self.high):
            width = self.high - self.low
            moved = self.low + width * LOGIT.mean(np.log(above / below) + steps * width / (above * below))
        elif math.isfinite(self.low):
            moved = self.low + above * np.exp(steps / above)
        elif math.isfinite(self.high):
            moved = self.high - below * np.exp(-steps / below)
        else:
            return values + steps
        is_inside = (above > 0) & (below > 0)
        return np.where(is_inside, moved, np.clip(values + steps, self.low, self.high))
