"""Draws a figure and saves it in each format, with equal bytes for equal inputs."""

import logging
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import matplotlib

from regpress.analyses.inputs import Inputs
from regpress.figures.base import FigureSpec
from regpress.figures.descriptions import text_alternative
from regpress.figures.drawing.files import LazyFiles, saved
from regpress.figures.drawing.fonts import Fonts, families_for, theme_fonts
from regpress.figures.drawing.page import BuiltFigure, Drawing, build_figure, draw
from regpress.figures.drawing.style import scale_for, settings
from regpress.figures.looks import Palette
from regpress.figures.picture import OUTLINED_SVG, Picture, can_be_embedded
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.markup import plain

# Where the text does not fit, it is made smaller by these factors, but no smaller than the least scale.
_REDUCTIONS = (1, 0.88, 0.76)
_MIN_SCALE = 0.68


class _Rendering(NamedTuple):
    drawing: Drawing
    fonts: Fonts
    files: dict[str, bytes]
    lacking_characters: list[str]


@contextmanager
def _without_log() -> Iterator[None]:
    """Silence what matplotlib logs, such as a font that it substitutes, which is no concern of a build."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


@contextmanager
def _in_style(fonts: Fonts, scale: float) -> Iterator[list[warnings.WarningMessage]]:
    """Apply the figures' style, and yield the list of the warnings that matplotlib gives meanwhile."""
    with _without_log(), matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings(fonts, scale))
        yield caught


def _save_later(rendering: _Rendering, extension: str, dpi: int) -> bytes:
    """Save a drawn figure in one more format. Warnings are ignored, since drawing it has already given them."""
    with _in_style(rendering.fonts, rendering.drawing.scale):
        return saved(rendering.drawing.figure, extension, dpi)


def _render(spec: FigureSpec, built: BuiltFigure, formats: Collection[str], fonts: Fonts) -> _Rendering:
    usual = scale_for(spec.width, spec.height, spec.font_size, fonts)
    scales = [usual] if spec.font_size else sorted({max(usual * factor, _MIN_SCALE) for factor in _REDUCTIONS})
    while True:
        with _in_style(fonts, scale := scales.pop()) as caught:
            drawing = draw(built, spec.width, spec.height, scale)
            if drawing.fits or not scales:
                files = {extension: saved(drawing.figure, extension, spec.dpi) for extension in sorted(formats)}
                break
    # matplotlib reports a missing glyph only in the text of its warnings.
    messages = " ".join(str(warning.message) for warning in caught)
    lacking = dict.fromkeys(chr(int(code)) for code in re.findall(r"Glyph (\d+) ", messages))
    return _Rendering(drawing, fonts, files, list(lacking))


@_without_log()
def drawn(
    spec: FigureSpec,
    inputs: Inputs,
    formats: Collection[str],
    later: Collection[str] = (),
    keep: Callable[[Any], None] | None = None,
) -> Picture:
    """Draw a figure, and return its files with its caption and its text alternative.

    Files in the `later` formats are saved only when they are read, which lets a document's printing start sooner.
    `keep` is called with matplotlib's figure.
    """
    spec = spec.with_theme(inputs.theme)
    plot = spec.titled_plot(inputs)

    def warn(notice: Notice) -> None:
        # Under `check` a study has few replications, so its rows stray further than they will in a build.
        if not (inputs.is_check_only and notice.code == "rows_beyond_limits"):
            inputs.warn(notice)

    built = build_figure(plot, Palette(inputs.theme.colors), warn)
    fonts = theme_fonts(inputs.theme.font, inputs.warn)
    rendering = _render(spec, built, formats, fonts)
    if rendering.lacking_characters and (more := families_for(rendering.lacking_characters)):
        rendering = _render(spec, built, formats, fonts._replace(fallbacks=tuple(more)))
    if keep:
        keep(rendering.drawing.figure)
    for notice in rendering.drawing.notices:
        inputs.warn(notice)
    if rendering.lacking_characters:
        inputs.warn(
            Notice(
                "font_missing",
                "no installed font has {characters}, so the figure shows boxes; install one, such as Noto",
                characters=listed(rendering.lacking_characters),
            )
        )
    alternative = spec.alt or text_alternative(plot, rendering.drawing.built.plots())
    if "svg" in later and "pdf" in formats and not can_be_embedded(rendering.files["pdf"]):
        later = [*later, OUTLINED_SVG]
    files = LazyFiles(
        rendering.files, {extension: partial(_save_later, rendering, extension, spec.dpi) for extension in later}
    )
    caption = spec.caption if spec.given("caption") else plot.description.capitalised()
    return Picture(files, caption, plain(alternative), spec.width)
