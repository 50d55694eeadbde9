"""What is taken from `reference_docx`: its styles, the theme and numbering that they refer to, and its page."""

import io
import zipfile
import zlib
from dataclasses import dataclass

from lxml import etree

from regpress.formats.word.pages import PageSetup
from regpress.formats.word.xml import NAMESPACES, Element, qualified
from regpress.notices.faults import Fault

LARGEST_PART = 50_000_000


@dataclass(frozen=True)
class ReferenceDocx:
    styles: Element
    numbering: Element | None
    theme: bytes | None
    page: PageSetup | None


def _part(archive: zipfile.ZipFile, name: str) -> bytes | None:
    if name not in archive.namelist():
        return None
    if archive.getinfo(name).file_size > LARGEST_PART:
        raise Fault(
            "reference_docx_too_large",
            "{part} in it is over the limit of {limit:,} bytes; delete the file's text and keep its styles",
            part=name,
            limit=LARGEST_PART,
        )
    return archive.read(name)


def _parsed(content: bytes | None) -> Element | None:
    return None if content is None else etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def _page(document: Element | None) -> PageSetup | None:
    section = None if document is None else document.find("w:body/w:sectPr", NAMESPACES)
    size = None if section is None else section.find("w:pgSz", NAMESPACES)
    if section is None or size is None or (margins := section.find("w:pgMar", NAMESPACES)) is None:
        return None
    width, height = (round(float(size.get(qualified(f"w:{side}")))) for side in "wh")
    sides = {
        side: abs(round(float(margins.get(qualified(f"w:{side}"))))) for side in ("top", "right", "bottom", "left")
    }
    return PageSetup(width=width, height=height, **sides)


def read_reference(data: bytes) -> ReferenceDocx:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            styles = _parsed(_part(archive, "word/styles.xml"))
            numbering = _parsed(_part(archive, "word/numbering.xml"))
            theme = _part(archive, "word/theme/theme1.xml")
            page = _page(_parsed(_part(archive, "word/document.xml")))
    except Fault:
        raise
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, ValueError, TypeError):
        styles = None
    if styles is None or styles.tag != qualified("w:styles"):
        raise Fault(
            "reference_docx_unreadable",
            "`reference_docx` is not a Word document with styles; save it from Word as Word Document (.docx)",
        )
    # A bullet or a fill that is a picture would point to a part that is not taken.
    if numbering is not None:
        for picture in numbering.xpath("w:numPicBullet | .//w:lvlPicBulletId", namespaces=NAMESPACES):
            picture.getparent().remove(picture)
    return ReferenceDocx(styles, numbering, None if b":embed=" in (theme or b"") else theme, page)
