"""A figure as a PNG file (ISO/IEC 15948).

Pillow tries four filters on every row of pixels. That takes three times as long as compressing them, and flat colours
gain nothing from it.
"""

import struct
import zlib
from typing import Any

import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_METRES_PER_INCH = 0.0254
_BIT_DEPTH = 8
_RGBA = 6
_IN_METRES = 1


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _pixels(figure: Any, dpi: int) -> np.ndarray:
    own_dpi = figure.dpi
    figure.set_dpi(dpi)
    try:
        figure.canvas.draw()
        return np.asarray(figure.canvas.buffer_rgba())
    finally:
        figure.set_dpi(own_dpi)


def as_png(figure: Any, dpi: int) -> bytes:
    pixels = _pixels(figure, dpi)
    height, width, _ = pixels.shape
    # Each row starts with its filter, and 0 is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    per_metre = round(dpi / _METRES_PER_INCH)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, _BIT_DEPTH, _RGBA, 0, 0, 0),
        b"pHYs": struct.pack(">IIB", per_metre, per_metre, _IN_METRES),
        b"IDAT": zlib.compress(rows.data, 2),
        b"IEND": b"",
    }
    return _SIGNATURE + b"".join(_chunk(kind, data) for kind, data in chunks.items())
