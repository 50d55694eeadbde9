"""A regression discontinuity: means in bins, and the model's fit on each side of the cutoff."""

import math
from typing import Any

import numpy as np

from regpress.analyses.base import only_fit
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.vector import Floats, number
from regpress.figures.base import WithAxes
from regpress.figures.geoms.lines import Lines
from regpress.figures.geoms.points import Marks
from regpress.figures.layer import Layer
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY
from regpress.figures.plot import Plot
from regpress.figures.rows import Rows
from regpress.figures.stats.bins import MAX_BINS, BinMeans
from regpress.figures.variables import SIDES, Variable
from regpress.models.results.fit import Fit
from regpress.notices.faults import Fault
from regpress.spec.parts import ModelName, key
from regpress.text.catalogue import phrase

_POINTS = 50
# By default a side has at least the first number of bins, and more up to the second if its bandwidth is narrow.
_USUAL_BINS = (20, 50)
_BINS_IN_BANDWIDTH = 4


class DiscontinuityPlot(WithAxes):
    """A regression discontinuity's means in equal bins, with its local fits within their bandwidths."""

    model: ModelName = key(..., "A model of `kind: rd`.")
    bins: int | None = key(
        None, "Bins on each side; by default 20, or up to 50 where the bandwidth is narrow.", ge=1, le=MAX_BINS
    )

    def _fit(self, inputs: Inputs) -> Fit:
        fit = only_fit(inputs.fits(self.model), self.model)
        if "cutoff" not in fit.details:
            raise Fault(
                "not_a_discontinuity",
                "{model} is not of `kind: rd`; name one that is, or draw `binned` and `smooth` layers",
                model=self.model,
                at=self.model,
            )
        return fit

    def rows(self, inputs: Inputs) -> Rows:
        """Return the model's sample, with its running variable as x and its outcome as y."""
        fit = self._fit(inputs)
        (data,) = inputs.model_data(self.model)
        estimator: Any = fit.estimator
        running = fit.details["running"]
        sample = data.workspace.frame.take(data.rows)
        columns = {**sample.columns, running: number(estimator.running(data)), fit.outcome: number(data.y)}
        return self.rows_of(Frame(columns, sample.labels), inputs, x=running, y=fit.outcome)

    def _means(self, side: dict[str, Variable], cutoff: float, bandwidth: float) -> Layer:
        reach = float(np.abs(side["x"].values.values - cutoff).max()) or 1.0
        bins = self.bins or int(np.clip(math.ceil(_BINS_IN_BANDWIDTH * reach / bandwidth), *_USUAL_BINS))
        # The bins are slightly widened, so that the farthest row does not start a bin of its own.
        stat = BinMeans(width=reach / bins * (1 + 1e-6), origin=cutoff)
        return Layer(Marks(), side, stat, label=phrase("figures.bin_means"), color=GREY)

    @staticmethod
    def _local_fit(distances: Floats, cutoff: float, bandwidth: float, coefficients: list[float]) -> Layer:
        """Return the fitted line from the cutoff to the end of the bandwidth, or of the data if that comes first."""
        end = np.clip(distances[np.abs(distances).argmax()], -bandwidth, bandwidth)
        grid = np.sort(np.linspace(0, end, _POINTS))
        heights = np.polynomial.polynomial.polyval(grid, coefficients)
        mapping = {"x": Variable.of(cutoff + grid), "y": Variable.of(heights)}
        return Layer(Lines(), mapping, role="summary", label=phrase("figures.local_fit"))

    def preset(self, rows: Rows) -> Plot:
        if "log" in (self.x_scale, self.y_scale):
            raise Fault("rd_on_log_scale", "the fits are not on a log scale; take the log in the model's formula")
        details = self._fit(rows.inputs).details
        cutoff = details["cutoff"]
        mapping = rows.mapped(x=rows.defaults["x"], y=rows.defaults["y"])
        weights = rows.inputs.model_data(self.model)[0].weights
        if weights is not None:
            mapping["weight"] = Variable.of(weights)
        distances = mapping["x"].values.values - cutoff
        layers = [fixed_guide("x", cutoff)]
        for name, is_on_side, bandwidth in zip(
            ("left", "right"), (distances < 0, distances >= 0), details["bandwidths"]
        ):
            side = {aesthetic: variable.take(is_on_side) for aesthetic, variable in mapping.items()}
            layers.append(self._means(side, cutoff, bandwidth))
            layers.append(self._local_fit(distances[is_on_side], cutoff, bandwidth, details[name]))
        titles = {side: self.axis_words(side, mapping[side].title) for side in SIDES}
        return Plot(tuple(layers), phrase("figures.discontinuity", x=titles["x"], y=titles["y"]))
