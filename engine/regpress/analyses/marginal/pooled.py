"""The tests and intervals of predictions that are pooled over imputations."""

from typing import Literal

import numpy as np

from regpress.analyses.columns import inference
from regpress.analyses.marginal.ranges import ValueRange
from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.results.inference import infer
from regpress.models.results.prediction import Predictor
from regpress.models.results.response import RELATIVE_QUANTITIES
from regpress.models.rubin import Pooled


def pooled_predictions(pooled: Pooled, fit: Fit, scale: Literal["response", "link"]) -> dict[str, Floats]:
    """Return the columns of `INFERENCE`. Intervals stay within the predictions' range, and a ratio is tested at 1."""
    estimates, std_errors, df, _ = pooled
    predictor, confidence = Predictor(fit, scale), fit.confidence
    within = ValueRange(*predictor.bounds)
    columns = inference(estimates, std_errors, df, confidence, 0.0 if within.low < 0 < within.high else np.nan)
    if predictor.quantity in RELATIVE_QUANTITIES:
        of_logarithm = infer(np.log(estimates), std_errors / estimates, df, confidence)
        columns |= {"statistic": of_logarithm.statistic, "p_value": of_logarithm.p_value}
    return columns | {end: within.moved(estimates, columns[end] - estimates) for end in ("conf_low", "conf_high")}
