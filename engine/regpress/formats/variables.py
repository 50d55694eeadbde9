"""What a document's templates can read."""

from typing import Any

from regpress.document.document import Document
from regpress.formats.look import ThemeLook
from regpress.spec.params import entry_columns, parameters_only
from regpress.text.nodes import Nodes, walk


def document_variables(document: Document, body: Nodes) -> dict[str, Any]:
    """Return the variables that a document's templates can read.

    `body` is the document's blocks, with their tables fitted to the medium.
    """
    spec = document.spec
    return {
        **vars(document.heading),
        "layout": spec.layout,
        "paper": spec.paper,
        "abstract": spec.abstract,
        "language": spec.language,
        "running_head": document.running_head,
        "contents": document.contents,
        "body": body,
        "footnotes": document.footnotes,
        "references": document.references,
        "kinds": {node.kind for node in walk(body)},
        "params": parameters_only(document.params),
        "entry": entry_columns(document.params),
        "look": ThemeLook.of(document.theme),
        "logo": document.logo,
        "is_key": document.is_key,
        "total_points": document.total_points,
    }
