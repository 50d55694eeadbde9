"""The scale and the range of a panel's axes."""

from typing import Any

from matplotlib import ticker

from regpress.figures.scales import Scale


def axis_of(axes: Any, scale: Scale) -> Any:
    return axes.xaxis if scale.side == "x" else axes.yaxis


def prepare_axis(axes: Any, scale: Scale) -> None:
    """Set up a log axis. Call this before anything is drawn."""
    if scale.is_log:
        axes.set(**{f"{scale.side}scale": "log"})
        axis_of(axes, scale).set_minor_locator(ticker.NullLocator())


def fix_range(axes: Any, scale: Scale, usual: tuple[float, float] | None = None) -> None:
    """Set an axis's range, once the layers that decide it are drawn. Categories on the vertical axis run downwards.

    `usual` is a range to show in place of that of the layers. The figure's limits override both.
    """
    set_limits = axes.set_xlim if scale.side == "x" else axes.set_ylim
    if scale.kind == "categories":
        ends = scale.ends_of_categories
        set_limits(ends if scale.side == "x" else ends[::-1])
    elif scale.axis.bounds and not scale.is_log:
        set_limits(scale.axis.bounds)
    elif usual:
        set_limits(usual)
    else:
        axes.autoscale_view(scalex=scale.side == "x", scaley=scale.side == "y")
    set_limits(*scale.limits)
