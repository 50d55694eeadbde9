"""Residual diagnostics, after R's plot.lm."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from regpress.analyses.base import only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, number
from regpress.figures.base import WithAxes
from regpress.figures.geoms.lines import Lines
from regpress.figures.geoms.points import Points
from regpress.figures.geoms.rules import Sloped
from regpress.figures.layer import Layer
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY
from regpress.figures.plot import Arrangement, Plot
from regpress.figures.stats.smooth import Smoother
from regpress.figures.variables import Axis, Variable
from regpress.models.fitting import linear_estimate
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, ModelName, key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

PanelName = Literal["fitted", "qq", "scale", "leverage"]
_UPPER_QUARTILE_OF_NORMAL = 0.6744897501960817


class _Cloud(NamedTuple):
    """One panel's points, with the catalogue's names for its axes."""

    x: Floats
    y: Floats
    x_name: str
    y_name: str


def normal_quantiles(count: int) -> Floats:
    """R's qnorm(ppoints(n))."""
    from scipy.special import ndtri

    shift = 3 / 8 if count <= 10 else 0.5
    return ndtri((np.arange(1, count + 1) - shift) / (count + 1 - 2 * shift))


def _line_through_quartiles(values: Floats) -> Layer:
    """R's qqline()."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    line = {"intercept": (lower + upper) / 2, "slope": (upper - lower) / (2 * _UPPER_QUARTILE_OF_NORMAL)}
    return Layer(Sloped(), {name: Variable.of(value) for name, value in line.items()}, role="summary")


class Residuals(WithAxes):
    """Diagnostic plots of a model's residuals."""

    model: ModelName = key(..., "The model.")
    panels: Many[PanelName] = key(
        ("fitted", "qq"), "Any of fitted, qq, scale and leverage.", min_length=1, max_length=4
    )

    def _clouds(self, inputs: Inputs) -> dict[str, _Cloud]:
        fit = only_fit(inputs.fits(self.model), self.model)
        data = inputs.model_data(self.model)[0]
        estimate = linear_estimate(data, "a residual plot")
        pearson = estimate.pearson
        if not pearson.any():
            raise Fault(
                "no_residuals",
                "{model} fits perfectly, so it has no residuals to draw; check its formula",
                model=self.model,
                at=self.model,
            )
        if data.endogenous and "leverage" in self.panels:
            raise Fault(
                "leverage_with_instruments", "leverage is not defined with instruments; remove it from `panels`"
            )
        fitted = data.y - estimate.residuals
        needs_leverage = self.panels != ("fitted",) and not data.endogenous
        leverage = estimate.leverage() if needs_leverage else np.zeros(len(pearson))
        if fit.estimator.is_linear:
            spread = fit.statistics.get("sigma") or np.nan
            first = _Cloud(fitted, estimate.residuals, "fitted_value", "residual")
        else:
            spread = 1.0
            first = _Cloud(estimate.predictor, pearson, "linear_predictor", "pearson_residual")
        standardized = pearson / spread / np.sqrt(np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan))
        ordered = np.sort(standardized[np.isfinite(standardized)])
        return {
            "fitted": first,
            "qq": _Cloud(normal_quantiles(len(ordered)), ordered, "normal_quantile", "standardized_residual"),
            "scale": _Cloud(first.x, np.sqrt(np.abs(standardized)), first.x_name, "root_residual"),
            "leverage": _Cloud(leverage, standardized, "leverage", "standardized_residual"),
        }

    def _panel(self, name: str, cloud: _Cloud, description: Text, inputs: Inputs) -> Plot:
        is_defined = np.isfinite(cloud.x) & np.isfinite(cloud.y)
        frame = Frame({cloud.x_name: number(cloud.x[is_defined]), cloud.y_name: number(cloud.y[is_defined])})
        rows = self.rows_of(frame, inputs, x=cloud.x_name, y=cloud.y_name)
        mapping = rows.mapped(x=cloud.x_name, y=cloud.y_name)
        layers = [Layer(Points(), mapping, color=GREY)]
        if name == "qq" and is_defined.any():
            layers.append(_line_through_quartiles(cloud.y))
        if name in ("fitted", "leverage"):
            layers.append(fixed_guide("y", 0))
        if name in ("fitted", "scale"):
            layers.append(Layer(Lines(), mapping, Smoother("loess", band=False, is_optional=True), role="summary"))
        x = Axis(phrase(f"figures.{cloud.x_name}"))
        y = Axis(phrase(f"figures.{cloud.y_name}"))
        plot = self.finished(Plot(tuple(layers), description, x, y), rows)
        if len(self.panels) == 1:
            return plot
        # One label cannot suit panels that show different things.
        return replace(plot, x=replace(plot.x, title=x.title), y=replace(plot.y, title=y.title))

    def plot(self, inputs: Inputs) -> Plot | Arrangement:
        for name in ("x_label", "y_label"):
            self.check_effect(name, len(self.panels) == 1, "suits a single entry of `panels`")
        clouds = self._clouds(inputs)
        fit = inputs.fits(self.model)[0]
        labels = Labels({**inputs.labels, **self.labels}, fit.labels)
        model = labels.get(self.model) or phrase("figures.model_of", outcome=labels.expression(fit.outcome))
        description = phrase("figures.diagnostics", model=model)
        plots = tuple(self._panel(name, clouds[name], description, inputs) for name in self.panels)
        if len(plots) == 1:
            return plots[0]
        return Arrangement(plots, 2, description, height=self.width * (0.48 if len(plots) == 2 else 0.85))
