"""The zip file of parts that a Word document is (ECMA-376, part 2). It holds no clock time."""

import io
import zipfile
from dataclasses import dataclass, field

from lxml import etree

from regpress.formats.word.xml import Element, serialised

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_THEME_TYPE = "application/vnd.openxmlformats-officedocument.theme+xml"
_DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
_TYPES_BY_EXTENSION = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
    "png": "image/png",
    "jpg": "image/jpeg",
}


def _bytes(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


@dataclass
class Relationships:
    """The images, links and other parts to which one part refers."""

    _identifiers: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, kind: str, target: str) -> str:
        return self._identifiers.setdefault((kind, target), f"rId{len(self._identifiers) + 1}")

    def to_bytes(self) -> bytes:
        namespace = f"{_PACKAGE}/relationships"
        root = etree.Element(f"{{{namespace}}}Relationships", nsmap={None: namespace})
        for (kind, target), identifier in self._identifiers.items():
            full_kind = kind if "/" in kind else f"{_RELATIONSHIP}/{kind}"
            link = etree.SubElement(root, f"{{{namespace}}}Relationship", Id=identifier, Type=full_kind, Target=target)
            if kind == "hyperlink":
                link.set("TargetMode", "External")
        return _bytes(root)


class Package:
    def __init__(self) -> None:
        # The relationships of the main part.
        self.relationships = Relationships()
        self._files: dict[str, bytes] = {}
        self._types: dict[str, str] = {}
        self._images: dict[bytes, str] = {}

    def add_part(self, name: str, kind: str, content: bytes, relationships: Relationships | None = None) -> str:
        """Adds `word/NAME.xml`, and returns the identifier by which the main part knows it."""
        path = f"word/{name}.xml"
        self._files[path] = content
        self._types[path] = _THEME_TYPE if kind == "theme" else _WORD_TYPE.format(kind)
        if relationships is not None:
            self._files[f"word/_rels/{name}.xml.rels"] = relationships.to_bytes()
        return self.relationships.add(kind, f"{name}.xml")

    def add_image(self, data: bytes, extension: str) -> str:
        if data not in self._images:
            self._images[data] = f"media/image{len(self._images) + 1}.{extension}"
            self._files[f"word/{self._images[data]}"] = data
        return self._images[data]

    def _content_types(self) -> bytes:
        namespace = f"{_PACKAGE}/content-types"
        root = etree.Element(f"{{{namespace}}}Types", nsmap={None: namespace})
        for extension, kind in _TYPES_BY_EXTENSION.items():
            etree.SubElement(root, f"{{{namespace}}}Default", Extension=extension, ContentType=kind)
        types = self._types | {
            "word/document.xml": _WORD_TYPE.format("document.main"),
            "docProps/core.xml": "application/vnd.openxmlformats-package.core-properties+xml",
        }
        for path, kind in types.items():
            etree.SubElement(root, f"{{{namespace}}}Override", PartName=f"/{path}", ContentType=kind)
        return _bytes(root)

    def to_bytes(self, document: Element, **properties: str) -> bytes:
        """Return the .docx file. `properties` are Dublin Core's, such as `title` and `creator`."""
        namespace = f"{_PACKAGE}/metadata/core-properties"
        core = etree.Element(f"{{{namespace}}}coreProperties", nsmap={"cp": namespace, "dc": _DUBLIN_CORE})
        for name, text in properties.items():
            etree.SubElement(core, f"{{{_DUBLIN_CORE}}}{name}").text = "".join(filter(str.isprintable, text))
        top = Relationships()
        top.add("officeDocument", "word/document.xml")
        top.add(f"{_PACKAGE}/relationships/metadata/core-properties", "docProps/core.xml")
        files = {
            "[Content_Types].xml": self._content_types(),
            "_rels/.rels": top.to_bytes(),
            "docProps/core.xml": _bytes(core),
            "word/document.xml": serialised(document),
            "word/_rels/document.xml.rels": self.relationships.to_bytes(),
            **self._files,
        }
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, data in files.items():
                archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()
