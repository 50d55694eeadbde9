"""Figures: from fits and rows to pictures.

A figure's spec gives a `Plot` (plot.py), `building` works out the series that it shows, and `drawing` draws them.
A forest plot and a flow diagram give a `Diagram` (diagrams.py) instead, which has no series.
A new kind is a subclass of `FigureSpec` in kinds/, listed in `KINDS`. A new geom is listed in `layers.LAYERS`.
"""

from regpress.registry import Registry, RegistryEntry
from regpress.spec.parts import Kinds

KINDS: Kinds = Registry(
    "kind of figure",
    {
        "layers": RegistryEntry("regpress.figures.kinds.layers:Layers"),
        "scatter": RegistryEntry("regpress.figures.kinds.scatter:Scatter"),
        "line": RegistryEntry("regpress.figures.kinds.line:Line"),
        "bar": RegistryEntry("regpress.figures.kinds.bar:Bar"),
        "histogram": RegistryEntry("regpress.figures.kinds.histogram:Histogram"),
        "coefficients": RegistryEntry("regpress.figures.kinds.coefficients:Coefficients"),
        "curve": RegistryEntry("regpress.figures.kinds.curve:Curve"),
        "survival": RegistryEntry("regpress.figures.kinds.survival:Survival"),
        "forest": RegistryEntry("regpress.figures.kinds.forest:Forest"),
        "flow": RegistryEntry("regpress.figures.kinds.flow:Flow"),
        "rd": RegistryEntry("regpress.figures.kinds.discontinuity:DiscontinuityPlot"),
        "residuals": RegistryEntry("regpress.figures.kinds.residuals:Residuals"),
        "projection": RegistryEntry("regpress.figures.kinds.projection:Projection"),
        "grid": RegistryEntry("regpress.figures.kinds.grid:FigureGrid"),
    },
)
