"""The Kaplan-Meier estimate."""

from dataclasses import dataclass

import numpy as np

from regpress.analyses.survival.curves import kaplan_meier
from regpress.analyses.survival.follow_up import FollowUp
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns

CONFIDENCE = 0.95


@dataclass(frozen=True)
class KaplanMeier(Stat):
    """From x and `event`, the share that survives each time, as survival::survfit gives it.

    Its interval is Greenwood's on the log scale, cut off at 1. `censored` counts those who left at each time.
    """

    band: bool = True

    def compute(self, columns: Columns, context: Context) -> Columns:
        curve = kaplan_meier(FollowUp.of(columns["x"], columns["event"]))
        times = curve.time
        result = {"x": times, "y": curve.estimate, "censored": curve.censored}
        if self.band:
            result["ymin"], result["ymax"] = curve.interval(CONFIDENCE)
        start = {"x": times[0] if context.x.is_log else min(times[0], 0), "y": 1, "ymin": 1, "ymax": 1, "censored": 0}
        return {name: np.append(start[name], values) for name, values in result.items()}
