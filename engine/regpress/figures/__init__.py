"""Figures: from fits and rows to pictures. A new kind is a subclass of `FigureSpec`, listed in `KINDS`."""

KINDS = {
    "scatter": "regpress.figures.scatter:Scatter",
    "line": "regpress.figures.lines:Line",
    "bar": "regpress.figures.bars:Bar",
    "histogram": "regpress.figures.bars:Histogram",
    "coefficients": "regpress.figures.coefficients:Coefficients",
    "curve": "regpress.figures.lines:Curve",
    "residuals": "regpress.figures.residuals:Residuals",
    "projection": "regpress.figures.projection:Projection",
    "grid": "regpress.figures.grid:Grid",
}
