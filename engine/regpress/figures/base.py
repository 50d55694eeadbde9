"""The keys that all figures share, and the canvas that each draws on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.expressions.vector import days_of
from regpress.figures.theme import GREY, lettering
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.spec.params import natural_value
from regpress.spec.parts import Filled, Key, Many, Part, Prose, Word, key
from regpress.text.inline import Text

SHARED_LABEL = "shared-label"
GOLDEN_RATIO = (1 + 5**0.5) / 2
CHARACTERS_PER_INCH = 15


@dataclass
class Canvas:
    """A matplotlib figure or subfigure, with its size in inches."""

    figure: Any
    width: float
    height: float
    inputs: Inputs
    # The legend: each label with its artist, or several to overlay.
    keys: dict[Text, Any] = field(default_factory=dict)

    def panels(self, count: int, columns: int | None = None, share: bool = True) -> list[Any]:
        columns = min(columns or usual_columns(count), count)
        axes = list(self.figure.subplots(-(-count // columns), columns, sharex=share, sharey=share, squeeze=False).flat)
        for index in range(count, len(axes)):
            axes[index].remove()
            axes[index - columns].tick_params(labelbottom=True)
        return axes[:count]


def usual_columns(panels: int) -> int:
    return panels if panels <= 3 else 2 if panels == 4 else 3 if panels <= 9 else 4 if panels <= 16 else 6


class FigureSpec(Part):
    kind: Word = key(..., "The kind of figure.")
    caption: Prose = key(Text(), "The caption in a document; by default, what the figure shows.")
    alt: Prose = key(Text(), "A description for readers who cannot see the figure.")
    title: Prose = key(Text(), "A title inside the figure.")
    subtitle: Prose = key(Text(), "A line under the title.")
    labels: dict[Key, Prose] = key({}, "Labels for this figure alone, over the spec's.")
    width: float = key(6, "The width in inches.", ge=1.5, le=30)
    height: float | None = key(
        None, "The height in inches; by default the golden ratio, or more for many rows.", ge=1, le=30
    )
    formats: Many[Literal["pdf", "png", "svg"]] = key(("pdf", "png"), "The files to write to plots/.")
    dpi: int = key(300, "Dots per inch of the PNG, and of dense clouds of points in the others.", ge=50, le=600)

    def labelling(self, inputs: Inputs, *from_files: dict[str, str]) -> Labels:
        return Labels({**inputs.labels, **self.labels}, *from_files)

    def usual_height(self, inputs: Inputs) -> float:
        return self.width / GOLDEN_RATIO

    def draw(self, canvas: Canvas) -> Text:
        """Draws, and says what the figure shows."""
        raise NotImplementedError

    def draw_titled(self, canvas: Canvas) -> Text:
        description, characters = self.draw(canvas), canvas.width * CHARACTERS_PER_INCH
        title, subtitle = lettering(self.title, characters * 0.85), lettering(self.subtitle, characters)
        if title or subtitle:
            # The title's blank lines make room for the subtitle, which the layout does not see.
            below = "\n" * (subtitle.count("\n") + 1) * bool(title and subtitle)
            top = canvas.figure.suptitle(
                title + below + " " * bool(below) or subtitle, size=11, weight="bold" if title else "normal"
            )
            if below:
                canvas.figure.add_artist(_under(top, subtitle))
        return description


def _under(title: Any, subtitle: str) -> Any:
    from matplotlib.text import Annotation

    return Annotation(
        subtitle, (0.5, 0), xycoords=title, ha="center", va="bottom", color=GREY, size=10, in_layout=False
    )


def _position(word: Word | Filled) -> float:
    value = natural_value(str(word))
    if isinstance(value, str | bool):
        raise Fault(
            "not_on_axis", "{word:quoted} is not a place on an axis; give a number or a date", word=word, at=word
        )
    return float(value) if isinstance(value, int | float) else days_of(value)


class WithAxes(FigureSpec):
    x_label: Prose | None = key(None, "The horizontal axis's label.")
    y_label: Prose | None = key(None, "The vertical axis's label.")
    x_limits: tuple[Filled | None, Filled | None] | None = key(
        None, "The horizontal range shown; fits still use every row."
    )
    y_limits: tuple[Filled | None, Filled | None] | None = key(
        None, "The vertical range shown; null leaves an end free."
    )
    x_breaks: Many[Filled] = key((), "Where the horizontal axis has ticks.")
    y_breaks: Many[Filled] = key((), "Where the vertical axis has ticks.")
    x_scale: Literal["linear", "log"] = key("linear", "The horizontal scale.")
    y_scale: Literal["linear", "log"] = key("linear", "The vertical scale.")
    hline: Many[Filled] = key((), "Horizontal reference lines.")
    vline: Many[Filled] = key((), "Vertical reference lines.")
    legend: Literal["bottom", "right", "none"] = key("bottom", "Where the legend goes.")
    legend_title: Prose | None = key(None, "The legend's title.")

    def _adjust(self, axes: Any, side: str) -> None:
        from matplotlib import ticker

        axis = getattr(axes, f"{side}axis")
        if getattr(self, f"{side}_scale") == "log":
            if axis.get_data_interval()[1] <= 0 or type(axis.get_major_locator()) is ticker.FixedLocator:
                raise Fault(
                    "log_of_non_positive",
                    "a log scale needs positive numbers, which this axis does not have; remove `{side}_scale`",
                    side=side,
                )
            axes.set(**{f"{side}scale": "log"})
            low, high = axis.get_view_interval()
            steps = ticker.LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5))
            axis.set_major_locator(steps if high > 6 * low else ticker.AutoLocator())
            axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:.10g}"))
            axis.set_minor_locator(ticker.NullLocator())
        for place in map(_position, self.vline if side == "x" else self.hline):
            reference_line(axes, side, place)
        if breaks := getattr(self, f"{side}_breaks"):
            axis.set_ticks([*map(_position, breaks)])
        if limits := getattr(self, f"{side}_limits"):
            getattr(axes, f"set_{side}lim")(*(None if end is None else _position(end) for end in limits))

    def adjust(self, axes: Any) -> None:
        self._adjust(axes, "x")
        self._adjust(axes, "y")

    def finish(self, canvas: Canvas, panels: Sequence[Any], x: Text, y: Text, legend_title: Text = Text()) -> None:
        for axes in panels:
            self.adjust(axes)
        across = lettering(x if self.x_label is None else self.x_label, canvas.width * CHARACTERS_PER_INCH * 0.85)
        up = lettering(y if self.y_label is None else self.y_label, canvas.height * CHARACTERS_PER_INCH * 0.75)
        columns = panels[0].get_gridspec().ncols
        if len(panels) <= columns:
            panels[0].set_ylabel(up)
        elif up:
            canvas.figure.supylabel(up)
        # One label, to be centred under all the panels. The figure's own would collide with a legend beneath.
        panels[(len(panels) - 1) // columns * columns].set_xlabel(across, gid=SHARED_LABEL)
        if self.legend != "none" and len(canvas.keys) > 1:
            self._legend(canvas, legend_title if self.legend_title is None else self.legend_title)

    def _legend(self, canvas: Canvas, title: Text) -> None:
        names = [lettering(name, 40 if self.legend == "bottom" else 22) for name in canvas.keys]
        widest = max(len(line) for name in names for line in name.split("\n"))
        fitting = max(int(canvas.width * CHARACTERS_PER_INCH / (widest + 9)), 1)
        columns = int(np.ceil(len(names) / np.ceil(len(names) / fitting))) if self.legend == "bottom" else 1
        place = "outside lower center" if self.legend == "bottom" else "outside right center"
        canvas.figure.legend([*canvas.keys.values()], names, loc=place, ncols=columns, title=lettering(title) or None)


def reference_line(axes: Any, side: str, place: float) -> None:
    (axes.axvline if side == "x" else axes.axhline)(place, color=GREY, linewidth=0.7, linestyle=(0, (4, 3)), zorder=1.5)
