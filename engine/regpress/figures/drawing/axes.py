"""The range, ticks and grid of a panel's axes."""

from itertools import pairwise
from typing import Any

from matplotlib import rcParams, ticker

from regpress.expressions.vector import Floats
from regpress.figures.drawing.ticks import ticks_for
from regpress.figures.lettering import CHARACTERS_PER_INCH, lettering
from regpress.figures.scales import Scale
from regpress.text.inline import Text

_TICKS_PER_INCH = {"x": 1.6, "y": 2.6}
_MAX_TICKS = 9


def axis_of(axes: Any, scale: Scale) -> Any:
    return axes.xaxis if scale.side == "x" else axes.yaxis


def prepare_axis(axes: Any, scale: Scale) -> None:
    """Set up a log axis. Call this before anything is drawn."""
    if scale.is_log:
        axes.set(**{f"{scale.side}scale": "log"})
        axis_of(axes, scale).set_minor_locator(ticker.NullLocator())


def fix_range(axes: Any, scale: Scale) -> None:
    """Set an axis's range, once the layers that decide it are drawn. Categories on the vertical axis run downwards."""
    set_limits = axes.set_xlim if scale.side == "x" else axes.set_ylim
    if scale.kind == "categories":
        ends = scale.ends_of_categories
        set_limits(ends if scale.side == "x" else ends[::-1])
    elif scale.axis.bounds and not scale.is_log:
        set_limits(scale.axis.bounds)
    else:
        axes.autoscale_view(scalex=scale.side == "x", scaley=scale.side == "y")
    set_limits(*scale.limits)


def _labelled_categories(scale: Scale) -> tuple[list[int], list[Text]]:
    """Return the positions and labels of all the categories, or of those that the breaks name."""
    wanted = scale.break_places()
    places = [place for place in range(len(scale.categories)) if scale.axis.breaks is None or place in wanted]
    return places, [scale.categories[place] for place in places]


def _label_categories_across(axes: Any, scale: Scale, inches: float) -> None:
    places, names = _labelled_categories(scale)
    room = inches * CHARACTERS_PER_INCH * 0.9 / len(names)
    longest_word = max(len(word) for name in names for word in str(name).split() or [""])
    if longest_word <= room:
        axes.set_xticks(places, [lettering(name, room) for name in names])
        return
    is_crowded = room <= 3.5
    axes.set_xticks(
        places,
        [lettering(name, 28) for name in names],
        rotation=90 if is_crowded else 40,
        ha="right",
        va="center",
        rotation_mode="anchor",
        size=min(rcParams["xtick.labelsize"], inches * 60 / len(names)),
    )


def label_categories(axes: Any, scale: Scale, width: float, height: float) -> None:
    """Label an axis of categories. `width` and `height` are the panel's approximate size in inches."""
    if scale.axis.breaks == ():
        axis_of(axes, scale).set_ticks([])
        return
    view = axis_of(axes, scale).get_view_interval().copy()
    if scale.side == "x":
        _label_categories_across(axes, scale, width)
        axes.set_xlim(view)
        return
    places, labels = _labelled_categories(scale)
    names = [lettering(label, max(width * 6, 22)) for label in labels]
    axes.set_yticks(places, names, linespacing=1.0, size=min(rcParams["legend.fontsize"], height * 55 / len(names)))
    axes.set_ylim(view)


def set_ticks(axes: Any, scale: Scale, data: Floats, inches: float, fewer: int = 0) -> None:
    most = min(max(round(inches * _TICKS_PER_INCH[scale.side]), 4), _MAX_TICKS) - fewer
    axis = axis_of(axes, scale)
    ticks = ticks_for(scale, tuple(axis.get_view_interval()), data, max(most, 1))
    axis.set_major_locator(ticker.FixedLocator(ticks.places.tolist()))
    axis.set_major_formatter(ticker.FixedFormatter(ticks.labels))
    if any("\n" in label for label in ticks.labels):
        # With a fixed spacing, the first lines of all labels stand level.
        for label in axis.get_ticklabels():
            label.set_linespacing(1.15)


def thin_ticks(axes: Any, scale: Scale, data: Floats, inches: float) -> bool:
    """Reduce the ticks on the horizontal axis until their labels do not overlap. Return whether any did."""
    for fewer in range(1, _MAX_TICKS):
        boxes = [label.get_window_extent().padded(4) for label in axes.get_xticklabels()]
        if not any(left.overlaps(right) for left, right in pairwise(boxes)):
            return fewer > 1
        set_ticks(axes, scale, data, inches, fewer)
    return True
