"""The geometry of least squares."""

from typing import Any

import numpy as np

from regpress.figures.base import Canvas, FigureSpec
from regpress.figures.theme import GREY, lettering, style
from regpress.text.inline import Text

# An oblique view of three dimensions, in which the model's plane is the floor.
_VIEW = np.array([[1.0, 0.0], [0.52, 0.36], [0.0, 1.0]])
_FITTED, _HEIGHT = np.array([3.0, 0.6, 0.0]), np.array([0.0, 0.0, 1.9])
_REGRESSORS = ((2.1, -0.55, 0.0), (1.2, 1.6, 0.0))
_NAMES = {
    "y": "$y$",
    "fitted": r"$\hat{y} = X\hat{\beta}$",
    "residual": r"$\hat{e} = y - \hat{y}$",
    "x1": "$x_1$",
    "x2": "$x_2$",
    "plane": "All combinations of the columns of $X$",
}


def _arrow(axes: Any, start: Any, end: Any, color: str, width: float = 1.5) -> None:
    look = {"arrowstyle": "-|>", "color": color, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", np.asarray(end) @ _VIEW, np.asarray(start) @ _VIEW, arrowprops=look)


class Projection(FigureSpec):
    """The geometry of least squares. `labels` can rename y, fitted, residual, x1, x2 and plane."""

    def draw(self, canvas: Canvas) -> Text:
        (axes,), origin, top = canvas.panels(1), np.zeros(3), _FITTED + _HEIGHT
        corners = np.array([(-0.4, -0.9, 0), (4.3, -0.9, 0), (4.3, 3.2, 0), (-0.4, 3.2, 0)]) @ _VIEW
        axes.fill(*corners.T, facecolor="#eef1f4", edgecolor="#aab2ba", linewidth=0.6)
        for end in _REGRESSORS:
            _arrow(axes, origin, end, GREY, 0.9)
        _arrow(axes, origin, _FITTED, style(0).color)
        _arrow(axes, origin, top, "black")
        _arrow(axes, _FITTED, top, style(5).color)
        back, up = -0.075 * _FITTED, 0.1 * _HEIGHT
        axes.plot(*(np.array([_FITTED + back, _FITTED + back + up, _FITTED + up]) @ _VIEW).T, color=GREY, linewidth=0.8)
        placings = {
            "y": (top * 0.62, (-8, 6), "right", "black"),
            "fitted": (_FITTED, (8, -5), "left", style(0).color),
            "residual": (_FITTED + _HEIGHT * 0.58, (7, 0), "left", style(5).color),
            "x1": (_REGRESSORS[0], (4, -4), "left", GREY),
            "x2": (_REGRESSORS[1], (3, 0), "left", GREY),
            "plane": ((4.3, -0.9, 0), (-6, -14), "right", GREY),
        }
        for name, (point, offset, side, color) in placings.items():
            text = lettering(self.labels.get(name) or Text(_NAMES[name]))
            axes.annotate(
                text, np.asarray(point) @ _VIEW, offset, textcoords="offset points", ha=side, color=color, size=11
            )
        axes.set(aspect="equal", xlim=(-1, 6.1), ylim=(-0.65, 2.3))
        axes.set_axis_off()
        return Text("Least squares as a projection: the residual is perpendicular to the plane of the regressors")

    def usual_height(self, inputs: Any) -> float:
        return self.width * 0.43
