"""Draws a figure and saves it in each format, with equal bytes for equal inputs."""

import logging
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import matplotlib

from regpress.analyses.inputs import Inputs
from regpress.figures.base import FigureSpec
from regpress.figures.descriptions import text_alternative
from regpress.figures.drawing.files import LateFiles, saved
from regpress.figures.drawing.fonts import Fonts, families_for, theme_fonts
from regpress.figures.drawing.page import BuiltFigure, build_figure, draw
from regpress.figures.drawing.style import settings
from regpress.figures.looks import Palette
from regpress.figures.picture import Picture
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.markup import plain


class _Attempt(NamedTuple):
    figure: Any
    fonts: Fonts
    files: dict[str, bytes]
    notices: list[Notice]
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
def _in_style(fonts: Fonts) -> Iterator[list[warnings.WarningMessage]]:
    """Gives matplotlib's warnings meanwhile."""
    with _without_log(), matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings(fonts))
        yield caught


def _saved_later(attempt: _Attempt, extension: str, dpi: int) -> bytes:
    """Any warning would repeat one of the attempt's."""
    with _in_style(attempt.fonts):
        return saved(attempt.figure, extension, dpi)


def _attempt(spec: FigureSpec, built: BuiltFigure, formats: Collection[str], fonts: Fonts) -> _Attempt:
    notices: list[Notice] = []
    with _in_style(fonts) as caught:
        figure = draw(built, spec.width, spec.height, notices.append)
        files = {extension: saved(figure, extension, spec.dpi) for extension in sorted(formats)}
    # matplotlib tells of these two troubles only in the words of its warnings.
    said = " ".join(str(warning.message) for warning in caught)
    if "constrained_layout not applied" in said:
        notices.append(
            Notice(
                "no_room_to_draw", "the labels leave no room to draw in; shorten them, or raise `width` and `height`"
            )
        )
    lacking = dict.fromkeys(chr(int(code)) for code in re.findall(r"Glyph (\d+) ", said))
    return _Attempt(figure, fonts, files, notices, list(lacking))


@_without_log()
def drawn(spec: FigureSpec, inputs: Inputs, formats: Collection[str], later: Collection[str] = ()) -> Picture:
    """The figure's files, by extension, with its caption and its text alternative.

    Files in the `later` formats are saved only when they are read, which lets a document's printing start sooner.
    """
    plot = spec.titled_plot(inputs)

    def warn(notice: Notice) -> None:
        # Under `check` a study has few replications, so its rows stray further than they will in a build.
        if not (inputs.rehearsal and notice.code == "rows_beyond_limits"):
            inputs.warn(notice)

    built = build_figure(plot, Palette(inputs.theme.colors), warn)
    fonts = theme_fonts(inputs.theme.font, inputs.warn)
    attempt = _attempt(spec, built, formats, fonts)
    if attempt.lacking_characters and (more := families_for(attempt.lacking_characters)):
        attempt = _attempt(spec, built, formats, fonts._replace(fallbacks=tuple(more)))
    for notice in attempt.notices:
        inputs.warn(notice)
    if attempt.lacking_characters:
        inputs.warn(
            Notice(
                "font_missing",
                "no installed font has {characters}, so the figure shows boxes; install one, such as Noto",
                characters=listed(attempt.lacking_characters),
            )
        )
    alternative = spec.alt or text_alternative(plot, built.plots())
    files = LateFiles(
        attempt.files, {extension: partial(_saved_later, attempt, extension, spec.dpi) for extension in later}
    )
    caption = spec.caption if spec.given("caption") else plot.description.capitalised()
    return Picture(files, caption, plain(alternative), spec.width)
