"""`kind: predictions`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from regpress.analyses.base import NamedFit
from regpress.analyses.columns import INFERENCE, Columns, numbers
from regpress.analyses.grid import as_inputs, described_input, values_at
from regpress.analyses.inputs import Inputs
from regpress.analyses.marginal.common import Marginal
from regpress.analyses.marginal.comparisons import SCALES, Comparison, common_comparison, transformed, usual_comparison
from regpress.analyses.marginal.estimation import Estimation
from regpress.analyses.marginal.new_observation import error_variance
from regpress.analyses.marginal.pooled import pooled_predictions
from regpress.analyses.marginal.provenance import described
from regpress.analyses.marginal.targets import Estimand
from regpress.data.frame import Frame
from regpress.expressions.scope import Scope
from regpress.expressions.vector import Floats
from regpress.models.links import LOG
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.models.rubin import Pooled
from regpress.notices.faults import Fault
from regpress.spec.parts import Word, key


class Predictions(Marginal):
    """The fitted outcome as chosen columns vary, or in the rows of new data."""

    pooling = "each_imputation"
    intervals: Literal["delta", "simulation", "prediction"] = key(  # type: ignore[assignment]
        "delta", "For the mean, by the delta method or by simulation; or for a new observation."
    )
    relative_to: dict[Word, Word] = key(
        {}, "A value by column. Each prediction is compared with the one that has these values instead."
    )
    comparison: Comparison | None = key(
        None, "With `relative_to`. By default a ratio under a log link, an odds ratio for a logit, else a difference."
    )

    def check(self) -> None:
        super().check()
        self.check_effect("comparison", self.relative_to, "goes with `relative_to`")
        if self.intervals == "prediction" and self.relative_to:
            raise Fault(
                "relative_prediction_interval",
                "`intervals: prediction` is for one new observation, not a comparison; remove it or `relative_to`",
            )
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
        if not self.relative_to:
            return [Estimand()]
        baseline: Columns = {}
        for name, word in self.relative_to.items():
            scope = Scope(params=estimation.inputs.params)
            baseline[name] = values_at(name, [word], described_input(name, [estimation.fit]), scope)
            if len(baseline[name]) > 1:
                raise Fault(
                    "several_references", "`relative_to` takes one value of {name}; give one", name=name, at=word
                )
        link = SCALES[self._comparison(estimation.fit)]
        return [Estimand(baseline=as_inputs(baseline, estimation.fit.design), link=link)]

    def _comparison(self, fit: Fit) -> Comparison:
        predictor = Predictor(fit, self.scale)
        comparison = self.comparison or usual_comparison(predictor)
        is_undefined = comparison == "odds_ratio" and predictor.bounds != (0, 1)
        if is_undefined or (comparison == "ratio" and self.scale == "link"):
            raise Fault(
                "undefined_comparison",
                "`comparison: {comparison}` is for {needed}, which these predictions are not; remove it",
                comparison=comparison,
                needed="probabilities" if is_undefined else "values on the outcome's scale",
            )
        return comparison

    def finished(self, columns: Columns, estimation: Estimation) -> Columns:
        estimation.report_inestimable("", has_estimates=not columns["estimate"].missing.all())
        if not self.gives_ratios(estimation.fit):
            return columns
        return columns | numbers(transformed({name: columns[name].values for name in INFERENCE}, LOG))

    def gives_ratios(self, fit: Fit) -> bool:
        return bool(self.relative_to) and self._comparison(fit) != "difference"

    def pooled_inference(self, pooled: Pooled, rows: Frame, fit: Fit) -> dict[str, Floats]:
        if not self.relative_to:
            return pooled_predictions(pooled, fit, self.scale)
        results = super().pooled_inference(pooled, rows, fit)
        return transformed(results, LOG) if self.gives_ratios(fit) else results

    def described(self, frame: Frame, fits: list[NamedFit], varied: list[str]) -> Frame:
        interval = "prediction" if self.intervals == "prediction" else "confidence"
        frame = described(frame, fits, varied=varied, scale=self.scale, interval=interval)
        if not self.relative_to:
            return frame
        comparison = common_comparison(self._comparison(fit) for _, fit in fits)
        return frame.with_provenance(comparison=comparison, notes=[f"analyses.estimates_are_{comparison}s"])
