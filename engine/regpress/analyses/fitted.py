"""`kind: fitted`."""

from dataclasses import replace

import numpy as np

from regpress.analyses.base import Analysis
from regpress.analyses.columns import check_names, numbers
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.rows import InputRows
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import Floats
from regpress.models.estimate import LinearEstimate
from regpress.models.fitting import estimated
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.models.results.response import RELATIVE_QUANTITIES
from regpress.models.sample.inputs import sample_inputs
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice, Warn
from regpress.notices.phrases import listed
from regpress.spec.parts import ModelName, key

_RESULTS = ("fitted", "residual", "leverage", "cooks_distance")


class Fitted(Analysis):
    """A model's dataset with its fitted values, residuals and influence; missing in the rows that it left out."""

    model: ModelName = key(..., "The model. Each group of a `split` fills its own rows.")

    def rows(self, inputs: Inputs) -> Frame:
        fits = inputs.fits(self.model)
        samples = inputs.model_data(self.model)
        frame = inputs.frame(str(samples[0].model.data))
        check_names(frame.columns, _RESULTS)
        results = {name: np.full(frame.rows, np.nan) for name in _RESULTS}
        is_filled = np.zeros(frame.rows, dtype=bool)
        for fit, data in zip(fits, samples):
            if is_filled[data.rows].any():
                raise Fault(
                    "several_fits",
                    "{name} has several fits of the same rows; name one of {fits}",
                    name=self.model,
                    fits=listed(fit.name for fit in fits),
                    at=self.model,
                )
            is_filled[data.rows] = True
            for name, values in _row_results(fit, data, inputs.warn).items():
                results[name][data.rows] = values
        return replace(frame.with_columns(frame.columns | numbers(results)), provenance=Provenance())


def _row_results(fit: Fit, data: ModelData, warn: Warn) -> dict[str, Floats]:
    """Return the columns of `_RESULTS` that the fit's estimator can give."""
    estimate = estimated(data)
    if estimate.fitted is not None:
        return {"fitted": estimate.fitted, "residual": data.y - estimate.fitted}
    if not isinstance(estimate, LinearEstimate):
        return _from_predictions(fit, data)
    results = {"fitted": data.y - estimate.residuals, "residual": estimate.residuals}
    try:
        leverage = estimate.leverage()
    except Fault as fault:
        if fault.notices[0].code != "leverage_too_many_levels":
            raise
        warn(
            Notice(
                "no_leverage",
                "{fit} has too many levels in several fixed effects for leverage and Cook's distance, which are left "
                "missing; to have them, absorb fewer effects",
                fit=fit.name,
            )
        )
        return results
    results["leverage"] = leverage
    if not estimate.first_stages:
        # Cook (1977). A row with a leverage of 1 decides a coefficient alone, and has no distance.
        room = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
        parameters = round(leverage.sum())
        results["cooks_distance"] = (estimate.pearson / room) ** 2 * leverage / (estimate.dispersion * parameters)
    return results


def _from_predictions(fit: Fit, data: ModelData) -> dict[str, Floats]:
    predictor = Predictor(fit, "response")
    if predictor.outcomes:
        raise Fault(
            "fitted_has_levels",
            "{fit} fits a probability for each level of {outcome}; for those, use `kind: predictions` with "
            "`new_data: {data}`",
            fit=fit.name,
            outcome=fit.outcome,
            data=fit.data,
        )
    matrix = InputRows(fit.design, sample_inputs(data, fit.design), len(data.y)).matrix({})
    fitted = predictor.drawn(predictor.values[None], matrix)[0, :, 0]
    # A relative risk is not on the outcome's scale.
    return (
        {"fitted": fitted}
        if predictor.quantity in RELATIVE_QUANTITIES
        else {"fitted": fitted, "residual": data.y - fitted}
    )
