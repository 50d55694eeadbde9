"""The Kaplan-Meier estimate, and cumulative incidence."""

from dataclasses import dataclass

import numpy as np

from regpress.analyses.survival.curves import cumulative_incidence, kaplan_meier
from regpress.analyses.survival.follow_up import FollowUp
from regpress.figures.stats.base import Context, Stat
from regpress.figures.variables import Columns

CONFIDENCE = 0.95


@dataclass(frozen=True)
class SurvivalCurve(Stat):
    """From x and `event`, the share that survives each time, as survival::survfit gives it.

    Its interval is on the log scale, cut off at 1. `censored` counts those who left at each time.
    """

    band: bool = True
    # Whether it gives the cumulative incidence of `event` 1 instead, with which `event` 2 competes.
    is_incidence: bool = False
    # Whether it gives the column `at_risk` too, for a table under the axis.
    at_risk: bool = False
    # Whether the series of a panel are the same rows, with a different cause in each.
    colors_are_causes: bool = False

    def compute(self, columns: Columns, context: Context) -> Columns:
        rows = FollowUp.of(columns["x"], columns["event"])
        curve = cumulative_incidence(rows, 1) if self.is_incidence else kaplan_meier(rows)
        times = curve.time
        result = {"x": times, "y": curve.estimate, "censored": curve.censored}
        if self.band:
            result["ymin"], result["ymax"] = curve.interval(CONFIDENCE)
        if self.at_risk:
            result["at_risk"] = rows.at_risk(times)
        start = {"x": times[0] if context.x.is_log else min(times[0], 0), "censored": 0, "at_risk": len(rows.time)}
        return {name: np.append(start.get(name, curve.initial), values) for name, values in result.items()}
