"""Residual diagnostics, after R's plot.lm."""

from contextlib import suppress
from typing import Literal

import numpy as np

from regpress.analyses.base import only_fit
from regpress.analyses.inputs import Inputs
from regpress.expressions.vector import Floats
from regpress.figures.base import Canvas, WithAxes, reference_line
from regpress.figures.series import cloud
from regpress.figures.smooth import local_regression
from regpress.figures.theme import GREY, style
from regpress.models.estimators.families import FAMILIES
from regpress.models.fitting import estimated
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, ModelName, key
from regpress.text.inline import Text

Panel = Literal["fitted", "qq", "scale", "leverage"]
_AXES = {
    "fitted": ("Fitted value", "Residual"),
    "qq": ("Normal quantile", "Standardized residual"),
    "scale": ("Fitted value", "Root of |standardized residual|"),
    "leverage": ("Leverage", "Standardized residual"),
}


def normal_quantiles(count: int) -> Floats:
    """R's qnorm(ppoints(n))."""
    from scipy.special import ndtri

    shift = 3 / 8 if count <= 10 else 0.5
    return ndtri((np.arange(1, count + 1) - shift) / (count + 1 - 2 * shift))


class Residuals(WithAxes):
    """Diagnostic plots of a model's residuals."""

    model: ModelName = key(..., "The model.")
    panels: Many[Panel] = key(("fitted", "qq"), "Any of fitted, qq, scale and leverage.", min_length=1, max_length=4)

    def usual_height(self, inputs: Inputs) -> float:
        return (
            super().usual_height(inputs)
            if len(self.panels) == 1
            else self.width * (0.48 if len(self.panels) == 2 else 0.85)
        )

    def points(self, inputs: Inputs) -> dict[str, tuple[Floats, Floats]]:
        fit, (data, *_) = only_fit(inputs.fits(self.model), self.model), inputs.model_data(self.model)
        estimate = estimated(data)
        if not estimate.errors.any():
            raise Fault(
                "no_residuals",
                "{model} fits perfectly, so it has no residuals to draw; check its formula",
                model=self.model,
                at=self.model,
            )
        fitted, errors = data.y - estimate.residuals, estimate.errors
        is_linear = fit.family == "gaussian"
        leverage = np.zeros(len(errors)) if self.panels == ("fitted",) or data.endogenous else estimate.leverage()
        spread = (fit.statistics.get("sigma") or np.nan) if is_linear else 1.0
        standardized = errors / spread / np.sqrt(np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan))
        ordered = np.sort(standardized[np.isfinite(standardized)])
        if data.endogenous and "leverage" in self.panels:
            raise Fault(
                "leverage_with_instruments", "leverage is not defined with instruments; remove it from `panels`"
            )
        return {
            "fitted": (fitted, estimate.residuals) if is_linear else (FAMILIES[fit.family].link(fitted), errors),
            "qq": (normal_quantiles(len(ordered)), ordered),
            "scale": (fitted, np.sqrt(np.abs(standardized))),
            "leverage": (leverage, standardized),
        }

    def draw(self, canvas: Canvas) -> Text:
        points, panels = self.points(canvas.inputs), canvas.panels(len(self.panels), 2, share=False)
        names = dict(_AXES)
        if canvas.inputs.fits(self.model)[0].family != "gaussian":
            names["fitted"] = ("Linear predictor", "Pearson residual")
        for axes, name in zip(panels, self.panels):
            x, y = (values[np.isfinite(points[name]).all(axis=0)] for values in points[name])
            cloud(axes, x, y, GREY)
            axes.grid(True)
            if name == "qq":
                quartiles = np.transpose([(-0.6744897501960817, 0.6744897501960817), np.quantile(y, [0.25, 0.75])])
                axes.axline(*map(tuple, quartiles), color=style(0).color, linewidth=1.2)
            if name in ("fitted", "leverage"):
                reference_line(axes, "y", 0)
            if name in ("fitted", "scale"):
                with suppress(Fault):  # With a few distinct fitted values there is no trend to trace.
                    axes.plot(*local_regression(x, y, band=False)[:2], color=style(0).color, linewidth=1.2)
            if len(panels) > 1:
                self.adjust(axes)
                axes.set(xlabel=names[name][0], ylabel=names[name][1])
            else:
                self.finish(canvas, panels, *map(Text.literal, names[name]))
        return "Residual diagnostics for " + self.labelling(canvas.inputs).column(self.model)
