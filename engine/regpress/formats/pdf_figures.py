"""Puts each figure's own PDF into the printed one, as LaTeX does, so that its text stays text.

WeasyPrint cannot read a PDF. It lays out a blank JPEG of the figure's size, which it copies byte for byte, and the
finisher then turns that image into a form with the figure's content (ISO 32000-1, section 8.10).
"""

import io
import re
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import pydyf

from regpress.notices.faults import Fault

_PIXELS_PER_POINT = 96 / 72
_REFERENCE = re.compile(rb"\b(\d+) 0 R\b")
_STREAM = b"\nstream\n"
# A form starts with the page's colours and pens, and a figure expects a new page's.
_INITIAL_STATE = b"0 g 0 G 1 w 0 J 0 j 10 M [] 0 d\n"


class _FigureFile(NamedTuple):
    # By number, without the words `obj` and `endobj`.
    objects: dict[int, bytes]
    # In points.
    width: float
    height: float
    content: bytes
    # The number of the object that lists its fonts, markers and images.
    resources: int


def _objects(data: bytes) -> dict[int, bytes]:
    """Return the objects of a figure's PDF by number.

    matplotlib writes one plain table of the objects' offsets, and no object inside another.
    """
    table = int(data.rpartition(b"startxref")[2].split()[0])
    starts = sorted(map(int, re.findall(rb"(\d{10}) 00000 n", data[table:])))
    objects = {}
    for start, end in zip(starts, [*starts[1:], table]):
        number, _, body = data[start:end].partition(b" 0 obj\n")
        objects[int(number)] = body.removesuffix(b"\nendobj\n")
    return objects


def _read(data: bytes) -> _FigureFile:
    objects = _objects(data)
    (page,) = (body for body in objects.values() if body.startswith(b"<< /Type /Page "))
    ((width, height),) = re.findall(rb"/MediaBox\s+\[\s+0\s+0\s+(\S+)\s+(\S+)", page)
    (contents,) = re.findall(rb"/Contents\s+(\d+)", page)
    (resources,) = re.findall(rb"/Resources\s+(\d+)", page)
    content = zlib.decompress(objects[int(contents)].partition(_STREAM)[2].removesuffix(b"\nendstream"))
    return _FigureFile(objects, float(width), float(height), content, int(resources))


class _CopiedObject(pydyf.Object):
    """An object of a figure's file, as it stands there but for the numbers of those that it refers to."""

    def __init__(self) -> None:
        super().__init__()
        self.body = b""

    @property
    def data(self) -> bytes:
        return self.body

    @property
    def compressible(self) -> bool:
        return _STREAM not in self.body


def _copier(figure: _FigureFile, pdf: Any) -> Callable[[int], bytes]:
    """Return a function that copies an object into `pdf`, with all that it refers to, and returns its reference."""
    copies: dict[int, _CopiedObject] = {}

    def copy(number: int) -> bytes:
        if number not in copies:
            copies[number] = _CopiedObject()
            pdf.add_object(copies[number])
            head, mark, stream = figure.objects[number].partition(_STREAM)
            copies[number].body = _REFERENCE.sub(lambda found: copy(int(found[1])), head) + mark + stream
        return copies[number].reference

    return copy


def _turn_into_form(image: Any, figure: _FigureFile, pdf: Any) -> None:
    image.stream = [_INITIAL_STATE + figure.content]
    image.compress = True
    image.extra = {
        "Type": "/XObject",
        "Subtype": "/Form",
        "BBox": pydyf.Array([0, 0, figure.width, figure.height]),
        # The page draws an image as a square of side 1. pydyf would round these to six places.
        "Matrix": f"[{1 / figure.width:.12f} 0 0 {1 / figure.height:.12f} 0 0]",
        "Resources": _copier(figure, pdf)(figure.resources),
    }


class PdfFigures:
    """The figures of one page of HTML."""

    def __init__(self) -> None:
        self._by_placeholder: dict[bytes, _FigureFile] = {}

    def placeholder(self, data: bytes) -> bytes:
        """Return the JPEG to lay out in place of a PDF that matplotlib wrote."""
        from PIL import Image

        figure = _read(data)
        size = round(figure.width * _PIXELS_PER_POINT), round(figure.height * _PIXELS_PER_POINT)
        jpeg = io.BytesIO()
        Image.new("L", size).save(jpeg, "JPEG", comment=f"figure {len(self._by_placeholder)}")
        self._by_placeholder[jpeg.getvalue()] = figure
        return jpeg.getvalue()

    def insert(self, pdf: Any) -> None:
        """Replaces the placeholders in a `pydyf.PDF` that is about to be written."""
        waiting = dict(self._by_placeholder)
        streams = [item for item in pdf.objects if isinstance(item, pydyf.Stream)]
        for image in (stream for stream in streams if stream.extra.get("Filter") == "/DCTDecode"):
            jpeg = image.data.partition(_STREAM)[2].removesuffix(b"\nendstream")
            if jpeg in self._by_placeholder:
                _turn_into_form(image, self._by_placeholder[jpeg], pdf)
                waiting.pop(jpeg, None)
        if waiting:
            raise Fault(
                "figure_not_printed",
                "a figure did not reach the PDF; take out any style of your own that hides or turns it, or leave pdf "
                "out of `formats` and compile the .tex",
            )
