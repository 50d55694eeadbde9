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


class _PanelPoints(NamedTuple):
    """One panel's points, with the catalogue's names for its axes."""

    x: Floats
    y: Floats
    x_name: str
    y_name: str


def normal_quantiles(count: int) -> Floats:
    """Return the normal quantiles of a Q-Q plot, as R's qnorm(ppoints(n))."""
    from scipy.special import ndtri

    shift = 3 / 8 if count <= 10 else 0.5
    return ndtri((np.arange(1, count + 1) - shift) / (count + 1 - 2 * shift))


def _line_through_quartiles(values: Floats) -> Layer:
    """Return the reference line of a Q-Q plot, as R's qqline()."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    line = {"intercept": (lower + upper) / 2, "slope": (upper - lower) / (2 * _UPPER_QUARTILE_OF_NORMAL)}
    return Layer(Sloped(), {name: Variable.of(value) for name, value in line.items()}, role="summary")


class Residuals(WithAxes):
    """Diagnostic plots of a model's residuals."""

    model: ModelName = key(..., "The model.")
    panels: Many[PanelName] = key(
        ("fitted", "qq"), "Any of fitted, qq, scale and leverage.", min_length=1, max_length=4
    )

    def _points_by_panel(self, inputs: Inputs) -> dict[str, _PanelPoints]:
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
            first = _PanelPoints(fitted, estimate.residuals, "fitted_value", "residual")
        else:
            spread = 1.0
            first = _PanelPoints(estimate.predictor, pearson, "linear_predictor", "pearson_residual")
        standardized = pearson / spread / np.sqrt(np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan))
        ordered = np.sort(standardized[np.isfinite(standardized)])
        return {
            "fitted": first,
            "qq": _PanelPoints(normal_quantiles(len(ordered)), ordered, "normal_quantile", "standardized_residual"),
            "scale": _PanelPoints(first.x, np.sqrt(np.abs(standardized)), first.x_name, "root_residual"),
            "leverage": _PanelPoints(leverage, standardized, "leverage", "standardized_residual"),
        }

    def _panel(self, name: str, points: _PanelPoints, description: Text, inputs: Inputs) -> Plot:
        is_defined = np.isfinite(points.x) & np.isfinite(points.y)
        frame = Frame({points.x_name: number(points.x[is_defined]), points.y_name: number(points.y[is_defined])})
        rows = self.rows_of(frame, inputs, x=points.x_name, y=points.y_name)
        mapping = rows.mapped(x=points.x_name, y=points.y_name)
        layers = [Layer(Points(), mapping, color=GREY)]
        if name == "qq" and is_defined.any():
            layers.append(_line_through_quartiles(points.y))
        if name in ("fitted", "leverage"):
            layers.append(fixed_guide("y", 0))
        if name in ("fitted", "scale"):
            layers.append(Layer(Lines(), mapping, Smoother("loess", band=False, is_optional=True), role="summary"))
        x = Axis(phrase(f"figures.{points.x_name}"))
        y = Axis(phrase(f"figures.{points.y_name}"))
        plot = self.finished(Plot(tuple(layers), description, x, y), rows)
        if len(self.panels) == 1:
            return plot
        # One label cannot suit panels that show different things.
        return replace(plot, x=replace(plot.x, title=x.title), y=replace(plot.y, title=y.title))

    def plot(self, inputs: Inputs) -> Plot | Arrangement:
        for name in ("x_label", "y_label"):
            self.check_effect(name, len(self.panels) == 1, "suits a single entry of `panels`")
        points = self._points_by_panel(inputs)
        fit = inputs.fits(self.model)[0]
        labels = Labels({**inputs.labels, **self.labels}, fit.labels)
        model = labels.get(self.model) or phrase("figures.model_of", outcome=labels.expression(fit.outcome))
        description = phrase("figures.diagnostics", model=model)
        plots = tuple(self._panel(name, points[name], description, inputs) for name in self.panels)
        if len(plots) == 1:
            return plots[0]
        return Arrangement(plots, 2, description, height=self.width * (0.48 if len(plots) == 2 else 0.85))
