"""The Kaplan-Meier estimate."""

from dataclasses import dataclass

import numpy as np

from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns
from regpress.models.results.inference import critical_value

CONFIDENCE = 0.95


@dataclass(frozen=True)
class KaplanMeier(Stat):
    """From x and `event`, the share that survives each time, as survival::survfit gives it.

    Its interval is Greenwood's on the log scale, cut off at 1. `censored` counts those who left at each time.
    """

    band: bool = True

    def compute(self, columns: Columns, context: Context) -> Columns:
        times, members, leaving = np.unique(columns["x"], return_inverse=True, return_counts=True)
        events = np.bincount(members, columns["event"])
        at_risk = leaving[::-1].cumsum()[::-1]
        survival = np.cumprod(1 - events / at_risk)
        result = {"x": times, "y": survival, "censored": leaving - events}
        if self.band:
            with np.errstate(divide="ignore", invalid="ignore"):
                greenwood = np.cumsum(events / (at_risk * (at_risk - events)))
                margin = np.where(survival > 0, critical_value(np.inf, CONFIDENCE) * np.sqrt(greenwood), np.nan)
            result["ymin"] = survival * np.exp(-margin)
            result["ymax"] = np.minimum(survival * np.exp(margin), 1)
        start = {"x": times[0] if context.x.is_log else min(times[0], 0), "y": 1, "ymin": 1, "ymax": 1, "censored": 0}
        return {name: np.append(start[name], values) for name, values in result.items()}
