"""The geometry of least squares."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.figures.base import FigureSpec
from regpress.figures.layer import Geom, Layer, Series
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY
from regpress.figures.panel import Panel
from regpress.figures.plot import Plot
from regpress.figures.variables import Axis
from regpress.notices.phrases import listed
from regpress.text.catalogue import phrase
from regpress.text.inline import Text

# An oblique view of three dimensions, in which the model's plane is the floor.
_VIEW = np.array([[1.0, 0.0], [0.52, 0.36], [0.0, 1.0]])
_ORIGIN = np.zeros(3)
_FITTED = np.array([3.0, 0.6, 0.0])
_RESIDUAL = np.array([0.0, 0.0, 1.9])
_OUTCOME = _FITTED + _RESIDUAL
_REGRESSORS = np.array([(2.1, -0.55, 0.0), (1.2, 1.6, 0.0)])
_PLANE = np.array([(-0.4, -0.9, 0), (4.3, -0.9, 0), (4.3, 3.2, 0), (-0.4, 3.2, 0)])
_RESIDUAL_COLOR = "#d55e00"
_SYMBOLS = {
    "y": "$y$",
    "fitted": r"$\hat{y} = X\hat{\beta}$",
    "residual": r"$\hat{e} = y - \hat{y}$",
    "x1": "$x_1$",
    "x2": "$x_2$",
}


def _arrow(axes: Any, start: np.ndarray, end: np.ndarray, color: str, width: float = 1.5) -> None:
    style = {"arrowstyle": "-|>", "color": color, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end @ _VIEW, start @ _VIEW, arrowprops=style)


@dataclass(frozen=True)
class _Diagram(Geom):
    names: Mapping[str, Text]

    def draw(self, panel: Panel, series: Series) -> None:
        axes = panel.axes
        axes.fill(*(_PLANE @ _VIEW).T, facecolor="#eef1f4", edgecolor="#aab2ba", linewidth=0.6)
        for regressor in _REGRESSORS:
            _arrow(axes, _ORIGIN, regressor, GREY, 0.9)
        _arrow(axes, _ORIGIN, _FITTED, series.look.color)
        _arrow(axes, _ORIGIN, _OUTCOME, "black")
        _arrow(axes, _FITTED, _OUTCOME, _RESIDUAL_COLOR)
        back = -0.075 * _FITTED
        up = 0.1 * _RESIDUAL
        right_angle = _FITTED + np.array([back, back + up, up])
        axes.plot(*(right_angle @ _VIEW).T, color=GREY, linewidth=0.8)
        placings = {
            "y": (_OUTCOME * 0.62, (-8, 6), "right", "black"),
            "fitted": (_FITTED, (8, -5), "left", series.look.color),
            "residual": (_FITTED + _RESIDUAL * 0.58, (7, 0), "left", _RESIDUAL_COLOR),
            "x1": (_REGRESSORS[0], (4, -4), "left", GREY),
            "x2": (_REGRESSORS[1], (3, 0), "left", GREY),
            "plane": (_PLANE[1], (-6, -14), "right", GREY),
        }
        for name, (point, offset, side, color) in placings.items():
            words = lettering(self.names[name])
            axes.annotate(words, point @ _VIEW, offset, textcoords="offset points", ha=side, color=color)
        axes.set_aspect("equal")


class Projection(FigureSpec):
    """The geometry of least squares. `labels` can rename y, fitted, residual, x1, x2 and plane."""

    def plot(self, inputs: Inputs) -> Plot:
        usual = {name: Text(symbol) for name, symbol in _SYMBOLS.items()} | {"plane": phrase("figures.plane")}
        self.check_effect("labels", self.labels.keys() <= usual.keys(), f"renames only {listed(usual)}")
        return Plot(
            (Layer(_Diagram(usual | self.labels), {}),),
            phrase("figures.projection"),
            x=Axis(bounds=(-1, 6.1)),
            y=Axis(bounds=(-0.65, 2.3)),
            has_axes=False,
            height=self.width * 0.43,
        )
