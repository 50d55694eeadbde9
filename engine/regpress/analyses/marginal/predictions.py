"""`kind: predictions`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from regpress.analyses.base import NamedFit
from regpress.analyses.columns import Columns
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.common import Marginal
from regpress.analyses.marginal.estimation import Estimation
from regpress.analyses.marginal.new_observation import error_variance
from regpress.analyses.marginal.pooled import pooled_predictions
from regpress.analyses.marginal.provenance import described
from regpress.analyses.marginal.targets import Estimand
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats
from regpress.models.results.fit import Fit
from regpress.models.rubin import Pooled
from regpress.notices.faults import Fault
from regpress.spec.parts import key


class Predictions(Marginal):
    """The fitted outcome as chosen columns vary, or in the rows of new data."""

    pooling = "each_imputation"
    intervals: Literal["delta", "simulation", "prediction"] = key(  # type: ignore[assignment]
        "delta", "For the mean, by the delta method or by simulation; or for a new observation."
    )

    def check(self) -> None:
        super().check()
        if self.intervals == "prediction" and self.is_averaged:
            raise Fault(
                "averaged_prediction_interval",
                "`intervals: prediction` is for one new observation, not an average; "
                "give its values with `at`, `over` or `new_data`, and no `average`",
            )

    def estimation(self, fit: Fit, inputs: Inputs) -> Estimation:
        estimation = super().estimation(fit, inputs)
        if self.intervals == "prediction":
            return replace(estimation, error_variance=error_variance(fit))
        return estimation

    def estimands(self, estimation: Estimation, fits: Sequence[Fit]) -> list[Estimand]:
        return [Estimand()]

    def finished(self, columns: Columns, estimation: Estimation) -> Columns:
        estimation.report_inestimable("", has_estimates=not columns["estimate"].missing.all())
        return columns

    def pooled_inference(self, pooled: Pooled, rows: Frame, fit: Fit) -> dict[str, Floats]:
        return pooled_predictions(pooled, fit, self.scale)

    def described(self, frame: Frame, fits: list[NamedFit], varied: list[str]) -> Frame:
        interval = "prediction" if self.intervals == "prediction" else "confidence"
        return described(frame, fits, varied=varied, scale=self.scale, interval=interval)
