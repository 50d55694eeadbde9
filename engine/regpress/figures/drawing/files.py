"""Saves a drawn figure in one format."""

import io
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import matplotlib
from PIL import Image

from regpress.figures.drawing.eps import as_eps
from regpress.figures.drawing.svg_fonts import with_fonts
from regpress.figures.picture import OUTLINED_SVG

# Past these counts, points become one image, as the file would grow large.
_MAX_VECTOR_POINTS = {"pdf": 5000, "svg": 1000}
_MAX_VECTOR_CORNERS = 10_000
_SVG_DPI = 220
# No dates, so that equal inputs give equal bytes.
_OPTIONS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}},
}


def _rasterise_dense_parts(figure: Any, extension: str) -> None:
    lines = [line for axes in figure.get_axes() for line in axes.lines]
    clouds = [line for line in lines if line.get_linestyle() == "None"]
    is_dense = sum(len(cloud.get_xdata()) for cloud in clouds) > _MAX_VECTOR_POINTS[extension]
    for line in lines:
        line.set_rasterized(is_dense if line in clouds else len(line.get_xdata()) > _MAX_VECTOR_CORNERS)
    for area in (area for axes in figure.get_axes() for area in axes.collections):
        has_many_points = len(area.get_offsets()) > _MAX_VECTOR_POINTS[extension]
        area.set_rasterized(has_many_points or sum(len(path) for path in area.get_paths()) > _MAX_VECTOR_CORNERS)


def _written(figure: Any, extension: str, dpi: int) -> bytes:
    if extension != "png":
        _rasterise_dense_parts(figure, extension)
    if extension == "svg":
        dpi = min(dpi, _SVG_DPI)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=extension, dpi=dpi, **_OPTIONS[extension])
    return buffer.getvalue()


def _as_tiff(png: bytes, dpi: int) -> bytes:
    """Return the image as journals ask for it: in RGB without transparency, and compressed with LZW."""
    buffer = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(buffer, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
    return buffer.getvalue()


def saved(figure: Any, extension: str, dpi: int) -> bytes:
    if extension == "eps":
        return as_eps(figure)
    if extension == "tiff":
        return _as_tiff(_written(figure, "png", dpi), dpi)
    if extension == OUTLINED_SVG:
        with matplotlib.rc_context({"svg.fonttype": "path"}):
            return _written(figure, "svg", dpi)
    data = _written(figure, extension, dpi)
    return with_fonts(data) if extension == "svg" else data


class LazyFiles(Mapping[str, bytes]):
    """A figure's files by extension. Those that are not `ready` are saved when they are first read."""

    def __init__(self, ready: dict[str, bytes], later: dict[str, Callable[[], bytes]]) -> None:
        self._extensions = sorted([*ready, *later])
        self._ready = ready
        self._later = later

    def __getitem__(self, extension: str) -> bytes:
        if extension in self._later:
            self._ready[extension] = self._later[extension]()
            del self._later[extension]
        return self._ready[extension]

    def __contains__(self, extension: object) -> bool:
        return extension in self._extensions

    def __iter__(self) -> Iterator[str]:
        return iter(self._extensions)

    def __len__(self) -> int:
        return len(self._extensions)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a plain dictionary of saved files, so that a worker process can return them."""
        return dict, (dict(self),)
