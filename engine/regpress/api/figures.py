"""Finished figures, as Python gets them."""

from __future__ import annotations

import os
from base64 import b64encode
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from regpress.api.calling import public
from regpress.figures.picture import Picture
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import quoted, suggest
from regpress.pipeline.graph.graph import Graph
from regpress.pipeline.graph.inputs import TargetInputs
from regpress.pipeline.plan.sections import FIGURES
from regpress.text.language import in_language
from regpress.text.markup import plain

if TYPE_CHECKING:
    import matplotlib.figure

_FORMATS = ("png", "pdf", "svg", "tiff", "eps")
_CSS_PIXELS_PER_INCH = 96


class _Drawing(NamedTuple):
    picture: Picture
    figure: matplotlib.figure.Figure
    warnings: list[Notice]


class Figure:
    """A finished figure, which shows itself in a notebook and can be saved as PNG, PDF, SVG, TIFF or EPS.

    Get one from `regpress.figure` or from `Results.figures`, and not by calling this class.

    Examples
    --------
    >>> import pandas
    >>> import regpress
    >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
    >>> regpress.figure(fit).render("pdf")[:4]
    b'%PDF'
    """

    def __init__(self, graph: Graph, name: str, arguments: tuple[Any, dict[str, Any]] | None = None) -> None:
        self._graph = graph
        # The source and the keys of the call that made it, from which a grid draws it again.
        self._arguments = arguments
        self._target = graph.spec.target(FIGURES, name)

    def _draw(self) -> _Drawing:
        from regpress.figures.drawing import drawn

        part = self._graph.part(self._target)
        inputs = TargetInputs(self._graph, self._target)
        kept: list[matplotlib.figure.Figure] = []
        with self._graph.working_on(self._target), np.errstate(all="ignore"):
            picture = drawn(part, inputs, (), later=_FORMATS, keep=kept.append)
        return _Drawing(picture, kept[0], inputs.warnings)

    @cached_property
    def _drawing(self) -> _Drawing:
        return self._draw()

    @public
    def render(self, format: str = "png") -> bytes:
        """Return the content of the figure's file in one format.

        Parameters
        ----------
        format : {"png", "pdf", "svg", "tiff", "eps"}, default "png"
            The format, by its file extension.

        Returns
        -------
        bytes
            What a build would publish in `plots/`.

        Raises
        ------
        Fault
            If the format is unknown.
        """
        if format not in _FORMATS:
            raise Fault(
                "unknown_figure_format",
                "a figure cannot be written as '{extension}'; {cure}",
                extension=format,
                cure=suggest(format, _FORMATS),
            )
        with in_language(self._graph.spec.language):
            return self._drawing.picture.files[format]

    @public
    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the figure to a file, in the format that the file's extension names.

        Parameters
        ----------
        path : str or os.PathLike
            A path that ends in .png, .pdf, .svg, .tiff or .eps. Missing folders are created, and an existing file is
            replaced.

        Returns
        -------
        pathlib.Path
            The path of the file.

        Raises
        ------
        Fault
            If the extension names no format.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
        >>> regpress.figure(fit).save("plots/slope.svg").is_file()
        True
        """
        target = Path(path)
        data = self.render(target.suffix[1:].lower())
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return target

    @public
    def matplotlib(self) -> matplotlib.figure.Figure:
        """Draw the figure again and return it, for finishing by hand.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, which pyplot does not know of. Changing it does not change this one.

        Examples
        --------
        >>> import pandas
        >>> import regpress
        >>> fit = regpress.fit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]}))
        >>> drawn = regpress.figure(fit).matplotlib()
        >>> line = drawn.axes[0].axvline(1, color="red")
        >>> drawn.savefig("slope.pdf")
        """
        return self._draw().figure

    def __repr__(self) -> str:
        return f"<Figure {quoted(plain(self._drawing.picture.caption) or self._target.name, 80)}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> tuple[dict[str, Any], ...]:
        picture = self._drawing.picture
        size = {"width": round(picture.width * _CSS_PIXELS_PER_INCH), "alt": picture.description}
        return {"text/plain": repr(self), "image/png": b64encode(self.render()).decode()}, {"image/png": size}
