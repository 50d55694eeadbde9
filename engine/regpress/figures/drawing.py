"""Draws a figure and saves it in each format, with equal bytes for equal inputs."""

import io
import logging
import re
import warnings
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any

from regpress.analyses.inputs import Inputs
from regpress.figures import theme
from regpress.figures.base import SHARED_LABEL, Canvas, FigureSpec
from regpress.figures.fonts import families_for
from regpress.figures.picture import Picture
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.markup import plain

# Past these counts, points become one image: a PDF would grow large, and WeasyPrint draws SVG slowly.
_MOST_VECTOR_POINTS = {"pdf": 5000, "svg": 300, "png": 0}
# No dates, so that equal inputs give equal bytes; and a quicker compression, for slightly larger files.
_OPTIONS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 4}},
}
_SVG_DPI = 220


def _saved(figure: Any, extension: str, dpi: int) -> bytes:
    lines = [line for axes in figure.get_axes() for line in axes.lines]
    clouds = [line for line in lines if line.get_linestyle() == "None" or len(line.get_xdata()) > 20_000]
    is_dense = sum(len(line.get_xdata()) for line in clouds) > _MOST_VECTOR_POINTS[extension]
    for line in clouds:
        line.set_rasterized(is_dense)
    dpi = min(dpi, _SVG_DPI) if extension == "svg" else dpi
    figure.savefig(buffer := io.BytesIO(), format=extension, dpi=dpi, **_OPTIONS[extension])
    return buffer.getvalue()


def _thin_ticks(axes: Any) -> None:
    """matplotlib chooses how many ticks to draw without measuring their labels."""
    from matplotlib.ticker import FixedLocator

    if isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        return
    low, high = sorted(axes.get_xlim())
    labels = [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
    boxes = [label.get_window_extent().padded(1) for label in labels]
    for step in range(1, len(boxes)):
        if not any(left.overlaps(right) for left, right in pairwise(boxes[::step])):
            if step > 1:
                axes.xaxis.set_major_locator(FixedLocator([label.get_position()[0] for label in labels[::step]]))
            return


def _lay_out(figure: Any) -> None:
    """Once for all formats, so that they agree."""
    try:
        figure.get_layout_engine().execute(figure)
    except ValueError as error:
        if "Parse" not in str(error):
            raise
        reason = str(error).strip().splitlines()[-1].partition(": ")[2].partition("  (at")[0]
        raise Fault(
            "figure_math",
            "a figure's text can hold only simple math ({reason}); simplify it, or move it to the caption",
            reason=reason,
        ) from None
    figure.set_layout_engine(None)
    for axes in figure.get_axes():
        _thin_ticks(axes)
    for axes in (axes for axes in figure.get_axes() if axes.xaxis.label.get_gid() == SHARED_LABEL):
        boxes = [own.get_position() for own in figure.get_axes() if own.get_gridspec() is axes.get_gridspec()]
        first = axes.get_position()
        axes.xaxis.label.set_x((max(box.x1 for box in boxes) - first.x0) / 2 / first.width)


def _attempt(spec: FigureSpec, inputs: Inputs, formats: Iterable[str], fonts: list[str]) -> tuple[Picture, str]:
    """The picture, and what matplotlib warned of."""
    import matplotlib
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(theme.settings(fonts))
        height = spec.height or spec.usual_height(inputs)
        FigureCanvasAgg(figure := Figure((spec.width, height), layout="constrained"))
        shows = spec.draw_titled(Canvas(figure, spec.width, height, inputs)).capitalised()
        _lay_out(figure)
        files = {extension: _saved(figure, extension, spec.dpi) for extension in sorted(formats)}
    picture = Picture(files, spec.caption or shows, plain(spec.alt or shows), spec.width)
    return picture, " ".join(str(warning.message) for warning in caught)


def _lacking(said: str) -> list[str]:
    return list(dict.fromkeys(chr(int(code)) for code in re.findall(r"Glyph (\d+) ", said)))


def drawn(spec: FigureSpec, inputs: Inputs, formats: Collection[str]) -> Picture:
    # matplotlib logs such things as building its font cache, which are no concern of a build.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    picture, said = _attempt(spec, inputs, formats, [])
    if _lacking(said) and (fonts := families_for(_lacking(said))):
        picture, said = _attempt(spec, inputs, formats, fonts)
    if lacking := _lacking(said):
        inputs.warn(
            Notice(
                "font_missing",
                "no installed font has {characters}, so the figure shows boxes; install one, such as Noto",
                characters=listed(lacking),
            )
        )
    if "constrained_layout not applied" in said:
        inputs.warn(
            Notice(
                "no_room_to_draw", "the labels leave no room to draw in; shorten them, or raise `width` and `height`"
            )
        )
    return picture
