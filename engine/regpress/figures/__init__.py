"""Figures: from fits and rows to pictures.

A figure's spec gives a `Plot` (plot.py), `building` works out the series that it shows, and `drawing` draws them.
A new kind is a subclass of `FigureSpec` in kinds/, listed in `KINDS`. A new geom is listed in `layers.LAYERS`.
"""

KINDS = {
    "layers": "regpress.figures.kinds.layers:Layers",
    "scatter": "regpress.figures.kinds.scatter:Scatter",
    "line": "regpress.figures.kinds.line:Line",
    "bar": "regpress.figures.kinds.bar:Bar",
    "histogram": "regpress.figures.kinds.histogram:Histogram",
    "coefficients": "regpress.figures.kinds.coefficients:Coefficients",
    "curve": "regpress.figures.kinds.curve:Curve",
    "survival": "regpress.figures.kinds.survival:Survival",
    "rd": "regpress.figures.kinds.discontinuity:DiscontinuityPlot",
    "residuals": "regpress.figures.kinds.residuals:Residuals",
    "projection": "regpress.figures.kinds.projection:Projection",
    "grid": "regpress.figures.kinds.grid:FigureGrid",
}
